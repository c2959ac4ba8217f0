package runner

import (
	"reflect"
	"sync"
)

const (
	// mostKept bounds the parts of a checkpoint, and largestKept the bytes of one.
	mostKept    = 200000
	largestKept = 4 << 20
	// Costs are in units of a few nanoseconds. A global may spend costPerCase on being checked.
	costPerCase = 500
	entryCost   = 20
	// One that has been seen to change may spend this many times as much.
	restlessFactor = 50
)

// plainTypes are the library's types whose private state is only memory, and so can be put back.
var plainTypes = map[string]bool{
	"bytes.Buffer": true, "strings.Builder": true, "flag.FlagSet": true,
	"container/list.List": true, "container/list.Element": true, "container/ring.Ring": true,
	"math/big.Int": true, "math/big.Float": true, "math/big.Rat": true,
	"math/rand.Rand": true, "math/rand.rngSource": true, "math/rand/v2.Rand": true, "math/rand/v2.PCG": true,
	"sync.Mutex": true, "sync.RWMutex": true, "sync.Once": true, "sync.WaitGroup": true, "internal/sync.Mutex": true,
}

var syncMapType = reflect.TypeOf((*sync.Map)(nil)).Elem()

// A checkpoint holds the project's globals, and all that they lead to, as they were at the start.
// It puts them back in place, so that every pointer stays valid.
type checkpoint struct {
	globals []*keptGlobal
	cases   int
}

type keptGlobal struct {
	id    int
	parts []part
	cost  int
	// period is the number of cases from one check to the next.
	period int
}

type part interface {
	// isIntact compares bits, and isEquivalent meanings.
	isIntact() bool
	isEquivalent() bool
	restore()
}

func newCheckpoint(globals Table, own map[string]bool) *checkpoint {
	c := &checkpoint{}
	k := keeper{own: own, seen: map[reference]bool{}, whole: map[reflect.Type]bool{}}
	// Each global's own memory belongs to it, whoever else points there.
	for _, address := range globals {
		k.isNew(reflect.ValueOf(address))
	}
	for _, id := range globals.ids() {
		k.global = &keptGlobal{id: id}
		k.keep(reflect.ValueOf(globals[uint32(id)]).Elem())
		k.global.period = 1 + k.global.cost/costPerCase
		c.globals = append(c.globals, k.global)
	}
	return c
}

// restoreCheaply looks at large globals only now and then. It reports whether it had to put any back.
func (c *checkpoint) restoreCheaply() (changed bool) {
	c.cases++
	for _, global := range c.globals {
		if global.period == 1 || c.cases%global.period == 0 {
			changed = global.restore() || changed
		}
	}
	return changed
}

// restoreAll returns the ids of the globals whose meaning had changed.
func (c *checkpoint) restoreAll() (dirtied []int) {
	for _, global := range c.globals {
		for _, p := range global.parts {
			if !p.isIntact() && !p.isEquivalent() {
				dirtied = append(dirtied, global.id)
				break
			}
		}
	}
	for _, global := range c.globals {
		global.restore()
	}
	return dirtied
}

func (g *keptGlobal) restore() (changed bool) {
	for _, p := range g.parts {
		if !p.isIntact() {
			p.restore()
			changed = true
			g.period = 1 + g.cost/(restlessFactor*costPerCase)
		}
	}
	return changed
}

// A keeper walks from a global to all the memory that can safely be put back.
type keeper struct {
	own    map[string]bool
	seen   map[reference]bool
	whole  map[reflect.Type]bool
	global *keptGlobal
	count  int
}

func (k *keeper) add(p part, cost int) {
	k.global.parts = append(k.global.parts, p)
	k.global.cost += cost
	k.count++
}

func (k *keeper) isNew(v reflect.Value) bool {
	key := reference{v.UnsafePointer(), v.Type()}
	if key.address == nil || k.seen[key] || k.count > mostKept {
		return false
	}
	k.seen[key] = true
	return true
}

func (k *keeper) mayTouch(t reflect.Type, index int) bool {
	owner := t.Field(index).PkgPath
	return owner == "" || k.own[owner] || owner == "sync/atomic" || plainTypes[t.PkgPath()+"."+t.Name()]
}

// isWhole reports whether a value of the type may be overwritten as one piece.
func (k *keeper) isWhole(t reflect.Type) bool {
	whole, known := k.whole[t]
	if !known {
		whole = t.Kind() != reflect.Array || k.isWhole(t.Elem())
		if t.Kind() == reflect.Struct && !t.ConvertibleTo(timeType) {
			for i := 0; i < t.NumField(); i++ {
				whole = whole && k.mayTouch(t, i) && k.isWhole(t.Field(i).Type)
			}
		}
		k.whole[t] = whole
	}
	return whole
}

// keep saves a variable and what it leads to.
func (k *keeper) keep(v reflect.Value) {
	switch t := v.Type(); {
	case t.Size() == 0 || t.Size() > largestKept:
	case t == syncMapType:
		live := v.Addr().Interface().(*sync.Map)
		entries := entriesOf(live)
		k.add(&keptSyncMap{live, entries}, entryCost*(1+len(entries)))
	case k.isWhole(t):
		k.addMemory(v, copyOf(v))
		k.follow(v)
	default:
		k.eachPart(v, k.keep)
	}
}

func (k *keeper) addMemory(live, saved reflect.Value) {
	memory := &keptMemory{live, saved, bytesOf(live), bytesOf(saved)}
	k.add(memory, 1+len(memory.liveBytes)/128)
}

// follow saves what an addressable value leads to.
func (k *keeper) follow(v reflect.Value) {
	switch v.Kind() {
	case reflect.Ptr:
		if k.isNew(v) {
			k.keep(v.Elem())
		}
	case reflect.Interface:
		if !v.IsNil() {
			k.follow(copyOf(v.Elem()))
		}
	case reflect.Slice:
		k.keepElements(v)
	case reflect.Map:
		if v.Len() < mostKept && k.isNew(v) {
			k.keepMap(v)
		}
	case reflect.Chan:
		// A timer's channel fills by itself.
		if v.Type().ChanDir() == reflect.BothDir && k.isNew(v) && v.Cap() > 0 {
			k.add(&keptChannel{copyOf(v), v.Len()}, 1)
		}
	case reflect.Struct, reflect.Array:
		k.eachPart(v, k.follow)
	}
}

func (k *keeper) eachPart(v reflect.Value, visit func(reflect.Value)) {
	if v.Kind() == reflect.Struct {
		for i := 0; i < v.NumField(); i++ {
			if k.mayTouch(v.Type(), i) {
				visit(field(v, i))
			}
		}
	} else if isScalar := v.Type().Elem().Kind() < reflect.Array; !isScalar {
		for i := 0; i < v.Len(); i++ {
			visit(v.Index(i))
		}
	}
}

func (k *keeper) keepElements(v reflect.Value) {
	size := uintptr(v.Len()) * v.Type().Elem().Size()
	if size == 0 || size > largestKept || !k.isNew(v) {
		return
	}
	if !k.isWhole(v.Type().Elem()) {
		k.eachPart(v, k.keep)
		return
	}
	saved := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
	reflect.Copy(saved, v)
	k.addMemory(v.Slice(0, v.Len()), saved)
	k.eachPart(v, k.follow)
}

func (k *keeper) keepMap(v reflect.Value) {
	kept := &keptMap{live: copyOf(v), scratch: reflect.New(v.Type().Elem()).Elem()}
	for walk := v.MapRange(); walk.Next(); {
		kept.keys, kept.values = append(kept.keys, walk.Key()), append(kept.values, copyOf(walk.Value()))
	}
	k.add(kept, 1+entryCost*len(kept.keys))
	k.count += len(kept.keys)
	for _, value := range kept.values {
		k.follow(value)
	}
}

package probe

import (
	"encoding/binary"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// Fuel is the number of probes after which a case counts as hung.
	Fuel = 300000

	mostSteps    = 2048
	mostOverflow = 8192
	mostText     = 64
	largestStep  = 4 + 2*(1+mostText)
)

// The kinds of operands, in the low three bits of a step's first word. The edge is in the rest.
const (
	bare = iota
	signed
	unsigned
	floating
	textual
)

type operands struct {
	kind        uint32
	a, b        uint64
	left, right string
}

// Trace is the record of one case. It holds no pointers, so it can live in shared memory.
type Trace struct {
	Steps     uint32
	StepBytes uint32
	// CallStart is the number of steps before the call under test, or all ones until it starts.
	CallStart     uint32
	OverflowCount uint32
	Work          uint32
	Overflow      [mostOverflow]uint32
	Data          [mostSteps * largestStep]byte
}

var (
	// tracing is set from the first case on. Until then probes take no lock.
	tracing uint32
	lock    sync.Mutex
	// trace is nil between cases.
	trace      *Trace
	overflowed []bool
	raised     interface{}
	exhausted  chan<- struct{}
)

// Begin starts a trace. The channel, which needs a buffer, is signalled if the case runs out of fuel.
func Begin(into *Trace, outOfFuel chan<- struct{}) {
	lock.Lock()
	into.Steps, into.StepBytes, into.CallStart, into.OverflowCount, into.Work = 0, 0, ^uint32(0), 0, 0
	trace, exhausted, raised, overflowed = into, outOfFuel, nil, nil
	lock.Unlock()
	atomic.StoreUint32(&strayWork, 0)
	atomic.StoreUint32(&tracing, 1)
}

// BeginCall notes that the inputs are built.
func BeginCall() {
	lock.Lock()
	if trace != nil {
		trace.CallStart = trace.Steps
	}
	lock.Unlock()
}

// End stops the trace.
func End() {
	lock.Lock()
	trace = nil
	lock.Unlock()
}

// Raise wraps the argument of the project's own calls of panic.
func Raise(v interface{}) interface{} {
	if owner() == atomic.LoadUintptr(&currentLabel) {
		lock.Lock()
		raised = v
		lock.Unlock()
	}
	return v
}

// WasRaised reports whether v is the very value with which the project last called panic.
func WasRaised(v interface{}) bool {
	lock.Lock()
	defer lock.Unlock()
	// Not ==, which panics on slices and maps.
	return *(*[2]unsafe.Pointer)(unsafe.Pointer(&v)) == *(*[2]unsafe.Pointer)(unsafe.Pointer(&raised))
}

// Tick burns fuel where code could loop without meeting another probe.
func Tick() {
	if acquire() {
		lock.Unlock()
	}
}

func report(id uint32, outcome bool, sides operands) bool {
	edge := 2 * id
	if outcome {
		edge++
	}
	if int(edge) < len(coverage) {
		if coverage[edge] == 0 {
			coverage[edge] = 1
		}
	} else if acquire() {
		trace.add(edge, &sides)
		lock.Unlock()
	}
	return outcome
}

// acquire burns a unit of fuel. If the probe belongs in the trace, it returns true with the lock held.
//
// A goroutine without fuel ends by Goexit. Unlike a panic, that cannot be recovered from, and on a
// goroutine that the project started it does not end the process.
func acquire() bool {
	if atomic.LoadUint32(&tracing) == 0 {
		return false
	}
	who := owner()
	lock.Lock()
	if trace == nil || who != atomic.LoadUintptr(&currentLabel) {
		lock.Unlock()
		if getLabel() != nil {
			burnAside(who)
		}
		return false
	}
	if trace.Work < Fuel {
		trace.Work++
		return true
	}
	select {
	case exhausted <- struct{}{}:
	default:
	}
	lock.Unlock()
	runtime.Goexit()
	return false
}

func (t *Trace) add(edge uint32, sides *operands) {
	if t.Steps == mostSteps {
		t.addOverflow(edge)
		return
	}
	step := t.Data[t.StepBytes:]
	binary.LittleEndian.PutUint32(step, edge<<3|sides.kind)
	size := 4
	switch sides.kind {
	case bare:
	case textual:
		size += putText(step[size:], sides.left)
		size += putText(step[size:], sides.right)
	default:
		binary.LittleEndian.PutUint64(step[4:], sides.a)
		binary.LittleEndian.PutUint64(step[12:], sides.b)
		size += 16
	}
	t.StepBytes += uint32(size)
	t.Steps++
}

func putText(into []byte, text string) int {
	size := copy(into[1:1+mostText], text)
	into[0] = byte(size)
	return 1 + size
}

func (t *Trace) addOverflow(edge uint32) {
	if int(edge) >= len(overflowed) {
		overflowed = append(overflowed, make([]bool, int(edge)+1)...)
	}
	if !overflowed[edge] && t.OverflowCount < mostOverflow {
		overflowed[edge] = true
		t.Overflow[t.OverflowCount] = edge
		t.OverflowCount++
	}
}

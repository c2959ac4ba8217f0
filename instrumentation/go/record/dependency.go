//go:build go1.21

package record

import (
	"reflect"
	"strconv"
	"sync/atomic"
	"unsafe"
)

// identity is the same for every copy of an interface or function value, under any static type.
type identity struct{ kind, data unsafe.Pointer }

func wordsOf(x any) identity { return *(*identity)(unsafe.Pointer(&x)) }

func identify(x any) identity {
	words := wordsOf(x)
	if x != nil && reflect.TypeOf(x).Kind() == reflect.Func {
		words.kind = nil
	}
	return words
}

// name returns the id of a dependency, which is the name of the place where it was first met.
func (c *Call) name(dependency identity, place string) string {
	if id, ok := c.dependencies[dependency]; ok {
		return id
	}
	if c.dependencies == nil {
		c.dependencies = map[identity]string{}
	}
	id := place
	for _, other := range c.dependencies {
		if other == place || place == "" {
			id = place + "#" + strconv.Itoa(len(c.dependencies))
			break
		}
	}
	c.dependencies[dependency] = id
	return id
}

func appendDependency(out []byte, id string) []byte {
	return append(appendText(append(out, `{"$":"dependency","id":`...), id), '}')
}

// pending is a call through an interface or a function value that has not returned.
type pending struct {
	site *callSite
	// begun is set once the arguments have been evaluated.
	begun, finished atomic.Bool
	// listeners got what is called from outside, so that to them it is a dependency. Bystanders did not.
	listeners  []listener
	bystanders []*Call
}

type listener struct {
	call      *Call
	id        string
	arguments [][]byte
}

// begin makes a frame even if nothing listens, so that the site's end never finds an outer call's.
func begin(index uint32, receiver any) {
	if outer := currentFrame(); outer == nil || len(listening(outer.open)) == 0 {
		return
	}
	site, called := &callSites[index], identify(receiver)
	frame := newFrame(site.function)
	frame.pending = &pending{site: site}
	for _, call := range frame.hearing {
		id, known := "", false
		call.hear(func() { id, known = call.recognise(called, site.global) })
		if known {
			arguments := make([][]byte, len(site.arguments))
			frame.pending.listeners = append(frame.pending.listeners, listener{call, id, arguments})
		} else {
			frame.pending.bystanders = append(frame.pending.bystanders, call)
		}
	}
	frame.pending.begun.Store(site.last < 0)
	setLabel(unsafe.Pointer(frame))
}

func (c *Call) recognise(called identity, global string) (string, bool) {
	if global != "" && called.data != nil {
		if c.globals == nil {
			c.globals = map[string]string{}
		}
		c.globals[global] = c.name(called, global)
	}
	id, known := c.dependencies[called]
	return id, known
}

// pendingAt returns the innermost frame of the site. Any above it were left by a panic that was recovered.
func pendingAt(site uint32) *frame {
	for frame := currentFrame(); frame != nil && frame.pending != nil; frame = asFrame(frame.previous) {
		if frame.pending.site == &callSites[site] {
			return frame
		}
	}
	return nil
}

func (f *frame) argument(position int, value Value) {
	for _, to := range f.pending.listeners {
		to.call.hear(func() {
			if len(to.call.calls) < to.call.limits.calls {
				to.arguments[position] = to.call.snapshot(value, "", asOutput)
			}
		})
	}
	if position == f.pending.site.last {
		f.pending.begun.Store(true)
	}
}

func end(site uint32, results ...Value) {
	if frame := pendingAt(site); frame != nil {
		unwindTo(frame, unknown)
		frame.pending.finish(results, nil)
	}
}

func (p *pending) finish(results []Value, thrown Value) {
	if p.finished.Swap(true) || !p.begun.Load() {
		return
	}
	for _, to := range p.listeners {
		to.call.hear(func() {
			if len(to.call.calls) < to.call.limits.calls {
				to.call.calls = append(to.call.calls, p.encode(to, results, thrown))
			}
		})
	}
}

func (p *pending) encode(to listener, results []Value, thrown Value) []byte {
	out := appendText([]byte(`{"dependency":`), to.id)
	if p.site.method != "" {
		out = appendText(append(out, `,"method":`...), p.site.method)
	}
	arguments := to.arguments
	for i, constant := range p.site.arguments {
		if constant != "" {
			arguments[i] = []byte(constant)
		} else if arguments[i] == nil {
			arguments[i] = []byte(omitted)
		}
	}
	if fixed := p.site.fixed; fixed >= 0 {
		arguments = append(arguments[:fixed:fixed], appendList(nil, arguments[fixed:]))
	}
	out = appendField(out, "arguments", arguments)
	if thrown != nil {
		out = append(append(out, `,"thrown":`...), to.call.snapshot(thrown, "", asOutput)...)
	}
	return append(appendField(out, "results", to.call.snapshots(results, p.site.method, asInput)), '}')
}

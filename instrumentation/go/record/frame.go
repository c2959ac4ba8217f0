//go:build go1.21

package record

import "unsafe"

// A goroutine's profiler label says which recorded calls it works for. The runtime copies the label to the
// goroutines that it starts, and promises to keep these two functions linkable.

//go:linkname getLabel runtime/pprof.runtime_getProfLabel
func getLabel() unsafe.Pointer

//go:linkname setLabel runtime/pprof.runtime_setProfLabel
func setLabel(unsafe.Pointer)

// noLabels tells our labels from the host's. The runtime reads a label as a map or as a slice, depending on
// its version, and with zeros after this it finds either empty.
var noLabels = map[string]string{}

// A frame is the label of a recorded call, of a call to a dependency within one, or of a callback from that.
type frame struct {
	labels map[string]string
	_      [7]uintptr

	// previous is the label to go back to.
	previous unsafe.Pointer
	// open holds the recorded calls that this lies within, outermost first.
	open []*Call
	// hearing holds those that are not waiting for a dependency, whose work is none of theirs.
	hearing []*Call
	call    *Call
	pending *pending
}

// muted is the label while the recorder itself runs the host's code.
var muted = &frame{labels: noLabels}

func asFrame(label unsafe.Pointer) *frame {
	if label == nil || loadWord(label) != uintptr(*(*unsafe.Pointer)(unsafe.Pointer(&noLabels))) {
		return nil
	}
	return (*frame)(label)
}

func currentFrame() *frame { return asFrame(getLabel()) }

// newFrame lies within the current one, in which code of the function is running.
func newFrame(function uint32) *frame {
	inner := &frame{labels: noLabels, previous: getLabel()}
	if outer := currentFrame(); outer != nil {
		inner.open, inner.hearing = listening(outer.open), listening(outer.audience(function))
	}
	return inner
}

// listening returns a copy without the calls that have stopped listening.
func listening(calls []*Call) []*Call {
	var kept []*Call
	for _, call := range calls {
		if !call.deaf.Load() {
			kept = append(kept, call)
		}
	}
	return kept
}

// audience returns the calls that hear what the function does here. A closure is its author's work even while
// a dependency has not returned: it may have been handed over, or deferred and the dependency have panicked.
func (f *frame) audience(function uint32) []*Call {
	if f.pending == nil || !f.pending.begun.Load() {
		return f.hearing
	}
	outer := functions[function].outer
	if outer != function && outer == functions[f.pending.site.function].outer {
		return f.hearing
	}
	return f.pending.bystanders
}

// unwindTo makes the label what it was before the frame. Calls to dependencies that lie above it have panicked.
// A label that the host has set meanwhile stays.
func unwindTo(target *frame, thrown Value) {
	for above := currentFrame(); above != nil && above != target; above = asFrame(above.previous) {
		if above.pending != nil {
			above.pending.finish(nil, thrown)
		}
	}
	if currentFrame() != nil {
		setLabel(target.previous)
	}
}

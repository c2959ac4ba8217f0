package probe

import (
	"sync/atomic"
	"unsafe"
)

// A goroutine's profiler label says whose work it does. The runtime copies the label to the goroutines
// that it starts, and promises to keep these two functions linkable.

//go:linkname getLabel runtime/pprof.runtime_getProfLabel
func getLabel() unsafe.Pointer

//go:linkname setLabel runtime/pprof.runtime_setProfLabel
func setLabel(unsafe.Pointer)

// label is all zeros, which the runtime reads as an empty set of labels.
type label [8]uintptr

const (
	mutedLabel = 0
	mutedFuel  = 50000
)

var (
	labels [256]label
	// currentLabel indexes the label of the case in progress. Lower ones belong to earlier cases.
	currentLabel = uintptr(1)
	doomed       [len(labels)]uint32
	mutedWork    uint32
	// strayWork is what goroutines outside the trace have burnt since the last case began.
	strayWork uint32
)

// owner returns the index of the calling goroutine's label. One that has none of ours, such as a
// timer's, works for the case in progress.
func owner() uintptr {
	index := (uintptr(getLabel()) - uintptr(unsafe.Pointer(&labels))) / unsafe.Sizeof(label{})
	if index >= uintptr(len(labels)) {
		return atomic.LoadUintptr(&currentLabel)
	}
	return index
}

func isCurrent() bool { return owner() == atomic.LoadUintptr(&currentLabel) }

// Adopt makes the calling goroutine, and those that it starts, part of the case in progress.
func Adopt() { setLabel(unsafe.Pointer(&labels[atomic.LoadUintptr(&currentLabel)])) }

// Disown keeps the goroutines of all cases so far out of later traces. It reports false when it cannot.
func Disown() bool {
	if atomic.LoadUintptr(&currentLabel) == uintptr(len(labels))-1 {
		return false
	}
	atomic.AddUintptr(&currentLabel, 1)
	return true
}

// Doom makes the goroutines of the last case end at their next probe. Disown must follow.
func Doom() { atomic.StoreUint32(&doomed[atomic.LoadUintptr(&currentLabel)], 1) }

// Mute keeps the calling goroutine out of the trace, and gives it a little fuel of its own.
func Mute() {
	atomic.StoreUint32(&mutedWork, 0)
	setLabel(unsafe.Pointer(&labels[mutedLabel]))
}

// Muted reports whether the calling goroutine is muted.
func Muted() bool { return owner() == mutedLabel }

// burnAside charges one probe to a goroutine that is not being traced. Those that the project started
// as it was initialised run free.
func burnAside() {
	if getLabel() == nil {
		return
	}
	work, limit := &strayWork, uint32(Fuel)
	if Muted() {
		work, limit = &mutedWork, mutedFuel
	}
	if atomic.AddUint32(work, 1) > limit || atomic.LoadUint32(&doomed[owner()]) != 0 {
		Exhaust()
	}
}

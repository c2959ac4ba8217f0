//go:build go1.21

// Package record is called by instrumented copies of a project's files, and sends their calls to the collector.
//
// It must never harm its host, so it takes none of the host's locks, never writes to its memory, recovers none
// of its panics and adds no frame to its calls. The build line lets it use generics in a module of any age.
package record

import (
	"sync/atomic"
	"unsafe"
)

// A function is a declared function or a closure.
type function struct {
	pkg, name string
	// outer is the declared function that it is written in, or itself.
	outer uint32
	// recorded is set if it calls Enter.
	recorded bool
	method   bool
	params   []string
}

type branch struct{ function, ordinal uint32 }

// A callSite is a call through an interface or a function value.
type callSite struct {
	function uint32
	method   string
	// global names the package-level variable that is called, if one is.
	global string
	// arguments holds each one's JSON, or nothing where Argument supplies it.
	arguments []string
	// fixed is how many arguments come before those that are gathered into a list; -1 if none are.
	fixed int
	// last is the argument after whose report the call begins; -1 for the receiver.
	last int
}

// active counts the calls that are listening, and tracing those of them that have room for another branch.
// While its count is zero, a probe costs one load.
var active, tracing atomic.Int32

// Wants reports whether the function's next call may be recorded.
func Wants(function uint32) bool { return credits[function].Load() > 0 }

// A Value points to a copy of a variable, which keeps its static type.
type Value any

// Copy makes a Value.
func Copy[T any](x T) Value { return &x }

// Mark reports a site that has one outcome.
func Mark(site uint32) {
	if tracing.Load() != 0 {
		trace(site, true)
	}
}

// Cond reports a condition.
func Cond(site uint32, outcome bool) bool {
	if tracing.Load() != 0 {
		trace(site, outcome)
	}
	return outcome
}

// Raise reports what the project is about to panic with.
func Raise(value any) any {
	if active.Load() != 0 {
		raise(value)
	}
	return value
}

// Touch reports a map that the project is about to read or write, so that nothing else may be writing it.
func Touch[M any](m M) M {
	if active.Load() != 0 {
		touch(m)
	}
	return m
}

// Fresh reports a map that the function made, shared with nothing, and is returning.
func Fresh[M any](function uint32, m M) M {
	if active.Load() != 0 {
		fresh(function, m)
	}
	return m
}

// Receiver reports the interface or function value that a site is about to call. Done must follow the call.
func Receiver[T any](site uint32, x T) T {
	if active.Load() != 0 {
		begin(site, x)
	}
	return x
}

// Argument reports an argument of the call that Receiver began.
func Argument[T any](site uint32, position int, x T) T {
	if active.Load() != 0 {
		if frame := pendingAt(site); frame != nil {
			frame.argument(position, Copy(x))
		}
	}
	return x
}

// Listening reports whether any call is being recorded.
func Listening() bool { return active.Load() != 0 }

// Resume begins a closure that was written as an argument at the site, such as the body of a transaction. What
// it does is its author's work, and not the dependency's. The result must be deferred.
func Resume(site uint32) func() {
	for outer := currentFrame(); outer != nil; outer = asFrame(outer.previous) {
		if outer.pending != nil && outer.pending.site == &callSites[site] {
			frame := newFrame(callSites[site].function)
			frame.hearing = outer.hearing
			setLabel(unsafe.Pointer(frame))
			return func() { unwindTo(frame, unknown) }
		}
	}
	return func() {}
}

// Done ends a call that has no results.
func Done(site uint32) {
	if active.Load() != 0 {
		end(site)
	}
}

// Exiting sends what is still queued. It wraps the last argument of a call that ends the process.
func Exiting[T any](x T) T {
	Flush()
	return x
}

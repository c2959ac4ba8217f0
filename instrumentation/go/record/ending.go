//go:build go1.21

package record

import (
	"errors"
	"runtime"
	"strings"
)

// The only way to get a panic's value is to recover it, which would change how the host dies. So the stack
// tells whether a call is panicking, and the value is known only if the project or the runtime raised it.

type ending int

const (
	returned ending = iota
	panicked
	goroutineExited
)

// raised is the latest value that the project panicked with.
type raised struct {
	value any
	by    string
}

// unknown stands for a value that could not be had. Having no form as data, it is written as omitted.
var unknown = Copy(make(chan int))

// faults tells a runtime error by a part of the name of the function that raises it.
var faults = []struct{ function, message string }{
	{"panicdivide", "runtime error: integer divide by zero"},
	{"panicmem", "runtime error: invalid memory address or nil pointer dereference"},
	{"PanicIndex", "runtime error: index out of range"},
	{"PanicSlice", "runtime error: slice bounds out of range"},
	{"panicBounds", "runtime error: index or slice bounds out of range"},
	{"panicdottype", "interface conversion"},
	{"mapassign", "assignment to entry in nil map"},
}

func raise(value any) {
	if frame := currentFrame(); frame != nil {
		// Above are Raise and then the project.
		by, _ := callers(2)
		for _, call := range frame.open {
			call.hear(func() { call.raised = raised{value, by} })
		}
	}
}

// howEnding also returns what the call is panicking with, or else what it last recovered from.
func howEnding(last raised) (ending, Value) {
	// Above are Exit, the deferred closure, and then what runs that.
	runner, origin := callers(3)
	switch {
	case runner == "runtime.Goexit":
		return goroutineExited, unknown
	case runner != "runtime.gopanic" && last.by == "":
		return returned, unknown
	case runner != "runtime.gopanic":
		return returned, Copy(last.value)
	case origin == last.by:
		return panicked, Copy(last.value)
	}
	for _, fault := range faults {
		if strings.Contains(origin, "runtime") && strings.Contains(origin, fault.function) {
			return panicked, Copy(errors.New(fault.message))
		}
	}
	return panicked, unknown
}

// callers names the function that is so many above its own caller, and the one above that.
func callers(above int) (string, string) {
	var counters [2]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(above+2, counters[:])])
	first, _ := frames.Next()
	second, _ := frames.Next()
	return first.Function, second.Function
}

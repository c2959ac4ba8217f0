// Package draft is built into a package's tests while a test that a model wrote is tried. Its imports
// have names that the package is unlikely to declare.
package draft

import (
	pathsmithfmt "fmt"
	pathsmithreflect "reflect"
	pathsmithruntime "runtime"
	pathsmithstrings "strings"
	pathsmithtesting "testing"
)

// pathsmithCatch reports a panic: the line of the test that led to it, the function that raised it
// ("-" for the runtime or the test itself), and its text.
func pathsmithCatch(t *pathsmithtesting.T) {
	value := recover()
	if value == nil {
		return
	}
	line, origin := 0, ""
	callers := make([]uintptr, 512)
	frames := pathsmithruntime.CallersFrames(callers[:pathsmithruntime.Callers(2, callers)])
	for more := true; more; {
		var frame pathsmithruntime.Frame
		frame, more = frames.Next()
		if origin == "" && !pathsmithstrings.HasPrefix(frame.Function, "runtime.") {
			origin = frame.Function
			if _, ok := value.(pathsmithruntime.Error); ok || pathsmithstrings.HasSuffix(frame.File, "_test.go") {
				origin = "-"
			}
		}
		if pathsmithstrings.HasSuffix(frame.Function, "."+t.Name()) {
			line = frame.Line
		}
	}
	t.Errorf("pathsmith-panic %d %s %q", line, origin, pathsmithfmt.Sprint(value))
}

// pathsmithShow reports a value as source, and an error as its text.
func pathsmithShow(t *pathsmithtesting.T, value interface{}) {
	format := "%#v"
	if err, ok := value.(error); ok {
		value = err.Error()
	} else if kind := pathsmithreflect.ValueOf(value).Kind(); kind >= pathsmithreflect.Int && kind <= pathsmithreflect.Uintptr {
		format = "%d"
	}
	t.Fatalf("pathsmith-actual "+format, value)
}

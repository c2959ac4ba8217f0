package runner

import (
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"

	"pathsmith/instrumentation/probe"
)

const (
	asidePatience = 10
	// asideStack lets a String method that calls itself run out of fuel before it runs out of stack.
	asideStack   = 256 << 20
	longestChain = 32
)

var stringerType = reflect.TypeOf((*fmt.Stringer)(nil)).Elem()

// aside runs the project's code outside the trace. It returns nil if that panics, loops or blocks.
func aside(action func() interface{}) interface{} {
	defer debug.SetMaxStack(debug.SetMaxStack(asideStack))
	var result interface{}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { _ = recover() }()
		probe.Mute()
		result = action()
	}()
	if !await(done, nil, asidePatience) {
		return nil
	}
	return result
}

// ownText is what v's Error method gives, or else its String method.
func ownText(v reflect.Value) (string, bool) {
	if !v.Type().Implements(errorType) && !v.Type().Implements(stringerType) {
		return "", false
	}
	if v.Kind() == reflect.Ptr {
		// The method may cache its answer in its receiver, which the call under test would then see.
		v = copyOf(v.Elem()).Addr()
	}
	subject := v.Interface()
	text, ok := aside(func() interface{} {
		if err, ok := subject.(error); ok {
			return err.Error()
		}
		return subject.(fmt.Stringer).String()
	}).(string)
	return text, ok
}

// sprint is fmt.Sprint, safe from the value's own methods.
func sprint(v interface{}) string {
	text, ok := v.(string)
	if err, isRuntime := v.(runtime.Error); isRuntime {
		text = err.Error()
	} else if !ok {
		text, _ = aside(func() interface{} { return fmt.Sprint(v) }).(string)
	}
	if len(text) > mostText {
		return text[:mostText]
	}
	return text
}

// chain appends err and all that it wraps, in the order in which errors.Is looks at them.
func chain(links []error, err error) []error {
	if err == nil || len(links) == longestChain {
		return links
	}
	links = append(links, err)
	switch wrapper := err.(type) {
	case interface{ Unwrap() error }:
		links = chain(links, wrapper.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range wrapper.Unwrap() {
			links = chain(links, inner)
		}
	}
	return links
}

//go:build go1.21

package record

import (
	"context"
	"reflect"
	"sync"
	"unsafe"
)

// sentinels holds the name of each package-level error that the project mentions, by identity.
var sentinels sync.Map

// Sentinel names a package-level error.
func Sentinel(name string, err error) bool {
	if err != nil {
		sentinels.LoadOrStore(wordsOf(err), name)
	}
	return true
}

// boxed writes an interface value, by what its static type is for.
func (e *encoder) boxed(t reflect.Type, at unsafe.Pointer, place string, depth int) bool {
	isContext, isError := t == contextType, t.Implements(errorType)
	isData := t.NumMethod() == 0 || dataInterfaces[typeKey(t)]
	locks := e.locks
	if !isContext && !isError && !isData {
		// A dependency is never looked into, so a half-written one does no harm.
		locks = nil
	}
	held, ok := unbox(t, at, locks)
	switch {
	case !ok:
		return false
	case held == nil:
		return e.null()
	case isContext:
		e.write(`{"$":"context","state":"` + stateOf(held.(context.Context)) + `"}`)
	case isData && t.NumMethod() > 0 && !isError:
		e.typed(held, place, depth)
	case isError || isData:
		e.data(held, place, depth)
	default:
		return e.dependency(identify(held), place)
	}
	return true
}

func unbox(t reflect.Type, at unsafe.Pointer, locks []unsafe.Pointer) (any, bool) {
	value, ok := loadWide(at, t.Size(), wordSize, locks)
	words := &identity{loadPointer(at), value.pointer}
	if !ok || uintptr(words.kind) != value.words[0] {
		return nil, false
	}
	return reflect.NewAt(t, unsafe.Pointer(words)).Elem().Interface(), true
}

func (e *encoder) data(held any, place string, depth int) {
	switch value := held.(type) {
	case error:
		e.error(value, depth)
	case string, bool:
		e.contents(held, place, depth)
	default:
		e.typed(held, place, depth)
	}
}

func (e *encoder) typed(held any, place string, depth int) {
	e.out = appendText(append(e.out, `{"$":"typed","type":`...), typeKey(reflect.TypeOf(held)))
	e.write(`,"value":`)
	e.contents(held, place, depth+1)
	e.write("}")
}

func (e *encoder) contents(held any, place string, depth int) {
	t, at := reflect.TypeOf(held), wordsOf(held).data
	// An interface holds some types in its own second word, and only for those is that word ever nil.
	if t.Size() == wordSize && wordsOf(reflect.Zero(t).Interface()).data == nil {
		word := at
		at = unsafe.Pointer(&word)
	}
	e.value(t, at, place, depth)
}

// stateOf asks only the standard library's contexts, since another's method might do anything.
func stateOf(ctx context.Context) string {
	if pointee(reflect.TypeOf(ctx)).PkgPath() != "context" {
		return "live"
	}
	switch ctx.Err() {
	case nil:
		return "live"
	case context.DeadlineExceeded:
		return "expired"
	}
	return "cancelled"
}

func (e *encoder) error(err error, depth int) {
	t := pointee(reflect.TypeOf(err))
	message := "an error whose text was not recorded"
	// The goroutine may hold the very lock that the method wants.
	canAsk := wordsOf(err).data != nil && !leadsToLock(reflect.ValueOf(err), lockSearchDepth)
	if canAsk {
		if text := err.Error(); len(text) <= e.limits.text {
			message = text
		}
	}
	e.out = appendText(append(e.out, `{"$":"error","message":`...), message)
	if name, ok := sentinels.Load(wordsOf(err)); ok {
		e.out = append(appendText(append(e.out, `,"is":{"$":"global","name":`...), name.(string)), '}')
	} else if t.PkgPath() != "errors" && t.PkgPath() != "fmt" {
		e.write(`,"is":`)
		e.typed(err, "", depth+1)
	}
	if wrapper, ok := err.(interface{ Unwrap() error }); ok && canAsk && depth < e.limits.depth && !e.isFull() {
		if cause := wrapper.Unwrap(); cause != nil {
			e.write(`,"cause":`)
			e.error(cause, depth+1)
		}
	}
	e.write("}")
}

const lockSearchDepth = 6

// leadsToLock goes by types, and reads only the interfaces in an error's own fields, such as its cause.
func leadsToLock(value reflect.Value, depth int) bool {
	value = reflect.Indirect(value)
	if !value.IsValid() || depth == 0 {
		return false
	}
	if value.Kind() == reflect.Struct {
		for i := 0; i < value.NumField(); i++ {
			if field := value.Field(i); field.Kind() == reflect.Interface && leadsToLock(field.Elem(), depth-1) {
				return true
			}
		}
	}
	return holdsLock(value.Type(), depth)
}

func holdsLock(t reflect.Type, depth int) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return depth > 0 && holdsLock(t.Elem(), depth-1)
	case reflect.Struct:
		for _, f := range shapeOf(t).fields {
			if depth > 0 && holdsLock(f.typ, depth-1) {
				return true
			}
		}
		return len(shapeOf(t).locks) > 0
	}
	return false
}

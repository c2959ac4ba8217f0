//go:build go1.21

package record

import (
	"reflect"
	"runtime"
	"runtime/debug"
	"time"
	"unicode"
	"unsafe"
)

type role bool

const (
	// asInput is for what comes from outside the call. Its interfaces and functions become dependencies.
	asInput  role = true
	asOutput role = false
)

// An encoder writes one value as JSON. Its call must be locked.
type encoder struct {
	*Call
	out  []byte
	role role
	// alone is set when no other goroutine exists, so that anything may be read.
	alone bool
	// within holds the pointers, slices and maps that lead to the value in hand, and locks those of its owners.
	within []identity
	locks  []unsafe.Pointer
}

func (c *Call) snapshots(values []Value, place string, role role) [][]byte {
	encoded := make([][]byte, len(values))
	for i, value := range values {
		encoded[i] = c.snapshot(value, place, role)
	}
	return encoded
}

func (c *Call) snapshot(value Value, place string, role role) []byte {
	return c.encode(role, func(e *encoder) { e.value(reflect.TypeOf(value).Elem(), wordsOf(value).data, place, 0) })
}

// encode survives a bad address, and a panic in a method of the host's.
func (c *Call) encode(role role, write func(*encoder)) (out []byte) {
	defer setLabel(getLabel())
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if out == nil {
			_ = recover()
			out = []byte(omitted)
		}
		c.size += len(out)
	}()
	setLabel(unsafe.Pointer(muted))
	e := encoder{Call: c, role: role, alone: runtime.NumGoroutine() == 1}
	write(&e)
	return e.out
}

func (e *encoder) write(text string) { e.out = append(e.out, text...) }

func (e *encoder) isFull() bool { return e.size+len(e.out) > e.limits.size }

// value writes what lies at an address. The place is the name of the nearest field or parameter.
func (e *encoder) value(t reflect.Type, at unsafe.Pointer, place string, depth int) {
	if depth > e.limits.depth || e.isFull() || !e.tryValue(t, at, place, depth) {
		e.write(omitted)
	}
}

// tryValue writes nothing if it fails.
func (e *encoder) tryValue(t reflect.Type, at unsafe.Pointer, place string, depth int) bool {
	switch t.Kind() {
	case reflect.String:
		text, ok := loadWide(at, t.Size(), 0, e.locks)
		return ok && e.text(text.pointer, int(text.words[1]))
	case reflect.Slice:
		slice, ok := loadWide(at, t.Size(), 0, e.locks)
		if ok && slice.pointer == nil {
			return e.null()
		}
		return ok && slice.words[1] <= slice.words[2] && e.slice(t, slice.pointer, int(slice.words[1]), place, depth)
	case reflect.Array:
		if t.Elem().Kind() == reflect.Uint8 && t.Len() <= e.limits.text {
			e.out = appendBytes(e.out, loadBytes(at, t.Len()))
			return true
		}
		return e.list(t.Elem(), at, t.Len(), place, depth)
	case reflect.Struct:
		return e.structure(t, at, depth)
	case reflect.Pointer:
		return e.pointer(t, loadPointer(at), place, depth)
	case reflect.Map:
		return e.mapOrHole(t, loadPointer(at), place, depth)
	case reflect.Interface:
		return e.boxed(t, at, place, depth)
	case reflect.Func:
		return e.dependency(identity{data: loadPointer(at)}, place)
	}
	if !isScalar(t) {
		return false
	}
	e.out = appendScalar(e.out, t, loadBits(at, t.Size()))
	return true
}

func (e *encoder) null() bool {
	e.write("null")
	return true
}

// text is never cut, since masking might not recognise a part of a personal value.
func (e *encoder) text(at unsafe.Pointer, length int) bool {
	if length < 0 || length > e.limits.text {
		return false
	}
	e.out = appendTextOrBytes(e.out, loadBytes(at, length))
	return true
}

func (e *encoder) dependency(dependency identity, place string) bool {
	if dependency == (identity{}) {
		return e.null()
	}
	if _, known := e.dependencies[dependency]; !known && e.role == asOutput {
		return false
	}
	e.out = appendDependency(e.out, e.name(dependency, place))
	return true
}

// enter fails at a cycle. Otherwise leave must follow.
func (e *encoder) enter(t reflect.Type, at unsafe.Pointer) bool {
	step := identity{wordsOf(t).data, at}
	for _, outer := range e.within {
		if outer == step {
			return false
		}
	}
	e.within = append(e.within, step)
	return true
}

func (e *encoder) leave() { e.within = e.within[:len(e.within)-1] }

func (e *encoder) pointer(t reflect.Type, to unsafe.Pointer, place string, depth int) bool {
	if to == nil {
		return e.null()
	}
	if !e.enter(t, to) {
		return false
	}
	defer e.leave()
	// A pointer to a pointer adds no nesting to the JSON, but a chain of them must still end.
	if t.Elem().Kind() == reflect.Pointer {
		depth++
	}
	start := len(e.out)
	e.value(t.Elem(), to, place, depth)
	if string(e.out[start:]) == "null" {
		e.out = append(e.out[:start], `{"$":"pointer","to":null}`...)
	}
	return true
}

func (e *encoder) slice(t reflect.Type, at unsafe.Pointer, length int, place string, depth int) bool {
	switch t.Elem().Kind() {
	case reflect.Uint8:
		// Masking would not know an address in binary.
		return t.PkgPath() != "net" && e.text(at, length)
	case reflect.Int32:
		if spellsText(at, min(length, e.limits.elements)) {
			return false
		}
	}
	if !e.enter(t, at) {
		return false
	}
	defer e.leave()
	return e.list(t.Elem(), at, length, place, depth)
}

// spellsText reports whether a slice looks like runes, which masking would take for mere numbers.
func spellsText(at unsafe.Pointer, length int) bool {
	for i := 0; i < length; i++ {
		r := rune(loadBits(unsafe.Add(at, 4*i), 4))
		if !(r >= ' ' && r <= '~' || unicode.IsLetter(r) || unicode.IsPunct(r)) {
			return false
		}
	}
	return length > 1
}

func (e *encoder) list(element reflect.Type, at unsafe.Pointer, length int, place string, depth int) bool {
	e.write("[")
	for i := 0; i < min(length, e.limits.elements) && !e.isFull(); i++ {
		e.comma(i)
		e.value(element, unsafe.Add(at, uintptr(i)*element.Size()), place, depth+1)
	}
	e.write("]")
	return true
}

func (e *encoder) comma(position int) {
	if position > 0 {
		e.write(",")
	}
}

func (e *encoder) structure(t reflect.Type, at unsafe.Pointer, depth int) bool {
	if t.NumField() == timeType.NumField() && t.ConvertibleTo(timeType) {
		return e.time(at)
	}
	if isRequest(t) {
		return e.request(t, at, depth)
	}
	shape := shapeOf(t)
	if shape.hidden {
		return false
	}
	outerLocks := len(e.locks)
	for _, field := range shape.locks {
		lock := unsafe.Add(at, field.offset)
		if field.typ.Kind() == reflect.Pointer {
			lock = loadPointer(lock)
		}
		if lock != nil && !e.alone {
			e.locks = append(e.locks, lock)
		}
	}
	e.write("{")
	for i, field := range shape.fields {
		e.comma(i)
		e.out = append(appendText(e.out, field.name), ':')
		e.value(field.typ, unsafe.Add(at, field.offset), field.name, depth+1)
	}
	e.write("}")
	e.locks = e.locks[:outerLocks]
	return true
}

func (e *encoder) time(at unsafe.Pointer) bool {
	const zoneOffset = 16
	value, ok := loadWide(at, timeType.Size(), zoneOffset, e.locks)
	if !ok {
		return false
	}
	var instant time.Time
	*(*[zoneOffset / wordSize]uintptr)(unsafe.Pointer(&instant)) = [zoneOffset / wordSize]uintptr(value.words[:])
	*(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(&instant), zoneOffset)) = value.pointer
	if instant.IsZero() {
		return e.null()
	}
	e.out = append(instant.AppendFormat(append(e.out, '"'), time.RFC3339Nano), '"')
	return true
}

//go:build go1.21

package record

import (
	"io"
	"reflect"
	"unsafe"
)

// An HTTP request is written as its method, URL, headers and body. The body cannot be read ahead of the host,
// so it is a hole that is filled as the project reads it. Package net/http is known only by reflection, since
// the host may not use it.

func isRequest(t reflect.Type) bool { return t.Name() == "Request" && t.PkgPath() == "net/http" }

func member(t reflect.Type, at unsafe.Pointer, name string) (reflect.Type, unsafe.Pointer) {
	field, _ := t.FieldByName(name)
	return field.Type, unsafe.Add(at, field.Offset)
}

func (e *encoder) request(t reflect.Type, at unsafe.Pointer, depth int) bool {
	part := func(key string, t reflect.Type, at unsafe.Pointer, name string) {
		e.write(key)
		t, at = member(t, at, name)
		e.value(t, at, name, depth+1)
	}
	part(`{"method":`, t, at, "Method")
	if pointer, field := member(t, at, "URL"); loadPointer(field) != nil {
		url := loadPointer(field)
		e.out = appendText(append(e.out, `,"url":`...), reflect.NewAt(pointer.Elem(), url).Interface().(target).RequestURI())
	}
	part(`,"headers":`, t, at, "Header")
	bodyType, bodyField := member(t, at, "Body")
	if body, ok := unbox(bodyType, bodyField, nil); ok && body != nil && e.role == asInput {
		_, length := member(t, at, "ContentLength")
		e.write(`,"body":`)
		e.hole(wordsOf(body).data, hole{depth: depth + 1, length: int64(loadBits(length, 8))})
	}
	e.write("}")
	return true
}

type target interface{ RequestURI() string }

// Headers reports a request whose headers a method of its own is about to read.
func Headers[R any](request *R) *R {
	if active.Load() != 0 && request != nil {
		_, field := member(reflect.TypeOf(request).Elem(), unsafe.Pointer(request), "Header")
		touchAt(loadPointer(field))
	}
	return request
}

// Body returns a request's body, behind a reader that copies it if a recorded call has that request.
func Body(body io.ReadCloser) io.ReadCloser {
	if active.Load() == 0 || currentFrame() == nil {
		return body
	}
	address, copier := wordsOf(body).data, &copier{ReadCloser: body}
	for _, call := range currentFrame().open {
		call.hear(func() {
			if index, ok := call.unfilled[address]; ok && call.holes[index].typ == nil {
				delete(call.unfilled, address)
				copier.length, copier.limit = call.holes[index].length, call.limits.text
				copier.holes = append(copier.holes, holeOf{call, index})
			}
		})
	}
	if len(copier.holes) == 0 {
		return body
	}
	return copier
}

type holeOf struct {
	call  *Call
	index int
}

type copier struct {
	io.ReadCloser
	holes  []holeOf
	read   []byte
	length int64
	limit  int
}

// Read fills the holes only with a whole body, since masking might not recognise a part of a personal value.
func (c *copier) Read(buffer []byte) (int, error) {
	count, err := c.ReadCloser.Read(buffer)
	if c.holes == nil || count < 0 || len(c.read)+count > c.limit {
		c.holes = nil
		return count, err
	}
	if c.read = append(c.read, buffer[:count]...); err == io.EOF || int64(len(c.read)) == c.length {
		for _, hole := range c.holes {
			hole.call.hear(func() { hole.call.holes[hole.index].content = appendTextOrBytes(nil, string(c.read)) })
		}
		c.holes = nil
	}
	return count, err
}

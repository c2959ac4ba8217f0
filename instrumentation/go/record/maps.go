//go:build go1.21

package record

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"
)

// To iterate over a map that another goroutine is writing ends the process, and nothing can tell beforehand.
// So a map is at first a hole in the JSON. It is read when the call first uses it, and so must have it to itself.

// holeMark, which JSON never holds, is followed by the index of a hole in four bytes.
const holeMark = 0

type hole struct {
	// typ is nil for the body of a request, which has a length instead.
	typ    reflect.Type
	length int64
	place  string
	depth  int
	role   role
	// content is nil until the map has been read.
	content []byte
}

func (e *encoder) mapOrHole(t reflect.Type, m unsafe.Pointer, place string, depth int) bool {
	if m == nil {
		return e.null()
	}
	if e.alone || slices.Contains(e.fresh, m) {
		if !e.enter(t, m) {
			return false
		}
		defer e.leave()
		e.entries(t, m, place, depth)
		return true
	}
	e.hole(m, hole{typ: t, place: place, depth: depth, role: e.role})
	return true
}

func (e *encoder) hole(address unsafe.Pointer, empty hole) {
	index, ok := e.unfilled[address]
	if !ok {
		if e.unfilled == nil {
			e.unfilled = map[unsafe.Pointer]int{}
		}
		index = len(e.holes)
		e.unfilled[address], e.holes = index, append(e.holes, empty)
	}
	e.holes[index].depth = max(empty.depth, e.holes[index].depth)
	e.out = binary.BigEndian.AppendUint32(append(e.out, holeMark), uint32(index))
}

func (e *encoder) entries(t reflect.Type, m unsafe.Pointer, place string, depth int) {
	type entry struct{ key, value []byte }
	var entries []entry
	iterator, start := reflect.NewAt(t, unsafe.Pointer(&m)).Elem().MapRange(), len(e.out)
	key, value := reflect.New(t.Key()), reflect.New(t.Elem())
	isObject := t.Key().Kind() == reflect.String
	for len(entries) < e.limits.elements && !e.isFull() && iterator.Next() {
		key.Elem().SetIterKey(iterator)
		value.Elem().SetIterValue(iterator)
		keyStart := len(e.out)
		e.value(t.Key(), key.UnsafePointer(), place, depth+1)
		valueStart := len(e.out)
		e.value(t.Elem(), value.UnsafePointer(), place, depth+1)
		both := bytes.Clone(e.out[keyStart:])
		entries = append(entries, entry{both[:valueStart-keyStart], both[valueStart-keyStart:]})
		isObject = isObject && both[0] == '"' && !bytes.HasPrefix(both, []byte(`"$"`))
	}
	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.key, b.key) })
	opening, before, between, after, closing := `{"$":"map","entries":[`, "[", ",", "]", "]}"
	if isObject {
		opening, before, between, after, closing = "{", "", ":", "", "}"
	}
	e.out = append(e.out[:start], opening...)
	for i, entry := range entries {
		e.comma(i)
		e.write(before + string(entry.key) + between + string(entry.value) + after)
	}
	e.write(closing)
}

func touch(m any) { touchAt(wordsOf(m).data) }

func touchAt(address unsafe.Pointer) {
	frame := currentFrame()
	if frame == nil {
		return
	}
	for _, call := range frame.open {
		call.hear(func() {
			if index, ok := call.unfilled[address]; ok {
				delete(call.unfilled, address)
				hole := call.holes[index]
				content := call.encode(hole.role, func(e *encoder) { e.entries(hole.typ, address, hole.place, hole.depth) })
				call.holes[index].content = content
			}
		})
	}
}

func fresh(function uint32, m any) {
	if frame := currentFrame(); frame != nil && frame.call != nil && frame.call.function == function {
		frame.call.hear(func() { frame.call.fresh = append(frame.call.fresh, wordsOf(m).data) })
	}
}

// fillHoles appends the text with each map in its place. A map may be met again inside itself.
func (c *Call) fillHoles(out, text []byte, depth int) []byte {
	for {
		before, after, found := bytes.Cut(text, []byte{holeMark})
		if out = append(out, before...); !found {
			return out
		}
		hole := c.holes[binary.BigEndian.Uint32(after)]
		if hole.content == nil || hole.depth < depth || len(out) > c.limits.size {
			out = append(out, omitted...)
		} else {
			out = c.fillHoles(out, hole.content, hole.depth+1)
		}
		text = after[4:]
	}
}

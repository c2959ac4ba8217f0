package runner

import (
	"context"
	"math"
	"reflect"
	"sort"
	"strings"
	"time"
	"unsafe"
)

// The limits of one value's description. Whatever passes them is unknown.
const (
	deepest      = 24
	mostElements = 512
	mostText     = 8 << 10
	mostBytes    = 32 << 10
)

var durationType = reflect.TypeOf(time.Duration(0))

// A snapshot describes one value as it is at one moment.
type snapshot struct {
	writer
	inputs *builder
	// asks says whether the value's own methods may be called, such as String.
	asks     bool
	depth    int
	isInView bool
	// open holds the pointers, maps and slices that lead to the value being described.
	open []reference
}

type reference struct {
	address unsafe.Pointer
	t       reflect.Type
}

func describe(v reflect.Value, inputs *builder, asks bool) (description []byte) {
	defer func() {
		// Reflection refuses a few types, such as those that live outside Go's heap.
		if recover() != nil {
			description = []byte{tagUnknown}
		}
	}()
	s := snapshot{inputs: inputs, asks: asks}
	s.value(v)
	return s.data
}

func (s *snapshot) value(v reflect.Value) {
	if !v.CanAddr() {
		v = copyOf(v)
	}
	if isNil(v) {
		s.number(tagZero)
	} else if view, ok := s.inputs.views[v.Type()]; ok {
		s.view(v, view)
	} else if !s.identified(v, v.Type()) {
		if text, ok := s.printed(v); ok {
			s.number(tagPrinted)
			s.text(text)
		}
		s.state(v)
	}
}

func (s *snapshot) view(v, function reflect.Value) {
	// A view may lead back to what it is of.
	if s.isInView {
		s.number(tagOpaque)
		return
	}
	s.isInView = true
	if seen := function.Call([]reflect.Value{v})[0]; seen.IsNil() {
		s.number(tagOpaque)
	} else {
		s.value(seen.Elem())
	}
	s.isInView = false
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Ptr, reflect.Map, reflect.Slice, reflect.Chan, reflect.Func, reflect.Interface, reflect.UnsafePointer:
		return v.IsNil()
	}
	return false
}

// identified writes a fake, or a pointer that a global holds, and reports whether v is one.
func (s *snapshot) identified(v reflect.Value, place reflect.Type) bool {
	if v.Kind() != reflect.Ptr && v.Kind() != reflect.Func {
		return false
	}
	if id, ok := s.inputs.fakes.identify(v); ok {
		s.number(tagFake)
		s.number(id)
		s.number(0)
		return true
	}
	if s.inputs.handles[v.Type()] != nil && !v.IsNil() {
		s.number(tagOpaque)
		return true
	}
	// All pointers to nothing may be equal.
	return v.Kind() == reflect.Ptr && !v.IsNil() && v.Type().Elem().Size() > 0 && s.global(v, place)
}

func (s *snapshot) global(v reflect.Value, place reflect.Type) bool {
	id, ok := s.inputs.holder(v, place)
	if ok {
		s.number(tagGlobal)
		s.number(id)
	}
	return ok
}

func (s *snapshot) printed(v reflect.Value) (string, bool) {
	t := v.Type()
	if !s.asks || s.isSpent() || t.Kind() == reflect.Interface || t == timeType || t == durationType ||
		t.Kind() == reflect.Ptr && (t.Elem() == timeType || t.Elem() == durationType) {
		return "", false
	}
	// The text of a protocol buffer differs on purpose from one build to the next.
	if _, isMessage := t.MethodByName("ProtoReflect"); isMessage {
		return "", false
	}
	text, ok := ownText(v)
	return text, ok && s.isSayable(text)
}

// isSayable is false for text that is too long, or that names the case's temporary directory.
func (s *snapshot) isSayable(text string) bool {
	return len(text) <= mostText && !strings.Contains(text, s.inputs.files.root)
}

func (s *snapshot) isSpent() bool { return len(s.data) > mostBytes || s.depth > deepest }

// state writes what an addressable value that is not nil holds.
func (s *snapshot) state(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		s.number(tagBool)
		s.flag(v.Bool())
	case v.CanInt():
		s.number(tagInt)
		s.signed(v.Int())
	case v.CanUint():
		s.number(tagUint)
		s.unsigned(v.Uint())
	case v.CanFloat():
		s.number(tagFloat)
		s.unsigned(math.Float64bits(v.Float()))
	case v.CanComplex() && v.IsZero():
		s.number(tagZero)
	case v.CanComplex(), kind == reflect.Chan, kind == reflect.Func, kind == reflect.UnsafePointer:
		s.number(tagOpaque)
	case kind == reflect.Struct && v.Type().ConvertibleTo(timeType):
		s.instant(v.Convert(timeType).Interface().(time.Time))
	case s.isSpent():
		s.number(tagUnknown)
	case kind == reflect.String && v.Len() > mostText:
		s.number(tagOpaque)
	case kind == reflect.String:
		s.textValue(v.String())
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 && v.Len() <= mostText:
		s.textValue(string(v.Bytes()))
	default:
		s.depth++
		s.container(v)
		s.depth--
	}
}

func (s *snapshot) textValue(text string) {
	if !s.isSayable(text) {
		s.number(tagUnknown)
		return
	}
	s.number(tagText)
	s.text(text)
}

func (s *snapshot) instant(t time.Time) {
	if t.IsZero() {
		s.number(tagZero)
		return
	}
	_, offset := t.Zone()
	s.number(tagTime)
	s.signed(t.Unix())
	s.number(t.Nanosecond())
	s.signed(int64(offset))
}

func (s *snapshot) container(v reflect.Value) {
	if kind := v.Kind(); kind == reflect.Ptr || kind == reflect.Map || kind == reflect.Slice && v.Len() > 0 {
		here := reference{v.UnsafePointer(), v.Type()}
		for _, outer := range s.open {
			if outer == here {
				s.number(tagUnknown)
				return
			}
		}
		s.open = append(s.open, here)
		defer func() { s.open = s.open[:len(s.open)-1] }()
	}
	switch kind := v.Kind(); {
	case kind == reflect.Ptr:
		// The pointer has printed whatever its target could.
		s.number(tagPointer)
		if target := v.Elem(); target.Kind() == reflect.Ptr || isNil(target) || target.Kind() == reflect.Func {
			s.value(target)
		} else {
			s.state(target)
		}
	case kind == reflect.Interface:
		s.dynamic(v)
	case kind == reflect.Struct:
		s.fields(v)
	case v.Len() > mostElements:
		s.number(tagUnknown)
	case kind == reflect.Map:
		s.entries(v)
	default:
		s.number(tagList)
		s.number(v.Len())
		for i := 0; i < v.Len(); i++ {
			s.value(v.Index(i))
		}
	}
}

// fields leaves out a library's private fields where they are zero.
func (s *snapshot) fields(v reflect.Value) {
	isHidden := func(index int) bool {
		owner := v.Type().Field(index).PkgPath
		return owner != "" && !s.inputs.own[owner]
	}
	var shown []int
	for i := 0; i < v.NumField(); i++ {
		if v.Type().Field(i).Name != "_" && !(isHidden(i) && v.Field(i).IsZero()) {
			shown = append(shown, i)
		}
	}
	s.number(tagStruct)
	s.number(len(shown))
	for _, i := range shown {
		s.number(i)
		if isHidden(i) {
			s.number(tagOpaque)
		} else {
			s.value(field(v, i))
		}
	}
}

// entries gives the same bytes in whatever order the map is walked.
func (s *snapshot) entries(v reflect.Value) {
	start := len(s.data)
	var entries []string
	for walk := v.MapRange(); walk.Next(); {
		from := len(s.data)
		s.value(walk.Key())
		s.value(walk.Value())
		entries = append(entries, string(s.data[from:]))
	}
	spent := s.isSpent()
	s.data = s.data[:start]
	if spent {
		s.number(tagUnknown)
		return
	}
	sort.Strings(entries)
	s.number(tagMap)
	s.number(len(entries))
	for _, entry := range entries {
		s.data = append(s.data, entry...)
	}
}

// dynamic writes an interface that is not nil.
func (s *snapshot) dynamic(v reflect.Value) {
	held := copyOf(v.Elem())
	err, isError := held.Interface().(error)
	id, isNamed := s.inputs.typeIDs[held.Type()]
	switch {
	case v.Type() == errorType:
		s.failure(err)
	case v.Type() == contextType:
		s.context(held.Interface().(context.Context))
	case s.identified(held, v.Type()):
	case (isError || !isNamed) && s.global(held, v.Type()):
	case isNamed:
		s.number(tagBoxed)
		s.number(id)
		s.value(held)
	case isError:
		s.failure(err)
	default:
		s.number(tagOpaque)
	}
}

func (s *snapshot) context(ctx context.Context) {
	state, ok := s.ask(func() interface{} {
		switch ctx.Err() {
		case nil:
			return contextLive
		case context.DeadlineExceeded:
			return contextExpired
		}
		return contextCancelled
	}).(int)
	if !ok {
		s.number(tagUnknown)
		return
	}
	s.number(tagContext)
	s.number(state)
}

func (s *snapshot) failure(err error) {
	message, ok := s.ask(func() interface{} { return err.Error() }).(string)
	ok = ok && s.isSayable(message)
	s.number(tagError)
	s.flag(ok)
	if ok {
		s.text(message)
	}
	links, ok := s.ask(func() interface{} { return chain(nil, err) }).([]error)
	if !ok {
		links = []error{err}
	}
	end := len(s.data)
	s.flag(true)
	for _, link := range links {
		if s.cause(link) {
			return
		}
	}
	s.data = s.data[:end]
	s.flag(false)
}

// cause writes an error if a test can name it, and reports whether it can.
func (s *snapshot) cause(err error) bool {
	v := reflect.ValueOf(err)
	if v.Kind() == reflect.Ptr && s.inputs.fedErrors[err] != nil {
		s.raw(s.inputs.fedErrors[err])
		return true
	}
	if s.global(v, errorType) {
		return true
	}
	id, ok := s.inputs.typeIDs[v.Type()]
	if ok {
		s.number(tagBoxed)
		s.number(id)
		s.value(v)
	}
	return ok
}

func (s *snapshot) ask(question func() interface{}) interface{} {
	if !s.asks {
		return nil
	}
	return aside(question)
}

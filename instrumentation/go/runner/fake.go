package runner

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"pathsmith/instrumentation/probe"
)

// mostFakeCalls is the number of calls after which a case counts as hung. A library that reads a fake
// for ever meets no probe.
const mostFakeCalls = 1000

// fakes is the state that all the fakes of one case share.
type fakes struct {
	lock sync.Mutex
	// ids holds each fake by the pointer that is its identity.
	ids   map[unsafe.Pointer]int
	count int
	// describe is set while calls are being recorded.
	describe func(reflect.Value) []byte
	calls    []fakeCall
	// notes are the calls that databases got, which count from their opening and are described already.
	notes []fakeCall
	// closers end the goroutines that fakes have.
	closers []func()
}

type fakeCall struct {
	fake      int
	method    string
	arguments []reflect.Value
	// sent holds what the arguments looked like at the time.
	sent [][]byte
}

// Script answers the calls of one fake.
type Script struct {
	id      int
	fakes   *fakes
	answers map[string]*answers
}

type answers struct {
	results [][]reflect.Value
	next    int
}

// outputs is what a fake writes through a variadic parameter.
type outputs []interface{}

// Places holds the addresses of a method's parameters or results.
type Places []interface{}

// Answer is the body of each method of a generated fake.
func (s *Script) Answer(method string, parameters, results Places) {
	arguments := make([]reflect.Value, len(parameters))
	for i, address := range parameters {
		arguments[i] = reflect.ValueOf(address).Elem()
	}
	for i, result := range s.answer(method, arguments) {
		if i < len(results) {
			reflect.ValueOf(results[i]).Elem().Set(result)
		} else {
			writeOutput(arguments, result.Interface())
		}
	}
}

// writeOutput stores the value that follows an answer's results through the last argument that can take it.
func writeOutput(arguments []reflect.Value, output interface{}) {
	values, isList := output.(outputs)
	for i := len(arguments) - 1; i >= 0; i-- {
		argument := arguments[i].Interface()
		if targets, ok := argument.([]interface{}); ok && isList {
			for j := 0; j < len(targets) && j < len(values); j++ {
				store(targets[j], values[j])
			}
			return
		} else if store(argument, output) {
			return
		}
	}
}

func store(pointer, value interface{}) bool {
	fits := value != nil && reflect.TypeOf(pointer) == reflect.PtrTo(reflect.TypeOf(value))
	if fits {
		reflect.ValueOf(pointer).Elem().Set(reflect.ValueOf(value))
	}
	return fits
}

// answer returns nil for a method that has no answers.
func (s *Script) answer(method string, arguments []reflect.Value) []reflect.Value {
	// A call from a String method that the runner itself made must leave no mark.
	counts := !probe.Muted()
	var results []reflect.Value
	s.fakes.lock.Lock()
	if a := s.answers[method]; a != nil && len(a.results) > 0 {
		results = a.results[a.next]
		if counts && a.next+1 < len(a.results) {
			a.next++
		}
	}
	if counts {
		s.fakes.count++
	}
	count, describe := s.fakes.count, s.fakes.describe
	s.fakes.lock.Unlock()

	if count > mostFakeCalls {
		probe.Exhaust()
	} else if !counts {
		probe.Tick()
	} else if describe != nil {
		s.record(method, arguments, describe)
	}
	return results
}

func (s *Script) record(method string, arguments []reflect.Value, describe func(reflect.Value) []byte) {
	call := fakeCall{fake: s.id, method: method}
	for _, argument := range arguments {
		argument = copyOf(argument)
		call.arguments, call.sent = append(call.arguments, argument), append(call.sent, describe(argument))
	}
	s.fakes.lock.Lock()
	s.fakes.calls = append(s.fakes.calls, call)
	s.fakes.lock.Unlock()
}

// watch starts or, given nil, stops the recording of calls. It returns those so far.
func (f *fakes) watch(describe func(reflect.Value) []byte) []fakeCall {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.describe = describe
	return append(f.calls[:len(f.calls):len(f.calls)], f.notes...)
}

func (f *fakes) close() {
	for _, closer := range f.closers {
		closer()
	}
}

// identify tells which fake a pointer or an addressable function value is.
func (f *fakes) identify(v reflect.Value) (int, bool) {
	id, ok := f.ids[identity(v)]
	return id, ok
}

func identity(v reflect.Value) unsafe.Pointer {
	if v.Kind() == reflect.Func {
		// Value.Pointer would give the code, which all functions made by reflection share.
		return *(*unsafe.Pointer)(unsafe.Pointer(v.UnsafeAddr()))
	}
	return v.UnsafePointer()
}

func (b *builder) fillFake(v reflect.Value) {
	if b.fakes.ids == nil {
		b.fakes.ids = map[unsafe.Pointer]int{}
	}
	if fill := b.handles[v.Type()]; fill != nil {
		id := fill(b, v)
		b.fakes.ids[identity(v)] = id
		return
	}
	script := &Script{id: b.number(), fakes: &b.fakes, answers: map[string]*answers{}}
	made, signature := v, func(string) reflect.Type { return v.Type() }
	if v.Kind() == reflect.Func {
		v.Set(fakeFunction(v.Type(), script))
	} else if fake, ok := b.catalog.fakes[v.Type()]; ok {
		made = reflect.New(reflect.TypeOf(fake.Struct).Elem())
		field(made.Elem(), 0).Set(reflect.ValueOf(script))
		v.Set(made)
		signature = func(method string) reflect.Type { return reflect.TypeOf(fake.Methods[method]) }
	} else {
		panic(fmt.Sprintf("%s has no fake", v.Type()))
	}
	b.fakes.ids[identity(made)] = script.id
	for methods := b.number(); methods > 0; methods-- {
		method := b.text()
		script.answers[method] = b.answers(signature(method))
	}
}

// answers reads those of one method. Results that are left out are zero.
func (b *builder) answers(signature reflect.Type) *answers {
	a := &answers{results: make([][]reflect.Value, b.number())}
	for i := range a.results {
		a.results[i] = zeroResults(signature)
		for j, count := 0, b.number(); j < count; j++ {
			switch {
			case j < signature.NumOut():
				a.results[i][j] = b.value(signature.Out(j))
			case b.rest[0] == tagList:
				a.results[i] = append(a.results[i], b.value(reflect.TypeOf(outputs{})))
			default:
				a.results[i] = append(a.results[i], b.value(reflect.TypeOf(outputs{}).Elem()))
			}
		}
	}
	return a
}

func fakeFunction(t reflect.Type, script *Script) reflect.Value {
	return reflect.MakeFunc(t, func(arguments []reflect.Value) []reflect.Value {
		if results := script.answer("", arguments); results != nil {
			return results
		}
		return zeroResults(t)
	})
}

func zeroResults(signature reflect.Type) []reflect.Value {
	results := make([]reflect.Value, signature.NumOut())
	for i := range results {
		results[i] = reflect.Zero(signature.Out(i))
	}
	return results
}

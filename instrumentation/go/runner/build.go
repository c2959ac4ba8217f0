package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
)

const channelRoom = 8

var (
	errorType   = reflect.TypeOf((*error)(nil)).Elem()
	contextType = reflect.TypeOf((*context.Context)(nil)).Elem()
	timeType    = reflect.TypeOf(time.Time{})
)

// A builder makes a case's inputs from their encoding. It panics on a value that does not fit its place.
type builder struct {
	reader
	*catalog
	files *caseFiles
	fakes fakes
	// fedErrors holds the encoding of each error that was made.
	fedErrors map[error][]byte
	// checkLive ends the goroutine if its case was given up while the project's code ran.
	checkLive func()
}

// setupFailure is the panic that says why a constructor gave no value.
type setupFailure string

// arguments builds those of a call, after any that are given.
func (b *builder) arguments(function reflect.Type, given ...reflect.Value) []reflect.Value {
	if count := b.number(); len(given)+count != function.NumIn() {
		panic(fmt.Sprintf("%d arguments for %s", len(given)+count, function))
	}
	arguments := append(make([]reflect.Value, 0, function.NumIn()), given...)
	for len(arguments) < function.NumIn() {
		argument := reflect.New(function.In(len(arguments))).Elem()
		if b.rest[0] == tagSameAs {
			b.number()
			argument.Set(arguments[len(given)+b.number()])
		} else {
			b.fill(argument)
		}
		arguments = append(arguments, argument)
	}
	return arguments
}

func (b *builder) call(function reflect.Value, arguments []reflect.Value) []reflect.Value {
	defer b.checkLive()
	if function.Type().IsVariadic() {
		return function.CallSlice(arguments)
	}
	return function.Call(arguments)
}

func (b *builder) value(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	b.fill(v)
	return v
}

// fill sets a variable that holds its zero value.
func (b *builder) fill(v reflect.Value) {
	encoding := b.rest
	switch tag := b.number(); tag {
	case tagZero:
	case tagBool:
		v.SetBool(b.flag())
	case tagInt:
		setInteger(v, uint64(b.signed()))
	case tagUint:
		setInteger(v, b.unsigned())
	case tagFloat:
		v.SetFloat(math.Float64frombits(b.unsigned()))
	case tagText:
		setText(v, b.bytes())
	case tagTime:
		v.Set(reflect.ValueOf(b.instant()).Convert(v.Type()))
	case tagList:
		b.fillList(v)
	case tagMap:
		v.Set(reflect.MakeMap(v.Type()))
		for count := b.number(); count > 0; count-- {
			key := b.value(v.Type().Key())
			v.SetMapIndex(key, b.value(v.Type().Elem()))
		}
	case tagStruct:
		for count := b.number(); count > 0; count-- {
			b.fill(field(v, b.number()))
		}
	case tagPointer:
		v.Set(b.value(v.Type().Elem()).Addr())
	case tagBoxed:
		v.Set(b.value(b.types[b.number()]))
	case tagChannel:
		b.fillChannel(v)
	case tagContext:
		v.Set(reflect.ValueOf(newContext(b.number())))
	case tagGlobal:
		v.Set(b.variables[b.number()])
	case tagError:
		err := b.newError()
		if b.fedErrors == nil {
			b.fedErrors = map[error][]byte{}
		}
		b.fedErrors[err] = encoding[:len(encoding)-len(b.rest)]
		v.Set(reflect.ValueOf(err))
	case tagFake:
		b.fillFake(v)
	case tagCall:
		v.Set(b.construct())
	case tagPrepared:
		b.fill(v)
		for count := b.number(); count > 0; count-- {
			method := b.callables[b.number()]
			b.call(method, b.arguments(method.Type(), receiver(v, method.Type().In(0))))
		}
	case tagTempFile:
		v.SetString(b.tempFile())
	default:
		panic(fmt.Sprintf("a value with tag %d cannot be an input here", tag))
	}
}

func setInteger(v reflect.Value, bits uint64) {
	if v.CanInt() {
		v.SetInt(int64(bits))
	} else {
		v.SetUint(bits)
	}
}

func setText(v reflect.Value, text []byte) {
	if v.Kind() == reflect.String {
		v.SetString(string(text))
	} else {
		v.SetBytes(append(make([]byte, 0, len(text)), text...))
	}
}

func (b *builder) instant() time.Time {
	instant := time.Unix(b.signed(), int64(b.number()))
	if offset := int(b.signed()); offset != 0 {
		return instant.In(time.FixedZone("", offset))
	}
	return instant.UTC()
}

func (b *builder) fillList(v reflect.Value) {
	count := b.number()
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), count, count))
	}
	for i := 0; i < count; i++ {
		b.fill(v.Index(i))
	}
}

func (b *builder) fillChannel(v reflect.Value) {
	count, element := b.number(), v.Type().Elem()
	channel := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, element), count+channelRoom)
	for ; count > 0; count-- {
		channel.Send(b.value(element))
	}
	if b.flag() {
		channel.Close()
	}
	v.Set(channel)
}

func newContext(state int) context.Context {
	switch state {
	case contextCancelled:
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		return ctx
	case contextExpired:
		ctx, cancel := context.WithDeadline(context.Background(), time.Unix(0, 0))
		cancel()
		return ctx
	}
	return context.Background()
}

func (b *builder) newError() error {
	message := ""
	if b.flag() {
		message = b.text()
	}
	if !b.flag() {
		return errors.New(message)
	}
	var cause error
	b.fill(reflect.ValueOf(&cause).Elem())
	return fmt.Errorf("%s: %w", message, cause)
}

func (b *builder) construct() reflect.Value {
	function := b.callables[b.number()]
	results := b.call(function, b.arguments(function.Type()))
	if last := results[len(results)-1]; len(results) > 1 && last.Type() == errorType && !last.IsNil() {
		panic(setupFailure(sprint(last.Interface())))
	}
	return results[0]
}

// receiver adapts a variable to a method as a selector expression would.
func receiver(v reflect.Value, wanted reflect.Type) reflect.Value {
	switch {
	case v.Type().AssignableTo(wanted):
		return v
	case v.CanAddr() && v.Addr().Type().AssignableTo(wanted):
		return v.Addr()
	}
	return receiver(v.Elem(), wanted)
}

func (b *builder) tempFile() string {
	name, exists := b.text(), b.flag()
	path, err := b.files.path(name)
	if err == nil && exists {
		err = writeFile(path, b.bytes())
	}
	if err != nil {
		panic(setupFailure(err.Error()))
	}
	return path
}

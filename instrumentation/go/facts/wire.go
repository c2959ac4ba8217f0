package main

import (
	"bufio"
	"encoding/binary"
	"go/constant"
	"go/types"
	"io"
	"math"
)

// The output is a sequence of records, each led by one of these.
const (
	recordEnd = iota
	recordFile
	recordNames
	recordWarning
	recordFunction
	recordGlobal
	recordConstant
	recordType
)

// A file's record is a sequence of facts, each led by one of these.
const (
	factEnd = iota
	factValue
	factType
	factBuiltin
	factNil
	factLocal
	factGlobal
	factFunction
	factField
	factMethod
	factClause
	factInstance
	factDeclaration
	factPlatform
	factInitializer
)

const (
	constNone = iota
	constBool
	constInt
	constNegativeInt
	constFloat
	constText
)

const (
	kindOpaque = iota
	kindBool
	kindInt
	kindFloat
	kindText
	kindTime
	kindPointer
	kindSlice
	kindArray
	kindMap
	kindChannel
	kindStruct
	kindInterface
	kindFunction
	kindParameter
)

// A writer encodes numbers as unsigned varints, and puts the length before a text or a list.
// The first error is kept for Flush.
type writer struct{ *bufio.Writer }

func newWriter(output io.Writer) *writer { return &writer{bufio.NewWriter(output)} }

func (w *writer) unsigned(n uint64) { w.Write(binary.AppendUvarint(w.AvailableBuffer(), n)) }

func (w *writer) number(n int) { w.unsigned(uint64(n)) }

func (w *writer) flag(set bool) {
	if set {
		w.number(1)
	} else {
		w.number(0)
	}
}

func (w *writer) text(s string) {
	w.number(len(s))
	w.WriteString(s)
}

func (w *writer) numbers(list []int) {
	w.number(len(list))
	for _, n := range list {
		w.number(n)
	}
}

func (w *writer) texts(list []string) {
	w.number(len(list))
	for _, s := range list {
		w.text(s)
	}
}

// constant writes a value as the given type holds it, or constNone if 64 bits cannot.
func (w *writer) constant(value constant.Value, t types.Type) {
	if value == nil {
		w.number(constNone)
		return
	}
	basic, _ := coreType(t).(*types.Basic)
	switch {
	case basic == nil:
	case basic.Info()&types.IsComplex != 0:
		value = constant.MakeUnknown()
	case basic.Info()&types.IsFloat != 0:
		value = constant.ToFloat(value)
	case basic.Info()&types.IsInteger != 0:
		value = constant.ToInt(value)
	}
	switch value.Kind() {
	case constant.Bool:
		w.number(constBool)
		w.flag(constant.BoolVal(value))
	case constant.String:
		w.number(constText)
		w.text(constant.StringVal(value))
	case constant.Int:
		if n, exact := constant.Uint64Val(value); exact {
			w.number(constInt)
			w.unsigned(n)
		} else if n, exact := constant.Int64Val(value); exact {
			w.number(constNegativeInt)
			w.unsigned(uint64(-n))
		} else {
			w.number(constNone)
		}
	case constant.Float:
		f, _ := constant.Float64Val(value)
		if basic != nil && basic.Kind() == types.Float32 {
			narrow, _ := constant.Float32Val(value)
			f = float64(narrow)
		}
		w.number(constFloat)
		w.unsigned(math.Float64bits(f))
	default:
		w.number(constNone)
	}
}

// constantType gives an untyped constant its default type, or uint64 if it is too large for that.
func constantType(t types.Type, value constant.Value) types.Type {
	if value != nil && t == types.Typ[types.UntypedInt] {
		if n, exact := constant.Uint64Val(constant.ToInt(value)); exact && n > math.MaxInt64 {
			return types.Typ[types.Uint64]
		}
	}
	return types.Default(t)
}

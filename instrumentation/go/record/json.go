//go:build go1.21

package record

import (
	"encoding/base64"
	"math"
	"reflect"
	"strconv"
	"unicode/utf8"
)

const omitted = `{"$":"omitted"}`

// appendText replaces bytes that are not UTF-8.
func appendText(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r < ' ':
			out = append(out, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}

func appendBytes(out []byte, bytes string) []byte {
	return append(out, `{"$":"bytes","base64":"`+base64.StdEncoding.EncodeToString([]byte(bytes))+`"}`...)
}

func appendTextOrBytes(out []byte, text string) []byte {
	if utf8.ValidString(text) {
		return appendText(out, text)
	}
	return appendBytes(out, text)
}

// appendScalar writes a boolean or a number, from its bits.
func appendScalar(out []byte, t reflect.Type, bits uint64) []byte {
	switch t.Kind() {
	case reflect.Bool:
		return strconv.AppendBool(out, bits != 0)
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		unused := 64 - t.Bits()
		return strconv.AppendInt(out, int64(bits)<<unused>>unused, 10)
	case reflect.Float32:
		return appendFloat(out, float64(math.Float32frombits(uint32(bits))), 32)
	case reflect.Float64:
		return appendFloat(out, math.Float64frombits(bits), 64)
	}
	return strconv.AppendUint(out, bits, 10)
}

func appendFloat(out []byte, number float64, bits int) []byte {
	switch {
	case math.IsNaN(number):
		return append(out, `"NaN"`...)
	case math.IsInf(number, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(number, -1):
		return append(out, `"-Infinity"`...)
	}
	return strconv.AppendFloat(out, number, 'g', -1, bits)
}

func appendList(out []byte, items [][]byte) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}

// appendField adds a list to an object that has a field already, unless the list is empty.
func appendField(out []byte, name string, items [][]byte) []byte {
	if len(items) == 0 {
		return out
	}
	return appendList(append(out, `,"`+name+`":`...), items)
}

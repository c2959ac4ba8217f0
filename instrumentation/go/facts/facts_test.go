package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func check(t *testing.T, source string, output io.Writer) *loader {
	t.Helper()
	name := filepath.Join(t.TempDir(), "p.go")
	if err := os.WriteFile(name, []byte("package p\n"+source), 0600); err != nil {
		t.Fatal(err)
	}
	l, err := load(request{Units: []unit{{Path: "p", Files: []string{name}, Own: true}}}, output)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestKeysAreEqualOnlyForIdenticalTypes(t *testing.T) {
	for _, tc := range []struct {
		a, b string
		same bool
	}{
		{"[]byte", "[]uint8", true},
		{"func(a int, b ...any)", "func(int, ...interface{})", true},
		{"interface{ error; M() }", "interface{ M(); Error() string }", true},
		{"func(...int)", "func([]int)", false},
		{"chan (<-chan int)", "chan<- chan int", false},
		{"struct{ error }", "struct{ error error }", false},
		{"struct{ A int `x` }", "struct{ A int }", false},
	} {
		l := check(t, "var a "+tc.a+"\nvar b "+tc.b, io.Discard)
		a, b := l.table.keys.of(l.globals[0].Type()), l.table.keys.of(l.globals[1].Type())
		if (a == b) != tc.same {
			t.Errorf("%s and %s have the keys %q and %q", tc.a, tc.b, a, b)
		}
	}
}

func TestChoosesTypeArgumentsThatSatisfyConstraints(t *testing.T) {
	for source, want := range map[string][]string{
		"func F[T any](T) {}":                                               {"int", "string"},
		"func F[T any](T) {}; var _ = F[bool]":                              {"bool", "int", "string"},
		"func F[T ~uint8 | ~uint16](T) {}":                                  {"uint8", "uint16"},
		"func F[S ~[]E, E ~string](S) {}":                                   {"[]string, string"},
		"func F[T interface{ M(T) }](T) {}; type A int; func (*A) M(*A) {}": {"*p.A"},
		"func F[T interface{ ~int; M() }](T) {}":                            nil,
		"type B[T any] []T; func (B[T]) M() {}; var _ B[bool]":              {"bool", "int", "string"},
	} {
		l := check(t, source, io.Discard)
		var got []string
		for _, in := range l.generics.instances(l.functions[0].function) {
			got = append(got, strings.Join(l.table.keys.list(in.arguments), ", "))
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestEndsOnATypeThatExpandsForEver(t *testing.T) {
	l := check(t, "type T[P any] struct{}\nfunc (T[P]) Wrap() (w T[[]P]) { return }\nvar V T[int]", io.Discard)
	if count := len(l.table.entries); count > 1000 {
		t.Errorf("the table has %d types", count)
	}
}

func TestOutputIsReproducible(t *testing.T) {
	const source = "type A struct{ x, y int }\nfunc F[K comparable, V any](m map[K]V) { type L []K; _ = L{} }"
	var first, second bytes.Buffer
	check(t, source, &first)
	check(t, source, &second)
	if first.Len() == 0 || !bytes.Equal(first.Bytes(), second.Bytes()) {
		t.Error("two runs wrote different records")
	}
}

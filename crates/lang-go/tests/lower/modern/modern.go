// Package modern uses generics and iterators. Each function that starts with Try checks its own results.
package modern

import (
	"cmp"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

func want(got, expected any) {
	if fmt.Sprint(got) != fmt.Sprint(expected) {
		panic(fmt.Sprintf("got %v, want %v", got, expected))
	}
}

func largest[S ~[]E, E cmp.Ordered](items S) (best E) {
	for i, item := range items[0:] {
		if i == 0 || item > best {
			best = item
		}
	}
	return
}

func half[T ~int | ~float64](n T) T { return n/2 + 1 }

func isTenth[T ~float32](n T) bool { return n == 0.1 && n > 0 }

func either[B ~bool](a, b B) B { return a || b }

func size[T string | []byte](text T) int {
	if len(text) > 1 && text[0] == 'a' {
		return len(append([]byte(nil), text[1:]...))
	}
	return 0
}

func kind[T any](value T) string {
	switch any(value).(type) {
	case nil:
		return "nil"
	case T:
		return "own"
	}
	return ""
}

type stack[T fmt.Stringer] struct{ items []T }

func (s *stack[T]) push(items ...T) { s.items = append(s.items, items...) }

func (s stack[_]) top() string { return s.items[len(s.items)-1].String() }

type word string

func (w word) String() string { return string(w) }

func TryGenerics() {
	var inferred func(float64) float64 = half
	explicit := largest[[]string]
	want([]any{largest([]int{1, 3, 2}), explicit([]string{"a"}), half[int](5), inferred(5)}, "[3 a 3 3.5]")
	want([]any{isTenth(float32(0.1)), either(false, true), size("abc"), kind[error](nil), kind(1)}, "[true true 2 nil own]")
	var words struct{ stack[word] }
	push := words.push
	push("a", "b")
	want(words.top(), "b")
	want(slices.IndexFunc([]string{"", "x"}, func(s string) bool { return s != "" && s < "y" }), 1)
	want(min(len(words.items), 7, 3)+max(1, cap(words.items[:1:1])), 3)
}

func upTo(limit int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for n := range limit {
			if !yield(n, strconv.Itoa(n)) {
				return
			}
		}
	}
}

func search(goal int) (string, int) {
Rows:
	for row := range upTo(4) {
		for _, column := range slices.All([]int{0, 1, 2}) {
			switch {
			case goal == 0:
				goto Missing
			case column > row:
				continue Rows
			case row == 3:
				break Rows
			case row+column == goal:
				return "found", row
			}
		}
	}
	return "past the end", 0
Missing:
	return "missing", 0
}

func reversed() (text string) {
	for _, digit := range upTo(3) {
		defer func() { text += digit }()
	}
	return ">"
}

func TryIterators() {
	want(fmt.Sprint(search(3)), "found2")
	want(fmt.Sprint(search(9)), "past the end0")
	want(fmt.Sprint(search(0)), "missing0")
	want(reversed(), ">210")
}

func TryOwnVariables() {
	var rounds []func() int
	for i := 0; i < 2; i++ {
		rounds = append(rounds, func() int { return i })
	}
	var small uint8
	for small = range 3 {
	}
	want([]any{rounds[0](), rounds[1](), small}, "[0 1 2]")
	clear(rounds)
	want(rounds[0] == nil || false, true)
}

func TryPlatforms() {
	const debug = false
	name := strings.Map(func(r rune) rune { return r }, runtime.GOOS)
	if debug && name == "" || strconv.IntSize == 16 {
		panic("no such platform")
	}
	switch runtime.GOOS {
	case "none":
		panic("no such platform")
	case name:
		return
	}
	panic("no case")
}

// Package old is awkward on purpose. Each function that starts with Try checks its own results.
package old

import (
	"errors"
	"fmt"
	. "strings"
	clock "time"
)

// The usual name of the probe package is taken, and so are the names that a probe would convert by.
var pathsmithprobe, int64, uint64, float64 = 1, 2, 3, 4

func want(got, expected interface{}) {
	if fmt.Sprint(got) != fmt.Sprint(expected) {
		panic(fmt.Sprintf("got %v, want %v", got, expected))
	}
}

type flag bool

func (f flag) String() string { return map[flag]string{true: "on", false: "off"}[f] }

func TryNamedBooleans() {
	var on, off flag = true, false
	n := 3
	both := on && n > 2
	want(both, "on")
	want(off || n < 0, "off")
	var later flag = n > 0 && !(n > 5)
	if later && !off {
		switch on {
		case n > 4, off:
			panic("the wrong case")
		case n == 3 && later:
			return
		}
	}
	panic("no case")
}

type (
	cents int32
	name  string
)

func TryUntypedOperands() {
	var narrow float32 = 0.1
	var small uint8
	shift := uint(8)
	var price cents = -5
	var boxed interface{} = 5
	nan := narrow * 0 / (narrow * 0)
	want(narrow == 0.1 && small == 1<<shift && price < 1e3 && 'a' > small && name("b") >= "a", true)
	want(nan < 1 || nan >= 1 || nan == nan || boxed != 5 || 5 != boxed || boxed == cents(5), false)
	want(^uint(small) > 1<<63 && // a comment
		(price) /* another */ <=
			(-5), true)
}

func TryShadowedNames() {
	bool, string, true, nil, len := 1, 2, 3, 4, func(s ...int) int { return -1 }
	make := func(n int) int { return n + 1 }
	new := make
	panic := func(n int) int { return n }
	if bool < string && true != nil && len() < 0 && make(1) == new(1) && panic(2) == 2 {
		return
	}
	want(0, 1)
}

type counter struct{ n int }

func (c *counter) next() int { c.n++; return c.n }

func TryOrderAndCount() {
	c := &counter{}
	switch c.next() {
	case c.next(), c.next():
		panic("the tag was evaluated again")
	case c.n - 2, c.next():
	}
	want(c.n, 3)
	want(c.next() < c.next() && c.next() > 99 && c.next() > 0, false)
	want(c.n, 6)
	// The compiler reads variables after it has made the calls.
	want(c.n == c.next() && c.n+c.next() == 16, true)
	a, i := []int{0, 0}, 0
	i, a[i] = 1, 7
	want(a, []int{7, 0})
}

func classify(n int) string {
Outer:
	switch half := n / 2; half {
	case 0:
		fallthrough
	default:
		return "other"
	case 1, -1:
		for {
			break Outer
		}
	}
	switch n := n; n {
	case 2:
		return "two"
	default:
		panic(errors.New("odd"))
	}
}

func describe(v interface{}) string {
	switch v := v.(type) {
	case nil:
		return "nil"
	case int, cents:
		return fmt.Sprint("number ", v)
	case error:
	}
	switch v.(type) {
	}
	switch v := v; v.(type) {
	default:
		return "other"
	}
}

func TrySwitches() {
	want([]string{classify(0), classify(2), classify(9)}, "[other two other]")
	want([]string{describe(nil), describe(cents(1)), describe(errors.New(""))}, "[nil number 1 other]")
	var missing func()
	switch missing {
	case nil:
	default:
		panic("not nil")
	}
	switch n := 2; true {
	case n > 1 && n < 3:
	default:
		panic("no case")
	}
	switch 3 {
	case 1, 2:
		panic("the wrong case")
	case int64 + 1, 3:
	}
	switch (counter{1}) {
	case counter{2}:
		panic("the wrong case")
	}
}

func first(rows [][]int) int {
	for i := 0; ; i++ {
	Row:
		for _, cell := range rows[i] {
			switch {
			case cell < 0:
				break Row
			case cell == 0:
				continue
			}
			return cell
		}
	}
}

func TryLoops() {
	want(first([][]int{{0}, {-1, 5}, {0, 8}}), 8)
	var shared []func() int
	for _, n := range [...]int{1, 2} {
		shared = append(shared, func() int { return n })
	}
	want(shared[0](), 2)
	var array *[3]int
	var last struct{ at int }
	for last.at = range array {
	}
	for range map[string]int{"a": 1} {
	}
	var char rune
	for _, char = range "é\xff" {
	}
Again:
	if last.at--; last.at > 0 {
		goto Again
	}
	want([]interface{}{last.at, char}, "[0 65533]")
}

func guarded(index int) (value int, err error) {
	defer func() {
		if recover() != nil && value == 1 {
			err = errors.New("recovered")
		}
	}()
	value = 1
	if index < 0 {
		panic(nil == err)
	}
	return []int{5}[index] + (&counter{}).next(), nil
}

func TryRecovering() {
	for _, index := range []int{-1, 1} {
		_, err := guarded(index)
		want(err, "recovered")
	}
	value, _ := guarded(0)
	want(value, 6)
}

func TryDeferredBuiltins() {
	pending := map[int]bool{1: true}
	defer func() { want([]interface{}{recover(), pending}, "[late map[]]") }()
	defer delete(pending, 1)
	defer panic("late")
}

func TryChannels() {
	queue, sum := make(chan int, 2), 0
	for open := true; open; {
		select {
		case n, ok := <-queue:
			sum, open = sum+n, ok
			if ok {
				close(queue)
			}
		default:
			select {
			case queue <- 4:
			}
		}
	}
	for range queue {
	}
	want(sum, 4)
}

var (
	started = clock.Now()
	ordered = limit > 2 && HasPrefix("ab", "a")
	limit   = func(n int) int {
		if n > 0 {
			return 3
		}
		return 0
	}(1)
)

func TryInitializersAndClocks() {
	since := clock.
		Since
	clock.Sleep(0)
	want(ordered && since(started) >= 0 && clock.Until(started) <= 0, true)
}

type table struct {
	*counter
	calls []func(int) *int
}

func TryValuesThatLookLikeTypes() {
	identity := func(n int) *int { return &n }
	t, calls, i := table{&counter{}, []func(int) *int{identity}}, []func(int) *int{identity}, 0
	grid, p, f := [][]func(int) *int{calls}, &i, &identity
	want(*calls[i](1)+*t.calls[i](2)+*grid[i][i](3)+*calls[*p](4)+*(*f)(5)+*calls[t.n](6)+*identity(7), 28)
	bound, unbound := t.next, table.next
	want(bound()+unbound(t)+(*counter).next(t.counter), 6)
}

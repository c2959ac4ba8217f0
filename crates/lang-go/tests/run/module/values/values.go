// Package values takes and returns every kind of value.
package values

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

var (
	ErrMissing = errors.New("missing")
	Standard   = &Order{ID: "standard"}
)

type Order struct {
	ID    string
	cents int64
	Lines []Line
	Next  *Order
}

type Line struct{ Count uint8 }

type Date time.Time

type Level int

func (l Level) String() string {
	if l < 0 {
		return l.String()
	}
	return [...]string{"low", "high"}[l]
}

type Cached struct{ text string }

func (c *Cached) String() string {
	if c.text == "" {
		c.text = "cached"
	}
	return c.text
}

func (c *Cached) IsFresh() bool { return c.text == "" }

type LimitError struct{ Limit int }

func (e *LimitError) Error() string { return fmt.Sprint("over ", e.Limit) }

type Store interface {
	Find(ctx context.Context, id string) (*Order, error)
	log(format string, args ...any)
}

func NewOrder(id string) (*Order, error) {
	if id == "" {
		return nil, errors.New("no id")
	}
	return &Order{ID: id}, nil
}

func (o *Order) Add(counts ...uint8) {
	for _, count := range counts {
		o.Lines = append(o.Lines, Line{count})
	}
}

func Scalars(b bool, i int8, u uint64, f float32, s string, raw []byte, c complex128) (bool, int8, uint64, float32, string, []byte, complex128) {
	return b, i, u, f, s, raw, c + 1
}

func Times(t time.Time, d Date, wait time.Duration) (time.Time, Date, time.Duration) {
	return t, d, wait
}

func Containers(a [3]int, m map[int]string, o Order, v any) ([3]int, map[int]string, Order, any) {
	return a, m, o, v
}

func Same(a, b *Order) bool { return a == b }

func Copy(o Order) Order { return o }

func Drain(c <-chan int) (sum, room int) {
	for n := range c {
		sum += n
	}
	return sum, cap(c)
}

func Ended(ctx context.Context) error { return ctx.Err() }

func Wrap(err error) error { return fmt.Errorf("wrapped: %w", err) }

func Fail(kind int) error {
	switch kind {
	case 0:
		return ErrMissing
	case 1:
		return errors.Join(errors.New("first"), &LimitError{3})
	case 2:
		return (*LimitError)(nil)
	}
	return errors.New("plain")
}

func Default() *Order { return Standard }

func Levels() []Level { return []Level{1, 7, -1} }

func Unwritable() (func(), chan int, *bytes.Buffer, io.Reader) {
	return func() {}, make(chan int), bytes.NewBufferString("held"), io.MultiReader()
}

func Unbounded() (*Order, []int, string) {
	ring := &Order{}
	ring.Next = ring
	return ring, make([]int, 1000), string(make([]byte, 1<<20))
}

func Lookup(s Store, ids []string) (found []string, same Store) {
	for _, id := range ids {
		if order, err := s.Find(context.Background(), id); err == nil {
			found = append(found, order.ID)
		}
	}
	s.log("found %d", len(found))
	return found, s
}

func Visit(visit func(*Line) bool) (bool, bool) {
	reused := &Line{1}
	first := visit(reused)
	reused.Count++
	return first, visit(&Line{9})
}

func Read(path string) (string, error) {
	content, err := os.ReadFile(path)
	return string(content), err
}

func Grade(score int, weight float64, name string, count uint) int {
	if score < -3 && weight > 0.5 && name == "a" && count != 7 {
		return 1
	}
	return 0
}

func Count(n int) (total int) {
	for i := 0; i < n; i++ {
		total++
	}
	return total
}

func Must(n int) int {
	if n < 0 {
		panic(fmt.Errorf("negative: %d", n))
	}
	return 1 / n
}

func Largest[T int | string](a, b T) T { return max(a, b) }

type Box[T any] struct{ Held T }

func (b Box[T]) Get() T { return b.Held }

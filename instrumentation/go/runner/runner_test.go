package runner

import (
	"bytes"
	"math/big"
	"reflect"
	"testing"
	"time"
)

const thisPackage = "pathsmith/instrumentation/runner"

type node struct {
	name   string
	next   *node
	labels map[string][]int
	amount *big.Int
	held   interface{}
}

func newBuilder(encoding []byte) *builder {
	c := newCatalog(Registry{Packages: Paths{thisPackage}})
	return &builder{reader: reader{encoding}, catalog: c, files: &caseFiles{root: "/files"}}
}

func TestADescriptionBuildsAnEqualValue(t *testing.T) {
	values := []interface{}{
		int16(-300), uint64(1 << 63), 2.5, "\xff", []byte{}, [2]bool{false, true},
		time.Unix(1700000000, 5).UTC(),
		&node{name: "a", next: &node{labels: map[string][]int{"x": {1}, "y": nil}}},
	}
	for _, want := range values {
		description := describe(reflect.ValueOf(want), newBuilder(nil), false)
		if got := newBuilder(description).value(reflect.TypeOf(want)).Interface(); !reflect.DeepEqual(got, want) {
			t.Errorf("built %#v, want %#v", got, want)
		}
	}
}

func TestADescriptionIsStableAndBounded(t *testing.T) {
	small, large := map[int]string{}, map[int]string{}
	for i := 0; i < 100; i++ {
		small[i], large[i] = "x", string(make([]byte, mostText))
	}
	// A tree of a billion leaves that takes almost no memory.
	type fork struct{ left, right *fork }
	var wide *fork
	for i := 0; i < 30; i++ {
		wide = &fork{wide, wide}
	}
	for _, v := range []interface{}{small, large, wide} {
		first := describe(reflect.ValueOf(v), newBuilder(nil), false)
		if second := describe(reflect.ValueOf(v), newBuilder(nil), false); !bytes.Equal(first, second) {
			t.Errorf("two descriptions of a %T differ", v)
		}
		if len(first) > 2*mostBytes {
			t.Errorf("the description of a %T takes %d bytes", v, len(first))
		}
	}
}

func TestACheckpointPutsBackInPlace(t *testing.T) {
	inner, numbers, queue := &node{name: "inner"}, []int{1, 2}, make(chan int, 1)
	root := &node{labels: map[string][]int{"n": numbers}, amount: big.NewInt(5), held: inner}
	root.next = root
	same := []string{"same"}
	c := newCheckpoint(Table{1: &root, 2: &same, 3: &queue}, map[string]bool{thisPackage: true})

	inner.name, numbers[1] = "changed", 9
	root.amount.Lsh(root.amount, 200)
	delete(root.labels, "n")
	root, same = nil, []string{"same"}
	queue <- 1

	if dirtied := c.restoreAll(); !reflect.DeepEqual(dirtied, []int{1, 3}) {
		t.Errorf("dirtied = %v, want [1 3]", dirtied)
	}
	if root.next != root || root.held != inner || inner.name != "inner" || root.amount.Int64() != 5 ||
		&root.labels["n"][0] != &numbers[0] || numbers[1] != 2 || len(queue) != 0 {
		t.Errorf("not put back: %+v", root)
	}
	if c.restoreCheaply() {
		t.Error("something was still changed")
	}
}

func TestALargeGlobalIsCheckedEveryTimeOnceItHasChanged(t *testing.T) {
	table := map[int]int{}
	for i := 0; i < 500; i++ {
		table[i] = i
	}
	c := newCheckpoint(Table{1: &table}, nil)
	table[7] = -1
	cases := 1
	for ; !c.restoreCheaply() && cases < 100; cases++ {
	}
	table[8] = -1
	if cases == 1 || !c.restoreCheaply() || table[7] != 7 || table[8] != 8 {
		t.Errorf("after %d cases the entries are %d and %d", cases, table[7], table[8])
	}
}

func TestAwaitTellsWorkFromWaiting(t *testing.T) {
	done := make(chan struct{})
	if await(done, nil, 2) {
		t.Error("it did not give up on a channel that nothing will close")
	}
	go func() {
		defer close(done)
		for start := time.Now(); time.Since(start) < 30*tick; {
		}
	}()
	if !await(done, nil, 2) {
		t.Error("it gave up on a busy goroutine")
	}
}

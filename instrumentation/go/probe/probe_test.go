package probe

import (
	"math"
	"testing"
)

// record runs a case on a goroutine of its own, and reports whether it came to its end.
func record(body func()) (recorded *Trace, finished bool) {
	recorded = &Trace{}
	Open(recorded, 16, make(chan struct{}, 1))
	done := make(chan struct{})
	Begin(true)
	go func() {
		defer close(done)
		Adopt()
		body()
		finished = true
	}()
	<-done
	End()
	return recorded, finished
}

func TestComparisonsAgreeWithTheOperators(t *testing.T) {
	numbers := []float64{math.NaN(), -1, 0, 1}
	for _, a := range numbers {
		for _, b := range numbers {
			for op, want := range []bool{a == b, a != b, a < b, a <= b, a > b, a >= b} {
				if got := Float(0, uint32(op), a, b); got != want {
					t.Errorf("Float(op %d, %v, %v) = %v", op, a, b, got)
				}
			}
		}
	}
	texts := []string{"", "a", "b"}
	for _, a := range texts {
		for _, b := range texts {
			for op, want := range []bool{a == b, a != b, a < b, a <= b, a > b, a >= b} {
				if got := Text(0, uint32(op), a, b); got != want {
					t.Errorf("Text(op %d, %q, %q) = %v", op, a, b, got)
				}
			}
		}
	}
}

func TestLongTextIsCut(t *testing.T) {
	trace, _ := record(func() { Text(1, equal, string(make([]byte, 500)), "") })
	if want := uint32(4 + 1 + mostText + 1); trace.Steps != 1 || trace.StepBytes != want {
		t.Errorf("%d steps in %d bytes, want 1 in %d", trace.Steps, trace.StepBytes, want)
	}
}

func TestAnEndlessLoopEndsWithEachLateEdgeOnce(t *testing.T) {
	trace, finished := record(func() {
		for i := 0; ; i++ {
			Cond(3, i > mostSteps+5)
		}
	})
	if finished || !Exhausted() || trace.Work != Fuel+1 {
		t.Errorf("finished %v, exhausted %v after %d probes", finished, Exhausted(), trace.Work)
	}
	if late := trace.Overflow[:trace.OverflowCount]; len(late) != 2 || late[0] != 6 || late[1] != 7 {
		t.Errorf("overflow = %v, want [6 7]", late)
	}
}

func TestMutedProbesLeaveNoStep(t *testing.T) {
	trace, _ := record(func() {
		Mark(1)
		Mute()
		Mark(2)
	})
	if trace.Steps != 1 {
		t.Errorf("%d steps, want 1", trace.Steps)
	}
}

func TestOnlyTheRaisedValueWasRaised(t *testing.T) {
	var raised interface{}
	record(func() { raised = Raise([]int{1}) })
	if !WasRaised(raised) || WasRaised([]int{1}) {
		t.Error("WasRaised does not go by identity")
	}
}

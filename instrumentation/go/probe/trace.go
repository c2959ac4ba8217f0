package probe

import (
	"encoding/binary"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// Fuel is the number of probes after which a case counts as hung.
	Fuel = 300000

	mostSteps    = 2048
	mostOverflow = 8192
	mostText     = 64
	largestStep  = 4 + 2*(1+mostText)
)

// The kinds of operands, in the low three bits of a step's first word. The edge is in the rest.
const (
	bare = iota
	signed
	unsigned
	floating
	textual
)

type operands struct {
	kind        uint32
	a, b        uint64
	left, right string
}

// Trace is the record of one case. It holds no pointers, so it can live in shared memory.
type Trace struct {
	Steps     uint32
	StepBytes uint32
	// CallStart is the number of steps before the call under test, or all ones until it starts.
	CallStart     uint32
	OverflowCount uint32
	Work          uint32
	Overflow      [mostOverflow]uint32
	Data          [mostSteps * largestStep]byte
}

// The states of the trace.
const (
	// closed lasts until the runner starts. In it probes take no lock.
	closed = iota
	betweenCases
	recording
	// full is recording with no room for steps, in which an edge that was seen takes no lock.
	full
)

var (
	state uint32
	lock  sync.Mutex
	trace *Trace
	// overflowed has a flag for each edge.
	overflowed []uint32
	raised     interface{}
	exhausted  uint32
	alarm      chan<- struct{}
)

// Open prepares for cases. The channel, which needs a buffer, is signalled when one runs out of fuel.
func Open(into *Trace, edges int, outOfFuel chan<- struct{}) {
	trace, overflowed, alarm = into, make([]uint32, edges), outOfFuel
	Clear()
	atomic.StoreUint32(&state, betweenCases)
}

// Clear empties the trace.
func Clear() {
	for _, edge := range trace.Overflow[:trace.OverflowCount] {
		atomic.StoreUint32(&overflowed[edge], 0)
	}
	trace.Steps, trace.StepBytes, trace.CallStart, trace.OverflowCount = 0, 0, ^uint32(0), 0
	atomic.StoreUint32(&trace.Work, 0)
}

// Begin starts to record a case. In a hurry, its sleeps move the clock and take no time.
func Begin(hurry bool) {
	lock.Lock()
	raised = nil
	resetClock(hurry)
	atomic.StoreUint32(&strayWork, 0)
	atomic.StoreUint32(&exhausted, 0)
	atomic.StoreUint32(&state, recording)
	lock.Unlock()
}

// BeginCall notes that the inputs are built.
func BeginCall() {
	lock.Lock()
	trace.CallStart = trace.Steps
	atomic.StoreUint32(&calling, 1)
	lock.Unlock()
}

// End stops the trace.
func End() {
	lock.Lock()
	atomic.StoreUint32(&calling, 0)
	atomic.StoreUint32(&state, betweenCases)
	lock.Unlock()
}

// Raise wraps the argument of the project's own calls of panic.
func Raise(v interface{}) interface{} {
	if isCurrent() {
		lock.Lock()
		raised = v
		lock.Unlock()
	}
	return v
}

// WasRaised reports whether v is the very value with which the project last called panic.
func WasRaised(v interface{}) bool {
	lock.Lock()
	defer lock.Unlock()
	// Not ==, which panics on slices and maps.
	return *(*[2]unsafe.Pointer)(unsafe.Pointer(&v)) == *(*[2]unsafe.Pointer)(unsafe.Pointer(&raised))
}

// Tick burns fuel where code could loop without meeting another probe.
func Tick() { burn() }

// Exhaust ends the calling goroutine as if it had burnt all its fuel.
//
// Unlike a panic, Goexit cannot be recovered from, and on a goroutine that the project started it does
// not end the process.
func Exhaust() {
	if isCurrent() {
		atomic.StoreUint32(&exhausted, 1)
		select {
		case alarm <- struct{}{}:
		default:
		}
	}
	runtime.Goexit()
}

// Exhausted reports whether a goroutine of the case has run out of fuel, during the call or since.
func Exhausted() bool { return atomic.LoadUint32(&exhausted) != 0 }

func report(id uint32, outcome bool, sides operands) bool {
	edge := 2 * id
	if outcome {
		edge++
	}
	if int(edge) < len(coverage) {
		if coverage[edge] == 0 {
			coverage[edge] = 1
		}
	} else if burn() && (atomic.LoadUint32(&state) != full || atomic.LoadUint32(&overflowed[edge]) == 0) {
		lock.Lock()
		trace.add(edge, &sides)
		lock.Unlock()
	}
	return outcome
}

// burn takes a unit of fuel, and reports whether the probe belongs in the trace.
func burn() bool {
	now := atomic.LoadUint32(&state)
	if now == closed {
		return false
	}
	if now == betweenCases || !isCurrent() {
		burnAside()
		return false
	}
	if atomic.AddUint32(&trace.Work, 1) > Fuel {
		Exhaust()
	}
	return true
}

func (t *Trace) add(edge uint32, sides *operands) {
	switch atomic.LoadUint32(&state) {
	case recording:
		t.addStep(edge, sides)
		if t.Steps == mostSteps {
			atomic.StoreUint32(&state, full)
		}
	case full:
		if t.OverflowCount < mostOverflow && atomic.SwapUint32(&overflowed[edge], 1) == 0 {
			t.Overflow[t.OverflowCount] = edge
			t.OverflowCount++
		}
	}
}

func (t *Trace) addStep(edge uint32, sides *operands) {
	step := t.Data[t.StepBytes:]
	binary.LittleEndian.PutUint32(step, edge<<3|sides.kind)
	size := 4
	switch sides.kind {
	case bare:
	case textual:
		size += putText(step[size:], sides.left)
		size += putText(step[size:], sides.right)
	default:
		binary.LittleEndian.PutUint64(step[4:], sides.a)
		binary.LittleEndian.PutUint64(step[12:], sides.b)
		size += 16
	}
	t.StepBytes += uint32(size)
	t.Steps++
}

func putText(into []byte, text string) int {
	size := copy(into[1:1+mostText], text)
	into[0] = byte(size)
	return 1 + size
}

package runner

import (
	"bytes"
	"runtime"
	"sync"
	"time"
)

const tick = time.Millisecond

// waitingStates are the beginnings of the states in which a goroutine waits for another, or for time.
var waitingStates = []string{"chan ", "select", "sleep", "IO wait", "semacquire", "sync.", "coroutine", "finalizer"}

var (
	stacksLock sync.Mutex
	stacks     = make([]byte, 64<<10)
)

// await waits for either channel. It gives up, and returns false, once the process has had nothing to do
// on patience ticks. It counts no others, so a busy machine cannot make it give up.
func await(done, alarm <-chan struct{}, patience int) bool {
	// On one processor this usually runs the awaited goroutine to its end, which saves a timer.
	runtime.Gosched()
	select {
	case <-done:
		return true
	default:
	}
	timer := time.NewTimer(tick)
	defer timer.Stop()
	for patience > 0 {
		select {
		case <-done:
			return true
		case <-alarm:
			return false
		case <-timer.C:
			if isIdle() {
				patience--
			}
			timer.Reset(tick)
		}
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// isIdle reports whether every other goroutine is waiting.
func isIdle() bool {
	stacksLock.Lock()
	defer stacksLock.Unlock()
	size := runtime.Stack(stacks, true)
	for size == len(stacks) {
		stacks = make([]byte, 2*size)
		size = runtime.Stack(stacks, true)
	}
	for _, stack := range bytes.Split(stacks[:size], []byte("\n\n"))[1:] {
		if !isWaiting(stack) {
			return false
		}
	}
	return true
}

// isWaiting reads a stack that starts like "goroutine 7 [chan receive]:".
func isWaiting(stack []byte) bool {
	state := stack[bytes.IndexByte(stack, '[')+1:]
	for _, waiting := range waitingStates {
		if bytes.HasPrefix(state, []byte(waiting)) {
			return true
		}
	}
	// The first waits in a system call, and the second is another watcher.
	return bytes.Contains(stack, []byte("os/signal.signal_recv(")) || bytes.Contains(stack, []byte("/runner.await("))
}

// settle gives new goroutines the chance to end, for some ticks at most. It reports whether they have.
func settle(goroutines, ticks int) bool {
	const yields = 4
	for round := 0; runtime.NumGoroutine() > goroutines; round++ {
		switch {
		case round < yields:
			runtime.Gosched()
		case round < yields+ticks:
			time.Sleep(tick)
		default:
			return false
		}
	}
	return true
}

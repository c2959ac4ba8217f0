package probe

import (
	"runtime"
	"sync/atomic"
	"time"
)

// mostSleep is the longest that a case may sleep in all: a test that sleeps longer is a nuisance.
const mostSleep = 100 * time.Millisecond

var (
	clockShift = time.Duration(setting("PATHSMITH_CLOCK_SHIFT")) * time.Second
	// skipped is how much of the case's sleep, in nanoseconds, was only pretended.
	skipped int64

	// The lock guards these.
	slept             time.Duration
	hurried           bool
	goroutinesAtStart int
)

// Now is time.Now on a date that can be moved or patched.
func Now() time.Time {
	if ClockPatch != nil && patchesApply() && *ClockPatch != nil {
		return (*ClockPatch)()
	}
	return time.Now().Add(clockShift + time.Duration(atomic.LoadInt64(&skipped)))
}

// Since is time.Since on a date that can be moved.
func Since(t time.Time) time.Duration { return Now().Sub(t) }

// Until is time.Until on a date that can be moved.
func Until(t time.Time) time.Duration { return t.Sub(Now()) }

// Sleep is time.Sleep, cut short where the case has no other goroutine that could tell.
func Sleep(d time.Duration) {
	if d > 0 && burn() {
		lock.Lock()
		alone := runtime.NumGoroutine() == goroutinesAtStart+1
		tooLong, skip := alone && d > mostSleep-slept, alone && hurried
		if alone && !tooLong {
			slept += d
		}
		lock.Unlock()
		if tooLong {
			Exhaust()
		}
		if skip {
			atomic.AddInt64(&skipped, int64(d))
			return
		}
	}
	time.Sleep(d)
}

func resetClock(hurry bool) {
	slept, hurried, goroutinesAtStart = 0, hurry, runtime.NumGoroutine()
	atomic.StoreInt64(&skipped, 0)
}

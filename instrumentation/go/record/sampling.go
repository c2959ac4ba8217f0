//go:build go1.21

package record

import (
	"sync/atomic"
	"time"
)

const (
	// usualSize is the bytes of a record that count as one against the rate.
	usualSize = 8 << 10
	// longestDebt is the seconds for which large records may hold sampling up.
	longestDebt = 5
)

// credits holds how many more calls of each function are recorded.
var credits = make([]atomic.Int32, len(functions))

// A sampler shares the rate among the functions that have used up their credit, in turn.
type sampler struct {
	rate    float64
	budget  float64
	resting []uint32
}

func takeCredit(function uint32) bool {
	for {
		credit := credits[function].Load()
		if credit <= 0 {
			return false
		}
		if !credits[function].CompareAndSwap(credit, credit-1) {
			continue
		}
		if credit == 1 {
			link.rest(function)
		}
		return true
	}
}

// reset stops all recording if the settings are nil.
func (s *sampler) reset(settings *settings) {
	*s = sampler{}
	for i := range functions {
		function, credit := &functions[i], 0
		if settings != nil && function.recorded && settings.selects(function.pkg+"."+function.name) {
			if credit = settings.first; credit == 0 {
				s.resting = append(s.resting, uint32(i))
			}
			s.rate = float64(settings.rate)
		}
		credits[i].Store(int32(credit))
	}
}

func (s *sampler) isWaiting() bool { return s.rate > 0 && len(s.resting) > 0 }

func (s *sampler) charge(bytes int) {
	s.budget = max(s.budget-float64(bytes/usualSize), -longestDebt*s.rate)
}

func (s *sampler) refill(elapsed time.Duration) {
	s.budget = min(s.budget+s.rate*elapsed.Seconds(), s.rate)
	for s.budget >= 1 && len(s.resting) > 0 {
		share := max(1, int32(s.budget)/int32(len(s.resting)))
		credits[s.resting[0]].Store(share)
		s.budget, s.resting = s.budget-float64(share), s.resting[1:]
	}
}

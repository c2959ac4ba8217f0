package probe

import (
	"sync/atomic"
	"time"
)

var (
	// Patches holds, by id, the address of a variable for each function that a case may replace.
	Patches = map[uint32]interface{}{}
	// ClockPatch is the one among them for time.Now, if there is one.
	ClockPatch *func() time.Time
	// calling is 1 for the length of the call under test.
	calling uint32
)

// patchesApply reports whether a test would have its patches in place.
func patchesApply() bool { return atomic.LoadUint32(&calling) != 0 && !Muted() }

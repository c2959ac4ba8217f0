//go:build go1.18

package probe

import "reflect"

// Patch returns the function that the case in progress has put in place of real, or else real.
func Patch[F any](id uint32, real F) F {
	if fake, ok := Patches[id].(*F); ok && patchesApply() && !reflect.ValueOf(*fake).IsNil() {
		return *fake
	}
	return real
}

// PatchDraw is Patch for a function that draws a number below its argument. No test may rest on another.
func PatchDraw[N int | int32 | int64](id uint32, real func(N) N) func(N) N {
	return func(limit N) N { return within(Patch(id, real)(limit), limit) }
}

// PatchFraction is PatchDraw for a number below 1.
func PatchFraction[N float32 | float64](id uint32, real func() N) func() N {
	return func() N { return within(Patch(id, real)(), 1) }
}

func within[N int | int32 | int64 | float32 | float64](drawn, limit N) N {
	if drawn >= 0 && drawn < limit {
		return drawn
	}
	panic("it needs a random number that is out of range")
}

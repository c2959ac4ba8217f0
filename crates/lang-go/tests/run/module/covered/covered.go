// Package covered has tests that misbehave.
package covered

func Name(n int) string {
	switch n {
	case 1:
		return "fails"
	case 2:
		return "panics"
	case 3:
		return "hangs"
	case 4:
		return "writes"
	case 5:
		return "waits its turn"
	case 6:
		return "serves itself"
	case 7:
		return "untested"
	}
	return ""
}

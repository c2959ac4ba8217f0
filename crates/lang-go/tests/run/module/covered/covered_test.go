package covered

import (
	"os"
	"testing"
	"time"
)

func TestFails(t *testing.T) { t.Error(Name(1)) }

func TestPanics(t *testing.T) { panic(Name(2)) }

func TestHangs(t *testing.T) {
	Name(3)
	time.Sleep(time.Hour)
}

func TestWrites(t *testing.T) {
	if os.WriteFile("output.txt", nil, 0o644) == nil {
		Name(4)
	}
}

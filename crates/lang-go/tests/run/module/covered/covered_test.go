package covered

import (
	"net"
	"os"
	"testing"
	"time"
)

func TestParallel(t *testing.T) {
	t.Parallel()
	Name(5)
}

func TestServes(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := net.Dial("tcp", listener.Addr().String()); err == nil {
		Name(6)
	}
}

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

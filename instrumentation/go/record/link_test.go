//go:build go1.21

package record

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// connect starts a connection to a collector that gives this answer, and returns the collector's end.
func connect(t *testing.T, answer string) (*connection, *bufio.Reader) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := filepath.Join(t.TempDir(), "collector")
	text := fmt.Sprintf("version=1\r\nport=%d\nhello=knock\nwelcome=enter\nqueue=100000\nnewer=x\n", listener.Addr().(*net.TCPAddr).Port)
	if err := os.WriteFile(address, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	accepted := make(chan *bufio.Reader)
	go func() {
		peer, _ := listener.Accept()
		t.Cleanup(func() { peer.Close() })
		reader := bufio.NewReader(peer)
		if hello, _ := reader.ReadString('\n'); hello == "knock\n" {
			io.WriteString(peer, answer)
		}
		accepted <- reader
	}()
	// It sets no timer, which would outlive the test.
	c := &connection{ticking: true}
	c.start(address)
	return c, <-accepted
}

func TestSendsNothingToAListenerThatLacksTheSecret(t *testing.T) {
	c, collector := connect(t, "guess\n")
	c.send([]byte("personal\n"))
	if sent, _ := io.ReadAll(collector); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestEveryRecordIsDeliveredWholeOrCounted(t *testing.T) {
	c, collector := connect(t, "enter\n")
	const total = 4000
	line := strings.Repeat("x", 9999) + "\n"
	for i := 0; i < total; i++ {
		c.send([]byte(line))
	}
	go func() {
		for c.hasBacklog() {
			time.Sleep(time.Millisecond)
		}
		c.socket.close()
	}()
	delivered, dropped := 0, 0
	for got, err := collector.ReadString('\n'); err == nil; got, err = collector.ReadString('\n') {
		var count int
		if got == line {
			delivered++
		} else if _, err := fmt.Sscanf(got, "{\"dropped\":%d}\n", &count); err != nil {
			t.Fatalf("a broken line of %d bytes", len(got))
		}
		dropped += count
	}
	if dropped == 0 || delivered+dropped != total {
		t.Errorf("%d delivered and %d dropped, of %d", delivered, dropped, total)
	}
}

func TestTheRateIsSharedEvenlyAmongSelectedFunctions(t *testing.T) {
	functions = []function{{pkg: "a", name: "F", recorded: true}, {pkg: "a", name: "G", recorded: true}, {pkg: "b", name: "H", recorded: true}}
	credits = make([]atomic.Int32, len(functions))
	defer func() { functions, credits = nil, nil }()
	var s sampler
	s.reset(&settings{rate: 40, include: []string{"*.*"}, exclude: []string{"b*H"}})
	var counts [3]int
	for tick := 0; tick < 200; tick++ {
		s.refill(tickTime)
		for id := range counts {
			if credit := credits[id].Swap(0); credit > 0 {
				counts[id] += int(credit)
				s.resting = append(s.resting, uint32(id))
			}
		}
	}
	if counts != [3]int{200, 200, 0} {
		t.Errorf("in ten seconds at 40 a second: %v", counts)
	}
}

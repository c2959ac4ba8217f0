// Package hazards does all that a runner must survive.
package hazards

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

func Fine() int { return 1 }

func Spin() {
	defer func() { _ = recover() }()
	for {
	}
}

func SpinAside() {
	go Spin()
	select {}
}

func LeaveSpinning() { go Spin() }

func Power() int { return new(big.Int).Exp(big.NewInt(3), big.NewInt(1<<28), nil).Sign() }

func Await(c chan bool) bool { return <-c }

func Wait(d time.Duration) { <-time.After(d) }

func Nap(d time.Duration) bool {
	start := time.Now()
	time.Sleep(d)
	return time.Since(start) >= d
}

func BlockInKernel() {
	var pipe [2]int
	_ = syscall.Pipe(pipe[:])
	_, _ = syscall.Read(pipe[0], []byte{0})
}

func ReadAll(r io.Reader) { _, _ = io.ReadAll(r) }

func Exit(code int) {
	if code >= 0 {
		os.Exit(code)
	}
	log.Fatal("bad code")
}

func EndGoroutine() { runtime.Goexit() }

func Recurse(pad [64]int) int { return Recurse(pad) + pad[0] }

func Share(people int) int {
	result := make(chan int)
	go func() { result <- 100 / people }()
	return <-result
}

func PanicAfterReturn() { go func() { panic("late") }() }

// LeaveTrap leaves a goroutine that panics once Spring has been called.
func LeaveTrap() {
	go func() {
		<-trap
		panic("sprung")
	}()
}

var trap = make(chan bool)

func Spring() {
	close(trap)
	runtime.Gosched()
}

func Leak() {
	go func() {
		for range time.Tick(time.Microsecond) {
			Fine()
		}
	}()
}

func Allocate(size int) int { return cap(make([]byte, size)) }

func Chatter() string {
	line := strings.Repeat("panic: only a word\n", 1<<12)
	for range 64 {
		fmt.Print(line)
		fmt.Fprint(os.Stderr, line)
	}
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return answer
}

func Write(path string) error { return os.WriteFile(path, []byte("new"), 0o644) }

func Delete(path string) error { return os.RemoveAll(path) }

func EmptyTemp() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		os.Remove(filepath.Join(os.TempDir(), entry.Name()))
	}
}

func Listen() {
	if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
		listener.Close()
	}
}

func Start() error { return exec.Command("/bin/sh", "-c", ":").Run() }

func SetMode(mode string) string {
	before := os.Getenv("MODE")
	if mode != "" {
		os.Setenv("MODE", mode)
	}
	return before
}

func Leave() error { return os.Chdir("..") }

func Kept() (string, error) {
	content, err := os.ReadFile("keep.txt")
	return string(content), err
}

func Surroundings() (year, offset int, language, directory string) {
	_, offset = time.Now().Zone()
	directory, _ = os.Getwd()
	return time.Now().Year(), offset, os.Getenv("LANG"), directory
}

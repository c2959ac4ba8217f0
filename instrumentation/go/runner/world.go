package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/metrics"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A world is the state of the process that all tests of a package share.
type world struct {
	environment []string
	directory   string
	streams     [3]*os.File
	zone        *time.Location
	allocations []metrics.Sample
	allocated   uint64
}

func newWorld() *world {
	w := &world{
		environment: os.Environ(),
		streams:     streams(),
		zone:        time.Local,
		allocations: []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}},
	}
	w.directory, _ = syscall.Getwd()
	resetArguments()
	return w
}

// resetArguments sets what a test sets before it calls code that uses os.Args.
func resetArguments() {
	if len(os.Args) != 1 || os.Args[0] != "test" {
		os.Args = []string{"test"}
	}
}

// realStderr keeps the descriptor from being closed as garbage.
var realStderr os.File

// discardStderr leaves the real stream to the runtime, so that a log line is never taken for a crash.
// The file is changed in place because loggers already point to it.
func discardStderr() {
	if null, err := syscall.Open(os.DevNull, syscall.O_WRONLY, 0); err == nil {
		realStderr, *os.Stderr = *os.Stderr, *os.NewFile(uintptr(null), os.Stderr.Name())
	}
}

func streams() [3]*os.File { return [3]*os.File{os.Stdin, os.Stdout, os.Stderr} }

// restore undoes any change, and says what it was.
func (w *world) restore() (change string) {
	resetArguments()
	if streams() != w.streams {
		os.Stdin, os.Stdout, os.Stderr = w.streams[0], w.streams[1], w.streams[2]
		change = "replace a standard stream"
	}
	if time.Local != w.zone {
		time.Local = w.zone
		change = "change the time zone"
	}
	if directory, _ := syscall.Getwd(); directory != w.directory {
		_ = os.Chdir(w.directory)
		change = "change the working directory"
	}
	if !w.hasEnvironment(os.Environ()) {
		os.Clearenv()
		for _, entry := range w.environment {
			name, value, _ := strings.Cut(entry, "=")
			os.Setenv(name, value)
		}
		change = "change the environment"
	}
	return change
}

func (w *world) hasEnvironment(entries []string) bool {
	if len(entries) != len(w.environment) {
		return false
	}
	for i, entry := range entries {
		// A variable that was unset and put back has moved.
		if entry != w.environment[i] && !contains(w.environment, entry) {
			return false
		}
	}
	return true
}

func contains(list []string, wanted string) bool {
	for _, item := range list {
		if item == wanted {
			return true
		}
	}
	return false
}

// newlyAllocated returns the bytes allocated since it was last called.
func (w *world) newlyAllocated() uint64 {
	metrics.Read(w.allocations)
	before := w.allocated
	w.allocated = w.allocations[0].Value.Uint64()
	return w.allocated - before
}

// caseFiles hands out the temporary directory of the case in progress.
type caseFiles struct {
	// root is the only directory that the process may write in.
	root string
	// directory is empty until the case asks for a path.
	directory string
	serial    int
}

func (f *caseFiles) path(name string) (string, error) {
	if name != "" && !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q lies outside the temporary directory", name)
	}
	for f.directory == "" {
		// A process that died may have left its directory behind.
		directory := filepath.Join(f.root, "case"+strconv.Itoa(f.serial))
		if os.RemoveAll(directory) != nil {
			f.serial++
		} else if err := os.Mkdir(directory, 0777); err != nil {
			return "", err
		} else {
			f.directory = directory
		}
	}
	return filepath.Join(f.directory, name), nil
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0600)
}

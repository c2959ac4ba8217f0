//go:build go1.21

package record

import (
	"encoding/json"
	"errors"
	"net/http"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"unsafe"
)

type guarded struct {
	mu    sync.RWMutex
	Count int
	Name  string
}

type faulty struct{ inner *faulty }

func (f faulty) Error() string { return f.inner.Error() }

type nest []nest

func encoded[T any](value T) string {
	module = "pathsmith/instrumentation"
	call := &Call{limits: &limits{depth: 3, elements: 1000, text: 100, size: 200}}
	return string(call.fillHoles(nil, call.snapshot(Copy(value), "", asInput), 0))
}

type full struct{ queue *guarded }

func (f full) Error() string {
	f.queue.mu.Lock()
	defer f.queue.mu.Unlock()
	return "full"
}

func TestValuesThatCannotBeReadAreOmitted(t *testing.T) {
	locked := &guarded{Count: 1, Name: "a"}
	locked.mu.Lock()
	// No process has this page.
	wild := [2]uintptr{2 * firstAddress, 5}
	for name, test := range map[string]struct{ got, want string }{
		"an idle lock":          {encoded(&guarded{Count: 1, Name: "a"}), `{"Count":1,"Name":"a"}`},
		"a writer at work":      {encoded(locked), `{"Count":1,"Name":` + omitted + `}`},
		"a bad address":         {encoded(*(*string)(unsafe.Pointer(&wild))), omitted},
		"a method that panics":  {encoded[error](faulty{&faulty{}}), omitted},
		"a library's machinery": {encoded(&http.Transport{}), omitted},
		"text as runes":         {encoded([]rune("欧阳")), omitted},
		"too deep":              {encoded(nest{{{{{}}}}}), `[[[[` + omitted + `]]]]`},
		"an error that locks":   {encoded[error](full{locked})[:60], `{"$":"error","message":"an error whose text was not recorded`},
		"an error's text":       {encoded(errors.New("a\xff")), `{"$":"error","message":"a` + "\ufffd" + `"}`},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %s, want %s", name, test.got, test.want)
		}
	}
}

func TestAValuePastTheSizeLimitIsCutToValidJSON(t *testing.T) {
	if got := encoded(make([]guarded, 1000)); len(got) > 300 || !json.Valid([]byte(got)) {
		t.Errorf("got %s", got)
	}
}

func TestTheProfilerReadsAFrameAsNoLabels(t *testing.T) {
	defer setLabel(getLabel())
	setLabel(unsafe.Pointer(newFrame(0)))
	var profile strings.Builder
	if err := pprof.Lookup("goroutine").WriteTo(&profile, 1); err != nil || strings.Contains(profile.String(), `labels: {"`) {
		t.Errorf("%v:\n%s", err, &profile)
	}
}

// Package models calls the library functions whose models are made of several instructions. It branches on
// each result, so that two traces agree only if the results do.
package models

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

func truth(values ...bool) {
	for _, value := range values {
		if value {
			continue
		}
	}
}

func number(values ...int) {
	for _, value := range values {
		truth(value < 0, value&1 != 0, value&2 != 0, value&4 != 0)
	}
}

func text(values ...string) {
	for _, value := range values {
		for i := range len(value) {
			truth(value[i] == 'a', value[i] == ',')
		}
	}
}

func slice(values ...[]byte) {
	for _, value := range values {
		truth(value == nil)
		text(string(value))
	}
}

func Strings(s, part string) {
	before, after, found := strings.Cut(s, part)
	rest, hadPrefix := strings.CutPrefix(s, part)
	start, hadSuffix := strings.CutSuffix(s, part)
	text(before, after, rest, start, strings.TrimPrefix(s, part), strings.TrimSuffix(s, part))
	text(strings.Trim(s, part), strings.ReplaceAll(s, part, ","))
	truth(found, hadPrefix, hadSuffix, strings.Contains(s, part), strings.ContainsAny(s, part))
	number(strings.Compare(s, part), len(strings.Split(s, part)), strings.IndexByte(s, ','))
}

func Bytes(s, part string) {
	b, p := []byte(s), []byte(part)
	before, after, found := bytes.Cut(b, p)
	slice(before, after, bytes.TrimPrefix(b, p), bytes.TrimSuffix(b, p), bytes.TrimSpace(b))
	truth(found, bytes.Equal(b, p), bytes.HasPrefix(b, p))
	number(bytes.Compare(b, p), bytes.LastIndex(b, p), utf8.RuneCount(b))
}

func Characters(s string, r rune) {
	truth(utf8.ValidRune(r), strings.ContainsRune("a,", r))
	number(strings.IndexRune(s, r), strings.LastIndexByte(s, byte(r)))
}

func Parsing(s string) {
	value, err := strconv.ParseBool(s)
	truth(value, err == nil)
	text(strconv.FormatBool(value))
	n, other := strconv.Atoi(s)
	truth(other == nil && n < 0, errors.Join(err, other) == nil)
}

func Wrapping(s string) {
	cause := errors.New(s)
	truth(errors.Is(fmt.Errorf("%d%% %w", 1, cause), cause), errors.Is(fmt.Errorf("%v", cause), cause))
}

func Floats(x, y float64) {
	for _, value := range []float64{math.Min(x, y), math.Max(x, y)} {
		truth(math.IsNaN(value), math.IsInf(value, 0), math.IsInf(value, 1), math.IsInf(value, -1))
		truth(value == x, value == math.Inf(-1))
	}
}

func Durations(start time.Time, d time.Duration) {
	truth(d.Hours() == 1.5, d.Minutes() == 90, d.Seconds() == -0.0015)
	number(int(d.Milliseconds()), int(d.Microseconds()/100))
	later := start.Add(d).UTC()
	truth(later.After(start), later.Before(start), later.Equal(start))
}

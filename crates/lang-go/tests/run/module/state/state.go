// Package state keeps things in globals.
package state

import (
	"regexp"
	"strings"
	"sync"

	"example.com/fixture/state/internal/counter"
)

type registry struct {
	lock  sync.Mutex
	pool  sync.Pool
	names []string
}

var (
	invoice   = 1000
	overrides = map[string]*int{"limit": new(int)}
	shared    = &registry{names: []string{"first"}}
	cache     sync.Map
	once      sync.Once
	table     []int
	word      = regexp.MustCompile(`\w+`)
	quotes    = strings.NewReplacer(`"`, `'`)
)

func NextInvoice() int {
	invoice++
	return invoice
}

func Override(key string) int {
	if overrides[key] == nil {
		overrides[key] = new(int)
	}
	*overrides[key]++
	return 10*len(overrides) + *overrides[key]
}

func Rename(name string) string {
	shared.lock.Lock()
	defer shared.lock.Unlock()
	old := shared.names[0]
	shared.names[0] = name
	return old
}

func Remember(key string) bool {
	_, known := cache.LoadOrStore(key, true)
	return known
}

func Lazy() (built bool) {
	once.Do(func() { table, built = []int{1}, true })
	return built && table[0] == 1
}

func Tidy(text string) string {
	shared.pool.Put(&text)
	return word.FindString(quotes.Replace(text))
}

func Visit() int { return counter.Next() }

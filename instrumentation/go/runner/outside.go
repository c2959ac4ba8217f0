package runner

import (
	"errors"
	"os"
	"reflect"
	"sync/atomic"
)

// settings holds the name of each variable that stands for one of the environment's.
var settings = map[*string]string{}

// refused is set once the case in progress has tried to connect.
var refused uint32

// Setting returns a variable that a case sets in place of the environment's. Empty text leaves that unset.
func Setting(name string) *string {
	variable := new(string)
	settings[variable] = name
	os.Unsetenv(name)
	return variable
}

// Refuse is what the default HTTP transport does in place of connecting.
func Refuse() error {
	atomic.StoreUint32(&refused, 1)
	return errors.New("a test has no network")
}

func wasRefused() bool { return atomic.SwapUint32(&refused, 0) != 0 }

func settingOf(variable reflect.Value) (name string, ok bool) {
	address, _ := variable.Addr().Interface().(*string)
	name, ok = settings[address]
	return name, ok
}

// publish copies a variable to the environment, if it stands for a setting.
func publish(variable reflect.Value) {
	if name, ok := settingOf(variable); ok && variable.Len() > 0 {
		if err := os.Setenv(name, variable.String()); err != nil {
			panic(setupFailure(err.Error()))
		}
	}
}

func (r *run) withdrawSettings() {
	for _, global := range r.globals {
		if name, ok := settingOf(global.variable); ok {
			os.Unsetenv(name)
		}
	}
}

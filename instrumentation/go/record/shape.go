//go:build go1.21

package record

import (
	"context"
	"reflect"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	errorType   = reflect.TypeOf((*error)(nil)).Elem()
	contextType = reflect.TypeOf((*context.Context)(nil)).Elem()
	timeType    = reflect.TypeOf(time.Time{})
	mutexType   = reflect.TypeOf((*sync.Mutex)(nil)).Elem()
	rwMutexType = reflect.TypeOf((*sync.RWMutex)(nil)).Elem()
)

// A shape is what reflection says of a struct type, worked out once.
type shape struct {
	fields []field
	locks  []field
	// hidden is set for a library's type that is machinery and not data, such as a connection pool.
	hidden bool
}

type field struct {
	name   string
	offset uintptr
	typ    reflect.Type
}

var shapes sync.Map

func shapeOf(t reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	s := &shape{}
	for i := 0; i < t.NumField(); i++ {
		declared := t.Field(i)
		f, inner := field{declared.Name, declared.Offset, declared.Type}, pointee(declared.Type)
		switch {
		case inner == mutexType || inner == rwMutexType:
			s.locks = append(s.locks, f)
		case f.name == "_" || inner.PkgPath() == "sync" || inner.PkgPath() == "sync/atomic":
		case !isLibrary(declared.PkgPath) || isScalar(f.typ):
			s.fields = append(s.fields, f)
		}
	}
	s.hidden = isLibrary(t.PkgPath()) && (len(s.locks) > 0 || len(s.fields) == 0)
	shapes.Store(t, s)
	return s
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func isScalar(t reflect.Type) bool { return t.Kind() <= reflect.Float64 || t.Kind() == reflect.String }

func isLibrary(pkg string) bool {
	pkg = strings.TrimSuffix(pkg, "_test")
	return pkg != "" && pkg != "main" && pkg != module && !strings.HasPrefix(pkg, module+"/")
}

// mainPackage is the import path of the package that reflection calls "main".
var mainPackage = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Path
	}
	return "main"
})

// typeKey spells a type as captures do.
func typeKey(t reflect.Type) string {
	switch {
	case t.PkgPath() == "main":
		return mainPackage() + "." + t.Name()
	case t.PkgPath() != "":
		return t.PkgPath() + "." + t.Name()
	case t.Name() != "":
		return t.Name()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + typeKey(t.Elem())
	case reflect.Slice:
		return "[]" + typeKey(t.Elem())
	case reflect.Array:
		return "[" + strconv.Itoa(t.Len()) + "]" + typeKey(t.Elem())
	case reflect.Map:
		return "map[" + typeKey(t.Key()) + "]" + typeKey(t.Elem())
	}
	return strings.ReplaceAll(t.String(), " {", "{")
}

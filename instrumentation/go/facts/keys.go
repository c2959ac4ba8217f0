package main

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"
)

// keys spells types so that two have one key exactly when they are identical.
type keys struct {
	// serials tell apart type parameters and local types, whose names need not be unique.
	serials map[*types.TypeName]int
	// open holds the unnamed interfaces being spelled, since one can mention itself through an embedded one.
	open map[*types.Interface]bool
}

func newKeys() *keys {
	return &keys{serials: map[*types.TypeName]int{}, open: map[*types.Interface]bool{}}
}

func (k *keys) of(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return "unsafe.Pointer"
		}
		return types.Typ[t.Kind()].Name()
	case *types.Named:
		key := qualified(t.Obj())
		if isLocal(t) {
			key += k.serial(t.Obj())
		}
		if arguments := typeArguments(t); len(arguments) > 0 {
			key += "[" + strings.Join(k.list(arguments), ", ") + "]"
		}
		return key
	case *types.TypeParam:
		return t.Obj().Name() + k.serial(t.Obj())
	case *types.Pointer:
		return "*" + k.of(t.Elem())
	case *types.Slice:
		return "[]" + k.of(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), k.of(t.Elem()))
	case *types.Map:
		return "map[" + k.of(t.Key()) + "]" + k.of(t.Elem())
	case *types.Chan:
		element := k.of(t.Elem())
		if strings.HasPrefix(element, "<-") {
			element = "(" + element + ")"
		}
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + element
	case *types.Signature:
		return "func" + k.signature(t)
	case *types.Struct:
		return k.structure(t)
	case *types.Interface:
		return k.methods(t)
	default:
		return t.String()
	}
}

func (k *keys) serial(name *types.TypeName) string {
	if k.serials[name] == 0 {
		next := len(k.serials) + 1
		k.serials[name] = next
	}
	return "#" + strconv.Itoa(k.serials[name])
}

func (k *keys) list(list []types.Type) []string {
	spelled := make([]string, len(list))
	for i, t := range list {
		spelled[i] = k.of(t)
	}
	return spelled
}

func (k *keys) signature(t *types.Signature) string {
	params, results := k.list(tupleTypes(t.Params())), k.list(tupleTypes(t.Results()))
	if last := len(params) - 1; t.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	key := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return key
	case 1:
		return key + " " + results[0]
	}
	return key + " (" + strings.Join(results, ", ") + ")"
}

func (k *keys) structure(t *types.Struct) string {
	fields := make([]string, t.NumFields())
	for i := range fields {
		field := t.Field(i)
		fields[i] = field.Id() + " " + k.of(field.Type())
		if field.Embedded() {
			fields[i] = "embedded " + fields[i]
		}
		if tag := t.Tag(i); tag != "" {
			fields[i] += " " + strconv.Quote(tag)
		}
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

func (k *keys) methods(t *types.Interface) string {
	if !t.IsMethodSet() || k.open[t] {
		return "constraint " + t.String()
	}
	k.open[t] = true
	defer delete(k.open, t)
	methods := make([]string, t.NumMethods())
	for i := range methods {
		methods[i] = t.Method(i).Id() + k.signature(t.Method(i).Type().(*types.Signature))
	}
	return "interface{" + strings.Join(methods, "; ") + "}"
}

func isLocal(t *types.Named) bool {
	return t.Obj().Pkg() != nil && !isPackageLevel(t.Obj())
}

// typeArguments gives a generic type that is not instantiated its own parameters as arguments.
func typeArguments(t *types.Named) []types.Type {
	if t.TypeArgs().Len() > 0 {
		return listTypes(t.TypeArgs())
	}
	return parameterTypes(t.TypeParams())
}

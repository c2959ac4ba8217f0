package main

import "go/types"

// functionKey names a function or method, never with * or type arguments.
func functionKey(function *types.Func) string {
	receiver := function.Type().(*types.Signature).Recv()
	if receiver == nil {
		return qualified(function)
	}
	if named, ok := pointee(receiver.Type()).(*types.Named); ok {
		return qualified(named.Obj()) + "." + function.Name()
	}
	return "interface." + function.Name()
}

func qualified(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	return object.Pkg().Path() + "." + object.Name()
}

func packagePath(object types.Object) string {
	if object.Pkg() == nil {
		return ""
	}
	return object.Pkg().Path()
}

// privateTo is the package outside which a field or method cannot be named, or empty.
func privateTo(object types.Object) string {
	if object.Exported() {
		return ""
	}
	return packagePath(object)
}

func isPackageLevel(object types.Object) bool {
	return object.Pkg() != nil && object.Pkg().Scope().Lookup(object.Name()) == object
}

func hasPointerReceiver(method *types.Func) bool {
	receiver := method.Type().(*types.Signature).Recv()
	if receiver == nil {
		return false
	}
	_, ok := types.Unalias(receiver.Type()).(*types.Pointer)
	return ok
}

// pointee is what a pointer points to, and any other type itself.
func pointee(t types.Type) types.Type {
	if pointer, ok := coreType(t).(*types.Pointer); ok {
		if _, isParameter := types.Unalias(t).(*types.TypeParam); !isParameter {
			t = pointer.Elem()
		}
	}
	return types.Unalias(t)
}

// coreType is the underlying type; for a type parameter, the one that all its arguments share, or nil.
func coreType(t types.Type) types.Type {
	param, ok := types.Unalias(t).(*types.TypeParam)
	if !ok {
		return t.Underlying()
	}
	var core types.Type
	for _, term := range terms(param.Constraint()) {
		if core != nil && !types.Identical(core, term.Underlying()) {
			return nil
		}
		core = term.Underlying()
	}
	return core
}

// terms lists the types that a constraint allows, ignoring ~. It is nil where any type might do.
func terms(constraint types.Type) []types.Type {
	switch t := constraint.Underlying().(type) {
	case *types.Union:
		var all []types.Type
		for i := 0; i < t.Len(); i++ {
			some := terms(t.Term(i).Type())
			if some == nil {
				return nil
			}
			all = append(all, some...)
		}
		return all
	case *types.Interface:
		var common []types.Type
		for i := 0; i < t.NumEmbeddeds(); i++ {
			if some := terms(t.EmbeddedType(i)); common == nil {
				common = some
			} else if some != nil {
				common = intersect(common, some)
			}
		}
		return common
	}
	return []types.Type{constraint}
}

func intersect(left, right []types.Type) []types.Type {
	common := []types.Type{}
	for _, a := range left {
		for _, b := range right {
			if types.Identical(a.Underlying(), b.Underlying()) {
				common = append(common, a)
				break
			}
		}
	}
	return common
}

// holdsLock reports whether a value contains something that go vet forbids copying.
func holdsLock(t types.Type) bool {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		for i := 0; i < named.NumMethods(); i++ {
			if named.Method(i).Name() == "Lock" {
				return true
			}
		}
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return holdsLock(t.Elem())
	case *types.Struct:
		for i := 0; i < t.NumFields(); i++ {
			if holdsLock(t.Field(i).Type()) {
				return true
			}
		}
	}
	return false
}

// components lists the types that the spelling of a type is made of.
func components(t types.Type) []types.Type {
	var parts []types.Type
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return listTypes(t.TypeArgs())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		return append(tupleTypes(t.Params()), tupleTypes(t.Results())...)
	case *types.Struct:
		for i := 0; i < t.NumFields(); i++ {
			parts = append(parts, t.Field(i).Type())
		}
	}
	return parts
}

func mentionsParameter(t types.Type) bool {
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		return true
	}
	for _, part := range components(t) {
		if mentionsParameter(part) {
			return true
		}
	}
	return false
}

func nestsDeeperThan(t types.Type, limit int) bool {
	for _, part := range components(t) {
		if limit == 0 || nestsDeeperThan(part, limit-1) {
			return true
		}
	}
	return false
}

func tupleTypes(tuple *types.Tuple) []types.Type {
	list := make([]types.Type, tuple.Len())
	for i := range list {
		list[i] = tuple.At(i).Type()
	}
	return list
}

func listTypes(arguments *types.TypeList) []types.Type {
	list := make([]types.Type, arguments.Len())
	for i := range list {
		list[i] = arguments.At(i)
	}
	return list
}

func parameterTypes(params *types.TypeParamList) []types.Type {
	list := make([]types.Type, params.Len())
	for i := range list {
		list[i] = params.At(i)
	}
	return list
}

func parameterNames(signature *types.Signature) []string {
	names := make([]string, signature.Params().Len())
	for i := range names {
		names[i] = signature.Params().At(i).Name()
	}
	return names
}

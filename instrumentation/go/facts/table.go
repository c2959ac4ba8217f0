package main

import (
	"bytes"
	"go/types"
	"runtime"
	"sort"
	"strings"
)

const (
	// A library struct that is further than this from the project, counted in library types, is opaque.
	farthest = 3
	// So is an instance that nests deeper than this, which ends generic types that expand for ever.
	deepest = 12
)

// The table numbers types as they are met, and describes them afterwards, nearest to the project first.
type table struct {
	own     map[string]bool
	keys    *keys
	entries []*entry
	byKey   map[string]int
	byType  map[types.Type]int
	// pending lists the entries yet to be described, by distance.
	pending [farthest + 2][]*entry
	// sealing holds, by package, the names of the private methods that its interfaces require.
	sealing map[*types.Package]map[string]bool
	// aliases holds, by key, the public names of library types that are declared out of reach.
	aliases map[string]*types.TypeName
	scratch *writer
}

type entry struct {
	t           types.Type
	key         string
	distance    int
	description []byte
}

func newTable(own map[string]bool) *table {
	tb := &table{
		own:     own,
		keys:    newKeys(),
		byKey:   map[string]int{},
		byType:  map[types.Type]int{},
		sealing: map[*types.Package]map[string]bool{},
		aliases: map[string]*types.TypeName{},
		scratch: newWriter(nil),
	}
	for kind := types.Invalid; kind <= types.UnsafePointer; kind++ {
		tb.id(types.Typ[kind])
	}
	anything, text := types.NewInterfaceType(nil, nil), types.Typ[types.String]
	tb.ids([]types.Type{
		types.Universe.Lookup("error").Type(),
		anything,
		types.NewSlice(types.Typ[types.Uint8]),
		types.NewSlice(text),
		types.NewSlice(anything),
		types.NewMap(text, anything),
	})
	return tb
}

// id numbers a type that the project itself uses.
func (tb *table) id(t types.Type) int { return tb.idAt(t, 0) }

func (tb *table) ids(list []types.Type) []int { return tb.idsAt(list, 0) }

func (tb *table) idsAt(list []types.Type, distance int) []int {
	ids := make([]int, len(list))
	for i, t := range list {
		ids[i] = tb.idAt(t, distance)
	}
	return ids
}

func (tb *table) idAt(t types.Type, distance int) int {
	if distance > farthest {
		distance = farthest + 1
	}
	id, ok := tb.byType[t]
	if !ok {
		key := tb.keys.of(t)
		if id, ok = tb.byKey[key]; !ok {
			id = len(tb.entries)
			tb.byKey[key] = id
			tb.entries = append(tb.entries, &entry{t: types.Unalias(t), key: key, distance: farthest + 2})
		}
		tb.byType[t] = id
		tb.noteAlias(t, key)
	}
	if e := tb.entries[id]; distance < e.distance {
		e.distance = distance
		tb.pending[distance] = append(tb.pending[distance], e)
	}
	return id
}

func (tb *table) noteAlias(t types.Type, key string) {
	isReachable := func(name *types.TypeName) bool {
		return name.Exported() && !strings.Contains("/"+packagePath(name)+"/", "/internal/")
	}
	alias, isAlias := t.(*types.Alias)
	named, isNamed := types.Unalias(t).(*types.Named)
	if isAlias && isNamed && tb.isLibrary(named.Obj()) && tb.isLibrary(alias.Obj()) && tb.aliases[key] == nil &&
		named.TypeArgs().Len() == 0 && !isReachable(named.Obj()) && isReachable(alias.Obj()) {
		tb.aliases[key] = alias.Obj()
	}
}

// expand describes every pending type, and those that the descriptions bring in.
func (tb *table) expand() {
	for distance := range tb.pending {
		for i := 0; i < len(tb.pending[distance]); i++ {
			if e := tb.pending[distance][i]; e.distance == distance {
				var description bytes.Buffer
				tb.scratch.Reset(&description)
				tb.describe(tb.scratch, e)
				tb.scratch.Flush()
				e.description = description.Bytes()
			}
		}
		tb.pending[distance] = nil
	}
}

func (tb *table) write(w *writer) {
	for _, e := range tb.entries {
		w.number(recordType)
		w.text(e.key)
		w.Write(e.description)
	}
}

func (tb *table) isLibrary(object types.Object) bool {
	return object.Pkg() != nil && !tb.own[object.Pkg().Path()]
}

func (tb *table) describe(w *writer, e *entry) {
	tb.describeName(w, e)
	named, _ := pointee(e.t).(*types.Named)
	inner := e.distance
	if named != nil && tb.isLibrary(named.Obj()) {
		inner++
	}
	_, isStruct := e.t.Underlying().(*types.Struct)
	far := inner > farthest+1
	endless := named != nil && nestsDeeperThan(named, deepest)
	switch {
	case isStruct && tb.isTime(e.t):
		w.number(kindTime)
	case isStruct && far, endless && named == e.t:
		w.number(kindOpaque)
	default:
		tb.describeKind(w, e, inner)
	}
	if endless || far && !types.IsInterface(e.t) {
		w.number(0)
	} else {
		tb.describeMethods(w, e.t, inner)
	}
}

func (tb *table) describeName(w *writer, e *entry) {
	pkg, name := "", ""
	var arguments []types.Type
	switch t := e.t.(type) {
	case *types.Basic:
		if name = e.key; t.Kind() == types.UnsafePointer {
			pkg, name = "unsafe", "Pointer"
		}
	case *types.TypeParam:
		name = t.Obj().Name()
	case *types.Named:
		pkg, name, arguments = packagePath(t.Obj()), t.Obj().Name(), typeArguments(t)
		if alias := tb.aliases[e.key]; alias != nil {
			pkg, name = packagePath(alias), alias.Name()
		}
		tb.idAt(types.NewPointer(t), e.distance)
	}
	w.text(name)
	if name != "" {
		w.text(pkg)
		w.numbers(tb.idsAt(arguments, e.distance))
	}
}

// isTime also holds for `type Date time.Time`, which converts to and from it.
func (tb *table) isTime(t types.Type) bool {
	fields := t.Underlying().(*types.Struct)
	if fields.NumFields() == 0 || privateTo(fields.Field(0)) != "time" || tb.own["time"] {
		return false
	}
	time := fields.Field(0).Pkg().Scope().Lookup("Time")
	return time != nil && types.Identical(time.Type().Underlying(), fields)
}

func (tb *table) describeKind(w *writer, e *entry, inner int) {
	if param, ok := e.t.(*types.TypeParam); ok {
		core := coreType(param)
		w.number(kindParameter)
		w.flag(core != nil)
		if core != nil {
			w.number(tb.idAt(core, inner))
		}
		return
	}
	// A pointer or slice is no further from its element than from itself.
	holding := func(kind int, element types.Type) {
		w.number(kind)
		w.number(tb.idAt(element, e.distance))
	}
	switch t := e.t.Underlying().(type) {
	case *types.Basic:
		describeBasic(w, t)
	case *types.Pointer:
		holding(kindPointer, t.Elem())
	case *types.Slice:
		holding(kindSlice, t.Elem())
	case *types.Array:
		holding(kindArray, t.Elem())
		w.unsigned(uint64(t.Len()))
	case *types.Map:
		holding(kindMap, t.Key())
		w.number(tb.idAt(t.Elem(), e.distance))
	case *types.Chan:
		holding(kindChannel, t.Elem())
		w.flag(t.Dir() != types.RecvOnly)
		w.flag(t.Dir() != types.SendOnly)
	case *types.Struct:
		tb.describeFields(w, t, e.distance, inner)
	case *types.Interface:
		w.number(kindInterface)
	case *types.Signature:
		w.number(kindFunction)
		w.numbers(tb.idsAt(tupleTypes(t.Params()), inner))
		w.numbers(tb.idsAt(tupleTypes(t.Results()), inner))
		w.flag(t.Variadic())
	default:
		w.number(kindOpaque)
	}
}

func describeBasic(w *writer, t *types.Basic) {
	bits := func() int { return 8 * int(types.SizesFor("gc", runtime.GOARCH).Sizeof(types.Default(t))) }
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		w.number(kindBool)
	case info&types.IsInteger != 0:
		w.number(kindInt)
		w.number(bits())
		w.flag(info&types.IsUnsigned == 0)
	case info&types.IsFloat != 0:
		w.number(kindFloat)
		w.number(bits())
	case info&types.IsString != 0:
		w.number(kindText)
	default:
		w.number(kindOpaque)
	}
}

func (tb *table) describeFields(w *writer, t *types.Struct, outer, inner int) {
	w.number(kindStruct)
	w.number(t.NumFields())
	for i := 0; i < t.NumFields(); i++ {
		field := t.Field(i)
		fieldType, distance := field.Type(), inner
		_, isBasic := types.Unalias(fieldType).(*types.Basic)
		switch {
		case field.Embedded(), tb.isLibrary(field) && holdsLock(fieldType):
			distance = outer
		case tb.isLibrary(field) && !field.Exported() && !isBasic:
			fieldType = types.Typ[types.Invalid]
		}
		w.text(field.Name())
		w.number(tb.idAt(fieldType, distance))
		w.text(privateTo(field))
		w.flag(field.Embedded())
		w.text(t.Tag(i))
	}
}

func (tb *table) describeMethods(w *writer, t types.Type, distance int) {
	set := types.NewMethodSet(t)
	var methods []*types.Selection
	for i := 0; i < set.Len(); i++ {
		method := set.At(i).Obj()
		if method.Exported() || !tb.isLibrary(method) || types.IsInterface(t) || tb.seals(method) {
			methods = append(methods, set.At(i))
		}
	}
	sort.SliceStable(methods, func(i, j int) bool { return methods[i].Obj().Name() < methods[j].Obj().Name() })
	w.number(len(methods))
	for _, selection := range methods {
		method, path := selection.Obj().(*types.Func), selection.Index()
		signature := method.Type().(*types.Signature)
		w.text(method.Name())
		w.number(tb.idAt(signature, distance))
		w.texts(parameterNames(signature))
		w.text(privateTo(method))
		if receiver := signature.Recv(); receiver == nil || types.IsInterface(receiver.Type()) {
			w.text("")
		} else {
			w.text(functionKey(method))
		}
		w.numbers(path[:len(path)-1])
	}
}

// seals reports whether a library's private method decides which of its interfaces a type implements.
func (tb *table) seals(method types.Object) bool {
	names, ok := tb.sealing[method.Pkg()]
	if !ok {
		names = map[string]bool{}
		scope := method.Pkg().Scope()
		for _, name := range scope.Names() {
			if t, ok := scope.Lookup(name).Type().Underlying().(*types.Interface); ok {
				for i := 0; i < t.NumMethods(); i++ {
					names[t.Method(i).Name()] = true
				}
			}
		}
		tb.sealing[method.Pkg()] = names
	}
	return names[method.Name()]
}

package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"strings"
	"unsafe"
)

// packageC stands for the pseudo-package, which no test file can import.
var packageC = types.NewPackage("C", "C")

// useCgo makes the checker resolve C.name among cgo's declarations, and gives the file that holds those.
// The switch is private to go/types. Without it, expressions that mention C have no types.
func (l *loader) useCgo(config *types.Config, compiled []string) []*ast.File {
	usesCgo := reflect.ValueOf(config).Elem().FieldByName("go115UsesCgo")
	for _, name := range compiled {
		file, err := parser.ParseFile(l.files, name, nil, parser.SkipObjectResolution)
		if err == nil && usesCgo.Kind() == reflect.Bool && declaresCgoTypes(file) {
			*(*bool)(unsafe.Pointer(usesCgo.UnsafeAddr())) = true
			l.cgoFiles[l.files.File(file.Pos())] = true
			return []*ast.File{file}
		}
	}
	config.FakeImportC = true
	return nil
}

func declaresCgoTypes(file *ast.File) bool {
	for _, name := range declaredNames(file) {
		if name == "_Cgo_always_false" {
			return true
		}
	}
	return false
}

func (l *loader) isFromCgo(object types.Object) bool {
	return len(l.cgoFiles) > 0 && object != nil && l.cgoFiles[l.files.File(object.Pos())]
}

// cgoName writes what follows "C." as a library's function or variable. A macro gets no fact, so its value is unknown.
func (w *fileWriter) cgoName(name *ast.Ident, object types.Object) {
	switch mangled := object.Name(); {
	case strings.HasPrefix(mangled, "_Cvar_"):
		if w.cgoVariables[object] == nil {
			w.cgoVariables[object] = types.NewVar(token.NoPos, packageC, name.Name, pointee(object.Type()))
		}
		w.at(factGlobal, name)
		w.out.number(w.global(w.cgoVariables[object]))
	case strings.HasPrefix(mangled, "_Cfunc_"):
		w.at(factFunction, name)
		w.out.text("C." + name.Name)
	}
}

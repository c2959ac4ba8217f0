package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
)

// A declared function is one of the project's that has a name to call it by.
type declared struct {
	key      string
	function *types.Func
}

func (l *loader) global(variable *types.Var) int {
	id, ok := l.globalIDs[variable]
	if !ok {
		id = len(l.globals)
		l.globalIDs[variable] = id
		l.globals = append(l.globals, variable)
	}
	return id
}

func (l *loader) addPackageMembers(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		if l.isFromCgo(pkg.Scope().Lookup(name)) {
			continue
		}
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Var:
			l.global(object)
		case *types.Const:
			l.constants = append(l.constants, object)
		case *types.TypeName:
			l.table.id(object.Type())
			l.generics.noteType(object)
		}
	}
}

// addLibraryConstants adds the exported constants of the library types that the project mentions.
func (l *loader) addLibraryConstants() {
	for _, e := range l.table.entries {
		named, ok := e.t.(*types.Named)
		if !ok || e.distance > 0 || !l.table.isLibrary(named.Obj()) {
			continue
		}
		if _, ok := named.Underlying().(*types.Basic); !ok {
			continue
		}
		// A package that was only met in another's export data is not complete yet.
		pkg, err := l.importPackage(named.Obj().Pkg().Path())
		if err != nil {
			continue
		}
		for _, name := range pkg.Scope().Names() {
			if c, ok := pkg.Scope().Lookup(name).(*types.Const); ok && c.Exported() && types.Identical(c.Type(), named) {
				l.constants = append(l.constants, c)
			}
		}
	}
}

func (l *loader) writeMembers(members []member, helpers []string) {
	wanted := map[string]bool{}
	for _, path := range helpers {
		wanted[path] = true
	}
	for _, e := range l.table.entries {
		if named, ok := e.t.(*types.Named); ok && e.distance <= 1 {
			wanted[packagePath(named.Obj())] = true
		}
	}
	for _, m := range members {
		if !wanted[m.Package] || l.table.own[m.Package] {
			continue
		}
		pkg, err := l.importPackage(m.Package)
		if err != nil {
			continue
		}
		switch object := pkg.Scope().Lookup(m.Name).(type) {
		case *types.Var:
			l.global(object)
		case *types.Func:
			l.writeFunction(functionKey(object), object, []instance{{function: object.Type().(*types.Signature)}})
		}
	}
}

func (l *loader) writeFunctions() {
	for _, d := range l.functions {
		l.writeFunction(d.key, d.function, l.generics.instances(d.function))
	}
}

func (l *loader) writeFunction(key string, function *types.Func, instances []instance) {
	signature := function.Type().(*types.Signature)
	names := parameterNames(signature)
	if signature.Recv() != nil {
		names = append([]string{signature.Recv().Name()}, names...)
	}
	l.out.number(recordFunction)
	l.out.text(key)
	l.out.text(packagePath(function))
	l.out.text(function.Name())
	l.out.texts(names)
	l.out.number(len(instances))
	for _, in := range instances {
		l.out.numbers(l.table.ids(in.arguments))
		l.out.flag(in.receiver != nil)
		if in.receiver != nil {
			l.out.number(l.table.id(in.receiver))
		}
		l.out.number(l.table.id(in.function))
	}
}

func (l *loader) writeGlobals() {
	for _, variable := range l.globals {
		l.out.number(recordGlobal)
		l.out.text(packagePath(variable))
		l.out.text(variable.Name())
		l.out.number(l.table.id(variable.Type()))
	}
}

func (l *loader) writeConstants() {
	for _, c := range l.constants {
		t := constantType(c.Type(), c.Val())
		l.out.number(recordConstant)
		l.out.text(packagePath(c))
		l.out.text(c.Name())
		l.out.number(l.table.id(t))
		l.out.constant(c.Val(), t)
	}
}

// writeNames lists every name that a new test file must not declare. Files that do not parse give what they can.
func (l *loader) writeNames(pkg *types.Package, otherFiles []string) {
	names := append([]string(nil), pkg.Scope().Names()...)
	for _, path := range otherFiles {
		file, _ := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if file != nil && file.Name != nil && file.Name.Name == pkg.Name() {
			names = append(names, declaredNames(file)...)
		}
	}
	l.out.number(recordNames)
	l.out.text(pkg.Path())
	l.out.texts(names)
}

func declaredNames(file *ast.File) []string {
	var names []string
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				names = append(names, decl.Name.Name)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					names = append(names, spec.Name.Name)
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						names = append(names, name.Name)
					}
				}
			}
		}
	}
	return names
}

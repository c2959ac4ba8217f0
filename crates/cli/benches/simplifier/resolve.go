// Command resolve prints the names that a project declares, and the places where a name means something that
// it does not declare. Its arguments are each file's package and path. It shares nothing with the facts program.
package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
)

type project struct {
	files   *token.FileSet
	numbers map[string]int
	syntax  map[string][]*ast.File
	checked map[string]*types.Package
	library types.Importer
	info    types.Info
}

func (p *project) Import(path string) (*types.Package, error) {
	if p.syntax[path] == nil {
		return p.library.Import(path)
	}
	var err error
	if p.checked[path] == nil {
		p.checked[path], err = (&types.Config{Importer: p}).Check(path, p.files, p.syntax[path], &p.info)
	}
	return p.checked[path], err
}

func (p *project) declares(object types.Object) bool {
	switch object := object.(type) {
	case *types.PkgName:
		return p.syntax[object.Imported().Path()] != nil || object.Name() != object.Imported().Name()
	case *types.Var:
		if object.Embedded() {
			return p.hasType(object.Name())
		}
	}
	return object.Pkg() != nil && p.syntax[object.Pkg().Path()] != nil
}

func (p *project) hasType(name string) bool {
	for _, pkg := range p.checked {
		if _, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok {
			return true
		}
	}
	return false
}

func main() {
	p := &project{token.NewFileSet(), map[string]int{}, map[string][]*ast.File{}, map[string]*types.Package{},
		importer.Default(), types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}}
	for i := 1; i < len(os.Args); i += 2 {
		file, err := parser.ParseFile(p.files, os.Args[i+1], nil, 0)
		if err != nil {
			log.Fatal(err)
		}
		p.numbers[os.Args[i+1]] = i / 2
		p.syntax[os.Args[i]] = append(p.syntax[os.Args[i]], file)
	}
	for path := range p.syntax {
		if _, err := p.Import(path); err != nil {
			log.Fatal(err)
		}
	}
	for name := range p.info.Defs {
		if name.Name != "_" {
			fmt.Println("declared", name.Name)
		}
	}
	for name, object := range p.info.Uses {
		if at := p.files.PositionFor(name.Pos(), false); !p.declares(object) {
			fmt.Println("foreign", p.numbers[at.Filename], at.Offset)
		}
	}
}

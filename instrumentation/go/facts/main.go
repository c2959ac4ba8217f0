// Command facts type-checks a module's packages and writes down what the compiler knows about them.
//
// It reads a JSON request on standard input and writes records, in the encoding of wire.go, to the file
// that the request names. It needs Go 1.22 or later. Its reader is crates/lang-go/src/load/decode.rs.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"runtime"
	"runtime/debug"
)

type request struct {
	Output string
	// Outlines is the directory for the outlines of files. None are written if it is empty.
	Outlines string
	// Standard lists the packages of the standard library.
	Standard []string
	// Exports gives the file of export data for each import path.
	Exports map[string]string
	// Units are the packages to check from source, each after those that it imports.
	Units []unit
	// Helpers are library packages whose members are wanted even if the project never uses them.
	Helpers []string
	// Members are library functions and variables, wanted if the project uses a type of their package.
	Members []member
}

type unit struct {
	Path      string
	GoVersion string
	Files     []string
	ImportMap map[string]string
	// Own is false for a package that is checked only so that its types are identical to the project's.
	Own bool
	// FirstFile is the number of Files[0] in the output; the others follow on.
	FirstFile int
	// OtherFiles are tests and files for other platforms, read only for the names that they declare.
	OtherFiles []string
	// CgoOutput is what cgo made of an own package, if any of its files import "C".
	CgoOutput []string
}

type member struct{ Package, Name string }

// A loader holds all that outlives one package. Syntax does not, so that large modules fit in memory.
type loader struct {
	out       *writer
	files     *token.FileSet
	compiled  types.Importer
	checked   map[string]*types.Package
	table     *table
	globals   []*types.Var
	globalIDs map[*types.Var]int
	constants []*types.Const
	functions []declared
	generics  *generics
	platform  *platform
	outlines  string
	standard  map[string]bool

	cgoFiles     map[*token.File]bool
	cgoVariables map[types.Object]*types.Var
}

func main() {
	debug.SetGCPercent(200)
	if err := run(os.Stdin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(input io.Reader) error {
	var req request
	if err := json.NewDecoder(input).Decode(&req); err != nil {
		return err
	}
	file, err := os.Create(req.Output)
	if err != nil {
		return err
	}
	if _, err := load(req, file); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}

func load(req request, output io.Writer) (*loader, error) {
	own := map[string]bool{}
	for _, u := range req.Units {
		own[u.Path] = u.Own
	}
	l := &loader{
		out:       newWriter(output),
		files:     token.NewFileSet(),
		checked:   map[string]*types.Package{"unsafe": types.Unsafe},
		table:     newTable(own),
		globalIDs: map[*types.Var]int{},
		generics:  newGenerics(),
		platform:  newPlatform(),
		outlines:  req.Outlines,
		standard:  map[string]bool{},

		cgoFiles:     map[*token.File]bool{},
		cgoVariables: map[types.Object]*types.Var{},
	}
	for _, path := range req.Standard {
		l.standard[path] = true
	}
	l.compiled = importer.ForCompiler(l.files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(req.Exports[path])
	})
	for _, u := range req.Units {
		if err := l.check(u); err != nil {
			return nil, err
		}
	}
	l.writeFunctions()
	l.table.expand()
	l.addLibraryConstants()
	l.writeMembers(req.Members, req.Helpers)
	l.writeGlobals()
	l.writeConstants()
	l.table.expand()
	l.table.write(l.out)
	l.out.number(recordEnd)
	return l, l.out.Flush()
}

func (l *loader) importPackage(path string) (*types.Package, error) {
	if pkg := l.checked[path]; pkg != nil {
		return pkg, nil
	}
	return l.compiled.Import(path)
}

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func (l *loader) check(u unit) error {
	var syntax []*ast.File
	var texts [][]byte
	for _, name := range u.Files {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(l.files, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		syntax, texts = append(syntax, file), append(texts, text)
	}
	var firstError error
	config := types.Config{
		GoVersion:        u.GoVersion,
		Sizes:            types.SizesFor("gc", runtime.GOARCH),
		IgnoreFuncBodies: !u.Own,
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if mapped, ok := u.ImportMap[path]; ok {
				path = mapped
			}
			return l.importPackage(path)
		}),
		Error: func(err error) {
			if firstError == nil {
				firstError = err
			}
		},
	}
	info := &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	all := syntax
	if len(u.CgoOutput) > 0 {
		all = append(l.useCgo(&config, u.CgoOutput), syntax...)
	}
	pkg, _ := config.Check(u.Path, l.files, all, info)
	l.checked[u.Path] = pkg
	if !u.Own {
		return nil
	}
	// The compiler has accepted the package, so an error here costs some facts and no more.
	if firstError != nil {
		l.out.number(recordWarning)
		l.out.text(u.Path)
		l.out.text(firstError.Error())
	}
	l.addPackageMembers(pkg)
	l.writeNames(pkg, u.OtherFiles)
	l.platform.addPackage(syntax, u.Files, info)
	unnamed := map[string]int{}
	for i, file := range syntax {
		if err := l.writeFile(u.FirstFile+i, file, texts[i], info, unnamed); err != nil {
			return err
		}
	}
	return nil
}

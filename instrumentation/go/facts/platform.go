package main

import (
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"io"
	"strings"
)

// platformConstants are the library's constants whose value depends on the target; nil means all of a package's.
var platformConstants = map[string][]string{
	"runtime":                  nil,
	"syscall":                  nil,
	"golang.org/x/sys/unix":    nil,
	"golang.org/x/sys/windows": nil,
	"math":                     {"MaxInt", "MinInt", "MaxUint"},
	"math/bits":                {"UintSize"},
	"os":                       {"PathSeparator", "PathListSeparator", "DevNull"},
	"path/filepath":            {"Separator", "ListSeparator"},
	"strconv":                  {"IntSize"},
}

// platform tells which constant expressions may have another value on another target or with other build tags.
type platform struct {
	varies map[types.Object]bool
	// values holds the definitions that are yet to be looked at, of the package that info describes.
	values map[types.Object]ast.Expr
	info   *types.Info
}

func newPlatform() *platform {
	return &platform{varies: map[types.Object]bool{}, values: map[types.Object]ast.Expr{}}
}

func (p *platform) addPackage(files []*ast.File, names []string, info *types.Info) {
	p.info = info
	for i, file := range files {
		constrained := isConstrained(file, names[i])
		ast.Inspect(file, func(node ast.Node) bool {
			if decl, ok := node.(*ast.GenDecl); ok && decl.Tok == token.CONST {
				p.addConstants(decl, constrained)
			}
			return true
		})
	}
	for constant := range p.values {
		p.constantVaries(constant)
	}
}

func (p *platform) addConstants(decl *ast.GenDecl, constrained bool) {
	var values []ast.Expr
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		if len(spec.Values) > 0 {
			values = spec.Values
		}
		for i, name := range spec.Names {
			switch constant := p.info.Defs[name]; {
			case constant == nil || i >= len(values):
			case constrained && isPackageLevel(constant):
				p.varies[constant] = true
			default:
				p.values[constant] = values[i]
			}
		}
	}
}

func (p *platform) constantVaries(constant types.Object) bool {
	if value, ok := p.values[constant]; ok {
		delete(p.values, constant)
		if p.expressionVaries(value) {
			p.varies[constant] = true
		}
	}
	names, listed := platformConstants[packagePath(constant)]
	for _, name := range names {
		if name == constant.Name() {
			return true
		}
	}
	return p.varies[constant] || listed && names == nil
}

func (p *platform) expressionVaries(expr ast.Expr) bool {
	varies := false
	ast.Inspect(expr, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			switch object := p.info.Uses[node].(type) {
			case *types.Const:
				varies = varies || p.constantVaries(object)
			case *types.Builtin:
				varies = varies || object.Pkg() == types.Unsafe
			}
		case *ast.UnaryExpr:
			// The usual way to find the width of a word is ^uint(0).
			if t := p.info.TypeOf(node.X); t != nil && node.Op == token.XOR {
				varies = varies || t.Underlying() == types.Typ[types.Uint] || t.Underlying() == types.Typ[types.Uintptr]
			}
		}
		return !varies
	})
	return varies
}

// isConstrained reports whether a build line or the file's name keeps it out of some builds.
func isConstrained(file *ast.File, name string) bool {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			isBuildLine := strings.HasPrefix(comment.Text, "//go:build") || strings.HasPrefix(comment.Text, "// +build")
			if isBuildLine && comment.Pos() < file.Package {
				return true
			}
		}
	}
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	matches, _ := nowhere.MatchFile("", name[strings.LastIndexAny(name, `/\`)+1:])
	return !matches
}

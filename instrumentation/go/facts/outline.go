package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// An outline is what the simplifier knows of a file. Its reader is crates/api/src/outline.rs.
// A symbol's number is the position of its declaration.
type outline struct {
	Standard     []int         `json:"standard,omitempty"`
	Uses         [][2]int      `json:"uses,omitempty"`
	Declarations []declaration `json:"declarations,omitempty"`
	Statements   []statement   `json:"statements,omitempty"`

	*fileWriter
}

type extent [2]int

type declaration struct {
	Extent   extent      `json:"extent"`
	Declares []token.Pos `json:"declares,omitempty"`
	Parent   *int        `json:"parent,omitempty"`
	Body     *extent     `json:"body,omitempty"`
	Serves   token.Pos   `json:"serves,omitempty"`
}

type statement struct {
	Extent  extent `json:"extent"`
	Kind    string `json:"kind"`
	Subject extent `json:"subject"`
}

var (
	loggingPackage = regexp.MustCompile(`(^|/)(log|slog|klog|glog|zap|logrus|zerolog|logr)(/v\d+)?$`)
	loggingCall    = regexp.MustCompile(`^(Print|Trace|Debug|Info|Warn|Warning|Error|Log|Msg)(f|ln|w|S|Context|Attrs)?$`)
	endingCall     = regexp.MustCompile(`^(Fatal|D?Panic|Exit)`)
)

func (w *fileWriter) writeOutline(id int, syntax *ast.File) error {
	o := &outline{fileWriter: w}
	for _, decl := range syntax.Decls {
		o.addDeclaration(decl)
	}
	ast.Inspect(syntax, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			o.addName(node)
		case *ast.BlockStmt:
			o.addStatements(node.List)
		case *ast.CaseClause:
			o.addStatements(node.Body)
		case *ast.CommClause:
			o.addStatements(node.Body)
		}
		return true
	})
	text, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(w.outlines, fmt.Sprintf("outline-%d.json", id)), text, 0600)
}

func (o *outline) extent(node ast.Node) extent {
	end, corrected := o.trueEnds[node.End()]
	if !corrected {
		end = o.file.Offset(node.End())
	}
	return extent{o.file.Offset(node.Pos()), end}
}

func (o *outline) addName(name *ast.Ident) {
	object, start := o.info.Uses[name], o.file.Offset(name.Pos())
	imported, isPackage := object.(*types.PkgName)
	switch {
	case object == nil:
	case isPackage:
		// The project chose the name of an import that it renames.
		if o.standard[imported.Imported().Path()] && imported.Name() == imported.Imported().Name() {
			o.Standard = append(o.Standard, start)
		}
	case object.Pkg() == nil || o.standard[object.Pkg().Path()] || o.isEmbeddedStandard(object):
		o.Standard = append(o.Standard, start)
	case object.Parent() == nil || object.Parent() == object.Pkg().Scope():
		o.Uses = append(o.Uses, [2]int{start, int(object.Pos())})
	}
}

// isEmbeddedStandard reports whether the object is a field that takes its name from a standard type.
func (o *outline) isEmbeddedStandard(object types.Object) bool {
	field, isVariable := object.(*types.Var)
	if !isVariable || !field.Embedded() {
		return false
	}
	name := typeName(field.Type())
	return name != nil && name.Name() == field.Name() && (name.Pkg() == nil || o.standard[name.Pkg().Path()])
}

func typeName(t types.Type) *types.TypeName {
	if named, ok := types.Unalias(pointee(t)).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

func (o *outline) addDeclaration(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		d := declaration{Extent: o.extent(decl), Declares: []token.Pos{decl.Name.Pos()}}
		if decl.Name.Name == "init" && decl.Recv == nil && decl.Body != nil {
			o.addInit(d, decl.Body)
			return
		}
		if decl.Body != nil {
			d.Body = &extent{o.file.Offset(decl.Body.Lbrace) + 1, o.file.Offset(decl.Body.Rbrace)}
		}
		if results := decl.Type.Results; results.NumFields() > 0 && strings.HasPrefix(strings.ToLower(decl.Name.Name), "new") {
			d.Serves = o.served(o.info.TypeOf(results.List[0].Type))
		}
		o.Declarations = append(o.Declarations, d)
	case *ast.GenDecl:
		if decl.Tok == token.IMPORT {
			return
		}
		parent := len(o.Declarations)
		group := declaration{Extent: o.extent(decl)}
		o.Declarations = append(o.Declarations, group)
		for _, spec := range decl.Specs {
			d := o.spec(spec)
			if isCounted(decl) {
				group.Declares = append(group.Declares, d.Declares...)
				if d.Serves.IsValid() {
					group.Serves = d.Serves
				}
			} else {
				d.Parent = &parent
				o.Declarations = append(o.Declarations, d)
			}
		}
		o.Declarations[parent] = group
	}
}

// addInit lists each statement apart, so that a global can be shown with the one that sets it.
func (o *outline) addInit(function declaration, body *ast.BlockStmt) {
	parent := len(o.Declarations)
	o.Declarations = append(o.Declarations, function)
	for _, stmt := range body.List {
		d := declaration{Extent: o.extent(stmt), Parent: &parent}
		if assignment, ok := stmt.(*ast.AssignStmt); ok {
			if global, _ := o.named(assignment.Lhs[0]); global != nil {
				d.Serves = global.Pos()
			}
		}
		o.Declarations = append(o.Declarations, d)
	}
}

// isCounted reports whether a group's constants take their values from their places in it.
func isCounted(decl *ast.GenDecl) (counted bool) {
	ast.Inspect(decl, func(node ast.Node) bool {
		name, isName := node.(*ast.Ident)
		spec, isSpec := node.(*ast.ValueSpec)
		counted = counted || isName && name.Name == "iota" || isSpec && len(spec.Values) == 0
		return decl.Tok == token.CONST
	})
	return counted
}

func (o *outline) spec(spec ast.Spec) declaration {
	d := declaration{Extent: o.extent(spec)}
	ast.Inspect(spec, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && o.info.Defs[name] != nil {
			d.Declares = append(d.Declares, name.Pos())
		}
		return true
	})
	if value, ok := spec.(*ast.ValueSpec); ok {
		if len(value.Values) > 0 {
			d.Body = &extent{o.extent(value.Values[0])[0], d.Extent[1]}
		}
		if constant, ok := o.info.Defs[value.Names[0]].(*types.Const); ok {
			d.Serves = o.served(constant.Type())
		}
	}
	return d
}

func (o *outline) served(t types.Type) token.Pos {
	if t == nil || typeName(t) == nil {
		return token.NoPos
	}
	return typeName(t).Pos()
}

func (o *outline) addStatements(list []ast.Stmt) {
	for _, stmt := range list {
		add := func(kind string, first, last ast.Node) {
			o.Statements = append(o.Statements, statement{o.extent(stmt), kind, extent{o.extent(first)[0], o.extent(last)[1]}})
		}
		switch stmt := stmt.(type) {
		case *ast.AssignStmt:
			kind := "assign"
			if stmt.Tok == token.DEFINE {
				kind = "declare"
			}
			add(kind, stmt.Lhs[0], stmt.Lhs[len(stmt.Lhs)-1])
		case *ast.IncDecStmt:
			add("assign", stmt.X, stmt.X)
		case *ast.DeclStmt:
			if specs := stmt.Decl.(*ast.GenDecl).Specs; len(specs) == 1 {
				if value, ok := specs[0].(*ast.ValueSpec); ok {
					add("declare", value.Names[0], value.Names[len(value.Names)-1])
				}
			}
		case *ast.ExprStmt:
			if call, ok := stmt.X.(*ast.CallExpr); ok {
				if o.prints(call) {
					add("print", call.Fun, call.Fun)
				} else if o.logs(call) {
					add("log", call.Fun, call.Fun)
				}
			}
		}
	}
}

// named gives what a plain or qualified name resolves to, and its package's path.
func (o *outline) named(expr ast.Expr) (types.Object, string) {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		expr = selector.Sel
	}
	name, _ := expr.(*ast.Ident)
	object := o.info.Uses[name]
	if object == nil || object.Pkg() == nil {
		return object, ""
	}
	return object, object.Pkg().Path()
}

func (o *outline) prints(call *ast.CallExpr) bool {
	callee, path := o.named(call.Fun)
	if callee == nil {
		return false
	}
	if path == "fmt" && strings.HasPrefix(callee.Name(), "Fprint") {
		stream, path := o.named(call.Args[0])
		return path == "os" && strings.HasPrefix(stream.Name(), "Std")
	}
	return path == "fmt" && strings.HasPrefix(callee.Name(), "Print") || path == "" && strings.HasPrefix(callee.Name(), "print")
}

func (o *outline) logs(call *ast.CallExpr) bool {
	callee, path := o.named(call.Fun)
	function, ok := callee.(*types.Func)
	if !ok || !loggingCall.MatchString(function.Name()) {
		return false
	}
	logs := loggingPackage.MatchString(path)
	if receiver := function.Type().(*types.Signature).Recv(); receiver != nil && typeName(receiver.Type()) != nil {
		logs = logs || strings.HasSuffix(strings.ToLower(typeName(receiver.Type()).Name()), "logger")
	}
	// A chain such as Fatal().Msg() does not return.
	ast.Inspect(call.Fun, func(node ast.Node) bool {
		if name, ok := node.(*ast.Ident); ok && endingCall.MatchString(name.Name) {
			logs = false
		}
		return logs
	})
	return logs
}

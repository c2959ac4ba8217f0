package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// A fileWriter writes the facts of one file. Offsets come from the token file, so //line changes nothing.
type fileWriter struct {
	*loader
	info   *types.Info
	file   *token.File
	locals map[types.Object]int
	// trueEnds corrects the ends of raw strings, from which the scanner drops carriage returns.
	trueEnds map[token.Pos]int
	// unnamed counts the package's functions that share a name: init and _.
	unnamed map[string]int
	// constantEnd is the end of the last constant expression that is not part of another.
	constantEnd token.Pos
}

func (l *loader) writeFile(id int, syntax *ast.File, text []byte, info *types.Info, unnamed map[string]int) error {
	w := &fileWriter{loader: l, info: info, file: l.files.File(syntax.Pos()), locals: map[types.Object]int{}, unnamed: unnamed}
	if bytes.IndexByte(text, '\r') >= 0 {
		w.findTrueEnds(syntax, text)
	}
	minor := 0
	fmt.Sscanf(info.FileVersions[syntax], "go1.%d", &minor)
	l.out.number(recordFile)
	l.out.number(id)
	l.out.flag(ast.IsGenerated(syntax))
	l.out.number(minor)
	l.out.number(w.file.Offset(syntax.Name.End()))
	ast.Inspect(syntax, func(node ast.Node) bool {
		if expr, ok := node.(ast.Expr); ok {
			w.expression(expr)
		}
		switch node := node.(type) {
		case *ast.Ident:
			w.identifier(node)
		case *ast.SelectorExpr:
			w.selection(node)
		case *ast.CaseClause:
			if variable := info.Implicits[node]; variable != nil {
				w.local(factClause, node, variable)
			}
		case *ast.FuncDecl:
			w.declaration(node)
		}
		return true
	})
	for order, initializer := range info.InitOrder {
		if l.files.File(initializer.Rhs.Pos()) == w.file {
			w.at(factInitializer, initializer.Rhs)
			l.out.number(order)
		}
	}
	l.out.number(factEnd)
	if l.outlines == "" {
		return nil
	}
	return w.writeOutline(id, syntax)
}

func (w *fileWriter) findTrueEnds(syntax *ast.File, text []byte) {
	w.trueEnds = map[token.Pos]int{}
	ast.Inspect(syntax, func(node ast.Node) bool {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Value[0] == '`' {
			inside := w.file.Offset(literal.Pos()) + 1
			w.trueEnds[literal.End()] = inside + bytes.IndexByte(text[inside:], '`') + 1
		}
		return true
	})
}

func (w *fileWriter) at(fact int, node ast.Node) {
	w.out.number(fact)
	w.out.number(w.file.Offset(node.Pos()))
}

func (w *fileWriter) over(fact int, node ast.Node) {
	w.at(fact, node)
	end, corrected := w.trueEnds[node.End()]
	if !corrected {
		end = w.file.Offset(node.End())
	}
	w.out.number(end - w.file.Offset(node.Pos()))
}

func (w *fileWriter) expression(expr ast.Expr) {
	known, ok := w.info.Types[expr]
	switch {
	case !ok:
	case known.IsBuiltin():
		w.over(factBuiltin, expr)
	case known.IsNil():
		w.over(factNil, expr)
	case known.IsType():
		w.over(factType, expr)
		w.out.number(w.table.id(known.Type))
	default:
		w.over(factValue, expr)
		if tuple, ok := known.Type.(*types.Tuple); ok {
			results := tupleTypes(tuple)
			// The checker also gives a pair to the right side of `v, ok := m[k]`.
			if _, isCall := ast.Unparen(expr).(*ast.CallExpr); !isCall && len(results) > 1 {
				results = results[:1]
			}
			w.out.numbers(w.table.ids(results))
			w.out.number(constNone)
			return
		}
		t := constantType(known.Type, known.Value)
		w.out.numbers([]int{w.table.id(t)})
		w.out.constant(known.Value, t)
		if known.Value != nil && expr.Pos() >= w.constantEnd {
			w.constantEnd = expr.End()
			if w.platform.expressionVaries(expr) {
				w.at(factPlatform, ast.Unparen(expr))
			}
		}
	}
}

func (w *fileWriter) identifier(name *ast.Ident) {
	object := w.info.Uses[name]
	if object == nil {
		object = w.info.Defs[name]
	}
	if w.isFromCgo(object) {
		w.cgoName(name, object)
		return
	}
	instance, isInstance := w.info.Instances[name]
	if isInstance {
		w.generics.noteUse(object, listTypes(instance.TypeArgs))
	}
	switch object := object.(type) {
	case *types.Var:
		if isPackageLevel(object) {
			w.at(factGlobal, name)
			w.out.number(w.global(object))
		} else if !object.IsField() {
			w.local(factLocal, name, object)
		}
	case *types.Func:
		w.at(factFunction, name)
		w.out.text(functionKey(object))
		if isInstance {
			w.at(factInstance, name)
			w.out.numbers(w.table.ids(listTypes(instance.TypeArgs)))
		}
	}
}

func (w *fileWriter) local(fact int, node ast.Node, variable types.Object) {
	id, ok := w.locals[variable]
	if !ok {
		id = len(w.locals)
		w.locals[variable] = id
	}
	w.at(fact, node)
	w.out.number(id)
	w.out.number(w.table.id(variable.Type()))
}

func (w *fileWriter) selection(expr *ast.SelectorExpr) {
	selection := w.info.Selections[expr]
	if selection == nil {
		return
	}
	path := selection.Index()
	via := path[:len(path)-1]
	receiver := selection.Recv()
	for _, index := range via {
		// The source passes through these types without naming them, and lowering needs their fields.
		w.table.id(pointee(receiver))
		fields, ok := coreType(pointee(receiver)).(*types.Struct)
		if !ok {
			return
		}
		receiver = fields.Field(index).Type()
	}
	w.table.id(pointee(receiver))
	method, ok := selection.Obj().(*types.Func)
	if !ok {
		w.over(factField, expr)
		w.out.numbers(path)
		return
	}
	receiver = pointee(receiver)
	dynamic := types.IsInterface(receiver)
	if !dynamic && hasPointerReceiver(method) {
		receiver = types.NewPointer(receiver)
	}
	w.over(factMethod, expr)
	w.out.numbers(via)
	w.out.text(functionKey(method))
	w.out.number(w.table.id(receiver))
	w.out.flag(dynamic)
	w.out.flag(selection.Kind() == types.MethodExpr)
}

func (w *fileWriter) declaration(decl *ast.FuncDecl) {
	function, ok := w.info.Defs[decl.Name].(*types.Func)
	if !ok {
		return
	}
	signature := function.Type().(*types.Signature)
	key := functionKey(function)
	if name := function.Name(); name == "_" || name == "init" && decl.Recv == nil {
		w.unnamed[key]++
		key = fmt.Sprintf("%s#%d", key, w.unnamed[key])
	} else {
		w.functions = append(w.functions, declared{key, function})
	}
	w.at(factDeclaration, decl.Name)
	w.out.text(key)
	w.out.number(w.file.Offset(decl.Pos()))
	w.out.number(int(decl.End() - decl.Pos()))
	if decl.Body == nil {
		w.out.number(0)
	} else {
		w.out.number(w.file.Offset(decl.Body.Lbrace) + 1)
	}
	w.out.flag(signature.Recv() != nil)
	params := signature.TypeParams()
	if signature.Recv() != nil {
		w.out.number(w.table.id(signature.Recv().Type()))
		params = signature.RecvTypeParams()
	}
	w.out.number(w.table.id(signature))
	w.out.numbers(w.table.ids(parameterTypes(params)))
}

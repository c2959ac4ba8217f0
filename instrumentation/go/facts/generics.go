package main

import "go/types"

const (
	// Some uses may have arguments that a test cannot name, so more are offered than will be taken.
	mostUses = 4
	// The most combinations of type arguments that are tried for one instance.
	mostAttempts = 500
)

// An instance is a function with its type parameters, if it has any, substituted.
type instance struct {
	arguments []types.Type
	receiver  types.Type
	function  *types.Signature
}

// generics chooses type arguments for the project's generic functions and types.
type generics struct {
	context *types.Context
	uses    map[types.Object][][]types.Type
	chosen  map[types.Object][][]types.Type
	named   map[*types.Package][]types.Type
}

func newGenerics() *generics {
	return &generics{
		context: types.NewContext(),
		uses:    map[types.Object][][]types.Type{},
		chosen:  map[types.Object][][]types.Type{},
		named:   map[*types.Package][]types.Type{},
	}
}

func (g *generics) noteType(name *types.TypeName) {
	if t, ok := name.Type().(*types.Named); ok && !name.IsAlias() && t.TypeParams().Len() == 0 && !types.IsInterface(t) {
		g.named[name.Pkg()] = append(g.named[name.Pkg()], t, types.NewPointer(t))
	}
}

func (g *generics) noteUse(generic types.Object, arguments []types.Type) {
	for _, argument := range arguments {
		if mentionsParameter(argument) {
			return
		}
	}
	if len(g.uses[generic]) < mostUses {
		g.uses[generic] = appendNew(g.uses[generic], arguments)
	}
}

func appendNew(lists [][]types.Type, list []types.Type) [][]types.Type {
	for _, known := range lists {
		same := true
		for i := range known {
			same = same && types.Identical(known[i], list[i])
		}
		if same {
			return lists
		}
	}
	return append(lists, list)
}

// instances lists the forms in which a function can be called, the most natural first.
func (g *generics) instances(function *types.Func) []instance {
	signature := function.Type().(*types.Signature)
	var all []instance
	switch {
	case signature.TypeParams().Len() > 0:
		for _, arguments := range g.choose(function, signature.TypeParams()) {
			if t, err := types.Instantiate(g.context, signature, arguments, false); err == nil {
				all = append(all, instance{arguments: arguments, function: t.(*types.Signature)})
			}
		}
	case signature.RecvTypeParams().Len() > 0:
		named, ok := pointee(signature.Recv().Type()).(*types.Named)
		if !ok {
			return nil
		}
		for _, arguments := range g.choose(named.Obj(), named.Origin().TypeParams()) {
			receiver, err := types.Instantiate(g.context, named.Origin(), arguments, false)
			if err != nil {
				continue
			}
			if hasPointerReceiver(function) {
				receiver = types.NewPointer(receiver)
			}
			if method, _, _ := types.LookupFieldOrMethod(receiver, true, function.Pkg(), function.Name()); method != nil {
				all = append(all, instance{arguments, receiver, method.Type().(*types.Signature)})
			}
		}
	case signature.Recv() != nil:
		all = append(all, instance{receiver: signature.Recv().Type(), function: signature})
	default:
		all = append(all, instance{function: signature})
	}
	return all
}

// choose gives the arguments that the project uses, then up to two lists that satisfy the constraints.
func (g *generics) choose(generic types.Object, params *types.TypeParamList) [][]types.Type {
	if chosen, ok := g.chosen[generic]; ok {
		return chosen
	}
	chosen := g.uses[generic]
	// A constructor must make the instances whose methods are tested.
	if signature, ok := generic.Type().(*types.Signature); ok && signature.Results().Len() > 0 {
		if made, ok := pointee(signature.Results().At(0).Type()).(*types.Named); ok && takesExactly(made, params) {
			var matching [][]types.Type
			for _, arguments := range g.choose(made.Obj(), made.Origin().TypeParams()) {
				if _, err := types.Instantiate(g.context, signature, arguments, true); err == nil {
					matching = append(matching, arguments)
				}
			}
			for _, arguments := range chosen {
				matching = appendNew(matching, arguments)
			}
			chosen = matching
		}
	}
	for skip := 0; skip < 2; skip++ {
		if arguments := g.search(generic, params, skip); arguments != nil {
			chosen = appendNew(chosen, arguments)
		}
	}
	g.chosen[generic] = chosen
	return chosen
}

func takesExactly(t *types.Named, params *types.TypeParamList) bool {
	if t.TypeArgs().Len() != params.Len() {
		return false
	}
	for i := 0; i < params.Len(); i++ {
		if t.TypeArgs().At(i) != params.At(i) {
			return false
		}
	}
	return true
}

// search tries combinations of candidates, passing over the first skip of each parameter's where it can.
func (g *generics) search(generic types.Object, params *types.TypeParamList, skip int) []types.Type {
	candidates := make([][]types.Type, params.Len())
	for i := range candidates {
		if candidates[i] = g.candidates(generic.Pkg(), params.At(i)); len(candidates[i]) == 0 {
			return nil
		}
	}
	for attempt := 0; attempt < mostAttempts; attempt++ {
		arguments, rest := make([]types.Type, len(candidates)), attempt
		for i, list := range candidates {
			arguments[i], rest = list[(rest+skip)%len(list)], rest/len(list)
		}
		if rest > 0 {
			return nil
		}
		// A candidate such as []E becomes concrete once E has, which may itself take a round.
		for range arguments {
			for i, argument := range arguments {
				arguments[i] = g.substitute(argument, params, arguments)
			}
		}
		concrete := true
		for _, argument := range arguments {
			concrete = concrete && !mentionsParameter(argument)
		}
		if !concrete {
			continue
		}
		if _, err := types.Instantiate(g.context, generic.Type(), arguments, true); err == nil {
			return arguments
		}
	}
	return nil
}

func (g *generics) candidates(pkg *types.Package, param *types.TypeParam) []types.Type {
	if core := coreType(param); core != nil && mentionsParameter(core) {
		return []types.Type{core}
	}
	constraint, ok := param.Constraint().Underlying().(*types.Interface)
	if !ok {
		return nil
	}
	all := []types.Type{types.Typ[types.Int], types.Typ[types.String], types.Typ[types.Float64], types.Typ[types.Int64]}
	all = append(append(all, terms(constraint)...), g.named[pkg]...)
	if constraint.IsMethodSet() && constraint.NumMethods() > 0 {
		all = append(all, param.Constraint())
	}
	var fitting []types.Type
	for _, t := range all {
		if mightSatisfy(t, constraint) {
			fitting = append(fitting, t)
		}
	}
	return fitting
}

// mightSatisfy looks only at the names of methods where their signatures depend on other arguments.
func mightSatisfy(t types.Type, constraint *types.Interface) bool {
	dependent := false
	for i := 0; i < constraint.NumMethods(); i++ {
		wanted := constraint.Method(i)
		if method, _, _ := types.LookupFieldOrMethod(t, false, wanted.Pkg(), wanted.Name()); method == nil {
			return false
		}
		dependent = dependent || mentionsParameter(wanted.Type())
	}
	return dependent || mentionsParameter(t) || types.Satisfies(t, constraint)
}

func (g *generics) substitute(t types.Type, params *types.TypeParamList, arguments []types.Type) types.Type {
	if !mentionsParameter(t) || nestsDeeperThan(t, deepest) {
		return t
	}
	inner := func(t types.Type) types.Type { return g.substitute(t, params, arguments) }
	tuple := func(tuple *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for _, t := range tupleTypes(tuple) {
			variables = append(variables, types.NewParam(0, nil, "", inner(t)))
		}
		return types.NewTuple(variables...)
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if t.Index() < params.Len() && params.At(t.Index()) == t {
			return arguments[t.Index()]
		}
	case *types.Pointer:
		return types.NewPointer(inner(t.Elem()))
	case *types.Slice:
		return types.NewSlice(inner(t.Elem()))
	case *types.Array:
		return types.NewArray(inner(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(inner(t.Key()), inner(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), inner(t.Elem()))
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, tuple(t.Params()), tuple(t.Results()), t.Variadic())
	case *types.Named:
		list := listTypes(t.TypeArgs())
		for i := range list {
			list[i] = inner(list[i])
		}
		if substituted, err := types.Instantiate(g.context, t.Origin(), list, false); err == nil {
			return substituted
		}
	}
	return t
}

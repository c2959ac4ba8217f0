//! The methods of interfaces that are handed a pointer to an empty variable, and so are meant to fill it.

use ir::{Call, Callee, Const, Function, FunctionId, Kind, LocalId, Op, Operand, Output, Program, TypeId};

use crate::http::trace::{Callers, Code, Origin};

/// A variable's function, name and type.
type Target = (FunctionId, String, TypeId);

pub fn add(program: &mut Program, callers: &Callers) {
    let mut outputs: Vec<Output> = Vec::new();
    for function in program.function_ids() {
        for instruction in program[function].instructions() {
            let Op::Call(call) = &instruction.op else { continue };
            let Some(output) = output(program, callers, function, call) else { continue };
            match outputs.iter_mut().find(|it| it.method == output.method && it.signature == output.signature)
            {
                Some(known) if known.param == output.param => known.targets.extend(output.targets),
                Some(_) => {}
                None => outputs.push(output),
            }
        }
    }
    program.models.outputs = outputs;
}

fn output(program: &Program, callers: &Callers, function: FunctionId, call: &Call) -> Option<Output> {
    let (types, Callee::Method(receiver, name)) = (&program.types, &call.callee) else { return None };
    let method = types.method(program[function].type_of(receiver), name)?;
    let signature = types.signature(method.signature)?;
    let is_outcome = |ty: &TypeId| matches!(&*types[*ty].key, "error" | "bool");
    let is_place = |ty: &TypeId| {
        matches!(types.kind(*ty), Kind::Pointer(_))
            || types[*ty].key == "interface{}"
            || signature.variadic && types[*ty].key == "[]interface{}"
    };
    // A method that only takes things in, as a logger's does, says nothing of how it went.
    if signature.results.is_empty() || !signature.results.iter().all(is_outcome) {
        return None;
    }
    let mut places = signature.params.iter().enumerate().rev().filter(|(_, ty)| is_place(ty));
    places.find_map(|(param, ty)| {
        let (code, arg) = (Code::around(program, callers, function), call.args.get(param)?);
        let named = |(_, name, ty): Target| (name, ty);
        let (ty, targets): (_, Vec<_>) = if matches!(types.kind(*ty), Kind::Slice(_)) {
            let list = |origin| {
                let Origin::Made(function, Op::MakeList(items)) = origin else { return None };
                let each = items.iter().map(|item| targets(&code, function, item, call).pop().map(named));
                Some((function, each.collect::<Option<Vec<_>>>()?))
            };
            (*ty, code.origins(function, arg).into_iter().filter_map(list).collect())
        } else {
            let each = targets(&code, function, arg, call).into_iter();
            (types.find("interface{}")?, each.map(|target| (target.0, vec![named(target)])).collect())
        };
        (!targets.is_empty()).then(|| Output {
            method: name.clone(),
            signature: method.signature,
            param,
            ty,
            targets,
        })
    })
}

/// The empty variables that an argument of the call may point to.
fn targets<'a>(code: &Code<'a>, function: FunctionId, arg: &'a Operand, call: &Call) -> Vec<Target> {
    let program = code.program;
    if matches!(program.types.kind(program[function].type_of(arg)), Kind::Pointer(_)) {
        let is_user = |op: &Op| matches!(op, Op::Call(own) if std::ptr::eq(own, call));
        return Vec::from_iter(target(program, function, arg, is_user));
    }
    let boxed = |origin| {
        let Origin::Made(function, user @ Op::Box(pointer)) = origin else { return None };
        target(program, function, pointer, |op| std::ptr::eq(op, user))
    };
    code.origins(function, arg).into_iter().filter_map(boxed).collect()
}

fn target(
    program: &Program,
    id: FunctionId,
    pointer: &Operand,
    is_user: impl Fn(&Op) -> bool,
) -> Option<Target> {
    let (function, Operand::Local(local)) = (&program[id], pointer) else { return None };
    let Kind::Pointer(ty) = program.types.kind(function[*local].ty) else { return None };
    let cell = cell_of(function, *local)?;
    let is_there =
        |operand: &Operand| matches!(operand, Operand::Local(it) if cell_of(function, *it) == Some(cell));
    let fills = |op: &Op| match op {
        Op::Store(place, value) => is_there(place) && !is_empty(function, value),
        Op::Box(_) | Op::Call(_) => op.operands().into_iter().any(is_there),
        _ => false,
    };
    let used = function.instructions().find(|it| is_user(&it.op))?.span.start;
    if function.instructions().any(|it| it.span.start < used && fills(&it.op)) {
        return None;
    }
    let name = match definition(function, *local) {
        Some(Op::FieldAddress(object, index)) => {
            let owner = program.types.element(function.type_of(object))?;
            Some(program.types.fields(owner).get(*index as usize)?.name.clone())
        }
        _ => function[*local].name.clone(),
    };
    Some((id, name.unwrap_or_default(), *ty))
}

fn definition(function: &Function, local: LocalId) -> Option<&Op> {
    function.instructions().find(|it| it.targets == [local]).map(|it| &it.op)
}

/// The new variable that a pointer leads into.
fn cell_of(function: &Function, mut local: LocalId) -> Option<LocalId> {
    const MOST_STEPS: usize = 6;
    for _ in 0..MOST_STEPS {
        match definition(function, local)? {
            Op::Alloc => return Some(local),
            Op::Copy(Operand::Local(source)) | Op::FieldAddress(Operand::Local(source), _) => local = *source,
            _ => break,
        }
    }
    None
}

fn is_empty(function: &Function, value: &Operand) -> bool {
    match value {
        Operand::Const(value, _) => *value == Const::Zero,
        Operand::Local(local) => definition(function, *local).is_some_and(|op| {
            matches!(op, Op::MakeStruct(_) | Op::MakeList(_) | Op::MakeMap) && op.operands().is_empty()
        }),
    }
}

//! Follows an operand back to where its value was made, among the functions that a request is handed to.

use ir::{
    Call, Callee, Const, Function, FunctionId, GlobalId, Instruction, Kind, Op, Operand, Program, TypeId,
};

use super::gin;

const MOST_FUNCTIONS: usize = 80;
/// How many copies and calls a value is followed through.
const MOST_STEPS: usize = 8;

/// A function with a parameter of one of these types, or a reader, may read from the request, or route it.
const CARRIERS: [&str; 8] = [
    gin::ENGINE,
    gin::GROUP,
    "*net/http.ServeMux",
    "net/http.Header",
    "net/url.Values",
    "*net/url.URL",
    "*encoding/json.Decoder",
    "[]uint8",
];

/// By function, those that call it or make it as a closure.
pub struct Callers(Vec<Vec<FunctionId>>);

#[derive(Clone)]
pub struct Code<'a> {
    pub program: &'a Program,
    /// The nearest first.
    pub functions: Vec<FunctionId>,
}

pub enum Origin<'a> {
    Constant(FunctionId, &'a Const),
    Made(FunctionId, &'a Op),
}

fn reached(op: &Op) -> Option<FunctionId> {
    match op {
        Op::Closure(id, ..) | Op::Call(Call { callee: Callee::Function(id, _), .. }) => Some(*id),
        _ => None,
    }
}

/// Whether the type has this key, or is a struct of the project's that holds such a value.
pub fn holds(program: &Program, ty: TypeId, key: &str) -> bool {
    let types = &program.types;
    let fields = |ty: TypeId| {
        let inner = if let Kind::Pointer(inner) = types.kind(ty) { *inner } else { ty };
        types.fields(inner).iter().map(|field| field.ty)
    };
    let is_it = |ty: TypeId| types[ty].key == key;
    let is_own = |ty: TypeId| {
        program.packages.iter().any(|it| types[ty].key.trim_start_matches('*').starts_with(&it.path))
    };
    is_it(ty)
        || fields(ty).any(|field| is_it(field) || fields(field).any(is_it) && is_own(field)) && is_own(ty)
}

impl Callers {
    pub fn new(program: &Program) -> Self {
        let mut callers = vec![Vec::new(); program.functions.len()];
        for caller in program.function_ids() {
            for callee in program[caller].instructions().filter_map(|it| reached(&it.op)) {
                callers[callee.index()].push(caller);
            }
        }
        Self(callers)
    }

    /// The functions, then their callers for so many levels.
    pub fn above(&self, functions: &[FunctionId], levels: usize, most: usize) -> Vec<FunctionId> {
        let mut seen: std::collections::BTreeSet<_> = functions.iter().copied().collect();
        let (mut found, mut start) = (functions.to_vec(), 0);
        for _ in 0..levels {
            let callers = found[start..].iter().flat_map(|it| &self.0[it.index()]);
            let new: Vec<_> = callers.copied().filter(|it| seen.insert(*it)).collect();
            start = found.len();
            found.extend(new);
            found.truncate(most.max(start));
        }
        found
    }
}

impl<'a> Code<'a> {
    /// A function, and those from which its arguments may come.
    pub fn around(program: &'a Program, callers: &Callers, function: FunctionId) -> Self {
        Self { program, functions: callers.above(&[function], 2, MOST_FUNCTIONS) }
    }

    pub fn all_reached_from(program: &'a Program, starts: &[FunctionId]) -> Self {
        Self::following(program, starts, |_| true)
    }

    /// Only as far as a request may be handed on.
    pub fn reached_from(program: &'a Program, starts: &[FunctionId]) -> Self {
        let carries = |function: &Function| {
            function.params.iter().any(|it| {
                let ty = function[*it].ty;
                CARRIERS.contains(&&*program.types[ty].key)
                    || ["Read", "Group"].iter().any(|name| program.types.method(ty, name).is_some())
                    || [super::REQUEST, gin::CONTEXT].iter().any(|key| holds(program, ty, key))
            })
        };
        Self::following(program, starts, carries)
    }

    fn following(program: &'a Program, starts: &[FunctionId], carries: impl Fn(&Function) -> bool) -> Self {
        let (mut functions, mut next) = (starts.to_vec(), 0);
        while let Some(&caller) = functions.get(next).filter(|_| functions.len() < MOST_FUNCTIONS) {
            for instruction in program[caller].instructions() {
                let reached = match &instruction.op {
                    Op::Closure(id, ..) => *id,
                    Op::Call(Call { callee: Callee::Function(id, _), .. }) if carries(&program[*id]) => *id,
                    _ => continue,
                };
                if !functions.contains(&reached) {
                    functions.push(reached);
                }
            }
            next += 1;
        }
        Self { program, functions }
    }

    pub fn instructions(&self) -> impl Iterator<Item = (FunctionId, &'a Instruction)> {
        let program = self.program;
        self.functions.iter().flat_map(move |id| program[*id].instructions().map(move |it| (*id, it)))
    }

    pub fn operations(&self) -> impl Iterator<Item = (FunctionId, &'a Op)> {
        self.instructions().map(|(function, it)| (function, &it.op))
    }

    /// The calls of libraries, each with its caller.
    pub fn calls(&self) -> impl Iterator<Item = (FunctionId, &'a str, &'a [Operand])> {
        self.operations().filter_map(|(function, op)| match op {
            Op::Call(Call { callee: Callee::External(name, _), args }) => {
                Some((function, &**name, &args[..]))
            }
            _ => None,
        })
    }

    /// The arguments and the type arguments of each call of a function, with its caller.
    fn calls_of(
        &self,
        callee: FunctionId,
    ) -> impl Iterator<Item = (FunctionId, &'a [Operand], &'a [TypeId])> {
        self.operations().filter_map(move |(caller, op)| match op {
            Op::Call(Call { callee: Callee::Function(id, types), args }) if *id == callee => {
                Some((caller, &args[..], &types[..]))
            }
            _ => None,
        })
    }

    pub fn origins(&self, function: FunctionId, operand: &'a Operand) -> Vec<Origin<'a>> {
        let (mut origins, mut seen) = (Vec::new(), Vec::new());
        let mut pending = std::collections::VecDeque::from([(function, operand, 0)]);
        while let Some((function, operand, steps)) = pending.pop_front() {
            let local = match operand {
                Operand::Const(value, _) => {
                    origins.push(Origin::Constant(function, value));
                    continue;
                }
                Operand::Local(local) if steps > MOST_STEPS || seen.contains(&(function, *local)) => continue,
                Operand::Local(local) => *local,
            };
            seen.push((function, local));
            for instruction in
                self.program[function].instructions().filter(|it| it.targets.first() == Some(&local))
            {
                match &instruction.op {
                    Op::Copy(source) | Op::Convert(source) => {
                        pending.push_back((function, source, steps + 1))
                    }
                    op => {
                        origins.push(Origin::Made(function, op));
                        pending.extend(self.stored(function, op).map(|source| (function, source, steps + 1)));
                    }
                }
            }
            if let Some(at) = self.program[function].params.iter().position(|param| *param == local) {
                let given = self
                    .calls_of(function)
                    .filter_map(|(caller, args, _)| Some((caller, args.get(at)?, steps + 1)));
                pending.extend(given);
            }
        }
        origins
    }

    /// What the function stores in the cell that the operation loads.
    fn stored(&self, function: FunctionId, load: &'a Op) -> impl Iterator<Item = &'a Operand> {
        let cell = if let Op::Load(cell) = load { Some(cell) } else { None };
        let instructions = cell.map(|_| self.program[function].instructions()).into_iter().flatten();
        instructions.filter_map(move |it| match &it.op {
            Op::Store(place, value) if Some(place) == cell => Some(value),
            _ => None,
        })
    }

    /// The constant texts that the operand may be or hold, each with the function that spells it.
    pub fn placed_texts(&self, function: FunctionId, operand: &'a Operand) -> Vec<(FunctionId, &'a str)> {
        let unboxed = |origin| match origin {
            Origin::Made(function, Op::Box(held)) => self.origins(function, held),
            other => vec![other],
        };
        let text = |origin| match origin {
            Origin::Constant(function, Const::Text(text)) => Some((function, str::from_utf8(text).ok()?)),
            _ => None,
        };
        self.origins(function, operand).into_iter().flat_map(unboxed).filter_map(text).collect()
    }

    pub fn texts(&self, function: FunctionId, operand: &'a Operand) -> Vec<&'a str> {
        self.placed_texts(function, operand).into_iter().map(|(_, text)| text).collect()
    }

    /// The calls of libraries that may have given the operand.
    pub fn results_of(
        &self,
        function: FunctionId,
        operand: &'a Operand,
    ) -> impl Iterator<Item = (FunctionId, &'a str, &'a [Operand])> {
        self.origins(function, operand).into_iter().filter_map(|origin| match origin {
            Origin::Made(function, Op::Call(Call { callee: Callee::External(name, _), args })) => {
                Some((function, &**name, &args[..]))
            }
            _ => None,
        })
    }

    /// The type that the code puts in an interface.
    pub fn held_type(&self, function: FunctionId, operand: &'a Operand) -> Option<TypeId> {
        self.origins(function, operand).into_iter().find_map(|origin| match origin {
            Origin::Made(maker, Op::Box(held)) => Some(self.program[maker].type_of(held)),
            _ => None,
        })
    }

    /// The type that the code asserts of an operation's first result.
    pub fn asserted(&self, maker: &Op) -> Option<TypeId> {
        let is_made = |origin| matches!(origin, Origin::Made(_, op) if std::ptr::eq(op, maker));
        self.operations().find_map(|(function, op)| match op {
            Op::TypeIs(value, ty) if self.origins(function, value).into_iter().any(is_made) => {
                self.instances(function, *ty).first().copied()
            }
            _ => None,
        })
    }

    /// The type itself, or what a function's type parameter stands for.
    fn instances(&self, function: FunctionId, ty: TypeId) -> Vec<TypeId> {
        match self.program[function].type_params.iter().position(|it| *it == ty) {
            Some(at) => self.calls_of(function).filter_map(|(_, _, types)| types.get(at).copied()).collect(),
            None => vec![ty],
        }
    }

    /// What the pointer in an interface may point to.
    pub fn pointees(&self, function: FunctionId, operand: &'a Operand) -> Vec<TypeId> {
        let pointees = |origin| {
            let Origin::Made(maker, Op::Box(pointer)) = origin else { return Vec::new() };
            match self.program.types.kind(self.program[maker].type_of(pointer)) {
                Kind::Pointer(ty) => self.instances(maker, *ty),
                _ => Vec::new(),
            }
        };
        self.origins(function, operand).into_iter().flat_map(pointees).collect()
    }

    pub fn pointee(&self, function: FunctionId, operand: &'a Operand) -> Option<TypeId> {
        self.pointees(function, operand).first().copied()
    }

    /// The global that a pointer leads to.
    pub fn address_of(&self, function: FunctionId, pointer: &'a Operand) -> Option<GlobalId> {
        self.origins(function, pointer).into_iter().find_map(|origin| match origin {
            Origin::Made(_, Op::GlobalAddress(global)) => Some(*global),
            _ => None,
        })
    }

    /// The global whose value the operand is or holds.
    pub fn global(&self, function: FunctionId, operand: &'a Operand) -> Option<GlobalId> {
        let loaded = |origin| match origin {
            Origin::Made(function, Op::Load(address)) => self.address_of(function, address),
            _ => None,
        };
        self.origins(function, operand).into_iter().find_map(|origin| match origin {
            Origin::Made(function, Op::Box(held)) => {
                self.origins(function, held).into_iter().find_map(loaded)
            }
            other => loaded(other),
        })
    }

    /// Whether a pointer leads to this field of this struct.
    pub fn is_field(&self, function: FunctionId, pointer: &'a Operand, owner: &str, name: &str) -> bool {
        let is_it = |origin| matches!(origin, Origin::Made(function, op) if self.field(function, op) == Some((owner, name)));
        self.origins(function, pointer).into_iter().any(is_it)
    }

    /// The struct and the field that the operation takes the address of.
    pub fn field(&self, function: FunctionId, op: &Op) -> Option<(&'a str, &'a str)> {
        let (Op::FieldAddress(object, index), types) = (op, &self.program.types) else { return None };
        let owner = types.element(self.program[function].type_of(object))?;
        Some((&types[owner].key, &types.fields(owner).get(*index as usize)?.name))
    }
}

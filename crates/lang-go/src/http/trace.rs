//! Follows an operand back to where its value was made, among the functions that a request is handed to.

use ir::{Call, Callee, Const, Function, FunctionId, Kind, Op, Operand, Program, TypeId};

const MOST_FUNCTIONS: usize = 80;
/// How many copies and calls a value is followed through.
const MOST_STEPS: usize = 8;

/// A function with a parameter of one of these types, or a reader, may read from the request, or route it.
const CARRIERS: [&str; 7] = [
    super::REQUEST,
    "*net/http.ServeMux",
    "net/http.Header",
    "net/url.Values",
    "*net/url.URL",
    "*encoding/json.Decoder",
    "[]uint8",
];

pub struct Code<'a> {
    pub program: &'a Program,
    /// The nearest first.
    pub functions: Vec<FunctionId>,
}

pub enum Origin<'a> {
    Constant(&'a Const),
    Made(FunctionId, &'a Op),
}

impl<'a> Code<'a> {
    pub fn reached_from(program: &'a Program, starts: &[FunctionId]) -> Self {
        let carries = |function: &Function| {
            function.params.iter().any(|it| {
                let ty = function[*it].ty;
                CARRIERS.contains(&&*program.types[ty].key) || program.types.method(ty, "Read").is_some()
            })
        };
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

    pub fn operations(&self) -> impl Iterator<Item = (FunctionId, &'a Op)> {
        let program = self.program;
        self.functions.iter().flat_map(move |id| program[*id].instructions().map(move |it| (*id, &it.op)))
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
                    origins.push(Origin::Constant(value));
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
                    op => origins.push(Origin::Made(function, op)),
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

    /// The constant texts that the operand may be.
    pub fn texts(&self, function: FunctionId, operand: &'a Operand) -> Vec<&'a str> {
        let text = |origin| match origin {
            Origin::Constant(Const::Text(text)) => str::from_utf8(text).ok(),
            _ => None,
        };
        self.origins(function, operand).into_iter().filter_map(text).collect()
    }

    /// What the pointer in an interface points to.
    pub fn pointee(&self, function: FunctionId, operand: &'a Operand) -> Option<TypeId> {
        self.origins(function, operand).into_iter().find_map(|origin| {
            let Origin::Made(maker, Op::Box(pointer)) = origin else { return None };
            let Kind::Pointer(ty) = self.program.types.kind(self.program[maker].type_of(pointer)) else {
                return None;
            };
            match self.program[maker].type_params.iter().position(|it| it == ty) {
                Some(at) => self.calls_of(maker).find_map(|(_, _, types)| types.get(at).copied()),
                None => Some(*ty),
            }
        })
    }

    /// The struct and the field that the operation takes the address of.
    pub fn field(&self, function: FunctionId, op: &Op) -> Option<(&'a str, &'a str)> {
        let (Op::FieldAddress(object, index), types) = (op, &self.program.types) else { return None };
        let owner = types.element(self.program[function].type_of(object))?;
        Some((&types[owner].key, &types.fields(owner).get(*index as usize)?.name))
    }
}

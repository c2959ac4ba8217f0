//! What each instruction is certain to give. Booleans and numbers are themselves. Any other value is a
//! number that stands for it, with 0 for its type's zero, and uninterpreted functions tell its parts.

use ir::{BinaryOp, Const, Instruction, Kind, LocalId, Op, Operand, TypeId};

use super::encode::{Encoder, State};
use super::memory::{Home, Location};
use crate::term::{Datum, Sort, Term, WORD, datum_of, sort_of};

fn is_number(kind: &Kind) -> bool {
    matches!(kind, Kind::Bool | Kind::Int { .. } | Kind::Float { .. })
}

impl<'p> Encoder<'p> {
    pub fn kind(&self, ty: TypeId) -> &'p Kind {
        self.program.types.kind(ty)
    }

    pub fn sort(&self, ty: TypeId) -> Sort {
        sort_of(self.kind(ty)).filter(|_| is_number(self.kind(ty))).map_or(WORD, |(sort, _)| sort)
    }

    pub fn any(&mut self, ty: TypeId) -> Term {
        let sort = self.sort(ty);
        self.terms.variable(Datum::zero(sort), sort)
    }

    pub fn apply(&mut self, name: &str, sort: Sort, operands: &[Term]) -> Term {
        let sorts: Vec<Sort> = operands.iter().map(|operand| self.terms.sort(*operand)).collect();
        let next = self.functions.len() as u32;
        let function = *self.functions.entry(format!("{name} {sorts:?} {sort:?}")).or_insert(next);
        self.terms.uninterpreted(function, sort, operands)
    }

    pub fn operand(&mut self, state: &mut State<'p>, operand: &'p Operand) -> Term {
        let ty = state.function.type_of(operand);
        let known = match (operand, self.kind(ty)) {
            (Operand::Local(local), _) => {
                return *state.locals[local.index()].get_or_insert_with(|| self.any(ty));
            }
            (_, Kind::Parameter { .. } | Kind::Opaque) => None,
            (Operand::Const(Const::Text(text), _), Kind::Text) => Some(self.text_constant(state, text)),
            (Operand::Const(constant, _), kind) if is_number(kind) || *constant == Const::Zero => {
                datum_of(constant, self.sort(ty)).map(|datum| self.terms.constant(datum, self.sort(ty)))
            }
            _ => None,
        };
        known.unwrap_or_else(|| self.any(ty))
    }

    pub fn assign(&mut self, state: &mut State<'p>, local: LocalId, value: Option<Term>) {
        let ty = state.function[local].ty;
        let value = value.filter(|value| self.terms.sort(*value) == self.sort(ty));
        state.locals[local.index()] = Some(value.unwrap_or_else(|| self.any(ty)));
    }

    pub fn step(&mut self, state: &mut State<'p>, instruction: &'p Instruction) {
        let operands = instruction.op.operands();
        let values: Vec<Term> = operands.iter().map(|operand| self.operand(state, operand)).collect();
        let types: Vec<TypeId> = operands.iter().map(|operand| state.function.type_of(operand)).collect();
        let targets: Vec<TypeId> =
            instruction.targets.iter().map(|target| state.function[*target].ty).collect();
        let on_objects = self.object_step(state, &instruction.op, &values, &types, &targets);
        let results = match &instruction.op {
            _ if on_objects.is_some() => vec![on_objects.flatten()],
            Op::Call(call) => self.call(state, call, &values, &types, &targets),
            Op::MapGet(..) => self.map_get(state, &values, &types, &targets),
            op => {
                self.write(state, op, &values, &types);
                // What a type parameter stands for decides what every operation on it means.
                let is_generic = types
                    .iter()
                    .chain(&targets)
                    .any(|ty| matches!(self.kind(*ty), Kind::Parameter { .. } | Kind::Opaque));
                let target = targets.first().filter(|_| !is_generic || matches!(op, Op::Copy(_)));
                vec![target.and_then(|target| self.value(state, op, &values, &types, *target))]
            }
        };
        for (index, target) in instruction.targets.iter().enumerate() {
            self.assign(state, *target, results.get(index).copied().flatten());
        }
    }

    fn location(&self, address: Term, pointee: TypeId) -> Location<'p> {
        Location {
            address,
            home: self.homes.get(&address).copied().unwrap_or(Home::Anywhere),
            kind: self.kind(pointee),
        }
    }

    fn write(&mut self, state: &mut State<'p>, op: &Op, values: &[Term], types: &[TypeId]) {
        match op {
            Op::Check(..) => self.assume(state, values[0]),
            Op::Store(..) => {
                let location = self.location(values[0], types[1]);
                state.memory.overwrite(&location);
                state.memory.remember(location, values[1]);
            }
            Op::MapSet(..) | Op::MapDelete(..) => {
                state.memory.overwrite(&Location { home: Home::Map, ..self.location(values[0], types[0]) });
            }
            // A channel operation lets other threads' writes show.
            Op::Append(..)
            | Op::CopyElements(..)
            | Op::Receive(_)
            | Op::Ready(_)
            | Op::RunDefers
            | Op::Opaque { .. } => {
                state.memory.clear();
            }
            _ => {}
        }
    }

    fn read(&mut self, state: &mut State<'p>, location: Location<'p>, ty: TypeId) -> Term {
        let value =
            state.memory.get(location.address).filter(|known| self.terms.sort(*known) == self.sort(ty));
        let value = value.unwrap_or_else(|| self.any(ty));
        state.memory.remember(location, value);
        value
    }

    pub fn not_nil(&mut self, state: &mut State<'p>, value: Term) -> Term {
        let fact = self.terms.with_int(BinaryOp::Ne, value, 0);
        self.assume(state, fact);
        value
    }

    fn address(&mut self, state: &mut State<'p>, address: Term, home: Home) -> Term {
        self.homes.insert(address, home);
        self.not_nil(state, address)
    }

    fn value(
        &mut self,
        state: &mut State<'p>,
        op: &Op,
        values: &[Term],
        types: &[TypeId],
        to: TypeId,
    ) -> Option<Term> {
        let (from, sort) = (types.first().map(|ty| self.kind(*ty)), self.sort(to));
        let is_concrete = state.function.type_params.is_empty();
        Some(match (op, values) {
            (Op::Copy(_), &[value]) => value,
            (Op::Unary(op, _), &[value]) => self.terms.unary(*op, value),
            (Op::Binary(op, ..), &[a, b]) => self.binary(state, *op, types[0], a, b)?,
            (Op::Select(..), &[condition, a, b]) if self.terms.sort(a) == self.terms.sort(b) => {
                self.terms.ite(condition, a, b)
            }
            (Op::Convert(_), &[value]) => match (from?, self.kind(to)) {
                (Kind::Int { signed, .. }, Kind::Int { .. }) => self.terms.convert(value, *signed, sort),
                (from, to) if std::mem::discriminant(from) == std::mem::discriminant(to) => value,
                _ => return None,
            },
            (Op::IsNil(_), &[value]) => self.terms.equals_int(value, 0),
            (Op::Alloc, []) => {
                let address = self.any(to);
                self.address(state, address, Home::Cell(address))
            }
            (Op::GlobalAddress(global), []) => {
                let number = self.terms.word(global.0.into());
                let address = self.apply("global", WORD, &[number]);
                self.address(state, address, Home::Global(*global))
            }
            (Op::FieldAddress(_, field), _) => {
                let address = self.apply(&format!("address of field {field}"), WORD, values);
                self.address(state, address, Home::Field(*field))
            }
            (Op::IndexAddress(..), _) => {
                let address = self.apply(
                    if matches!(from?, Kind::Slice(_)) { "in slice" } else { "in array" },
                    WORD,
                    values,
                );
                self.address(state, address, Home::Element)
            }
            (Op::Load(_), &[address]) => self.read(state, self.location(address, to), to),
            (Op::Field(_, field), _) => self.apply(&format!("field {field}"), sort, values),
            (Op::Index(..), &[text, index]) if *from? == Kind::Text => self.byte(text, index),
            (Op::Index(..), _) => self.apply("element", sort, values),
            (Op::Len(_), &[list]) => self.length(state, list, types[0])?,
            (Op::Cap(_), &[slice]) if matches!(from?, Kind::Slice(_)) => {
                let (capacity, length) =
                    (self.apply("capacity", WORD, values), self.length(state, slice, types[0])?);
                let fact = self.terms.binary(BinaryOp::Ge, true, capacity, length);
                self.assume(state, fact);
                capacity
            }
            (Op::Slice(..), &[_, low, high]) => {
                let length = self.terms.binary(BinaryOp::Sub, true, high, low);
                self.of_length(state, to, length)?
            }
            (Op::MakeList(_), _) => {
                let length = self.terms.word(values.len() as i64);
                self.of_length(state, to, length).filter(|_| matches!(self.kind(to), Kind::Slice(_)))?
            }
            (Op::MakeSlice(..), &[length, _]) => {
                let slice = self.of_length(state, to, length)?;
                self.not_nil(state, slice)
            }
            (Op::Append(..), &[list, more]) => {
                let (before, added) =
                    (self.length(state, list, types[0])?, self.length(state, more, types[1])?);
                let length = self.terms.add(before, added);
                self.of_length(state, to, length)?
            }
            (Op::MakeMap | Op::Closure(..), _) => {
                let value = self.any(to);
                self.not_nil(state, value)
            }
            (Op::Box(_), _) if is_concrete && *from? != Kind::Interface => {
                let value = self.any(to);
                let holds = self.holds_type(value, types[0]);
                self.assume(state, holds);
                value
            }
            (Op::TypeIs(_, ty), &[value]) if is_concrete => self.holds_type(value, *ty),
            (Op::Unbox(_), _) if is_concrete => self.apply(&format!("unbox {}", to.0), sort, values),
            _ => return None,
        })
    }

    fn holds_type(&mut self, value: Term, ty: TypeId) -> Term {
        let (present, held) =
            (self.terms.with_int(BinaryOp::Ne, value, 0), self.apply("dynamic type", WORD, &[value]));
        let fits = match self.kind(ty) {
            Kind::Interface => self.apply(&format!("implements {}", ty.0), Sort::Bool, &[held]),
            _ => self.terms.equals_int(held, ty.0.into()),
        };
        self.terms.and(present, fits)
    }

    fn binary(&mut self, state: &mut State<'p>, op: BinaryOp, ty: TypeId, a: Term, b: Term) -> Option<Term> {
        let is_shift =
            matches!(op, BinaryOp::Shl | BinaryOp::Shr) && matches!(self.terms.sort(b), Sort::Bits(_));
        if self.terms.sort(a) != self.terms.sort(b) && !is_shift {
            return None;
        }
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let pointee = self.program.types.element(ty).map(|pointee| self.kind(pointee));
        Some(match self.kind(ty) {
            Kind::Bool => self.terms.binary(op, false, a, b),
            Kind::Int { signed, .. } => self.terms.binary(op, *signed, a, b),
            // A compiler may fuse arithmetic on floats, so only their comparisons are certain.
            Kind::Float { .. } if op.is_comparison() => self.terms.binary(op, true, a, b),
            Kind::Text if op == BinaryOp::Add => {
                let (head, tail) = (self.length(state, a, ty)?, self.length(state, b, ty)?);
                let length = self.terms.add(head, tail);
                self.of_length(state, ty, length)?
            }
            Kind::Text | Kind::Channel { .. } if is_equality => self.terms.binary(op, false, a, b),
            // Pointers to values of no size may or may not be equal, from one comparison to the next.
            Kind::Pointer(_) if is_equality && pointee.is_some_and(|pointee| self.has_size(pointee)) => {
                self.terms.binary(op, false, a, b)
            }
            // A value that holds NaN differs from itself.
            Kind::Interface if is_equality => {
                let (a_nil, b_nil) = (self.terms.equals_int(a, 0), self.terms.equals_int(b, 0));
                let (either, both) = (self.terms.or(a_nil, b_nil), self.terms.and(a_nil, b_nil));
                let same = self.apply("equal", Sort::Bool, &[a, b]);
                let equal = self.terms.ite(either, both, same);
                if op == BinaryOp::Eq { equal } else { self.terms.not(equal) }
            }
            _ => return None,
        })
    }

    fn has_size(&self, kind: &Kind) -> bool {
        match kind {
            Kind::Struct(fields) => fields.iter().any(|field| self.has_size(self.kind(field.ty))),
            Kind::Array(element, length) => *length > 0 && self.has_size(self.kind(*element)),
            Kind::Parameter { .. } | Kind::Opaque => false,
            _ => true,
        }
    }

    pub fn length(&mut self, state: &mut State<'p>, list: Term, ty: TypeId) -> Option<Term> {
        let length = match self.kind(ty) {
            Kind::Text => return Some(self.text_length(state, list)),
            Kind::Array(_, length) => return Some(self.terms.word(*length as i64)),
            Kind::Slice(_) => self.apply("slice length", WORD, &[list]),
            Kind::Map(..) => {
                let address = self.apply("map size", WORD, &[list]);
                let size =
                    state.memory.get(address).unwrap_or_else(|| self.terms.variable(Datum::zero(WORD), WORD));
                state.memory.remember(Location { address, home: Home::Map, kind: self.kind(ty) }, size);
                size
            }
            _ => return None,
        };
        let (nil, empty) = (self.terms.equals_int(list, 0), self.terms.equals_int(length, 0));
        let facts = [self.terms.with_int(BinaryOp::Ge, length, 0), self.terms.implies(nil, empty)];
        facts.into_iter().for_each(|fact| self.assume(state, fact));
        Some(length)
    }

    /// Some text or slice of this length.
    pub fn of_length(&mut self, state: &mut State<'p>, ty: TypeId, length: Term) -> Option<Term> {
        let value = matches!(self.kind(ty), Kind::Text | Kind::Slice(_)).then(|| self.any(ty))?;
        let actual = self.length(state, value, ty)?;
        let fact = self.terms.equal(actual, length);
        self.assume(state, fact);
        Some(value)
    }

    fn map_get(
        &mut self,
        state: &mut State<'p>,
        values: &[Term],
        types: &[TypeId],
        targets: &[TypeId],
    ) -> Vec<Option<Term>> {
        let has_plain_keys = matches!(self.kind(types[1]), Kind::Int { .. } | Kind::Text | Kind::Bool);
        let read = |(index, ty): (usize, &TypeId)| {
            // Nil maps of different types are all 0.
            let address = self.apply(&format!("lookup {index} in {}", types[0].0), WORD, values);
            Some(self.read(state, Location { address, home: Home::Map, kind: self.kind(*ty) }, *ty))
        };
        if has_plain_keys { targets.iter().enumerate().map(read).collect() } else { Vec::new() }
    }
}

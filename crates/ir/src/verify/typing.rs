//! The number and the types of each operation's operands and results.

use crate::{
    BinaryOp, Call, Callee, Const, Function, FunctionId, Instruction, Intrinsic, Kind, Op, Operand, Program,
    Signature, Terminator, TypeId, UnaryOp,
};

pub(super) struct Typing<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
}

impl Typing<'_> {
    pub fn describe(&self, instruction: &Instruction) -> String {
        let keys =
            |types: Vec<TypeId>| types.iter().map(|ty| &*self.program.types[*ty].key).collect::<Vec<_>>();
        let (from, to) = self.sides(instruction);
        format!("{:.200}: {:?} to {:?}", format!("{:?}", instruction.op), keys(from), keys(to))
    }

    fn sides(&self, instruction: &Instruction) -> (Vec<TypeId>, Vec<TypeId>) {
        let targets = instruction.targets.iter().map(|local| self.function[*local].ty);
        (self.types_of(instruction.op.operands()), targets.collect())
    }

    fn types_of<'o>(&self, operands: impl IntoIterator<Item = &'o Operand>) -> Vec<TypeId> {
        operands.into_iter().map(|operand| self.function.type_of(operand)).collect()
    }

    pub fn accepts_terminator(&self, terminator: &Terminator) -> bool {
        let well_typed = match terminator {
            Terminator::Branch { condition, .. } => {
                *self.kind(self.function.type_of(condition)) == Kind::Bool
            }
            Terminator::Return(values) => self.types_of(values) == self.function.results,
            Terminator::Jump(_) | Terminator::Panic(_) | Terminator::Stop => true,
        };
        well_typed && super::operands(terminator).into_iter().all(|operand| self.holds_its_type(operand))
    }

    pub fn accepts(&self, instruction: &Instruction) -> bool {
        let (from, to) = self.sides(instruction);
        instruction.op.operands().into_iter().all(|operand| self.holds_its_type(operand))
            && self.accepts_op(&instruction.op, &from, &to)
    }

    fn holds_its_type(&self, operand: &Operand) -> bool {
        let Operand::Const(value, ty) = operand else { return true };
        match (value, self.kind(*ty)) {
            (Const::Int(value), Kind::Int { bits, signed: true }) => matches!(value >> (bits - 1), 0 | -1),
            (Const::Int(value), Kind::Int { bits, signed: false }) => value >> bits == 0,
            (Const::Zero, _) | (Const::Bool(_), Kind::Bool) | (Const::Text(_), Kind::Text) => true,
            (value, kind) => matches!((value, kind), (Const::Float(_), Kind::Float { .. })),
        }
    }

    fn accepts_op(&self, op: &Op, from: &[TypeId], to: &[TypeId]) -> bool {
        use Kind::{Array, Bool, Channel, Interface, Map, Pointer, Slice, Struct, Text};
        let types = &self.program.types;
        let is = |ty: &TypeId, kind: Kind| *self.kind(*ty) == kind;
        let is_position = |ty: &TypeId| is(ty, Kind::Int { bits: 64, signed: true });
        let is_byte = |ty: &TypeId| is(ty, Kind::Int { bits: 8, signed: false });
        let field = |ty: TypeId, index: &u32| types.fields(ty).get(*index as usize).map(|field| field.ty);
        let pointee = |ty: &TypeId| if let Pointer(pointee) = self.kind(*ty) { Some(*pointee) } else { None };
        let extends = |slice: &TypeId, more: &TypeId| match (self.kind(*slice), self.kind(*more)) {
            (Slice(element), Text) => is_byte(element),
            (slice, more) => matches!(slice, Slice(_)) && slice == more,
        };
        match (op, from, to) {
            (Op::Opaque { .. }, ..) | (Op::Statement | Op::Mark(_) | Op::RunDefers, [], []) => true,
            (Op::Check(..), [holds], []) => is(holds, Bool),
            (Op::Copy(_), [a], [result]) => a == result,
            (Op::Unary(op, _), [a], [result]) => a == result && self.accepts_unary(*op, *a),
            (Op::Binary(op, ..), [a, b], [result]) => self.accepts_binary(*op, *a, *b, *result),
            (Op::Select(..), [test, a, b], [result]) => is(test, Bool) && a == b && a == result,
            (Op::Convert(_), [a], [result]) => self.converts(*a, *result),
            (Op::IsNil(_), [a], [result]) => {
                let kind = self.kind(*a);
                is(result, Bool)
                    && matches!(
                        kind,
                        Pointer(_) | Slice(_) | Map(..) | Channel { .. } | Kind::Function(_) | Interface
                    )
            }
            (Op::Alloc, [], [result]) => pointee(result).is_some(),
            (Op::GlobalAddress(global), [], [result]) => is(result, Pointer(self.program[*global].ty)),
            (Op::Load(_), [pointer], [value]) | (Op::Store(..), [pointer, value], []) => {
                is(pointer, Pointer(*value))
            }
            (Op::Field(_, index), [a], [result]) => field(*a, index) == Some(*result),
            (Op::FieldAddress(_, index), [a], [result]) => {
                pointee(a).and_then(|base| field(base, index)).is_some_and(|ty| is(result, Pointer(ty)))
            }
            (Op::Index(..), [a, index], [result]) if is_position(index) => match self.kind(*a) {
                Array(element, _) => element == result,
                kind => *kind == Text && is_byte(result),
            },
            (Op::IndexAddress(..), [a, index], [result]) => {
                is_position(index) && self.addressable_element(*a).is_some_and(|it| is(result, Pointer(it)))
            }
            (Op::Slice(..), [a, low, high], [result]) if is_position(low) && is_position(high) => self
                .addressable_element(*a)
                .map_or(is(a, Text) && is(result, Text), |it| is(result, Slice(it))),
            (Op::Len(_), [a], [result]) => {
                is_position(result) && matches!(self.kind(*a), Text | Slice(_) | Array(..) | Map(..))
            }
            (Op::Cap(_), [a], [result]) => is_position(result) && matches!(self.kind(*a), Slice(_)),
            (Op::MakeStruct(fields), _, [result]) => {
                matches!(self.kind(*result), Struct(_))
                    && fields.iter().zip(from).all(|((index, _), ty)| field(*result, index) == Some(*ty))
            }
            (Op::MakeList(_), _, [result]) => match self.kind(*result) {
                Array(_, length) if from.len() as u64 > *length => false,
                Array(element, _) | Slice(element) => from.iter().all(|ty| ty == element),
                _ => false,
            },
            (Op::MakeSlice(..), _, [result]) => {
                from.iter().all(is_position) && matches!(self.kind(*result), Slice(_))
            }
            (Op::MakeMap, [], [result]) => matches!(self.kind(*result), Map(..)),
            (Op::Append(..), [slice, more], [result]) => slice == result && extends(slice, more),
            (Op::CopyElements(..), [slice, more], [count]) => is_position(count) && extends(slice, more),
            (Op::MapGet(..), [map, key], [value, found]) => is(map, Map(*key, *value)) && is(found, Bool),
            (Op::MapSet(..), [map, key, value], []) => is(map, Map(*key, *value)),
            (Op::MapDelete(..), [map, key], []) => matches!(self.kind(*map), Map(keys, _) if keys == key),
            (Op::MapKeys(_), [map], [result]) => {
                matches!(self.kind(*map), Map(key, _) if is(result, Slice(*key)))
            }
            (Op::Receive(_), [a], [value, found]) => {
                is(found, Bool) && matches!(self.kind(*a), Channel { element, .. } if element == value)
            }
            (Op::Ready(_), [a], [result]) => is(result, Bool) && matches!(self.kind(*a), Channel { .. }),
            (Op::Box(_), [a], [result]) => !is(a, Interface) && is(result, Interface),
            (Op::TypeIs(..), [a], [result]) => {
                (is(a, Interface) || types.nominal && pointee(a).is_some()) && is(result, Bool)
            }
            (Op::Unbox(_), [interface], [_]) | (Op::Recover, [], [interface]) => is(interface, Interface),
            (Op::Closure(id, _, type_args), _, [result]) => {
                let closure = &self.program[*id];
                let captures = closure.captures.iter().map(|local| closure[*local].ty);
                let fits =
                    |it: &Signature| self.accepts_function(*id, type_args, &it.params, Some(&it.results));
                captures.eq(from.iter().copied()) && types.signature(*result).is_some_and(fits)
            }
            (Op::Call(call), ..) => self.accepts_call(call, Some(to)),
            (Op::Defer(call), _, []) => self.accepts_call(call, None),
            _ => false,
        }
    }

    fn kind(&self, ty: TypeId) -> &Kind {
        self.program.types.kind(ty)
    }

    /// Of a slice or a pointer to an array.
    fn addressable_element(&self, ty: TypeId) -> Option<TypeId> {
        match self.kind(ty) {
            Kind::Slice(element) => Some(*element),
            Kind::Pointer(array) if matches!(self.kind(*array), Kind::Array(..)) => {
                self.program.types.element(*array)
            }
            _ => None,
        }
    }

    fn accepts_unary(&self, op: UnaryOp, ty: TypeId) -> bool {
        matches!(
            (op, self.kind(ty)),
            (UnaryOp::Not, Kind::Bool)
                | (UnaryOp::Negate, Kind::Float { .. })
                | (UnaryOp::Negate | UnaryOp::Complement, Kind::Int { .. } | Kind::Parameter { .. })
        )
    }

    fn accepts_binary(&self, op: BinaryOp, left: TypeId, right: TypeId, result: TypeId) -> bool {
        use BinaryOp::{Add, And, Div, Eq, Mul, Ne, Or, Shl, Shr, Sub};
        let is_whole = |ty| matches!(self.kind(ty), Kind::Int { .. } | Kind::Parameter { .. });
        let applies = match self.kind(left) {
            Kind::Slice(_) | Kind::Map(..) | Kind::Function(_) | Kind::Opaque => false,
            _ if matches!(op, Eq | Ne) => true,
            Kind::Bool => matches!(op, And | Or),
            Kind::Text => op == Add || op.is_comparison(),
            Kind::Float { .. } => matches!(op, Add | Sub | Mul | Div) || op.is_comparison(),
            _ => is_whole(left),
        };
        applies
            && if matches!(op, Shl | Shr) { is_whole(right) } else { left == right }
            && if op.is_comparison() { *self.kind(result) == Kind::Bool } else { result == left }
    }

    fn converts(&self, from: TypeId, to: TypeId) -> bool {
        use Kind::{Float, Int, Interface, Parameter, Slice, Text};
        match (self.kind(from), self.kind(to)) {
            (Interface | Parameter { .. }, Interface) => true,
            (Interface, _) | (_, Interface) => false,
            (Parameter { .. }, _) | (_, Parameter { .. }) => true,
            (Int { .. } | Float { .. }, Int { .. } | Float { .. }) | (Int { .. }, Text) => true,
            (Slice(unit), Text) | (Text, Slice(unit)) => {
                matches!(self.kind(*unit), Int { bits: 8 | 16 | 32, .. })
            }
            (from, to) => std::mem::discriminant(from) == std::mem::discriminant(to),
        }
    }

    /// A deferred call has no `results`.
    fn accepts_call(&self, call: &Call, results: Option<&[TypeId]>) -> bool {
        let (types, args) = (&self.program.types, self.types_of(&call.args));
        let fits = |it: &Signature| it.params == args && results.is_none_or(|results| it.results == results);
        match &call.callee {
            Callee::Function(id, type_args) => {
                self.program[*id].captures.is_empty() && self.accepts_function(*id, type_args, &args, results)
            }
            Callee::Method(receiver, name) => {
                let receiver = &types[self.function.type_of(receiver)];
                let mut named = receiver.methods.iter().filter(|method| method.name == *name);
                (types.nominal || matches!(receiver.kind, Kind::Interface | Kind::Parameter { .. }))
                    && named.any(|method| types.signature(method.signature).is_some_and(fits))
            }
            Callee::Value(function) => types.signature(self.function.type_of(function)).is_some_and(fits),
            Callee::Intrinsic(intrinsic, _) => {
                let (wanted, given) = shape(*intrinsic);
                self.has_shape(&args, wanted) && results.is_some_and(|results| self.has_shape(results, given))
            }
            Callee::External(..) => true,
        }
    }

    /// Where type arguments are given, only the counts can be compared.
    fn accepts_function(
        &self,
        id: FunctionId,
        type_args: &[TypeId],
        args: &[TypeId],
        results: Option<&[TypeId]>,
    ) -> bool {
        let function = &self.program[id];
        let params: Vec<_> = function.params.iter().map(|local| function[*local].ty).collect();
        let results = results.unwrap_or(&function.results);
        if type_args.is_empty() {
            let inherits =
                function.type_params.is_empty() || function.type_params == self.function.type_params;
            return inherits && params == args && function.results == results;
        }
        (type_args.len(), args.len(), results.len())
            == (function.type_params.len(), params.len(), function.results.len())
    }

    fn has_shape(&self, types: &[TypeId], shape: &str) -> bool {
        let fits = |(ty, letter): (&TypeId, char)| match self.kind(*ty) {
            _ if letter == '*' => true,
            Kind::Bool => letter == 'b',
            Kind::Int { .. } => letter == 'n',
            Kind::Float { .. } => letter == 'f',
            Kind::Text => letter == 's',
            Kind::Time => letter == 't',
            Kind::Slice(_) => letter == 'l',
            Kind::Interface => letter == 'i',
            Kind::Pointer(_) => letter == 'p',
            Kind::Channel { .. } => letter == 'c',
            _ => false,
        };
        types.len() == shape.len() && types.iter().zip(shape.chars()).all(fits)
    }
}

/// The kinds of an intrinsic's arguments and results, in the letters of [`Typing::has_shape`].
fn shape(intrinsic: Intrinsic) -> (&'static str, &'static str) {
    use Intrinsic as I;
    match intrinsic {
        I::HasPrefix | I::HasSuffix | I::EqualFold => ("ss", "b"),
        I::Index | I::LastIndex | I::IndexAny | I::LastIndexAny | I::Count => ("ss", "n"),
        I::Split => ("ssn", "l"),
        I::Words => ("s", "l"),
        I::Join => ("ls", "s"),
        I::Replace => ("sssn", "s"),
        I::TrimLeft | I::TrimRight => ("ss", "s"),
        I::TrimSpace | I::ToLower | I::ToUpper => ("s", "s"),
        I::DecodeChar => ("s", "nn"),
        I::CharCount => ("s", "n"),
        I::UnitAt => ("sn", "n"),
        I::Narrow => ("n", "n"),
        I::CharIs(_) => ("n", "b"),
        I::ParseInt => ("snn", "nb"),
        I::FormatInt => ("n", "s"),
        I::Min | I::Max => ("**", "*"),
        I::Abs | I::Floor | I::Ceil | I::Trunc | I::Round => ("f", "f"),
        I::NewError => ("si", "i"),
        I::ErrorIs => ("ii", "b"),
        I::ErrorAs => ("ip", "b"),
        I::TimeAdd => ("tn", "t"),
        I::TimeSub | I::TimeCompare => ("tt", "n"),
        I::TimeIsZero => ("t", "b"),
        I::TimeUnix => ("t", "n"),
        I::ContextDone => ("i", "c"),
        I::ContextError => ("iii", "i"),
    }
}

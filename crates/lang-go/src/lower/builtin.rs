//! The built-in functions.

use ir::{BinaryOp, Call, Callee, Effect, Intrinsic, Kind, Op, Operand, Terminator, TypeId};

use super::context::{Lowerer, zero};
use super::tree::{self, ExprKind};

impl<'a> Lowerer<'a> {
    /// `result` is the call's type, if it has a value.
    pub fn builtin(
        &mut self,
        name: &str,
        call: &'a tree::Call<'a>,
        result: Option<TypeId>,
    ) -> Option<Operand> {
        let has_type = call.args.first().is_some_and(|first| matches!(first.kind, ExprKind::Type));
        let subject = call.args.first().and_then(|first| first.types.first().copied());
        let type_of_nil = match (name, subject.map(|ty| self.kind(ty))) {
            ("append", Some(Kind::Slice(element))) if !call.spread => Some(*element),
            ("append", _) => subject,
            ("delete", Some(Kind::Map(key, _))) => Some(*key),
            _ => Some(self.basic.any),
        };
        let args = self.values(&call.args[usize::from(has_type)..], |_| type_of_nil);
        self.probe_panic(name, call);
        let Some(ty) = result else {
            self.builtin_statement(name, args);
            return None;
        };
        let value = self.builtin_value(name, &args, call.spread, self.core(ty));
        Some(value.unwrap_or_else(|reason| self.opaque(reason, args, ty)))
    }

    pub fn probe_panic(&mut self, name: &str, call: &tree::Call) {
        if let ("panic", [argument]) = (name, &call.args[..]) {
            self.probes.raise(argument.outer);
        }
    }

    /// The error is the reason why the call is opaque.
    fn builtin_value(
        &mut self,
        name: &str,
        args: &[Operand],
        spread: bool,
        ty: TypeId,
    ) -> Result<Operand, &'static str> {
        Ok(match (name, args) {
            ("len" | "cap", [subject]) => self.measure(name, subject.clone())?,
            ("new", []) => self.emit(Op::Alloc, ty),
            ("new", [value]) => self.allocate(value.clone()),
            ("make", _) => self.make(args, ty)?,
            ("append", [slice, more @ ..]) => {
                let more = match more {
                    [more] if spread => self.sequence(more.clone())?,
                    _ => self.slice_literal(more, ty),
                };
                let slice = self.convert(slice.clone(), ty);
                self.emit(Op::Append(slice, more), ty)
            }
            ("copy", [to, from]) => {
                let op = Op::CopyElements(self.sequence(to.clone())?, self.sequence(from.clone())?);
                self.emit(op, ty)
            }
            ("min" | "max", [first, rest @ ..]) => {
                let intrinsic = if name == "min" { Intrinsic::Min } else { Intrinsic::Max };
                let first = self.convert(first.clone(), ty);
                rest.iter().fold(first, |best, next| {
                    let next = self.convert(next.clone(), ty);
                    self.intrinsic(intrinsic, name, vec![best, next], ty)
                })
            }
            ("recover", []) if self.frame.iteration.is_some() => return Err("recover in an iterator loop"),
            ("recover", []) => self.emit(Op::Recover, ty),
            ("complex" | "real" | "imag", _) => return Err("complex number"),
            _ => return Err(ir::Op::RAW_MEMORY),
        })
    }

    /// As a slice or text proper.
    fn sequence(&mut self, value: Operand) -> Result<Operand, &'static str> {
        match self.kind_of(&value) {
            Kind::Slice(_) | Kind::Text => Ok(self.as_core(value)),
            _ => Err("operation on a type parameter"),
        }
    }

    fn measure(&mut self, name: &str, subject: Operand) -> Result<Operand, &'static str> {
        let subject = self.as_core(subject);
        Ok(match *self.kind_of(&subject) {
            Kind::Channel { .. } => return Err("size of a channel"),
            Kind::Parameter { .. } => return Err("operation on a type parameter"),
            Kind::Pointer(array) => self.len(&zero(array)),
            Kind::Slice(_) if name == "cap" => self.emit(Op::Cap(subject), self.basic.int),
            _ => self.len(&subject),
        })
    }

    fn make(&mut self, sizes: &[Operand], ty: TypeId) -> Result<Operand, &'static str> {
        match self.kind(ty) {
            Kind::Map(..) => Ok(self.emit(Op::MakeMap, ty)),
            Kind::Slice(_) => {
                let sizes: Vec<_> =
                    sizes.iter().map(|size| self.convert(size.clone(), self.basic.int)).collect();
                let (length, capacity) = (&sizes[0], &sizes[sizes.len() - 1]);
                self.check_bounds(&[length, capacity], BinaryOp::Le);
                Ok(self.emit(Op::MakeSlice(length.clone(), capacity.clone()), ty))
            }
            _ => Err("new channel"),
        }
    }

    fn builtin_statement(&mut self, name: &str, args: Vec<Operand>) {
        let subject = args.first().map(|first| self.kind_of(first).clone());
        let reason = match (name, subject, &args[..]) {
            ("panic", _, [value]) => {
                let value = self.convert(value.clone(), self.basic.any);
                return self.frame.body.end(Terminator::Panic(value));
            }
            ("delete", Some(Kind::Map(key_type, _)), [map, key]) => {
                let op = Op::MapDelete(self.as_core(map.clone()), self.convert(key.clone(), key_type));
                return self.effect(op);
            }
            ("clear", Some(Kind::Slice(_)), [slice]) => {
                let slice = self.as_core(slice.clone());
                let length = self.len(&slice);
                let zeros = self.emit(Op::MakeSlice(length.clone(), length), self.type_of(&slice));
                self.emit(Op::CopyElements(slice, zeros), self.basic.int);
                return;
            }
            ("print" | "println", ..) => {
                let callee = Callee::External(name.to_owned(), Effect::None);
                return self.effect(Op::Call(Call { callee, args }));
            }
            ("close", ..) => "closing a channel",
            ("clear", Some(Kind::Map(..)), _) => "clearing a map",
            _ => "operation on a type parameter",
        };
        self.effect(Op::Opaque { reason, operands: args });
    }
}

//! The instructions that neither call nor branch.

use std::rc::Rc;

use ir::{BinaryOp, Const, Instruction, Kind, Op, Operand, TypeId};

use super::control::Frame;
use super::value::{Address, Cause, Closure, Known, LOST, Target, Val};
use super::{DecisionKind, Machine};
use crate::term::{Sort, Term, datum_of, sort_of};

impl<'a> Machine<'a> {
    pub(super) fn operand(&mut self, frame: &Frame<'a>, operand: &Operand) -> Val<'a> {
        match operand {
            Operand::Local(local) if self.program().types.nominal => {
                self.conform(frame.locals[local.index()].clone(), frame.function[*local].ty)
            }
            Operand::Local(local) => frame.locals[local.index()].clone(),
            Operand::Const(Const::Zero, ty) => self.zero(*ty),
            Operand::Const(constant, ty) => sort_of(self.kind(*ty))
                .and_then(|(sort, _)| {
                    Some(Val::Scalar(self.out.terms.constant(datum_of(constant, sort)?, sort)))
                })
                .unwrap_or(Val::Unknown(LOST)),
        }
    }

    pub(super) fn operate(
        &mut self,
        frame: &Frame<'a>,
        instruction: &'a Instruction,
    ) -> Known<'a, Vec<Val<'a>>> {
        let operands = instruction.op.operands();
        let values: Vec<Val<'a>> = operands.iter().map(|operand| self.operand(frame, operand)).collect();
        let from = operands
            .first()
            .map_or_else(TypeId::default, |first| self.resolve(frame.function.type_of(first)));
        let to = instruction.targets.first().map_or(from, |target| self.resolve(frame.function[*target].ty));
        let result = match (&instruction.op, &values[..]) {
            (Op::Copy(_) | Op::Opaque { reason: Op::PLATFORM, .. }, [value]) => value.clone(),
            (Op::Unary(op, _), [value]) => Val::Scalar(self.out.terms.unary(*op, value.term()?)),
            (Op::Binary(op, ..), [a, b]) => Val::Scalar(self.binary(*op, from, a, b)?),
            (Op::Select(..), [condition, a, b]) => self.select(condition.term()?, a, b),
            (Op::Convert(_), [value]) => self.convert(value, from, to)?,
            (Op::IsNil(_), [value]) => Val::Scalar(self.is_nil(value)?),
            (Op::Alloc, []) => self.instance(to)?,
            (Op::GlobalAddress(global), []) => {
                let cell = self.global(*global);
                self.reference(Target::Cell(Address::of(cell)))
            }
            (Op::Load(_), [pointer]) => self.load(pointer.address()?)?,
            (Op::Store(..), [pointer, value]) => {
                return self.store(pointer.address()?, value.clone()).map(|()| Vec::new());
            }
            (Op::Field(_, field), [record]) => record.item(*field as usize)?.clone(),
            (Op::FieldAddress(_, field), [pointer]) => self.field_address(pointer, *field)?,
            (Op::Index(..), [list, index]) => self.element(list, index.term()?)?,
            (Op::IndexAddress(..), [list, index]) => self.index_address(list, index.term()?)?,
            (Op::Slice(..), [list, low, high]) => self.reslice(list, low.term()?, high.term()?)?,
            (Op::Len(_), [map]) if matches!(self.kind(from), Kind::Map(..)) => {
                Val::Scalar(self.map_len(map)?)
            }
            (Op::Len(_), [list]) => Val::Scalar(self.len(list)?),
            (Op::Cap(_), [slice]) => Val::Scalar(self.capacity(slice.slice()?)?),
            (Op::MakeStruct(fields), _) => {
                let Val::Record(mut record) = self.zero(to) else { return Err(LOST) };
                for ((index, _), value) in fields.iter().zip(values) {
                    *Rc::make_mut(&mut record).get_mut(*index as usize).ok_or(LOST)? = value;
                }
                Val::Record(record)
            }
            (Op::MakeList(_), _) => self.make_list(values, to)?,
            (Op::MakeSlice(..), [len, capacity]) => self.make_slice(len.term()?, capacity, to)?,
            (Op::MakeMap, []) => self.make_map(Vec::new(), None),
            (Op::Append(..), [list, more]) => self.append(list, more, to)?,
            (Op::CopyElements(..), [into, source]) => Val::Scalar(self.copy_elements(into, source)?),
            (Op::MapGet(..), [map, key]) => return self.map_get(map, key, to),
            (Op::MapSet(..), [map, key, value]) => return self.map_update(map, key, Some(value)),
            (Op::MapDelete(..), [map, key]) => return self.map_update(map, key, None),
            (Op::MapKeys(_), [map]) => self.map_keys(map)?,
            (Op::Receive(_), [channel]) => return self.receive(channel, to),
            (Op::Ready(_), [channel]) => Val::Scalar(self.ready(channel)?),
            (Op::Box(_), [value]) => self.boxed(from, value.clone()),
            (Op::TypeIs(_, ty), [value]) if self.program().types.nominal => {
                Val::Scalar(self.instance_of(value, from, *ty)?)
            }
            (Op::TypeIs(_, ty), [value]) => Val::Scalar(self.type_is(value.interface()?, self.resolve(*ty))?),
            (Op::Unbox(_), [value]) => self.unbox(value.interface()?, to)?,
            (Op::Closure(function, _, type_args), _) => {
                let type_args = self.instantiate(*function, type_args);
                let closure = Closure { function: *function, captures: values, type_args };
                self.reference(Target::Closure(Rc::new(closure)))
            }
            (Op::Opaque { reason, .. }, _) => {
                values.iter().for_each(|value| self.forget(value, Cause::Construct(reason)));
                return Err(Cause::Construct(reason));
            }
            _ => return Err(LOST),
        };
        Ok(vec![result])
    }

    fn binary(&mut self, op: BinaryOp, ty: TypeId, a: &Val<'a>, b: &Val<'a>) -> Known<'a, Term> {
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            let equal = self.equal(a, b)?;
            return Ok(if op == BinaryOp::Eq { equal } else { self.terms().not(equal) });
        }
        let (a, b, (sort, signed)) = (a.term()?, b.term()?, sort_of(self.kind(ty)).ok_or(LOST)?);
        let terms = self.terms();
        if terms.sort(a) != sort || terms.sort(b) != sort && !matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
            return Err(LOST);
        }
        Ok(terms.binary(op, signed, a, b))
    }

    pub(super) fn equal(&mut self, a: &Val<'a>, b: &Val<'a>) -> Known<'a, Term> {
        match (a, b) {
            (Val::Scalar(a), Val::Scalar(b)) if self.out.terms.sort(*a) == self.out.terms.sort(*b) => {
                Ok(self.terms().equal(*a, *b))
            }
            (Val::Record(a), Val::Record(b)) => {
                let parts: Vec<Term> =
                    a.iter().zip(b.iter()).map(|(a, b)| self.equal(a, b)).collect::<Known<_>>()?;
                Ok(self.terms().all(parts))
            }
            (Val::Reference { nil: a_nil, to: a }, Val::Reference { nil: b_nil, to: b }) => {
                let same = match (a, b) {
                    (Target::Unknown(cause), _) | (_, Target::Unknown(cause)) => return Err(*cause),
                    (Target::Cell(a), Target::Cell(b)) => self.settle(a) == self.settle(b),
                    (Target::Channel(a), Target::Channel(b)) => a == b,
                    _ => false,
                };
                let terms = self.terms();
                Ok(if same { terms.equal(*a_nil, *b_nil) } else { terms.and(*a_nil, *b_nil) })
            }
            (Val::Interface(a), Val::Interface(b)) => self.same_interface(a, b),
            (Val::Unknown(cause), _) | (_, Val::Unknown(cause)) => Err(*cause),
            _ => Err(LOST),
        }
    }

    pub(super) fn is_nil(&mut self, value: &Val<'a>) -> Known<'a, Term> {
        match value {
            Val::Reference { nil, .. } => Ok(*nil),
            Val::Slice(slice) => Ok(slice.nil),
            _ => Ok(self.out.terms.equals_int(value.interface()?.tag, 0)),
        }
    }

    /// Has the shape of the value that the seed chooses, with terms that say what the other choice changes.
    pub(super) fn select(&mut self, condition: Term, a: &Val<'a>, b: &Val<'a>) -> Val<'a> {
        let mut chosen = if self.holds(condition) { a.clone() } else { b.clone() };
        if self.out.terms.is_const(condition) {
            return chosen;
        }
        let terms = &mut self.out.terms;
        match (&mut chosen, a, b) {
            (Val::Scalar(term), Val::Scalar(a), Val::Scalar(b)) if terms.sort(*a) == terms.sort(*b) => {
                *term = terms.ite(condition, *a, *b);
            }
            (Val::Reference { nil, .. }, Val::Reference { nil: a, .. }, Val::Reference { nil: b, .. }) => {
                *nil = terms.ite(condition, *a, *b);
            }
            (Val::Slice(slice), Val::Slice(a), Val::Slice(b)) => {
                slice.nil = terms.ite(condition, a.nil, b.nil);
                slice.len = terms.ite(condition, a.len, b.len);
            }
            (Val::Interface(interface), Val::Interface(a), Val::Interface(b)) => {
                interface.tag = terms.ite(condition, a.tag, b.tag);
            }
            (Val::Record(items), Val::Record(a), Val::Record(b)) => {
                *items = Rc::new(a.iter().zip(b.iter()).map(|(a, b)| self.select(condition, a, b)).collect());
            }
            _ => self.decide(condition, DecisionKind::Pin),
        }
        chosen
    }

    fn convert(&mut self, value: &Val<'a>, from: TypeId, to: TypeId) -> Known<'a, Val<'a>> {
        let types = &self.program().types;
        let (source, target) = (self.kind(from), self.kind(to));
        Ok(match (source, target) {
            (Kind::Int { .. } | Kind::Float { .. }, Kind::Int { .. } | Kind::Float { .. }) => {
                let ((from, from_signed), (to, to_signed)) =
                    sort_of(source).zip(sort_of(target)).ok_or(LOST)?;
                let signed = if matches!(from, Sort::Bits(_)) { from_signed } else { to_signed };
                Val::Scalar(self.out.terms.convert(value.term()?, signed, to))
            }
            (Kind::Int { .. }, Kind::Text) => Val::Scalar(self.encode_char(value.term()?)),
            (Kind::Text, Kind::Slice(_)) if types.is_bytes(to) => self.bytes(value.term()?),
            (Kind::Text, Kind::Slice(unit)) if matches!(self.kind(*unit), Kind::Int { bits: 16, .. }) => {
                self.units(value.term()?)?
            }
            (Kind::Text, Kind::Slice(_)) => self.chars(value.term()?)?,
            (Kind::Slice(_), Kind::Text) if types.is_bytes(from) => Val::Scalar(self.text_of(value)?),
            (Kind::Slice(_), Kind::Text) => {
                let mut text = self.terms().text(b"");
                for item in self.items(value.slice()?)? {
                    let encoded = self.encode_char(item.term()?);
                    text = self.terms().concat(text, encoded);
                }
                Val::Scalar(text)
            }
            (Kind::Interface, Kind::Interface) => value.clone(),
            // Only a type parameter's argument gets here.
            (_, Kind::Interface) => self.boxed(from, value.clone()),
            _ if std::mem::discriminant(source) == std::mem::discriminant(target) => value.clone(),
            _ => return Err(LOST),
        })
    }
}

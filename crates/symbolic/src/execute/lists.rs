//! Slices and arrays.

use ir::{BinaryOp, Kind, TypeId};

use super::Machine;
use super::memory::{MOST_ELEMENTS, TOO_LARGE, bytes_of};
use super::value::{Address, Known, LOST, Slice, Target, Val};
use crate::term::{Datum, Op, Sort, Term};

impl<'a> Machine<'a> {
    /// A slice of the whole of a new record or text.
    pub(super) fn slice_over(&mut self, backing: Val<'a>, len: Term) -> Val<'a> {
        let (nil, offset) = (self.terms().bool(false), self.terms().word(0));
        Val::Slice(Slice { nil, base: self.allocate(backing), offset, len })
    }

    pub(super) fn slice_of(&mut self, items: Vec<Val<'a>>) -> Val<'a> {
        let len = self.terms().word(items.len() as i64);
        self.slice_over(Val::record(items), len)
    }

    pub(super) fn bytes(&mut self, text: Term) -> Val<'a> {
        let len = self.terms().length(text);
        self.slice_over(Val::Scalar(text), len)
    }

    pub(super) fn items(&mut self, slice: &Slice) -> Known<'a, Vec<Val<'a>>> {
        let (offset, len) =
            (self.out.terms.position(slice.offset) as usize, self.out.terms.position(slice.len) as usize);
        let window = |items: &[Val<'a>]| items.get(offset..offset.checked_add(len)?).map(<[_]>::to_vec);
        match self.load(&slice.base)? {
            Val::Record(items) => window(&items).ok_or(LOST),
            text => window(&bytes_of(self.terms(), text.term()?)).ok_or(LOST),
        }
    }

    /// Text itself, or the text that a slice of bytes spells.
    pub(super) fn text_of(&mut self, value: &Val<'a>) -> Known<'a, Term> {
        let Val::Slice(slice) = value else { return value.term() };
        if let Val::Scalar(text) = self.load(&slice.base)? {
            let end = self.terms().add(slice.offset, slice.len);
            return Ok(self.terms().substring(text, slice.offset, end));
        }
        self.pin(slice.len);
        let bytes: Vec<Term> = self.items(slice)?.iter().map(Val::term).collect::<Known<_>>()?;
        let terms = self.terms();
        let mut text = terms.text(b"");
        // A run of constants becomes one term, so that a large buffer stays cheap.
        for run in bytes.chunk_by(|a, b| terms.is_const(*a) && terms.is_const(*b)).collect::<Vec<_>>() {
            let piece = if terms.is_const(run[0]) {
                let known = run.iter().map(|byte| terms.value(*byte).as_bits() as u8).collect();
                terms.constant(Datum::Text(known), Sort::Text)
            } else {
                terms.make(Op::FromByte, Sort::Text, run)
            };
            text = terms.concat(text, piece);
        }
        Ok(text)
    }

    pub(super) fn len(&mut self, list: &Val<'a>) -> Known<'a, Term> {
        match list {
            Val::Slice(slice) => Ok(slice.len),
            Val::Record(items) => Ok(self.terms().word(items.len() as i64)),
            _ => Ok(self.out.terms.length(list.term()?)),
        }
    }

    pub(super) fn capacity(&mut self, slice: &Slice) -> Known<'a, Term> {
        let backing = self.load(&slice.base)?;
        let whole = self.len(&backing)?;
        let terms = self.terms();
        let spare = terms.position(whole) - terms.position(slice.offset) - terms.position(slice.len);
        Ok(terms.with_int(BinaryOp::Add, slice.len, spare))
    }

    /// A slice itself, or one of all of the array that a pointer points to.
    fn window(&mut self, list: &Val<'a>) -> Known<'a, Slice> {
        if let Val::Slice(slice) = list {
            return Ok(slice.clone());
        }
        let base = self.settle(list.address()?);
        let (nil, zero) = (self.terms().bool(false), self.terms().word(0));
        Ok(Slice { nil, base, offset: zero, len: zero })
    }

    pub(super) fn index_address(&mut self, list: &Val<'a>, index: Term) -> Known<'a, Val<'a>> {
        let slice = self.window(list)?;
        let index = Some(self.terms().add(slice.offset, index));
        Ok(self.reference(Target::Cell(Address { index, ..slice.base })))
    }

    pub(super) fn reslice(&mut self, list: &Val<'a>, low: Term, high: Term) -> Known<'a, Val<'a>> {
        if let Val::Scalar(text) = list {
            return Ok(Val::Scalar(self.terms().substring(*text, low, high)));
        }
        let slice = self.window(list)?;
        let offset = self.terms().add(slice.offset, low);
        let len = self.terms().binary(BinaryOp::Sub, true, high, low);
        Ok(Val::Slice(Slice { offset, len, ..slice }))
    }

    pub(super) fn make_list(&mut self, mut items: Vec<Val<'a>>, ty: TypeId) -> Known<'a, Val<'a>> {
        match self.kind(ty) {
            Kind::Array(_, length) if *length > MOST_ELEMENTS as u64 => Err(TOO_LARGE),
            Kind::Array(element, length) => {
                items.resize(*length as usize, self.zero(*element));
                Ok(Val::record(items))
            }
            _ => Ok(self.slice_of(items)),
        }
    }

    pub(super) fn make_slice(&mut self, len: Term, capacity: &Val<'a>, ty: TypeId) -> Known<'a, Val<'a>> {
        let size = |term| self.out.terms.position(term) as usize;
        let count =
            capacity.term().map(size).ok().filter(|count| *count <= MOST_ELEMENTS).unwrap_or(size(len));
        if count > MOST_ELEMENTS {
            return Ok(self.slice_over(Val::Unknown(TOO_LARGE), len));
        }
        let zero = self.zero(self.program().types.element(ty).ok_or(LOST)?);
        Ok(self.slice_over(Val::record(vec![zero; count]), len))
    }

    fn items_of(&mut self, list: &Val<'a>) -> Known<'a, Vec<Val<'a>>> {
        match list {
            Val::Scalar(text) => Ok(bytes_of(self.terms(), *text)),
            _ => self.items(list.slice()?),
        }
    }

    pub(super) fn append(&mut self, list: &Val<'a>, more: &Val<'a>, ty: TypeId) -> Known<'a, Val<'a>> {
        let (slice, added) = (list.slice()?, self.len(more)?);
        let len = self.terms().add(slice.len, added);
        let nothing_added = self.terms().equals_int(added, 0);
        let nil = self.terms().and(slice.nil, nothing_added);
        let fits = self
            .capacity(slice)
            .is_ok_and(|room| self.out.terms.position(len) <= self.out.terms.position(room));
        if fits {
            // Other slices of the same array see these writes.
            let start = self.out.terms.position(slice.offset) + self.out.terms.position(slice.len);
            self.write_items(&slice.base, start as usize, more, usize::MAX);
            return Ok(Val::Slice(Slice { nil, len, ..slice.clone() }));
        }
        let backing = self.joined(list, more, ty).unwrap_or_else(Val::Unknown);
        Ok(Val::Slice(Slice { nil, base: self.allocate(backing), offset: self.terms().word(0), len }))
    }

    fn joined(&mut self, list: &Val<'a>, more: &Val<'a>, ty: TypeId) -> Known<'a, Val<'a>> {
        if self.program().types.is_bytes(ty) {
            let (head, tail) = (self.text_of(list)?, self.text_of(more)?);
            return Ok(Val::Scalar(self.terms().concat(head, tail)));
        }
        let items = [self.items_of(list)?, self.items_of(more)?].concat();
        if items.len() > MOST_ELEMENTS { Err(TOO_LARGE) } else { Ok(Val::record(items)) }
    }

    fn write_items(&mut self, base: &Address, start: usize, source: &Val<'a>, most: usize) {
        match self.items_of(source) {
            Ok(items) => {
                for (at, item) in items.into_iter().take(most).enumerate() {
                    let path = [&base.path[..], &[start + at]].concat();
                    let _ = self.store(&Address { path, ..base.clone() }, item);
                }
            }
            Err(cause) if base.cell != 0 => self.lose(base, cause),
            Err(_) => {}
        }
    }

    pub(super) fn copy_elements(&mut self, into: &Val<'a>, source: &Val<'a>) -> Known<'a, Term> {
        let slice = into.slice()?;
        let (start, room) = (self.out.terms.position(slice.offset), self.out.terms.position(slice.len));
        self.write_items(&slice.base, start as usize, source, room as usize);
        let offered = self.len(source)?;
        let short = self.terms().binary(BinaryOp::Lt, true, offered, slice.len);
        Ok(self.terms().ite(short, offered, slice.len))
    }
}

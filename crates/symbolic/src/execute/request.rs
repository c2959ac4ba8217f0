//! Models an HTTP request or response: its fields, and the library calls that read its parts, give the parts
//! of its shape.
//!
//! Like every model here it only proposes. Whatever it gets wrong, the native trace corrects.

use std::ops::Range;

use ir::{Decoding, Fault, Kind, RequestPart, RequestShape, Role, TypeId};

use super::maps::Entry;
use super::value::{Cause, Held, Known, Target, Val};
use super::{DecisionKind, Machine};
use crate::term::{Sort, Term};

const UNREAD: Cause<'static> = Cause::Call("the HTTP request");

/// One that the case has built.
#[derive(Clone)]
pub struct Request<'a> {
    shape: &'a RequestShape,
    /// The value of its shape.
    parts: Val<'a>,
    /// The keys and the context that the code has given it since.
    assigned: Vec<(RequestPart, Vec<u8>, Val<'a>)>,
    /// The cells of the library's objects.
    cells: Range<usize>,
}

type Results<'a> = Known<'a, Vec<Val<'a>>>;

impl<'a> Request<'a> {
    fn part(&self, fields: &[ir::Field], wanted: RequestPart, name: Option<&[u8]>) -> Option<Val<'a>> {
        let is_named = |own: &[u8]| {
            name.is_none_or(|it| it == own || wanted == RequestPart::Header && it.eq_ignore_ascii_case(own))
        };
        if let Some((.., value)) = self.assigned.iter().rfind(|it| it.0 == wanted && is_named(&it.1)) {
            return Some(value.clone());
        }
        let is_wanted = |at: &usize| self.shape.parts[*at] == wanted && is_named(fields[*at].name.as_bytes());
        self.parts.item((0..fields.len()).find(is_wanted)?).ok().cloned()
    }
}

impl<'a> Machine<'a> {
    pub(super) fn make_request(&mut self, shape: &'a RequestShape, parts: Val<'a>) -> Val<'a> {
        let (at, first) = (self.requests.len(), self.cells.len());
        self.requests.push(Request { shape, parts, assigned: Vec::new(), cells: 0..0 });
        let request = self.request_field(at, shape.request, "");
        self.requests[at].cells = first..self.cells.len();
        request
    }

    /// Libraries leave alone the few fields of a request that are modelled.
    pub(super) fn is_request_cell(&self, cell: usize) -> bool {
        self.requests.iter().any(|request| request.cells.contains(&cell))
    }

    /// `path` names the fields on the way, each after a dot.
    fn request_field(&mut self, at: usize, ty: TypeId, path: &str) -> Val<'a> {
        let readers = &self.requests[at].shape.readers;
        let leads_on = |name: &str| name.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'));
        if let Some((_, part)) = readers.iter().find(|(name, _)| name == path) {
            return self.request_part(at, *part, None).unwrap_or(Val::Unknown(UNREAD));
        }
        match self.kind(ty) {
            Kind::Pointer(inner) if readers.iter().any(|(name, _)| leads_on(name)) => {
                let fields = self.program().types.fields(*inner).iter();
                let fields =
                    fields.map(|it| self.request_field(at, it.ty, &format!("{path}.{}", it.name))).collect();
                self.pointer_to(Val::record(fields))
            }
            _ => Val::Unknown(UNREAD),
        }
    }

    fn request_part(&self, at: usize, wanted: RequestPart, name: Option<&[u8]>) -> Option<Val<'a>> {
        let request = &self.requests[at];
        request.part(self.program().types.fields(request.shape.ty), wanted, name)
    }

    /// `None` if the call is not one that reads a request. The latest request comes first.
    pub(super) fn read_request(
        &mut self,
        callee: &'a str,
        args: &[Val<'a>],
        results: &[TypeId],
    ) -> Option<Results<'a>> {
        (0..self.requests.len()).rev().find_map(|at| {
            let shape = self.requests[at].shape;
            let mut decodings = shape.decodings.iter().filter(|it| it.callee == callee);
            decodings.find_map(|decoding| self.read_decoded(at, decoding, args)).or_else(|| {
                let mut readers = shape.readers.iter().filter(|(name, _)| name == callee);
                readers.find_map(|(_, part)| self.read_part(at, *part, args, results)).map(Ok)
            })
        })
    }

    /// The concrete worth of text, which may be in an interface.
    pub(super) fn name_in(&self, value: &Val<'a>) -> Option<Vec<u8>> {
        match value {
            Val::Scalar(term) if self.out.terms.sort(*term) == Sort::Text => {
                Some(self.out.terms.value(*term).as_text().to_vec())
            }
            Val::Interface(interface) => match &*interface.held {
                Held::Typed(_, held) => self.name_in(held),
                _ => None,
            },
            _ => None,
        }
    }

    fn read_part(
        &mut self,
        at: usize,
        part: RequestPart,
        args: &[Val<'a>],
        results: &[TypeId],
    ) -> Option<Vec<Val<'a>>> {
        match (part, args) {
            (RequestPart::Context, [_]) => self.request_part(at, part, None).map(|context| vec![context]),
            (RequestPart::Context, [request, context]) => {
                self.requests[at].assigned.push((part, Vec::new(), context.clone()));
                Some(vec![request.clone()])
            }
            (RequestPart::Key, [_, key, value]) => {
                let name = self.name_in(key)?;
                self.requests[at].assigned.push((part, name, value.clone()));
                Some(Vec::new())
            }
            (RequestPart::Key, [_, key]) => {
                let value = self.request_part(at, part, Some(&self.name_in(key)?))?;
                self.key_results(&value, results).ok()
            }
            (_, [_]) => Some(vec![self.parts_by_name(at, part)]),
            (_, [_, key, rest @ ..]) => {
                let named = self.request_part(at, part, Some(&self.name_in(key)?));
                let text = named.or_else(|| self.other_part(at, part, key))?.term().ok()?;
                Some(self.text_results(text, rest.first(), results))
            }
            _ => None,
        }
    }

    /// For a name that the code does not spell out.
    fn other_part(&mut self, at: usize, part: RequestPart, name: &Val<'a>) -> Option<Val<'a>> {
        let others = match part {
            RequestPart::Header => RequestPart::OtherHeaders,
            RequestPart::Query => RequestPart::OtherQuery,
            _ => return None,
        };
        let (shape, types) = (self.requests[at].shape, &self.program().types);
        let field = &types.fields(shape.ty)[shape.parts.iter().position(|it| *it == others)?];
        let map = self.request_part(at, others, None)?;
        self.map_get(&map, name, types.element(field.ty)?).ok()?.into_iter().next()
    }

    fn parts_by_name(&mut self, at: usize, wanted: RequestPart) -> Val<'a> {
        let Request { shape, parts, .. } = self.requests[at].clone();
        let fields = shape.parts.iter().zip(self.program().types.fields(shape.ty)).enumerate();
        let entries = fields.filter(|(_, (part, _))| **part == wanted).filter_map(|(index, (_, field))| {
            let (key, present) = (self.terms().text(field.name.as_bytes()), self.terms().bool(true));
            Some(Entry { key: Val::Scalar(key), value: parts.item(index).ok()?.clone(), present })
        });
        let entries = entries.collect();
        self.make_map(entries, None)
    }

    /// What a call gives for a key: the value as it is or as one type, and perhaps whether there is one.
    fn key_results(&mut self, value: &Val<'a>, results: &[TypeId]) -> Results<'a> {
        let absent = self.is_nil(value)?;
        let present = self.terms().not(absent);
        match results {
            [_, _] => Ok(vec![value.clone(), Val::Scalar(present)]),
            [ty] if *self.kind(*ty) != Kind::Interface => Ok(vec![self.unbox(value.interface()?, *ty)?]),
            _ => {
                // The library panics if there is none.
                let passed = self.holds(present);
                self.decide(present, DecisionKind::Check { fault: Fault::Refused, passed });
                Ok(vec![value.clone()])
            }
        }
    }

    /// What a call gives for text that is missing if it is empty, going by the types of its results.
    pub(super) fn text_results(
        &mut self,
        text: Term,
        fallback: Option<&Val<'a>>,
        results: &[TypeId],
    ) -> Vec<Val<'a>> {
        let (types, empty) = (&self.program().types, self.terms().text(b""));
        let (absent, value) = (self.terms().equal(text, empty), Val::Scalar(text));
        let result = |ty: &TypeId| match (types.kind(*ty), fallback) {
            (Kind::Text, Some(fallback)) => self.select(absent, fallback, &value),
            (Kind::Text, None) => value.clone(),
            (Kind::Bool, _) => Val::Scalar(self.terms().not(absent)),
            _ if types[*ty].role == Some(Role::Error) => self.error_if(absent),
            // A cookie.
            (Kind::Pointer(inner), _) => {
                let field =
                    |it: &ir::Field| if it.name == "Value" { value.clone() } else { Val::Unknown(UNREAD) };
                let cell = self.allocate(Val::record(types.fields(*inner).iter().map(field).collect()));
                Val::Reference { nil: absent, to: Target::Cell(cell) }
            }
            _ => Val::Unknown(UNREAD),
        };
        results.iter().map(result).collect()
    }

    fn error_if(&mut self, fails: Term) -> Val<'a> {
        let (error, nil) = (self.something(UNREAD), self.nil_interface());
        self.select(fails, &error, &nil)
    }

    /// Fills the variable that an argument points to, if it has the type that the part was made for.
    fn read_decoded(&mut self, at: usize, decoding: &'a Decoding, args: &[Val<'a>]) -> Option<Results<'a>> {
        let types = &self.program().types;
        let pointer = args.iter().find_map(|arg| match &*arg.interface().ok()?.held {
            Held::Typed(ty, pointer) if self.resolve(types.element(*ty)?) == decoding.target => Some(pointer),
            _ => None,
        })?;
        let Request { shape, parts, .. } = self.requests[at].clone();
        let (given, from) = (parts.item(decoding.field).ok()?, types.fields(shape.ty)[decoding.field].ty);
        let old = self.deref(pointer);
        let Kind::Pointer(document) = types.kind(from) else {
            let value = self.decoded(given, from, decoding.target, Some(&old));
            self.store(pointer.address().ok()?, value).ok()?;
            // Whether it failed is left to the trace.
            return Some(Err(Cause::Call(&decoding.callee)));
        };
        let text = self.request_part(at, RequestPart::Body, None).and_then(|body| self.name_in(&body));
        if text.is_some_and(|text| !text.is_empty()) {
            return None;
        }
        if given.address().is_ok() {
            let given = self.deref(given);
            let value = self.decoded(&given, *document, decoding.target, Some(&old));
            self.store(pointer.address().ok()?, value).ok()?;
        }
        let is_missing = self.is_nil(given).ok()?;
        Some(Ok(vec![self.error_if(is_missing)]))
    }

    /// A value of a shape's type, as the type that it is decoded into. What the shape lacks stays as in `old`.
    fn decoded(&mut self, value: &Val<'a>, from: TypeId, to: TypeId, old: Option<&Val<'a>>) -> Val<'a> {
        match (value, self.kind(from), self.kind(to)) {
            _ if self.program().types[from].key == RequestShape::RAW_JSON => Val::Unknown(UNREAD),
            (Val::Reference { to: Target::Cell(_), nil }, Kind::Pointer(from), Kind::Pointer(to)) => {
                let inner = self.deref(value);
                let inner = self.decoded(&inner, *from, *to, None);
                Val::Reference { nil: *nil, to: Target::Cell(self.allocate(inner)) }
            }
            (Val::Reference { to: Target::Nothing, .. }, ..) => value.clone(),
            (Val::Record(_), Kind::Struct(given), Kind::Struct(fields)) => {
                let field = |(index, field): (usize, &'a ir::Field)| {
                    let position = |name: &str| given.iter().position(|it| it.name == name);
                    let at = position(field.json_name()).or_else(|| position(&field.name));
                    let old = old.and_then(|old| old.item(index).ok());
                    match at.map(|at| (value.item(at), given[at].ty)) {
                        Some((Ok(item), ty)) => self.decoded(item, ty, field.ty, old),
                        _ if field.embedded => self.decoded(value, from, field.ty, old),
                        _ => old.cloned().unwrap_or_else(|| self.zero(field.ty)),
                    }
                };
                Val::record(fields.iter().enumerate().map(field).collect())
            }
            (Val::Slice(slice), Kind::Slice(from), Kind::Slice(to)) => {
                let Ok(Val::Record(items)) = self.load(&slice.base) else { return Val::Unknown(UNREAD) };
                let items = items.iter().map(|item| self.decoded(item, *from, *to, None)).collect();
                Val::Slice(super::value::Slice { base: self.allocate(Val::record(items)), ..slice.clone() })
            }
            (_, Kind::Map(_, from), Kind::Map(_, to)) if self.kind(*from) == self.kind(*to) => value.clone(),
            (Val::Scalar(_), from, to) if from == to => value.clone(),
            _ => Val::Unknown(UNREAD),
        }
    }
}

//! Models an HTTP request: its fields, and the library calls that read its parts, give the parts of its shape.
//!
//! Like every model here it only proposes. Whatever it gets wrong, the native trace corrects.

use ir::{Kind, RequestPart, RequestShape, TypeId};

use super::Machine;
use super::value::{Cause, Held, Known, Target, Val};

const UNREAD: Cause<'static> = Cause::Call("the HTTP request");

/// The latest request that the case has built, and the value of its shape.
pub type Request<'a> = (&'a RequestShape, Val<'a>);

impl<'a> Machine<'a> {
    pub(super) fn make_request(&mut self, shape: &'a RequestShape, parts: Val<'a>) -> Val<'a> {
        self.request = Some((shape, parts));
        self.request_field(shape, shape.request, "")
    }

    /// `path` names the fields on the way, each after a dot.
    fn request_field(&mut self, shape: &'a RequestShape, ty: TypeId, path: &str) -> Val<'a> {
        let leads_on = |name: &str| name.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'));
        if let Some((_, part)) = shape.readers.iter().find(|(name, _)| name == path) {
            return self.request_part(*part, None).map_or(Val::Unknown(UNREAD), |(value, _)| value);
        }
        match self.kind(ty) {
            Kind::Pointer(inner) if shape.readers.iter().any(|(name, _)| leads_on(name)) => {
                let fields = self.program().types.fields(*inner).iter();
                let fields = fields
                    .map(|it| self.request_field(shape, it.ty, &format!("{path}.{}", it.name)))
                    .collect();
                self.pointer_to(Val::record(fields))
            }
            _ => Val::Unknown(UNREAD),
        }
    }

    fn request_part(&self, wanted: RequestPart, name: Option<&[u8]>) -> Option<(Val<'a>, TypeId)> {
        let (shape, parts) = self.request.as_ref()?;
        let fields = self.program().types.fields(shape.ty);
        let is_wanted = |at: &usize| {
            shape.parts[*at] == wanted
                && name.is_none_or(|it| fields[*at].name.as_bytes().eq_ignore_ascii_case(it))
        };
        let at = (0..fields.len()).find(is_wanted)?;
        Some((parts.item(at).ok()?.clone(), fields[at].ty))
    }

    /// `None` if the call is not one that reads the request.
    pub(super) fn read_request(
        &mut self,
        callee: &'a str,
        args: &[Val<'a>],
    ) -> Option<Known<'a, Vec<Val<'a>>>> {
        let (shape, last) = (self.request.as_ref()?.0, args.last()?);
        shape.readers.iter().filter(|(name, _)| name == callee).find_map(|(_, part)| match (part, last) {
            (RequestPart::Json, Val::Interface(target)) => {
                let Held::Typed(ty, pointer) = &*target.held else { return None };
                let (body, from) = self.request_part(RequestPart::Json, None)?;
                let decoded = self.decoded(&body, from, *ty);
                let value = self.load(decoded.address().ok()?).ok()?;
                self.store(pointer.address().ok()?, value).ok()?;
                // Whether it failed is left to the trace.
                Some(Err(Cause::Call(callee)))
            }
            (_, Val::Scalar(name)) => {
                let name = self.out.terms.value(*name).as_text().to_vec();
                Some(Ok(vec![self.request_part(*part, Some(&name))?.0]))
            }
            _ => None,
        })
    }

    /// A value of a shape's type, as the type that it is decoded into.
    fn decoded(&mut self, value: &Val<'a>, from: TypeId, to: TypeId) -> Val<'a> {
        match (value, self.kind(from), self.kind(to)) {
            _ if self.program().types[from].key == RequestShape::RAW_JSON => Val::Unknown(UNREAD),
            (Val::Reference { to: Target::Cell(_), nil }, Kind::Pointer(from), Kind::Pointer(to)) => {
                let inner = self.deref(value);
                let inner = self.decoded(&inner, *from, *to);
                Val::Reference { nil: *nil, to: Target::Cell(self.allocate(inner)) }
            }
            (Val::Reference { to: Target::Nothing, .. }, ..) => value.clone(),
            (Val::Record(_), Kind::Struct(given), Kind::Struct(fields)) => {
                let field = |field: &'a ir::Field| {
                    let name = if field.json_name().is_empty() { &field.name } else { field.json_name() };
                    match given.iter().position(|it| it.name == name).map(|at| (value.item(at), given[at].ty))
                    {
                        Some((Ok(item), ty)) => self.decoded(item, ty, field.ty),
                        _ if field.embedded => self.decoded(value, from, field.ty),
                        _ => self.zero(field.ty),
                    }
                };
                Val::record(fields.iter().map(field).collect())
            }
            (Val::Slice(slice), Kind::Slice(from), Kind::Slice(to)) => {
                let Ok(Val::Record(items)) = self.load(&slice.base) else { return Val::Unknown(UNREAD) };
                let items = items.iter().map(|item| self.decoded(item, *from, *to)).collect();
                Val::Slice(super::value::Slice { base: self.allocate(Val::record(items)), ..slice.clone() })
            }
            (_, Kind::Map(_, from), Kind::Map(_, to)) if self.kind(*from) == self.kind(*to) => value.clone(),
            (Val::Scalar(_), from, to) if from == to => value.clone(),
            _ => Val::Unknown(UNREAD),
        }
    }
}

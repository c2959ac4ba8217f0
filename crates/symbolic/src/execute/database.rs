//! Models the calls of a database library, so that a script's rows and errors are inputs like any other.
//!
//! Like every model here it only proposes. Whatever it gets wrong, the native trace corrects.

use std::rc::Rc;

use api::Place;
use ir::{
    BinaryOp, Database, DatabaseAction as Action, DatabaseCall, IfMissing, Kind, Role, RowShape, TypeId,
};

use super::Machine;
use super::calls::Bound;
use super::control::Flow;
use super::value::{Cause, Held, Known, LOST, Slice, Target, Val};
use crate::term::{Sort, Term};

/// What the calls so far have left behind.
#[derive(Default)]
pub struct Session<'a> {
    /// The script that was used last. Handles that are derived from it do not lead back to it.
    script: Option<(Rc<Place>, TypeId)>,
    cursors: Vec<Cursor<'a>>,
    changed: Option<Term>,
}

#[derive(Clone)]
struct Cursor<'a> {
    /// The cell that the code's pointer leads to.
    cell: usize,
    shape: &'a RowShape,
    answer: Vec<Val<'a>>,
    missing: Val<'a>,
    /// How often it has been moved.
    moves: usize,
}

/// What a call comes to: its error, and how many rows it read or changed.
type Outcome<'a> = Known<'a, (Val<'a>, Option<Term>)>;

impl<'a> Machine<'a> {
    /// `None` if this is not a call that has a model, or no script is in use.
    pub(super) fn query(&mut self, bound: &Bound<'a>) -> Flow<'a, Option<Vec<Val<'a>>>> {
        let (here, database) = (self.here, &self.program().database);
        let Some(call) = database.calls.get(&(here.function, here.block, here.instruction)) else {
            return Ok(None);
        };
        let args: Vec<_> =
            bound.subject.iter().map(|it| &it.0).chain(&bound.args).map(unboxed).cloned().collect();
        self.session.script = args.iter().find_map(|arg| self.script_in(arg)).or(self.session.script.take());
        let is_own = matches!(bound.callee, ir::Callee::Function(..));
        if self.session.script.is_none() || is_own || call.action == Action::Other {
            return Ok(None);
        }
        let (nil, mut flag) = (self.nil_interface(), None);
        let earlier = args.first().zip(bound.arg_types.first()).and_then(|(it, ty)| self.error_of(it, *ty));
        let mut handle = None;
        let outcome = match call.action {
            Action::Read(at, if_missing) => {
                let at = at - usize::from(bound.subject.is_some());
                match bound.args.get(at).and_then(|it| typed(it, bound.arg_types[at])) {
                    Some(destination) => self.read(call, destination, if_missing)?,
                    None => Err(LOST),
                }
            }
            Action::Open => self.open(call, &mut handle)?,
            Action::Next | Action::Scan | Action::Stopped => self.use_cursor(call, &args, bound, &mut flag),
            Action::Write => self.write()?,
            Action::Changed => Ok((nil.clone(), self.session.changed)),
            Action::Ask(question) => self.ask(question)?.map(|answer| (answer[0].clone(), None)),
            Action::Transact => self.transact(&args)?,
            Action::IsMissing => {
                let (error, missing) = (earlier.clone().or(args.first().cloned()), self.missing(call));
                flag = error.and_then(|error| self.error_is(&error, &missing).ok());
                Ok((nil.clone(), None))
            }
            Action::Refine | Action::Other => Ok((nil.clone(), None)),
        };
        let Ok((error, count)) = outcome else { return Ok(None) };
        let error = self.first_error(&earlier.unwrap_or(nil), &error);
        let unknown = Cause::Call(&call.name);
        let result = |ty: &TypeId| match self.kind(*ty) {
            _ if self.program().types[*ty].role == Some(Role::Error) => error.clone(),
            Kind::Bool => flag.map_or(Val::Unknown(unknown), Val::Scalar),
            Kind::Int { .. } => count.map_or(Val::Unknown(unknown), Val::Scalar),
            Kind::Pointer(_) if handle.is_some() => handle.take().unwrap_or(Val::Unknown(unknown)),
            Kind::Pointer(inner) => {
                let field = |field: &ir::Field| match (&*field.name, count) {
                    ("Error", _) => error.clone(),
                    ("RowsAffected", Some(count)) => Val::Scalar(count),
                    _ => Val::Unknown(unknown),
                };
                self.pointer_to(Val::record(self.program().types.fields(*inner).iter().map(field).collect()))
            }
            _ => Val::Unknown(unknown),
        };
        Ok(Some(bound.result_types.iter().map(result).collect()))
    }

    fn script_in(&self, value: &Val<'a>) -> Option<(Rc<Place>, TypeId)> {
        let Val::Reference { to: Target::Fake(place, ty), .. } = value else { return None };
        self.program().database.handles.contains(ty).then(|| (place.clone(), *ty))
    }

    /// Notes a script as it is built, since a handle may be taken out of it in ways that are not followed.
    pub(super) fn note_script(&mut self, value: &Val<'a>) {
        self.session.script = self.session.script.take().or_else(|| self.script_in(value));
    }

    /// The error that a derived handle carries on to the next call.
    fn error_of(&mut self, handle: &Val<'a>, ty: TypeId) -> Option<Val<'a>> {
        let types = &self.program().types;
        let inner = types.element(ty).filter(|_| self.program().database.handles.contains(&ty))?;
        let at = types.fields(inner).iter().position(|field| field.name == "Error")?;
        self.deref(handle).item(at).ok().filter(|it| it.interface().is_ok()).cloned()
    }

    fn ask(&mut self, question: &'a str) -> Flow<'a, Known<'a, Vec<Val<'a>>>> {
        let Some((place, ty)) = self.session.script.clone() else { return Ok(Err(LOST)) };
        Ok(self
            .answer(&place, ty, question, &[])?
            .and_then(|it| if it.is_empty() { Err(LOST) } else { Ok(it) }))
    }

    fn first_error(&mut self, first: &Val<'a>, second: &Val<'a>) -> Val<'a> {
        match self.is_nil(first) {
            Ok(succeeded) => self.select(succeeded, second, first),
            Err(cause) => Val::Unknown(cause),
        }
    }

    fn missing(&mut self, call: &DatabaseCall) -> Val<'a> {
        match call.missing {
            Some(global) => self.global_as(global, self.program()[global].ty),
            None => {
                let nil = self.nil_interface();
                self.new_error(Val::Unknown(LOST), nil)
            }
        }
    }

    fn write(&mut self) -> Flow<'a, Outcome<'a>> {
        Ok(self.ask(Database::EXEC)?.and_then(|answer| {
            let (none, more) = (answer[1].item(0)?.term()?, answer[1].item(1)?.term()?);
            let succeeded = self.is_nil(&answer[0])?;
            let terms = self.terms();
            let (more, zero) = (terms.convert(more, false, Sort::Bits(64)), terms.word(0));
            let some = terms.with_int(BinaryOp::Add, more, 1);
            let count = terms.ite(none, zero, some);
            let count = terms.ite(succeeded, count, zero);
            self.session.changed = Some(count);
            Ok((answer[0].clone(), Some(count)))
        }))
    }

    fn transact(&mut self, args: &[Val<'a>]) -> Flow<'a, Outcome<'a>> {
        let (Ok(begun), [handle, function, ..]) = (self.ask(Database::BEGIN)?, args) else {
            return Ok(Err(LOST));
        };
        let Ok(has_begun) = self.is_nil(&begun[0]) else { return Ok(Err(LOST)) };
        if !self.holds(has_begun) {
            return Ok(Ok((begun[0].clone(), None)));
        }
        self.decide(has_begun, super::DecisionKind::Pin);
        let results = self.call_value(function, vec![handle.clone()])?;
        let error = results.and_then(|it| it.first().cloned().ok_or(LOST)).unwrap_or_else(Val::Unknown);
        Ok(self.ask(Database::COMMIT)?.map(|committed| (self.first_error(&error, &committed[0]), None)))
    }

    /// Whether a query succeeded and has more than so many rows.
    fn has_row(&mut self, answer: &[Val<'a>], index: usize) -> Known<'a, Term> {
        let (succeeded, rows) = (self.is_nil(&answer[0])?, answer[1].slice()?.len);
        let has_more = self.terms().with_int(BinaryOp::Gt, rows, index as i64);
        Ok(self.terms().and(succeeded, has_more))
    }

    fn read(
        &mut self,
        call: &'a DatabaseCall,
        into: (Val<'a>, TypeId),
        if_missing: IfMissing,
    ) -> Flow<'a, Outcome<'a>> {
        let ((pointer, ty), types) = (into, &self.program().types);
        let ty = self.resolve(types.element(ty).unwrap_or(ty));
        let item =
            types.element(ty).filter(|_| matches!(types.kind(ty), Kind::Slice(_)) && !types.is_bytes(ty));
        let target = self.resolve(self.pointee(self.resolve(item.unwrap_or(ty))));
        let mut shapes = call.shapes.iter().map(|index| &self.program().database.shapes[*index]);
        let Some(shape) = shapes.find(|shape| shape.target.is_none_or(|it| it == target)) else {
            return Ok(Err(LOST));
        };
        let Ok(answer) = self.ask(&shape.question)? else { return Ok(Err(LOST)) };
        let Ok(found) = self.has_row(&answer, 0) else { return Ok(Err(LOST)) };
        let otherwise = match if_missing {
            IfMissing::Inserts if !self.holds(found) => self.write()?.map(|outcome| outcome.0),
            IfMissing::Fails if item.is_none() => Ok(self.missing(call)),
            _ => Ok(self.nil_interface()),
        };
        let mut finish = || {
            let (rows, old) = (answer[1].slice()?.clone(), self.deref(&pointer));
            let given = self.items(&rows)?;
            let new = match item {
                Some(item) => {
                    let zero = self.zero(self.pointee(self.resolve(item)));
                    let items = given.iter().map(|row| self.filled(zero.clone(), item, shape, row)).collect();
                    let nil = self.terms().bool(false);
                    Val::Slice(Slice { base: self.allocate(Val::record(items)), nil, ..rows.clone() })
                }
                None => {
                    let row = given.first().cloned().unwrap_or_else(|| self.zero(shape.row));
                    let held = if old.address().is_ok() { self.deref(&old) } else { old.clone() };
                    let new = self.filled(held, ty, shape, &row);
                    if if_missing == IfMissing::Inserts { new } else { self.select(found, &new, &old) }
                }
            };
            self.store(pointer.address()?, new)?;
            let nil = self.nil_interface();
            let error = self.select(found, &nil, &otherwise.clone()?);
            Ok((self.first_error(&answer[0], &error), Some(rows.len)))
        };
        Ok(finish())
    }

    fn pointee(&self, ty: TypeId) -> TypeId {
        if let Kind::Pointer(inner) = self.kind(ty) { *inner } else { ty }
    }

    /// A value of the type with a row's columns in it. `old` is the struct that it is, or points to.
    fn filled(&mut self, mut old: Val<'a>, ty: TypeId, shape: &'a RowShape, row: &Val<'a>) -> Val<'a> {
        let Some(target) = shape.target else { return self.column(shape, row, 0, ty) };
        if !matches!(old, Val::Record(_)) {
            old = self.zero(target);
        }
        let address = self.allocate(old);
        for (index, column) in shape.columns.iter().enumerate() {
            let field = |ty, step: &u32| self.program().types.fields(ty).get(*step as usize).map(|it| it.ty);
            if let Some(field) = column.path.iter().try_fold(target, field) {
                let (value, mut place) = (self.column(shape, row, index, field), address.clone());
                place.path.extend(column.path.iter().map(|step| *step as usize));
                let _ = self.store(&place, value);
            }
        }
        let pointer = self.reference(Target::Cell(address));
        if matches!(self.kind(ty), Kind::Pointer(_)) { pointer } else { self.deref(&pointer) }
    }

    /// One column of a row, as a variable of this type gets it.
    fn column(&mut self, shape: &'a RowShape, row: &Val<'a>, index: usize, ty: TypeId) -> Val<'a> {
        let (Some(field), Ok(value)) = (self.program().types.fields(shape.row).get(index), row.item(index))
        else {
            return Val::Unknown(LOST);
        };
        match (value, self.kind(field.ty), self.kind(ty)) {
            // No row has the id 0.
            (Val::Scalar(id), Kind::Int { .. }, _) if shape.columns[index].name == "id" => {
                let terms = self.terms();
                let (is_zero, one) = (terms.equals_int(*id, 0), terms.int(1, terms.sort(*id)));
                Val::Scalar(terms.ite(is_zero, one, *id))
            }
            _ if field.ty == ty => value.clone(),
            (Val::Reference { nil, .. }, Kind::Pointer(inner), Kind::Struct(parts))
                if parts[0].ty == *inner =>
            {
                let held = if value.address().is_ok() { self.deref(value) } else { self.zero(*inner) };
                Val::record(vec![held, Val::Scalar(self.terms().not(*nil))])
            }
            _ => Val::Unknown(Cause::Construct("a type that scans itself")),
        }
    }

    fn open(&mut self, call: &'a DatabaseCall, pointer: &mut Option<Val<'a>>) -> Flow<'a, Outcome<'a>> {
        let Some(shape) = call.shapes.first().map(|index| &self.program().database.shapes[*index]) else {
            self.session.cursors.clear();
            return Ok(self.ask(Database::QUERY)?.map(|answer| (answer[0].clone(), None)));
        };
        Ok(self.ask(&shape.question)?.map(|answer| {
            let (address, missing) =
                (self.allocate(Val::Unknown(Cause::Call(&call.name))), self.missing(call));
            let error = answer[0].clone();
            self.session.cursors.push(Cursor { cell: address.cell, shape, answer, missing, moves: 0 });
            *pointer = Some(self.reference(Target::Cell(address)));
            (error, None)
        }))
    }

    fn use_cursor(
        &mut self,
        call: &DatabaseCall,
        args: &[Val<'a>],
        bound: &Bound<'a>,
        flag: &mut Option<Term>,
    ) -> Outcome<'a> {
        let cursors = &self.session.cursors;
        let is_given = |it: &Cursor| args.iter().any(|arg| arg.address().is_ok_and(|at| at.cell == it.cell));
        let at = cursors.iter().rposition(is_given).or(cursors.len().checked_sub(1)).ok_or(LOST)?;
        let (Cursor { shape, answer, missing, moves, .. }, nil) = (cursors[at].clone(), self.nil_interface());
        let [error, rows, garbled, interruption] = &answer[..] else { return Err(LOST) };
        if call.action == Action::Stopped {
            return Ok((self.first_error(error, interruption), None));
        }
        if call.action == Action::Next {
            self.session.cursors[at].moves += 1;
            let is_whole = self.is_nil(interruption)?;
            let (usual, fewer) = (self.has_row(&answer, moves)?, self.has_row(&answer, moves + 1)?);
            *flag = Some(self.terms().ite(is_whole, usual, fewer));
            return Ok((nil, None));
        }
        let index = moves.saturating_sub(1);
        let (found, given) = (self.has_row(&answer, index)?, self.items(rows.slice()?)?);
        let (last, ty) = bound.args.last().zip(bound.arg_types.last()).ok_or(LOST)?;
        let destinations = if let Val::Slice(all) = last { self.items(all)? } else { vec![last.clone()] };
        for (column, destination) in destinations.iter().enumerate() {
            let (Some((pointer, ty)), Some(row)) = (typed(destination, *ty), given.get(index)) else {
                continue;
            };
            let (ty, old) = (self.pointee(ty), self.deref(&pointer));
            let value = match shape.target {
                Some(_) => self.filled(old, ty, shape, row),
                None => self.column(shape, row, column, ty),
            };
            let _ = pointer.address().map(|address| self.store(address, value));
        }
        let unreadable = self.new_error(Val::Unknown(LOST), nil.clone());
        let scanned = self.select(found, &nil, &missing);
        let scanned = if index == 0 { self.select(garbled.term()?, &unreadable, &scanned) } else { scanned };
        Ok((self.first_error(error, &scanned), None))
    }
}

fn unboxed<'v, 'a>(value: &'v Val<'a>) -> &'v Val<'a> {
    match value.interface().map(|it| &*it.held) {
        Ok(Held::Typed(_, held @ Val::Reference { .. })) => held,
        _ => value,
    }
}

/// A pointer with its type, out of any interface that holds it.
fn typed<'a>(value: &Val<'a>, ty: TypeId) -> Option<(Val<'a>, TypeId)> {
    match value.interface().map(|it| &*it.held) {
        Ok(Held::Typed(ty, pointer)) => Some((pointer.clone(), *ty)),
        Ok(_) => None,
        Err(_) => Some((value.clone(), ty)),
    }
}

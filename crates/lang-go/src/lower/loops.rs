//! `for` statements, and ranges over everything but iterator functions.

use ir::{BinaryOp, Const, Intrinsic, Kind, Op, Operand, SiteKind, Terminator};

use super::call::intrinsic_call;
use super::condition::starts_with_site;
use super::context::{Lowerer, zero};
use super::frame::Enclosing;
use super::place::Place;
use super::tree::{Assignment, Body, Expr, ExprKind, For, Operator, Stmt, StmtKind, Variable};
use crate::facts::Range;

/// From this version on, each round of a loop has its own variables.
const OWN_VARIABLES_VERSION: u32 = 22;

/// What a loop with a counter takes its values from.
enum Source<'a> {
    Count,
    Text(Operand),
    Slice(Operand),
    Array(Place<'a>),
    Map { map: Operand, keys: Operand },
}

impl<'a> Lowerer<'a> {
    pub fn for_statement(&mut self, statement: &'a For<'a>, label: Option<&'a str>) {
        self.header_statement(&statement.init);
        let [head, body, next, after] = [(); 4].map(|()| self.frame.body.block());
        self.frame.body.start(head);
        if let Some(condition) = &statement.condition {
            self.condition(condition, body, after);
        }
        if !statement.condition.as_ref().is_some_and(starts_with_site) {
            self.probes.tick(statement.body.range.0);
        }
        self.frame.body.start(body);
        self.enclosed(&statement.body.statements, Enclosing { label, after, next: Some(next) });
        self.frame.body.start(next);
        if let Some(Stmt { kind: StmtKind::Assign(assignments), .. }) = &statement.init
            && self.has_own_variables()
        {
            assignments.iter().flat_map(declared).for_each(|variable| self.renew(variable));
        }
        self.header_statement(&statement.post);
        self.frame.body.jump(head);
        self.frame.body.start(after);
    }

    fn has_own_variables(&self) -> bool {
        self.file.facts.language_version >= OWN_VARIABLES_VERSION
    }

    pub fn range_statement(
        &mut self,
        range: Range,
        header: &'a Assignment<'a>,
        body: &'a Body<'a>,
        label: Option<&'a str>,
    ) {
        let (subject, head) = (&header.values[0], (range.0, body.range.0));
        let ty = self.static_type(subject);
        if !self.has_own_variables() {
            declared(header).for_each(|variable| self.declare(variable, zero(variable.ty)));
        }
        self.at(head, |this| {
            match this.kind(ty) {
                Kind::Function(_) => this.range_over_iterator(range, header, body, label),
                Kind::Channel { .. } => this.range_over_channel(head, header, body, label),
                _ => this.range_with_counter(head, header, body, label),
            }
            let text = format!("after range {}", this.file.quote(subject.range));
            let site = this.site(SiteKind::LoopExit, head, text);
            this.effect(Op::Mark(site));
            this.probes.insert(range.1, format!("; {}", this.probes.mark(site)));
        });
    }

    /// Assigns one round's values, then lowers the body.
    pub fn round(
        &mut self,
        head: Range,
        header: &'a Assignment<'a>,
        values: Vec<Operand>,
        body: &'a Body<'a>,
        enclosing: Enclosing<'a>,
    ) {
        self.hoist(&header.targets);
        let places = self.targets(header);
        self.store_all(places, values);
        let text = format!("range {}", self.file.quote(header.values[0].range));
        self.mark(SiteKind::LoopBody, head, text, body.range.0);
        self.enclosed(&body.statements, enclosing);
    }

    fn range_over_channel(
        &mut self,
        head: Range,
        header: &'a Assignment<'a>,
        body: &'a Body<'a>,
        label: Option<&'a str>,
    ) {
        let channel = self.full_value(&header.values[0]);
        let channel = self.snapshot(channel);
        let [next, then, after] = [(); 3].map(|()| self.frame.body.block());
        self.frame.body.start(next);
        let [value, condition] = self.receive(channel);
        self.frame.body.end(Terminator::Branch { condition, site: None, then, otherwise: after });
        self.frame.body.start(then);
        self.round(head, header, vec![value], body, Enclosing { label, after, next: Some(next) });
        self.frame.body.jump(next);
        self.frame.body.start(after);
    }

    fn range_with_counter(
        &mut self,
        head: Range,
        header: &'a Assignment<'a>,
        body: &'a Body<'a>,
        label: Option<&'a str>,
    ) {
        let wants_element = header.targets.get(1).is_some_and(|target| !target.is_blank());
        let (source, limit) = self.range_source(&header.values[0], header.targets.len() > 1);
        let ty = self.type_of(&limit);
        let start = self.constant(&Const::Int(0), ty);
        let counter = self.frame.define(Op::Copy(start), ty);
        let index = Operand::Local(counter);
        let [test, then, next, after] = [(); 4].map(|()| self.frame.body.block());
        self.frame.body.start(test);
        let condition = self.binary(BinaryOp::Lt, &index, &limit);
        self.frame.body.end(Terminator::Branch { condition, site: None, then, otherwise: after });

        self.frame.body.start(then);
        let mut step = self.constant(&Const::Int(1), ty);
        let mut values = vec![index.clone()];
        match source {
            Source::Text(text) => {
                let rest = self.emit(Op::Slice(text.clone(), index.clone(), limit), self.type_of(&text));
                let decode = intrinsic_call(Intrinsic::DecodeChar, "range", vec![rest]);
                let [character, width] = self.emit_pair(decode, self.basic.rune, self.basic.int);
                values.push(character);
                step = width;
            }
            Source::Slice(slice) if wants_element => values.push(self.element_at(slice, &index)),
            Source::Array(array) if wants_element => {
                values.push(self.load(&Place::ArrayElement(Box::new(array), index.clone())));
            }
            Source::Map { map, keys } => {
                values = vec![self.element_at(keys, &index)];
                let entry = Place::MapEntry(map, values[0].clone());
                values.extend(wants_element.then(|| self.load(&entry)));
            }
            _ => {}
        }
        self.round(head, header, values, body, Enclosing { label, after, next: Some(next) });
        self.frame.body.start(next);
        let advanced = self.arithmetic(Operator::Plain(BinaryOp::Add), index, step);
        if !matches!(advanced, Operand::Local(sum) if self.frame.body.retarget(sum, counter)) {
            self.set(counter, Op::Copy(advanced));
        }
        self.frame.body.jump(test);
        self.frame.body.start(after);
    }

    /// Also gives the counter's limit.
    fn range_source(&mut self, subject: &'a Expr<'a>, has_two_targets: bool) -> (Source<'a>, Operand) {
        let ty = self.static_type(subject);
        let array = if matches!(self.kind(ty), Kind::Pointer(_)) { self.element(ty) } else { ty };
        let waiting = self.frame.hoisted.len();
        self.hoist([subject]);
        // Where only an array's length is needed, and no call gives the array, it is not evaluated.
        if matches!(self.kind(array), Kind::Array(..))
            && !has_two_targets
            && self.frame.hoisted.len() == waiting
        {
            return (Source::Count, self.len(&zero(array)));
        }
        let value = self.core_value(subject);
        let value = self.snapshot(value);
        match *self.kind(ty) {
            Kind::Text => (Source::Text(value.clone()), self.len(&value)),
            Kind::Slice(_) => (Source::Slice(value.clone()), self.len(&value)),
            Kind::Array(..) => (Source::Array(Place::Value(value)), self.len(&zero(array))),
            Kind::Pointer(_) => (Source::Array(Place::Pointee(value)), self.len(&zero(array))),
            Kind::Map(key, _) => {
                let list = self.slice_of(key);
                let keys = self.emit(Op::MapKeys(value.clone()), list);
                (Source::Map { map: value, keys: keys.clone() }, self.len(&keys))
            }
            Kind::Int { .. } => (Source::Count, value),
            _ => (Source::Count, self.give_up("a range is not understood")),
        }
    }

    /// For an index that is known to be in range.
    fn element_at(&mut self, slice: Operand, index: &Operand) -> Operand {
        let element = self.element(self.type_of(&slice));
        let pointer = self.pointer_to(element);
        let address = self.emit(Op::IndexAddress(slice, index.clone()), pointer);
        self.emit(Op::Load(address), element)
    }
}

fn declared<'a>(assignment: &'a Assignment<'a>) -> impl Iterator<Item = &'a Variable<'a>> {
    assignment.targets.iter().filter(|_| assignment.declares).filter_map(|target| match &target.kind {
        ExprKind::Local(variable) => Some(variable),
        _ => None,
    })
}

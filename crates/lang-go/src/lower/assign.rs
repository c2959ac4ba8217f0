//! Assignments and declarations.

use ir::{Const, Fault, Kind, Op, Operand, TypeId};

use super::context::{Lowerer, zero};
use super::place::Place;
use super::tree::{Assignment, Expr, ExprKind, Operator, Unary};

impl<'a> Lowerer<'a> {
    pub fn assignment(&mut self, assignment: &'a Assignment<'a>) {
        let Assignment { targets, values, .. } = assignment;
        self.hoist(targets);
        if let ([value], 2..) = (&values[..], targets.len()) {
            let values = self.several_values(value);
            let places = self.targets(assignment);
            return self.store_all(places, values);
        }
        self.hoist(values);
        let places = self.targets(assignment);
        let values = places.iter().enumerate().map(|(index, place)| match values.get(index) {
            None => zero(self.place_type(place)),
            Some(value) if matches!(place, Place::Blank) => self.value(value),
            Some(value) => self.value_as(value, self.place_type(place)),
        });
        let values = values.collect();
        self.store_all(places, values);
    }

    pub fn targets(&mut self, assignment: &'a Assignment<'a>) -> Vec<Place<'a>> {
        let target = |expr: &'a Expr<'a>| match &expr.kind {
            ExprKind::Local(new) if assignment.declares && !self.frame.variables.contains_key(&new.id) => {
                Place::New(*new)
            }
            _ => self.place(expr),
        };
        assignment.targets.iter().map(target).collect()
    }

    /// Stores from left to right, with the operands as they were before the first store.
    pub fn store_all(&mut self, mut places: Vec<Place<'a>>, mut values: Vec<Operand>) {
        let mut written = Vec::new();
        for (place, value) in places.iter_mut().zip(&mut values) {
            for operand in place.operands().into_iter().chain([value]) {
                if written.contains(operand) {
                    *operand = self.snapshot(operand.clone());
                }
            }
            if let Place::Local(local, _) = place.root() {
                written.push(Operand::Local(*local));
            }
        }
        // A later target must not be written ahead of an earlier one whose store might panic.
        let mut in_order = true;
        for (place, value) in places.iter().zip(values) {
            self.store(place, value, in_order);
            in_order &= matches!(place, Place::Blank | Place::New(_) | Place::Local(..));
        }
    }

    /// The operand's present value, which later assignments leave alone.
    pub fn snapshot(&mut self, operand: Operand) -> Operand {
        match operand {
            Operand::Local(local) if self.frame.variables.values().any(|variable| *variable == local) => {
                let ty = self.type_of(&operand);
                self.emit(Op::Copy(operand), ty)
            }
            _ => operand,
        }
    }

    pub fn update(&mut self, target: &'a Expr<'a>, operator: Operator, operand: Option<&'a Expr<'a>>) {
        self.hoist([target].into_iter().chain(operand));
        let place = self.place(target);
        let old = self.load(&place);
        let operand = match operand {
            Some(operand) => self.value(operand),
            None => self.constant(&Const::Int(1), self.type_of(&old)),
        };
        let new = self.arithmetic(operator, old, operand);
        self.store(&place, new, true);
    }

    /// The results of a call, or a value and whether there was one.
    pub fn several_values(&mut self, expr: &'a Expr<'a>) -> Vec<Operand> {
        self.at(expr.range, |this| match &expr.kind {
            ExprKind::Call(call) => this.call(expr, call),
            ExprKind::Unary(Unary::Receive, channel) => {
                let channel = this.full_value(channel);
                this.receive(channel).to_vec()
            }
            ExprKind::Assertion(interface, ty) => {
                let interface = this.full_value(interface);
                let holds = this.emit(Op::TypeIs(interface.clone(), *ty), this.basic.bool);
                vec![this.emit(Op::Unbox(interface), *ty), holds]
            }
            _ => {
                this.hoist([expr]);
                let place = this.place(expr);
                let ty = this.place_type(&place);
                match place {
                    Place::MapEntry(map, key) => {
                        this.emit_pair(Op::MapGet(map, key), ty, this.basic.bool).to_vec()
                    }
                    _ => vec![this.give_up("an assignment is not understood")],
                }
            }
        })
    }

    pub fn assertion(&mut self, interface: Operand, ty: TypeId) -> Operand {
        let holds = self.emit(Op::TypeIs(interface.clone(), ty), self.basic.bool);
        self.effect(Op::Check(holds, Fault::TypeAssertion));
        self.emit(Op::Unbox(interface), ty)
    }

    /// The values of a list, or of the one call that stands for it, as the given types.
    pub fn values_as(&mut self, exprs: &'a [Expr<'a>], types: &[TypeId]) -> Vec<Operand> {
        let values = self.values(exprs, |index| types.get(index).copied());
        values.into_iter().zip(types).map(|(value, ty)| self.convert(value, *ty)).collect()
    }

    /// Likewise, but each keeps its own type. Only `nil` takes the one that is wanted.
    pub fn values(
        &mut self,
        exprs: &'a [Expr<'a>],
        wanted: impl Fn(usize) -> Option<TypeId>,
    ) -> Vec<Operand> {
        if let [call @ Expr { types: [_, _, ..], .. }] = exprs {
            return self.several_values(call);
        }
        self.hoist(exprs);
        let value = |(index, expr): (usize, &'a Expr<'a>)| match wanted(index) {
            Some(ty) if expr.is_nil() => zero(ty),
            _ => self.value(expr),
        };
        exprs.iter().enumerate().map(value).collect()
    }

    /// The value and whether there was one.
    pub fn receive(&mut self, channel: Operand) -> [Operand; 2] {
        let channel = self.as_core(channel);
        let Kind::Channel { element, .. } = *self.kind_of(&channel) else {
            return [self.give_up("a channel's type is unknown"), self.boolean(false)];
        };
        let received = self.emit_pair(Op::Receive(channel), element, self.basic.bool);
        self.effect(Op::Opaque { reason: "writes of other goroutines", operands: Vec::new() });
        received
    }
}

//! Expressions as values.

use ir::{BinaryOp, Const, Effect, Fault, Kind, Op, Operand, TypeId};

use super::context::{Lowerer, integer, zero};
use super::tree::{Constant, NodeId, NodeKind, Operator, Unary};

impl<'a> Lowerer<'a> {
    pub fn value(&mut self, id: NodeId) -> Operand {
        let node = self.node(id);
        self.at(node.range, |this| {
            let value = this.evaluate(id);
            match node.ty {
                Some(ty) => this.coerce(value, this.ty(ty)),
                None => value,
            }
        })
    }

    pub fn value_as(&mut self, id: NodeId, ty: TypeId) -> Operand {
        let value = self.value(id);
        self.coerce(value, ty)
    }

    pub fn values(&mut self, ids: &[NodeId]) -> Vec<Operand> {
        ids.iter().map(|id| self.value(*id)).collect()
    }

    /// Its value, before the conversion to the type that generics give it.
    pub fn evaluate(&mut self, id: NodeId) -> Operand {
        let ty = self.node_type(id);
        match &self.node(id).kind {
            NodeKind::Constant(constant) => self.constant(constant, ty),
            NodeKind::Null => zero(ty),
            NodeKind::ClassLiteral => self.unknown("a class literal", ty),
            NodeKind::EnumConstant(ordinal) => self.wrap(integer((*ordinal).into(), self.element(ty)), ty),
            NodeKind::Parenthesized(inner) => self.value(*inner),
            NodeKind::This => self.this(ty),
            NodeKind::Outer(inner) => {
                let object = self.value(*inner);
                match self.outer_address(object) {
                    Some(address) => self.load(address),
                    None => self.unknown("an outer object", ty),
                }
            }
            NodeKind::Variable(_) | NodeKind::Field(..) | NodeKind::Element(..) => {
                let place = self.place(id);
                self.read(&place)
            }
            NodeKind::Length(array) => {
                let array = self.value(*array);
                self.check_not_nil(&array);
                let length = self.len(&array);
                self.narrow(length)
            }
            NodeKind::Assign(target, value) => {
                let (place, value) = (self.place(*target), self.value(*value));
                self.write(&place, value)
            }
            NodeKind::Update(operator, target, value) => self.update(*operator, *target, Some(*value)).1,
            NodeKind::Step(operator, target, gives_old) => {
                let (old, new) = self.update(*operator, *target, None);
                if *gives_old { old } else { new }
            }
            NodeKind::Unary(Unary::Not, _) | NodeKind::InstanceOf(.., Some(_)) => self.logical_value(id),
            NodeKind::Binary(operator, ..) if operator.is_logical() || operator.comparison().is_some() => {
                self.logical_value(id)
            }
            NodeKind::Unary(operator, operand) => {
                let value = self.value(*operand);
                self.unary(*operator, value, ty)
            }
            NodeKind::Binary(operator, left, right) => self.binary_value(*operator, *left, *right),
            NodeKind::Conditional(test, then, otherwise) => self.conditional(*test, [*then, *otherwise], ty),
            NodeKind::Cast(operand, may_fail) => {
                let value = self.value(*operand);
                self.cast(value, ty, *may_fail)
            }
            NodeKind::InstanceOf(operand, tested, ..) => {
                let value = self.value(*operand);
                self.is_instance(&value, self.ty(*tested))
            }
            NodeKind::Array(items) => {
                let items = items.iter().map(|item| self.value_as(*item, self.element(ty))).collect();
                self.emit(Op::MakeList(items), ty)
            }
            NodeKind::NewArray(dimensions) => self.new_array(dimensions, ty),
            NodeKind::Call(..) => self.invocation(id).unwrap_or(zero(ty)),
            NodeKind::New(outer, constructor, args) => self.creation(ty, *outer, *constructor, args),
            NodeKind::Construct(outer, constructor, args, delegates) => {
                self.construct(*outer, *constructor, args, *delegates);
                zero(ty)
            }
            NodeKind::Lambda(..) => self.lambda(id),
            NodeKind::Bound(variable, receiver, lambda) => {
                let receiver = self.value(*receiver);
                self.check_not_nil(&receiver);
                self.assign(*variable, receiver);
                self.value(*lambda)
            }
            NodeKind::Switch(switch) => {
                let result = self.frame.body.local(None, ty);
                self.switch(id, switch, Vec::new(), Some(result));
                Operand::Local(result)
            }
            _ => self.emit(
                Op::Opaque { reason: "an expression that is not understood", operands: Vec::new() },
                ty,
            ),
        }
    }

    pub fn binary_value(&mut self, operator: Operator, left: NodeId, right: NodeId) -> Operand {
        let mut value = self.value(left);
        // The left side is unboxed before the right one runs.
        let types = [self.type_of(&value), self.node_type(right)];
        let compares_references = matches!(operator, Operator::EqualTo | Operator::NotEqualTo)
            && !types.iter().any(|ty| self.is_primitive(*ty));
        if !compares_references && self.promoted(types[0], types[1]).is_some() {
            value = self.coerce(value, self.unboxed(types[0]));
        }
        let other = self.value(right);
        self.operate(operator, value, other)
    }

    fn constant(&mut self, constant: &Constant, ty: TypeId) -> Operand {
        let primitive = self.unboxed(ty);
        match constant {
            Constant::Bool(value) => self.boolean(*value),
            Constant::Int(value) => self.number(self.word(*value), primitive),
            Constant::Float(bits) => Operand::Const(Const::Float(f64::from_bits(*bits as u64)), primitive),
            Constant::Text(units) => {
                let mut text = self.literal(&String::from_utf16_lossy(units));
                // The IR counts bytes, and Java 16-bit units.
                if units.iter().any(|unit| *unit > 127) {
                    text = self.external("text outside ASCII", Effect::None, vec![text], self.basic.text);
                }
                self.string(text)
            }
        }
    }

    /// A compound assignment, or with no `value` a step by one. Gives the old value and the new.
    fn update(&mut self, operator: Operator, target: NodeId, value: Option<NodeId>) -> (Operand, Operand) {
        let (place, ty) = (self.place(target), self.node_type(target));
        let old = self.read(&place);
        let old = self.coerce(old, ty);
        let other = value.map_or(integer(1, self.basic.int), |value| self.value(value));
        let new = self.operate(operator, old.clone(), other);
        let new = self.coerce(new, ty);
        (old, self.write(&place, new))
    }

    fn conditional(&mut self, test: NodeId, arms: [NodeId; 2], ty: TypeId) -> Operand {
        let result = self.frame.body.local(None, ty);
        let [then, otherwise, after] = [(); 3].map(|()| self.frame.body.block());
        self.condition(test, then, otherwise);
        for (block, arm) in [then, otherwise].into_iter().zip(arms) {
            self.frame.body.start(block);
            let value = self.value(arm);
            self.set(result, value);
            self.frame.body.jump(after);
        }
        self.frame.body.start(after);
        Operand::Local(result)
    }

    fn new_array(&mut self, dimensions: &[NodeId], ty: TypeId) -> Operand {
        let lengths: Vec<_> = dimensions.iter().map(|it| self.value_as(*it, self.basic.long)).collect();
        for length in lengths.iter().filter(|it| !matches!(it, Operand::Const(Const::Int(0..), _))) {
            let fits = self.binary_with(BinaryOp::Ge, length.clone(), 0);
            self.check(fits, Fault::OutOfRange);
        }
        match (&lengths[..], self.kind(ty)) {
            ([length], Kind::Slice(_)) => self.emit(Op::MakeSlice(length.clone(), length.clone()), ty),
            _ => self.external("an array of several dimensions", Effect::None, lengths, ty),
        }
    }
}

//! Variables, fields and array elements.

use ir::{BinaryOp, Call, Callee, Effect, Global, GlobalId, Kind, LocalId, Op, Operand, TypeId};

use super::context::Lowerer;
use super::frame::THIS;
use super::tree::{FieldSymbol, NodeId, NodeKind, VariableId};

/// A place whose parts have been evaluated, but not yet checked.
pub enum Place<'a> {
    Variable(VariableId),
    Static(&'a FieldSymbol),
    Field(Operand, &'a FieldSymbol),
    Element(Operand, Operand),
    Unknown(TypeId),
}

impl<'a> Lowerer<'a> {
    fn variable_type(&self, id: VariableId) -> TypeId {
        self.ty(self.unit.variables[id as usize].ty)
    }

    /// The local of a variable that this function declares.
    pub fn declare(&mut self, id: VariableId) -> LocalId {
        self.frame.variables.get(&id).copied().unwrap_or_else(|| {
            let name = Some(&*self.unit.variables[id as usize].name).filter(|name| !name.is_empty());
            let local = self.frame.body.local(name, self.variable_type(id));
            self.frame.variables.insert(id, local);
            local
        })
    }

    pub fn assign(&mut self, id: VariableId, value: Operand) -> Operand {
        let local = self.declare(id);
        self.set(local, value);
        Operand::Local(local)
    }

    pub fn variable(&mut self, id: VariableId) -> Operand {
        if !self.frame.variables.contains_key(&id) {
            if !self.frame.is_lambda {
                return self.unknown("a variable that a local class captures", self.variable_type(id));
            }
            self.frame.captures.push(id);
        }
        let value = Operand::Local(self.declare(id));
        if self.unit.variables[id as usize].changes_midway { self.snapshot(value) } else { value }
    }

    pub fn this(&mut self, ty: TypeId) -> Operand {
        if let Some(local) = self.frame.variables.get(&THIS) {
            return Operand::Local(*local);
        }
        if !self.frame.is_lambda {
            return self.unknown("an outer object", ty);
        }
        self.frame.captures.push(THIS);
        Operand::Local(self.declare_this(ty))
    }

    pub fn declare_this(&mut self, ty: TypeId) -> LocalId {
        let local = self.frame.body.local(Some("this"), ty);
        self.frame.body.set_never_nil(local);
        self.frame.variables.insert(THIS, local);
        local
    }

    pub fn outer_address(&mut self, object: Operand) -> Option<Operand> {
        let index = *self.shared.outer_fields.get(&self.type_of(&object))?;
        Some(self.field_address(object, index))
    }

    pub fn field_address(&mut self, object: Operand, index: u32) -> Operand {
        let ty = self.program.types.fields(self.element(self.type_of(&object)))[index as usize].ty;
        let pointer = self.pointer_to(ty);
        self.emit(Op::FieldAddress(object, index), pointer)
    }

    pub fn element_address(&mut self, list: Operand, index: Operand) -> Operand {
        let pointer = self.pointer_to(self.element(self.type_of(&list)));
        self.emit(Op::IndexAddress(list, index), pointer)
    }

    pub fn place(&mut self, id: NodeId) -> Place<'a> {
        match &self.node(id).kind {
            NodeKind::Variable(variable) => Place::Variable(*variable),
            NodeKind::Field(receiver, field) => {
                let field = &self.unit.fields[*field as usize];
                match receiver.map(|receiver| self.value(receiver)) {
                    Some(object) if !field.is_static => Place::Field(object, field),
                    _ => Place::Static(field),
                }
            }
            NodeKind::Element(array, index) => {
                let (array, index) = (self.value(*array), self.value(*index));
                Place::Element(array, self.coerce(index, self.basic.long))
            }
            _ => Place::Unknown(self.node_type(id)),
        }
    }

    /// Allows for the class's static initializer, which its first use runs.
    pub fn use_class(&mut self, ty: TypeId) {
        let classes = self.classes;
        let Some(class) = classes.class_id(ty) else { return };
        let own = format!("{}.", classes[class].source_name());
        let is_inside = self.program[self.frame.id]
            .key
            .strip_prefix(&own)
            .is_some_and(|rest| !rest.split('(').next().unwrap_or(rest).contains('.'));
        if !is_inside && classes.lineage(class).any(|it| classes[it].reaches_out) {
            self.effect(Op::Opaque { reason: Op::INITIALIZER, operands: Vec::new() });
        }
    }

    fn global(&mut self, field: &FieldSymbol) -> Option<GlobalId> {
        let (owner, ty) = (self.classes.class_of(self.ty(field.owner))?, self.ty(field.ty));
        let (package, name) = (owner.package.clone(), format!("{}.{}", owner.name, field.name));
        let globals = &mut self.program.globals;
        Some(*self.shared.globals.entry((package.clone(), name.clone())).or_insert_with(|| {
            globals.push(Global { package, name, ty });
            GlobalId(globals.len() as u32 - 1)
        }))
    }

    /// Makes the checks of an access. `None` for a place that the IR has no room for, such as an enum's field.
    fn address(&mut self, place: &Place<'a>) -> Option<Operand> {
        if let Place::Static(field) | Place::Field(_, field) = place
            && field.is_volatile
        {
            self.barrier();
        }
        match place {
            Place::Static(field) => {
                self.use_class(self.ty(field.owner));
                let global = self.global(field)?;
                let pointer = self.pointer_to(self.program[global].ty);
                Some(self.emit(Op::GlobalAddress(global), pointer))
            }
            Place::Field(object, field) => {
                self.check_not_nil(object);
                let inherits = |class: &crate::classes::Class| {
                    class
                        .layout
                        .iter()
                        .map(|it| &self.classes[*it])
                        .any(|it| it.inherited && it.name == field.name)
                };
                let is_inherited = self.classes.class_of(self.type_of(object)).is_some_and(inherits);
                let owner = if is_inherited { self.type_of(object) } else { self.ty(field.owner) };
                let fields = self.program.types.fields(self.element(owner));
                let index = fields.iter().rposition(|it| it.name == field.name)?;
                let object = self.coerce(object.clone(), owner);
                Some(self.field_address(object, index as u32))
            }
            Place::Element(array, index) if matches!(self.kind(self.type_of(array)), Kind::Slice(_)) => {
                self.check_not_nil(array);
                let length = self.len(array);
                self.check_bounds(index, BinaryOp::Lt, length);
                Some(self.element_address(array.clone(), index.clone()))
            }
            _ => None,
        }
    }

    pub fn place_type(&self, place: &Place) -> TypeId {
        match place {
            Place::Variable(variable) => self.variable_type(*variable),
            Place::Static(field) | Place::Field(_, field) => self.ty(field.ty),
            Place::Element(array, _) => self.element(self.type_of(array)),
            Place::Unknown(ty) => *ty,
        }
    }

    pub fn read(&mut self, place: &Place<'a>) -> Operand {
        if let Place::Static(field) = place
            && let Some(constant) = self.library_constant(field)
        {
            return constant;
        }
        match (place, self.address(place)) {
            (Place::Variable(variable), _) => self.variable(*variable),
            (_, Some(address)) => self.load(address),
            (Place::Field(_, field), None) => {
                let name = format!("{}.{}", self.key(self.ty(field.owner)), field.name);
                self.unknown(&name, self.place_type(place))
            }
            _ => self.unknown("a field", self.place_type(place)),
        }
    }

    /// Gives the value as it was stored.
    pub fn write(&mut self, place: &Place<'a>, value: Operand) -> Operand {
        let value = self.coerce(value, self.place_type(place));
        match (place, self.address(place)) {
            (Place::Variable(variable), _) => drop(self.assign(*variable, value.clone())),
            (_, Some(address)) => {
                let stored = self.coerce(value.clone(), self.element(self.type_of(&address)));
                self.effect(Op::Store(address, stored));
            }
            (_, None) => {
                let callee = Callee::External("a field".to_owned(), Effect::Observes);
                self.effect(Op::Call(Call { callee, args: vec![value.clone()] }));
            }
        }
        value
    }
}

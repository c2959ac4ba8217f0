//! Variables and other places. A place's operands are evaluated when it is made, and checked when it is used.

use ir::{BinaryOp, Fault, Kind, LocalId, Op, Operand, TypeId};

use super::context::{Lowerer, zero};
use super::tree::{Expr, ExprKind, Unary, Variable, VariableId};

/// Assigning to a field of a struct variable rebuilds it, unless it has more fields than this.
const MOST_REBUILT_FIELDS: usize = 12;

#[derive(Clone)]
pub(super) enum Place<'a> {
    Blank,
    /// A variable that storing to it declares.
    New(Variable<'a>),
    Local(LocalId, VariableId),
    /// A value that is not stored anywhere.
    Value(Operand),
    Pointee(Operand),
    Field(Box<Place<'a>>, u32),
    ArrayElement(Box<Place<'a>>, Operand),
    SliceElement(Operand, Operand),
    MapEntry(Operand, Operand),
}

impl Place<'_> {
    pub fn root(&self) -> &Self {
        match self {
            Self::Field(base, _) | Self::ArrayElement(base, _) => base.root(),
            _ => self,
        }
    }

    fn is_in_memory(&self) -> bool {
        matches!(self.root(), Self::Pointee(_) | Self::SliceElement(..))
    }

    pub fn operands(&mut self) -> Vec<&mut Operand> {
        match self {
            Self::Blank | Self::New(_) | Self::Local(..) => Vec::new(),
            Self::Value(operand) | Self::Pointee(operand) => vec![operand],
            Self::Field(base, _) => base.operands(),
            Self::ArrayElement(base, index) => base.operands().into_iter().chain([index]).collect(),
            Self::SliceElement(base, key) | Self::MapEntry(base, key) => vec![base, key],
        }
    }
}

impl<'a> Lowerer<'a> {
    /// The local of a variable, or of the pointer to its cell. One from an enclosing function is captured.
    pub fn local_of(&mut self, variable: &Variable<'a>) -> LocalId {
        if let Some(local) = self.frame.variables.get(&variable.id) {
            return *local;
        }
        self.uses.captured.insert(variable.id);
        self.frame.captures.push(*variable);
        self.add_variable(variable)
    }

    fn add_variable(&mut self, variable: &Variable) -> LocalId {
        let has_cell = self.uses.cells.contains(&variable.id);
        let ty = if has_cell { self.pointer_to(variable.ty) } else { variable.ty };
        let local = self.frame.body.local(variable.name, ty);
        if has_cell {
            self.frame.body.set_never_nil(local);
        }
        self.frame.variables.insert(variable.id, local);
        local
    }

    pub fn variable(&mut self, variable: &Variable<'a>) -> Place<'a> {
        let local = self.local_of(variable);
        match self.uses.cells.contains(&variable.id) {
            true => Place::Pointee(Operand::Local(local)),
            false => Place::Local(local, variable.id),
        }
    }

    pub fn declare(&mut self, variable: &Variable<'a>, value: Operand) {
        self.store(&Place::New(*variable), value, false);
    }

    /// Gives a variable that has a cell a new one with the same value.
    pub fn renew(&mut self, variable: &Variable<'a>) {
        if let Place::Pointee(Operand::Local(cell)) = self.variable(variable) {
            let value = self.emit(Op::Load(Operand::Local(cell)), variable.ty);
            self.set(cell, Op::Alloc);
            self.effect(Op::Store(Operand::Local(cell), value));
        }
    }

    pub fn place(&mut self, expr: &'a Expr<'a>) -> Place<'a> {
        match &expr.kind {
            ExprKind::Word(_) => Place::Blank,
            ExprKind::Local(variable) => self.variable(variable),
            ExprKind::Global(global) => {
                let pointer = self.pointer_to(self.program[*global].ty);
                Place::Pointee(self.at(expr.range, |this| this.emit(Op::GlobalAddress(*global), pointer)))
            }
            ExprKind::Unary(Unary::Dereference, pointer) => Place::Pointee(self.core_value(pointer)),
            ExprKind::Field(base, path) => {
                let base = self.place(base);
                self.at(expr.range, |this| this.follow(base, path))
            }
            ExprKind::Index(base, index) => self.at(expr.range, |this| this.indexed(expr, base, index)),
            _ => Place::Value(self.value(expr)),
        }
    }

    /// The field at the end of a path, with each pointer on the way followed.
    pub fn follow(&mut self, mut place: Place<'a>, path: &[u32]) -> Place<'a> {
        for field in path {
            if matches!(self.kind(self.place_type(&place)), Kind::Pointer(_)) {
                let pointer = self.load(&place);
                place = Place::Pointee(self.as_core(pointer));
            }
            if *field as usize >= self.program.types.fields(self.place_type(&place)).len() {
                return Place::Value(self.give_up("a struct's fields are unknown"));
            }
            place = Place::Field(Box::new(place), *field);
        }
        place
    }

    fn indexed(&mut self, whole: &Expr, base: &'a Expr<'a>, index: &'a Expr<'a>) -> Place<'a> {
        let ty = self.static_type(base);
        match *self.kind(ty) {
            Kind::Map(key, _) => Place::MapEntry(self.core_value(base), self.value_as(index, key)),
            Kind::Slice(_) => Place::SliceElement(self.core_value(base), self.position(index)),
            Kind::Array(..) => Place::ArrayElement(Box::new(self.place(base)), self.position(index)),
            Kind::Pointer(_) => {
                Place::ArrayElement(Box::new(Place::Pointee(self.core_value(base))), self.position(index))
            }
            Kind::Text => {
                let (text, index, ty) =
                    (self.core_value(base), self.position(index), self.static_type(whole));
                self.check_index(&index, &text);
                Place::Value(self.emit(Op::Index(text, index), ty))
            }
            _ => {
                // The variable may hold an array, which a store through the pointer would change.
                let base = self.place(base);
                let base = if let Place::Value(value) = base { value } else { self.address(&base) };
                let (operands, element) = (vec![base, self.value(index)], self.static_type(whole));
                let pointer = self.pointer_to(element);
                Place::Pointee(self.opaque("operation on a type parameter", operands, pointer))
            }
        }
    }

    /// An index or a length, as an `int`.
    pub fn position(&mut self, expr: &'a Expr<'a>) -> Operand {
        let value = self.value(expr);
        self.convert(value, self.basic.int)
    }

    fn check_index(&mut self, index: &Operand, list: &Operand) {
        let length = self.len(list);
        self.check_bounds(&[index, &length], BinaryOp::Lt);
    }

    pub fn place_type(&self, place: &Place) -> TypeId {
        match place {
            Place::Blank => self.basic.any,
            Place::New(variable) => variable.ty,
            Place::Local(local, _) => self.frame.body.locals[local.index()].ty,
            Place::Value(value) => self.type_of(value),
            Place::Field(base, field) => self.program.types.fields(self.place_type(base))[*field as usize].ty,
            Place::ArrayElement(base, _) => self.element(self.place_type(base)),
            Place::Pointee(base) | Place::SliceElement(base, _) | Place::MapEntry(base, _) => {
                self.element(self.type_of(base))
            }
        }
    }

    pub fn load(&mut self, place: &Place<'a>) -> Operand {
        let ty = self.place_type(place);
        match place {
            Place::Blank | Place::New(_) => self.give_up("a name is unknown"),
            Place::Local(local, _) => Operand::Local(*local),
            Place::Value(value) => value.clone(),
            Place::MapEntry(map, key) => {
                let [value, _] = self.emit_pair(Op::MapGet(map.clone(), key.clone()), ty, self.basic.bool);
                value
            }
            Place::Field(base, field) if !place.is_in_memory() => {
                let base = self.load(base);
                self.emit(Op::Field(base, *field), ty)
            }
            Place::ArrayElement(base, index) if !place.is_in_memory() => {
                let array = self.load(base);
                let array = self.as_core(array);
                self.check_index(index, &array);
                self.emit(Op::Index(array, index.clone()), ty)
            }
            _ => {
                let address = self.address(place);
                self.emit(Op::Load(address), ty)
            }
        }
    }

    pub fn address(&mut self, place: &Place<'a>) -> Operand {
        let op = match place {
            Place::Pointee(pointer) => {
                self.check_not_nil(pointer, Fault::NilPointer);
                return pointer.clone();
            }
            Place::Field(base, field) => Op::FieldAddress(self.address(base), *field),
            Place::ArrayElement(base, index) => {
                let array = self.array_address(base);
                self.check_index(index, &zero(self.place_type(base)));
                Op::IndexAddress(array, index.clone())
            }
            Place::SliceElement(slice, index) => {
                self.check_index(index, slice);
                Op::IndexAddress(slice.clone(), index.clone())
            }
            _ => {
                // A variable has its cell in the next pass, which makes this copy needless.
                if let Place::Local(_, variable) = place {
                    self.uses.addressed.insert(*variable);
                }
                let value = self.load(place);
                return self.allocate(value);
            }
        };
        let pointer = self.pointer_to(self.place_type(place));
        let address = self.frame.define(op, pointer);
        self.frame.body.set_never_nil(address);
        Operand::Local(address)
    }

    /// A pointer to an array proper, also where the place's type is a type parameter.
    pub fn array_address(&mut self, place: &Place<'a>) -> Operand {
        let (address, ty) = (self.address(place), self.core(self.place_type(place)));
        let pointer = self.pointer_to(ty);
        self.convert(address, pointer)
    }

    /// A pointer to a new cell that holds the value.
    pub fn allocate(&mut self, value: Operand) -> Operand {
        let ty = self.type_of(&value);
        let pointer = self.pointer_to(ty);
        let cell = self.emit(Op::Alloc, pointer);
        if value != zero(ty) {
            self.effect(Op::Store(cell.clone(), value));
        }
        cell
    }

    /// `last_use` says that nothing else reads the value, if it is a temporary.
    pub fn store(&mut self, place: &Place<'a>, value: Operand, last_use: bool) {
        if let Place::Blank = place {
            return;
        }
        let ty = self.place_type(place);
        let value = self.convert(value, ty);
        match place {
            Place::New(variable) => {
                let local = self.add_variable(variable);
                if !self.uses.cells.contains(&variable.id) {
                    return self.copy(local, value, last_use);
                }
                self.set(local, Op::Alloc);
                if value != zero(ty) {
                    self.effect(Op::Store(Operand::Local(local), value));
                }
            }
            Place::Local(local, variable) => {
                self.uses.assigned.insert(*variable);
                self.copy(*local, value, last_use);
            }
            Place::MapEntry(map, key) => {
                self.check_not_nil(map, Fault::NilMap);
                self.effect(Op::MapSet(map.clone(), key.clone(), value));
            }
            Place::Field(base, field) if self.is_rebuilt(place) => {
                let (old, ty) = (self.load(base), self.place_type(base));
                let types: Vec<_> = self.program.types.fields(ty).iter().map(|field| field.ty).collect();
                let fields = (0..).zip(types).map(|(index, ty)| match index == *field {
                    true => (index, value.clone()),
                    false => (index, self.emit(Op::Field(old.clone(), index), ty)),
                });
                let rebuilt = Op::MakeStruct(fields.collect());
                let rebuilt = self.emit(rebuilt, ty);
                self.store(base, rebuilt, true);
            }
            _ => {
                let address = self.address(place);
                self.effect(Op::Store(address, value));
            }
        }
    }

    fn is_rebuilt(&self, place: &Place) -> bool {
        match place {
            Place::Field(base, _) => {
                let fields = self.program.types.fields(self.place_type(base));
                fields.len() <= MOST_REBUILT_FIELDS && self.is_rebuilt(base)
            }
            _ => matches!(place, Place::Local(..)),
        }
    }

    fn copy(&mut self, local: LocalId, value: Operand, last_use: bool) {
        match value {
            Operand::Local(from)
                if last_use && self.is_temporary(from) && self.frame.body.retarget(from, local) => {}
            _ => self.set(local, Op::Copy(value)),
        }
    }

    fn is_temporary(&self, local: LocalId) -> bool {
        self.frame.body.locals[local.index()].name.is_none()
    }
}

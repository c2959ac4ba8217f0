//! Lists, sets, queues and maps.

use ir::{BinaryOp, Fault, Kind, Op, Operand, TypeId};

use super::Invocation;
use crate::classes::{JavaType, Model};
use crate::lower::context::{Lowerer, zero};

impl Lowerer<'_> {
    pub(super) fn collection_function(&mut self, call: &Invocation, class: &str) -> Option<Operand> {
        let is_sizing = call.args.iter().all(|arg| self.is_primitive(self.type_of(arg)));
        let is_empty =
            call.name == "<init>" && is_sizing || call.name.starts_with("empty") && class == "Collections";
        if let ("Collections", [viewed]) = (class, &call.args[..])
            && call.name.starts_with("unmodifiable")
            && self.model_of(viewed) == self.model(call.ty)
            && matches!(self.model(call.ty), Some(Model::Collection | Model::Map))
        {
            self.check_not_nil(viewed);
            return Some(self.approximately(viewed.clone()));
        }
        match self.model(call.ty)? {
            Model::Map if is_empty || call.name == "of" && class == "Map" => {
                let map = self.emit(Op::MakeMap, call.ty);
                for pair in call.args.chunks(2).filter(|_| !is_empty) {
                    let key = self.map_key(&map, &pair[0]);
                    let value = self.coerce(pair[1].clone(), self.element(call.ty));
                    self.effect(Op::MapSet(map.clone(), key, value));
                }
                Some(map)
            }
            Model::Collection => {
                let slice = self.element(call.ty);
                let packed = call
                    .args
                    .first()
                    .filter(|it| self.type_of(it) == slice || self.type_of(it) == self.slice_of_objects());
                let list = match (class, call.name, &call.args[..]) {
                    _ if is_empty => self.emit(Op::MakeList(Vec::new()), slice),
                    ("Arrays", "asList", [array]) | ("List" | "Set", "of", [array]) if packed.is_some() => {
                        self.check_not_nil(array);
                        self.coerce(array.clone(), slice)
                    }
                    ("List" | "Set", "of", items) | ("Collections", "singleton" | "singletonList", items) => {
                        let items =
                            items.iter().map(|item| self.coerce(item.clone(), self.element(slice))).collect();
                        self.emit(Op::MakeList(items), slice)
                    }
                    (_, "<init>" | "copyOf", [other]) if self.model_of(other) == Some(Model::Collection) => {
                        let (empty, items) =
                            (self.emit(Op::MakeList(Vec::new()), slice), self.content(other));
                        self.joined(empty, items)
                    }
                    _ => return None,
                };
                Some(self.wrap(list, call.ty))
            }
            _ => None,
        }
    }

    fn slice_of_objects(&self) -> TypeId {
        self.program.types.find("java.lang.Object[]").unwrap_or(self.basic.object)
    }

    pub(super) fn joined(&mut self, list: Operand, more: Operand) -> Operand {
        let ty = self.type_of(&list);
        let more = self.coerce(more, ty);
        self.emit(Op::Append(list, more), ty)
    }

    pub(super) fn appended(&mut self, list: Operand, item: Operand) -> Operand {
        let item = self.coerce(item, self.element(self.type_of(&list)));
        let one = self.emit(Op::MakeList(vec![item]), self.type_of(&list));
        self.joined(list, one)
    }

    fn part(&mut self, list: &Operand, low: Operand, high: Operand) -> Operand {
        self.emit(Op::Slice(list.clone(), low, high), self.type_of(list))
    }

    /// The position of the first element that equals a string, a box or an enum, or -1.
    fn find(&mut self, list: &Operand, wanted: &Operand) -> Option<Operand> {
        let (element, given) = (self.element(self.type_of(list)), self.type_of(wanted));
        if !self.is_value(element) || given != element && given != self.element(element) {
            return None;
        }
        let args = vec![list.clone(), self.coerce(wanted.clone(), element)];
        self.outlined("indexOf", args, Some(self.basic.long), |this, params| {
            let found = this.frame.body.local(None, this.basic.long);
            this.set(found, this.word(-1));
            this.each(&params[0], |this, item, index| {
                let (same, is_first) = (
                    this.same_content(&item, &params[1]),
                    this.binary_with(BinaryOp::Lt, Operand::Local(found), 0),
                );
                let is_it = this.binary(BinaryOp::And, is_first, same);
                let position = this.select(is_it, index, Operand::Local(found));
                this.set(found, position);
            });
            Some(Operand::Local(found))
        })
    }

    pub(super) fn collection_method(&mut self, call: &Invocation, receiver: &Operand) -> Option<Operand> {
        let list = self.load(receiver.clone());
        let (length, is_set) =
            (self.len(&list), self.key(self.type_of(receiver)).split('<').next()?.ends_with("Set"));
        let is_index = |this: &Self, value: &Operand| {
            this.type_of(value) == this.basic.int && !call.signature.contains("Object)")
        };
        let (changed, result) = match (call.name, &call.args[..]) {
            ("size", []) => return Some(self.narrow(length)),
            ("isEmpty", []) => return Some(self.binary_with(BinaryOp::Eq, length, 0)),
            ("contains" | "indexOf", [wanted]) => {
                let found = self.find(&list, wanted)?;
                let is_test = call.name == "contains";
                return Some(if is_test {
                    self.binary_with(BinaryOp::Ge, found, 0)
                } else {
                    self.number(found, call.ty)
                });
            }
            ("forEach", [action]) if self.can_apply(action, "accept") => {
                self.outlined("forEach", vec![list, action.clone()], None, |this, params| {
                    this.each(&params[0], |this, item, _| drop(this.apply(&params[1], "accept", vec![item])));
                    None
                });
                return self.nothing();
            }
            ("get" | "set", [index, new @ ..]) => {
                let index = self.number(index.clone(), self.basic.long);
                self.check_bounds(&index, BinaryOp::Lt, length);
                let address = self.element_address(list.clone(), index);
                let old = self.load(address.clone());
                let [new] = new else { return Some(old) };
                let new = self.coerce(new.clone(), self.type_of(&old));
                self.effect(Op::Store(address, new));
                (list, old)
            }
            ("add", [item]) if is_set && self.is_value(self.element(self.type_of(&list))) => {
                let found = self.find(&list, item)?;
                let is_new = self.binary_with(BinaryOp::Lt, found, 0);
                let longer = self.appended(list.clone(), item.clone());
                (self.select(is_new.clone(), longer, list), is_new)
            }
            ("add" | "addLast" | "offer" | "offerLast", [item]) => {
                (self.appended(list, item.clone()), self.approximately(self.boolean(true)))
            }
            ("addFirst" | "push", [item]) => {
                let empty = self.emit(Op::MakeList(Vec::new()), self.type_of(&list));
                let first = self.appended(empty, item.clone());
                (self.joined(first, list), self.nothing()?)
            }
            ("addAll", [other]) if !is_set && self.model_of(other) == Some(Model::Collection) => {
                let more = self.content(other);
                let count = self.len(&more);
                (self.joined(list, more), self.binary_with(BinaryOp::Gt, count, 0))
            }
            ("clear", []) => (self.emit(Op::MakeList(Vec::new()), self.type_of(&list)), self.nothing()?),
            ("remove", [index]) if is_index(self, index) => {
                let index = self.number(index.clone(), self.basic.long);
                self.take(&list, index, length)
            }
            ("removeFirst" | "pop" | "remove", []) => self.take(&list, self.word(0), length),
            ("getFirst" | "element", []) => return Some(self.take(&list, self.word(0), length).1),
            ("removeLast" | "getLast", []) => {
                let last = self.binary_with(BinaryOp::Sub, length.clone(), 1);
                let (rest, item) = self.take(&list, last, length);
                (if call.name == "getLast" { list } else { rest }, item)
            }
            _ => return None,
        };
        self.effect(Op::Store(receiver.clone(), changed));
        Some(result)
    }

    /// A copy of the list without one element, and that element.
    fn take(&mut self, list: &Operand, index: Operand, length: Operand) -> (Operand, Operand) {
        self.check_bounds(&index, BinaryOp::Lt, length.clone());
        let address = self.element_address(list.clone(), index.clone());
        let (item, next) = (self.load(address), self.binary_with(BinaryOp::Add, index.clone(), 1));
        let (head, tail) = (self.part(list, self.word(0), index), self.part(list, next, length));
        let empty = self.emit(Op::MakeList(Vec::new()), self.type_of(list));
        let copy = self.joined(empty, head);
        (self.joined(copy, tail), item)
    }

    /// The key's type in the source.
    fn key_type(&self, map: &Operand) -> TypeId {
        match self.classes.java_type(self.type_of(map)) {
            Some(JavaType::Class { arguments, .. }) if !arguments.is_empty() => arguments[0],
            _ => self.basic.object,
        }
    }

    fn map_key(&mut self, map: &Operand, key: &Operand) -> Operand {
        let ty = self.key_type(map);
        let fits = self.type_of(key) == self.unboxed(ty) || !self.is_primitive(self.type_of(key));
        let key = if fits || !self.is_immutable(ty) {
            self.coerce(key.clone(), ty)
        } else {
            self.unknown("a key", ty)
        };
        if self.is_immutable(ty) { self.content_or(&key, zero(self.element(ty))) } else { key }
    }

    pub(super) fn map_method(&mut self, call: &Invocation, map: &Operand) -> Option<Operand> {
        let element = self.element(self.type_of(map));
        let key = match (call.name, &call.args[..]) {
            ("size" | "isEmpty", []) => {
                let length = self.len(map);
                return Some(if call.name == "size" {
                    self.narrow(length)
                } else {
                    self.binary_with(BinaryOp::Eq, length, 0)
                });
            }
            ("keySet" | "values", []) if self.model(call.ty) == Some(Model::Collection) => {
                return self.view(call, map);
            }
            ("get" | "containsKey" | "remove", [key])
            | ("getOrDefault" | "put" | "putIfAbsent", [key, _]) => self.map_key(map, key),
            _ => return None,
        };
        let given = call.args.get(1).map(|value| self.coerce(value.clone(), element));
        let (old, found) = self.look_up(map, &key);
        match (call.name, given) {
            ("containsKey", _) => return Some(found),
            ("getOrDefault", Some(fallback)) => return Some(self.select(found, old, fallback)),
            ("remove", _) => self.effect(Op::MapDelete(map.clone(), key)),
            ("put", Some(value)) => self.effect(Op::MapSet(map.clone(), key, value)),
            (_, Some(value)) => {
                let kept = self.select(found, old.clone(), value);
                self.effect(Op::MapSet(map.clone(), key, kept));
            }
            _ => {}
        }
        Some(old)
    }

    fn look_up(&mut self, map: &Operand, key: &Operand) -> (Operand, Operand) {
        let targets =
            [self.element(self.type_of(map)), self.basic.bool].map(|ty| self.frame.body.local(None, ty));
        self.frame.body.emit(targets.to_vec(), Op::MapGet(map.clone(), key.clone()));
        targets.map(Operand::Local).into()
    }

    /// A copy of the keys or the values.
    fn view(&mut self, call: &Invocation, map: &Operand) -> Option<Operand> {
        let Kind::Map(key, _) = *self.kind(self.type_of(map)) else { return None };
        self.outlined(call.name, vec![map.clone()], Some(call.ty), |this, params| {
            let (map, keys) = (&params[0], this.slice_of(key));
            let (keys, empty) = (this.emit(Op::MapKeys(map.clone()), keys), zero(this.element(call.ty)));
            let view = this.wrap(empty, call.ty);
            this.each(&keys, |this, key, _| {
                let item = match this.key_type(map) {
                    _ if call.name == "values" => this.look_up(map, &key).0,
                    ty if this.is_immutable(ty) => this.wrap(key, ty),
                    _ => key,
                };
                let list = this.load(view.clone());
                let longer = this.appended(list, item);
                this.effect(Op::Store(view.clone(), longer));
            });
            Some(view)
        })
    }

    pub(super) fn copy_array(&mut self, args: &[Operand]) -> Option<Operand> {
        let [source, from, target, to, count] = args else { return None };
        if self.type_of(source) != self.type_of(target)
            || !matches!(self.kind(self.type_of(source)), Kind::Slice(_))
        {
            return None;
        }
        let count = self.number(count.clone(), self.basic.long);
        let fits = self.binary_with(BinaryOp::Ge, count.clone(), 0);
        self.check(fits, Fault::OutOfRange);
        let [source, target] = [(source, from), (target, to)].map(|(array, start)| {
            self.check_not_nil(array);
            let (start, length) = (self.number(start.clone(), self.basic.long), self.len(array));
            let room = self.binary(BinaryOp::Sub, length, count.clone());
            self.check_bounds(&start, BinaryOp::Le, room);
            let end = self.binary(BinaryOp::Add, start.clone(), count.clone());
            self.part(array, start, end)
        });
        self.emit(Op::CopyElements(target, source), self.basic.long);
        self.nothing()
    }
}

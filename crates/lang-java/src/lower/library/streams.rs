//! `Optional`, and chains of stream operations on a collection.

use ir::{BinaryOp, Callee, Fault, Op, Operand, Terminator, TypeId};

use super::Invocation;
use crate::classes::Model;
use crate::lower::context::{Lowerer, zero};
use crate::lower::tree::{NodeId, NodeKind};

/// Its name, and the function that it takes.
type Operation = (String, Option<NodeId>);

/// The method of the function that an operation takes.
fn function_method(operation: &str) -> Option<&'static str> {
    Some(match operation {
        "filter" | "anyMatch" | "allMatch" | "noneMatch" => "test",
        "map" | "flatMap" => "apply",
        "mapToInt" => "applyAsInt",
        "mapToLong" => "applyAsLong",
        "mapToDouble" => "applyAsDouble",
        "forEach" | "ifPresent" => "accept",
        "orElseGet" | "orElseThrow" => "get",
        _ => return None,
    })
}

impl Lowerer<'_> {
    fn method_named(&self, ty: TypeId, name: &str) -> Option<&ir::Method> {
        let has_name = |method: &&ir::Method| method.name.split('(').next() == Some(name);
        self.program.types[ty]
            .methods
            .iter()
            .find(has_name)
            .filter(|_| self.model(ty) == Some(Model::Interface))
    }

    pub(super) fn can_apply(&self, function: &Operand, name: &str) -> bool {
        self.method_named(self.type_of(function), name).is_some()
    }

    /// Calls a function that [`Self::can_apply`] has accepted.
    pub(super) fn apply(&mut self, function: &Operand, name: &str, args: Vec<Operand>) -> Option<Operand> {
        let method = self.method_named(self.type_of(function), name)?;
        let (name, signature) =
            (method.name.clone(), self.program.types.signature(method.signature)?.clone());
        let args = args.into_iter().zip(&signature.params).map(|(arg, ty)| self.coerce(arg, *ty)).collect();
        self.perform(Callee::Method(function.clone(), name), args, signature.results.first().copied())
    }

    fn optional(&mut self, value: Option<Operand>, ty: TypeId) -> Operand {
        let object = self.element(ty);
        let held = self.program.types.fields(object).first().map_or(self.basic.object, |field| field.ty);
        let fields = value.map(|value| (0, self.coerce(value, held)));
        let content = self.emit(Op::MakeStruct(fields.into_iter().collect()), object);
        self.wrap(content, ty)
    }

    pub(super) fn optional_function(&mut self, call: &Invocation) -> Option<Operand> {
        match (call.name, &call.args[..]) {
            ("of", [value]) => self.check_not_nil(value),
            ("ofNullable", [_]) | ("empty", []) => {}
            _ => return None,
        }
        Some(self.optional(call.args.first().cloned(), call.ty))
    }

    pub(super) fn optional_method(&mut self, call: &Invocation, optional: &Operand) -> Option<Operand> {
        let address = self.field_address(optional.clone(), 0);
        let value = self.load(address);
        let present = self.is_not_nil(&value);
        match (call.name, &call.args[..]) {
            ("isPresent", []) => Some(present),
            ("isEmpty", []) => Some(self.not(present)),
            ("get" | "orElseThrow", []) => {
                self.check(present, Fault::Refused);
                Some(value)
            }
            ("orElse", [other]) => {
                let other = self.coerce(other.clone(), self.type_of(&value));
                Some(self.select(present, value, other))
            }
            (name, [function]) => {
                let method = function_method(name).filter(|method| self.can_apply(function, method))?;
                let args = vec![value, function.clone()];
                self.outlined(name, args, Some(call.ty), |this, params| {
                    this.optional_step(call, method, params)
                })
            }
            _ => None,
        }
    }

    fn optional_step(&mut self, call: &Invocation, method: &str, params: &[Operand]) -> Option<Operand> {
        let (value, function) = (&params[0], &params[1]);
        let present = self.is_not_nil(value);
        self.when(present, |this| {
            let result =
                if method == "get" { None } else { this.apply(function, method, vec![value.clone()]) };
            match (call.name, result) {
                ("orElseGet" | "orElseThrow", _) => this.give(Some(value.clone())),
                ("filter", Some(holds)) => this.when(holds, |this| {
                    let kept = this.optional(Some(value.clone()), call.ty);
                    this.give(Some(kept));
                }),
                ("map", result) => {
                    let mapped = this.optional(result, call.ty);
                    this.give(Some(mapped));
                }
                ("flatMap", result) => this.give(result),
                _ => {}
            }
        });
        match call.name {
            "ifPresent" => self.nothing(),
            "orElseGet" => self.apply(function, method, Vec::new()),
            "orElseThrow" => {
                let thrown = self.apply(function, method, Vec::new())?;
                let thrown = self.coerce(thrown, self.basic.object);
                self.frame.body.end(Terminator::Panic(thrown));
                None
            }
            _ => Some(self.optional(None, call.ty)),
        }
    }

    /// The collection that a chain starts from, and its operations.
    fn chain(&self, mut id: NodeId) -> Option<(NodeId, Vec<Operation>)> {
        let mut operations = Vec::new();
        loop {
            let NodeKind::Call(Some(receiver), method, args, ..) = &self.node(id).kind else { return None };
            let (symbol, is_last) = (self.symbol(*method), operations.is_empty());
            if symbol.name == "stream"
                && self.model(self.node_type(*receiver)) == Some(Model::Collection)
                && !is_last
            {
                operations.reverse();
                return Some((*receiver, operations));
            }
            let lists = |collector: NodeId| {
                matches!(self.node(collector).kind, NodeKind::Call(None, method, ..)
                    if self.symbol(method).key == "java.util.stream.Collectors.toList()")
            };
            operations.push(match (&*symbol.name, &args[..], is_last) {
                _ if !symbol.owner_name.starts_with("java.util.stream.") => return None,
                ("count" | "sum" | "toList" | "findFirst" | "findAny", [], true) => {
                    (symbol.name.clone(), None)
                }
                ("collect", [collector], true) if lists(*collector) => ("toList".to_owned(), None),
                ("anyMatch" | "allMatch" | "noneMatch" | "forEach", [function], true)
                | ("filter" | "map" | "mapToInt" | "mapToLong" | "mapToDouble", [function], false) => {
                    self.method_named(self.node_type(*function), function_method(&symbol.name)?)?;
                    (symbol.name.clone(), Some(*function))
                }
                _ => return None,
            });
            id = *receiver;
        }
    }

    /// A whole chain as one loop. `None`, with nothing emitted, for any other call.
    pub fn stream(&mut self, id: NodeId) -> Option<Operand> {
        let ((source, operations), ty) = (self.chain(id)?, self.node_type(id));
        let names: Vec<&str> = operations.iter().map(|(name, _)| &**name).collect();
        let (last, stages) = names.split_last()?;
        let wanted = match *last {
            "toList" => Some(Model::Collection),
            "findFirst" | "findAny" => Some(Model::Optional),
            _ => self.model(ty),
        };
        if self.model(ty) != wanted {
            return None;
        }
        let source = self.value(source);
        self.check_not_nil(&source);
        let functions =
            operations.iter().filter_map(|(_, function)| *function).map(|function| self.value(function));
        let args = std::iter::once(source).chain(functions).collect();
        self.outlined(&names.join("."), args, Some(ty), |this, params| {
            let (list, total) = (this.load(params[0].clone()), this.frame.body.local(None, ty));
            let start = match *last {
                "toList" => this.wrap(zero(this.element(ty)), ty),
                "findFirst" | "findAny" => this.optional(None, ty),
                "allMatch" | "noneMatch" => this.boolean(true),
                _ => zero(ty),
            };
            this.set(total, start);
            this.each(&list, |this, item, _| this.pass(stages, last, &params[1..], item, total));
            Some(Operand::Local(total))
        })
    }

    /// Takes one element through the rest of a chain.
    fn pass(
        &mut self,
        stages: &[&str],
        last: &str,
        functions: &[Operand],
        item: Operand,
        total: ir::LocalId,
    ) {
        let (name, so_far) = (stages.first().copied().unwrap_or(last), Operand::Local(total));
        let result =
            function_method(name).and_then(|method| self.apply(&functions[0], method, vec![item.clone()]));
        let ty = self.type_of(&so_far);
        match (name, result) {
            ("filter", Some(holds)) => {
                self.when(holds, |this| this.pass(&stages[1..], last, &functions[1..], item, total))
            }
            (_, Some(mapped)) if !stages.is_empty() => {
                self.pass(&stages[1..], last, &functions[1..], mapped, total)
            }
            ("anyMatch" | "allMatch" | "noneMatch", Some(holds)) => {
                let decides = if name == "allMatch" { self.not(holds) } else { holds };
                self.when(decides, |this| this.give(Some(this.boolean(name == "anyMatch"))));
            }
            ("count" | "sum", _) => {
                let added = self.coerce(if name == "count" { self.word(1) } else { item }, ty);
                let sum = self.binary(BinaryOp::Add, so_far, added);
                self.set(total, sum);
            }
            ("toList", _) => {
                let list = self.load(so_far.clone());
                let longer = self.appended(list, item);
                self.effect(Op::Store(so_far, longer));
            }
            ("findFirst" | "findAny", _) => {
                let found = self.optional(Some(item), ty);
                self.give(Some(found));
            }
            _ => {}
        }
    }
}

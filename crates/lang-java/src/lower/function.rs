//! Classes, methods, lambdas, and the functions that lowering makes up.

use std::mem;

use ir::{
    BinaryOp, Function, FunctionId, FunctionKind, Kind, LocalId, Op, Operand, Signature, SiteKind, Span,
    Terminator, TypeId,
};

use super::context::Lowerer;
use super::frame::{Frame, THIS};
use super::place::Place;
use super::probes::Layer;
use super::tree::{Class, Method, NodeId, NodeKind, Range, is_written};

/// With no body yet.
pub fn header(key: String, name: String, kind: FunctionKind, file: ir::FileId) -> Function {
    Function {
        key,
        name,
        kind,
        file,
        span: Span::default(),
        parent: None,
        type_params: Vec::new(),
        params: Vec::new(),
        captures: Vec::new(),
        results: Vec::new(),
        locals: Vec::new(),
        blocks: Vec::new(),
        recover: None,
    }
}

impl<'a> Lowerer<'a> {
    pub fn add(&mut self, key: String, name: String, kind: FunctionKind) -> FunctionId {
        self.program.functions.push(header(key, name, kind, self.file));
        FunctionId(self.program.functions.len() as u32 - 1)
    }

    /// Gives a function the body that `work` emits, and `work` the parameters. Returns the variables captured.
    pub fn define(
        &mut self,
        id: FunctionId,
        probed: bool,
        work: impl FnOnce(&mut Self) -> Vec<LocalId>,
    ) -> Vec<u32> {
        let mut frame = Frame::new(id, self.program[id].span, probed);
        frame.result = self.program[id].results.first().map(|ty| (*ty, *ty));
        let outer = mem::replace(&mut self.frame, frame);
        let params = work(self);
        if self.frame.body.is_open() {
            // The compiler has made sure that no run gets here without a result that is needed.
            let result = self.frame.result.map(|(_, ty)| self.unknown("a missing result", ty));
            self.frame.body.end(Terminator::Return(result.into_iter().collect()));
        }
        let frame = mem::replace(&mut self.frame, outer);
        let (function, captures) = (&mut self.program.functions[id.index()], frame.captures.clone());
        frame.finish(function);
        function.params = params;
        captures
    }

    /// Lowers the class's methods. Returns the function that initializes its static fields, if it needs one.
    pub fn class(&mut self, class: &'a Class, ids: &[FunctionId]) -> Option<FunctionId> {
        let ty = self.ty(class.ty);
        let name = self.classes.class_of(ty).map(|it| it.name.clone()).unwrap_or_default();
        let key = self.key(ty).to_owned();
        self.initializers = (!class.instance_code.is_empty()).then(|| {
            let id =
                self.add(format!("{key}.<fields>()"), format!("{name}.<fields>"), FunctionKind::Synthetic);
            let constructor = class.methods.iter().position(|it| self.symbol(it.symbol).is_constructor());
            self.field_initializers(class, id, constructor.map(|at| ids[at]));
            id
        });
        class.methods.iter().zip(ids).for_each(|(method, id)| self.method(class, method, *id));
        (!class.static_code.is_empty()).then(|| {
            let id =
                self.add(format!("{key}.<clinit>()"), format!("{name}.<clinit>"), FunctionKind::Synthetic);
            self.define(id, false, |this| {
                this.statements(&class.static_code);
                Vec::new()
            });
            id
        })
    }

    /// A function that makes static fields unknown, for code that reads them before their class's turn.
    pub fn forget_statics(&mut self) -> FunctionId {
        let key = format!("{}#statics", self.program[self.file].path);
        let id = self.add(key, "statics".to_owned(), FunctionKind::Synthetic);
        self.define(id, false, |this| {
            for field in this.unit.classes.iter().flat_map(|class| &class.computed) {
                let field = &this.unit.fields[*field as usize];
                let name = format!("{}.{}", this.key(this.ty(field.owner)), field.name);
                let value = this.unknown(&name, this.ty(field.ty));
                this.write(&Place::Static(field), value);
            }
            Vec::new()
        });
        id
    }

    /// Where they branch, they count as a closure of the first constructor.
    fn field_initializers(&mut self, class: &'a Class, id: FunctionId, constructor: Option<FunctionId>) {
        let (range, sites) = (class.first_initializer.unwrap_or_default(), self.program.sites.len());
        self.program.functions[id.index()].span = self.span(range);
        self.define(id, is_written(range), |this| {
            let object = this.declare_this(this.ty(class.ty));
            this.statements(&class.instance_code);
            if this.program.sites.len() > sites && this.frame.probed {
                let probe = this.mark(SiteKind::Entry, range, format!("enters {}", this.program[id].name));
                this.frame.body.move_last_to_front();
                this.probes.insert(range.0, format!("{{ {probe} }} "));
                let function = &mut this.program.functions[id.index()];
                (function.kind, function.parent) = (FunctionKind::Closure, constructor);
            }
            vec![object]
        });
        let function = &mut self.program.functions[id.index()];
        if function.kind == FunctionKind::Synthetic {
            let is_statement = |it: &ir::Instruction| matches!(it.op, Op::Statement);
            function.blocks.iter_mut().for_each(|block| block.instructions.retain(|it| !is_statement(it)));
        }
    }

    fn method(&mut self, class: &'a Class, method: &'a Method, id: FunctionId) {
        let (symbol, body) = (self.symbol(method.symbol), self.node(method.body));
        let probed = self.program[id].kind != FunctionKind::Synthetic;
        self.program.functions[id.index()].span = self.span(method.range);
        self.define(id, probed, |this| {
            let object = (!symbol.is_static).then(|| this.declare_this(this.ty(class.ty)));
            let outer = class
                .outer
                .filter(|_| symbol.is_constructor())
                .map(|ty| this.frame.body.local(None, this.ty(ty)));
            let declared: Vec<_> = method.params.iter().map(|param| this.declare(*param)).collect();
            this.frame.outer_object = outer.map(Operand::Local);
            if let (Some(object), Some(outer)) = (object, outer)
                && let Some(address) = this.outer_address(Operand::Local(object))
            {
                this.effect(Op::Store(address, Operand::Local(outer)));
            }
            let statements = if let NodeKind::Block(statements) = &body.kind { &statements[..] } else { &[] };
            // No probe may come before `this(…)` or `super(…)`.
            let construction = statements.iter().position(|it| match this.node(*it).kind {
                NodeKind::Expression(call) => matches!(this.node(call).kind, NodeKind::Construct(..)),
                _ => false,
            });
            let (prologue, rest) = statements.split_at(construction.map_or(0, |at| at + 1));
            this.statements(prologue);
            if probed {
                let last = prologue.last().map(|it| this.node(*it).range).filter(|range| is_written(*range));
                let probe = this.entry((method.range.0, body.range.0));
                this.probes.insert(last.map_or(body.range.0 + 1, |range| range.1), probe);
            }
            if method.locks {
                this.barrier();
            }
            this.statements(rest);
            this.statements(&method.epilogue);
            object.into_iter().chain(outer).chain(declared).collect()
        });
    }

    fn entry(&mut self, range: Range) -> String {
        self.mark(SiteKind::Entry, range, format!("enters {}", self.program[self.frame.id].name))
    }

    /// A function of the one at hand, numbered in turn.
    fn add_nested(&mut self, suffix: &str, kind: FunctionKind) -> FunctionId {
        let counter =
            if kind == FunctionKind::Closure { &mut self.frame.closures } else { &mut self.frame.helpers };
        *counter += 1;
        let (number, parent) = (*counter, &self.program[self.frame.id]);
        let [key, name] = [&parent.key, &parent.name].map(|it| format!("{it}${suffix}{number}"));
        let id = self.add(key, name, kind);
        let function = &mut self.program.functions[id.index()];
        (function.parent, function.span) = (self.frame.probed.then_some(self.frame.id), self.frame.body.span);
        id
    }

    pub fn lambda(&mut self, node: NodeId) -> Operand {
        let (id, captured) = self.lambdas.get(&node).cloned().unwrap_or_else(|| self.lambda_function(node));
        self.lambdas.insert(node, (id, captured.clone()));
        let function = &self.program[id];
        let types_of =
            |locals: &[LocalId]| locals.iter().map(|local| function[*local].ty).collect::<Vec<_>>();
        let (wanted, params) = (types_of(&function.captures), types_of(&function.params));
        let signature = Signature { params, results: function.results.clone(), ..Signature::default() };
        let ty = self.function_type(signature);
        let capture = |(variable, ty): (u32, TypeId)| {
            let value = if variable == THIS { self.this(ty) } else { self.variable(variable) };
            self.coerce(value, ty)
        };
        let operands = captured.into_iter().zip(wanted).map(capture).collect();
        self.emit(Op::Closure(id, operands, Vec::new()), ty)
    }

    pub fn function_type(&mut self, signature: Signature) -> TypeId {
        let keys = |types: &[TypeId]| types.iter().map(|ty| self.key(*ty)).collect::<Vec<_>>().join(",");
        let key = format!("#function({}){}", keys(&signature.params), keys(&signature.results));
        self.program.types.intern(&key, Kind::Function(signature))
    }

    fn lambda_function(&mut self, node: NodeId) -> (FunctionId, Vec<u32>) {
        let range = self.node(node).range;
        let NodeKind::Lambda(method, variables, body, result) = &self.node(node).kind else { unreachable!() };
        let (symbol, probed) =
            (self.symbol(*method), is_written(range) && is_written(self.node(*body).range));
        let id = match probed {
            true => self.add_nested("", FunctionKind::Closure),
            false => self.add_nested("reference", FunctionKind::Synthetic),
        };
        let (erased, span) = (symbol.result.map(|ty| self.ty(ty)), self.span(range));
        let function = &mut self.program.functions[id.index()];
        (function.results, function.span) = (erased.into_iter().collect(), span);
        let captured = self.define(id, probed, |this| {
            this.frame.is_lambda = true;
            this.frame.result = erased.map(|erased| (result.map_or(erased, |ty| this.ty(ty)), erased));
            let is_block = matches!(this.node(*body).kind, NodeKind::Block(_));
            if probed {
                let probe = this.entry((range.0, this.node(*body).range.0));
                let before = format!("{{ {probe} {}", if erased.is_some() { "return " } else { "" });
                match is_block {
                    true => this.open_body(*body, &probe),
                    false => this.probes.wrap(this.node(*body).range, Layer::Body, &before, "; }"),
                }
            }
            let params: Vec<_> =
                symbol.params.iter().map(|ty| this.frame.body.local(None, this.ty(*ty))).collect();
            for (variable, param) in variables.iter().zip(&params) {
                this.assign(*variable, Operand::Local(*param));
            }
            if is_block {
                this.statement(*body);
            } else {
                this.at(this.node(*body).range, |this| {
                    if probed {
                        this.effect(Op::Statement);
                    }
                    let value = this.value(*body);
                    this.give(Some(value));
                });
            }
            params
        });
        (id, captured)
    }

    /// Calls a function with the body that `work` emits, which the name and the types must decide. It may branch
    /// with no probe, since an interpreter that gets lost in it loses only its result.
    pub fn outlined(
        &mut self,
        name: &str,
        args: Vec<Operand>,
        result: Option<TypeId>,
        work: impl FnOnce(&mut Self, &[Operand]) -> Option<Operand>,
    ) -> Option<Operand> {
        let types: Vec<_> = args.iter().map(|arg| self.type_of(arg)).collect();
        let keys: Vec<_> = types.iter().chain(&result).map(|ty| self.key(*ty)).collect();
        let key = format!("{}#{name}({})", self.program[self.file].path, keys.join(","));
        let id = self.outlines.get(&key).copied().unwrap_or_else(|| {
            let id = self.add(key.clone(), name.to_owned(), FunctionKind::Synthetic);
            self.program.functions[id.index()].span = self.frame.body.span;
            self.synthesize(id, &types, result, work);
            self.outlines.insert(key, id);
            id
        });
        self.enter(id, args)
    }

    pub fn synthesize(
        &mut self,
        id: FunctionId,
        params: &[TypeId],
        result: Option<TypeId>,
        work: impl FnOnce(&mut Self, &[Operand]) -> Option<Operand>,
    ) {
        self.program.functions[id.index()].results = result.into_iter().collect();
        self.define(id, false, |this| {
            let params: Vec<_> = params.iter().map(|ty| this.frame.body.local(None, *ty)).collect();
            let value = work(this, &params.iter().copied().map(Operand::Local).collect::<Vec<_>>());
            if value.is_some() {
                this.give(value);
            }
            params
        });
    }

    /// Only for a function that has no probes.
    pub fn when(&mut self, condition: Operand, work: impl FnOnce(&mut Self)) {
        let [then, after] = [(); 2].map(|()| self.frame.body.block());
        self.frame.body.unprobed_branch(condition, then, after);
        self.frame.body.start(then);
        work(self);
        self.frame.body.start(after);
    }

    /// Likewise. `work` gets each element of a slice and its index.
    pub fn each(&mut self, list: &Operand, work: impl FnOnce(&mut Self, Operand, Operand)) {
        let (counter, head) = (self.frame.body.local(None, self.basic.long), self.frame.body.block());
        let (index, length) = (Operand::Local(counter), self.len(list));
        self.set(counter, self.word(-1));
        self.frame.body.start(head);
        let following = self.binary_with(BinaryOp::Add, index.clone(), 1);
        self.set(counter, following);
        let more = self.binary(BinaryOp::Lt, index.clone(), length);
        self.when(more, |this| {
            let address = this.element_address(list.clone(), index.clone());
            let item = this.load(address);
            work(this, item, index);
            this.frame.body.jump(head);
        });
    }
}

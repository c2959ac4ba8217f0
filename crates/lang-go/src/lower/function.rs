//! Declared functions, closures and each package's initializer; how they start and return.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use api::Warning;
use ir::{
    FileId, Function, FunctionId, FunctionKind, Op, Operand, PackageId, Signature, SiteKind, Span,
    Terminator, TypeId,
};

use super::context::{Lowerer, SourceFile, Uses, zero};
use super::frame::{Frame, Returns};
use super::parse::Parsed;
use super::tree::{self, Expr, Jump, Variable, VariableId};
use crate::facts::{Declaration, Range};

pub(super) fn header(declaration: &Declaration, file: FileId, package: &str) -> Function {
    let name = declaration.key.strip_prefix(package).unwrap_or(&declaration.key).trim_start_matches('.');
    let kind = match declaration.receiver {
        Some(_) => FunctionKind::Method,
        None if name.starts_with("init#") => FunctionKind::Initializer,
        None => FunctionKind::Function,
    };
    let type_params = declaration.type_params.clone();
    Function { type_params, ..empty(declaration.key.clone(), name.to_owned(), kind, file) }
}

fn empty(key: String, name: String, kind: FunctionKind, file: FileId) -> Function {
    let (span, parent, type_params, params, captures, results, locals, blocks, recover) = Default::default();
    Function {
        key,
        name,
        kind,
        file,
        span,
        parent,
        type_params,
        params,
        captures,
        results,
        locals,
        blocks,
        recover,
    }
}

impl<'a> Lowerer<'a> {
    pub fn declaration(&mut self, declaration: &Declaration, syntax: Option<&'a tree::Function<'a>>) {
        let (id, range) = (self.declared[declaration.key.as_str()], declaration.range);
        let mut signature = self.signature(declaration.signature);
        signature.params.splice(0..0, declaration.receiver);
        let span = self.file.span(range);
        self.program.functions[id.index()].span = span;
        let outcome = match (syntax, declaration.body) {
            (Some(syntax), _) => self.attempt(id, |this| this.function_body(range, &signature, syntax)),
            (None, Some(_)) => Err("its syntax is not understood, or nests too deeply"),
            (None, None) => Ok(()),
        };
        if let Err(reason) = outcome {
            self.warn(format!("{}:{}", self.file.path, span.line), id, reason);
        } else if syntax.is_some() {
            return;
        }
        self.build(id, |this| {
            let operands = this.parameters(&signature, &[]);
            if let Some(body) = declaration.body {
                this.entry((range.0, body));
            }
            let reason = if outcome.is_ok() { "function without a body" } else { "function not analysed" };
            let results = this.emit_all(Op::Opaque { reason, operands }, &signature.results);
            this.frame.body.end(Terminator::Return(results));
        });
    }

    pub fn initializer(&mut self, package: PackageId, files: &'a [SourceFile<'a>], parsed: &'a [Parsed<'a>]) {
        let mut steps = BTreeMap::new();
        for (file, parsed) in files.iter().zip(parsed) {
            let orders = file.facts.initializers.values();
            steps.extend(orders.map(|order| (*order, (file, parsed.initializers.get(order)))));
        }
        let Some((first, _)) = steps.values().next() else { return };
        let (id, path) =
            (FunctionId(self.program.functions.len() as u32), self.program[package].path.clone());
        let function = empty(format!("{path}.init"), "init".to_owned(), FunctionKind::Initializer, first.id);
        self.program.functions.push(Function { span: Span { line: 1, ..Span::default() }, ..function });
        self.program.packages[package.index()].initializer = Some(id);
        let not_analysed = || Op::Opaque { reason: "initial value not analysed", operands: Vec::new() };
        let outcome = self.attempt(id, |this| {
            this.frame.is_initializer = true;
            for (file, assignment) in steps.values() {
                this.enter_file(file);
                match assignment {
                    Some(assignment) => this.assignment(assignment),
                    None => this.effect(not_analysed()),
                }
            }
            this.frame.body.end(Terminator::Return(Vec::new()));
        });
        if let Err(reason) = outcome {
            self.warn(path, id, reason);
            self.build(id, |this| {
                this.effect(not_analysed());
                this.frame.body.end(Terminator::Return(Vec::new()));
            });
        }
    }

    fn warn(&mut self, subject: String, id: FunctionId, reason: &str) {
        let message = format!("the branches of {} are not analysed: {reason}", self.program[id].name);
        self.warnings.push(Warning { subject, message });
    }

    /// Builds a function, and again if that showed a need for cells or deferred calls. A failure leaves no trace.
    fn attempt(&mut self, id: FunctionId, body: impl Fn(&mut Self)) -> Result<(), &'static str> {
        let before = (self.program.functions.len(), self.program.sites.len(), self.probes.edits.len());
        self.uses = Uses::default();
        loop {
            let known = (self.uses.cells.len(), self.uses.deferring.len());
            if catch_unwind(AssertUnwindSafe(|| self.build(id, &body))).is_err() {
                self.failure = Some("an internal error, which is a bug in Pathsmith");
            }
            let Uses { captured, assigned, addressed, cells, deferring } = &mut self.uses;
            cells.extend(captured.intersection(assigned).chain(addressed.iter()));
            if self.failure.is_none() && known == (cells.len(), deferring.len()) {
                return Ok(());
            }
            self.program.functions.truncate(before.0);
            self.program.sites.truncate(before.1);
            self.probes.edits.truncate(before.2);
            if let Some(reason) = self.failure.take() {
                return Err(reason);
            }
        }
    }

    /// Lowers a function's body in a frame of its own, and gives what is left of that.
    fn build(&mut self, id: FunctionId, body: impl FnOnce(&mut Self)) -> Frame<'a> {
        self.program.functions[id.index()].recover = None;
        let outer = std::mem::replace(&mut self.frame, Frame::new(id, self.program[id].span));
        body(self);
        let mut frame = std::mem::replace(&mut self.frame, outer);
        frame.finish(&mut self.program.functions[id.index()]);
        frame
    }

    /// Builds a function inside the current one, and gives it as a value of type `ty`.
    pub fn nested_function(
        &mut self,
        kind: FunctionKind,
        range: Range,
        ty: TypeId,
        body: impl FnOnce(&mut Self, &Signature),
    ) -> (Operand, Frame<'a>) {
        let (counter, infix) = match kind {
            FunctionKind::Synthetic => (&mut self.frame.wrappers, "wrapper"),
            _ => (&mut self.frame.closures, ""),
        };
        *counter += 1;
        let suffix = format!("${infix}{counter}");
        let (id, outer) = (FunctionId(self.program.functions.len() as u32), &self.program[self.frame.id]);
        let function = Function {
            span: self.file.span(range),
            parent: (!self.frame.is_initializer).then_some(self.frame.id),
            type_params: outer.type_params.clone(),
            ..empty(outer.key.clone() + &suffix, outer.name.clone() + &suffix, kind, self.file.id)
        };
        self.program.functions.push(function);
        let signature = self.signature(ty);
        let frame = self.build(id, |this| body(this, &signature));
        let captures =
            frame.captures.iter().map(|variable| Operand::Local(self.local_of(variable))).collect();
        (self.emit(Op::Closure(id, captures, Vec::new()), self.core(ty)), frame)
    }

    pub fn closure(&mut self, range: Range, ty: TypeId, syntax: &'a tree::Function<'a>) -> Operand {
        let body = |this: &mut Self, signature: &Signature| this.function_body(range, signature, syntax);
        self.nested_function(FunctionKind::Closure, range, ty, body).0
    }

    pub fn signature(&mut self, ty: TypeId) -> Signature {
        self.program.types.signature(self.core(ty)).cloned().unwrap_or_else(|| {
            self.give_up("a function's type is unknown");
            Signature::default()
        })
    }

    /// Gives the current function its parameters and result types.
    pub fn parameters(&mut self, signature: &Signature, variables: &[Option<Variable>]) -> Vec<Operand> {
        let name = |index: usize| variables.get(index)?.as_ref()?.name;
        let params: Vec<_> = signature
            .params
            .iter()
            .enumerate()
            .map(|(index, ty)| self.frame.body.local(name(index), *ty))
            .collect();
        let function = &mut self.program.functions[self.frame.id.index()];
        (function.params, function.results) = (params.clone(), signature.results.clone());
        params.into_iter().map(Operand::Local).collect()
    }

    fn entry(&mut self, header: Range) {
        let name = self.program[self.frame.id].name.clone();
        self.mark(SiteKind::Entry, header, name, header.1);
    }

    fn function_body(&mut self, range: Range, signature: &Signature, syntax: &'a tree::Function<'a>) {
        let params = self.parameters(signature, &syntax.params);
        self.entry((range.0, syntax.body.range.0));
        for (variable, value) in syntax.params.iter().zip(params) {
            match (variable, value) {
                (Some(variable), Operand::Local(local)) if !self.uses.cells.contains(&variable.id) => {
                    self.frame.variables.insert(variable.id, local);
                }
                (Some(variable), value) => self.declare(variable, value),
                (None, _) => {}
            }
        }
        let result = |(index, ty): (usize, &TypeId)| {
            let unnamed = Variable { id: VariableId::Result(range.0, index), name: None, ty: *ty };
            syntax.results.get(index).copied().flatten().unwrap_or(unnamed)
        };
        let results: Vec<_> = signature.results.iter().enumerate().map(result).collect();
        let defers = self.uses.deferring.contains(&range.0);
        for result in &results {
            if defers || !syntax.results.is_empty() || self.uses.cells.contains(&result.id) {
                self.declare(result, zero(result.ty));
            }
        }
        self.frame.returns = Returns { function_start: range.0, results, defers };
        self.statements(&syntax.body.statements);
        self.at((range.1 - 1, range.1), |this| {
            if this.frame.body.is_open() && signature.results.is_empty() {
                this.leave();
            } else if this.frame.body.is_open() {
                this.frame.body.end(Terminator::Stop);
            }
            if this.frame.may_recover {
                let recover = this.frame.body.block();
                this.program.functions[this.frame.id.index()].recover = Some(recover);
                this.frame.body.start(recover);
                this.return_results();
            }
        });
    }

    pub fn return_statement(&mut self, exprs: &'a [Expr<'a>]) {
        let Returns { results, defers, .. } = self.frame.returns.clone();
        if !exprs.is_empty() {
            let types: Vec<_> = results.iter().map(|result| result.ty).collect();
            let values = self.values_as(exprs, &types);
            if !defers && self.frame.iteration.is_none() && !self.results_escape(&results) {
                return self.frame.body.end(Terminator::Return(values));
            }
            let places = results.iter().map(|result| self.variable(result)).collect();
            self.store_all(places, values);
        }
        self.jump(Jump::Return);
    }

    /// Whether a closure or a pointer could see the results after the function has returned.
    fn results_escape(&mut self, results: &[Variable]) -> bool {
        self.uses.assigned.extend(results.iter().map(|result| result.id));
        results.iter().any(|result| self.uses.cells.contains(&result.id))
    }

    /// Returns what the result variables hold once the deferred calls have run.
    pub fn leave(&mut self) {
        if self.frame.returns.defers {
            self.effect(Op::RunDefers);
        }
        self.return_results();
    }

    fn return_results(&mut self) {
        let results = self.frame.returns.results.clone();
        let values = results.iter().map(|result| {
            let place = self.variable(result);
            self.load(&place)
        });
        let values = values.collect();
        self.frame.body.end(Terminator::Return(values));
    }
}

//! The state of lowering one package, and the shorthand for emitting instructions and naming types.

use api::Warning;
use ir::{
    BinaryOp, Const, Fault, File, FileId, FunctionId, Kind, LocalId, Op, Operand, Program, Site, SiteId,
    SiteKind, Span, TypeId, UnaryOp,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::Frame;
use super::probes::Probes;
use super::tree::{Expr, ExprKind, VariableId};
use crate::facts::{FileFacts, Range};

/// The most characters of source that a site's text quotes from one expression.
const LONGEST_QUOTE: usize = 160;

#[derive(Clone)]
pub(super) struct SourceFile<'a> {
    pub id: FileId,
    pub package: ir::PackageId,
    pub is_generated: bool,
    pub path: &'a str,
    pub text: &'a str,
    pub facts: &'a FileFacts,
    line_ends: Vec<u32>,
}

pub(super) struct Lowerer<'a> {
    /// Without its files, which `file` borrows.
    pub program: &'a mut Program,
    pub declared: &'a FxHashMap<&'a str, FunctionId>,
    pub file: &'a SourceFile<'a>,
    pub warnings: &'a mut Vec<Warning>,
    pub probes: Probes,
    pub frame: Frame<'a>,
    pub uses: Uses,
    /// Why the declaration at hand cannot be lowered.
    pub failure: Option<&'static str>,
    pub basic: Basic,
}

/// What lowering a declaration has found out about it. It is lowered again if that changes anything.
#[derive(Default)]
pub(super) struct Uses {
    pub captured: FxHashSet<VariableId>,
    pub assigned: FxHashSet<VariableId>,
    pub addressed: FxHashSet<VariableId>,
    /// The starts of the functions that defer a call.
    pub deferring: FxHashSet<u32>,
    /// The variables that this pass keeps in cells.
    pub cells: FxHashSet<VariableId>,
}

#[derive(Clone, Copy)]
pub(super) struct Basic {
    pub bool: TypeId,
    pub int: TypeId,
    pub uint64: TypeId,
    pub rune: TypeId,
    pub float: TypeId,
    pub text: TypeId,
    pub bytes: TypeId,
    pub error: TypeId,
    pub any: TypeId,
}

impl<'a> SourceFile<'a> {
    pub fn new(id: FileId, file: &'a File, facts: &'a FileFacts) -> Self {
        let line_ends = file.text.match_indices('\n').map(|(offset, _)| offset as u32).collect();
        Self {
            id,
            package: file.package,
            is_generated: file.generated,
            path: &file.path,
            text: &file.text,
            facts,
            line_ends,
        }
    }

    pub fn span(&self, (start, end): Range) -> Span {
        Span { start, end, line: self.line_ends.partition_point(|line_end| *line_end < start) as u32 + 1 }
    }

    pub fn source(&self, (start, end): Range) -> &'a str {
        &self.text[start as usize..end as usize]
    }

    /// The source on one line.
    pub fn quote(&self, range: Range) -> String {
        let mut quote = String::new();
        for line in self.source(range).lines().map(str::trim).filter(|line| !line.is_empty()) {
            if !quote.is_empty() && !quote.ends_with(['(', '.']) && !line.starts_with(')') {
                quote.push(' ');
            }
            quote += line;
            if let Some((cut, _)) = quote.char_indices().nth(LONGEST_QUOTE) {
                return format!("{}…", &quote[..cut]);
            }
        }
        quote
    }
}

impl<'a> Lowerer<'a> {
    pub fn new(
        program: &'a mut Program,
        declared: &'a FxHashMap<&'a str, FunctionId>,
        files: &'a [SourceFile<'a>],
        warnings: &'a mut Vec<Warning>,
    ) -> Self {
        let find = |key| program.types.find(key).unwrap_or_default();
        let basic = Basic {
            bool: find("bool"),
            int: find("int"),
            uint64: find("uint64"),
            rune: find("int32"),
            float: find("float64"),
            text: find("string"),
            bytes: find("[]uint8"),
            error: find("error"),
            any: find("interface{}"),
        };
        let probes = Probes::new(files.iter().map(|file| file.text));
        let (frame, uses) = Default::default();
        Self { program, declared, file: &files[0], warnings, probes, frame, uses, failure: None, basic }
    }

    pub fn enter_file(&mut self, file: &'a SourceFile<'a>) {
        self.file = file;
        self.probes.file = file.id;
    }

    /// Makes the whole declaration opaque, since what was not understood might do anything to its variables.
    pub fn give_up(&mut self, reason: &'static str) -> Operand {
        self.failure.get_or_insert(reason);
        zero(self.basic.any)
    }

    /// Gives the instructions that `lower` emits this place in the source.
    pub fn at<T>(&mut self, range: Range, lower: impl FnOnce(&mut Self) -> T) -> T {
        let span = if self.frame.is_initializer { self.frame.body.span } else { self.file.span(range) };
        let outer = std::mem::replace(&mut self.frame.body.span, span);
        let result = lower(self);
        self.frame.body.span = outer;
        result
    }

    pub fn site(&mut self, kind: SiteKind, range: Range, text: String) -> SiteId {
        let (function, span) = (self.frame.id, self.file.span(range));
        self.program.sites.push(Site {
            function,
            kind,
            span,
            text,
            negated: String::new(),
            comparison: None,
        });
        SiteId(self.program.sites.len() as u32 - 1)
    }

    /// Adds a site with one edge here, and its probe at the start of a body.
    pub fn mark(&mut self, kind: SiteKind, range: Range, text: String, body_start: u32) {
        let site = self.site(kind, range, text);
        self.at(range, |this| this.effect(Op::Mark(site)));
        self.probes.insert(body_start, self.probes.mark(site) + ";");
    }

    pub fn effect(&mut self, op: Op) {
        self.frame.body.emit(Vec::new(), op);
    }

    pub fn set(&mut self, local: LocalId, op: Op) {
        self.frame.body.emit(vec![local], op);
    }

    pub fn emit(&mut self, op: Op, ty: TypeId) -> Operand {
        Operand::Local(self.frame.define(op, ty))
    }

    pub fn emit_all(&mut self, op: Op, types: &[TypeId]) -> Vec<Operand> {
        let targets: Vec<_> = types.iter().map(|ty| self.frame.body.local(None, *ty)).collect();
        self.frame.body.emit(targets.clone(), op);
        targets.into_iter().map(Operand::Local).collect()
    }

    pub fn emit_pair(&mut self, op: Op, first: TypeId, second: TypeId) -> [Operand; 2] {
        let targets = [first, second].map(|ty| self.frame.body.local(None, ty));
        self.frame.body.emit(targets.to_vec(), op);
        targets.map(Operand::Local)
    }

    pub fn opaque(&mut self, reason: &'static str, operands: Vec<Operand>, ty: TypeId) -> Operand {
        self.emit(Op::Opaque { reason, operands }, ty)
    }

    /// A comparison gives a `bool`, and anything else the type of its left operand.
    pub fn binary(&mut self, op: BinaryOp, left: &Operand, right: &Operand) -> Operand {
        let ty = if op.is_comparison() { self.basic.bool } else { self.type_of(left) };
        self.emit(Op::Binary(op, left.clone(), right.clone()), ty)
    }

    pub fn not(&mut self, operand: Operand) -> Operand {
        self.emit(Op::Unary(UnaryOp::Not, operand), self.basic.bool)
    }

    pub fn choose(&mut self, condition: &Operand, then: Operand, otherwise: Operand) -> Operand {
        let ty = self.type_of(&then);
        self.emit(Op::Select(condition.clone(), then, otherwise), ty)
    }

    pub fn len(&mut self, operand: &Operand) -> Operand {
        match (operand, self.kind_of(operand)) {
            (Operand::Const(Const::Text(text), _), _) => self.int(text.len() as i128),
            (_, Kind::Array(_, length)) => self.int((*length).into()),
            _ => self.emit(Op::Len(operand.clone()), self.basic.int),
        }
    }

    pub fn int(&self, value: i128) -> Operand {
        Operand::Const(Const::Int(value), self.basic.int)
    }

    pub fn boolean(&self, value: bool) -> Operand {
        Operand::Const(Const::Bool(value), self.basic.bool)
    }

    pub fn check_not_nil(&mut self, operand: &Operand, fault: Fault) {
        if self.frame.body.learn_not_nil(operand) {
            let is_nil = self.emit(Op::IsNil(operand.clone()), self.basic.bool);
            let holds = self.not(is_nil);
            self.effect(Op::Check(holds, fault));
        }
    }

    /// Checks that the integers ascend from zero, the last step by `last`.
    pub fn check_bounds(&mut self, bounds: &[&Operand], last: BinaryOp) {
        let (start, mut all) = (self.int(0), None);
        for (index, high) in bounds.iter().copied().enumerate() {
            let low = if index == 0 { &start } else { bounds[index - 1] };
            let op = if index + 1 == bounds.len() { last } else { BinaryOp::Le };
            let is_settled = match (low, high) {
                (Operand::Const(Const::Int(low), _), Operand::Const(Const::Int(high), _)) if low < high => {
                    true
                }
                _ => low == high && op == BinaryOp::Le,
            };
            if !is_settled {
                let holds = self.binary(op, low, high);
                all = Some(all.map_or(holds.clone(), |all| self.binary(BinaryOp::And, &all, &holds)));
            }
        }
        if let Some(all) = all {
            self.effect(Op::Check(all, Fault::OutOfRange));
        }
    }

    pub fn type_of(&self, operand: &Operand) -> TypeId {
        match operand {
            Operand::Local(local) => self.frame.body.locals[local.index()].ty,
            Operand::Const(_, ty) => *ty,
        }
    }

    /// The type of an expression that has one value.
    pub fn static_type(&mut self, expr: &Expr) -> TypeId {
        match (expr.types, &expr.kind) {
            (_, ExprKind::Global(global)) => self.program[*global].ty,
            ([ty], _) => *ty,
            _ => {
                self.give_up("a type is unknown");
                self.basic.any
            }
        }
    }

    /// The type itself, or for a type parameter the one that all its arguments share.
    pub fn core(&self, ty: TypeId) -> TypeId {
        match self.program.types.kind(ty) {
            Kind::Parameter { core: Some(core) } => *core,
            _ => ty,
        }
    }

    pub fn kind(&self, ty: TypeId) -> &Kind {
        self.program.types.kind(self.core(ty))
    }

    pub fn kind_of(&self, operand: &Operand) -> &Kind {
        self.kind(self.type_of(operand))
    }

    pub fn element(&self, ty: TypeId) -> TypeId {
        self.program.types.element(self.core(ty)).unwrap_or_default()
    }

    pub fn pointer_to(&mut self, ty: TypeId) -> TypeId {
        let key = format!("*{}", self.program.types[ty].key);
        self.program.types.intern(&key, Kind::Pointer(ty))
    }

    pub fn slice_of(&mut self, ty: TypeId) -> TypeId {
        let key = format!("[]{}", self.program.types[ty].key);
        self.program.types.intern(&key, Kind::Slice(ty))
    }
}

pub(super) fn zero(ty: TypeId) -> Operand {
    Operand::Const(Const::Zero, ty)
}

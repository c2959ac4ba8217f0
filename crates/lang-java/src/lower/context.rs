//! The state of lowering, and the small steps that all of it shares.

use ir::{
    BinaryOp, Call, Callee, Const, Effect, Fault, FileId, FunctionId, GlobalId, Intrinsic, Kind, LocalId, Op,
    Operand, Program, Site, SiteId, SiteKind, Span, TypeId, UnaryOp,
};
use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::probes::{PROBE, Probes};
use super::tree::{Node, NodeId, NodeKind, Range, Symbol, SymbolId, TypeNumber, Unit, is_written};
use crate::classes::{Classes, Model};

const LONGEST_QUOTE: usize = 120;

/// What outlasts a file.
pub struct Shared {
    /// By key. Two modules may declare one class.
    pub functions: FxHashMap<String, Vec<FunctionId>>,
    /// By package and name.
    pub globals: FxHashMap<(String, String), GlobalId>,
    /// The index of the field in which an inner class keeps its outer object.
    pub outer_fields: FxHashMap<TypeId, u32>,
    pub basic: Basic,
}

#[derive(Clone, Copy)]
pub struct Basic {
    pub bool: TypeId,
    pub char: TypeId,
    pub int: TypeId,
    pub long: TypeId,
    pub float: TypeId,
    pub double: TypeId,
    pub text: TypeId,
    pub string: TypeId,
    pub object: TypeId,
}

pub struct Lowerer<'a> {
    pub program: &'a mut Program,
    pub shared: &'a mut Shared,
    pub classes: &'a Classes,
    pub numbered: &'a [TypeId],
    pub basic: Basic,
    pub file: FileId,
    pub text: &'a str,
    pub line_starts: Vec<u32>,
    pub unit: &'a Unit,
    pub probes: Probes,
    pub frame: Frame<'a>,
    /// The function that runs the field initializers of the class at hand.
    pub initializers: Option<FunctionId>,
    /// Code in a `finally` block is lowered several times, and keeps its sites and its lambdas.
    pub sites: FxHashMap<(Range, u8), SiteId>,
    pub lambdas: FxHashMap<NodeId, (FunctionId, Vec<u32>)>,
    pub outlines: FxHashMap<String, FunctionId>,
    /// Set once a function has outgrown all reason, which ends the work on its file.
    pub overflowed: bool,
    pub static_calls: Vec<crate::patches::StaticCall>,
}

pub fn zero(ty: TypeId) -> Operand {
    Operand::Const(Const::Zero, ty)
}

pub fn integer(value: i128, ty: TypeId) -> Operand {
    Operand::Const(Const::Int(value), ty)
}

impl Basic {
    pub fn new(program: &mut Program) -> Self {
        let types = &mut program.types;
        let text = types.intern("#text", Kind::Text);
        Self {
            bool: types.intern("boolean", Kind::Bool),
            char: types.intern("char", Kind::Int { bits: 16, signed: false }),
            int: types.intern("int", Kind::Int { bits: 32, signed: true }),
            long: types.intern("long", Kind::Int { bits: 64, signed: true }),
            float: types.intern("float", Kind::Float { bits: 32 }),
            double: types.intern("double", Kind::Float { bits: 64 }),
            text,
            string: types.intern("java.lang.String", Kind::Pointer(text)),
            object: types.intern("java.lang.Object", Kind::Interface),
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn new(
        program: &'a mut Program,
        shared: &'a mut Shared,
        classes: &'a Classes,
        numbered: &'a [TypeId],
        file: FileId,
        text: &'a str,
        unit: &'a Unit,
    ) -> Self {
        let ends = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        Self {
            basic: shared.basic,
            program,
            shared,
            classes,
            numbered,
            file,
            text,
            line_starts: std::iter::once(0).chain(ends).collect(),
            unit,
            probes: Probes::default(),
            frame: Frame::default(),
            initializers: None,
            sites: FxHashMap::default(),
            lambdas: FxHashMap::default(),
            outlines: FxHashMap::default(),
            overflowed: false,
            static_calls: Vec::new(),
        }
    }

    pub fn node(&self, id: NodeId) -> &'a Node {
        &self.unit.nodes[id as usize]
    }

    /// Without its parentheses.
    pub fn bare(&self, mut id: NodeId) -> NodeId {
        while let NodeKind::Parenthesized(inner) = self.node(id).kind
            && is_written(self.node(inner).range) == is_written(self.node(id).range)
        {
            id = inner;
        }
        id
    }

    pub fn symbol(&self, id: SymbolId) -> &'a Symbol {
        &self.unit.methods[id as usize]
    }

    pub fn ty(&self, number: TypeNumber) -> TypeId {
        self.numbered[number as usize]
    }

    pub fn node_type(&self, id: NodeId) -> TypeId {
        match self.node(id) {
            Node { ty: Some(number), .. } => self.ty(*number),
            Node { kind: NodeKind::Parenthesized(inner), .. } => self.node_type(*inner),
            _ => self.basic.object,
        }
    }

    pub fn type_of(&self, operand: &Operand) -> TypeId {
        match operand {
            Operand::Local(local) => self.frame.body.locals[local.index()].ty,
            Operand::Const(_, ty) => *ty,
        }
    }

    pub fn kind(&self, ty: TypeId) -> &Kind {
        self.program.types.kind(ty)
    }

    pub fn key(&self, ty: TypeId) -> &str {
        &self.program.types[ty].key
    }

    pub fn model(&self, ty: TypeId) -> Option<Model> {
        self.classes.class_of(ty).map(|class| class.model)
    }

    pub fn model_of(&self, operand: &Operand) -> Option<Model> {
        self.model(self.type_of(operand))
    }

    pub fn is_primitive(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Kind::Bool | Kind::Int { .. } | Kind::Float { .. })
    }

    /// What a pointer or an array holds.
    pub fn element(&self, ty: TypeId) -> TypeId {
        self.program.types.element(ty).unwrap_or(self.basic.object)
    }

    pub fn pointer_to(&mut self, ty: TypeId) -> TypeId {
        let key = format!("*{}", self.key(ty));
        self.program.types.intern(&key, Kind::Pointer(ty))
    }

    pub fn slice_of(&mut self, ty: TypeId) -> TypeId {
        let key = format!("{}[]", self.key(ty));
        self.program.types.intern(&key, Kind::Slice(ty))
    }

    pub fn span(&self, (start, end): Range) -> Span {
        Span { start, end, line: self.line_starts.partition_point(|line| *line <= start) as u32 }
    }

    /// Gives the instructions of `work` a place in the source, if anyone wrote it.
    pub fn at<T>(&mut self, range: Range, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.body.span;
        if self.is_probed(range) {
            self.frame.body.span = self.span(range);
        }
        let result = work(self);
        self.frame.body.span = outer;
        result
    }

    pub fn is_probed(&self, range: Range) -> bool {
        self.frame.probed && is_written(range)
    }

    pub fn source(&self, (start, end): Range) -> &'a str {
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }

    /// The source on one short line.
    pub fn quote(&self, range: Range) -> String {
        let lines: Vec<&str> = self.source(range).split(['\n', '\r']).map(str::trim).collect();
        let line = lines.join(" ").replace("  .", ".").replace(" .", ".");
        match line.char_indices().nth(LONGEST_QUOTE) {
            Some((cut, _)) => format!("{}…", &line[..cut]),
            None => line,
        }
    }

    pub fn site(&mut self, kind: SiteKind, range: Range, text: String, negated: String) -> SiteId {
        let (function, span, sites) = (self.frame.id, self.span(range), &mut self.program.sites);
        *self.sites.entry((range, kind as u8)).or_insert_with(|| {
            sites.push(Site { function, kind, span, text, negated, comparison: None });
            SiteId(sites.len() as u32 - 1)
        })
    }

    /// Emits the mark of a site, and gives the statement that reports it.
    pub fn mark(&mut self, kind: SiteKind, range: Range, text: String) -> String {
        let site = self.site(kind, range, text, String::new());
        self.at(range, |this| this.effect(Op::Mark(site)));
        format!("{PROBE}.mark({});", site.0)
    }

    pub fn emit(&mut self, op: Op, ty: TypeId) -> Operand {
        Operand::Local(self.frame.define(op, ty))
    }

    pub fn effect(&mut self, op: Op) {
        self.frame.body.emit(Vec::new(), op);
    }

    pub fn set(&mut self, local: LocalId, value: Operand) {
        let value = self.coerce(value, self.frame.body.locals[local.index()].ty);
        self.frame.body.emit(vec![local], Op::Copy(value));
    }

    /// The operand's present value, whatever is assigned later.
    pub fn snapshot(&mut self, value: Operand) -> Operand {
        match value {
            Operand::Local(local) if self.frame.body.locals[local.index()].name.is_some() => {
                self.emit(Op::Copy(value.clone()), self.type_of(&value))
            }
            value => value,
        }
    }

    pub fn boolean(&self, value: bool) -> Operand {
        Operand::Const(Const::Bool(value), self.basic.bool)
    }

    pub fn word(&self, value: i64) -> Operand {
        integer(value.into(), self.basic.long)
    }

    pub fn literal(&self, text: &str) -> Operand {
        Operand::Const(Const::Text(text.into()), self.basic.text)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        let ty = if op.is_comparison() { self.basic.bool } else { self.type_of(&left) };
        match (op, &left, &right) {
            (BinaryOp::And, Operand::Const(Const::Bool(true), _), _)
            | (BinaryOp::Or, Operand::Const(Const::Bool(false), _), _) => right,
            _ => self.emit(Op::Binary(op, left, right), ty),
        }
    }

    /// With a number of the left operand's type on the right.
    pub fn binary_with(&mut self, op: BinaryOp, left: Operand, right: i128) -> Operand {
        let right = integer(right, self.type_of(&left));
        self.binary(op, left, right)
    }

    pub fn not(&mut self, value: Operand) -> Operand {
        match value {
            Operand::Const(Const::Bool(value), _) => self.boolean(!value),
            value => self.emit(Op::Unary(UnaryOp::Not, value), self.basic.bool),
        }
    }

    pub fn select(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Operand {
        match test {
            Operand::Const(Const::Bool(true), _) => then,
            Operand::Const(Const::Bool(false), _) => otherwise,
            _ => self.emit(Op::Select(test, then.clone(), otherwise), self.type_of(&then)),
        }
    }

    pub fn is_nil(&mut self, value: &Operand) -> Operand {
        match value {
            _ if self.frame.body.is_present(value) || self.is_primitive(self.type_of(value)) => {
                self.boolean(false)
            }
            Operand::Const(..) => self.boolean(true),
            Operand::Local(_) => self.emit(Op::IsNil(value.clone()), self.basic.bool),
        }
    }

    pub fn is_not_nil(&mut self, value: &Operand) -> Operand {
        let nil = self.is_nil(value);
        self.not(nil)
    }

    pub fn check(&mut self, holds: Operand, fault: Fault) {
        if holds != self.boolean(true) {
            self.effect(Op::Check(holds, fault));
        }
    }

    pub fn check_not_nil(&mut self, value: &Operand) {
        let present = self.is_not_nil(value);
        self.check(present, Fault::NilPointer);
        self.frame.body.set_checked(value);
    }

    /// Checks that `0 <= position`, and that `position op limit`.
    pub fn check_bounds(&mut self, position: &Operand, op: BinaryOp, limit: Operand) {
        let low = match position {
            Operand::Const(Const::Int(0..), _) => self.boolean(true),
            _ => self.binary_with(BinaryOp::Ge, position.clone(), 0),
        };
        let high = self.binary(op, position.clone(), limit);
        let both = self.binary(BinaryOp::And, low, high);
        self.check(both, Fault::OutOfRange);
    }

    pub fn load(&mut self, pointer: Operand) -> Operand {
        let ty = self.element(self.type_of(&pointer));
        self.emit(Op::Load(pointer), ty)
    }

    pub fn len(&mut self, list: &Operand) -> Operand {
        self.emit(Op::Len(list.clone()), self.basic.long)
    }

    /// A length or a position as an `int`.
    pub fn narrow(&mut self, word: Operand) -> Operand {
        self.intrinsic(Intrinsic::Narrow, "length", vec![word], self.basic.int)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, name: &str, args: Vec<Operand>, ty: TypeId) -> Operand {
        self.emit(Op::Call(Call { callee: Callee::Intrinsic(intrinsic, name.to_owned()), args }), ty)
    }

    pub fn external(&mut self, name: &str, effect: Effect, args: Vec<Operand>, ty: TypeId) -> Operand {
        self.emit(Op::Call(Call { callee: Callee::External(name.to_owned(), effect), args }), ty)
    }

    pub fn unknown(&mut self, name: &str, ty: TypeId) -> Operand {
        self.external(name, Effect::None, Vec::new(), ty)
    }

    /// From here on, what other threads have written may show.
    pub fn barrier(&mut self) {
        self.effect(Op::Opaque { reason: "other threads", operands: Vec::new() });
    }
}

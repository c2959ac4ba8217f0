//! A file's attributed trees, as instrumentation/java/facts writes them in `Trees`.

use ir::BinaryOp;
use serde::Deserialize;

pub type NodeId = u32;
pub type VariableId = u32;
pub type SymbolId = u32;
/// Indexes [`crate::facts::Facts::types`].
pub type TypeNumber = u32;
/// Empty for code that nobody wrote, which therefore has no probes.
pub type Range = (u32, u32);

#[derive(Default, Deserialize)]
pub struct Unit {
    pub nodes: Vec<Node>,
    /// Nested, local and anonymous ones too.
    pub classes: Vec<Class>,
    pub methods: Vec<Symbol>,
    pub fields: Vec<FieldSymbol>,
    pub variables: Vec<Variable>,
}

#[derive(Deserialize)]
pub struct Class {
    pub ty: TypeNumber,
    /// What an inner member class's constructors take first.
    pub outer: Option<TypeNumber>,
    pub methods: Vec<Method>,
    /// Field initializers and initializer blocks.
    pub instance_code: Vec<NodeId>,
    pub first_initializer: Option<Range>,
    pub static_code: Vec<NodeId>,
    /// The static fields that `static_code` gives their values.
    pub computed: Vec<SymbolId>,
}

#[derive(Deserialize)]
pub struct Method {
    pub symbol: SymbolId,
    pub range: Range,
    pub params: Vec<VariableId>,
    pub body: NodeId,
    /// What a record's compact constructor does last.
    pub epilogue: Vec<NodeId>,
    pub locks: bool,
}

/// A method or a constructor, with the types that it declares.
#[derive(Deserialize)]
pub struct Symbol {
    pub key: String,
    pub owner: TypeNumber,
    pub owner_name: String,
    pub name: String,
    pub params: Vec<TypeNumber>,
    pub result: Option<TypeNumber>,
    pub is_static: bool,
    pub overridable: bool,
    pub is_default: bool,
}

#[derive(Deserialize)]
pub struct FieldSymbol {
    pub owner: TypeNumber,
    pub name: String,
    pub ty: TypeNumber,
    pub is_static: bool,
    pub is_volatile: bool,
}

#[derive(Deserialize)]
pub struct Variable {
    pub name: String,
    pub ty: TypeNumber,
    /// Whether an expression that has read it may go on to assign it.
    pub changes_midway: bool,
}

#[derive(Deserialize)]
pub struct Node {
    pub range: Range,
    pub ty: Option<TypeNumber>,
    pub kind: NodeKind,
}

#[derive(Deserialize)]
pub enum NodeKind {
    Unknown,
    Constant(Constant),
    Null,
    ClassLiteral,
    EnumConstant(u32),
    Parenthesized(NodeId),
    This,
    /// The outer object of an object.
    Outer(NodeId),
    Variable(VariableId),
    Field(Option<NodeId>, SymbolId),
    Length(NodeId),
    Element(NodeId, NodeId),
    Assign(NodeId, NodeId),
    Update(Operator, NodeId, NodeId),
    /// `++` or `--`, and whether it gives the old value.
    Step(Operator, NodeId, bool),
    Unary(Unary, NodeId),
    Binary(Operator, NodeId, NodeId),
    Conditional(NodeId, NodeId, NodeId),
    /// With whether it may fail.
    Cast(NodeId, bool),
    /// The operand, the type, its erasure as source, and the pattern.
    InstanceOf(NodeId, TypeNumber, String, Option<NodeId>),
    Array(Vec<NodeId>),
    NewArray(Vec<NodeId>),
    /// The receiver, the method, the arguments, whether it is through `super`, and what precedes the arguments.
    Call(Option<NodeId>, SymbolId, Vec<NodeId>, bool, Range),
    /// The outer object, the constructor and the arguments.
    New(Option<NodeId>, SymbolId, Vec<NodeId>),
    /// The same for `super(…)`, or with `true` for `this(…)`.
    Construct(Option<NodeId>, SymbolId, Vec<NodeId>, bool),
    /// The method that it implements, its parameters, its body and the type of its result.
    Lambda(SymbolId, Vec<VariableId>, NodeId, Option<TypeNumber>),
    /// A method reference: a variable, its receiver, and a lambda that captures the variable.
    Bound(VariableId, NodeId, NodeId),
    Switch(Switch),

    /// With whether it matches everything, null included.
    Binding(VariableId, bool),
    Wildcard,
    /// Each component's accessor and pattern.
    Deconstruction(Vec<(SymbolId, NodeId)>),

    Empty,
    Block(Vec<NodeId>),
    Expression(NodeId),
    Declare(VariableId, Option<NodeId>),
    If(NodeId, NodeId, Option<NodeId>),
    Loop(Loop),
    ForEach(VariableId, NodeId, NodeId),
    Labeled(String, NodeId),
    Break(Option<String>),
    Continue(Option<String>),
    Yield(NodeId),
    Return(Option<NodeId>),
    Throw(NodeId),
    Assert(NodeId, Option<NodeId>),
    Synchronized(NodeId, NodeId),
    Try(Try),
}

#[derive(Deserialize)]
pub enum Constant {
    Bool(bool),
    Int(i64),
    /// The bits of a double.
    Float(i64),
    Text(Vec<u16>),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Operator {
    Plus,
    Minus,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    LeftShift,
    RightShift,
    UnsignedRightShift,
    EqualTo,
    NotEqualTo,
    LessThan,
    LessThanEqual,
    GreaterThan,
    GreaterThanEqual,
    ConditionalAnd,
    ConditionalOr,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Unary {
    #[serde(rename = "UNARY_PLUS")]
    Plus,
    #[serde(rename = "UNARY_MINUS")]
    Minus,
    #[serde(rename = "BITWISE_COMPLEMENT")]
    Complement,
    #[serde(rename = "LOGICAL_COMPLEMENT")]
    Not,
}

#[derive(Deserialize)]
pub struct Loop {
    pub init: Vec<NodeId>,
    pub condition: Option<NodeId>,
    pub update: Vec<NodeId>,
    pub body: NodeId,
    pub tests_first: bool,
}

#[derive(Deserialize)]
pub struct Try {
    /// Each one's variable, value and `close` method.
    pub resources: Vec<(VariableId, NodeId, SymbolId)>,
    pub body: NodeId,
    pub catches: Vec<Catch>,
    pub finally: Option<NodeId>,
}

#[derive(Deserialize)]
pub struct Catch {
    pub head: Range,
    pub types: Vec<TypeNumber>,
    pub variable: VariableId,
    pub body: NodeId,
}

#[derive(Deserialize)]
pub struct Switch {
    pub selector: NodeId,
    pub cases: Vec<Case>,
}

#[derive(Deserialize)]
pub struct Case {
    pub range: Range,
    pub labels: Vec<NodeId>,
    pub is_default: bool,
    pub guard: Option<NodeId>,
    pub body: Vec<NodeId>,
    /// Written with an arrow. A result is then a [`NodeKind::Yield`] with an empty range.
    pub is_rule: bool,
}

impl Unit {
    /// Turns the compiler's positions, which count UTF-16 units, into byte offsets of `text`.
    pub fn locate(&mut self, text: &str) {
        let starts = text.char_indices().flat_map(|(at, it)| std::iter::repeat_n(at as u32, it.len_utf16()));
        let offsets: Vec<u32> = starts.collect();
        let offset = |at: u32| offsets.get(at as usize).copied().unwrap_or(text.len() as u32);
        let fix = |range: &mut Range| *range = (offset(range.0), offset(range.1));
        for node in &mut self.nodes {
            fix(&mut node.range);
            match &mut node.kind {
                NodeKind::Call(.., name) => fix(name),
                NodeKind::Try(it) => it.catches.iter_mut().for_each(|it| fix(&mut it.head)),
                NodeKind::Switch(it) => it.cases.iter_mut().for_each(|it| fix(&mut it.range)),
                _ => {}
            }
        }
        for class in &mut self.classes {
            class.first_initializer.iter_mut().for_each(fix);
            class.methods.iter_mut().for_each(|method| fix(&mut method.range));
        }
    }
}

pub fn is_written(range: Range) -> bool {
    range.0 < range.1
}

impl Symbol {
    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }

    /// As in [`ir::Method::name`].
    pub fn signature(&self) -> &str {
        &self.key[self.qualified_name().len() - self.name.len()..]
    }

    pub fn qualified_name(&self) -> &str {
        self.key.split('(').next().unwrap_or_default()
    }
}

impl Operator {
    /// A comparison's operation, its spelling, and what a reader takes for its negation, NaN aside.
    pub fn comparison(self) -> Option<(BinaryOp, &'static str, &'static str)> {
        Some(match self {
            Self::EqualTo => (BinaryOp::Eq, "==", "!="),
            Self::NotEqualTo => (BinaryOp::Ne, "!=", "=="),
            Self::LessThan => (BinaryOp::Lt, "<", ">="),
            Self::LessThanEqual => (BinaryOp::Le, "<=", ">"),
            Self::GreaterThan => (BinaryOp::Gt, ">", "<="),
            Self::GreaterThanEqual => (BinaryOp::Ge, ">=", "<"),
            _ => return None,
        })
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::ConditionalAnd | Self::ConditionalOr)
    }
}

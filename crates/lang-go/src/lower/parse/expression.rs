//! Expressions. The grammar reads some values as types, such as `a[i]` in `a[i](x)`; the facts decide.

use ir::BinaryOp;
use tree_sitter::Node;

use super::{Reader, children, range};
use crate::facts::{Mode, Object, Range, Selection};
use crate::lower::tree::{Binary, Call, Expr, ExprKind, Operator, Unary};

impl<'a> Reader<'a> {
    pub(super) fn expressions(&self, list: Option<Node>) -> Option<Vec<Expr<'a>>> {
        list.map(children).unwrap_or_default().into_iter().map(|node| self.expression(node)).collect()
    }

    pub(super) fn field(&self, node: Node, field: &str) -> Option<Expr<'a>> {
        self.expression(node.child_by_field_name(field)?)
    }

    pub(super) fn optional_field(&self, node: Node, field: &str) -> Option<Option<Expr<'a>>> {
        node.child_by_field_name(field).map_or(Some(None), |child| self.expression(child).map(Some))
    }

    pub(super) fn expression(&self, node: Node) -> Option<Expr<'a>> {
        self.nested(|| match node.kind() {
            "parenthesized_expression" | "parenthesized_type" => {
                Some(Expr { outer: range(node), ..self.only_child(node)? })
            }
            "literal_element" | "type_elem" | "variadic_argument" => self.only_child(node),
            _ => self.leaf(range(node)).or_else(|| self.compound(node)),
        })
    }

    pub(super) fn only_child(&self, node: Node) -> Option<Expr<'a>> {
        self.expression(*children(node).first()?)
    }

    /// What the facts alone say enough about.
    fn leaf(&self, range: Range) -> Option<Expr<'a>> {
        let fact = self.facts.expressions.get(&range)?;
        let kind = match fact.mode {
            Mode::Type => ExprKind::Type,
            Mode::Nil => ExprKind::Nil,
            Mode::Builtin => ExprKind::Builtin(self.source(range).rsplit('.').next()?.trim()),
            Mode::Value => ExprKind::Constant {
                value: fact.constant.as_ref()?,
                of_platform: self.facts.platform_constants.contains(&range.0),
            },
        };
        self.typed(range, kind)
    }

    fn typed(&self, range: Range, kind: ExprKind<'a>) -> Option<Expr<'a>> {
        Some(Expr { kind, range, outer: range, types: &self.facts.expressions.get(&range)?.types })
    }

    fn compound(&self, node: Node) -> Option<Expr<'a>> {
        let whole = range(node);
        let child = |field| node.child_by_field_name(field);
        let boxed = |field| self.field(node, field).map(Box::new);
        let kind = match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" | "nil" | "true" | "false" | "iota" => {
                return self.name(whole, whole);
            }
            "int_literal" | "float_literal" | "imaginary_literal" | "rune_literal" => ExprKind::Complex,
            "selector_expression" => return self.selector(whole, child("operand")?, child("field")?),
            "qualified_type" => return self.selector(whole, child("package")?, child("name")?),
            "index_expression" => return self.index(whole.1, self.field(node, "operand")?, child("index")?),
            "generic_type" => {
                let index = *children(child("type_arguments")?).first()?;
                return self.index(whole.1, self.field(node, "type")?, index);
            }
            "type_instantiation_expression" => {
                let index = *children(node).get(1)?;
                return self.suffixed(child("type")?, whole.1, &|base| self.index(whole.1, base, index));
            }
            "type_conversion_expression" => {
                let call = |function| self.call(whole.1, function, &[child("operand")?]);
                return self.suffixed(child("type")?, whole.1, &call);
            }
            "call_expression" => {
                let mut function = self.field(node, "function")?;
                if let Some(list) = child("type_arguments") {
                    function = self.index(range(list).1, function, *children(list).first()?)?;
                }
                return self.call(whole.1, function, &children(child("arguments")?));
            }
            "slice_expression" => {
                let bound = |field| self.optional_field(node, field);
                let bounds = [bound("start")?, bound("end")?, bound("capacity")?];
                ExprKind::Slice(boxed("operand")?, Box::new(bounds))
            }
            "type_assertion_expression" => {
                ExprKind::Assertion(boxed("operand")?, *self.field(node, "type")?.types.first()?)
            }
            "pointer_type" => ExprKind::Unary(Unary::Dereference, Box::new(self.only_child(node)?)),
            "unary_expression" => ExprKind::Unary(unary(child("operator")?.kind())?, boxed("operand")?),
            "binary_expression" => ExprKind::Binary(Box::new(Binary {
                operator: operator(child("operator")?.kind())?,
                operator_range: range(child("operator")?),
                left: self.field(node, "left")?,
                right: self.field(node, "right")?,
            })),
            "composite_literal" => self.elements(child("body")?)?,
            "literal_value" => self.elements(node)?,
            "func_literal" => ExprKind::Closure(Box::new(self.function(node)?)),
            _ => return None,
        };
        self.typed(whole, kind)
    }

    /// `whole` takes in the package's name, if there is one.
    fn name(&self, whole: Range, name: Range) -> Option<Expr<'a>> {
        let word = self.source(name);
        let types = self.facts.expressions.get(&whole).map(|fact| &fact.types[..]);
        let (kind, types) = match self.facts.objects.get(&name.0).filter(|_| word != "_") {
            Some(object @ Object::Local { ty, .. }) => {
                (ExprKind::Local(self.variable(object, word)?), std::slice::from_ref(ty))
            }
            Some(Object::Global(global)) => (ExprKind::Global(*global), types.unwrap_or_default()),
            Some(Object::Function(key)) => {
                let type_args = self.facts.instances.get(&name.0).map_or(&[][..], Vec::as_slice);
                (ExprKind::Function { key, type_args }, types.unwrap_or_default())
            }
            None if word == "_" || types.is_none() => (ExprKind::Word(word), &[][..]),
            None => (ExprKind::Complex, types?),
        };
        Some(Expr { kind, range: whole, outer: whole, types })
    }

    fn selector(&self, whole: Range, operand: Node, name: Node) -> Option<Expr<'a>> {
        let operand = || self.expression(operand).map(Box::new);
        match self.facts.selections.get(&whole) {
            Some(Selection::Field(path)) => self.typed(whole, ExprKind::Field(operand()?, path)),
            Some(Selection::Method(method)) => self.typed(whole, ExprKind::Method(operand()?, method)),
            None => self.name(whole, range(name)).filter(|name| !name.types.is_empty()),
        }
    }

    fn index(&self, end: u32, base: Expr<'a>, index: Node) -> Option<Expr<'a>> {
        let whole = (base.outer.0, end);
        match base.kind {
            ExprKind::Type | ExprKind::Function { .. } => self.typed(whole, base.kind),
            _ => self.typed(whole, ExprKind::Index(Box::new(base), Box::new(self.expression(index)?))),
        }
    }

    fn call(&self, end: u32, function: Expr<'a>, arguments: &[Node]) -> Option<Expr<'a>> {
        let whole = (function.outer.0, end);
        let mut args = arguments.iter().map(|node| self.expression(*node)).collect::<Option<Vec<_>>>()?;
        let spread = arguments.last().is_some_and(|last| last.kind() == "variadic_argument");
        match function.kind {
            ExprKind::Type => self.typed(whole, ExprKind::Conversion(Box::new(args.pop()?))),
            _ => self.typed(whole, ExprKind::Call(Box::new(Call { function, args, spread }))),
        }
    }

    /// Adds a call or an index that ends at `end`. The grammar reads `*f(x)` as a conversion to `*f`.
    fn suffixed(
        &self,
        base: Node,
        end: u32,
        add_suffix: &dyn Fn(Expr<'a>) -> Option<Expr<'a>>,
    ) -> Option<Expr<'a>> {
        if base.kind() != "pointer_type" {
            return add_suffix(self.expression(base)?);
        }
        let pointer = self.nested(|| self.suffixed(*children(base).first()?, end, add_suffix))?;
        self.typed((range(base).0, end), ExprKind::Unary(Unary::Dereference, Box::new(pointer)))
    }

    fn elements(&self, list: Node) -> Option<ExprKind<'a>> {
        let element = |node: Node| match node.kind() {
            "keyed_element" => Some((Some(self.field(node, "key")?), self.field(node, "value")?)),
            _ => Some((None, self.expression(node)?)),
        };
        children(list).into_iter().map(element).collect::<Option<_>>().map(ExprKind::Composite)
    }
}

fn unary(token: &str) -> Option<Unary> {
    Some(match token {
        "+" => Unary::Plus,
        "-" => Unary::Minus,
        "!" => Unary::Not,
        "^" => Unary::Complement,
        "*" => Unary::Dereference,
        "&" => Unary::Address,
        "<-" => Unary::Receive,
        _ => return None,
    })
}

pub(super) fn operator(token: &str) -> Option<Operator> {
    Some(Operator::Plain(match token {
        "&&" => return Some(Operator::AndThen),
        "||" => return Some(Operator::OrElse),
        "&^" => return Some(Operator::AndNot),
        "+" => BinaryOp::Add,
        "-" => BinaryOp::Sub,
        "*" => BinaryOp::Mul,
        "/" => BinaryOp::Div,
        "%" => BinaryOp::Rem,
        "&" => BinaryOp::And,
        "|" => BinaryOp::Or,
        "^" => BinaryOp::Xor,
        "<<" => BinaryOp::Shl,
        ">>" => BinaryOp::Shr,
        "==" => BinaryOp::Eq,
        "!=" => BinaryOp::Ne,
        "<" => BinaryOp::Lt,
        "<=" => BinaryOp::Le,
        ">" => BinaryOp::Gt,
        ">=" => BinaryOp::Ge,
        _ => return None,
    }))
}

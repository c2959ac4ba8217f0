//! Models of library calls.
//!
//! A model is exact, or takes its values from an approximate object, or passes them through
//! [`Lowerer::approximately`]: proofs know nothing of the last two.

mod collections;
mod decimals;
mod effects;
mod emptiness;
mod frameworks;
mod numbers;
mod streams;
mod text;
mod time;

use ir::{BinaryOp, FunctionKind, Kind, Method, Op, Operand, Signature, TypeId};

pub use self::effects::{FILE_CALLS, effect_of};
use super::context::{Lowerer, integer, zero};
use super::tree::FieldSymbol;
use crate::classes::Model;

const MOST_CONSTANTS: usize = 64;

/// The methods of strings and boxes that code calls through `Object`, `Comparable`, `CharSequence` or `Number`.
const VIRTUAL: [(&str, &str, &str); 9] = [
    ("equals", "java.lang.Object", "boolean"),
    ("compareTo", "java.lang.Object", "int"),
    ("toString", "", "java.lang.String"),
    ("length", "", "int"),
    ("isEmpty", "", "boolean"),
    ("charAt", "int", "char"),
    ("intValue", "", "int"),
    ("longValue", "", "long"),
    ("doubleValue", "", "double"),
];

/// A call whose operands have been evaluated, and converted where the parameter is primitive. Its receiver
/// has been checked.
pub struct Invocation<'a> {
    pub owner: &'a str,
    pub name: &'a str,
    /// With the erased types of its parameters.
    pub signature: &'a str,
    pub receiver: Option<Operand>,
    pub args: Vec<Operand>,
    /// Of the result; `Object` for none.
    pub ty: TypeId,
}

impl Lowerer<'_> {
    /// `None` if the call has no model. Nothing that matters has been emitted then.
    pub fn library(&mut self, call: &Invocation) -> Option<Operand> {
        let Some(receiver) = &call.receiver else { return self.static_call(call) };
        match self.model_of(receiver) {
            Some(Model::String) => self.string_method(call, receiver),
            Some(Model::StringBuilder) => self.builder_method(call, receiver),
            Some(Model::Box) => self.box_method(call, receiver),
            Some(Model::Enum) => self.enum_method(call, receiver),
            Some(Model::Collection) if self.is_page(receiver) => self.page_method(call, receiver),
            Some(Model::Collection) => self.collection_method(call, receiver),
            Some(Model::Map) => self.map_method(call, receiver),
            Some(Model::Optional) => self.optional_method(call, receiver),
            Some(Model::BigDecimal) => self.decimal_method(call, receiver),
            Some(Model::Time | Model::Duration) => self.time_method(call, receiver),
            None if call.name == "clone" => {
                let empty = self.emit(Op::MakeList(Vec::new()), self.type_of(receiver));
                let copy = self.emit(Op::Append(empty, receiver.clone()), self.type_of(receiver));
                self.set_present(&copy);
                Some(copy)
            }
            _ => None,
        }
    }

    fn static_call(&mut self, call: &Invocation) -> Option<Operand> {
        let (package, class) = call.owner.rsplit_once('.').unwrap_or(("", call.owner));
        match (package, class) {
            ("java.lang", "String" | "StringBuilder" | "StringBuffer") => self.text_function(call),
            ("java.lang", "Math" | "StrictMath") => self.math(call),
            (
                "java.lang",
                "Character" | "Boolean" | "Byte" | "Short" | "Integer" | "Long" | "Float" | "Double",
            ) => self.box_function(call, class),
            ("java.lang", "System") if call.name == "arraycopy" => self.copy_array(&call.args),
            ("java.util", "Objects") => self.objects(call),
            ("java.util", "Optional") => self.optional_function(call),
            ("java.util", _) => self.collection_function(call, class),
            ("java.math", "BigDecimal") => self.decimal_function(call),
            ("java.time", _) => self.time_function(call),
            _ if call.name == "values" && call.args.is_empty() => self.enum_values(call),
            _ if call.signature == "valueOf(java.lang.String)" => self.enum_by_name(call),
            _ if call.name == "copyProperties" => self.copy_properties(call),
            _ => self.emptiness(call),
        }
    }

    /// The value, as far as the solver goes. A proof takes it for unknown.
    pub fn approximately(&mut self, value: Operand) -> Operand {
        let ty = self.type_of(&value);
        self.emit(Op::Opaque { reason: Op::PLATFORM, operands: vec![value] }, ty)
    }

    /// The result of a model of a `void` method.
    fn nothing(&self) -> Option<Operand> {
        Some(zero(self.basic.object))
    }

    /// -1, 0 or 1.
    fn sign_of(&mut self, left: Operand, right: Operand) -> Operand {
        let less = self.binary(BinaryOp::Lt, left.clone(), right.clone());
        let (equal, int) = (self.binary(BinaryOp::Eq, left, right), self.basic.int);
        let rest = self.select(equal, integer(0, int), integer(1, int));
        self.select(less, integer(-1, int), rest)
    }

    /// Whether `equals` on the type compares what its objects hold, as `==` does.
    fn is_value(&self, ty: TypeId) -> bool {
        self.is_immutable(ty) && !matches!(self.kind(self.element(ty)), Kind::Float { .. })
    }

    /// `Objects.equals`, where the left side is a string, a box or an enum.
    fn equal_values(&mut self, left: &Operand, right: &Operand) -> Option<Operand> {
        let (ty, other) = (self.type_of(left), self.type_of(right));
        if !self.is_value(ty) {
            return None;
        }
        if other == ty || other == self.element(ty) || matches!(right, Operand::Const(ir::Const::Zero, _)) {
            let right = self.coerce(right.clone(), ty);
            return Some(self.same_content(left, &right));
        }
        (*self.kind(other) == Kind::Interface && self.frame.body.is_present(left)).then(|| {
            let (fits, right) = (self.is_instance(right, ty), self.coerce(right.clone(), ty));
            let same = self.same_content(left, &right);
            self.binary(BinaryOp::And, fits, same)
        })
    }

    fn objects(&mut self, call: &Invocation) -> Option<Operand> {
        match (call.name, &call.args[..]) {
            ("isNull", [value]) => Some(self.is_nil(value)),
            ("nonNull", [value]) => Some(self.is_not_nil(value)),
            ("equals", [left, right]) => self.equal_values(left, right),
            ("requireNonNull", [value, rest @ ..])
                if rest.iter().all(|it| self.type_of(it) == self.basic.string) =>
            {
                self.check_not_nil(value);
                Some(value.clone())
            }
            ("requireNonNullElse", [value, other]) => {
                let [value, other] = [value, other].map(|it| self.coerce(it.clone(), call.ty));
                let nil = self.is_nil(&value);
                let chosen = self.select(nil, other, value);
                self.check_not_nil(&chosen);
                Some(chosen)
            }
            _ => None,
        }
    }

    fn constants_of(&self, ty: TypeId) -> Option<Vec<String>> {
        let class = self.classes.class_of(ty).filter(|class| class.model == Model::Enum)?;
        (1..=MOST_CONSTANTS).contains(&class.constants.len()).then(|| class.constants.clone())
    }

    fn enum_values(&mut self, call: &Invocation) -> Option<Operand> {
        let ty = self.program.types.element(call.ty).filter(|ty| self.key(*ty) == call.owner)?;
        let ordinals = 0..self.constants_of(ty)?.len() as i128;
        let items = ordinals.map(|ordinal| self.wrap(integer(ordinal, self.element(ty)), ty)).collect();
        Some(self.emit(Op::MakeList(items), call.ty))
    }

    fn enum_by_name(&mut self, call: &Invocation) -> Option<Operand> {
        let names = self
            .constants_of(call.ty)
            .filter(|it| self.key(call.ty) == call.owner && it.concat().is_ascii())?;
        let text = call.args.first().filter(|text| self.type_of(text) == self.basic.string)?;
        let (text, ty) = (self.content(text), self.element(call.ty));
        let (mut ordinal, mut is_known) = (integer(0, ty), self.boolean(false));
        for (name, number) in names.iter().zip(0..) {
            let is_it = self.binary(BinaryOp::Eq, text.clone(), self.literal(name));
            ordinal = self.select(is_it.clone(), integer(number, ty), ordinal);
            is_known = self.binary(BinaryOp::Or, is_known, is_it);
        }
        self.check(is_known, ir::Fault::Refused);
        Some(self.wrap(ordinal, call.ty))
    }

    fn enum_method(&mut self, call: &Invocation, receiver: &Operand) -> Option<Operand> {
        let ordinal = self.content(receiver);
        let ordinal = self.number(ordinal, self.basic.int);
        match (call.name, &call.args[..]) {
            ("ordinal", []) => Some(ordinal),
            ("equals", [other]) => self.equal_values(receiver, other),
            ("compareTo", [other]) if self.type_of(other) == self.type_of(receiver) => {
                let other = self.content(other);
                let other = self.number(other, self.basic.int);
                Some(self.binary(BinaryOp::Sub, ordinal, other))
            }
            ("name", []) => {
                let names = self.constants_of(self.type_of(receiver)).filter(|it| it.concat().is_ascii())?;
                let mut text = self.literal(&names[0]);
                for (name, number) in names.iter().zip(0..).skip(1) {
                    let is_it = self.binary_with(BinaryOp::Eq, ordinal.clone(), number);
                    text = self.select(is_it, self.literal(name), text);
                }
                Some(self.string(text))
            }
            _ => None,
        }
    }

    pub fn library_constant(&mut self, field: &FieldSymbol) -> Option<Operand> {
        let ty = self.ty(field.ty);
        let number = match (self.key(self.ty(field.owner)), &*field.name) {
            ("java.lang.Boolean", name @ ("TRUE" | "FALSE")) => {
                return Some(self.wrap(self.boolean(name == "TRUE"), ty));
            }
            ("java.time.Duration", "ZERO") => return Some(self.wrap(zero(self.element(ty)), ty)),
            ("java.math.BigDecimal", "ZERO") => 0,
            ("java.math.BigDecimal", "ONE") => 1,
            ("java.math.BigDecimal", "TEN") => 10,
            _ => return None,
        };
        Some(self.decimal(self.word(number), self.word(0), ty))
    }

    /// Gives strings and boxes functions for the methods that are called on them through a supertype.
    pub fn library_methods(&mut self) {
        let is_wanted = |ty: &TypeId| matches!(self.model(*ty), Some(Model::String | Model::Box));
        let receivers: Vec<_> = self.program.types.iter().map(|(ty, _)| ty).filter(is_wanted).collect();
        for (ty, (name, param, result)) in receivers.into_iter().flat_map(|ty| VIRTUAL.map(|it| (ty, it))) {
            let is_number =
                matches!(self.kind(self.element(ty)), Kind::Int { signed: true, .. } | Kind::Float { .. });
            let applies = match name {
                "length" | "isEmpty" | "charAt" => ty == self.basic.string,
                _ => is_number || !name.ends_with("Value"),
            };
            let (Some(result), true) = (self.program.types.find(result), applies) else { continue };
            let params: Vec<_> = self.program.types.find(param).into_iter().collect();
            let (owner, signature) = (self.key(ty).to_owned(), format!("{name}({param})"));
            let key = format!("{owner}.{signature}");
            let id = self.add(key.clone(), format!("{owner}.{name}"), FunctionKind::Synthetic);
            self.synthesize(id, &[&[ty], &params[..]].concat(), Some(result), |this, operands| {
                let (receiver, mut args) = (operands[0].clone(), operands[1..].to_vec());
                this.set_present(&receiver);
                if name == "compareTo" {
                    args[0] = this.cast(args[0].clone(), ty, true);
                }
                let call = Invocation {
                    owner: &owner,
                    name,
                    signature: &signature,
                    receiver: Some(receiver),
                    args,
                    ty: result,
                };
                this.library(&call).or_else(|| Some(this.unknown(&format!("{owner}.{name}"), result)))
            });
            let param_names = vec![String::new(); params.len()];
            let ty_of_method =
                self.function_type(Signature { params, results: vec![result], ..Signature::default() });
            let methods = &mut self.program.types[ty].methods;
            methods.retain(|method| method.name != signature);
            let (function, via) = (Some(key), Vec::new());
            methods.push(Method {
                name: signature,
                signature: ty_of_method,
                param_names,
                private_to: None,
                function,
                via,
            });
            methods.sort_by(|a, b| a.name.cmp(&b.name));
        }
    }
}

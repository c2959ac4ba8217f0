//! What a front end knows of the inputs that reach code through a library, and not as its arguments.
//! It only helps to make and to solve cases. No proof rests on it.

use std::collections::BTreeMap;

use crate::{Const, FunctionId, GlobalId, Program, TypeId};

#[derive(Clone, Debug, Default)]
pub struct Models {
    /// By a call's name as a [`crate::Callee::External`].
    pub calls: BTreeMap<String, Model>,
    /// The library's types that are made from [shapes](crate::RequestShape).
    pub shaped: Vec<TypeId>,
    /// By a type in a shape, which no other field has.
    pub rules: BTreeMap<TypeId, Rule>,
    /// By an empty interface that no source declares.
    pub holders: BTreeMap<TypeId, Holder>,
    pub context_values: Vec<ContextValue>,
    pub settings: Vec<Setting>,
    pub client: Option<Client>,
    /// The globals that hold a dependency, which a test may replace.
    pub dependencies: Vec<GlobalId>,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// `(context, key, value) -> context`
    WithValue,
    /// `(context, …) -> (a context with the same values, …)`
    Derive,
    /// `(name) -> text`, and perhaps whether the [`Setting`] has any.
    Setting,
    /// Gives what a [`Client`]'s transport answers. A client may be the first argument.
    Send,
    /// `(pointer to a struct) -> this field`, or zero for nil.
    Getter(u32),
}

/// What a validator wants of a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    /// The field's.
    pub name: String,
    /// If there are any, these are valid. The most ordinary comes first.
    pub choices: Vec<Const>,
    /// Of a number, or of the length of anything else.
    pub least: Option<i128>,
    pub most: Option<i128>,
    /// If it is not empty, text may have only these characters.
    pub alphabet: Vec<u8>,
}

/// A place for a value of any type, in which the code expects one type.
#[derive(Clone, Debug)]
pub struct Holder {
    pub name: String,
    pub expected: TypeId,
}

/// A value that code looks for in a context.
#[derive(Clone, Debug)]
pub struct ContextValue {
    pub name: String,
    pub key: ContextKey,
    /// The interface that is expected, or else a [`Holder`].
    pub ty: TypeId,
    pub readers: Vec<FunctionId>,
    /// The project's own `(context, …) -> context` functions that add it.
    pub setters: Vec<FunctionId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ContextKey {
    Literal(TypeId, Const),
    Global(GlobalId),
    AddressOf(GlobalId),
}

/// An environment variable, as a global of text with its name. Empty text stands for one that is not set.
#[derive(Clone, Debug)]
pub struct Setting {
    pub global: GlobalId,
    pub readers: Vec<FunctionId>,
    /// Whether the code asks if it is set, and not only for its text.
    pub is_looked_up: bool,
}

/// The library's HTTP client.
#[derive(Clone, Debug)]
pub struct Client {
    /// A pointer to its struct, with the field that holds the transport, if the program has that type.
    pub ty: Option<(TypeId, u32)>,
    /// The interface, and its one method, which gives a response and an error.
    pub transport: TypeId,
    pub method: String,
    /// The transport of a client that has none.
    pub default: GlobalId,
    /// The functions that make a [`Model::Send`] call.
    pub senders: Vec<FunctionId>,
}

/// A method of an interface that its callers expect to write through a pointer.
///
/// Each answer of a fake has one more value, of type `ty`: an empty interface, or a slice of those for a variadic
/// parameter. What one holds is stored through its pointer, if the types agree.
#[derive(Clone, Debug)]
pub struct Output {
    pub method: String,
    pub signature: TypeId,
    pub param: usize,
    pub ty: TypeId,
    /// The functions that have the variables, each with their names and types.
    pub targets: Vec<(FunctionId, Vec<(String, TypeId)>)>,
}

impl Program {
    pub fn output(&self, interface: TypeId, method: &str) -> Option<&Output> {
        let is_same = |output: &&Output| {
            output.method == method
                && self.types.method(interface, method).is_some_and(|it| it.signature == output.signature)
        };
        self.models.outputs.iter().find(is_same)
    }

    /// The types of the values in a fake's answer.
    pub fn answer(&self, ty: TypeId, method: &str) -> Vec<TypeId> {
        let returned = self.types.seam_signature(ty, method).into_iter().flat_map(crate::Signature::answer);
        returned.chain(self.output(ty, method).map(|output| output.ty)).collect()
    }

    pub fn setting(&self, global: GlobalId) -> Option<&Setting> {
        self.models.settings.iter().find(|setting| setting.global == global)
    }
}

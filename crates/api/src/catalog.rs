//! What test source may legally do in one package.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use ir::{FunctionId, GlobalId, PackageId, TypeId};

/// Every producer of cases, the runner and the emitter obey it, so whatever ran can be written down.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub package: PackageId,
    pub callables: Vec<Callable>,
    /// The globals that a test can name.
    pub variables: BTreeMap<GlobalId, Variable>,
    /// The types whose literals a test can write. Of any other type it can use only the zero value (a
    /// struct's only by leaving a field out), a global, or a call's result.
    pub recipes: BTreeMap<TypeId, Recipe>,
    /// The globals of the [`ir::Patch`]es that a test can make. They are not among the variables.
    pub patches: BTreeSet<GlobalId>,
    /// Makers and mutators whose product has type arguments that its type does not show. It may not suit its
    /// place, so a crash of a case that calls one is no finding.
    pub unchecked: BTreeSet<CallableId>,
    /// Functions of the package that a test cannot call, and why.
    pub uncallable: BTreeMap<FunctionId, String>,
    /// The classes whose dependencies a framework supplies.
    pub services: BTreeSet<TypeId>,
    /// The classes that only hold data, in properties that may be set in any order.
    pub models: BTreeSet<TypeId>,
    /// What the project's configuration passes to a callable, by the index of the parameter.
    pub settings: BTreeMap<(CallableId, usize), Setting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct CallableId(pub u32);

/// A function or method under test, or one that builds or prepares inputs.
#[derive(Clone, Debug)]
pub struct Callable {
    /// The declaring package's path.
    pub package: String,
    /// The bare name, without receiver or type arguments.
    pub name: String,
    /// `None` for a library's.
    pub function: Option<FunctionId>,
    pub type_args: Vec<TypeId>,
    pub is_method: bool,
    pub form: Form,
    /// A receiver comes first. Type parameters are substituted.
    pub params: Vec<Param>,
    pub results: Vec<TypeId>,
    pub variadic: bool,
    /// Part of its package's public interface.
    pub public: bool,
    /// Declared in the catalog's package, so that it may be the call that a case tests.
    pub focal: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Ordinary,
    /// Makes its one result. Its function takes the new object first, and returns nothing.
    Constructor,
    /// A method that only reads its receiver, so that it is no use for preparing one.
    Observer,
    /// A method or field assignment that gives its receiver one property, as a builder's methods do.
    Setter,
    /// Sets a private field that a framework would fill. Every new receiver needs it.
    Injection,
    /// Runs an abstract class's constructor on a fake of it, as the first of the calls that prepare the fake.
    Initializer,
    /// Calls the function value, or the one method of the interface, that this other callable returns. Its
    /// receiver is always such a call, and its function is that callable's, whose closures it is there to run.
    Use(CallableId),
    /// Serializes its one argument and reads it back. Its function is one of those that this runs for the class.
    Serialization,
    /// Makes an HTTP request of its one argument, a struct of this shape among [`ir::Program::requests`].
    Request(usize),
    /// Adds this one of [`ir::Models::context_values`] to the context that is its first argument. A library's
    /// then takes the key and the value.
    Carry(usize),
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub ty: TypeId,
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub value: crate::Value,
    /// Where it comes from, for people to read; empty if that needs no saying.
    pub origin: String,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Whether a case may replace it for the length of the call.
    pub settable: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// The fields of a struct that a literal may set.
    pub fields: Vec<u32>,
    /// Whether an interface, a function type or a pointer to an abstract type may be a [`crate::Value::Fake`].
    pub fakeable: bool,
    /// The concrete types that an interface may hold, most natural first.
    pub implementations: Vec<TypeId>,
}

impl Catalog {
    pub fn callable_ids(&self) -> impl Iterator<Item = CallableId> + use<> {
        (0..self.callables.len() as u32).map(CallableId)
    }

    pub fn is_settable(&self, global: GlobalId) -> bool {
        self.variables.get(&global).is_some_and(|variable| variable.settable)
    }
}

impl Index<CallableId> for Catalog {
    type Output = Callable;

    fn index(&self, id: CallableId) -> &Callable {
        &self.callables[id.0 as usize]
    }
}

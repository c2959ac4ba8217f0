//! Works out what a test class inside a package may call, name and build.

pub(crate) mod library;

use api::Catalog;
use ir::PackageId;

use crate::classes::{FieldId, MethodId};
use crate::source::Sources;

/// What a callable does in Java.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Member {
    /// Calls a constructor or a method. A receiver, or an inner class's outer object, is the first parameter.
    Call(MethodId),
    /// Assigns its second parameter to this field of its first: by reflection if the form is `Injection`.
    Assign(FieldId),
}

pub(crate) struct Offer {
    pub catalog: Catalog,
    /// By [`api::CallableId`].
    pub members: Vec<Member>,
}

pub(crate) fn build(_sources: &Sources, package: PackageId) -> Offer {
    // WIRE: catalog
    Offer { catalog: Catalog { package, ..Catalog::default() }, members: Vec::new() }
}

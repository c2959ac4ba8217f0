//! Reaches the private methods by which a class takes part in its own serialization.

use api::{Callable, Form};

use super::{Builder, Member, object_param};
use crate::classes::{Access, ClassId, Model};

/// Also that of the method which a test class gets for it.
pub(crate) const NAME: &str = "serializedCopy";
/// One round trip runs them all, and counts as a call of the first that the class has.
const HOOKS: [&str; 4] = [
    "readResolve()",
    "readObject(java.io.ObjectInputStream)",
    "writeObject(java.io.ObjectOutputStream)",
    "writeReplace()",
];

pub(super) fn add(builder: &mut Builder, id: ClassId) {
    let (classes, class) = (builder.classes, &builder.classes[id]);
    let declared = |hook: &&str| {
        let mut private = class.methods.iter().copied().filter(|it| classes[*it].access == Access::Private);
        private.find(|it| classes[*it].signature == *hook)
    };
    let is_serializable = class.model == Model::Object
        && builder.can_use(id)
        && classes.is_subclass(id, "java.io.Serializable");
    let hook = HOOKS.iter().find_map(declared).filter(|_| is_serializable);
    let Some(function) = hook.and_then(|it| builder.function(it)) else { return };
    builder.offer.catalog.uncallable.remove(&function);
    let callable = Callable {
        package: class.package.clone(),
        name: NAME.to_owned(),
        function: Some(function),
        type_args: Vec::new(),
        is_method: false,
        form: Form::Serialization,
        params: vec![object_param(class)],
        results: vec![class.ty],
        variadic: false,
        public: class.access == Access::Public,
        focal: true,
    };
    builder.push(Member::Serialize(id), callable);
}

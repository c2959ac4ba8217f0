//! Reaches the private methods by which a class takes part in its own serialization.

use api::{Callable, Form};

use super::{Builder, Member, object_param};
use crate::classes::{Access, ClassId, MethodId, Model};

/// Also that of the method which a test class gets for it.
pub(crate) const NAME: &str = "serializedCopy";
const HOOKS: [&str; 4] = [
    "readResolve()",
    "readObject(java.io.ObjectInputStream)",
    "writeObject(java.io.ObjectOutputStream)",
    "writeReplace()",
];

pub(super) fn add(builder: &mut Builder, id: ClassId) {
    let (classes, class) = (builder.classes, &builder.classes[id]);
    if class.model != Model::Object
        || !builder.can_use(id)
        || !classes.is_subclass(id, "java.io.Serializable")
    {
        return;
    }
    let is_hook = |it: &&MethodId| {
        classes[**it].access == Access::Private && HOOKS.contains(&&*classes[**it].signature)
    };
    for hook in class.methods.iter().filter(is_hook) {
        let Some(function) = builder.function(*hook) else { continue };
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
}

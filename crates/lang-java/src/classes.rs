//! What the compiler knows about classes and their members, beyond what the IR holds.

use std::ops::Index;

use ir::{Const, FileId, GlobalId, TypeId};
use rustc_hash::FxHashMap;
use serde::Deserialize;

/// The primitives in the order in which they widen, and their boxes.
pub(crate) const BOXES: [(&str, &str); 8] = [
    ("boolean", "java.lang.Boolean"),
    ("byte", "java.lang.Byte"),
    ("short", "java.lang.Short"),
    ("char", "java.lang.Character"),
    ("int", "java.lang.Integer"),
    ("long", "java.lang.Long"),
    ("float", "java.lang.Float"),
    ("double", "java.lang.Double"),
];

/// Every class that the project declares or mentions.
///
/// The key of a Java type in [`ir::Types`] is its source spelling: `int`, `int[]`, `com.x.Outer.Inner`,
/// `java.util.Map<java.lang.String,int[]>`. Only collections, maps, `Optional` and the JDK's functional
/// interfaces keep type arguments, and they always have them (a wildcard gives its bound; a raw type,
/// `Object`). What a reference points to has the key `<key>#object`, except that text is `#text`, an instant
/// is `#time`, a box points to its primitive, and a collection points to the array of its elements.
/// The type of `null` is `java.lang.Object`, and `void` has no type.
#[derive(Default)]
pub struct Classes {
    pub(crate) classes: Vec<Class>,
    pub(crate) methods: Vec<Method>,
    pub(crate) fields: Vec<Field>,
    pub(crate) types: FxHashMap<TypeId, JavaType>,
    pub(crate) by_name: FxHashMap<String, ClassId>,
    /// By [`GlobalId`].
    pub(crate) globals: Vec<Static>,
    /// The exceptions that the project catches by name.
    pub(crate) caught: Vec<ClassId>,
    /// The libraries' classes that it names in class literals, or tests for with `instanceof`.
    pub(crate) tested: Vec<ClassId>,
    /// The type arguments with which its generic classes come in, as parameters or as a dependency's answers.
    pub(crate) instances: Vec<(ClassId, Vec<TypeId>)>,
    /// For each type with [`ir::Role::Thrown`], the checked exceptions that it allows.
    pub(crate) thrown: FxHashMap<TypeId, Vec<ClassId>>,
    /// For each concrete class that tests mock, the type of its mocks, whose methods are all seams. Its key
    /// is the class's, and `#mock`.
    pub(crate) mocks: FxHashMap<ClassId, TypeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct ClassId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub enum JavaType {
    /// Its key is its name.
    Primitive,
    Array(TypeId),
    Class {
        class: ClassId,
        arguments: Vec<TypeId>,
    },
}

/// How the objects of a class are modelled in the IR and in values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// `Pointer(Text)`.
    String,
    /// `Pointer(primitive)`.
    Box,
    /// `Pointer(ordinal)`.
    Enum,
    /// `Pointer(Slice)`. A page of a query's results is one too.
    Collection,
    /// `Map`, whose key type has no pointer if it is immutable.
    Map,
    /// `Pointer(Struct { value })`.
    Optional,
    /// `Pointer(Text)`: StringBuilder and StringBuffer.
    StringBuilder,
    /// `Pointer(Struct { unscaled, scale })`.
    BigDecimal,
    /// `Pointer(long)`.
    BigInteger,
    /// `Pointer(Time)`.
    Time,
    /// `Pointer(Int)`, in nanoseconds.
    Duration,
    /// `Interface`: interfaces, Object and Number.
    Interface,
    /// `Pointer(Struct)`.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClassKind {
    Class,
    Interface,
    Enum,
    Record,
    Annotation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Private,
    Package,
    Protected,
    Public,
}

#[derive(Clone, Debug)]
pub struct Class {
    /// For a class with type arguments in its key, the type whose arguments are `Object`.
    pub ty: TypeId,
    /// `com.x`; empty for the unnamed package.
    pub package: String,
    /// `Outer.Inner`. A local or anonymous class has its binary name here: `Outer$1`.
    pub name: String,
    /// `com.x.Outer$Inner`.
    pub binary_name: String,
    pub kind: ClassKind,
    pub model: Model,
    pub access: Access,
    /// True for interfaces too.
    pub is_abstract: bool,
    pub is_final: bool,
    pub is_sealed: bool,
    /// Whether its static initializer may change what other classes hold.
    pub reaches_out: bool,
    /// A member class whose objects have an outer object.
    pub is_inner: bool,
    /// Local or anonymous.
    pub is_local: bool,
    pub deprecated: bool,
    pub type_parameters: usize,
    pub outer: Option<ClassId>,
    pub superclass: Option<ClassId>,
    /// All of them: superclasses from the nearest, then interfaces, then Object.
    pub supertypes: Vec<ClassId>,
    /// `None` for a library's class, and for one that the build generates.
    pub file: Option<FileId>,
    /// The constructors and methods that it declares, those that the compiler or a processor adds included.
    /// Of a library's classes, only interfaces, abstract classes, exceptions and those that tests may
    /// construct have any.
    pub methods: Vec<MethodId>,
    /// The fields that it declares, static ones too, without an enum's constants.
    pub fields: Vec<FieldId>,
    /// The fields of its struct in the IR, by index. Those of a library's class are named after the getters
    /// that read them: `getBody()`.
    pub layout: Vec<FieldId>,
    /// An enum's constants, by ordinal.
    pub constants: Vec<String>,
    /// The simple names of its annotations, if it is the project's.
    pub annotations: Vec<String>,
}

/// The type of a parameter, a result or a field.
#[derive(Clone, Debug)]
pub struct Typed {
    pub ty: TypeId,
    /// Its erasure, as `Class.getName` gives it: `int`, `[Ljava.lang.String;`, `com.x.Outer$Inner`.
    pub erased: String,
    /// Fully qualified source, with type arguments and wildcards. The method's own type variables are
    /// instantiated, and those of its class are erased.
    pub declared: String,
    /// If it is declared as one of its class's type variables, which.
    pub variable: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub typed: Typed,
    /// `typed.ty` with the method's own type variables instantiated.
    pub instantiated: TypeId,
    /// As in [`Field::setting`].
    pub setting: Option<String>,
}

/// A method or a constructor.
#[derive(Clone, Debug)]
pub struct Method {
    pub owner: ClassId,
    /// `<init>` for a constructor.
    pub name: String,
    /// As in [`ir::Method::name`]: `put(int,java.lang.String)`.
    pub signature: String,
    /// The signatures of the methods that it overrides, where erasure makes them differ from its own.
    pub bridges: Vec<String>,
    pub access: Access,
    pub is_static: bool,
    pub is_abstract: bool,
    pub is_final: bool,
    pub variadic: bool,
    pub deprecated: bool,
    /// Whether it has type variables of its own.
    pub generic: bool,
    /// False if no type that was tried fits the bounds of its type variables.
    pub instantiable: bool,
    /// A generic supertype's method, repeated in an abstract type with that type's arguments put in.
    pub inherited: bool,
    /// Whether its body visibly changes nothing of its receiver.
    pub reads_only: bool,
    /// Whether a framework is told to call it, with dependencies or a setting.
    pub injects: bool,
    /// As declared: without a receiver or an outer object.
    pub params: Vec<Parameter>,
    /// `None` for a constructor, and for `void`.
    pub result: Option<Typed>,
    /// The checked exceptions that it declares.
    pub throws: Vec<ClassId>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub owner: ClassId,
    pub name: String,
    pub typed: Typed,
    pub access: Access,
    pub is_static: bool,
    pub is_final: bool,
    /// Whether it has an initial value, or any code assigns to it.
    pub assigned: bool,
    /// Whether some code counts it up or down.
    pub counted: bool,
    /// The simple names of its annotations.
    pub annotations: Vec<String>,
    /// The name that one of them gives it in JSON.
    pub json_name: Option<String>,
    /// What `@Value` says to put in it: `${shop.limit:10}`.
    pub setting: Option<String>,
    /// Whether it is really declared by a library's superclass of its owner.
    pub inherited: bool,
    /// The value of a compile-time constant.
    pub constant: Option<Const>,
    /// A method of its class, not private and without parameters, that only returns it.
    pub getter: Option<MethodId>,
    /// Whether that returns a copy or a read-only view, and so fails on null.
    pub getter_copies: bool,
    /// Such a method that returns its `size()`.
    pub size_getter: Option<MethodId>,
    /// Set for every static field but compile-time constants, which are [`ir::NamedConst`]s.
    pub global: Option<GlobalId>,
}

/// What a global stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Static {
    Field(FieldId),
    /// `T.class`, for this type.
    ClassLiteral(TypeId),
    /// An expression of this class.
    Specimen(ClassId, &'static crate::Specimen),
}

impl Class {
    /// `com.x.Outer.Inner`.
    pub fn source_name(&self) -> String {
        if self.package.is_empty() { self.name.clone() } else { format!("{}.{}", self.package, self.name) }
    }

    /// Whether it is Spring Data's or MyBatis-Plus's page of results.
    pub fn is_page(&self) -> bool {
        self.model == Model::Collection && !self.package.starts_with("java.")
    }

    /// `Inner`.
    pub fn simple_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or(&self.name)
    }
}

impl Method {
    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }
}

impl Field {
    /// Whether it is a static count that no test can put back, so that tests must hold whatever its value.
    pub fn is_counter(&self) -> bool {
        let is_counter = match self.typed.erased.as_str() {
            "int" | "long" => self.access == Access::Private,
            "java.util.concurrent.atomic.AtomicInteger" | "java.util.concurrent.atomic.AtomicLong" => {
                self.is_final
            }
            _ => false,
        };
        self.is_static && self.counted && is_counter
    }
}

impl Classes {
    pub fn ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len() as u32).map(ClassId)
    }

    /// By source name.
    pub fn find(&self, name: &str) -> Option<ClassId> {
        self.by_name.get(name).copied()
    }

    /// `None` for the types that exist only in the IR, such as what a reference points to.
    pub fn java_type(&self, ty: TypeId) -> Option<&JavaType> {
        self.types.get(&ty)
    }

    pub fn class_id(&self, ty: TypeId) -> Option<ClassId> {
        match self.java_type(ty)? {
            JavaType::Class { class, .. } => Some(*class),
            _ => None,
        }
    }

    pub fn class_of(&self, ty: TypeId) -> Option<&Class> {
        self.class_id(ty).map(|id| &self[id])
    }

    /// Whether it is the type of a concrete class's mocks.
    pub fn is_mock(&self, ty: TypeId) -> bool {
        self.class_id(ty).is_some_and(|class| self.mocks.get(&class) == Some(&ty))
    }

    /// `None` for a library's field that only lowering knows.
    pub fn global(&self, global: GlobalId) -> Option<Static> {
        self.globals.get(global.index()).copied()
    }

    /// The key of the [`ir::Function`] of a method.
    pub fn function_key(&self, method: &Method) -> String {
        format!("{}.{}", self[method.owner].source_name(), method.signature)
    }

    /// The class itself, then its supertypes.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::once(class).chain(self[class].supertypes.iter().copied())
    }

    pub fn is_subclass(&self, class: ClassId, ancestor: &str) -> bool {
        self.find(ancestor).is_some_and(|ancestor| self.lineage(class).any(|it| it == ancestor))
    }

    /// The method that a class declares or inherits under an [`ir::Method::name`].
    pub fn method(&self, class: ClassId, signature: &str) -> Option<&Method> {
        let mut methods = self.lineage(class).flat_map(|it| &self[it].methods).map(|id| &self[*id]);
        methods.find(|it| it.signature == signature || it.bridges.iter().any(|bridge| bridge == signature))
    }

    /// Whether code in `package`, and in no subclass, may use a member of `owner`.
    pub fn can_access(&self, package: &str, owner: ClassId, access: Access) -> bool {
        access == Access::Public || access != Access::Private && self[owner].package == package
    }

    pub fn can_name_class(&self, package: &str, id: ClassId) -> bool {
        let class = &self[id];
        !class.is_local
            && (package.is_empty() || !class.package.is_empty())
            && self.can_access(package, id, class.access)
            && class.outer.is_none_or(|outer| self.can_name_class(package, outer))
    }

    /// Whether code in `package` can write the type down.
    pub fn can_name(&self, package: &str, ty: TypeId) -> bool {
        match self.java_type(ty) {
            None => false,
            Some(JavaType::Primitive) => true,
            Some(JavaType::Array(element)) => self.can_name(package, *element),
            Some(JavaType::Class { class, arguments }) => {
                self.can_name_class(package, *class) && arguments.iter().all(|it| self.can_name(package, *it))
            }
        }
    }
}

macro_rules! index_by {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl Index<$id> for Classes {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }
    )*};
}

index_by!(ClassId => classes: Class, MethodId => methods: Method, FieldId => fields: Field);

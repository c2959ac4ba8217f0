//! Maps Java's types, static fields and constants to the IR's.

use std::collections::BTreeMap;

use ir::{
    Const, Field, Global, GlobalId, Kind, NamedConst, Program, Role, Signature, TypeId, TypeName, Types,
};

use super::table::Table;
use super::{models, views};
use crate::catalog::beans;
use crate::classes::{Access, Class, ClassId, Classes, FieldId, JavaType, Method, Model, Static, Typed};

/// The library's classes whose literals tests may pass, besides all of the project's.
const LITERALS: &str = "java.lang.String java.lang.Integer int java.lang.Object java.lang.Long java.lang.Double \
    java.lang.Boolean java.lang.Character java.lang.Byte java.lang.Short java.lang.Float java.lang.Number long \
    double boolean char byte short float java.lang.String[] int[] java.util.List<java.lang.Object> \
    java.util.ArrayList<java.lang.Object> java.util.Map<java.lang.Object,java.lang.Object> java.util.Date \
    java.math.BigDecimal java.lang.Comparable java.lang.RuntimeException java.util.concurrent.TimeUnit";

/// Also gives the ids of the table's types.
pub(super) fn build(program: &mut Program, table: Table, seams: &api::Seams) -> (Classes, Vec<TypeId>) {
    let mut classes = Classes { caught: table.caught, ..Classes::default() };
    let types = &mut program.types;
    types.nominal = true;
    let ids: Vec<TypeId> = table.types.iter().map(|ty| types.intern(&ty.key, Kind::Opaque)).collect();
    table.classes.into_iter().for_each(|class| class.add_to(&mut classes));
    classes.tested = table.tested.into_iter().filter(|class| classes[*class].file.is_none()).collect();
    let instance = |ids: &Vec<u32>| (ClassId(ids[0]), ids[1..].iter().copied().map(TypeId).collect());
    classes.instances = table.instances.iter().map(instance).collect();
    classes.instances.retain(|(class, _)| classes.classes[class.0 as usize].file.is_some());
    for class in classes.ids() {
        classes.classes[class.0 as usize].layout = layout(&classes, class);
    }
    views::add(&mut classes, types);
    let mut mapper = Mapper { types, classes: &mut classes };
    for (id, ty) in ids.iter().zip(&table.types) {
        let arguments = ty.arguments.iter().copied().map(TypeId).collect();
        match (ty.element, ty.class) {
            (Some(element), _) => drop(mapper.array(TypeId(element))),
            (_, Some(class)) => mapper.class(*id, class, arguments),
            _ => mapper.primitive(*id),
        }
    }
    ids.iter().for_each(|id| mapper.add_methods(*id, false));
    beans::mocked_classes(mapper.classes, seams).into_iter().for_each(|class| mapper.add_mock(class));
    add_statics(program, &mut classes);
    (classes, ids)
}

fn layout(classes: &Classes, class: ClassId) -> Vec<FieldId> {
    let mut chain: Vec<ClassId> = std::iter::successors(Some(class), |it| classes[*it].superclass).collect();
    chain.retain(|it| classes[*it].file.is_some());
    let fields = chain.iter().rev().flat_map(|it| &classes[*it].fields);
    fields.copied().filter(|field| !classes[*field].is_static).collect()
}

struct Mapper<'a> {
    types: &'a mut Types,
    classes: &'a mut Classes,
}

impl Mapper<'_> {
    fn primitive(&mut self, id: TypeId) {
        let ty = &mut self.types[id];
        let signed = |bits| Kind::Int { bits, signed: true };
        ty.kind = match ty.key.as_str() {
            "boolean" => Kind::Bool,
            "byte" => signed(8),
            "short" => signed(16),
            "int" => signed(32),
            "long" => signed(64),
            "char" => Kind::Int { bits: 16, signed: false },
            "float" => Kind::Float { bits: 32 },
            _ => Kind::Float { bits: 64 },
        };
        ty.role = (ty.key == "char").then_some(Role::Char);
        ty.name = Some(TypeName { package: String::new(), name: ty.key.clone(), arguments: Vec::new() });
        self.classes.types.insert(id, JavaType::Primitive);
    }

    fn array(&mut self, element: TypeId) -> TypeId {
        let id = self.types.intern(&format!("{}[]", self.types[element].key), Kind::Opaque);
        let supertypes = ["java.lang.Object", "java.io.Serializable", "java.lang.Cloneable"];
        self.types[id].supertypes = supertypes.iter().filter_map(|key| self.types.find(key)).collect();
        self.types[id].kind = Kind::Slice(element);
        self.classes.types.insert(id, JavaType::Array(element));
        id
    }

    fn known(&mut self, key: &str) -> TypeId {
        self.types.intern(key, Kind::Opaque)
    }

    fn class(&mut self, id: TypeId, class: ClassId, arguments: Vec<TypeId>) {
        let key = self.types[id].key.clone();
        let object = format!("{key}#object");
        let (immutable, approximate) = (Some(Role::Immutable), Some(Role::Approximate));
        let field = |name: &str, ty| Field {
            name: name.to_owned(),
            ty,
            private_to: None,
            embedded: false,
            tag: String::new(),
        };
        let integer = |types: &mut Types, bits, role| {
            let id = types.intern(&object, Kind::Int { bits, signed: true });
            types[id].role = Some(role);
            Kind::Pointer(id)
        };
        let structure =
            |types: &mut Types, fields| Kind::Pointer(types.intern(&object, Kind::Struct(fields)));
        let (kind, role) = match self.classes[class].model {
            Model::String => (Kind::Pointer(self.types.intern("#text", Kind::Text)), immutable),
            Model::StringBuilder => (Kind::Pointer(self.types.intern("#text", Kind::Text)), approximate),
            Model::Box => (Kind::Pointer(self.known(models::primitive_of(&key).unwrap_or("int"))), immutable),
            Model::Enum => (integer(self.types, 32, Role::Enumerated), immutable),
            Model::Collection => (Kind::Pointer(self.array(arguments[0])), approximate),
            Model::Map => {
                let key = arguments[0];
                let bare = self.types.element(key).filter(|_| self.types[key].role == immutable);
                (Kind::Map(bare.unwrap_or(key), arguments[1]), approximate)
            }
            Model::Optional => (structure(self.types, vec![field("value", arguments[0])]), approximate),
            Model::BigDecimal => {
                let fields = vec![field("unscaled", self.known("long")), field("scale", self.known("byte"))];
                (structure(self.types, fields), approximate)
            }
            Model::BigInteger => (Kind::Pointer(self.known("long")), approximate),
            Model::Time => (Kind::Pointer(self.types.intern("#time", Kind::Time)), approximate),
            Model::Duration => (integer(self.types, 64, Role::Duration), approximate),
            Model::Interface => (Kind::Interface, None),
            Model::Object => {
                let fields = self.classes[class].layout.iter().map(|id| &self.classes[*id]).map(|it| Field {
                    private_to: self.private_to(it.owner, it.access),
                    tag: it.json_name.iter().map(|name| format!("json:\"{name}\"")).collect(),
                    ..field(&it.name, it.typed.ty)
                });
                let fields = fields.collect();
                (structure(self.types, fields), None)
            }
        };
        let declared = &self.classes[class];
        let name = TypeName {
            package: declared.package.clone(),
            name: declared.name.clone(),
            arguments: arguments.clone(),
        };
        let supertypes = self.supertypes(declared, &arguments);
        let ty = &mut self.types[id];
        (ty.kind, ty.role, ty.name, ty.supertypes) = (kind, role, Some(name), supertypes);
        self.classes.types.insert(id, JavaType::Class { class, arguments });
    }

    /// A container is a subtype of its own raw type, and of its supertypes both raw and with its arguments.
    fn supertypes(&self, class: &Class, arguments: &[TypeId]) -> Vec<TypeId> {
        let ancestors = class.supertypes.iter().map(|it| &self.classes[*it]);
        let mut supertypes: Vec<TypeId> = ancestors.clone().map(|it| it.ty).collect();
        let keys: Vec<&str> = arguments.iter().map(|it| self.types[*it].key.as_str()).collect();
        if keys.iter().any(|key| *key != "java.lang.Object") {
            let alike = |it: &Class| self.types.find(&format!("{}<{}>", it.source_name(), keys.join(",")));
            supertypes.extend(ancestors.filter_map(alike).chain([class.ty]));
        }
        supertypes
    }

    fn private_to(&self, owner: ClassId, access: Access) -> Option<String> {
        (access != Access::Public).then(|| self.classes[owner].package.clone())
    }

    /// It has no supertypes, so that nothing which makes or prepares real objects applies to it.
    fn add_mock(&mut self, class: ClassId) {
        let real = self.types[self.classes[class].ty].clone();
        let id = self.types.intern(&format!("{}#mock", real.key), real.kind);
        self.types[id].name = real.name;
        self.classes.types.insert(id, JavaType::Class { class, arguments: Vec::new() });
        self.classes.mocks.insert(class, id);
        self.add_methods(id, true);
    }

    /// The methods of an interface or a mock have no functions. All others that are not abstract do, even a library's.
    fn add_methods(&mut self, id: TypeId, is_mock: bool) {
        let Some(JavaType::Class { class, arguments }) = self.classes.java_type(id).cloned() else { return };
        let classes = &*self.classes;
        let declared = &classes[class];
        if !matches!(declared.model, Model::Object | Model::Interface | Model::Enum) {
            return;
        }
        let is_interface = declared.kind == crate::classes::ClassKind::Interface;
        let mut members: BTreeMap<&str, &Method> = BTreeMap::new();
        for method in classes.lineage(class).flat_map(|it| &classes[it].methods).map(|it| &classes[*it]) {
            // A mock answers the methods of Object by itself.
            let of_object = classes[method.owner].binary_name == "java.lang.Object"
                || ["equals(java.lang.Object)", "hashCode()"].contains(&method.signature.as_str());
            if !(method.is_static
                || method.is_constructor()
                || method.access == Access::Private
                || is_mock && method.is_final
                || (is_interface || is_mock) && of_object)
            {
                for name in std::iter::once(&method.signature).chain(&method.bridges) {
                    members.entry(name).or_insert(method);
                }
            }
        }
        let (mut methods, mut thrown) = (Vec::new(), Vec::new());
        for (name, method) in members {
            let is_seam = is_interface || is_mock || method.is_abstract;
            let throws = is_seam.then(|| thrown_type(self.types, classes, &method.throws));
            thrown.extend(throws.map(|ty| (ty, method.throws.clone())));
            methods.push(ir::Method {
                name: name.to_owned(),
                signature: signature(self.types, method, &arguments, throws),
                param_names: method.params.iter().map(|param| param.name.clone()).collect(),
                private_to: self.private_to(method.owner, method.access),
                function: (!is_seam).then(|| classes.function_key(method)),
                via: Vec::new(),
            });
        }
        self.classes.thrown.extend(thrown);
        self.types[id].methods = methods;
    }
}

fn thrown_type(types: &mut Types, classes: &Classes, checked: &[ClassId]) -> TypeId {
    let names: Vec<&str> = checked.iter().map(|class| classes[*class].binary_name.as_str()).collect();
    let id = types.intern(&format!("#thrown({})", names.join(",")), Kind::Interface);
    types[id].role = Some(Role::Thrown);
    id
}

fn signature(types: &mut Types, method: &Method, arguments: &[TypeId], throws: Option<TypeId>) -> TypeId {
    // An operator has one argument for all the variables of the function that it extends.
    let resolve = |typed: &Typed| {
        typed
            .variable
            .and_then(|index| arguments.get(index).or(arguments.first()))
            .copied()
            .unwrap_or(typed.ty)
    };
    let signature = Signature {
        params: method.params.iter().map(|param| resolve(&param.typed)).collect(),
        results: method.result.iter().map(resolve).collect(),
        variadic: method.variadic,
        throws,
    };
    let keys = |ids: &[TypeId]| ids.iter().map(|id| types[*id].key.as_str()).collect::<Vec<_>>().join(",");
    let dots = if method.variadic { "..." } else { "" };
    let key = format!(
        "#method({}{dots}){}{}",
        keys(&signature.params),
        keys(&signature.results),
        keys(throws.as_slice())
    );
    types.intern(&key, Kind::Function(signature))
}

fn add_statics(program: &mut Program, classes: &mut Classes) {
    let mut add_global = |globals: &mut Vec<Static>, package: &str, name, ty, meaning| {
        program.globals.push(Global { package: package.to_owned(), name, ty });
        globals.push(meaning);
        GlobalId(globals.len() as u32 - 1)
    };
    for class in &classes.classes {
        let constant = |name: &str, ty, value| NamedConst {
            package: class.package.clone(),
            name: format!("{}.{name}", class.name),
            ty,
            value,
        };
        if let Some(ordinal) = program.types.element(class.ty) {
            let constants = class.constants.iter().zip(0..);
            program.constants.extend(constants.map(|(name, at)| constant(name, ordinal, Const::Int(at))));
        }
        for id in &class.fields {
            let field = &mut classes.fields[id.0 as usize];
            let ty = field.typed.ty;
            match &field.constant {
                _ if !field.is_static => {}
                Some(_) if class.file.is_none() => {}
                Some(value) => {
                    program.constants.push(constant(
                        &field.name,
                        program.types.element(ty).unwrap_or(ty),
                        value.clone(),
                    ));
                }
                None => {
                    let name = format!("{}.{}", class.name, field.name);
                    field.global =
                        Some(add_global(&mut classes.globals, &class.package, name, ty, Static::Field(*id)));
                }
            }
        }
    }
    for specimen in crate::specimens::ALL.iter() {
        let Some(class) = classes.find(&specimen.class) else { continue };
        let (name, ty) = (specimen.expression.clone(), classes[class].ty);
        add_global(&mut classes.globals, "java.lang.reflect", name, ty, Static::Specimen(class, specimen));
    }
    let Some(class_type) = program.types.find("java.lang.Class") else { return };
    let own =
        classes.classes.iter().filter(|class| class.file.is_some() && !class.is_local).map(|class| class.ty);
    let mut literals: Vec<TypeId> = LITERALS.split(' ').filter_map(|key| program.types.find(key)).collect();
    let tested = classes.tested.iter().map(|class| classes[*class].ty).filter(|ty| !literals.contains(ty));
    literals.extend(tested.chain(own).collect::<Vec<_>>());
    for ty in literals {
        let (package, name) = match &program.types[ty].name {
            Some(name) => (name.package.as_str(), &name.name),
            None => ("", &program.types[ty].key),
        };
        add_global(
            &mut classes.globals,
            package,
            format!("{name}.class"),
            class_type,
            Static::ClassLiteral(ty),
        );
    }
}

//! Writes down what the ids in a case mean, as instrumentation/java/runner's Catalog.java reads it.

use std::cell::LazyCell;

use api::Catalog;
use driver::Encoder;
use ir::{GlobalId, Kind, Role, TypeId};
use rustc_hash::FxHashMap;

use crate::catalog::Member;
use crate::classes::{Class, Classes, Field, JavaType, Model, Static};
use crate::load::java_files;
use crate::patches::Selector;
use crate::source::{Module, Sources};
use crate::specimens;

#[derive(Clone, Copy)]
enum Shape {
    None,
    Primitive,
    Array,
    String,
    Box,
    Enum,
    Collection,
    Map,
    Optional,
    StringBuilder,
    BigDecimal,
    BigInteger,
    Time,
    Duration,
    Interface,
    Object,
}

#[derive(Clone, Copy)]
enum Action {
    Static,
    Virtual,
    Construct,
    Assign,
    Initialize,
    Serialize,
}

/// The types and the globals, which all packages share.
pub(super) fn program_table(sources: &Sources) -> Vec<u8> {
    let (types, classes) = (&sources.program.types, &sources.classes);
    let immutable = types.iter().filter(|(_, ty)| ty.role == Some(Role::Immutable));
    let pointers = immutable.filter_map(|(id, _)| Some((types.element(id)?, id))).collect();
    let mut table = Table { sources, pointers, out: Encoder::default() };
    table.out.count(types.iter().count());
    types.iter().for_each(|(id, _)| table.put_type(id));

    let ids = (0..sources.program.globals.len() as u32).map(GlobalId);
    let globals: Vec<_> = ids.filter_map(|id| Some((id, classes.global(id)?))).collect();
    // A test that is there already may expect a counter to be where no new test has moved it.
    let tests = LazyCell::new(|| {
        let files = sources.modules.iter().flat_map(|module| java_files(&module.test_roots));
        files
            .filter_map(|file| std::fs::read(file).ok())
            .map(|text| String::from_utf8_lossy(&text).into_owned())
            .collect::<Vec<_>>()
    });
    let is_free_counter = |field: &Field| {
        let class = classes[field.owner].name.split('.').next().unwrap_or_default();
        let names_it = |text: &String| text.split(|it: char| !it.is_alphanumeric()).any(|word| word == class);
        field.is_counter() && !tests.iter().any(names_it)
    };
    table.out.count(globals.len());
    for (id, global) in globals {
        let (owner, name, is_final) = match global {
            Static::Field(field) => {
                let field = &classes[field];
                (classes[field.owner].binary_name.clone(), field.name.as_str(), field.is_final)
            }
            Static::ClassLiteral(ty) => (erasure(sources, ty), "", true),
            // What it gives need not be the same object twice, as a constant's value is.
            Static::Specimen(_, specimen) => (specimens::OWNER.to_owned(), specimen.method, false),
        };
        table.out.number(id.0);
        table.out.bytes(owner.as_bytes());
        table.out.bytes(name.as_bytes());
        table.out.number(sources.program[id].ty.0);
        table.out.number(is_final);
        table.out.number(matches!(global, Static::Field(field) if is_free_counter(&classes[field])));
    }
    table.out.0
}

/// What follows that. Calls are redirected as classes load, so a JVM knows every package's patches from its start.
pub(super) fn patch_table(sources: &Sources, module: &Module) -> Vec<u8> {
    let patches = if module.can_mock_statics() { &sources.program.patches[..] } else { &[] };
    let mut out = Encoder::default();
    out.count(patches.len());
    patches.iter().for_each(|patch| put_patch(&mut out, sources, patch.global));
    out.0
}

/// What comes last, and is sent again for each package that a JVM goes on to.
pub(super) fn package_table(sources: &Sources, catalog: &Catalog) -> Vec<u8> {
    let (classes, mut out) = (&sources.classes, Encoder::default());
    out.bytes(sources.program[catalog.package].path.as_bytes());
    out.count(catalog.variables.len());
    catalog.variables.keys().for_each(|global| out.number(global.0));
    out.count(catalog.callables.len());
    for id in catalog.callable_ids() {
        let (action, owner, name, erasures) = target(classes, sources.member(catalog.package, id));
        out.number(action as u8);
        out.bytes(owner.binary_name.as_bytes());
        out.bytes(name.as_bytes());
        out.count(erasures.len());
        erasures.iter().for_each(|erasure| out.bytes(erasure.as_bytes()));
        put_types(&mut out, catalog[id].params.iter().map(|param| param.ty));
        put_types(&mut out, catalog[id].results.iter().copied());
    }
    out.0
}

/// As Patches.java reads it.
fn put_patch(out: &mut Encoder, sources: &Sources, global: GlobalId) {
    let (program, method) = (&sources.program, &sources.patches[global]);
    out.number(global.0);
    out.bytes(sources.classes[method.owner].binary_name.as_bytes());
    out.bytes(method.name.as_bytes());
    out.count(method.params.len());
    for (param, selector) in method.params.iter().zip(&method.selectors) {
        out.bytes(erasure(sources, *param).as_bytes());
        let selector = selector.as_ref().map(|selector| match selector {
            Selector::Class(ty) => erasure(sources, *ty),
            Selector::Text(text) => text.clone(),
        });
        out.number(selector.is_some());
        selector.iter().for_each(|text| out.bytes(text.as_bytes()));
    }
    let signature = program.types.signature(program[global].ty).cloned().unwrap_or_default();
    put_types(out, method.params.iter().copied());
    put_types(out, signature.answer());
    out.number(signature.throws.is_some());
}

/// A member as reflection knows it.
fn target(classes: &Classes, member: Member) -> (Action, &Class, &str, Vec<&str>) {
    match member {
        Member::Assign(field) => {
            (Action::Assign, &classes[classes[field].owner], &classes[field].name, Vec::new())
        }
        Member::Serialize(class) => (Action::Serialize, &classes[class], "", Vec::new()),
        Member::Call(method) => {
            let (method, owner) = (&classes[method], &classes[classes[method].owner]);
            let action = match (method.is_constructor(), method.is_static) {
                (true, _) if owner.is_abstract => Action::Initialize,
                (true, _) => Action::Construct,
                (_, true) => Action::Static,
                _ => Action::Virtual,
            };
            let outer = owner.outer.filter(|_| owner.is_inner && method.is_constructor());
            let outer = outer.map(|outer| classes[outer].binary_name.as_str());
            let declared = method.params.iter().map(|param| param.typed.erased.as_str());
            (action, owner, &method.name, outer.into_iter().chain(declared).collect())
        }
    }
}

struct Table<'a> {
    sources: &'a Sources,
    /// The Java type of each scalar that stands alone as the key of a map.
    pointers: FxHashMap<TypeId, TypeId>,
    out: Encoder,
}

impl Table<'_> {
    fn put_type(&mut self, id: TypeId) {
        let (types, classes) = (&self.sources.program.types, &self.sources.classes);
        let class = classes.class_of(id);
        let shape = match (classes.java_type(id), class) {
            (Some(JavaType::Primitive), _) => Shape::Primitive,
            (Some(JavaType::Array(_)), _) => Shape::Array,
            (_, Some(class)) => shape(class.model),
            // What a fake may throw is always boxed.
            _ if types[id].role == Some(Role::Thrown) => Shape::Interface,
            _ => return self.out.number(Shape::None as u8),
        };
        self.out.number(shape as u8);
        self.out.bytes(erasure(self.sources, id).as_bytes());
        // Whether an object of this class is reported under this type.
        self.out.number(class.map_or(matches!(shape, Shape::Array), |class| class.ty == id));

        let pointee = types.element(id);
        let parts = match (shape, types.kind(id)) {
            (Shape::Array, Kind::Slice(element)) => vec![*element],
            (Shape::Map, Kind::Map(key, value)) => vec![*value, *self.pointers.get(key).unwrap_or(key)],
            (Shape::Collection, _) => pointee.and_then(|slice| types.element(slice)).into_iter().collect(),
            (Shape::Optional, _) => pointee.iter().flat_map(|it| types.fields(*it)).map(|it| it.ty).collect(),
            _ => Vec::new(),
        };
        put_types(&mut self.out, parts);

        let layout =
            class.filter(|class| class.model == Model::Object).map_or(&[][..], |class| &class.layout);
        self.out.count(layout.len());
        for field in layout.iter().map(|field| &classes[*field]) {
            self.out.bytes(classes[field.owner].binary_name.as_bytes());
            self.out.bytes(field.name.as_bytes());
            self.out.number(field.typed.ty.0);
        }

        let is_mocked = class.is_some_and(|class| class.is_abstract) || classes.is_mock(id);
        let methods = types[id].methods.iter().filter(|_| is_mocked);
        let seams: Vec<_> =
            methods.filter_map(|it| Some((&it.name, types.signature(it.signature)?))).collect();
        self.out.count(seams.len());
        for (name, signature) in seams {
            self.out.bytes(name.as_bytes());
            put_types(&mut self.out, signature.params.iter().copied());
            put_types(&mut self.out, signature.answer());
            self.out.number(signature.throws.is_some());
        }
    }
}

fn put_types(out: &mut Encoder, types: impl IntoIterator<Item = TypeId>) {
    let types: Vec<_> = types.into_iter().collect();
    out.count(types.len());
    types.iter().for_each(|ty| out.number(ty.0));
}

fn shape(model: Model) -> Shape {
    match model {
        Model::String => Shape::String,
        Model::Box => Shape::Box,
        Model::Enum => Shape::Enum,
        Model::Collection => Shape::Collection,
        Model::Map => Shape::Map,
        Model::Optional => Shape::Optional,
        Model::StringBuilder => Shape::StringBuilder,
        Model::BigDecimal => Shape::BigDecimal,
        Model::BigInteger => Shape::BigInteger,
        Model::Time => Shape::Time,
        Model::Duration => Shape::Duration,
        Model::Interface => Shape::Interface,
        Model::Object => Shape::Object,
    }
}

/// As `Class.getName` gives it.
fn erasure(sources: &Sources, ty: TypeId) -> String {
    match sources.classes.java_type(ty) {
        Some(JavaType::Primitive) => sources.program.types[ty].key.clone(),
        Some(JavaType::Class { class, .. }) => sources.classes[*class].binary_name.clone(),
        Some(JavaType::Array(element)) => {
            let name = erasure(sources, *element);
            match (sources.classes.java_type(*element), name.as_str()) {
                (Some(JavaType::Primitive), "boolean") => "[Z".to_owned(),
                (Some(JavaType::Primitive), "long") => "[J".to_owned(),
                (Some(JavaType::Primitive), _) => format!("[{}", name[..1].to_uppercase()),
                (Some(JavaType::Array(_)), _) => format!("[{name}"),
                _ => format!("[L{name};"),
            }
        }
        None => "java.lang.Object".to_owned(),
    }
}

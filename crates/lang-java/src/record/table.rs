//! Tells the agent what the catalogs know. `Table.java` reads it.
//!
//! Each line has a kind and then fields, with tabs between. A *place* is `name:class`, where the class is the binary
//! name of what is declared there, or of what the declared container holds. Lists of places have spaces between.
//!
//! | kind | fields |
//! |---|---|
//! | `type` | its binary name, its name in captures, and which of `dependency`, `general` and `data` it is |
//! | `fields` | a binary name, and places |
//! | `owner` | the qualified name of a function that has sites |
//! | `site` | its owner's number, and its own among that owner's sites, in the order of their ids |
//! | `function` | its entry's site, its package, its name, and places: receiver, parameters, globals, result |
//! | `seam` | a dependency's method as class files name it, and places: parameters, result |

use std::collections::{BTreeMap, BTreeSet};

use api::{Callable, Catalog, Form};
use ir::{FunctionId, SiteKind, TypeId};

use crate::catalog::Member;
use crate::classes::{ClassId, ClassKind, JavaType, Method, Model};
use crate::source::Sources;

struct Table<'a> {
    sources: &'a Sources,
    /// The types that some package's tests mock.
    dependencies: BTreeSet<ClassId>,
    /// The libraries' classes that some package's tests build, with the fields that they can set.
    beans: BTreeMap<ClassId, BTreeMap<String, TypeId>>,
    lines: Vec<String>,
}

pub(super) fn write(sources: &Sources) -> String {
    let program = &sources.program;
    let selected = program.package_ids().filter(|id| program[*id].selected);
    let catalogs: Vec<&Catalog> = selected.map(|id| sources.catalog(id)).collect();
    let mut table =
        Table { sources, dependencies: BTreeSet::new(), beans: BTreeMap::new(), lines: Vec::new() };
    catalogs.iter().for_each(|catalog| table.survey(catalog));
    table.types();
    let mut entries = table.sites();
    for catalog in catalogs {
        for id in catalog.callable_ids().filter(|id| catalog[*id].focal) {
            if let Member::Call(method) = sources.member(catalog.package, id)
                && let Some((function, entry)) = catalog[id].function.and_then(|it| entries.remove_entry(&it))
            {
                table.function(catalog, &catalog[id], &sources.classes[method], function, entry);
            }
        }
    }
    table.dependencies.clone().into_iter().for_each(|class| table.seams(class));
    table.lines.join("\n")
}

impl Table<'_> {
    fn survey(&mut self, catalog: &Catalog) {
        let classes = &self.sources.classes;
        let fakeable =
            catalog.recipes.iter().filter(|(ty, recipe)| recipe.fakeable && !classes.is_mock(**ty));
        self.dependencies.extend(fakeable.filter_map(|(ty, _)| classes.class_id(*ty)));
        for id in catalog.callable_ids() {
            let Member::Call(method) = self.sources.member(catalog.package, id) else { continue };
            let (method, owner) = (&classes[method], &classes[classes[method].owner]);
            if owner.file.is_none() && owner.model == Model::Object && !owner.package.starts_with("java") {
                let fields = self.beans.entry(method.owner).or_default();
                if let (Some(property), [value]) = (method.name.strip_prefix("set"), &method.params[..]) {
                    let (first, rest) = property.split_at(property.chars().next().map_or(0, char::len_utf8));
                    fields.insert(first.to_lowercase() + rest, value.typed.ty);
                }
            }
        }
    }

    fn types(&mut self) {
        let classes = &self.sources.classes;
        let mut fields = Vec::new();
        for id in classes.ids() {
            let class = &classes[id];
            let is_own = class.file.is_some() && class.model == Model::Object;
            let roles = [
                ("dependency", self.dependencies.contains(&id)),
                ("general", class.model == Model::Interface),
                ("data", is_own || self.beans.contains_key(&id)),
            ];
            let roles: Vec<&str> = roles.iter().filter(|(_, holds)| *holds).map(|(role, _)| *role).collect();
            self.lines.push(format!(
                "type\t{}\t{}\t{}",
                class.binary_name,
                class.source_name(),
                roles.join(" ")
            ));
            let own = class
                .layout
                .iter()
                .map(|it| &classes[*it])
                .filter(|it| is_own && it.owner == id && !it.inherited);
            let set = self.beans.get(&id).into_iter().flatten().map(|(name, ty)| (name, *ty));
            let places = self.places(own.map(|field| (&field.name, field.typed.ty)).chain(set));
            if !places.is_empty() {
                fields.push(format!("fields\t{}\t{places}", class.binary_name));
            }
        }
        self.lines.extend(fields);
    }

    /// Gives the site at the start of each function.
    fn sites(&mut self) -> BTreeMap<FunctionId, usize> {
        let program = &self.sources.program;
        let (mut owners, mut entries) = (BTreeMap::new(), BTreeMap::new());
        for (id, site) in program.sites.iter().enumerate() {
            let next = owners.len();
            let (owner, count) = owners.entry(site.function).or_insert_with(|| {
                let package = &program[program.package_of(site.function)].path;
                self.lines.push(format!("owner\t{package}.{}", program[site.function].name));
                (next, 0)
            });
            self.lines.push(format!("site\t{owner}\t{count}"));
            *count += 1;
            if site.kind == SiteKind::Entry {
                entries.insert(site.function, id);
            }
        }
        entries
    }

    fn function(
        &mut self,
        catalog: &Catalog,
        callable: &Callable,
        method: &Method,
        id: FunctionId,
        entry: usize,
    ) {
        let (program, classes) = (&self.sources.program, &self.sources.classes);
        let (receiver, params) = callable.params.split_at(callable.params.len() - method.params.len());
        if !receiver.is_empty() && !callable.is_method {
            // A capture has no place for the outer object of an inner class's constructor.
            return;
        }
        // Reading the static fields of any other class could initialize it.
        let is_own = program[id].key == classes.function_key(method);
        let statics = classes[method.owner].fields.iter().filter_map(|field| classes[*field].global);
        let globals = statics.filter(|global| is_own && catalog.is_settable(*global)).map(|it| &program[it]);
        let results = callable.results.iter().filter(|_| callable.form != Form::Constructor);
        let places = [
            self.places(receiver.iter().map(|param| (&param.name, param.ty))),
            self.places(params.iter().map(|param| (&param.name, param.ty))),
            self.places(globals.map(|global| (format!("{}.{}", global.package, global.name), global.ty))),
            self.places(results.map(|ty| ("result", *ty))),
        ];
        let (package, name) = (&program[catalog.package].path, &program[id].name);
        self.lines.push(format!("function\t{entry}\t{package}\t{name}\t{}", places.join("\t")));
    }

    /// A mock answers every method of an interface, and only the abstract ones of a class.
    fn seams(&mut self, dependency: ClassId) {
        let classes = &self.sources.classes;
        let owners = classes.lineage(dependency).filter(|it| classes[*it].binary_name != "java.lang.Object");
        let methods: Vec<&Method> =
            owners.flat_map(|it| &classes[it].methods).map(|it| &classes[*it]).collect();
        let mut seen = BTreeSet::from(["equals(Ljava/lang/Object;)", "hashCode()"].map(str::to_owned));
        for method in methods.iter().filter(|it| !it.inherited && !it.is_static && !it.is_constructor()) {
            let descriptors: String = method.params.iter().map(|it| descriptor(&it.typed.erased)).collect();
            let member = format!("{}({descriptors})", method.name);
            let is_answered = method.is_abstract || classes[dependency].kind == ClassKind::Interface;
            if seen.insert(member.clone()) && is_answered {
                // Where it is inherited from a generic type, its repetition has the types that matter.
                let method = classes.method(dependency, &method.signature).unwrap_or(method);
                let params = self.places(method.params.iter().map(|it| (&it.name, it.typed.ty)));
                let result = self.places(method.result.iter().map(|it| (&method.name, it.ty)));
                let owner = classes[dependency].binary_name.replace('.', "/");
                self.lines.push(format!("seam\t{owner}.{member}\t{params}\t{result}"));
            }
        }
    }

    fn places(&self, places: impl Iterator<Item = (impl AsRef<str>, TypeId)>) -> String {
        places.map(|(name, ty)| format!("{}:{}", name.as_ref(), self.held(ty))).collect::<Vec<_>>().join(" ")
    }

    fn held(&self, ty: TypeId) -> &str {
        let classes = &self.sources.classes;
        match classes.java_type(ty) {
            Some(JavaType::Array(element)) => self.held(*element),
            Some(JavaType::Class { class, arguments }) => match (classes[*class].model, arguments.last()) {
                (Model::Collection | Model::Map | Model::Optional, Some(element)) => self.held(*element),
                _ => &classes[*class].binary_name,
            },
            _ => "",
        }
    }
}

/// From a name as `Class.getName` gives it.
fn descriptor(erased: &str) -> String {
    match erased {
        "boolean" => "Z".to_owned(),
        "long" => "J".to_owned(),
        "byte" | "char" | "double" | "float" | "int" | "short" => erased[..1].to_uppercase(),
        array if array.starts_with('[') => array.replace('.', "/"),
        class => format!("L{};", class.replace('.', "/")),
    }
}

//! Adds all that can make or prepare the inputs of the focal callables, and their inputs in turn.

use std::collections::VecDeque;

use api::{Form, Recipe, Variable};
use ir::{GlobalId, Kind, Role, TypeId};
use rustc_hash::FxHashSet;

use super::survey::Survey;
use super::{Builder, Member, library, roles};
use crate::classes::{Access, ClassId, FieldId, JavaType, MethodId, Model, Parameter, Static};

/// Objects further than this from a focal call get their setters only, and no other history.
const MUTATOR_DEPTH: u32 = 1;
/// The same for setters and for mocks' answers.
const SETTER_DEPTH: u32 = 3;
const MOST_MAKERS: usize = 10;
const MOST_PRODUCERS: usize = 6;
const MOST_SUBTYPES: usize = 16;
/// Of one class, beyond [`MUTATOR_DEPTH`]. With more than this it is configuration rather than data.
const MOST_DISTANT_SETTERS: usize = 40;
/// An interface that more plain values than this implement is too general to look for other classes of it.
const MOST_FOR_SPECIFIC: usize = 2;
/// What a place of type Object, Number, Comparable and the like may hold, most natural first.
const PLAIN_VALUES: &str = "java.lang.String java.lang.Integer java.lang.Double java.lang.Long java.lang.Boolean \
    java.lang.Character java.math.BigDecimal java.lang.Float java.lang.Short java.lang.Byte java.math.BigInteger \
    java.lang.StringBuilder java.lang.StringBuffer java.util.Date java.util.List<java.lang.Object> \
    java.util.Map<java.lang.Object,java.lang.Object> java.lang.String[] java.lang.Object[] int[] long[] double[] \
    boolean[] char[] byte[] short[] float[]";

pub(super) fn supply(builder: &mut Builder) {
    let survey = Survey::new(builder);
    let params = builder.offer.catalog.callables.iter().flat_map(|callable| &callable.params);
    let mut pending: VecDeque<_> = params.map(|param| (param.ty, 0)).collect();
    pending.extend(super::patches::add(builder).into_iter().map(|answer| (answer, 1)));
    let mut supplier = Supplier { builder, survey: &survey, pending, seen: FxHashSet::default() };
    supplier.add_statics();
    while let Some((ty, depth)) = supplier.pending.pop_front() {
        if supplier.seen.insert(ty) {
            supplier.supply(ty, depth);
        }
    }
    supplier.widen_object();
}

struct Supplier<'a, 'b> {
    builder: &'b mut Builder<'a>,
    survey: &'b Survey,
    /// Types, each with how many calls lie between it and a focal call; the nearest first.
    pending: VecDeque<(TypeId, u32)>,
    seen: FxHashSet<TypeId>,
}

impl Supplier<'_, '_> {
    fn add_statics(&mut self) {
        let classes = self.builder.classes;
        for field in
            classes.fields.iter().filter(|field| !field.is_final && classes[field.owner].file.is_some())
        {
            if let Some(global) = field.global
                && classes.can_access(self.builder.package, field.owner, field.access)
                && self.builder.can_use(field.owner)
                && classes.can_name(self.builder.package, field.typed.ty)
            {
                self.builder.offer.catalog.variables.insert(global, Variable { settable: true });
                self.pending.push_back((field.typed.ty, 0));
            }
        }
        // So that a result can be compared with a constant.
        let results = self.builder.offer.catalog.callables.iter().flat_map(|callable| &callable.results);
        let returned: Vec<ClassId> = results.filter_map(|ty| classes.class_id(*ty)).collect();
        returned.into_iter().for_each(|class| self.add_constants(class));
    }

    fn supply(&mut self, ty: TypeId, depth: u32) {
        let (classes, types) = (self.builder.classes, &self.builder.sources.program.types);
        if types[ty].role == Some(Role::Thrown) {
            return self.supply_thrown(ty, depth);
        }
        match classes.java_type(ty) {
            Some(_) if !classes.can_name(self.builder.package, ty) => {}
            Some(JavaType::Class { class, .. }) if classes.is_mock(ty) => {
                self.add_mock(ty, depth);
                // A record has the real object there.
                self.pending.extend(classes[*class].file.map(|_| (classes[*class].ty, SETTER_DEPTH)));
            }
            Some(JavaType::Class { class, .. }) if classes[*class].model == Model::Object => {
                self.supply_object(ty, *class, depth);
            }
            Some(JavaType::Class { class, .. }) if classes[*class].model == Model::Interface => {
                self.supply_interface(ty, *class, depth);
            }
            Some(JavaType::Class { class, .. })
                if classes[*class].model == Model::Enum && classes[*class].constants.is_empty() => {}
            _ => {
                let fields = types.fields(ty);
                let key = if let Kind::Map(key, _) = types.kind(ty) { Some(*key) } else { None };
                let parts = fields.iter().map(|field| field.ty).chain(key).chain(types.element(ty));
                parts.for_each(|part| self.pending.push_front((part, depth)));
                self.add_recipe(
                    ty,
                    Recipe { fields: (0..fields.len() as u32).collect(), ..Recipe::default() },
                );
            }
        }
    }

    fn supply_object(&mut self, ty: TypeId, class: ClassId, depth: u32) {
        let (classes, ways) = (self.builder.classes, self.survey.of(class));
        if classes[class].binary_name == "java.lang.Class" {
            return self.add_class_literals();
        }
        if classes[class].file.is_none() && classes.is_subclass(class, "java.lang.Throwable") {
            return self.add_ways(class, 1, depth);
        }
        self.add_ways(class, MOST_MAKERS, depth);
        let wanted = if classes[class].is_abstract { MOST_SUBTYPES } else { MOST_SUBTYPES / 4 };
        for subtype in self.subtypes(class, |at, _| at < wanted) {
            self.add_ways(subtype, MOST_MAKERS / 3, depth);
            self.add_preparations(subtype, depth + 1);
        }
        for ancestor in classes.lineage(class) {
            self.add_preparations(ancestor, depth);
        }
        if ways.makers.len() + ways.constants.len() == 0 && self.is_fakeable(class) {
            self.add_mock(ty, depth);
            self.add_initializers(class, depth);
        }
    }

    /// Those that are wanted for their rank, and a few of each type that the package's code tests for or casts to.
    fn subtypes(&self, class: ClassId, is_wanted: impl Fn(usize, ClassId) -> bool) -> Vec<ClassId> {
        let all = &self.survey.of(class).subtypes;
        let narrower =
            self.survey.tested.iter().filter(|it| self.builder.classes[**it].supertypes.contains(&class));
        let passing =
            narrower.flat_map(|it| [it].into_iter().chain(self.survey.of(*it).subtypes.iter().take(2)));
        let passing: FxHashSet<&ClassId> = passing.collect();
        let chosen = all.iter().enumerate().filter(|(at, it)| is_wanted(*at, **it) || passing.contains(it));
        chosen.map(|(_, it)| *it).collect()
    }

    fn add_mock(&mut self, ty: TypeId, depth: u32) {
        self.add_answers(ty, depth);
        self.add_recipe(ty, Recipe { fakeable: true, ..Recipe::default() });
    }

    /// A mock of an abstract class runs the class's own methods, which need the state that its constructor sets.
    fn add_initializers(&mut self, id: ClassId, depth: u32) {
        let (classes, class) = (self.builder.classes, &self.builder.classes[id]);
        let mockito = self.builder.sources.module(self.builder.offer.catalog.package).mockito;
        if class.file.is_none() || class.is_inner || class.layout.is_empty() || mockito < Some(2) {
            return;
        }
        for method in class.methods.iter().filter(|it| classes[**it].is_constructor()) {
            let is_nameable = |it: &Parameter| classes.can_name(self.builder.package, it.instantiated);
            if classes[*method].access != Access::Private && classes[*method].params.iter().all(is_nameable) {
                let initializer = self.builder.initializer(*method);
                self.pending.extend(initializer.params.iter().map(|param| (param.ty, depth + 1)));
                self.builder.push(Member::Call(*method), initializer);
            }
        }
    }

    fn supply_interface(&mut self, ty: TypeId, class: ClassId, depth: u32) {
        let (classes, types) = (self.builder.classes, &self.builder.sources.program.types);
        let is_receiver = |it: &api::Callable| it.focal && it.is_method && it.params[0].ty == ty;
        if self.is_only_mocked(class) && !self.builder.offer.catalog.callables.iter().any(is_receiver) {
            return self.add_mock(ty, depth);
        }
        let plain = PLAIN_VALUES.split_whitespace().filter_map(|key| types.find(key));
        let mut implementations: Vec<TypeId> = plain.filter(|held| types.implements(*held, ty)).collect();
        if classes[class].binary_name == "java.lang.Object" {
            self.pending.extend(classes.tested.iter().map(|tested| (classes[*tested].ty, SETTER_DEPTH)));
        }
        // An interface with type arguments cannot be matched with classes, whose own are erased.
        let is_erased = types[ty].name.as_ref().is_some_and(|name| name.arguments.is_empty());
        if is_erased && implementations.len() <= MOST_FOR_SPECIFIC {
            self.add_ways(class, MOST_MAKERS, depth);
            let wanted =
                self.subtypes(class, |at, it| at < MOST_SUBTYPES || self.builder.is_declared_here(it));
            implementations.extend(wanted.into_iter().map(|it| classes[it].ty));
        }
        implementations.iter().for_each(|held| self.pending.push_front((*held, depth)));
        let fakeable = self.is_fakeable(class);
        if fakeable {
            self.add_answers(ty, depth);
        }
        if fakeable || !implementations.is_empty() {
            self.add_recipe(ty, Recipe { fakeable, implementations, ..Recipe::default() });
        }
    }

    /// A mock throws what its method declares, and the unchecked exceptions that the project catches.
    fn supply_thrown(&mut self, ty: TypeId, depth: u32) {
        let classes = self.builder.classes;
        let checked = classes.thrown.get(&ty).map_or(&[][..], Vec::as_slice);
        let is_allowed = |class: &ClassId| {
            classes.is_subclass(*class, "java.lang.RuntimeException")
                || classes.lineage(*class).any(|ancestor| checked.contains(&ancestor))
        };
        let general = classes.find("java.lang.RuntimeException");
        let mut implementations = Vec::new();
        let caught = classes.caught.iter().filter(|it| !roles::is_local_failure(&classes[**it]));
        for class in checked.iter().chain(&general).chain(caught).copied().filter(is_allowed) {
            if !self.survey.of(class).makers.is_empty() && !implementations.contains(&classes[class].ty) {
                implementations.push(classes[class].ty);
                self.pending.push_back((classes[class].ty, depth + 1));
            }
        }
        self.add_recipe(ty, Recipe { implementations, ..Recipe::default() });
    }

    /// Lets Object and its like hold the objects that are on offer anyway, which `equals` needs.
    fn widen_object(&mut self) {
        let (classes, types) = (self.builder.classes, &self.builder.sources.program.types);
        let is_general = |recipe: &Recipe| {
            recipe
                .implementations
                .iter()
                .filter(|held| {
                    types[**held].role.is_some()
                        && classes.class_of(**held).is_some_and(|it| it.file.is_none())
                })
                .count()
                > MOST_FOR_SPECIFIC
        };
        for (ty, recipe) in &mut self.builder.offer.catalog.recipes {
            if let Some(class) = classes.class_id(*ty).filter(|_| is_general(recipe)) {
                let mut held: Vec<ClassId> = self.survey.of(class).subtypes.clone();
                held.retain(|it| self.seen.contains(&classes[*it].ty));
                held.sort_by_key(|it| classes[*it].file.is_none());
                recipe.implementations.extend(held.into_iter().map(|it| classes[it].ty));
            }
        }
    }

    fn can_mock(&self, id: ClassId) -> bool {
        let (sources, class) = (self.builder.sources, &self.builder.classes[id]);
        sources.module(self.builder.offer.catalog.package).mockito.is_some()
            && self.builder.can_use(id)
            && class.is_abstract
            && !class.is_sealed
            && !sources.seams.keeps_real(&class.source_name())
    }

    /// Whether a test should mock it even where it could make a real one.
    fn is_only_mocked(&self, id: ClassId) -> bool {
        let class = &self.builder.classes[id];
        let is_wired = self.survey.wired.contains(&id) && !roles::is_platform(class);
        self.can_mock(id) && (is_wired || self.builder.sources.seams.fakes(&class.source_name()))
    }

    fn is_fakeable(&self, id: ClassId) -> bool {
        let (classes, ways) = (self.builder.classes, self.survey.of(id));
        let is_data = match roles::is_platform(&classes[id]) {
            true => ways.is_obtainable(),
            false => ways.subtypes.iter().any(|it| library::offers(&classes[*it])),
        };
        self.is_only_mocked(id)
            || self.can_mock(id) && !is_data && roles::is_dependency(classes, id, &ways.subtypes)
    }

    fn add_answers(&mut self, ty: TypeId, depth: u32) {
        let types = &self.builder.sources.program.types;
        let seams =
            types[ty].methods.iter().filter(|method| method.function.is_none() && depth <= SETTER_DEPTH);
        let answers =
            seams.filter_map(|method| types.signature(method.signature)).flat_map(ir::Signature::answer);
        // An answer is as much an input as an argument is.
        self.pending.extend(answers.map(|answer| (answer, depth.max(1))));
    }

    fn add_ways(&mut self, class: ClassId, most: usize, depth: u32) {
        let (classes, ways) = (self.builder.classes, self.survey.of(class));
        let has_constructor = ways.makers.first().is_some_and(|maker| classes[*maker].is_constructor());
        let is_wanted = |producer: &&MethodId| {
            roles::is_builder(&classes[classes[**producer].owner])
                || !has_constructor && ways.subtypes.is_empty()
        };
        for method in
            ways.makers.iter().take(most).chain(ways.producers.iter().filter(is_wanted).take(MOST_PRODUCERS))
        {
            self.add_call(*method, depth);
        }
        self.add_constants(class);
        for field in
            classes[class].layout.iter().filter(|field| roles::is_injected(classes, &classes[**field]))
        {
            self.add_assignment(*field, Form::Injection, depth);
        }
        let mutators = classes.lineage(class).flat_map(|it| &self.survey.of(it).mutators);
        mutators.filter(|it| classes[**it].injects).for_each(|setter| self.add_call(*setter, depth));
    }

    fn add_preparations(&mut self, class: ClassId, depth: u32) {
        let (classes, mutators) = (self.builder.classes, &self.survey.of(class).mutators);
        if classes[class].model != Model::Object {
            return;
        }
        let is_setter = |method: &&MethodId| roles::form(classes, &classes[**method]) == Form::Setter;
        let is_near = depth <= MUTATOR_DEPTH || roles::is_builder(&classes[class]);
        let is_data = depth <= SETTER_DEPTH && mutators.len() <= MOST_DISTANT_SETTERS
            || self.builder.offer.catalog.models.contains(&classes[class].ty);
        for method in mutators
            .iter()
            .filter(|it| is_near || is_data && (is_setter(it) || classes[**it].name.starts_with("add")))
        {
            self.add_call(*method, depth);
        }
        for id in
            classes[class].fields.iter().filter(|_| classes[class].file.is_some() && (is_near || is_data))
        {
            let field = &classes[*id];
            // What is not public, where the class assigns it itself, is state that only its methods should reach.
            let is_open = field.access == Access::Public || !field.assigned;
            if !field.is_static
                && !field.is_final
                && is_open
                && classes.can_access(self.builder.package, class, field.access)
            {
                self.add_assignment(*id, Form::Setter, depth);
            }
        }
    }

    fn add_call(&mut self, method: MethodId, depth: u32) {
        self.pending.extend(super::wrappers::add(self.builder, method).into_iter().map(|ty| (ty, depth)));
        if self.builder.offered.contains(&Member::Call(method)) {
            return;
        }
        let mut callable = self.builder.callable(method);
        let names = self.survey.param_names.get(&method).map_or(&[][..], Vec::as_slice);
        for (param, name) in callable.params.iter_mut().rev().zip(names.iter().rev()) {
            param.name = (*name).to_owned();
        }
        for (index, param) in callable.params.iter_mut().enumerate() {
            if param.name == format!("arg{index}") && callable.form == Form::Constructor {
                param.name = if index == 0 { "message" } else { "detail" }.to_owned();
            }
        }
        self.pending.extend(callable.params.iter().map(|param| (param.ty, depth + 1)));
        self.builder.push(Member::Call(method), callable);
    }

    fn add_assignment(&mut self, field: FieldId, form: Form, depth: u32) {
        let (classes, member) = (self.builder.classes, Member::Assign(field));
        let ty = classes[field].typed.ty;
        if !self.builder.offered.contains(&member)
            && self.builder.can_use(classes[field].owner)
            && classes.can_name(self.builder.package, ty)
        {
            let assignment = self.builder.assignment(field, form);
            self.pending.push_back((assignment.params[1].ty, depth + 1));
            self.builder.push(member, assignment);
        }
    }

    fn add_constants(&mut self, class: ClassId) {
        let classes = self.builder.classes;
        if matches!(classes[class].model, Model::Object | Model::Interface)
            && classes[class].binary_name != "java.lang.Object"
        {
            let globals = self.survey.of(class).constants.iter().copied();
            self.builder
                .offer
                .catalog
                .variables
                .extend(globals.map(|global| (global, Variable { settable: false })));
        }
    }

    fn add_class_literals(&mut self) {
        let classes = self.builder.classes;
        let mut foreign = 0;
        for (index, global) in classes.globals.iter().enumerate() {
            let Static::ClassLiteral(ty) = global else { continue };
            let own = classes.class_id(*ty).filter(|class| classes[*class].file.is_some());
            let is_offered = classes.can_name(self.builder.package, *ty)
                && own.is_none_or(|class| {
                    foreign += usize::from(!self.builder.is_declared_here(class));
                    self.builder.can_use(class)
                        && (self.builder.is_declared_here(class) || foreign <= MOST_SUBTYPES)
                });
            if is_offered {
                self.builder
                    .offer
                    .catalog
                    .variables
                    .insert(GlobalId(index as u32), Variable { settable: false });
            }
        }
    }

    fn add_recipe(&mut self, ty: TypeId, recipe: Recipe) {
        self.builder.offer.catalog.recipes.insert(ty, recipe);
    }
}

//! Gives the values of a pool to the places in a package that they suit, by type and by name.

use std::collections::{BTreeMap, BTreeSet};

use api::{Scope, Value};
use ir::{Kind, TypeId};
use rustc_hash::FxHashMap;

use super::Binder;
use super::decoded::{decode, fit, letters, structure};
use crate::pool::{self, Pool};
use crate::stale::Losses;
use crate::wire::{Datum, Record};
use crate::{Capture, document};

/// For one place.
const MOST_VALUES: usize = 32;
/// A shorter name would be the end of too many others.
const SHORTEST_ENDING: usize = 4;

/// Recorded values for the inputs that exploring makes up.
#[derive(Debug, Default)]
pub struct Values {
    scalars: FxHashMap<TypeId, FxHashMap<String, Vec<Value>>>,
    objects: FxHashMap<TypeId, Vec<Value>>,
    texts: BTreeSet<Vec<u8>>,
}

impl Values {
    pub fn new(captures: &[Capture], scope: Scope) -> Self {
        let pool = pool::gather(captures.iter().flat_map(Capture::sources));
        let mut values = Self::default();
        if !pool.is_empty() {
            let mut by_name = values.add_objects(&pool, scope);
            for (name, data) in &pool {
                let scalars = data.iter().copied().filter(|datum| !matches!(datum, Datum::Object(_)));
                by_name.entry(letters(name).collect()).or_default().extend(scalars);
            }
            values.add_scalars(&by_name, scope);
        }
        values
    }

    /// For a parameter or field of this type and name.
    pub fn of(&self, ty: TypeId, name: &str) -> &[Value] {
        let named = self.scalars.get(&ty).and_then(|names| names.get(name));
        named.or_else(|| self.objects.get(&ty)).map_or(&[], Vec::as_slice)
    }

    pub fn has_text(&self, text: &[u8]) -> bool {
        self.texts.contains(text)
    }

    /// An object suits each type that has its fields. Gives the objects' scalars by type and field, so that
    /// the `ID` of a `Customer` serves a `customerID`.
    fn add_objects<'r>(&mut self, pool: &Pool<'r>, scope: Scope) -> BTreeMap<String, Vec<&'r Datum>> {
        let types = &scope.program.types;
        let (mut by_keys, mut by_name) = (BTreeMap::<_, Vec<&Datum>>::new(), BTreeMap::<_, Vec<_>>::new());
        for datum in pool.values().flatten() {
            if let Datum::Object(fields) = datum {
                by_keys.entry(fields.keys().map(String::as_str).collect::<Vec<_>>()).or_default().push(datum);
            }
        }
        let places: BTreeSet<TypeId> = places(scope).into_iter().map(|(ty, _)| ty).collect();
        for (ty, state) in places.into_iter().filter_map(|ty| Some((ty, structure(types, ty)?))) {
            let Some(name) = types[ty].name.as_ref().or(types[state].name.as_ref()) else { continue };
            let suits = |keys: &[&str]| {
                Some(fit(types, keys, state)).is_some_and(|it| it.is_good() && it.known >= it.unset)
            };
            let suited = by_keys.iter().filter(|(keys, _)| suits(keys)).flat_map(|(_, data)| data);
            for datum in suited.take(MOST_VALUES) {
                self.add(ty, None, bind(scope, &decode(types, datum, ty, &mut 0), ty));
                for (field, value) in document::entries(datum) {
                    let owner = name.name.rsplit('.').next().unwrap_or_default();
                    by_name.entry(letters(owner).chain(letters(field)).collect()).or_default().push(value);
                }
            }
        }
        by_name
    }

    fn add_scalars(&mut self, by_name: &BTreeMap<String, Vec<&Datum>>, scope: Scope) {
        let types = &scope.program.types;
        let is_scalar = |ty: TypeId| match types.kind(ty) {
            Kind::Pointer(inner) => types[ty].role.is_some() && types.element(*inner).is_none(),
            kind => matches!(kind, Kind::Int { .. } | Kind::Float { .. } | Kind::Text | Kind::Time),
        };
        for (ty, name) in places(scope).into_iter().filter(|(ty, _)| is_scalar(*ty) && scope.is_writable(*ty))
        {
            let wanted: String = letters(name).collect();
            let declared =
                types[ty].name.as_ref().filter(|_| scope.is_own(ty)).map(|it| letters(&it.name).collect());
            let ends = |long: &str, short: &str| short.len() >= SHORTEST_ENDING && long.ends_with(short);
            let exact = [Some(wanted.clone()), declared].into_iter().flatten().filter(|name| name.len() > 1);
            let mut data: Vec<&Datum> =
                exact.filter_map(|name| by_name.get(&name)).flatten().copied().collect();
            if data.is_empty() {
                let near = by_name.iter().filter(|(name, _)| ends(name, &wanted) || ends(&wanted, name));
                data.extend(near.flat_map(|(_, data)| data));
            }
            data.into_iter().for_each(|datum| self.add(ty, Some(name), bind(scope, datum, ty)));
        }
    }

    fn add(&mut self, ty: TypeId, name: Option<&str>, value: Option<Value>) {
        let Some(mut value) = value else { return };
        let values = match name {
            Some(name) => self.scalars.entry(ty).or_default().entry(name.to_owned()).or_default(),
            None => self.objects.entry(ty).or_default(),
        };
        if values.len() < MOST_VALUES && !values.contains(&value) {
            value.walk_mut(&mut |part| {
                if let Value::Text(text) = part {
                    self.texts.insert(text.clone());
                }
            });
            values.push(value);
        }
    }
}

/// `None` unless all of it fits.
fn bind(scope: Scope, datum: &Datum, ty: TypeId) -> Option<Value> {
    let (record, mut losses) = (Record::default(), Losses::default());
    let value =
        Binder::new(&record, scope.program, Some(scope.catalog), &mut losses).attempt(datum, ty, "")?;
    (losses.total() == 0 && value != Value::Zero).then_some(value)
}

/// The type and name of every parameter, field and answer, and of what their collections hold.
fn places(scope: Scope<'_>) -> BTreeSet<(TypeId, &str)> {
    let types = &scope.program.types;
    let params = scope.catalog.callables.iter().flat_map(|callable| &callable.params);
    let mut pending: Vec<(TypeId, &str)> = params.map(|param| (param.ty, param.name.as_str())).collect();
    for (ty, recipe) in &scope.catalog.recipes {
        let fields = recipe.fields.iter().filter_map(|index| types.fields(*ty).get(*index as usize));
        pending.extend(fields.map(|field| (field.ty, field.name.as_str())));
        for method in types[*ty].methods.iter().filter(|_| recipe.fakeable) {
            let name = method.name.split('(').next().unwrap_or_default();
            let results = types.signature(method.signature).into_iter().flat_map(|it| &it.results);
            pending.extend(results.map(|result| (*result, name)));
        }
    }
    let mut places = BTreeSet::new();
    while let Some((ty, name)) = pending.pop() {
        if places.insert((ty, name)) {
            pending.extend(types.element(ty).map(|element| (element, name)));
        }
    }
    places
}

//! What makes two records calls of the same path.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::document;
use crate::http::Request;
use crate::wire::{Datum, Record, Tagged};

/// The digests of what the record shows of its path, sorted and once each, so that it does not matter how
/// often a loop ran. Without a trace, that is the kind of each answer and result; for a request, its route,
/// its status and the names in it.
pub fn traits(record: &Record, traits: &mut Vec<u64>) {
    traits.clear();
    traits.extend(record.trace.iter().map(|branch| digest((&branch.function, branch.site, branch.taken))));
    if let Some(request) = Request::of(record) {
        let (route, status) = (request.route(), record.results.first().and_then(crate::scalar::integer));
        let fields = request.json.iter().flat_map(document::entries).map(|(name, _)| name);
        let names = request.query.iter().chain(&request.form).map(|(name, _)| name.as_str()).chain(fields);
        traits.extend(names.map(|name| digest((&route, name))));
        traits.push(digest((&route, status)));
    } else {
        traits.push(outcome(&record.results, &record.thrown));
        let calls = record.calls.iter().filter(|_| record.trace.is_empty());
        traits.extend(calls.map(|it| digest((&it.dependency, &it.method, outcome(&it.results, &it.thrown)))));
    }
    traits.sort_unstable();
    traits.dedup();
}

pub fn digest(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn outcome(results: &[Datum], thrown: &Option<Datum>) -> u64 {
    results.iter().chain(thrown).fold(digest(thrown.is_some()), |so_far, datum| digest((so_far, kind(datum))))
}

fn kind(datum: &Datum) -> u64 {
    match (datum, datum.tagged()) {
        (Datum::Null, _) => 1,
        (Datum::Bool(value), _) => 2 + u64::from(*value),
        (_, Some(Tagged::Global { name } | Tagged::Typed { r#type: name, .. })) => digest(name),
        (_, Some(Tagged::Error { is: Some(is), .. })) => kind(is),
        (_, Some(Tagged::Error { cause: Some(cause), .. })) => digest(kind(cause)),
        // The rest of a message tends to quote values.
        (_, Some(Tagged::Error { message, .. })) => {
            digest(message.split(|it: char| !it.is_alphabetic()).next())
        }
        _ => 4,
    }
}

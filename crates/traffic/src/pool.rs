//! The values of a capture by the name of their field or parameter, apart from the calls that had them.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::http;
use crate::wire::{Argument, Datum, Record, Tagged, VERSION};

/// The `package` of a record that holds one field's values, and is no call.
pub const PACKAGE: &str = "$pool";
const FUNCTION: &str = "values";

const MOST_FIELDS: usize = 4096;
/// For one field.
const MOST_SCALARS: usize = 32;
const MOST_OBJECTS: usize = 8;
/// Larger values would make poor tests.
const LONGEST_TEXT: usize = 200;
const MOST_PARTS: usize = 40;
/// In bytes of memory: what any value takes, and what an object takes for each node of its tree.
const VALUE_WEIGHT: usize = 64;
const NODE_WEIGHT: usize = 660;
const NODE_ENTRIES: usize = 8;

/// What a walk learns of a value.
#[derive(Clone, Copy)]
pub struct Summary {
    pub digest: u64,
    /// About the bytes that it takes in memory.
    pub weight: usize,
    /// Counts anything that is not plain data as too many.
    parts: usize,
}

/// Decides which values a pool takes, and remembers only their digests.
#[derive(Default)]
pub struct Vacancies(FxHashMap<String, [Vec<u64>; 2]>);

impl Vacancies {
    /// Calls `take` with each value of the record that is new, and for which there is room.
    pub fn fill<'r>(&mut self, record: &'r Record, mut take: impl FnMut(&'r str, &'r Datum)) -> Summary {
        walk_record(record, &mut |name, datum, digest| {
            let is_object = matches!(datum, Datum::Object(_));
            let has_room = self.0.len() < MOST_FIELDS;
            let taken = match self.0.get_mut(name) {
                Some(taken) => taken,
                None if has_room => self.0.entry(name.to_owned()).or_default(),
                None => return,
            };
            let taken = &mut taken[usize::from(is_object)];
            if taken.len() < if is_object { MOST_OBJECTS } else { MOST_SCALARS } && !taken.contains(&digest) {
                taken.push(digest);
                take(name, datum);
            }
        })
    }
}

/// By field.
pub type Pool<'r> = BTreeMap<&'r str, Vec<&'r Datum>>;

pub fn gather<'r>(records: impl IntoIterator<Item = &'r Record>) -> Pool<'r> {
    let (mut vacancies, mut pool) = (Vacancies::default(), Pool::new());
    for record in records {
        vacancies.fill(record, |name, datum| pool.entry(name).or_default().push(datum));
    }
    pool
}

/// One record for each field. They count as masked if all that they come from are.
pub fn records(sources: &[Record]) -> Vec<Record> {
    let masked = sources.iter().all(|record| record.masked.is_some()).then(BTreeMap::new);
    let record = |(name, values): (&str, Vec<&Datum>)| Record {
        version: VERSION,
        package: PACKAGE.to_owned(),
        function: FUNCTION.to_owned(),
        arguments: vec![Argument {
            name: name.to_owned(),
            value: Datum::List(values.into_iter().cloned().collect()),
        }],
        masked: masked.clone(),
        ..Record::default()
    };
    gather(sources).into_iter().map(record).collect()
}

type Visit<'v, 'r> = &'v mut dyn FnMut(&'r str, &'r Datum, u64);

/// Results go by the name of what returned them, as the answers of fakes do.
fn walk_record<'r>(record: &'r Record, visit: Visit<'_, 'r>) -> Summary {
    let mut whole = Tally::new(&(&record.package, &record.function));
    whole.weight +=
        size_of::<Record>() + record.trace.iter().map(|it| VALUE_WEIGHT + it.function.len()).sum::<usize>();
    if record.package == http::PACKAGE {
        // The method, the path and the status suit no other place.
        for (name, part) in record.arguments.iter().flat_map(|it| crate::document::entries(&it.value)) {
            whole.add(walk(if name == "json" { "request" } else { "" }, part, visit));
        }
        return whole.finish();
    }
    let last = |name: &'r str| name.rsplit('.').next().unwrap_or(name);
    let mut add = |name, datum| whole.add(walk(name, datum, visit));
    record.receiver.iter().for_each(|datum| add("receiver", datum));
    record.arguments.iter().for_each(|argument| add(&argument.name, &argument.value));
    record.globals.iter().for_each(|(name, datum)| add(last(name), datum));
    record.results.iter().for_each(|datum| add(last(&record.function), datum));
    record.thrown.iter().for_each(|datum| add("", datum));
    for call in &record.calls {
        call.arguments.iter().chain(&call.thrown).for_each(|datum| add("", datum));
        let name = if call.method.is_empty() { &call.dependency } else { &call.method };
        call.results.iter().for_each(|datum| add(name, datum));
    }
    whole.weight += record.calls.len() * 4 * VALUE_WEIGHT;
    whole.finish()
}

fn walk<'r>(name: &'r str, datum: &'r Datum, visit: Visit<'_, 'r>) -> Summary {
    let mut whole = Tally::new(&std::mem::discriminant(datum));
    match datum {
        Datum::Null => {}
        Datum::Bool(value) => value.hash(&mut whole.hasher),
        Datum::Int(value) => value.hash(&mut whole.hasher),
        Datum::Unsigned(value) => value.hash(&mut whole.hasher),
        Datum::Float(value) => value.to_bits().hash(&mut whole.hasher),
        Datum::Text(text) => whole.add_text(text),
        Datum::List(items) => items.iter().for_each(|item| whole.add(walk(name, item, visit))),
        Datum::Object(fields) => {
            whole.weight += fields.len().div_ceil(NODE_ENTRIES) * NODE_WEIGHT;
            for (key, value) in fields {
                whole.add_text(key);
                whole.add(walk(if is_name(key) { key } else { name }, value, visit));
            }
        }
        Datum::Tagged(tagged) => walk_tagged(name, tagged, &mut whole, visit),
    }
    let is_worth_keeping = match datum {
        Datum::Object(fields) => !fields.is_empty(),
        Datum::Text(text) => !text.is_empty() && !name.is_empty(),
        Datum::Int(_) | Datum::Unsigned(_) | Datum::Float(_) => !name.is_empty(),
        _ => false,
    };
    let summary = whole.finish();
    if is_worth_keeping && summary.parts <= MOST_PARTS {
        visit(name, datum, summary.digest);
    }
    summary
}

fn walk_tagged<'r>(name: &'r str, tagged: &'r Tagged, whole: &mut Tally, visit: Visit<'_, 'r>) {
    std::mem::discriminant(tagged).hash(&mut whole.hasher);
    whole.weight += size_of::<Tagged>();
    match tagged {
        Tagged::Bytes { base64: text } | Tagged::Global { name: text } => whole.add_text(text),
        Tagged::Map { entries } => entries.iter().for_each(|(key, value)| {
            whole.add(walk("", key, visit));
            whole.add(walk(name, value, visit));
        }),
        Tagged::Pointer { to } => whole.add(walk(name, to, visit)),
        Tagged::Typed { r#type, value } => {
            whole.add_text(r#type);
            whole.add(walk(name, value, visit));
        }
        Tagged::Error { message, is, cause } => {
            whole.add_text(message);
            is.iter().chain(cause).for_each(|datum| whole.add(walk("", datum, visit)));
        }
        Tagged::Context { state } => (*state as u8).hash(&mut whole.hasher),
        Tagged::Dependency { id } => {
            whole.add_text(id);
            whole.parts += MOST_PARTS;
        }
        Tagged::Same { .. } | Tagged::Omitted => whole.parts += MOST_PARTS,
    }
}

/// Whether a key is more likely a field's name than data, such as an id.
fn is_name(key: &str) -> bool {
    let digits = key.bytes().filter(u8::is_ascii_digit).count();
    key.len() <= 48 && digits < key.len().min(3) && !key.contains([' ', '@', '/', ':'])
}

struct Tally {
    hasher: FxHasher,
    weight: usize,
    parts: usize,
}

impl Tally {
    fn new(start: &impl Hash) -> Self {
        let mut hasher = FxHasher::with_seed(1);
        start.hash(&mut hasher);
        Self { hasher, weight: VALUE_WEIGHT, parts: 1 }
    }

    fn add(&mut self, part: Summary) {
        self.hasher.write_u64(part.digest);
        self.weight += part.weight;
        self.parts += part.parts;
    }

    fn add_text(&mut self, text: &str) {
        text.hash(&mut self.hasher);
        self.weight += text.len();
        self.parts += if text.len() > LONGEST_TEXT { MOST_PARTS } else { 0 };
    }

    fn finish(self) -> Summary {
        Summary { digest: self.hasher.finish(), weight: self.weight, parts: self.parts }
    }
}

//! Cases written as JSON, read by the types of their places.
//!
//! A call is `["Cart.Add", arguments…]`. An object with one key that starts with `$` is a special value.

use api::{CallableId, Case, Catalog, ContextState, Fake, Invocation, Value};
use ir::{GlobalId, Kind, Program, TypeId};
use serde_json::Value as Json;

pub struct Notation<'a> {
    pub program: &'a Program,
    pub catalog: &'a Catalog,
}

fn items(json: &Json) -> &[Json] {
    json.as_array().unwrap_or_else(|| panic!("{json} is no list"))
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_else(|| panic!("{json} is no string"))
}

impl Notation<'_> {
    /// A call, which an object of globals may come before.
    pub fn case(&self, json: &Json) -> Case {
        let globals = json[0].as_object();
        let call = self.invocation(&items(json)[usize::from(globals.is_some())..], 0);
        let mut case = Case::new(call.callable, call.args);
        for (name, value) in globals.into_iter().flatten() {
            let global = self.global(name);
            case.globals.insert(global, self.value(value, self.program[global].ty));
        }
        case.number_fakes();
        case
    }

    fn invocation(&self, call: &[Json], skipped: usize) -> Invocation {
        let callable = self.callable(text(&call[0]));
        let params = &self.catalog[callable].params[skipped..];
        assert_eq!(params.len(), call.len() - 1, "the arguments of {}", call[0]);
        let args = params.iter().zip(&call[1..]).map(|(param, json)| self.value(json, param.ty));
        Invocation { callable, args: args.collect() }
    }

    fn callable(&self, name: &str) -> CallableId {
        let is_it = |id: &CallableId| {
            let callable = &self.catalog[*id];
            callable.function.map_or(&callable.name, |function| &self.program[function].name) == name
                || format!("{}.{}", callable.package, callable.name) == name
        };
        self.catalog.callable_ids().find(is_it).unwrap_or_else(|| panic!("nothing is called {name}"))
    }

    fn global(&self, name: &str) -> GlobalId {
        *self.catalog.variables.keys().find(|id| self.program[**id].name == name).expect(name)
    }

    fn value(&self, json: &Json, ty: TypeId) -> Value {
        let types = &self.program.types;
        let special = json.as_object().and_then(|it| it.iter().find(|(key, _)| key.starts_with('$')));
        if let Some((key, content)) = special {
            return self.special(key, content, ty);
        }
        match (json, types.kind(ty)) {
            (Json::Null, _) => Value::Zero,
            (_, Kind::Pointer(element)) => Value::Pointer(Box::new(self.value(json, *element))),
            (Json::Bool(value), _) => Value::Bool(*value),
            (Json::Number(number), Kind::Float { .. }) => Value::float(number.as_f64().unwrap()),
            (Json::Number(number), _) => Value::Int(number.as_i128().unwrap()),
            (Json::String(number), Kind::Float { .. }) => Value::float(number.parse().unwrap()),
            (Json::String(time), Kind::Time) => {
                let pieces = jiff::fmt::temporal::Pieces::parse(time).unwrap();
                let instant: jiff::Timestamp = time.parse().unwrap();
                let (seconds, nanos) = (instant.as_second(), instant.subsec_nanosecond() as u32);
                Value::Time { seconds, nanos, offset: pieces.to_numeric_offset().unwrap().seconds() }
            }
            (Json::String(text), _) => Value::text(text),
            (Json::Array(all), _) => {
                Value::List(all.iter().map(|item| self.value(item, types.element(ty).unwrap())).collect())
            }
            (Json::Object(all), Kind::Map(_, element)) => {
                Value::Map(all.iter().map(|(key, it)| (Value::text(key), self.value(it, *element))).collect())
            }
            (Json::Object(all), _) => {
                let field = |(name, json): (&String, _)| {
                    let index = types.fields(ty).iter().position(|field| field.name == *name).expect(name);
                    (index as u32, self.value(json, types.fields(ty)[index].ty))
                };
                Value::Struct(all.iter().map(field).collect())
            }
        }
    }

    fn special(&self, key: &str, content: &Json, ty: TypeId) -> Value {
        let types = &self.program.types;
        match key {
            "$global" => Value::Global(self.global(text(content))),
            "$same" => Value::SameAs(content.as_u64().unwrap() as usize),
            "$bytes" => Value::Text(items(content).iter().map(|it| it.as_u64().unwrap() as u8).collect()),
            "$call" => Value::Call(self.invocation(items(content), 0)),
            "$error" => Value::error(text(content)),
            "$wrap" => Value::Error {
                message: Some(text(&content[0]).into()),
                cause: Some(Box::new(self.value(&content[1], ty))),
            },
            "$box" => {
                let held = types.find(text(&content[0])).unwrap_or_else(|| panic!("no type {}", content[0]));
                Value::Boxed(held, Box::new(self.value(&content[1], held)))
            }
            "$then" => {
                let calls = items(content)[1..].iter().map(|call| self.invocation(items(call), 1));
                Value::Prepared(Box::new(self.value(&content[0], ty)), calls.collect())
            }
            "$context" => Value::Context(match text(content) {
                "cancelled" => ContextState::Cancelled,
                "expired" => ContextState::Expired,
                _ => ContextState::Live,
            }),
            "$file" => Value::TempFile {
                name: text(&content[0]).into(),
                content: content[1].as_str().map(Vec::from),
            },
            "$open" | "$closed" => Value::Channel {
                items: items(content).iter().map(|it| self.value(it, types.element(ty).unwrap())).collect(),
                closed: key == "$closed",
            },
            "$fake" => {
                let answers = content.as_object().unwrap().iter().map(|(method, answers)| {
                    let results = &types.seam_signature(ty, method).expect(method).results;
                    let answer =
                        |json| items(json).iter().zip(results).map(|(it, ty)| self.value(it, *ty)).collect();
                    (method.clone(), items(answers).iter().map(answer).collect())
                });
                Value::Fake(Fake { id: 0, answers: answers.collect() })
            }
            _ => panic!("no special value {key}"),
        }
    }
}

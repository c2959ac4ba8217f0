//! Cases as JSON.
//!
//! A call is `{"Cart.add": [arguments]}`, or `{"Cart(": […]}` for a constructor; the key may go on with the
//! simple names of the parameters' types. Beside it, `then` lists calls on its result and `with` sets statics.

use api::{Case, Catalog, Fake, Invocation, Value};
use ir::{GlobalId, Kind, TypeId};
use pathsmith_lang_java::catalog::Member;
use pathsmith_lang_java::source::Sources;
use serde_json::Value as Json;

pub struct Notation<'a> {
    pub sources: &'a Sources,
    pub catalog: &'a Catalog,
}

fn list(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

fn entries(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

impl Notation<'_> {
    pub fn case(&self, json: &Json) -> Case {
        let call = self.call(json, 0);
        let mut case = Case::new(call.callable, call.args);
        let globals = &self.sources.program.globals;
        for (name, value) in entries(&json["with"]) {
            let index = globals.iter().position(|global| global.name == *name).expect(name);
            case.globals.insert(GlobalId(index as u32), self.value(value, globals[index].ty));
        }
        case.number_fakes();
        case
    }

    fn label(&self, member: Member) -> String {
        let classes = &self.sources.classes;
        match member {
            Member::Assign(id) => {
                format!("{}.{}", classes[classes[id].owner].simple_name(), classes[id].name)
            }
            Member::Call(id) => {
                let method = &classes[id];
                let types: Vec<_> =
                    method.params.iter().filter_map(|it| it.typed.erased.rsplit('.').next()).collect();
                let name = if method.is_constructor() { String::new() } else { format!(".{}", method.name) };
                format!("{}{name}({})", classes[method.owner].simple_name(), types.join(","))
            }
            Member::Serialize(class) => format!("{}.serializedCopy", classes[class].name),
        }
    }

    fn call(&self, json: &Json, skipped: usize) -> Invocation {
        let (label, args) = entries(json).find(|(key, _)| key.starts_with(char::is_uppercase)).unwrap();
        let is_meant = |id: &_| self.label(self.sources.member(self.catalog.package, *id)).starts_with(label);
        let callable = self.catalog.callable_ids().find(is_meant).expect(label);
        let params = self.catalog[callable].params.iter().skip(skipped);
        Invocation {
            callable,
            args: list(args).zip(params).map(|(arg, param)| self.value(arg, param.ty)).collect(),
        }
    }

    fn value(&self, json: &Json, ty: TypeId) -> Value {
        let types = &self.sources.program.types;
        if json.is_null() {
            return Value::Zero;
        } else if let Some(index) = json["same"].as_u64() {
            return Value::SameAs(index as usize);
        } else if let Some(key) = json["as"].as_str() {
            let held = types.find(key).expect(key);
            return Value::Boxed(held, Box::new(self.value(&json["is"], held)));
        } else if json["mock"].is_object() {
            return self.fake(&json["mock"], ty);
        } else if entries(json).any(|(key, _)| key.starts_with(char::is_uppercase)) {
            let made = Value::Call(self.call(json, 0));
            let calls: Vec<_> = list(&json["then"]).map(|call| self.call(call, 1)).collect();
            return if calls.is_empty() { made } else { Value::Prepared(Box::new(made), calls) };
        }
        match types.kind(ty) {
            Kind::Pointer(inner) => Value::Pointer(Box::new(self.value(json, *inner))),
            Kind::Bool => Value::Bool(json.as_bool().unwrap()),
            Kind::Int { .. } => Value::Int(json.as_i64().unwrap().into()),
            Kind::Float { .. } => Value::float(json.as_f64().unwrap()),
            Kind::Text => Value::text(json.as_str().unwrap()),
            Kind::Time => Value::Time { seconds: json["at"].as_i64().unwrap(), nanos: 0, offset: 0 },
            Kind::Slice(element) => Value::List(list(json).map(|item| self.value(item, *element)).collect()),
            Kind::Map(key, value) => Value::Map(
                list(&json["map"]).map(|it| (self.value(&it[0], *key), self.value(&it[1], *value))).collect(),
            ),
            Kind::Struct(fields) => {
                let field = |(index, value): (&String, &Json)| {
                    let index: u32 = index.parse().unwrap();
                    (index, self.value(value, fields[index as usize].ty))
                };
                Value::Struct(entries(json).map(field).collect())
            }
            kind => panic!("{json} is no {kind:?}"),
        }
    }

    fn fake(&self, json: &Json, ty: TypeId) -> Value {
        let script = |(method, answers): (&String, &Json)| {
            let signature = self.sources.program.types.seam_signature(ty, method).expect(method);
            let answer = |answer| {
                list(answer).zip(signature.answer()).map(|(value, ty)| self.value(value, ty)).collect()
            };
            (method.clone(), list(answers).map(answer).collect())
        };
        Value::Fake(Fake { id: 0, answers: entries(json).map(script).collect() })
    }
}

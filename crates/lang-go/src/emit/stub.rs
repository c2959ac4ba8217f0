//! The types that stand in for interfaces, and the records that stubs keep of their calls.

use std::collections::{BTreeMap, BTreeSet};

use api::{Scope, Test, Value};
use ir::{Kind, Method, Role, Signature, TypeId};

use super::declared::starts_goroutines;
use super::layout::{block, function};
use super::names::{Names, capitalised, joined, noun};
use super::package::Package;
use crate::http::{Snippet, gin, is_sender};

/// With more unused methods than this, a stub embeds its interface in their place.
const SPARE_METHODS: usize = 2;

pub(super) struct Stub {
    pub name: String,
    /// Those that a test scripts or calls.
    pub methods: Vec<StubMethod>,
}

pub(super) struct StubMethod {
    pub name: String,
    /// Then what it writes through a pointer, if it does.
    pub results: Vec<TypeId>,
    pub script: Script,
    /// The field that holds the record.
    pub record: Option<(String, Record)>,
}

/// Where a method finds its answers.
pub(super) enum Script {
    /// A field for each result that is not always zero.
    Fixed(Vec<Option<String>>),
    /// A slice with an answer for each call. Several results make a struct, with these fields.
    Queue { field: String, item: String, parts: Vec<String> },
}

/// What is kept of each call: the one argument, a struct of several, or just a count.
#[derive(Clone)]
pub(super) struct Record {
    pub args: Vec<RecordedArg>,
    /// The type of the whole record.
    pub spelled: String,
    /// The parameter, if what is kept are the parts of the request that it is.
    request: Option<String>,
}

#[derive(Clone)]
pub(super) struct RecordedArg {
    pub index: usize,
    pub name: String,
    /// Bytes are kept as a string, since callers reuse their buffers.
    pub ty: TypeId,
}

/// How the tests use one interface.
#[derive(Default)]
struct Usage<'a> {
    answers: BTreeMap<&'a str, Vec<&'a [Vec<Value>]>>,
    called: BTreeSet<&'a str>,
    is_concurrent: bool,
    needs_every_method: bool,
}

/// The answers without the repeats at their end, which the last one implies.
pub(super) fn distinct(answers: &[Vec<Value>]) -> &[Vec<Value>] {
    let repeats = answers.windows(2).rev().take_while(|pair| pair[0] == pair[1]).count();
    &answers[..answers.len() - repeats]
}

impl Record {
    /// `None` for a question without arguments, such as `Now`: how often it is asked is no behaviour.
    pub fn design(
        package: &Package,
        stem: &str,
        signature: &Signature,
        names: &[String],
        output: Option<usize>,
    ) -> Option<Self> {
        let types = package.types;
        // Such as the options of an RPC.
        let is_option = |ty: &TypeId| match types.kind(*ty) {
            Kind::Interface => !types[*ty].methods.is_empty() && types[*ty].role.is_none(),
            kind => matches!(kind, Kind::Function(_)),
        };
        let is_data = |ty: TypeId| match types.kind(ty) {
            _ if types[ty].key == gin::CONTEXT => false,
            Kind::Slice(item) if signature.variadic && is_option(item) => false,
            Kind::Interface => types[ty].methods.is_empty() || types[ty].role == Some(Role::Error),
            Kind::Function(_) | Kind::Channel { .. } | Kind::Opaque => false,
            _ => !package.holds_lock(ty),
        };
        let kept = |ty: TypeId| types.find("string").filter(|_| types.is_bytes(ty)).unwrap_or(ty);
        let args: Vec<_> = (signature.params.iter().enumerate())
            .filter(|(index, ty)| is_data(**ty) && Some(*index) != output)
            .map(|(index, ty)| RecordedArg { index, name: names[index].clone(), ty: kept(*ty) })
            .collect();
        let spelled = match &args[..] {
            [] if signature.results.iter().any(|ty| types[*ty].role != Some(Role::Error)) => return None,
            [] => "int".to_owned(),
            [only] => format!("[]{}", package.type_name(only.ty)),
            _ => {
                let fields: Vec<_> = args.iter().map(|it| (it.name.clone(), it.ty)).collect();
                format!("[]{}", declare_struct(package, &joined(stem, "call"), &fields))
            }
        };
        Some(Self { args, spelled, request: None })
    }

    fn of_request(package: &Package, param: &str) -> Option<Self> {
        let arg = |(index, (name, key)): (usize, (&str, &str))| {
            Some(RecordedArg { index, name: name.to_owned(), ty: package.types.find(key)? })
        };
        let args = Snippet::SENT_FIELDS.into_iter().enumerate().map(arg).collect::<Option<_>>()?;
        Some(Self {
            args,
            spelled: format!("[]{}", package.snippet(Snippet::Sent)),
            request: Some(param.to_owned()),
        })
    }

    /// The statement that adds a call to `target`.
    pub fn statement(&self, package: &Package, signature: &Signature, target: &str) -> String {
        if let Some(request) = &self.request {
            return format!("{target} = append({target}, {}Of({request}))", &self.spelled[2..]);
        }
        let value = |arg: &RecordedArg| match signature.params[arg.index] == arg.ty {
            true => arg.name.clone(),
            false => package.converted(arg.ty, &arg.name),
        };
        let values = self.args.iter().map(value).collect::<Vec<_>>().join(", ");
        match self.args.len() {
            0 => format!("{target}++"),
            1 => format!("{target} = append({target}, {values})"),
            _ => format!("{target} = append({target}, {}{{{values}}})", &self.spelled[2..]),
        }
    }

    /// The parameters' names, blank for those that are not kept; none at all if none is.
    pub fn parameter_names(record: Option<&Self>, count: usize) -> Vec<String> {
        if let Some(request) = record.and_then(|record| record.request.clone()) {
            return vec![request];
        }
        let args = record.map_or(&[][..], |record| &record.args);
        let name = |index| args.iter().find(|arg| arg.index == index).map_or("_", |arg| &arg.name).to_owned();
        if args.is_empty() { Vec::new() } else { (0..count).map(name).collect() }
    }
}

fn declare_struct(package: &Package, name: &str, fields: &[(String, TypeId)]) -> String {
    let lines: Vec<_> =
        fields.iter().map(|(name, ty)| format!("{name} {}", package.type_name(*ty))).collect();
    package
        .declare(&format!("{name} {lines:?}"), &[name], |name| block(&format!("type {name} struct"), &lines))
}

impl Stub {
    pub fn design_all(package: &Package, tests: &[&Test], wary: &[&Test]) -> BTreeMap<TypeId, Self> {
        let scope = Scope { program: package.program, catalog: package.catalog };
        let mut usages = BTreeMap::<TypeId, Usage>::new();
        for test in tests.iter().filter(|test| test.case.contains(|it| matches!(it, Value::Fake(_)))) {
            let is_concurrent = starts_goroutines(package, test.case.callable);
            for slot in scope.slots(&test.case) {
                let (Value::Fake(fake), Kind::Interface) =
                    (test.case.at(&slot.place), package.types.kind(slot.ty))
                else {
                    continue;
                };
                let usage = usages.entry(slot.ty).or_default();
                usage.is_concurrent |= is_concurrent;
                usage.needs_every_method |= wary.iter().any(|it| std::ptr::eq(*it, *test));
                for (method, answers) in &fake.answers {
                    usage.answers.entry(method).or_default().push(distinct(answers));
                }
                let calls = test.expected.effects.iter().flat_map(|effects| &effects.calls);
                usage
                    .called
                    .extend(calls.filter(|call| call.fake == fake.id).map(|call| call.method.as_str()));
            }
        }
        usages.iter().map(|(ty, usage)| (*ty, Designer::new(package, *ty, usage).design())).collect()
    }
}

struct Designer<'a> {
    package: &'a Package<'a>,
    ty: TypeId,
    usage: &'a Usage<'a>,
    members: Names,
    script_fields: Vec<String>,
    record_fields: Vec<String>,
}

impl<'a> Designer<'a> {
    fn new(package: &'a Package<'a>, ty: TypeId, usage: &'a Usage<'a>) -> Self {
        let interface = &package.types[ty];
        let names =
            interface.methods.iter().map(|it| &it.name).chain(interface.name.iter().map(|it| &it.name));
        let members = Names::new(names.map(String::as_str).chain(["mu"]));
        Self { package, ty, usage, members, script_fields: Vec::new(), record_fields: Vec::new() }
    }

    fn design(mut self) -> Stub {
        let (package, interface) = (self.package, &self.package.types[self.ty]);
        let is_used = |method: &&Method| {
            self.usage.called.contains(&*method.name) || self.usage.answers.contains_key(&*method.name)
        };
        let (used, mut spare): (Vec<_>, Vec<_>) = interface.methods.iter().partition(is_used);
        let mut head = Vec::new();
        if spare.len() > SPARE_METHODS
            && interface.name.is_some()
            && package.can_name(self.ty)
            && !self.usage.needs_every_method
        {
            head.push(package.type_name(self.ty));
            spare.clear();
        }
        if self.usage.is_concurrent {
            head.push(format!("mu {}.Mutex", package.standard("sync")));
        }
        let (methods, mut bodies): (Vec<_>, Vec<_>) =
            used.into_iter().filter_map(|it| self.method(it)).unzip();
        for method in spare {
            let Some(signature) = package.types.signature(method.signature) else { continue };
            let zeros = returning(signature.results.iter().map(|ty| package.zero(*ty)).collect());
            bodies.push((method.name.clone() + &package.signature(signature, &[]), Vec::from_iter(zeros)));
        }
        let sections = [head, self.script_fields, self.record_fields].into_iter().filter(|it| !it.is_empty());
        let fields = sections.map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n");
        let stem = interface.name.as_ref().map_or(&interface.methods[0].name, |name| &name.name);
        let candidates = ["stub", "fake", "test"].map(|prefix| joined(prefix, stem));
        let candidates = candidates.each_ref().map(String::as_str);
        let name = package.declare(&format!("stub {}", interface.key), &candidates, |name| {
            let mut code = match fields.is_empty() {
                true => format!("type {name} struct{{}}"),
                false => format!("type {name} struct {{\n{fields}\n}}"),
            };
            for (head, lines) in &bodies {
                code += &format!("\n\n{}", function(&format!("func (s *{name}) {head}"), lines));
            }
            code
        });
        Stub { name, methods }
    }

    /// A method, with its head and its body.
    fn method(&mut self, method: &Method) -> Option<(StubMethod, (String, Vec<String>))> {
        let package = self.package;
        let signature = package.types.signature(method.signature)?;
        let mut locals = Names::new(["s", "answer"]);
        let names: Vec<_> = (signature.params.iter().enumerate())
            .map(|(index, ty)| {
                let declared = method.param_names.get(index).map_or("", String::as_str);
                locals
                    .claim_unless(&[declared, &noun(package.types, *ty), "arg"], |it| package.is_visible(it))
            })
            .collect();
        let (mut lines, output) = (Vec::new(), package.program.output(self.ty, &method.name));
        let record = (self.usage.called.contains(&*method.name))
            .then(|| match is_sender(package.types, method) {
                true => Record::of_request(package, &names[0]),
                false => Record::design(package, &method.name, signature, &names, output.map(|it| it.param)),
            })
            .flatten()
            .map(|record| (self.members.claim(&[&joined(&method.name, "calls")]), record));
        if let Some((field, record)) = &record {
            self.record_fields.push(format!("{field} {}", record.spelled));
            lines.push(record.statement(package, signature, &format!("s.{field}")));
        }
        let answers = self.usage.answers.get(&*method.name).map_or(&[][..], Vec::as_slice);
        let results = package.program.answer(self.ty, &method.name);
        let (script, mut returned) = match answers.iter().any(|answers| answers.len() > 1) {
            true => self.queue(&method.name, &results, output.is_some(), &mut lines),
            false => self.fixed(&method.name, &results, output.is_some(), answers),
        };
        let written = output.and_then(|output| Some((output, returned.pop().filter(|code| code != "nil")?)));
        if let Some((output, value)) = &written {
            let fill = package.fill_helper(matches!(package.types.kind(output.ty), Kind::Slice(_)));
            lines.push(format!("{fill}({}, {value})", names[output.param]));
        }
        lines.extend(returning(returned));
        if self.usage.is_concurrent && (record.is_some() || matches!(script, Script::Queue { .. })) {
            lines.insert(0, "s.mu.Lock()\ndefer s.mu.Unlock()".to_owned());
        }
        let mut used = Record::parameter_names(record.as_ref().map(|it| &it.1), names.len());
        if let Some((output, _)) = written {
            used.resize(names.len(), "_".to_owned());
            used[output.param].clone_from(&names[output.param]);
        }
        let head = method.name.clone() + &package.signature(signature, &used);
        let method = StubMethod { name: method.name.clone(), results, script, record };
        Some((method, (head, lines)))
    }

    /// Also gives the code for each value of the answer.
    fn fixed(
        &mut self,
        method: &str,
        results: &[TypeId],
        has_output: bool,
        answers: &[&[Vec<Value>]],
    ) -> (Script, Vec<String>) {
        let package = self.package;
        let mut fields = Vec::new();
        let mut returned = Vec::new();
        for (index, ty) in results.iter().enumerate() {
            let mut given = answers.iter().filter_map(|answers| answers.first()?.get(index));
            let field = given.any(|value| !package.is_zero(value, *ty)).then(|| {
                let noun = noun(package.types, *ty);
                let by_noun = joined(method, &noun);
                let is_named =
                    |ty: TypeId| package.types[ty].name.as_ref().is_some_and(|it| !it.package.is_empty());
                let element = package
                    .types
                    .element(*ty)
                    .filter(|_| matches!(package.types.kind(*ty), Kind::Pointer(_)));
                let element = element.unwrap_or(*ty);
                match package.types.kind(element) {
                    _ if has_output && index + 1 == results.len() => {
                        self.members.claim(&[&joined(method, "output")])
                    }
                    _ if index > 0 || noun == "err" => self.members.claim(&[&by_noun]),
                    Kind::Struct(_) | Kind::Interface if is_named(element) => {
                        self.members.claim(&[&noun, &by_noun])
                    }
                    _ if results.len() == 1 => {
                        self.members.claim(&[&joined("", method), &joined(method, "result")])
                    }
                    _ => self.members.claim(&[&joined(method, "result")]),
                }
            });
            self.script_fields
                .extend(field.iter().map(|field| format!("{field} {}", package.type_name(*ty))));
            returned.push(field.as_ref().map_or_else(|| package.zero(*ty), |field| format!("s.{field}")));
            fields.push(field);
        }
        (Script::Fixed(fields), returned)
    }

    fn queue(
        &mut self,
        method: &str,
        results: &[TypeId],
        has_output: bool,
        lines: &mut Vec<String>,
    ) -> (Script, Vec<String>) {
        let package = self.package;
        let field = self.members.claim(&[&joined(method, "answers")]);
        let (item, parts, returned) = if let [only] = results {
            (package.type_name(*only), Vec::new(), vec!["answer".to_owned()])
        } else {
            let mut names = Names::default();
            let parts: Vec<_> = (results.iter().enumerate())
                .map(|(index, ty)| match index {
                    _ if has_output && index + 1 == results.len() => names.claim(&["output"]),
                    0 => names.claim(&["result"]),
                    _ => names.claim(&[&noun(package.types, *ty)]),
                })
                .collect();
            let fields: Vec<_> = parts.iter().cloned().zip(results.iter().copied()).collect();
            let returned: Vec<_> = parts.iter().map(|part| format!("answer.{part}")).collect();
            (declare_struct(package, &joined(&capitalised(method), "answer"), &fields), parts, returned)
        };
        self.script_fields.push(format!("{field} []{item} // the last one repeats"));
        lines.push(format!(
            "var answer {item}
            if len(s.{field}) > 0 {{
                answer = s.{field}[0]
            }}
            if len(s.{field}) > 1 {{
                s.{field} = s.{field}[1:]
            }}"
        ));
        (Script::Queue { field, item, parts }, returned)
    }
}

/// A return statement, if there is something to return.
pub(super) fn returning(values: Vec<String>) -> Option<String> {
    (!values.is_empty()).then(|| format!("return {}", values.join(", ")))
}

//! Meets the compiler's objections to a test after a signature has changed.

mod types;

use api::upkeep::{Edit, Objection, Repair, StaleCall};
use api::{Callees, TestFile};
use driver::listed_types;
use ir::{FunctionKind, PackageId};
use tree_sitter::Node;

use self::types::{Class, Spelled};
use super::members::{arguments, tables};
use crate::source::Sources;
use crate::syntax::{identifiers, quote};
use crate::text::{Text, ancestors, children, line_of, nodes};

struct Repairer<'t> {
    sources: &'t Sources,
    package: PackageId,
    text: &'t Text<'t>,
    objection: &'t Objection,
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    let rest = text.split_once(start)?.1;
    Some(rest.split_once(end).map_or(rest, |(inside, _)| inside))
}

/// The types in the first brackets, and what follows those.
fn bracketed(text: &str) -> Option<(Vec<&str>, &str)> {
    let (rest, mut depth) = (text.split_once('(')?.1, 1);
    let end = rest.find(|it| {
        depth += i32::from(it == '(') - i32::from(it == ')');
        depth == 0
    })?;
    Some((listed_types(&rest[..end]), &rest[end + 1..]))
}

pub(super) fn repair(
    sources: &Sources,
    package: PackageId,
    files: &[TestFile],
    objection: &Objection,
) -> Option<Repair> {
    let (message, file) = (&*objection.message, files.iter().find(|file| file.path == objection.path)?);
    if let Some((before, _)) = message.split_once(" does not implement ") {
        let stub = before.rsplit([' ', '*']).next()?;
        return files.iter().find_map(|file| {
            let text = Text::parse(&file.text).ok()?;
            let repair = Repairer { sources, package, text: &text, objection }.stub(stub)?;
            Some(Repair { path: file.path.clone(), ..repair })
        });
    }
    let text = Text::parse(&file.text).ok()?;
    let repairer = Repairer { sources, package, text: &text, objection };
    match message {
        _ if message.contains(" arguments in call to ") => {
            repairer.call(between(message, " in call to ", ";")?)
        }
        _ if message.contains(" value in argument to ") => repairer.argument(),
        _ if message.starts_with("assignment mismatch") => repairer.results(),
        _ if message.contains("(mismatched types ") => repairer.comparison(),
        _ if message.contains("declared and not used") => repairer.unused(),
        _ => None,
    }
}

impl<'t> Repairer<'t> {
    fn done(&self, summary: String, edits: Vec<Edit>, types: &[&str]) -> Option<Repair> {
        let imports = types.iter().filter_map(|ty| self.spelled(ty).import()).collect();
        Some(Repair { path: self.objection.path.clone(), summary, edits, call: None, imports })
    }

    fn spelled(&self, ty: &'t str) -> Spelled<'t> {
        Spelled::new(self.sources, self.package, ty)
    }

    fn on_line(&self, kind: &'static str) -> impl Iterator<Item = Node<'t>> {
        let line = self.objection.line;
        self.text.all(kind).filter(move |it| (line_of(*it)..=it.end_position().row + 1).contains(&line))
    }

    fn callee(&self, call: Node) -> &'t str {
        let function = self.text.field(call, "function");
        function.rsplit('.').next().and_then(|name| name.split('[').next()).unwrap_or(function)
    }

    /// The type of the column that an expression reads.
    fn column(&self, value: Node<'t>) -> Option<Node<'t>> {
        let function = ancestors(value).find(|node| node.kind() == "function_declaration")?;
        let table = tables(function).into_iter().find(|table| table.frame.contains(&value.start_byte()))?;
        table.type_of(self.text, value)
    }

    /// The name and type of each parameter of the function that a call is likeliest to mean.
    fn parameters(&self, call: Node, count: usize) -> Option<Vec<(String, String)>> {
        let (program, name) = (&self.sources.program, self.callee(call));
        let (callees, function) = (Callees::new(program), ancestors(call).last()?);
        let declared = |id: ir::FunctionId| {
            let own = program[id].params.iter().skip(usize::from(program[id].kind == FunctionKind::Method));
            let locals = own.map(|local| &program[id].locals[local.index()]);
            let spelled = |ty| types::short(self.sources, self.package, ty);
            locals.map(|it| (it.name.clone().unwrap_or_default(), spelled(it.ty))).collect::<Vec<_>>()
        };
        let named =
            program.function_ids().filter(|id| callees.name(*id) == name && declared(*id).len() == count);
        let is_mentioned =
            |id: &ir::FunctionId| self.text.of(function).contains(&program[*id].name.replace('.', "_"));
        named.max_by_key(|id| (program.package_of(*id) == self.package, is_mentioned(id))).map(declared)
    }

    /// Each argument's type is empty where it is not known.
    fn stale_call(&self, call: Node<'t>, have: &[&str], parameters: &[(String, String)]) -> Option<Repair> {
        let wanted: Vec<Spelled> =
            parameters.iter().map(|(_, ty)| Spelled::new(self.sources, self.package, ty)).collect();
        let fits = |(at, ty): (usize, &&str)| -> Vec<bool> {
            let own = Spelled::new(self.sources, self.package, ty);
            let exact: Vec<bool> = wanted.iter().map(|it| it.takes(&own)).collect();
            match exact.contains(&true) {
                _ if ty.is_empty() => (0..wanted.len()).map(|place| place == at).collect(),
                true => exact,
                false => {
                    wanted.iter().map(|it| it.class == own.class && own.class == Class::Number).collect()
                }
            }
        };
        let list = call.child_by_field_name("arguments")?;
        let given =
            arguments(call).into_iter().map(|it| it.byte_range()).zip(have.iter().enumerate().map(fits));
        let stale = StaleCall {
            inside: list.start_byte() + 1..list.end_byte() - 1,
            arguments: given.collect(),
            parameters: parameters
                .iter()
                .zip(&wanted)
                .map(|((name, _), ty)| (name.clone(), ty.values()))
                .collect(),
        };
        Some(Repair {
            path: self.objection.path.clone(),
            summary: format!("its call of {} has the arguments that this now takes", self.callee(call)),
            edits: Vec::new(),
            call: Some(stale),
            imports: wanted.iter().filter_map(Spelled::import).collect(),
        })
    }

    fn call(&self, callee: &str) -> Option<Repair> {
        let list = |side| Some(bracketed(self.objection.message.split_once(side)?.1)?.0);
        let (have, mut want) = (list("; have ")?, list("; want ")?);
        let name = callee.rsplit('.').next()?.split('[').next()?;
        let mut calls = self.on_line("call_expression");
        let call = calls.find(|it| self.callee(*it) == name && arguments(*it).len() == have.len())?;
        let names = self.parameters(call, want.len()).unwrap_or_default().into_iter().map(|(name, _)| name);
        want.retain(|ty| !ty.starts_with("..."));
        let names = names.chain(std::iter::repeat(String::new()));
        self.stale_call(call, &have, &names.zip(want.iter().map(|ty| ty.to_string())).collect::<Vec<_>>())
    }

    /// `cannot use tt.cents (variable of type int) as int64 value in argument to Fee`
    fn argument(&self) -> Option<Repair> {
        let (text, message) = (self.text, &*self.objection.message);
        let (before, callee) = message.split_once(" value in argument to ")?;
        let (given, want) = before.strip_prefix("cannot use ")?.rsplit_once(") as ")?;
        let (code, have) = given.rsplit_once(" (")?;
        let have = have.rsplit_once("type ").map_or("", |(_, ty)| ty);
        let name = callee.split([' ', ':']).next()?.rsplit('.').next()?;
        let call = self.on_line("call_expression").find(|it| self.callee(*it) == name)?;
        let (all, start) = (arguments(call), code.split(['{', '(']).next()?);
        let at = all.iter().position(|it| text.of(*it).starts_with(start))?;
        let type_of = |(place, argument): (usize, &Node<'t>)| match (argument.kind(), self.column(*argument))
        {
            (_, Some(ty)) => text.of(ty),
            ("int_literal" | "float_literal", _) => "number",
            ("interpreted_string_literal" | "raw_string_literal", _) => "string",
            ("true" | "false", _) => "bool",
            ("composite_literal", _) => text.field(*argument, "type"),
            _ if text.of(*argument).starts_with("context.") => "context.Context",
            _ if place == at => have,
            _ => "",
        };
        let types: Vec<&str> = all.iter().enumerate().map(type_of).collect();
        let moved = self.parameters(call, all.len()).and_then(|it| self.stale_call(call, &types, &it));
        let is_moved = |call: &StaleCall| {
            let mut places = call.parameters.iter().zip(&call.arguments[at].1).enumerate();
            places.any(|(place, ((name, _), fits))| place != at && *fits && api::mentions(code, name))
                || call.arguments.iter().enumerate().any(|(own, it)| it.1[at] && !it.1[own])
        };
        if let Some(repair) = moved.filter(|it| it.call.as_ref().is_some_and(is_moved)) {
            return Some(repair);
        }
        let (argument, code, class) = (all[at], text.of(all[at]), self.spelled(want).class);
        let is_akin = class == self.spelled(types[at]).class && matches!(class, Class::Number | Class::Text);
        let edit = match self.column(argument) {
            Some(ty) if is_akin => (ty.byte_range(), want.to_owned()),
            None if is_akin && !have.is_empty() => (argument.byte_range(), format!("{want}({code})")),
            _ if want.strip_prefix('*') == Some(have) => (argument.byte_range(), format!("&{code}")),
            _ if have.strip_prefix('*') == Some(want) => (
                argument.byte_range(),
                code.strip_prefix('&').map_or_else(|| format!("*{code}"), str::to_owned),
            ),
            _ => return None,
        };
        self.done(format!("it passes {want} to {name}"), vec![edit], &[want])
    }

    /// Where an error has come, or gone, as the last result.
    fn results(&self) -> Option<Repair> {
        let (text, declaration) = (self.text, self.on_line("short_var_declaration").last()?);
        let (left, call) = (
            declaration.child_by_field_name("left")?,
            declaration.child_by_field_name("right")?.named_child(0)?,
        );
        let count: usize = between(&self.objection.message, " returns ", " ")?.parse().ok()?;
        let (program, name, end) = (&self.sources.program, self.callee(call), declaration.end_byte());
        let callees = Callees::new(program);
        let fails = program.function_ids().filter(|id| callees.name(*id) == name).any(|id| {
            let results = &program[id].results;
            results.len() == count
                && results.last().is_some_and(|ty| program.types[*ty].role == Some(ir::Role::Error))
        });
        let variables = children(left);
        if !fails || variables.len() + 1 != count || variables.iter().any(|it| text.of(*it) == "err") {
            return None;
        }
        let message = quote(format!("{name}() error = %v, want nil").as_bytes());
        let check = match text.source.contains("require.") {
            true => "require.NoError(t, err)".to_owned(),
            false => format!("if err != nil {{\nt.Fatalf({message}, err)\n}}"),
        };
        let gap = if text.source[end..].starts_with("\n\n") { 1 } else { 0 };
        let edits = vec![
            (left.end_byte()..left.end_byte(), ", err".to_owned()),
            (end + gap..end + gap, format!("\n{check}")),
        ];
        self.done(format!("it checks the error that {name} now returns"), edits, &[])
    }

    /// `invalid operation: got != tt.want (mismatched types int64 and int)`
    fn comparison(&self) -> Option<Repair> {
        let (have, old) = between(&self.objection.message, "(mismatched types ", ")")?.split_once(" and ")?;
        let class = self.spelled(have).class;
        let is_akin = class == self.spelled(old).class && matches!(class, Class::Number | Class::Text);
        let mut columns =
            self.on_line("binary_expression").filter_map(|it| self.column(it.child_by_field_name("right")?));
        let ty = columns.find(|ty| self.text.of(*ty) == old).filter(|_| is_akin)?;
        self.done(
            format!("its result has the type {have}"),
            vec![(ty.byte_range(), have.to_owned())],
            &[have],
        )
    }

    fn unused(&self) -> Option<Repair> {
        let is_named = |it: &Node| {
            identifiers(&self.objection.message).any(|(_, word)| word == self.text.field(*it, "left"))
        };
        let declaration = self.on_line("short_var_declaration").filter(is_named).last()?;
        let name = self.text.field(declaration, "left");
        // A result that nothing checks would leave the test without its call.
        let is_input = !name.starts_with("got") && name != "err";
        is_input.then(|| {
            self.done(
                format!("it no longer makes {name}"),
                vec![(declaration.byte_range(), String::new())],
                &[],
            )
        })?
    }

    /// Where a stub's interface has gained a method, or a method a parameter.
    fn stub(&self, stub: &str) -> Option<Repair> {
        let (text, message) = (self.text, &*self.objection.message);
        if message.contains("(missing method ") {
            let interface = between(message, " does not implement ", " (")?;
            let declaration = text.all("type_spec").find(|it| text.field(*it, "name") == stub)?;
            let at =
                nodes(declaration).into_iter().find(|it| it.kind() == "field_declaration_list")?.start_byte()
                    + 1;
            let edits = vec![(at..at, format!("\n{interface}\n"))];
            return self.done(
                format!("it embeds {interface}, which has gained a method"),
                edits,
                &[interface],
            );
        }
        let name = between(message, "(wrong type for method ", ")")?;
        let (have, old_results) = bracketed(between(message, "; have ", "; want ")?)?;
        let (want, results) = bracketed(message.split_once("; want ")?.1)?;
        let is_method =
            |it: &Node| text.field(*it, "name") == name && api::mentions(text.field(*it, "receiver"), stub);
        let list = text.all("method_declaration").find(is_method)?.child_by_field_name("parameters")?;
        let declared = children(list).into_iter().flat_map(|parameter| {
            let names = parameter
                .children_by_field_name("name", &mut parameter.walk())
                .map(|it| text.of(it))
                .collect::<Vec<_>>();
            if names.is_empty() { vec!["_"] } else { names }
        });
        let mut old = declared.zip(have).peekable();
        let parameter =
            |ty: &&str| format!("{} {ty}", old.next_if(|(_, own)| own == ty).map_or("_", |(name, _)| name));
        let edits = vec![(
            list.byte_range(),
            format!("({})", want.iter().map(parameter).collect::<Vec<_>>().join(", ")),
        )];
        (results == old_results)
            .then(|| self.done("it has the parameters of its interface".to_owned(), edits, &want))?
    }
}

//! Inputs that are made by constructors and prepared by methods.

use api::{Callable, CallableId, Invocation, Part, Value};
use ir::Kind;

use super::{Slot, all_equal, parts};
use crate::emit::layout::{block, fits, function, mentions, operand};
use crate::emit::names::joined;
use crate::emit::scalar::Position;
use crate::emit::table::{Cell, Fit, Misfit, Table};

/// With more arguments than this differing between rows, each row makes its own calls.
const MOST_DIFFERING: usize = 2;
/// A longer argument gets a variable, to keep the call legible.
const ARGUMENT_WIDTH: usize = 36;

fn preparations(value: &Value) -> &[Invocation] {
    if let Value::Prepared(_, calls) = value { calls } else { &[] }
}

impl Table<'_> {
    pub(super) fn constructed(&mut self, values: &[&Value], id: CallableId, slot: Slot) -> Fit<String> {
        let package = self.package;
        let callable = &package.catalog[id];
        if let api::Form::Request(shape) = callable.form {
            return self.request(values, &package.program.requests[shape], slot);
        }
        if self.is_in_table() && !self.assigned.is_empty() && callable.function.is_some() {
            // The table is built before the body sets the globals, which the call may read.
            return Err(Misfit);
        }
        let mut args = Vec::new();
        for (index, param) in callable.params.iter().enumerate() {
            let values = parts(values, &Part::Arg(index));
            // The one argument of a constructor is much the same thing as what it makes, unless it is a dependency
            // or a middleware's setting.
            let is_other = package.types.signature(slot.ty).is_some()
                || package.types[param.ty].key == "*net/http.Client";
            let name = if callable.params.len() == 1 && !is_other { slot.name } else { &param.name };
            args.extend(self.argument(callable, index, &values, slot.part(param.ty, name))?);
        }
        if callable.results.len() == 1 || package.is_sketch {
            return Ok(self.call(callable, &args));
        }
        if self.row.is_some() {
            args.insert(0, "t".to_owned());
            return Ok(format!("{}({})", package.must_helper(callable).ok_or(Misfit)?, args.join(", ")));
        }
        let (name, err) = (self.slot_local(slot), self.err_name());
        self.lines.push(package.assignment(callable, &name, Some(err), &self.call(callable, &args)));
        if package.can_fail(callable) {
            self.err = Some(err.to_owned());
        }
        Ok(name)
    }

    /// The code for one parameter: nothing for a variadic one that is nil.
    pub fn argument(
        &mut self,
        callable: &Callable,
        index: usize,
        values: &[&Value],
        slot: Slot,
    ) -> Fit<Option<String>> {
        let types = self.package.types;
        let is_rest = callable.variadic && index + 1 == callable.params.len();
        if callable.is_method && index == 0 {
            return self.input(values, slot.at(Position::Inferred)).map(Some);
        }
        if !is_rest {
            let code = self.input(values, slot)?;
            // go vet would check a constant format against its arguments, which need not agree here.
            let is_format =
                self.is_print_like(callable) && index + 2 == callable.params.len() && code.contains('%');
            let has_own_type = !self.package.is_scalar(slot.ty) || types[slot.ty].key == "string";
            let is_apart = is_format || has_own_type && !fits(&code, ARGUMENT_WIDTH);
            let is_apart = is_apart && self.row.is_none() && !self.package.is_sketch;
            return Ok(Some(if is_apart { self.slot_variable(slot, code) } else { code }));
        }
        match (values[0], types.element(slot.ty)) {
            (Value::Zero, _) if all_equal(values) => Ok(None),
            (Value::List(items), Some(element))
                if all_equal(values) && !items.is_empty() && !self.is_print_like(callable) =>
            {
                let element = Slot { ty: element, is_root: false, ..slot.at(Position::Typed) };
                let items =
                    (0..items.len()).map(|index| self.input(&parts(values, &Part::Item(index)), element));
                Ok(Some(items.collect::<Fit<Vec<_>>>()?.join(", ")))
            }
            _ => Ok(Some(self.input(values, slot)? + "...")),
        }
    }

    fn is_print_like(&self, callable: &Callable) -> bool {
        let rest = callable.params.last().filter(|_| callable.variadic);
        rest.is_some_and(|param| self.package.types[param.ty].key == "[]interface{}")
    }

    pub fn call(&self, callable: &Callable, args: &[String]) -> String {
        match args.split_first().filter(|_| callable.is_method) {
            Some((receiver, args)) => {
                let variable = receiver.strip_prefix('&').filter(|code| self.is_variable(code));
                let selector = crate::syntax::selector(self.package.program, callable);
                format!("{}{selector}({})", operand(variable.unwrap_or(receiver)), args.join(", "))
            }
            None => format!("{}({})", self.package.callable(callable), args.join(", ")),
        }
    }

    /// A call as a statement. go vet wants the results of some used.
    pub fn call_statement(&self, callable: &Callable, args: &[String]) -> String {
        let is_query = callable.results.len() == 1 && matches!(&*callable.name, "String" | "Error");
        format!("{}{}", if is_query { "_ = " } else { "" }, self.call(callable, args))
    }

    pub(super) fn prepared(&mut self, values: &[&Value], slot: Slot) -> Fit<String> {
        let base = |value| if let &Value::Prepared(..) = value { value.part(&Part::Inner) } else { value };
        let bases: Vec<_> = values.iter().copied().map(base).collect();
        let code = self.input(&bases, slot.at(Position::Inferred))?;
        let variable = self.slot_variable(slot, code);
        let sequence = |value| preparations(value).iter().map(|call| call.callable).collect::<Vec<_>>();
        let arguments = |value| preparations(value).iter().flat_map(|call| &call.args).collect::<Vec<_>>();
        let differs = |index: &usize| !all_equal(values.iter().map(|value| arguments(value)[*index]));
        if all_equal(values.iter().copied().map(sequence))
            && (0..arguments(values[0]).len()).filter(differs).count() <= MOST_DIFFERING
        {
            self.prepare(values, &variable, slot)?;
        } else {
            self.setup_column(values, &variable, slot)?;
        }
        Ok(variable)
    }

    fn prepare(&mut self, values: &[&Value], variable: &str, slot: Slot) -> Fit<()> {
        for (call, invocation) in preparations(values[0]).iter().enumerate() {
            let callable = &self.package.catalog[invocation.callable];
            let mut args = vec![variable.to_owned()];
            for (arg, param) in callable.params.iter().skip(1).enumerate() {
                let values = parts(values, &Part::CallArg { call, arg });
                let slot = Slot { owner: &callable.name, ..slot.part(param.ty, &param.name) };
                args.extend(self.argument(callable, arg + 1, &values, slot)?);
            }
            self.lines.push(self.call_statement(callable, &args));
        }
        Ok(())
    }

    /// A column of functions, each of which makes its row's calls.
    fn setup_column(&mut self, values: &[&Value], variable: &str, slot: Slot) -> Fit<()> {
        let package = self.package;
        if !package.can_name(slot.ty) {
            return Err(Misfit);
        }
        let (ty, argument) = match package.types.kind(slot.ty) {
            Kind::Pointer(_) | Kind::Interface => (package.type_name(slot.ty), variable.to_owned()),
            _ => {
                (format!("*{}", package.type_name(slot.ty)), format!("&{}", variable.trim_start_matches('&')))
            }
        };
        let mut bodies = Vec::new();
        for (row, value) in values.iter().enumerate() {
            bodies.push(self.in_row(row, |table| {
                let name = table.slot_local(slot);
                table.prepare(&[value], &name, slot)?;
                Ok(name)
            })?);
        }
        let needs_t = bodies.iter().any(|(_, lines)| mentions(lines, "t"));
        let t_type = format!("*{}.T", package.standard("testing"));
        let with_t = |t: &str, rest: &str| if needs_t { format!("{t}, {rest}") } else { rest.to_owned() };
        let cell = |(name, lines): &(String, Vec<String>)| match lines.is_empty() {
            true => Cell::Empty,
            false => {
                let params = with_t(&format!("t {t_type}"), &format!("{name} {ty}"));
                Cell::Filled(function(&format!("func({params})"), lines))
            }
        };
        let cells: Vec<_> = bodies.iter().map(cell).collect();
        let is_optional = cells.contains(&Cell::Empty);
        let names = ["setup", &joined("setup", slot.name)];
        let setup = self.column(&names, format!("func({})", with_t(&t_type, &ty)), cells)?;
        let call = format!("{setup}({})", with_t("t", &argument));
        self.lines.push(if is_optional { block(&format!("if {setup} != nil"), &[call]) } else { call });
        Ok(())
    }
}

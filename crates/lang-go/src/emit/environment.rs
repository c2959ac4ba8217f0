//! Fixes what a test's call would otherwise take from its surroundings: the environment, the program's
//! arguments, and gin's mode.

use std::collections::BTreeSet;

use api::Value;
use ir::{FunctionId, Op, Setting};

use super::input::{Slot, column_name};
use super::table::{Fit, Table};
use crate::http::gin;
use crate::syntax::quote;

static UNSET: Value = Value::Zero;

impl Table<'_> {
    /// Every variable that is read is set, so that the developer's own has no say.
    pub fn set_environment(&mut self) -> Fit<()> {
        let (package, program) = (self.package, self.package.program);
        let ran: BTreeSet<_> = self.tests.iter().flat_map(|test| test.expected.functions(program)).collect();
        self.set_arguments(&ran);
        if ran.iter().any(|it| gin::calls_any(program, *it, &["New", "Default", "Mode", "IsDebugging"])) {
            let gin = package.qualified(gin::PACKAGE, "");
            self.lines.push(format!("{gin}SetMode({gin}TestMode)"));
        }
        for setting in &program.models.settings {
            let given: Vec<_> =
                self.tests.iter().map(|test| test.case.globals.get(&setting.global)).collect();
            if given.iter().any(Option::is_some) || setting.readers.iter().any(|it| ran.contains(it)) {
                let text = |value: Option<_>| {
                    value.filter(|it: &&Value| matches!(it, Value::Text(_))).unwrap_or(&UNSET)
                };
                self.set_variable(setting, &given.into_iter().map(text).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }

    /// `go test` passes flags of its own. The runner has the same one word in their place.
    fn set_arguments(&mut self, ran: &BTreeSet<FunctionId>) {
        let (package, program) = (self.package, self.package.program);
        let mut used = ran.iter().flat_map(|it| program[*it].instructions()).filter_map(|it| match it.op {
            Op::GlobalAddress(global) => Some(global),
            _ => None,
        });
        let arguments = used.find(|it| program[*it].package == "os" && program[*it].name == "Args");
        if let Some(global) = arguments.filter(|it| !self.assigned.contains(it)) {
            let name = package.global(global);
            if !package.is_sketch {
                self.lines.push(format!("defer func(old []string) {{ {name} = old }}({name})"));
            }
            self.lines.push(format!("{name} = []string{{\"test\"}}"));
            self.assigned.push(global);
        }
    }

    fn set_variable(&mut self, setting: &Setting, values: &[&Value]) -> Fit<()> {
        let (package, declared) = (self.package, &self.package.program[setting.global]);
        let value = self.input(values, Slot::new(declared.ty, &column_name(&declared.name)))?;
        let must_unset = setting.is_looked_up && values.iter().any(|it| package.is_zero(it, declared.ty));
        let name = quote(declared.name.as_bytes());
        self.lines.push(match package.has_version(17) && !must_unset {
            true => format!("t.Setenv({name}, {value})"),
            false => format!("defer {}({name}, {value})()", self.setenv_helper()),
        });
        self.assigned.push(setting.global);
        Ok(())
    }

    fn setenv_helper(&self) -> String {
        let os = self.package.standard("os");
        self.package.declare("setenv", &["setenv", "setTestEnv"], |name| {
            format!(
                "// {name} sets a variable, or unsets it if the value is empty, and returns what puts it back.
                func {name}(name, value string) func() {{
                    old, wasSet := {os}.LookupEnv(name)
                    {os}.Unsetenv(name)
                    if value != \"\" {{
                        {os}.Setenv(name, value)
                    }}
                    return func() {{
                        {os}.Unsetenv(name)
                        if wasSet {{
                            {os}.Setenv(name, old)
                        }}
                    }}
                }}"
            )
        })
    }
}

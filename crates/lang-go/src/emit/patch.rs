//! Puts a test's patches in place with mockey, just before its call.

use ir::GlobalId;

use super::input::{Slot, all_equal};
use super::names::uncapitalised;
use super::package::Package;
use super::table::{Fit, Misfit, Table};
use crate::equip::MOCKEY;
use crate::patches::Target;
use crate::syntax::quote;

impl Table<'_> {
    pub fn patch(&mut self) -> Fit<()> {
        let (package, tests) = (self.package, self.tests);
        let patches = |test: &&api::Test| {
            test.case
                .globals
                .keys()
                .copied()
                .filter(|it| package.catalog.patches.contains(it))
                .collect::<Vec<_>>()
        };
        if !all_equal(tests.iter().map(patches)) {
            return Err(Misfit);
        }
        for global in patches(&tests[0]) {
            let values: Vec<_> = tests.iter().map(|test| &test.case.globals[&global]).collect();
            let (target, name) = package.patch_target(global);
            let replacement =
                self.input(&values, Slot::new(package.program[global].ty, &uncapitalised(name)))?;
            self.lines.push(format!("{}(t, {target}, {replacement})", package.patcher()));
        }
        Ok(())
    }
}

impl Package<'_> {
    /// The function as mockey wants it, and its bare name.
    fn patch_target(&self, global: GlobalId) -> (String, &str) {
        match &self.sources.patches[global] {
            Target::Function { package, name } => (self.qualified(package, name), name),
            Target::Method { receiver, name } => match self.type_name(*receiver) {
                pointer if pointer.starts_with('*') => (format!("({pointer}).{name}"), name),
                value => (format!("{value}.{name}"), name),
            },
            Target::Promoted { holder, name } => {
                let (find, holder) = (self.qualified(MOCKEY.path, "GetMethod"), self.type_name(*holder));
                (format!("{find}(&{holder}{{}}, {})", quote(name.as_bytes())), name)
            }
        }
    }

    /// The names of the parameters of the patched function that a slot is for, where they are known.
    pub fn patched_parameters(&self, slot: Slot) -> &[String] {
        let is_it = |global: &&GlobalId| {
            self.program[**global].ty == slot.ty && uncapitalised(&self.program[**global].name) == slot.name
        };
        let names =
            self.catalog.patches.iter().find(is_it).and_then(|global| match &self.sources.patches[*global] {
                Target::Function { .. } => {
                    let key = &self.program.patch(*global)?.name;
                    Some(&self.sources.functions.iter().find(|it| it.key == *key)?.param_names)
                }
                Target::Method { receiver: ty, name } | Target::Promoted { holder: ty, name } => {
                    Some(&self.types.method(*ty, name)?.param_names)
                }
            });
        names.map_or(&[], Vec::as_slice)
    }

    fn patcher(&self) -> String {
        self.declare("patch", &["patch", "patchFunction", "replaceFunction"], |name| {
            let (testing, runtime) = (self.standard("testing"), self.standard("runtime"));
            let mock = self.qualified(MOCKEY.path, "Mock");
            format!(
                "// {name} replaces a function until the test ends. It skips the test where the compiler
                // inlines calls, since a patch would miss them.
                func {name}(t *{testing}.T, target, replacement interface{{}}) {{
                    t.Helper()
                    var caller [1]uintptr
                    func() {{ {runtime}.Callers(1, caller[:]) }}()
                    if frame, _ := {runtime}.CallersFrames(caller[:]).Next(); frame.Func == nil {{
                        t.Skip(`this test needs: go test -gcflags=\"all=-N -l\"`)
                    }}
                    mocker := {mock}(target).To(replacement).Build()
                    t.Cleanup(func() {{ mocker.UnPatch() }})
                }}"
            )
        })
    }
}

/// The packages and names by which tests refer to what they patch.
pub(super) fn mentions<'a>(
    sources: &'a crate::source::Sources,
    catalog: &'a api::Catalog,
) -> impl Iterator<Item = (&'a String, &'a String)> {
    let types = &sources.program.types;
    catalog.patches.iter().filter_map(move |global| match &sources.patches[*global] {
        Target::Function { package, name } => Some((package, name)),
        Target::Method { receiver: ty, .. } | Target::Promoted { holder: ty, .. } => {
            let declared = types[*ty].name.as_ref().or_else(|| types[types.element(*ty)?].name.as_ref())?;
            Some((&declared.package, &declared.name))
        }
    })
}

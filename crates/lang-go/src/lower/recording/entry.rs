//! The start of a recorded function, where its inputs are copied and the reading of its results is deferred.

use super::Instrumenter;
use crate::facts::Range;
use crate::lower::tree::Function;

impl Instrumenter<'_, '_> {
    pub(super) fn entry(&mut self, syntax: &Function, is_method: bool) {
        let (recorder, id, header) = (self.probes.package().to_owned(), self.function.0, &syntax.header);
        let mut copies = |places: &[Range], role: &str| -> Vec<String> {
            let copy = |(position, place): (usize, &Range)| {
                format!("{recorder}.Copy({})", self.name(*place, format!("{recorder}{role}{position}")))
            };
            places.iter().enumerate().map(copy).collect()
        };
        let inputs = [vec![id.to_string()], copies(&header.inputs, "Input")].concat().join(", ");
        let mut results = copies(&header.results, "Result").join(", ");
        if let Some(ty) = header.bare_result {
            self.probes.wrap_inside(ty, &format!("({recorder}Result "), ")");
            results = format!("{recorder}.Copy({recorder}Result)");
        }
        self.probes.insert_first(
            syntax.body.range.0,
            format!(
                "if {recorder}.Wants({id}) {{ {recorder}Call := {recorder}.Enter({inputs}); \
                 defer func() {{ {recorder}Call.Exit({results}) }}() }};"
            ),
        );
        let names = header.inputs.iter().skip(is_method.into()).map(|place| match self.source(*place) {
            "_" => String::new(),
            name => name.to_owned(),
        });
        self.recording.entries.insert(self.function, names.collect());
    }

    pub(super) fn flush_on_return(&mut self, main: &Function) {
        self.probes.insert_first(main.body.range.0, format!("defer {}.Flush();", self.probes.package()));
    }

    /// The name of a parameter or result. One that has none is given the spare one.
    fn name(&mut self, place: Range, spare: String) -> String {
        match self.source(place) {
            "" | "_" => {
                self.probes.replace(place, format!("{spare} "));
                spare
            }
            name => name.to_owned(),
        }
    }
}

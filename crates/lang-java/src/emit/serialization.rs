//! Writes a test that serializes an object and reads it back.

use super::body::{Detail, Purpose, Throws, Writer};
use super::call::Invoked;
use super::imports::library;
use super::input::Expr;
use crate::catalog::Member;
use crate::catalog::serialization::NAME;
use crate::classes::ClassId;

fn helper() -> String {
    let [bytes, output, input, source] =
        ["ByteArrayOutputStream", "ObjectOutputStream", "ObjectInputStream", "ByteArrayInputStream"]
            .map(|name| library(&format!("java.io.{name}")));
    let [class, exception] = ["java.lang.Class", "java.lang.Exception"].map(library);
    format!(
        "private static <T> T {NAME}(T original, {class}<T> type) throws {exception} {{
    {bytes} bytes = new {bytes}();
    try ({output} out = new {output}(bytes)) {{
        out.writeObject(original);
    }}
    {source} written = new {source}(bytes.toByteArray());
    return type.cast(new {input}(written).readObject());
}}"
    )
}

impl Writer<'_> {
    pub fn serialize(&mut self, class: ClassId, args: &[Expr]) -> Option<Invoked> {
        let (spelled, name) = (self.package.class(class), self.package.classes[class].source_name());
        self.body.helpers.insert(helper());
        self.body.throws = self.body.throws.max(Throws::Exception);
        let code = format!("{NAME}({}, {spelled}.class)", args.first()?.code);
        let is_raw = self.package.classes[class].type_parameters > 0;
        let expr = Expr { is_built: true, is_raw, ..Expr::new(code, &name) };
        Some(Invoked { expr, declared: Some(spelled), name: "copy".to_owned() })
    }

    /// No run has shown that a copy equals its original, so this is the first check that verifying may drop.
    pub fn check_copy(&mut self, copy: &Expr) {
        let Member::Serialize(class) = self.package.member(self.test.case.callable) else { return };
        let classes = self.package.classes;
        let equals = classes.method(class, "equals(java.lang.Object)");
        let is_constant = matches!(self.test.case.args[0], api::Value::Global(_));
        if equals.is_some_and(|it| classes[it.owner].file.is_some()) && self.args[0].is_name && !is_constant {
            let code = self.assertion("assertEquals", &[&self.args[0].code, &copy.code]);
            self.push(Purpose::Check(Detail::Identity), code);
        }
    }
}

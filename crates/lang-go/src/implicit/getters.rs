//! The getters of protocol buffers that a library declares. Those of the project's own are interpreted.

use ir::{Model, Program};

use crate::http::trace::Code;

pub fn add(program: &mut Program) {
    let (all, types) = (Code { program, functions: program.function_ids().collect() }, &program.types);
    let getters = all.calls().filter_map(|(function, name, args)| {
        let (field, [message]) = (name.rsplit_once(".Get")?.1, args) else { return None };
        let ty = program[function].type_of(message);
        types.method(ty, "ProtoMessage")?;
        let fields = types.fields(types.element(ty)?);
        let index = fields.iter().position(|it| it.name == field)?;
        // That of an optional scalar gives what the field points to.
        let getter = types.signature(types.method(ty, &format!("Get{field}"))?.signature)?;
        (getter.results == [fields[index].ty]).then(|| (name.to_owned(), Model::Getter(index as u32)))
    });
    let getters: Vec<_> = getters.collect();
    program.models.calls.extend(getters);
}

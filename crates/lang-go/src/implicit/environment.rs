//! The environment variables that code reads by name.

use std::collections::BTreeMap;

use ir::{Call, Callee, FunctionId, Global, GlobalId, Kind, Model, Op, Program, Setting};

use crate::http::trace::{Callers, Code};

const GET: &str = "os.Getenv";
const LOOK_UP: &str = "os.LookupEnv";
/// These steer the libraries too, or lead to files.
const OF_THE_MACHINE: &str = "GOCACHE GODEBUG GOFLAGS GOMAXPROCS GOMODCACHE GOPATH GOROOT HOME LANG LC_ALL PATH PWD \
    SHELL TEMP TMP TMPDIR TZ USERPROFILE";

fn can_set(name: &str) -> bool {
    !name.is_empty()
        && !name.contains(['=', '\0'])
        && !name.starts_with("XDG_")
        && !name.starts_with("PATHSMITH_")
        && OF_THE_MACHINE.split(' ').all(|it| it != name)
}

pub fn add(program: &mut Program, callers: &Callers) {
    let mut found = BTreeMap::<String, (Vec<FunctionId>, bool)>::new();
    for function in program.function_ids() {
        for instruction in program[function].instructions() {
            let Op::Call(Call { callee: Callee::External(call, _), args }) = &instruction.op else {
                continue;
            };
            let (GET | LOOK_UP, [name]) = (&**call, &args[..]) else { continue };
            let names = Code::around(program, callers, function).placed_texts(function, name);
            for (reader, name) in names.into_iter().filter(|it| can_set(it.1)) {
                let (readers, is_looked_up) = found.entry(name.to_owned()).or_default();
                readers.push(reader);
                *is_looked_up |= call == LOOK_UP;
            }
        }
    }
    for (name, (readers, is_looked_up)) in found {
        let (global, ty) =
            (GlobalId(program.globals.len() as u32), program.types.intern("string", Kind::Text));
        program.globals.push(Global { package: "#environment".to_owned(), name, ty });
        program.models.settings.push(Setting { global, readers, is_looked_up });
        program.models.calls.extend([GET, LOOK_UP].map(|call| (call.to_owned(), Model::Setting)));
    }
}

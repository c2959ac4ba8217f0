//! Models of library calls, made of intrinsics and instructions. None of them branches.

mod effects;
mod errors;
mod numbers;
mod text;
mod time;

pub use effects::FILE_CALLS;
use ir::{BinaryOp, Call, Callee, Const, Effect, Intrinsic, Op, Operand, Terminator, TypeId};

use super::call::{Arguments, short_name};
use super::context::Lowerer;

/// A call of a library function.
struct Use<'u> {
    /// With the package's path: `unicode/utf8.RuneCount`, `time.Time.Add`.
    key: &'u str,
    /// Without it: `RuneCount`, `Time.Add`.
    name: &'u str,
    /// A receiver comes first.
    args: Vec<Operand>,
    results: &'u [TypeId],
}

/// Splits a function's key into its package's path and the rest.
fn split_key(key: &str) -> (&str, &str) {
    let last_element = key.rfind('/').unwrap_or(0);
    key[last_element..]
        .find('.')
        .map_or(("", key), |dot| (&key[..last_element + dot], &key[last_element + dot + 1..]))
}

impl Lowerer<'_> {
    /// Gives the results, or `None` if the function has no model.
    pub fn library_call(
        &mut self,
        key: &str,
        receiver: Option<&Operand>,
        arguments: &Arguments,
    ) -> Option<Vec<Operand>> {
        let (package, name) = split_key(key);
        let results = &arguments.signature.results;
        let model = match (package, short_name(key)) {
            ("errors" | "fmt", _) => return self.error_model(key, arguments).map(|error| vec![error]),
            ("os" | "syscall", "Exit") | ("log", "Fatal" | "Fatalf" | "Fatalln") => Self::exit,
            ("log", "Panic" | "Panicf" | "Panicln") => Self::log_and_panic,
            ("strings", _) => Self::text_model,
            ("bytes", _) => Self::bytes_model,
            ("unicode" | "unicode/utf8", _) => Self::character_model,
            ("strconv", _) => Self::strconv_model,
            ("math", _) => Self::math_model,
            ("time", _) => Self::time_model,
            _ => return None,
        };
        let before = self.frame.body.checkpoint();
        let args = receiver.cloned().into_iter().chain(self.pack(arguments)).collect();
        let Some(values) = model(self, &Use { key, name, args, results }) else {
            self.frame.body.roll_back(before);
            return None;
        };
        Some(values.into_iter().zip(results).map(|(value, ty)| self.convert(value, *ty)).collect())
    }

    fn exit(&mut self, call: &Use) -> Option<Vec<Operand>> {
        let callee = Callee::External(call.key.to_owned(), Effect::Any);
        self.effect(Op::Call(Call { callee, args: call.args.clone() }));
        self.frame.body.end(Terminator::Stop);
        Some(Vec::new())
    }

    fn log_and_panic(&mut self, call: &Use) -> Option<Vec<Operand>> {
        let callee = Callee::External(call.key.to_owned(), Effect::Any);
        let message = self.call_for(callee, call.args.clone(), self.basic.text);
        let message = self.convert(message, self.basic.any);
        self.frame.body.end(Terminator::Panic(message));
        Some(Vec::new())
    }

    /// An intrinsic with the call's own arguments and its one result.
    fn as_intrinsic(&mut self, intrinsic: Intrinsic, call: &Use) -> Operand {
        self.intrinsic(intrinsic, call.key, call.args.clone(), call.results[0])
    }

    /// A value that the model says nothing about.
    fn unknown(&mut self, name: &str, effect: Effect, ty: TypeId) -> Operand {
        self.call_for(Callee::External(name.to_owned(), effect), Vec::new(), ty)
    }

    fn text(&self, text: impl Into<Vec<u8>>) -> Operand {
        Operand::Const(Const::Text(text.into()), self.basic.text)
    }

    /// With an integer constant of the value's own type on the right.
    fn with_number(&mut self, op: BinaryOp, value: &Operand, number: i128) -> Operand {
        self.binary(op, value, &Operand::Const(Const::Int(number), self.type_of(value)))
    }
}

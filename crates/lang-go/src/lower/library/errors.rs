//! `errors` and `fmt.Errorf`.

use ir::{BinaryOp, Callee, Const, Effect, Intrinsic, Kind, Operand};

use crate::lower::call::Arguments;
use crate::lower::context::{Lowerer, zero};

/// What a format wraps.
#[derive(Debug, PartialEq)]
enum Wrapped {
    Nothing,
    /// The argument at this position, counted from the format itself.
    Argument(usize),
    Unknown,
}

impl Lowerer<'_> {
    /// Reads one of a library's sentinel errors.
    pub(super) fn library_error(&mut self, package: &str, name: &str) -> Operand {
        let (globals, ty) = (&mut self.program.globals, self.basic.error);
        let index =
            globals.iter().position(|it| it.name == name && it.package == package).unwrap_or_else(|| {
                globals.push(ir::Global { package: package.to_owned(), name: name.to_owned(), ty });
                globals.len() - 1
            });
        let pointer = self.pointer_to(ty);
        let address = self.emit(ir::Op::GlobalAddress(ir::GlobalId(index as u32)), pointer);
        self.emit(ir::Op::Load(address), ty)
    }

    /// `redis.Nil` is a constant of a type that no test can name, so it is read like any other sentinel.
    pub fn constant_error(&mut self, value: &Operand) -> Option<Operand> {
        let Operand::Const(ir::Const::Text(text), ty) = value else { return None };
        let package = self.program.types[*ty].key.strip_suffix("/internal/proto.RedisError")?.to_owned();
        (text == b"redis: nil").then(|| self.library_error(&package, "Nil"))
    }

    pub(super) fn error_model(&mut self, key: &str, arguments: &Arguments) -> Option<Operand> {
        let (error, boolean) = (self.basic.error, self.basic.bool);
        Some(match (key, &arguments.values[..]) {
            ("errors.New", [message]) => {
                self.intrinsic(Intrinsic::NewError, key, vec![message.clone(), zero(error)], error)
            }
            ("errors.Is", _) => {
                let args = self.pack(arguments);
                self.intrinsic(Intrinsic::ErrorIs, key, args, boolean)
            }
            ("errors.As", [subject, target]) if matches!(self.kind_of(target), Kind::Pointer(_)) => {
                let args = vec![self.convert(subject.clone(), error), self.as_core(target.clone())];
                self.intrinsic(Intrinsic::ErrorAs, key, args, boolean)
            }
            ("errors.Join", [_, ..]) if !arguments.spread => self.join(key, &arguments.values),
            ("fmt.Errorf", [format, ..]) => {
                let args = vec![self.message(format, arguments), self.cause(format, arguments)];
                self.intrinsic(Intrinsic::NewError, key, args, error)
            }
            _ => return None,
        })
    }

    /// Nil if all the errors are.
    fn join(&mut self, key: &str, errors: &[Operand]) -> Operand {
        let mut all_nil = self.boolean(true);
        for error in errors {
            let error = self.convert(error.clone(), self.basic.error);
            let is_nil = self.is_nil(error);
            all_nil = self.binary(BinaryOp::And, &all_nil, &is_nil);
        }
        let joined = self.unknown_error(key);
        self.choose(&all_nil, zero(self.basic.error), joined)
    }

    /// An error that is not nil, with any message and any cause.
    pub(super) fn unknown_error(&mut self, key: &str) -> Operand {
        let parts = [self.basic.text, self.basic.error].map(|ty| self.unknown(key, Effect::None, ty));
        self.intrinsic(Intrinsic::NewError, key, parts.to_vec(), self.basic.error)
    }

    fn message(&mut self, format: &Operand, arguments: &Arguments) -> Operand {
        if matches!(&arguments.values[..], [Operand::Const(Const::Text(text), _)] if !text.contains(&b'%')) {
            return format.clone();
        }
        let args = self.pack(arguments);
        self.call_for(Callee::External("fmt.Sprintf".to_owned(), Effect::Observes), args, self.basic.text)
    }

    fn cause(&mut self, format: &Operand, arguments: &Arguments) -> Operand {
        let error = self.basic.error;
        let wrapped = if let Operand::Const(Const::Text(format), _) = format {
            wrapped(format)
        } else {
            Wrapped::Unknown
        };
        let argument = match wrapped {
            Wrapped::Nothing => return zero(error),
            Wrapped::Argument(position) if !arguments.spread => arguments.values.get(position),
            _ => None,
        };
        match argument.filter(|argument| self.program.types.implements(self.type_of(argument), error)) {
            Some(argument) => self.convert(argument.clone(), error),
            None => self.unknown("fmt.Errorf", Effect::None, error),
        }
    }
}

fn wrapped(format: &[u8]) -> Wrapped {
    let (mut bytes, mut position, mut wrapped) = (format.iter(), 0, Wrapped::Nothing);
    while bytes.any(|byte| *byte == b'%') {
        match bytes.find(|byte| !b"+-# .0123456789".contains(byte)) {
            None | Some(b'%') => continue,
            Some(b'[' | b'*') if format.contains(&b'w') => return Wrapped::Unknown,
            Some(b'w') if wrapped != Wrapped::Nothing => return Wrapped::Unknown,
            Some(b'w') => wrapped = Wrapped::Argument(position + 1),
            Some(_) => {}
        }
        position += 1;
    }
    wrapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_argument_that_a_format_wraps() {
        assert_eq!(wrapped(b"100%% wrong: %v"), Wrapped::Nothing);
        assert_eq!(wrapped(b"%-5.2f%% of %q: %w"), Wrapped::Argument(3));
        assert_eq!(wrapped(b"%w and %w"), Wrapped::Unknown);
        assert_eq!(wrapped(b"%[2]w %[1]s"), Wrapped::Unknown);
        assert_eq!(wrapped(b"%*d: %w"), Wrapped::Unknown);
    }
}

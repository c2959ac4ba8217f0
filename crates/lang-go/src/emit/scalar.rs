//! Numbers, text and times, written as a person would write them.

use api::Value;
use ir::{Const, Kind, NamedConst, Role, TypeId};

use super::input::Slot;
use super::layout::composite;
use super::package::Package;
use crate::syntax::{escape, is_printable, quote};

/// A run of one character at least this long is written with `strings.Repeat`.
const LONG_RUN: usize = 40;

const HTTP_STATUSES: &str = "200:OK 201:Created 202:Accepted 204:NoContent 301:MovedPermanently 302:Found \
    303:SeeOther 304:NotModified 400:BadRequest 401:Unauthorized 403:Forbidden 404:NotFound \
    307:TemporaryRedirect 308:PermanentRedirect 402:PaymentRequired 405:MethodNotAllowed 406:NotAcceptable \
    408:RequestTimeout 409:Conflict 410:Gone 412:PreconditionFailed 413:RequestEntityTooLarge \
    415:UnsupportedMediaType 418:Teapot 422:UnprocessableEntity 429:TooManyRequests 500:InternalServerError \
    501:NotImplemented 502:BadGateway 503:ServiceUnavailable 504:GatewayTimeout";

/// What the code around an expression says about its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Position {
    /// The type is known, so an untyped constant will do.
    Typed,
    /// The expression must have the type by itself: after `:=`, or in an interface.
    Inferred,
    /// An element of a composite literal, where another one leaves out its type.
    Element,
}

/// An expression and the key of the type that it has, or would default to.
struct Literal {
    code: String,
    ty: String,
    is_untyped: bool,
}

impl Literal {
    fn untyped(code: impl ToString, default: &str) -> Self {
        Self { code: code.to_string(), ty: default.to_owned(), is_untyped: true }
    }

    fn typed(code: String, ty: &str) -> Self {
        Self { code, ty: ty.to_owned(), is_untyped: false }
    }
}

impl Package<'_> {
    /// `None` for a value that is not a scalar. `as_character` asks for `'a'` in place of 97.
    pub fn scalar(&self, value: &Value, ty: TypeId, at: Position, as_character: bool) -> Option<String> {
        let literal = match (value, self.types.kind(ty)) {
            (Value::Zero, Kind::Bool) => Literal::untyped(false, "bool"),
            (Value::Zero, Kind::Int { .. }) => self.integer(0, ty, false),
            (Value::Zero, Kind::Float { .. }) => Literal::untyped(0, "int"),
            (Value::Zero, Kind::Text) => self.text(b"", ty),
            (Value::Bool(value), _) => Literal::untyped(value, "bool"),
            (Value::Int(value), _) => self.integer(*value, ty, as_character),
            (Value::Float(value), kind) => self.float(value.get(), *kind == Kind::Float { bits: 32 }, at),
            (Value::Text(bytes), Kind::Text) => self.text(bytes, ty),
            (Value::Text(bytes), _) => return Some(self.bytes(bytes, ty)),
            (Value::Time { seconds, nanos, offset }, _) => self.time(*seconds, *nanos, *offset),
            _ => return None,
        };
        let fits = literal.ty == self.types[ty].key || literal.is_untyped && at != Position::Inferred;
        Some(if fits { literal.code } else { self.converted(ty, &literal.code) })
    }

    fn integer(&self, value: i128, ty: TypeId, as_character: bool) -> Literal {
        if self.types[ty].role == Some(Role::Duration) && self.limit(value, ty).is_none() && value != 0 {
            return Literal::typed(self.duration(value), "time.Duration");
        }
        if let Some(name) = self.constant(&Const::Int(value), ty).or_else(|| self.flags(value, ty)) {
            return Literal::typed(name, &self.types[ty].key);
        }
        let is_byte = matches!(self.types.kind(ty), Kind::Int { bits: 8, .. });
        let character = u32::try_from(value).ok().and_then(char::from_u32).filter(|character| {
            as_character
                && (character.is_ascii() || !is_byte)
                && (is_printable(*character) || matches!(character, '\n' | '\r' | '\t'))
        });
        if let Some(character) = character {
            let mut code = String::from('\'');
            escape(character, '\'', &mut code);
            return Literal::untyped(code + "'", "int32");
        }
        Literal::untyped(self.limit(value, ty).unwrap_or_else(|| self.digits(value)), "int")
    }

    /// `http.StatusOK`, where a number's name says that it is one.
    pub fn http_status(&self, value: &Value, slot: Slot) -> Option<String> {
        let Value::Int(code) = value else { return None };
        let is_status = ["statusCode", "StatusCode", "wantCode", "wantStatusCode"].contains(&slot.name)
            && self.types[slot.ty].key == "int"
            && self.types.find("net/http.Header").is_some_and(|header| self.can_name(header));
        let name = HTTP_STATUSES
            .split(' ')
            .filter(|_| is_status)
            .find_map(|it| it.strip_prefix(&format!("{code}:")))?;
        Some(format!("{}.Status{name}", self.standard("net/http")))
    }

    fn digits(&self, value: i128) -> String {
        if value >= 1 << 20 && value.count_ones() == 1 {
            return format!("1 << {}", value.trailing_zeros());
        }
        let mut digits = value.unsigned_abs().to_string();
        if digits.len() > 6 && self.has_version(13) {
            for at in (1..digits.len() - 2).rev().step_by(3) {
                digits.insert(at, '_');
            }
        }
        if value < 0 { format!("-{digits}") } else { digits }
    }

    /// The name of a limit of the wide integer types that is, or is next to, `value`.
    fn limit(&self, value: i128, ty: TypeId) -> Option<String> {
        let width = if self.types[ty].key == "int" && self.has_version(17) { "" } else { "64" };
        let limits = [
            (i128::from(i64::MAX), format!("MaxInt{width}")),
            (i64::MIN.into(), format!("MinInt{width}")),
            (u64::MAX.into(), "MaxUint64".to_owned()),
            (i32::MAX.into(), "MaxInt32".to_owned()),
            (i32::MIN.into(), "MinInt32".to_owned()),
            (u32::MAX.into(), "MaxUint32".to_owned()),
        ];
        let (limit, name) = limits.into_iter().find(|(limit, _)| (value - limit).abs() <= 1)?;
        let step = ["", " + 1", " - 1"][(value - limit).rem_euclid(3) as usize];
        Some(format!("{}.{name}{step}", self.standard("math")))
    }

    fn duration(&self, nanos: i128) -> String {
        const UNITS: [(i128, &str); 6] = [
            (3_600_000_000_000, "Hour"),
            (60_000_000_000, "Minute"),
            (1_000_000_000, "Second"),
            (1_000_000, "Millisecond"),
            (1_000, "Microsecond"),
            (1, "Nanosecond"),
        ];
        let time = self.standard("time");
        let term = |nanos: i128| {
            let (size, unit) = UNITS.into_iter().find(|(size, _)| nanos % size == 0).unwrap_or(UNITS[5]);
            match nanos / size {
                1 => format!("{time}.{unit}"),
                -1 => format!("-{time}.{unit}"),
                days @ 72.. if unit == "Hour" && days % 24 == 0 => {
                    format!("{} * 24 * {time}.Hour", days / 24)
                }
                count => format!("{} * {time}.{unit}", self.digits(count)),
            }
        };
        // The greatest unit that is not exceeded, and what is left over: 1h1ns is not 3600000000001ns.
        let size = UNITS.iter().map(|unit| unit.0).find(|size| *size <= nanos.abs()).unwrap_or(1);
        let (whole, rest) = (nanos - nanos % size, nanos % size);
        let is_short = UNITS.iter().any(|(size, _)| nanos % size == 0 && (nanos / size).abs() < 10_000);
        match rest {
            _ if is_short || rest == 0 => term(nanos),
            _ if size - rest == 1 && nanos < i128::from(i64::MAX) - size => {
                format!("{} - {}", term(nanos + 1), term(1))
            }
            ..0 => format!("{} - {}", term(whole), term(-rest)),
            _ => format!("{} + {}", term(whole), term(rest)),
        }
    }

    /// The constants of a declared type that a test can name.
    fn constants(&self, ty: TypeId) -> impl Iterator<Item = &NamedConst> {
        let home = self.types[ty].name.as_ref().map(|name| name.package.as_str()).filter(|it| !it.is_empty());
        self.program.constants.iter().filter(move |constant| {
            let is_visible = constant.package == self.path() || constant.name.starts_with(char::is_uppercase);
            let is_near =
                home == Some(&constant.package) || home.is_some() && constant.package == self.path();
            constant.ty == ty && is_visible && is_near && self.types[ty].role != Some(Role::Duration)
        })
    }

    pub fn constant(&self, value: &Const, ty: TypeId) -> Option<String> {
        let constant = self.constants(ty).find(|constant| constant.value == *value)?;
        Some(self.qualified(&constant.package, &constant.name))
    }

    /// `Read | Write`, for a type whose constants are single bits.
    fn flags(&self, value: i128, ty: TypeId) -> Option<String> {
        let is_bit = |constant: &NamedConst| matches!(constant.value, Const::Int(it) if it.count_ones() <= 1);
        if value <= 0 || self.constants(ty).count() < 4 || !self.constants(ty).all(is_bit) {
            return None;
        }
        let bits = (0..64).map(|shift| 1 << shift).filter(|bit| value & bit != 0);
        let names: Option<Vec<_>> = bits.map(|bit| self.constant(&Const::Int(bit), ty)).collect();
        Some(names?.join(" | "))
    }

    fn float(&self, value: f64, is_single: bool, at: Position) -> Literal {
        let math = |call: &str| format!("{}.{call}", self.standard("math"));
        let sign = if value.is_sign_negative() { "-" } else { "" };
        match value.abs() {
            _ if value.is_nan() => Literal::typed(math("NaN()"), "float64"),
            f64::INFINITY => Literal::typed(math(&format!("Inf({sign}1)")), "float64"),
            0.0 if sign == "-" => Literal::typed(math("Copysign(0, -1)"), "float64"),
            f64::MAX => Literal::untyped(sign.to_owned() + &math("MaxFloat64"), "float64"),
            _ => {
                let code = if is_single { format!("{:?}", value as f32) } else { format!("{value:?}") };
                let whole = code.strip_suffix(".0").filter(|_| at != Position::Inferred);
                Literal::untyped(whole.unwrap_or(&code), "float64")
            }
        }
    }

    fn text(&self, bytes: &[u8], ty: TypeId) -> Literal {
        if let Some(name) = self.constant(&Const::Text(bytes.to_vec()), ty) {
            return Literal::typed(name, &self.types[ty].key);
        }
        let code = self.string(bytes);
        if code == quote(bytes) { Literal::untyped(code, "string") } else { Literal::typed(code, "string") }
    }

    pub fn string(&self, bytes: &[u8]) -> String {
        let mut terms = Vec::new();
        let mut plain = Vec::new();
        for run in bytes.chunk_by(|left, right| left == right) {
            if run.len() < LONG_RUN {
                plain.extend(run);
                continue;
            }
            terms.extend((!plain.is_empty()).then(|| quote(&std::mem::take(&mut plain))));
            terms.push(format!("{}.Repeat({}, {})", self.standard("strings"), quote(&run[..1]), run.len()));
        }
        terms.extend((!plain.is_empty() || bytes.is_empty()).then(|| quote(&plain)));
        terms.join(" + ")
    }

    fn bytes(&self, bytes: &[u8], ty: TypeId) -> String {
        let name = self.type_name(ty);
        let is_legible = |character: char| is_printable(character) || character.is_ascii_whitespace();
        let is_text = std::str::from_utf8(bytes).is_ok_and(|text| text.chars().all(is_legible));
        if bytes.len() > 4 && bytes.iter().all(|byte| *byte == 0) {
            format!("make({name}, {})", bytes.len())
        } else if is_text && !bytes.is_empty() {
            format!("{name}({})", self.string(bytes))
        } else {
            composite(&name, &bytes.iter().map(|byte| format!("0x{byte:02x}")).collect::<Vec<_>>())
        }
    }

    fn time(&self, seconds: i64, nanos: u32, offset: i32) -> Literal {
        let time = self.standard("time");
        let zone = match offset {
            0 => format!("{time}.UTC"),
            _ if offset % 3600 == 0 => format!("{time}.FixedZone(\"\", {}*60*60)", offset / 3600),
            _ => format!("{time}.FixedZone(\"\", {offset})"),
        };
        let code = match jiff::Timestamp::from_second(seconds.saturating_add(offset.into())) {
            Ok(local) => {
                let local = jiff::tz::Offset::UTC.to_datetime(local);
                let day = format!("{}, {time}.{}, {}", local.year(), local.strftime("%B"), local.day());
                let clock = format!("{}, {}, {}", local.hour(), local.minute(), local.second());
                format!("{time}.Date({day}, {clock}, {}, {zone})", self.digits(nanos.into()))
            }
            Err(_) => format!("{time}.Unix({seconds}, {nanos}).In({zone})"),
        };
        Literal::typed(code, "time.Time")
    }
}

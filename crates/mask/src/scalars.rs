//! Masks numbers and bytes, by way of their text.

use std::net::IpAddr;

use crate::Kind;
use crate::field::Hint;
use crate::pass::Pass;
use crate::place::Place;
use crate::replace;

/// Without a telling name, no smaller number is personal.
const SMALLEST_UNNAMED: u64 = 1_000_000;
const SMALLEST_DENIED: u64 = 10_000;
/// The most that each size of integer holds. A replacement must fit wherever its original did.
const LIMITS: [u64; 8] = [0x7f, 0xff, 0x7fff, 0xffff, 0x7fff_ffff, 0xffff_ffff, i64::MAX as u64, u64::MAX];
/// Shorter stretches of text turn up in any binary data.
const SHORTEST_STRETCH: usize = 6;

impl Pass<'_> {
    pub fn number(&mut self, value: u64, place: &Place) -> Option<u64> {
        let is_named =
            place.hint.kind().is_some_and(|kind| !matches!(kind, Kind::Name | Kind::Token | Kind::Username));
        let is_candidate = match place.hint {
            Hint::Ruled(_) => true,
            Hint::Sure(_) if is_named => value >= 100,
            _ if is_named && value >= 1000 || self.denies() && value >= SMALLEST_DENIED => true,
            _ if value < SMALLEST_UNNAMED || self.is_learning => false,
            // Fifteen seconds, in nanoseconds, has the form of a mobile number.
            _ if place.hint == Hint::Business || value.is_multiple_of(1000) => {
                self.memory.kind_of(&value.to_string()).is_some()
            }
            _ => true,
        };
        if !is_candidate {
            return None;
        }
        let limit = LIMITS.into_iter().find(|limit| value <= *limit)?;
        let first = self.text(&value.to_string(), place)?;
        let attempts = std::iter::successors(Some(first), |last| Some(replace::scramble(self.key, last)));
        let fitting =
            attempts.take(200).filter_map(|it| it.parse().ok()).find(|it| *it <= limit && *it != value);
        Some(fitting.unwrap_or(value ^ 1))
    }

    /// A whole one may be an integer that was decoded from JSON.
    pub fn float(&mut self, value: f64, place: &Place) -> Option<f64> {
        let new = match value.fract() == 0.0 && value.abs() < (1_u64 << 53) as f64 {
            true => self.number(value.abs() as u64, place)? as f64,
            false
                if value.is_finite()
                    && (self.denies()
                        || matches!(place.hint, Hint::Ruled(_) | Hint::Sure(Kind::Coordinate))) =>
            {
                self.text(&value.abs().to_string(), place)?.parse().ok()?
            }
            false => return None,
        };
        Some(new.copysign(value))
    }

    pub fn bytes(&mut self, bytes: &[u8], place: &Place) -> Option<Vec<u8>> {
        if let Some(ip) = packed_ip(bytes).filter(|_| place.hint.kind() == Some(Kind::Ip)) {
            return Some(match self.text(&ip.to_canonical().to_string(), place)?.parse().ok()? {
                IpAddr::V4(new) => [&bytes[..bytes.len() - 4], &new.octets()].concat(),
                IpAddr::V6(new) => new.octets().to_vec(),
            });
        }
        if let Ok(text) = str::from_utf8(bytes) {
            return self.text(text, place).map(String::into_bytes);
        }
        let whole = match place.hint {
            Hint::Ruled(kind) => Some(kind),
            Hint::Sure(kind) | Hint::Maybe(kind @ Kind::Token) => {
                Some(kind).filter(|kind| !self.rules.keep_kinds.contains(kind))
            }
            _ => self.denies().then_some(Kind::Other),
        };
        if let Some(kind) = whole.filter(|_| !place.is_kept && !self.is_learning) {
            self.note(kind, place);
            return Some(replace::bytes(self.key, bytes));
        }
        // Formats such as Protocol Buffers hold text as it is, after a length that stays right.
        let (mut new, mut at) = (None::<Vec<u8>>, 0);
        for chunk in bytes.utf8_chunks() {
            let text = chunk.valid();
            if text.len() >= SHORTEST_STRETCH
                && let Some(masked) = self.text(text, &place.told(Hint::None))
            {
                new.get_or_insert_with(|| bytes.to_vec())[at..at + text.len()]
                    .copy_from_slice(masked.as_bytes());
            }
            at += text.len() + chunk.invalid().len();
        }
        new
    }
}

/// An address as Go's `net.IP` holds it.
fn packed_ip(bytes: &[u8]) -> Option<IpAddr> {
    if bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b".:-[], ".contains(byte)) {
        return None;
    }
    <[u8; 4]>::try_from(bytes)
        .map(IpAddr::from)
        .or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from))
        .ok()
}

//! The library operations that the solver understands. Front ends compose their models from these.

/// `s` stands for text, and positions count its units. None of these changes memory or fails, except
/// where it says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `(s, prefix) -> bool`
    HasPrefix,
    /// `(s, suffix) -> bool`
    HasSuffix,
    /// `(s, part) -> position or -1`
    Index,
    /// `(s, part) -> position or -1`
    LastIndex,
    /// `(s, characters) -> position or -1`
    IndexAny,
    /// `(s, characters) -> position or -1`
    LastIndexAny,
    /// `(s, part) -> how often it occurs without overlap`
    Count,
    /// `(s, separator, most pieces or a negative number) -> slice of text`, or of pointers to text
    Split,
    /// `(s) -> slice of the pieces between white space`
    Words,
    /// `(slice of text, separator) -> text`
    Join,
    /// `(s, old, new, most replacements or a negative number) -> text`
    Replace,
    /// `(s, characters) -> text`
    TrimLeft,
    /// `(s, characters) -> text`
    TrimRight,
    /// `(s) -> text`
    TrimSpace,
    /// `(s) -> text`
    ToLower,
    /// `(s) -> text`
    ToUpper,
    /// `(s, s) -> bool`
    EqualFold,
    /// `(s) -> (first code point, its width)`; U+FFFD with width 1 if invalid, or 0 if `s` is empty.
    DecodeChar,
    /// `(s, position) -> the 16-bit unit there`, where text is made of those. The position has been checked.
    UnitAt,
    /// `(64-bit integer) -> the same number in a narrower type`, where it is certain to fit, as a length may be.
    Narrow,
    /// `(s) -> number of code points`
    CharCount,
    /// `(code point) -> bool`
    CharIs(CharClass),
    /// `(s, base, bits) -> (number, ok)`, signed if the first target is. Base 0 follows a prefix such as
    /// `0x`, and 0 bits mean 64. The number is unspecified unless `ok`.
    ParseInt,
    /// `(integer) -> decimal text`
    FormatInt,
    /// `(a, b) -> a or b`, for integers and text; NaN if either float is.
    Min,
    Max,
    /// `(float) -> float`
    Abs,
    Floor,
    Ceil,
    Trunc,
    /// Halves go away from zero.
    Round,
    /// `(message, wrapped error or nil) -> a new error`
    NewError,
    /// `(error, target) -> bool`. May call methods of the errors.
    ErrorIs,
    /// `(error, pointer to the target, not boxed) -> bool`. Writes the target, and may call methods.
    ErrorAs,
    /// `(time, duration) -> time`
    TimeAdd,
    /// `(time, time) -> duration`, saturating.
    TimeSub,
    /// `(time, time) -> -1, 0 or 1`
    TimeCompare,
    /// `(time) -> bool`
    TimeIsZero,
    /// `(time) -> seconds since 1970`
    TimeUnix,
    /// `(context) -> channel that is closed once it has ended`. May call the context's own method.
    ContextDone,
    /// `(context, the error for cancelled, the error for expired) -> one of those, or nil`. Likewise.
    ContextError,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CharClass {
    Digit,
    Letter,
    Lower,
    Upper,
    Space,
}

impl Intrinsic {
    /// Whether it may run the project's code or write memory.
    pub fn has_effects(self) -> bool {
        matches!(self, Self::ErrorIs | Self::ErrorAs | Self::ContextDone | Self::ContextError)
    }
}

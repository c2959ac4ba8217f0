//! The secret that decides every replacement.

use std::fmt;

/// Whoever has it can test a guess at an original against its replacement, so it is never shown.
#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    /// The same secret, of any length, always gives the same key.
    pub fn from_secret(secret: impl AsRef<[u8]>) -> Self {
        Self(blake3::derive_key("Pathsmith masking key, version 1", secret.as_ref()))
    }

    /// Choices that depend on nothing but the key and these two.
    pub(crate) fn dice(&self, purpose: &str, value: impl AsRef<[u8]>) -> Dice {
        let mut hasher = blake3::Hasher::new_keyed(&self.0);
        hasher.update(purpose.as_bytes()).update(&[0]).update(value.as_ref());
        Dice { stream: hasher.finalize_xof(), block: [0; 64], used: 64 }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Key(..)")
    }
}

/// Not a generator from `rand`, whose ranges may be drawn differently in its next version.
pub(crate) struct Dice {
    stream: blake3::OutputReader,
    block: [u8; 64],
    used: usize,
}

impl Dice {
    /// `limit` is from 1 to 65,536.
    pub fn below(&mut self, limit: usize) -> usize {
        if self.used == self.block.len() {
            self.stream.fill(&mut self.block);
            self.used = 0;
        }
        self.used += 2;
        usize::from(u16::from_le_bytes([self.block[self.used - 2], self.block[self.used - 1]])) % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

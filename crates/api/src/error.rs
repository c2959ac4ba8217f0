//! The errors that end a command, or the work on one package.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something that the user can mend: bad usage, input, project or toolchain.
    #[error("{cause}")]
    Input { cause: String, advice: String },
    /// A fault in Pathsmith or in the machine.
    #[error("{0}")]
    Internal(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn input(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::Input { cause: cause.into(), advice: advice.into() }
    }

    /// An unexpected failure while `doing` something, such as "writing the harness".
    pub fn internal(doing: &str, cause: impl std::fmt::Display) -> Self {
        Self::Internal(format!("{doing}: {cause}"))
    }
}

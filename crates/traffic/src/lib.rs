//! Reads capture files and turns their records into seeds. `docs/captures.md` describes the format.

mod bind;
mod capture;
pub mod collect;
mod read;
mod scalar;
mod single;
mod stale;
pub mod wire;
mod write;

pub use capture::{Capture, seeds};
pub use read::{DEPTH_LIMIT, FILE_LIMIT, RECORD_LIMIT, parse, read};
pub use single::bind_value;
pub use write::{Encoding, write};

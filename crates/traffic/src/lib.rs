//! Reads and distils captures, and turns their records into seeds. `docs/captures.md` describes the format.

mod bind;
mod capture;
pub mod collect;
mod distil;
mod document;
mod http;
mod import;
mod pool;
mod read;
mod routing;
mod scalar;
mod single;
mod stale;
pub mod survey;
pub mod wire;
mod write;

pub use bind::pooled::Values;
pub use capture::{Capture, seeds};
pub use distil::{Distiller, Quota};
pub use read::{DEPTH_LIMIT, FILE_LIMIT, Format, RECORD_LIMIT, Reading, Sink, parse, read, stream};
pub use single::bind_value;
pub use write::{Encoding, ends_whole, write};

//! Reads what a text holds in another encoding, and writes changes back at the same length.

pub mod base64;
pub mod escapes;
pub mod json;

//! The real binary, on real Go modules, with the real solver.

mod distil;
mod generate;
mod handlers;
mod hard;
#[cfg(target_os = "linux")]
mod interrupts;
mod java;
mod maven;
mod paths;
mod refusals;
mod schema;
mod support;
mod targets;
mod traffic;
mod trust;

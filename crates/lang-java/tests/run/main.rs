//! Runs cases on a small project, with the real JDK.

mod fixture;
mod handover;
mod hazards;
mod state;
mod values;

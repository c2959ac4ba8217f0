//! The agent in real JVMs, on code at the level of Java 8.

mod fixture;
mod harmless;
mod records;

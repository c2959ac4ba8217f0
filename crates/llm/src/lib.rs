//! Asks a language model, and shows it no business names. This crate knows no syntax trees, runners or solver.

mod client;
mod conversation;
pub mod reply;
mod simplify;

pub use client::{
    Api, Caps, Client, Endpoint, Failure, KEY_VARIABLES, Message, Reply, Request, Settings, Speaker,
};
pub use conversation::{Conversation, Prompt};
pub use simplify::{JOINER, Names, Simplified, Simplifier, TARGET_MARK};

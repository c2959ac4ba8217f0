//! Makes values, and changes them.

mod appraise;
pub mod database;
mod documents;
mod http;
mod implicit;
mod levers;
mod makers;
mod mutate;
mod mutate_scalar;
pub mod passwords;
mod patches;
mod pattern;
mod plausible;
mod pool;
mod pull;
mod reads;
mod rescue;
mod rules;
mod samples;
mod scalars;
mod services;
mod twins;
mod values;
mod words;

pub use appraise::{CLUTTERED, cost, departure, is_plausible, is_tame};
pub use http::request_part;
pub use implicit::{inner_context, lacks_dependency};
pub use levers::Levers;
pub use makers::Makers;
pub use patches::{FAR_TIMES, around_usual_time, is_near_time, spellings, time_slots};
pub use pool::{Lender, Pool, prepared};
pub use samples::words_in;
pub use services::is_service;
pub use values::Factory;
pub use words::{Words, fields_used};

//! Rigs for the tests of every block.

mod random;
mod search;
mod signals;

pub use random::{Choices, check, check_many, choices, one_in, steps, wide};
pub use search::{Model, Rule, Searched, ensure, search};
pub use signals::{Signals, Watcher, values};

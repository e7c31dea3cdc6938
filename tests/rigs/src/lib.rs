//! Rigs for the tests of every block.

mod dice;
mod search;
mod signals;

pub use dice::Dice;
pub use search::{Model, Rule, Searched, ensure, search};
pub use signals::{Signals, Watcher, values};

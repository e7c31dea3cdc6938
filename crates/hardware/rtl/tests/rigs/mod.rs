//! Rigs for the tests of every hardware crate, which include this module by its path.
#![allow(dead_code, unused_imports, reason = "each crate's tests use a part")]

mod dice;
mod search;
mod signals;

pub use dice::Dice;
pub use search::{Model, Rule, Searched, ensure, search};
pub use signals::{Signals, Watcher, values};

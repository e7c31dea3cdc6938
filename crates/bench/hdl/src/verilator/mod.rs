//! From Verilog to a model in this process.

mod compile;
mod library;
mod ranges;
mod tool;
mod translate;
mod variables;
mod watchdog;

pub(crate) use compile::compile;
pub(crate) use library::{Field, Library, Mode, Model, Trouble};
pub(crate) use translate::Translation;
pub(crate) use variables::{Variable, Variables};

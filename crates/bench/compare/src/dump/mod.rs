//! Reading a dump, in one pass.

mod file;
mod fst;
mod fst_blocks;
mod header;
mod input;
mod steps;
mod time;
mod values;
mod vcd;
mod words;

pub(crate) use file::Dump;
pub(crate) use header::{Declarations, Header, Scope, Variable, normalised};
pub(crate) use input::scratch_file;
pub(crate) use steps::{Step, Stepper};
pub(crate) use time::{Time, Timescale};
pub(crate) use values::{MAX_WIDTH, Piece, Source, Values};

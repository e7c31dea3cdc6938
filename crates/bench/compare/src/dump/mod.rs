//! Reading a value change dump, in one pass and bounded memory.
//!
//! The `vcd` crate's parser is not used: it refuses VHDL's U, W, L, H and -, allocates for each
//! vector, and does not tell a whole file from one that is cut inside a word.

mod header;
mod steps;
mod values;
mod words;

pub(crate) use header::{Header, Scope, Timescale, Variable, normalised};
pub(crate) use steps::{Step, Steps};
pub(crate) use values::{Piece, Source, Values};
pub(crate) use words::Words;

//! The property engine, on traces that are written out.

mod definitions;
mod language;
mod long_runs;
mod random;
mod trace;
mod verilator;

//! The bus alone.

mod access;
mod arbiter;
mod backplane;
mod machines;
mod rig;
#[path = "../../../rtl/tests/rigs/mod.rs"]
mod rigs;
mod search;
mod synchronous;

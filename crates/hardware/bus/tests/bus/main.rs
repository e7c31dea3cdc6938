//! The bus alone.

mod access;
mod arbiter;
mod backplane;
mod lanes;
mod machines;
mod rig;
mod search;
mod synchronous;

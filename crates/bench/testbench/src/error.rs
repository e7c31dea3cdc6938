//! Bad input, with its place and cause.

pub use multiplus_input::Error;
pub(crate) use multiplus_input::{printable, quoted, suggest};

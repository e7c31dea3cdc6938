//! From a scenario's [`source`] to a [`tree`] that knows where each value came from, and from a
//! [`place`] in that to a typed value, or to an error that points there.

mod decode;
mod parser;
pub(crate) mod place;
pub(crate) mod print;
pub(crate) mod source;
pub(crate) mod tree;

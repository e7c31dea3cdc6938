//! From a property's text to its syntax, and from that to what an automaton follows.

mod lexer;
pub(crate) mod lowering;
pub(crate) mod parser;
pub(crate) mod syntax;

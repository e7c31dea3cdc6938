//! Reading scenarios.

mod clashes;
pub(crate) mod document;
pub(crate) mod fields;
pub(crate) mod rows;

pub use clashes::Displaced;

pub(crate) mod text {
    pub(crate) use multiplus_input::read_text as read;
}

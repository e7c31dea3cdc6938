//! Reading users' files, as people really save them.

pub(crate) mod document;
pub(crate) mod fields;
pub(crate) mod rows;
pub(crate) mod text;

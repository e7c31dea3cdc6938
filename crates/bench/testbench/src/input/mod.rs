//! Reading users' files, as people really save them.

pub(crate) mod document;
pub(crate) mod fields;
mod plain;
pub(crate) mod rows;
pub(crate) mod text;

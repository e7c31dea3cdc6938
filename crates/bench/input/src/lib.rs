//! Users' files, as people really save them, and the [`Error`] that names what is wrong with one.

mod error;
mod files;
mod header;
mod number;
pub mod readmemh;
mod rows;

pub use error::{Error, printable, quoted, shell_word, suggest};
pub use files::{Files, read_text, tidy};
pub use header::Column;
pub use number::whole_number;
pub use rows::Rows;

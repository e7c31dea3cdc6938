//! Functional coverage: the points that there are to cover, how often each has been seen, and the files
//! that keep that.

mod counts;
mod points;

pub use counts::Coverage;
pub use points::{cover, message, status, transition};

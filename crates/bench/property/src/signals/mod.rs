//! A design's signals: finding them by name, noticing their changes, and computing conditions from them.

pub(crate) mod compiler;
pub(crate) mod hierarchy;
pub(crate) mod logic;
pub(crate) mod taps;

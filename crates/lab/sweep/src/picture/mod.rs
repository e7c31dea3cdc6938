//! Pictures. Each displays as a whole SVG document.

mod axis;
mod bars;
mod chart;
mod cube;
mod frame;
mod stack;

pub use bars::Bars;
pub(crate) use chart::ceiling;
pub use chart::{Chart, Mark, Series};
pub(crate) use cube::{CubePicture, Shade};
pub(crate) use frame::Title;
pub(crate) use stack::Stack;

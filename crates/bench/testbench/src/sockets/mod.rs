//! A user's blocks: in the places of the paper's, or alone.

mod alone;
mod fitted;
mod replace;
mod voice;

pub use alone::Alone;
pub(crate) use fitted::Fitted;
pub use replace::{Replace, Site};
pub(crate) use voice::Hearing;
pub use voice::Voice;

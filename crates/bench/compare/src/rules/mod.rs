//! Judging a block by the rules of its pins, where the rest of the crate demands the model's every cycle.

mod referee;
mod ruled;
mod shadow;

pub(crate) use referee::TESTBENCH;
pub use referee::{Referee, Waived};
pub(crate) use ruled::Ruled;
pub use shadow::Shadow;

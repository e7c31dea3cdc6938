//! The monitors of the Multiplus model, and the [`Rule`]s that they hold it to.
//!
//! A monitor watches wires, and gives a [`Violation`] for the first that breaks a rule. Those of
//! [`pins`] judge any block with the right pins. The others know the paper's design, and ask more of it.

pub mod bus;
mod coverage;
pub mod deadlock;
pub mod dma;
mod fate;
mod flights;
mod frames;
pub mod links;
mod names;
pub mod network;
pub mod pins;
mod rule;
pub mod scoreboard;
pub mod shadow;
pub mod transactions;
mod variants;
mod violation;

pub use coverage::{Coverage, CoverageWatch};
pub use fate::Fate;
pub use names::{MessageId, Names};
pub use rule::Rule;
pub use violation::{Attempt, Checked, Concern, Violation, WrongPin};

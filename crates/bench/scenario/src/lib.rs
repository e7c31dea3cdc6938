//! What to build, what to run on it, and what to expect.
//!
//! A TOML file, or a [`ScenarioBuilder`], gives a [`description`]: plain data, with a field for each key.
//! Checking it gives a [`plan`], with every default filled in, and with the [`traffic`] that a
//! testbench draws on. A [`Scenario`] holds a plan and what it was made from.
//!
//! What lies beyond the paper comes from a [`Catalogue`], which checks its keys through a [`Place`].

mod action;
mod builder;
mod builtin;
pub mod description;
pub mod plan;
mod properties;
mod reading;
mod scenario;
pub mod traffic;

pub use action::{Action, OpKind, Outcome, Script, Step, hex, parse_master};
pub use builder::ScenarioBuilder;
pub use builtin::Builtin;
pub use description::Op;
pub use plan::{Catalogue, Paper};
pub use properties::Properties;
pub use reading::place::{Checked, Displaced, Place, Problem};
pub use scenario::Scenario;

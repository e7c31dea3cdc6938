//! The `[application]` table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Whole, choices};

/// A PM-PVM application, or DECK's ping-pong.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Application {
    /// Which one.
    pub name: ApplicationName,
    /// How many of the lowest nodes that have no program it takes. Default: all.
    pub tasks: Option<usize>,
    /// Its nodes, in place of `tasks`.
    pub nodes: Option<Vec<usize>>,
    /// The problem's size: a grid's side, keys, rows, cells, or a ping-pong's bytes.
    pub size: Option<usize>,
    /// Sweeps of sor, generations of placement, or round trips. Default: 2.
    pub iterations: Option<Whole<1, 1000>>,
    /// The design of PM-PVM's messages. Default: 3.
    pub design: Option<Whole<1, 3>>,
    /// The cycles that PM-PVM takes to allocate memory.
    pub allocation_cycles: Option<Whole<0, 1_000_000>>,
    /// The protocol of a ping-pong's messages. Default: auto, by their size.
    pub class: Option<Class>,
}

choices! {
    /// A program that comes with the model.
    ApplicationName { Sor, BubbleSort, Gauss, Placement, PingPong }
    /// One of DECK's protocols; or raw, for none.
    Class { Auto, Small, Medium, Large, Raw }
}

//! The `[traffic]` table.

use multiplus_rtl::Cycle;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::op::Status;
use super::values::{MAX_CYCLE, Number, Whole, choices, must_be};
use crate::action::OpKind;

/// A share of the whole, beside the others of its table. One that is left out is 0.
pub type Weight = Option<Number<0, 1_000_000>>;

/// Where traffic goes, when it is offered, and what it is; or else a file to replay.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Traffic {
    /// Where it goes. Default: uniform.
    pub pattern: Option<PatternName>,
    /// The hot spot's port or node. Default: 0.
    pub hotspot: Option<usize>,
    /// The share that goes to the hot spot. Default: 1.
    pub hotspot_share: Option<Number<0, 1>>,
    /// Each source's destination. Default: drawn from the seed.
    pub permutation: Option<Vec<usize>>,
    /// How much stays near, in the pattern of that name.
    pub locality: Option<Locality>,
    /// Confines traffic to so many sub-cubes of consecutive ports.
    pub partitions: Option<usize>,
    /// The bits of a port's number that traffic never changes, in place of `partitions`.
    pub partition_bits: Option<Vec<usize>>,
    /// When it is offered. By default the other keys say.
    pub injection: Option<InjectionName>,
    /// Packets per port per cycle, 0.1 by default; on a machine, ops per master per cycle.
    pub load: Option<Number<0, 1>>,
    /// The mean length of a burst. Default: 8.
    pub burst: Option<Number<1, 1_000_000>>,
    /// How long a load is offered. By default the run decides.
    pub cycles: Option<Whole<1, MAX_CYCLE>>,
    /// The first cycles of a load, which are not measured. Default: auto.
    pub warmup: Option<Warmup>,
    /// How much longer sources may work off their queues.
    pub drain: Option<Whole<0, MAX_CYCLE>>,
    /// A batch's messages from each source of a bare fabric. Default: 20.
    pub messages: Option<Whole<0, 1_000_000_000_000>>,
    /// A batch's accesses by each master of a machine. Default: 20.
    pub accesses: Option<Whole<0, 1_000_000_000_000>>,
    /// The cycles between the accesses of a batch, or the least and the most. Default: 0.
    pub think: Option<Vec<Whole<0, 1_000_000_000>>>,
    /// The lengths of a bare fabric's messages, each as likely. Default: 12.
    pub packets: Option<Vec<usize>>,
    /// The kinds of a machine's accesses. Default: 4 reads to 4 writes, a fetch and a DMA.
    pub mix: Option<Mix>,
    /// The bytes of an access, each as likely. Default: every power of two up to 128.
    pub sizes: Option<Vec<usize>>,
    /// The bytes of each node that accesses keep to. Default: 512.
    pub window: Option<usize>,
    /// The longest copy. Default: half the window, and at most 256.
    pub dma_size: Option<usize>,
    /// What each access must end with. Default: ok; any if there are faults or drops.
    pub status: Option<Status>,
    /// A CSV file of a machine's accesses, such as a log, relative to the scenario.
    pub replay: Option<String>,
    /// A replayed access waits for its cycle, and its gap. Default: true, if the file has either.
    pub replay_timed: Option<bool>,
    /// The ops to leave out of a replay.
    pub replay_skip: Option<Vec<OpKind>>,
}

/// The weights of the kinds of access.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mix {
    /// Reads over the data bus.
    pub read: Weight,
    /// Writes.
    pub write: Weight,
    /// Reads over the instruction bus.
    pub fetch: Weight,
    /// Copies.
    pub dma: Weight,
}

/// The weights of the places that an access may go to.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Locality {
    /// The master's own node.
    pub node: Weight,
    /// Another of its cluster.
    pub cluster: Weight,
    /// Another cluster's.
    pub remote: Weight,
}

choices! {
    /// A rule that gives each source its destinations.
    PatternName {
        Uniform, Hotspot, BitReverse, BitComplement, Shuffle, Transpose, Neighbour, Neighbor, Tornado,
        Permutation, Locality
    }
    /// At a steady pace or in bursts, whether or not the hardware keeps up; or a fixed amount from the start.
    InjectionName { Steady, Bursty, Batch }
}

/// A number of cycles; or, written as "auto", none, for the run to decide.
#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(extend("type" = ["integer", "string"], "pattern" = "^auto$"))]
pub struct Warmup(pub Option<Cycle>);

impl Serialize for Warmup {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.map_or(Value::from("auto"), Value::from).serialize(to)
    }
}

impl<'de> Deserialize<'de> for Warmup {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let cycles = match Value::deserialize(from).unwrap_or_default() {
            Value::String(word) if word.trim().eq_ignore_ascii_case("auto") => return Ok(Self(None)),
            // A setting that replaces "auto" stays text.
            Value::String(digits) => digits.parse().ok(),
            other => other.as_u64(),
        };
        cycles.map(|cycles| Self(Some(cycles))).ok_or_else(|| must_be("\"auto\", or a whole number"))
    }
}

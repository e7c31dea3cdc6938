//! A `[[fault]]` table.

use multiplus_rtl::Cycle;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{MAX_CYCLE, Number, Whole, choices};

/// A fault on a link or in a memory.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// What goes wrong.
    pub kind: FaultKind,
    /// The link's network. Default: data; for bit errors, both.
    pub network: Option<Network>,
    /// The link's level, where 0 leaves the sources. Bit errors without it lie on every level.
    pub level: Option<usize>,
    /// The link's line. Bit errors without it lie on every line.
    pub line: Option<usize>,
    /// The node whose memory is slow or dead.
    pub node: Option<usize>,
    /// Its first cycle. Default: 0.
    pub from: Option<Whole<0, { MAX_CYCLE - 1 }>>,
    /// The cycle after its last. Default: it lasts for good.
    pub until: Option<Cycle>,
    /// The packet to flip, counting those that cross the link from 0.
    pub packet: Option<Whole<0, MAX_CYCLE>>,
    /// The wire that flips or sticks. Parity is the one above the data.
    pub bit: Option<usize>,
    /// The handshake wire that sticks, in place of a `bit`.
    pub wire: Option<Wire>,
    /// What it sticks at.
    pub value: Option<Whole<0, 1>>,
    /// The chance of an error, for each bit on each link.
    pub rate: Option<Number<0, 1>>,
    /// Bit errors spare a message that has a flip already. Default: false.
    pub single: Option<bool>,
    /// The cycles by which a slow memory delays each beat.
    pub wait_states: Option<Whole<1, 1_000_000>>,
}

choices! {
    /// What goes wrong.
    FaultKind { Flip, BitErrors, Stuck, Stall, SlowMemory, DeadMemory }
    /// One of a machine's networks.
    Network { Data, Instruction }
    /// A wire of a link's handshake.
    Wire { Valid, Ready }
}

//! The tables that shape the hardware.

use multiplus_fabric::{MAX_DEPTH, Switching};
use multiplus_interface::{CLOCK_RATIOS, MAX_DMA_BLOCKS, MAX_RECEIVE_SLOTS, MAX_REPLY_BUFFERS};
use multiplus_message::{LENGTHS, MAX_CLUSTERS, NODES_PER_CLUSTER};
use multiplus_rtl::MAX_SYNC_STAGES;
use schemars::JsonSchema;
use serde::de::{SeqAccess, Visitor, value::SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize};

use super::values::{MAX_CYCLE, Whole, choices};

/// A machine's size.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Machine {
    /// Cluster c has nodes 8c to 8c + 7.
    pub clusters: Whole<1, { MAX_CLUSTERS as u64 }>,
    /// The first so many nodes of each cluster are fitted. Default: 8.
    pub nodes_per_cluster: Option<Whole<1, { NODES_PER_CLUSTER as u64 }>>,
    /// I/O processors. Default: 2.
    pub io_per_cluster: Option<Whole<0, 2>>,
}

/// A bare fabric, or both networks of a machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fabric {
    /// A bare fabric's ports: a power of two from 2 to 32,768.
    pub ports: Option<usize>,
    /// The packets that a switch's FIFO holds. Default: 16.
    pub fifo_depth: Option<Whole<1, { MAX_DEPTH as u64 }>>,
    /// Where a switch keeps its packets, of which it holds 2 × `fifo_depth` in all. Default: output.
    pub buffers: Option<Buffers>,
    /// When a switch takes a message, and when it passes it on. Default: wormhole.
    #[schemars(extend("enum" = Switching::all().iter().map(|one| one.name()).collect::<Vec<_>>()))]
    pub switching: Option<String>,
    /// A machine's network cycles in each bus cycle. Default: 1.
    #[schemars(extend("enum" = CLOCK_RATIOS))]
    pub clock_ratio: Option<u64>,
    /// What a bare fabric's sources send, in place of `[traffic]`.
    pub messages: Option<Messages>,
    /// The network of a bare fabric. Default: n-cube.
    pub topology: Option<Topology>,
    /// The most members of a crossbar: a power of two up to 64, the default.
    pub radix: Option<usize>,
    /// How long a request takes a crossbar's bus. Default: 4.
    pub request_cycles: Option<Whole<1, 255>>,
}

/// A machine's buses.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bus {
    /// A clocked bus with no synchronisers, as the paper proposes. Default: false.
    pub synchronous: Option<bool>,
    /// The flip-flops in each synchroniser. Default: 2.
    pub sync_stages: Option<Whole<1, { MAX_SYNC_STAGES as u64 }>>,
    /// Synchronisers take some edges late. Default: false.
    pub jitter: Option<bool>,
    /// The cycles before a master repeats an access. Default: 32.
    pub retry_wait: Option<Whole<1, 1_000_000>>,
    /// The cycles before an unanswered access is a bus error. Default: 256.
    pub watchdog: Option<Whole<32, 1_000_000>>,
}

/// A machine's network interfaces.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Interface {
    /// The cycles to wait for a reply. The default never passes without a fault.
    pub timeout: Option<Whole<1, MAX_CYCLE>>,
    /// The transactions that a receive memory holds. Default: one for every possible sender.
    pub receive_slots: Option<Whole<1, { MAX_RECEIVE_SLOTS as u64 }>>,
    /// What a full receive memory does. Default: drop.
    pub when_full: Option<WhenFull>,
    /// The blocks that a DMA has in flight. Default: 1.
    pub dma_blocks: Option<Whole<1, { MAX_DMA_BLOCKS as u64 }>>,
    /// The replies that can wait to leave. Default: 1.
    pub reply_buffers: Option<Whole<1, { MAX_REPLY_BUFFERS as u64 }>>,
}

choices! {
    /// A kind of network.
    Topology { NCube, Crossbar }
    /// The paper's FIFO on each output, or Tamir and Frazier's buffers on each input.
    Buffers { Output, Input, Safc, Damq }
    /// What a full receive memory does.
    WhenFull { Drop, Stall }
}

/// The messages of a bare fabric.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Messages {
    /// A CSV file with the columns `at`, `from`, `to` and `packets`, relative to the scenario.
    File(String),
    /// The messages themselves.
    List(Vec<Message>),
}

/// A message for a source to offer.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Message {
    /// The cycle from which it is on offer.
    pub at: Whole<0, MAX_CYCLE>,
    /// Its source's port.
    pub from: usize,
    /// Its destination's port.
    pub to: usize,
    /// Its length.
    #[schemars(extend("enum" = LENGTHS))]
    pub packets: usize,
}

/// The derived form would copy the list, and lose the places of its errors.
impl<'de> Deserialize<'de> for Messages {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Messages;

            fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str("a file's name in quotes, or a list of messages")
            }

            fn visit_str<E>(self, name: &str) -> Result<Messages, E> {
                Ok(Messages::File(name.into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Messages, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items)).map(Messages::List)
            }
        }
        from.deserialize_any(Either)
    }
}

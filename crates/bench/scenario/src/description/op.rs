//! A master's list of ops.

use multiplus_message::{MAX_CLUSTERS, NODE_BYTES, NODES_PER_CLUSTER};
use multiplus_rtl::Cycle;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Hex, MAX_CYCLE, Whole, choices};
use crate::action::Outcome;

const LAST_NODE: u64 = (MAX_CLUSTERS * NODES_PER_CLUSTER - 1) as u64;
const LAST_OFFSET: u64 = NODE_BYTES as u64 - 1;

/// A node, or else a cluster's I/O processor, and what it does.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Master {
    /// The node.
    pub node: Option<usize>,
    /// The I/O processor's cluster.
    pub cluster: Option<usize>,
    /// The I/O processor: 0 or 1.
    pub io: Option<usize>,
    /// They run one after another.
    pub ops: Vec<Op>,
}

/// One step of a master's program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Op {
    /// What it does.
    pub op: OpName,
    /// The node whose memory it uses; for a DMA, the source. One that the machine lacks gives a bus error.
    pub node: Option<Whole<0, LAST_NODE>>,
    /// The place in that memory: a multiple of the size, except for a DMA. Default: 0.
    pub offset: Option<Whole<0, LAST_OFFSET>>,
    /// The node that a DMA copies to.
    pub to_node: Option<Whole<0, LAST_NODE>>,
    /// The place that a DMA copies to. Default: 0.
    pub to_offset: Option<Whole<0, LAST_OFFSET>>,
    /// Bytes: a power of two up to 128, or any number for a DMA.
    pub size: Option<usize>,
    /// What a write stores.
    pub data: Option<Hex>,
    /// What a read or fetch must give.
    pub expect: Option<Hex>,
    /// What a poll waits for.
    pub until: Option<Hex>,
    /// What it must end with. Default: ok.
    pub status: Option<Status>,
    /// A word by which the summary and `expect.forbid` know a read or fetch.
    pub label: Option<String>,
    /// How long a wait is.
    pub cycles: Option<Whole<0, MAX_CYCLE>>,
    /// Makes a wait's length random, from `cycles` up to this.
    pub up_to: Option<Cycle>,
}

choices! {
    /// What an op does.
    OpName { Read, Write, Fetch, Dma, Poll, Wait }
    /// What an op must end with.
    Status { Ok, BusError, ParityError, Timeout, Any }
}

impl Status {
    /// `None` is any.
    pub(crate) fn outcome(self) -> Option<Outcome> {
        Outcome::ALL.get(self as usize).copied()
    }
}

impl Op {
    #[rustfmt::skip]
    const BLANK: Self = Self {
        op: OpName::Wait, node: None, offset: None, to_node: None, to_offset: None, size: None, data: None,
        expect: None, until: None, status: None, label: None, cycles: None, up_to: None,
    };

    fn at(op: OpName, node: usize, offset: u32) -> Self {
        Self { op, node: Some(Whole(node as u64)), offset: Some(Whole(offset.into())), ..Self::BLANK }
    }

    /// Writes 1 to 128 bytes, a power of two, at an offset that is a multiple of their number.
    pub fn write(node: usize, offset: u32, data: &[u8]) -> Self {
        Self { data: Some(Hex(data.into())), ..Self::at(OpName::Write, node, offset) }
    }

    /// Reads over the data bus.
    pub fn read(node: usize, offset: u32, size: usize) -> Self {
        Self { size: Some(size), ..Self::at(OpName::Read, node, offset) }
    }

    /// Reads over the instruction bus.
    pub fn fetch(node: usize, offset: u32, size: usize) -> Self {
        Self { size: Some(size), ..Self::at(OpName::Fetch, node, offset) }
    }

    /// Reads again and again, until the data are `until`.
    pub fn poll(node: usize, offset: u32, until: &[u8]) -> Self {
        Self { until: Some(Hex(until.into())), ..Self::at(OpName::Poll, node, offset) }
    }

    /// Has the cluster's DMA controller copy any number of bytes, and waits for the end.
    pub fn dma(node: usize, offset: u32, to_node: usize, to_offset: u32, size: usize) -> Self {
        let (to_node, to_offset) = (Some(Whole(to_node as u64)), Some(Whole(to_offset.into())));
        Self { to_node, to_offset, size: Some(size), ..Self::at(OpName::Dma, node, offset) }
    }

    /// Does nothing for some cycles.
    pub fn wait(cycles: Cycle) -> Self {
        Self { cycles: Some(Whole(cycles)), ..Self::BLANK }
    }

    /// Fails the run unless this read or fetch gives `data`.
    pub fn expect(self, data: &[u8]) -> Self {
        Self { expect: Some(Hex(data.into())), ..self }
    }

    /// Fails the run unless this op ends with `outcome`, in place of `Ok`.
    pub fn status(self, outcome: Outcome) -> Self {
        let all = [Status::Ok, Status::BusError, Status::ParityError, Status::Timeout];
        Self { status: Some(all[outcome as usize]), ..self }
    }

    /// Lets this op end in any way. A wait stays as it is.
    pub fn any_status(self) -> Self {
        Self { status: (self.op != OpName::Wait).then_some(Status::Any), ..self }
    }
}

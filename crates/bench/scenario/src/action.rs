//! What a master does: an op that has been checked.

use std::fmt;

use multiplus_bus::Status;
use multiplus_machine::MasterId;
use multiplus_message::{Address, Burst, MAX_BURST, MAX_CLUSTERS, NODES_PER_CLUSTER};
use multiplus_rtl::Cycle;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What an op does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OpKind {
    /// A read over the data bus.
    Read,
    /// A write over the data bus.
    Write,
    /// A read over the instruction bus.
    Fetch,
    /// A copy by the DMA controller.
    Dma,
    /// Reads, until they give a value.
    Poll,
}

impl OpKind {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Read, Self::Write, Self::Fetch, Self::Dma, Self::Poll];

    /// Its name in scenarios and logs.
    pub fn name(self) -> &'static str {
        ["read", "write", "fetch", "dma", "poll"][self as usize]
    }
}

/// How an op ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// It was performed.
    Ok,
    /// Nothing answers to the address, or its owner refused it.
    BusError,
    /// A message was damaged on its way.
    ParityError,
    /// No reply came in time. A write may be performed later, or never.
    Timeout,
}

impl Outcome {
    /// Every outcome.
    pub const ALL: [Self; 4] = [Self::Ok, Self::BusError, Self::ParityError, Self::Timeout];

    /// Its name in scenarios and logs.
    pub fn name(self) -> &'static str {
        ["ok", "bus-error", "parity-error", "timeout"][self as usize]
    }

    /// That of an access which the bus ends with `status`.
    #[inline]
    pub fn of(status: Status) -> Self {
        match status {
            Status::Ok => Self::Ok,
            Status::ParityError => Self::ParityError,
            Status::Timeout => Self::Timeout,
            // A master never ends an access with the first two.
            Status::Retry | Status::ViaNetwork | Status::BusError => Self::BusError,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// An op that uses the hardware.
#[derive(Clone, Debug)]
pub struct Action {
    /// What it does.
    pub kind: OpKind,
    /// For a DMA, the source.
    pub address: Address,
    /// The place that it reaches: `address`, or a DMA's destination.
    pub target: Address,
    /// Its bytes.
    pub size: usize,
    /// What a write stores, or a read must or a poll does wait to give.
    pub data: Option<Burst>,
    /// What it must end with, unless any outcome will do.
    pub status: Option<Outcome>,
    /// Its place among the scenario's labelled reads.
    pub label: Option<usize>,
}

/// One step of a master's program.
#[derive(Clone, Debug)]
pub enum Step {
    /// An op that uses the hardware.
    Act(Action),
    /// A pause of a length drawn from this range.
    Wait(Cycle, Cycle),
}

impl Action {
    /// An access that must succeed.
    #[inline]
    pub fn new(kind: OpKind, address: Address, size: usize) -> Self {
        Self { kind, address, target: address, size, data: None, status: Some(Outcome::Ok), label: None }
    }

    /// Its `data`, cut to its size.
    #[inline]
    pub fn bytes(&self) -> Option<&[u8]> {
        self.data.as_ref().map(|data| &data[..self.size])
    }
}

/// A master's steps, each in a quarter of the room that it takes while it runs.
#[derive(Debug)]
pub struct Script(Vec<Packed>);

#[derive(Debug)]
enum Packed {
    Act {
        kind: OpKind,
        addresses: [Address; 2],
        size: u32,
        data: Box<[u8]>,
        status: Option<Outcome>,
        label: Option<u8>,
    },
    Wait(Cycle, Cycle),
}

impl Script {
    /// How many steps it has.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The step after `earlier` others.
    pub fn step(&self, earlier: usize) -> Option<Step> {
        Some(match *self.0.get(earlier)? {
            Packed::Wait(least, most) => Step::Wait(least, most),
            Packed::Act { kind, addresses: [address, target], size, ref data, status, label } => {
                let mut action = Action {
                    target,
                    status,
                    label: label.map(usize::from),
                    ..Action::new(kind, address, size as usize)
                };
                if !data.is_empty() {
                    action.data.insert([0; MAX_BURST])[..data.len()].copy_from_slice(data);
                }
                Step::Act(action)
            }
        })
    }

    /// All of them, in order.
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        (0..).map_while(|earlier| self.step(earlier))
    }
}

impl FromIterator<Step> for Script {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let pack = |step| match step {
            Step::Wait(least, most) => Packed::Wait(least, most),
            Step::Act(ref action @ Action { kind, address, target, size, status, label, .. }) => {
                let (data, label) =
                    (action.bytes().unwrap_or_default().into(), label.map(|label| label as u8));
                Packed::Act { kind, addresses: [address, target], size: size as u32, data, status, label }
            }
        };
        Self(steps.into_iter().map(pack).collect())
    }
}

pub(crate) const SIZES: &str = "1, 2, 4, 8, 16, 32, 64 or 128";

pub(crate) fn is_size(bytes: usize) -> bool {
    bytes.is_power_of_two() && bytes <= MAX_BURST
}

/// The node or I/O processor that logs call `name`, such as `17` or `io3.1`.
pub fn parse_master(name: &str) -> Option<MasterId> {
    let number = |digits: &str, count| digits.parse().ok().filter(|number| *number < count);
    match name.strip_prefix("io").and_then(|rest| rest.split_once('.')) {
        Some((cluster, io)) => Some(MasterId::io(number(cluster, MAX_CLUSTERS)?, number(io, 2)?)),
        None => number(name, MAX_CLUSTERS * NODES_PER_CLUSTER).map(MasterId::node),
    }
}

/// Bytes as scenarios and logs write them.
pub fn hex(bytes: &[u8]) -> impl fmt::Display {
    struct Hex<'a>(&'a [u8]);
    impl fmt::Display for Hex<'_> {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
        }
    }
    Hex(bytes)
}

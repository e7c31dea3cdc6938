//! The ops of a master's program.

use std::fmt;

use multiplus_bus::Status;
use multiplus_message::{Address, Burst, MAX_BURST, MAX_CLUSTERS, NODE_BYTES, NODES_PER_CLUSTER};
use multiplus_rtl::Cycle;

use super::MAX_CYCLE;
use crate::Error;
use crate::input::fields::{Field, Table};

/// What an op does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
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
    pub(crate) const ALL: [Self; 5] = [Self::Read, Self::Write, Self::Fetch, Self::Dma, Self::Poll];

    /// Its name in scenarios and logs.
    pub fn name(self) -> &'static str {
        ["read", "write", "fetch", "dma", "poll"][self as usize]
    }
}

/// How an op ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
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
    pub(crate) const ALL: [Self; 4] = [Self::Ok, Self::BusError, Self::ParityError, Self::Timeout];

    /// Its name in scenarios and logs.
    pub fn name(self) -> &'static str {
        ["ok", "bus-error", "parity-error", "timeout"][self as usize]
    }

    pub(crate) fn of(status: Status) -> Self {
        match status {
            Status::Ok => Self::Ok,
            Status::ParityError => Self::ParityError,
            Status::Timeout => Self::Timeout,
            // A master never ends an access with the first two.
            Status::Retry | Status::ViaNetwork | Status::BusError => Self::BusError,
        }
    }

    /// Reads a `status` key. `None` is `any`.
    pub(crate) fn read(field: Field<'_>) -> Result<Option<Self>, Error> {
        let mut choices = Self::ALL.map(|outcome| (outcome.name(), Some(outcome))).to_vec();
        choices.push(("any", None));
        field.choice(&choices)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// An op that uses the hardware.
#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub kind: OpKind,
    /// For a DMA, the source.
    pub address: Address,
    /// The place that it reaches: `address`, or a DMA's destination.
    pub target: Address,
    pub size: usize,
    /// What a write stores, or a read must or a poll does wait to give.
    pub data: Option<Burst>,
    /// What it must end with, unless any outcome will do.
    pub status: Option<Outcome>,
    /// Its place among the scenario's labelled reads.
    pub label: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Act(Action),
    /// A pause of a length drawn from this range.
    Wait(Cycle, Cycle),
}

impl Action {
    /// An access that must succeed.
    pub fn new(kind: OpKind, address: Address, size: usize) -> Self {
        Self { kind, address, target: address, size, data: None, status: Some(Outcome::Ok), label: None }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.data.as_ref().map(|data| &data[..self.size])
    }
}

impl Step {
    /// Reads an op. A `label` is added to `labels`.
    pub fn read(table: Table<'_>, labels: &mut Vec<String>) -> Result<Self, Error> {
        let mut kinds = OpKind::ALL.map(|kind| (kind.name(), Some(kind))).to_vec();
        kinds.push(("wait", None));
        if table.get("op").is_none() {
            table.only(
                "an op",
                &[
                    "op",
                    "node",
                    "offset",
                    "size",
                    "data",
                    "expect",
                    "until",
                    "to_node",
                    "to_offset",
                    "status",
                    "label",
                    "cycles",
                    "up_to",
                ],
            )?;
        }
        let Some(kind) = table.need("op")?.choice(&kinds)? else {
            table.only("a wait", &["op", "cycles", "up_to"])?;
            let cycles = table.need("cycles")?.integer(0..=MAX_CYCLE)?;
            return Ok(Self::Wait(cycles, table.integer("up_to", cycles..=MAX_CYCLE)?.unwrap_or(cycles)));
        };
        let own_keys: &[&str] = match kind {
            OpKind::Read | OpKind::Fetch => &["size", "expect", "label"],
            OpKind::Write => &["data", "size"],
            OpKind::Poll => &["until", "size"],
            OpKind::Dma => &["to_node", "to_offset", "size"],
        };
        table.only(
            format_args!("a {}", kind.name()),
            &[&["op", "node", "offset", "status"], own_keys].concat(),
        )?;
        let mut action = Action::new(kind, read_address(table, "node", "offset")?, 0);
        action.status = table.read("status", Outcome::read)?.unwrap_or(action.status);
        action.label = table.read("label", |field| read_label(field, labels))?;
        match kind {
            OpKind::Dma => {
                action.target = read_address(table, "to_node", "to_offset")?;
                action.size = table.need("size")?.integer(0..=u32::MAX as usize)?;
            }
            OpKind::Write => action.read_burst(table, Some(table.need("data")?))?,
            OpKind::Poll => action.read_burst(table, Some(table.need("until")?))?,
            OpKind::Read | OpKind::Fetch => action.read_burst(table, table.get("expect"))?,
        }
        if action.status.is_some_and(|status| status != Outcome::Ok) {
            table.without(&["expect"], "a read that fails has no data")?;
        }
        Ok(Self::Act(action))
    }
}

impl Action {
    /// Takes the size and data of a single access, which must be one that the bus can make.
    fn read_burst(&mut self, table: Table<'_>, data: Option<Field<'_>>) -> Result<(), Error> {
        let size = table.read("size", read_size)?;
        self.size = match data {
            None => read_size(table.need("size")?)?,
            Some(field) => {
                let bytes = field.hex()?;
                let count = bytes.len();
                if !count.is_power_of_two() || count > MAX_BURST {
                    return Err(
                        field.error(format_args!("these data have {count} bytes; an access has {SIZES}"))
                    );
                }
                if let Some(size) = size.filter(|&size| size != count) {
                    return Err(
                        field.error(format_args!("these data have {count} bytes, but `size` is {size}"))
                    );
                }
                self.data.insert([0; MAX_BURST])[..count].copy_from_slice(&bytes);
                count
            }
        };
        if self.address.aligned(self.size) == self.address {
            return Ok(());
        }
        let (offset, size) = (self.address.offset(), self.size);
        Err(table.need("offset")?.error(format_args!(
            "misaligned access: offset {offset:#x} is not a multiple of the size, {size}"
        )))
    }
}

pub(crate) const SIZES: &str = "1, 2, 4, 8, 16, 32, 64 or 128";

pub(crate) fn read_size(field: Field<'_>) -> Result<usize, Error> {
    field
        .whole()
        .filter(|size: &usize| size.is_power_of_two() && *size <= MAX_BURST)
        .ok_or_else(|| field.must_be(SIZES))
}

/// Any node may be named: one that the machine lacks gives a bus error.
fn read_address(table: Table<'_>, node: &str, offset: &str) -> Result<Address, Error> {
    let node = table.need(node)?.integer(0..=MAX_CLUSTERS * NODES_PER_CLUSTER - 1)?;
    Ok(Address::new(node, table.integer(offset, 0..=NODE_BYTES - 1)?.unwrap_or(0)))
}

fn read_label(field: Field<'_>, labels: &mut Vec<String>) -> Result<usize, Error> {
    const MAX_LABELS: usize = 256;
    let label = field.text()?.to_lowercase();
    if label.is_empty() || !label.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
        return Err(field.must_be("a word of letters, digits and `_`"));
    }
    if labels.contains(&label) || labels.len() == MAX_LABELS {
        return Err(field.error(format_args!("labels must differ, and a scenario has at most {MAX_LABELS}")));
    }
    labels.push(label);
    Ok(labels.len() - 1)
}

/// Bytes as scenarios and logs write them.
pub(crate) fn hex(bytes: &[u8]) -> impl fmt::Display {
    struct Hex<'a>(&'a [u8]);
    impl fmt::Display for Hex<'_> {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
        }
    }
    Hex(bytes)
}

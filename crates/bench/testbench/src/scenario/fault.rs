//! The keys of a `[[fault]]` table.

use std::fmt;
use std::ops::Range;

use multiplus_machine::Side;
use multiplus_route::{Cube, Link};
use multiplus_rtl::{Cycle, NEVER};

use super::machine::read_node;
use super::{Hardware, MAX_CYCLE};
use crate::Error;
use crate::input::fields::{Field, Table};

pub(super) const MAX_FAULTS: usize = 1024;

/// The links that a fault lies on. What is `None` is any.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub side: Option<Side>,
    pub level: Option<usize>,
    pub line: Option<usize>,
}

impl Site {
    pub fn covers(self, side: Side, link: Link) -> bool {
        self.side.is_none_or(|own| own == side)
            && self.level.is_none_or(|level| level == link.level)
            && self.line.is_none_or(|line| line == link.line)
    }

    /// The link, if there is just one.
    pub fn link(self) -> Option<(Side, Link)> {
        Some((self.side?, Link { level: self.level?, line: self.line? }))
    }
}

/// What a fault does to a link. Bits count as on the wires, with parity above the data.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effect {
    Flip {
        packet: u64,
        bit: u32,
    },
    /// `rate` is for each bit on each link. With `single`, no message is hit twice.
    BitErrors {
        rate: f64,
        single: bool,
    },
    StuckBit {
        bit: u32,
        high: bool,
    },
    /// `valid` or `ready` is stuck. With both low, the link stalls.
    Handshake {
        valid: Option<bool>,
        ready: Option<bool>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Link(Site, Effect),
    /// A node, and its wait states: [`NEVER`] if it is dead.
    Memory(usize, Cycle),
}

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub kind: &'static str,
    pub target: Target,
    pub cycles: Range<Cycle>,
}

const KINDS: [(&str, &[&str]); 6] = [
    ("flip", &["network", "level", "line", "packet", "bit"]),
    ("bit-errors", &["network", "level", "line", "from", "until", "rate", "single"]),
    ("stuck", &["network", "level", "line", "from", "until", "bit", "wire", "value"]),
    ("stall", &["network", "level", "line", "from", "until"]),
    ("slow-memory", &["node", "from", "until", "wait_states"]),
    ("dead-memory", &["node", "from", "until"]),
];

impl Fault {
    pub(super) fn read(table: Table<'_>, hardware: &Hardware) -> Result<Self, Error> {
        let (kind, keys) = table.need("kind")?.choice(&KINDS.map(|kind| (kind.0, kind)))?;
        table.only(format_args!("a `{kind}` fault"), &[&["kind"], keys].concat())?;
        let from = table.integer("from", 0..=MAX_CYCLE - 1)?.unwrap_or(0);
        let cycles = from..table.integer("until", from + 1..=MAX_CYCLE)?.unwrap_or(NEVER);
        let target = match hardware {
            Hardware::Machine(machine) if keys.contains(&"node") => {
                let wait_states = if kind == "dead-memory" {
                    NEVER
                } else {
                    table.need("wait_states")?.integer(1..=1_000_000)?
                };
                Target::Memory(read_node(table.need("node")?, &machine.config)?, wait_states)
            }
            Hardware::Fabric(_) if keys.contains(&"node") => {
                return Err(table.error("a bare fabric has no memories"));
            }
            Hardware::Machine(machine) => read_link_fault(table, kind, machine.config.cube(), &Side::BOTH)?,
            Hardware::Fabric(fabric) => read_link_fault(table, kind, fabric.cube, &[Side::Data])?,
        };
        Ok(Self { kind, target, cycles })
    }

    /// Whether it can keep a message from arriving, for good.
    pub fn blocks_for_good(&self) -> bool {
        matches!(self.target, Target::Link(_, Effect::Handshake { .. })) && self.cycles.end == NEVER
    }
}

fn read_link_fault(table: Table<'_>, kind: &str, cube: Cube, sides: &[Side]) -> Result<Target, Error> {
    let sides: Vec<_> = sides.iter().map(|&side| (side.name(), side)).collect();
    let mut site = Site {
        side: table.read("network", |field| field.choice(&sides))?,
        level: table.integer("level", 0..=cube.stages())?,
        line: table.integer("line", 0..=cube.ports() - 1)?,
    };
    if kind != "bit-errors" {
        table.need("level").and(table.need("line"))?;
        site.side.get_or_insert(Side::Data);
    }
    let bit = || table.need("bit")?.integer(0..=cube.packet_width());
    let effect = match kind {
        "flip" => Effect::Flip { packet: table.need("packet")?.integer(0..=MAX_CYCLE)?, bit: bit()? },
        "bit-errors" => Effect::BitErrors {
            rate: table.need("rate")?.number(0.0..=1.0)?,
            single: table.read("single", Field::boolean)?.unwrap_or(false),
        },
        "stall" => Effect::Handshake { valid: Some(false), ready: Some(false) },
        _ => {
            let high = table.need("value")?.integer(0..=1)? == 1;
            match table.get("wire") {
                None => Effect::StuckBit { bit: bit()?, high },
                Some(wire) => {
                    table.without(&["bit"], "a fault sticks a `bit` or a `wire`, not both")?;
                    let (valid, ready) =
                        wire.choice(&[("valid", (Some(high), None)), ("ready", (None, Some(high)))])?;
                    Effect::Handshake { valid, ready }
                }
            }
        }
    };
    Ok(Target::Link(site, effect))
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.kind)?;
        match self.target {
            Target::Memory(node, _) => write!(formatter, ", node {node}"),
            Target::Link(Site { side, level, line }, _) => {
                side.iter().try_for_each(|side| write!(formatter, ", {}", side.name()))?;
                level.iter().try_for_each(|level| write!(formatter, ", level {level}"))?;
                line.iter().try_for_each(|line| write!(formatter, ", line {line}"))
            }
        }
    }
}

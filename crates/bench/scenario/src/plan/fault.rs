//! A scenario's faults.

use std::fmt;
use std::ops::Range;

use multiplus_machine::{Config, Side};
use multiplus_route::{Cube, Link};
use multiplus_rtl::{Cycle, NEVER};

use crate::description::{self, Description, FaultKind, MAX_CYCLE, Network, Wire};
use crate::reading::place::{Checked, Place};
use crate::traffic::fitted_node;

const MOST_FAULTS: usize = 1024;

/// The links that a fault lies on. What is `None` is any.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The network.
    pub side: Option<Side>,
    /// 0 leaves the sources.
    pub level: Option<usize>,
    /// The link within its level.
    pub line: Option<usize>,
}

impl Site {
    /// Whether it includes a link.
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
#[allow(missing_docs)]
pub enum Effect {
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

/// Where a fault lies, and what it does there.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// Some links.
    Link(Site, Effect),
    /// A node, and its wait states: [`NEVER`] if it is dead.
    Memory(usize, Cycle),
}

/// A fault that fits its hardware.
#[derive(Clone, Debug)]
pub struct Fault {
    /// As the scenario names it.
    pub kind: &'static str,
    /// Where it lies, and what it does there.
    pub target: Target,
    /// When it is active.
    pub cycles: Range<Cycle>,
}

impl Fault {
    /// Those of a `machine`, or else a bare fabric, whose networks have this `cube`.
    pub(super) fn all(
        given: &Description,
        root: Place<'_>,
        cube: Cube,
        machine: Option<&Config>,
    ) -> Checked<Vec<Self>> {
        if let Some(beyond) = root.key("fault").items().nth(MOST_FAULTS) {
            return Err(beyond.error(format_args!("a scenario has at most {MOST_FAULTS} faults")));
        }
        let faults = given.fault.iter().flatten().zip(root.key("fault").items());
        faults.map(|(given, at)| Self::new(given, at, cube, machine)).collect()
    }

    fn new(given: &description::Fault, at: Place<'_>, cube: Cube, machine: Option<&Config>) -> Checked<Self> {
        let (kind, keys) = match given.kind {
            FaultKind::Flip => ("flip", "kind network level line packet bit"),
            FaultKind::BitErrors => ("bit-errors", "kind network level line from until rate single"),
            FaultKind::Stuck => ("stuck", "kind network level line from until bit wire value"),
            FaultKind::Stall => ("stall", "kind network level line from until"),
            FaultKind::SlowMemory => ("slow-memory", "kind node from until wait_states"),
            FaultKind::DeadMemory => ("dead-memory", "kind node from until"),
        };
        at.only(format_args!("a `{kind}` fault"), &Vec::from_iter(keys.split(' ')), &["kind"])?;
        let from = given.from.unwrap_or_default().0;
        let cycles = from..at.bounded("until", given.until, from + 1..=MAX_CYCLE)?.unwrap_or(NEVER);
        let node = || {
            let config = machine.ok_or_else(|| at.error("a bare fabric has no memories"))?;
            fitted_node(at.key("node"), at.need("node", given.node)?, config)
        };
        let target = match given.kind {
            FaultKind::SlowMemory => Target::Memory(node()?, at.need("wait_states", given.wait_states)?.0),
            FaultKind::DeadMemory => Target::Memory(node()?, NEVER),
            _ => Target::Link(site(given, at, cube, machine.is_some())?, effect(given, at, cube)?),
        };
        Ok(Self { kind, target, cycles })
    }

    /// Whether it can keep a message from arriving, for good.
    pub fn blocks_for_good(&self) -> bool {
        matches!(self.target, Target::Link(_, Effect::Handshake { .. })) && self.cycles.end == NEVER
    }
}

fn site(given: &description::Fault, at: Place<'_>, cube: Cube, is_machine: bool) -> Checked<Site> {
    let side =
        given.network.map(|network| if network == Network::Data { Side::Data } else { Side::Instruction });
    if side == Some(Side::Instruction) && !is_machine {
        return Err(at.key("network").must_be("`data`, which is a bare fabric's only one"));
    }
    let level = at.bounded("level", given.level, 0..=cube.stages())?;
    let line = at.bounded("line", given.line, 0..=cube.ports() - 1)?;
    if given.kind == FaultKind::BitErrors {
        return Ok(Site { side, level, line });
    }
    at.need("level", level).and(at.need("line", line))?;
    Ok(Site { side: side.or(Some(Side::Data)), level, line })
}

fn effect(given: &description::Fault, at: Place<'_>, cube: Cube) -> Checked<Effect> {
    let bit = || {
        at.key("bit")
            .within(at.need("bit", given.bit)?, 0..=cube.packet_width() as usize)
            .map(|bit| bit as u32)
    };
    let high = || at.need("value", given.value).map(|value| value.0 == 1);
    if given.wire.is_some() {
        at.not_both(&["bit"], &["wire"], "a fault sticks a `bit` or a `wire`, not both")?;
    }
    Ok(match (given.kind, given.wire) {
        (FaultKind::Flip, _) => Effect::Flip { packet: at.need("packet", given.packet)?.0, bit: bit()? },
        (FaultKind::BitErrors, _) => {
            Effect::BitErrors { rate: at.need("rate", given.rate)?.0, single: given.single == Some(true) }
        }
        (FaultKind::Stall, _) => Effect::Handshake { valid: Some(false), ready: Some(false) },
        (_, None) => Effect::StuckBit { high: high()?, bit: bit()? },
        (_, Some(Wire::Valid)) => Effect::Handshake { valid: Some(high()?), ready: None },
        (_, Some(Wire::Ready)) => Effect::Handshake { valid: None, ready: Some(high()?) },
    })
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

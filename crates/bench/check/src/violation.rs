//! What a monitor reports.

use std::fmt;

use multiplus_machine::{MasterId, Side};
use multiplus_message::Address;
use multiplus_route::{Cube, Link};
use multiplus_rtl::{Cycle, NEVER};
use serde::Serialize;

use crate::Rule;

/// The cycles before a violation that show how it came about: at least, and at most.
const LEAD_UP: (Cycle, Cycle) = (300, 1_000_000);

/// What a monitor finds in one cycle.
pub type Checked<T = ()> = Result<T, Box<Violation>>;

/// The violation of a rule by a block, with a formatted detail.
#[macro_export]
macro_rules! violation {
    ($rule:ident, $block:expr, $($detail:tt)+) => {
        $crate::Violation::boxed($crate::Rule::$rule, &$block, format_args!($($detail)+))
    };
}

/// Returns a [`violation!`] unless a condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($violation:tt)+) => {
        if !$condition {
            return Err($crate::violation!($($violation)+));
        }
    };
}

/// A broken rule. The first ends the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The rule.
    #[serde(skip)]
    pub rule: Rule,
    /// The rule's name, or that of the assertion.
    #[serde(rename = "rule")]
    pub name: Box<str>,
    /// The cycle whose wires show it.
    pub cycle: Cycle,
    /// The block at fault, by its place in a waveform's hierarchy.
    pub block: String,
    /// What was seen.
    pub detail: String,
    /// The pin of a replaced block that shows it.
    #[serde(flatten)]
    pub pin: Option<Box<WrongPin>>,
    /// What else it concerns.
    #[serde(skip)]
    pub concerns: Vec<Concern>,
    /// The cycle in which the first of that began.
    #[serde(skip)]
    pub since: Cycle,
}

/// A pin that breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WrongPin {
    /// Its name.
    #[serde(rename = "pin")]
    pub name: String,
    /// What the rule allows.
    pub expected: String,
    /// What it has.
    pub actual: String,
}

/// Something to look at beside the block at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Concern {
    /// A link in the ring of a deadlock.
    Link(Side, Link),
    /// An access.
    Access(Attempt),
    /// A signal of a property.
    Signal(String),
    /// That of a message, between two ports.
    Way {
        /// Its network.
        side: Side,
        /// Its source.
        from: usize,
        /// Its destination.
        to: usize,
    },
}

/// An access or an op that a violation concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// Whose it is.
    pub master: MasterId,
    /// Its bus.
    pub side: Side,
    /// Whether data go to the master.
    pub is_read: bool,
    /// The first byte that it reaches.
    pub address: Address,
    /// How many it does.
    pub size: usize,
    /// The cycle in which it began.
    pub start: Cycle,
}

impl Violation {
    /// The violation of `rule` by `block`. Whoever runs the monitor says [when](Self::at).
    #[cold]
    pub fn boxed(rule: Rule, block: &dyn fmt::Display, detail: fmt::Arguments<'_>) -> Box<Self> {
        let (block, detail) = (block.to_string(), detail.to_string());
        Box::new(Self {
            rule,
            name: rule.name().into(),
            cycle: 0,
            block,
            detail,
            pin: None,
            concerns: Vec::new(),
            since: NEVER,
        })
    }

    /// The first cycle worth tracing: before its message or access began, if it concerns one.
    pub fn lead_up(&self) -> Cycle {
        self.cycle.saturating_sub((self.cycle.saturating_sub(self.since) + 2).clamp(LEAD_UP.0, LEAD_UP.1))
    }

    /// The network, source and destination of each message that it concerns. An access to a cluster that a
    /// machine of this `cube` lacks never leaves its bus, and has none.
    pub fn ways(&self, cube: Cube) -> impl Iterator<Item = (Side, usize, usize)> {
        self.concerns.iter().filter_map(move |concern| match *concern {
            Concern::Way { side, from, to } if from.max(to) < cube.ports() => Some((side, from, to)),
            _ => None,
        })
    }

    /// The same violation, in `cycle`.
    #[cold]
    pub fn at(self, cycle: Cycle) -> Self {
        Self { cycle, ..self }
    }

    /// The same, under an assertion's name.
    pub fn named(mut self: Box<Self>, name: String) -> Box<Self> {
        self.name = name.into();
        self
    }

    /// Notes the pin that shows it.
    #[cold]
    pub fn on_pin(
        mut self: Box<Self>,
        name: impl fmt::Display,
        expected: impl fmt::Display,
        actual: impl fmt::Display,
    ) -> Box<Self> {
        let (name, expected, actual) = (name.to_string(), expected.to_string(), actual.to_string());
        self.pin = Some(Box::new(WrongPin { name, expected, actual }));
        self
    }

    /// Notes that it concerns a message between two ports, which began in cycle `since`.
    #[cold]
    pub fn on_way(mut self: Box<Self>, side: Side, [from, to]: [usize; 2], since: Cycle) -> Box<Self> {
        self.concerns.push(Concern::Way { side, from, to });
        self.since = self.since.min(since);
        self
    }

    /// The same, of an access and of any messages that it takes.
    #[cold]
    pub fn on_trip(mut self: Box<Self>, attempt: Attempt) -> Box<Self> {
        let Attempt { master, side, address, start, .. } = attempt;
        let (near, far) = (master.cluster(), address.cluster());
        self.concerns.push(Concern::Access(attempt));
        self.since = self.since.min(start);
        if near == far {
            self
        } else {
            self.on_way(side, [near, far], start).on_way(side, [far, near], start)
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} at cycle {} in {}: {}", self.name, self.cycle, self.block, self.detail)
    }
}

impl std::error::Error for Violation {}

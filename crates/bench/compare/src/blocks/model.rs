//! What the checker needs of a block.

use multiplus_check::Checked;
use multiplus_rtl::{Cycle, Probe};

use super::kind::BlockKind;
use crate::dump::Source;
use crate::logic::{Logic, mask};
use crate::rules::Referee;

/// A port of a block, and where the dump has it.
#[derive(Clone, Debug)]
pub(crate) struct Pin {
    pub name: String,
    pub width: u32,
    pub is_output: bool,
    /// The greatest value that means anything.
    pub most: u64,
    /// The link or bus port that it belongs to.
    pub group: String,
    /// Pins of one neighbourhood are shown together in a report.
    pub neighbourhood: usize,
    pub source: Source,
}

/// What the model says of a pin in one cycle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Expected {
    /// An output's value.
    pub value: u64,
    /// The wires that matter.
    pub care: u64,
}

impl Expected {
    pub const ALWAYS: Self = Self { value: 0, care: u64::MAX };

    pub fn level(value: impl Into<u64>) -> Self {
        Self { value: value.into(), ..Self::ALWAYS }
    }

    pub fn when(self, matters: bool) -> Self {
        Self { care: if matters { self.care } else { 0 }, ..self }
    }
}

impl Pin {
    pub fn new(name: String, width: u32, is_output: bool, group: String, source: Source) -> Self {
        Self { name, width, is_output, most: mask(width), group, neighbourhood: 0, source }
    }

    #[inline]
    pub fn is_wrong(&self, seen: Logic, Expected { value, care }: Expected) -> bool {
        let differences = if self.is_output { seen.ones ^ value } else { 0 };
        (seen.unknown | differences) & care != 0 || seen.ones & care > self.most
    }
}

/// The packets that cross into and out of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Traffic {
    pub entered: u64,
    pub left: u64,
}

impl Traffic {
    pub fn total(self) -> u64 {
        self.entered + self.left
    }

    /// An arbiter's traffic is the lines of `request` and `grant` that rise.
    pub fn count_requests(&mut self, was: [u64; 2], is: [u64; 2]) {
        self.entered += u64::from((is[0] & !was[0]).count_ones());
        self.left += u64::from((is[1] & !was[1]).count_ones());
    }
}

/// The pins of a link on which the testbench sends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub valid: usize,
    pub data: usize,
    pub ready: usize,
}

/// A block of the model. Slices have an item for each of its pins.
pub(crate) trait Model {
    /// Comes out of reset, taking any settings from the dump's `values`.
    fn start(&mut self, values: &[Logic]) -> Result<(), String>;
    /// Gives this cycle's outputs, and says which wires matter.
    fn expect(&self, seen: &[Logic], expected: &mut [Expected]);
    /// Holds a cycle to any rules beyond what it expects.
    fn judge(&mut self, _cycle: Cycle, _seen: &[Logic]) -> Checked {
        Ok(())
    }
    /// Whoever does that.
    fn referee(&self) -> Option<&Referee> {
        None
    }
    /// Which block it is, if that has rules.
    fn kind(&self) -> Option<BlockKind>;
    /// Gives a waveform its state.
    fn probe(&self, _seen: &[Logic], _probe: &mut Probe) {}
    /// A clock edge.
    fn clock(&mut self, seen: &[Logic], traffic: &mut Traffic);
    /// Whether it is in the middle of a message or an access.
    fn is_busy(&self) -> bool;
    /// The links into it.
    fn links(&self) -> Vec<Link>;
    /// Whether these inputs ask anything of it.
    fn is_stimulated(&self, seen: &[Logic]) -> bool;
    /// Whether traffic from before its start could show in this cycle's outputs, though it did not
    /// in those of the cycles before.
    fn may_recall(&self) -> bool {
        true
    }
    /// What it is, with its parameters.
    fn describe(&self) -> String;
    /// A parameter in the dump that differs from its own.
    fn other_parameter(&self) -> Option<String> {
        None
    }
}

//! Reading the ports and registers of a block by name.

use std::fmt::Display;

use crate::{Lanes, SHIFTING_SLOTS, Wide};

/// The names of an enumeration's values, as a waveform shows them.
#[derive(Debug, PartialEq, Eq)]
pub struct Names {
    /// The enumeration's own name.
    pub of: &'static str,
    /// The name of each value, by its code.
    pub values: &'static [&'static str],
}

/// An enumeration that waveforms show by name. [`named!`](crate::named!) implements it.
pub trait Named: Copy {
    /// The names of its values.
    const NAMES: &'static Names;

    /// The number that stands for this value on wires.
    fn code(self) -> u8;

    /// The name of this value.
    fn name(self) -> &'static str {
        Self::NAMES.values[usize::from(self.code())]
    }
}

/// How a number is read as a line of text.
#[derive(Debug)]
pub struct Caption {
    /// The longest that the text can be.
    pub letters: u32,
    /// Appends a number's text, which is ASCII and has no spaces.
    pub write: fn(u64, &mut String),
}

impl PartialEq for Caption {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Caption {}

/// How a signal's value reads best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Separate wires.
    Binary,
    /// Data or an address.
    Hex,
    /// A count.
    Decimal,
    /// A state or a code.
    Named(&'static Names),
    /// Text, for a [row](Design::rows).
    Text(&'static Caption),
}

/// The description of one signal of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    /// Its name within the block, with a dot after each inner scope.
    pub name: String,
    /// Its width in bits, from 1 to 64.
    pub width: u32,
    /// How it reads best.
    pub format: Format,
}

/// How much of a block a probe takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Every signal, for a waveform.
    #[default]
    Full,
    /// The same, but a FIFO's slots beyond its [`SHIFTING_SLOTS`], which are slow to read, may show as empty.
    Shallow,
    /// Its states, and little else: for coverage and usage, which look at every block.
    Brief,
}

impl Detail {
    /// Whether a signal with this name needs more than [`Detail::Shallow`].
    pub fn is_deep(name: &str) -> bool {
        let slot = name.rsplit_once(".fifo_").and_then(|(_, slot)| slot.parse::<usize>().ok());
        slot.is_some_and(|slot| slot >= SHIFTING_SLOTS)
    }
}

/// Collects the values of a block's signals, and on request their descriptions.
///
/// A block gives the same signals in the same order every time.
#[derive(Debug, Default)]
pub struct Probe {
    values: Vec<u64>,
    signals: Option<Vec<Signal>>,
    prefix: String,
    detail: Detail,
}

impl Probe {
    /// A probe that collects descriptions as well as values.
    pub fn describing() -> Self {
        Self { signals: Some(Vec::new()), ..Self::default() }
    }

    /// The same probe, without the [`details`](Self::details).
    pub fn brief(self) -> Self {
        Self { detail: Detail::Brief, ..self }
    }

    /// The signals that `inner` gives, unless the probe is brief.
    #[inline(always)]
    pub fn details(&mut self, inner: impl FnOnce(&mut Self)) {
        if self.detail != Detail::Brief {
            inner(self);
        }
    }

    /// Forgets what was collected.
    #[inline]
    pub fn clear(&mut self) {
        self.values.clear();
        if let Some(signals) = &mut self.signals {
            signals.clear();
        }
    }

    /// The values collected.
    #[inline]
    pub fn values(&self) -> &[u64] {
        &self.values
    }

    /// Shows another value in a `place`, as a whole probe counts them. A brief one is left alone.
    pub fn overwrite(&mut self, place: usize, value: u64) {
        if self.detail != Detail::Brief {
            self.values[place] = value;
        }
    }

    /// The descriptions collected.
    pub fn signals(&self) -> &[Signal] {
        self.signals.as_deref().unwrap_or_default()
    }

    /// One signal. Its name is formatted only when descriptions are collected.
    #[inline(always)]
    pub fn signal(&mut self, name: impl Display, width: u32, format: Format, value: u64) {
        self.values.push(value);
        if self.signals.is_some() {
            self.describe(&name, width, format);
        }
    }

    #[cold]
    fn describe(&mut self, name: &dyn Display, width: u32, format: Format) {
        let name = format!("{}{name}", self.prefix);
        self.signals.get_or_insert_default().push(Signal { name, width, format });
    }

    /// A single wire.
    #[inline(always)]
    pub fn bit(&mut self, name: impl Display, high: bool) {
        self.signal(name, 1, Format::Binary, high.into());
    }

    /// Data or an address.
    #[inline(always)]
    pub fn hex(&mut self, name: impl Display, width: u32, value: impl Into<u64>) {
        self.signal(name, width, Format::Hex, value.into());
    }

    /// A count.
    #[inline(always)]
    pub fn count(&mut self, name: impl Display, width: u32, value: impl Into<u64>) {
        self.signal(name, width, Format::Decimal, value.into());
    }

    /// A group of like wires.
    #[inline(always)]
    pub fn mask(&mut self, name: impl Display, width: u32, value: impl Into<u64>) {
        self.signal(name, width, Format::Binary, value.into());
    }

    /// A state or a code.
    #[inline(always)]
    pub fn named<N: Named>(&mut self, name: impl Display, value: N) {
        let width = N::NAMES.values.len().next_power_of_two().ilog2();
        self.signal(name, width, Format::Named(N::NAMES), value.code().into());
    }

    /// The signals that `inner` gives, in a scope of their own.
    #[inline(always)]
    pub fn scope(&mut self, name: impl Display, inner: impl FnOnce(&mut Self)) {
        let outer = self.enter(name, '.');
        inner(self);
        self.leave(outer);
    }

    /// The signals that `inner` gives, with `name` and an underscore before each one's, unless it is empty.
    #[inline(always)]
    pub fn prefixed(&mut self, name: impl Display, inner: impl FnOnce(&mut Self)) {
        let outer = self.enter(name, '_');
        inner(self);
        self.leave(outer);
    }

    #[inline(always)]
    fn leave(&mut self, outer: usize) {
        if self.signals.is_some() {
            self.prefix.truncate(outer);
        }
    }

    /// Returns the length of the prefix outside the scope.
    #[inline(always)]
    fn enter(&mut self, scope: impl Display, joint: char) -> usize {
        let outer = self.prefix.len();
        if self.signals.is_some() {
            self.prefix += format!("{scope}{joint}").trim_start_matches('_');
        }
        outer
    }
}

/// Takes the signals of a block that is written over lanes.
pub trait LaneProbe<L> {
    /// One signal of `width` bits. `wires` are its lowest, and any others are low.
    fn signal(&mut self, name: impl Display, width: u32, format: Format, wires: &[L]);

    /// The signals that `inner` gives, in a scope of their own.
    fn scope(&mut self, name: impl Display, inner: impl FnOnce(&mut Self));

    /// How much it takes.
    fn detail(&self) -> Detail;

    /// The signals that `inner` gives, unless the probe is brief.
    #[inline(always)]
    fn details(&mut self, inner: impl FnOnce(&mut Self)) {
        if self.detail() != Detail::Brief {
            inner(self);
        }
    }

    /// A single wire.
    #[inline(always)]
    fn bit(&mut self, name: impl Display, wire: L) {
        self.signal(name, 1, Format::Binary, &[wire]);
    }
}

/// Gives a [`Probe`] the signals of the block in one lane.
#[derive(Debug)]
pub struct OneLane<'a>(pub usize, pub &'a mut Probe);

impl<L: Lanes> LaneProbe<L> for OneLane<'_> {
    #[inline(always)]
    fn signal(&mut self, name: impl Display, width: u32, format: Format, wires: &[L]) {
        let value = wires.iter().rev().fold(0, |value, wire| value << 1 | u64::from(wire.lane(self.0)));
        self.1.signal(name, width, format, value);
    }

    fn scope(&mut self, name: impl Display, inner: impl FnOnce(&mut Self)) {
        let outer = self.1.enter(name, '.');
        inner(self);
        self.1.leave(outer);
    }

    fn detail(&self) -> Detail {
        self.1.detail
    }
}

/// Hardware whose blocks, numbered from 0, can be probed.
pub trait Design {
    /// How many blocks it has.
    fn blocks(&self) -> usize;

    /// A block's place in the hierarchy, with dots between the levels.
    fn path(&self, block: usize) -> String;

    /// Gives a block's ports and registers, as they are in this cycle.
    fn probe(&self, block: usize, probe: &mut Probe);

    /// Visits at least every block whose signals differ from the last cycle's.
    fn visit_active(&self, visit: &mut dyn FnMut(usize));

    /// The same, but it may leave out the blocks that are [lanes](Self::lane_of), and those in which a
    /// probe of this detail finds no change.
    fn visit_active_outside_lanes(&self, _: Detail, visit: &mut dyn FnMut(usize)) {
        self.visit_active(visit);
    }

    /// Signals that are not wires, but say what the wires are doing. They are a design with the same blocks.
    fn rows(&self) -> Option<&dyn Design> {
        None
    }

    /// Which cycle of its network's clock the wires show, from 0, and how many of those a cycle
    /// of the main clock has: 1, 2 or 4.
    fn clock_phase(&self) -> (u8, u8) {
        (0, 1)
    }

    /// The word and the lane of a block that is a lane. A waveform can then find the changes of
    /// all the blocks in its word at once.
    fn lane_of(&self, _block: usize) -> Option<(usize, usize)> {
        None
    }

    /// Whether a word's signals may differ from the last cycle's.
    fn is_word_active(&self, _word: usize) -> bool {
        true
    }

    /// Gives each signal of a word's blocks in turn, as a [`LaneProbe`] gets its wires, until
    /// `visit` returns false.
    fn probe_word(&self, _word: usize, _: Detail, _visit: &mut dyn FnMut(&[Wide]) -> bool) {}
}

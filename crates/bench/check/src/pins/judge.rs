//! The terms on which a block is judged, and what it has been let off.

use std::fmt;

use multiplus_rtl::{Cycle, NEVER};

use crate::{Checked, Rule, Violation};

/// The numbers in the rules, and the rules that a block need not keep.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terms {
    /// The cycles within which a switch must move a packet, or an arbiter grant an idle bus.
    pub patience: Cycle,
    /// How many later messages may overtake one in a switch.
    pub overtakes: u32,
    /// Each must be among its monitor's [`WAIVABLE`](Watch::WAIVABLE).
    pub waived: Vec<Rule>,
}

impl Default for Terms {
    fn default() -> Self {
        Self { patience: 64, overtakes: 4, waived: Vec::new() }
    }
}

impl Terms {
    /// Refuses to waive a rule that is not `waivable`.
    pub fn check(&self, waivable: &[Rule]) -> Result<(), String> {
        let Some(rule) = self.waived.iter().find(|rule| !waivable.contains(rule)) else { return Ok(()) };
        let names: Vec<_> = waivable.iter().map(|rule| rule.name()).collect();
        Err(format!("`{rule}` cannot be waived for this block; those that can are: {}", names.join(", ")))
    }
}

/// Holds one block to its [`Terms`].
#[derive(Clone, Debug)]
pub struct Judge {
    block: String,
    terms: Terms,
    /// How often each waived rule has been broken.
    breaches: Vec<u64>,
}

impl Judge {
    /// The judge of the block whose scope is `block`.
    pub fn new(block: impl fmt::Display, terms: Terms) -> Self {
        Self { block: block.to_string(), breaches: vec![0; terms.waived.len()], terms }
    }

    /// The block's scope.
    pub fn block(&self) -> &str {
        &self.block
    }

    /// Its terms.
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// Each waived rule, and how often the block has broken it.
    pub fn waivers(&self) -> impl Iterator<Item = (Rule, u64)> {
        self.terms.waived.iter().copied().zip(self.breaches.iter().copied())
    }

    /// The block breaks `rule` unless it `holds`. If the rule is waived, that is only counted.
    #[inline]
    pub fn require(&mut self, holds: bool, rule: Rule, detail: fmt::Arguments<'_>) -> Checked {
        match (holds, self.terms.waived.iter().position(|&waived| waived == rule)) {
            (true, _) => {}
            (false, Some(place)) => self.breaches[place] += 1,
            (false, None) => return Err(self.blame(rule, detail)),
        }
        Ok(())
    }

    /// A violation after which the monitor could not follow the block any further.
    pub fn blame(&self, rule: Rule, detail: fmt::Arguments<'_>) -> Box<Violation> {
        Violation::boxed(rule, &self.block, detail)
    }
}

/// A monitor of the pins of a block with these wires.
pub trait Watch<In, Out> {
    /// The rules that it can go on without.
    const WAIVABLE: &'static [Rule];

    /// Says what the block's neighbours do wrong in this cycle, if anything. In a machine they have
    /// monitors of their own.
    fn misuse(&mut self, _inputs: &In, _outputs: &Out) -> Option<(Rule, String)> {
        None
    }

    /// Checks the pins of cycle `now`. It must see every cycle in which any of them changes, or a
    /// packet crosses.
    fn observe(&mut self, now: Cycle, inputs: &In, outputs: &Out) -> Checked;

    /// A cycle that it must also see, though nothing changes until then.
    fn deadline(&self) -> Cycle {
        NEVER
    }

    /// Its judge.
    fn judge(&self) -> &Judge;
}

/// How long a block has had something to do, and has done nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Patience {
    since: Option<Cycle>,
}

impl Patience {
    /// Notes whether the block `is_idling` in this cycle. Returns false once that has gone on too long.
    pub fn lasts(&mut self, now: Cycle, is_idling: bool, terms: &Terms) -> bool {
        self.since = is_idling.then(|| self.since.unwrap_or(now));
        // Where the rule is waived, a wait counts once, however long it is.
        let lasts = now < self.deadline(terms);
        self.since = if lasts { self.since } else { Some(NEVER) };
        lasts
    }

    pub fn deadline(&self, terms: &Terms) -> Cycle {
        self.since.map_or(NEVER, |since| since.saturating_add(terms.patience))
    }
}

//! All the runs of a block, and what came of them.

use std::collections::VecDeque;

use multiplus_check::Violation;
use multiplus_check::pins::Corners;
use multiplus_compare::{BlockKind, Referee, Shadow, Waived};
use multiplus_input::Error;
use multiplus_property::PropertyTally;
use multiplus_rtl::Cycle;

use super::bench;
use super::plans::plan;
use super::properties::add_tallies;
use super::shrink::shrink;
use super::snapshot::Sample;
use super::stimulus::{LEAST_WATCHDOG, Stimulus};
use crate::device::{Outline, Specimen};
use crate::module::Module;

/// The cycles of a failure that a report shows.
const HISTORY: usize = 9;

/// Where a design first departs from the paper's.
#[derive(Clone, Debug)]
pub(super) struct Departure {
    pub pin: usize,
    pub cycle: Cycle,
    pub design: u64,
    pub model: u64,
}

/// A stimulus that breaks a rule.
#[derive(Clone, Debug)]
pub(super) struct Counterexample {
    pub stimulus: Stimulus,
    pub violation: Violation,
    /// The steps and cycles of the run that found it, if it was shrunk.
    pub found: Option<(usize, Cycle)>,
    /// Its last cycles, with whether each is under reset, and the levels.
    pub history: VecDeque<(Cycle, bool, Vec<u64>)>,
    /// Whether it passes if every register starts as zero.
    pub needs_power_up: bool,
}

/// What came of putting a design through its paces. It displays as `multiplus verify` prints it.
#[derive(Clone, Debug)]
pub struct Verification {
    pub(super) outline: Outline,
    /// None for a stimulus from a file.
    pub(super) seed: Option<u64>,
    pub(super) runs: usize,
    pub(super) cycles: Cycle,
    pub(super) corners: Corners,
    pub(super) waived: Vec<Waived>,
    pub(super) properties: Vec<PropertyTally>,
    pub(super) departure: Option<Departure>,
    pub(super) counterexample: Option<Counterexample>,
}

impl Verification {
    /// Runs directed corners and random traffic, up to the first broken rule, whose stimulus it shrinks.
    pub fn of(module: &Module, seed: u64) -> Result<Self, Error> {
        Self::planned(module, seed)
    }

    /// Runs only one `stimulus`.
    pub fn of_stimulus(module: &Module, stimulus: Stimulus) -> Result<Self, Error> {
        stimulus.check(module.outline())?;
        Self::run(module, vec![stimulus], None)
    }

    pub(super) fn planned(specimen: &dyn Specimen, seed: u64) -> Result<Self, Error> {
        Self::run(specimen, plan(specimen.outline(), seed), Some(seed))
    }

    pub(super) fn run(
        specimen: &dyn Specimen,
        stimuli: Vec<Stimulus>,
        seed: Option<u64>,
    ) -> Result<Self, Error> {
        let outline = specimen.outline();
        let new_referee = || outline.setup.referee(outline.pinout.kind, &outline.name);
        if matches!(Stimulus::default().kind(outline), BlockKind::Interface(config) if config.timing.watchdog < LEAST_WATCHDOG)
        {
            return Err(Error::new(
                &outline.name,
                format_args!("no slave can answer within a `watchdog` below {LEAST_WATCHDOG}"),
            ));
        }
        let (mut referee, mut departure, mut counterexample) = (new_referee()?, None, None);
        let (mut runs, mut cycles, mut properties) = (0, 0, Vec::new());
        for stimulus in stimuli {
            let (kind, mut shadow) = (stimulus.kind(outline), None);
            let mut compare = |Sample { now, levels, is_reset, .. }: Sample<'_>| {
                if is_reset || departure.is_some() {
                    shadow = None;
                } else if let Some((pin, model)) =
                    shadow.get_or_insert_with(|| Shadow::new(kind)).follow(&outline.pinout.pins, levels)
                {
                    departure = Some(Departure { pin, cycle: now, design: levels[pin], model });
                }
            };
            let outcome = bench::run(specimen, &stimulus, &mut referee, false, &mut compare);
            (runs, cycles) = (runs + 1, cycles + outcome.cycles);
            add_tallies(&mut properties, outcome.properties);
            if let Some(violation) = outcome.violation {
                let (mut referee, found) = (new_referee()?, seed.map(|_| (outcome.steps, outcome.cycles)));
                let stimulus = match found {
                    Some(extent) => shrink(specimen, &mut referee, stimulus, extent, violation.rule),
                    None => stimulus,
                };
                counterexample =
                    Some(Counterexample::of(specimen, &mut referee, stimulus, *violation, found));
                break;
            }
        }
        let (corners, waived) = (referee.corners().clone(), referee.waived());
        Ok(Self {
            outline: outline.clone(),
            seed,
            runs,
            cycles,
            corners,
            waived,
            properties,
            departure,
            counterexample,
        })
    }

    /// Whether the design kept every rule that is not waived.
    pub fn passed(&self) -> bool {
        self.counterexample.is_none()
    }

    /// Whether its outputs were also those of the paper's block, in every cycle.
    pub fn is_cycle_exact(&self) -> bool {
        self.passed() && self.departure.is_none()
    }

    /// The rule that it breaks, in the cycles of the [`stimulus`](Self::stimulus).
    pub fn violation(&self) -> Option<&Violation> {
        self.counterexample.as_ref().map(|counterexample| &counterexample.violation)
    }

    /// Whether it has failed, and has come as far as its first cycle.
    pub fn has_cycles(&self) -> bool {
        self.counterexample.as_ref().is_some_and(|counterexample| !counterexample.history.is_empty())
    }

    /// The short stimulus that shows that.
    pub fn stimulus(&self) -> Option<&Stimulus> {
        self.counterexample.as_ref().map(|counterexample| &counterexample.stimulus)
    }
}

impl Counterexample {
    /// Runs a `stimulus` again, which has given the `first` violation or has been shrunk from one that has.
    fn of(
        specimen: &dyn Specimen,
        referee: &mut Referee,
        stimulus: Stimulus,
        first: Violation,
        found: Option<(usize, Cycle)>,
    ) -> Self {
        let mut history = VecDeque::new();
        let outcome = bench::run(specimen, &stimulus, referee, false, &mut |sample| {
            history.push_back((sample.now, sample.is_reset, sample.levels.to_vec()));
            history.drain(..history.len().saturating_sub(HISTORY));
        });
        let cleared = Stimulus { power_up: 0, ..stimulus.clone() };
        let needs_power_up = stimulus.power_up != 0
            && bench::run(specimen, &cleared, referee, false, &mut |_| {}).violation.is_none();
        Self {
            violation: outcome.violation.map_or(first, |violation| *violation),
            stimulus,
            found,
            history,
            needs_power_up,
        }
    }
}

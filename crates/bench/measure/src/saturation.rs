//! Whether the hardware keeps up with a load. `docs/statistics.md` gives the reasoning, and the
//! measured rates of error.

use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize};

/// A shortfall of so many standard deviations is no chance.
const BEYOND_CHANCE: f64 = 4.0;
/// At 10% overload the swing is 0.074 on average. Very many runs must have a mean below the first
/// of these, and one run below the second.
const STEADY_SWING: (f64, f64) = (0.04, 0.012);
/// Fewer bursts than this may all have missed each other.
const ENOUGH_BURSTS: f64 = 32.0;

/// Whether the hardware falls ever further behind a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saturation {
    /// It does, so latency depends on the run's length.
    Saturated,
    /// It keeps up.
    NotSaturated,
    /// The run was too short to tell.
    Inconclusive,
}

impl Saturation {
    /// Whether it is saturated, if that is known.
    pub fn decided(self) -> Option<bool> {
        (self != Self::Inconclusive).then_some(self == Self::Saturated)
    }
}

/// `true`, `false` or `inconclusive`.
impl fmt::Display for Saturation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.decided() {
            Some(is_saturated) => is_saturated.fmt(formatter),
            None => formatter.pad("inconclusive"),
        }
    }
}

/// What a run has shown about [`Saturation`]. The sum of several seeds' decides more than each does.
///
/// ```
/// # use multiplus_testbench::{Evidence, Saturation, Scenario, Testbench};
/// let short = Scenario::fabric(8).set("traffic.load", 0.6).set("traffic.cycles", 3000).build()?;
/// let evidence = |seed| {
///     let report = Testbench::new(&short.with([format!("seed={seed}")]).ok()?).run();
///     report.measurement()?.evidence
/// };
/// assert_eq!(evidence(1).unwrap().verdict(), Saturation::Inconclusive);
/// assert_eq!((1..=50).filter_map(evidence).sum::<Evidence>().verdict(), Saturation::Saturated);
/// # Ok::<(), multiplus_testbench::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// Each other field is a sum over so many runs.
    pub(super) runs: u32,
    /// How far the sources fell short of their load, beyond what they would at the very limit, in
    /// standard deviations.
    pub(super) shortfall: f64,
    /// The same, of the source that was furthest behind.
    pub(super) worst_shortfall: f64,
    /// How much the longest latency varied through the run, as a share of the run's length.
    pub(super) swing: f64,
    /// How many bursts the sources were to make.
    pub(super) bursts: f64,
}

impl Evidence {
    /// That of a run with no load at all.
    pub(super) const IDLE: Self =
        Self { runs: 1, shortfall: 0.0, worst_shortfall: 0.0, swing: 0.0, bursts: ENOUGH_BURSTS };

    /// What it proves.
    pub fn verdict(&self) -> Saturation {
        let (runs, (of_many, of_one)) = (f64::from(self.runs), STEADY_SWING);
        let falls_behind = self.shortfall.max(self.worst_shortfall) > BEYOND_CHANCE * runs.sqrt();
        let keeps_up =
            self.bursts >= ENOUGH_BURSTS && self.swing < of_many * runs - (of_many - of_one) * runs.sqrt();
        match (falls_behind, keeps_up) {
            (true, false) => Saturation::Saturated,
            (false, true) => Saturation::NotSaturated,
            _ => Saturation::Inconclusive,
        }
    }
}

impl Sum for Evidence {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self {
            runs: sum.runs.saturating_add(one.runs),
            shortfall: sum.shortfall + one.shortfall,
            worst_shortfall: sum.worst_shortfall + one.worst_shortfall,
            swing: sum.swing + one.swing,
            bursts: sum.bursts + one.bursts,
        })
    }
}

//! Finding the pause between a read's repeats, `bus.retry_wait`, that suits a design and its work best.
//!
//! Repeats load the bus. With one pause for all, a slow bus would be blamed for what a longer pause cures.

use multiplus_catalogue::ScenarioBuilder;
use multiplus_sweep::{Estimate, Lab, Stop};

/// The default, which is our choice.
pub(super) const DEFAULT: usize = 32;
/// Once a pause is this much slower than a shorter one, masters only idle, and longer ones are not tried.
const HOPELESS: f64 = 1.15;

/// What one run took.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub cycles: f64,
    pub latency: f64,
    pub bytes: f64,
    pub retries: f64,
}

impl Run {
    pub fn of(lab: &Lab<'_>, scenario: &ScenarioBuilder, pause: usize, seed: usize) -> Result<Self, Stop> {
        let report = lab.run(&scenario.clone().set("bus.retry_wait", pause).set("seed", seed).build()?)?;
        let accesses = report.all_accesses();
        Ok(Self {
            cycles: report.cycles() as f64,
            latency: report.latency().mean(),
            bytes: accesses.bytes as f64,
            retries: accesses.retries as f64,
        })
    }
}

/// The runs at one pause, by seed.
#[derive(Clone, Debug)]
pub(super) struct Timing {
    pub pause: usize,
    runs: Vec<Run>,
}

impl Timing {
    /// One run at each of the rising `pauses`, as far as is worth while.
    pub fn survey(lab: &Lab<'_>, scenario: &ScenarioBuilder, pauses: &[usize]) -> Result<Vec<Self>, Stop> {
        let (mut all, mut least) = (Vec::new(), f64::INFINITY);
        for &pause in pauses {
            let run = Run::of(lab, scenario, pause, 1)?;
            all.push(Self { pause, runs: vec![run] });
            least = least.min(run.cycles);
            if pause >= DEFAULT && (run.retries == 0.0 || run.cycles > HOPELESS * least) {
                break;
            }
        }
        Ok(all)
    }

    /// The fastest, which is the default unless another is faster.
    pub fn fastest(all: &[Self]) -> &Self {
        let rank = |timing: &&Self| (timing.cycles().to_bits(), timing.pause != DEFAULT);
        all.iter().min_by_key(rank).expect("a pause was tried")
    }

    /// The same, with the runs of the other seeds.
    pub fn under(&self, seeds: usize, lab: &Lab<'_>, scenario: &ScenarioBuilder) -> Result<Self, Stop> {
        let more = (self.runs.len() + 1..=seeds).map(|seed| Run::of(lab, scenario, self.pause, seed));
        let runs = self.runs.iter().copied().map(Ok).chain(more).collect::<Result<_, _>>()?;
        Ok(Self { pause: self.pause, runs })
    }

    pub fn mean(&self, figure: fn(&Run) -> f64) -> f64 {
        Estimate::of(self.runs.iter().map(figure)).unwrap_or_default().mean
    }

    pub fn cycles(&self) -> f64 {
        self.mean(|run| run.cycles)
    }

    /// How many times as fast as `slow` it is, seed for seed.
    pub fn speed_up(&self, slow: &Self) -> Estimate {
        let pairs = slow.runs.iter().zip(&self.runs);
        Estimate::of(pairs.map(|(slow, fast)| slow.cycles / fast.cycles)).unwrap_or_default()
    }
}

//! Load and latency, apart from a run's warm-up and drain.

use std::ops::Range;

use multiplus_rtl::Cycle;

use super::{Evidence, Latency, Saturation};

/// Load and latency in a run's measured cycles. `docs/statistics.md` defines each figure.
///
/// A bare fabric's load is in packets per port per cycle, and a machine's in ops per master per cycle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// The measured cycles: those after the warm-up in which a steady or bursty load is offered,
    /// or else the whole run.
    pub window: Range<Cycle>,
    /// Whether the load is steady or bursty, and so is offered whether or not it is accepted.
    pub is_open_loop: bool,
    /// The load that the sources made in the window.
    pub offered: f64,
    /// The load that was delivered, or ended, in the window.
    pub accepted: f64,
    /// Whether the hardware was shown to fall ever further behind. If not, only
    /// [`saturation`](Self::saturation) says whether it was shown to keep up.
    pub saturated: bool,
    /// What a steady or bursty load has shown about saturation, to be pooled with other seeds'.
    pub evidence: Option<Evidence>,
    /// The messages or ops that were still at their sources when the drain ended.
    pub abandoned: u64,
    /// `queueing` and `network` together, of what was offered in the window; or, if most of that
    /// was `abandoned`, of all that ended.
    pub latency: Latency,
    /// From being offered to entering the network, or to being begun by the master.
    pub queueing: Latency,
    /// From then to the end.
    pub network: Latency,
    /// Jain's index of the sources' throughputs: 1 if all are equal, and 1/n if one has it all.
    pub fairness: f64,
    /// The course of a steady or bursty load, with its warm-up.
    pub slices: Vec<Slice>,
}

impl Measurement {
    /// Whether the hardware keeps up. It always does with a load that waits for it.
    pub fn saturation(&self) -> Saturation {
        self.evidence.map_or(Saturation::NotSaturated, |evidence| evidence.verdict())
    }
}

/// A stretch of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slice {
    /// Its cycles.
    pub cycles: Range<Cycle>,
    /// The mean latency of what was offered in it, if anything was.
    pub latency: Option<f64>,
    /// The load that was delivered, or ended, in it.
    pub accepted: f64,
}

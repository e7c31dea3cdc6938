//! When traffic is offered.

use multiplus_rtl::{Cycle, NEVER};

use super::random::Random;
use crate::description::{InjectionName as Name, MAX_CYCLE, Traffic};
use crate::reading::place::{Checked, Place};

const FEWEST_CYCLES: Cycle = 10_000;

/// A load that sources offer at their own pace, as the statistics need to know it. An item is a
/// message or an access.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// The first cycles, which are not measured, if they are given.
    pub warmup: Option<Cycle>,
    /// How long the load is offered, if that is given.
    pub cycles: Option<Cycle>,
    /// How much longer sources may work off their queues, if that is given.
    pub drain: Option<Cycle>,
    /// The items of a source in a cycle, on average.
    pub rate: f64,
    /// How many items come together, on average.
    pub burst: f64,
    /// The cycles that those take.
    pub burst_cycles: f64,
    /// How many items a source is behind its rate, because it begins with a pause.
    pub late_start: f64,
    /// What each item adds to the variance of its source's queue by arriving.
    pub arrival_variance: f64,
    /// The same, by leaving.
    pub service_variance: f64,
    /// A run gives up deciding before all its sources together have made so many items.
    pub most_items: f64,
}

impl Period {
    /// The load is offered for at least so many cycles.
    pub fn shortest(self) -> Cycle {
        self.cycles.unwrap_or(FEWEST_CYCLES.max(2 * self.warmup.unwrap_or(0)))
    }
}

/// Sources that offer traffic whether or not the hardware keeps up.
#[derive(Clone, Copy, Debug)]
pub struct Arrivals {
    period: Period,
    is_bursty: bool,
    /// The logarithm of the chance that a cycle of a pause does not end it.
    log_of_none: f64,
}

/// When traffic is offered.
#[derive(Clone, Copy, Debug)]
pub enum Injection {
    /// At a steady pace, or in bursts.
    Open(Arrivals),
    /// Each source has this much to do from the start.
    Batch(u64),
}

/// What differs between a bare fabric's injection and a machine's.
pub(super) struct Kind {
    /// The key that gives a batch's size.
    pub batch_key: &'static str,
    pub is_batch_by_default: bool,
    pub default_load: Option<f64>,
    /// How much of the load one message or access is, on average.
    pub mean_amount: f64,
    /// The variance of the work that one is, over the square of its mean.
    pub unevenness: f64,
    /// See [`Period::most_items`].
    pub most_items: f64,
}

impl Injection {
    pub(super) fn new(given: &Traffic, at: Place<'_>, kind: &Kind) -> Checked<Self> {
        let batch = given.accesses.or(given.messages);
        let name = given.injection.unwrap_or(match () {
            () if batch.is_some() => Name::Batch,
            () if given.burst.is_some() => Name::Bursty,
            () if kind.is_batch_by_default && given.load.is_none() => Name::Batch,
            () => Name::Steady,
        });
        let of_a_batch = ["injection", "accesses", "messages", "think"];
        let of_a_load = ["injection", "load", "cycles", "warmup", "drain", "burst"];
        if name == Name::Batch {
            let because = format!("this is a batch of `{}`, not a steady or bursty load", kind.batch_key);
            at.not_both(&of_a_load[1..], &of_a_batch, &because)?;
            return Ok(Self::Batch(batch.map_or(20, |size| size.0)));
        }
        at.not_both(&of_a_batch[1..], &of_a_load, "it is for a batch, and this is a steady or bursty load")?;
        if name == Name::Steady {
            at.not_both(&["burst"], &["injection"], "the injection is not `bursty`")?;
        }
        let (load, is_bursty) =
            (at.need("load", given.load.map(|load| load.0).or(kind.default_load))?, name == Name::Bursty);
        let period = period(given, at, kind, load, is_bursty)?;
        let chance = match is_bursty {
            // A pause makes up for a whole burst at the link's full rate.
            true => load / (load + period.burst * kind.mean_amount * (1.0 - load)),
            false => load / kind.mean_amount,
        };
        Ok(Self::Open(Arrivals { period, is_bursty, log_of_none: libm::log1p(-chance) }))
    }

    /// How much each source has to do from the start.
    pub fn batch(&self) -> u64 {
        if let Self::Batch(each) = self { *each } else { 0 }
    }

    /// Its phases, unless it is a batch.
    pub fn period(&self) -> Option<Period> {
        if let Self::Open(arrivals) = self { Some(arrivals.period) } else { None }
    }
}

fn period(given: &Traffic, at: Place<'_>, kind: &Kind, load: f64, is_bursty: bool) -> Checked<Period> {
    let (warmup, cycles) = (given.warmup.and_then(|warmup| warmup.0), given.cycles.map(|cycles| cycles.0));
    let (bound, most) = cycles.map_or(("", MAX_CYCLE / 2), |cycles| ("`cycles`, which is ", cycles));
    if warmup >= Some(most) {
        return Err(at
            .key("warmup")
            .must_be(format_args!("\"auto\", or a whole number below {bound}{most}")));
    }
    let (burst, pause) = (given.burst.map_or(if is_bursty { 8.0 } else { 1.0 }, |burst| burst.0), 1.0 - load);
    Ok(Period {
        warmup,
        cycles,
        drain: given.drain.map(|cycles| cycles.0),
        rate: load / kind.mean_amount,
        burst,
        burst_cycles: burst * kind.mean_amount,
        late_start: burst * load * pause,
        arrival_variance: if is_bursty { pause * pause * (2.0 * burst - 1.0) } else { 1.0 },
        // Contention is taken to add as much as an exponential time of service would.
        service_variance: 1.0 + kind.unevenness,
        most_items: kind.most_items,
    })
}

impl Arrivals {
    /// The cycle of the arrival after the `last`, which is given as its cycle and its amount;
    /// or [`NEVER`], unless that is before `end`.
    #[inline]
    pub fn next(&self, last: Option<(Cycle, u64)>, end: Cycle, random: &mut Random) -> Cycle {
        let from = last.map_or(0, |(at, amount)| at + if self.is_bursty { amount } else { 1 });
        let goes_on = self.is_bursty && last.is_some() && random.fraction() * self.period.burst >= 1.0;
        // libm gives the same bits on every platform, which the system's logarithm does not.
        let pause = if goes_on { 0.0 } else { libm::log(1.0 - random.fraction()) / self.log_of_none };
        let at = from.saturating_add(pause as Cycle);
        if self.log_of_none < 0.0 && at < end { at } else { NEVER }
    }
}

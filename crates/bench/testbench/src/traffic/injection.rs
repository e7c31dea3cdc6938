//! When traffic is offered.

use multiplus_rtl::{Cycle, NEVER};

use super::random::Random;
use crate::Error;
use crate::input::fields::{Field, Table};
use crate::scenario::MAX_CYCLE;
use crate::scenario::fabric::Load;

/// The keys of a `[traffic]` table that belong to steady and bursty injection.
const OPEN_KEYS: [&str; 5] = ["load", "cycles", "warmup", "drain", "burst"];
pub(super) const KEYS: [&str; 6] = ["injection", "load", "cycles", "warmup", "drain", "burst"];

const FEWEST_CYCLES: Cycle = 10_000;
const LARGEST_BATCH: u64 = 1_000_000_000_000;

/// A load that sources offer at their own pace, as the statistics need to know it. An item is a
/// message or an access.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Period {
    /// The phases' lengths, where they are given.
    pub warmup: Option<Cycle>,
    pub cycles: Option<Cycle>,
    pub drain: Option<Cycle>,
    /// The items of a source in a cycle, on average.
    pub rate: f64,
    /// How many items come together on average, and the cycles that those take.
    pub burst: f64,
    pub burst_cycles: f64,
    /// How many items a source is behind its rate, because it begins with a pause.
    pub late_start: f64,
    /// What each item adds to the variance of its source's queue: by arriving, and by leaving.
    pub arrival_variance: f64,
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
pub(crate) struct Arrivals {
    pub period: Period,
    is_bursty: bool,
    /// The logarithm of the chance that a cycle of a pause does not end it.
    log_of_none: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Injection {
    Open(Arrivals),
    /// Each source has this much to do from the start.
    Batch(u64),
}

/// What differs between a bare fabric's injection and a machine's.
pub(super) struct Kind {
    /// The keys that only a batch has. The first is its size.
    pub batch_keys: &'static [&'static str],
    pub is_batch_by_default: bool,
    pub default_load: Option<f64>,
    /// How much of the load one message or access is, on average.
    pub mean_amount: f64,
    /// The variance of the work that one is, over the square of its mean.
    pub unevenness: f64,
    /// See [`Period::most_items`].
    pub most_items: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Steady,
    Bursty,
    Batch,
}

impl Injection {
    pub(super) fn read(table: Table<'_>, kind: &Kind) -> Result<Self, Error> {
        let has = |key: &str| table.get(key).is_some();
        let names = [("steady", Name::Steady), ("bursty", Name::Bursty), ("batch", Name::Batch)];
        let name = table.read("injection", |field| field.choice(&names))?.unwrap_or(match () {
            () if has(kind.batch_keys[0]) => Name::Batch,
            () if has("burst") => Name::Bursty,
            () if kind.is_batch_by_default && !has("load") => Name::Batch,
            () => Name::Steady,
        });
        if name == Name::Batch {
            let size = kind.batch_keys[0];
            table
                .without(&OPEN_KEYS, &format!("this is a batch of `{size}`, not a steady or bursty load"))?;
            return Ok(Self::Batch(table.integer(size, 0..=LARGEST_BATCH)?.unwrap_or(20)));
        }
        table.without(kind.batch_keys, "it is for a batch, and this is a steady or bursty load")?;
        if name == Name::Steady {
            table.without(&["burst"], "the injection is not `bursty`")?;
        }
        let load = match kind.default_load {
            Some(load) if !has("load") => load,
            _ => table.need("load")?.number(0.0..=1.0)?,
        };
        let is_bursty = name == Name::Bursty;
        let period = read_period(table, kind, load, is_bursty)?;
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

    pub fn period(&self) -> Option<Period> {
        if let Self::Open(arrivals) = self { Some(arrivals.period) } else { None }
    }
}

fn read_period(table: Table<'_>, kind: &Kind, load: f64, is_bursty: bool) -> Result<Period, Error> {
    let given = table.integer("cycles", 1..=MAX_CYCLE)?;
    let cycles = given.unwrap_or(MAX_CYCLE / 2);
    let bound = if given.is_some() { "`cycles`, which is " } else { "" };
    let warmup = |field: Field<'_>| match field.choice(&[("auto", None)]) {
        Ok(detected) => Ok(detected),
        // A setting that replaces "auto" stays text.
        Err(_) => field
            .whole()
            .or_else(|| field.text().ok()?.parse().ok())
            .filter(|&warmup| warmup < cycles)
            .map(Some)
            .ok_or_else(|| field.must_be(format_args!("\"auto\", or a whole number below {bound}{cycles}"))),
    };
    let burst = table.read("burst", |field| field.number(1.0..=1e6))?;
    let (burst, pause) = (burst.unwrap_or(if is_bursty { 8.0 } else { 1.0 }), 1.0 - load);
    Ok(Period {
        warmup: table.read("warmup", warmup)?.flatten(),
        cycles: given,
        drain: table.integer("drain", 0..=MAX_CYCLE)?,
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

impl Load {
    pub fn period(&self) -> Option<Period> {
        if let Self::Random(traffic) = self { traffic.injection.period() } else { None }
    }
}

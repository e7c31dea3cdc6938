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

const DEFAULT_CYCLES: Cycle = 10_000;
const LARGEST_BATCH: u64 = 1_000_000_000_000;

/// The phases of a run whose sources offer traffic at their own pace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Period {
    /// The cycles that are not measured; none if they are to be detected.
    pub warmup: Option<Cycle>,
    /// Traffic is offered before this cycle.
    pub cycles: Cycle,
    /// What has not begun by this cycle is abandoned.
    pub cut_off: Cycle,
    /// How many messages or accesses come together, on average.
    pub burst: f64,
}

impl Period {
    /// Work done and all there is, in cycle `now`, when what was offered before `served` has begun.
    pub fn progress(&self, served: Cycle, now: Cycle) -> (u64, u64) {
        let towards_cut_off = u128::from(now) * u128::from(self.cycles) / u128::from(self.cut_off);
        (served.min(now).max(towards_cut_off as Cycle).min(self.cycles), self.cycles)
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
        let period = read_period(table, is_bursty)?;
        let chance = match is_bursty {
            // A pause makes up for a whole burst at the link's full rate.
            true => load / (load + period.burst * kind.mean_amount * (1.0 - load)),
            false => load / kind.mean_amount,
        };
        Ok(Self::Open(Arrivals { period, is_bursty, log_of_none: libm::log1p(-chance) }))
    }

    pub fn period(&self) -> Option<Period> {
        if let Self::Open(arrivals) = self { Some(arrivals.period) } else { None }
    }
}

fn read_period(table: Table<'_>, is_bursty: bool) -> Result<Period, Error> {
    let cycles = table.integer("cycles", 1..=MAX_CYCLE)?.unwrap_or(DEFAULT_CYCLES);
    let warmup = |field: Field<'_>| match field.choice(&[("auto", None)]) {
        Ok(detected) => Ok(detected),
        // A setting that replaces "auto" stays text.
        Err(_) => field
            .whole()
            .or_else(|| field.text().ok()?.parse().ok())
            .filter(|&warmup| warmup < cycles)
            .map(Some)
            .ok_or_else(|| {
                field.must_be(format_args!("\"auto\", or a whole number below `cycles`, which is {cycles}"))
            }),
    };
    let drain = table.integer("drain", 0..=MAX_CYCLE)?.unwrap_or((2 * cycles).max(DEFAULT_CYCLES));
    let burst = table.read("burst", |field| field.number(1.0..=1e6))?;
    Ok(Period {
        warmup: table.read("warmup", warmup)?.flatten(),
        cycles,
        cut_off: cycles + drain,
        burst: burst.unwrap_or(if is_bursty { 8.0 } else { 1.0 }),
    })
}

impl Arrivals {
    /// The cycle of the arrival after the `last`, which is given as its cycle and its amount;
    /// or [`NEVER`].
    #[inline]
    pub fn next(&self, last: Option<(Cycle, u64)>, random: &mut Random) -> Cycle {
        let from = last.map_or(0, |(at, amount)| at + if self.is_bursty { amount } else { 1 });
        let goes_on = self.is_bursty && last.is_some() && random.fraction() * self.period.burst >= 1.0;
        // libm gives the same bits on every platform, which the system's logarithm does not.
        let pause = if goes_on { 0.0 } else { libm::log(1.0 - random.fraction()) / self.log_of_none };
        let at = from.saturating_add(pause as Cycle);
        if self.log_of_none < 0.0 && at < self.period.cycles { at } else { NEVER }
    }
}

impl Load {
    pub fn period(&self) -> Option<Period> {
        if let Self::Random(traffic) = self { traffic.injection.period() } else { None }
    }
}

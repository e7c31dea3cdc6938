//! A distribution of latencies.

use multiplus_rtl::Cycle;
use serde::{Deserialize, Serialize};

/// Each doubling has 2¹⁰ buckets, so latencies below 2,048 have one each.
const FINENESS: u32 = 10;
/// Room for latencies of up to this is set aside at the start, so that a tick allocates nothing.
const LONGEST_EXPECTED: Cycle = 1 << 23;

#[inline]
fn bucket(cycles: Cycle) -> usize {
    if cycles < 2 << FINENESS {
        return cycles as usize;
    }
    let dropped = cycles.ilog2() - FINENESS;
    ((dropped as usize) << FINENESS) + (cycles >> dropped) as usize
}

fn greatest_in(bucket: usize) -> Cycle {
    let dropped = (bucket >> FINENESS).saturating_sub(1);
    (((bucket - (dropped << FINENESS)) as Cycle + 1) << dropped) - 1
}

/// Some latencies, in cycles. Each figure of none is zero.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Latency {
    count: u64,
    sum: u128,
    min: Cycle,
    max: Cycle,
    buckets: Vec<u64>,
}

impl Latency {
    /// None, with room for more.
    pub fn roomy() -> Self {
        Self { buckets: Vec::with_capacity(bucket(LONGEST_EXPECTED)), ..Self::default() }
    }

    /// Counts one more.
    #[inline]
    pub fn add(&mut self, cycles: Cycle) {
        let bucket = bucket(cycles);
        if cycles > self.max || cycles < self.min || bucket >= self.buckets.len() {
            self.widen(cycles, cycles);
        }
        self.buckets[bucket] += 1;
        self.count += 1;
        self.sum += u128::from(cycles);
    }

    #[cold]
    fn widen(&mut self, min: Cycle, max: Cycle) {
        self.min = if self.count == 0 { min } else { self.min.min(min) };
        self.max = self.max.max(max);
        self.buckets.resize(bucket(self.max) + 1, 0);
    }

    /// Adds those of `other`.
    pub fn merge(&mut self, other: &Self) {
        if other.count > 0 {
            self.widen(other.min, other.max);
            self.count += other.count;
            self.sum += other.sum;
            self.buckets.iter_mut().zip(&other.buckets).for_each(|(count, more)| *count += more);
        }
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The least.
    pub fn min(&self) -> Cycle {
        self.min
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.sum as f64 / self.count.max(1) as f64
    }

    /// The greatest.
    pub fn max(&self) -> Cycle {
        self.max
    }

    /// The least latency that at least `percent` of them do not exceed. It is exact below 2,048
    /// cycles, and above that at most 0.1% too high.
    pub fn percentile(&self, percent: f64) -> Cycle {
        // In whole millionths, because 0.99 × 100 is a little more than 99.
        let millionths = (percent * 1e4).round() as u128;
        let rank = (u128::from(self.count) * millionths).div_ceil(1_000_000);
        let mut seen = 0;
        let reached = self.histogram().find(|(_, count)| {
            seen += u128::from(*count);
            seen >= rank
        });
        reached.map_or(self.max, |(cycles, _)| cycles)
    }

    /// Each latency that occurs, as fine as a [`percentile`](Self::percentile), and how often.
    pub fn histogram(&self) -> impl Iterator<Item = (Cycle, u64)> {
        let used = self.buckets.iter().enumerate().filter(|(_, count)| **count > 0);
        used.map(|(bucket, &count)| (greatest_in(bucket).min(self.max), count))
    }
}

/// A [`Latency`] in a file: only the buckets that are used.
#[derive(Serialize, Deserialize)]
struct Stored {
    min: Cycle,
    sum: f64,
    histogram: Vec<(Cycle, u64)>,
}

impl From<Latency> for Stored {
    fn from(latency: Latency) -> Self {
        Self { min: latency.min, sum: latency.sum as f64, histogram: latency.histogram().collect() }
    }
}

impl TryFrom<Stored> for Latency {
    type Error = &'static str;

    fn try_from(Stored { min, sum, histogram }: Stored) -> Result<Self, Self::Error> {
        const BEYOND_ANY_RUN: u64 = 1 << 52;
        let mut latency = Self { sum: u128::from(sum as u64), ..Self::default() };
        for (cycles, count) in histogram {
            if !(min..BEYOND_ANY_RUN).contains(&cycles) || count >= BEYOND_ANY_RUN - latency.count {
                return Err("no run gives this histogram of latencies");
            }
            latency.widen(min, cycles);
            latency.buckets[bucket(cycles)] += count;
            latency.count += count;
        }
        Ok(latency)
    }
}

impl std::fmt::Debug for Latency {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} latencies from {} to {}, mean {}", self.count, self.min, self.max, self.mean())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(all: impl IntoIterator<Item = Cycle>) -> Latency {
        let mut latency = Latency::default();
        all.into_iter().for_each(|cycles| latency.add(cycles));
        latency
    }

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let latency = of((1..=100).rev());
        let percentiles = [0.0, 1.0, 7.0, 50.0, 99.0, 99.9, 100.0].map(|percent| latency.percentile(percent));
        assert_eq!(percentiles, [1, 1, 7, 50, 99, 100, 100]);
        assert_eq!(Latency::default().percentile(99.0), 0);
    }

    #[test]
    fn a_bucket_is_exact_for_short_latencies_and_within_a_thousandth_for_long_ones() {
        for cycles in (0..5000).chain((12..52).flat_map(|bits| [(1 << bits) - 1, 1 << bits, 3 << bits])) {
            let told = greatest_in(bucket(cycles));
            let slack = if cycles < 2048 { 0 } else { cycles / 1000 };
            assert!((cycles..=cycles + slack).contains(&told), "{cycles} is told as {told}");
        }
    }

    #[test]
    fn latencies_are_stored_whole_and_nonsense_is_refused() {
        for latency in [of([]), of([0]), of([9001, 9002, 7, 7, 123_456_789]), of([5001, 5003])] {
            let text = serde_json::to_string(&latency).unwrap();
            assert_eq!(serde_json::from_str::<Latency>(&text).unwrap(), latency, "{text}");
        }
        let endless = format!(r#"{{"min":0,"sum":0,"histogram":[[{},1]]}}"#, u64::MAX);
        assert!(serde_json::from_str::<Latency>(&endless).is_err());
    }

    #[test]
    fn merging_equals_adding() {
        let mut merged = of([7, 9000]);
        [of([]), of([3, 7]), of([100_000])].iter().for_each(|other| merged.merge(other));
        assert_eq!(merged, of([7, 9000, 3, 7, 100_000]));
    }
}

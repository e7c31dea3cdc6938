//! How many seeds a point needs.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::point::{Estimate, Sample};

/// The highest cap on a point's seeds.
pub(crate) const MOST_SEEDS: usize = 1000;

/// Half the width of a 95% interval, as a share of its mean. It is written as `2%` or `0.02`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Precision(f64);

impl Precision {
    pub(crate) fn percent(self) -> f64 {
        100.0 * self.0
    }

    pub(crate) fn is_sound(self) -> bool {
        (1e-6..1.0).contains(&self.0)
    }
}

impl FromStr for Precision {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // By the exponent, so that `0.7%` and `0.007` are the same number.
        let share = text
            .trim()
            .strip_suffix('%')
            .map_or(text.trim().into(), |percent| format!("{}e-2", percent.trim()));
        share
            .parse()
            .ok()
            .map(Self)
            .filter(|own| own.is_sound())
            .ok_or("a precision is from 0.0001% to below 100%, written as 2% or 0.02")
    }
}

/// When a point has seeds enough.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Goal {
    pub precision: Precision,
    /// A few runs can agree by chance, so no point has fewer.
    pub least: usize,
}

impl Goal {
    /// How many times too wide the interval of these runs' mean latency is.
    fn excess(self, samples: &[&Sample]) -> Option<f64> {
        let timed =
            samples.iter().filter_map(|sample| Some((sample.latency_mean?, sample.count.max(1) as f64)));
        let Estimate { mean, ci95 } = Estimate::weighted(timed)?;
        Some(
            ci95.map_or(
                f64::INFINITY,
                |half| if half == 0.0 { 0.0 } else { half / (mean * self.precision.0) },
            ),
        )
    }

    pub fn is_met(self, samples: &[&Sample]) -> Option<bool> {
        self.excess(samples).map(|excess| excess <= 1.0)
    }

    /// The seeds that a point needs, if the runs of its first seeds show that; or else how many to have next.
    ///
    /// The answer is the least count that will do, so it does not depend on how many runs went at once.
    pub fn seeds(self, first: &[&Sample], most: usize) -> usize {
        // More seeds mend neither a failure, nor a point that has no latency.
        let is_settled = |&count: &usize| {
            first[..count].iter().any(|sample| !sample.passed) || self.is_met(&first[..count]) != Some(false)
        };
        if first.len() < self.least {
            return self.least;
        }
        (self.least..=first.len()).find(is_settled).unwrap_or_else(|| {
            // An interval shrinks with the root of the count. Half the way there wastes few runs.
            let (made, excess) = (first.len() as f64, self.excess(first).unwrap_or(1.0));
            let more = (made * (excess * excess - 1.0) / 2.0).clamp(1.0, made);
            (first.len() + more as usize).min(most)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_beyond_the_fewest_that_will_do_change_nothing() {
        let goal = Goal { precision: "10%".parse().unwrap(), least: 3 };
        let sample = |mean| Sample { passed: true, count: 1, latency_mean: Some(mean), ..Sample::default() };
        let mut samples = [90.0, 110.0, 100.0, 100.0, 100.0, 900.0, 100.0].map(sample);
        let seeds = |samples: &[Sample], most| goal.seeds(&Vec::from_iter(samples), most);
        assert_eq!([1, 3, 4, 5, 7].map(|made| seeds(&samples[..made], 50)), [3, 6, 5, 5, 5]);
        assert_eq!(seeds(&samples[..3], 4), 4);
        samples[1].passed = false;
        assert_eq!(seeds(&samples, 50), 3);
        assert_eq!("0.7%".parse::<Precision>(), "0.007".parse());
    }
}

//! A run's latencies, kept so that percentiles can be taken over several runs. The mean of the runs'
//! own percentiles is too low.

use std::collections::BTreeMap;
use std::fmt::Write;

use multiplus_testbench::Latency;
use serde::{Deserialize, Serialize};

/// How often each latency occurred, from 0 up: `9 +5 2` is nine of 0 cycles and two of 6. A sweep may
/// hold a million of these, and as text they take a tenth of the room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Spread(String);

impl Spread {
    pub fn of(latency: &Latency) -> Self {
        Self::of_counts(latency.histogram())
    }

    fn of_counts(counts: impl IntoIterator<Item = (u64, u64)>) -> Self {
        let (mut text, mut next) = (String::new(), 0);
        for (cycles, count) in counts {
            let _ = match cycles - next {
                0 => write!(text, "{count} "),
                gap => write!(text, "+{gap} {count} "),
            };
            next = cycles + 1;
        }
        Self(text.trim_end().into())
    }

    /// Each latency and its count. None if the text is damaged.
    fn counts(&self) -> Option<Vec<(u64, u64)>> {
        let (mut counts, mut cycles) = (Vec::new(), 0_u64);
        for word in self.0.split(' ') {
            let (number, is_gap) = (word.parse().ok()?, word.starts_with('+'));
            counts.extend((!is_gap).then_some((cycles, number)));
            cycles = cycles.checked_add(if is_gap { number } else { 1 })?;
        }
        Some(counts)
    }

    /// The least latency that so many per cent of all do not exceed. None of no latencies.
    pub fn percentile<'a>(all: impl IntoIterator<Item = &'a Self>, percent: u8) -> Option<u64> {
        let mut merged = BTreeMap::<u64, u128>::new();
        for (cycles, count) in all.into_iter().filter_map(Self::counts).flatten() {
            *merged.entry(cycles).or_default() += u128::from(count);
        }
        let (rank, mut seen) = ((merged.values().sum::<u128>() * u128::from(percent)).div_ceil(100), 0);
        merged.into_iter().find_map(|(cycles, count)| {
            seen += count;
            (seen >= rank).then_some(cycles)
        })
    }
}

impl TryFrom<String> for Spread {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Some(Self(text)).filter(|spread| spread.counts().is_some()).ok_or("these are not counts")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_of_all_the_latencies_together() {
        let [calm, jammed] = [vec![(0, 9), (6, 2), (7, 87)], vec![(7, 98), (500, 4)]].map(Spread::of_counts);
        assert_eq!(calm.0, "9 +5 2 87");
        let of_both = |percent| Spread::percentile([&calm, &jammed], percent).unwrap();
        assert_eq!([4, 5, 98, 99].map(of_both), [0, 6, 7, 500]);
        assert_eq!(Spread::percentile([], 50), None);
        for damaged in ["", "3 x", "+18446744073709551615 1"] {
            assert!(Spread::try_from(damaged.to_string()).is_err(), "{damaged}");
        }
    }
}

//! One machine's share of a sweep.

use std::fmt;
use std::str::FromStr;

use crate::plan::MOST_RUNS;

/// Share `K` of `N`, counted from 1: every Nth run, from the Kth. The default is the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    count: usize,
    number: usize,
}

impl Default for Shard {
    fn default() -> Self {
        Self { count: 1, number: 1 }
    }
}

impl Shard {
    /// Whether it is the only one.
    pub fn is_whole(self) -> bool {
        self.count == 1
    }

    /// The shard of this many that has `run`.
    pub fn sibling_with(self, run: usize) -> Self {
        Self { number: run % self.count + 1, ..self }
    }

    /// Its own, of so many runs.
    pub fn runs_among(self, runs: usize) -> impl DoubleEndedIterator<Item = usize> {
        (self.number - 1..runs).step_by(self.count)
    }

    pub(crate) fn file_name(self) -> String {
        if self.is_whole() {
            "runs.jsonl".into()
        } else {
            format!("runs-{}-of-{}.jsonl", self.number, self.count)
        }
    }

    pub(crate) fn of_file(name: &str) -> Option<Self> {
        match name.strip_prefix("runs")?.strip_suffix(".jsonl")? {
            "" => Some(Self::default()),
            share => share.strip_prefix('-')?.replace("-of-", "/").parse().ok(),
        }
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.split_once('/').and_then(|(number, count)| {
            Some(Self { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        parsed
            .filter(|shard| (1..=shard.count).contains(&shard.number) && shard.count <= MOST_RUNS)
            .ok_or_else(|| format!("a shard is K/N, with K from 1 to N, and N at most {MOST_RUNS}"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

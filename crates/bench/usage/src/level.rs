//! Counts over time.

use std::ops::Range;

use multiplus_rtl::Cycle;

/// A count that changes now and then, summed over time only when it does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Level {
    count: u16,
    since: Cycle,
    sum: u64,
    most: u16,
}

impl Level {
    pub fn zero(since: Cycle) -> Self {
        Self { since, ..Self::default() }
    }

    /// Gives it another count from `now` on. Times are held within the window.
    #[inline]
    pub fn set(&mut self, count: u16, now: Cycle) {
        if now > self.since {
            self.sum += u64::from(self.count) * (now - self.since);
            (self.since, self.most) = (now, self.most.max(self.count));
        }
        self.count = count;
    }

    pub fn mean(mut self, ticks: &Range<Cycle>) -> f64 {
        self.set(0, ticks.end);
        share(self.sum, ticks)
    }

    pub fn most(mut self, ticks: &Range<Cycle>) -> usize {
        self.set(0, ticks.end);
        self.most.into()
    }
}

/// A run that ends in its warm-up has no ticks, and so used nothing.
pub(crate) fn share(count: u64, ticks: &Range<Cycle>) -> f64 {
    count as f64 / (ticks.end - ticks.start).max(1) as f64
}

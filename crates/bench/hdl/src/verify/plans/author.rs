//! Writing runs, step by step, with seeded choices.

use multiplus_scenario::traffic::Random;

use crate::verify::step::{Pace, Step, Transit};
use crate::verify::stimulus::{Settings, Stimulus};

/// Waits that outlast counters of 8, 10 and 16 bits.
pub(super) const LONG_WAITS: [u32; 3] = [300, 1100, 66_000];
/// The runs that only show whether the reset leaves anything to chance.
pub(super) const POWER_UPS: u32 = 48;
pub(super) const PACES: [Pace; 7] =
    [Pace::Always, Pace::Mostly, Pace::Half, Pace::Seldom, Pace::Alternate, Pace::Bursts, Pace::AfterValid];

pub(super) struct Author {
    pub random: Random,
    runs: Vec<Stimulus>,
}

impl Author {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(seed, 0), runs: Vec::new() }
    }

    pub fn finish(self) -> Vec<Stimulus> {
        self.runs
    }

    /// Begins a run whose registers start at random.
    pub fn begin(&mut self, settings: Settings) {
        let power_up = self.random.bits() as u32 >> 1 | 2;
        self.runs.push(Stimulus { power_up, settings, ..Stimulus::default() });
    }

    /// Makes the present run one of the [`POWER_UPS`]. The first two start as all zeros and all ones.
    pub fn power_up_as(&mut self, number: u32) {
        self.runs.last_mut().filter(|_| number < 2).into_iter().for_each(|run| run.power_up = number);
    }

    pub fn add(&mut self, step: Step) {
        self.runs.last_mut().expect("a run has been begun").steps.push(step);
    }

    pub fn below(&mut self, count: u32) -> u32 {
        self.random.below(count as usize) as u32
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    /// A number below `2^bits`, whose length is even: mostly small.
    pub fn small(&mut self, bits: u32) -> u32 {
        let length = self.below(bits + 1);
        self.below(1 << length)
    }

    /// Mostly noise, and now and then a pattern.
    pub fn fill(&mut self) -> u32 {
        if self.one_in(8) { self.below(4) } else { self.random.bits() as u32 }
    }

    /// Flips of the size packets that leave their vote for `code` as it is.
    pub fn outvoted(&mut self, code: u8) -> Vec<(u8, u8)> {
        let mut flips = Vec::new();
        for bit in 0..4 {
            // A one survives a flip of one copy, and a zero of two.
            let (first, count) = (self.below(4), self.below(if code >> bit & 1 == 1 { 2 } else { 3 }));
            let copies = [first, (first + 1 + self.below(3)) % 4];
            flips.extend(
                copies[..count as usize]
                    .iter()
                    .map(|copy| (1 + *copy as u8 / 2, bit + 4 * (*copy as u8 % 2))),
            );
        }
        flips
    }

    /// The timing of a message of so many `packets`. It is prompt but for `one_in` so many.
    pub fn transit(&mut self, packets: usize, one_in: u32) -> Transit {
        let pace = if self.one_in(one_in) { self.random.pick(&PACES) } else { Pace::Always };
        let reach = if self.one_in(2) { packets } else { 4 };
        let gap = self.one_in(one_in).then(|| (self.random.below(reach) as u8, 1 + self.small(5)));
        Transit { pace, gap, flips: Vec::new() }
    }
}

//! Passing over ticks in which attempts begin and end like clockwork.
//!
//! Given its decisions, a tick is an affine map of the counts and deadlines. So if two ticks in a row take
//! the same decisions and add the same amounts, every further tick with those decisions adds them too.

/// The decisions of the last tick and the numbers after it, and what they gained in it.
#[derive(Clone, Debug, Default)]
pub(super) struct Drift {
    decisions: Vec<u64>,
    numbers: Vec<u64>,
    /// Empty unless the tick before it took the same decisions. They wrap.
    pub gains: Vec<u64>,
}

impl Drift {
    pub fn forget(&mut self) {
        self.decisions.clear();
    }

    /// Notes a tick, and returns whether it repeats the one before it.
    pub fn note(&mut self, decisions: &[u64], numbers: impl Iterator<Item = u64>) -> bool {
        if self.decisions != decisions {
            decisions.clone_into(&mut self.decisions);
            self.gains.clear();
            self.numbers.clear();
            self.numbers.extend(numbers);
            return false;
        }
        let mut repeats = !self.gains.is_empty();
        self.gains.resize(self.numbers.len(), 0);
        for ((number, gain), new) in self.numbers.iter_mut().zip(&mut self.gains).zip(numbers) {
            let gained = new.wrapping_sub(std::mem::replace(number, new));
            repeats &= std::mem::replace(gain, gained) == gained;
        }
        repeats
    }
}

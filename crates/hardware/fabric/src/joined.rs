//! The signals of several words, side by side.
//!
//! A waveform's order of changes follows its words, so it always gets them 512 lanes wide,
//! whichever vectors clock them.

use std::fmt::Display;

use multiplus_rtl::{Detail, Format, LaneProbe, Lanes, Wide};

use crate::vector::Vector;

/// Room for the wires of each signal, which is used again and again.
#[derive(Debug, Default)]
pub(crate) struct Joined {
    signals: Vec<Vec<Wide>>,
    /// How many of them the word that is being probed has given, and the row at which it goes.
    count: usize,
    first_row: usize,
    pub detail: Detail,
}

impl Joined {
    /// The next signals are those of a word that goes at `first_row`. At row 0 they replace all others.
    pub fn begin_word(&mut self, first_row: usize) {
        (self.count, self.first_row) = (0, first_row);
    }

    pub fn signals(&self) -> &[Vec<Wide>] {
        &self.signals[..self.count]
    }
}

impl<V: Vector> LaneProbe<V> for Joined {
    fn signal(&mut self, _: impl Display, _: u32, _: Format, wires: &[V]) {
        self.count += 1;
        self.signals.resize_with(self.signals.len().max(self.count), Vec::new);
        let joined = &mut self.signals[self.count - 1];
        if self.first_row == 0 {
            joined.clear();
        }
        // A FIFO slot has no wires in a word that leaves it empty.
        joined.resize(joined.len().max(wires.len()), Wide::LOW);
        joined.iter_mut().zip(wires).for_each(|(joined, wire)| wire.store(&mut joined.0[self.first_row..]));
    }

    fn scope(&mut self, _: impl Display, inner: impl FnOnce(&mut Self)) {
        inner(self);
    }

    fn detail(&self) -> Detail {
        self.detail
    }
}

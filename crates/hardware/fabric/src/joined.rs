//! The signals of several words, side by side.
//!
//! A waveform's order of changes follows its words, so it always gets them 512 lanes wide,
//! whichever vectors clock them.

use std::fmt::Display;

use multiplus_rtl::{Detail, Format, LaneProbe, Lanes, Wide};

use multiplus_rtl::Vector;

/// Room for the wires of each signal, which is used again and again.
#[derive(Debug, Default)]
pub(crate) struct Joined {
    /// Each signal's wires, of which only so many are in use.
    signals: Vec<(Vec<Wide>, usize)>,
    /// How many of them the word that is being probed has given, and the row at which it goes.
    count: usize,
    first_row: usize,
    /// Whether words will come for all the other rows.
    pub is_whole: bool,
    pub detail: Detail,
}

impl Joined {
    /// The next signals are those of a word that goes at `first_row`. At row 0 they replace all others.
    pub fn begin_word(&mut self, first_row: usize) {
        (self.count, self.first_row) = (0, first_row);
    }

    pub fn signals(&self) -> impl Iterator<Item = &[Wide]> {
        self.signals[..self.count].iter().map(|(wires, used)| &wires[..*used])
    }

    #[cold]
    fn make_room(&mut self, wires: usize) {
        self.signals.resize_with(self.signals.len().max(self.count + 1), Default::default);
        self.signals[self.count].0.resize(wires, Wide::LOW);
    }
}

impl<V: Vector> LaneProbe<V> for Joined {
    #[inline]
    fn signal(&mut self, _: impl Display, _: u32, _: Format, wires: &[V]) {
        if self.signals.get(self.count).is_none_or(|(room, _)| room.len() < wires.len()) {
            self.make_room(wires.len());
        }
        let ((joined, used), first_row) = (&mut self.signals[self.count], self.first_row);
        let earlier = if first_row == 0 { 0 } else { *used };
        // A FIFO slot has no wires in a word that leaves it empty.
        *used = earlier.max(wires.len());
        if first_row > 0 || !self.is_whole {
            joined[earlier..*used].fill(Wide::LOW);
        }
        for (place, joined) in joined[..*used].iter_mut().enumerate() {
            wires.get(place).unwrap_or(&V::LOW).store(&mut joined.0[first_row..]);
        }
        self.count += 1;
    }

    #[inline(always)]
    fn scope(&mut self, _: impl Display, inner: impl FnOnce(&mut Self)) {
        inner(self);
    }

    fn detail(&self) -> Detail {
        self.detail
    }
}

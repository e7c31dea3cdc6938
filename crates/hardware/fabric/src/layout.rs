//! Where each switch and link lies among the lanes.
//!
//! A *row* is 64 switches of one stage, and a word is the rows that one vector holds. A link is stored at the
//! switch input that it enters. The last level has rows of its own, in its senders' order.

use std::ops::Range;

use multiplus_route::{Cube, Link, SwitchId};
use multiplus_rtl::{Lanes, Wide};

use multiplus_rtl::{Build, Vector, Vectors};

/// Evaluates `$work` with the constant `$wires` set to a layout's [`Layout::packet_wires`].
macro_rules! with_packet_wires {
    ($layout:expr, $wires:ident => $work:expr) => {
        with_packet_wires!($layout, $wires => $work, 9 11 16)
    };
    ($layout:expr, $wires:ident => $work:expr, $($count:literal)+) => {
        match $layout.packet_wires() {
            $($count => {
                const $wires: usize = $count;
                $work
            })+
            count => unreachable!("no fabric has {count} packet wires"),
        }
    };
}
pub(crate) use with_packet_wires;

/// Something to build with a fabric's own kind of word, `V`, and its `N` data and parity wires.
pub trait OverLanes {
    /// What comes of it, which is usually a trait object.
    type Built;
    /// Builds it.
    fn build<V: Vector, const N: usize>(self) -> Self::Built;
}

/// Chooses the wires, once the word has been chosen.
pub(crate) struct WithWires<B>(pub Layout, pub B);

impl<B: OverLanes> Build for WithWires<B> {
    type Built = B::Built;

    fn build<V: Vector>(self) -> B::Built {
        with_packet_wires!(self.0, N => self.1.build::<V, N>())
    }
}

/// The place of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub row: usize,
    pub port: usize,
    pub lane: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub cube: Cube,
    pub rows_per_stage: usize,
    pub rows_per_word: usize,
}

impl Layout {
    pub fn new(cube: Cube, vectors: Vectors) -> Self {
        Self { cube, rows_per_stage: cube.ports().div_ceil(128), rows_per_word: vectors.rows() }
    }

    /// The rows that hold switches, which is also the first row of the last level.
    #[inline]
    pub fn switch_rows(self) -> usize {
        self.cube.stages() * self.rows_per_stage
    }

    /// Data and parity wires. Three counts serve all eight widths, with spare wires held low, to
    /// keep the binary small.
    #[inline]
    pub fn packet_wires(self) -> usize {
        match self.cube.packet_width() {
            8 => 9,
            9 | 10 => 11,
            _ => 16,
        }
    }

    pub fn words(self) -> usize {
        self.switch_rows().div_ceil(self.rows_per_word)
    }

    /// The word that holds a row.
    #[inline]
    pub fn word_of(self, row: usize) -> usize {
        row >> self.rows_per_word.trailing_zeros()
    }

    /// The rows of a word, with any that are spare.
    pub fn rows_of(self, word: usize) -> Range<usize> {
        word * self.rows_per_word..(word + 1) * self.rows_per_word
    }

    /// The stage whose switches order the links of `level`.
    #[inline]
    fn ordering_stage(self, level: usize) -> usize {
        level.min(self.cube.stages() - 1)
    }

    #[inline]
    pub fn place(self, link: Link) -> Place {
        let (switch, port) = SwitchId::on_line(self.ordering_stage(link.level), link.line);
        Place { row: link.level * self.rows_per_stage + switch.index / 64, port, lane: switch.index % 64 }
    }

    /// The link at a place.
    #[inline]
    pub fn link(self, place: Place) -> Link {
        let SwitchId { stage: level, index } = self.switch(place.row, place.lane);
        Link { level, line: SwitchId { stage: self.ordering_stage(level), index }.line(place.port) }
    }

    #[inline]
    pub fn switch(self, row: usize, lane: usize) -> SwitchId {
        let stage = row >> self.rows_per_stage.trailing_zeros();
        SwitchId { stage, index: (row - stage * self.rows_per_stage) * 64 + lane }
    }

    /// A switch's place among the lanes of all the rows.
    #[inline]
    pub fn number(self, switch: SwitchId) -> usize {
        switch.stage * self.rows_per_stage * 64 + switch.index
    }

    /// A switch's word, and its lane in the word.
    #[inline]
    pub fn lane_of(self, switch: SwitchId) -> (usize, usize) {
        let word = self.word_of(self.number(switch) / 64);
        (word, self.number(switch) - word * self.rows_per_word * 64)
    }

    /// The row and port that a row drives from one of its output ports.
    fn target(self, row: usize, port: usize) -> (usize, usize) {
        let switch = self.switch(row, 0);
        if (6..self.cube.stages() - 1).contains(&switch.stage) {
            let target = self.place(switch.output(port));
            (target.row, target.port)
        } else {
            (row + self.rows_per_stage, port)
        }
    }

    /// How the outputs of a word reach the next stage.
    pub fn wiring(self, word: usize) -> Wiring {
        let targets = [0, 1].map(|port| self.rows_of(word).map(|row| self.target(row, port)).collect());
        let is_run = |targets: &Vec<(usize, usize)>| {
            targets.iter().zip(targets[0].0..).all(|(&target, row)| target == (row, targets[0].1))
        };
        let runs = targets.iter().all(is_run).then_some([targets[0][0], targets[1][0]]);
        let mut wiring =
            Wiring { present: Wide::LOW, distance: Wide::LOW, exchanged: Wide::LOW, targets, runs };
        for (own, row) in self.rows_of(word).take_while(|&row| row < self.switch_rows()).enumerate() {
            let stage = self.switch(row, 0).stage;
            wiring.present.0[own] = u64::MAX;
            if stage < 6.min(self.cube.stages() - 1) {
                let distance = 1 << stage;
                wiring.distance.0[own] = distance;
                // `distance` ones, then as many zeros, and so on.
                wiring.exchanged.0[own] = u64::MAX / ((1 << distance) + 1);
            }
        }
        wiring
    }
}

/// The wiring after one word of switches.
///
/// Its masks have the word's rows first. Between stages `s` and `s + 1`, a line's port number trades places with bit `s` of its
/// switch's index. Below stage 6 that exchanges lanes within a row; from there on, whole rows.
#[derive(Clone, Debug)]
pub(crate) struct Wiring {
    /// The lanes that hold a switch: not those of spare rows, nor those of sockets.
    pub present: Wide,
    distance: Wide,
    exchanged: Wide,
    /// By output port, the row and port that each row drives.
    pub targets: [Vec<(usize, usize)>; 2],
    /// The first target of each port, if the others follow it in a run.
    pub runs: Option<[(usize, usize); 2]>,
}

impl Wiring {
    #[inline(always)]
    pub fn exchange<V: Vector>(&self) -> Exchange<V> {
        Exchange { distance: V::load(&self.distance.0), exchanged: V::load(&self.exchanged.0) }
    }
}

/// The exchange of lanes within rows. It is its own inverse, so `ready` goes back the same way.
#[derive(Clone, Copy)]
pub(crate) struct Exchange<V> {
    distance: V,
    exchanged: V,
}

impl<V: Vector> Exchange<V> {
    #[inline(always)]
    pub fn of(self, [low, high]: [V; 2]) -> [V; 2] {
        let moved = (low.shift_right(self.distance) ^ high) & self.exchanged;
        [low ^ moved.shift_left(self.distance), high ^ moved]
    }
}

//! Where each switch and link lies among the lanes.
//!
//! A *row* is 64 switches of one stage, and a word is eight rows. A link is stored at the
//! switch input that it enters. The last level has rows of its own, in its senders' order.

use multiplus_route::{Cube, Link, SwitchId};
use multiplus_rtl::{Lanes, Wide};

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
}

impl Layout {
    pub fn new(cube: Cube) -> Self {
        Self { cube, rows_per_stage: cube.ports().div_ceil(128) }
    }

    /// The rows that hold switches, which is also the first row of the last level.
    #[inline]
    pub fn switch_rows(self) -> usize {
        self.cube.stages() * self.rows_per_stage
    }

    pub fn words(self) -> usize {
        self.switch_rows().div_ceil(Wide::ROWS)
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

    /// The source beside a lane of a row of the first stage.
    #[inline(always)]
    pub fn source(self, row: usize, port: usize, lane: usize) -> usize {
        SwitchId { stage: 0, index: row * 64 + lane }.line(port)
    }

    /// The sink beside a lane of a row of the last stage.
    #[inline(always)]
    pub fn sink(self, row: usize, port: usize, lane: usize) -> usize {
        port * self.cube.ports() / 2 + row * 64 + lane
    }

    /// A switch's word, and its lane in the word.
    #[inline]
    pub fn lane_of(self, switch: SwitchId) -> (usize, usize) {
        let lane = switch.stage * self.rows_per_stage * 64 + switch.index;
        (lane / Wide::LANES, lane % Wide::LANES)
    }

    /// How the outputs of a word reach the next stage.
    pub fn wiring(self, word: usize) -> Wiring {
        let first = word * Wide::ROWS;
        let straight = |port: usize| std::array::from_fn(|row| (first + row + self.rows_per_stage, port));
        let mut wiring = Wiring {
            present: Wide::LOW,
            distance: Wide::LOW,
            exchanged: Wide::LOW,
            targets: [straight(0), straight(1)],
            crosses_rows: false,
        };
        for row in 0..Wide::ROWS.min(self.switch_rows() - first) {
            let switch = self.switch(first + row, 0);
            wiring.present.0[row] = u64::MAX;
            if switch.stage + 1 == self.cube.stages() {
                continue;
            }
            if switch.stage < 6 {
                let distance = 1 << switch.stage;
                wiring.distance.0[row] = distance;
                // `distance` ones, then as many zeros, and so on.
                wiring.exchanged.0[row] = u64::MAX / ((1 << distance) + 1);
            } else {
                wiring.crosses_rows = true;
                for port in 0..2 {
                    let target = self.place(switch.output(port));
                    wiring.targets[port][row] = (target.row, target.port);
                }
            }
        }
        wiring
    }
}

/// The wiring after one word of switches.
///
/// Between stages `s` and `s + 1`, a line's port number trades places with bit `s` of its
/// switch's index. Below stage 6 that exchanges lanes within a row; from there on, whole rows.
#[derive(Clone, Debug)]
pub(crate) struct Wiring {
    /// The rows that hold switches.
    pub present: Wide,
    distance: Wide,
    exchanged: Wide,
    /// The row and port that each output port of each row drives.
    pub targets: [[(usize, usize); Wide::ROWS]; 2],
    /// Whether any target is other than the same port, one stage of rows on.
    pub crosses_rows: bool,
}

impl Wiring {
    /// Exchanges lanes within rows. It is its own inverse, so `ready` goes back the same way.
    #[inline(always)]
    pub fn exchange(&self, [low, high]: [Wide; 2]) -> [Wide; 2] {
        let moved = (low.zip(self.distance, |row, by| row.wrapping_shr(by as u32)) ^ high) & self.exchanged;
        [low ^ moved.zip(self.distance, |row, by| row.wrapping_shl(by as u32)), high ^ moved]
    }
}

//! Gathering [`Coverage`] from signals.

use multiplus_rtl::{Design, Detail, Lanes, Probe, Wide};

use super::points::Coverage;
use super::taps::{Tap, taps};

/// A tap of one block, or of a word of them.
#[derive(Clone, Debug)]
struct Tapped<T> {
    tap: Tap,
    /// Where its kind's hits begin, and how many values it has.
    first: usize,
    values: usize,
    last: T,
}

/// Watches a design's signals for coverage.
#[derive(Debug)]
pub struct CoverageWatch {
    /// By block, unless it is a lane.
    blocks: Vec<Vec<Tapped<usize>>>,
    /// By word, with the bits of each value.
    words: Vec<Vec<Tapped<[[Wide; 3]; 2]>>>,
    /// One of each kind of tap.
    kinds: Vec<Tapped<()>>,
    /// For each kind, how often each value has followed each other.
    hits: Vec<u64>,
    probe: Probe,
}

impl CoverageWatch {
    /// Prepares to watch a design from cycle 0.
    pub fn new(design: &dyn Design) -> Self {
        let (blocks, words, kinds, hits) = Default::default();
        let (mut watch, mut probe) = (
            Self { blocks, words, kinds, hits, probe: Probe::default().brief() },
            Probe::describing().brief(),
        );
        let mut taps_of = |block| {
            probe.clear();
            design.probe(block, &mut probe);
            taps(&probe).into_iter()
        };
        for block in 0..design.blocks() {
            let mut own = Vec::new();
            match design.lane_of(block) {
                None => own.extend(taps_of(block).map(|tap| watch.tapped(tap, 0))),
                Some((word, _)) if watch.words.get(word).is_none_or(Vec::is_empty) => {
                    watch.words.resize(watch.words.len().max(word + 1), Vec::new());
                    watch.words[word] =
                        taps_of(block).map(|tap| watch.tapped(tap, [[Wide::LOW; 3]; 2])).collect();
                }
                Some(_) => {}
            }
            watch.blocks.push(own);
        }
        watch
    }

    fn tapped<T>(&mut self, tap: Tap, last: T) -> Tapped<T> {
        let values = tap.values();
        let known = self.kinds.iter().find(|kind| (kind.tap.group(), kind.values) == (tap.group(), values));
        let first = known.map_or(self.hits.len(), |kind| kind.first);
        if first == self.hits.len() {
            self.kinds.push(Tapped { tap, first, values, last: () });
            self.hits.resize(first + values * values, 0);
        }
        Tapped { tap, first, values, last }
    }

    /// Takes the present cycle. It must see each in which anything changes, as an observer of a testbench does.
    pub fn sample(&mut self, design: &dyn Design) {
        design.visit_active_outside_lanes(&mut |block| {
            if self.blocks[block].is_empty() {
                return;
            }
            self.probe.clear();
            design.probe(block, &mut self.probe);
            for Tapped { tap, first, values, last } in &mut self.blocks[block] {
                let new = tap.value(self.probe.values()).min(*values - 1);
                // What stays as it was is counted too, and left out in the end, which spares a branch.
                self.hits[*first + std::mem::replace(last, new) * *values + new] += 1;
            }
        });
        for (word, taps) in self.words.iter_mut().enumerate().filter(|(word, _)| design.is_word_active(*word))
        {
            let mut place = 0;
            design.probe_word(word, Detail::Brief, &mut |wires| {
                for Tapped { tap, first, values, last: [old, new] } in taps.iter_mut() {
                    if tap.take_wires(place, wires, new) {
                        count_steps(old, new, &mut self.hits[*first..], *values);
                        *old = *new;
                    }
                }
                place += 1;
                true
            });
        }
    }

    /// What has been seen.
    pub fn finish(self) -> Coverage {
        let mut coverage = Coverage::default();
        for Tapped { tap, first, values, .. } in self.kinds {
            for (step, &hits) in self.hits[first..][..values * values].iter().enumerate() {
                let (old, new) = (step / values, step % values);
                let point = (hits > 0 && old != new).then(|| tap.point(old, new)).flatten();
                point.into_iter().for_each(|point| coverage.add(point, hits));
            }
        }
        coverage
    }
}

/// Counts the lanes that go from each `old` value to each `new` one.
fn count_steps(old: &[Wide; 3], new: &[Wide; 3], hits: &mut [u64], values: usize) {
    let holding = |bits: &[Wide; 3], value: usize, among: Wide| {
        (0..3).fold(among, |lanes, bit| lanes & if value >> bit & 1 == 1 { bits[bit] } else { !bits[bit] })
    };
    let changed = (0..3).fold(Wide::LOW, |changed, bit| changed | old[bit] ^ new[bit]);
    for from in 0..values {
        let mut left = holding(old, from, changed);
        // Most machines go on to their next state, so that is tried first.
        for to in (from + 1..values).chain(0..from) {
            if !left.any() {
                break;
            }
            let lanes = holding(new, to, left);
            hits[from * values + to] += lanes.0.iter().map(|row| u64::from(row.count_ones())).sum::<u64>();
            left = left ^ lanes;
        }
    }
}

//! Gathering [`Coverage`] from signals.

use multiplus_rtl::{Design, Detail, Lanes, Probe, Wide};

use super::points::Coverage;
use super::taps::{Tap, taps};

/// A tap, with the place at which its kind's hits begin, and how many values it has.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Counted {
    tap: Tap,
    first: usize,
    values: usize,
}

/// A block that is not a lane.
#[derive(Clone, Copy, Debug)]
struct Block {
    /// The place of its taps, and that of their last values.
    taps: u32,
    lasts: u32,
    /// The last sample that has looked at it.
    seen: u64,
}

/// Watches a design's signals for coverage.
#[derive(Debug, Default)]
pub struct CoverageWatch {
    blocks: Vec<Block>,
    /// Like blocks share their taps.
    taps: Vec<Vec<Counted>>,
    lasts: Vec<u16>,
    /// By word: each tap, with the bits of its last value and of its next.
    words: Vec<Vec<(Counted, [[Wide; 3]; 2])>>,
    /// One of each kind of tap.
    kinds: Vec<Counted>,
    /// For each kind, how often each value has followed each other.
    hits: Vec<u64>,
    samples: u64,
    probe: Probe,
}

impl CoverageWatch {
    /// Prepares to watch a design from cycle 0.
    pub fn new(design: &dyn Design) -> Self {
        let mut watch = Self { probe: Probe::default().brief(), ..Self::default() };
        for block in 0..design.blocks() {
            let mut own = Vec::new();
            match design.lane_of(block) {
                None => own = watch.taps_of(design, block),
                Some((word, _)) if watch.words.get(word).is_none_or(Vec::is_empty) => {
                    let taps = watch.taps_of(design, block).into_iter();
                    watch.words.resize(watch.words.len().max(word + 1), Vec::new());
                    watch.words[word] = taps.map(|tap| (tap, [[Wide::LOW; 3]; 2])).collect();
                }
                Some(_) => {}
            }
            let (taps, lasts) = (
                watch.taps.iter().position(|known| *known == own).unwrap_or(watch.taps.len()),
                watch.lasts.len(),
            );
            watch.blocks.push(Block {
                taps: taps as u32,
                lasts: lasts as u32,
                seen: if own.is_empty() { u64::MAX } else { 0 },
            });
            watch.lasts.resize(lasts + own.len(), 0);
            watch.taps.extend((taps == watch.taps.len()).then_some(own));
        }
        watch
    }

    fn taps_of(&mut self, design: &dyn Design, block: usize) -> Vec<Counted> {
        let described = |mut probe: Probe| {
            design.probe(block, &mut probe);
            probe
        };
        let has =
            |name: &str| described(Probe::describing()).signals().iter().any(|signal| signal.name == name);
        let counted = |tap: Tap| {
            let values = tap.values();
            let known =
                self.kinds.iter().find(|kind| (kind.tap.group(), kind.values) == (tap.group(), values));
            let first = known.map_or(self.hits.len(), |kind| kind.first);
            if first == self.hits.len() {
                self.kinds.push(Counted { tap, first, values });
                self.hits.resize(first + values * values, 0);
            }
            Counted { tap, first, values }
        };
        taps(&described(Probe::describing().brief()), has).into_iter().map(counted).collect()
    }

    /// Takes the present cycle. It must see each in which anything changes, as an observer of a testbench does.
    pub fn sample(&mut self, design: &dyn Design) {
        self.samples += 1;
        design.visit_active_outside_lanes(Detail::Brief, &mut |number| {
            let block = &mut self.blocks[number];
            if block.seen >= self.samples {
                return;
            }
            block.seen = self.samples;
            self.probe.clear();
            design.probe(number, &mut self.probe);
            let (signals, lasts) = (self.probe.values(), &mut self.lasts[block.lasts as usize..]);
            for (Counted { tap, first, values }, last) in self.taps[block.taps as usize].iter().zip(lasts) {
                let new = match *tap {
                    Tap::State(_, place) => signals[place] as u16,
                    other => other.value(signals) as u16,
                };
                if new != *last && usize::from(new) < *values {
                    self.hits
                        [first + usize::from(std::mem::replace(last, new)) * values + usize::from(new)] += 1;
                }
            }
        });
        for (word, taps) in self.words.iter_mut().enumerate().filter(|(word, _)| design.is_word_active(*word))
        {
            let mut place = 0;
            design.probe_word(word, Detail::Brief, &mut |wires| {
                for (Counted { tap, first, values }, [old, new]) in taps.iter_mut() {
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
        for Counted { tap, first, values } in self.kinds {
            for (step, &hits) in self.hits[first..][..values * values].iter().enumerate() {
                let (old, new) = (step / values, step % values);
                let point = (hits > 0).then(|| tap.point(old, new)).flatten();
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

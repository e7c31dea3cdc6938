//! Finding the traced signals that have changed.

use multiplus_rtl::{Design, Detail, Lanes, Probe, Wide, ones};

use crate::selection::{Selection, Traced};
use crate::sink::Change;

/// So few blocks are probed in every cycle, which costs less than asking which of all are active.
const FEW: usize = 16;

/// The traced signals of a block that is probed alone.
struct BlockTap {
    /// Each one's place in the block's probe, and its last value.
    picks: Vec<(u32, u64)>,
    /// The place of the first in the selection.
    first: u32,
}

/// One signal of all the blocks in a word of lanes.
struct LaneTap {
    traced: Wide,
    /// Each lane's place in the selection.
    signals: [u32; Wide::LANES],
    last: Vec<Wide>,
}

pub(crate) struct Taps {
    /// By block number.
    blocks: Vec<Option<Box<BlockTap>>>,
    /// The numbers of those that have any.
    traced: Vec<usize>,
    /// By word, then place in the probe.
    words: Vec<Vec<Option<Box<LaneTap>>>>,
    detail: Detail,
    probe: Probe,
}

/// The entry at `index`, which is made if need be.
fn entry<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    items.resize_with(items.len().max(index + 1), T::default);
    &mut items[index]
}

impl Taps {
    pub fn new(selection: &Selection, traced: &[Traced]) -> Self {
        let is_deep = selection.signals().iter().any(|signal| Detail::is_deep(&signal.name));
        let detail = if is_deep { Detail::Full } else { Detail::Shallow };
        let mut taps = Self {
            blocks: Vec::new(),
            traced: Vec::new(),
            words: Vec::new(),
            detail,
            probe: Probe::default(),
        };
        for &Traced { block, ref picked, first, lane } in traced {
            let Some((word, lane)) = lane else {
                let picks = picked.iter_ones().map(|pick| (pick as u32, 0)).collect();
                *entry(&mut taps.blocks, block) = Some(Box::new(BlockTap { picks, first: first as u32 }));
                taps.traced.push(block);
                continue;
            };
            for (signal, pick) in (first..).zip(picked.iter_ones()) {
                let last = || vec![Wide::LOW; selection.signals()[signal].width as usize];
                let new = || Box::new(LaneTap { traced: Wide::LOW, signals: [0; Wide::LANES], last: last() });
                let tap = entry(entry(&mut taps.words, word), pick).get_or_insert_with(new);
                tap.traced.0[lane / 64] |= 1 << (lane % 64);
                tap.signals[lane] = signal as u32;
            }
        }
        taps
    }

    /// Adds the changes since the last call to `changes`; with `all`, every signal. After a
    /// `gap` in the calls, blocks that are not active may have changed too.
    pub fn sample(&mut self, design: &dyn Design, all: bool, gap: bool, changes: &mut Vec<Change>) {
        let start = changes.len();
        if all || gap || self.traced.len() <= FEW {
            (0..self.traced.len())
                .for_each(|place| self.sample_block(design, self.traced[place], all, changes));
        } else {
            design.visit_active_outside_lanes(Detail::Full, &mut |block| {
                self.sample_block(design, block, false, changes)
            });
        }
        // Blocks wake in no set order, and the same run must give the same bytes.
        changes[start..].sort_by_key(|change| change.signal);
        for (word, taps) in self.words.iter_mut().enumerate() {
            if !taps.is_empty() && (all || gap || design.is_word_active(word)) {
                let mut taps = taps.iter_mut();
                design.probe_word(word, self.detail, &mut |wires| {
                    if let Some(Some(tap)) = taps.next() {
                        tap.sample(wires, all, changes);
                    }
                    taps.len() > 0
                });
            }
        }
    }

    #[inline]
    fn sample_block(&mut self, design: &dyn Design, block: usize, all: bool, changes: &mut Vec<Change>) {
        let Some(Some(tap)) = self.blocks.get_mut(block) else { return };
        self.probe.clear();
        design.probe(block, &mut self.probe);
        for (signal, (pick, last)) in (tap.first..).zip(&mut tap.picks) {
            let value = self.probe.values()[*pick as usize];
            if std::mem::replace(last, value) != value || all {
                changes.push(Change { signal, value });
            }
        }
    }
}

impl LaneTap {
    /// The signal's wires above `wires` are low.
    fn sample(&mut self, wires: &[Wide], all: bool, changes: &mut Vec<Change>) {
        let mut changed = Wide::splat(all);
        for (last, &wire) in self.last.iter_mut().zip(wires.iter().chain(std::iter::repeat(&Wide::LOW))) {
            changed = changed | std::mem::replace(last, wire) ^ wire;
        }
        for (row, lanes) in (changed & self.traced).0.into_iter().enumerate() {
            changes.extend(ones(lanes).map(|lane| Change {
                signal: self.signals[row * 64 + lane],
                value: wires.iter().rev().fold(0, |value, wire| value << 1 | wire.0[row] >> lane & 1),
            }));
        }
    }
}

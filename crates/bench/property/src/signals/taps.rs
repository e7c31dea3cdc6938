//! The values of the signals that properties read. Where a signal is in lanes, one XOR finds the changes
//! of hundreds; other blocks are probed only when they are active.

use multiplus_bus::{Masks, MasterWire};
use multiplus_machine::{BusId, Machine, Side};
use multiplus_rtl::{Design, Detail, Lanes, Probe, Wide, ones};
use rustc_hash::FxHashMap;

use super::hierarchy::Found;

/// So few blocks are probed in every cycle, which costs less than asking which of all are active.
const FEW: usize = 16;

/// A tapped signal's place among the values.
pub(crate) type TapId = u32;

/// One signal of all the switches in a word.
#[derive(Debug)]
struct WordTap {
    tapped: Wide,
    taps: [TapId; Wide::LANES],
    last: Vec<Wide>,
}

/// One wire of all the masters in a group of buses.
#[derive(Debug)]
struct MasterTap {
    tapped: Masks,
    last: Masks,
    group: usize,
    wire: MasterWire,
    /// The bit of its signal that it is.
    bit: usize,
    taps: Box<[TapId; Masks::LANES]>,
}

#[derive(Debug, Default)]
pub(crate) struct Taps {
    pub values: Vec<u64>,
    ids: FxHashMap<(usize, usize), TapId>,
    /// By block: places in its probe.
    blocks: Vec<Vec<(usize, TapId)>>,
    probed: Vec<usize>,
    /// By word, then place in the probe.
    words: Vec<Vec<Option<Box<WordTap>>>>,
    masters: Vec<MasterTap>,
    /// The bus and module of each master, by its path.
    places: FxHashMap<String, (usize, usize)>,
    probe: Probe,
}

/// The entry at `index`, which is made if need be.
fn entry<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    items.resize_with(items.len().max(index + 1), T::default);
    &mut items[index]
}

impl Taps {
    pub fn new(machine: Option<&Machine>) -> Self {
        let mut places = FxHashMap::default();
        for master in machine.iter().flat_map(|machine| machine.config().masters()) {
            places.extend(Side::BOTH.map(|side| {
                let bus = BusId { cluster: master.cluster(), side }.index();
                (format!("{}.{}_master", master.path(), side.name()), (bus, master.module()))
            }));
        }
        Self { places, ..Self::default() }
    }

    /// Its value is zero until the next sample.
    pub fn tap(&mut self, design: &dyn Design, found: Found<'_>) -> TapId {
        let (Found { block, place, path, signal }, new) = (found, self.values.len() as TapId);
        let id = *self.ids.entry((block, place)).or_insert(new);
        if id != new {
            return id;
        }
        self.values.push(0);
        if let Some((word, lane)) = design.lane_of(block) {
            let last = vec![Wide::LOW; signal.width as usize];
            let new = || Box::new(WordTap { tapped: Wide::LOW, taps: [0; _], last });
            let tap = entry(entry(&mut self.words, word), place).get_or_insert_with(new);
            tap.tapped.0[lane / 64] |= 1 << (lane % 64);
            tap.taps[lane] = id;
        } else if let Some((&(bus, module), wires)) = self.places.get(path).zip(MasterWire::of(&signal.name))
        {
            let (group, lane) = MasterWire::lane(bus, module);
            for (bit, &wire) in wires.iter().enumerate() {
                let known = self.masters.iter().position(|tap| (tap.group, tap.wire) == (group, wire));
                let (place, taps) = (known.unwrap_or(self.masters.len()), || Box::new([0; _]));
                let new =
                    || MasterTap { tapped: Masks::LOW, last: Masks::LOW, group, wire, bit, taps: taps() };
                self.masters.extend(known.is_none().then(new));
                self.masters[place].tapped.set(lane, true);
                self.masters[place].taps[lane] = id;
            }
        } else {
            let own = entry(&mut self.blocks, block);
            self.probed.extend(own.is_empty().then_some(block));
            own.push((place, id));
        }
        id
    }

    /// Brings the values up to date, and names each that has changed. With `all`, it looks at blocks that
    /// are not active too.
    #[inline]
    pub fn sample(
        &mut self,
        design: &dyn Design,
        machine: Option<&Machine>,
        all: bool,
        mut changed: impl FnMut(TapId),
    ) {
        let Self { values, blocks, probed, words, masters, probe, .. } = self;
        if let Some(buses) = machine.map(Machine::buses) {
            for tap in masters {
                let wire = buses.master_wire(tap.group, tap.wire);
                for lane in ((std::mem::replace(&mut tap.last, wire) ^ wire) & tap.tapped).ones() {
                    values[tap.taps[lane] as usize] ^= 1 << tap.bit;
                    changed(tap.taps[lane]);
                }
            }
        }
        let mut sample_block = |block: usize| {
            let Some(taps) = blocks.get(block).filter(|taps| !taps.is_empty()) else { return };
            probe.clear();
            design.probe(block, probe);
            for &(place, id) in taps {
                if std::mem::replace(&mut values[id as usize], probe.values()[place]) != probe.values()[place]
                {
                    changed(id);
                }
            }
        };
        match all || probed.len() <= FEW {
            true => probed.iter().copied().for_each(sample_block),
            false => design.visit_active_outside_lanes(Detail::Full, &mut sample_block),
        }
        for (word, taps) in words.iter_mut().enumerate() {
            if !taps.is_empty() && (all || design.is_word_active(word)) {
                let mut taps = taps.iter_mut();
                design.probe_word(word, Detail::Full, &mut |wires| {
                    taps.next().into_iter().flatten().for_each(|tap| tap.sample(wires, values, &mut changed));
                    taps.len() > 0
                });
            }
        }
    }
}

impl WordTap {
    /// The signal's wires above `wires` are low.
    fn sample(&mut self, wires: &[Wide], values: &mut [u64], changed: &mut impl FnMut(TapId)) {
        let mut moved = Wide::LOW;
        for (last, &wire) in self.last.iter_mut().zip(wires.iter().chain(std::iter::repeat(&Wide::LOW))) {
            moved = moved | std::mem::replace(last, wire) ^ wire;
        }
        for (row, lanes) in (moved & self.tapped).0.into_iter().enumerate() {
            for lane in ones(lanes) {
                let id = self.taps[row * 64 + lane];
                values[id as usize] =
                    wires.iter().rev().fold(0, |value, wire| value << 1 | wire.0[row] >> lane & 1);
                changed(id);
            }
        }
    }
}

//! Counting what a network's links and FIFOs do, 64 at a time.

use std::ops::Range;

use multiplus_fabric::Fabric;
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Design, Detail, Probe, Wide, ones};

use crate::level::share;
use crate::{LinkUsage, NetworkUsage};

const CARRIED: usize = 8;

/// For how long each of 64 wires has been high. The counters lie across words, bit by bit.
#[derive(Clone, Debug)]
#[repr(C)] // The low bits of the sums share a cache line with the levels.
struct Levels {
    high: u64,
    since: Cycle,
    sums: [u64; 64 + CARRIED],
}

impl Levels {
    #[inline]
    fn set(&mut self, high: u64, now: Cycle) {
        if high == self.high {
            return;
        }
        for weight in ones(now - std::mem::replace(&mut self.since, now)) {
            let mut carry = self.high;
            // Several bits at a time, since the processor cannot foresee where a carry ends.
            for sums in self.sums[weight..].chunks_exact_mut(CARRIED) {
                sums.iter_mut().for_each(|sum| (*sum, carry) = (*sum ^ carry, *sum & carry));
                if carry == 0 {
                    break;
                }
            }
        }
        self.high = high;
    }

    /// For how long one wire has been high.
    fn sum(&self, lane: usize, end: Cycle) -> u64 {
        number(&self.sums, lane) + (self.high >> lane & 1) * (end - self.since)
    }
}

fn number(bits: &[u64], lane: usize) -> u64 {
    bits.iter().rfold(0, |number, bit| number << 1 | bit >> lane & 1)
}

/// The FIFOs on one output of 64 switches: each bit of their counts, and of the most that these have been.
#[derive(Clone, Debug)]
struct Fifos {
    counts: Vec<Levels>,
    most: Vec<u64>,
}

impl Fifos {
    /// Notes that the present counts have lasted for a while.
    #[inline]
    fn note_most(&mut self) {
        let bits = self.counts.iter().zip(&self.most);
        let is_more = bits.fold(0, |more, (count, most)| count.high & !most | !(count.high ^ most) & more);
        if is_more != 0 {
            self.most
                .iter_mut()
                .zip(&self.counts)
                .for_each(|(most, count)| *most ^= is_more & (*most ^ count.high));
        }
    }
}

/// A link's row and lane among the handshakes; and the place among the switches, and the port, of its FIFO.
type Lanes = ((usize, usize), Option<(usize, usize)>);

#[derive(Debug)]
pub(crate) struct NetworkCounts {
    name: String,
    /// By row of [`Fabric::handshakes`]: where packets cross, and where they are stalled.
    links: Vec<[Levels; 2]>,
    /// By row of switches, then output.
    fifos: Vec<[Fifos; 2]>,
    /// The place of each output's `fifo_count` in a brief probe, unless every switch has been replaced.
    places: Vec<usize>,
    ports: usize,
    fifo_levels: Range<usize>,
    /// By link.
    lanes: Vec<Lanes>,
    was_asleep: bool,
}

impl NetworkCounts {
    pub fn new(name: String, fabric: &Fabric, since: Cycle) -> Self {
        let (cube, low, mut probe) =
            (fabric.cube(), Levels { high: 0, since, sums: [0; _] }, Probe::describing().brief());
        (0..fabric.blocks())
            .filter(|&block| fabric.lane_of(block).is_some())
            .take(1)
            .for_each(|block| fabric.probe(block, &mut probe));
        let signals = probe.signals().iter().enumerate();
        let bits = fabric.depth().ilog2() as usize + 1;
        let fifos = Fifos { counts: vec![low.clone(); bits], most: vec![0; bits] };
        let is_at_inputs = signals.clone().any(|(_, signal)| signal.name == "input_0.fifo_count");
        let fifo_levels = if is_at_inputs { 0..cube.stages() } else { 1..cube.stages() + 1 };
        let lanes = |number: usize| {
            let link = Link { level: number / cube.ports(), line: number % cube.ports() };
            let sender = |(switch, output)| {
                fabric
                    .lane_of(cube.switch_number(switch))
                    .map(|(word, lane)| (word * Wide::LANES + lane, output))
            };
            let owner = if is_at_inputs { Some(link.receiver()) } else { link.sender() };
            (fabric.handshake_of(link), owner.filter(|_| fifo_levels.contains(&link.level)).and_then(sender))
        };
        let words = (0..fabric.blocks())
            .rev()
            .find_map(|block| fabric.lane_of(block))
            .map_or(0, |(last, _)| last + 1);
        Self {
            name,
            links: vec![[low.clone(), low]; fabric.handshakes().count()],
            fifos: vec![[fifos.clone(), fifos]; words * Wide::ROWS],
            places: signals
                .filter(|(_, signal)| signal.name.ends_with("fifo_count"))
                .map(|(place, _)| place)
                .collect(),
            ports: cube.ports(),
            lanes: (0..cube.links()).map(lanes).collect(),
            fifo_levels,
            was_asleep: false,
        }
    }

    /// Takes the wires as they are from `now` on. Those before them `have_lasted` if they were in the window.
    pub fn sample(&mut self, fabric: &Fabric, now: Cycle, have_lasted: bool) {
        if std::mem::replace(&mut self.was_asleep, fabric.is_asleep()) && fabric.is_asleep() {
            return;
        }
        for ([crossing, stalled], [valid, ready]) in self.links.iter_mut().zip(fabric.handshakes()) {
            crossing.set(valid & ready, now);
            stalled.set(valid & !ready, now);
        }
        for (word, rows) in
            self.fifos.chunks_mut(Wide::ROWS).enumerate().filter(|(word, _)| fabric.is_word_active(*word))
        {
            let mut place = 0..;
            fabric.probe_word(word, Detail::Brief, &mut |wires| {
                let place = place.next();
                if let Some(output) = self.places.iter().position(|&own| Some(own) == place) {
                    for (row, fifos) in rows.iter_mut().map(|both| &mut both[output]).enumerate() {
                        have_lasted.then(|| fifos.note_most());
                        fifos
                            .counts
                            .iter_mut()
                            .zip(wires)
                            .for_each(|(count, wire)| count.set(wire.0[row], now));
                    }
                }
                true
            });
        }
    }

    pub fn usage(mut self, ticks: &Range<Cycle>) -> NetworkUsage {
        self.fifos.iter_mut().flatten().filter(|_| !ticks.is_empty()).for_each(Fifos::note_most);
        let (ports, share) = (self.ports, |count: u64| share(count, ticks));
        let link = |(index, &((row, lane), sender)): (usize, &Lanes)| {
            let (sum, most) = sender.map_or((0, 0), |(place, output)| {
                let (Fifos { counts, most }, lane) = (&self.fifos[place / 64][output], place % 64);
                (counts.iter().rfold(0, |sum, bit| 2 * sum + bit.sum(lane, ticks.end)), number(most, lane))
            });
            let [used, stalled] = self.links[row].each_ref().map(|wires| share(wires.sum(lane, ticks.end)));
            LinkUsage {
                level: index / ports,
                line: index % ports,
                used,
                stalled,
                fifo_mean: share(sum),
                fifo_max: most as usize,
            }
        };
        NetworkUsage {
            links: self.lanes.iter().enumerate().map(link).collect(),
            name: self.name,
            ports,
            fifo_levels: self.fifo_levels,
        }
    }
}

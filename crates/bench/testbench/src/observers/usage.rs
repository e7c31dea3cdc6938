//! Gathering a run's [`Usage`] from its wires.

use std::ops::Range;

use multiplus_fabric::Fabric;
use multiplus_machine::{BusId, Side};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Design, Detail, NEVER, Probe, Wide, ones};

use super::{Next, Observer};
use crate::{BusUsage, LinkUsage, NetworkUsage, Testbench, Usage};

/// A count that changes now and then, summed over time only when it does.
#[derive(Clone, Copy, Debug, Default)]
struct Level {
    count: u16,
    since: Cycle,
    sum: u64,
}

impl Level {
    /// Gives it another count from `now` on. Times are held within the window.
    #[inline]
    fn set(&mut self, count: u16, now: Cycle) {
        if now > self.since {
            self.sum += u64::from(self.count) * (now - self.since);
            self.since = now;
        }
        self.count = count;
    }

    fn closed(mut self, end: Cycle) -> Self {
        self.set(0, end);
        self
    }
}

const CARRIED: usize = 8;

/// The same for 64 wires, each with a counter of its own. The counters lie across words, bit by bit.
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

/// A run that ends in its warm-up has no ticks, and so used nothing.
fn share(count: u64, ticks: &Range<Cycle>) -> f64 {
    count as f64 / (ticks.end - ticks.start).max(1) as f64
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
struct NetworkCounts {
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
    fn new(name: String, fabric: &Fabric, since: Cycle) -> Self {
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
    fn sample(&mut self, fabric: &Fabric, now: Cycle, have_lasted: bool) {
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

    fn usage(mut self, ticks: &Range<Cycle>) -> NetworkUsage {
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

/// Watches every link and bus of a run.
#[derive(Debug)]
pub struct UsageWatch {
    /// In network cycles, of which `ratio` make one cycle.
    window: Range<Cycle>,
    ratio: Cycle,
    /// The network cycle after the last that was sampled.
    next: Cycle,
    networks: Vec<NetworkCounts>,
    /// Whether each bus is granted, and how many masters wait for it.
    buses: Vec<[Level; 2]>,
}

fn networks(bench: &Testbench) -> impl Iterator<Item = &Fabric> {
    let of_a_machine = bench.machine().map(|machine| Side::BOTH.map(|side| machine.network(side)));
    of_a_machine.into_iter().flatten().chain(bench.fabric())
}

impl UsageWatch {
    /// For a testbench in cycle 0, unless its network is not an n-cube.
    pub fn new(bench: &Testbench) -> Option<Self> {
        let ratio = bench.clock_phase().1 as Cycle;
        let warmup = bench.plan().period().and_then(|period| period.warmup);
        let window = ratio * warmup.unwrap_or(0)..NEVER;
        let level = Level { since: window.start, ..Level::default() };
        let counts = |(fabric, side): (&Fabric, Side)| {
            let name = if bench.machine().is_some() { side.network_path() } else { "fabric".into() };
            NetworkCounts::new(name, fabric, window.start)
        };
        let networks: Vec<_> = networks(bench).zip(Side::BOTH).map(counts).collect();
        let buses = vec![[level; 2]; bench.machine().map_or(0, |machine| 2 * machine.config().clusters)];
        (!networks.is_empty()).then_some(Self { window, ratio, next: 0, networks, buses })
    }

    fn held(&self, tick: Cycle) -> Cycle {
        tick.clamp(self.window.start, self.window.end)
    }

    /// The use up to the last cycle sampled.
    pub fn finish(self) -> Usage {
        let ticks = self.window.start..self.held(self.next);
        let mean = |level: Level| share(level.closed(ticks.end).sum, &ticks);
        let bus = |(index, &[granted, waiting]): (usize, &[Level; 2])| BusUsage {
            name: BusId::from_index(index).path(),
            used: mean(granted),
            waiting: mean(waiting),
        };
        Usage {
            window: ticks.start / self.ratio..ticks.end.max(ticks.start + 1).div_ceil(self.ratio),
            networks: self.networks.into_iter().map(|network| network.usage(&ticks)).collect(),
            buses: self.buses.iter().enumerate().map(bus).collect(),
        }
    }
}

impl Observer for UsageWatch {
    fn observe(&mut self, bench: &Testbench) -> Next {
        let tick = bench.cycle() * self.ratio + bench.clock_phase().0 as Cycle;
        self.window.end = bench.rig.meter().offering_end().saturating_mul(self.ratio);
        if tick < self.next || self.next >= self.window.end {
            return Next::Change;
        }
        // The wires of the last sample have held until now, which may be beyond the window.
        let now = self.held(tick);
        self.next = tick + 1;
        if tick >= self.window.end {
            return Next::Change;
        }
        for (counts, fabric) in self.networks.iter_mut().zip(networks(bench)) {
            counts.sample(fabric, now, now > self.window.start);
        }
        if let Some(machine) = bench.machine() {
            for id in machine.driven_buses() {
                let (wires, [granted, waiting]) = (machine.bus(id).wires(), &mut self.buses[id.index()]);
                granted.set((wires.grant != 0).into(), now);
                waiting.set((wires.request & !wires.grant).count_ones() as u16, now);
            }
        }
        Next::Change
    }
}

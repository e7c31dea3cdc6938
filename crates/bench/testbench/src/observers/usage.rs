//! Gathering a run's [`Usage`] from its wires.

use std::ops::Range;

use multiplus_fabric::Fabric;
use multiplus_machine::{BusId, Side};
use multiplus_route::Cube;
use multiplus_rtl::{Cycle, Design, NEVER};

use super::{Next, Observer};
use crate::{BusUsage, LinkUsage, NetworkUsage, Testbench, Usage};

/// A count that changes now and then, summed over time only when it does.
#[derive(Clone, Copy, Debug, Default)]
struct Level {
    count: u16,
    most: u16,
    since: Cycle,
    sum: u64,
}

impl Level {
    /// Gives it another count from `now` on. Times are held within the window.
    #[inline]
    fn set(&mut self, count: u16, now: Cycle) {
        if now > self.since {
            self.sum += u64::from(self.count) * (now - self.since);
            (self.most, self.since) = (self.most.max(self.count), now);
        }
        self.count = count;
    }

    fn closed(mut self, end: Cycle) -> Self {
        self.set(0, end);
        self
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct LinkCounts {
    crossings: u64,
    stalls: u64,
    fifo: Level,
}

#[derive(Debug)]
struct NetworkCounts {
    name: String,
    cube: Cube,
    links: Vec<LinkCounts>,
    /// The links that were stalled at the last sample, and so in any idle cycles since.
    stalled: Vec<usize>,
}

impl NetworkCounts {
    /// `idle` is how many cycles were passed over, and `now` is this one, or empty outside the window.
    fn sample(&mut self, fabric: &Fabric, idle: Cycle, now: Range<Cycle>) {
        let (cube, weight) = (self.cube, now.end - now.start);
        self.stalled.drain(..).for_each(|link| self.links[link].stalls += idle);
        fabric.visit_handshakes(|link, is_taken| {
            let counts = &mut self.links[cube.link_number(link)];
            if !is_taken {
                counts.stalls += weight;
                return self.stalled.push(cube.link_number(link));
            }
            counts.crossings += weight;
            counts.fifo.set(counts.fifo.count.saturating_sub(1), now.end);
            let (switch, input) = link.receiver();
            if let Some(output) =
                (link.level < cube.stages()).then(|| fabric.owned_output(switch, input)).flatten()
            {
                let fifo = &mut self.links[cube.link_number(switch.output(output))].fifo;
                fifo.set(fifo.count.saturating_add(1), now.end);
            }
        });
    }

    fn usage(&self, ticks: &Range<Cycle>) -> NetworkUsage {
        let (ports, share) =
            (self.cube.ports(), |count: u64| count as f64 / (ticks.end - ticks.start) as f64);
        let link = |(number, counts): (usize, &LinkCounts)| LinkUsage {
            level: number / ports,
            line: number % ports,
            used: share(counts.crossings),
            stalled: share(counts.stalls),
            fifo_mean: share(counts.fifo.closed(ticks.end).sum),
            fifo_max: counts.fifo.closed(ticks.end).most.into(),
        };
        NetworkUsage {
            name: self.name.clone(),
            ports,
            links: self.links.iter().enumerate().map(link).collect(),
        }
    }
}

/// Watches every link and bus of a run, which makes it several times slower.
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
        let counts = |(fabric, side): (&Fabric, Side)| NetworkCounts {
            name: if bench.machine().is_some() { side.network_path() } else { "fabric".into() },
            cube: fabric.cube(),
            links: vec![LinkCounts { fifo: level, ..LinkCounts::default() }; fabric.cube().links()],
            stalled: Vec::new(),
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
        let ticks = self.window.start..self.held(self.next).max(self.window.start + 1);
        let mean = |level: Level| level.closed(ticks.end).sum as f64 / (ticks.end - ticks.start) as f64;
        let bus = |(index, &[granted, waiting]): (usize, &[Level; 2])| BusUsage {
            name: BusId::from_index(index).path(),
            used: mean(granted),
            waiting: mean(waiting),
        };
        Usage {
            window: ticks.start / self.ratio..ticks.end.div_ceil(self.ratio),
            networks: self.networks.iter().map(|network| network.usage(&ticks)).collect(),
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
        let (now, idle) = (self.held(tick)..self.held(tick + 1), self.held(tick) - self.held(self.next));
        for (counts, fabric) in self.networks.iter_mut().zip(networks(bench)) {
            counts.sample(fabric, idle, now.clone());
        }
        if let Some(machine) = bench.machine() {
            for id in machine.driven_buses() {
                let (wires, [granted, waiting]) = (machine.bus(id).wires(), &mut self.buses[id.index()]);
                granted.set((wires.grant != 0).into(), now.start);
                waiting.set((wires.request & !wires.grant).count_ones() as u16, now.start);
            }
        }
        self.next = tick + 1;
        Next::Change
    }
}

//! Gathering a run's [`Usage`] from its wires.

use std::ops::Range;

use multiplus_fabric::Fabric;
use multiplus_machine::{BusId, Side};
use multiplus_rtl::{Cycle, Design, NEVER};
use multiplus_testbench::{Next, Observer, Testbench};

use crate::Usage;
use crate::buses::BusCounts;
use crate::links::NetworkCounts;

/// Watches every link, bus and interface of a run.
#[derive(Debug)]
pub struct UsageWatch {
    /// In network cycles, of which `ratio` make one cycle.
    window: Range<Cycle>,
    ratio: Cycle,
    /// The network cycle after the last that was sampled.
    next: Cycle,
    networks: Vec<NetworkCounts>,
    buses: Vec<BusCounts>,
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
        let counts =
            |(fabric, side)| NetworkCounts::new(bench.plan().names(side).network(), fabric, window.start);
        let networks: Vec<_> = networks(bench).zip(Side::BOTH).map(counts).collect();
        let buses = vec![
            BusCounts::new(window.start);
            bench.machine().map_or(0, |machine| 2 * machine.config().clusters)
        ];
        (!networks.is_empty()).then_some(Self { window, ratio, next: 0, networks, buses })
    }

    fn held(&self, tick: Cycle) -> Cycle {
        tick.clamp(self.window.start, self.window.end)
    }

    /// The use up to the last cycle sampled.
    pub fn finish(self) -> Usage {
        let ticks = self.window.start..self.held(self.next);
        let bus = |(index, counts): (usize, BusCounts)| counts.usage(BusId::from_index(index), &ticks);
        Usage {
            window: ticks.start / self.ratio..ticks.end.max(ticks.start + 1).div_ceil(self.ratio),
            networks: self.networks.into_iter().map(|network| network.usage(&ticks)).collect(),
            buses: self.buses.into_iter().enumerate().map(bus).collect(),
        }
    }
}

impl Observer for UsageWatch {
    fn observe(&mut self, bench: &Testbench) -> Next {
        let tick = bench.cycle() * self.ratio + bench.clock_phase().0 as Cycle;
        self.window.end = bench.window().end.saturating_mul(self.ratio);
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
                self.buses[id.index()].sample_bus(&machine.bus(id).wires(), now);
            }
            for id in machine.active_interfaces() {
                self.buses[id.index()].sample_interface(machine.interface(id), now);
            }
        }
        Next::Change
    }
}

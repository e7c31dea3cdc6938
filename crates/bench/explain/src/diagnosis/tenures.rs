//! The last transactions of a bus that is at fault.

use std::collections::VecDeque;

use multiplus_machine::{BusId, Machine};
use multiplus_rtl::{Cycle, Design};
use multiplus_testbench::{Next, Observer, Testbench};
use multiplus_trace::{bus_pins, bus_row};
use multiplus_wave::rows::BusRow;
use serde::Serialize;

const MOST_TENURES: usize = 4;

/// A transaction as the bus's row has it last, and the cycle of its address.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Tenure {
    pub cycle: Cycle,
    pub transaction: String,
}

pub(super) struct TenureWatch {
    bus: BusId,
    row: BusRow,
    last: VecDeque<(Cycle, BusRow)>,
}

impl TenureWatch {
    /// If `block` is a bus of the machine, or its arbiter.
    pub fn new(machine: &Machine, block: &str) -> Option<Self> {
        let mut buses = (0..machine.config().clusters).flat_map(BusId::of);
        let bus = buses.find(|bus| block.starts_with(&bus.path()))?;
        Some(Self { bus, row: bus_row(machine, bus), last: VecDeque::new() })
    }

    pub fn finish(self) -> Vec<Tenure> {
        self.last.into_iter().map(|(cycle, row)| Tenure { cycle, transaction: row.to_string() }).collect()
    }
}

impl Observer for TenureWatch {
    fn observe(&mut self, bench: &Testbench) -> Next {
        if let Some(machine) = bench.machine().filter(|machine| machine.clock_phase().0 == 0) {
            let was_open = self.row.is_open();
            self.row.observe(bus_pins(machine, self.bus));
            match self.last.back_mut() {
                Some((_, row)) if was_open => *row = self.row,
                _ => self.last.extend(self.row.is_open().then_some((bench.cycle(), self.row))),
            }
            self.last.drain(..self.last.len().saturating_sub(MOST_TENURES));
        }
        Next::Change
    }
}

//! Following one master's use of its bus.

use std::ops::Range;

use multiplus_bus::{INTERFACE_MODULE, Status};
use multiplus_machine::{BusId, Machine, MasterId};
use multiplus_rtl::{Cycle, bit, ones};

use crate::{Delay, Part};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Away,
    Arbitration,
    Address,
    Data,
}

/// The attempts of one access.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tenure {
    phase: Phase,
    since: Cycle,
    pub attempts: u32,
    /// The slave's last answer.
    pub answer: Option<Status>,
}

impl Tenure {
    /// What the master is doing on the bus, unless it is off it. An attempt that has just ended
    /// in Relinquish&Retry is added to `refusals`.
    pub fn look(
        &mut self,
        machine: &Machine,
        bus: BusId,
        module: usize,
        refusals: &mut Vec<Range<Cycle>>,
    ) -> Option<Part> {
        let (wires, now) = (machine.bus(bus).wires(), machine.now());
        if !bit(wires.request, module) {
            if std::mem::take(&mut self.phase) != Phase::Away && self.answer == Some(Status::Retry) {
                refusals.push(self.since..now);
            }
            return None;
        }
        if self.phase == Phase::Away {
            *self = Self { phase: Phase::Arbitration, since: now, attempts: self.attempts + 1, answer: None };
        }
        if bit(wires.data_strobe, module) {
            self.phase = Phase::Data;
        } else if bit(wires.address_strobe, module) {
            self.phase = Phase::Address;
        }
        if self.phase == Phase::Data && wires.ack != 0 {
            self.answer = Some(wires.status);
        }
        let attempt =
            if self.attempts > 1 { format!(" of repeat {}", self.attempts - 1) } else { String::new() };
        let holder = ones(wires.grant).find(|&other| other != module).map(|other| match other {
            INTERFACE_MODULE => "the interface".into(),
            _ => format!("master {}", MasterId::new(bus.cluster, other)),
        });
        Some(match self.phase {
            Phase::Address => Part::new(Delay::Bus, bus.path(), format!("address phase{attempt}")),
            Phase::Data => Part::new(Delay::Bus, bus.path(), format!("data phase{attempt}")),
            _ => Part::new(Delay::Arbitration, bus.path(), format!("arbitration{attempt}")).behind(holder),
        })
    }
}

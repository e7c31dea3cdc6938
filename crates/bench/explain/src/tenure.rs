//! Following one master's use of its bus.

use std::ops::Range;

use multiplus_bus::{INTERFACE_MODULE, Status};
use multiplus_machine::{BusId, Machine, MasterId};
use multiplus_rtl::{Cycle, bit, ones};

use crate::Delay;
use crate::sight::{Sight, Spot, Wording};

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
        wording: Wording,
        refusals: &mut Vec<Range<Cycle>>,
    ) -> Option<Sight> {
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
        let holder = || {
            ones(wires.grant).find(|&other| other != module).map(|other| match other {
                INTERFACE_MODULE => "the interface".into(),
                _ => format!("master {}", MasterId::new(bus.cluster, other)),
            })
        };
        let sight = |delay, phase: &str| match self.attempts - 1 {
            0 => wording.sight(delay, Spot::Bus(bus), phase),
            repeat => wording.sight(delay, Spot::Bus(bus), format_args!("{phase} of repeat {repeat}")),
        };
        Some(match self.phase {
            Phase::Address => sight(Delay::Bus, "address phase"),
            Phase::Data => sight(Delay::Bus, "data phase"),
            _ => sight(Delay::Arbitration, "arbitration").behind(holder),
        })
    }
}

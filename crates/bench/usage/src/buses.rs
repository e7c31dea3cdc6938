//! Counting what a bus is held for, and what waits in its interface.

use std::ops::Range;

use multiplus_bus::{INTERFACE_MODULE, Status, Wires};
use multiplus_interface::{Core, SlotState};
use multiplus_machine::BusId;
use multiplus_rtl::{Cycle, bit};

use crate::level::{Level, share};
use crate::{BusUsage, InterfaceUsage};

/// What a tenure is for. That a member's is refused shows only near its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    Useful,
    Refused,
    Serving,
}

#[derive(Clone, Debug)]
pub(crate) struct BusCounts {
    /// The present tenure, if the grant is not zero.
    grant: u16,
    since: Cycle,
    purpose: Purpose,
    /// By purpose, of the tenures that are over.
    ticks: [u64; 3],
    tenures: [u64; 3],
    waiting: Level,
    received: Level,
    outgoing: Level,
}

impl BusCounts {
    pub fn new(since: Cycle) -> Self {
        let zero = Level::zero(since);
        let (ticks, tenures) = Default::default();
        Self {
            grant: 0,
            since,
            purpose: Purpose::Useful,
            ticks,
            tenures,
            waiting: zero,
            received: zero,
            outgoing: zero,
        }
    }

    fn end_tenure(&mut self, now: Cycle) {
        if self.grant != 0 && now > self.since {
            self.ticks[self.purpose as usize] += now - self.since;
            self.tenures[self.purpose as usize] += 1;
        }
    }

    #[inline]
    pub fn sample_bus(&mut self, wires: &Wires, now: Cycle) {
        if wires.grant != self.grant {
            self.end_tenure(now);
            let purpose = if bit(wires.grant, INTERFACE_MODULE) { Purpose::Serving } else { Purpose::Useful };
            (self.grant, self.since, self.purpose) = (wires.grant, now, purpose);
        }
        if wires.ack != 0 && wires.status == Status::Retry && self.purpose == Purpose::Useful {
            self.purpose = Purpose::Refused;
        }
        self.waiting.set((wires.request & !wires.grant).count_ones() as u16, now);
    }

    #[inline]
    pub fn sample_interface(&mut self, interface: &Core, now: Cycle) {
        let [received, served, replied] = interface.progress();
        let queued = interface.slots().iter().filter(|slot| slot.state() == SlotState::Queued).count();
        self.received.set(received.wrapping_sub(served), now);
        self.outgoing.set(queued as u16 + served.wrapping_sub(replied), now);
    }

    pub fn usage(mut self, id: BusId, ticks: &Range<Cycle>) -> BusUsage {
        self.end_tenure(ticks.end);
        let [useful, refused, serving] = self.ticks.map(|count| share(count, ticks));
        BusUsage {
            name: id.path(),
            used: share(self.ticks.iter().sum(), ticks),
            useful,
            refused,
            serving,
            tenures: self.tenures[Purpose::Useful as usize] + self.tenures[Purpose::Refused as usize],
            refusals: self.tenures[Purpose::Refused as usize],
            waiting: self.waiting.mean(ticks),
            interface: InterfaceUsage {
                name: id.interface_path(),
                received_mean: self.received.mean(ticks),
                received_max: self.received.most(ticks),
                outgoing_mean: self.outgoing.mean(ticks),
                outgoing_max: self.outgoing.most(ticks),
            },
        }
    }
}

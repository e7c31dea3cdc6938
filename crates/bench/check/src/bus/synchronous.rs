//! The rules of a synchronous bus, on which each `ack` lasts one cycle.

use multiplus_bus::{LaneWires, Status, Timing};
use multiplus_machine::BusId;
use multiplus_message::Word;
use multiplus_rtl::{Cycle, Lanes};

use super::group::{Finding, Findings, Group, strobes};
use crate::{Checked, require};

impl Group {
    /// Judges the beats of one bus, and gives the rest of its findings.
    pub fn beats(
        &mut self,
        lanes: &LaneWires,
        (id, bus): (BusId, usize),
        now: Cycle,
        timing: &Timing,
    ) -> Checked<Findings> {
        let (last, wires, acks_due) = (self.last.bus(bus), lanes.bus(bus), &mut self.acks_due[bus]);
        if last.address_strobe != 0 {
            self.beats[bus] = Word(last.ad).beats();
            (*acks_due, self.since[bus]) = (1 + self.beats[bus], now);
        } else if last.ack != 0 {
            (*acks_due, self.since[bus]) = (if last.status == Status::Ok { *acks_due - 1 } else { 0 }, now);
        } else if now > self.since[bus] + timing.watchdog {
            *acks_due = 0;
        }
        if self.dismissed[bus] & strobes(lanes, bus) != 0 {
            return Ok(Finding::StrobeAfterDismissal.of(u16::HIGH));
        }
        let is_in_step = wires.address_strobe & self.addressed[bus] == 0
            && (wires.data_strobe != 0) == (*acks_due > 1)
            && if *acks_due == 0 { wires.ack == 0 } else { wires.request & wires.grant != 0 };
        require!(
            is_in_step,
            SynchronousBeats,
            id.path(),
            "a strobe, `ack` or `request` is out of step, with {acks_due} acks due"
        );
        require!(
            wires.data_strobe & last.data_strobe & last.master_drive == 0
                || last.ack != 0
                || wires.ad == last.ad,
            BundledStable,
            id.path(),
            "`ad` changes before an `ack` takes it, from {:#x} to {:#x}",
            last.ad,
            wires.ad
        );
        require!(
            lanes.done[bus] & !self.posted[bus] | wires.done_ack == 0,
            SynchronousBeats,
            id.path(),
            "a `done` that no master waits for, or a `done_ack`"
        );
        let answered = u16::splat(wires.ack != 0 && *acks_due <= self.beats[bus]);
        self.addressed[bus] |= u16::splat(wires.address_strobe != 0);
        let findings = self.answers(answered, lanes, bus) | self.arbitration(lanes, bus);
        self.posted[bus] &= !lanes.done[bus];
        Ok(findings)
    }
}

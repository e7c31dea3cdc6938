//! The lines of one bus, from one change to the next.

use multiplus_bus::{DMA_SLAVE, MEMBERS, MODULES, Status, Timing, Wires};
use multiplus_machine::BusId;
use multiplus_rtl::{Cycle, bit, ones};

use super::{Checked, require};

/// How far the master that holds the bus has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Tenure {
    #[default]
    Granted,
    Addressed,
    /// It has been told to leave.
    Dismissed,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BusWatch {
    last: Wires,
    tenure: Tenure,
    /// When a strobe last rose, or `ack` last fell.
    since: Cycle,
    /// The masters that must stay off the bus until their `done`.
    posted: u16,
    /// For each master, those that were waiting when it was last granted, and still are.
    overtaken: [u16; MODULES],
}

/// All of a mask's high wires but the lowest.
#[inline]
fn surplus(mask: impl Into<u32>) -> u32 {
    let mask = mask.into();
    mask & mask.wrapping_sub(1)
}

/// The lines of a group of four-phase handshakes that move out of turn: `request` may only
/// leave the level of `ack`, and `ack` only follow `request`.
#[inline]
fn out_of_turn([request, ack]: [u16; 2], [new_request, new_ack]: [u16; 2]) -> u16 {
    let pending = request ^ ack;
    (request ^ new_request) & pending | (ack ^ new_ack) & !pending
}

impl BusWatch {
    #[inline]
    pub fn observe(&mut self, id: BusId, wires: &Wires, now: Cycle, timing: &Timing) -> Checked {
        let last = std::mem::replace(&mut self.last, *wires);
        let strobes = |wires: &Wires| wires.address_strobe | wires.data_strobe;
        let (was_strobed, strobed, was_acked, acked) =
            (strobes(&last) != 0, strobes(wires) != 0, last.ack != 0, wires.ack != 0);

        let drivers = u32::from(wires.master_drive) << 16 | u32::from(wires.slave_drive);
        let crowded = surplus(drivers) | surplus(wires.grant) | surplus(wires.ack | wires.selected) != 0;
        let ungranted = (strobes(wires) | wires.master_drive) & !wires.grant != 0;
        require!(
            !(crowded | ungranted),
            OneDriver,
            id.path(),
            "grant {:#x}, strobes {:#x}, acks {:#x}, masters driving {:#x}, slaves driving {:#x}",
            wires.grant,
            strobes(wires),
            wires.ack,
            wires.master_drive,
            wires.slave_drive
        );

        let gave_up = was_strobed & !strobed & !acked & !was_acked & (now > self.since + timing.watchdog);
        let transfer =
            out_of_turn([was_strobed, was_acked].map(u16::from), [strobed, acked].map(u16::from)) != 0;
        let arbitration = out_of_turn([last.request, last.grant], [wires.request, wires.grant]);
        let completion =
            out_of_turn([last.completions.done(), last.done_ack], [wires.completions.done(), wires.done_ack]);
        let (address_rose, data_rose) =
            (wires.address_strobe & !last.address_strobe != 0, wires.data_strobe & !last.data_strobe != 0);
        let misphased =
            address_rose & (self.tenure == Tenure::Addressed) | data_rose & (self.tenure == Tenure::Granted);
        require!(
            !(transfer & !gave_up | misphased | (arbitration | completion != 0)),
            FourPhase,
            id.path(),
            "{} out of turn",
            match (arbitration, completion) {
                (0, 0) => "a strobe or `ack` moves",
                (_, 0) => "a `request` or `grant` moves",
                _ => "a `done` or `done_ack` moves",
            }
        );

        let holds_ad =
            was_strobed & strobed & (last.master_drive != 0) | was_acked & acked & (last.slave_drive != 0);
        let unstable = holds_ad & (wires.ad != last.ad) | was_acked & acked & (wires.status != last.status);
        require!(
            !unstable,
            BundledStable,
            id.path(),
            "`ad` or `status` changes under its strobe, from {:#x} {:?} to {:#x} {:?}",
            last.ad,
            last.status,
            wires.ad,
            wires.status
        );
        for module in ones(last.completions.done() & wires.completions.done()) {
            require!(
                last.completions.status(module) == wires.completions.status(module),
                BundledStable,
                id.path(),
                "the status of module {module} changes under its `done`"
            );
        }

        let released = last.request & !wires.request & last.grant != 0;
        let late = released & (now > self.since + timing.sync_stages as Cycle + 2);
        let lingers = (self.tenure == Tenure::Dismissed) & (address_rose | data_rose | late);
        let returns_early = wires.request & !last.request & self.posted != 0;
        require!(
            !(lingers | returns_early),
            BusRelease,
            id.path(),
            "a master that was told to leave the bus {}",
            if lingers { "keeps it" } else { "asks for it before its `done`" }
        );

        let answered = acked & !was_acked & (wires.data_strobe != 0);
        let outsider = bit(wires.ack, DMA_SLAVE) & (wires.grant >> MEMBERS != 0);
        require!(
            !(answered & outsider & (wires.status == Status::Ok)),
            DmaLocal,
            id.path(),
            "the DMA controller serves module {}",
            wires.grant.trailing_zeros()
        );

        self.since = if strobed & !was_strobed | was_acked & !acked { now } else { self.since };
        self.posted = self.posted & !wires.done_ack
            | if answered & (wires.status == Status::ViaNetwork) { wires.grant } else { 0 };
        self.tenure = if address_rose { Tenure::Addressed } else { self.tenure };
        self.tenure = if answered & matches!(wires.status, Status::Retry | Status::ViaNetwork) {
            Tenure::Dismissed
        } else {
            self.tenure
        };
        if wires.grant & !last.grant != 0 { self.granted(id, wires) } else { Ok(()) }
    }

    fn granted(&mut self, id: BusId, wires: &Wires) -> Checked {
        let winner = wires.grant.trailing_zeros() as usize;
        let waiting = std::mem::replace(&mut self.overtaken[winner], wires.request);
        require!(
            waiting == 0,
            ArbiterFairness,
            format!("{}.arbiter", id.path()),
            "module {winner} is granted twice while module {} waits",
            waiting.trailing_zeros()
        );
        self.overtaken.iter_mut().for_each(|waiting| *waiting &= !wires.grant);
        self.tenure = Tenure::Granted;
        Ok(())
    }
}

//! The lines of one bus, from one change to the next.

use std::hint::select_unpredictable;

use multiplus_bus::{DMA_SLAVE, MEMBERS, MODULES, Status, Timing, Wires};
use multiplus_machine::BusId;
use multiplus_message::Word;
use multiplus_rtl::{Cycle, bit, ones};

use crate::{Checked, require, violation};

const KEEPS_THE_BUS: &str = "a master that was told to leave the bus keeps it";

/// How far the master that holds the bus has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Tenure {
    #[default]
    Granted,
    Addressed,
    /// It has been told to leave.
    Dismissed,
}

impl Tenure {
    /// Those of [`both_strobes`] that may not rise.
    #[inline]
    fn forbidden(self) -> u32 {
        match self {
            Self::Granted => !ADDRESS_STROBES,
            Self::Addressed => ADDRESS_STROBES,
            Self::Dismissed => u32::MAX,
        }
    }
}

const ADDRESS_STROBES: u32 = 0xffff;

/// The address strobes, and the data strobes above them.
#[inline]
fn both_strobes(wires: &Wires) -> u32 {
    u32::from(wires.data_strobe) << 16 | u32::from(wires.address_strobe)
}

/// Holds one bus to the rules of its handshakes and of arbitration.
#[derive(Clone, Debug, Default)]
pub struct BusWatch {
    last: Wires,
    /// The [`levels`] of `last`, on an asynchronous bus.
    levels: u32,
    tenure: Tenure,
    /// On a synchronous bus: the beats of the access, and the `ack`s that it is still to get.
    beats: u8,
    acks_due: u8,
    /// When the master last began to wait: a strobe rose, or an `ack` ended.
    since: Cycle,
    /// The masters that must stay off the bus until their `done`.
    posted: u16,
    /// For each master, those that were waiting when it was last granted, and still are.
    overtaken: [u16; MODULES],
    /// The arbiter has a monitor of its own, which judges its grants.
    pub is_arbiter_replaced: bool,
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

#[inline]
fn strobes(wires: &Wires) -> u16 {
    wires.address_strobe | wires.data_strobe
}

/// The bits of [`levels`].
const STROBE: u32 = 1;
const ACK: u32 = 2;
/// So far above each of those is the bit for whether its side drives `ad`.
const DRIVES_WITH: u32 = 2;

/// Which of the handshake's lines are high, whoever drives them.
#[inline]
fn levels(wires: &Wires) -> u32 {
    let lines = [strobes(wires), wires.ack, wires.master_drive, wires.slave_drive];
    lines.into_iter().rev().fold(0, |levels, line| levels << 1 | u32::from(line != 0))
}

impl BusWatch {
    /// The lines of arbitration and of completions seldom change, and are checked only when they do.
    #[inline]
    pub fn observe(&mut self, id: BusId, wires: &Wires, now: Cycle, timing: &Timing) -> Checked {
        let drivers = u32::from(wires.master_drive) << 16 | u32::from(wires.slave_drive);
        let crowded = surplus(drivers) | surplus(wires.grant) | surplus(wires.ack | wires.selected);
        require!(
            crowded | u32::from((strobes(wires) | wires.master_drive) & !wires.grant) == 0,
            OneDriver,
            id.path(),
            "grant {:#x}, strobes {:#x}, acks {:#x}, masters driving {:#x}, slaves driving {:#x}",
            wires.grant,
            strobes(wires),
            wires.ack,
            wires.master_drive,
            wires.slave_drive
        );
        if timing.is_synchronous() {
            return self.observe_synchronous(id, wires, now, timing);
        }
        self.observe_transfer(id, wires, now, timing)?;
        if [wires.request, wires.grant] != [self.last.request, self.last.grant] {
            self.observe_arbitration(id, wires, now, timing)?;
        }
        if (wires.completions, wires.done_ack) != (self.last.completions, self.last.done_ack) {
            self.observe_completions(id, wires)?;
        }
        self.last = *wires;
        Ok(())
    }

    #[inline]
    fn observe_transfer(&mut self, id: BusId, wires: &Wires, now: Cycle, timing: &Timing) -> Checked {
        let (last, is) = (&self.last, levels(wires));
        let was = std::mem::replace(&mut self.levels, is);
        let (rose, fell, held) = (is & !was, was & !is, was & is);

        // The strobe may only leave the level of `ack`, and `ack` only follow the strobe.
        let must_wait = if matches!(was & (STROBE | ACK), STROBE | ACK) { STROBE } else { ACK };
        if (was ^ is) & must_wait != 0 {
            let gave_up = fell & STROBE != 0 && (was | is) & ACK == 0 && now > self.since + timing.watchdog;
            require!(gave_up, FourPhase, id.path(), "a strobe or `ack` moves out of turn");
        }
        let strobes_rose = both_strobes(wires) & !both_strobes(last);
        if strobes_rose & self.tenure.forbidden() != 0 {
            require!(self.tenure != Tenure::Dismissed, BusRelease, id.path(), "{KEEPS_THE_BUS}");
            return Err(violation!(FourPhase, id.path(), "a strobe or `ack` moves out of turn"));
        }

        let bundled = held & was >> DRIVES_WITH;
        require!(
            !((bundled != 0) & (wires.ad != last.ad) | (held & ACK != 0) & (wires.status != last.status)),
            BundledStable,
            id.path(),
            "`ad` or `status` changes under its strobe, from {:#x} {:?} to {:#x} {:?}",
            last.ad,
            last.status,
            wires.ad,
            wires.status
        );

        self.since = select_unpredictable(rose & STROBE | fell & ACK != 0, now, self.since);
        self.tenure = if strobes_rose & ADDRESS_STROBES != 0 { Tenure::Addressed } else { self.tenure };
        if (rose & ACK != 0) & (wires.data_strobe != 0) { self.answered(id, wires) } else { Ok(()) }
    }

    /// A line that stays high means something new in each cycle, so this must see every cycle
    /// after an address strobe, an `ack` or a `done`.
    #[cold]
    fn observe_synchronous(&mut self, id: BusId, wires: &Wires, now: Cycle, timing: &Timing) -> Checked {
        let last = self.last;
        if last.address_strobe != 0 {
            self.beats = Word(last.ad).beats();
            (self.acks_due, self.since) = (1 + self.beats, now);
        } else if last.ack != 0 {
            (self.acks_due, self.since) =
                (if last.status == Status::Ok { self.acks_due - 1 } else { 0 }, now);
        } else if now > self.since + timing.watchdog {
            self.acks_due = 0;
        }
        require!(
            self.tenure != Tenure::Dismissed || strobes(wires) == 0,
            BusRelease,
            id.path(),
            "{KEEPS_THE_BUS}"
        );
        let is_in_step = (wires.address_strobe == 0 || self.tenure == Tenure::Granted)
            && (wires.data_strobe != 0) == (self.acks_due > 1)
            && if self.acks_due == 0 { wires.ack == 0 } else { wires.request & wires.grant != 0 };
        require!(
            is_in_step,
            SynchronousBeats,
            id.path(),
            "a strobe, `ack` or `request` is out of step, with {} acks due",
            self.acks_due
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
        let done = wires.completions.done();
        require!(
            done & !self.posted | wires.done_ack == 0,
            SynchronousBeats,
            id.path(),
            "a `done` that no master waits for, or a `done_ack`"
        );
        self.tenure = if wires.address_strobe != 0 { Tenure::Addressed } else { self.tenure };
        if wires.ack != 0 && self.acks_due <= self.beats {
            self.answered(id, wires)?;
        }
        self.observe_arbitration(id, wires, now, timing)?;
        (self.posted, self.last) = (self.posted & !done, *wires);
        Ok(())
    }

    #[inline(always)]
    fn answered(&mut self, id: BusId, wires: &Wires) -> Checked {
        let outsider = bit(wires.ack, DMA_SLAVE) & (wires.grant >> MEMBERS != 0);
        require!(
            !(outsider & (wires.status == Status::Ok)),
            DmaLocal,
            id.path(),
            "the DMA controller serves module {}",
            wires.grant.trailing_zeros()
        );
        self.posted |= if wires.status == Status::ViaNetwork { wires.grant } else { 0 };
        if matches!(wires.status, Status::Retry | Status::ViaNetwork) {
            self.tenure = Tenure::Dismissed;
        }
        Ok(())
    }

    #[inline(always)]
    fn observe_arbitration(&mut self, id: BusId, wires: &Wires, now: Cycle, timing: &Timing) -> Checked {
        let last = &self.last;
        // Another arbiter may answer a request within its cycle.
        let grant = if self.is_arbiter_replaced { last.grant } else { wires.grant };
        let moves = out_of_turn([last.request, last.grant], [wires.request, grant]);
        require!(moves == 0, FourPhase, id.path(), "a `request` or `grant` moves out of turn");
        let released = last.request & !wires.request & last.grant != 0;
        let late = released & (now > self.since + timing.sync_stages as Cycle + 2);
        require!(!(late & (self.tenure == Tenure::Dismissed)), BusRelease, id.path(), "{KEEPS_THE_BUS}");
        require!(
            wires.request & !last.request & self.posted == 0,
            BusRelease,
            id.path(),
            "a master that was told to leave the bus asks for it before its `done`"
        );
        if wires.grant & !last.grant != 0 { self.granted(id, wires) } else { Ok(()) }
    }

    fn observe_completions(&mut self, id: BusId, wires: &Wires) -> Checked {
        let (last, new) = (self.last.completions, wires.completions);
        let moves = out_of_turn([last.done(), self.last.done_ack], [new.done(), wires.done_ack]);
        require!(moves == 0, FourPhase, id.path(), "a `done` or `done_ack` moves out of turn");
        for module in ones(last.done() & new.done()) {
            require!(
                last.status(module) == new.status(module),
                BundledStable,
                id.path(),
                "the status of module {module} changes under its `done`"
            );
        }
        self.posted &= !wires.done_ack;
        Ok(())
    }

    fn granted(&mut self, id: BusId, wires: &Wires) -> Checked {
        let winner = wires.grant.trailing_zeros() as usize;
        let waiting = std::mem::replace(&mut self.overtaken[winner], wires.request);
        require!(
            waiting == 0 || self.is_arbiter_replaced,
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

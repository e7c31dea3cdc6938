//! Watching a machine's buses, and judging what is found on them.

use std::hint::select_unpredictable;

use multiplus_bus::{Buses, LaneWires, MODULES, Masks, Timing};
use multiplus_machine::BusId;
use multiplus_rtl::{Cycle, Lanes, ones};

use super::group::{Finding, Group, drivers, strobes};
use crate::{Checked, Violation, require, violation};

const KEEPS_THE_BUS: &str = "a master that was told to leave the bus keeps it";

/// Holds buses to the rules of their handshakes and of arbitration.
#[derive(Clone, Debug)]
pub struct BusWatch {
    groups: Vec<Group>,
    timing: Timing,
}

impl BusWatch {
    /// Watches so many `buses`.
    pub fn new(buses: usize, timing: Timing) -> Self {
        Self { groups: vec![Group::default(); buses.div_ceil(Masks::BUSES)], timing }
    }

    /// Leaves the grants of a bus to the monitor of its replaced arbiter.
    pub fn excuse_arbiter(&mut self, id: BusId) {
        self.groups[id.index() / Masks::BUSES].replaced_arbiters[id.index() % Masks::BUSES] = u16::HIGH;
    }

    /// Checks a cycle. It must see each in which the buses are awake.
    pub fn observe(&mut self, buses: &Buses, now: Cycle) -> Checked {
        buses.vectors.run(
            #[inline(always)]
            || {
                for (group, wires) in buses.driven_groups() {
                    self.observe_group(group, wires, now)?;
                }
                Ok(())
            },
        )
    }

    /// The same for the lines of one group of 16.
    #[inline(always)]
    pub fn observe_group(&mut self, index: usize, wires: &LaneWires, now: Cycle) -> Checked {
        let (group, first) = (&mut self.groups[index], index * Masks::BUSES);
        if self.timing.is_synchronous() {
            group.observe_synchronous(first, wires, now, &self.timing)?;
        } else {
            group.find(wires, now);
            for bus in group.findings.buses() {
                group.judge(wires, (BusId::from_index(first + bus), bus), now, &self.timing)?;
            }
        }
        group.last.copy_lines(wires);
        Ok(())
    }
}

impl Group {
    #[inline(never)]
    fn observe_synchronous(
        &mut self,
        first: usize,
        wires: &LaneWires,
        now: Cycle,
        timing: &Timing,
    ) -> Checked {
        for bus in self.stirring(wires).buses() {
            let id = BusId::from_index(first + bus);
            self.findings[bus] = match drivers(wires, bus) {
                0 => self.beats(wires, (id, bus), now, timing)?,
                crowded => crowded,
            };
            self.judge(wires, (id, bus), now, timing)?;
        }
        Ok(())
    }

    /// The lanes in which a line is high, or was in the last cycle.
    fn stirring(&self, wires: &LaneWires) -> Masks {
        let high = |wires: &LaneWires| {
            let masters =
                wires.request | wires.grant | wires.address_strobe | wires.data_strobe | wires.master_drive;
            masters | wires.selected | wires.ack | wires.slave_drive | wires.done | wires.done_ack
        };
        high(wires) | high(&self.last)
    }

    #[inline(always)]
    fn find(&mut self, wires: &LaneWires, now: Cycle) {
        self.ad_changes = Masks::from_fn(
            #[inline(always)]
            |bus| u16::splat(wires.ad[bus] != self.last.ad[bus]),
        );
        for bus in 0..Masks::BUSES {
            self.findings[bus] = drivers(wires, bus)
                | self.transfers(wires, bus)
                | self.arbitration(wires, bus)
                | self.completions(wires, bus);
        }
        for bus in 0..Masks::BUSES {
            self.since[bus] = select_unpredictable(self.waiting[bus] != 0, now, self.since[bus]);
        }
    }

    #[inline(always)]
    fn judge(
        &mut self,
        wires: &LaneWires,
        (id, bus): (BusId, usize),
        now: Cycle,
        timing: &Timing,
    ) -> Checked {
        for finding in ones(self.findings[bus]).map(|finding| Finding::ALL[finding]) {
            match finding {
                Finding::Left if now <= self.since[bus] + timing.sync_stages as Cycle + 2 => {}
                Finding::Granted => self.judge_grant(wires, id, bus)?,
                Finding::Done => self.judge_done(wires, id, bus)?,
                Finding::StrobeMoves if self.gives_up(wires, bus, now, timing) => {}
                _ => return Err(self.breach(finding, wires, id, bus)),
            }
        }
        Ok(())
    }

    /// Whether a master drops its strobe as its watchdog has fired.
    #[cold]
    fn gives_up(&self, wires: &LaneWires, bus: usize, now: Cycle, timing: &Timing) -> bool {
        self.last.ack[bus] | wires.ack[bus] == 0 && now > self.since[bus] + timing.watchdog
    }

    #[inline(always)]
    fn judge_grant(&mut self, wires: &LaneWires, id: BusId, bus: usize) -> Checked {
        let (grant, overtaken) = (wires.grant[bus], &mut self.overtaken[bus]);
        let winner = grant.trailing_zeros() as usize % MODULES;
        let waiting = overtaken[winner] & !self.replaced_arbiters[bus];
        overtaken.iter_mut().for_each(|waiting| *waiting &= !grant);
        overtaken[winner] = wires.request[bus] & !grant;
        require!(
            waiting == 0,
            ArbiterFairness,
            format!("{}.arbiter", id.path()),
            "module {winner} is granted twice while module {} waits",
            waiting.trailing_zeros()
        );
        Ok(())
    }

    #[inline(always)]
    fn judge_done(&mut self, wires: &LaneWires, id: BusId, bus: usize) -> Checked {
        let (last, new) = (self.last.completions[bus], wires.completions[bus]);
        for module in ones(if last == new { 0 } else { self.last.done[bus] & new.done() }) {
            require!(
                last.status(module) == new.status(module),
                BundledStable,
                id.path(),
                "the status of module {module} changes under its `done`"
            );
        }
        self.last.completions[bus] = new;
        Ok(())
    }

    #[cold]
    fn breach(&self, finding: Finding, lanes: &LaneWires, id: BusId, bus: usize) -> Box<Violation> {
        use Finding::*;
        let (last, wires, block) = (self.last.bus(bus), lanes.bus(bus), id.path());
        match finding {
            Crowded => violation!(
                OneDriver,
                block,
                "grant {:#x}, strobes {:#x}, acks {:#x}, masters driving {:#x}, slaves driving {:#x}",
                wires.grant,
                strobes(lanes, bus),
                wires.ack,
                wires.master_drive,
                wires.slave_drive
            ),
            StrobeMoves | StrobeMisplaced => {
                violation!(FourPhase, block, "a strobe or `ack` moves out of turn")
            }
            StrobeAfterDismissal | Left => violation!(BusRelease, block, "{KEEPS_THE_BUS}"),
            Unstable => violation!(
                BundledStable,
                block,
                "`ad` or `status` changes under its strobe, from {:#x} {:?} to {:#x} {:?}",
                last.ad,
                last.status,
                wires.ad,
                wires.status
            ),
            OutsiderServed => {
                violation!(
                    DmaLocal,
                    block,
                    "the DMA controller serves module {}",
                    wires.grant.trailing_zeros()
                )
            }
            RequestMoves | Granted => {
                violation!(FourPhase, block, "a `request` or `grant` moves out of turn")
            }
            PostedRequest => {
                violation!(
                    BusRelease,
                    block,
                    "a master that was told to leave the bus asks for it before its `done`"
                )
            }
            DoneMoves | Done => violation!(FourPhase, block, "a `done` or `done_ack` moves out of turn"),
        }
    }
}

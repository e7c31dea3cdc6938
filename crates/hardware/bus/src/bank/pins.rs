//! The places of blocks that bring a state machine of their own, and meet the buses at their pins.

use multiplus_rtl::{Detail, Lanes};

use super::buses::{Buses, lane_of, module_at};
use crate::{Completions, Masks, MasterOutputs, SlaveOutputs};

/// A place on a bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Module {
    /// The arbiter.
    Arbiter,
    /// The master with this module id.
    Master(usize),
    /// The slave with this number.
    Slave(usize),
}

impl Buses {
    /// Gives a place to a block that drives its own pins, before the first tick.
    pub fn vacate(&mut self, bus: usize, module: Module) {
        let foreign = &mut self.groups[bus / Masks::BUSES].foreign;
        match module {
            Module::Arbiter => foreign.arbiters[bus % Masks::BUSES] = u16::MAX,
            Module::Master(module) => foreign.masters.set(lane_of(bus, module).1, true),
            Module::Slave(slave) => foreign.slaves.set(lane_of(bus, slave).1, true),
        }
    }

    /// Drives the lines of an arbiter whose place has been vacated.
    pub fn drive_grant(&mut self, bus: usize, grant: u16) {
        self.lift_forces();
        let (group, bus) = (self.wake(bus / Masks::BUSES), bus % Masks::BUSES);
        (group.backplanes.wires.grant[bus], group.moved.arbiters[bus]) = (grant, 1);
    }

    /// The same for a master. It leaves the bus asleep if its lines stay low.
    #[inline]
    pub fn drive_master(&mut self, bus: usize, module: usize, outputs: &MasterOutputs) {
        self.lift_forces();
        let (group, lane) = lane_of(bus, module);
        let wires = &self.groups[group].backplanes.wires;
        let high =
            wires.request | wires.address_strobe | wires.data_strobe | wires.done_ack | wires.master_drive;
        if high.lane(lane) || *outputs != MasterOutputs::default() {
            let group = self.wake(group);
            group.datapaths.masters[lane].ad = outputs.ad;
            group.backplanes.drive_master(lane, outputs);
            group.moved.masters.set(lane, true);
            group.resolve(bus % Masks::BUSES);
        }
    }

    /// The same for a slave.
    #[inline]
    pub fn drive_slave(&mut self, bus: usize, number: usize, outputs: &SlaveOutputs) {
        self.lift_forces();
        let (group, lane) = lane_of(bus, number);
        let wires = &self.groups[group].backplanes.wires;
        if (wires.selected | wires.ack | wires.slave_drive).lane(lane) || *outputs != SlaveOutputs::default()
        {
            let group = self.wake(group);
            let datapath = &mut group.datapaths.slaves[lane];
            (datapath.ad, datapath.status) = (outputs.ad, outputs.status);
            group.backplanes.drive_slave(lane, outputs);
            group.moved.slaves.set(lane, true);
            group.resolve(bus % Masks::BUSES);
        }
    }

    /// Drives the network interface's `done` lines.
    #[inline(always)]
    pub fn drive_completions(&mut self, bus: usize, completions: Completions) {
        self.lift_forces();
        let (group, lane) = lane_of(bus, crate::INTERFACE_SLAVE);
        let group = self.wake(group);
        group.backplanes.wires.set_completions(bus % Masks::BUSES, completions);
        group.moved.slaves.set(lane, true);
    }

    /// Visits at least the buses (with `None`) and the modules whose signals differ from the last cycle's.
    #[inline(always)]
    pub fn visit_active(&self, detail: Detail, mut visit: impl FnMut(usize, Option<Module>)) {
        // A brief probe has no inputs and no synchronisers.
        let details = Masks::splat(detail != Detail::Brief);
        for (index, group) in self.awake_groups() {
            let (moved, stirred, first) = (&group.moved, &group.stirred, index * Masks::BUSES);
            (moved.merged() | group.crossing & details).buses().for_each(|bus| visit(first + bus, None));
            for bus in (moved.arbiters | stirred.arbiters & details).buses() {
                visit(first + bus, Some(Module::Arbiter));
            }
            for (bus, module) in
                (moved.masters | stirred.masters & details).ones().map(|lane| module_at(index, lane))
            {
                visit(bus, Some(Module::Master(module)));
            }
            for (bus, slave) in
                (moved.slaves | stirred.slaves & details).ones().map(|lane| module_at(index, lane))
            {
                visit(bus, Some(Module::Slave(slave)));
            }
        }
    }
}

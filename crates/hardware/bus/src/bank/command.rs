//! The datapaths of the lanes that have taken a row, and the blocks behind them.

use multiplus_rtl::{Cycle, ones};

use super::buses::Buses;
use crate::backplanes::Bus;
use crate::master::datapath::Action as MasterAction;
use crate::slave::datapath::Action as SlaveAction;
use crate::{Answer, MODULES, Masks, MasterState, Transfer};

/// The blocks behind the masters and slaves of [`Buses`].
pub trait Clients {
    /// The RAM for the bytes of a master's access.
    fn burst(&mut self, bus: usize, module: usize) -> &mut [u8];

    /// A slave's logic. The transfers of one edge come in the order of their buses.
    fn respond(&mut self, bus: usize, slave: usize, transfer: Transfer) -> Answer;

    /// One of its inputs has changed.
    fn wake(&mut self, bus: usize, receiver: Receiver);
}

/// A block that reads a bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    /// The client of the master with this module id, for its response.
    Master(usize),
    /// The network interface, for a `done_ack`.
    DoneAck,
}

/// Each action is named as a constant, which gives it a loop with only its own code in it.
impl Buses {
    #[inline(never)]
    pub(super) fn command_masters(&mut self, now: Cycle, clients: &mut impl Clients) {
        self.have_masters(MasterAction::Begin, now, clients);
        self.have_masters(MasterAction::PutWord, now, clients);
        self.have_masters(MasterAction::TakeAnswer, now, clients);
        if self.timing.is_synchronous() {
            self.have_masters(MasterAction::TakeEarlierAnswer, now, clients);
            self.have_masters(MasterAction::AwaitLast, now, clients);
        }
        self.have_masters(MasterAction::FirstBeat, now, clients);
        self.have_masters(MasterAction::NextBeat, now, clients);
        self.have_masters(MasterAction::Pause, now, clients);
        self.have_masters(MasterAction::GiveUp, now, clients);
        self.have_masters(MasterAction::TakeOutcome, now, clients);
        for (index, bus) in self.agenda.done.drain() {
            for module in ones(self.groups[index].masters.state[MasterState::Done][bus]) {
                clients.wake(index * Masks::BUSES + bus, Receiver::Master(module));
            }
        }
    }

    #[inline(never)]
    pub(super) fn command_slaves(&mut self, now: Cycle, clients: &mut impl Clients) {
        self.have_slaves(SlaveAction::NextBeat, now, clients);
        self.have_slaves(SlaveAction::TakeWord, now, clients);
        self.have_slaves(SlaveAction::Wait, now, clients);
        if self.timing.is_synchronous() {
            self.have_slaves(SlaveAction::Keep, now, clients);
        }
        self.have_slaves(SlaveAction::Respond, now, clients);
    }

    /// Has the masters that are to do `action` do it, and gives their table the flags that it changes.
    #[inline(always)]
    fn have_masters(&mut self, action: MasterAction, now: Cycle, clients: &mut impl Clients) {
        for (index, bus) in self.agenda.masters[action as usize].drain() {
            let group = &mut self.groups[index];
            for module in ones(group.master_actions[action][bus]) {
                let lane = bus * MODULES + module % MODULES;
                let inputs = Bus { backplanes: &group.backplanes, index: bus }.master_inputs(module);
                let (datapath, flags) = (&mut group.datapaths.masters[lane], &mut group.master_flags);
                datapath.perform(action, now, &inputs, &self.timing, || {
                    clients.burst(index * Masks::BUSES + bus, module)
                });
                let new = datapath.flags(now);
                if action.sets_deadline() {
                    flags.is_due.set(lane, false);
                    flags.is_last.set(lane, new.is_last);
                    self.alarms[index] = self.alarms[index].min(datapath.deadline);
                    self.alarm = self.alarm.min(datapath.deadline);
                } else if action == MasterAction::TakeAnswer {
                    flags.status.ok.set(lane, new.status.ok);
                    flags.status.retry.set(lane, new.status.retry);
                    flags.status.via_network.set(lane, new.status.via_network);
                }
            }
        }
    }

    /// The same for slaves.
    #[inline(always)]
    fn have_slaves(&mut self, action: SlaveAction, now: Cycle, clients: &mut impl Clients) {
        for (index, bus) in self.agenda.slaves[action as usize].drain() {
            let group = &mut self.groups[index];
            for slave in ones(group.slave_actions[action][bus]) {
                let (lane, flags) = (bus * MODULES + slave % MODULES, &mut group.slave_flags);
                let (datapath, wait) = (&mut group.datapaths.slaves[lane], &group.datapaths.waits[lane]);
                let respond = |transfer| clients.respond(index * Masks::BUSES + bus, slave, transfer);
                datapath.perform(action, now, group.backplanes.wires.ad[bus], || *wait, respond);
                let new = datapath.flags(now);
                if action == SlaveAction::Wait {
                    flags.is_due.set(lane, false);
                    self.alarms[index] = self.alarms[index].min(datapath.deadline);
                    self.alarm = self.alarm.min(datapath.deadline);
                } else if action == SlaveAction::Respond {
                    flags.goes_on.set(lane, new.goes_on);
                    flags.has_data.set(lane, new.has_data);
                }
            }
        }
    }
}

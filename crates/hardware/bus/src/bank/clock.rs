//! A clock edge of all the buses: tables in lanes, then the datapaths that they command, then the wires.

use multiplus_rtl::{Cycle, NEVER, ones};

use super::buses::{Buses, module_at};
use super::group::{Chosen, Group};
use super::set::BusSet;
use crate::backplanes::Bus;
use crate::{Answer, MODULES, Masks, MasterState, Transfer, master, slave};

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

/// Runs `$work` with each listed value as a constant, so that each gets a loop with only its own code in it.
macro_rules! for_each_constant {
    ($name:ident in $kind:path { $($value:ident),* } => $work:expr) => {$({
        use $kind as Kind;
        let $name = Kind::$value;
        $work
    })*};
}

impl Buses {
    /// The clock edge that ends cycle `now`. It drives the new states at once, so it must follow every
    /// block that reads the wires.
    #[inline(always)]
    pub fn tick(&mut self, now: Cycle, clients: &mut impl Clients) {
        if now >= self.alarm {
            self.ring(now);
        }
        if !self.is_asleep() {
            self.take_rows();
            self.command_masters(now, clients);
            self.command_slaves(now, clients);
            self.drive();
        }
    }

    /// Wakes the interfaces that see a `done_ack` change. On synchronous buses, it first shows the receivers
    /// the lines that have been driven.
    #[inline(always)]
    pub fn settle(&mut self, clients: &mut impl Clients) {
        if self.is_asleep() {
            return;
        }
        if self.timing.is_synchronous() {
            self.show_lines();
        }
        for (index, bus) in self.agenda.done_acks.drain() {
            clients.wake(index * Masks::BUSES + bus, Receiver::DoneAck);
        }
    }

    #[inline(never)]
    fn show_lines(&mut self) {
        self.vectors.run(
            #[inline(always)]
            || {
                for index in ones(self.awake) {
                    let group = &mut self.groups[index];
                    let lines = group.backplanes.publish_lines();
                    let Chosen { arbiters, masters, slaves } = Chosen::receivers(&lines);
                    group.stirred.arbiters |= arbiters;
                    group.stirred.masters |= masters;
                    group.stirred.slaves |= slaves;
                    group.done_acks |= lines.done_ack;
                    self.agenda.done_acks.set(index, &group.done_acks);
                }
            },
        );
    }

    /// Most deadlines are a watchdog's, and never come. So none is ever cancelled: a group looks at its
    /// lanes when its earliest might have come.
    #[inline(never)]
    fn ring(&mut self, now: Cycle) {
        let alarms = &mut self.alarms[..self.groups.len()];
        let ringing = alarms.iter().rev().fold(0, |ringing, &alarm| ringing << 1 | u16::from(now >= alarm));
        ones(ringing).for_each(|group| alarms[group] = self.groups[group].ring(now));
        self.alarm = alarms.iter().fold(NEVER, |earliest, &alarm| earliest.min(alarm));
        self.awake |= ringing;
    }

    #[inline(never)]
    fn take_rows(&mut self) {
        match self.timing.is_synchronous() {
            false => self.vectors.run(
                #[inline(always)]
                || self.take_rows_of(false),
            ),
            true => self.vectors.run(
                #[inline(always)]
                || self.take_rows_of(true),
            ),
        }
    }

    #[inline(always)]
    fn take_rows_of(&mut self, is_synchronous: bool) {
        let (agenda, vectors) = (&mut self.agenda, self.vectors);
        for index in ones(self.awake) {
            let group = &mut self.groups[index];
            for bus in 0..Masks::BUSES {
                group.take_rows(bus, is_synchronous);
            }
            if is_synchronous {
                (group.stirred, group.done_acks) = Default::default();
            } else if group.backplanes.is_usual() {
                // This copy has its loop unrolled.
                group.clock_synchronisers();
            } else {
                vectors.run(
                    #[inline(always)]
                    || group.clock_synchronisers(),
                );
            }
            for (buses, action) in agenda.masters.iter_mut().zip(master::datapath::Action::ALL) {
                if is_synchronous || !action.is_synchronous() {
                    buses.set(index, &group.master_actions[action]);
                }
            }
            for (buses, action) in agenda.slaves.iter_mut().zip(slave::datapath::Action::ALL) {
                if is_synchronous || action != slave::datapath::Action::Keep {
                    buses.set(index, &group.slave_actions[action]);
                }
            }
            agenda.done.set(index, &group.masters.state[MasterState::Done]);
        }
    }

    #[inline(never)]
    fn command_masters(&mut self, now: Cycle, clients: &mut impl Clients) {
        use master::datapath::Action;
        let Self { groups, timing, alarms, alarm, agenda, .. } = self;
        for_each_constant!(action in Action {
            Begin, PutWord, TakeAnswer, TakeEarlierAnswer, FirstBeat, NextBeat, AwaitLast, Pause, GiveUp, TakeOutcome
        } => visit(&mut agenda.masters[action as usize], groups, |group| &group.master_actions[action], #[inline(always)] |index, group, lane| {
            let (bus, module) = module_at(index, lane);
            let inputs = Bus { backplanes: &group.backplanes, index: lane / MODULES }.master_inputs(module);
            let (datapath, flags) = (&mut group.datapaths.masters[lane], &mut group.master_flags);
            datapath.perform(action, now, &inputs, timing, || clients.burst(bus, module));
            let new = datapath.flags(now);
            if action.sets_deadline() {
                flags.is_due.set(lane, false);
                flags.is_last.set(lane, new.is_last);
                alarms[index] = alarms[index].min(datapath.deadline);
                *alarm = datapath.deadline.min(*alarm);
            } else if action == Action::TakeAnswer {
                flags.status.ok.set(lane, new.status.ok);
                flags.status.retry.set(lane, new.status.retry);
                flags.status.via_network.set(lane, new.status.via_network);
            }
        }));
        visit(
            &mut agenda.done,
            groups,
            |group| &group.masters.state[MasterState::Done],
            |index, _, lane| {
                let (bus, module) = module_at(index, lane);
                clients.wake(bus, Receiver::Master(module));
            },
        );
    }

    #[inline(never)]
    fn command_slaves(&mut self, now: Cycle, clients: &mut impl Clients) {
        use slave::datapath::Action;
        let Self { groups, alarms, alarm, agenda, .. } = self;
        for_each_constant!(action in Action { NextBeat, TakeWord, Wait, Keep, Respond } =>
            visit(&mut agenda.slaves[action as usize], groups, |group| &group.slave_actions[action], #[inline(always)] |index, group, lane| {
                let (bus, slave) = module_at(index, lane);
                let (ad, flags) = (group.backplanes.wires.ad[lane / MODULES], &mut group.slave_flags);
                let (datapath, wait) = (&mut group.datapaths.slaves[lane], &group.datapaths.waits[lane]);
                datapath.perform(action, now, ad, || *wait, |transfer| clients.respond(bus, slave, transfer));
                let new = datapath.flags(now);
                if action == Action::Wait {
                    flags.is_due.set(lane, false);
                    alarms[index] = alarms[index].min(datapath.deadline);
                    *alarm = datapath.deadline.min(*alarm);
                } else if action == Action::Respond {
                    flags.goes_on.set(lane, new.goes_on);
                    flags.has_data.set(lane, new.has_data);
                }
            })
        );
    }

    #[inline(never)]
    fn drive(&mut self) {
        self.vectors.run(
            #[inline(always)]
            || {
                let (mut bundled, mut awake) = (BusSet::default(), 0);
                for index in ones(self.awake) {
                    let group = &mut self.groups[index];
                    bundled.set(
                        index,
                        &Masks::from_fn(
                            #[inline(always)]
                            |bus| group.drive(bus),
                        ),
                    );
                    self.agenda.done_acks.set(index, &group.done_acks);
                    awake |= u16::from(group.is_active()) << index;
                }
                self.awake = awake;
                for (group, bus) in bundled.drain() {
                    self.groups[group].resolve(bus);
                }
            },
        );
    }
}

/// Empties `buses`, and gives `work` each of their `lanes` with its group and that group's number.
#[inline(always)]
fn visit(
    buses: &mut BusSet,
    groups: &mut [Group],
    lanes: impl Fn(&Group) -> &Masks,
    mut work: impl FnMut(usize, &mut Group, usize),
) {
    for (index, bus) in buses.drain() {
        for module in ones(lanes(&groups[index])[bus]) {
            work(index, &mut groups[index], bus * MODULES + module % MODULES);
        }
    }
}

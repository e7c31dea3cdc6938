//! A clock edge of all the buses: tables in lanes, then the datapaths that they command, then the wires.

use multiplus_rtl::{Cycle, NEVER, ones};

use super::buses::Buses;
use super::command::{Clients, Receiver};
use super::group::Chosen;
use super::set::BusSet;
use crate::{Masks, MasterState, master, slave};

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
            self.lift_forces();
            self.drive();
        }
    }

    /// Wakes the interfaces that see a `done_ack` change. On synchronous buses, it first shows the receivers
    /// the lines that have been driven.
    #[inline(always)]
    pub fn settle(&mut self, clients: &mut impl Clients) {
        self.lay_forces();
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

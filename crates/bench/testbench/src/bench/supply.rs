//! The messages of a bare fabric: which each source has next, and what became of them.

use multiplus_rtl::{Alarms, Cycle, NEVER};

use super::Delivery;
use crate::report::{Item, Meter};
use crate::scenario::fabric::Load;
use crate::scenario::messages::{Cursor, Message};
use crate::traffic::injection::{Injection, Period};
use crate::traffic::random::Random;

/// Where one source's messages come from.
#[derive(Clone, Debug)]
#[repr(C)] // What a listed message needs comes first.
struct Supply {
    /// The one that it offers or waits with.
    message: Option<Message>,
    listed: Cursor,
    /// How many random ones it has had.
    count: u64,
    random: Random,
}

impl Supply {
    #[inline(always)]
    fn advance(&mut self, load: &Load, port: usize) -> Option<Message> {
        let next = match load {
            Load::Listed(messages) => messages.take(&mut self.listed),
            Load::Random(traffic) => {
                self.count += 1;
                traffic.next(port, self.count - 1, self.message, &mut self.random)
            }
        };
        self.message = next;
        next
    }
}

/// A message is made only when the one before it has left, so a source's queue takes no memory.
#[derive(Debug)]
pub(crate) struct Supplies {
    all: Vec<Supply>,
    period: Option<Period>,
    /// When each waiting source begins.
    pub alarms: Alarms,
    /// How many sources have a message.
    busy: usize,
    /// Those of this cycle.
    pub deliveries: Vec<Delivery>,
    pub meter: Meter,
}

impl Supplies {
    pub fn new(load: &Load, ports: usize, seed: u64) -> Self {
        let first = |port| {
            if let Load::Listed(messages) = load { messages.first_of(port) } else { Cursor::default() }
        };
        let supply =
            |port| Supply { message: None, listed: first(port), count: 0, random: Random::new(seed, port) };
        let period = load.period();
        Self {
            all: (0..ports).map(supply).collect(),
            period,
            alarms: Alarms::new(ports),
            busy: ports,
            deliveries: Vec::with_capacity(ports),
            meter: Meter::new(period, ports, ports),
        }
    }

    /// Gives an idle source its next message. Returns it if it begins in this cycle; otherwise the
    /// source's alarm rings when it does.
    #[inline(always)]
    pub fn load(&mut self, load: &Load, port: usize, now: Cycle) -> Option<Message> {
        match self.all[port].advance(load, port) {
            Some(_) if self.period.is_some_and(|period| now >= period.cut_off) => self.abandon(load, port),
            Some(next) if next.at() <= now => return Some(next),
            Some(next) => self.alarms.set(port, next.at()),
            None => self.busy -= 1,
        }
        None
    }

    #[cold]
    fn abandon(&mut self, load: &Load, port: usize) {
        while let Some(message) = self.all[port].message {
            self.meter.abandon(port, message.packets() as u64, message.at());
            self.all[port].advance(load, port);
        }
        self.busy -= 1;
    }

    /// The message that a source offers or waits with.
    #[inline]
    pub fn message(&self, port: usize) -> Option<Message> {
        self.all[port].message
    }

    /// Notes that a message's last packet leaves the network in this cycle.
    #[inline(always)]
    pub fn deliver(&mut self, message: Message, injected: Cycle, now: Cycle) {
        let (number, from, to) = (message.number as usize, message.from.into(), message.to.into());
        let (at, packets) = (message.at(), message.packets());
        self.deliveries.push(Delivery { number, at, from, to, packets, injected, delivered: now });
        self.meter.add(Item {
            source: from,
            amount: packets as u64,
            offered: at,
            begun: injected,
            ended: now,
        });
    }

    /// No message that has yet to leave its source has an earlier `at`.
    pub fn earliest_unsent(&self) -> Cycle {
        self.all.iter().flat_map(|supply| &supply.message).map(|message| message.at()).min().unwrap_or(NEVER)
    }

    /// Whether every message has left its source, and no more can be made.
    #[inline]
    pub fn is_exhausted(&self, now: Cycle) -> bool {
        self.busy == 0 && now >= self.last_offering_cycle()
    }

    fn last_offering_cycle(&self) -> Cycle {
        self.period.map_or(0, |period| period.cycles - 1)
    }

    /// The first cycle from `now` that an idle network must stop in, or `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        let end = self.last_offering_cycle();
        self.alarms.earliest(now, if end >= now { limit.min(end) } else { limit })
    }

    /// Work done, and all there is.
    pub fn progress(&self, load: &Load, now: Cycle) -> (u64, u64) {
        let delivered = self.meter.ended().0;
        match load {
            Load::Listed(messages) => (delivered, messages.count() as u64),
            Load::Random(traffic) => match &traffic.injection {
                Injection::Batch(each) => (delivered, each * self.all.len() as u64),
                Injection::Open(arrivals) => arrivals.period.progress(self.earliest_unsent(), now),
            },
        }
    }
}

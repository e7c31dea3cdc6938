//! The messages of a bare fabric: which each source has next, and what became of them.

use multiplus_measure::{Course, Item, Meter};
use multiplus_rtl::{Alarms, Cycle, NEVER};

use multiplus_scenario::plan::{Load, Plan};
use multiplus_scenario::traffic::{Cursor, Message, Random};

use crate::{Delivery, Fate};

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
    fn advance(&mut self, load: &Load, port: usize, end: Cycle) -> Option<Message> {
        let next = match load {
            Load::Listed(messages) => messages.take(&mut self.listed),
            Load::Random(traffic) => {
                self.count += 1;
                traffic.next(port, self.count - 1, self.message, end, &mut self.random)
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
    /// When each waiting source begins.
    pub alarms: Alarms,
    /// How many sources have a message.
    busy: usize,
    /// Those of this cycle.
    pub deliveries: Vec<Delivery>,
    pub meter: Meter,
}

impl Supplies {
    pub fn new(load: &Load, ports: usize, &Plan { seed, max_cycles, .. }: &Plan) -> Self {
        let first = |port| {
            if let Load::Listed(messages) = load { messages.first_of(port) } else { Cursor::default() }
        };
        let supply =
            |port| Supply { message: None, listed: first(port), count: 0, random: Random::new(seed, port) };
        let course = load.period().map(|period| Course::new(period, (0..ports).map(|_| true), max_cycles));
        Self {
            all: (0..ports).map(supply).collect(),
            alarms: Alarms::new(ports),
            busy: ports,
            deliveries: Vec::with_capacity(ports),
            meter: Meter::new(course, ports, ports),
        }
    }

    /// Gives an idle source its next message. Returns it if it begins in this cycle; otherwise the
    /// source's alarm rings when it does.
    #[inline(always)]
    pub fn load(&mut self, load: &Load, port: usize, now: Cycle) -> Option<Message> {
        match self.all[port].advance(load, port, self.meter.offering_end()) {
            Some(_) if self.meter.course.as_ref().is_some_and(|course| now >= course.cut_off) => {
                self.abandon(load, port)
            }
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
            self.all[port].advance(load, port, self.meter.offering_end());
        }
        self.busy -= 1;
    }

    /// Whether the evidence is to be weighed at the end of this cycle.
    #[inline]
    pub fn is_look_due(&self, now: Cycle) -> bool {
        self.meter.course.as_ref().is_some_and(|course| course.next_look == now)
    }

    /// Weighs it, and takes back the messages that a shorter run has no time for.
    #[cold]
    pub fn look(&mut self, earliest_undelivered: Cycle) {
        self.meter.course.iter_mut().for_each(|course| course.look(earliest_undelivered));
        for (port, supply) in self.all.iter_mut().enumerate() {
            if supply.message.take_if(|message| message.at() >= self.meter.offering_end()).is_some() {
                self.alarms.set(port, NEVER);
                self.busy -= 1;
            }
        }
    }

    /// The message that a source offers or waits with.
    #[inline]
    pub fn message(&self, port: usize) -> Option<Message> {
        self.all[port].message
    }

    /// Notes that a message's last packet leaves the network in this cycle.
    #[inline(always)]
    pub fn deliver(&mut self, message: Message, injected: Cycle, now: Cycle, fate: Fate, port: usize) {
        let delivery @ Delivery { at, from, packets, .. } = Delivery::undelivered(message, fate, now);
        self.deliveries.push(Delivery { injected, reached: Some(port), ..delivery });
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
        self.busy == 0 && self.meter.course.as_ref().is_none_or(|course| now + 1 >= course.window.end)
    }

    /// The first cycle from `now` that an idle network must stop in, or `limit` if that is earlier.
    #[inline]
    pub fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        let stop = self.meter.course.as_ref().map_or(NEVER, |course| course.next_stop(now));
        self.alarms.earliest(now, limit.min(stop))
    }

    /// Work done, and all there is.
    pub fn progress(&self, load: &Load, now: Cycle) -> (u64, u64) {
        if let Some(course) = &self.meter.course {
            return course.progress(self.earliest_unsent(), now);
        }
        let all = match load {
            Load::Listed(messages) => messages.count() as u64,
            Load::Random(traffic) => traffic.injection.batch() * self.all.len() as u64,
        };
        (self.meter.ended().0, all)
    }
}

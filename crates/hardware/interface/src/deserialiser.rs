//! Messages in: parity, the size vote, and the choice of where each goes.

use multiplus_bus::Status;
use multiplus_message::{HEADER_PACKETS, Header, Kind, Packet, SizeCode, Tag};
use multiplus_rtl::{Probe, named};

use crate::ram::{Body, Ram, Received};
use crate::{Arrival, Config, SLOTS, Slot, WhenFull};

named! {
    /// What the next packet on the incoming link is.
    pub enum ReceiverState {
        /// A route packet.
        Route = "ROUTE",
        /// The first size packet.
        FirstSize = "SIZE_1",
        /// The second size packet.
        SecondSize = "SIZE_2",
        /// The tag.
        Tag = "TAG",
        /// Not taken, until the receive memory has room.
        Stalled = "STALLED",
        /// Part of a transaction, for the receive memory.
        Transaction = "TRANSACTION",
        /// Data of a reply, for its module's slot.
        Reply = "REPLY",
        /// Part of a message that is dropped.
        Discard = "DISCARD",
    }
}

/// What an interface has seen go wrong, in messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// A size packet was damaged, and outvoted.
    pub outvoted: u32,
    /// Dropped for bad parity in the route or tag packet.
    pub damaged: u32,
    /// Replies dropped because they matched no pending access.
    pub unmatched: u32,
    /// Transactions dropped because the receive memory was full.
    pub overflowed: u32,
}

pub(crate) struct DeserialiserInputs<'a> {
    pub rx: Option<Packet>,
    pub slots: &'a [Slot; SLOTS],
    /// How many transactions the server has taken from the receive memory.
    pub served: u16,
}

impl DeserialiserInputs<'_> {
    fn awaited(&self, reply: Header) -> bool {
        self.slots.get(usize::from(reply.tag.module)).is_some_and(|slot| slot.awaits(reply))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Deserialiser {
    pub state: ReceiverState,
    pub header: Header,
    size_copy: Packet,
    /// How many packets after the header have come.
    index: u8,
    /// Bad parity: in the route packet until the tag has come, and then in what follows it.
    damaged: bool,
    /// High for the cycle after an awaited reply's last packet.
    arrived: bool,
    /// How many transactions have been stored.
    pub received: u16,
    pub counters: Counters,
}

impl Deserialiser {
    #[inline]
    pub fn ready(&self) -> bool {
        self.state != ReceiverState::Stalled
    }

    #[inline]
    pub fn has_arrival(&self) -> bool {
        self.arrived
    }

    #[inline]
    pub fn arrival(&self) -> Option<Arrival> {
        self.arrived.then(|| {
            let status = match self.header.tag.kind {
                Kind::Refused => Status::BusError,
                kind if kind == Kind::Damaged || self.damaged => Status::ParityError,
                _ => Status::Ok,
            };
            Arrival { header: self.header, status }
        })
    }

    /// A clock edge. Returns whether any register changed, as one does for every packet taken.
    #[inline(always)]
    pub fn clock(&mut self, inputs: &DeserialiserInputs<'_>, ram: &mut Ram, config: &Config) -> bool {
        use ReceiverState::*;
        let had_arrival = self.arrived;
        if had_arrival {
            // The slot's timer may have fired since the tag was matched.
            count(&mut self.counters.unmatched, !inputs.awaited(self.header));
            self.arrived = false;
        }
        match (self.state, inputs.rx) {
            (Stalled, _) => {
                self.admit(inputs.served, ram, config);
                return self.state != Stalled;
            }
            (_, None) => return had_arrival,
            (Route, Some(packet)) => {
                self.header.peer = config.cube().source_of(packet) as u8;
                self.damaged = !packet.is_intact();
                self.state = FirstSize;
            }
            (FirstSize, Some(packet)) => (self.size_copy, self.state) = (packet, SecondSize),
            (SecondSize, Some(packet)) => {
                self.header.size = SizeCode::vote(self.size_copy.byte(), packet.byte());
                let sound = Packet::new(self.header.size.byte());
                count(&mut self.counters.outvoted, self.size_copy != sound || packet != sound);
                self.state = ReceiverState::Tag;
            }
            (ReceiverState::Tag, Some(packet)) => self.take_tag(packet, inputs, ram, config),
            (Transaction | Reply | Discard, Some(packet)) => self.take_body(packet, ram),
        }
        true
    }

    fn take_tag(&mut self, packet: Packet, inputs: &DeserialiserInputs<'_>, ram: &mut Ram, config: &Config) {
        self.header.tag = Tag::from_byte(packet.byte());
        self.index = 0;
        if self.damaged || !packet.is_intact() {
            count(&mut self.counters.damaged, true);
            self.continue_in(ReceiverState::Discard);
        } else if self.header.tag.kind.is_transaction() {
            self.admit(inputs.served, ram, config);
        } else if inputs.awaited(self.header) {
            self.continue_in(ReceiverState::Reply);
        } else {
            count(&mut self.counters.unmatched, true);
            self.continue_in(ReceiverState::Discard);
        }
    }

    /// Finds a transaction a place in the receive memory, if there is one.
    fn admit(&mut self, served: u16, ram: &mut Ram, config: &Config) {
        if usize::from(self.received.wrapping_sub(served)) < config.receive_slots {
            ram.receive.push_back(Received { header: self.header, damaged: false, body: Body::EMPTY });
            self.continue_in(ReceiverState::Transaction);
        } else if config.when_full == WhenFull::Stall {
            self.state = ReceiverState::Stalled;
        } else {
            count(&mut self.counters.overflowed, true);
            self.continue_in(ReceiverState::Discard);
        }
    }

    #[inline(always)]
    fn take_body(&mut self, packet: Packet, ram: &mut Ram) {
        let index = usize::from(self.index);
        self.damaged |= !packet.is_intact();
        match (self.state, ram.receive.back_mut()) {
            (ReceiverState::Transaction, Some(slot)) => {
                (slot.body.0[index], slot.damaged) = (packet.byte(), self.damaged)
            }
            (ReceiverState::Reply, _) => {
                ram.replies[usize::from(self.header.tag.module)][index] = packet.byte()
            }
            _ => {}
        }
        self.index += 1;
        self.continue_in(self.state);
    }

    /// Goes on in `state`, or ends the message there if no packet is left.
    #[inline(always)]
    fn continue_in(&mut self, state: ReceiverState) {
        if HEADER_PACKETS + usize::from(self.index) < self.header.size.packets() {
            self.state = state;
        } else {
            self.state = ReceiverState::Route;
            self.arrived = state == ReceiverState::Reply;
            self.received = self.received.wrapping_add((state == ReceiverState::Transaction).into());
        }
    }

    pub fn probe(&self, probe: &mut Probe) {
        let Self { state, header, size_copy, index, damaged, arrived, received, counters } = *self;
        let Counters { outvoted, damaged: dropped_damaged, unmatched, overflowed } = counters;
        probe.named("state", state);
        header.probe(probe);
        probe.hex("size_copy", 9, size_copy.wires(8));
        probe.count("index", 8, index);
        probe.bit("damaged", damaged);
        probe.bit("arrived", arrived);
        probe.count("received", 16, received);
        probe.count("outvoted", 32, outvoted);
        probe.count("dropped_damaged", 32, dropped_damaged);
        probe.count("dropped_unmatched", 32, unmatched);
        probe.count("dropped_overflowed", 32, overflowed);
    }
}

#[inline]
fn count(counter: &mut u32, happened: bool) {
    *counter = counter.wrapping_add(happened.into());
}

//! Messages in: parity, the size vote, and the choice of where each goes.

use multiplus_bus::Status;
use multiplus_message::{HEADER_PACKETS, Header, Kind, Packet, SizeCode, Tag};
use multiplus_rtl::{Block, Edge, Probe, Wires, named, wires};

use crate::ram::{Body, Ram, Received};
use crate::{Arrival, WhenFull};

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

wires! {
    pub(crate) struct DeserialiserInputs {
        pub rx: Option<Packet>,
        /// How many transactions the server has taken from the receive memory.
        pub served: u16,
    }
}

wires! {
    pub(crate) struct DeserialiserOutputs {
        pub rx_ready: bool,
        pub arrival: Option<Arrival>,
        /// How many transactions have been stored.
        pub received: u16,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Deserialiser {
    state: ReceiverState,
    header: Header,
    size_copy: Packet,
    /// How many packets after the header have come.
    index: u8,
    /// Bad parity: in the route packet until the tag has come, and then in what follows it.
    damaged: bool,
    /// High for the cycle after an awaited reply's last packet.
    arrived: bool,
    received: u16,
    pub counters: Counters,
}

impl Block<Ram> for Deserialiser {
    type In = DeserialiserInputs;
    type Out = DeserialiserOutputs;

    #[inline(always)]
    fn outputs(&self, _: &DeserialiserInputs) -> DeserialiserOutputs {
        DeserialiserOutputs {
            rx_ready: self.state != ReceiverState::Stalled,
            arrival: self.arrived.then(|| Arrival { header: self.header, status: self.status() }),
            received: self.received,
        }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &DeserialiserInputs, Edge { ram, .. }: Edge<Ram>) -> bool {
        use ReceiverState::*;
        let had_arrival = self.arrived;
        if had_arrival {
            // The slot's timer may have fired since the tag was matched.
            count(&mut self.counters.unmatched, !ram.awaits(self.header));
            self.arrived = false;
        }
        match (self.state, inputs.rx) {
            (Stalled, _) => {
                self.admit(inputs.served, ram);
                return self.state != Stalled;
            }
            (_, None) => return had_arrival,
            (Route, Some(packet)) => {
                self.header.peer = ram.config.cube().source_of(packet) as u8;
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
            (ReceiverState::Tag, Some(packet)) => self.take_tag(packet, inputs.served, ram),
            (Transaction | Reply | Discard, Some(packet)) => self.take_body(packet, ram),
        }
        true
    }

    fn probe_registers(&self, probe: &mut Probe) {
        let Self { state, header, size_copy, index, damaged, arrived, received, counters } = *self;
        let Counters { outvoted, damaged: dropped_damaged, unmatched, overflowed } = counters;
        probe.named("state", state);
        probe.details(|probe| {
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
        });
    }
}

impl Deserialiser {
    /// The outcome that a reply brings.
    fn status(&self) -> Status {
        match self.header.tag.kind {
            Kind::Refused => Status::BusError,
            kind if kind == Kind::Damaged || self.damaged => Status::ParityError,
            _ => Status::Ok,
        }
    }

    fn take_tag(&mut self, packet: Packet, served: u16, ram: &mut Ram) {
        self.header.tag = Tag::from_byte(packet.byte());
        self.index = 0;
        if self.damaged || !packet.is_intact() {
            count(&mut self.counters.damaged, true);
            self.continue_in(ReceiverState::Discard);
        } else if self.header.tag.kind.is_transaction() {
            self.admit(served, ram);
        } else if ram.awaits(self.header) {
            self.continue_in(ReceiverState::Reply);
        } else {
            count(&mut self.counters.unmatched, true);
            self.continue_in(ReceiverState::Discard);
        }
    }

    /// Finds a transaction a place in the receive memory, if there is one.
    fn admit(&mut self, served: u16, ram: &mut Ram) {
        if usize::from(self.received.wrapping_sub(served)) < ram.config.receive_slots {
            ram.receive.push_back(Received { header: self.header, damaged: false, body: Body::EMPTY });
            self.continue_in(ReceiverState::Transaction);
        } else if ram.config.when_full == WhenFull::Stall {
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
}

#[inline]
fn count(counter: &mut u32, happened: bool) {
    *counter = counter.wrapping_add(happened.into());
}

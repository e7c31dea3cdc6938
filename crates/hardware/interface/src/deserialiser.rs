//! Messages in: parity, the size vote, and the choice of where each goes.

use multiplus_bus::Status;
use multiplus_message::{HEADER_PACKETS, Header, Kind, MAX_BURST, Packet, SizeCode, Tag};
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

#[derive(Clone, Debug, Default)]
#[repr(C)] // What every packet needs lies together.
pub(crate) struct Deserialiser {
    pub counters: Counters,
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
    /// How many more come before the last.
    inner_packets: u8,
    /// It goes to RAM with its last packet.
    body: Body,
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
        let had_arrival = self.arrived;
        if had_arrival {
            // The slot's timer may have fired since the tag was matched.
            count(&mut self.counters.unmatched, !ram.awaits(self.header));
            self.arrived = false;
        }
        if self.state == ReceiverState::Stalled {
            self.admit(inputs.served, ram);
            return self.state != ReceiverState::Stalled;
        }
        had_arrival
    }

    fn probe_registers(&self, probe: &mut Probe) {
        let Self { state, header, size_copy, index, damaged, arrived, received, counters, .. } = *self;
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
    /// Takes a packet from the link, after any [`tick`](Block::tick) of the same edge, if it is within a body
    /// and not the last. Returns whether it has; if not, [`turn`](Self::turn) must.
    #[inline(always)]
    pub fn shift(&mut self, packet: Packet) -> bool {
        let is_inner = self.inner_packets > 0;
        if is_inner {
            self.inner_packets -= 1;
            self.store(packet);
        }
        is_inner
    }

    /// Takes a packet that changes its state. Returns whether its outputs may have changed.
    #[inline(always)]
    pub fn turn(&mut self, packet: Packet, served: u16, ram: &mut Ram) -> bool {
        use ReceiverState::*;
        match self.state {
            Route => {
                self.header.peer = ram.config.cube().source_of(packet) as u8;
                (self.damaged, self.state) = (!packet.is_intact(), FirstSize);
                return false;
            }
            FirstSize => {
                (self.size_copy, self.state) = (packet, SecondSize);
                return false;
            }
            SecondSize => {
                self.header.size = SizeCode::vote(self.size_copy.byte(), packet.byte());
                let sound = Packet::new(self.header.size.byte());
                count(&mut self.counters.outvoted, self.size_copy != sound || packet != sound);
                self.state = ReceiverState::Tag;
                return false;
            }
            ReceiverState::Tag => self.take_tag(packet, served, ram),
            Transaction | Reply | Discard => {
                self.store(packet);
                self.continue_in(self.state, ram);
            }
            Stalled => {}
        }
        matches!(self.state, Route | Stalled)
    }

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
            self.continue_in(ReceiverState::Discard, ram);
        } else if self.header.tag.kind.is_transaction() {
            self.admit(served, ram);
        } else if ram.awaits(self.header) {
            self.continue_in(ReceiverState::Reply, ram);
        } else {
            count(&mut self.counters.unmatched, true);
            self.continue_in(ReceiverState::Discard, ram);
        }
    }

    /// Finds a transaction a place in the receive memory, if there is one.
    fn admit(&mut self, served: u16, ram: &mut Ram) {
        if usize::from(self.received.wrapping_sub(served)) < ram.config.receive_slots {
            self.continue_in(ReceiverState::Transaction, ram);
        } else if ram.config.when_full == WhenFull::Stall {
            self.state = ReceiverState::Stalled;
        } else {
            count(&mut self.counters.overflowed, true);
            self.continue_in(ReceiverState::Discard, ram);
        }
    }

    #[inline(always)]
    fn store(&mut self, packet: Packet) {
        self.damaged |= !packet.is_intact();
        self.body.0[usize::from(self.index)] = packet.byte();
        self.index += 1;
    }

    /// Goes on in `state`, or ends the message there if no packet is left.
    #[inline(always)]
    fn continue_in(&mut self, state: ReceiverState, ram: &mut Ram) {
        let Self { header, damaged, index, ref body, .. } = *self;
        if let Some(inner) = header.size.packets().checked_sub(HEADER_PACKETS + usize::from(index) + 1) {
            (self.state, self.inner_packets) = (state, inner as u8);
            return;
        }
        self.state = ReceiverState::Route;
        if state == ReceiverState::Transaction {
            ram.receive.push_back(Received { header, damaged, body: *body });
            self.received = self.received.wrapping_add(1);
        } else if state == ReceiverState::Reply {
            let bytes = usize::from(index).min(MAX_BURST);
            ram.replies[usize::from(header.tag.module)][..bytes].copy_from_slice(&body.0[..bytes]);
            self.arrived = true;
        }
    }
}

#[inline]
fn count(counter: &mut u32, happened: bool) {
    *counter = counter.wrapping_add(happened.into());
}

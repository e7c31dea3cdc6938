//! Messages out: one packet in each cycle that the link takes one.

use multiplus_message::{HEADER_PACKETS, Header, Packet};
use multiplus_rtl::{Block, Edge, Probe, Wires, bit, latch, named, ones, wires};

use crate::ram::Ram;

named! {
    /// What is on the outgoing link.
    pub enum SenderState {
        /// Nothing.
        Idle = "IDLE",
        /// A module's transaction.
        Transaction = "TRANSACTION",
        /// The server's reply.
        Reply = "REPLY",
    }
}

/// The queued modules in the order accepted, as a list of 4-bit ids with the oldest lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct SendOrder {
    ids: u64,
    listed: u16,
}

impl SendOrder {
    /// Drops the modules that are no longer `queued`, and appends the new one.
    #[inline(always)]
    fn following(self, queued: u16) -> Self {
        if queued == self.listed { self } else { self.reordered(queued) }
    }

    fn reordered(self, queued: u16) -> Self {
        let listed = (0..self.listed.count_ones()).map(|place| (self.ids >> (4 * place) & 0xf) as usize);
        let order = listed.filter(|&module| bit(queued, module)).chain(ones(queued & !self.listed));
        Self {
            ids: order.enumerate().map(|(place, module)| (module as u64) << (4 * place)).sum(),
            listed: queued,
        }
    }

    fn oldest(self) -> Option<usize> {
        (self.listed != 0).then_some(self.ids as usize & 0xf)
    }
}

wires! {
    pub(crate) struct SerialiserInputs {
        pub tx_ready: bool,
        /// The slots that are queued, as a mask.
        pub queued: u16,
        /// How many replies the server has made.
        pub served: u16,
    }
}

wires! {
    pub(crate) struct SerialiserOutputs {
        pub tx: Option<Packet>,
        pub state: SenderState,
        /// The module in the tag of what it sends, or last sent.
        pub module: u8,
        /// How many replies have left.
        pub replied: u16,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Serialiser {
    /// How many slots the interface uses: a parameter, which sets the width of `order`.
    slots: u8,
    state: SenderState,
    header: Header,
    /// The place in the message of `packet`.
    index: u8,
    packet: Packet,
    /// Whose turn it is when both a reply and a transaction wait.
    transaction_first: bool,
    replied: u16,
    order: SendOrder,
}

impl Block<Ram> for Serialiser {
    type In = SerialiserInputs;
    type Out = SerialiserOutputs;

    #[inline(always)]
    fn outputs(&self, _: &SerialiserInputs) -> SerialiserOutputs {
        let Self { state, header, packet, replied, .. } = *self;
        let tx = (state != SenderState::Idle).then_some(packet);
        SerialiserOutputs { tx, state, module: header.tag.module, replied }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &SerialiserInputs, Edge { ram, .. }: Edge<Ram>) -> bool {
        use SenderState::*;
        let order = self.order.following(inputs.queued);
        let is_reordered = latch(&mut self.order, order);
        let index = usize::from(self.index) + 1;
        match self.state {
            Idle => match (order.oldest(), inputs.served != self.replied) {
                (Some(module), has_reply) if self.transaction_first || !has_reply => {
                    self.begin(Transaction, ram.slots[module].header(module));
                }
                (_, true) => self.begin(Reply, ram.outgoing.get(self.replied).header),
                (_, false) => return is_reordered,
            },
            _ if !inputs.tx_ready => return is_reordered,
            _ if index < self.header.size.packets() => {
                (self.index, self.packet) = (index as u8, self.packet_at(index, ram));
            }
            _ => {
                self.replied = self.replied.wrapping_add((self.state == Reply).into());
                (self.state, self.packet) = (Idle, Packet::default());
            }
        }
        true
    }

    fn probe_registers(&self, probe: &mut Probe) {
        // `packet` is the interface's `tx_data`.
        let Self { slots, state, header, index, packet: _, transaction_first, replied, order } = *self;
        probe.named("state", state);
        header.probe(probe);
        probe.details(|probe| {
            probe.count("index", 8, index);
            probe.bit("transaction_first", transaction_first);
            probe.count("replied", 16, replied);
            probe.hex("order", 4 * u32::from(slots), order.ids);
            probe.mask("queued", slots.into(), order.listed);
        });
    }
}

impl Serialiser {
    pub fn new(slots: usize) -> Self {
        Self { slots: slots as u8, ..Self::default() }
    }

    #[inline(always)]
    fn begin(&mut self, state: SenderState, header: Header) {
        let (packet, transaction_first) = (header.packets()[0], state == SenderState::Reply);
        *self = Self { state, header, index: 0, packet, transaction_first, ..*self };
    }

    #[inline(always)]
    fn packet_at(&self, index: usize, ram: &Ram) -> Packet {
        match (index.checked_sub(HEADER_PACKETS), self.state) {
            (None, _) => self.header.packets()[index],
            (Some(index), SenderState::Reply) => Packet::new(ram.outgoing.get(self.replied).data[index]),
            (Some(index), _) => Packet::new(ram.transmit[usize::from(self.header.tag.module)].0[index]),
        }
    }
}

//! Messages out: one packet in each cycle that the link takes one.

use multiplus_message::{HEADER_PACKETS, Header, LONGEST_MESSAGE, MAX_BURST, Packet};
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

/// The message that is on the link.
#[derive(Clone, Debug)]
#[repr(C)]
struct Shifter {
    /// The place of the packet on offer, and of the last.
    index: u8,
    last: u8,
    /// The last crosses in this cycle.
    is_leaving: bool,
    bytes: [u8; LONGEST_MESSAGE],
}

#[derive(Clone, Debug)]
#[repr(C)] // What every packet needs lies together.
pub(crate) struct Serialiser {
    /// How many slots the interface uses: a parameter, which sets the width of `order`.
    slots: u8,
    state: SenderState,
    header: Header,
    /// Whose turn it is when both a reply and a transaction wait.
    transaction_first: bool,
    replied: u16,
    order: SendOrder,
    shifter: Shifter,
}

impl Serialiser {
    pub fn header(&self) -> Option<Header> {
        (self.state != SenderState::Idle).then_some(self.header)
    }
}

impl Block<Ram> for Serialiser {
    type In = SerialiserInputs;
    type Out = SerialiserOutputs;

    #[inline(always)]
    fn outputs(&self, _: &SerialiserInputs) -> SerialiserOutputs {
        let Self { state, header, replied, .. } = *self;
        let tx = (state != SenderState::Idle).then(|| self.packet());
        SerialiserOutputs { tx, state, module: header.tag.module, replied }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &SerialiserInputs, Edge { ram, .. }: Edge<Ram>) -> bool {
        use SenderState::*;
        let order = self.order.following(inputs.queued);
        let is_reordered = latch(&mut self.order, order);
        match self.state {
            Idle => match (order.oldest(), inputs.served != self.replied) {
                (Some(module), has_reply) if self.transaction_first || !has_reply => {
                    self.begin(Transaction, ram.slots[module].header(module));
                    self.shifter.bytes[HEADER_PACKETS..].copy_from_slice(&ram.transmit[module].0);
                }
                (_, true) => {
                    let reply = ram.outgoing.get(self.replied);
                    self.begin(Reply, reply.header);
                    self.shifter.bytes[HEADER_PACKETS..][..MAX_BURST].copy_from_slice(&reply.data);
                }
                (_, false) => return is_reordered,
            },
            _ if std::mem::take(&mut self.shifter.is_leaving) => {
                self.replied = self.replied.wrapping_add((self.state == Reply).into());
                self.state = Idle;
            }
            _ => return is_reordered,
        }
        true
    }

    fn probe_registers(&self, probe: &mut Probe) {
        // The packet on offer is the interface's `tx_data`.
        let Self { slots, state, header, transaction_first, replied, order, .. } = *self;
        probe.named("state", state);
        header.probe(probe);
        probe.details(|probe| {
            probe.count("index", 8, self.shifter.index);
            probe.bit("transaction_first", transaction_first);
            probe.count("replied", 16, replied);
            probe.hex("order", 4 * u32::from(slots), order.ids);
            probe.mask("queued", slots.into(), order.listed);
        });
    }
}

impl Serialiser {
    pub fn new(slots: usize) -> Self {
        let (state, header, transaction_first, replied, order) = Default::default();
        let shifter = Shifter { index: 0, last: 0, is_leaving: false, bytes: [0; _] };
        Self { slots: slots as u8, state, header, transaction_first, replied, order, shifter }
    }

    #[inline(always)]
    fn packet(&self) -> Packet {
        Packet::new(self.shifter.bytes[usize::from(self.shifter.index)])
    }

    /// The link takes the packet on offer. Returns the next, unless that was the last: then it must be
    /// ticked at this edge.
    #[inline(always)]
    pub fn shift(&mut self) -> Option<Packet> {
        let Shifter { index, last, is_leaving, .. } = &mut self.shifter;
        if index == last {
            *is_leaving = true;
            return None;
        }
        *index += 1;
        Some(self.packet())
    }

    #[inline(always)]
    fn begin(&mut self, state: SenderState, header: Header) {
        (self.state, self.header, self.transaction_first) = (state, header, state == SenderState::Reply);
        (self.shifter.index, self.shifter.last) = (0, header.size.packets() as u8 - 1);
        self.shifter.bytes[..HEADER_PACKETS].copy_from_slice(&header.packets().map(Packet::byte));
    }
}

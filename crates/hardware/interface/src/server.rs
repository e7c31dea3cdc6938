//! The interface as a master: it performs received transactions, and makes their replies.

use multiplus_bus::{INTERFACE_MODULE, Response, Status};
use multiplus_message::{Header, Kind, Tag, Word};
use multiplus_rtl::{Block, Edge, Probe, latch, named, wires};

use crate::Config;
use crate::ram::{Ram, Received};

named! {
    /// What the server is doing.
    pub enum ServerState {
        /// Waiting for a transaction, and for room for its reply.
        Idle = "IDLE",
        /// Performing the oldest transaction on the bus.
        Access = "ACCESS",
    }
}

wires! {
    pub(crate) struct ServerInputs {
        /// From its bus master.
        pub response: Response,
        /// How many transactions the deserialiser has stored.
        pub received: u16,
        /// How many replies the serialiser has sent.
        pub replied: u16,
    }
}

wires! {
    pub(crate) struct ServerOutputs {
        /// What it holds for its bus master.
        pub access: Option<Word>,
        /// How many transactions it has answered.
        pub served: u16,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Server {
    state: ServerState,
    served: u16,
    word: Word,
}

impl Block<Ram> for Server {
    type In = ServerInputs;
    type Out = ServerOutputs;

    #[inline(always)]
    fn outputs(&self, _: &ServerInputs) -> ServerOutputs {
        ServerOutputs {
            access: (self.state == ServerState::Access).then_some(self.word),
            served: self.served,
        }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &ServerInputs, edge: Edge<Ram>) -> bool {
        latch(self, self.next(inputs, edge.ram))
    }

    fn probe_registers(&self, probe: &mut Probe) {
        let Self { state, served, word } = *self;
        probe.named("state", state);
        probe.count("served", 16, served);
        probe.hex("word", 64, word.0);
    }
}

impl Server {
    /// The RAM for the bytes of its access.
    #[inline(always)]
    pub fn burst<'a>(&self, ram: &'a mut Ram) -> &'a mut [u8] {
        match ram.receive.front_mut() {
            Some(transaction) if !self.word.is_read() => transaction.body.data_mut(),
            _ => &mut ram.outgoing.get_mut(self.served).data,
        }
    }

    #[inline(always)]
    fn next(&self, inputs: &ServerInputs, ram: &mut Ram) -> Self {
        let response = inputs.response;
        let can_serve = inputs.received != self.served && self.has_room(inputs.replied, &ram.config);
        match (self.state, ram.receive.front()) {
            (ServerState::Idle, Some(transaction)) if can_serve => match is_sound(transaction) {
                true => Self {
                    state: ServerState::Access,
                    word: transaction.body.word().by(INTERFACE_MODULE),
                    ..*self
                },
                false => self.answering(transaction.header, Kind::Damaged, ram),
            },
            (ServerState::Access, Some(&Received { header, .. })) if response.done => {
                let kind =
                    if response.status == Status::Ok { header.tag.kind.reply() } else { Kind::Refused };
                self.answering(header, kind, ram)
            }
            _ => *self,
        }
    }

    /// Whether a reply buffer is free, when `replied` replies have left.
    #[inline(always)]
    pub fn has_room(&self, replied: u16, config: &Config) -> bool {
        self.served.wrapping_sub(replied) < config.reply_buffers.into()
    }

    /// Completes the reply to the oldest transaction, and frees that transaction's slot.
    fn answering(self, transaction: Header, kind: Kind, ram: &mut Ram) -> Self {
        let tag = Tag { kind, ..transaction.tag };
        ram.outgoing.get_mut(self.served).header =
            Header { peer: transaction.peer, size: kind.size(self.word.bytes()), tag };
        ram.receive.pop_front();
        Self { state: ServerState::Idle, served: self.served.wrapping_add(1), ..self }
    }
}

/// Whether a transaction has good parity, and a header that agrees with its preamble.
fn is_sound(Received { header, damaged, body }: &Received) -> bool {
    let (kind, word) = (header.tag.kind, body.word());
    !damaged && word.is_read() == (kind == Kind::Read) && header.size.packets() == kind.packets(word.bytes())
}

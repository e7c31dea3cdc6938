//! The state machines between an interface's bus master, its bus slave and its links, wired together.

use multiplus_bus::{Answer, Completions, Response, Transfer};
use multiplus_message::{Packet, Word};
use multiplus_rtl::{Block, Cycle, Edge, Probe, Wire, latch, wires};

use crate::acceptor::Acceptor;
use crate::deserialiser::{Deserialiser, DeserialiserInputs, DeserialiserOutputs};
use crate::ram::Ram;
use crate::serialiser::{Serialiser, SerialiserInputs};
use crate::server::{Server, ServerInputs};
use crate::slots::{Slots, SlotsInputs};
use crate::{Arrival, Command, Config, Counters, SLOTS, SenderState, Slot};

wires! {
    /// The wires into a [`Core`], apart from those of its links.
    pub struct CoreInputs {
        /// From the interface's master.
        pub response: Response,
        /// The masters' synchronised `done_ack` lines.
        pub done_ack: u16 => mask(16),
    }
}

/// A state machine of an interface. Each can sleep by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Acceptor,
    Server,
    Serialiser,
    Deserialiser,
    Slots,
}

impl Part {
    pub const ALL: [Self; 5] =
        [Self::Acceptor, Self::Server, Self::Serialiser, Self::Deserialiser, Self::Slots];
    /// Those on the links' clock.
    pub const ON_LINKS: [Self; 2] = [Self::Serialiser, Self::Deserialiser];
}

/// The wires between the parts, and what each part sees.
#[derive(Clone, Copy, Debug, Default)]
struct Inner {
    command: Command,
    word: Word,
    sender: SenderState,
    sending: u16,
    replied: u16,
    deserialiser: DeserialiserOutputs,
    served: u16,
    queued: u16,
}

impl Inner {
    #[inline(always)]
    fn server(&self, pins: &CoreInputs) -> ServerInputs {
        ServerInputs { response: pins.response, received: self.deserialiser.received, replied: self.replied }
    }

    #[inline(always)]
    fn serialiser(&self) -> SerialiserInputs {
        SerialiserInputs { queued: self.queued, served: self.served }
    }

    #[inline(always)]
    fn deserialiser(&self) -> DeserialiserInputs {
        DeserialiserInputs { served: self.served }
    }

    #[inline(always)]
    fn slots(&self, pins: &CoreInputs) -> SlotsInputs {
        let Self { command, word, sending, deserialiser, .. } = *self;
        SlotsInputs { command, word, sending, arrival: deserialiser.arrival, done_ack: pins.done_ack }
    }
}

/// A network interface without its bus master and bus slave, which a machine keeps in the lanes of its buses.
#[derive(Clone, Debug)]
#[repr(C, align(64))] // The registers that change most come first, in few cache lines.
pub struct Core {
    inner: Inner,
    acceptor: Acceptor,
    server: Server,
    pub(crate) serialiser: Serialiser,
    pub(crate) deserialiser: Deserialiser,
    ram: Ram,
    slots: Slots,
}

impl Core {
    pub(crate) fn new(config: Config) -> Self {
        let deserialiser = Deserialiser::default();
        Self {
            inner: Inner { deserialiser: deserialiser.outputs(&Default::default()), ..Inner::default() },
            acceptor: Acceptor::default(),
            server: Server::default(),
            serialiser: Serialiser::new(config.slots()),
            deserialiser,
            slots: Slots::new(),
            ram: Ram::new(&config),
        }
    }

    pub(crate) fn config(&self) -> &Config {
        &self.ram.config
    }

    /// The slave's logic. It is the acceptor's part of the first phase of an edge.
    #[inline(always)]
    pub(crate) fn respond(&mut self, transfer: Transfer) -> Answer {
        self.acceptor.respond(transfer, self.inner.sending, &mut self.ram)
    }

    /// Whether the acceptor will have a command for a slot, or has one now.
    #[inline(always)]
    pub(crate) fn is_commanding(&self) -> bool {
        self.acceptor.has_command() | (self.inner.command != Command::None)
    }

    /// What the server holds for the master.
    #[inline(always)]
    pub(crate) fn access(&self) -> Option<Word> {
        self.server.outputs(&Default::default()).access
    }

    /// The RAM for the bytes of that access.
    #[inline(always)]
    pub(crate) fn burst(&mut self) -> &mut [u8] {
        self.server.burst(&mut self.ram)
    }

    /// Has the deserialiser [`turn`](Deserialiser::turn) with a packet.
    #[inline(always)]
    pub(crate) fn turn(&mut self, packet: Packet) -> bool {
        self.deserialiser.turn(packet, self.inner.served, &mut self.ram)
    }

    /// The first phase of an edge, for one part. Returns whether any of its registers changed.
    #[inline(always)]
    pub(crate) fn tick_part(&mut self, part: Part, now: Cycle, pins: &CoreInputs) -> bool {
        let (inner, edge) = (&self.inner, Edge::lending(now, &mut self.ram));
        match part {
            Part::Acceptor => self.acceptor.has_command() | (inner.command != Command::None),
            Part::Server => self.server.tick(&inner.server(pins), edge),
            Part::Serialiser => self.serialiser.tick(&inner.serialiser(), edge),
            Part::Deserialiser => self.deserialiser.tick(&inner.deserialiser(), edge),
            Part::Slots => self.slots.tick(&inner.slots(pins), edge),
        }
    }

    /// The second phase, for a part that changed: shows the other parts its outputs, and tells
    /// `wake` whether each that reads them sees a change.
    ///
    /// Returns whether [`sending`](Self::sending), [`progress`](Self::progress),
    /// [`accepted_reply`](Self::accepted_reply) or [`rx_ready`](Self::rx_ready) may have changed.
    #[inline(always)]
    pub(crate) fn publish(&mut self, part: Part, mut wake: impl FnMut(Part, bool)) -> bool {
        let inner = &mut self.inner;
        match part {
            Part::Acceptor => {
                (inner.command, inner.word) = self.acceptor.take_command();
                wake(Part::Slots, true);
                false
            }
            Part::Server => {
                let has_served = latch(&mut inner.served, self.server.outputs(&Default::default()).served);
                if has_served {
                    Part::ON_LINKS.into_iter().for_each(|part| wake(part, true));
                }
                has_served
            }
            Part::Serialiser => {
                let new = self.serialiser.outputs(&Default::default());
                let has_turned = latch(&mut inner.sender, new.state);
                if has_turned {
                    let sending = u16::from(new.state == SenderState::Transaction) << new.module;
                    wake(Part::Slots, latch(&mut inner.sending, sending));
                    wake(Part::Server, latch(&mut inner.replied, new.replied));
                }
                has_turned
            }
            Part::Deserialiser => {
                let (old, new) = (&inner.deserialiser, self.deserialiser.outputs(&Default::default()));
                let (has_arrival, has_stored) =
                    (old.arrival.is_some() != new.arrival.is_some(), old.received != new.received);
                let has_news = has_arrival | has_stored | (old.rx_ready != new.rx_ready);
                if has_news {
                    inner.deserialiser = new;
                    wake(Part::Slots, has_arrival);
                    wake(Part::Server, has_stored);
                }
                has_news
            }
            Part::Slots => {
                inner.queued = self.slots.outputs(&Default::default()).queued;
                self.slots.show(&mut self.ram);
                wake(Part::Serialiser, true);
                false
            }
        }
    }

    /// The cycle in which a slot's timer fires.
    #[inline(always)]
    pub(crate) fn alarm(&self) -> Cycle {
        self.slots.alarm()
    }

    /// Keeps a reply that ends within a bus cycle until the slots' clock edge. Returns whether there is one.
    pub(crate) fn hold_reply(&mut self) -> bool {
        self.accepted_reply().inspect(|&arrival| self.slots.held = Some(arrival)).is_some()
    }

    /// Has every slot evaluated at the next edge, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.slots.wake_all();
    }

    /// The masters' `done` lines.
    #[inline]
    pub fn completions(&self) -> Completions {
        self.slots.outputs(&Default::default()).completions
    }

    /// What it offers the outgoing link.
    #[inline]
    pub fn tx(&self) -> Option<Packet> {
        self.serialiser.outputs(&Default::default()).tx
    }

    /// Whether it takes what the incoming link offers.
    #[inline]
    pub fn rx_ready(&self) -> bool {
        self.inner.deserialiser.rx_ready
    }

    /// The slot of each module.
    #[inline]
    pub fn slots(&self) -> &[Slot; SLOTS] {
        &self.ram.slots
    }

    /// What is on the outgoing link, and the module in its tag.
    #[inline]
    pub fn sending(&self) -> (SenderState, usize) {
        (self.inner.sender, self.serialiser.outputs(&Default::default()).module.into())
    }

    /// The header of that message.
    pub fn outgoing_header(&self) -> Option<multiplus_message::Header> {
        self.serialiser.header()
    }

    /// The reply that has just ended, if its slot takes it at the end of this bus cycle. It shows
    /// for one cycle of the links.
    #[inline]
    pub fn accepted_reply(&self) -> Option<Arrival> {
        self.inner.deserialiser.arrival.filter(|arrival| self.ram.awaits(arrival.header))
    }

    /// How many transactions it has stored, answered, and sent the reply to. Each count wraps.
    #[inline]
    pub fn progress(&self) -> [u16; 3] {
        [self.inner.deserialiser.received, self.inner.served, self.inner.replied]
    }

    /// Whether it will take no packet until one leaves: its receive memory is full, and the
    /// server has no room for another reply.
    pub fn waits_on_its_link(&self) -> bool {
        let [received, served, replied] = self.progress();
        !self.rx_ready()
            && usize::from(received.wrapping_sub(served)) >= self.ram.config.receive_slots
            && !self.server.has_room(replied, &self.ram.config)
    }

    /// What it has seen go wrong.
    pub fn counters(&self) -> Counters {
        self.deserialiser.counters
    }

    /// Gives a waveform the whole interface, with the signals that its `slave` and its `master` give.
    #[inline(always)]
    pub(crate) fn probe(
        &self,
        (done_ack, tx_ready, rx): (u16, bool, Option<Packet>),
        slave: impl FnOnce(&mut Probe),
        master: impl FnOnce(&mut Probe),
        probe: &mut Probe,
    ) {
        let Self { inner, server, serialiser, deserialiser, slots, ram, .. } = self;
        probe.details(|probe| {
            self.tx().probe_as("tx", probe);
            probe.bit("tx_ready", tx_ready);
            rx.probe_as("rx", probe);
            probe.bit("rx_ready", self.rx_ready());
            probe.mask("done", ram.config.slots() as u32, self.completions().done());
            probe.mask("done_ack", ram.config.slots() as u32, done_ack);
        });
        probe.scope("acceptor", |probe| {
            slave(probe);
            probe.named("command", inner.command);
        });
        probe.scope("serialiser", |probe| serialiser.probe_registers(probe));
        probe.scope("deserialiser", |probe| deserialiser.probe_registers(probe));
        probe.scope("server", |probe| {
            server.probe_registers(probe);
            probe.scope("master", master);
        });
        slots.probe_used(&ram.config, probe);
    }
}

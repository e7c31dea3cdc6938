//! The state machines of one interface, wired together.

use multiplus_bus::{Completions, MasterInputs, MasterOutputs, SlaveInputs, SlaveOutputs};
use multiplus_message::{Packet, Word};
use multiplus_rtl::{Block, Cycle, Edge, NEVER, Probe, Wire, latch, wires};

use crate::acceptor::{Acceptor, AcceptorInputs};
use crate::deserialiser::{Deserialiser, DeserialiserInputs, DeserialiserOutputs};
use crate::ram::Ram;
use crate::serialiser::{Serialiser, SerialiserInputs};
use crate::server::{Server, ServerInputs};
use crate::slots::{Slots, SlotsInputs};
use crate::{Arrival, Command, Config, Counters, SLOTS, SenderState, Slot};

wires! {
    /// The wires into an interface.
    pub struct Inputs {
        /// The bus, as its slave sees it.
        pub slave: SlaveInputs,
        /// The bus, as its master sees it.
        pub master: MasterInputs,
        /// The masters' synchronised `done_ack` lines.
        pub done_ack: u16 => mask(16),
        /// The outgoing link takes what is offered.
        pub tx_ready: bool,
        /// What the incoming link offers.
        pub rx: Option<Packet>,
    }
}

wires! {
    /// The wires out of an interface.
    pub struct Outputs {
        /// Its lines on the bus as a slave.
        pub slave: SlaveOutputs,
        /// Its lines on the bus as a master.
        pub master: MasterOutputs,
        /// The masters' `done` lines.
        pub completions: Completions as "",
        /// What it offers the outgoing link.
        pub tx: Option<Packet>,
        /// It takes what the incoming link offers.
        pub rx_ready: bool,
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
    fn acceptor(&self, pins: &Inputs) -> AcceptorInputs {
        AcceptorInputs { bus: pins.slave, sending: self.sending }
    }

    #[inline(always)]
    fn server(&self, pins: &Inputs) -> ServerInputs {
        ServerInputs { bus: pins.master, received: self.deserialiser.received, replied: self.replied }
    }

    #[inline(always)]
    fn serialiser(&self, pins: &Inputs) -> SerialiserInputs {
        SerialiserInputs { tx_ready: pins.tx_ready, queued: self.queued, served: self.served }
    }

    #[inline(always)]
    fn deserialiser(&self, pins: &Inputs) -> DeserialiserInputs {
        DeserialiserInputs { rx: pins.rx, served: self.served }
    }

    #[inline(always)]
    fn slots(&self, pins: &Inputs) -> SlotsInputs {
        let Self { command, word, sending, deserialiser, .. } = *self;
        SlotsInputs { command, word, sending, arrival: deserialiser.arrival, done_ack: pins.done_ack }
    }
}

/// The network interface of one bus.
#[derive(Clone, Debug)]
#[repr(C, align(64))] // The registers that change most come first, in few cache lines.
pub struct Interface {
    inner: Inner,
    serialiser: Serialiser,
    acceptor: Acceptor,
    deserialiser: Deserialiser,
    server: Server,
    ram: Ram,
    slots: Slots,
}

impl Interface {
    /// An interface at reset.
    pub fn new(config: Config) -> Self {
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

    /// The clock edge that ends bus cycle `now`, and a cycle of the links. Returns whether any
    /// register changed.
    pub fn clock(&mut self, now: Cycle, inputs: &Inputs) -> bool {
        self.clock_parts(&Part::ALL, now, inputs)
    }

    fn clock_parts(&mut self, parts: &[Part], now: Cycle, inputs: &Inputs) -> bool {
        let mut changed = false;
        parts.iter().for_each(|&part| changed |= self.tick_part(part, now, inputs));
        parts.iter().for_each(|&part| _ = self.publish(part, |_, _| {}));
        changed
    }

    /// The first phase of an edge, for one part. Returns whether any of its registers changed.
    #[inline(always)]
    pub(crate) fn tick_part(&mut self, part: Part, now: Cycle, pins: &Inputs) -> bool {
        let (inner, edge) = (&self.inner, Edge::lending(now, &mut self.ram));
        match part {
            Part::Acceptor => self.acceptor.tick(&inner.acceptor(pins), edge),
            Part::Server => self.server.tick(&inner.server(pins), edge),
            Part::Serialiser => self.serialiser.tick(&inner.serialiser(pins), edge),
            Part::Deserialiser => self.deserialiser.tick(&inner.deserialiser(pins), edge),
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
                let new = self.acceptor.outputs(&Default::default());
                inner.word = new.word;
                // On a synchronous bus, a command can follow another like it.
                wake(Part::Slots, latch(&mut inner.command, new.command) | (new.command != Command::None));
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

    #[inline(always)]
    pub(crate) fn alarm_of(&self, part: Part) -> Cycle {
        match part {
            Part::Server => self.server.alarm(),
            Part::Slots => self.slots.alarm(),
            _ => NEVER,
        }
    }

    /// Keeps a reply that ends within a bus cycle until the slots' clock edge. Returns whether there is one.
    pub(crate) fn hold_reply(&mut self) -> bool {
        self.accepted_reply().inspect(|&arrival| self.slots.held = Some(arrival)).is_some()
    }

    /// Has every slot evaluated at the next edge, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.slots.wake_all();
    }

    /// Its lines on the bus as a slave.
    #[inline]
    pub fn slave_outputs(&self) -> SlaveOutputs {
        self.acceptor.outputs(&Default::default()).bus
    }

    /// Its lines on the bus as a master.
    #[inline]
    pub fn master_outputs(&self) -> MasterOutputs {
        self.server.outputs(&Default::default()).bus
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
}

/// Its links may have a [faster clock](Config::clock_ratio) than its bus.
impl Block for Interface {
    type In = Inputs;
    type Out = Outputs;

    fn outputs(&self, _: &Inputs) -> Outputs {
        Outputs {
            slave: self.slave_outputs(),
            master: self.master_outputs(),
            completions: self.completions(),
            tx: self.tx(),
            rx_ready: self.rx_ready(),
        }
    }

    fn tick(&mut self, inputs: &Inputs, edge: Edge) -> bool {
        match edge.is_fast_only {
            false => self.clock(edge.now, inputs),
            true => self.hold_reply() | self.clock_parts(&Part::ON_LINKS, edge.now, inputs),
        }
    }

    fn alarm(&self) -> Cycle {
        self.alarm_of(Part::Server).min(self.alarm_of(Part::Slots))
    }

    fn probe(&self, pins: &Inputs, probe: &mut Probe) {
        let Self { inner, acceptor, server, serialiser, deserialiser, slots, ram } = self;
        probe.details(|probe| {
            self.tx().probe_as("tx", probe);
            probe.bit("tx_ready", pins.tx_ready);
            pins.rx.probe_as("rx", probe);
            probe.bit("rx_ready", self.rx_ready());
            probe.mask("done", ram.config.slots() as u32, self.completions().done());
            probe.mask("done_ack", ram.config.slots() as u32, pins.done_ack);
        });
        probe.scope("acceptor", |probe| acceptor.probe(&inner.acceptor(pins), probe));
        probe.scope("serialiser", |probe| serialiser.probe_registers(probe));
        probe.scope("deserialiser", |probe| deserialiser.probe_registers(probe));
        probe.scope("server", |probe| server.probe(&inner.server(pins), probe));
        slots.probe_used(&ram.config, probe);
    }
}

//! The state machines of one interface, wired together.

use multiplus_bus::{Completions, MasterInputs, MasterOutputs, SlaveInputs, SlaveOutputs};
use multiplus_message::{Packet, Word};
use multiplus_rtl::{Cycle, NEVER, Probe, bit, latch, ones, set_bit};

use crate::acceptor::{Acceptor, Surroundings};
use crate::deserialiser::{Deserialiser, DeserialiserInputs};
use crate::ram::Ram;
use crate::serialiser::{Serialiser, SerialiserInputs};
use crate::server::{Server, ServerInputs};
use crate::{Arrival, Command, Config, Counters, SLOTS, SenderState, Slot, SlotInputs, SlotState};

const ALL_SLOTS: u16 = (1 << SLOTS) - 1;

/// The wires into an interface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    /// The bus, as its slave sees it.
    pub slave: SlaveInputs,
    /// The bus, as its master sees it.
    pub master: MasterInputs,
    /// The masters' synchronised `done_ack` lines.
    pub done_ack: u16,
    /// The outgoing link takes what is offered.
    pub tx_ready: bool,
    /// What the incoming link offers.
    pub rx: Option<Packet>,
}

/// The slots, and their outputs gathered into masks.
#[derive(Clone, Debug)]
struct Slots {
    queued: u16,
    /// The slots that changed or had an input high at the last clock edge.
    awake: u16,
    /// A reply that came between two edges of the bus's clock, and waits for the next.
    held: Option<Arrival>,
    completions: Completions,
    alarm: Cycle,
    slots: [Slot; SLOTS],
}

/// What the parts tell each other in this cycle.
#[derive(Clone, Copy, Debug)]
struct Inner {
    command: Command,
    /// Its module is the slot that `command` is for.
    word: Word,
    sender: SenderState,
    /// The module whose transaction is on the link, as a mask.
    sending: u16,
    arrival: Option<Arrival>,
    rx_ready: bool,
    received: u16,
    served: u16,
    replied: u16,
}

/// A state machine of an interface. Each can sleep by itself.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Its bus slave, which reads the strobes.
    Acceptor,
    /// Its bus master, which reads `grant` and `ack`, and has an alarm.
    Server,
    /// The sender on the outgoing link, which reads `tx_ready`.
    Serialiser,
    /// The receiver on the incoming link, which reads `rx`.
    Deserialiser,
    /// The pending accesses, which read `done_ack`, and have an alarm.
    Slots,
}

impl Part {
    /// In the order in which they must be clocked: the slots, which all the others read, are last.
    pub const ALL: [Self; 5] =
        [Self::Acceptor, Self::Server, Self::Serialiser, Self::Deserialiser, Self::Slots];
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
    config: Config,
    ram: Ram,
    slots: Slots,
}

impl Interface {
    /// An interface at reset.
    pub fn new(config: Config) -> Self {
        Self {
            inner: Inner {
                command: Command::None,
                word: Word::default(),
                sender: SenderState::Idle,
                sending: 0,
                arrival: None,
                rx_ready: true,
                received: 0,
                served: 0,
                replied: 0,
            },
            acceptor: Acceptor::default(),
            server: Server::default(),
            serialiser: Serialiser::default(),
            deserialiser: Deserialiser::default(),
            slots: Slots {
                queued: 0,
                awake: 0,
                held: None,
                completions: Completions::default(),
                alarm: NEVER,
                slots: [Slot::default(); SLOTS],
            },
            config,
            ram: Ram::new(&config),
        }
    }

    /// Its lines on the bus as a slave.
    #[inline]
    pub fn slave_outputs(&self) -> SlaveOutputs {
        self.acceptor.slave.outputs()
    }

    /// Its lines on the bus as a master.
    #[inline]
    pub fn master_outputs(&self) -> MasterOutputs {
        self.server.master.outputs()
    }

    /// The masters' `done` lines.
    #[inline]
    pub fn completions(&self) -> Completions {
        self.slots.completions
    }

    /// What it offers the outgoing link.
    #[inline]
    pub fn tx(&self) -> Option<Packet> {
        self.serialiser.tx()
    }

    /// Whether it takes what the incoming link offers.
    #[inline]
    pub fn rx_ready(&self) -> bool {
        self.deserialiser.ready()
    }

    /// The slot of each module.
    #[inline]
    pub fn slots(&self) -> &[Slot; SLOTS] {
        &self.slots.slots
    }

    /// What is on the outgoing link, and the module in its tag.
    #[inline]
    pub fn sending(&self) -> (SenderState, usize) {
        (self.serialiser.state, self.serialiser.header.tag.module.into())
    }

    /// The reply that has just ended, if its slot takes it at the end of this bus cycle. It shows
    /// for one cycle of the links.
    #[inline]
    pub fn accepted_reply(&self) -> Option<Arrival> {
        let awaited =
            |arrival: &Arrival| self.slots()[usize::from(arrival.header.tag.module)].awaits(arrival.header);
        self.deserialiser.arrival().filter(awaited)
    }

    /// How many transactions it has stored, answered, and sent the reply to. Each count wraps.
    #[inline]
    pub fn progress(&self) -> [u16; 3] {
        [self.deserialiser.received, self.server.served, self.serialiser.replied]
    }

    /// Whether it will take no packet until one leaves: its receive memory is full, and the
    /// server has no room for another reply.
    pub fn waits_on_its_link(&self) -> bool {
        let [received, served, replied] = self.progress();
        !self.rx_ready()
            && usize::from(received.wrapping_sub(served)) >= self.config.receive_slots
            && !self.server.has_room(replied, &self.config)
    }

    /// What it has seen go wrong.
    pub fn counters(&self) -> Counters {
        self.deserialiser.counters
    }

    /// The cycle in which a part acts though no input changes.
    #[doc(hidden)]
    #[inline(always)]
    pub fn alarm(&self, part: Part) -> Cycle {
        match part {
            Part::Server => self.server.master.alarm(&self.config.timing),
            Part::Slots => self.slots.alarm,
            _ => NEVER,
        }
    }

    /// Has every slot evaluated when the slots are next clocked, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.slots.awake = ALL_SLOTS;
    }

    /// The clock edge that ends bus cycle `now`, and a cycle of the links. Returns whether any
    /// register changed.
    pub fn clock(&mut self, now: Cycle, inputs: &Inputs) -> bool {
        let changed = Part::ALL.map(|part| self.clock_part(part, now, inputs));
        Part::ALL.into_iter().for_each(|part| _ = self.publish(part, |_, _| {}));
        changed.contains(&true)
    }

    /// The first phase of that edge, for one part. Returns whether any of its registers changed.
    ///
    /// An edge of a faster [link clock](Config::clock_ratio) within a bus cycle is for the
    /// serialiser and deserialiser alone, after [`hold_reply`](Self::hold_reply).
    #[doc(hidden)]
    #[inline(always)]
    pub fn clock_part(&mut self, part: Part, now: Cycle, inputs: &Inputs) -> bool {
        let Self { inner, acceptor, server, serialiser, deserialiser, slots, config, ram } = self;
        let Inner { sending, received, served, replied, .. } = *inner;
        match part {
            Part::Acceptor => {
                let around = Surroundings { slots: &slots.slots, sending, config };
                latch(acceptor, acceptor.next(now, &inputs.slave, &around, ram))
            }
            Part::Server => {
                let wires = ServerInputs { bus: &inputs.master, received, replied };
                latch(server, server.next(now, &wires, ram, config))
            }
            Part::Serialiser => {
                let (tx_ready, queued) = (inputs.tx_ready, slots.queued);
                let wires = SerialiserInputs { tx_ready, slots: &slots.slots, queued, served };
                serialiser.clock(&wires, ram)
            }
            Part::Deserialiser => {
                let wires = DeserialiserInputs { rx: inputs.rx, slots: &slots.slots, served };
                deserialiser.clock(&wires, ram, config)
            }
            Part::Slots => slots.clock(now, inner, inputs.done_ack, config.timeout),
        }
    }

    /// The second phase, for a part that changed: shows the other parts its outputs, and tells
    /// `wake` whether each that reads them sees a change.
    ///
    /// Returns whether [`sending`](Self::sending), [`progress`](Self::progress),
    /// [`accepted_reply`](Self::accepted_reply) or [`rx_ready`](Self::rx_ready) may have changed.
    #[doc(hidden)]
    #[inline(always)]
    pub fn publish(&mut self, part: Part, mut wake: impl FnMut(Part, bool)) -> bool {
        let Self { inner, acceptor, server, serialiser, deserialiser, .. } = self;
        match part {
            Part::Acceptor => {
                inner.word = acceptor.slave.word();
                // On a synchronous bus, a command can follow another like it.
                wake(
                    Part::Slots,
                    latch(&mut inner.command, acceptor.command) | (inner.command != Command::None),
                );
                false
            }
            Part::Server => {
                let has_served = latch(&mut inner.served, server.served);
                if has_served {
                    [Part::Serialiser, Part::Deserialiser].into_iter().for_each(|part| wake(part, true));
                }
                has_served
            }
            Part::Serialiser => {
                let has_turned = latch(&mut inner.sender, serialiser.state);
                if has_turned {
                    wake(Part::Slots, latch(&mut inner.sending, serialiser.sending()));
                    wake(Part::Server, latch(&mut inner.replied, serialiser.replied));
                }
                has_turned
            }
            Part::Deserialiser => {
                let outputs = (deserialiser.has_arrival(), deserialiser.received, deserialiser.ready());
                let has_news = outputs != (inner.arrival.is_some(), inner.received, inner.rx_ready);
                if has_news {
                    wake(Part::Slots, latch(&mut inner.arrival, deserialiser.arrival()));
                    wake(Part::Server, latch(&mut inner.received, deserialiser.received));
                    inner.rx_ready = deserialiser.ready();
                }
                has_news
            }
            Part::Slots => {
                wake(Part::Serialiser, true);
                false
            }
        }
    }

    /// Keeps a reply that ends within a bus cycle until the slots' clock edge. Returns whether there is one.
    #[doc(hidden)]
    pub fn hold_reply(&mut self) -> bool {
        self.accepted_reply().inspect(|&arrival| self.slots.held = Some(arrival)).is_some()
    }

    /// Gives a waveform the ports and registers.
    pub fn probe(&self, inputs: &Inputs, probe: &mut Probe) {
        let Self { acceptor, server, serialiser, deserialiser, slots, inner: _, config, ram: _ } = self;
        for (link, packet, ready) in [("tx", self.tx(), inputs.tx_ready), ("rx", inputs.rx, self.rx_ready())]
        {
            probe.bit(format_args!("{link}_valid"), packet.is_some());
            probe.hex(format_args!("{link}_data"), 9, packet.unwrap_or_default().wires(8));
            probe.bit(format_args!("{link}_ready"), ready);
        }
        let used = config.slots();
        probe.mask("done", used as u32, slots.completions.done());
        probe.mask("done_ack", used as u32, inputs.done_ack);
        probe.scope("acceptor", |probe| acceptor.probe(&inputs.slave, probe));
        probe.scope("serialiser", |probe| serialiser.probe(used as u32, probe));
        probe.scope("deserialiser", |probe| deserialiser.probe(probe));
        probe.scope("server", |probe| server.probe(&inputs.master, probe));
        if config.clock_ratio > 1 {
            probe.scope("held_reply", |probe| {
                let Arrival { header, status } = slots.held.unwrap_or_default();
                probe.bit("valid", slots.held.is_some());
                header.probe(probe);
                probe.named("status", status);
            });
        }
        for (module, slot) in slots.slots[..used].iter().enumerate() {
            probe.scope(format_args!("slot_{module}"), |probe| slot.probe(probe));
        }
    }
}

impl Slots {
    #[inline(always)]
    fn clock(&mut self, now: Cycle, inner: &Inner, done_ack: u16, timeout: Cycle) -> bool {
        let Inner { command, word, sending, arrival, .. } = *inner;
        // A slot heeds `sending` only while it is queued.
        let sending = sending & self.queued;
        let arrival = arrival.or(self.held.take());
        let commanded = u16::from(command != Command::None) << word.module();
        let answered = arrival.map_or(0, |arrival| 1 << arrival.header.tag.module);
        let addressed = commanded | sending | answered | done_ack;
        let ringing = if now >= self.alarm { ALL_SLOTS } else { 0 };
        let (mut changed, mut has_lost_alarm) = (0, false);
        for module in ones((self.awake | addressed | ringing) & ALL_SLOTS) {
            let inputs = SlotInputs {
                command: if bit(commanded, module) { command } else { Command::None },
                word,
                sending: bit(sending, module),
                arrival: arrival.filter(|_| bit(answered, module)),
                done_ack: bit(done_ack, module),
            };
            let slot = &mut self.slots[module];
            let alarm = slot.alarm();
            set_bit(&mut changed, module, latch(slot, slot.next(now, &inputs, timeout)));
            // Only the end of the earliest timer calls for a search of them all.
            has_lost_alarm |= (alarm == self.alarm) & (slot.alarm() > alarm);
        }
        self.awake = addressed | changed;
        if changed != 0 {
            self.publish(changed);
        }
        if has_lost_alarm {
            self.alarm = self.slots.iter().map(Slot::alarm).fold(NEVER, Cycle::min);
        }
        changed != 0
    }

    fn publish(&mut self, changed: u16) {
        for module in ones(changed) {
            set_bit(&mut self.queued, module, self.slots[module].state() == SlotState::Queued);
            self.completions.set(module, self.slots[module].completion());
            self.alarm = self.alarm.min(self.slots[module].alarm());
        }
    }
}

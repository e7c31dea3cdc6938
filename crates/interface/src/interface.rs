//! The state machines of one interface, wired together.

use multiplus_bus::{Completions, MasterInputs, MasterOutputs, SlaveInputs, SlaveOutputs};
use multiplus_message::{Packet, Word};
use multiplus_rtl::{Cycle, NEVER, Probe, Sleeper, bit, latch, ones, set_bit};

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

/// The wires into the slots.
struct SlotWires {
    command: Command,
    /// Its module is the slot that `command` is for.
    word: Word,
    sending: u16,
    arrival: Option<Arrival>,
    done_ack: u16,
}

/// Which parts of an interface have changed, and so which of its outputs may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// Its lines as a slave.
    pub acceptor: bool,
    /// Its lines as a master.
    pub server: bool,
    /// The outgoing link.
    pub serialiser: bool,
    /// What it has received.
    pub deserialiser: bool,
    /// `rx_ready`.
    pub rx_ready: bool,
    /// The `done` lines.
    pub slots: bool,
}

/// A part's control inputs, as one word.
#[inline(always)]
fn packed<const B: usize, const W: usize>(bits: [bool; B], words: [u16; W]) -> u64 {
    let words = words.into_iter().fold(0, |packed, word| packed << 16 | u64::from(word));
    bits.into_iter().fold(words, |packed, bit| packed << 1 | u64::from(bit))
}

/// The network interface of one bus.
#[derive(Clone, Debug)]
pub struct Interface {
    sleepers: [Sleeper; 4],
    changes: Changes,
    acceptor: Acceptor,
    server: Server,
    serialiser: Serialiser,
    deserialiser: Deserialiser,
    slots: Slots,
    config: Config,
    ram: Ram,
}

impl Interface {
    /// An interface at reset.
    pub fn new(config: Config) -> Self {
        Self {
            sleepers: Default::default(),
            changes: Changes::default(),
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

    /// The cycle in which it acts though no input changes.
    #[inline]
    pub fn alarm(&self) -> Cycle {
        self.slots.alarm.min(self.server.master.alarm(&self.config.timing))
    }

    /// Has every part evaluated at the next clock edge, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.slots.awake = ALL_SLOTS;
        self.sleepers = Default::default();
    }

    /// The parts that changed at the last clock edge.
    #[inline]
    pub fn changes(&self) -> Changes {
        self.changes
    }

    /// The clock edge that ends bus cycle `now`, and a cycle of the links. Returns whether any
    /// register changed.
    #[inline(always)]
    pub fn clock(&mut self, now: Cycle, inputs: &Inputs) -> bool {
        let Self { sleepers, changes, acceptor, server, serialiser, deserialiser, slots, config, ram } = self;
        // What the parts tell each other in this cycle. The slots, which all read, are clocked last.
        let (sending, replied) = (serialiser.sending(), serialiser.replied);
        let (served, received) = (server.served, deserialiser.received);
        // A slot heeds `sending` only while it is queued.
        let (starting, mut for_slots) = (sending & slots.queued, None);
        let is_addressed = (acceptor.command != Command::None)
            | deserialiser.arrival().is_some()
            | (starting | inputs.done_ack != 0);
        if is_addressed | (slots.awake != 0) | (now >= slots.alarm) {
            let (command, word, arrival) = (acceptor.command, acceptor.slave.word(), deserialiser.arrival());
            for_slots =
                Some(SlotWires { command, word, sending: starting, arrival, done_ack: inputs.done_ack });
        }
        let Inputs { slave, master, tx_ready, rx, .. } = inputs;

        changes.acceptor = sleepers[0].clock(packed([slave.address_strobe, slave.data_strobe], []), || {
            let around = Surroundings { slots: &slots.slots, sending, config };
            latch(acceptor, acceptor.next(now, slave, &around, ram))
        });
        let ringing = now >= server.master.alarm(&config.timing);
        changes.server = sleepers[1]
            .clock(packed([master.grant, master.ack, ringing], [received, replied]), || {
                latch(server, server.next(now, &ServerInputs { bus: master, received, replied }, ram, config))
            });
        self.clock_link_side(*tx_ready, *rx, served);
        let Self { changes, slots, config, .. } = self;
        changes.slots = for_slots.is_some_and(|wires| slots.clock(now, &wires, config.timeout));
        changes.acceptor | changes.server | changes.serialiser | changes.deserialiser | changes.slots
    }

    /// An edge of the links' clock that falls within a bus cycle, as there are when
    /// [`Config::clock_ratio`] is above 1. Returns whether any register changed.
    #[inline]
    pub fn clock_links(&mut self, tx_ready: bool, rx: Option<Packet>) -> bool {
        if let Some(arrival) = self.accepted_reply() {
            self.slots.held = Some(arrival);
            set_bit(&mut self.slots.awake, arrival.header.tag.module.into(), true);
        }
        self.changes = Changes::default();
        self.clock_link_side(tx_ready, rx, self.server.served);
        self.changes.serialiser | self.changes.deserialiser
    }

    #[inline(always)]
    fn clock_link_side(&mut self, tx_ready: bool, rx: Option<Packet>, served: u16) {
        let Self { sleepers, changes, serialiser, deserialiser, slots, config, ram, .. } = self;
        changes.serialiser = sleepers[2].clock(
            packed([tx_ready], [slots.queued, served]),
            #[inline(always)]
            || {
                let wires = SerialiserInputs { tx_ready, slots: &slots.slots, queued: slots.queued, served };
                latch(serialiser, serialiser.next(&wires, ram))
            },
        );
        changes.rx_ready = false;
        changes.deserialiser = sleepers[3].clock(
            packed([rx.is_some()], [served]),
            #[inline(always)]
            || {
                let wires = DeserialiserInputs { rx, slots: &slots.slots, served };
                let next = deserialiser.next(&wires, ram, config);
                changes.rx_ready = next.ready() != deserialiser.ready();
                latch(deserialiser, next)
            },
        );
    }

    /// Gives a waveform the ports and registers.
    pub fn probe(&self, inputs: &Inputs, probe: &mut Probe) {
        let Self {
            acceptor,
            server,
            serialiser,
            deserialiser,
            slots,
            sleepers: _,
            changes: _,
            config,
            ram: _,
        } = self;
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
    fn clock(&mut self, now: Cycle, wires: &SlotWires, timeout: Cycle) -> bool {
        let SlotWires { command, word, sending, arrival, done_ack } = *wires;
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

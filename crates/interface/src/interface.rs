//! The state machines of one interface, wired together.

use multiplus_bus::{Completions, MasterInputs, MasterOutputs, SlaveInputs, SlaveOutputs};
use multiplus_message::Packet;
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
    completions: Completions,
    alarm: Cycle,
    slots: [Slot; SLOTS],
}

/// The network interface of one bus.
#[derive(Clone, Debug)]
pub struct Interface {
    acceptor: Acceptor,
    server: Server,
    serialiser: Serialiser,
    deserialiser: Deserialiser,
    slots: Slots,
    config: Config,
    ram: Box<Ram>,
}

impl Interface {
    /// An interface at reset.
    pub fn new(config: Config) -> Self {
        Self {
            acceptor: Acceptor::default(),
            server: Server::default(),
            serialiser: Serialiser::default(),
            deserialiser: Deserialiser::default(),
            slots: Slots {
                queued: 0,
                awake: 0,
                completions: Completions::default(),
                alarm: NEVER,
                slots: [Slot::default(); SLOTS],
            },
            config,
            ram: Box::new(Ram::new()),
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

    /// The reply that a slot takes in this cycle.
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
            && served != replied
    }

    /// What it has seen go wrong.
    pub fn counters(&self) -> Counters {
        self.deserialiser.counters
    }

    /// The cycle in which it acts though no input changes.
    #[inline]
    pub fn alarm(&self) -> Cycle {
        self.slots.alarm.min(self.server.master.alarm())
    }

    /// Has every slot evaluated at the next clock edge, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.slots.awake = ALL_SLOTS;
    }

    /// The clock edge that ends cycle `now`. Returns whether any register changed.
    #[inline]
    pub fn clock(&mut self, now: Cycle, inputs: &Inputs) -> bool {
        let Self { acceptor, server, serialiser, deserialiser, slots, config, ram } = self;
        let (sending, served) = (serialiser.sending(), server.served);

        let around = Surroundings { slots: &slots.slots, sending, clusters: config.clusters };
        let next_acceptor = acceptor.next(now, &inputs.slave, &around, ram);
        let wires = ServerInputs {
            bus: &inputs.master,
            received: deserialiser.received,
            replied: serialiser.replied,
        };
        let next_server = server.next(now, &wires, ram, &config.timing);
        let wires =
            SerialiserInputs { tx_ready: inputs.tx_ready, slots: &slots.slots, queued: slots.queued, served };
        let next_serialiser = serialiser.next(&wires, ram);
        let wires = DeserialiserInputs { rx: inputs.rx, slots: &slots.slots, served };
        let next_deserialiser = deserialiser.next(&wires, ram, config);

        slots.clock(now, acceptor, sending, deserialiser.arrival(), inputs.done_ack, config.timeout)
            | latch(acceptor, next_acceptor)
            | latch(server, next_server)
            | latch(serialiser, next_serialiser)
            | latch(deserialiser, next_deserialiser)
    }

    /// Gives a waveform the ports and registers.
    pub fn probe(&self, inputs: &Inputs, probe: &mut Probe) {
        let Self { acceptor, server, serialiser, deserialiser, slots, config: _, ram: _ } = self;
        for (link, packet, ready) in [("tx", self.tx(), inputs.tx_ready), ("rx", inputs.rx, self.rx_ready())]
        {
            probe.bit(format_args!("{link}_valid"), packet.is_some());
            probe.hex(format_args!("{link}_data"), 9, packet.unwrap_or_default().wires(8));
            probe.bit(format_args!("{link}_ready"), ready);
        }
        probe.mask("done", SLOTS as u32, slots.completions.done());
        probe.mask("done_ack", SLOTS as u32, inputs.done_ack);
        probe.scope("acceptor", |probe| acceptor.probe(&inputs.slave, probe));
        probe.scope("serialiser", |probe| serialiser.probe(probe));
        probe.scope("deserialiser", |probe| deserialiser.probe(probe));
        probe.scope("server", |probe| server.probe(&inputs.master, probe));
        for (module, slot) in slots.slots.iter().enumerate() {
            probe.scope(format_args!("slot_{module}"), |probe| slot.probe(probe));
        }
    }
}

impl Slots {
    #[inline(always)]
    fn clock(
        &mut self,
        now: Cycle,
        acceptor: &Acceptor,
        sending: u16,
        arrival: Option<Arrival>,
        done_ack: u16,
        timeout: Cycle,
    ) -> bool {
        let word = acceptor.slave.word();
        let commanded = u16::from(acceptor.command != Command::None) << word.module();
        let answered = arrival.map_or(0, |arrival| 1 << arrival.header.tag.module);
        let addressed = commanded | sending | answered | done_ack;
        let ringing = if now >= self.alarm { ALL_SLOTS } else { 0 };
        let mut changed = 0;
        for module in ones((self.awake | addressed | ringing) & ALL_SLOTS) {
            let inputs = SlotInputs {
                command: if bit(commanded, module) { acceptor.command } else { Command::None },
                word,
                sending: bit(sending, module),
                arrival: arrival.filter(|_| bit(answered, module)),
                done_ack: bit(done_ack, module),
            };
            let slot = &mut self.slots[module];
            set_bit(&mut changed, module, latch(slot, slot.next(now, &inputs, timeout)));
        }
        self.awake = addressed | changed;
        if changed != 0 {
            self.publish(changed);
        }
        changed != 0
    }

    fn publish(&mut self, changed: u16) {
        for module in ones(changed) {
            set_bit(&mut self.queued, module, self.slots[module].state() == SlotState::Queued);
            self.completions.set(module, self.slots[module].completion());
        }
        self.alarm = self.slots.iter().map(Slot::alarm).fold(NEVER, Cycle::min);
    }
}

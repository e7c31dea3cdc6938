//! A whole interface, between the pins of its bus and of its links.

use multiplus_bus::{
    Completions, Master, MasterInputs, MasterOutputs, Slave, SlaveInputs, SlaveOutputs, WaitStates,
};
use multiplus_message::Packet;
use multiplus_rtl::{Block, Cycle, Edge, Probe, latch, wires};

use crate::Config;
use crate::core::{Core, CoreInputs, Part};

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

/// The network interface of one bus.
#[derive(Clone, Debug)]
pub struct Interface {
    slave: Slave,
    master: Master,
    /// All the rest.
    pub core: Core,
}

impl Interface {
    /// An interface at reset.
    pub fn new(config: Config) -> Self {
        Self { slave: Slave::default(), master: Master::default(), core: Core::new(config) }
    }

    /// The clock edge that ends bus cycle `now`, and a cycle of the links. Returns whether any
    /// register changed.
    pub fn clock(&mut self, now: Cycle, pins: &Inputs) -> bool {
        let timing = self.core.config().timing;
        let slave =
            self.slave.next(now, &pins.slave, WaitStates::None, &timing, |beat| self.core.respond(beat));
        let master = self.master.next(now, self.core.access(), &pins.master, self.core.burst(), &timing);
        self.clock_parts(&Part::ALL, now, pins)
            | latch(&mut self.slave, slave)
            | latch(&mut self.master, master)
    }

    fn clock_parts(&mut self, parts: &[Part], now: Cycle, pins: &Inputs) -> bool {
        let (core, inputs) =
            (&mut self.core, CoreInputs { response: self.master.response(), done_ack: pins.done_ack });
        let (is_sending, taken) = (pins.tx_ready && core.tx().is_some(), pins.rx.filter(|_| core.rx_ready()));
        if is_sending {
            core.serialiser.shift();
        }
        let mut changed = is_sending || taken.is_some();
        parts.iter().for_each(|&part| changed |= core.tick_part(part, now, &inputs));
        if let Some(packet) = taken.filter(|&packet| !core.deserialiser.shift(packet)) {
            core.turn(packet);
        }
        parts.iter().for_each(|&part| _ = core.publish(part, |_, _| {}));
        changed
    }

    /// Its lines on the bus as a slave.
    #[inline]
    pub fn slave_outputs(&self) -> SlaveOutputs {
        self.slave.outputs()
    }

    /// Its lines on the bus as a master.
    #[inline]
    pub fn master_outputs(&self) -> MasterOutputs {
        self.master.outputs()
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
            completions: self.core.completions(),
            tx: self.core.tx(),
            rx_ready: self.core.rx_ready(),
        }
    }

    fn tick(&mut self, pins: &Inputs, edge: Edge) -> bool {
        match edge.is_fast_only {
            false => self.clock(edge.now, pins),
            true => self.core.hold_reply() | self.clock_parts(&Part::ON_LINKS, edge.now, pins),
        }
    }

    fn alarm(&self) -> Cycle {
        self.master.alarm().min(self.core.alarm())
    }

    fn probe(&self, pins: &Inputs, probe: &mut Probe) {
        let slave = |probe: &mut Probe| self.slave.probe(&pins.slave, probe);
        self.core.probe(
            (pins.done_ack, pins.tx_ready, pins.rx),
            slave,
            |probe| self.master.probe(&pins.master, probe),
            probe,
        );
    }
}

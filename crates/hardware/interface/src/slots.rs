//! The slots of every module, of which only those that are addressed cost any time.

use multiplus_bus::Completions;
use multiplus_message::Word;
use multiplus_rtl::{Block, Cycle, Edge, NEVER, Probe, Wires, bit, latch, ones, set_bit, wires};

use crate::ram::Ram;
use crate::{Arrival, Command, Config, SLOTS, Slot, SlotInputs, SlotState};

const ALL_SLOTS: u16 = (1 << SLOTS) - 1;

wires! {
    pub(crate) struct SlotsInputs {
        /// For the slot of the module in `word`.
        pub command: Command,
        pub word: Word,
        /// The module whose transaction is on the link, as a mask.
        pub sending: u16,
        pub arrival: Option<Arrival>,
        pub done_ack: u16,
    }
}

wires! {
    pub(crate) struct SlotsOutputs {
        /// The slots that are queued, as a mask.
        pub queued: u16,
        pub completions: Completions,
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Slots {
    outputs: SlotsOutputs,
    /// The slots that changed or had an input high at the last clock edge.
    awake: u16,
    /// A reply that came between two edges of the bus's clock, and waits for the next.
    pub held: Option<Arrival>,
    alarm: Cycle,
    pub all: [Slot; SLOTS],
}

impl Slots {
    pub fn new() -> Self {
        Self { outputs: SlotsOutputs::default(), awake: 0, held: None, alarm: NEVER, all: Default::default() }
    }

    /// Has every slot evaluated at the next edge, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.awake = ALL_SLOTS;
    }

    /// Shows the other parts the slots that may have changed.
    #[inline(always)]
    pub fn show(&self, ram: &mut Ram) {
        ones(self.awake & ALL_SLOTS).for_each(|module| ram.slots[module] = self.all[module]);
    }

    /// Gives a waveform the registers that an interface with these parameters has.
    pub fn probe_used(&self, config: &Config, probe: &mut Probe) {
        if config.clock_ratio > 1 {
            probe.scope("held_reply", |probe| {
                probe.bit("valid", self.held.is_some());
                self.held.unwrap_or_default().probe(probe);
            });
        }
        for (module, slot) in self.all[..config.slots()].iter().enumerate() {
            probe.scope(format_args!("slot_{module}"), |probe| slot.probe(probe));
        }
    }
}

impl Block<Ram> for Slots {
    type In = SlotsInputs;
    type Out = SlotsOutputs;

    #[inline(always)]
    fn outputs(&self, _: &SlotsInputs) -> SlotsOutputs {
        self.outputs
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &SlotsInputs, Edge { now, ram, .. }: Edge<Ram>) -> bool {
        let SlotsInputs { command, word, sending, arrival, done_ack } = *inputs;
        // A slot heeds `sending` only while it is queued.
        let sending = sending & self.outputs.queued;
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
            let slot = &mut self.all[module];
            let alarm = slot.alarm();
            set_bit(&mut changed, module, latch(slot, slot.next(now, &inputs, ram.config.timeout)));
            // Only the end of the earliest timer calls for a search of them all.
            has_lost_alarm |= (alarm == self.alarm) & (slot.alarm() > alarm);
        }
        self.awake = addressed | changed;
        for (module, slot) in ones(changed).map(|module| (module, &self.all[module])) {
            set_bit(&mut self.outputs.queued, module, slot.state() == SlotState::Queued);
            self.outputs.completions.set(module, slot.completion());
            self.alarm = self.alarm.min(slot.alarm());
        }
        if has_lost_alarm {
            self.alarm = self.all.iter().map(Slot::alarm).fold(NEVER, Cycle::min);
        }
        changed != 0
    }

    #[inline(always)]
    fn alarm(&self) -> Cycle {
        self.alarm
    }
}

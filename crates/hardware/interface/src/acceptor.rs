//! The interface as a slave: it takes remote accesses, and gives back their outcomes.

use multiplus_bus::{Answer, Slave, SlaveInputs, SlaveOutputs, Status, Transfer, WaitStates};
use multiplus_message::Word;
use multiplus_rtl::{Block, Edge, Probe, bit, latch, wires};

use crate::ram::Ram;
use crate::{Command, SlotState};

wires! {
    pub(crate) struct AcceptorInputs {
        pub bus: SlaveInputs,
        /// The module whose transaction is on the link, as a mask.
        pub sending: u16,
    }
}

wires! {
    pub(crate) struct AcceptorOutputs {
        pub bus: SlaveOutputs,
        /// For the slot of the module in `word`.
        pub command: Command,
        pub word: Word,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Acceptor {
    slave: Slave,
    command: Command,
}

impl Block<Ram> for Acceptor {
    type In = AcceptorInputs;
    type Out = AcceptorOutputs;

    #[inline(always)]
    fn outputs(&self, _: &AcceptorInputs) -> AcceptorOutputs {
        AcceptorOutputs { bus: self.slave.outputs(), command: self.command, word: self.slave.word() }
    }

    #[inline(always)]
    fn tick(&mut self, inputs: &AcceptorInputs, Edge { now, ram, .. }: Edge<Ram>) -> bool {
        let (mut command, timing) = (Command::None, ram.config.timing);
        let slave = self.slave.next(
            now,
            &inputs.bus,
            WaitStates::None,
            &timing,
            #[inline(always)]
            |transfer| {
                let answer;
                (answer, command) = respond(transfer, inputs.sending, ram);
                answer
            },
        );
        latch(self, Self { slave, command })
    }

    fn probe(&self, inputs: &AcceptorInputs, probe: &mut Probe) {
        let Self { slave, command } = self;
        slave.probe(&inputs.bus, probe);
        probe.named("command", *command);
    }
}

#[inline]
fn respond(Transfer { word, beat, data }: Transfer, sending: u16, ram: &mut Ram) -> (Answer, Command) {
    let module = word.module();
    let is_known = module < ram.config.slots() && word.address().cluster() < ram.config.clusters;
    let Some(slot) = ram.slots.get(module).filter(|_| is_known) else {
        return (Answer::status(Status::BusError), Command::None);
    };
    match (slot.state(), slot.outcome()) {
        (_, Some(Status::Ok)) => {
            let command = if word.is_last(beat) { Command::Collect } else { Command::None };
            (Answer::data(word.load(&ram.replies[module], beat)), command)
        }
        (_, Some(error)) => (Answer::status(error), Command::Collect),
        (SlotState::Queued | SlotState::Sent, _) => (Answer::status(Status::Retry), Command::None),
        // A message that timed out is still leaving this module's transmit memory.
        _ if bit(sending, module) => (Answer::status(Status::Retry), Command::Open),
        _ => {
            let body = &mut ram.transmit[module];
            body.set_word(word);
            if word.is_read() {
                return (Answer::status(Status::Retry), Command::Accept);
            }
            word.store(body.data_mut(), beat, data);
            match word.is_last(beat) {
                true => (Answer::status(Status::ViaNetwork), Command::Accept),
                false => (Answer::status(Status::Ok), Command::Open),
            }
        }
    }
}

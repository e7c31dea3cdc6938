//! The interface as a slave: it takes remote accesses, and gives back their outcomes.

use multiplus_bus::{Answer, Slave, SlaveInputs, Status, Transfer, WaitStates};
use multiplus_rtl::{Cycle, Probe, bit};

use crate::ram::Ram;
use crate::{Command, Config, SLOTS, Slot, SlotState};

/// What the acceptor sees of the rest of the interface.
pub(crate) struct Surroundings<'a> {
    pub slots: &'a [Slot; SLOTS],
    /// The module whose transaction is on the link, as a mask.
    pub sending: u16,
    pub config: &'a Config,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Acceptor {
    pub slave: Slave,
    /// For the slot of the module in the slave's address word.
    pub command: Command,
}

impl Acceptor {
    #[inline(always)]
    pub fn next(&self, now: Cycle, bus: &SlaveInputs, around: &Surroundings<'_>, ram: &mut Ram) -> Self {
        let mut command = Command::None;
        let slave = self.slave.next(now, bus, WaitStates::None, &around.config.timing, |transfer| {
            let answer;
            (answer, command) = respond(transfer, around, ram);
            answer
        });
        Self { slave, command }
    }

    pub fn probe(&self, bus: &SlaveInputs, probe: &mut Probe) {
        let Self { slave, command } = self;
        slave.probe(bus, probe);
        probe.named("command", *command);
    }
}

#[inline]
fn respond(
    Transfer { word, beat, data }: Transfer,
    around: &Surroundings<'_>,
    ram: &mut Ram,
) -> (Answer, Command) {
    let module = word.module();
    let is_known = module < around.config.slots() && word.address().cluster() < around.config.clusters;
    let Some(slot) = around.slots.get(module).filter(|_| is_known) else {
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
        _ if bit(around.sending, module) => (Answer::status(Status::Retry), Command::Open),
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

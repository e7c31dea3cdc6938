//! The interface as a slave: it takes remote accesses, and gives back their outcomes.

use multiplus_bus::{Answer, Status, Transfer};
use multiplus_message::Word;
use multiplus_rtl::bit;

use crate::ram::Ram;
use crate::{Command, SlotState};

/// The logic behind the interface's slave.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Acceptor {
    /// What it tells the slot of the module in the word, in the cycle after a transfer.
    next: (Command, Word),
}

impl Acceptor {
    /// Answers a transfer, while the modules of `sending` have their transaction on the link.
    #[inline(always)]
    pub fn respond(&mut self, transfer: Transfer, sending: u16, ram: &mut Ram) -> Answer {
        let (answer, command) = respond(transfer, sending, ram);
        self.next = (command, transfer.word);
        answer
    }

    /// Whether the last answer has a command.
    #[inline(always)]
    pub fn has_command(&self) -> bool {
        self.next.0 != Command::None
    }

    /// The command for the cycle that begins.
    #[inline(always)]
    pub fn take_command(&mut self) -> (Command, Word) {
        std::mem::take(&mut self.next)
    }
}

#[inline(always)]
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

//! The words and counts of one slave. They change only when a row of its table says so.

use multiplus_message::Word;
use multiplus_rtl::{Cycle, OneHot, named};

use super::pins::{Answer, Transfer, WaitStates};
use crate::Status;

named! {
    /// What a row has the datapath do. Those of one edge are done in this order.
    pub(crate) enum Action {
        NextBeat = "NEXT_BEAT",
        TakeWord = "TAKE_WORD",
        Wait = "WAIT",
        Keep = "KEEP",
        Respond = "RESPOND",
    }
}

/// The lanes that are to do each.
pub(crate) type Actions<L> = OneHot<Action, L, { Action::ALL.len() }>;

/// What the datapath tells the table and the bus.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flags<L> {
    pub is_due: L,
    /// Its answer is `Ok`, and beats remain.
    pub goes_on: L,
    /// Its answer has data.
    pub has_data: L,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(align(32))]
pub(crate) struct Datapath {
    pub word: Word,
    /// The data of its answer, or those of the beat that it has kept.
    pub ad: u64,
    /// When the wait states end.
    pub deadline: Cycle,
    pub beat: u8,
    /// Its last answer.
    pub status: Status,
    pub has_kept: bool,
}

impl Datapath {
    #[inline(always)]
    pub fn flags(&self, now: Cycle) -> Flags<bool> {
        let is_ok = self.status == Status::Ok;
        let (goes_on, has_data) = (is_ok & !self.word.is_last(self.beat), is_ok & self.word.is_read());
        Flags { is_due: now >= self.deadline, goes_on, has_data }
    }

    /// Its part of the edge that ends cycle `now`, in which the bus has `ad`.
    #[inline(always)]
    pub fn perform(
        &mut self,
        action: Action,
        now: Cycle,
        ad: u64,
        wait: impl FnOnce() -> WaitStates,
        respond: impl FnOnce(Transfer) -> Answer,
    ) {
        match action {
            Action::NextBeat => self.beat += 1,
            Action::TakeWord => (self.word, self.beat, self.status) = (Word(ad), 0, Status::Ok),
            Action::Wait => {
                if let WaitStates::Cycles(cycles) = wait() {
                    self.deadline = now + cycles;
                }
            }
            Action::Keep => (self.has_kept, self.ad) = (true, if self.word.is_read() { 0 } else { ad }),
            Action::Respond => {
                let data = if std::mem::take(&mut self.has_kept) { self.ad } else { ad };
                let answer = respond(Transfer { word: self.word, beat: self.beat, data });
                (self.status, self.ad) = (answer.status, answer.data);
            }
        }
    }
}

//! The words and counts of one master. They change only when a row of its table says so.

use multiplus_message::Word;
use multiplus_rtl::{Cycle, OneHot, named};

use super::pins::{MasterInputs, Response};
use crate::protocol::{Decoded, Status, Timing};

named! {
    /// What a row has the datapath do. Those of one edge are done in this order.
    pub(crate) enum Action {
        Begin = "BEGIN",
        PutWord = "PUT_WORD",
        TakeAnswer = "TAKE_ANSWER",
        TakeEarlierAnswer = "TAKE_EARLIER_ANSWER",
        AwaitLast = "AWAIT_LAST",
        FirstBeat = "FIRST_BEAT",
        NextBeat = "NEXT_BEAT",
        Pause = "PAUSE",
        GiveUp = "GIVE_UP",
        TakeOutcome = "TAKE_OUTCOME",
    }
}

impl Action {
    #[inline(always)]
    pub fn sets_deadline(self) -> bool {
        matches!(self, Self::PutWord | Self::FirstBeat | Self::NextBeat | Self::AwaitLast | Self::Pause)
    }

    /// Whether only the table of a synchronous bus has it.
    #[inline(always)]
    pub fn is_synchronous(self) -> bool {
        matches!(self, Self::TakeEarlierAnswer | Self::AwaitLast)
    }
}

/// The lanes that are to do each.
pub(crate) type Actions<L> = OneHot<Action, L, { Action::ALL.len() }>;

/// What the datapath tells the table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flags<L> {
    pub is_due: L,
    pub is_last: L,
    pub status: Decoded<L>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(align(32))]
pub(crate) struct Datapath {
    /// The client's address word.
    pub word: Word,
    /// What it puts on `ad` while it drives.
    pub ad: u64,
    /// When the watchdog fires, or the pause ends.
    pub deadline: Cycle,
    pub retries: u32,
    pub beat: u8,
    pub status: Status,
}

impl Datapath {
    #[inline(always)]
    pub fn flags(&self, now: Cycle) -> Flags<bool> {
        let status = Decoded::new(|status| self.status == status);
        Flags { is_due: now >= self.deadline, is_last: self.word.is_last(self.beat), status }
    }

    #[inline(always)]
    pub fn response(&self, done: bool) -> Response {
        if done { Response { done, status: self.status, retries: self.retries } } else { Response::default() }
    }

    /// Its part of the edge that ends cycle `now`. `burst` gives the client's RAM for the access's bytes.
    #[inline(always)]
    pub fn perform<'a>(
        &mut self,
        action: Action,
        now: Cycle,
        bus: &MasterInputs,
        timing: &Timing,
        burst: impl FnOnce() -> &'a mut [u8],
    ) {
        let (word, watchdog) = (self.word, now + 1 + timing.watchdog);
        let has_data = word.is_read() & (bus.status == Status::Ok);
        match action {
            Action::Begin => self.retries = 0,
            Action::PutWord => (self.ad, self.beat, self.deadline) = (word.0, 0, watchdog),
            Action::TakeAnswer => {
                self.status = bus.status;
                if has_data {
                    word.store(burst(), self.beat, bus.ad);
                }
            }
            Action::TakeEarlierAnswer if bus.status != Status::Ok => self.status = bus.status,
            Action::TakeEarlierAnswer => {
                if has_data && self.beat > 0 {
                    word.store(burst(), self.beat - 1, bus.ad);
                }
            }
            Action::FirstBeat | Action::NextBeat => {
                (self.beat, self.deadline) = (self.beat + u8::from(action == Action::NextBeat), watchdog);
                if !word.is_read() {
                    self.ad = word.load(burst(), self.beat);
                }
            }
            Action::AwaitLast => self.deadline = watchdog,
            Action::Pause => {
                (self.retries, self.deadline) = (self.retries.wrapping_add(1), now + timing.retry_wait)
            }
            Action::GiveUp => self.status = Status::BusError,
            Action::TakeOutcome => self.status = bus.done_status,
        }
    }
}

//! The paper's master: its state machine, in each lane.

use multiplus_rtl::{Lanes, OneHot};

use super::datapath::Action::*;
use super::datapath::{Actions, Flags};
use super::pins::MasterState::{self, *};
use crate::protocol::Decoded;

/// The control lines that a master sees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seen<L> {
    /// From its client.
    pub access: L,
    pub grant: L,
    pub ack: L,
    pub done: L,
    pub status: Decoded<L>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Control<L> {
    pub state: OneHot<MasterState, L, { MasterState::ALL.len() }>,
    /// Its state waits for the datapath's deadline.
    pub is_timed: L,
}

impl<L: Lanes> Default for Control<L> {
    fn default() -> Self {
        Self { state: OneHot::all_in(Idle), is_timed: L::LOW }
    }
}

impl<L: Lanes> Control<L> {
    #[inline(always)]
    pub fn request(&self) -> L {
        let state = &self.state;
        state[Arbitrate] | state[Address] | state[AddressEnd] | state[Data] | state[DataEnd]
    }

    /// Whether it drives `ad`.
    #[inline(always)]
    pub fn drive(&self, writes: L) -> L {
        self.state[Address] | self.state[Data] & writes
    }

    /// A clock edge. Returns the lanes that took a row, and what their datapaths must do.
    #[inline(always)]
    #[rustfmt::skip]
    pub fn clock(&mut self, bus: &Seen<L>, own: &Flags<L>) -> (L, Actions<L>) {
        let (mut table, mut act) = (self.state.table(), Actions::LOW);
        let Seen { access, grant, ack, done, .. } = *bus;
        let Flags { is_due, is_last, status, .. } = *own;

        act[Begin] =       table.when(Idle,       access & !grant             ).go(Arbitrate);
        act[PutWord] =     table.when(Arbitrate,  grant                       ).go(Address);
                           table.when(Address,    ack                         ).go(AddressEnd);
        let unanswered =   table.when(Address,    is_due                      ).go(Done);
        act[FirstBeat] =   table.when(AddressEnd, !ack                        ).go(Data);
        act[TakeAnswer] =  table.when(Data,       ack                         ).go(DataEnd);
        act[GiveUp] =      table.when(Data,       is_due                      ).go(Done) | unanswered;
        act[NextBeat] =    table.when(DataEnd,    !ack & status.ok & !is_last ).go(Data);
        act[Pause] =       table.when(DataEnd,    !ack & status.retry         ).go(Backoff);
                           table.when(DataEnd,    !ack & status.via_network   ).go(AwaitReply);
                           table.when(DataEnd,    !ack                        ).go(Done);
                           table.when(Backoff,    is_due & !grant             ).go(Arbitrate);
        act[TakeOutcome] = table.when(AwaitReply, done                        ).go(ReplyEnd);
                           table.when(ReplyEnd,   !done                       ).go(Done);
                           table.when(Done,       L::HIGH                     ).go(Idle);

        let moved = table.clock();
        self.is_timed = self.state[Address] | self.state[Data] | self.state[Backoff];
        (moved, act)
    }
}

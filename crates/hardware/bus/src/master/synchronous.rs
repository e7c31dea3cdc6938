//! The master of a synchronous bus: the paper's registers, under another table.

use multiplus_rtl::Lanes;

use super::datapath::Action::*;
use super::datapath::{Actions, Flags};
use super::pins::MasterState::*;
use super::table::{Control, Seen};

impl<L: Lanes> Control<L> {
    /// An `ack` in `DATA` takes the beat that is strobed, and answers the one before it, or else the address.
    #[inline(always)]
    #[rustfmt::skip]
    pub fn clock_synchronous(&mut self, bus: &Seen<L>, own: &Flags<L>) -> (L, Actions<L>) {
        let mut act = Actions::LOW;
        let Seen { access, grant, ack, done, status } = *bus;
        let Flags { is_due, is_last, .. } = *own;
        act[TakeEarlierAnswer] = self.state[Data] & ack;
        act[TakeAnswer] = self.state[DataEnd] & ack;

        let mut table = self.state.table();
        act[Begin] =       table.when(Idle,       access & !grant            ).go(Arbitrate);
        act[PutWord] =     table.when(Arbitrate,  grant                      ).go(Address);
        act[FirstBeat] =   table.when(Address,    L::HIGH                    ).go(Data);
        act[AwaitLast] =   table.when(Data,       ack & status.ok & is_last  ).go(DataEnd);
        act[NextBeat] =    table.when(Data,       ack & status.ok            ).go(Data);
        for data in [Data, DataEnd] {
            act[Pause] =   table.when(data,       ack & status.retry         ).go(Backoff) | act[Pause];
                           table.when(data,       ack & status.via_network   ).go(AwaitReply);
                           table.when(data,       ack                        ).go(Done);
            act[GiveUp] =  table.when(data,       is_due                     ).go(Done) | act[GiveUp];
        }
                           table.when(Backoff,    is_due & !grant            ).go(Arbitrate);
        act[TakeOutcome] = table.when(AwaitReply, done                       ).go(Done);
                           table.when(Done,       L::HIGH                    ).go(Idle);

        let moved = table.clock();
        self.is_timed = self.state[Address] | self.state[Data] | self.state[DataEnd] | self.state[Backoff];
        (moved, act)
    }
}

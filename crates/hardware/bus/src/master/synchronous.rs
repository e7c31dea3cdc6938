//! The master of a synchronous bus: the paper's registers, under another table.

use multiplus_message::Word;
use multiplus_rtl::Cycle;

use super::{Master, MasterInputs, MasterState, take_beat};
use crate::{Status, Timing};

impl Master {
    /// An `ack` in `DATA` takes the beat that is strobed, and answers the one before it, or else the address.
    #[inline(always)]
    pub(super) fn next_synchronous(
        &self,
        now: Cycle,
        access: Option<Word>,
        bus: &MasterInputs,
        burst: &mut [u8],
        timing: &Timing,
    ) -> Self {
        use MasterState::*;
        let word = access.unwrap_or_default();
        match self.state {
            Idle if access.is_some() && !bus.grant => Self { retries: 0, ..self.entering(Arbitrate) },
            Arbitrate if bus.grant => self.addressing(word, now, timing),
            Address => self.awaiting(Data, now, timing).strobing(word, 0, burst),
            Data if bus.ack => {
                if let Some(answered) = self.beat.checked_sub(1) {
                    take_beat(word, answered, bus, burst);
                }
                match bus.status {
                    Status::Ok if word.is_last(self.beat) => self.awaiting(DataEnd, now, timing),
                    Status::Ok => self.awaiting(Data, now, timing).strobing(word, self.beat + 1, burst),
                    status => self.leaving(status, now, timing),
                }
            }
            DataEnd if bus.ack => {
                take_beat(word, self.beat, bus, burst);
                self.leaving(bus.status, now, timing)
            }
            Data | DataEnd if now >= self.deadline => self.ending(Status::BusError),
            Backoff if now >= self.deadline && !bus.grant => self.entering(Arbitrate),
            AwaitReply if bus.done => self.ending(bus.done_status),
            Done => self.entering(Idle),
            _ => *self,
        }
    }
}

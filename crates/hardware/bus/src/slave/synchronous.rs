//! The slave of a synchronous bus: the paper's registers, under another table.

use multiplus_rtl::Cycle;

use super::{Answer, Slave, SlaveInputs, SlaveState, Transfer, WaitStates};

impl Slave {
    #[inline(always)]
    pub(super) fn next_synchronous(
        &self,
        now: Cycle,
        bus: &SlaveInputs,
        wait: WaitStates,
        respond: impl FnOnce(Transfer) -> Answer,
    ) -> Self {
        use SlaveState::*;
        // With one clock no strobe has to fall: in the cycle of its `ack` it is already in the state after.
        let this = if matches!(self.state, AddressAck | DataAck) { self.after_ack() } else { *self };
        match this.state {
            Idle if bus.address_strobe => this.addressed(bus.ad),
            Selected | Stretch if this.is_due(now, bus, wait) => {
                this.answering(if this.state == Stretch { this.ad } else { bus.ad }, respond)
            }
            Selected if bus.data_strobe => match this.waiting(now, wait) {
                // The master goes on to the next beat, so the slave keeps this one.
                next if next.state == Stretch && !this.word.is_read() => Self { ad: bus.ad, ..next },
                next => next,
            },
            Silent if !bus.data_strobe => this.entering(Idle),
            _ => this,
        }
    }
}

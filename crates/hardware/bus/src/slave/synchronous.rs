//! The slave of a synchronous bus: the paper's table, taken twice in a cycle.

use multiplus_rtl::Lanes;

use super::datapath::{Action, Actions, Flags};
use super::pins::SlaveState::*;
use super::table::{Control, Seen};

impl<L: Lanes> Control<L> {
    /// With one clock no strobe has to fall: in the cycle of its `ack` a slave is already in the state after.
    #[inline(always)]
    pub fn clock_synchronous(&mut self, bus: &Seen<L>, own: &Flags<L>) -> (L, Actions<L>) {
        let mut table = self.state.table();
        table.when(AddressAck, L::HIGH).go(Selected);
        let going_on = table.when(DataAck, own.goes_on).go(Selected);
        table.when(DataAck, L::HIGH).go(Idle);
        let acknowledged = table.clock();

        let (moved, mut act) = self.clock(bus, own);
        act[Action::NextBeat] = going_on;
        // The master goes on to the next beat, so a slave that waits keeps this one.
        act[Action::Keep] = act[Action::Wait];
        (acknowledged | moved, act)
    }
}

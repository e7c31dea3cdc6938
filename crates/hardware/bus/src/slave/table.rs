//! The paper's slave: its state machine, in each lane.

use multiplus_rtl::{Lanes, OneHot};

use super::datapath::Action::*;
use super::datapath::{Actions, Flags};
use super::pins::SlaveState::{self, *};

/// The control lines that a slave sees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seen<L> {
    pub address_strobe: L,
    pub data_strobe: L,
    /// It has wait states, and they never end.
    pub is_slow: L,
    pub is_dead: L,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Control<L> {
    pub state: OneHot<SlaveState, L, { SlaveState::ALL.len() }>,
}

impl<L: Lanes> Default for Control<L> {
    fn default() -> Self {
        Self { state: OneHot::all_in(Idle) }
    }
}

impl<L: Lanes> Control<L> {
    #[inline(always)]
    pub fn ack(&self) -> L {
        self.state[AddressAck] | self.state[DataAck]
    }

    /// A clock edge. Returns the lanes that took a row, and what their datapaths must do.
    #[inline(always)]
    #[rustfmt::skip]
    pub fn clock(&mut self, bus: &Seen<L>, own: &Flags<L>) -> (L, Actions<L>) {
        let (mut table, mut act) = (self.state.table(), Actions::LOW);
        let Seen { address_strobe, data_strobe, is_slow, is_dead } = *bus;
        let Flags { is_due, goes_on, .. } = *own;

        act[TakeWord] = table.when(Idle,       address_strobe         ).go(AddressAck);
                        table.when(AddressAck, !address_strobe        ).go(Selected);
        let at_once =   table.when(Selected,   data_strobe & !is_slow ).go(DataAck);
        act[Wait] =     table.when(Selected,   data_strobe & !is_dead ).go(Stretch);
                        table.when(Selected,   data_strobe            ).go(Silent);
        act[Respond] =  table.when(Stretch,    is_due                 ).go(DataAck) | at_once;
        act[NextBeat] = table.when(DataAck,    !data_strobe & goes_on ).go(Selected);
                        table.when(DataAck,    !data_strobe           ).go(Idle);
                        table.when(Silent,     !data_strobe           ).go(Idle);

        (table.clock(), act)
    }
}

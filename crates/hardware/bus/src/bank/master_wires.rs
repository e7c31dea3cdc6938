//! The control signals of all masters at once, for whoever watches many.

use multiplus_rtl::{Lanes, Named};

use super::buses::{Buses, lane_of};
use crate::{Masks, MasterState};

/// One bit of a signal that a master's probe gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they have the names of their signals")]
pub enum MasterWire {
    Access,
    Request,
    Grant,
    AddressStrobe,
    DataStrobe,
    Ack,
    Done,
    DoneAck,
    Drive,
    State(u8),
}

impl MasterWire {
    /// The wires of a signal, from its lowest bit, if it is in lanes.
    pub fn of(signal: &str) -> Option<&'static [Self]> {
        Some(match signal {
            "access" => &[Self::Access],
            "request" => &[Self::Request],
            "grant" => &[Self::Grant],
            "address_strobe" => &[Self::AddressStrobe],
            "data_strobe" => &[Self::DataStrobe],
            "ack" => &[Self::Ack],
            "done" => &[Self::Done],
            "done_ack" => &[Self::DoneAck],
            "drive" => &[Self::Drive],
            "state" => &[Self::State(0), Self::State(1), Self::State(2), Self::State(3)],
            _ => return None,
        })
    }

    /// The group and the lane of a master.
    pub fn lane(bus: usize, module: usize) -> (usize, usize) {
        lane_of(bus, module)
    }
}

impl Buses {
    /// A wire of every master in a group.
    #[inline]
    pub fn master_wire(&self, group: usize, wire: MasterWire) -> Masks {
        let group = &self.groups[group];
        let (wires, seen) = (&group.backplanes.wires, &group.backplanes.seen);
        match wire {
            MasterWire::Access => group.access,
            MasterWire::Request => wires.request,
            MasterWire::Grant => seen.grant,
            MasterWire::AddressStrobe => wires.address_strobe,
            MasterWire::DataStrobe => wires.data_strobe,
            MasterWire::Ack => seen.ack,
            MasterWire::Done => seen.done,
            MasterWire::DoneAck => wires.done_ack,
            MasterWire::Drive => wires.master_drive,
            MasterWire::State(bit) => {
                (MasterState::ALL.into_iter().filter(|state| state.code() >> bit & 1 == 1))
                    .fold(Masks::LOW, |lanes, state| lanes | group.masters.state[state])
            }
        }
    }
}

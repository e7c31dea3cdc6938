//! Lines that are held at a level, whatever their drivers give.

use multiplus_rtl::bit;

use crate::{MODULES, Modules, Status, Wires};

/// A control line that has a wire for each master, or for each slave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they have the names of `Wires`")]
pub enum Line {
    Request,
    Grant,
    AddressStrobe,
    DataStrobe,
    DoneAck,
    MasterDrive,
    Selected,
    Ack,
    SlaveDrive,
    Done,
}

/// What is held on a bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    /// Some wires of a line: a mask of them, and their levels.
    Wires(Line, u16, u16),
    /// The OR of a line's wires.
    Shared(Line, bool),
    /// What a master gives `ad`.
    MasterAd(usize, u64),
    /// What a slave gives it.
    SlaveAd(usize, u64),
    /// The status with which a slave acknowledges.
    SlaveStatus(usize, Status),
    /// The OR of all that is given to `ad`.
    Ad(u64),
    /// The status lines.
    Status(Status),
}

impl Line {
    pub(crate) fn change(self, wires: &mut Wires, change: impl FnOnce(u16) -> u16) {
        let line = match self {
            Self::Request => &mut wires.request,
            Self::Grant => &mut wires.grant,
            Self::AddressStrobe => &mut wires.address_strobe,
            Self::DataStrobe => &mut wires.data_strobe,
            Self::DoneAck => &mut wires.done_ack,
            Self::MasterDrive => &mut wires.master_drive,
            Self::Selected => &mut wires.selected,
            Self::Ack => &mut wires.ack,
            Self::SlaveDrive => &mut wires.slave_drive,
            Self::Done => {
                let (lines, done) = (wires.completions, change(wires.completions.done()));
                let outcome = |module| bit(done, module).then(|| lines.status(module));
                return (0..MODULES).for_each(|module| wires.completions.set(module, outcome(module)));
            }
        };
        *line = change(*line);
    }

    /// The wire that carries a shared line which is held high: that of the module whose turn it is, if any.
    pub(crate) fn carrier(self, wires: &Wires) -> u16 {
        let owners = if self == Self::Ack { wires.selected } else { wires.grant };
        (owners | 1 << (MODULES - 1)).lowest()
    }
}

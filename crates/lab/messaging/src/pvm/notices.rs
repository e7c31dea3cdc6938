//! What tasks put in each other's queues.

use crate::access::{decode, encode};

pub(super) const NOTICE_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notice {
    /// A message that stays in its sender's memory.
    Shared { tag: u32, size: u32, block: u32 },
    /// A message that has been copied into its receiver's memory.
    Copied { tag: u32, size: u32 },
    /// The receiver of a shared message has done with it.
    Release { block: u32 },
    /// Run a task, and start those that follow it, up to `end`.
    Start { parent: u32, end: u32 },
    /// The sender's task has ended, and so have all that it started.
    Ended,
    /// Every task has ended.
    ShutDown,
    /// The group in this slot of the table has all its members.
    GroupFull { slot: u32 },
    /// A round of that group's barrier.
    Arrived { slot: u32, round: u32 },
}

impl Notice {
    pub fn to_bytes(self) -> [u8; NOTICE_BYTES] {
        encode(match self {
            Self::Shared { tag, size, block } => [1, tag, size, block],
            Self::Copied { tag, size } => [2, tag, size, 0],
            Self::Release { block } => [3, block, 0, 0],
            Self::Start { parent, end } => [4, parent, end, 0],
            Self::Ended => [5, 0, 0, 0],
            Self::ShutDown => [6, 0, 0, 0],
            Self::GroupFull { slot } => [7, slot, 0, 0],
            Self::Arrived { slot, round } => [8, slot, round, 0],
        })
    }

    pub fn from_bytes(bytes: &[u8; NOTICE_BYTES]) -> Option<Self> {
        Some(match decode(bytes) {
            [1, tag, size, block] => Self::Shared { tag, size, block },
            [2, tag, size, 0] => Self::Copied { tag, size },
            [3, block, 0, 0] => Self::Release { block },
            [4, parent, end, 0] => Self::Start { parent, end },
            [5, 0, 0, 0] => Self::Ended,
            [6, 0, 0, 0] => Self::ShutDown,
            [7, slot, 0, 0] => Self::GroupFull { slot },
            [8, slot, round, 0] => Self::Arrived { slot, round },
            _ => return None,
        })
    }
}

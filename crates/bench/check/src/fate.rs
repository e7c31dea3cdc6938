//! What becomes of a message.

use std::fmt;

/// What became of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Fate {
    /// It arrived as it was sent, but for any size packet that was outvoted.
    Ok,
    /// It arrived at its destination, with bad parity.
    Damaged,
    /// It arrived at another port.
    Misrouted,
    /// It arrived changed, and parity did not show it.
    Corrupted,
    /// It never arrived whole; on a machine, not before its master's time-out.
    Lost,
    /// It was on its way when the run ended for another reason.
    UnderWay,
    /// Its source had not turned to it when the run ended.
    Unsent,
}

impl Fate {
    /// Its name in logs.
    pub fn name(self) -> &'static str {
        ["ok", "damaged", "misrouted", "corrupted", "lost", "under-way", "unsent"][self as usize]
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

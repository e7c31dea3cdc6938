//! Wires that do not carry what their driver puts on them.

use multiplus_message::Packet;

use crate::LinkState;

/// What happens to a link between its two ends. The default is a sound link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Disturbance {
    /// The data and parity wires that are inverted.
    pub flips: Packet,
    /// The level that the receiver sees on `valid`, whatever the sender drives.
    pub valid: Option<bool>,
    /// The level that the sender sees on `ready`, whatever the receiver drives.
    pub ready: Option<bool>,
}

impl Disturbance {
    /// What each wire's reader sees, when the drivers give `driven`.
    pub(crate) fn apply(self, driven: LinkState) -> LinkState {
        LinkState {
            valid: self.valid.unwrap_or(driven.valid),
            packet: driven.packet.flipped(self.flips),
            ready: self.ready.unwrap_or(driven.ready),
        }
    }
}

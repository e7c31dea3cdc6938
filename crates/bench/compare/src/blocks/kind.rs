//! The blocks that have rules of their own, and their wires as a row of levels.

use multiplus_bus::{ArbiterInputs, ArbiterOutputs};
use multiplus_interface::Config;
use multiplus_message::Packet;
use multiplus_rtl::Wires;
use multiplus_switch::{SwitchInputs, SwitchOutputs};

/// A block that can be judged by its pins, with its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    /// A switch.
    Switch {
        /// The data bits of a packet.
        width: u32,
        /// The depth of the FIFOs of the paper's switch that it is compared with.
        depth: usize,
    },
    /// A bus's arbiter.
    Arbiter,
    /// A network interface.
    Interface(Config),
}

impl BlockKind {
    /// As `--block` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Switch { .. } => "switch",
            Self::Arbiter => "arbiter",
            Self::Interface(_) => "interface",
        }
    }

    /// The data bits of its packets.
    pub fn packet_width(self) -> u32 {
        if let Self::Switch { width, .. } = self { width } else { 8 }
    }
}

/// A block's inputs or outputs, among the *levels* of all its pins. Those are in the order of
/// [`Pinout::pins`](crate::Pinout::pins), and a packet in them has `width` data bits.
pub trait Levels: Wires {
    /// Reads them. Lines that mean nothing in this cycle read as zero.
    fn read(levels: &[u64], width: u32) -> Self;

    /// Writes them, and leaves the other direction's pins alone.
    fn write(&self, levels: &mut [u64], width: u32);
}

/// The pins of each of a switch's ports: `valid`, `data` and `ready` of the input, and then of the output.
const PORT: usize = 6;

fn packet(link: &[u64], width: u32) -> Packet {
    Packet::from_wires((link[0] * link[1]) as u16, width)
}

impl Levels for SwitchInputs {
    #[inline]
    fn read(levels: &[u64], width: u32) -> Self {
        Self {
            in_valid: [0, PORT].map(|port| levels[port] != 0),
            in_data: [0, PORT].map(|port| packet(&levels[port..], width)),
            out_ready: [0, PORT].map(|port| levels[port + 5] != 0),
        }
    }

    #[inline]
    fn write(&self, levels: &mut [u64], width: u32) {
        for (port, pins) in levels.chunks_mut(PORT).enumerate() {
            (pins[0], pins[1]) = (self.in_valid[port].into(), self.in_data[port].wires(width).into());
            pins[5] = self.out_ready[port].into();
        }
    }
}

impl Levels for SwitchOutputs {
    #[inline]
    fn read(levels: &[u64], width: u32) -> Self {
        Self {
            in_ready: [0, PORT].map(|port| levels[port + 2] != 0),
            out_valid: [0, PORT].map(|port| levels[port + 3] != 0),
            out_data: [0, PORT].map(|port| packet(&levels[port + 3..], width)),
        }
    }

    fn write(&self, levels: &mut [u64], width: u32) {
        for (port, pins) in levels.chunks_mut(PORT).enumerate() {
            (pins[2], pins[3]) = (self.in_ready[port].into(), self.out_valid[port].into());
            pins[4] = self.out_data[port].wires(width).into();
        }
    }
}

impl Levels for ArbiterInputs {
    fn read(levels: &[u64], _: u32) -> Self {
        Self { request: levels[0] as u16 }
    }

    fn write(&self, levels: &mut [u64], _: u32) {
        levels[0] = self.request.into();
    }
}

impl Levels for ArbiterOutputs {
    fn read(levels: &[u64], _: u32) -> Self {
        Self { grant: levels[1] as u16 }
    }

    fn write(&self, levels: &mut [u64], _: u32) {
        levels[1] = self.grant.into();
    }
}

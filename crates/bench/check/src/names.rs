//! What monitors call the blocks and messages of a network.

use std::fmt::Display;

use multiplus_machine::{BusId, Side};
use multiplus_message::Packet;
use multiplus_route::{Cube, Link, SwitchId};

/// Names the blocks of one network as a waveform does.
#[derive(Clone, Copy, Debug)]
pub struct Names {
    /// The network's shape.
    pub cube: Cube,
    /// Which of a machine's networks, and how many clusters are on it; none for a bare fabric.
    pub machine: Option<(Side, usize)>,
}

impl Names {
    /// The network's own scope.
    pub fn network(self) -> String {
        self.machine.map_or_else(|| "fabric".into(), |(side, _)| side.network_path())
    }

    /// Which network it is. A bare fabric counts as the data network.
    pub fn side(self) -> Side {
        self.machine.map_or(Side::Data, |(side, _)| side)
    }

    /// A switch.
    pub fn switch(self, switch: SwitchId) -> String {
        format!("{}.{switch}", self.network())
    }

    /// The interface on `port`, or else the switch beside the port's source or sink.
    fn end(self, port: usize, stage: usize) -> String {
        match self.machine {
            Some((side, clusters)) if port < clusters => BusId { cluster: port, side }.interface_path(),
            _ => self.switch(SwitchId::on_line(stage, port).0),
        }
    }

    /// The block that drives a link.
    pub fn sender(self, link: Link) -> String {
        link.sender().map_or_else(|| self.end(link.line, 0), |(switch, _)| self.switch(switch))
    }

    /// The block that a link enters.
    pub fn receiver(self, link: Link) -> String {
        let last = self.cube.stages() - 1;
        if link.level > last { self.end(link.line, last) } else { self.switch(link.receiver().0) }
    }

    /// A packet's wires, in hex.
    pub fn packet(self, packet: Packet) -> impl Display {
        struct Wires(u16);
        impl Display for Wires {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(formatter, "{:#05x}", self.0)
            }
        }
        Wires(packet.wires(self.cube.packet_width()))
    }
}

/// A message, by its source and the number of those that the source sent before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MessageId {
    /// Its port.
    pub source: u16,
    /// How many that port had sent.
    pub serial: u32,
}

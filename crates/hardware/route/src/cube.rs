//! The shape of an inverted n-cube.

use std::fmt;

use multiplus_message::Packet;
use multiplus_rtl::Bits;

use crate::shift_route;

/// The largest network: 15 stages, whose route packet and parity fill 16 wires.
pub const MAX_PORTS: usize = 1 << 15;

/// A link. Level 0 comes from the sources, and level `s + 1` from the outputs of stage `s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    /// How many stages lie before it.
    pub level: usize,
    /// Its label, from 0 to `ports - 1`.
    pub line: usize,
}

impl Link {
    /// The switch that it enters, and the input. The last level enters none.
    #[inline]
    pub fn receiver(self) -> (SwitchId, usize) {
        SwitchId::on_line(self.level, self.line)
    }

    /// The switch that drives it, and the output. A source drives level 0.
    #[inline]
    pub fn sender(self) -> Option<(SwitchId, usize)> {
        self.level.checked_sub(1).map(|stage| SwitchId::on_line(stage, self.line))
    }
}

impl fmt::Display for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "level {} line {}", self.level, self.line)
    }
}

/// A switch. It joins the two lines whose labels differ in bit `stage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SwitchId {
    /// Its stage; 0 is first.
    pub stage: usize,
    /// The label of its lines, without bit `stage`.
    pub index: usize,
}

impl SwitchId {
    /// The switch of `stage` that `line` passes through, and the line's port number on it.
    #[inline]
    pub fn on_line(stage: usize, line: usize) -> (Self, usize) {
        let index = line >> (stage + 1) << stage | line & ((1 << stage) - 1);
        (Self { stage, index }, line >> stage & 1)
    }

    /// The label of the line on `port`.
    #[inline]
    pub fn line(self, port: usize) -> usize {
        let Self { stage, index } = self;
        index >> stage << (stage + 1) | port << stage | index & ((1 << stage) - 1)
    }

    /// The link into `port`.
    #[inline]
    pub fn input(self, port: usize) -> Link {
        Link { level: self.stage, line: self.line(port) }
    }

    /// The link out of `port`.
    #[inline]
    pub fn output(self, port: usize) -> Link {
        Link { level: self.stage + 1, line: self.line(port) }
    }
}

/// Its place in a waveform's hierarchy.
impl fmt::Display for SwitchId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "stage_{}.switch_{}", self.stage, self.index)
    }
}

/// A message's way through one switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    /// The switch.
    pub switch: SwitchId,
    /// The port by which it enters.
    pub input: usize,
    /// The port by which it leaves.
    pub output: usize,
}

/// An inverted n-cube of some size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cube {
    stages: usize,
}

impl Cube {
    /// The network of `ports`, if that is a power of two from 2 to [`MAX_PORTS`].
    pub fn new(ports: usize) -> Option<Self> {
        let exists = ports.is_power_of_two() && (2..=MAX_PORTS).contains(&ports);
        exists.then(|| Self { stages: ports.ilog2() as usize })
    }

    /// Stages of switches.
    #[inline]
    pub fn stages(self) -> usize {
        self.stages
    }

    /// Sources, and as many sinks.
    #[inline]
    pub fn ports(self) -> usize {
        1 << self.stages
    }

    /// Switches in all.
    #[inline]
    pub fn switches(self) -> usize {
        self.stages * self.ports() / 2
    }

    /// A switch's place among [`Cube::switches`], stage by stage.
    #[inline]
    pub fn switch_number(self, switch: SwitchId) -> usize {
        switch.stage * self.ports() / 2 + switch.index
    }

    /// The switch with that number.
    #[inline]
    pub fn switch(self, number: usize) -> SwitchId {
        SwitchId { stage: number >> (self.stages - 1), index: number & (self.ports() / 2 - 1) }
    }

    /// Links in all.
    pub fn links(self) -> usize {
        (self.stages + 1) * self.ports()
    }

    /// A link's place among [`Cube::links`].
    #[inline]
    pub fn link_number(self, link: Link) -> usize {
        link.level * self.ports() + link.line
    }

    /// The link into the sink of `port`.
    #[inline]
    pub fn exit(self, port: usize) -> Link {
        Link { level: self.stages, line: port }
    }

    /// Data bits in a packet: 8, or as many as there are stages.
    #[inline]
    pub fn packet_width(self) -> u32 {
        self.stages.max(8) as u32
    }

    /// The only path from port `from` to port `to`.
    pub fn path(self, from: usize, to: usize) -> impl Iterator<Item = Hop> {
        (0..self.stages).map(move |stage| {
            let routed = (1 << stage) - 1;
            let (switch, input) = SwitchId::on_line(stage, from & !routed | to & routed);
            Hop { switch, input, output: to >> stage & 1 }
        })
    }

    /// A route packet after a switch that it entered by `input`.
    pub fn shifted(self, route: Packet, input: usize) -> Packet {
        let wires = Bits::<bool, 16>::splat(route.raw().into());
        let shifted = shift_route(&wires, input == 1, self.packet_width() as usize);
        Packet::from_raw(shifted.lane(0) as u16)
    }

    /// The source and the destination of the message whose `route` packet is on a `link`. Each stage
    /// trades a bit of the line's label for one of the packet, so between them they have both.
    pub fn ends(self, Link { level, line }: Link, route: Packet) -> [usize; 2] {
        let (route, routed) = (usize::from(route.data()), (1 << level) - 1);
        let from = line & !routed | route >> (self.packet_width() as usize - level);
        [from, (line & routed | route << level) % self.ports()]
    }

    /// The source that a route packet holds once it has crossed every stage.
    #[inline]
    pub fn source_of(self, route: Packet) -> usize {
        usize::from(route.data()) >> (self.packet_width() as usize - self.stages)
    }
}

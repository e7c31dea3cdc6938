//! The parameters of a system of crossbars, and the names of its parts.

use std::fmt;

use multiplus_message::HEADER_PACKETS;

/// The channels between a member and its crossbar.
pub const PATHS: usize = 3;
/// The most members of one crossbar.
pub const MAX_RADIX: usize = 64;
/// The most levels of crossbars.
pub const MAX_LEVELS: usize = 3;
/// The most nodes: as many as a packet can name.
pub const MAX_NODES: usize = 1 << 15;

/// A node, or a crossbar with its manager, which is a member of the crossbar above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Member {
    /// 0 for a node, and from 1 for a crossbar.
    pub level: usize,
    /// Its place in its level.
    pub index: usize,
}

impl Member {
    /// The node with this number.
    #[inline]
    pub fn node(index: usize) -> Self {
        Self { level: 0, index }
    }
}

/// Its place in a waveform's hierarchy.
impl fmt::Display for Member {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            0 => write!(formatter, "node_{}", self.index),
            level => write!(formatter, "level_{level}.crossbar_{}", self.index),
        }
    }
}

/// One of the paths between a member and the crossbar above it. It carries one circuit, either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Channel {
    /// Its lower end.
    pub member: Member,
    /// Which of the [`PATHS`].
    pub path: usize,
}

impl fmt::Display for Channel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "path {} of {}", self.path, self.member)
    }
}

/// The parameters of a system of crossbars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    node_bits: usize,
    radix_bits: usize,
    request_cycles: u8,
}

impl Config {
    /// `nodes` on crossbars of up to `radix` members, in as few levels as they need. Both are powers
    /// of two from 2, within [`MAX_NODES`], [`MAX_RADIX`] and [`MAX_LEVELS`].
    pub fn new(nodes: usize, radix: usize) -> Option<Self> {
        let bits = |count: usize, most: usize| {
            (count.is_power_of_two() && (2..=most).contains(&count)).then(|| count.ilog2() as usize)
        };
        let (node_bits, radix_bits) = (bits(nodes, MAX_NODES)?, bits(radix, MAX_RADIX)?);
        let config = Self { node_bits, radix_bits, request_cycles: HEADER_PACKETS as u8 };
        (config.levels() <= MAX_LEVELS).then_some(config)
    }

    /// The same, with requests that take a bus for `cycles`, or for 1 if that is 0.
    pub fn with_request_cycles(self, cycles: u8) -> Self {
        Self { request_cycles: cycles.max(1), ..self }
    }

    /// How long a request takes a bus. By default, as long as a header takes a channel.
    pub fn request_cycles(self) -> u8 {
        self.request_cycles
    }

    /// Nodes in all.
    #[inline]
    pub fn nodes(self) -> usize {
        1 << self.node_bits
    }

    /// Levels of crossbars.
    #[inline]
    pub fn levels(self) -> usize {
        self.node_bits.div_ceil(self.radix_bits)
    }

    /// Crossbars in all.
    pub fn crossbars(self) -> usize {
        self.number(Member { level: self.levels(), index: 0 }) + 1 - self.nodes()
    }

    /// The members of each crossbar of `level`, from 1. The top one may have fewer than the others.
    #[inline]
    pub fn radix(self, level: usize) -> usize {
        self.span(level) / self.span(level - 1)
    }

    /// The nodes below each member of `level`.
    #[inline]
    pub fn span(self, level: usize) -> usize {
        1 << (level * self.radix_bits).min(self.node_bits)
    }

    /// The member of `level` that `node` is in.
    #[inline]
    pub fn above(self, node: usize, level: usize) -> Member {
        Member { level, index: node >> (level * self.radix_bits) }
    }

    /// The highest level that a circuit between two nodes reaches.
    pub fn level_between(self, from: usize, to: usize) -> usize {
        1 + (from ^ to).checked_ilog2().unwrap_or(0) as usize / self.radix_bits
    }

    /// The crossbar that a member belongs to, and its place there.
    #[inline]
    pub fn parent(self, Member { level, index }: Member) -> (Member, usize) {
        (Member { level: level + 1, index: index >> self.radix_bits }, index & ((1 << self.radix_bits) - 1))
    }

    /// The member at `place` of a crossbar.
    #[inline]
    pub(crate) fn child(self, Member { level, index }: Member, place: usize) -> Member {
        Member { level: level - 1, index: index << self.radix_bits | place }
    }

    /// A member's place among all: first the nodes, and then the crossbars, level by level.
    #[inline]
    pub fn number(self, member: Member) -> usize {
        (0..member.level).map(|level| self.nodes() >> (level * self.radix_bits)).sum::<usize>() + member.index
    }

    /// The member with this [`number`](Self::number).
    #[inline]
    pub(crate) fn member(self, number: usize) -> Member {
        let mut member = Member::node(number);
        while member.level < self.levels() && member.index >= self.nodes() / self.span(member.level) {
            member.index -= self.nodes() / self.span(member.level);
            member.level += 1;
        }
        member
    }

    /// Data bits in a packet: 8, or as many as a node's number has.
    pub fn packet_width(self) -> u32 {
        self.node_bits.max(8) as u32
    }
}

//! Names for the parts of a machine.

use std::cmp::Ordering;
use std::fmt;

use multiplus_bus::{DMA_MODULE, MEMBERS};
use multiplus_message::NODES_PER_CLUSTER;
use multiplus_route::SwitchId;

/// One of a cluster's two buses, or the network that belongs to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// Reads and writes.
    #[default]
    Data,
    /// Fetches and DMA.
    Instruction,
}

impl Side {
    /// Both, in the order of their indices.
    pub const BOTH: [Self; 2] = [Self::Data, Self::Instruction];

    /// That of a bus, as they are numbered in pairs.
    #[inline(always)]
    fn of_number(number: usize) -> Self {
        if number.is_multiple_of(2) { Self::Data } else { Self::Instruction }
    }

    /// `data` or `instruction`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::Instruction => "instruction",
        }
    }

    /// The place of its network in a waveform's hierarchy.
    pub fn network_path(self) -> String {
        format!("{}_network", self.name())
    }
}

/// A bus, or the network interface on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BusId {
    /// Its cluster, which is also its port on the network.
    pub cluster: usize,
    /// Which of the two.
    pub side: Side,
}

impl BusId {
    /// A cluster's data bus and instruction bus.
    #[inline]
    pub fn of(cluster: usize) -> [Self; 2] {
        [Self { cluster, side: Side::Data }, Self { cluster, side: Side::Instruction }]
    }

    /// Its number among the machine's buses.
    #[inline]
    pub fn index(self) -> usize {
        2 * self.cluster + self.side as usize
    }

    /// The bus with that number.
    #[inline]
    pub fn from_index(index: usize) -> Self {
        Self { cluster: index / 2, side: Side::of_number(index) }
    }

    /// The bus's place in a waveform's hierarchy.
    pub fn path(self) -> String {
        format!("cluster_{}.{}_bus", self.cluster, self.side.name())
    }

    /// The interface's place in a waveform's hierarchy.
    pub fn interface_path(self) -> String {
        format!("cluster_{}.{}_interface", self.cluster, self.side.name())
    }
}

/// A place that another block can take. It displays as its scope in a waveform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// The arbiter of a bus.
    Arbiter(BusId),
    /// The memory of a node.
    Memory(usize),
    /// The network interface of a bus.
    Interface(BusId),
    /// A switch of a network.
    Switch(Side, SwitchId),
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Arbiter(bus) => write!(formatter, "{}.arbiter", bus.path()),
            Self::Memory(node) => write!(formatter, "{}.memory", MasterId::node(node).path()),
            Self::Interface(bus) => formatter.write_str(&bus.interface_path()),
            Self::Switch(side, switch) => write!(formatter, "{}.{switch}", side.network_path()),
        }
    }
}

/// A node, an I/O processor, or a DMA controller. Nodes sort first, by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MasterId {
    cluster: usize,
    module: usize,
}

impl MasterId {
    /// A node, by its number in the machine.
    pub fn node(node: usize) -> Self {
        Self { cluster: node / NODES_PER_CLUSTER, module: node % NODES_PER_CLUSTER }
    }

    /// I/O processor 0 or 1 of a cluster.
    pub fn io(cluster: usize, io: usize) -> Self {
        Self { cluster, module: NODES_PER_CLUSTER + io }
    }

    /// The master with a module id in a cluster.
    #[inline]
    pub fn new(cluster: usize, module: usize) -> Self {
        Self { cluster, module }
    }

    /// Its cluster.
    #[inline]
    pub fn cluster(self) -> usize {
        self.cluster
    }

    /// Its module id on the buses.
    #[inline]
    pub fn module(self) -> usize {
        self.module
    }

    /// Its number, if it is a node.
    #[inline]
    pub fn as_node(self) -> Option<usize> {
        (self.module < NODES_PER_CLUSTER).then_some(self.cluster * NODES_PER_CLUSTER + self.module)
    }

    /// Its number among the machine's nodes and I/O processors, ten to a cluster.
    #[inline]
    pub fn index(self) -> usize {
        self.cluster * MEMBERS + self.module
    }

    /// The node or I/O processor with that number.
    #[inline]
    pub fn from_index(index: usize) -> Self {
        Self { cluster: index / MEMBERS, module: index % MEMBERS }
    }

    /// Its place in a waveform's hierarchy.
    pub fn path(self) -> String {
        let cluster = self.cluster;
        match self.as_node() {
            Some(node) => format!("cluster_{cluster}.node_{node}"),
            None if self.module >= DMA_MODULE => format!("cluster_{cluster}.dma"),
            None => format!("cluster_{cluster}.io_{}", self.module - NODES_PER_CLUSTER),
        }
    }
}

impl Ord for MasterId {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |id: &Self| (id.as_node().is_none(), id.cluster, id.module);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for MasterId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A node's number, `io3.1`, or `dma3`; the further channels of that controller are `dma3.1` and so on.
impl fmt::Display for MasterId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_node() {
            Some(node) => write!(formatter, "{node}"),
            None if self.module == DMA_MODULE => write!(formatter, "dma{}", self.cluster),
            None if self.module > DMA_MODULE => {
                write!(formatter, "dma{}.{}", self.cluster, self.module - DMA_MODULE)
            }
            None => write!(formatter, "io{}.{}", self.cluster, self.module - NODES_PER_CLUSTER),
        }
    }
}

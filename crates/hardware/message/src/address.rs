//! The machine's 36-bit address space.

use std::fmt;

/// Clusters in the full machine.
pub const MAX_CLUSTERS: usize = 128;
/// Positions for nodes in a cluster.
pub const NODES_PER_CLUSTER: usize = 8;
/// The memory of one node: 64 MiB.
pub const NODE_BYTES: u32 = 1 << 26;

/// Cluster in bits 35:29, position in the cluster in 28:26, offset in 25:0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(u64);

impl Address {
    /// A byte of a node's memory.
    ///
    /// # Panics
    /// If `node` is 1024 or more, or `offset` lies beyond 64 MiB.
    #[inline]
    pub fn new(node: usize, offset: u32) -> Self {
        assert!(node < MAX_CLUSTERS * NODES_PER_CLUSTER, "node {node} is not from 0 to 1023");
        assert!(offset < NODE_BYTES, "offset {offset:#x} lies beyond a node's 64 MiB");
        Self((node as u64) << 26 | u64::from(offset))
    }

    /// The address in the low 36 of `bits`.
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits & ((1 << 36) - 1))
    }

    /// All 36 bits.
    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The node's number in the machine.
    #[inline]
    pub fn node(self) -> usize {
        (self.0 >> 26) as usize
    }

    /// The node's cluster.
    #[inline]
    pub fn cluster(self) -> usize {
        self.node() / NODES_PER_CLUSTER
    }

    /// The node's position in its cluster.
    #[inline]
    pub fn position(self) -> usize {
        self.node() % NODES_PER_CLUSTER
    }

    /// The place in the node's memory.
    #[inline]
    pub fn offset(self) -> u32 {
        self.0 as u32 % NODE_BYTES
    }

    /// The address `bytes` further on.
    #[inline]
    pub fn plus(self, bytes: usize) -> Self {
        Self::from_bits(self.0 + bytes as u64)
    }

    /// The address rounded down to a multiple of `bytes`, which is a power of two.
    #[inline]
    pub fn aligned(self, bytes: usize) -> Self {
        Self(self.0 & !(bytes as u64 - 1))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#x}", self.0)
    }
}

//! The DMA controller's registers, as software sees them in control space.

use multiplus_bus::Status;
use multiplus_message::{Address, NODE_BYTES, NODES_PER_CLUSTER, Word};
use multiplus_rtl::Named;

/// A transfer for the DMA controller. Each field is a big-endian 64-bit word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Descriptor {
    /// The address of the first byte to read, in the controller's own cluster.
    pub source: u64,
    /// The address of the first byte to write.
    pub destination: u64,
    /// How many bytes to move.
    pub length: u64,
}

impl Descriptor {
    /// The size of the burst that sets a descriptor. Its fourth word is ignored.
    pub const BYTES: usize = 32;

    /// The write with which a member of `cluster` sets its descriptor, and so starts it.
    pub fn word(cluster: usize) -> Word {
        Word::write(Address::new(cluster * NODES_PER_CLUSTER, 0), Self::BYTES).in_control_space()
    }

    /// The data of that write.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let words = [self.source, self.destination, self.length, 0].map(u64::to_be_bytes);
        std::array::from_fn(|index| words[index / 8][index % 8])
    }

    /// The descriptor that such data set.
    pub fn from_bytes(bytes: &[u8; Self::BYTES]) -> Self {
        let word = |index: usize| u64::from_be_bytes(bytes.as_chunks().0[index]);
        Self { source: word(0), destination: word(1), length: word(2) }
    }

    /// Whether the controller of `cluster` can move it: the source is local, and the two
    /// ranges stay within their nodes and apart.
    pub(crate) fn is_possible(self, cluster: usize) -> bool {
        let within_node = |first: u64| {
            let address = Address::from_bits(first);
            address.bits() == first && self.length <= u64::from(NODE_BYTES - address.offset())
        };
        within_node(self.source)
            && within_node(self.destination)
            && Address::from_bits(self.source).cluster() == cluster
            && self.source.abs_diff(self.destination) >= self.length
    }
}

/// A member's DMA status register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DmaStatus {
    /// Its descriptor waits or is being moved.
    Busy,
    /// The outcome of its last descriptor; `Ok` at reset.
    Ended(Status),
}

impl DmaStatus {
    const BUSY: u64 = 0x80;

    /// The read with which a member of `cluster` gets its status.
    pub fn word(cluster: usize) -> Word {
        Word::read(Address::new(cluster * NODES_PER_CLUSTER, Descriptor::BYTES as u32), 8).in_control_space()
    }

    /// The register's value: `0x80` when busy, else the code of a [`Status`].
    pub fn bits(self) -> u64 {
        match self {
            Self::Busy => Self::BUSY,
            Self::Ended(status) => status.code().into(),
        }
    }

    /// The status that a value of the register stands for.
    pub fn from_bits(bits: u64) -> Self {
        Status::ALL.get(bits as usize).map_or(Self::Busy, |&status| Self::Ended(status))
    }
}

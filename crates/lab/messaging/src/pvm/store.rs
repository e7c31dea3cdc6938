//! The messages in a task's own memory, and the one that it is packing.
//!
//! A block is a header, and data from 128 bytes on. The header has a word with the reference count,
//! which only a message's first block uses; and a word with the next fragment and this one's size.
//! Only the owner changes a count, so it needs no lock.

use multiplus_message::Address;
use multiplus_program::{Failure, Node};

use super::layout::HEAP;
use super::{Config, Design};
use crate::access::{BURST, copy, padded, read_array, write};
use crate::heap::Heap;

pub(super) const DATA: u32 = BURST;
const LINK: u32 = 8;
const GROWTH: u32 = 256;
const FULL: &str = "the messages that a task has packed and others have not freed exceed 27 MiB";

#[derive(Clone, Copy, Debug)]
pub(super) struct Draft {
    pub block: u32,
    pub size: u32,
    /// The bytes that a single buffer has room for.
    capacity: u32,
    /// The last block of a list.
    last: u32,
}

#[derive(Debug)]
pub(super) struct Store {
    node: Node,
    config: Config,
    heap: Heap,
    draft: Option<Draft>,
}

/// The next block of a list, or zero, and the size of the fragment in the block at `address`.
pub(super) async fn read_link(node: &Node, block: Address) -> Result<(u32, u32), Failure> {
    let link = u64::from_be_bytes(read_array(node, block.plus(LINK as usize)).await?);
    Ok(((link >> 32) as u32, link as u32))
}

impl Store {
    pub fn new(node: &Node, config: Config) -> Self {
        Self { node: node.clone(), config, heap: Heap::new(HEAP), draft: None }
    }

    pub fn is_empty(&self) -> bool {
        self.heap.is_empty()
    }

    /// Begins an empty message. A buffer that nobody shares is used again.
    pub async fn begin(&mut self) -> Result<(), Failure> {
        match &mut self.draft {
            Some(draft) if self.config.design == Design::Copied => draft.size = 0,
            _ => self.drop_draft().await?,
        }
        Ok(())
    }

    pub async fn drop_draft(&mut self) -> Result<(), Failure> {
        let Some(draft) = self.draft.take() else { return Ok(()) };
        self.release(draft.block).await
    }

    /// The message as packed so far.
    pub async fn draft(&mut self) -> Result<Draft, Failure> {
        match self.draft {
            Some(draft) => Ok(draft),
            None => self.pack(&[]).await,
        }
    }

    /// It only appends, so those who share the message so far see no change.
    pub async fn pack(&mut self, bytes: &[u8]) -> Result<Draft, Failure> {
        let size = u32::try_from(bytes.len()).ok().filter(|&size| size < HEAP.end).ok_or(FULL)?;
        let (mut draft, offset) = match self.config.design {
            Design::Fragments => self.add_fragment(size).await?,
            Design::Copied | Design::Shared => self.make_room(size).await?,
        };
        write(&self.node, self.node.own(offset), bytes).await?;
        draft.size += size;
        Ok(*self.draft.insert(draft))
    }

    /// Returns the draft, and where its new bytes go.
    async fn add_fragment(&mut self, size: u32) -> Result<(Draft, u32), Failure> {
        let block = self.allocate(size).await?;
        let Some(draft) = self.draft else {
            return Ok((Draft { block, size: 0, capacity: 0, last: block }, block + DATA));
        };
        write(&self.node, self.node.own(draft.last + LINK), &block.to_be_bytes()).await?;
        Ok((Draft { last: block, ..draft }, block + DATA))
    }

    /// Returns the draft, and where its new bytes go.
    async fn make_room(&mut self, more: u32) -> Result<(Draft, u32), Failure> {
        let size = self.draft.map_or(0, |draft| draft.size);
        let capacity = (size + more).max(1).next_multiple_of(GROWTH);
        let draft = match self.draft {
            Some(draft) if capacity <= draft.capacity => draft,
            Some(draft) if self.heap.grow(draft.block, DATA + capacity) => {
                self.node.compute(self.config.allocation_cycles).await;
                Draft { capacity, ..draft }
            }
            old => {
                let block = self.allocate(capacity).await?;
                if let Some(old) = old {
                    self.copy_data(old, block).await?;
                    self.release(old.block).await?;
                }
                Draft { block, size, capacity, last: block }
            }
        };
        Ok((draft, draft.block + DATA + size))
    }

    /// A copy of a single buffer, with one reference.
    pub async fn duplicate(&mut self, draft: Draft) -> Result<u32, Failure> {
        let block = self.allocate(draft.size).await?;
        self.copy_data(draft, block).await?;
        Ok(block)
    }

    async fn copy_data(&self, draft: Draft, block: u32) -> Result<(), Failure> {
        let [from, to] = [draft.block, block].map(|block| self.node.own(block + DATA));
        Ok(copy(&self.node, from, to, padded(draft.size)).await?)
    }

    /// A block with one reference and no successor.
    async fn allocate(&mut self, size: u32) -> Result<u32, Failure> {
        self.node.compute(self.config.allocation_cycles).await;
        let block = self.heap.allocate(DATA + size).ok_or(FULL)?;
        write(&self.node, self.node.own(block), &(1 << 64 | u128::from(size)).to_be_bytes()).await?;
        Ok(block)
    }

    pub async fn share(&mut self, block: u32, receivers: usize) -> Result<(), Failure> {
        let count = self.node.read_u64(self.node.own(block)).await?;
        Ok(self.node.write_u64(self.node.own(block), count + receivers as u64).await?)
    }

    /// Drops a reference, and frees the message with its last.
    pub async fn release(&mut self, mut block: u32) -> Result<(), Failure> {
        let count = self.node.read_u64(self.node.own(block)).await?;
        if count > 1 {
            return Ok(self.node.write_u64(self.node.own(block), count - 1).await?);
        }
        while block != 0 {
            self.node.compute(self.config.allocation_cycles).await;
            self.heap.free(block);
            block = match self.config.design {
                Design::Fragments => read_link(&self.node, self.node.own(block)).await?.0,
                Design::Copied | Design::Shared => 0,
            };
        }
        Ok(())
    }
}

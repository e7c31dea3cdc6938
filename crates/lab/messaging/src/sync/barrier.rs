//! A dissemination barrier.

use multiplus_program::{AccessError, Node};

use super::{levels, reserve};
use crate::access::{at, write};

/// A barrier for the whole team. In round `r` each member tells the one 2^`r` ranks on how often
/// it has arrived, so passing it takes one write for each doubling of the team.
#[derive(Debug)]
pub struct Barrier {
    node: Node,
    offset: u32,
    arrivals: u64,
}

impl Barrier {
    /// The memory that it takes on each member.
    pub const BYTES: u32 = 128;

    /// This member's handle.
    ///
    /// # Panics
    /// If `offset` is not a multiple of 128 with room after it, or another handle has had any of that room.
    #[track_caller]
    pub fn new(node: &Node, offset: u32) -> Self {
        reserve(node, "a `Barrier`", offset, Self::BYTES);
        Self::within_library(node, offset)
    }

    /// The same, in memory that a library has reserved.
    pub(crate) fn within_library(node: &Node, offset: u32) -> Self {
        Self { node: node.clone(), offset, arrivals: 0 }
    }

    /// Waits until every member has called this as often.
    pub async fn wait(&mut self) -> Result<(), AccessError> {
        self.arrivals += 1;
        let (node, members) = (&self.node, self.node.team().len());
        for round in 0..levels(members) {
            let (next, word) = ((node.rank() + (1 << round)) % members, self.offset + 8 * round);
            write(node, at(node, next, word), &self.arrivals.to_be_bytes()).await?;
            node.wait_until(word, |arrivals| arrivals >= self.arrivals).await?;
        }
        Ok(())
    }
}

//! A tournament of Kessels' two-way locks, in which each word has one writer at a time.

use multiplus_message::Address;
use multiplus_program::{AccessError, Node};

use super::{levels, reserve};
use crate::access::{BURST, at, read_array, write};

/// A lock for the whole team, on which no member starves.
///
/// A member wins one contest at each level of a binary tree. One that must wait sleeps on a bell in
/// its own memory, which its rival rings.
#[derive(Debug)]
pub struct Lock {
    node: Node,
    offset: u32,
    rings: u64,
    is_held: bool,
}

/// One level of the tree, as a member sees it. Each side has a word there: in its first half the
/// rank, plus one, of the member that contends; and in its second a bit that says who yields.
#[derive(Clone, Copy)]
struct Contest {
    side: u32,
    own: Address,
    rival: Address,
    /// The offset of this level's bell in every member's memory.
    bell: u32,
}

impl Lock {
    /// The memory that it takes on each member.
    pub const BYTES: u32 = 384;

    /// This member's handle.
    ///
    /// # Panics
    /// If `offset` is not a multiple of 128 with room after it, or another handle has had any of that room.
    #[track_caller]
    pub fn new(node: &Node, offset: u32) -> Self {
        reserve(node, "a `Lock`", offset, Self::BYTES);
        Self::within_library(node, offset)
    }

    /// The same, in memory that a library has reserved.
    pub(crate) fn within_library(node: &Node, offset: u32) -> Self {
        Self { node: node.clone(), offset, rings: 0, is_held: false }
    }

    /// Waits until this member alone holds the lock.
    ///
    /// # Panics
    /// If it holds it already.
    pub async fn acquire(&mut self) -> Result<(), AccessError> {
        assert!(!self.is_held, "it acquires a lock that it holds");
        for contest in self.contests() {
            self.win(contest).await?;
        }
        self.is_held = true;
        Ok(())
    }

    /// Gives the lock up.
    ///
    /// # Panics
    /// If this member does not hold it.
    pub async fn release(&mut self) -> Result<(), AccessError> {
        assert!(std::mem::take(&mut self.is_held), "it releases a lock that it does not hold");
        for contest in self.contests().into_iter().rev() {
            write(&self.node, contest.own, &[0; 4]).await?;
            if let Some((rival, _)) = self.rival(contest).await? {
                self.ring(rival, contest).await?;
            }
        }
        Ok(())
    }

    /// From the leaf up, without those that have no other side.
    fn contests(&self) -> Vec<Contest> {
        let (rank, members) = (self.node.rank(), self.node.team().len());
        let contest = |level: u32| {
            let (home, side) = (rank >> (level + 1) << (level + 1), (rank >> level & 1) as u32);
            let word = |side: u32| at(&self.node, home, self.offset + BURST + 16 * level + 8 * side);
            let contest =
                Contest { side, own: word(side), rival: word(1 - side), bell: self.offset + 8 * level };
            (home + (1 << level) < members).then_some(contest)
        };
        (0..levels(members)).filter_map(contest).collect()
    }

    async fn win(&mut self, contest: Contest) -> Result<(), AccessError> {
        write(&self.node, contest.own, &(self.node.rank() as u32 + 1).to_be_bytes()).await?;
        let Some((_, turn)) = self.rival(contest).await? else { return Ok(()) };
        write(&self.node, contest.own.plus(4), &(turn ^ contest.side).to_be_bytes()).await?;
        let mut has_rung = false;
        loop {
            let bell = self.node.read_u64(self.node.own(contest.bell)).await?;
            // The rival yields in its turn by changing its bit.
            let Some((rival, _)) = self.rival(contest).await?.filter(|&(_, now)| now == turn) else {
                return Ok(());
            };
            if !std::mem::replace(&mut has_rung, true) {
                self.ring(rival, contest).await?;
            }
            self.node.wait_until(contest.bell, |word| word != bell).await?;
        }
    }

    /// The rank and the bit of the other side, if anyone contends there.
    async fn rival(&self, contest: Contest) -> Result<Option<(usize, u32)>, AccessError> {
        let word = u64::from_be_bytes(read_array(&self.node, contest.rival).await?);
        Ok(((word >> 32) as usize).checked_sub(1).map(|rank| (rank, word as u32)))
    }

    /// Writes a value that the bell has never had.
    async fn ring(&mut self, rival: usize, contest: Contest) -> Result<(), AccessError> {
        self.rings += 1;
        let value = self.rings << 16 | self.node.rank() as u64;
        write(&self.node, at(&self.node, rival, contest.bell), &value.to_be_bytes()).await
    }
}

//! One channel of the DMA controller: it moves a block at a time, under a module id of its own.

use multiplus_bus::{Response, Status};
use multiplus_message::{Address, MAX_BURST, Word};
use multiplus_rtl::{latch, named};

named! {
    /// What a DMA channel is doing with its block.
    pub enum DmaState {
        /// Nothing: it has none.
        Idle = "IDLE",
        /// Reading the aligned burst that holds the block's first byte.
        ReadFirst = "READ_1",
        /// Reading the burst after that, as the source is not aligned like the destination.
        ReadSecond = "READ_2",
        /// Writing the block.
        Write = "WRITE",
    }
}

/// What is left of a member's descriptor, from the start of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Remainder {
    pub member: u8,
    pub source: Address,
    pub destination: Address,
    /// The bytes of this block and of all that follow it.
    pub remaining: u32,
}

impl Remainder {
    /// The largest burst that is aligned to the destination and fits what remains.
    #[inline]
    fn bytes(&self) -> usize {
        let alignment = (self.destination.offset() | MAX_BURST as u32).trailing_zeros();
        1 << alignment.min(self.remaining.max(1).ilog2())
    }

    /// How far into its aligned burst the source begins.
    #[inline]
    fn skew(&self) -> usize {
        self.source.offset() as usize & (self.bytes() - 1)
    }

    /// The next block of the descriptor, unless this is its last.
    pub fn following(&self) -> Option<Self> {
        let bytes = self.bytes();
        (self.remaining as usize > bytes).then(|| Self {
            source: self.source.plus(bytes),
            destination: self.destination.plus(bytes),
            remaining: self.remaining - bytes as u32,
            ..*self
        })
    }
}

/// The client of a bus master, with staging RAM, which reads a block and then writes it.
#[derive(Clone, Debug)]
pub struct Channel {
    module: u8,
    pub(crate) state: DmaState,
    pub(crate) block: Remainder,
    /// The two aligned bursts that hold the block.
    staging: [u8; 2 * MAX_BURST],
}

impl Channel {
    pub(crate) fn new(module: usize) -> Self {
        let (state, block) = Default::default();
        Self { module: module as u8, state, block, staging: [0; 2 * MAX_BURST] }
    }

    /// Its module id.
    #[inline]
    pub fn module(&self) -> usize {
        self.module.into()
    }

    /// The member that it works for.
    #[inline]
    pub(crate) fn member(&self) -> Option<usize> {
        (self.state != DmaState::Idle).then_some(self.block.member.into())
    }

    /// The member that it works for, and the access that it asks of its bus master.
    #[inline]
    pub fn access(&self) -> Option<(usize, Word)> {
        let (Remainder { member, source, destination, .. }, bytes) = (self.block, self.block.bytes());
        let word = match self.state {
            DmaState::Idle => return None,
            DmaState::ReadFirst => Word::read(source.aligned(bytes), bytes),
            DmaState::ReadSecond => Word::read(source.aligned(bytes).plus(bytes), bytes),
            DmaState::Write => Word::write(destination, bytes),
        };
        Some((member.into(), word.by(self.module())))
    }

    /// The staging RAM, from the first byte of that access.
    #[inline]
    pub fn burst(&self) -> &[u8] {
        &self.staging[self.staged_at()..]
    }

    #[inline]
    pub(crate) fn burst_mut(&mut self) -> &mut [u8] {
        let first = self.staged_at();
        &mut self.staging[first..]
    }

    #[inline]
    fn staged_at(&self) -> usize {
        match self.state {
            DmaState::Idle | DmaState::ReadFirst => 0,
            DmaState::ReadSecond => self.block.bytes(),
            DmaState::Write => self.block.skew(),
        }
    }

    /// The outcome of its block, if that ends with its master's response.
    #[inline]
    pub(crate) fn outcome(&self, Response { done, status, .. }: Response) -> Option<Status> {
        (done && (status != Status::Ok || self.state == DmaState::Write)).then_some(status)
    }

    /// A clock edge, at which it takes any block that it is `given`. Returns whether its state changed.
    #[inline(always)]
    pub(crate) fn step(&mut self, given: Option<Remainder>, response: Response) -> bool {
        use DmaState::*;
        let state = match self.state {
            _ if given.is_some() => ReadFirst,
            state if !response.done => state,
            _ if self.outcome(response).is_some() => Idle,
            ReadFirst if self.block.skew() != 0 => ReadSecond,
            _ => Write,
        };
        if let Some(block) = given {
            self.block = block;
        }
        latch(&mut self.state, state)
    }
}

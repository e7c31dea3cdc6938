//! Flip-flop chains for lines that cross between clock domains.

use crate::Lanes;

/// The longest chain.
pub const MAX_SYNC_STAGES: usize = 8;

/// Synchronisers side by side, one to a lane.
///
/// A level that is on a line in cycle `t` is seen in cycle `t + stages`, or one cycle later if
/// the first flip-flop resolves late.
///
/// ```
/// use multiplus_rtl::Synchroniser;
///
/// let mut chain = Synchroniser::new(2);
/// chain.clock(1, 0);
/// assert_eq!(chain.seen(), 0);
/// chain.clock(1, 0);
/// assert_eq!(chain.seen(), 1);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(C)] // Keeps the short chains beside `stages`.
pub struct Synchroniser<L = u128> {
    /// The lines whose first flip-flop missed an edge in the last cycle.
    missed: L,
    stages: usize,
    flops: [L; MAX_SYNC_STAGES],
}

impl Synchroniser {
    /// 128 chains of `stages` flip-flops, as [`over_lanes`](Self::over_lanes) makes them.
    pub fn new(stages: usize) -> Self {
        Self::over_lanes(stages)
    }
}

impl<L: Lanes> Synchroniser<L> {
    /// Chains of `stages` flip-flops, all low. Within one clock domain there are none, and
    /// receivers read the lines in place of [`Synchroniser::seen`].
    ///
    /// # Panics
    /// Unless `stages` is at most [`MAX_SYNC_STAGES`].
    pub fn over_lanes(stages: usize) -> Self {
        assert!(stages <= MAX_SYNC_STAGES, "no chain has {stages} stages");
        Self { stages, missed: L::LOW, flops: [L::LOW; MAX_SYNC_STAGES] }
    }

    /// The flip-flops in each chain.
    #[inline]
    pub fn stages(&self) -> usize {
        self.stages
    }

    /// The flip-flops, from the line towards the receiver.
    #[inline]
    pub fn flops(&self) -> &[L] {
        &self.flops[..self.stages]
    }

    /// What the receivers see.
    #[inline(always)]
    pub fn seen(&self) -> L {
        self.flops[self.stages.wrapping_sub(1) % MAX_SYNC_STAGES]
    }

    /// The lines with an edge that their first flip-flop meets for the first time.
    #[inline]
    pub fn edges(&self, lines: L) -> L {
        (lines ^ self.flops[0]) & !self.missed
    }

    /// A clock edge. New edges on the `late` lines take a cycle more. Returns the lanes in which a
    /// register changed.
    #[inline]
    pub fn clock(&mut self, lines: L, late: L) -> L {
        let missed = self.edges(lines) & late;
        missed ^ std::mem::replace(&mut self.missed, missed) | self.shift(lines ^ missed)
    }

    /// The same, for chains on which no edge is ever late.
    #[inline(always)]
    pub fn shift(&mut self, mut incoming: L) -> L {
        let mut changed = L::LOW;
        for flop in self.flops.iter_mut().take(self.stages) {
            let outgoing = std::mem::replace(flop, incoming);
            (changed, incoming) = (changed | outgoing ^ incoming, outgoing);
        }
        changed
    }
}

/// Decides which edges resolve late, from the seed, the synchroniser and its count of edges.
/// Time plays no part, so an idle synchroniser can sleep.
#[derive(Clone, Debug)]
pub struct Jitter {
    key: u64,
    edges: [u32; 128],
    delayed: u64,
}

impl Jitter {
    /// The jitter of the synchronisers numbered `bank`.
    pub fn new(seed: u64, bank: u64) -> Self {
        Self { key: mix(mix(seed) ^ bank), edges: [0; 128], delayed: 0 }
    }

    /// Counts `edges`, and returns the half or so of them that are late.
    pub fn late(&mut self, mut edges: u128) -> u128 {
        let mut late = 0;
        while edges != 0 {
            let line = edges.trailing_zeros();
            edges &= edges - 1;
            let count = &mut self.edges[line as usize];
            *count = count.wrapping_add(1);
            let draw = mix(self.key ^ (u64::from(line) << 32 | u64::from(*count)));
            late |= u128::from(draw & 1) << line;
        }
        self.delayed += u64::from(late.count_ones());
        late
    }

    /// How many edges have been late.
    pub fn delayed(&self) -> u64 {
        self.delayed
    }
}

/// The SplitMix64 step: a hash whose every output bit depends on every input bit.
#[inline]
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

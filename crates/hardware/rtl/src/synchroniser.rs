//! Flip-flop chains for lines that cross between clock domains.

use wide::bytemuck::cast;
use wide::u64x2;

/// The longest chain.
pub const MAX_SYNC_STAGES: usize = 8;

/// Up to 128 synchronisers side by side, one to a bit.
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
#[repr(C)] // Keeps the short chains in the cache line of `stages`.
pub struct Synchroniser {
    stages: usize,
    /// The lines whose first flip-flop missed an edge in the last cycle.
    missed: u128,
    flops: [u128; MAX_SYNC_STAGES],
}

impl Synchroniser {
    /// Chains of `stages` flip-flops, all low. Within one clock domain there are none, and
    /// receivers read the lines in place of [`Synchroniser::seen`].
    ///
    /// # Panics
    /// Unless `stages` is at most [`MAX_SYNC_STAGES`].
    pub fn new(stages: usize) -> Self {
        assert!(stages <= MAX_SYNC_STAGES, "no chain has {stages} stages");
        Self { stages, missed: 0, flops: [0; MAX_SYNC_STAGES] }
    }

    /// The flip-flops in each chain.
    #[inline]
    pub fn stages(&self) -> usize {
        self.stages
    }

    /// The flip-flops, from the line towards the receiver.
    #[inline]
    pub fn flops(&self) -> &[u128] {
        &self.flops[..self.stages]
    }

    /// What the receivers see.
    #[inline]
    pub fn seen(&self) -> u128 {
        self.flops[self.stages.wrapping_sub(1) % MAX_SYNC_STAGES]
    }

    /// The lines with an edge that their first flip-flop meets for the first time.
    #[inline]
    pub fn edges(&self, lines: u128) -> u128 {
        (lines ^ self.flops[0]) & !self.missed
    }

    /// Whether a clock edge would change any register.
    #[inline(always)]
    pub fn is_moving(&self, lines: u128) -> bool {
        let differences = |flops: &[u128]| {
            flops.iter().fold(vector(self.missed), |any, &flop| any | vector(flop) ^ vector(lines))
        };
        let any = if self.stages == 2 { differences(&self.flops[..2]) } else { differences(self.flops()) };
        any != u64x2::default()
    }

    /// A clock edge. New edges on the `late` lines take a cycle more. Returns whether any
    /// register changed.
    #[inline(always)]
    pub fn clock(&mut self, lines: u128, late: u128) -> bool {
        let mut incoming = vector(lines);
        let missed = (incoming ^ vector(self.flops[0])) & !vector(self.missed) & vector(late);
        let mut changed = missed ^ vector(std::mem::replace(&mut self.missed, cast(missed)));
        incoming ^= missed;
        let mut shift = |flop: &mut u128| {
            let outgoing = vector(std::mem::replace(flop, cast(incoming)));
            (changed, incoming) = (changed | outgoing ^ incoming, outgoing);
        };
        match self.stages {
            // The usual length is worth a loop that the compiler can unroll.
            2 => self.flops[..2].iter_mut().for_each(&mut shift),
            stages => self.flops.iter_mut().take(stages).for_each(&mut shift),
        }
        changed != u64x2::default()
    }
}

/// In a vector register, logic takes half the instructions that it does in a `u128`.
#[inline(always)]
fn vector(wires: u128) -> u64x2 {
    cast(wires)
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

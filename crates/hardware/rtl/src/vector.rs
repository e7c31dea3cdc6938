//! A word of lanes, in the registers of each instruction set.

use crate::{Lanes, Packed, Wide};

/// The widest instructions that hardware may use. Results are the same with any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vectors {
    /// The widest that this processor has, chosen at run time.
    #[default]
    Widest,
    /// Those of 256 bits, if this processor has them.
    Bits256,
    /// Only those that every processor of the target has.
    Portable,
}

/// A word of lanes in one instruction set.
pub trait Vector: Packed + Send + 'static {
    /// Its rows of 64 lanes, which divide those of a [`Wide`].
    const ROWS: usize;
    /// The first of some `rows`.
    fn load(rows: &[u64]) -> Self;
    /// Its rows.
    fn rows(&self) -> &[u64];
    /// Shifts each row by the count in the same row of `by`.
    fn shift_left(self, by: Self) -> Self;
    /// The same, to the right.
    fn shift_right(self, by: Self) -> Self;
    /// Runs `work`, which must be inlined, with this type's instructions enabled.
    fn enabled<R>(work: impl FnOnce() -> R) -> R;

    /// Replaces the first of some `rows`.
    #[inline(always)]
    fn store(self, rows: &mut [u64]) {
        rows[..Self::ROWS].copy_from_slice(self.rows());
    }
}

/// Something to do with whichever [`Vector`] is chosen.
pub trait Build {
    /// What comes of it.
    type Built;
    /// Does it.
    fn build<V: Vector>(self) -> Self::Built;
}

struct Enabled<F>(F);

impl<R, F: FnOnce() -> R> Build for Enabled<F> {
    type Built = R;

    #[inline(always)]
    fn build<V: Vector>(self) -> R {
        V::enabled(self.0)
    }
}

struct Rows;

impl Build for Rows {
    type Built = usize;

    fn build<V: Vector>(self) -> usize {
        V::ROWS
    }
}

impl Vectors {
    /// The rows of a word.
    pub fn rows(self) -> usize {
        self.choose(Rows)
    }

    /// Runs `work`, compiled for these instructions as far as it is `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        self.choose(Enabled(work))
    }

    /// Gives `builder` the word of these instructions.
    #[inline(always)]
    pub fn choose<B: Build>(self, builder: B) -> B::Built {
        #[cfg(target_arch = "x86_64")]
        return x86::choose(self, builder);
        #[cfg(not(target_arch = "x86_64"))]
        builder.build::<Wide>()
    }
}

impl Vector for Wide {
    const ROWS: usize = Wide::ROWS;

    #[inline(always)]
    fn load(rows: &[u64]) -> Self {
        let mut word = Self::LOW;
        word.0.copy_from_slice(&rows[..Self::ROWS]);
        word
    }

    #[inline(always)]
    fn rows(&self) -> &[u64] {
        &self.0
    }

    #[inline(always)]
    fn shift_left(self, by: Self) -> Self {
        self.zip(by, |row, by| row.wrapping_shl(by as u32))
    }

    #[inline(always)]
    fn shift_right(self, by: Self) -> Self {
        self.zip(by, |row, by| row.wrapping_shr(by as u32))
    }

    #[inline(never)]
    fn enabled<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
}

/// Left to itself, the compiler does not turn a whole switch into wide instructions: naming them
/// makes a word about twenty times as fast. A word is one register, so that a switch's values fit in them.
///
/// Safety: each intrinsic here needs only its instruction set. The two types are private, and
/// [`choose`](x86::choose) lets one out only once it has detected that set.
#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code)]
mod x86 {
    use std::arch::x86_64::*;
    use std::ops::{BitAnd, BitOr, BitXor, Not};

    use crate::{Lanes, Packed, Wide};
    use wide::bytemuck::{cast, cast_mut, cast_ref};

    use super::{Build, Vector, Vectors};

    #[inline(always)]
    pub(super) fn choose<B: Build>(vectors: Vectors, builder: B) -> B::Built {
        match vectors {
            Vectors::Widest
                if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl") =>
            {
                builder.build::<Avx512>()
            }
            Vectors::Widest | Vectors::Bits256 if is_x86_feature_detected!("avx2") => builder.build::<Avx2>(),
            _ => builder.build::<Wide>(),
        }
    }

    macro_rules! vector {
        ($name:ident, $feature:literal, $register:ty, $rows:literal, $left:ident, $right:ident, $mux:expr,
         $($operator:ident $method:ident $intrinsic:ident),+) => {
            #[derive(Clone, Copy, Debug)]
            struct $name($register);

            macro_rules! each {
                ($instruction:ident, $a:expr, $b:expr) => {
                    // SAFETY: see the module.
                    unsafe { $name($instruction($a.0, $b.0)) }
                };
            }

            $(impl $operator for $name {
                type Output = Self;

                #[inline(always)]
                fn $method(self, other: Self) -> Self {
                    each!($intrinsic, self, other)
                }
            })+

            impl Not for $name {
                type Output = Self;

                #[inline(always)]
                fn not(self) -> Self {
                    self ^ Self::HIGH
                }
            }

            impl PartialEq for $name {
                fn eq(&self, other: &Self) -> bool {
                    self.rows() == other.rows()
                }
            }

            impl Eq for $name {}

            impl Lanes for $name {
                // SAFETY: a register is plain bits.
                const LOW: Self = Self(unsafe { std::mem::transmute::<[u64; $rows], $register>([0; $rows]) });
                // SAFETY: the same.
                const HIGH: Self = Self(unsafe { std::mem::transmute::<[u64; $rows], $register>([!0; $rows]) });

                #[inline(always)]
                fn lane(&self, lane: usize) -> bool {
                    self.rows()[lane / 64] >> (lane % 64) & 1 == 1
                }

                #[inline(always)]
                fn any(self) -> bool {
                    self.rows().iter().fold(0, |any, row| any | row) != 0
                }

                #[inline(always)]
                fn mux(self, when_high: Self, when_low: Self) -> Self {
                    // SAFETY: see the module.
                    unsafe { Self($mux(self.0, when_high.0, when_low.0)) }
                }
            }

            impl Packed for $name {
                const CHUNKS: usize = $rows / 2;

                #[inline(always)]
                fn chunk(&self, chunk: usize) -> u128 {
                    cast_ref::<_, [u128; $rows / 2]>(&self.0)[chunk]
                }

                #[inline(always)]
                fn set_chunk(&mut self, chunk: usize, lanes: u128) {
                    cast_mut::<_, [u128; $rows / 2]>(&mut self.0)[chunk] = lanes;
                }
            }

            impl Vector for $name {
                const ROWS: usize = $rows;

                #[inline(always)]
                fn load(rows: &[u64]) -> Self {
                    let mut own = [0; $rows];
                    own.copy_from_slice(&rows[..$rows]);
                    Self(cast(own))
                }

                #[inline(always)]
                fn rows(&self) -> &[u64] {
                    cast_ref::<_, [u64; $rows]>(&self.0)
                }

                #[inline(always)]
                fn shift_left(self, by: Self) -> Self {
                    each!($left, self, by)
                }

                #[inline(always)]
                fn shift_right(self, by: Self) -> Self {
                    each!($right, self, by)
                }

                #[inline(always)]
                fn enabled<R>(work: impl FnOnce() -> R) -> R {
                    #[target_feature(enable = $feature)]
                    fn with_feature<R>(work: impl FnOnce() -> R) -> R {
                        work()
                    }
                    // SAFETY: see the module.
                    unsafe { with_feature(work) }
                }
            }
        };
    }

    #[inline(always)]
    unsafe fn mux_256(select: __m256i, when_high: __m256i, when_low: __m256i) -> __m256i {
        // SAFETY: see the module.
        unsafe { _mm256_or_si256(_mm256_and_si256(select, when_high), _mm256_andnot_si256(select, when_low)) }
    }

    vector!(Avx512, "avx512bw,avx512vl", __m512i, 8, _mm512_sllv_epi64, _mm512_srlv_epi64, _mm512_ternarylogic_epi64::<0xca>,
        BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512, BitXor bitxor _mm512_xor_si512);
    vector!(Avx2, "avx2", __m256i, 4, _mm256_sllv_epi64, _mm256_srlv_epi64, mux_256,
        BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256, BitXor bitxor _mm256_xor_si256);
}

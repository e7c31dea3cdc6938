//! A word of 512 lanes, in the registers of each instruction set.

use multiplus_rtl::{Lanes, Wide};

/// The widest instructions that a fabric may use. Results are the same with any.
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

pub(crate) trait Vector: Lanes + Send + 'static {
    fn load(word: Wide) -> Self;
    fn store(self) -> Wide;
    fn as_words(vectors: &[Self]) -> &[Wide];
    /// Shifts each row by the count in the same row of `by`.
    fn shift_left(self, by: Self) -> Self;
    fn shift_right(self, by: Self) -> Self;
    /// Runs `work`, which must be inlined, with this type's instructions enabled.
    fn enabled<R>(work: impl FnOnce() -> R) -> R;
}

/// Something to do with whichever [`Vector`] is chosen.
pub(crate) trait Build {
    type Built;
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

impl Vectors {
    /// Runs `work`, compiled for these instructions as far as it is `#[inline(always)]`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        self.choose(Enabled(work))
    }

    #[inline(always)]
    pub(crate) fn choose<B: Build>(self, builder: B) -> B::Built {
        #[cfg(target_arch = "x86_64")]
        return x86::choose(self, builder);
        #[cfg(not(target_arch = "x86_64"))]
        builder.build::<Wide>()
    }
}

impl Vector for Wide {
    #[inline(always)]
    fn load(word: Wide) -> Self {
        word
    }

    #[inline(always)]
    fn store(self) -> Wide {
        self
    }

    fn as_words(vectors: &[Self]) -> &[Wide] {
        vectors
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
/// makes a word about twenty times as fast.
///
/// Safety: each intrinsic here needs only its instruction set. The two types are private, and
/// [`choose`](x86::choose) lets one out only once it has detected that set.
#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code)]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;
    use std::ops::{BitAnd, BitOr, BitXor, Not};

    use multiplus_rtl::{Lanes, Wide};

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
        ($name:ident, $feature:literal, $registers:ty, [$($part:literal),+], $left:ident, $right:ident, $mux:expr,
         $($operator:ident $method:ident $intrinsic:ident),+) => {
            #[derive(Clone, Copy, Debug)]
            #[repr(C, align(64))]
            struct $name($registers);

            macro_rules! each {
                ($instruction:ident, $a:expr, $b:expr) => {
                    // SAFETY: see the module.
                    unsafe { $name([$($instruction($a.0[$part], $b.0[$part])),+]) }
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
                    self.store() == other.store()
                }
            }

            impl Eq for $name {}

            impl $name {
                #[inline(always)]
                const fn of(word: Wide) -> Self {
                    // SAFETY: both are 512 plain bits.
                    Self(unsafe { transmute::<Wide, $registers>(word) })
                }
            }

            impl Lanes for $name {
                const LOW: Self = Self::of(Wide::LOW);
                const HIGH: Self = Self::of(Wide::HIGH);

                #[inline(always)]
                fn lane(&self, lane: usize) -> bool {
                    Self::as_words(std::slice::from_ref(self))[0].lane(lane)
                }

                #[inline(always)]
                fn any(self) -> bool {
                    self.store().any()
                }

                #[inline(always)]
                fn mux(self, when_high: Self, when_low: Self) -> Self {
                    // SAFETY: see the module.
                    unsafe { Self([$($mux(self.0[$part], when_high.0[$part], when_low.0[$part])),+]) }
                }
            }

            impl Vector for $name {
                #[inline(always)]
                fn load(word: Wide) -> Self {
                    Self::of(word)
                }

                #[inline(always)]
                fn store(self) -> Wide {
                    // SAFETY: both are 512 plain bits.
                    unsafe { transmute::<$registers, Wide>(self.0) }
                }

                #[inline(always)]
                fn as_words(vectors: &[Self]) -> &[Wide] {
                    // SAFETY: both are 512 plain bits, aligned to 64 bytes.
                    unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), vectors.len()) }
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

    vector!(Avx512, "avx512bw,avx512vl", [__m512i; 1], [0], _mm512_sllv_epi64, _mm512_srlv_epi64, _mm512_ternarylogic_epi64::<0xca>,
        BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512, BitXor bitxor _mm512_xor_si512);
    vector!(Avx2, "avx2", [__m256i; 2], [0, 1], _mm256_sllv_epi64, _mm256_srlv_epi64, mux_256,
        BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256, BitXor bitxor _mm256_xor_si256);
}

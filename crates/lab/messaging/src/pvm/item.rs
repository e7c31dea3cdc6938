//! What messages are made of.

/// A number that can be packed: `u8`, `u16`, `u32`, `u64`, their signed forms, `f32` or `f64`.
pub trait Item: sealed::Bytes {}

pub(super) mod sealed {
    pub trait Bytes: Copy {
        fn append_to(self, bytes: &mut Vec<u8>);
        fn all_of(bytes: &[u8]) -> Vec<Self>;
    }
}

macro_rules! items {
    ($($number:ty),+) => {$(
        impl Item for $number {}

        impl sealed::Bytes for $number {
            fn append_to(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_be_bytes());
            }

            fn all_of(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().copied().map(Self::from_be_bytes).collect()
            }
        }
    )+};
}

items!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

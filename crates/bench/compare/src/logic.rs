//! Four-state values.

/// Up to 64 wires. One that is `unknown` is z if it is also in `ones`, and otherwise x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Logic {
    pub ones: u64,
    pub unknown: u64,
}

/// The low `width` bits, of 1 to 64.
pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

impl Logic {
    pub const LOW: Self = Self::known(0);
    pub const HIGH: Self = Self::known(1);
    pub const X: Self = Self { ones: 0, unknown: u64::MAX };

    pub const fn known(ones: u64) -> Self {
        Self { ones, unknown: 0 }
    }

    /// The value with x and z as 0.
    pub fn value(self) -> u64 {
        self.ones & !self.unknown
    }

    pub fn is_high(self) -> bool {
        self == Self::HIGH
    }

    pub fn binary(self, width: u32) -> String {
        let digit =
            |bit| ['0', '1', 'x', 'z'][((self.ones >> bit & 1) | (self.unknown >> bit & 1) << 1) as usize];
        (0..width).rev().map(digit).collect()
    }

    /// As Verilog's `%h` writes it, but with a lower-case x wherever a digit is partly unknown.
    pub fn hex(self, width: u32) -> String {
        let digit = |place: u32| {
            let nibble = |bits: u64| ((bits & mask(width)) >> (4 * place) & 15) as u32;
            match nibble(self.unknown) {
                0 => char::from_digit(nibble(self.ones), 16).unwrap_or('?'),
                _ if nibble(self.unknown & self.ones) == nibble(u64::MAX) => 'z',
                _ => 'x',
            }
        };
        (0..width.div_ceil(4)).rev().map(digit).collect()
    }

    /// In full: a digit for one wire, else hex, or binary if any wire is unknown.
    pub fn literal(self, width: u32) -> String {
        match (width, self.unknown) {
            (1, _) => self.binary(1),
            (_, 0) => format!("0x{}", self.hex(width)),
            _ => format!("0b{}", self.binary(width)),
        }
    }
}

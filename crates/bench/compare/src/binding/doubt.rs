//! The ways in which a header can leave the order of a vector in doubt.

use std::collections::BTreeMap;

use crate::wording::quoted;

/// Each has a usual reading and one other, which applies to all the vectors that raise it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doubt {
    /// `data[0]`, `data[1]` and so on. Some simulators list from the left, and others from index 0.
    Listed,
    /// A vector of all ports, without a range.
    Unranged,
    /// Simulators declare `[0:1][8:0]` and `[1:0][8:0]` alike, as `[17:0]`, and `valid` does not fall.
    Flattened,
    /// `done[0:10]` may be numbered by module, or be the same value as `done[10:0]`.
    Modules,
    /// As `Flattened`, but nothing in the header hints at the other reading.
    Halves,
    /// By convention `data[0:8]` has its most significant bit at index 0.
    Rising,
}

impl Doubt {
    /// Whether the header allows the other reading as much as the usual one, so that it may pass.
    pub fn is_even(self) -> bool {
        !matches!(self, Self::Halves | Self::Rising)
    }

    /// The other reading, of the vector called `name`.
    pub fn other_reading(self, name: &str) -> String {
        let how = match self {
            Self::Listed => "the lowest index as the most significant bit",
            Self::Unranged | Self::Flattened | Self::Halves => "the first port or module on the left",
            Self::Modules => "module 0 on the right",
            Self::Rising => "the lowest index as the least significant bit",
        };
        format!("{} and its like are read with {how}", quoted(name))
    }

    /// A `--signal` that states the other reading, for a doubt that is not even.
    pub fn example(self) -> &'static str {
        if self == Self::Rising { "PORT=NAME[8:0]" } else { "in_0_data=in_data[17:9]" }
    }
}

/// The doubts of one attempt to bind the ports.
#[derive(Default)]
pub(crate) struct Doubts {
    /// Those to read the other way.
    pub turned: Vec<Doubt>,
    /// Those that arose, each with the first vector that raised it.
    pub raised: BTreeMap<Doubt, String>,
}

impl Doubts {
    pub fn is_turned(&mut self, doubt: Doubt, name: &str) -> bool {
        self.raised.entry(doubt).or_insert_with(|| name.into());
        self.turned.contains(&doubt)
    }
}

//! Sub-cubes, whose traffic never meets another's.

/// The ports whose labels have given values in some bits, and any value in the rest.
///
/// A message between two of its ports stays on lines with those labels, so it shares no link
/// and no FIFO with the traffic inside another partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partition {
    fixed: usize,
    value: usize,
}

impl Partition {
    /// The ports that agree with `port` in the bits that are set in `fixed`.
    pub fn around(port: usize, fixed: usize) -> Self {
        Self { fixed, value: port & fixed }
    }

    /// Whether it holds the port or line labelled `label`.
    pub fn contains(self, label: usize) -> bool {
        label & self.fixed == self.value
    }

    /// Its port that is most like `port`: the same in every bit that is not fixed.
    pub fn nearest(self, port: usize) -> usize {
        port & !self.fixed | self.value
    }
}

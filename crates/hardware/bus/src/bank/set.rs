//! The buses that have something to do, listed without a branch.

use crate::Masks;

/// The groups of the largest machine.
pub(super) const MOST_GROUPS: usize = Masks::BUSES;

/// Some buses of a machine: by group, a bit for each. Which they are follows no pattern, so a test of each
/// group would be mispredicted.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BusSet(Masks);

impl BusSet {
    /// Of one group, takes the buses that have any of the `lanes`.
    #[inline(always)]
    pub fn set(&mut self, group: usize, lanes: &Masks) {
        self.0[group % MOST_GROUPS] = lanes.bus_bits();
    }

    /// Removes each in turn, and gives its group and its place in that.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (usize, usize)> {
        self.0.drain().map(
            #[inline(always)]
            |bus| (bus / Masks::BUSES, bus % Masks::BUSES),
        )
    }
}

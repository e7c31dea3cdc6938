//! What a bench needs of a block's neighbours.

use multiplus_rtl::Cycle;

use crate::verify::step::Step;

/// Drives a block's inputs, among the [levels](multiplus_compare::Levels) of its pins.
pub(in crate::verify) trait Driver {
    /// Takes a step that takes no time.
    fn take(&mut self, step: &Step);

    /// Begins a cycle, and gives the inputs.
    fn drive(&mut self, now: Cycle, levels: &mut [u64]);

    /// Changes any inputs that follow the outputs within the cycle. Returns whether it did.
    fn echo(&mut self, _levels: &mut [u64]) -> bool {
        false
    }

    /// Ends a cycle. Returns whether the work has come any further.
    fn clock(&mut self, now: Cycle, levels: &[u64]) -> bool;

    /// Whether it has done all that it has taken.
    fn is_idle(&self) -> bool;
}

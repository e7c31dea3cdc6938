//! What a testbench asks of any hardware under test.

use std::any::Any;
use std::fmt::Debug;

use multiplus_check::Checked;
use multiplus_check::pins::Judge;
use multiplus_measure::Meter;
use multiplus_rtl::{Cycle, Design, NEVER};

use crate::faults::Injector;
use crate::report::Results;
use crate::{Completion, Delivery};

/// Hardware, with its stimulus and its monitors.
pub(crate) trait Rig: Any + Debug {
    fn now(&self) -> Cycle;
    /// A clock edge; then passes over idle cycles, to `limit` at most.
    fn advance(&mut self, limit: Cycle, all_awake: bool);
    /// Applies this cycle's stimulus and faults, and checks its wires.
    fn observe(&mut self, injector: &mut Injector) -> Checked;
    /// Whether all the stimulus has been given, and all that it caused is over.
    fn is_complete(&mut self, injector: &mut Injector) -> Checked<bool>;

    /// Those three, so that a cycle takes one dynamic call. With no `limit`, it stays in this cycle.
    fn step(
        &mut self,
        injector: &mut Injector,
        limit: Option<Cycle>,
        all_awake: bool,
    ) -> (Cycle, Checked<bool>) {
        limit.into_iter().for_each(|limit| self.advance(limit, all_awake));
        (self.now(), self.observe(injector).and_then(|()| self.is_complete(injector)))
    }

    fn hardware(&self) -> &dyn Design;
    /// Work done, and all there is.
    fn progress(&self) -> (u64, u64);
    fn meter(&self) -> &Meter;
    fn results(&self) -> Results;

    /// Those of the blocks that have been replaced.
    fn judges(&self) -> Vec<&Judge> {
        Vec::new()
    }

    fn completions(&self) -> &[Completion] {
        &[]
    }

    fn deliveries(&self) -> &[Delivery] {
        &[]
    }

    /// The messages that their sources have turned to and that have not arrived, where a fault can lose any.
    fn undelivered(&self) -> Vec<Delivery> {
        Vec::new()
    }

    /// No message that is still to be delivered has an earlier `at`.
    fn earliest_undelivered(&self) -> Cycle {
        NEVER
    }
}

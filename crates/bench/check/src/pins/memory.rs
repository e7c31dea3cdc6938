//! Any memory, by what it says that it commits.

use multiplus_bus::Transfer;
use multiplus_machine::{MemoryInputs, MemoryOutputs};
use multiplus_rtl::Cycle;

use super::judge::{Judge, Watch};
use crate::shadow::ShadowMemory;
use crate::{Checked, Rule};

/// Holds a memory to `read-value`. In a machine, the scoreboard also holds each commit to its access.
#[derive(Debug)]
pub struct MemoryWatch {
    judge: Judge,
    shadow: ShadowMemory,
}

impl MemoryWatch {
    /// A monitor of a memory that holds zeros.
    pub fn new(judge: Judge) -> Self {
        Self { judge, shadow: ShadowMemory::default() }
    }

    /// Checks one commit.
    pub fn commit(&mut self, transfer: Transfer) -> Checked {
        let (beat, beats) = (transfer.beat, transfer.word.beats());
        if beat >= beats {
            return Err(self.judge.blame(
                Rule::CommitOnce,
                format_args!("it commits beat {beat} of an access that has {beats}"),
            ));
        }
        self.shadow
            .commit(transfer)
            .or_else(|misread| self.judge.require(false, Rule::ReadValue, format_args!("{misread}")))
    }
}

impl Watch<MemoryInputs, MemoryOutputs> for MemoryWatch {
    const WAIVABLE: &'static [Rule] = &[Rule::ReadValue];

    fn observe(&mut self, _: Cycle, _: &MemoryInputs, outputs: &MemoryOutputs) -> Checked {
        outputs.commit.into_iter().flatten().try_for_each(|transfer| self.commit(transfer))
    }

    fn judge(&self) -> &Judge {
        &self.judge
    }
}

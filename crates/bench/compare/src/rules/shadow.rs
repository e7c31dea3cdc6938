//! The paper's block, beside another that gets the same inputs.

use crate::blocks::{self, BlockKind, Expected, Model, Traffic};
use crate::logic::Logic;
use crate::pinout::Connection;

/// Finds where a block is not the paper's to the cycle.
pub struct Shadow {
    model: Box<dyn Model>,
    seen: Vec<Logic>,
    expected: Vec<Expected>,
}

impl Shadow {
    /// The paper's block, at reset.
    pub fn new(kind: BlockKind) -> Self {
        Self { model: blocks::model(kind), seen: Vec::new(), expected: Vec::new() }
    }

    /// What it is, with its parameters.
    pub fn describe(&self) -> String {
        self.model.describe()
    }

    /// Takes the `levels` of one cycle. Returns the first of the `pins` that differs, and the model's level.
    pub fn follow(&mut self, pins: &[Connection], levels: &[u64]) -> Option<(usize, u64)> {
        self.seen.clear();
        self.seen.extend(levels.iter().copied().map(Logic::known));
        self.expected.resize(levels.len(), Expected::default());
        self.model.expect(&self.seen, &mut self.expected);
        self.model.clock(&self.seen, &mut Traffic::default());
        let differs = |&pin: &usize| {
            let Expected { value, care } = self.expected[pin];
            pins[pin].is_output && (levels[pin] ^ value) & care != 0
        };
        (0..levels.len()).find(differs).map(|pin| (pin, self.expected[pin].value))
    }
}

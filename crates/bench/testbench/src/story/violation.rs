//! The blocks and cycles that a violation concerns.

use multiplus_rtl::Cycle;

use super::Story;
use crate::monitor::network::Names;
use crate::monitor::rule::{Concern, Violation};
use crate::scenario::{Hardware, Scenario};

/// The cycles before a violation that show how it came about: at least, and at most.
const LEAD_UP: (Cycle, Cycle) = (300, 1_000_000);

impl Violation {
    /// The first cycle worth tracing: before its message or access began, if it concerns one.
    pub fn lead_up(&self) -> Cycle {
        self.cycle.saturating_sub((self.cycle.saturating_sub(self.since) + 2).clamp(LEAD_UP.0, LEAD_UP.1))
    }

    /// The scopes worth tracing in a run of `scenario`: the block at fault or its cluster, and the
    /// way of each message or access that it concerns. Not every one need have signals.
    pub fn scopes(&self, scenario: &Scenario) -> Vec<String> {
        let cluster = self.block.split('.').next().filter(|scope| scope.starts_with("cluster_"));
        let mut scopes = vec![cluster.unwrap_or(&self.block).to_string(), "testbench".into()];
        for scope in self.concerns.iter().flat_map(|concern| scopes_of(concern, &scenario.plan.hardware)) {
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        scopes
    }
}

fn scopes_of(concern: &Concern, hardware: &Hardware) -> Vec<String> {
    let (side, from, to) = match concern {
        Concern::Block(block) => return vec![block.clone()],
        &Concern::Way { side, from, to } => (side, from, to),
    };
    let names = match hardware {
        Hardware::Machine(plan) => {
            Names { cube: plan.config.cube(), machine: Some((side, plan.config.clusters)) }
        }
        Hardware::Fabric(plan) if plan.crossbar.is_none() => Names { cube: plan.cube, machine: None },
        Hardware::Fabric(plan) => {
            let mut story = Story::default();
            story.tell_messages(plan, [(from, to)]);
            let mut blocks = Vec::from_iter(story.blocks);
            blocks.sort();
            return blocks;
        }
    };
    // An access to a cluster that the machine lacks never leaves its bus.
    if from.max(to) >= names.cube.ports() {
        return Vec::new();
    }
    let ends = names.machine.into_iter().flat_map(|_| [from, to].map(|cluster| format!("cluster_{cluster}")));
    ends.chain(names.cube.path(from, to).map(|hop| names.switch(hop.switch))).collect()
}

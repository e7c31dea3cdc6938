//! The blocks and cycles that a violation concerns.

use multiplus_check::{Concern, Names, Violation};
use multiplus_scenario::plan::{Hardware, Plan};
use multiplus_wave::Group;

use super::sheet::Story;

impl Story {
    /// The scopes worth tracing in a run of `plan`: the block at fault or its cluster, and the
    /// way of each message or access that it concerns. Not every one need have signals.
    pub fn scopes_around(violation: &Violation, plan: &Plan) -> Vec<String> {
        if let signals @ [_, ..] = &signals_of(violation)[..] {
            let blocks =
                signals.iter().skip(1).filter_map(|signal| Some(signal.rsplit_once('.')?.0.to_owned()));
            let mut scopes = Vec::from_iter(blocks.chain(["testbench".into()]));
            scopes.sort();
            scopes.dedup();
            return [&signals[..1], &scopes].concat();
        }
        let cluster = violation.block.split('.').next().filter(|scope| scope.starts_with("cluster_"));
        let mut scopes = vec![cluster.unwrap_or(&violation.block).to_string(), "testbench".into()];
        for scope in violation.concerns.iter().flat_map(|concern| scopes_of(concern, &plan.hardware)) {
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        scopes
    }

    /// The same story, with the signals of a property that has failed at the top.
    pub fn led_by(mut self, violation: &Violation) -> Self {
        let title = format!("Fails: {}", violation.name);
        self.groups.insert(0, Group { title, signals: signals_of(violation), fold: None });
        self
    }
}

/// A failed property's own signal, and then those that it reads.
fn signals_of(violation: &Violation) -> Vec<String> {
    let signal =
        |concern: &Concern| if let Concern::Signal(name) = concern { Some(name.clone()) } else { None };
    violation.concerns.iter().filter_map(signal).collect()
}

fn scopes_of(concern: &Concern, hardware: &Hardware) -> Vec<String> {
    let (side, from, to) = match concern {
        Concern::Block(block) | Concern::Signal(block) => return vec![block.clone()],
        &Concern::Way { side, from, to } => (side, from, to),
    };
    let names = match hardware {
        Hardware::Machine(plan) => {
            Names { cube: plan.config.cube(), machine: Some((side, plan.config.clusters)) }
        }
        Hardware::Fabric(plan) if plan.topology.is_none() => Names { cube: plan.cube, machine: None },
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

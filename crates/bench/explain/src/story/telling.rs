//! Choosing what a story is about.

use multiplus_machine::MasterId;
use multiplus_scenario::plan::{Hardware, Plan, Target};
use multiplus_scenario::{Action, Scenario};
use multiplus_testbench::{Completion, Delivery};

use super::sheet::{Lead, Story};

const FAULTS: usize = 8;

impl Story {
    /// The story of a scenario.
    pub fn of<C>(scenario: &Scenario<C>) -> Self {
        let (mut story, plan) = (Self::default(), scenario.plan());
        match &plan.hardware {
            Hardware::Machine(machine) => {
                story.tell_programs(machine);
                story.tell_machine(machine, plan.seed);
            }
            Hardware::Fabric(fabric) => story.tell_fabric(fabric, plan.seed),
        }
        story.with_faults(plan)
    }

    /// The story of one op of a scenario.
    pub(crate) fn of_op(plan: &Plan, op: &Completion) -> Self {
        let mut story = Self::default();
        if let Hardware::Machine(machine) = &plan.hardware {
            story.tell_op(
                machine,
                op.master,
                &Action { target: op.target, ..Action::new(op.op, op.address, op.size) },
            );
        }
        story.with_faults(plan)
    }

    /// The story of one message of a scenario.
    pub(crate) fn of_message(plan: &Plan, message: &Delivery) -> Self {
        let mut story = Self::default();
        if let Hardware::Fabric(fabric) = &plan.hardware {
            story.tell_messages(fabric, [(message.from, message.reached.unwrap_or(message.to))]);
            story.lead = Some(Lead::Message { from: message.from, to: message.to });
        }
        story.with_faults(plan)
    }

    /// Puts what is forced, and each fault's link or memory, at the top.
    pub(super) fn with_faults(mut self, plan: &Plan) -> Self {
        let told = self.groups.len();
        for (index, fault) in plan.faults.iter().enumerate().take(FAULTS) {
            self.title(format!("Fault: {fault}"));
            self.add("testbench", &format!("fault_{index}."), &["hits"]);
            match fault.target {
                Target::Memory(node, _) => {
                    self.add(&format!("{}.memory", MasterId::node(node).path()), "", &["wait_states", "dead"])
                }
                Target::Link(site, _) => site.link().into_iter().for_each(|(side, link)| {
                    self.add_ends(plan.names(side), link);
                }),
            }
        }
        self.groups.rotate_left(told);
        let mut forced: Vec<String> = plan
            .forces
            .iter()
            .take(FAULTS)
            .map(|force| force.signal.trim_start_matches("multiplus.").into())
            .collect();
        forced.dedup();
        self.led_by("Forced".into(), forced)
    }
}

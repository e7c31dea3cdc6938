//! The way of a bare fabric's messages.

use std::collections::HashSet;

use multiplus_check::Names;
use multiplus_route::Hop;
use multiplus_rtl::NEVER;
use multiplus_scenario::plan::{FabricPlan, Leg, Load};
use multiplus_scenario::traffic::{Message, Period, Random};

use super::sheet::{Lead, ROOMY_STAGES, Story};

impl Story {
    pub(super) fn tell_fabric(&mut self, plan: &FabricPlan, seed: u64) {
        let end = plan.load.period().map_or(NEVER, Period::shortest);
        let messages: Vec<Message> = match &plan.load {
            Load::Listed(messages) => messages.starting_at(0).take(64).collect(),
            Load::Random(traffic) => (0..plan.cube.ports())
                .filter_map(|port| traffic.next(port, 0, None, end, &mut Random::new(seed, port)))
                // Not one of the first, which find the fabric empty.
                .take(16)
                .max_by_key(|message| message.at())
                .into_iter()
                .collect(),
        };
        self.tell_messages(plan, messages.iter().map(|message| (message.from.into(), message.to.into())));
    }

    pub(super) fn tell_messages(
        &mut self,
        plan: &FabricPlan,
        ends: impl IntoIterator<Item = (usize, usize)>,
    ) {
        let mut told = HashSet::new();
        for (from, to) in ends {
            let start = self.groups.len();
            match (
                self.begin(format!("port {from} to port {to}"), Lead::Message { from, to }),
                &plan.topology,
            ) {
                (false, _) => {}
                (true, None) => plan.cube.path(from, to).for_each(|hop| self.tell_hop(plan, [from, to], hop)),
                (true, Some(other)) => {
                    other.way(from, to).into_iter().for_each(|leg| self.tell_leg([from, to], leg))
                }
            }
            // Where paths join, what they share is shown once.
            self.groups[start..]
                .iter_mut()
                .for_each(|group| group.signals.retain(|signal| told.insert(signal.clone())));
        }
    }

    fn tell_leg(&mut self, [from, to]: [usize; 2], Leg { title, blocks }: Leg) {
        self.title(format!("{from} to {to}: {title}"));
        for (block, signals) in blocks {
            self.add(&block, "", &Vec::from_iter(signals.iter().map(String::as_str)));
        }
    }

    fn tell_hop(&mut self, plan: &FabricPlan, [from, to]: [usize; 2], Hop { switch, input, output }: Hop) {
        let block = Names { cube: plan.cube, machine: None }.switch(switch);
        let (is_roomy, own) = (plan.cube.stages() <= 2 * ROOMY_STAGES, format!("output_{output}."));
        self.title(format!("{from} to {to}: stage {}, switch {}", switch.stage, switch.index));
        let shown: &[&str] = if is_roomy { &["message", "field", "data"] } else { &["message"] };
        self.add_link(&block, &format!("in_{input}"), shown);
        self.add(&block, &own, if is_roomy { &["state"] } else { &[] });
        let buffer = if plan.variant.is_some() { format!("input_{input}.") } else { own.clone() };
        self.add(&block, &buffer, &["fifo_count"]);
        self.add_wires(&block, &own, if is_roomy { &["owner"] } else { &["state", "owner"] });
        let gates = [
            (plan.switching.reserves(), "reservation_state"),
            (is_roomy && plan.switching.stores(), "whole"),
            (is_roomy && plan.switching.waits_for_room(), "room"),
        ];
        for (_, gate) in gates.into_iter().filter(|(is_shown, _)| *is_shown) {
            self.add(&block, &own, &[gate]);
        }
        if switch.stage + 1 == plan.cube.stages() {
            self.add_link(&block, &format!("out_{output}"), &["message", "field", "data"]);
        }
    }
}

//! The blocks and signals that a violation concerns.

use multiplus_bus::DMA_MODULE;
use multiplus_check::{Attempt, Concern, Rule, Violation};
use multiplus_machine::{BusId, Side};
use multiplus_scenario::plan::{Hardware, Plan};
use multiplus_scenario::{Action, OpKind};
use multiplus_testbench::Testbench;
use multiplus_trace::Rows;
use multiplus_wave::{Selection, TOP};

use super::sheet::Story;

/// The most signals of the block at fault that a view shows.
const MOST_SIGNALS: usize = 12;

impl Story {
    /// The story of a violation in a `bench`: the block at fault, and the way of what it concerns.
    pub fn of_violation(bench: &Testbench, violation: &Violation) -> Self {
        let (mut story, plan) = (Self::default(), bench.plan());
        story.tell_concerns(plan, violation);
        if violation.rule == Rule::Assertion {
            return story.with_faults(plan).led_by_failure(violation);
        }
        // A master is blamed as a whole, and has several blocks.
        let is_blamed = |path: &str| {
            path.strip_prefix(&violation.block)
                .is_some_and(|rest| rest.is_empty() || violation.block.contains('.') && rest.starts_with('.'))
        };
        let own = Selection::choose(&Rows::default().beside(bench), is_blamed, |_| true).ok();
        let names =
            own.iter().flat_map(Selection::signals).map(|signal| signal.name[TOP.len() + 1..].to_owned());
        let is_outer = |name: &String| {
            name.strip_prefix(&violation.block)
                .is_some_and(|rest| !rest[1..].contains('.') || rest.ends_with(".state"))
        };
        let blamed = names.filter(is_outer).take(MOST_SIGNALS).collect();
        story.with_faults(plan).led_by(format!("At fault: {}", violation.block), blamed)
    }

    /// The same story, with the signals of an assertion that has failed at the top.
    pub fn led_by_failure(self, violation: &Violation) -> Self {
        self.led_by(format!("Fails: {}", violation.name), signals_of(violation))
    }

    fn tell_concerns(&mut self, plan: &Plan, violation: &Violation) {
        let ways = violation.ways(plan.cube());
        let machine = match &plan.hardware {
            Hardware::Machine(machine) => machine,
            Hardware::Fabric(fabric) => {
                return self.tell_messages(fabric, ways.map(|(_, from, to)| (from, to)));
            }
        };
        let mut told = Vec::new();
        for concern in &violation.concerns {
            match *concern {
                Concern::Access(Attempt { master, side, is_read, address, size, .. }) => {
                    let kind = match (side, is_read) {
                        (Side::Data, true) => OpKind::Read,
                        (Side::Data, false) => OpKind::Write,
                        (Side::Instruction, true) if master.module() < DMA_MODULE => OpKind::Fetch,
                        (Side::Instruction, _) => OpKind::Dma,
                    };
                    self.tell_op(machine, master, &Action::new(kind, address, size));
                    told.extend([
                        (side, master.cluster(), address.cluster()),
                        (side, address.cluster(), master.cluster()),
                    ]);
                }
                Concern::Link(side, link) => {
                    self.title(format!("Blocked: {link}"));
                    self.add_ends(plan.names(side), link);
                }
                Concern::Signal(_) | Concern::Way { .. } => {}
            }
        }
        for (side, from, to) in ways.filter(|way| !told.contains(way)) {
            self.tell_path(
                plan.names(side),
                "Also",
                BusId { cluster: from, side },
                BusId { cluster: to, side },
            );
        }
    }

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
        let blocked = violation.concerns.iter().filter_map(|concern| match *concern {
            Concern::Link(side, link) => Some(plan.names(side).sender(link)),
            _ => None,
        });
        for scope in blocked.chain(violation.ways(plan.cube()).flat_map(|way| scopes_of(way, plan))) {
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        scopes
    }
}

/// A failed property's own signal, and then those that it reads.
fn signals_of(violation: &Violation) -> Vec<String> {
    let signal =
        |concern: &Concern| if let Concern::Signal(name) = concern { Some(name.clone()) } else { None };
    violation.concerns.iter().filter_map(signal).collect()
}

fn scopes_of((side, from, to): (Side, usize, usize), plan: &Plan) -> Vec<String> {
    if let (Hardware::Fabric(fabric), false) = (&plan.hardware, plan.has_switches()) {
        let mut story = Story::default();
        story.tell_messages(fabric, [(from, to)]);
        let mut blocks = Vec::from_iter(story.blocks);
        blocks.sort();
        return blocks;
    }
    let names = plan.names(side);
    let ends = names.machine.into_iter().flat_map(|_| [from, to].map(|cluster| format!("cluster_{cluster}")));
    ends.chain(names.cube.path(from, to).map(|hop| names.switch(hop.switch))).collect()
}

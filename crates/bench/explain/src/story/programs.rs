//! The story of async programs: their phases, and a path between two of their nodes.

use multiplus_machine::{MasterId, Side};
use multiplus_message::Address;
use multiplus_scenario::plan::MachinePlan;
use multiplus_scenario::{Action, OpKind};
use multiplus_testbench::program_path;

use super::sheet::{Lead, Story};

const PROGRAMS: usize = 8;

impl Story {
    /// Whether it is about programs, whose phases span the run, rather than about one access.
    pub fn spans_the_run(&self) -> bool {
        self.lead == Some(Lead::Run)
    }

    pub(super) fn tell_programs(&mut self, plan: &MachinePlan) {
        let nodes: Vec<usize> = plan.software.nodes().collect();
        let Some(&first) = nodes.first() else { return };
        self.lead = Some(Lead::Run);
        for (title, signal) in [("Phases", "phase"), ("What each program awaits", "state")] {
            self.title(title.into());
            nodes.iter().take(PROGRAMS).for_each(|&node| self.add(&program_path(node), "", &[signal]));
        }
        // What they will access is not known before they run, so take the nearest remote partner.
        let master = MasterId::node(first);
        let remote = nodes.iter().find(|&&node| MasterId::node(node).cluster() != master.cluster());
        let partner = *remote.or(nodes.last()).unwrap_or(&first);
        let mut ways = [(OpKind::Write, Side::Data, ""), (OpKind::Dma, Side::Instruction, " by DMA")];
        ways.rotate_left(plan.software.leads_with_dma.into());
        for (kind, side, how) in ways {
            if self.begin(format!("master {master} to node {partner}{how}"), Lead::Run) {
                self.tell_access(plan, master, side, &Action::new(kind, Address::new(partner, 0), 8));
            }
        }
    }
}

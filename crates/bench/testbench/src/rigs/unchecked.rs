//! The expectations of a machine's scenario that a run has never compared.

use std::collections::BTreeMap;

use multiplus_machine::MasterId;

use multiplus_scenario::plan::MachinePlan;
use multiplus_scenario::{OpKind, Outcome, Step, hex};

/// What the ops of a scenario's programs have come to.
#[derive(Debug, Default)]
pub(super) struct Ended {
    /// Of each master, the number after that of its last op to end.
    next: BTreeMap<MasterId, u64>,
    failures: BTreeMap<(MasterId, u64), Outcome>,
}

impl Ended {
    pub fn note(&mut self, master: MasterId, number: u64, outcome: Outcome) {
        self.next.insert(master, number + 1);
        self.failures.extend((outcome != Outcome::Ok).then_some(((master, number), outcome)));
    }

    /// `labelled` is what each labelled read gave.
    pub fn unchecked(&self, plan: &MachinePlan, labelled: &[Option<Vec<u8>>]) -> Vec<String> {
        let ops = plan.programs.iter().flat_map(|(master, script)| {
            (0..).zip(script.steps()).filter_map(|(number, step)| self.unchecked_op(*master, number, &step))
        });
        let forbidden = plan.forbidden.iter().enumerate().filter_map(|(index, forbidden)| {
            let (label, _) = forbidden.iter().find(|(label, _)| labelled[*label].is_none())?;
            Some(format!("`expect.forbid.{index}`, since the read `{}` gave no data", plan.labels[*label]))
        });
        ops.chain(forbidden).collect()
    }

    fn unchecked_op(&self, master: MasterId, number: u64, step: &Step) -> Option<String> {
        let Step::Act(action) = step else { return None };
        let has_ended = self.next.get(&master).is_some_and(|&next| number < next);
        let key = if action.kind == OpKind::Poll { "until" } else { "expect" };
        let data = action.bytes().filter(|_| action.kind != OpKind::Write);
        let data = data.map(|data| format!("`{key} = \"{}\"`", hex(data)));
        let (expectation, reason) = if has_ended {
            (data?, format!("it ends with {}", self.failures.get(&(master, number))?))
        } else {
            let status = action.status.filter(|&status| status != Outcome::Ok);
            (
                data.or(status.map(|status| format!("`status = \"{status}\"`")))?,
                "the run ends before it does".into(),
            )
        };
        Some(format!("{expectation} of master {master}, op {number}, since {reason}"))
    }
}

//! The conclusions again, with other pauses, synchronisers, FIFOs and allocators.

use multiplus_messaging::pvm::Design;
use multiplus_sweep::{Lab, Page, Stop, row};

use super::applications::{APPLICATIONS, Application, cycles};
use super::designs::{Trio, fastest, in_each_design, slowest};
use super::operations::{ALLOCATION, FRAGMENT_BYTES, collective, one_to_one};
use crate::choices::{self, Choice, Trials};

/// The quick form has the first.
const CHOICES: [Choice; 6] = [
    Choice("bus.retry_wait", 256),
    Choice("bus.retry_wait", 4),
    Choice("bus.sync_stages", 1),
    Choice("fabric.fifo_depth", 2),
    Choice(ALLOCATION, 0),
    Choice(ALLOCATION, 500),
];

/// Asks which design `pick` chooses, by the cycles that `work` takes in each.
fn ask(
    lab: &Lab<'_>,
    page: &mut Page,
    question: &str,
    pick: fn(Trio) -> usize,
    work: impl Fn(Design, Choice) -> Result<f64, Stop> + Sync,
) -> Result<(), Stop> {
    let others = if lab.quick { &CHOICES[..1] } else { &CHOICES };
    let trials =
        Trials::run(others, |choice| Ok(in_each_design(lab, &[()], |(), design| work(design, choice))?[0]))?;
    trials.judge(page, question, |&trio| {
        (
            format!("design {}", pick(trio)),
            row!["design 1" => trio[0], "design 2" => trio[1], "design 3" => trio[2]],
        )
    });
    Ok(())
}

pub(super) fn run(lab: &Lab<'_>, page: &mut Page) -> Result<(), Stop> {
    let tasks = if lab.quick { 16 } else { 64 };
    choices::introduce(page, "Figures are cycles.");
    ask(lab, page, "Which is the slowest to pack 1,024 fragments?", slowest, |design, choice| {
        Ok(one_to_one(lab, design, choice, 1024, FRAGMENT_BYTES)?[0])
    })?;
    ask(lab, page, "Which is the slowest to send 16 KiB?", slowest, |design, choice| {
        Ok(one_to_one(lab, design, choice, 1, 16 << 10)?[1])
    })?;
    for bytes in [64, 4096] {
        let question = format!("Which is the fastest to broadcast {bytes} bytes among {tasks} tasks?");
        ask(lab, page, &question, fastest, |design, choice| {
            Ok(collective(lab, design, choice, tasks, bytes)?[4])
        })?;
    }
    for Application { name, title, problems, .. } in APPLICATIONS {
        let question = format!("{title}: which is the fastest with {tasks} tasks?");
        let problem = problems[usize::from(!lab.quick)];
        ask(lab, page, &question, fastest, |design, choice| {
            cycles(lab, name, problem, tasks, design, choice)
        })?;
    }
    Ok(())
}

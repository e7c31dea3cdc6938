//! The programs that a scenario's `[application]` table names. Each `run` is a program for every
//! node of a team, whose scenario must declare the phases that it marks.
//!
//! A task's working data are private, so they are Rust values, and work on them is charged as
//! `compute`. Its input comes from the seed, and task 0 holds the answer to a sequential computation.

pub mod gauss;
pub mod ping_pong;
pub mod placement;
pub mod sor;
pub mod sort;

use std::ops::Range;

use multiplus_program::{Failure, Node};
use multiplus_rtl::mix;

use crate::pvm::{self, Config, Task};

/// What the PM-PVM applications mark.
pub const PHASES: [&str; 7] = ["spawn", "join", "scatter", "compute", "exchange", "gather", "exit"];

/// The size of a problem, and the rounds of those that have any.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// What it counts is each application's to say.
    pub size: usize,
    /// The rounds.
    pub iterations: usize,
}

/// Runs `body` as a task on every node of the team.
async fn on_every_node(
    node: &Node,
    config: Config,
    body: impl AsyncFnOnce(&mut Task) -> Result<(), Failure>,
) -> Result<(), Failure> {
    node.phase("spawn");
    pvm::run(node, config, async |task| {
        if task.parent().is_none() {
            task.spawn(node.team().len() - 1).await?;
        }
        body(task).await?;
        node.phase("exit");
        Ok(())
    })
    .await
}

async fn compute(node: &Node, steps: usize, cycles_each: u64) {
    node.phase("compute");
    node.compute(steps as u64 * cycles_each).await;
}

/// The part of `count` things that falls to one of some parts.
fn share(count: usize, parts: usize, part: usize) -> Range<usize> {
    count * part / parts..count * (part + 1) / parts
}

/// Random bits that depend on nothing but the seed and an index.
fn noise(seed: u64, index: usize) -> u64 {
    mix(mix(seed) ^ index as u64)
}

/// Such a number from -1 up to 1.
fn signed_noise(seed: u64, index: usize) -> f64 {
    (noise(seed, index) >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
}

/// Fails at the first difference.
fn check<T: PartialEq + std::fmt::Debug>(what: &str, got: &[T], due: &[T]) -> Result<(), Failure> {
    let Some(index) = (0..got.len().max(due.len())).find(|&index| got.get(index) != due.get(index)) else {
        return Ok(());
    };
    let show = |value: Option<&T>| value.map_or("missing".into(), |value| format!("{value:?}"));
    let (got, due) = (show(got.get(index)), show(due.get(index)));
    Err(format!("wrong answer: {what} {index} is {got}, where {due} is right").into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wrong_or_short_answer_is_named() {
        let error = |got: &[f64]| super::check("cell", got, &[1.0, 2.0]).err().map(|error| error.to_string());
        assert_eq!(error(&[1.0, 2.0]), None);
        assert_eq!(error(&[1.0, f64::NAN]).unwrap(), "wrong answer: cell 1 is NaN, where 2.0 is right");
        assert_eq!(error(&[1.0]).unwrap(), "wrong answer: cell 1 is missing, where 2.0 is right");
    }
}

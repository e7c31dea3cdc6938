//! A breadth-first search of every state that a model can reach.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// What should have held.
pub type Rule = &'static str;

/// Broken hardware can have no end of states.
const MAX_STATES: usize = 1_000_000;

/// Hardware, with surroundings that make every choice open to them.
pub trait Model: Sized {
    /// All that bears on the future. States with the same key count as one.
    type Key: Hash + Eq;

    fn key(&self) -> Self::Key;

    /// Adds the state after one clock edge for each choice, or names a rule that one breaks.
    fn successors(&self, next: &mut Vec<Self>) -> Result<(), Rule>;

    /// Whether no work is in progress. Every state must have a way to one in which this holds.
    fn is_at_rest(&self) -> bool;
}

/// The size of a search that found nothing wrong.
#[derive(Debug, PartialEq, Eq)]
pub struct Searched {
    pub states: usize,
    pub transitions: usize,
}

pub fn ensure(holds: bool, rule: Rule) -> Result<(), Rule> {
    if holds { Ok(()) } else { Err(rule) }
}

/// Returns the rule that is broken nearest to `reset`, if any is.
pub fn search<M: Model>(reset: M) -> Result<Searched, Rule> {
    let mut numbers = HashMap::from([(reset.key(), 0)]);
    let mut predecessors = vec![Vec::new()];
    let mut frontier = VecDeque::from([(0, reset)]);
    let (mut at_rest, mut next, mut transitions) = (Vec::new(), Vec::new(), 0);
    while let Some((number, state)) = frontier.pop_front() {
        ensure(numbers.len() <= MAX_STATES, "the states are few enough to search")?;
        at_rest.extend(state.is_at_rest().then_some(number));
        state.successors(&mut next)?;
        transitions += next.len();
        for successor in next.drain(..) {
            let found = *numbers.entry(successor.key()).or_insert_with(|| {
                frontier.push_back((predecessors.len(), successor));
                predecessors.push(Vec::new());
                predecessors.len() - 1
            });
            predecessors[found].push(number);
        }
    }
    ensure(all_lead_to(at_rest, &predecessors), "every state can come to rest")?;
    Ok(Searched { states: numbers.len(), transitions })
}

fn all_lead_to(mut goals: Vec<usize>, predecessors: &[Vec<usize>]) -> bool {
    let mut leads = vec![false; predecessors.len()];
    while let Some(state) = goals.pop() {
        if !std::mem::replace(&mut leads[state], true) {
            goals.extend(&predecessors[state]);
        }
    }
    !leads.contains(&false)
}

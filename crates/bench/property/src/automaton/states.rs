//! The states and moves of an automaton. Each is worked out when a run first needs it, and all instances share it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::goal::Goal;
use super::sequence::{Letter, Step, Timer};

/// The most deadlines that one attempt may wait for at once.
pub(crate) const MOST_TIMERS: usize = 1024;
/// The most work for one move.
const FUEL: usize = 200_000;
/// After so much work the tables are begun anew, so that memory has a bound.
const MOST_SPENT: usize = 500_000;
/// The first moves of so many letters are found without hashing.
const DIRECT_LETTERS: usize = 64;

pub(crate) type StateId = u32;
pub(crate) type MoveId = u32;

/// The state of an attempt that has seen no cycle.
pub(crate) const START: StateId = 0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct State {
    goal: Goal,
    /// No antecedent has matched yet, so a success would say nothing.
    is_vacuous: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Open(StateId),
    Vacuous,
    Holds,
    Fails,
    /// It has outgrown the limits.
    TooLarge,
}

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub target: Target,
    /// What each timer of the target is.
    pub timers: Vec<Timer>,
    pub triggers: u64,
    /// It changes nothing, and counts nothing.
    pub is_idle: bool,
}

#[derive(Debug)]
pub(crate) struct Automaton {
    states: Vec<Arc<State>>,
    ids: FxHashMap<Arc<State>, StateId>,
    moves: Vec<Move>,
    first_moves: [Option<MoveId>; DIRECT_LETTERS],
    quiet_moves: FxHashMap<(StateId, Letter), MoveId>,
    ringing_moves: FxHashMap<(StateId, Letter, smallvec::SmallVec<[usize; 2]>), MoveId>,
    spent: usize,
}

impl Automaton {
    pub fn new(goal: Goal, has_antecedent: bool) -> Self {
        Self::from_start(State { goal, is_vacuous: has_antecedent }.into())
    }

    fn from_start(start: Arc<State>) -> Self {
        let (ids, moves, quiet_moves, ringing_moves) = Default::default();
        Self { states: vec![start], ids, moves, first_moves: [None; _], quiet_moves, ringing_moves, spent: 0 }
    }

    /// If the tables have grown too large, empties them and returns the old ones. Each state that is in
    /// use must then be [adopted](Self::adopt).
    pub fn renew(&mut self) -> Option<Self> {
        (self.spent > MOST_SPENT).then(|| std::mem::replace(self, Self::from_start(self.states[0].clone())))
    }

    pub fn adopt(&mut self, old: &Self, state: StateId) -> StateId {
        self.intern(old.states[state as usize].clone())
    }

    fn intern(&mut self, state: Arc<State>) -> StateId {
        *self.ids.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() as StateId - 1
        })
    }

    pub fn holds_at_the_end(&self, state: StateId) -> bool {
        self.states[state as usize].goal.holds_at_the_end()
    }

    /// The move from a state in which some timers are `ringing`.
    #[inline]
    pub fn find(&mut self, from: StateId, letter: Letter, ringing: &[usize]) -> MoveId {
        let known = match (from, ringing) {
            (START, _) if letter < DIRECT_LETTERS as Letter => self.first_moves[letter as usize],
            (_, []) => self.quiet_moves.get(&(from, letter)).copied(),
            _ => self.ringing_moves.get(&(from, letter, ringing.into())).copied(),
        };
        known.unwrap_or_else(|| self.learn(from, letter, ringing))
    }

    #[cold]
    fn learn(&mut self, from: StateId, letter: Letter, ringing: &[usize]) -> MoveId {
        let (derived, id) = (self.derive(from, letter, ringing), self.moves.len() as MoveId);
        self.moves.push(derived);
        match (from, ringing) {
            (START, _) if letter < DIRECT_LETTERS as Letter => self.first_moves[letter as usize] = Some(id),
            (_, []) => _ = self.quiet_moves.insert((from, letter), id),
            _ => _ = self.ringing_moves.insert((from, letter, ringing.into()), id),
        }
        id
    }

    fn derive(&mut self, from: StateId, letter: Letter, ringing: &[usize]) -> Move {
        let (state, mut step) =
            (&self.states[from as usize], Step { letter, ringing, triggers: 0, fuel: FUEL });
        let goal = state.goal.after(&mut step).absorbed(&mut Vec::new(), &mut step);
        let is_vacuous = state.is_vacuous && step.triggers == 0;
        let mut used = BTreeSet::new();
        goal.retimed(&mut |timer| {
            used.insert(timer);
            timer
        });
        let timers = Vec::from_iter(used);
        self.spent += FUEL - step.fuel;
        let target = match goal {
            _ if step.fuel == 0 || timers.len() > MOST_TIMERS => Target::TooLarge,
            Goal::Decided(true) if is_vacuous => Target::Vacuous,
            Goal::Decided(true) => Target::Holds,
            Goal::Decided(false) => Target::Fails,
            _ => {
                let goal =
                    goal.retimed(&mut |timer| Timer::Running(timers.partition_point(|&other| other < timer)));
                Target::Open(self.intern(State { goal, is_vacuous }.into()))
            }
        };
        let keeps_timers = timers.iter().enumerate().all(|(place, &timer)| timer == Timer::Running(place));
        let is_idle = target == Target::Open(from) && keeps_timers && step.triggers == 0;
        Move { target, timers, triggers: step.triggers, is_idle }
    }
}

impl std::ops::Index<MoveId> for Automaton {
    type Output = Move;

    #[inline]
    fn index(&self, id: MoveId) -> &Move {
        &self.moves[id as usize]
    }
}

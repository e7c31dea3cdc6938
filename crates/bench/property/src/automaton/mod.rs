//! A property as a timed automaton. A state is what is left of the property after some cycles, its
//! *derivative*, and a letter is the value of each of its conditions in one cycle.
//!
//! A long delay is one state with a timer, so its cost does not depend on its bound.

pub(crate) mod attempts;
mod cohort;
mod drift;
pub(crate) mod goal;
pub(crate) mod sequence;
pub(crate) mod states;

//! The model's side of a co-simulation.

use multiplus_fabric::Fabric;
use multiplus_machine::{Machine, Side};
use multiplus_rtl::{Cycle, Design};

/// What a subject runs on.
#[derive(Clone, Copy)]
pub enum Hardware<'a> {
    Fabric(&'a Fabric),
    Machine(&'a Machine),
}

impl<'a> Hardware<'a> {
    pub fn design(self) -> &'a dyn Design {
        match self {
            Self::Fabric(fabric) => fabric,
            Self::Machine(machine) => machine,
        }
    }

    /// The fabric, or one of the machine's two.
    pub fn network(self) -> &'a Fabric {
        match self {
            Self::Fabric(fabric) => fabric,
            Self::Machine(machine) => machine.network(Side::Data),
        }
    }
}

/// A run of the model. Between steps its wires show one cycle, with that cycle's inputs applied.
pub trait Subject {
    fn hardware(&self) -> Hardware<'_>;

    /// Moves to the next cycle, or returns false if this was the last.
    fn step(&mut self) -> bool;

    /// The wait states asked of a node's memory, if known. Probes hide those of a dead one.
    fn slowdown(&self, _node: usize) -> Option<Cycle> {
        None
    }
}

/// A run that can be repeated: once to record its inputs, and once beside each simulator.
pub struct Case {
    pub name: String,
    pub start: Box<dyn Fn() -> Box<dyn Subject>>,
}

impl Case {
    pub fn new<S: Subject + 'static>(name: impl Into<String>, start: impl Fn() -> S + 'static) -> Self {
        Self { name: name.into(), start: Box::new(move || Box::new(start())) }
    }
}

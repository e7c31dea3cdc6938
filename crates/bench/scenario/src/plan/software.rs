//! The async programs of a machine scenario.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use multiplus_input::quoted;
use multiplus_machine::{Config, MasterId};
use multiplus_message::{MAX_CLUSTERS, NODES_PER_CLUSTER};
use multiplus_program::driver::Program;
use multiplus_rtl::Names;

/// Programs may touch any address, so random traffic beside them keeps to each node's last MiB.
const PROGRAM_BYTES: usize = 63 << 20;
const MOST_PHASES: usize = 255;
const LONGEST_PHASE: usize = 32;
/// A node's phase until its program marks one.
const NO_PHASE: &str = "none";

/// Nodes that run the same program.
#[derive(Clone, Debug)]
pub struct Team {
    /// In the order given.
    pub nodes: Arc<[usize]>,
    /// What each of them runs.
    pub program: Program,
}

impl Team {
    /// The team of these nodes.
    pub fn new(nodes: impl IntoIterator<Item = usize>, program: Program) -> Self {
        // One more than any machine has is sure to be refused, and cuts an endless range short.
        Self { nodes: nodes.into_iter().take(MAX_CLUSTERS * NODES_PER_CLUSTER + 1).collect(), program }
    }
}

/// Programs, and the phases that they may mark.
#[derive(Clone, Debug, Default)]
pub struct Software {
    /// Each program, with its nodes.
    pub teams: Vec<Team>,
    /// The names that programs may give to their phases.
    pub phases: Vec<String>,
    /// They are known to move their data by DMA, so a story shows that path first.
    pub leads_with_dma: bool,
}

impl Software {
    pub(super) fn join(&mut self, other: Self) {
        self.teams.extend(other.teams);
        self.phases.extend(other.phases);
        self.leads_with_dma |= other.leads_with_dma;
    }

    /// Refuses what cannot run on this machine, beside the masters that are `taken` by lists of ops.
    pub(super) fn check(&self, config: &Config, mut taken: Vec<MasterId>) -> Result<(), String> {
        if self.teams.iter().any(|team| team.nodes.is_empty()) {
            return Err("a program is given to no node".into());
        }
        for node in self.nodes() {
            let master = MasterId::node(node);
            if !config.has(master) {
                return Err(format!("a program is given to node {node}, which the machine does not have"));
            }
            if taken.contains(&master) {
                return Err(format!("node {node} is given two programs"));
            }
            taken.push(master);
        }
        let is_plain = |name: &str| {
            (1..=LONGEST_PHASE).contains(&name.len())
                && name.bytes().all(|letter| letter.is_ascii_alphanumeric() || b"_-".contains(&letter))
        };
        match self.phases.iter().find(|name| !is_plain(name)) {
            Some(name) => Err(format!(
                "the phase {} must be 1 to {LONGEST_PHASE} letters, digits, `_` and `-`",
                quoted(name)
            )),
            None if self.phases.len() > MOST_PHASES => Err(format!("there are over {MOST_PHASES} phases")),
            None if self.teams.is_empty() && !self.phases.is_empty() => {
                Err("there are phases, but no program to mark them".into())
            }
            None => Ok(()),
        }
    }

    /// Whether there is no program.
    pub fn is_empty(&self) -> bool {
        self.teams.is_empty()
    }

    /// The nodes that have a program, team by team.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.teams.iter().flat_map(|team| team.nodes.iter().copied())
    }

    /// The offsets of every node that random traffic must keep off.
    pub(super) fn reserved(&self) -> Vec<Range<usize>> {
        (!self.is_empty()).then_some(0..PROGRAM_BYTES).into_iter().collect()
    }

    /// The phases as a waveform names them. Those names are static, so each list is leaked, once.
    pub fn phase_names(&self) -> &'static Names {
        static LEAKED: Mutex<BTreeMap<Vec<String>, &'static Names>> = Mutex::new(BTreeMap::new());
        let mut leaked = LEAKED.lock().unwrap_or_else(PoisonError::into_inner);
        leaked.entry(self.phases.clone()).or_insert_with(|| {
            let mut values = vec![NO_PHASE];
            values.extend(self.phases.iter().map(|name| &*name.clone().leak()));
            // A signal has at least one bit.
            values.resize(values.len().max(2), NO_PHASE);
            Box::leak(Box::new(Names { of: "Phase", values: values.leak() }))
        })
    }
}

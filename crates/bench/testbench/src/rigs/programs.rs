//! The executor of async programs: it resumes each when its processor is free, or its wait is over.

use std::sync::Arc;

use multiplus_bus::MEMBERS;
use multiplus_machine::{Machine, MasterId};
use multiplus_program::AccessError;
use multiplus_program::driver::{Next, Place, Request, Runner};
use multiplus_rtl::{Alarms, Cycle, Format, NEVER, Names, Probe, named};

use multiplus_check::{Checked, violation};
use multiplus_input::printable;
use multiplus_scenario::Action;
use multiplus_scenario::plan::MachinePlan;

use crate::{Completion, OpKind, Outcome, Violation};

/// How many of the waiting programs a violation describes.
const DESCRIBED: usize = 8;

named! {
    /// What a node's program is doing.
    enum ProgramState {
        Wait = "WAIT",
        Compute = "COMPUTE",
        Read = "READ",
        Write = "WRITE",
        Fetch = "FETCH",
        Dma = "DMA",
        Done = "DONE",
        Failed = "FAILED",
    }
}

/// What a sequencer does for a program.
pub(super) enum Turn {
    Act(Action),
    /// Resume it in this cycle, which may be [`NEVER`].
    Rest(Cycle),
    End,
}

#[derive(Debug)]
struct Running {
    node: usize,
    runner: Runner,
    state: ProgramState,
    /// It waits with no time set, so only a write can wake it.
    is_parked: bool,
    /// How many ops it has begun.
    ops: u64,
}

#[derive(Debug)]
pub(crate) struct Programs {
    /// By node. The place of each is its number as a block of the waveform.
    all: Vec<Running>,
    /// By [`MasterId::index`].
    places: Vec<Option<usize>>,
    phases: &'static Names,
    parked: usize,
    /// Those that were resumed in this cycle.
    resumed: Vec<usize>,
    failure: Option<Box<Violation>>,
}

/// A program's place in a waveform's hierarchy.
pub fn program_path(node: usize) -> String {
    format!("programs.node_{node}")
}

impl Programs {
    /// None if the scenario has no async program.
    pub fn new(plan: &MachinePlan, seed: u64) -> Option<Box<Self>> {
        if plan.software.is_empty() {
            return None;
        }
        let (phases, mut all) = (plan.software.phase_names(), Vec::new());
        for team in &plan.software.teams {
            all.extend(team.nodes.iter().enumerate().map(|(rank, &node)| {
                let place = Place { team: Arc::clone(&team.nodes), rank, seed, phases: phases.values };
                let runner = Runner::new(&team.program, place);
                Running { node, runner, state: ProgramState::Wait, is_parked: false, ops: 0 }
            }));
        }
        all.sort_by_key(|running| running.node);
        let mut places = vec![None; plan.config.clusters * MEMBERS];
        for (place, running) in all.iter().enumerate() {
            places[MasterId::node(running.node).index()] = Some(place);
        }
        Some(Box::new(Self { all, places, phases, parked: 0, resumed: Vec::new(), failure: None }))
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// How many have ended.
    pub fn ended(&self) -> usize {
        self.all.iter().filter(|running| running.state == ProgramState::Done).count()
    }

    pub(super) fn begin_cycle(&mut self) {
        self.resumed.clear();
    }

    /// Runs the master's program, if it has one, up to what it next waits for.
    pub(super) fn resume(&mut self, master: MasterId, now: Cycle) -> Option<Turn> {
        let place = self.places[master.index()]?;
        self.resumed.push(place);
        let running = &mut self.all[place];
        let (state, turn) = match running.runner.resume(now) {
            Next::Request(request) => turn_for(request, now),
            Next::Wait(until) => (ProgramState::Wait, Turn::Rest(until)),
            Next::Ended => (ProgramState::Done, Turn::End),
            Next::Failed(why) => return Some(self.fail(place, format!("fails in cycle {now}: {why}"))),
            Next::Panicked(why) => return Some(self.fail(place, format!("panics in cycle {now}: {why}"))),
        };
        running.state = state;
        running.ops += u64::from(matches!(turn, Turn::Act(_)));
        running.is_parked = matches!(turn, Turn::Rest(NEVER));
        self.parked += usize::from(running.is_parked);
        Some(turn)
    }

    /// Of several that fail in one cycle, the lowest node is reported, whatever order they ran in.
    fn fail(&mut self, place: usize, how: String) -> Turn {
        let is_lowest = self.all[..place].iter().all(|other| other.state != ProgramState::Failed);
        let Running { node, state, .. } = &mut self.all[place];
        *state = ProgramState::Failed;
        if is_lowest {
            let how = how.lines().map(printable).collect::<Vec<_>>().join("\n  ");
            self.failure =
                Some(violation!(ProgramSucceeds, program_path(*node), "the program of node {node} {how}"));
        }
        Turn::Rest(NEVER)
    }

    /// Gives an op's outcome to its master's program. Returns whether there is one.
    pub(super) fn answer(&mut self, completion: &Completion) -> bool {
        let Some(place) = self.places[completion.master.index()] else { return false };
        self.all[place].runner.answer(match completion.outcome {
            Outcome::Ok => Ok(completion.data()),
            Outcome::BusError => Err(AccessError::Bus(completion.target)),
            Outcome::ParityError => Err(AccessError::Parity(completion.target)),
            Outcome::Timeout => Err(AccessError::Timeout(completion.target)),
        });
        true
    }

    /// Wakes the programs that wait for this cycle's commits, and reports any that has failed.
    pub(super) fn observe(&mut self, machine: &Machine, alarms: &mut Alarms) -> Checked {
        for (node, _, transfer) in machine.commits().filter(|(_, _, transfer)| !transfer.word.is_read()) {
            let index = MasterId::node(node).index();
            let Some(running) = self.places[index].map(|place| &mut self.all[place]) else { continue };
            let (first, span) = (transfer.word.address().offset(), transfer.word.span(transfer.beat));
            let is_awaited = running.runner.note_write(first + span.start as u32..first + span.end as u32);
            if is_awaited && running.state == ProgramState::Wait {
                self.parked -= usize::from(std::mem::take(&mut running.is_parked));
                alarms.set(index, machine.now() + 1);
            }
        }
        self.failure.take().map_or(Ok(()), Err)
    }

    /// How many only a write can wake.
    pub(super) fn parked(&self) -> usize {
        self.parked
    }

    /// The violation for when no write will ever come.
    pub(super) fn endless_wait(&self) -> Box<Violation> {
        let mut parked = self.all.iter().filter(|running| running.is_parked).peekable();
        let block = parked.peek().map_or("programs".into(), |first| program_path(first.node));
        let mut detail = String::from("every program that has not ended waits, and no write is under way:");
        for Running { node, runner, .. } in parked.take(DESCRIBED) {
            let what = match printable(&runner.awaited().join(", or ")) {
                none if none.is_empty() => "a future that is not the model's".into(),
                some => some,
            };
            let phase = self.phases.values[runner.phase()];
            detail += &format!("\n  node {node}, in phase `{phase}`, waits for {what}");
        }
        if self.parked > DESCRIBED {
            detail += &format!("\n  and {} more", self.parked - DESCRIBED);
        }
        violation!(ProgramsProgress, block, "{detail}")
    }

    /// Each result that a program has recorded, with its node.
    pub(super) fn records(&self) -> Vec<(usize, String, f64)> {
        let of = |running: &Running| {
            let node = running.node;
            running.runner.records().into_iter().map(move |(name, value)| (node, name, value))
        };
        self.all.iter().flat_map(of).collect()
    }

    pub fn path(&self, block: usize) -> String {
        program_path(self.all[block].node)
    }

    pub fn probe(&self, block: usize, probe: &mut Probe) {
        let Running { runner, state, ops, .. } = &self.all[block];
        let width = self.phases.values.len().next_power_of_two().ilog2();
        probe.signal("phase", width, Format::Named(self.phases), runner.phase() as u64);
        probe.named("state", *state);
        probe.count("ops", 64, *ops);
    }

    /// The blocks whose signals may differ from the last cycle's.
    pub fn active(&self) -> &[usize] {
        &self.resumed
    }
}

fn turn_for(request: Request, now: Cycle) -> (ProgramState, Turn) {
    let (state, action) = match request {
        Request::Compute(cycles) => return (ProgramState::Compute, Turn::Rest(now + cycles)),
        Request::Read { address, size } => (ProgramState::Read, Action::new(OpKind::Read, address, size)),
        Request::Fetch { address, size } => (ProgramState::Fetch, Action::new(OpKind::Fetch, address, size)),
        Request::Write { address, size, data } => {
            (ProgramState::Write, Action { data: Some(data), ..Action::new(OpKind::Write, address, size) })
        }
        Request::Dma { from, to, size } => {
            (ProgramState::Dma, Action { target: to, ..Action::new(OpKind::Dma, from, size as usize) })
        }
    };
    (state, Turn::Act(Action { status: None, ..action }))
}

//! The software of each master: it turns a program's ops into accesses.

use std::collections::BTreeMap;
use std::sync::Arc;

use multiplus_bus::{MEMBERS, Response, Status};
use multiplus_interface::{Descriptor, DmaStatus};
use multiplus_machine::{Machine, MasterId, Side};
use multiplus_measure::Meter;
use multiplus_message::Word;
use multiplus_rtl::{Alarms, Cycle, NEVER};

use multiplus_check::{Attempt, Checked, require};
use multiplus_scenario::plan::MachinePlan;
use multiplus_scenario::traffic::{Feed, Random};
use multiplus_scenario::{Action, Step, hex};

use super::programs::{Programs, Turn};
use super::unchecked::Ended;
use crate::{Completion, Fate, OpKind, Outcome};

/// For each master whose op has had a message go wrong: the first one's fate, and the ports that
/// it went between.
pub(super) type Mishaps = BTreeMap<MasterId, (Fate, [usize; 2])>;

/// An op that has begun.
#[derive(Clone, Debug)]
struct Running {
    action: Action,
    offered: Cycle,
    start: Cycle,
    retries: u64,
    /// A DMA's descriptor has been set.
    programmed: bool,
}

#[derive(Clone, Debug)]
struct Sequencer {
    /// Its place among the scenario's programs; none for random traffic.
    program: Option<usize>,
    /// How many steps it has begun.
    begun: u64,
    running: Option<Running>,
    random: Random,
    /// Its share of the traffic, if it has no program.
    feed: Option<Feed>,
}

#[derive(Debug)]
pub(crate) struct Sequencers {
    plan: Arc<MachinePlan>,
    /// By [`MasterId::index`].
    all: Vec<Sequencer>,
    /// When each goes on.
    pub alarms: Alarms,
    due: Vec<usize>,
    /// How many have not finished.
    pub busy: usize,
    pub completions: Vec<Completion>,
    /// What each labelled read gave.
    pub labelled: Vec<Option<Vec<u8>>>,
    ended: Ended,
    /// The async programs, which stand in for their masters' steps.
    pub programs: Option<Box<Programs>>,
}

impl Sequencers {
    pub fn new(plan: &Arc<MachinePlan>, seed: u64, load_end: Cycle) -> Self {
        let count = plan.config.clusters * MEMBERS;
        let sequencer = |index| Sequencer {
            program: None,
            begun: 0,
            running: None,
            random: Random::new(seed, index),
            feed: None,
        };
        let mut all: Vec<Sequencer> = (0..count).map(sequencer).collect();
        plan.programs
            .iter()
            .enumerate()
            .for_each(|(program, (master, _))| all[master.index()].program = Some(program));
        for master in plan.config.masters().filter(|&master| !plan.has_program(master)) {
            all[master.index()].feed =
                plan.traffic.as_ref().map(|traffic| traffic.feed(master, seed, load_end));
        }
        let mut alarms = Alarms::new(count);
        let busy = plan.config.masters().inspect(|master| alarms.set(master.index(), 0)).count();
        let labelled = vec![None; plan.labels.len()];
        Self {
            plan: Arc::clone(plan),
            all,
            alarms,
            due: Vec::new(),
            busy,
            completions: Vec::new(),
            labelled,
            ended: Ended::default(),
            programs: Programs::new(plan, seed),
        }
    }

    /// How many ops there are, waits apart.
    pub fn total(&self) -> u64 {
        let random = (self.plan.config.masters().count() - self.plan.programs.len()) as u64;
        self.plan.actions().count() as u64
            + self.plan.traffic.as_ref().map_or(0, |traffic| traffic.total(random))
    }

    /// The number and the kind of the op that a master has begun.
    pub fn running(&self, master: MasterId) -> Option<(u64, OpKind)> {
        let Sequencer { running, begun, .. } = self.all.get(master.index())?;
        running.as_ref().map(|running| (begun - 1, running.action.kind))
    }

    /// No op of the traffic that has yet to begin was due earlier.
    pub fn earliest_due(&self) -> Cycle {
        self.all.iter().flat_map(|sequencer| &sequencer.feed).map(|feed| feed.due).min().unwrap_or(NEVER)
    }

    /// No op of the traffic that has yet to end was due earlier.
    pub fn earliest_unfinished(&self) -> Cycle {
        let loaded = self.all.iter().filter(|sequencer| sequencer.feed.is_some());
        let running = loaded.flat_map(|sequencer| &sequencer.running);
        running.map(|running| running.offered).fold(self.earliest_due(), Cycle::min)
    }

    /// Brings the end of a steady or bursty load forward. A master that waits for an op beyond it
    /// wakes, to find that it has finished.
    pub fn end_load_at(&mut self, end: Cycle, now: Cycle) {
        for (index, Sequencer { feed, running, .. }) in self.all.iter_mut().enumerate() {
            if feed.as_mut().is_some_and(|feed| feed.end_at(end)) && running.is_none() {
                self.alarms.set(index, now + 1);
            }
        }
    }

    /// Gives up the traffic that has not begun. `note` gets each op's master, and when it was due.
    #[cold]
    pub fn abandon(&mut self, mut note: impl FnMut(MasterId, Cycle)) {
        for (index, sequencer) in self.all.iter_mut().enumerate() {
            let (Some(feed), Some(traffic)) = (&mut sequencer.feed, &self.plan.traffic) else { continue };
            while feed.due != NEVER {
                note(MasterId::from_index(index), traffic.pass_over(MasterId::from_index(index), feed));
            }
        }
    }

    /// Starts the accesses that are due in this cycle.
    #[inline]
    pub fn issue(&mut self, machine: &mut Machine, meter: &mut Meter) {
        self.completions.clear();
        self.programs.iter_mut().for_each(|programs| programs.begin_cycle());
        self.alarms.ring(machine.now(), |index| self.due.push(index));
        while let Some(index) = self.due.pop() {
            self.go_on(MasterId::from_index(index), machine, meter);
        }
    }

    fn go_on(&mut self, master: MasterId, machine: &mut Machine, meter: &mut Meter) {
        let (sequencer, now) = (&mut self.all[master.index()], machine.now());
        let running = loop {
            if let Some(running) = &sequencer.running {
                break running;
            }
            let begin =
                |(action, offered)| Running { action, offered, start: now, retries: 0, programmed: false };
            if let (Some(feed), Some(traffic)) = (&mut sequencer.feed, &self.plan.traffic) {
                match feed.due {
                    NEVER => return self.busy -= 1,
                    due if due > now => return self.alarms.set(master.index(), due),
                    _ => sequencer.running = Some(begin(traffic.take(master, feed))),
                }
                meter.begin(master.index(), now);
                sequencer.begun += 1;
                continue;
            }
            let step = match self.programs.as_mut().and_then(|programs| programs.resume(master, now)) {
                Some(Turn::Act(action)) => {
                    sequencer.begun += 1;
                    Some(Step::Act(action))
                }
                Some(Turn::Rest(until)) => return self.alarms.set(master.index(), until),
                Some(Turn::End) => None,
                None => sequencer.next_step(&self.plan),
            };
            match step {
                Some(Step::Act(action)) => sequencer.running = Some(begin((action, now))),
                Some(Step::Wait(least, most)) => {
                    let cycles = least + sequencer.random.below((most - least) as usize + 1) as Cycle;
                    if cycles > 0 {
                        return self.alarms.set(master.index(), now + cycles);
                    }
                }
                None => return self.busy -= 1,
            }
        };
        let Action { kind, address, target, size, .. } = running.action;
        match kind {
            OpKind::Write => machine.start(
                master,
                Side::Data,
                Word::write(address, size),
                running.action.bytes().unwrap_or_default(),
            ),
            OpKind::Read | OpKind::Poll => machine.start(master, Side::Data, Word::read(address, size), &[]),
            OpKind::Fetch => machine.start(master, Side::Instruction, Word::read(address, size), &[]),
            OpKind::Dma if running.programmed => {
                machine.start(master, Side::Data, DmaStatus::word(master.cluster()), &[])
            }
            OpKind::Dma => {
                let descriptor =
                    Descriptor { source: address.bits(), destination: target.bits(), length: size as u64 };
                machine.start(master, Side::Data, Descriptor::word(master.cluster()), &descriptor.to_bytes());
            }
        }
    }

    /// Takes the end of a master's access, which may end its op.
    pub(super) fn finish(
        &mut self,
        master: MasterId,
        response: Response,
        machine: &Machine,
        mishaps: &mut Mishaps,
    ) -> Checked {
        let (sequencer, burst, now) = (&mut self.all[master.index()], machine.burst(master), machine.now());
        let Some(running) = &mut sequencer.running else { return Ok(()) };
        running.retries += u64::from(response.retries);
        let polls_on = || match running.action.bytes() {
            Some(awaited) => awaited != &burst[..awaited.len()],
            None => sequencer.feed.as_ref().is_some_and(|feed| now < feed.patience),
        };
        let status = match (running.action.kind, response.status) {
            (OpKind::Poll, Status::Ok) if polls_on() => Err(0),
            (OpKind::Dma, Status::Ok) if !std::mem::replace(&mut running.programmed, true) => Err(0),
            (OpKind::Dma, Status::Ok) => match dma_status(burst) {
                DmaStatus::Busy => Err(machine.config().timing.retry_wait),
                DmaStatus::Ended(status) => Ok(status),
            },
            (_, status) => Ok(status),
        };
        self.alarms.set(master.index(), now + 1 + status.err().unwrap_or(0));
        let (Ok(status), Some(Running { action, offered, start, retries, .. })) =
            (status, sequencer.running.take_if(|_| status.is_ok()))
        else {
            return Ok(());
        };

        let Action { kind: op, address, target, size, .. } = action;
        let (outcome, number) = (Outcome::of(status), sequencer.begun - 1);
        let data = (op == OpKind::Write || op != OpKind::Dma && outcome == Outcome::Ok).then_some(*burst);
        let mishap = mishaps.remove(&master);
        let unheard = if outcome == Outcome::Timeout { Fate::Lost } else { Fate::Ok };
        if sequencer.program.is_some() {
            self.ended.note(master, number, outcome);
        }
        let completion = Completion {
            master,
            number,
            op,
            address,
            target,
            size,
            offered,
            start,
            end: now,
            outcome,
            fate: mishap.map_or(unheard, |(fate, _)| fate),
            retries,
            data,
        };
        let place = self.completions.partition_point(|other| other.master < master);
        let goes_on = self.programs.as_mut().is_some_and(|programs| programs.answer(&completion));
        self.completions.insert(place, completion);
        if let (Some(feed), Some(traffic)) = (&mut sequencer.feed, &self.plan.traffic) {
            traffic.rest(feed, now + 1);
        }
        if !goes_on && sequencer.is_finished(&self.plan) {
            self.alarms.set(master.index(), NEVER);
            self.busy -= 1;
        }
        self.check(place, &action).map_err(|violation| {
            let side = if matches!(op, OpKind::Fetch | OpKind::Dma) { Side::Instruction } else { Side::Data };
            let is_read = !matches!(op, OpKind::Write | OpKind::Dma);
            let violation =
                violation.on_trip(Attempt { master, side, is_read, address: target, size, start });
            mishap.into_iter().fold(violation, |violation, (_, way)| violation.on_way(side, way, start))
        })
    }

    /// The scenario's expectations that have not been compared.
    pub fn unchecked(&self) -> Vec<String> {
        self.ended.unchecked(&self.plan, &self.labelled)
    }

    /// Holds an op that has ended to what the scenario expects of it.
    fn check(&mut self, place: usize, action: &Action) -> Checked {
        let completion @ Completion { master, number, op, address, outcome, .. } = &self.completions[place];
        let (block, op) = (|| format!("{}.processor", master.path()), op.name());
        if let Some(due) = action.status {
            require!(
                *outcome == due,
                ExpectedStatus,
                block(),
                "master {master}, op {number}, {op} of {address}: expected {due}, but it ends with {outcome}"
            );
        }
        let got = completion.data();
        if let Some(due) = action.bytes().filter(|_| *outcome == Outcome::Ok) {
            require!(
                got == due,
                ExpectedData,
                block(),
                "master {master}, op {number}, {op} of {address}: expected {}, but it gets {}",
                hex(due),
                hex(got)
            );
        }
        let Some(label) = action.label.filter(|_| *outcome == Outcome::Ok) else { return Ok(()) };
        self.labelled[label] = Some(got.to_vec());
        for forbidden in &self.plan.forbidden {
            let values = || {
                forbidden
                    .iter()
                    .map(|(label, bytes)| format!("{} = {}", self.plan.labels[*label], hex(bytes)))
                    .collect::<Vec<_>>()
            };
            let occurs = forbidden.iter().all(|(label, bytes)| self.labelled[*label].as_ref() == Some(bytes));
            require!(!occurs, ForbiddenOutcome, block(), "the reads give {}", values().join(", "));
        }
        Ok(())
    }
}

/// The status that a read of the DMA controller's register has given.
pub(super) fn dma_status(burst: &[u8]) -> DmaStatus {
    DmaStatus::from_bits(u64::from_be_bytes(burst.as_chunks().0[0]))
}

impl Sequencer {
    fn is_finished(&self, plan: &MachinePlan) -> bool {
        match self.program {
            Some(program) => self.begun == plan.programs[program].1.count() as u64,
            None => self.feed.as_ref().is_none_or(|feed| feed.due == NEVER),
        }
    }

    fn next_step(&mut self, plan: &MachinePlan) -> Option<Step> {
        let step = plan.programs[self.program?].1.step(self.begun as usize)?;
        self.begun += 1;
        Some(step)
    }
}

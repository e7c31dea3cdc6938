//! A machine, with a program or random traffic on each master.

use std::collections::BTreeMap;
use std::sync::Arc;

use multiplus_bus::MEMBERS;
use multiplus_fabric::Disturbance;
use multiplus_machine::{BusId, Machine, MasterId, Place, Side};
use multiplus_measure::{Course, Item, Meter};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Design, NEVER};

use multiplus_check::Checked;
use multiplus_check::pins::Judge;
use multiplus_scenario::plan::{MachinePlan, Plan};

use super::monitors::Monitors;
use super::rig::Rig;
use super::sequencer::Sequencers;
use crate::faults::{FaultAccount, Injector};
use crate::report::{AccessStats, Class, LONG_TIMEOUT, MachineResults, MessageCounts, Results};
use crate::sockets::Fitted;
use crate::{Completion, Error, OpKind, Options, Replace};

#[derive(Debug)]
pub(crate) struct MachineRig {
    plan: Arc<MachinePlan>,
    pub machine: Machine,
    pub sequencers: Sequencers,
    pub monitors: Monitors,
    disturbances: Vec<(Link, Disturbance)>,
    /// Whether anything was awake in an earlier network cycle of this cycle.
    has_stirred: bool,
    /// By op, then class.
    stats: [[AccessStats; Class::ALL.len()]; OpKind::ALL.len()],
    meter: Meter,
}

impl MachineRig {
    pub fn new(
        plan: &Arc<MachinePlan>,
        run: &Plan,
        options: Options,
        injector: &Injector,
        blocks: &[Replace],
    ) -> Result<Self, Error> {
        let mut machine = Machine::new(&plan.config);
        machine.use_vectors(options.vectors);
        let fitted = Fitted::machine(&mut machine, blocks)?;
        let mut monitors = Monitors::new(&machine, options, injector, fitted);
        for (address, bytes) in plan.preloads.iter().flat_map(|preload| &preload.runs) {
            let replaced = || {
                Error::new(Place::Memory(address.node()), "it is replaced, so `[[memory]]` cannot fill it")
            };
            machine.storage_mut(address.node()).ok_or_else(replaced)?.fill(address.offset(), bytes);
            monitors.scoreboard.shadow.fill(*address, bytes);
        }
        let places = plan.config.clusters * MEMBERS;
        let is_loaded = |master| plan.config.has(master) && !plan.has_program(master);
        let course = run.period().map(|period| {
            Course::new(period, (0..places).map(MasterId::from_index).map(is_loaded), run.max_cycles)
        });
        let meter = Meter::new(course, places, plan.config.masters().count());
        Ok(Self {
            plan: Arc::clone(plan),
            sequencers: Sequencers::new(plan, run.seed, meter.offering_end()),
            monitors,
            machine,
            disturbances: Vec::new(),
            has_stirred: false,
            stats: OpKind::ALL.map(|_| Class::ALL.map(|_| AccessStats::roomy())),
            meter,
        })
    }

    #[inline(always)]
    fn inject(&mut self, injector: &mut Injector) {
        let now = self.machine.now();
        if injector.take_turn(now) {
            injector.wait_states(now).for_each(|(node, cycles)| self.machine.set_wait_states(node, cycles));
            if injector.forces.have_begun() {
                self.machine.force(injector.forces.on_buses());
            }
        }
        self.disturb_links(injector);
    }

    #[inline]
    pub fn has_network_edge(&self) -> bool {
        let (phase, ratio) = self.machine.clock_phase();
        phase + 1 < ratio
    }

    /// An edge of the networks' clock alone; then the next network cycle's faults and checks.
    #[inline(never)]
    pub fn tick_networks(&mut self, injector: &mut Injector, all_awake: bool) -> Checked {
        self.has_stirred |= self.machine.next_event(self.now() + 1) == self.now();
        if all_awake {
            self.machine.wake_all();
        }
        self.machine.tick_networks();
        self.disturb_links(injector);
        self.monitors.observe_links(&self.machine, injector)
    }

    #[inline(always)]
    fn disturb_links(&mut self, injector: &mut Injector) {
        for side in Side::BOTH {
            if injector.disturbs(side) {
                self.disturb_network(side, injector);
            }
        }
    }

    fn disturb_network(&mut self, side: Side, injector: &mut Injector) {
        let (now, tracker) = (self.now(), self.monitors.networks[side as usize].tracker.as_mut());
        injector.disturbances((side, self.machine.network(side)), tracker, now, &mut self.disturbances);
        self.disturbances
            .drain(..)
            .for_each(|(link, disturbance)| self.machine.disturb(side, link, disturbance));
        injector.note_crossings(side, self.machine.network(side));
    }

    fn buses(&self) -> impl Iterator<Item = BusId> {
        (0..2 * self.plan.config.clusters).map(BusId::from_index)
    }

    /// A late edge is corrected once its bus has been released with every rule kept, as all have at
    /// the end of a complete run.
    pub fn jitter_account(&self, is_complete: bool) -> Option<FaultAccount> {
        let hits = self.buses().map(|id| self.machine.bus(id).delayed_edges()).sum();
        let corrected = if is_complete { hits } else { self.monitors.absorbed_edges() };
        let account = |_| FaultAccount { fault: "jitter".into(), hits, corrected, ..FaultAccount::default() };
        self.plan.config.jitter.map(account)
    }

    pub fn long_wait(&self, injector: &Injector) -> Option<String> {
        /// No interface takes this long to send a message on an idle network.
        const OVERDUE: Cycle = 20_000;
        let (access, timeout) =
            (self.monitors.scoreboard.oldest_remote()?, self.plan.config.interface().timeout);
        let is_hopeless = self.now() > access.start + OVERDUE
            && self.machine.network(access.side).is_asleep()
            && (self.monitors.is_side_drained(access.side) || injector.blocks_for_good());
        (timeout >= LONG_TIMEOUT && is_hopeless).then(|| {
            format!(
                "the {access} will get no reply, and only waits for its time-out of {timeout} cycles; \
                 `interface.timeout` sets that"
            )
        })
    }
}

impl Rig for MachineRig {
    #[inline]
    fn now(&self) -> Cycle {
        self.machine.now()
    }

    #[inline]
    fn observe(&mut self, injector: &mut Injector) -> Checked {
        self.inject(injector);
        if self.meter.course.as_ref().is_some_and(|course| course.cut_off == self.now()) {
            self.sequencers.abandon(|master, offered| self.meter.abandon(master.index(), 1, offered));
        }
        self.sequencers.issue(&mut self.machine, &mut self.meter);
        let mut checked = self.monitors.observe(&self.machine, injector);
        // Every op that ends is logged, also in the cycle of a violation.
        for (master, response) in self.machine.finished() {
            checked = checked.and(self.sequencers.finish(
                master,
                response,
                &self.machine,
                &mut self.monitors.mishaps,
            ));
        }
        if let Some(programs) = &mut self.sequencers.programs {
            checked = checked.and(programs.observe(&self.machine, &mut self.sequencers.alarms));
        }
        for completion in &self.sequencers.completions {
            self.stats[completion.op as usize][Class::of(completion) as usize].add(completion);
            let &Completion { master, offered, start, end, .. } = completion;
            self.meter.add(Item { source: master.index(), amount: 1, offered, begun: start, ended: end });
        }
        if let Some(course) =
            self.meter.course.as_mut().filter(|course| course.next_look == self.machine.now())
        {
            course.look(self.sequencers.earliest_unfinished());
            self.sequencers.end_load_at(course.window.end, self.machine.now());
        }
        checked
    }

    #[inline]
    fn is_complete(&mut self, injector: &mut Injector) -> Checked<bool> {
        // A write that timed out may still be on its way to wake a program, so the machine must be still.
        if let Some(programs) = &self.sequencers.programs
            && programs.parked() == self.sequencers.busy.max(1)
            && self.machine.next_event(injector.next_turn()) == NEVER
        {
            return Err(programs.endless_wait());
        }
        let is_offering = self.meter.course.as_ref().is_some_and(|course| self.now() + 1 < course.window.end);
        if self.sequencers.busy > 0 || is_offering {
            return Ok(false);
        }
        if self.monitors.is_drained() {
            return Ok(true);
        }
        let is_stuck = self.machine.next_event(injector.next_turn().min(self.monitors.deadline())) == NEVER;
        if is_stuck && !injector.blocks_for_good() {
            self.monitors.require_drained(&self.machine).inspect_err(|_| injector.note_lost())?;
        }
        if is_stuck {
            injector.note_timed_out();
        }
        Ok(is_stuck)
    }

    #[inline]
    fn advance(&mut self, limit: Cycle, all_awake: bool) {
        let now = self.machine.now();
        // The first cycle in which all is still is not passed over: `is_complete` must see it.
        let was_asleep = !std::mem::take(&mut self.has_stirred) && self.machine.next_event(now + 1) > now;
        if all_awake {
            self.machine.wake_all();
        }
        self.machine.tick();
        if was_asleep && limit > now + 1 {
            let phases =
                self.meter.course.iter().flat_map(|course| [course.next_stop(now + 1), course.cut_off]);
            let limit = phases.filter(|&cycle| cycle > now).fold(limit, Cycle::min);
            let limit = self
                .machine
                .next_event(limit.min(self.monitors.scoreboard.review).min(self.monitors.deadline()));
            self.machine.skip_idle(self.sequencers.alarms.earliest(now + 1, limit));
        }
    }

    fn results(&self) -> Results {
        let mut accesses = BTreeMap::new();
        for (op, row) in OpKind::ALL.into_iter().zip(&self.stats) {
            let used = Class::ALL.into_iter().zip(row).filter(|(_, stats)| stats.latency.count() > 0);
            accesses.extend(used.map(|(class, stats)| ((op, class), stats.clone())));
        }
        let mut messages = MessageCounts { sent: self.monitors.messages, ..MessageCounts::default() };
        for counters in self.buses().map(|id| self.machine.interface(id).counters()) {
            messages.outvoted += u64::from(counters.outvoted);
            messages.damaged += u64::from(counters.damaged);
            messages.unmatched += u64::from(counters.unmatched);
            messages.overflowed += u64::from(counters.overflowed);
        }
        let labelled = self.plan.labels.iter().zip(&self.sequencers.labelled);
        let labelled = labelled.filter_map(|(label, bytes)| Some((label.clone(), bytes.clone()?))).collect();
        let records = self.sequencers.programs.iter().flat_map(|programs| programs.records()).collect();
        let unchecked = self.sequencers.unchecked();
        Results::Machine(MachineResults {
            config: self.plan.config,
            accesses,
            messages,
            labelled,
            records,
            unchecked,
        })
    }

    fn hardware(&self) -> &dyn Design {
        &self.machine
    }

    fn meter(&self) -> &Meter {
        &self.meter
    }

    fn judges(&self) -> Vec<&Judge> {
        self.monitors.judges().collect()
    }

    fn completions(&self) -> &[Completion] {
        &self.sequencers.completions
    }

    fn progress(&self) -> (u64, u64) {
        if let Some(programs) = &self.sequencers.programs {
            return (programs.ended() as u64, programs.len() as u64);
        }
        match &self.meter.course {
            Some(course) => course.progress(self.sequencers.earliest_due(), self.now()),
            None => (self.meter.ended().0, self.sequencers.total()),
        }
    }
}

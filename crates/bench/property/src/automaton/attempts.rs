//! The open attempts of one instance. One begins in every tick, but ticks that repeat the last are only counted.

use multiplus_rtl::{NEVER, named};
use rustc_hash::FxHashMap;

use super::cohort::Cohort;
pub(crate) use super::cohort::Tick;
use super::drift::Drift;
use super::sequence::Letter;
use super::states::{Automaton, START, Target};

named! {
    /// What a waveform shows of a property.
    pub enum PropertyStatus {
        /// No attempt is open.
        Idle = "IDLE",
        /// Some are.
        Pending = "PENDING",
        /// One has succeeded in this cycle, and not vacuously.
        Matched = "MATCHED",
        /// Its `disable iff` holds.
        Disabled = "DISABLED",
        /// An assertion's attempt has failed.
        Failed = "FAILED",
    }
}

/// Cohorts that are not neighbours are only joined once there are so many.
const FEW: usize = 16;

/// What a tick has brought.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    /// When the first attempt began that has failed.
    pub failed: Option<Tick>,
    pub is_too_large: bool,
    pub status: PropertyStatus,
}

/// Room for a tick's work, which all instances share.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    cohorts: Vec<Cohort>,
    decisions: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Attempts {
    /// In the order of their first attempts.
    cohorts: Vec<Cohort>,
    /// Matches of antecedents, and attempts that have succeeded, but not vacuously.
    counts: [u64; 2],
    /// What each tick of a rest adds to those.
    rates: [u32; 2],
    /// The first tick that is not counted yet, and the first that is not like the last.
    next: Tick,
    alarm: Tick,
    /// That of the last tick, unless it was disabled.
    letter: Option<Letter>,
    /// How many cohorts there were after the last search for equal ones.
    distinct: u32,
    is_drifting: bool,
    drift: Option<Box<Drift>>,
}

impl Attempts {
    /// The first tick that must be taken even if the letter stays.
    #[inline]
    pub fn alarm(&self) -> Tick {
        self.alarm
    }

    /// Whether a tick with this letter would only repeat the last.
    #[inline]
    pub fn rests(&self, letter: Option<Letter>, now: Tick) -> bool {
        letter == self.letter && now < self.alarm
    }

    /// Triggers, successes and open attempts, before tick `end`.
    pub fn tally(&self, end: Tick) -> [u64; 3] {
        let mut all = self.clone();
        all.catch_up(end);
        [all.counts[0], all.counts[1], all.cohorts.iter().map(|cohort| cohort.count).sum()]
    }

    /// When the first attempt began that fails if there is no tick `end`.
    pub fn unmet(&mut self, automaton: &Automaton, end: Tick) -> Option<Tick> {
        self.catch_up(end);
        self.cohorts
            .iter()
            .find(|cohort| !automaton.holds_at_the_end(cohort.state))
            .map(|cohort| cohort.since)
    }

    pub fn move_to(&mut self, new: &mut Automaton, old: &Automaton) {
        self.cohorts.iter_mut().for_each(|cohort| cohort.state = new.adopt(old, cohort.state));
        self.drift.iter_mut().for_each(|drift| drift.forget());
    }

    fn numbers<'a>(counts: &'a mut [u64; 2], cohorts: &'a mut [Cohort]) -> impl Iterator<Item = &'a mut u64> {
        counts.iter_mut().chain(cohorts.iter_mut().flat_map(|Cohort { count, since, deadlines, .. }| {
            [count, since].into_iter().chain(deadlines.iter_mut().map(|deadline| &mut deadline.at))
        }))
    }

    #[inline]
    fn catch_up(&mut self, end: Tick) {
        let ticks = end - std::mem::replace(&mut self.next, end);
        match self.drift.as_ref().filter(|_| self.is_drifting) {
            Some(drift) => Self::numbers(&mut self.counts, &mut self.cohorts)
                .zip(&drift.gains)
                .for_each(|(number, gain)| *number = number.wrapping_add(gain.wrapping_mul(ticks))),
            None => self.count(self.rates.map(|rate| u64::from(rate) * ticks)),
        }
    }

    #[inline]
    fn count(&mut self, more: [u64; 2]) {
        self.counts = [0, 1].map(|kind| self.counts[kind].saturating_add(more[kind]));
    }

    /// Takes tick `now`. Without a `letter` the property is disabled.
    #[inline]
    pub fn step(
        &mut self,
        automaton: &mut Automaton,
        letter: Option<Letter>,
        now: Tick,
        scratch: &mut Scratch,
    ) -> Outcome {
        let is_repeat = std::mem::replace(&mut self.letter, letter) == letter && self.next == now;
        self.catch_up(now);
        (self.next, self.alarm, self.rates, self.is_drifting) = (now + 1, NEVER, [0; 2], false);
        let mut outcome = Outcome { failed: None, is_too_large: false, status: PropertyStatus::Idle };
        let Some(letter) = letter else {
            self.cohorts.clear();
            return Outcome { status: PropertyStatus::Disabled, ..outcome };
        };
        let first = automaton.find(START, letter, &[]);
        let (target, triggers) = (automaton[first].target, automaton[first].triggers);
        if matches!(target, Target::Vacuous | Target::Holds | Target::Fails)
            && self.all_wait(automaton, letter, now)
        {
            self.rates = [triggers as u32, u32::from(target == Target::Holds)];
            self.count(self.rates.map(u64::from));
            outcome.failed = (target == Target::Fails).then_some(now);
            outcome.status = match target {
                Target::Holds => PropertyStatus::Matched,
                _ if self.cohorts.is_empty() => PropertyStatus::Idle,
                _ => PropertyStatus::Pending,
            };
            return outcome;
        }
        self.move_all(automaton, letter, now, scratch, &mut outcome);
        self.alarm = now + 1;
        match is_repeat {
            true => self.look_for_drift(&mut scratch.decisions),
            false => self.drift.iter_mut().for_each(|drift| drift.forget()),
        }
        outcome
    }

    /// Whether no open attempt moves in this tick. If so, the alarm is set to the first deadline.
    #[inline]
    fn all_wait(&mut self, automaton: &mut Automaton, letter: Letter, now: Tick) -> bool {
        self.cohorts.iter().all(|cohort| {
            self.alarm = cohort.deadlines.iter().fold(self.alarm, |alarm, deadline| alarm.min(deadline.at));
            let id = automaton.find(cohort.state, letter, &[]);
            self.alarm > now && automaton[id].is_idle
        })
    }

    fn move_all(
        &mut self,
        automaton: &mut Automaton,
        letter: Letter,
        now: Tick,
        scratch: &mut Scratch,
        outcome: &mut Outcome,
    ) {
        let Scratch { cohorts: old, decisions } = scratch;
        decisions.clear();
        old.append(&mut self.cohorts);
        let mut take = |mut cohort: Cohort| {
            let id = automaton.find(cohort.state, letter, &cohort.ringing(now));
            let (step, mut decision) = (&automaton[id], u64::from(id) << 2 | u64::from(cohort.count > 1));
            let successes = if step.target == Target::Holds { cohort.count } else { 0 };
            self.count([step.triggers.saturating_mul(cohort.count), successes]);
            match step.target {
                Target::Vacuous => {}
                Target::Holds => outcome.status = PropertyStatus::Matched,
                Target::Fails => _ = outcome.failed.get_or_insert(cohort.since),
                Target::TooLarge => outcome.is_too_large = true,
                Target::Open(state) => {
                    cohort.enter(state, &step.timers, now);
                    match self.cohorts.last_mut().is_some_and(|last| last.absorb(&cohort)) {
                        true => decision |= 2,
                        false => self.cohorts.push(cohort),
                    }
                }
            }
            decisions.push(decision);
        };
        for mut cohort in old.drain(..) {
            cohort.split(now).into_iter().for_each(&mut take);
            take(cohort);
        }
        take(Cohort { state: START, count: 1, since: now, deadlines: Default::default() });
        if outcome.status == PropertyStatus::Idle && !self.cohorts.is_empty() {
            outcome.status = PropertyStatus::Pending;
        }
        if self.cohorts.len() > FEW.max(2 * self.distinct as usize) {
            self.join_equals();
            decisions.push(u64::MAX - now);
        }
    }

    #[cold]
    fn join_equals(&mut self) {
        let (mut places, mut joined) = (FxHashMap::default(), Vec::<Cohort>::new());
        for cohort in self.cohorts.drain(..) {
            let place = *places.entry((cohort.state, cohort.deadlines.clone())).or_insert(joined.len());
            if !joined.get_mut(place).is_some_and(|earlier| earlier.absorb(&cohort)) {
                joined.push(cohort);
            }
        }
        (self.distinct, self.cohorts) = (joined.len() as u32, joined);
    }

    fn look_for_drift(&mut self, decisions: &mut Vec<u64>) {
        let deadlines = self.cohorts.iter().flat_map(|cohort| &cohort.deadlines);
        decisions.extend(deadlines.map(|deadline| u64::from(deadline.is_staggered)));
        let drift = self.drift.get_or_insert_default();
        if !drift.note(decisions, Self::numbers(&mut self.counts, &mut self.cohorts).map(|number| *number)) {
            return;
        }
        // The decisions hold until a deadline that stands still is reached, or a cohort that dwindles is nearly gone.
        let (mut gains, mut alarm) = (&drift.gains[2..], NEVER);
        for cohort in &self.cohorts {
            let own;
            (own, gains) = gains.split_at(2 + cohort.deadlines.len());
            if own[0].cast_signed() < 0 {
                alarm = alarm.min(self.next + cohort.count.saturating_sub(3) / own[0].wrapping_neg());
            }
            for (deadline, gain) in cohort.deadlines.iter().zip(&own[2..]) {
                alarm = alarm.min(match gain {
                    0 => deadline.at,
                    1 => NEVER,
                    _ => self.next,
                });
            }
        }
        (self.alarm, self.is_drifting) = (alarm, true);
    }
}

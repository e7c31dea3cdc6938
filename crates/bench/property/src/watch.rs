//! Like instances of one statement, tick by tick. One sleeps until an input changes or its alarm rings.

use multiplus_rtl::{Format, NEVER};

use crate::automaton::attempts::{Attempts, PropertyStatus, Scratch, Tick};
use crate::automaton::sequence::Test;
use crate::automaton::states::Automaton;
use crate::signals::compiler::Compiled;
use crate::signals::logic::History;
use crate::signals::taps::TapId;
use crate::statement::{Kind, Statement};

/// How an instance has come to grief.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grief {
    /// The attempt that began in this tick has failed.
    Fails(Tick),
    /// That attempt is strong, and open at the end.
    Unmet(Tick),
    TooLarge,
}

#[derive(Debug)]
pub(crate) struct Watch {
    /// The place of its statement, and the number of its first instance among all.
    pub statement: usize,
    pub first: usize,
    /// Its ticks in a cycle of the main clock.
    pub ratio: u64,
    /// What the property calls each input.
    inputs: Vec<(String, Format)>,
    compiled: Compiled,
    automaton: Automaton,
    disable: Option<Test>,
    is_assertion: bool,
    /// By instance, then input or history.
    taps: Vec<TapId>,
    histories: Vec<History>,
    /// By instance.
    attempts: Vec<Attempts>,
    pub statuses: Vec<PropertyStatus>,
    alarms: Vec<Tick>,
    /// A bit for each instance that takes the next tick.
    awake: Vec<u64>,
    /// No instance has anything to do before this tick.
    pub alarm: Tick,
    /// No sleeping one has.
    earliest: Tick,
    /// The tick after the last that was taken.
    end: Tick,
    results: Vec<u64>,
    scratch: Scratch,
}

impl Watch {
    pub fn new(
        (place, statement): (usize, &Statement),
        [first, instances]: [usize; 2],
        ratio: u64,
        inputs: Vec<(String, Format)>,
        compiled: Compiled,
        taps: Vec<TapId>,
    ) -> Self {
        let lowered = &statement.lowered;
        Self {
            statement: place,
            first,
            ratio,
            inputs,
            automaton: Automaton::new(lowered.goal.clone(), lowered.has_antecedent),
            disable: lowered.disable,
            is_assertion: statement.wording().kind == Kind::Assert,
            taps,
            histories: vec![History::default(); instances * compiled.histories.len()],
            attempts: vec![Attempts::default(); instances],
            statuses: vec![PropertyStatus::Idle; instances],
            alarms: vec![0; instances],
            awake: vec![0; instances.div_ceil(64)],
            alarm: 0,
            earliest: 0,
            end: 0,
            results: vec![0; compiled.logic.results()],
            scratch: Scratch::default(),
            compiled,
        }
    }

    #[inline]
    pub fn wake(&mut self, instance: usize) {
        self.awake[instance / 64] |= 1 << (instance % 64);
        self.alarm = 0;
    }

    #[inline]
    fn evaluate(&mut self, instance: usize, values: &[u64], now: Option<Tick>) -> (u64, Tick) {
        let (taps, histories) = (&self.taps[instance * self.inputs.len()..], self.compiled.histories.len());
        let histories = &mut self.histories[instance * histories..];
        self.compiled.logic.evaluate(|input| values[taps[input] as usize], histories, &mut self.results, now)
    }

    /// Takes the values that signals had before cycle 0.
    pub fn reset(&mut self, values: &[u64]) {
        (0..self.attempts.len()).for_each(|instance| _ = self.evaluate(instance, values, None));
    }

    /// Takes tick `now`, and adds the instances whose status changes to `changed`. Returns the first that comes to grief.
    pub fn step(&mut self, now: Tick, values: &[u64], changed: &mut Vec<usize>) -> Option<(usize, Grief)> {
        self.end = now + 1;
        if self.alarm > now {
            return None;
        }
        if let Some(old) = self.automaton.renew() {
            self.attempts.iter_mut().for_each(|attempts| attempts.move_to(&mut self.automaton, &old));
        }
        if self.earliest <= now {
            self.ring(now);
        }
        let (mut grief, mut stays_awake) = (None, false);
        for word in 0..self.awake.len() {
            for bit in multiplus_rtl::ones(std::mem::take(&mut self.awake[word])) {
                let instance = word * 64 + bit;
                let (letter, history_alarm) = self.evaluate(instance, values, Some(now));
                let letter =
                    Some(letter).filter(|&letter| !self.disable.is_some_and(|test| test.holds(letter)));
                let attempts = &mut self.attempts[instance];
                if !attempts.rests(letter, now) {
                    let outcome = attempts.step(&mut self.automaton, letter, now, &mut self.scratch);
                    let failure = outcome.failed.filter(|_| self.is_assertion).map(Grief::Fails);
                    let status = if failure.is_some() { PropertyStatus::Failed } else { outcome.status };
                    let own = failure.or(outcome.is_too_large.then_some(Grief::TooLarge));
                    grief = grief.or(own.map(|own| (instance, own)));
                    if std::mem::replace(&mut self.statuses[instance], status) != status {
                        changed.push(self.first + instance);
                    }
                }
                let alarm = attempts.alarm().min(history_alarm);
                let is_awake = alarm == now + 1;
                self.alarms[instance] = if is_awake { NEVER } else { alarm };
                self.earliest = self.earliest.min(self.alarms[instance]);
                self.awake[word] |= u64::from(is_awake) << bit;
                stays_awake |= is_awake;
            }
        }
        self.alarm = if stays_awake { now + 1 } else { self.earliest };
        grief
    }

    fn ring(&mut self, now: Tick) {
        self.earliest = NEVER;
        for (instance, &alarm) in self.alarms.iter().enumerate() {
            match alarm <= now {
                true => self.awake[instance / 64] |= 1 << (instance % 64),
                false => self.earliest = self.earliest.min(alarm),
            }
        }
    }

    /// The first instance of an assertion that fails because the run ends.
    pub fn finish(&mut self) -> Option<(usize, Grief)> {
        let mut all = self.attempts.iter_mut().enumerate().filter(|_| self.is_assertion);
        let (instance, since) =
            all.find_map(|(instance, own)| Some((instance, own.unmet(&self.automaton, self.end)?)))?;
        self.statuses[instance] = PropertyStatus::Failed;
        Some((instance, Grief::Unmet(since)))
    }

    /// Each instance's triggers, successes and open attempts.
    pub fn tallies(&self) -> impl Iterator<Item = [u64; 3]> {
        self.attempts.iter().map(|attempts| attempts.tally(self.end))
    }

    /// What an instance saw in the last tick.
    pub fn seen(&self, instance: usize, values: &[u64]) -> Vec<String> {
        let now = self.taps[instance * self.inputs.len()..].iter().map(|&tap| values[tap as usize]);
        let before =
            self.histories[instance * self.compiled.histories.len()..].iter().map(|history| history.shown);
        let all = self.inputs.iter().zip(now).chain(self.compiled.histories.iter().zip(before));
        all.map(|((name, format), value)| match format {
            Format::Named(names) if value < names.values.len() as u64 => {
                format!("{name} = {}", names.values[value as usize])
            }
            Format::Hex | Format::Binary if value > 1 => format!("{name} = 'h{value:x}"),
            _ => format!("{name} = {value}"),
        })
        .collect()
    }
}

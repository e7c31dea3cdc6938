//! A dump, from its first byte to a verdict.
//!
//! A dump may not say which end of a vector is which, nor whether an edge sees the inputs that change
//! with it. Each way to read it gets a model of its own, and the wrong ones soon fall out.

use std::io::{self, Read, Seek, Write};

use multiplus_input::Error;

use crate::binding::{self, Binder, Doubt};
use crate::blocks;
use crate::checker::Mismatch;
use crate::dump::{Dump, Step, Stepper, Timescale, Values, scratch_file};
use crate::reading::Reading;
use crate::report::Report;
use crate::ruling::{Legality, Ruling};
use crate::setup::Setup;
use crate::trial::Trial;
use crate::waveform::{self, Focus, Waveform};
use crate::wording::{counted, quoted};

/// A reading that follows this many more packets than another does so by no accident.
const CLEAR_LEAD: u64 = 16;
/// After this many packets have matched, the inputs are plainly sampled at the right time.
const SETTLED: u64 = 2000;

/// A dump whose declarations have been read, and in which the block's ports have been found.
pub struct Comparison<'a> {
    name: String,
    dump: Dump<'a>,
    values: Values,
    /// Those that the header and the user allow, the usual one first. Any of them may pass.
    readings: Vec<Reading>,
    /// Those that go against the header or the user. They can only keep blame off the design.
    excuses: Vec<Reading>,
    /// Those of `readings` again, by the rules, to say whether a design that differs is legal.
    seconds: Vec<Reading>,
    /// A vector that makes for more than one of `readings`.
    in_doubt: Option<String>,
    requires_idle: bool,
    scope: String,
    timescale: Timescale,
}

impl<'a> Comparison<'a> {
    /// Reads the declarations of `dump`, which errors call `name`.
    ///
    /// # Errors
    /// If it is not a VCD or an FST, plain or in gzip, or lacks a port of the block, or `setup` does
    /// not suit the block.
    pub fn new(name: &str, dump: impl Read + 'a, setup: &Setup) -> Result<Self, Error> {
        let landmarks = blocks::landmarks(setup.block()?);
        let (dump, header) = Dump::open(name, dump)?;
        let scope = binding::block_scope(&header, setup, landmarks)?;
        let mut values = Values::new(header.codes);
        let mut bind_as = |turned: Vec<Doubt>, inputs_with_edge, by_rules| {
            let mut binder = Binder::new(name, &header, scope, setup, &mut values, turned);
            Reading::bind(&mut binder, name, inputs_with_edge, by_rules)
                .map(|reading| (reading, binder.names.doubts.raised))
        };
        let (with_edge, by_rules) = (setup.flag("inputs_with_edge"), setup.flag("rules"));
        let mut bind = |turned, inputs_with_edge| bind_as(turned, inputs_with_edge, by_rules);
        let (usual, doubts) = bind(Vec::new(), with_edge)?;
        let (mut readings, mut excuses) = (vec![usual], vec![bind(Vec::new(), !with_edge)?.0]);
        for subset in 1..1_u32 << doubts.len() {
            let chosen = doubts.keys().enumerate().filter(|(place, _)| subset >> place & 1 == 1);
            let turned: Vec<Doubt> = chosen.map(|(_, &doubt)| doubt).collect();
            let kind = if turned.iter().all(|doubt| doubt.is_even()) { &mut readings } else { &mut excuses };
            kind.push(bind(turned.clone(), with_edge)?.0);
            excuses.push(bind(turned, !with_edge)?.0);
        }
        let mut seconds = Vec::new();
        for reading in readings.iter().filter(|reading| !by_rules && reading.checker.model.kind().is_some()) {
            seconds
                .push(bind_as(reading.turned.iter().map(|&(doubt, _)| doubt).collect(), with_edge, true)?.0);
        }
        Ok(Self {
            name: name.into(),
            dump,
            values,
            readings,
            excuses,
            seconds,
            in_doubt: doubts.into_iter().find(|(doubt, _)| doubt.is_even()).map(|(_, vector)| vector),
            requires_idle: setup.requires_idle(),
            scope: scope.path.clone(),
            timescale: header.timescale,
        })
    }

    /// Compares up to the first mismatch. `waveform` is the name and file of a VCD to write, with
    /// the design and the model side by side.
    ///
    /// # Errors
    /// If there is no verdict: the dump is malformed or cut before any mismatch, begins or ends in
    /// mid-traffic, has no clock edge or no traffic, or matches only if it is read in another way. Also
    /// if the waveform cannot be written.
    pub fn run<'w>(mut self, waveform: Option<(&'w str, &'w mut dyn Write)>) -> Result<Report, Error> {
        // Which reading to show is known only at the end, so several write drafts.
        let (label, mut file) = waveform.unzip();
        let count = if file.is_some() && self.readings.len() > 1 { self.readings.len() } else { 0 };
        let mut drafts: Vec<_> = std::iter::repeat_with(scratch_file).take(count).collect();
        let drafted = drafts.iter_mut().map(|draft| draft as &mut dyn Write);
        let mut files = drafted.chain(file.as_mut().map(|file| &mut **file as &mut dyn Write));
        let start = |reading: Reading| {
            let waveform = label.zip(files.next());
            let waveform =
                waveform.map(|(name, file)| Waveform::new(name, file, &reading.checker, self.timescale));
            Trial::new(reading, waveform)
        };
        let mut trials: Vec<_> = self.readings.into_iter().map(start).collect();
        let mut excuses: Vec<_> = self.excuses.into_iter().map(|reading| Trial::new(reading, None)).collect();

        let clock = trials[0].reading.clock.clone();
        let mut seconds: Vec<_> = self.seconds.into_iter().map(|reading| Trial::new(reading, None)).collect();
        let mut visit = |step, values: &Values| {
            seconds.iter_mut().for_each(|trial| trial.step(step, values));
            advance(&mut trials, &mut excuses, step, values) || seconds.iter().any(|trial| !trial.is_over)
        };
        let outcome = self.dump.replay(Stepper::new(self.values, &clock, &mut visit));
        self.dump.verify()?;
        trials.iter().flat_map(|trial| &trial.waveform).try_for_each(Waveform::check)?;

        // Of equals, the last is taken.
        let best = (0..trials.len()).rev().max_by_key(|&index| trials[index].reach()).unwrap_or(0);
        let Trial { reading, waveform, last_edges, error, .. } = trials.swap_remove(best);
        drop(trials);
        let excuses: Vec<Reading> =
            excuses.into_iter().filter(|trial| trial.error.is_none()).map(|trial| trial.reading).collect();
        let (compared, traffic) = reading.checker.matched();
        let second =
            seconds.into_iter().rev().max_by_key(Trial::reach).filter(|_| reading.checker.mismatch.is_some());
        let legality = second.map(|trial| legality(trial, &outcome, self.requires_idle));
        // A mismatch stands, whatever is wrong with the dump after it.
        match error.map_or(outcome, |(_, error)| Err(error)) {
            Err(error) if reading.checker.mismatch.is_none() && compared > 0 => {
                return Err(error.within(format_args!("Up to there, {} matched", counted(compared, "cycle"))));
            }
            Err(error) if !reading.checker.has_failed() => return Err(error),
            _ => {}
        }
        if let Some(excuse) = best_excuse(&reading, &excuses) {
            return Err(no_blame(&self.name, &reading, excuse));
        }
        reading.check_evidence(self.requires_idle)?;
        waveform.into_iter().try_for_each(Waveform::finish)?;
        if let (Some(draft), Some(name), Some(file)) = (drafts.get_mut(best), label, file) {
            let copied = draft.rewind().and_then(|()| io::copy(draft, file)).and_then(|_| file.flush());
            copied.map_err(|error| waveform::unwritable(name, &error))?;
        }

        let mut notes = reading.notes();
        notes.extend(self.in_doubt.and_then(|vector| order_note(&vector, &reading)));
        let Reading { checker, clock, reset, .. } = reading;
        Ok(Report {
            block: checker.model.describe(),
            unit: checker.unit(),
            ruling: checker.model.referee().map(Ruling::of),
            legality: legality.filter(|_| checker.mismatch.as_ref().is_some_and(Mismatch::blames_design)),
            state: waveform::state_signals(&checker),
            scope: self.scope,
            clock: clock.name,
            reset: reset.map(|reset| (reset.source.name, reset.is_active_low)),
            compared,
            traffic,
            ends_busy: checker.is_busy() && checker.mismatch.is_none(),
            focus: Focus::new(checker.mismatch.as_ref(), last_edges),
            timescale: self.timescale,
            pins: checker.pins,
            mismatch: checker.mismatch,
            notes,
        })
    }
}

/// What the rules make of a dump, whose replay had this `outcome`.
fn legality(
    Trial { reading, error, .. }: Trial<'_>,
    outcome: &Result<(), Error>,
    requires_idle: bool,
) -> Legality {
    let error =
        error.map(|(_, error)| error).or(outcome.clone().err()).filter(|_| !reading.checker.has_failed());
    let (ruling, checker) = (reading.checker.model.referee().map(Ruling::of), &reading.checker);
    match (error.or(reading.check_evidence(requires_idle).err()), &checker.mismatch) {
        (Some(error), _) => Legality::Unknown(error.cause().lines().next().unwrap_or_default().into()),
        (None, Some(mismatch)) if !mismatch.blames_design() => {
            Legality::Unknown(format!("the testbench is at fault in cycle {}", mismatch.cycle))
        }
        (None, Some(Mismatch { violation: Some(violation), .. })) => Legality::Broken(violation.clone()),
        (None, Some(mismatch)) => Legality::Undefined(mismatch.cycle),
        (None, None) => ruling.map_or(Legality::Unknown("it has no rules".into()), Legality::Legal),
    }
}

/// Gives `step` to every trial, and says whether any wants more.
#[inline]
fn advance<'w>(trials: &mut [Trial<'w>], excuses: &mut Vec<Trial<'w>>, step: Step, values: &Values) -> bool {
    trials.iter_mut().chain(&mut *excuses).for_each(|trial| trial.step(step, values));
    if trials.iter().any(|trial| trial.reading.checker.matched().1.total() > SETTLED) {
        excuses.retain(|excuse| excuse.reading.inputs_with_edge == trials[0].reading.inputs_with_edge);
    }
    trials.iter().chain(&*excuses).any(|trial| !trial.is_over)
}

/// The excuse that matches to an idle end, or far beyond the mismatch of `reading`.
fn best_excuse<'a>(reading: &Reading, excuses: &'a [Reading]) -> Option<&'a Reading> {
    let packets = reading.checker.mismatch.as_ref()?.traffic.total();
    let helps = |Reading { checker, .. }: &&Reading| {
        let is_whole = checker.mismatch.is_none() && !checker.is_busy();
        checker.matched().1.total() >= packets + if is_whole { 1 } else { CLEAR_LEAD }
    };
    excuses.iter().rev().filter(helps).max_by_key(|excuse| excuse.checker.reach())
}

fn no_blame(name: &str, reading: &Reading, excuse: &Reading) -> Error {
    let cycle = |reading: &Reading| reading.checker.mismatch.as_ref().map(|mismatch| mismatch.cycle);
    let extent = cycle(excuse).map_or("to the end".into(), |cycle| format!("until cycle {cycle}"));
    let first = cycle(reading).unwrap_or(0);
    let mut error = Error::new(
        name,
        format_args!(
            "the design differs from the model in cycle {first}, but read in another way it matches {extent}"
        ),
    );
    for (doubt, vector) in excuse.turned.iter().filter(|(doubt, _)| !doubt.is_even()) {
        error = error
            .within(format_args!(
                "The order of a vector is in doubt: it matches if {}",
                doubt.other_reading(vector)
            ))
            .within(format_args!(
                "If that is meant, say so with --signal and slices, as in {}",
                doubt.example()
            ));
    }
    match (reading.inputs_with_edge, excuse.inputs_with_edge) {
        (false, true) => error
            .within("It matches if each edge sees the inputs that change with it")
            .within("If so, as when a C++ testbench sets them with the clock, give --inputs-with-edge"),
        (true, false) => error.within("It matches without --inputs-with-edge"),
        _ => error,
    }
}

fn order_note(vector: &str, reading: &Reading) -> Option<String> {
    let turned: Vec<String> =
        reading.turned.iter().map(|(doubt, vector)| doubt.other_reading(vector)).collect();
    let doubt = format!("the header leaves the order of {} in doubt", quoted(vector));
    let how = turned.join(", and ");
    match (reading.checker.mismatch.is_some(), turned.is_empty()) {
        (false, true) => None,
        (false, false) => Some(format!("{doubt}; the design matches when {how}")),
        (true, true) => Some(format!("{doubt}; no order matches for longer than the usual one")),
        (true, false) => Some(format!("{doubt}; the design matches longest when {how}")),
    }
}

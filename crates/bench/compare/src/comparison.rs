//! A dump, from its first byte to a verdict.

use std::io::{Read, Write};

use crate::binding::{Binder, Reset};
use crate::blocks::{self, Traffic};
use crate::checker::{Checker, Edge};
use crate::dump::{Header, Source, Step, Steps, Timescale, Words};
use crate::error::{counted, quoted};
use crate::logic::Logic;
use crate::waveform::{self, Waveform};
use crate::{Error, Report, Setup};

const DEFAULT_CONTEXT: u64 = 8;
/// A waveform goes on for this many cycles after the mismatch.
const AFTERMATH: usize = 8;

/// A dump whose declarations have been read, and in which the block's ports have been found.
pub struct Comparison<'a> {
    steps: Steps<'a>,
    checker: Checker,
    setup: Setup,
    scope: String,
    timescale: Timescale,
    clock: Source,
    reset: Option<Reset>,
    seen: Seen,
}

/// What has happened besides the cycles themselves.
#[derive(Default)]
struct Seen {
    edges: u64,
    /// Whether the reset has been active at any time, and since the last edge.
    reset: bool,
    reset_in_cycle: bool,
    /// The last reset that began and ended between two edges, and was not obeyed.
    ignored_pulse: Option<u64>,
    /// The `$dumpoff` since the last edge.
    gap: Option<Step>,
    gaps: u64,
    /// Whether, before any traffic, an input changed at the time of an edge.
    input_with_edge: bool,
}

impl<'a> Comparison<'a> {
    /// Reads the declarations of `dump`, which errors call `name`.
    ///
    /// # Errors
    /// If it is not a VCD, or lacks a port of the block, or `setup` does not suit the block.
    pub fn new(name: &str, dump: impl Read + 'a, setup: &Setup) -> Result<Self, Error> {
        let block = setup.block()?;
        let mut words = Words::new(name, Box::new(dump))?;
        let header = Header::read(&mut words)?;
        let mut binder = Binder::new(name, &header, setup, blocks::landmarks(block))?;
        let (pins, model) = blocks::bind(block, &mut binder)?;
        binder.check_map()?;
        if let Some(pin) = pins.iter().find(|pin| pin.is_output && pin.source.width() == 0) {
            return Err(binder.error(format_args!("{} is an output, so it cannot be a constant", pin.name)));
        }
        let (clock, reset) = (binder.clock()?, binder.reset()?);
        let (scope, values) = (binder.scope.path.clone(), binder.values);
        let context = setup.number("context").unwrap_or(DEFAULT_CONTEXT) as usize;
        Ok(Self {
            steps: Steps::new(words, header.codes, values, clock.clone()),
            checker: Checker::new(pins, model, reset.is_some(), context),
            setup: setup.clone(),
            scope,
            timescale: header.timescale,
            clock,
            reset,
            seen: Seen::default(),
        })
    }

    /// Compares up to the first mismatch. `waveform` is the name and file of a VCD to write, with
    /// the design and the model side by side.
    ///
    /// # Errors
    /// If the dump is malformed or truncated before any mismatch, or has no clock edge or no
    /// traffic, or the waveform cannot be written.
    pub fn run<'w>(mut self, waveform: Option<(&'w str, &'w mut dyn Write)>) -> Result<Report, Error> {
        let start = |(name, file)| Waveform::new(name, file, &self.checker.pins, self.timescale);
        let mut waveform = waveform.map(start);
        let mut last_edges = [0; 2];
        while !self.checker.has_failed() {
            let edge = self.cycle(waveform.as_mut()).map_err(|error| self.with_progress(error))?;
            let Some(time) = edge else { break };
            last_edges = [last_edges[1], time];
        }
        if self.checker.mismatch.is_none() {
            self.check_evidence()?;
        }
        let (notes, ends_busy) = (self.notes(), self.checker.model.is_busy());
        if let Some(mut waveform) = waveform {
            // The verdict stands, whatever is wrong with the dump after it.
            let aftermath = std::iter::from_fn(|| self.cycle(Some(&mut waveform)).ok()?).take(AFTERMATH);
            last_edges = aftermath.fold(last_edges, |[_, last], time| [last, time]);
            waveform.finish()?;
        }
        let Checker { pins, model, traffic, compared, mismatch, .. } = self.checker;
        Ok(Report {
            block: model.describe(),
            scope: self.scope,
            clock: self.clock.name,
            reset: self.reset.map(|reset| (reset.source.name, reset.is_active_low)),
            compared: mismatch.as_ref().map_or(compared, |mismatch| mismatch.compared),
            traffic: mismatch.as_ref().map_or(traffic, |mismatch| mismatch.traffic),
            ends_busy: ends_busy && mismatch.is_none(),
            focus: waveform::Focus::new(mismatch.as_ref(), last_edges),
            timescale: self.timescale,
            pins,
            mismatch,
            notes,
        })
    }

    /// Reads on to the next edge, compares its cycle, and returns its time.
    fn cycle(&mut self, waveform: Option<&mut Waveform<'_>>) -> Result<Option<u64>, Error> {
        let Some(step) = self.next_edge()? else { return Ok(None) };
        let (before, after) = (&self.steps.values.before[..], &self.steps.values.after[..]);
        let inputs = if self.setup.flag("inputs_with_edge") { after } else { before };
        let reset = self.reset.as_ref().map_or(Logic::LOW, |reset| reset.source.read(inputs));
        let Self { seen, checker, .. } = self;
        seen.edges += 1;
        if let Some(gap) = seen.gap.take() {
            if !reset.is_high() {
                let (from, to) = (self.timescale.time(gap.time), self.timescale.time(step.time));
                return Err(Error::new(
                    format_args!("{}:{}", self.steps.words.name, gap.line),
                    format_args!(
                        "`$dumpoff` hides the inputs from {from} to {to}, and without a reset the model \
                         cannot follow"
                    ),
                ));
            }
            seen.gaps += 1;
        }
        if std::mem::take(&mut seen.reset_in_cycle) && !reset.is_high() {
            if self.setup.flag("async_reset") || checker.is_powering_up() {
                checker.reset();
                checker.awaits_reset &= !self.setup.flag("async_reset");
            } else if checker.is_running {
                seen.ignored_pulse = Some(step.time);
            }
        }
        if checker.traffic == Traffic::default() && !reset.is_high() {
            let mut sources = checker.pins.iter().filter(|pin| !pin.is_output).map(|pin| &pin.source);
            seen.input_with_edge |= sources.any(|source| source.read(inputs) != source.read(after));
        }
        let (time, line, clock) = (step.time, step.line, self.clock.read(after));
        let frame = checker
            .edge(&Edge { time, line, clock, reset, inputs, outputs: before })
            .map_err(|cause| Error::new(format_args!("{}:{line}", self.steps.words.name), cause))?;
        waveform.into_iter().for_each(|waveform| waveform.record(frame));
        Ok(Some(time))
    }

    /// The next step in which the clock rises, or in which it turns to x or z under a running design.
    fn next_edge(&mut self) -> Result<Option<Step>, Error> {
        while let Some(step) = self.steps.next()? {
            let values = &self.steps.values;
            let (was, is) = (self.clock.read(&values.before), self.clock.read(&values.after));
            let is_reset =
                |values| self.reset.as_ref().is_some_and(|reset| reset.source.read(values).is_high());
            self.seen.reset_in_cycle |= is_reset(&values.before);
            self.seen.reset |= self.seen.reset_in_cycle;
            let rises = was == Logic::LOW && is.is_high();
            if was.unknown == 0 && step.rises > u32::from(rises) {
                let place = format_args!("{}:{}", self.steps.words.name, step.line);
                let time = self.timescale.time(step.time);
                return Err(Error::new(
                    place,
                    format_args!("at {time} the clock has a pulse that takes no time"),
                ));
            }
            let is_lost = was.unknown == 0 && is.unknown != 0 && self.checker.is_running;
            if rises || is_lost {
                return Ok(Some(step));
            }
            if step.is_off && self.seen.edges > 0 {
                self.seen.gap.get_or_insert(step);
            }
        }
        Ok(None)
    }

    fn with_progress(&self, mut error: Error) -> Error {
        if self.checker.compared > 0 && self.checker.mismatch.is_none() {
            error.cause += &format!("\nUp to there, {} matched", counted(self.checker.compared, "cycle"));
        }
        error
    }

    /// Refuses to pass a dump that shows nothing.
    fn check_evidence(&self) -> Result<(), Error> {
        let Checker { compared, traffic, model, before_reset, .. } = &self.checker;
        let (cycles, is_quiet) = (counted(*compared, "cycle"), *traffic == Traffic::default());
        let cause = match &self.reset {
            _ if self.seen.edges == 0 => {
                format!("no clock edge: {} never goes from 0 to 1", quoted(&self.clock.name))
            }
            Some(Reset { source, is_active_low }) if is_quiet && *compared <= *before_reset => {
                let (level, other) = if *is_active_low { ("low", "high") } else { ("high", "low") };
                format!(
                    "no traffic: the reset {} goes {level}, and leaves {cycles} to compare. If it \
                     is active {other}, give --reset-active {other}",
                    quoted(&source.name)
                )
            }
            _ if is_quiet => {
                format!("no traffic: no packet crosses a link in {cycles}, so a match would prove nothing")
            }
            _ if self.setup.flag("require_idle") && model.is_busy() => {
                format!("the dump ends in the middle of a message, after {cycles} that match")
            }
            _ => return Ok(()),
        };
        Err(Error::new(&self.steps.words.name, cause))
    }

    /// What the reader of a verdict should know.
    fn notes(&self) -> Vec<String> {
        let Self { checker, seen, .. } = self;
        let mut notes = Vec::new();
        let mut note = |applies: bool, text: String| notes.extend(applies.then_some(text));
        let cycles = counted(checker.before_reset, "cycle");
        note(checker.before_reset > 0, format!("not compared: {cycles} before the first reset"));
        let resets = counted(checker.later_resets, "later reset");
        note(checker.later_resets > 0, format!("the model followed {resets}"));
        note(seen.gaps > 0, format!("not compared: {} under `$dumpoff`", counted(seen.gaps, "gap")));
        if let Some(gap) = seen.gap {
            note(
                true,
                format!("not compared: all after the `$dumpoff` at {}", self.timescale.time(gap.time)),
            );
        }
        note(
            self.reset.is_some() && !seen.reset,
            "the reset is never active, so the design is taken to start from its reset state".into(),
        );
        let Some(mismatch) = &checker.mismatch else { return notes };
        note(
            self.reset.is_none() && !self.setup.flag("no_reset"),
            "no reset was found; if the design has one, name it with --reset".into(),
        );
        if let Some(time) = seen.ignored_pulse.map(|time| self.timescale.time(time)) {
            note(
                true,
                format!(
                    "a reset pulse before {time} met no edge; if the design obeys it, give --async-reset"
                ),
            );
        }
        note(
            seen.input_with_edge && mismatch.traffic == Traffic::default() && mismatch.cycle > 0,
            "inputs change at the time of an edge, and count from the next. If the design sees them at \
             once, as when a C++ testbench sets them with the clock, give --inputs-with-edge"
                .into(),
        );
        notes.extend(checker.model.doubt());
        notes
    }
}

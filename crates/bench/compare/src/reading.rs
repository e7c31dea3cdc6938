//! One way to read a dump: its steps as clock edges, resets and gaps.

use multiplus_input::Error;

use crate::binding::{Binder, Doubt, Reset};
use crate::blocks::{self, Traffic};
use crate::checker::{Checker, Edge, Frame, Start};
use crate::dump::{Source, Step, Time, Timescale, Values};
use crate::logic::Logic;
use crate::rules::{Ruled, TESTBENCH};
use crate::wording::{counted, place, quoted};

const DEFAULT_CONTEXT: u64 = 8;

pub(crate) struct Reading {
    pub checker: Checker,
    pub clock: Source,
    pub reset: Option<Reset>,
    pub inputs_with_edge: bool,
    /// The doubts that it settles the other way, each with a vector that raised it.
    pub turned: Vec<(Doubt, String)>,
    dump: String,
    timescale: Timescale,
    is_reset_asynchronous: bool,
    seen: Seen,
}

/// What has happened besides the cycles themselves.
#[derive(Default)]
struct Seen {
    /// The time of the first values.
    start: Option<Time>,
    edges: u64,
    /// Whether the reset has been active since the last edge.
    reset_in_cycle: bool,
    /// The last reset that began and ended between two edges, and was not obeyed.
    ignored_pulse: Option<Time>,
    /// The `$dumpoff` since the last edge.
    gap: Option<Step>,
    gaps: u64,
}

impl Reading {
    pub fn bind(
        binder: &mut Binder<'_>,
        dump: &str,
        inputs_with_edge: bool,
        by_rules: bool,
    ) -> Result<Self, Error> {
        let setup = binder.setup;
        let (pins, mut model) = blocks::bind(setup.block()?, binder)?;
        binder.check_map()?;
        if by_rules {
            let scope = Some(binder.names.scope.path.as_str()).filter(|path| !["", TESTBENCH].contains(path));
            model = Box::new(Ruled::new(model, &pins, scope.unwrap_or("design"), setup)?);
        }
        if let Some(pin) = pins.iter().find(|pin| pin.is_output && pin.source.width() == 0) {
            return Err(binder.error(format_args!("{} is an output, so it cannot be a constant", pin.name)));
        }
        let (clock, reset) = (binder.clock()?, binder.reset()?);
        let context = setup.number("context").unwrap_or(DEFAULT_CONTEXT) as usize;
        let start = Start { is_promised: setup.flag("no_reset"), is_late: false };
        let mut turned: Vec<_> = binder.names.doubts.raised.clone().into_iter().collect();
        turned.retain(|(doubt, _)| binder.names.doubts.turned.contains(doubt));
        Ok(Self {
            checker: Checker::new(pins, model, reset.is_some(), start, context),
            clock,
            reset,
            inputs_with_edge,
            turned,
            dump: dump.into(),
            timescale: binder.names.header.timescale,
            is_reset_asynchronous: setup.flag("async_reset"),
            seen: Seen::default(),
        })
    }

    /// Compares the cycle that `step` ends, if the clock rises in it, or turns to x or z under a
    /// running design.
    #[inline]
    pub fn step(&mut self, step: Step, values: &Values) -> Result<Option<&Frame>, Error> {
        let (was, is) = (self.clock.read(&values.before), self.clock.read(&values.after));
        self.seen.reset_in_cycle |= self.reset_level(&values.before).is_high();
        if step.is_off && self.seen.edges == 0 {
            self.seen = Seen::default();
        } else {
            self.checker.start.is_late = *self.seen.start.get_or_insert(step.time) > Time::default();
        }
        // Migen writes the initial values of all signals after the last edge, at the same time.
        let rises = was == Logic::LOW && (is.is_high() || step.is_last && step.rises > 0);
        if was.unknown == 0 && step.rises > u32::from(rises) && !step.is_last {
            let cause =
                format!("at {} the clock has a pulse that takes no time", self.timescale.show(step.time));
            return Err(Error::new(place(&self.dump, step.line), cause));
        }
        if rises || was.unknown == 0 && is.unknown != 0 && self.checker.is_running {
            return self.edge(step, if rises { Logic::HIGH } else { is }, values).map(Some);
        }
        if step.is_off && self.seen.edges > 0 {
            self.seen.gap.get_or_insert(step);
        }
        Ok(None)
    }

    fn reset_level(&self, values: &[Logic]) -> Logic {
        self.reset.as_ref().map_or(Logic::LOW, |reset| reset.source.read(values))
    }

    fn edge(&mut self, step: Step, clock: Logic, values: &Values) -> Result<&Frame, Error> {
        let inputs = if self.inputs_with_edge { &values.after } else { &values.before };
        let reset = self.reset_level(inputs);
        let Self { seen, checker, dump, timescale, .. } = self;
        seen.edges += 1;
        if let Some(gap) = seen.gap.take().filter(|_| !checker.has_failed()) {
            if !reset.is_high() {
                let (from, to) = (timescale.show(gap.time), timescale.show(step.time));
                let cause = format!(
                    "`$dumpoff` hides the inputs from {from} to {to}, and without a reset the model cannot follow"
                );
                return Err(Error::new(place(dump, gap.line), cause));
            }
            seen.gaps += 1;
        }
        if std::mem::take(&mut seen.reset_in_cycle) && !reset.is_high() {
            if self.is_reset_asynchronous || checker.is_powering_up() {
                checker.reset();
                checker.awaits_reset &= !self.is_reset_asynchronous;
            } else if checker.is_running && checker.mismatch.is_none() {
                seen.ignored_pulse = Some(step.time);
            }
        }
        let Step { time, line, .. } = step;
        checker
            .edge(&Edge { time, line, clock, reset, inputs, outputs: &values.before })
            .map_err(|cause| Error::new(place(dump, line), cause))
    }

    /// Refuses to pass a dump that shows too little, and to blame a design whose start is not known.
    pub fn check_evidence(&self, requires_idle: bool) -> Result<(), Error> {
        let Checker { compared, traffic, before_reset, mismatch, .. } = &self.checker;
        let (cycles, is_quiet) = (counted(*compared, "cycle"), *traffic == Traffic::default());
        let error = |cause: String| Error::new(&self.dump, cause);
        Err(match (mismatch, &self.reset) {
            (Some(mismatch), _) if mismatch.may_be_inherited => self.unknown_start(mismatch.cycle),
            // A reset that is never used suggests a capture whose times are counted from its own start.
            (Some(mismatch), Some(_)) if mismatch.rests_on_start => self.unknown_start(mismatch.cycle),
            (Some(_), _) => return Ok(()),
            _ if self.seen.edges == 0 => {
                error(format!("no clock edge: {} never goes from 0 to 1", quoted(&self.clock.name)))
            }
            (_, Some(Reset { source, is_active_low })) if is_quiet && *compared <= *before_reset => {
                let (level, other) = if *is_active_low { ("low", "high") } else { ("high", "low") };
                error(format!(
                    "no traffic: the reset {} goes {level}, and leaves {cycles} to compare. If it \
                     is active {other}, give --reset-active {other}",
                    quoted(&source.name)
                ))
            }
            _ if is_quiet && self.checker.unit() == "request" => {
                error(format!("no traffic: no module asks in {cycles}, so a match would prove nothing"))
            }
            _ if is_quiet => error(format!(
                "no traffic: no packet crosses a link in {cycles}, so a match would prove nothing"
            )),
            _ if requires_idle && self.checker.is_busy() => {
                let (entered, left) = (counted(traffic.entered, "packet"), traffic.left);
                error(format!("the dump ends in the middle of a message, after {cycles} that match"))
                    .within(format_args!("{entered} went in, and {left} came out"))
                    .within("Let the traffic drain. If the testbench is meant to stop in it, give --require-idle=false")
            }
            _ => return Ok(()),
        })
    }

    fn unknown_start(&self, cycle: u64) -> Error {
        let start = self.timescale.show(self.seen.start.unwrap_or_default());
        let error = Error::new(
            &self.dump,
            format_args!("the dump may begin in mid-traffic: it starts at {start}, and shows no reset"),
        )
        .within(format_args!(
            "The design differs from the model in cycle {cycle}, which what it held at the start could explain"
        ))
        .within("Dump from the reset onwards");
        match (&self.reset, self.checker.start.is_promised) {
            (_, true) => error,
            (Some(_), _) => error.within("If the design does start from its reset state, give --no-reset"),
            (None, _) => {
                error.within("No reset was found: name it with --reset, or give --no-reset if there is none")
            }
        }
    }

    /// What the reader of a verdict should know.
    pub fn notes(&self) -> Vec<String> {
        let Self { checker, seen, timescale, .. } = self;
        let mut notes = Vec::new();
        let mut note = |applies: bool, text: String| notes.extend(applies.then_some(text));
        let cycles = counted(checker.before_reset, "cycle");
        note(checker.before_reset > 0, format!("not compared: {cycles} before the first reset"));
        let resets = counted(checker.later_resets, "later reset");
        note(checker.later_resets > 0, format!("the model followed {resets}"));
        note(seen.gaps > 0, format!("not compared: {} under `$dumpoff`", counted(seen.gaps, "gap")));
        note(
            self.reset.is_some() && !checker.was_reset,
            "the reset is never active, so the design is taken to start from its reset state".into(),
        );
        if checker.mismatch.is_none() {
            let off = seen.gap.map(|gap| timescale.show(gap.time));
            notes.extend(off.map(|time| format!("not compared: all after the `$dumpoff` at {time}")));
            return notes;
        }
        note(
            self.reset.is_none() && !checker.start.is_promised,
            "no reset was found; if the design has one, name it with --reset".into(),
        );
        notes.extend(seen.ignored_pulse.map(|time| timescale.show(time)).map(|time| {
            format!("a reset pulse before {time} met no edge; if the design obeys it, give --async-reset")
        }));
        notes.extend(checker.model.other_parameter());
        notes
    }
}

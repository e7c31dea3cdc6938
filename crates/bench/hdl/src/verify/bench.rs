//! One run: a stimulus on a block's pins, cycle by cycle, under the rules.

use multiplus_check::{Checked, Rule, Violation};
use multiplus_compare::{BlockKind, Referee};
use multiplus_property::PropertyTally;
use multiplus_rtl::Cycle;

use super::drivers::{self, Driver};
use super::properties::Assertions;
use super::snapshot::Sample;
use super::step::Step;
use super::stimulus::Stimulus;
use crate::device::{Device, Outline, Specimen, Start};

/// The idle cycles that end a run, in which a block shows whether it has anything left to give.
const TAIL: u32 = 80;
/// How often the shared lines may change in answer to a block's outputs, within a cycle.
const ECHOES: usize = 8;

/// How a run has ended.
pub(super) struct Outcome {
    pub violation: Option<Box<Violation>>,
    pub cycles: Cycle,
    /// The steps that it began.
    pub steps: usize,
    pub properties: Vec<PropertyTally>,
}

struct Bench<'a> {
    outline: &'a Outline,
    kind: BlockKind,
    device: Box<dyn Device>,
    driver: Box<dyn Driver>,
    referee: &'a mut Referee,
    observe: &'a mut dyn FnMut(Sample<'_>),
    assertions: Assertions,
    levels: Vec<u64>,
    now: Cycle,
}

/// Runs a `stimulus` from power-up, and shows each cycle to `observe`. With `echoes`, what the design prints is seen.
pub(super) fn run(
    specimen: &dyn Specimen,
    stimulus: &Stimulus,
    referee: &mut Referee,
    echoes: bool,
    observe: &mut dyn FnMut(Sample<'_>),
) -> Outcome {
    let (outline, kind) = (specimen.outline(), stimulus.kind(specimen.outline()));
    referee.reset(kind);
    let device = match specimen.start(Start { kind, power_up: stimulus.power_up, echoes }) {
        Ok(device) => device,
        Err(violation) => {
            return Outcome { violation: Some(violation), cycles: 0, steps: 0, properties: Vec::new() };
        }
    };
    let (driver, levels) = (drivers::around(kind), vec![0; outline.pinout.pins.len()]);
    let mut bench = Bench {
        outline,
        kind,
        device,
        driver,
        referee,
        observe,
        assertions: Assertions::default(),
        levels,
        now: 0,
    };
    let timers = if let BlockKind::Interface(config) = kind {
        config.timeout + config.timing.watchdog + config.timing.retry_wait
    } else {
        0
    };
    let stuck = 10_000 + 100 * outline.setup.terms().patience + stimulus.longest_wait() + timers;
    let mut begun = 0;
    let checked = stimulus.steps.iter().chain(&[Step::Drain, Step::Wait(TAIL)]).try_for_each(|step| {
        begun += 1;
        match step {
            Step::Wait(cycles) => (0..*cycles).try_for_each(|_| bench.cycle().map(drop)),
            Step::Drain => bench.drain(stuck),
            Step::Reset => bench.reset(),
            _ => {
                bench.driver.take(step);
                Ok(())
            }
        }
    });
    let checked = checked.and_then(|()| bench.assertions.finish(outline).inspect_err(|_| bench.now -= 1));
    bench.assertions.close();
    let violation = checked.err().map(|violation| Box::new(violation.at(bench.now)));
    Outcome {
        cycles: bench.now + u64::from(violation.is_some()),
        violation,
        steps: begun.min(stimulus.steps.len()),
        properties: bench.assertions.tallies,
    }
}

impl Bench<'_> {
    #[inline]
    fn settle(&mut self, is_reset: bool) -> Checked {
        self.driver.drive(self.now, &mut self.levels);
        let mut checked = self.device.settle(&mut self.levels, is_reset);
        for echo in 0.. {
            if is_reset || !self.driver.echo(&mut self.levels) {
                break;
            }
            checked = self.device.settle(&mut self.levels, is_reset);
            if echo == ECHOES {
                let detail = format_args!(
                    "`ad` and `status` never come to rest, as they follow `bus_ad` or `bus_status`"
                );
                checked = Err(Violation::boxed(Rule::NoLoop, &self.outline.name, detail));
                break;
            }
        }
        let sample = Sample { now: self.now, levels: &self.levels, is_reset, device: &*self.device };
        (self.observe)(sample);
        checked.and_then(|()| self.assertions.observe(self.outline, sample))
    }

    /// Returns whether the work has come any further.
    fn cycle(&mut self) -> Checked<bool> {
        self.settle(false)?;
        self.referee.observe(self.now, &self.levels)?;
        let has_moved = self.driver.clock(self.now, &self.levels);
        self.device.tick()?;
        self.now += 1;
        Ok(has_moved)
    }

    /// With a rule of progress waived, nothing else would end a run that is `stuck` for so many cycles.
    fn drain(&mut self, stuck: Cycle) -> Checked {
        let mut last_move = self.now;
        while !self.driver.is_idle() || self.referee.is_busy() {
            last_move = if self.cycle()? { self.now } else { last_move };
            if self.now - last_move > stuck {
                self.settle(false)?;
                let detail = format_args!("it has work left, and has done none for {stuck} cycles");
                return Err(Violation::boxed(Rule::NoDeadlock, &self.outline.name, detail));
            }
        }
        Ok(())
    }

    /// The neighbours are reset by the same edge, so in the first cycle they still drive what they did.
    fn reset(&mut self) -> Checked {
        self.referee.reset(self.kind);
        for _ in 0..self.outline.reset_cycles {
            self.settle(true)?;
            self.device.tick()?;
            (self.driver, self.now) = (drivers::around(self.kind), self.now + 1);
        }
        Ok(())
    }
}

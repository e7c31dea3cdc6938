//! A dump's changes, gathered into time steps so that their order within one cannot matter.

use super::time::Time;
use super::values::{Source, Values};
use crate::logic::Logic;
use crate::wording::counted;

/// One time at which something was dumped.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    pub time: Time,
    /// Where it begins.
    pub line: Option<u64>,
    /// How often the clock went from 0 to 1 within it.
    pub rises: u32,
    /// Whether `$dumpoff` is in force at its end.
    pub is_off: bool,
    pub is_last: bool,
}

/// Takes each whole step, and says whether it wants another.
type Visitor<'a> = &'a mut dyn FnMut(Step, &Values) -> bool;

pub(crate) struct Stepper<'a> {
    pub(super) values: Values,
    /// The step that is being read.
    pub(super) step: Step,
    has_time: bool,
    clock: &'a Source,
    clock_level: Logic,
    visit: Visitor<'a>,
}

impl<'a> Stepper<'a> {
    pub fn new(values: Values, clock: &'a Source, visit: Visitor<'a>) -> Self {
        let clock_level = clock.read(&values.after);
        Self { values, step: Step::default(), has_time: false, clock, clock_level, visit }
    }

    /// Moves on to `time`, and says whether to read on. Values before the first time belong to it
    /// if it is 0. Otherwise they are what it changes, since SimVision writes no `#0`.
    #[inline]
    pub(super) fn advance(&mut self, time: Time, line: Option<u64>) -> bool {
        let is_first = !std::mem::replace(&mut self.has_time, true);
        let is_next = time > self.step.time && (!is_first || self.values.have_changed());
        if is_first {
            self.step = Step { time, line, ..self.step };
        }
        if is_next {
            if !(self.visit)(self.step, &self.values) {
                return false;
            }
            self.step = Step { time, line, rises: 0, ..self.step };
            self.values.settle();
            if self.step.is_off {
                self.values.forget();
                self.clock_level = self.clock.read(&self.values.after);
            }
        }
        true
    }

    /// Takes a change. A real or a string has no `digits`.
    #[inline]
    pub(super) fn change(&mut self, code: usize, digits: Option<&[u8]>) -> Result<(), String> {
        // The x that `$dumpoff` gives every variable is not the design's.
        if !self.values.is_watched(code) || self.step.is_off {
            return Ok(());
        }
        let digits = digits.ok_or("a real or a string is given to a variable of wires")?;
        self.values.change(code, digits).map_err(|width| {
            format!("a value of {} is given to a variable of {width}", counted(digits.len(), "bit"))
        })?;
        let level = self.clock.read(&self.values.after);
        let rises = self.clock_level == Logic::LOW && level.is_high();
        (self.step.rises, self.clock_level) = (self.step.rises.saturating_add(rises.into()), level);
        Ok(())
    }

    pub(super) fn finish(self) {
        (self.visit)(Step { is_last: true, ..self.step }, &self.values);
    }
}

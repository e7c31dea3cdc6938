//! A reading on its way through the dump, with its waveform.

use multiplus_input::Error;

use crate::dump::{Step, Time, Values};
use crate::reading::Reading;
use crate::waveform::Waveform;

/// A waveform goes on for this many cycles after the mismatch.
const AFTERMATH: u64 = 8;

pub(crate) struct Trial<'w> {
    pub reading: Reading,
    pub waveform: Option<Waveform<'w>>,
    /// Why it could not go on, and when. Another reading may make sense of the same values.
    pub error: Option<(Time, Error)>,
    pub is_over: bool,
    pub last_edges: [u64; 2],
    /// The cycles still to record after a mismatch.
    aftermath: u64,
}

impl<'w> Trial<'w> {
    pub fn new(mut reading: Reading, waveform: Option<Waveform<'w>>) -> Self {
        reading.checker.probe = waveform.as_ref().map(|_| Default::default());
        let aftermath = if waveform.is_some() { AFTERMATH } else { 0 };
        Self { reading, waveform, error: None, is_over: false, last_edges: [0; 2], aftermath }
    }

    #[inline]
    pub fn step(&mut self, step: Step, values: &Values) {
        if self.is_over {
            return;
        }
        let had_failed = self.reading.checker.has_failed();
        match self.reading.step(step, values) {
            Ok(None) => {}
            Ok(Some(frame)) => {
                let is_recorded = self.waveform.as_mut().is_none_or(|waveform| waveform.record(frame));
                self.last_edges = [self.last_edges[1], step.time.ticks()];
                self.aftermath -= u64::from(had_failed);
                self.is_over = !is_recorded || self.reading.checker.has_failed() && self.aftermath == 0;
            }
            Err(error) => (self.error, self.is_over) = ((!had_failed).then_some((step.time, error)), true),
        }
    }

    /// Greater for a trial that matches more of the same dump.
    pub fn reach(&self) -> (bool, Option<Time>) {
        match (self.reading.checker.reach(), &self.error) {
            ((true, _), Some((time, _))) => (false, Some(*time)),
            (reach, _) => reach,
        }
    }
}

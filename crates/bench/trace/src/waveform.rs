//! A run's waveform.

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::Path;

use multiplus_rtl::{Cycle, NEVER};
use multiplus_testbench::{Error, Next, Observer, Testbench};
use multiplus_wave::{Output, Recorder, Selection, WriteFailure};

use crate::Rows;

/// Records some signals in some cycles.
pub struct Waveform {
    recorder: Recorder,
    rows: Rows,
    cycles: RangeInclusive<Cycle>,
}

impl Waveform {
    /// Writes a `selection` of the signals of a `bench` and its `rows` to each of the `outputs`. It must
    /// observe the run from cycle 0 on, or its rows cannot tell where a message begins.
    pub fn new(
        bench: &Testbench,
        mut rows: Rows,
        selection: Selection,
        outputs: Vec<Output>,
        cycles: RangeInclusive<Cycle>,
    ) -> Self {
        selection.rows().for_each(|(block, place)| rows.follow(bench, block, place));
        Self { recorder: Recorder::start(selection, outputs), rows, cycles }
    }

    /// A VCD of the signals and scopes that the `globs` match, in every cycle.
    pub fn vcd(path: impl AsRef<Path>, bench: &Testbench, globs: &[&str]) -> Result<Self, Error> {
        let (path, globs) = (path.as_ref(), Vec::from_iter(globs.iter().map(|&glob| glob.to_owned())));
        let rows = Rows::default();
        let selection = Selection::matching(&rows.beside(bench), &globs);
        let selection = selection.map_err(|error| Error::new(path.display(), error))?;
        let file = File::create(path).map_err(|error| Error::unwritable(path.display(), &error))?;
        Ok(Self::new(bench, rows, selection, vec![Output::Vcd(Box::new(file))], 0..=NEVER))
    }

    /// The cycles that it is to have.
    pub fn cycles(&self) -> &RangeInclusive<Cycle> {
        &self.cycles
    }

    /// Ends the files, and returns the cycles that they have. If the run has ended before all that
    /// were asked for, they have its last.
    pub fn finish(mut self, bench: &Testbench) -> Result<RangeInclusive<Cycle>, WriteFailure> {
        let last = bench.cycle().min(*self.cycles.end());
        if !self.recorder.has_started() {
            self.recorder.sample(&self.rows.beside(bench), last);
        }
        self.recorder.finish(last).map(|()| last.min(*self.cycles.start())..=last)
    }
}

impl Observer for Waveform {
    fn observe(&mut self, bench: &Testbench) -> Next {
        let (now, first) = (bench.cycle(), *self.cycles.start());
        if now <= *self.cycles.end() {
            self.rows.observe(bench);
        }
        if self.cycles.contains(&now) {
            self.recorder.sample(&self.rows.beside(bench), now);
        }
        match now < first {
            _ if self.recorder.has_failed() => Next::Stop,
            true => Next::By(first),
            false => Next::Change,
        }
    }
}

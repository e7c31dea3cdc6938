//! The waveform of a failure: the block's pins, and its inner signals.

use multiplus_compare::Connection;
use multiplus_input::Error;
use multiplus_rtl::{Cycle, Probe};
use multiplus_wave::rows::PinRows;
use multiplus_wave::{Group, Output, Recorder, Selection, View};

use super::bench;
use super::snapshot::{SCOPE, Snapshot};
use super::verification::Verification;
use crate::module::Module;

/// The cycles before a failure that are traced, at most, and those that a view opens on.
const TRACED: Cycle = 20_000;
const SHOWN: Cycle = 60;

impl Verification {
    /// The rows, and then the pins, link by link, with those of the link at fault first.
    fn groups(&self) -> Vec<Group> {
        let mut pins: Vec<_> = self.outline.pinout.pins.iter().collect();
        let wrong = self.violation().and_then(|violation| violation.pin.as_ref()?.name.split('[').next());
        let at_fault = pins.iter().find(|pin| Some(&*pin.name) == wrong).map(|pin| &pin.group);
        pins.sort_by_key(|pin| (Some(&pin.group) != at_fault, pin.group.starts_with("out_")));
        let group = |(place, link): (usize, &[&Connection])| {
            let names =
                ["in_reset"].into_iter().filter(|_| place == 0).chain(link.iter().map(|pin| &*pin.name));
            Group {
                title: link[0].group.clone(),
                signals: names.map(|name| format!("{SCOPE}.{name}")).collect(),
                fold: None,
            }
        };
        let mut rows = Probe::describing();
        self.rows().probe(&mut rows);
        let signals = rows.signals().iter().map(|row| format!("{SCOPE}.{}", row.name)).collect();
        let rows = Group { title: "Transactions".into(), signals, fold: None };
        [rows].into_iter().chain(pins.chunk_by(|a, b| a.group == b.group).enumerate().map(group)).collect()
    }

    fn rows(&self) -> PinRows {
        PinRows::new(self.outline.pinout.pins.iter().map(|pin| (&*pin.name, pin.width)))
    }

    /// Runs a failure again into a waveform, which errors call `name`, and shows what the design prints.
    /// Returns its view; or none if the design passed, or halted before its first cycle.
    pub fn trace(&self, module: &Module, name: &str, output: Output) -> Result<Option<View>, Error> {
        let Some((stimulus, violation)) = self.stimulus().zip(self.violation()) else { return Ok(None) };
        let (first, last) = (violation.cycle.saturating_sub(TRACED), violation.cycle);
        let mut referee = self.outline.setup.referee(self.outline.pinout.kind, &self.outline.name)?;
        let (mut output, mut traced, mut rows) = (Some(output), None, self.rows());
        bench::run(module, stimulus, &mut referee, true, &mut |sample| {
            if sample.is_reset {
                rows.reset()
            } else {
                rows.observe(|pin| sample.levels[pin])
            }
            let (now, snapshot) =
                (sample.now, Snapshot { outline: &self.outline, sample, rows: Some(&rows) });
            if let Some(output) = output.take_if(|_| now >= first) {
                traced = Some(Selection::matching(&snapshot, &[SCOPE.into()]).map(|selection| {
                    (View::new(&self.groups(), &selection), Recorder::start(selection, vec![output]))
                }));
            }
            traced.iter_mut().flatten().for_each(|(_, recorder)| recorder.sample(&snapshot, now));
        });
        let Some((mut view, recorder)) = traced.transpose().map_err(|error| Error::new(name, error))? else {
            return Ok(None);
        };
        recorder.finish(last).map_err(|failure| Error::unwritable(name, &failure.error))?;
        view.zoom(last.saturating_sub(SHOWN)..last + 1, first..last + 1, Some(last));
        Ok(Some(view))
    }
}

//! The verdict, in words and as JSON.

use std::fmt::{self, Display};

use serde_json::json;

use crate::blocks::{Pin, Traffic};
use crate::checker::{Culprit, Frame, Mismatch};
use crate::dump::Timescale;
use crate::error::counted;
use crate::logic::Logic;
use crate::waveform::{self, Focus};

/// The most wrong signals of one cycle that are listed.
const LISTED: usize = 8;

/// How a dump compares with the model. It displays as the command prints it.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) block: String,
    pub(crate) scope: String,
    pub(crate) clock: String,
    /// Its name, and whether it is active low.
    pub(crate) reset: Option<(String, bool)>,
    pub(crate) compared: u64,
    pub(crate) traffic: Traffic,
    pub(crate) ends_busy: bool,
    pub(crate) timescale: Timescale,
    pub(crate) pins: Vec<Pin>,
    pub(crate) mismatch: Option<Mismatch>,
    pub(crate) notes: Vec<String>,
    pub(crate) focus: Focus,
}

/// One wrong signal.
struct Difference<'a> {
    signal: &'a str,
    dumped_as: &'a str,
    design: String,
    /// An input has no value in the model.
    model: Option<String>,
}

impl Report {
    /// Whether every cycle matched.
    pub fn passed(&self) -> bool {
        self.mismatch.is_none()
    }

    /// One JSON object, with `passed`, `cycles` and `mismatch`.
    pub fn to_json(&self) -> String {
        let mismatch = self.mismatch.as_ref().map(|mismatch| {
            let signals = self.differences(mismatch).map(|Difference { signal, dumped_as, design, model }| {
                json!({ "signal": signal, "dumped_as": dumped_as, "design": design, "model": model })
            });
            let Frame { time, line, .. } = *mismatch.frame();
            let (time, signals) = (self.timescale.time(time), signals.collect::<Vec<_>>());
            json!({ "cycle": mismatch.cycle, "time": time, "line": line, "signals": signals })
        });
        let object = json!({
            "passed": self.passed(),
            "cycles": self.compared,
            "block": self.block,
            "scope": self.scope,
            "packets_in": self.traffic.entered,
            "packets_out": self.traffic.left,
            "ends_busy": self.ends_busy,
            "mismatch": mismatch,
            "notes": self.notes,
        });
        format!("{object:#}")
    }

    /// A GTKWave save file called `savefile`, for the side-by-side waveform `dumpfile`.
    pub fn gtkw(&self, dumpfile: &str, savefile: &str) -> String {
        waveform::view(&self.pins, self.culprit(), self.focus, dumpfile, savefile)
    }

    /// The first wrong pin.
    fn culprit(&self) -> Option<&Pin> {
        let pin =
            |culprit: &Culprit| if let Culprit::Pin(pin) = *culprit { self.pins.get(pin) } else { None };
        self.mismatch.as_ref()?.culprits.iter().find_map(pin)
    }

    fn differences<'a>(&'a self, mismatch: &'a Mismatch) -> impl Iterator<Item = Difference<'a>> {
        let frame = mismatch.frame();
        let control = |signal, dumped_as, level: Logic| Difference {
            signal,
            dumped_as,
            design: level.literal(1),
            model: None,
        };
        mismatch.culprits.iter().map(move |culprit| match *culprit {
            Culprit::Clock(level) => control("clk", &self.clock, level),
            Culprit::Reset => control("rst", self.reset.as_ref().map_or("", |(name, _)| name), frame.reset),
            Culprit::Pin(index) => {
                let Pin { name, width, is_output, source, .. } = &self.pins[index];
                let model = is_output.then(|| Logic::known(frame.expected[index].value).literal(*width));
                Difference {
                    signal: name,
                    dumped_as: &source.name,
                    design: frame.seen[index].literal(*width),
                    model,
                }
            }
        })
    }

    /// A row for each pin near the first wrong one, and a column for each cycle.
    fn table(&self, mismatch: &Mismatch) -> Vec<Vec<String>> {
        let row = |title: String, cell: &dyn Fn(&Frame) -> String| {
            [title].into_iter().chain(mismatch.frames.iter().map(cell)).collect::<Vec<_>>()
        };
        let mut rows = vec![row("  cycle".into(), &|frame| frame.cycle.unwrap_or(0).to_string())];
        if mismatch.frames.iter().any(|frame| frame.reset != Logic::LOW) {
            rows.push(row("  in reset".into(), &|frame| frame.reset.hex(1)));
        }
        let neighbourhood = self.culprit().map_or(0, |pin| pin.neighbourhood);
        let mut near: Vec<_> =
            self.pins.iter().enumerate().filter(|(_, pin)| pin.neighbourhood == neighbourhood).collect();
        near.sort_by_key(|(_, pin)| pin.group.starts_with("out_"));
        for (index, pin) in near {
            let cell = |frame: &Frame, value: Logic| match frame.expected[index].care {
                0 if pin.width > 1 => "-".into(),
                _ => value.hex(pin.width),
            };
            let is_wrong = mismatch
                .culprits
                .iter()
                .any(|culprit| matches!(culprit, Culprit::Pin(wrong) if *wrong == index));
            let mark = if is_wrong { '>' } else { ' ' };
            rows.push(row(format!("{mark} {}", pin.name), &|frame| cell(frame, frame.seen[index])));
            if is_wrong && pin.is_output {
                rows.push(row(">   model".into(), &|frame| {
                    cell(frame, Logic::known(frame.expected[index].value))
                }));
            }
        }
        rows
    }

    fn write_mismatch(&self, mismatch: &Mismatch, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Frame { time, line, .. } = *mismatch.frame();
        let (cycle, time) = (mismatch.cycle, self.timescale.time(time));
        writeln!(out, "MISMATCH in cycle {cycle}, which ends at {time} (line {line} of the dump)")?;
        for Difference { signal, dumped_as, design, model } in self.differences(mismatch).take(LISTED) {
            let alias = if signal == dumped_as { String::new() } else { format!(" (from {dumped_as})") };
            match model {
                Some(model) => writeln!(out, "  {signal}{alias}: design {design}, model {model}")?,
                None => {
                    writeln!(out, "  {signal}{alias}: {design}, on an input that must have a defined value")?
                }
            }
        }
        if mismatch.culprits.len() > LISTED {
            writeln!(out, "  and {} more", mismatch.culprits.len() - LISTED)?;
        }
        let rows = self.table(mismatch);
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        for row in &rows {
            write!(out, "\n{:1$}", row[0], width(0))?;
            (1..row.len())
                .try_for_each(|column| write!(out, "  {:>1$}", row[column], width(column).max(3)))?;
        }
        Ok(())
    }
}

impl Mismatch {
    pub(crate) fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "model: {}", self.block)?;
        write!(out, "design: {}, clock {}, ", self.scope, self.clock)?;
        match &self.reset {
            Some((name, is_low)) => {
                writeln!(out, "reset {name} (active {})", if *is_low { "low" } else { "high" })?
            }
            None => writeln!(out, "no reset")?,
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        if let Some(mismatch) = &self.mismatch {
            return self.write_mismatch(mismatch, out);
        }
        let (cycles, entered) = (counted(self.compared, "cycle"), counted(self.traffic.entered, "packet"));
        let verdict = if self.ends_busy { "MATCH SO FAR" } else { "MATCH" };
        write!(out, "{verdict}: {cycles}, {entered} in, {} out", self.traffic.left)?;
        if self.ends_busy {
            write!(
                out,
                "\nwarning: the dump ends in the middle of a message, so it may be truncated; \
                 --require-idle makes this an error"
            )?;
        }
        Ok(())
    }
}

//! The verdict, in words and as JSON.

use std::fmt::{self, Display};

use multiplus_check::Violation;
use multiplus_rtl::Signal;
use serde::Serialize;

use crate::blocks::{Pin, Traffic};
use crate::checker::{Culprit, Frame, Mismatch};
use crate::dump::Timescale;
use crate::logic::Logic;
use crate::rules::Waived;
use crate::ruling::{Legality, Ruling};
use crate::waveform::{self, Focus};
use crate::wording::counted;

/// The most wrong signals of one cycle that are listed.
const LISTED: usize = 8;

/// How a dump compares with the model. It displays as the command prints it.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) block: String,
    /// What its traffic is counted in.
    pub(crate) unit: &'static str,
    /// If it was judged by the rules.
    pub(crate) ruling: Option<Ruling>,
    /// If it was not, and differs from the model.
    pub(crate) legality: Option<Legality>,
    /// The model's signals in the waveform.
    pub(crate) state: Vec<Signal>,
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

#[derive(Serialize)]
struct Json<'a> {
    passed: bool,
    cycles: u64,
    block: &'a str,
    scope: &'a str,
    packets_in: u64,
    packets_out: u64,
    ends_busy: bool,
    mismatch: Option<JsonMismatch<'a>>,
    /// Null if the rules were not asked, or gave no verdict.
    legal: Option<bool>,
    violation: Option<&'a Violation>,
    missed: Option<Vec<String>>,
    waived: &'a [Waived],
    notes: &'a [String],
}

#[derive(Serialize)]
struct JsonMismatch<'a> {
    cycle: u64,
    time: String,
    line: Option<u64>,
    at_fault: &'static str,
    signals: Vec<Difference<'a>>,
}

/// One wrong signal.
#[derive(Serialize)]
struct Difference<'a> {
    signal: &'a str,
    dumped_as: &'a str,
    design: String,
    /// An input has no value in the model.
    model: Option<String>,
    #[serde(flatten)]
    breach: Option<Breach>,
}

#[derive(Serialize)]
struct Breach {
    rule: &'static str,
    /// The value that the rule demands.
    held: String,
}

impl Report {
    /// Whether every cycle matched, under a stimulus that kept the rules.
    pub fn passed(&self) -> bool {
        self.mismatch.is_none()
    }

    /// One JSON object, with `passed`, `cycles` and `mismatch`.
    pub fn to_json(&self) -> String {
        let (legal, violation, ruling) = match (&self.legality, &self.mismatch) {
            (Some(Legality::Legal(ruling)), _) => (Some(true), None, Some(ruling)),
            (Some(Legality::Broken(violation)), _) => (Some(false), Some(&**violation), None),
            (Some(Legality::Undefined(_)), _) => (Some(false), None, None),
            (None, None) => (self.ruling.as_ref().map(|_| true), None, self.ruling.as_ref()),
            (None, Some(found)) => {
                (found.blames_design().then_some(false), found.violation.as_deref(), self.ruling.as_ref())
            }
            (Some(Legality::Unknown(_)), _) => (None, None, None),
        };
        let json = Json {
            legal: legal.filter(|_| self.ruling.is_some() || self.legality.is_some()),
            violation,
            missed: ruling.map(|ruling| ruling.corners.missed()),
            waived: ruling.map_or(&[], |ruling| &ruling.waived),
            passed: self.passed(),
            cycles: self.compared,
            block: &self.block,
            scope: &self.scope,
            packets_in: self.traffic.entered,
            packets_out: self.traffic.left,
            ends_busy: self.ends_busy,
            mismatch: self.mismatch.as_ref().map(|mismatch| JsonMismatch {
                cycle: mismatch.cycle,
                time: self.timescale.show(mismatch.frame().time),
                line: mismatch.frame().line,
                at_fault: if mismatch.blames_design() { "design" } else { "testbench" },
                signals: self.differences(mismatch).collect(),
            }),
            notes: &self.notes,
        };
        serde_json::to_string_pretty(&json).expect("it has only strings for keys")
    }

    /// A GTKWave save file called `savefile`, for the side-by-side waveform `dumpfile`.
    pub fn gtkw(&self, dumpfile: &str, savefile: &str) -> String {
        waveform::view(&self.pins, &self.state, self.culprit(), self.focus, dumpfile, savefile)
    }

    /// The first wrong pin.
    fn culprit(&self) -> Option<&Pin> {
        self.pins.get(self.mismatch.as_ref()?.culprits.iter().find_map(|culprit| culprit.pin())?)
    }

    fn differences<'a>(&'a self, mismatch: &'a Mismatch) -> impl Iterator<Item = Difference<'a>> {
        let frame = mismatch.frame();
        let seen =
            |signal, dumped_as, design| Difference { signal, dumped_as, design, model: None, breach: None };
        let pin = move |index: usize| {
            let Pin { name, width, source, .. } = &self.pins[index];
            seen(name, &source.name, frame.seen[index].literal(*width))
        };
        let literal = |index: usize, value: Logic| value.literal(self.pins[index].width);
        mismatch.culprits.iter().filter_map(move |culprit| {
            Some(match *culprit {
                Culprit::Breach { pin: index, .. } => pin(index?),
                Culprit::Output(index) if self.ruling.is_some() => pin(index),
                Culprit::Clock(level) => seen("clk", &self.clock, level.literal(1)),
                Culprit::Reset => {
                    seen("rst", self.reset.as_ref().map_or("", |(name, _)| name), frame.reset.literal(1))
                }
                Culprit::Input(index) => pin(index),
                Culprit::Output(index) => Difference {
                    model: Some(literal(index, Logic::known(frame.expected[index].value))),
                    ..pin(index)
                },
                Culprit::Unheld(index, held) => Difference {
                    breach: Some(Breach { rule: "link-hold", held: literal(index, held) }),
                    ..pin(index)
                },
            })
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
                0 if pin.width > 1 && (self.ruling.is_none() || !pin.name.ends_with("ad")) => "-".into(),
                _ => value.hex(pin.width),
            };
            let is_wrong = mismatch.culprits.iter().any(|culprit| culprit.pin() == Some(index));
            let mark = if is_wrong { '>' } else { ' ' };
            rows.push(row(format!("{mark} {}", pin.name), &|frame| cell(frame, frame.seen[index])));
            if is_wrong && pin.is_output && self.ruling.is_none() {
                rows.push(row(">   model".into(), &|frame| {
                    cell(frame, Logic::known(frame.expected[index].value))
                }));
            }
        }
        rows
    }

    fn write_mismatch(&self, mismatch: &Mismatch, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Frame { time, line, .. } = *mismatch.frame();
        let (cycle, time) = (mismatch.cycle, self.timescale.show(time));
        let line = line.map(|line| format!(" (line {line} of the dump)")).unwrap_or_default();
        let verdict = match (mismatch.blames_design(), &self.ruling) {
            (true, None) => "MISMATCH",
            (true, Some(_)) => "ILLEGAL",
            (false, _) => "TESTBENCH AT FAULT",
        };
        writeln!(out, "{verdict} in cycle {cycle}, which ends at {time}{line}")?;
        if let Some(violation) = &mismatch.violation {
            writeln!(out, "  {}: {}", violation.rule, violation.detail)?;
            let mut pin = violation.pin.iter();
            pin.try_for_each(|pin| {
                writeln!(out, "  {}: expected {}, actual {}", pin.name, pin.expected, pin.actual)
            })?;
        }
        let listed = if mismatch.violation.is_some() { 0 } else { LISTED };
        for Difference { signal, dumped_as, design, model, breach } in self.differences(mismatch).take(listed)
        {
            let alias = if signal == dumped_as { String::new() } else { format!(" (from {dumped_as})") };
            write!(out, "  {signal}{alias}: ")?;
            match (model, breach) {
                (Some(model), _) => writeln!(out, "design {design}, model {model}")?,
                (_, Some(Breach { rule, held })) => writeln!(
                    out,
                    "{held}, then {design} before the packet was taken; the testbench breaks {rule}"
                )?,
                _ if self.pins.iter().any(|pin| pin.name == signal && pin.is_output) => {
                    writeln!(out, "{design}, on an output to which the design must give a defined value")?
                }
                _ => writeln!(out, "{design}, on an input to which the testbench must give a defined value")?,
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

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}: {}", if self.ruling.is_some() { "rules" } else { "model" }, self.block)?;
        let scope = if self.scope.is_empty() { "the top level" } else { &self.scope };
        write!(out, "design: {scope}, clock {}, ", self.clock)?;
        match &self.reset {
            Some((name, is_low)) => {
                writeln!(out, "reset {name} (active {})", if *is_low { "low" } else { "high" })?
            }
            None => writeln!(out, "no reset")?,
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        if let Some(Ruling { corners, waived }) = &self.ruling {
            waived.iter().try_for_each(|waived| writeln!(out, "{waived}"))?;
            if self.passed() {
                writeln!(out, "{corners}")?;
            }
        }
        if let Some(mismatch) = &self.mismatch {
            self.write_mismatch(mismatch, out)?;
            return self.legality.iter().try_for_each(|legality| write!(out, "\n\n{legality}"));
        }
        let (cycles, entered) = (counted(self.compared, "cycle"), counted(self.traffic.entered, self.unit));
        let verdict = if self.ruling.is_some() { "LEGAL" } else { "MATCH" };
        let extent = if self.ends_busy { " SO FAR" } else { "" };
        write!(out, "{verdict}{extent}: {cycles}, {entered} in, {} out", self.traffic.left)?;
        if self.ends_busy {
            write!(out, "\nwarning: the dump ends in the middle of a message, whose rest is not checked")?;
        }
        Ok(())
    }
}

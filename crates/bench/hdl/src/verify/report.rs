//! A verification, in words and as JSON.

use std::fmt::{self, Display};

use multiplus_check::Violation;
use multiplus_compare::{BlockKind, Connection, Shadow, Waived};
use multiplus_input::printable;
use multiplus_property::PropertyTally;
use multiplus_rtl::Cycle;
use serde::Serialize;

use super::step::Step;
use super::stimulus::Settings;
use super::verification::{Counterexample, Departure, Verification};

/// The most steps that a report lists.
const LISTED: usize = 24;

#[derive(Serialize)]
struct Json<'a> {
    passed: bool,
    cycle_exact: bool,
    block: &'a str,
    design: &'a str,
    seed: Option<u64>,
    runs: usize,
    cycles: Cycle,
    /// For an arbiter these are grants.
    messages: u64,
    longest_run: u64,
    violation: Option<&'a Violation>,
    stimulus: Option<Vec<String>>,
    corners: usize,
    missed: Vec<String>,
    waived: &'a [Waived],
    properties: &'a [PropertyTally],
    notes: &'a [String],
}

fn literal(pin: &Connection, level: u64) -> String {
    format!("{level:0digits$x}", digits = pin.width.div_ceil(4) as usize)
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Verification {
    /// One JSON object, with `passed`, `cycle_exact`, `violation` and `missed`.
    pub fn to_json(&self) -> String {
        let (messages, longest_run) = self.corners.completed();
        let json = Json {
            passed: self.passed(),
            cycle_exact: self.is_cycle_exact(),
            block: self.outline.pinout.kind.name(),
            design: &self.outline.name,
            seed: self.seed,
            runs: self.runs,
            cycles: self.cycles,
            messages,
            longest_run,
            violation: self.violation(),
            stimulus: self.stimulus().map(|stimulus| stimulus.steps.iter().map(Step::to_string).collect()),
            corners: self.corners.total(),
            missed: self.corners.missed(),
            waived: &self.waived,
            properties: &self.properties,
            notes: &self.outline.notes,
        };
        serde_json::to_string_pretty(&json).expect("it has only strings for keys")
    }

    fn write_pass(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (pinout, (all, longest)) = (&self.outline.pinout, self.corners.completed());
        let work = counted(all, if pinout.kind == BlockKind::Arbiter { "grant" } else { "message" });
        let (runs, cycles) = (counted(self.runs as u64, "run"), counted(self.cycles, "cycle"));
        writeln!(
            out,
            "stimulus: {runs}, {cycles} and {work}, of which {longest} without a reset\n{}",
            self.corners
        )?;
        match &self.departure {
            None => {
                writeln!(out, "cycle-exact: yes, it is the paper's {}", Shadow::new(pinout.kind).describe())?
            }
            Some(Departure { pin, cycle, design, model }) => {
                let (pin, block) = (&pinout.pins[*pin], pinout.kind.name());
                let [design, model] = [design, model].map(|level| literal(pin, *level));
                let name = &pin.name;
                writeln!(
                    out,
                    "cycle-exact: no; in cycle {cycle} of a run {name} is {design}, where the paper's {block} has {model}"
                )?;
            }
        }
        write!(out, "{}", if self.seed.is_some() { "PASS" } else { "PASS, of this one stimulus" })
    }

    /// A row for each pin, or for an interface those beside the one at fault, and a column for each cycle.
    fn table(&self, Counterexample { violation, history, .. }: &Counterexample) -> Vec<Vec<String>> {
        let pins = &self.outline.pinout.pins;
        let wrong = violation
            .pin
            .as_ref()
            .and_then(|wrong| pins.iter().find(|pin| Some(&*pin.name) == wrong.name.split('[').next()));
        let is_interface = matches!(self.outline.pinout.kind, BlockKind::Interface(_));
        let is_shown = |pin: &Connection| {
            !is_interface || pin.width < 32 || wrong.is_some_and(|wrong| wrong.name == pin.name)
        };
        let row = |title: String, cell: &dyn Fn(Cycle, bool, &[u64]) -> String| {
            Vec::from_iter(
                [title]
                    .into_iter()
                    .chain(history.iter().map(|(now, is_reset, levels)| cell(*now, *is_reset, levels))),
            )
        };
        let mut rows = vec![row("  cycle".into(), &|now, _, _| now.to_string())];
        if history.iter().any(|(_, is_reset, _)| *is_reset) {
            rows.push(row("  in reset".into(), &|_, is_reset, _| u8::from(is_reset).to_string()));
        }
        let mut shown: Vec<_> = pins.iter().enumerate().filter(|(_, pin)| is_shown(pin)).collect();
        shown.sort_by_key(|(_, pin)| pin.group.starts_with("out_"));
        for (place, pin) in shown {
            let mark = if wrong.is_some_and(|wrong| wrong.name == pin.name) { '>' } else { ' ' };
            // A link's `valid` comes just before its `data`.
            let is_void = |levels: &[u64]| pin.name.ends_with("_data") && levels[place - 1] == 0;
            let cell =
                |_, _, levels: &[u64]| if is_void(levels) { "-".into() } else { literal(pin, levels[place]) };
            rows.push(row(format!("{mark} {}", pin.name), &cell));
        }
        rows
    }

    fn write_failure(&self, counterexample: &Counterexample, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counterexample { stimulus, violation, found, history, needs_power_up } = counterexample;
        writeln!(out, "FAIL: {violation}")?;
        violation.pin.iter().try_for_each(|pin| {
            writeln!(out, "  {}: expected {}, actual {}", pin.name, pin.expected, pin.actual)
        })?;
        writeln!(out, "  the rule: {}", violation.rule.statement())?;
        if *needs_power_up {
            writeln!(out, "  it passes if every register starts as zero, so the reset misses one")?;
        }
        let steps = counted(stimulus.steps.len() as u64, "step");
        match found {
            Some((all, cycles)) => writeln!(
                out,
                "\nstimulus: {steps}, shrunk from {all} that took {}",
                counted(*cycles, "cycle")
            )?,
            None => writeln!(out, "\nstimulus: {steps}")?,
        }
        if stimulus.settings != Settings::default() {
            writeln!(out, "  {}", Shadow::new(stimulus.kind(&self.outline)).describe())?;
        }
        stimulus.steps.iter().take(LISTED).try_for_each(|step| writeln!(out, "  {step}"))?;
        if stimulus.steps.len() > LISTED {
            writeln!(out, "  and {} more", stimulus.steps.len() - LISTED)?;
        }
        let rows = if history.is_empty() { Vec::new() } else { self.table(counterexample) };
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        for row in &rows {
            write!(out, "\n{:1$}", row[0], width(0))?;
            (1..row.len())
                .try_for_each(|column| write!(out, "  {:>1$}", row[column], width(column).max(3)))?;
        }
        Ok(())
    }
}

impl Display for Verification {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (outline, pinout) = (&self.outline, &self.outline.pinout);
        write!(
            out,
            "design: {} {}, clock {}, ",
            pinout.kind.name(),
            printable(&outline.name),
            pinout.clock.port
        )?;
        match &pinout.reset {
            Some(reset) => writeln!(
                out,
                "reset {} (active {})",
                reset.port,
                if reset.flips == 0 { "high" } else { "low" }
            )?,
            None => writeln!(out, "no reset")?,
        }
        outline.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        self.waived.iter().try_for_each(|waived| writeln!(out, "{waived}"))?;
        if self.passed() && !self.properties.is_empty() {
            write!(out, "\n{}", PropertyTally::table(&self.properties))?;
        }
        match &self.counterexample {
            Some(counterexample) => self.write_failure(counterexample, out),
            None => self.write_pass(out),
        }
    }
}

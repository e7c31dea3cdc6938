//! The commands that only print.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use multiplus::observe::{Coverage, Rows};
use multiplus::scenario::Builtin;
use multiplus::wave::{Selection, visit_signals};
use multiplus::{Error, Rule, Testbench};
use multiplus_regress::Exclusions;
use multiplus_rtl::{Format, Signal};

use crate::args::{ReplaceArgs, ScenarioArgs};
use crate::console::{Failure, Verdict, print, printed};

pub fn scenarios() -> Result<(), Failure> {
    Builtin::all()
        .iter()
        .try_for_each(|builtin| print(format_args!("{:<18} {}", builtin.name(), builtin.about())))
}

pub fn invariants() -> Result<(), Failure> {
    Rule::all().iter().try_for_each(|rule| {
        let level = if rule.needs_full_checks() { " (--check full)" } else { "" };
        print(format_args!("{rule:<18} {:<10} {}{level}", rule.group(), rule.statement()))
    })
}

/// A line for each signal: its name, and its width or the names of its values.
pub fn signals(scenario: &ScenarioArgs, globs: &[String], designs: &ReplaceArgs) -> Result<(), Failure> {
    let scenario = scenario.open()?;
    let bench = Testbench::with_blocks(&scenario, Default::default(), &designs.build(&scenario)?.0)?;
    let (rows, mut out) = (Rows::default(), BufWriter::new(io::stdout().lock()));
    let design = rows.beside(&bench);
    let mut line = |Signal { name, width, format }: &Signal| match format {
        Format::Named(names) => writeln!(out, "{name} {}", names.values.join("|")),
        Format::Text(_) => writeln!(out, "{name} text"),
        _ => writeln!(out, "{name} {width}"),
    };
    let written = if globs.is_empty() {
        let flow = visit_signals(&design, |signal| {
            line(&signal).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        flow.break_value().map_or(Ok(()), Err)
    } else {
        Selection::matching(&design, globs)
            .map_err(|error| Error::new("signals", error))?
            .signals()
            .iter()
            .try_for_each(line)
    };
    printed(written.and_then(|()| out.flush()))
}

pub fn coverage(
    files: &[PathBuf],
    exclude: Option<&Path>,
    require_all: bool,
    hits: bool,
) -> Result<Verdict, Failure> {
    let mut merged = Coverage::default();
    for file in files {
        merged.merge(Coverage::load(file)?);
    }
    exclude.into_iter().try_for_each(|file| Exclusions::open(file)?.apply(&mut merged))?;
    print(if hits { format!("{merged:#}") } else { merged.to_string() })?;
    Ok(Verdict::of(!require_all || merged.missed().is_empty() && merged.unplanned().is_empty()))
}

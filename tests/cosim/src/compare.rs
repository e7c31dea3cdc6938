//! Steps the model beside a simulator's dump, and compares every signal in every cycle.

use std::fmt;
use std::io::BufRead;

use multiplus_rtl::{Cycle, Format, Signal};
use rustc_hash::FxHashMap;

use crate::coverage::Coverage;
use crate::dump::{Dump, field};
use crate::sampler::Sampler;
use crate::subject::Subject;
use crate::{Result, names};

pub enum Verdict {
    Agree { signals: usize, cycles: Cycle },
    Differ(Mismatch),
}

/// The first cycle in which the two differ.
pub struct Mismatch {
    pub cycle: Cycle,
    /// Each signal that differs, the model's value, and the twin's unless it is unknown.
    pub signals: Vec<(Signal, u64, Option<u64>)>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} signals differ in cycle {}", self.signals.len(), self.cycle)?;
        for (signal, model, twin) in self.signals.iter().take(12) {
            let show = |value: u64| match signal.format {
                Format::Named(names) if value < names.values.len() as u64 => {
                    names.values[value as usize].into()
                }
                _ => format!("{value:#x}"),
            };
            let twin = twin.map_or("x".into(), show);
            write!(formatter, "\n  {}: model {}, twin {twin}", signal.name, show(*model))?;
        }
        Ok(())
    }
}

/// The bits of a variable that are one signal of the model.
#[derive(Clone)]
struct Tap {
    signal: usize,
    offset: usize,
    width: usize,
}

/// A signal to compare, and the signal that says when.
struct Check {
    signal: u32,
    guard: Option<u32>,
}

/// Returns the checks, and the taps of each variable by its code.
fn bind(signals: &[Signal], dump: &Dump<impl BufRead>) -> Result<(Vec<Check>, Vec<Vec<Tap>>)> {
    let numbers: FxHashMap<_, _> = signals.iter().zip(0..).map(|(signal, n)| (&signal.name, n)).collect();
    let codes = dump.variables.values().map(|variable| variable.code + 1).max().unwrap_or(0);
    let (mut checks, mut taps) = (Vec::new(), vec![Vec::new(); codes]);
    for (number, signal) in signals.iter().enumerate() {
        let Some(counterpart) = names::counterpart(signal) else { continue };
        let variable = (dump.variables.get(&counterpart.variable))
            .ok_or_else(|| format!("the twin has no {} for {}", counterpart.variable, signal.name))?;
        let (offset, width) = counterpart.field.unwrap_or((0, variable.width));
        taps[variable.code].push(Tap { signal: number, offset, width });
        checks.push(Check {
            signal: number as u32,
            guard: names::guard(&signal.name).map(|name| numbers[&name]),
        });
    }
    Ok((checks, taps))
}

/// Runs `subject` to its end, or to its first difference from `dump`.
pub fn compare(subject: &mut dyn Subject, dump: impl BufRead, coverage: &mut Coverage) -> Result<Verdict> {
    let mut dump = Dump::new(dump)?;
    let mut sampler = Sampler::new(subject.hardware());
    let signals = sampler.signals.clone();
    let (checks, taps) = bind(&signals, &dump)?;
    let mut twin = vec![None; signals.len()];
    // The values below 64 that each signal took, and in bit 63 any larger.
    let mut seen = vec![0_u64; signals.len()];
    let mut cycle = 0;
    loop {
        dump.advance(2 * cycle + 3, |code, digits| {
            for tap in taps.get(code).into_iter().flatten() {
                twin[tap.signal] = field(digits, tap.offset, tap.width);
                seen[tap.signal] |= twin[tap.signal].map_or(0, |value| 1 << value.min(63));
            }
        })?;
        let model = sampler.sample(subject.hardware());
        let differing: Vec<_> = (checks.iter())
            .filter(|check| twin[check.signal as usize] != Some(model[check.signal as usize]))
            .filter(|check| check.guard.is_none_or(|guard| model[guard as usize] != 0))
            .map(|check| check.signal as usize)
            .map(|signal| (signals[signal].clone(), model[signal], twin[signal]))
            .collect();
        if !differing.is_empty() {
            return Ok(Verdict::Differ(Mismatch { cycle, signals: differing }));
        }
        cycle += 1;
        if !subject.step() {
            for check in &checks {
                coverage.add(&signals[check.signal as usize], seen[check.signal as usize]);
            }
            return Ok(Verdict::Agree { signals: checks.len(), cycles: cycle });
        }
    }
}

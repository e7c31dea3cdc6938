//! A design that only plays values back.

use multiplus_input::Error;
use multiplus_property::{Breach, Checker, Kind, PropertyTally, Statement};
use multiplus_rtl::{Cycle, Design, Format, Names, Probe};

const STATES: Names = Names { of: "State", values: &["IDLE", "BUSY", "DONE"] };

/// Signals of the block `top`, and their values in one cycle. One called `state` has named values.
struct Wires<'a>(&'a [(&'a str, u32)], &'a [u64]);

impl Design for Wires<'_> {
    fn blocks(&self) -> usize {
        1
    }

    fn path(&self, _: usize) -> String {
        "top".into()
    }

    fn probe(&self, _: usize, probe: &mut Probe) {
        for (place, &(name, width)) in self.0.iter().enumerate() {
            let format = if name == "state" { Format::Named(&STATES) } else { Format::Hex };
            probe.signal(name, width, format, self.1.get(place).copied().unwrap_or(0));
        }
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        visit(0);
    }
}

#[derive(Debug)]
pub struct Played {
    pub failure: Option<(Cycle, Breach)>,
    pub tally: PropertyTally,
    /// The cycles that could not be passed over.
    pub samples: u64,
}

/// Plays stretches of equal cycles, and passes over all that the checker allows. Every signal is zero at reset.
pub fn play(
    kind: Kind,
    text: &str,
    signals: &[(&str, u32)],
    stretches: &[(Cycle, Vec<u64>)],
) -> Result<Played, Error> {
    let statement = Statement::of(kind, "p", Some("top"), text)?;
    let mut checker = Checker::new(&[statement], &Wires(signals, &[]), None)?;
    let (last, mut start, mut samples) = (stretches.iter().map(|(cycles, _)| cycles).sum::<u64>() - 1, 0, 0);
    for (cycles, values) in stretches {
        let mut now = start;
        start += cycles;
        while now < start {
            samples += 1;
            let breach = checker.sample(&Wires(signals, values), None, now);
            if let Some(breach) = breach.or_else(|| (now == last).then(|| checker.finish())?) {
                return Ok(Played {
                    failure: Some((now, breach)),
                    tally: checker.tallies().remove(0),
                    samples,
                });
            }
            now = checker.alarm().min(last).max(now + 1);
        }
    }
    Ok(Played { failure: None, tally: checker.tallies().remove(0), samples })
}

pub const ABC: [(&str, u32); 3] = [("a", 1), ("b", 1), ("c", 1)];

/// Stretches of [`ABC`], each with the letters that are high.
pub fn high(stretches: &[(Cycle, &str)]) -> Vec<(Cycle, Vec<u64>)> {
    stretches
        .iter()
        .map(|&(cycles, letters)| (cycles, ABC.map(|(name, _)| letters.contains(name).into()).into()))
        .collect()
}

//! Co-simulation of the model and its Verilog twin. Run it from the root of the repository, through
//! `just cosim` or `just cosim-full`; docs/twin.md describes it.

mod cases;
mod compare;
mod coverage;
mod dump;
mod names;
mod peers;
mod planted;
mod random;
mod sampler;
mod simulator;
mod stimulus;
mod subject;

use std::io::BufReader;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use crate::compare::Verdict;
use crate::coverage::Coverage;
use crate::simulator::{RTL, Simulator, Twin, WORK};
use crate::subject::Case;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Compares the model with its Verilog twin.
#[derive(Parser)]
struct Options {
    /// Run the full-size cases in place of the small ones.
    #[arg(long)]
    full: bool,
    /// Run only what has this in its line of the report.
    filter: Option<String>,
}

/// Runs one case through the model, and through the twin whose sources are in `rtl`.
fn cosimulate(case: &Case, simulator: Simulator, rtl: &Path, coverage: &mut Coverage) -> Result<Verdict> {
    let stimulus = Path::new(WORK).join("stimulus");
    stimulus::record(&mut *(case.start)(), &stimulus)?;
    let mut subject = (case.start)();
    let mut twin = Twin::build(simulator, subject.hardware(), rtl)?.spawn(&stimulus)?;
    let dump = BufReader::with_capacity(1 << 16, twin.stdout.as_mut().expect("it is piped"));
    let verdict = compare::compare(&mut *subject, dump, coverage);
    twin.kill()?;
    twin.wait()?;
    verdict
}

/// Prints a line for each check, and counts those that fail.
struct Report {
    filter: Option<String>,
    checks: usize,
    failures: usize,
}

impl Report {
    fn check(&mut self, name: &str, check: impl FnOnce() -> Result<String>) {
        if self.filter.as_ref().is_some_and(|filter| !name.contains(filter)) {
            return;
        }
        self.checks += 1;
        let began = Instant::now();
        match check() {
            Ok(result) => println!("ok    {name}: {result} ({:.1} s)", began.elapsed().as_secs_f64()),
            Err(error) => {
                println!("FAIL  {name}: {error}");
                self.failures += 1;
            }
        }
    }
}

fn main() -> ExitCode {
    let Options { full, filter } = Options::parse();
    let mut report = Report { filter, checks: 0, failures: 0 };
    let (mut coverage, mut compared) = (Coverage::default(), 0);
    for (case, simulator) in if full { cases::full() } else { cases::small() } {
        report.check(&format!("{simulator:?} {}", case.name), || {
            match cosimulate(&case, simulator, Path::new(RTL), &mut coverage)? {
                Verdict::Agree { signals, cycles } => {
                    compared += signals as u64 * cycles;
                    Ok(format!("{signals} signals x {cycles} cycles"))
                }
                Verdict::Differ(mismatch) => Err(mismatch.to_string().into()),
            }
        });
    }
    if full {
        report.check("benchmark peer, fabric", peers::fabric);
        report.check("benchmark peer, machine", peers::machine);
    } else {
        for bug in planted::BUGS {
            report.check(&format!("planted bug, {}", bug.name), || bug.catch());
        }
    }
    if !full && report.filter.is_none() {
        report.check("coverage", || match coverage.holes() {
            holes if holes.is_empty() => Ok("every kind of signal moved, and every state was reached".into()),
            holes => Err(format!("never seen: {}", holes.join(", ")).into()),
        });
    }
    println!("{} checks, {} failed; {compared} signal-cycles compared", report.checks, report.failures);
    if report.checks > 0 && report.failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

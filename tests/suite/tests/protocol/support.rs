//! Running scenarios with every monitor on.

use std::path::{Path, PathBuf};

use multiplus::proptest::prelude::*;
use multiplus::proptest::test_runner::{Config, RngSeed, TestError, TestRunner, contextualize_config};
use multiplus::results::FaultAccount;
use multiplus::{Completion, Options, Outcome, Report, Scenario, ScenarioBuilder, Testbench};

pub struct Run {
    pub report: Report,
    pub ops: Vec<Completion>,
}

impl Run {
    /// How the ops of a node ended, in order.
    pub fn outcomes(&self, node: usize) -> Vec<Outcome> {
        self.ops.iter().filter(|op| op.master.as_node() == Some(node)).map(|op| op.outcome).collect()
    }

    /// Each fault's hits, and how many were corrected, reported and undetected.
    pub fn accounts(&self) -> Vec<[u64; 4]> {
        self.report
            .faults()
            .iter()
            .map(|one| [one.hits, one.corrected, one.reported, one.undetected])
            .collect()
    }
}

/// Calls `look` in each cycle in which anything happens.
pub fn watch(scenario: &Scenario, mut look: impl FnMut(&Testbench)) -> Run {
    let (mut bench, mut ops) = (Testbench::with_options(scenario, Options::full()), Vec::new());
    loop {
        look(&bench);
        ops.extend_from_slice(bench.completions());
        if !bench.advance(u64::MAX) {
            return Run { report: bench.report(), ops };
        }
    }
}

/// Calls `look` in each cycle of the networks' clock, which may be faster.
pub fn watch_links(scenario: &Scenario, mut look: impl FnMut(&Testbench)) -> Report {
    let mut bench = Testbench::with_options(scenario, Options::full());
    look(&bench);
    while bench.tick_networks() || bench.advance(u64::MAX) {
        look(&bench);
    }
    bench.report()
}

pub fn run(scenario: &Scenario) -> Run {
    watch(scenario, |_| {})
}

#[track_caller]
pub fn pass(scenario: &Scenario) -> Run {
    let run = run(scenario);
    assert!(run.report.passed(), "{}\n\n{}", run.report, scenario.text());
    run
}

/// Whether every hit was corrected or reported.
pub fn is_settled(account: &FaultAccount) -> bool {
    account.hits == account.corrected + account.reported && account.undetected == 0
}

/// Where the smallest scenario that breaks a property is saved.
pub fn failure_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.toml"))
}

/// As `strategies::check`, for properties whose runs may end in a violation.
#[track_caller]
pub fn for_all(
    scenarios: impl Strategy<Value = ScenarioBuilder>,
    cases: u32,
    name: &str,
    property: impl Fn(&Scenario) -> Result<(), TestCaseError>,
) {
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    match TestRunner::new(contextualize_config(config)).run(&scenarios, |builder| property(&builder.build()?))
    {
        Ok(()) => {}
        Err(TestError::Abort(reason)) => panic!("{reason}"),
        Err(TestError::Fail(reason, builder)) => {
            let file = failure_file(name);
            std::fs::write(&file, builder.to_string()).unwrap();
            panic!("{reason}\nreplay: multiplus run {} --check full\n\n{builder}", file.display());
        }
    }
}

/// A file or folder of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

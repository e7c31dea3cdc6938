use multiplus::observe::Delivery;
use multiplus::results::Measurement;
use multiplus::{Completion, Log, Options, Report, Scenario, Testbench};

/// A scenario from `key = value` pairs that semicolons part.
pub fn scenario(keys: &str) -> Scenario {
    Scenario::from_toml(&keys.replace(';', "\n")).unwrap_or_else(|error| panic!("{error}"))
}

pub fn fabric(ports: usize, traffic: &str) -> Scenario {
    scenario(&format!("fabric.ports = {ports}; [traffic]; {traffic}"))
}

pub fn machine(clusters: usize, traffic: &str) -> Scenario {
    scenario(&format!("machine.clusters = {clusters}; [traffic]; {traffic}"))
}

pub struct Run {
    pub report: Report,
    pub ops: Vec<Completion>,
    pub messages: Vec<Delivery>,
}

impl Run {
    pub fn measured(&self) -> &Measurement {
        self.report.measurement().unwrap()
    }
}

#[track_caller]
pub fn run(scenario: &Scenario) -> Run {
    let (mut bench, mut ops, mut messages) =
        (Testbench::with_options(scenario, Options::full()), vec![], vec![]);
    loop {
        ops.extend_from_slice(bench.completions());
        messages.extend_from_slice(bench.deliveries());
        if !bench.advance(u64::MAX) {
            let report = bench.report();
            assert!(report.passed(), "{report}");
            return Run { report, ops, messages };
        }
    }
}

pub fn log(scenario: &Scenario) -> String {
    let (mut bench, mut text) = (Testbench::new(scenario), Vec::new());
    let mut log = Log::new(&mut text, &bench).unwrap();
    bench.watch(&mut [&mut log]);
    log.finish(&bench).unwrap();
    String::from_utf8(text).unwrap()
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value / expected - 1.0).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

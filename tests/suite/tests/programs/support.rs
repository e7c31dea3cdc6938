//! Machines to run programs on.

use multiplus::{Completion, Report, Rule, ScenarioBuilder, Testbench};
use multiplus_rtl::mix;

/// Settings for each kind of hardware that software must be right on.
pub const HARDWARE: [&[(&str, &str)]; 7] = [
    &[("bus.jitter", "true")],
    &[("bus.synchronous", "true"), ("fabric.clock_ratio", "4")],
    &[("bus.jitter", "true"), ("interface.dma_blocks", "4"), ("interface.reply_buffers", "2")],
    &[("fabric.switching", "store-and-forward"), ("fabric.fifo_depth", "140"), ("interface.dma_blocks", "3")],
    &[("fabric.switching", "circuit"), ("bus.sync_stages", "1")],
    &[("fabric.switching", "rendezvous"), ("fabric.fifo_depth", "140"), ("interface.dma_blocks", "5")],
    &[("fabric.fifo_depth", "1"), ("bus.retry_wait", "1"), ("fabric.clock_ratio", "2")],
];

/// The seed also picks the hardware.
pub fn varied(builder: ScenarioBuilder, seed: u64) -> ScenarioBuilder {
    let settings = HARDWARE[seed as usize % HARDWARE.len()];
    settings.iter().fold(builder.set("seed", seed), |builder, (key, value)| builder.set(key, value))
}

/// With single-bit errors on every link, which give parity errors and time-outs.
pub fn noisy(builder: ScenarioBuilder, rate: f64) -> ScenarioBuilder {
    builder.set("interface.timeout", 6000).fault(format!("kind = 'bit-errors'\nrate = {rate}\nsingle = true"))
}

/// A number below `count` that depends only on `keys`.
pub fn draw(keys: &[u64], count: usize) -> usize {
    (keys.iter().fold(0, |hash, key| mix(hash ^ key)) % count as u64) as usize
}

pub fn run(builder: &ScenarioBuilder) -> (Report, Vec<Completion>) {
    let (mut bench, mut ops) = (Testbench::new(&builder.build().unwrap()), Vec::new());
    loop {
        ops.extend_from_slice(bench.completions());
        if !bench.advance(u64::MAX) {
            return (bench.report(), ops);
        }
    }
}

#[track_caller]
pub fn pass(builder: &ScenarioBuilder) -> Report {
    let report = Testbench::new(&builder.build().unwrap()).run();
    assert!(report.passed(), "{report}\n\n{builder}");
    report
}

#[track_caller]
pub fn fails(builder: &ScenarioBuilder, rule: Rule, detail: &str) {
    let report = Testbench::new(&builder.build().unwrap()).run();
    let is_it =
        report.violation().is_some_and(|broken| broken.rule == rule && broken.detail.contains(detail));
    assert!(is_it && !report.passed(), "{report}");
}

#[track_caller]
pub fn refuses(builder: &ScenarioBuilder, cause: &str) {
    let error = builder.build().expect_err(cause).to_string();
    assert!(error.contains(cause), "{error}");
}

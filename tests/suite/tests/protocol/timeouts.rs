//! The default time-out never fires without a fault, in the slowest machines under the worst traffic.

use multiplus::{Op, Scenario, ScenarioBuilder, Testbench};

use crate::support::pass;

/// Every master sends bursts of 128 bytes to node 0, over the slowest links and buses.
fn hot_spot(clusters: usize, mix: &str, accesses: u32) -> ScenarioBuilder {
    Scenario::machine(clusters)
        .set("fabric.fifo_depth", 1)
        .set("bus.sync_stages", 8)
        .set("bus.jitter", true)
        .set("traffic.pattern", "hotspot")
        .set("traffic.sizes", "[128]")
        .set("traffic.mix", format!("{{ {mix} }}"))
        .set("traffic.accesses", accesses)
}

/// The hot cluster's own members fill its bus until every other access has been served, so its
/// interface has one tenure in eleven.
fn besieged(clusters: usize, mix: &str, op: fn(usize) -> Op) -> ScenarioBuilder {
    let program = |target| vec![op(target); 10 * (clusters - 1) + 2];
    let builder = hot_spot(clusters, mix, 1).io(0, 0, program(0)).io(0, 1, program(0));
    (0..8).fold(builder, |builder, node| builder.node(node, program(node ^ 1)))
}

fn write(node: usize) -> Op {
    Op::write(node, 0, &[1; 128])
}

/// Random traffic must succeed, so a time-out fails the run. Returns the slowest op's share of it.
fn slowest_share(scenario: ScenarioBuilder) -> f64 {
    let scenario = scenario.build().unwrap();
    let timeout = Testbench::new(&scenario).machine().unwrap().config().interface().timeout;
    let share = pass(&scenario).report.latency().max() as f64 / timeout as f64;
    println!("{:.0}% of {timeout} cycles", 100.0 * share);
    share
}

#[test]
fn the_default_time_out_outlasts_a_hot_spot_whose_bus_is_full() {
    let share = slowest_share(besieged(2, "write = 1", write));
    assert!(share > 0.2, "the traffic is too mild to test the time-out: {share}");
}

#[test]
fn the_default_time_out_outlasts_a_hot_spot_of_every_kind_of_access() {
    let mixed = hot_spot(3, "read = 1, write = 1, fetch = 1, dma = 1", 1).set("bus.retry_wait", 1);
    assert!(slowest_share(mixed) > 0.02);
}

#[test]
#[ignore = "slow: part of `just soak`"]
fn the_default_time_out_outlasts_hot_spots_in_large_machines() {
    assert!(slowest_share(besieged(32, "write = 1", write)) > 0.2);
    assert!(slowest_share(hot_spot(128, "write = 1", 1)) > 0.01);
    assert!(slowest_share(besieged(8, "read = 1", write).set("bus.retry_wait", 1)) > 0.2);
    assert!(slowest_share(besieged(8, "fetch = 1", |node| Op::fetch(node, 0, 128))) > 0.2);
    assert!(slowest_share(hot_spot(16, "fetch = 1, dma = 3", 2)) > 0.01);
    // With the fastest buses, the links are the bottleneck.
    let links = hot_spot(32, "read = 1, write = 1", 3).set("bus.sync_stages", 1).set("bus.watchdog", 32);
    assert!(slowest_share(links) > 0.01);
}

//! A steady tick allocates nothing. This is a binary of its own, because it replaces the allocator.

use multiplus::{Scenario, Testbench};

/// The allocations of `cycles` ticks, after `warm_up` in which buffers reach their size.
fn allocations(scenario: &Scenario, warm_up: u64, cycles: u64) -> u64 {
    let mut bench = Testbench::new(scenario);
    let mut tick = |cycles| (0..cycles).for_each(|_| assert!(bench.tick(), "the traffic ran out"));
    let building = allocation_counter::measure(|| drop(Testbench::new(scenario))).count_total;
    assert!(building > 0, "the allocator is not counting");
    tick(warm_up);
    allocation_counter::measure(|| tick(cycles)).count_total
}

#[test]
fn a_steady_tick_of_a_fabric_allocates_nothing() {
    let fabric = Scenario::fabric(128).set("traffic.load", 0.3).set("traffic.cycles", 1_000_000);
    assert_eq!(allocations(&fabric.build().unwrap(), 20_000, 5_000), 0);
}

#[test]
fn a_steady_tick_of_another_strategy_or_of_a_crossbar_allocates_nothing() {
    for (key, choice) in
        [("switching", "store-and-forward"), ("switching", "circuit"), ("topology", "crossbar")]
    {
        let fabric =
            Scenario::fabric(16).set(&format!("fabric.{key}"), choice).set("traffic.cycles", 1_000_000);
        assert_eq!(allocations(&fabric.build().unwrap(), 20_000, 5_000), 0, "{choice}");
    }
}

/// Two clusters, because in larger machines a receive memory still grows when a queue sets a record.
#[test]
fn a_steady_tick_of_a_machine_allocates_nothing() {
    let machine = Scenario::machine(2).set("traffic.accesses", 1_000_000).set("bus.jitter", true);
    assert_eq!(allocations(&machine.build().unwrap(), 300_000, 50_000), 0);
}

#[test]
fn a_steady_tick_with_the_papers_proposals_allocates_nothing() {
    let machine = Scenario::machine(2).set("traffic.accesses", 1_000_000).set("bus.synchronous", true);
    let machine =
        machine.set("fabric.clock_ratio", 4).set("interface.dma_blocks", 5).set("interface.reply_buffers", 3);
    assert_eq!(allocations(&machine.build().unwrap(), 60_000, 10_000), 0);
}

//! A link carries a packet a cycle, and a switch spends one more cycle on each message of 12.

use std::collections::{BTreeSet, HashMap};

use multiplus::Testbench;
use multiplus::results::Measurement;

use crate::support::{assert_near, fabric, run};

const LINK_RATE: f64 = 12.0 / 13.0;

fn measure(ports: usize, keys: &str) -> Measurement {
    Testbench::new(&fabric(ports, keys)).run().measurement().unwrap().clone()
}

#[test]
fn at_zero_load_latency_is_two_cycles_a_stage_and_the_length() {
    for (ports, stages, packets) in [(2, 1, 4), (8, 3, 12), (128, 7, 12), (128, 7, 140), (1024, 10, 20)] {
        let load = packets as f64 / ports as f64 * 1e-4;
        let measured = measure(ports, &format!("load = {load}; packets = {packets}; cycles = 4000000"));
        let formula = 2 * stages + packets - 1;
        assert!(measured.latency.count() > 100);
        assert_eq!((measured.latency.min(), measured.latency.percentile(90.0)), (formula, formula));
        assert_near(measured.latency.mean(), formula as f64, 0.01);
    }
}

/// After `level` stages, a message's line has its destination's low bits and its source's high ones.
fn most_flows_on_a_link(ports: usize, pattern: &str) -> usize {
    let messages = run(&fabric(ports, &format!("messages = 1; pattern = '{pattern}'"))).messages;
    let mut flows = HashMap::new();
    for one in messages {
        for level in 0..=ports.ilog2() {
            let low = (1 << level) - 1;
            *flows.entry((level, one.to & low | one.from & !low)).or_insert(0) += 1;
        }
    }
    flows.into_values().max().unwrap()
}

#[test]
fn a_permutation_saturates_at_its_bottleneck_link() {
    let mut sharings = BTreeSet::new();
    for pattern in
        ["bit-reverse", "bit-complement", "shuffle", "transpose", "neighbour", "tornado", "permutation"]
    {
        let sharing = most_flows_on_a_link(64, pattern);
        let bound = LINK_RATE / sharing as f64;
        let at = |factor: f64| {
            measure(64, &format!("pattern = '{pattern}'; load = {}; cycles = 20000", factor * bound))
        };
        let (below, above) = (at(0.7), at(if sharing == 1 { 1.08 } else { 1.5 }));
        assert!(!below.saturated && above.saturated, "{pattern}: {below:?} {above:?}");
        assert_near(below.accepted, below.offered, 0.01);
        // In these, every source's traffic crosses a bottleneck.
        if pattern != "permutation" {
            assert_near(above.accepted, bound, 0.01);
        }
        sharings.insert(sharing);
    }
    assert!(sharings.is_superset(&[1, 2, 8].into()), "{sharings:?}");
}

/// Pfister and Norton's bound: the hot link carries 1 + share × (ports − 1) sources' worth.
#[test]
fn a_hot_spot_saturates_at_its_bound() {
    for (ports, share) in [(16, 1.0), (64, 0.25), (128, 0.05)] {
        let bound = LINK_RATE / (1.0 + share * (ports - 1) as f64);
        let at = |factor: f64| {
            let load = factor * bound;
            measure(
                ports,
                &format!("pattern = 'hotspot'; hotspot_share = {share}; load = {load}; cycles = 60000"),
            )
        };
        let (below, above) = (at(0.8), at(1.5));
        assert!(!below.saturated && above.saturated, "{below:?} {above:?}");
        assert_near(above.accepted, bound, 0.04);
    }
}

/// With no contention, a source is a Geo/D/1 queue whose service takes 13 cycles.
#[test]
fn source_queueing_is_that_of_a_discrete_queue() {
    let measured = measure(16, "pattern = 'bit-complement'; load = 0.6; cycles = 200000");
    let (chance, service) = (0.6 / 12.0, 13.0);
    let wait = chance * service * (service - 1.0) / (2.0 * (1.0 - chance * service));
    assert_near(measured.queueing.mean(), wait + 1.0, 0.03);
}

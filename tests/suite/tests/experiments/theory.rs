//! A link carries a packet a cycle, and a switch spends one more cycle on each message of 12.

use std::collections::{BTreeSet, HashMap};

use multiplus::results::Measurement;
use multiplus::{Report, Scenario, Testbench};
use multiplus_scenario::traffic::Random;

use crate::support::{assert_near, fabric, run, scenario};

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

fn with_buffers(scenario: &Scenario, buffers: &str, depth: usize) -> Report {
    let settings = [format!("fabric.buffers={buffers}"), format!("fabric.fifo_depth={depth}")];
    Testbench::new(&scenario.with(settings).unwrap()).run()
}

#[test]
fn every_buffer_has_the_same_latency_and_rate_without_conflicts() {
    for buffers in ["output", "input", "safc", "damq"] {
        let alone = with_buffers(&Scenario::fabric(128).message(3, 5, 99, 20).build().unwrap(), buffers, 16);
        assert_eq!(alone.latency().max(), 2 * 7 + 20 - 1, "{buffers}");
        let flooded =
            with_buffers(&fabric(16, "pattern = 'tornado'; load = 1; cycles = 8000; drain = 0"), buffers, 16);
        assert_near(flooded.measurement().unwrap().accepted, LINK_RATE, 0.01);
    }
}

/// Karol, Hluchyj and Morgan: two heads of lines want the same output half the time.
#[test]
fn a_flooded_switch_carries_three_quarters_with_fifos_and_nearly_all_with_deep_queues() {
    let flooded = fabric(2, "load = 1; packets = 4; cycles = 40000; warmup = 4000; drain = 0");
    let share =
        |buffers, depth| with_buffers(&flooded, buffers, depth).measurement().unwrap().accepted / (4.0 / 5.0);
    for (buffers, depth) in [("output", 16), ("output", 512), ("input", 16)] {
        assert_near(share(buffers, depth), 0.75, 0.015);
    }
    for buffers in ["safc", "damq"] {
        assert!((0.98..1.001).contains(&share(buffers, 512)), "{buffers}");
    }
}

/// Kruskal and Snir: if each input of a 2×2 switch with output queues gets a message in a slot with the chance p,
/// it waits p / (4 (1 − p)) slots.
#[test]
fn deep_fixed_queues_wait_as_output_queues_do_and_the_papers_fifos_longer() {
    const SLOT: u64 = 5;
    for percent in [50, 65] {
        let (mut random, mut rows) = (Random::new(1, percent), String::from("at,from,to,packets\n"));
        for (slot, from) in (0..25_000).flat_map(|slot| [(slot, 0), (slot, 1)]) {
            let (is_sent, to) = (random.below(100) < percent, random.below(2));
            rows.extend(is_sent.then(|| format!("{},{from},{to},4\n", slot * SLOT)));
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, rows).unwrap();
        let scenario = scenario(&format!("fabric.ports = 2; fabric.messages = '{}'", file.path().display()));
        let wait = |buffers| {
            (with_buffers(&scenario, buffers, 256).latency().mean() - (2.0 + 4.0 - 1.0)) / SLOT as f64
        };
        let chance = percent as f64 / 100.0;
        let expected = chance / (4.0 * (1.0 - chance));
        assert_near(wait("safc"), expected, 0.06);
        assert!(wait("output") > 1.15 * expected);
    }
}

//! The five strategies behave as the textbooks say, on the bare fabric and in the machine.

use std::cell::Cell;

use multiplus::observe::{CoverageWatch, Delivery};
use multiplus::proptest::prelude::*;
use multiplus::proptest::sample::select;
use multiplus::scenario::Switching::{self, Circuit, CutThrough, Rendezvous, StoreAndForward, Wormhole};
use multiplus::strategies::{Faults, check, fabrics, faults, machines, programs, shapes};
use multiplus::{Op, Rule, Scenario, ScenarioBuilder, Testbench};

use crate::equivalence::equals_the_reference;
use crate::support::{failure_file, for_all, is_settled, pass, repository, run, watch};

const OTHERS: [Switching; 4] = [StoreAndForward, CutThrough, Rendezvous, Circuit];

fn with(builder: ScenarioBuilder, switching: Switching, depth: usize) -> ScenarioBuilder {
    builder.set("fabric.switching", switching).set("fabric.fifo_depth", depth)
}

/// Each scenario under one of the other strategies, with FIFOs that are often only just deep enough.
fn switched(scenarios: impl Strategy<Value = ScenarioBuilder>) -> impl Strategy<Value = ScenarioBuilder> {
    (scenarios, select(&OTHERS[..]), prop_oneof![0..2_usize, 0..200_usize])
        .prop_map(|(builder, switching, spare)| with(builder, switching, switching.depth_needed(140) + spare))
}

/// In the order listed.
pub fn deliveries(scenario: &Scenario) -> Vec<Delivery> {
    let mut deliveries = Vec::<Delivery>::new();
    let report = watch(scenario, |bench| deliveries.extend(bench.deliveries())).report;
    assert!(report.passed(), "{report}");
    deliveries.sort_by_key(|one| one.number);
    deliveries
}

fn times(scenario: &Scenario) -> Vec<(u64, u64)> {
    deliveries(scenario).iter().map(|one| (one.injected, one.delivered)).collect()
}

/// From `at` to `delivered`, as `docs/hardware/switching.md` gives it.
fn alone(switching: Switching, stages: usize, packets: usize) -> u64 {
    let cycles = match switching {
        Wormhole | CutThrough => 2 * stages + packets,
        StoreAndForward => stages + (stages + 1) * packets,
        Rendezvous => (stages + 1) * (packets + 2),
        _ => 3 * stages + 2 + packets,
    };
    cycles as u64 - 1
}

#[test]
fn a_message_alone_takes_its_strategys_time() {
    for &switching in Switching::all() {
        for (stages, packets) in [(1, 4), (3, 12), (7, 140), (10, 20), (11, 5)] {
            let builder = Scenario::fabric(1 << stages).message(3, 1, (1 << stages) - 2, packets);
            let scenario = with(builder, switching, switching.depth_needed(packets).max(2)).build().unwrap();
            assert_eq!(times(&scenario)[0].1, 3 + alone(switching, stages, packets), "{switching}, {stages}");
        }
    }
}

#[test]
fn a_fifo_that_cannot_hold_the_longest_message_is_refused_with_the_depth_needed() {
    let listed = Scenario::fabric(8).message(0, 0, 1, 4).message(9, 1, 2, 68);
    let random = Scenario::fabric(8).set("traffic.packets", "[4, 36, 12]");
    for (builder, needed) in [(listed, 68), (random, 36), (Scenario::machine(2), 140)] {
        for switching in [StoreAndForward, CutThrough, Rendezvous] {
            let error = with(builder.clone(), switching, needed - 1).build().unwrap_err().to_string();
            assert!(error.contains(&format!("set `fabric.fifo_depth` to {needed} or more")), "{error}");
            assert!(builder.clone().set("fabric.switching", switching).build().is_err(), "the default is 16");
            assert!(with(builder.clone(), switching, needed).build().is_ok());
        }
        assert!(with(builder, Circuit, 1).build().is_ok());
    }
    let huge = with(Scenario::fabric(32_768).message(0, 0, 1, 140), CutThrough, 128).build();
    assert!(huge.unwrap_err().to_string().contains("at most 128, so use fewer ports or shorter messages"));
}

#[test]
fn the_store_and_forward_scenario_pays_its_length_at_each_stage() {
    assert_eq!(times(&Scenario::builtin("store-and-forward").unwrap()), [(1, 4 * 12 + 2)]);
}

#[test]
fn the_cut_through_scenario_frees_the_links_that_a_worm_would_hold() {
    let scenario = Scenario::builtin("cut-through").unwrap();
    let worms = scenario.with(["fabric.switching=wormhole", "fabric.fifo_depth=4"]).unwrap();
    let (stored, worms) = (times(&scenario), times(&worms));
    assert!(stored[0].1 > 4 + alone(CutThrough, 3, 20) + 20, "the first is not blocked: {stored:?}");
    assert_eq!(stored[2].1, 26 + alone(CutThrough, 3, 8));
    assert!(worms[2].1 > stored[2].1 + 20, "{worms:?}");
}

#[test]
fn a_rivals_request_waits_until_the_message_has_released_the_link() {
    for (scenario, switching) in
        [(Scenario::builtin("rendezvous"), Rendezvous), (Scenario::builtin("circuit"), Circuit)]
    {
        let [first, rival] = times(&scenario.unwrap())[..] else { panic!() };
        assert_eq!(first, (8, alone(switching, 3, 8)));
        // The last output is free, granted and requested; then four acknowledgements come back.
        assert_eq!(rival.0, first.1 + 7);
    }
}

#[test]
fn every_strategy_delivers_each_pair_in_order_and_never_early() {
    check(switched(fabrics(8, 40)), 80, failure_file("switched_fabrics"), |bench| {
        let fabric = bench.fabric().unwrap();
        let (switching, stages, mut all) = (fabric.switching(), fabric.cube().stages(), Vec::new());
        while bench.advance(u64::MAX) {
            all.extend_from_slice(bench.deliveries());
        }
        prop_assert_eq!(all.len() as u64, bench.progress().1);
        for (place, one) in all.iter().enumerate() {
            prop_assert!(one.delivered >= one.at + alone(switching, stages, one.packets), "{one:?}");
            let mut pair =
                all[place + 1..].iter().filter(|later| (later.from, later.to) == (one.from, one.to));
            prop_assert!(pair.all(|later| (later.at, later.number) > (one.at, one.number)), "{one:?}");
        }
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_message_that_has_room_or_a_reservation_never_stops_halfway_across_a_link() {
    for switching in OTHERS {
        let traffic = Scenario::fabric(16).set("traffic.load", 0.9).set("traffic.packets", "[4, 12, 20]");
        let scenario = with(traffic.set("traffic.cycles", 600), switching, 24).build().unwrap();
        let (mut crossed, mut waits) = (std::collections::BTreeSet::new(), 0);
        let run = watch(&scenario, |bench| {
            let (fabric, before) = (bench.fabric().unwrap(), std::mem::take(&mut crossed));
            fabric.visit_valid_links(|link| {
                if fabric.sent(link).ready {
                    crossed.insert(link);
                } else if link.level < 4 {
                    let (switch, input) = link.receiver();
                    // An input that has just ended a message owns no output.
                    assert!(
                        !before.contains(&link) || fabric.owned_output(switch, input).is_none(),
                        "{link}"
                    );
                    waits += 1;
                }
            });
        });
        assert!(run.report.passed() && waits > 5000, "{switching}: {waits} waits\n{}", run.report);
    }
}

#[test]
fn the_machine_runs_on_every_strategy() {
    check(switched(machines(16)), 40, failure_file("switched_machines"), |bench| {
        prop_assert_eq!(bench.run().all_accesses().errors(), 0);
        Ok(())
    })
    .unwrap();
}

#[test]
fn every_strategy_runs_under_a_faster_network_clock() {
    let scenarios = (machines(4), select(&[2, 4][..]))
        .prop_map(|(builder, ratio)| builder.set("fabric.clock_ratio", ratio));
    check(switched(scenarios), 12, failure_file("switched_clocks"), |_| Ok(())).unwrap();
}

/// From 256 ports on, switches fill several words, and from 2,048 a stage does.
#[test]
fn every_strategy_keeps_its_rules_in_a_loaded_fabric_of_many_words() {
    for (switching, ports) in OTHERS.into_iter().zip([512, 256, 1024, 2048]) {
        let batch = Scenario::fabric(ports).set("traffic.messages", 1).set("traffic.packets", "[4, 5]");
        assert_eq!(deliveries(&with(batch, switching, 6).build().unwrap()).len(), ports);
    }
}

#[test]
fn the_examples_of_the_manual_pass() {
    for page in ["switching.md", "crossbar.md"] {
        let page = std::fs::read_to_string(repository("docs/hardware").join(page)).unwrap();
        let example = page.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
        assert!(Testbench::new(&Scenario::from_toml(example).unwrap()).run().passed());
    }
}

#[test]
fn under_every_strategy_each_single_fault_is_corrected_or_reported() {
    let (hits, parts) = (Cell::new(0), (shapes(4), programs(6, 4), faults()));
    let scenarios = parts.prop_map(|(shape, programs, faults): (_, _, Faults)| {
        faults.fit(&shape, programs.fit(&shape, |ops| ops.into_iter().map(Op::any_status).collect()))
    });
    check(switched(scenarios), 60, failure_file("switched_faults"), |bench| {
        let report = bench.run();
        prop_assert!(report.faults().iter().all(is_settled), "{report}");
        hits.update(|hits| hits + report.faults().iter().map(|one| one.reported).sum::<u64>());
        Ok(())
    })
    .unwrap();
    assert!(hits.get() > 0);
}

#[test]
fn under_every_strategy_a_stuck_wire_ends_the_run_and_is_never_silent() {
    let wire = select(&["bit = 0", "bit = 4", "wire = 'valid'", "wire = 'ready'"][..]);
    let stuck = (fabrics(2, 8), wire, 0..2, 0..2, 0..2, 0..200, 1..300);
    let scenarios = stuck.prop_map(|(builder, wire, value, level, line, from, length)| {
        let until = from + length;
        builder.set("max_cycles", 100_000).fault(format_args!(
            "kind = 'stuck'\n{wire}\nvalue = {value}\nlevel = {level}\nline = {line}\nfrom = {from}\nuntil = {until}"
        ))
    });
    for_all(switched(scenarios), 150, "switched_stuck", |scenario| {
        let report = run(scenario).report;
        let is_caught = report.violation().is_some() && report.faults()[0].undetected > 0;
        prop_assert!(report.passed() || is_caught, "{report}");
        Ok(())
    });
}

#[test]
fn every_strategy_is_the_same_with_and_without_short_cuts() {
    for_all(switched(fabrics(3, 6)), 12, "switched_equivalence", equals_the_reference);
}

#[test]
fn no_strategy_makes_a_transition_outside_the_plan() {
    for_all(switched(fabrics(2, 12)), 20, "switched_unplanned", |scenario| {
        let mut coverage = CoverageWatch::new(&Testbench::new(scenario));
        watch(scenario, |bench| coverage.sample(bench));
        prop_assert_eq!(coverage.finish().unplanned(), Vec::<String>::new());
        Ok(())
    });
}

/// Many writers, and room for one transaction in each interface.
#[test]
fn under_every_strategy_a_stalling_machine_ends_or_is_found_deadlocked() {
    for switching in OTHERS {
        let ending = |seed: u64| {
            let builder =
                Scenario::machine(2 + seed as usize % 3).set("seed", seed).set("max_cycles", 300_000);
            let builder = builder.set("interface.receive_slots", 1).set("interface.when_full", "stall");
            let builder =
                builder.set("traffic.mix", "{ write = 1, read = 1 }").set("traffic.accesses", 1 + seed % 2);
            let builder =
                builder.set("machine.nodes_per_cluster", 1 + 3 * (seed / 2)).set("machine.io_per_cluster", 0);
            let report = run(&with(builder, switching, switching.depth_needed(140)).build().unwrap()).report;
            let deadlocked = report.violation().is_some_and(|violation| violation.rule == Rule::NoDeadlock);
            assert!(report.passed() || deadlocked, "{switching}: {report}");
            deadlocked
        };
        let endings: Vec<bool> = (0..6).map(ending).collect();
        assert!(endings.contains(&true) && endings.contains(&false), "{switching}: {endings:?}");
    }
}

/// With the fastest buses and the longest messages, the links are the bottleneck.
#[test]
fn under_every_strategy_the_default_time_out_outlasts_a_hot_spot() {
    for switching in OTHERS {
        let builder = Scenario::machine(8).set("bus.sync_stages", 1).set("bus.watchdog", 32);
        let builder = builder.set("traffic.pattern", "hotspot").set("traffic.sizes", "[128]");
        let builder = builder.set("traffic.mix", "{ read = 1, write = 1 }").set("traffic.accesses", 1);
        let builder = with(builder.set("bus.retry_wait", 1000), switching, switching.depth_needed(140));
        let scenario = builder.build().unwrap();
        let timeout = Testbench::new(&scenario).machine().unwrap().config().interface().timeout;
        let slowest = pass(&scenario).report.latency().max();
        assert!((5000..timeout / 10).contains(&slowest), "{switching}: {slowest} of {timeout} cycles");
    }
}

//! The programmed crossbar, on a bare fabric's scenarios.

use multiplus::observe::CoverageWatch;
use multiplus::proptest::collection::vec;
use multiplus::proptest::prelude::*;
use multiplus::proptest::sample::select;
use multiplus::strategies::check;
use multiplus::{Scenario, ScenarioBuilder, Testbench};

use crate::equivalence::equals_the_reference;
use crate::support::{failure_file, for_all, pass, watch};
use crate::switching::deliveries;

fn crossbar(ports: usize) -> ScenarioBuilder {
    Scenario::fabric(ports).set("fabric.topology", "crossbar")
}

/// One to three levels, with many messages among a few nodes.
fn crossbars(messages: usize) -> impl Strategy<Value = ScenarioBuilder> {
    let shape = select(&[(2, 2), (4, 2), (8, 2), (8, 64), (16, 4), (32, 4), (64, 4), (128, 64)][..]);
    let node = || prop_oneof![0..128_usize, select(&[0, 1, 5, 127][..])];
    let message = (0..100_u64, node(), node(), select(&[4, 5, 12, 36, 140][..]));
    (shape, 1..6, vec(message, 1..=messages)).prop_map(|((ports, radix), cycles, messages)| {
        let builder = crossbar(ports).set("fabric.radix", radix).set("fabric.request_cycles", cycles);
        let add = |builder: ScenarioBuilder, (at, from, to, packets): (u64, usize, usize, usize)| {
            builder.message(at, from % ports, to % ports, packets)
        };
        messages.into_iter().fold(builder, add)
    })
}

#[test]
fn the_crossbar_scenario_waits_for_a_path_to_be_released() {
    let all = deliveries(&Scenario::builtin("crossbar").unwrap());
    assert!(all[1..4].iter().all(|rival| rival.injected < all[1].delivered), "three arrive at once");
    // The release, the manager's choice, and its command.
    assert_eq!(all[0].injected, all[1].delivered + 3);
    assert!(all[4].injected > all[0].delivered);
}

#[test]
fn a_message_alone_takes_seven_cycles_for_each_level() {
    for (ports, levels) in [(2, 1), (8, 1), (64, 1), (128, 2), (1024, 2), (8192, 3)] {
        let one = deliveries(&crossbar(ports).message(5, 0, ports - 1, 20).build().unwrap())[0];
        assert_eq!((one.injected, one.delivered), (6 + 7 * levels, 6 + 7 * levels + 19), "{ports} ports");
    }
}

#[test]
fn a_crossbar_delivers_each_pair_in_order_and_without_a_pause() {
    check(crossbars(80), 150, failure_file("crossbars"), |bench| {
        let mut all = Vec::new();
        while bench.advance(u64::MAX) {
            all.extend_from_slice(bench.deliveries());
        }
        prop_assert_eq!(all.len() as u64, bench.progress().1);
        for (place, one) in all.iter().enumerate() {
            prop_assert_eq!(one.delivered + 1 - one.injected, one.packets as u64);
            let mut pair =
                all[place + 1..].iter().filter(|later| (later.from, later.to) == (one.from, one.to));
            prop_assert!(pair.all(|later| (later.at, later.number) > (one.at, one.number)), "{one:?}");
            for node in [one.from, one.to] {
                let at_once = all.iter().filter(|other| {
                    (other.injected..=other.delivered).contains(&one.injected)
                        && [other.from, other.to].contains(&node)
                });
                prop_assert!(at_once.count() <= 3, "node {node} has three paths");
            }
        }
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_crossbar_gets_the_random_messages_that_an_n_cube_does() {
    let made = |builder: ScenarioBuilder| {
        let scenario = builder.set("traffic.load", 0.1).set("traffic.cycles", 2000).build().unwrap();
        let mut made: Vec<_> = deliveries(&scenario).iter().map(|one| (one.at, one.from, one.to)).collect();
        made.sort_unstable();
        made
    };
    let messages = made(crossbar(16));
    assert!(messages.len() > 200 && messages == made(Scenario::fabric(16)));
}

#[test]
fn nobody_starves_under_a_hot_spot_of_the_longest_messages() {
    let hot =
        crossbar(16).set("traffic.pattern", "hotspot").set("traffic.packets", 140).set("traffic.load", 1);
    let report = pass(&hot.set("traffic.cycles", 5000).build().unwrap()).report;
    assert!(report.cycles() > 3 * 3000, "the run must outlast the monitor's bound:\n{report}");
}

#[test]
fn a_crossbar_is_the_same_with_and_without_short_cuts() {
    for_all(crossbars(8), 15, "crossbar_equivalence", equals_the_reference);
}

#[test]
fn a_crossbar_makes_no_transition_outside_the_plan() {
    for_all(crossbars(30), 20, "crossbar_unplanned", |scenario| {
        let mut coverage = CoverageWatch::new(&Testbench::new(scenario));
        watch(scenario, |bench| coverage.sample(bench));
        prop_assert_eq!(coverage.finish().unplanned(), Vec::<String>::new());
        Ok(())
    });
}

#[test]
fn keys_that_cannot_apply_are_refused() {
    let bare = |ports| crossbar(ports).message(0, 0, 1, 4);
    let cases = [
        (bare(8).set("fabric.fifo_depth", 4), "`fifo_depth` cannot apply"),
        (bare(8).set("fabric.switching", "circuit"), "`switching` cannot apply"),
        (bare(8).fault("kind = 'stall'\nlevel = 0\nline = 0"), "a fault cannot apply"),
        (bare(1024).set("fabric.radix", 8), "a power of two from 16 to 64, for 1024 ports"),
        (bare(8).set("fabric.radix", 6), "a power of two from 2 to 64"),
        (bare(8).set("fabric.request_cycles", 0), "from 1 to 255"),
        (bare(8).set("fabric.topology", "crosbar"), "did you mean `crossbar`"),
        (bare(8).set("fabric.topology", "n-cube").set("fabric.radix", 4), "`radix` cannot apply"),
        (Scenario::machine(2).set("fabric.topology", "crossbar"), "a machine's networks are n-cubes"),
    ];
    for (builder, cause) in cases {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Scenario::machine(2).set("fabric.topology", "n-cube").build().is_ok());
}

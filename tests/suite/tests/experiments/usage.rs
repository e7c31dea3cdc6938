use multiplus::observe::{SplitBy, SplitWatch, UsageWatch};
use multiplus::results::Usage;
use multiplus::{Scenario, Testbench};
use multiplus_interface::SlotState;
use multiplus_machine::BusId;

use crate::support::{assert_near, fabric, machine, run, scenario};

fn usage(scenario: &Scenario) -> Usage {
    let mut bench = Testbench::new(scenario);
    let mut watch = UsageWatch::new(&bench).unwrap();
    bench.watch(&mut [&mut watch]);
    watch.finish()
}

/// The mean and the most of some signals' product in each network cycle of the window, none passed over.
fn probed(
    scenario: &Scenario,
    usage: &Usage,
    signals: &[&str],
    figure: impl Fn(&[u64]) -> u64,
) -> (f64, u64) {
    let (mut bench, mut all) = (Testbench::new(scenario), Vec::new());
    let signals: Vec<_> = signals.iter().map(|name| bench.signal(name).unwrap()).collect();
    loop {
        if usage.window.contains(&bench.cycle()) {
            all.push(figure(&signals.iter().map(|&signal| bench.read(signal).bits()).collect::<Vec<_>>()));
        }
        if !bench.tick_networks() && !bench.tick() {
            return (all.iter().sum::<u64>() as f64 / all.len() as f64, all.into_iter().max().unwrap());
        }
    }
}

#[test]
fn the_use_of_a_link_is_what_its_wires_and_its_fifos_count_show() {
    let stall = "fault = { kind = 'stall', level = 2, line = 0, from = 300, until = 2500 }";
    let mut cases = vec![
        fabric(4, "load = 0.6; cycles = 3000; warmup = 500"),
        scenario(&format!("{stall}; fabric.ports = 4; traffic.messages = 40")),
        machine(4, "accesses = 3"),
        machine(4, "accesses = 3").with(["fabric.clock_ratio=2"]).unwrap(),
    ];
    for switching in ["store-and-forward", "cut-through", "rendezvous", "circuit"] {
        cases.push(cases[0].with([format!("fabric.switching={switching}")]).unwrap());
    }
    for scenario in cases {
        let usage = usage(&scenario);
        let (link, switch) =
            (usage.networks[0].links[4], format!("{}.stage_0.switch_0", usage.networks[0].name));
        let wires =
            ["out_0_valid", "out_0_ready", "output_0.fifo_count"].map(|wire| format!("{switch}.{wire}"));
        let probed = |figure: fn(&[u64]) -> u64| {
            probed(&scenario, &usage, &wires.each_ref().map(String::as_str), figure)
        };
        assert_eq!((link.level, link.line), (1, 0));
        assert_eq!(link.used, probed(|wires| wires[0] & wires[1]).0, "{:?}", scenario.settings());
        assert_eq!(link.stalled, probed(|wires| wires[0] & !wires[1]).0);
        assert_eq!((link.fifo_mean, link.fifo_max as u64), probed(|wires| wires[2]));
        assert!(link.used > 0.0 && link.fifo_max > 0);
    }
}

#[test]
fn the_use_of_a_bus_is_what_its_grant_shows() {
    let scenario = machine(2, "accesses = 4; think = 300");
    let usage = usage(&scenario);
    let wires = ["cluster_1.data_bus.grant", "cluster_1.data_bus.request"];
    let granted = probed(&scenario, &usage, &wires, |wires| (wires[0] != 0).into()).0;
    let waiting = probed(&scenario, &usage, &wires, |wires| (wires[1] & !wires[0]).count_ones().into()).0;
    assert_eq!(
        (usage.buses[2].name.as_str(), usage.buses[2].used, usage.buses[2].waiting),
        ("cluster_1.data_bus", granted, waiting)
    );
    assert!(granted > 0.1 && waiting > 0.1);
}

#[test]
fn a_hot_spot_saturates_the_tree_that_leads_to_it_and_nothing_else() {
    let usage = usage(&fabric(
        32,
        "pattern = 'hotspot'; hotspot = 11; hotspot_share = 0.2; load = 0.3; warmup = 1000",
    ));
    for link in usage.networks[0].links.iter().filter(|link| (1..5).contains(&link.level)) {
        let is_in_tree = (link.line ^ 11) & ((1 << link.level) - 1) == 0;
        assert_eq!(link.stalled > 0.3, is_in_tree, "{link:?}");
    }
    assert_near(usage.networks[0].links[5 * 32 + 11].used, 12.0 / 13.0, 0.01);
}

#[test]
fn a_run_that_ends_in_its_warm_up_has_used_nothing() {
    let short =
        usage(&scenario("max_cycles = 100; fabric.ports = 8; traffic = { load = 0.9, warmup = 200 }"));
    assert!(
        short.networks[0]
            .links
            .iter()
            .all(|link| link.used + link.stalled + link.fifo_mean == 0.0 && link.fifo_max == 0)
    );
}

#[test]
fn a_buffer_on_an_input_belongs_to_the_link_that_feeds_it() {
    for buffers in ["input", "safc", "damq"] {
        let scenario = fabric(4, "load = 0.6; cycles = 2000; warmup = 500");
        let scenario =
            scenario.with([format!("fabric.buffers={buffers}"), "fabric.fifo_depth=40".into()]).unwrap();
        let usage = usage(&scenario);
        let (link, count) = (usage.networks[0].links[3], ["fabric.stage_0.switch_1.input_1.fifo_count"]);
        assert_eq!(
            (link.fifo_mean, link.fifo_max as u64),
            probed(&scenario, &usage, &count, |wires| wires[0])
        );
        assert!(link.fifo_max > 20 && usage.networks[0].fifo_levels == (0..2));
    }
}

#[test]
fn bus_time_is_split_by_what_each_tenure_was_for() {
    for setting in ["bus.jitter=true", "bus.synchronous=true", "fabric.clock_ratio=2"] {
        let scenario =
            machine(2, "accesses = 4; mix = { read = 2, write = 1, fetch = 1 }").with([setting]).unwrap();
        let (usage, retries) = (usage(&scenario), Testbench::new(&scenario).run().all_accesses().retries);
        assert!(retries > 50);
        assert_eq!(usage.buses.iter().map(|bus| bus.refusals).sum::<u64>(), retries, "{setting}");
        let (bus, interface) = (&usage.buses[2], &usage.buses[2].interface);
        assert_eq!(
            bus.serving,
            probed(&scenario, &usage, &["cluster_1.data_bus.grant"], |wires| wires[0] >> 15).0
        );
        assert!(bus.useful.min(bus.refused) > 0.05);
        assert_near(bus.useful + bus.refused + bus.serving, bus.used, 1e-12);
        let counters =
            ["cluster_1.data_interface.deserialiser.received", "cluster_1.data_interface.server.served"];
        let received = probed(&scenario, &usage, &counters, |counts| counts[0] - counts[1]);
        assert_eq!((interface.received_mean, interface.received_max as u64), received, "{setting}");

        let (mut bench, mut outgoing) = (Testbench::new(&scenario), Vec::new());
        bench.watch(&mut [&mut |bench: &Testbench| {
            let core = bench.machine().unwrap().interface(BusId::from_index(2));
            let queued = core.slots().iter().filter(|slot| slot.state() == SlotState::Queued).count();
            outgoing.push(queued + usize::from(core.progress()[1] - core.progress()[2]));
        }]);
        assert_eq!(
            interface.outgoing_mean,
            outgoing.iter().sum::<usize>() as f64 / outgoing.len() as f64,
            "{setting}"
        );
    }
}

#[test]
fn the_bottleneck_is_where_the_work_waits() {
    let hot = "pattern = 'hotspot'; hotspot = 17; window = 8; sizes = 8; mix = { read = 1, write = 1 }; accesses = 2";
    for (scenario, block, words) in [
        (machine(8, hot), Some("cluster_2.data_interface"), "its receive memory holds"),
        (machine(1, "accesses = 9; mix = { read = 1 }"), Some("cluster_0.data_bus"), "masters wait for it"),
        (machine(2, "accesses = 2; think = [20000, 90000]"), None, "no bus or interface"),
        (
            fabric(16, "pattern = 'hotspot'; hotspot = 11; hotspot_share = 0.3; load = 0.3; cycles = 3000"),
            Some("fabric"),
            "level 4 line 11",
        ),
        (fabric(16, "load = 0.9; cycles = 3000"), Some("fabric"), "block each other"),
        (fabric(16, "load = 0.1; cycles = 3000"), None, "no link is over"),
    ] {
        let found = usage(&scenario).bottleneck();
        assert!(found.block.as_deref() == block && found.evidence.contains(words), "{found}");
    }
}

#[test]
fn a_split_has_the_measured_latencies_of_each_group() {
    let split = |scenario: &Scenario, by| {
        let mut watch = SplitWatch::new(by);
        let report = Testbench::new(scenario).watch(&mut [&mut watch]);
        watch.finish(&report)
    };
    let scenario =
        fabric(32, "pattern = 'hotspot'; hotspot = 5; hotspot_share = 0.1; load = 0.21; cycles = 6000");
    let (told, mut latencies) = (split(&scenario, SplitBy::Destination), vec![Vec::new(); 32]);
    for one in run(&scenario).messages.iter().filter(|one| one.at >= 3000) {
        latencies[one.to].push(one.delivered - one.at);
    }
    for (group, mut own) in told.groups.iter().zip(latencies) {
        own.sort();
        let mean = own.iter().sum::<u64>() as f64 / own.len() as f64;
        assert_eq!((group.mean, group.p50, group.max), (mean, own[(own.len() - 1) / 2], own[own.len() - 1]));
    }
    assert_eq!([0, 8].map(|place| told.listed[place].name.as_str()), ["5", "the other 24"]);

    let scenario = machine(2, "accesses = 5");
    let (kinds, report) = (split(&scenario, SplitBy::Kind), run(&scenario).report);
    let expected = report
        .accesses()
        .map(|(op, class, stats)| (format!("{} {}", op.name(), class.name()), stats.latency.mean()));
    assert!(kinds.groups.into_iter().map(|group| (group.name, group.mean)).eq(expected));
    let sources = split(&scenario, SplitBy::Source).groups;
    assert!(sources.iter().all(|group| group.count == 5) && sources[19].name == "io1.1");
}

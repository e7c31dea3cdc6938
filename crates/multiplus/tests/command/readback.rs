//! Waveforms, read back with `wellen`, show what the testbench showed in every cycle.

use std::ops::RangeInclusive;

use multiplus::{Cycle, Scenario, Testbench};

use crate::rig::{Folder, has};
use crate::waves::Waves;

fn is_row(name: &str) -> bool {
    ["_message", "_field", ".transaction"].iter().any(|end| name.ends_with(end))
}

/// Runs the command, and holds both of its files to a testbench that ticks through every cycle.
/// Returns the names of the signals.
fn compare(name: &str, settings: &[&str], flags: &str, cycles: RangeInclusive<Cycle>) -> Vec<String> {
    let folder = Folder::new();
    let sets: String = settings.iter().map(|setting| format!(" --set '{setting}'")).collect();
    let ran = folder.shell(&format!("multiplus run {name}{sets} --vcd a.vcd --fst a.fst {flags}"));
    has(&ran.err, &format!("waveform: cycles {} to {},", cycles.start(), cycles.end()));
    let (vcd, fst) = (Waves::load(&folder, "a.vcd"), Waves::load(&folder, "a.fst"));
    let (names, in_vcd, in_fst) = (vcd.names(), &vcd.signals, &fst.signals);
    assert_eq!(fst.names(), names);
    assert_eq!([vcd.cycles(), fst.cycles()], [[*cycles.start(), *cycles.end()]; 2]);

    let mut bench = Testbench::new(&Scenario::builtin(name).unwrap().with(settings.iter().copied()).unwrap());
    assert_eq!(names[0], "multiplus.clk");
    let ratio = bench.machine().map_or(1, |machine| u64::from(machine.config().clock_ratio));
    let clocks = if ratio > 1 { 2 } else { 1 };
    assert_eq!(names[clocks], "multiplus.cycle");
    let (rows, wires): (Vec<usize>, _) = (clocks + 1..names.len()).partition(|&place| is_row(&names[place]));
    let handles: Vec<_> = wires.iter().map(|&place| (place, bench.signal(&names[place]).unwrap())).collect();
    for cycle in cycles {
        while bench.cycle() < cycle {
            assert!(bench.tick());
        }
        let time = cycle * 40;
        for (wave, clock) in [(&vcd, in_vcd[0].1), (&fst, in_fst[0].1)] {
            assert_eq!([wave.value_at(clock, time), wave.value_at(clock, time + 20)], ["0x1", "0x0"]);
        }
        // The last cycle of a run ends with its first network cycle.
        for time in (time..time + 40).step_by(40 / ratio as usize) {
            for (wave, clock) in [(&vcd, in_vcd[clocks - 1].1), (&fst, in_fst[clocks - 1].1)] {
                assert_eq!(
                    [wave.value_at(clock, time), wave.value_at(clock, time + 20 / ratio)],
                    ["0x1", "0x0"]
                );
            }
            for wave in [&vcd, &fst] {
                assert_eq!(wave.value_at(wave.signals[clocks].1, time), format!("{cycle:#x}"));
            }
            for &row in rows.iter().filter(|&&row| !names[row].ends_with("_field")) {
                assert_eq!(
                    vcd.value_at(in_vcd[row].1, time),
                    fst.value_at(in_fst[row].1, time),
                    "{}",
                    names[row]
                );
            }
            for &(place, handle) in &handles {
                let (value, name) = (bench.read(handle), &names[place]);
                assert_eq!(vcd.value_at(in_vcd[place].1, time), value.to_string(), "{name} in cycle {cycle}");
                assert_eq!(
                    fst.value_at(in_fst[place].1, time),
                    format!("{:#x}", value.bits()),
                    "{name}, {cycle}"
                );
            }
            bench.tick_networks();
        }
    }
    names
}

const TINY: [&str; 3] = ["machine.clusters=2", "machine.nodes_per_cluster=2", "machine.io_per_cluster=1"];

#[test]
fn every_signal_of_a_busy_machine() {
    let settings =
        [&TINY[..], &["traffic.sizes=[8]", "traffic.dma_size=9", "bus.jitter=true", "max_cycles=500"]]
            .concat();
    let names = compare("full-machine", &settings, "--trace '*'", 0..=499);
    let sets = TINY.map(|setting| format!("--set {setting}")).join(" ");
    let listed = Folder::new().passes(&format!("signals full-machine {sets}")).out;
    let mut listed: Vec<&str> = listed.lines().map(|line| line.split(' ').next().unwrap()).collect();
    let mut names: Vec<&str> = names.iter().map(String::as_str).collect();
    listed.sort_unstable();
    names.sort_unstable();
    assert_eq!(listed, names);
    assert!(names.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(names.concat().chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter)));
}

#[test]
fn every_signal_in_every_cycle_of_a_faster_network_clock() {
    for ratio in [2, 4] {
        let proposals =
            ["bus.synchronous=true", "interface.dma_blocks=2", &format!("fabric.clock_ratio={ratio}")];
        let settings =
            [&TINY[..], &proposals, &["traffic.sizes=[8]", "traffic.dma_size=9", "max_cycles=80"]].concat();
        let names = compare("full-machine", &settings, "--trace '*' --from 3", 3..=79);
        assert_eq!(names[1], "multiplus.network_clk");
    }
}

#[test]
fn every_signal_of_a_bare_fabric() {
    let names = compare("backpressure", &[], "--trace '*'", 0..=62);
    for port in ["in_0_valid", "in_0_data", "in_0_ready", "out_0_valid", "out_1_ready"] {
        assert!(names.contains(&format!("multiplus.fabric.stage_2.switch_3.{port}")));
    }
    compare("fabric-1024", &["fabric.ports=512", "max_cycles=70"], "", 0..=69);
}

#[test]
fn every_signal_of_the_other_strategies_and_of_a_crossbar() {
    for name in ["store-and-forward", "cut-through", "rendezvous", "circuit", "crossbar"] {
        compare(name, &["max_cycles=28"], "--trace '*'", 0..=27);
    }
}

#[test]
fn faults_on_links_and_memories() {
    compare("parity-error", &[], "--to 110", 0..=110);
    compare("late-reply", &[], "--from 290 --to 470", 290..=470);
    let settings = ["fault.1.from=200", "fault.1.until=210", "fault.0.until=215"];
    compare(
        "dead-memory",
        &settings,
        "--trace testbench --trace '*.node_9' --trace '*.node_10' --to 220",
        0..=220,
    );
}

#[test]
fn windows_that_begin_and_end_in_idle_stretches() {
    let late = ["fabric.messages.0.at=5000"];
    for (from, to) in [(0, 0), (1, 1), (100, 120), (4990, 5003), (5011, 5011)] {
        compare("header-shift", &late, &format!("--from {from} --to {to}"), from..=to);
    }
    compare("header-shift", &late, "--from 4999 --to 9999", 4999..=5011);
    compare("header-shift", &late, "--from 9999", 5011..=5011);
    let waits = ["master.1.ops.0.cycles=3000"];
    compare("remote-write", &waits, "--trace '*.node_1023' --from 2900", 2900..=3004);
    compare("remote-write", &waits, "--trace cluster_0.data_bus --from 100 --to 400", 100..=400);
}

#[test]
fn the_clock_rests_through_a_very_long_pause() {
    let folder = Folder::new();
    folder.passes("run header-shift --set fabric.messages.0.at=1000000000000000 --vcd a.vcd --fst a.fst");
    for name in ["a.vcd", "a.fst"] {
        let wave = Waves::load(&folder, name);
        let (_, data) =
            wave.signals.iter().find(|(name, _)| name.ends_with("stage_0.switch_1.in_1_data")).unwrap();
        assert_eq!(wave.value_at(*data, 40_000_000_000_000_000), "0x105");
        assert!(wave.wave.time_table().len() < 40);
    }
}

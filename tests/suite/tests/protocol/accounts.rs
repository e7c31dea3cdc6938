//! What each kind of fault does, and how it is counted: hits, corrected, reported, undetected.

use multiplus::{Op, Outcome, Rule, Scenario, ScenarioBuilder, Testbench};

use crate::support::{Run, pass, run, watch};

fn machine(ops: impl IntoIterator<Item = Op>) -> ScenarioBuilder {
    Scenario::machine(2).set("interface.timeout", 500).node(0, ops)
}

fn write() -> Op {
    Op::write(8, 0, &[0])
}

/// A fault on the link into cluster 1.
fn link(keys: &str) -> String {
    format!("level = 1\nline = 1\n{}", keys.replace(", ", "\n"))
}

#[track_caller]
fn accounts(scenario: ScenarioBuilder) -> Vec<[u64; 4]> {
    pass(&scenario.build().unwrap()).accounts()
}

#[track_caller]
fn broken(scenario: ScenarioBuilder) -> (Rule, Vec<[u64; 4]>) {
    let run: Run = run(&scenario.build().unwrap());
    (run.report.violation().unwrap_or_else(|| panic!("{}", run.report)).rule, run.accounts())
}

#[test]
fn a_stall_is_corrected_if_it_ends_in_time_and_reported_if_not() {
    let stalled = |keys, op| accounts(machine([op]).fault(link(keys)));
    assert_eq!(stalled("kind = 'stall', until = 200", write()), [[1, 1, 0, 0]]);
    assert_eq!(stalled("kind = 'stall', until = 900", write().status(Outcome::Timeout)), [[1, 0, 1, 0]]);
    assert_eq!(stalled("kind = 'stall'", write().status(Outcome::Timeout)), [[1, 0, 1, 0]]);
    assert_eq!(stalled("kind = 'stall', until = 20", write()), [[0; 4]]);
    assert_eq!(stalled("kind = 'stall', network = 'instruction'", write()), [[0; 4]]);
}

#[test]
fn a_write_that_timed_out_is_performed_once_its_link_recovers() {
    let look = |byte| Op::read(8, 0, 1).expect(&[byte]);
    let scenario = machine([Op::write(8, 0, &[7]).status(Outcome::Timeout)])
        .node(8, [Op::wait(800), look(0), Op::wait(300), look(7)])
        .fault(link("kind = 'stall', until = 900"));
    assert_eq!(pass(&scenario.build().unwrap()).report.messages().unwrap().unmatched, 1);
}

#[test]
fn a_stall_is_not_blamed_for_the_flips_in_the_message_that_it_held() {
    let flips = [1, 2].map(|bit| link(&format!("kind = 'flip', packet = 12, bit = {bit}")));
    let scenario =
        machine([write()]).fault(link("kind = 'stall', until = 99")).fault(&flips[0]).fault(&flips[1]);
    assert_eq!(broken(scenario), (Rule::MessageIntact, vec![[1, 0, 0, 0], [1, 0, 0, 1], [1, 0, 0, 1]]));
}

#[test]
fn a_stuck_bit_hits_only_the_messages_in_which_it_differs() {
    // A write of one byte has the size code 5, and bit 7 is low in all its packets but the data.
    let stuck = |bit: u32, value: u8| link(&format!("kind = 'stuck', bit = {bit}, value = {value}"));
    let marked = Op::write(8, 0, &[0x80]).status(Outcome::ParityError);
    assert_eq!(accounts(machine([write(), marked, write()]).fault(stuck(7, 0))), [[1, 0, 1, 0]]);
    assert_eq!(broken(machine([write()]).fault(stuck(0, 0))), (Rule::Framing, vec![[1, 0, 0, 1]]));
}

#[test]
fn a_stuck_handshake_is_undetected_unless_it_changes_nothing() {
    let stuck = |wire, value| {
        machine([write()]).fault(link(&format!("kind = 'stuck', wire = '{wire}', value = {value}")))
    };
    for (wire, value) in [("valid", 0), ("valid", 1), ("ready", 0)] {
        assert_eq!(broken(stuck(wire, value)), (Rule::PacketConserved, vec![[1, 0, 0, 1]]), "{wire} {value}");
    }
    assert_eq!(accounts(stuck("ready", 1)), [[0; 4]]);
}

#[test]
fn a_glitch_on_valid_takes_a_switch_output_for_good() {
    let glitch = "kind = 'stuck'\nlevel = 0\nline = 0\nwire = 'valid'\nvalue = 1\nuntil = 1";
    let scenario = machine([]).node(8, [Op::write(0, 0, &[1]).status(Outcome::Timeout)]).fault(glitch);
    assert_eq!(broken(scenario), (Rule::DeliveredOnce, vec![[1, 0, 0, 1]]));
}

#[test]
fn a_memory_fault_hits_exactly_the_beats_that_it_delays() {
    // Whenever it begins or ends, each hit of a slow memory adds its wait states to the access.
    for (node, first, last) in [(0, 0, 12), (1, 18, 60)] {
        let access = || machine([Op::read(node, 0, 32)]);
        let usual = pass(&access().build().unwrap()).report.latency().max();
        for cycle in first + 1..last {
            for window in [format!("from = {cycle}"), format!("until = {cycle}")] {
                let slow = format!("kind = 'slow-memory'\nnode = {node}\nwait_states = 3\n{window}");
                let run = pass(&access().fault(slow).build().unwrap());
                let beats = (run.report.latency().max() - usual) / 3;
                assert_eq!(run.accounts(), [[beats, beats, 0, 0]], "node {node}, {window}");

                let dead = format!("kind = 'dead-memory'\nnode = {node}\n{window}");
                let run = pass(&machine([Op::read(node, 0, 32).any_status()]).fault(dead).build().unwrap());
                let errors = run.report.all_accesses().errors();
                assert_eq!(run.accounts(), [[errors, 0, errors, 0]], "node {node}, {window}");
            }
        }
    }
}

#[test]
fn a_dead_memory_is_counted_though_the_master_times_out_first() {
    let scenario = machine([write().status(Outcome::Timeout)]).set("interface.timeout", 100);
    assert_eq!(accounts(scenario.fault("kind = 'dead-memory'\nnode = 8")), [[1, 0, 1, 0]]);
}

#[test]
fn bit_errors_come_at_their_rate_and_only_where_they_are_put() {
    let noisy = |keys: &str| {
        let scenario = (0..1000).fold(Scenario::fabric(4), |scenario, _| scenario.message(0, 0, 3, 12));
        accounts(scenario.fault(format!("kind = 'bit-errors'\nrate = 2e-3\nsingle = true\n{keys}")))[0]
    };
    // A message has 108 bits, so 194 of 1000 are hit on one link, and 477 on three. 4σ is under 64.
    for (keys, mean) in [("level = 1", 194), ("", 477)] {
        let [hits, corrected, reported, _] = noisy(keys);
        assert!(hits.abs_diff(mean) < 64 && corrected > 0 && corrected + reported == hits, "{hits} hits");
    }
    assert_eq!(noisy("line = 2"), [0; 4]);
}

#[test]
fn a_bare_fabric_has_no_timer_to_report_a_dead_link() {
    let scenario = Scenario::fabric(2).message(0, 0, 1, 4).fault(link("kind = 'stall'"));
    assert_eq!(broken(scenario), (Rule::DeliveredOnce, vec![[1, 0, 0, 1]]));
}

#[test]
fn a_fault_shows_in_the_signals() {
    let scenario = machine([write()]).fault(link("kind = 'stall', from = 10, until = 200")).build().unwrap();
    let names = [
        "testbench.fault_0.armed",
        "testbench.fault_0.hits",
        "data_network.stage_0.switch_0.out_1_valid",
        "cluster_1.data_interface.rx_valid",
    ];
    let (signals, mut seen) = (names.map(|name| Testbench::new(&scenario).signal(name).unwrap()), Vec::new());
    watch(&scenario, |bench| seen.push(signals.map(|signal| bench.read(signal).bits())));
    seen.dedup();
    assert_eq!(seen, [[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1], [0, 1, 0, 0]]);
}

//! Each built-in scenario passes with every monitor on, and shows what its first line claims.

use multiplus::Outcome::{BusError, Ok, ParityError, Timeout};
use multiplus::observe::{Delivery, Value};
use multiplus::scenario::Builtin;
use multiplus::{Cycle, OpKind, Rule, Scenario, Testbench};

use crate::support::{Run, is_settled, pass, watch};

fn builtin(name: &str) -> Scenario {
    Scenario::builtin(name).unwrap()
}

fn shows(name: &str) -> Run {
    pass(&builtin(name))
}

/// Each value that a signal takes, with the cycle in which it does.
fn changes(name: &str, signal: &str) -> Vec<(Cycle, Value)> {
    let (scenario, mut changes) = (builtin(name), Vec::new());
    let signal = Testbench::new(&scenario).signal(signal).unwrap();
    let run = watch(&scenario, |bench| changes.push((bench.cycle(), bench.read(signal))));
    assert!(run.report.passed(), "{}", run.report);
    changes.dedup_by_key(|(_, value)| *value);
    changes
}

/// The values after the one at reset.
fn trace(name: &str, signal: &str) -> String {
    changes(name, signal)[1..].iter().map(|(_, value)| value.to_string()).collect::<Vec<_>>().join(" ")
}

fn deliveries(name: &str) -> Vec<Delivery> {
    let mut deliveries = Vec::new();
    assert!(watch(&builtin(name), |bench| deliveries.extend(bench.deliveries())).report.passed());
    deliveries
}

#[test]
fn every_builtin_is_tested() {
    let tests = concat!(
        include_str!("builtins.rs"),
        include_str!("litmus.rs"),
        include_str!("../programs/applications.rs"),
        include_str!("proposals.rs"),
        include_str!("switching.rs"),
        include_str!("crossbar.rs")
    );
    for builtin in Builtin::all() {
        assert!(tests.contains(&format!("(\"{}\"", builtin.name())), "{} has no test", builtin.name());
    }
}

#[test]
fn header_shift_has_the_route_packets_that_its_comment_gives() {
    let wires = ["0.switch_1.in_1", "0.switch_1.out_1", "1.switch_1.out_0", "2.switch_1.out_1"].map(|port| {
        let offered = changes("header-shift", &format!("fabric.stage_{port}_valid"))[1].0;
        let data = changes("header-shift", &format!("fabric.stage_{port}_data"));
        format!("{:#05x}", data.iter().rfind(|(cycle, _)| *cycle <= offered).unwrap().1.bits())
    });
    let comment = format!("it reads {} and {}.", wires[..3].join(", "), wires[3]);
    assert!(builtin("header-shift").text().contains(&comment), "{comment}");
}

#[test]
fn switch_contention_alternates() {
    let sources: Vec<usize> = deliveries("switch-contention").iter().map(|message| message.from).collect();
    assert_eq!(sources, [0, 1, 0, 1]);
}

#[test]
fn backpressure_reaches_the_source() {
    assert_eq!(trace("backpressure", "fabric.stage_0.switch_0.in_0_ready"), "0x1 0x0 0x1 0x0");
    for output in ["0.switch_0.output_1", "1.switch_1.output_1"] {
        assert!(trace("backpressure", &format!("fabric.stage_{output}.fifo_full")).starts_with("0x1"));
    }
}

#[test]
fn partitions_leave_the_quiet_half_its_unloaded_latency() {
    let latencies = |quiet| {
        let messages = deliveries("partitions").into_iter().filter(|message| (message.from < 4) == quiet);
        messages.map(|message| message.delivered - message.at).collect::<Vec<_>>()
    };
    assert_eq!((latencies(true), latencies(false)), (vec![17, 17], vec![25, 47, 69, 91]));
}

#[test]
fn fabric_1024_carries_its_load_on_ten_data_wires() {
    let scenario = builtin("fabric-1024").with(["traffic.cycles=300"]).unwrap();
    let cube = Testbench::new(&scenario).fabric().unwrap().cube();
    assert_eq!((cube.stages(), cube.packet_width()), (10, 10));
    let latency = pass(&scenario).report.latency();
    assert!((7000..8400).contains(&latency.count()) && latency.min() == 2 * 10 + 12 - 1, "{latency:?}");
}

#[test]
fn tree_saturation_is_held_to_the_load_that_its_comment_gives() {
    let report = Testbench::new(&builtin("tree-saturation")).run();
    let measured = report.measurement().unwrap();
    assert!(measured.saturated && (measured.accepted / 0.126 - 1.0).abs() < 0.1, "{report}");
}

#[test]
fn bus_handshake_grants_each_master_and_acknowledges_each_phase() {
    assert_eq!(trace("bus-handshake", "cluster_0.data_bus.grant").trim_end_matches(" 0x0"), "0x1 0x2");
    // Two address phases and three beats.
    assert_eq!(trace("bus-handshake", "cluster_0.data_bus.ack").matches("0x1").count(), 5);
}

#[test]
fn remote_read_is_retried_and_sends_one_message_each_way() {
    let run = shows("remote-read");
    let retries = run.ops.last().unwrap().retries as usize;
    assert!(retries > 1 && run.report.messages().unwrap().sent == 2);
    let statuses = trace("remote-read", "cluster_0.data_bus.status");
    assert_eq!(statuses, vec!["RELINQUISH_RETRY OK"; retries].join(" "));
}

#[test]
fn remote_write_waits_off_the_bus_for_its_done_line() {
    assert_eq!(trace("remote-write", "cluster_0.data_bus.status"), "VIA_NETWORK OK");
    let [request, done] =
        ["request", "done"].map(|line| changes("remote-write", &format!("cluster_0.data_bus.{line}")));
    assert!(request.len() == 3 && done.len() == 3 && request[2].0 < done[1].0, "{request:?} {done:?}");
}

#[test]
fn remote_fetch_keeps_to_the_instruction_side() {
    assert_eq!(trace("remote-fetch", "cluster_0.data_bus.request"), "");
    assert_eq!(trace("remote-fetch", "cluster_0.data_interface.tx_valid"), "");
    assert_eq!(trace("remote-fetch", "cluster_0.instruction_interface.tx_valid"), "0x1 0x0");
    assert_eq!(trace("remote-fetch", "cluster_0.instruction_bus.slave_drive").matches("0x100").count(), 4);
}

#[test]
fn dma_goes_as_blocks_aligned_to_the_destination() {
    let mut blocks = Vec::new();
    let run = watch(&builtin("dma"), |bench| {
        let commits = bench.machine().unwrap().commits();
        let first_beats = commits.filter(|(node, _, one)| *node == 9 && one.beat == 0 && !one.word.is_read());
        blocks.extend(first_beats.map(|(_, _, one)| one.word.bytes()));
    });
    assert!(run.report.passed(), "{}", run.report);
    assert_eq!(blocks, [1, 2, 4, 16, 4]);
}

#[test]
fn full_machine_has_every_master_make_every_kind_of_access() {
    let run = pass(&builtin("full-machine").with(["traffic.accesses=1", "traffic.dma_size=8"]).unwrap());
    assert_eq!(run.ops.len(), 1280);
    for kind in [OpKind::Read, OpKind::Write, OpKind::Fetch, OpKind::Dma] {
        assert!(run.ops.iter().any(|op| op.op == kind && op.target.cluster() != op.master.cluster()));
    }
}

#[test]
fn hot_spot_has_all_1280_masters_on_one_word_and_no_time_out() {
    let run = shows("hot-spot");
    assert_eq!(run.ops.len(), 1280);
    assert!(run.ops.iter().all(|op| (op.address.bits(), op.size, op.outcome) == (0, 8, Ok)));
}

#[test]
#[ignore = "slow: part of `just soak`"]
fn the_large_builtins_pass_at_full_length() {
    assert_eq!(shows("full-machine").ops.len(), 1280 * 20);
    assert!(shows("fabric-1024").report.latency().count() > 500_000);
}

#[test]
fn parity_error_is_answered_without_the_far_bus() {
    let run = shows("parity-error");
    assert_eq!((run.outcomes(16), run.accounts()), (vec![ParityError, Ok], vec![[1, 0, 1, 0]]));
    assert!(changes("parity-error", "cluster_5.data_bus.request")[1].0 > run.ops[0].end);
    assert!(trace("parity-error", "cluster_5.data_interface.serialiser.kind").ends_with("READ_REPLY"));
}

#[test]
fn size_vote_is_corrected() {
    let run = shows("size-vote");
    assert_eq!((run.report.messages().unwrap().outvoted, run.accounts()), (1, vec![[1, 1, 0, 0]]));
}

#[test]
fn timeout_drops_the_message_and_flips_the_epoch() {
    let run = shows("timeout");
    assert_eq!((run.outcomes(16), run.report.messages().unwrap().damaged), (vec![Timeout, Ok], 1));
    assert_eq!(trace("timeout", "cluster_2.data_interface.slot_0.epoch"), "0x1");
}

#[test]
fn late_reply_is_dropped_while_the_next_read_waits() {
    let run = shows("late-reply");
    assert_eq!((run.outcomes(0), run.accounts()), (vec![Timeout, Ok], vec![[1, 0, 1, 0]]));
    let dropped = changes("late-reply", "cluster_0.data_interface.deserialiser.dropped_unmatched")[1].0;
    let second = run.ops.last().unwrap();
    assert!((second.start..second.end).contains(&dropped));
}

#[test]
fn epoch_alias_is_caught_by_a_monitor_and_counted_as_undetected() {
    let run = shows("epoch-alias");
    assert_eq!(run.report.violation().unwrap().rule, Rule::NoLateReply);
    assert_eq!((run.outcomes(0), run.accounts()), (vec![Timeout, Timeout], vec![[1, 0, 0, 1]]));
}

#[test]
fn dead_link_spares_the_cluster_and_the_other_network() {
    let run = shows("dead-link");
    assert_eq!((run.outcomes(0), run.accounts()), (vec![Timeout, Timeout, Ok, Ok], vec![[1, 0, 1, 0]]));
    assert!(run.ops[1].retries > 0);
}

#[test]
fn dead_memory_gives_a_bus_error_in_each_class() {
    let run = shows("dead-memory");
    assert_eq!([0, 8, 9].map(|node| run.outcomes(node)[0]), [BusError; 3]);
    assert_eq!(run.accounts(), [[3, 0, 3, 0], [2, 2, 0, 0]]);
}

#[test]
fn noisy_links_have_each_hit_corrected_or_reported() {
    let report = shows("noisy-links").report;
    let (errors, jitter) = (&report.faults()[0], &report.faults()[1]);
    assert!(is_settled(errors) && is_settled(jitter) && jitter.hits > 0 && errors.corrected > 0, "{report}");
    assert_eq!(errors.corrected, report.messages().unwrap().outvoted);
    // A transaction and its error reply may both be hit.
    assert!((1..=errors.reported).contains(&report.all_accesses().errors()), "{report}");
}

#[test]
fn one_hot_interface_that_stalls_can_deadlock_on_its_own_reply() {
    let hot = ["traffic.pattern=hotspot", "machine.clusters=8", "fabric.fifo_depth=1"];
    let violation =
        pass(&builtin("protocol-deadlock").with(hot).unwrap()).report.violation().cloned().unwrap();
    assert_eq!(violation.detail.matches("receive memory full").count(), 1, "{violation}");
}

#[test]
fn protocol_deadlock_prints_its_cycle_and_completes_with_the_default_memory() {
    let violation = shows("protocol-deadlock").report.violation().cloned().unwrap();
    assert_eq!(violation.rule, Rule::NoDeadlock);
    assert!(violation.detail.matches("data_interface: receive memory full").count() >= 2, "{violation}");
    assert!(violation.detail.contains("data_network.stage_0.switch_"), "{violation}");
    let scenario = builtin("protocol-deadlock");
    let tables = scenario.text().split("\n\n");
    let rest = tables.filter(|table| !table.starts_with("[interface]") && !table.starts_with("[expect]"));
    let run = pass(&Scenario::from_toml(&rest.collect::<Vec<_>>().join("\n")).unwrap());
    assert_eq!(run.report.all_accesses().ended(Ok), 4 * 10 * 8);
}

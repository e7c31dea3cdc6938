use std::collections::BTreeMap;

use multiplus::observe::AggregateWatch;
use multiplus::results::{Aggregate, Delay};
use multiplus::{Explanation, MasterId, Options, Scenario, Subject, Testbench};

use crate::support::{fabric, machine, run, scenario};

/// Every explanation must fill its latency, with no gap and no overlap.
#[track_caller]
fn explain(scenario: &Scenario, subject: Subject) -> Explanation {
    let explanation = Explanation::of(scenario, subject, |_| true).unwrap().unwrap();
    let end = explanation.parts().iter().fold(explanation.cycles().start, |cycle, part| {
        assert!(part.cycles.start == cycle && !part.cycles.is_empty(), "{explanation}");
        part.cycles.end
    });
    assert_eq!(end, explanation.cycles().end);
    explanation
}

fn spent(explanation: &Explanation, delay: Delay) -> u64 {
    explanation.totals().get(&delay).copied().unwrap_or(0)
}

fn builtin(name: &str) -> Scenario {
    Scenario::builtin(name).unwrap()
}

#[test]
fn a_message_is_blocked_for_exactly_what_it_takes_beyond_zero_load() {
    let scenario = fabric(16, "load = 0.45; packets = [4, 12, 36]; cycles = 300");
    let mut log = run(&scenario).messages;
    log.sort_by_key(|one| (one.at, one.from));
    for (row, one) in log.iter().enumerate().step_by(3) {
        let told = explain(&scenario, Subject::Message(row));
        assert_eq!(told.cycles(), one.at..one.delivered);
        assert_eq!(spent(&told, Delay::Serialisation), one.packets as u64 - 1, "{told}");
        // Losing a grant costs one cycle that looks like routing.
        assert!((8..=12).contains(&spent(&told, Delay::Switching)), "{told}");
        for part in told
            .parts()
            .iter()
            .filter(|part| part.delay == Delay::Blocked && part.cycles.end - part.cycles.start > 1)
        {
            assert!(!part.blockers.is_empty(), "{told}");
        }
    }
    let slowest = log.iter().map(|one| one.delivered - one.at).max().unwrap();
    assert_eq!(explain(&scenario, Subject::Slowest).cycles().count() as u64, slowest);
}

#[test]
fn the_blocker_and_its_switch_are_named() {
    let messages = "[{ at = 0, from = 4, to = 1, packets = 68 }, { at = 9, from = 2, to = 1, packets = 4 }]";
    for switching in ["wormhole", "store-and-forward", "cut-through", "rendezvous", "circuit"] {
        let keys =
            format!("[fabric]; ports = 8; fifo_depth = 80; switching = '{switching}'; messages = {messages}");
        let at = if switching == "store-and-forward" { "at = 140" } else { "at = 9" };
        let told = explain(&scenario(&keys.replace("at = 9", at)), Subject::Message(1));
        let longest = told.parts().iter().max_by_key(|part| part.cycles.end - part.cycles.start).unwrap();
        assert_eq!(
            (longest.delay, longest.block.as_str()),
            (Delay::Blocked, "fabric.stage_2.switch_1"),
            "{told}"
        );
        assert_eq!(longest.blockers, ["the message from 4 to 1 of cycle 0"]);
    }
}

#[test]
fn a_crossbar_tells_its_sources_queue_from_the_wait_for_a_path() {
    let list = [(5, 20), (5, 4), (2, 4)]
        .map(|(to, size)| format!("{{ at = 0, from = 1, to = {to}, packets = {size} }}"));
    let scenario =
        scenario(&format!("[fabric]; ports = 8; topology = 'crossbar'; messages = [{}]", list.join(", ")));
    let told = [0, 1, 2].map(|row| explain(&scenario, Subject::Message(row)));
    // Alone, a path takes 8 cycles. The second is asked for once the first message has arrived, in cycle 27.
    assert_eq!([Delay::SourceQueue, Delay::Arbitration].map(|delay| spent(&told[0], delay)), [0, 8]);
    assert_eq!(spent(&told[1], Delay::SourceQueue), 27, "{}", told[1]);
    assert_eq!(spent(&told[2], Delay::Arbitration), 8, "{}", told[2]);
    let blockers = &told[2].parts()[0].blockers;
    assert_eq!(blockers.last().unwrap(), "the message from 1 to 5 of cycle 0");
}

#[test]
fn a_lone_remote_read_goes_through_every_block_in_order() {
    let told = explain(&builtin("remote-read"), Subject::SlowestOf(MasterId::node(0)));
    let mut blocks: Vec<_> =
        told.parts().iter().map(|part| part.block.split(".switch").next().unwrap()).collect();
    blocks.dedup();
    let stages: String = (0..7).map(|stage| format!("data_network.stage_{stage} ")).collect();
    let expected = format!(
        "cluster_0.node_0 cluster_0.data_bus cluster_0.data_interface {stages}cluster_127.data_interface \
         cluster_127.data_bus cluster_127.data_interface {stages}cluster_0.data_interface"
    );
    assert!(blocks.join(" ").starts_with(&expected), "{told}");
    assert_eq!(
        [Delay::Switching, Delay::Blocked, Delay::InterfaceQueue].map(|delay| spent(&told, delay)),
        [28, 0, 0]
    );
    assert_eq!((told.cycles().count(), told.refusals().len()), (157, 2));
}

#[test]
fn every_kind_of_op_on_every_hardware_is_followed_and_never_lost() {
    let variants: [&[&str]; 5] = [
        &[],
        &["bus.jitter=true"],
        &[
            "fabric.clock_ratio=4",
            "interface.dma_blocks=3",
            "interface.reply_buffers=2",
            "bus.synchronous=true",
        ],
        &["fabric.switching=rendezvous", "fabric.fifo_depth=140"],
        &["fabric.switching=cut-through", "fabric.fifo_depth=140"],
    ];
    for settings in variants {
        let scenario =
            machine(3, "load = 0.002; cycles = 1200; dma_size = 40").with(settings.iter().copied()).unwrap();
        for op in run(&scenario).ops.iter().step_by(2) {
            let told = explain(&scenario, Subject::Op(op.master, op.number));
            assert_eq!(told.cycles(), op.offered..op.end);
            assert_eq!(
                [Delay::SourceQueue, Delay::Lost].map(|delay| spent(&told, delay)),
                [op.start - op.offered, 0],
                "{told}"
            );
            assert_eq!(told.refusals().len() as u64, op.retries, "{told}");
            let is_remote = op.master.cluster() != op.target.cluster();
            assert_eq!(spent(&told, Delay::Switching) > 0, is_remote, "{told}");
        }
    }
}

#[test]
fn a_dma_block_that_becomes_the_oldest_is_found_where_it_is() {
    let told = explain(&builtin("parallel-dma"), Subject::Slowest);
    let count = |what: &str| told.parts().iter().filter(|part| part.what.contains(what)).count();
    // Each of the five blocks is last seen on the far bus and on its way back, and none meets another.
    assert_eq!(["the reply is made", "back: routed", "the `done` line"].map(count), [5; 3], "{told}");
    assert_eq!(spent(&told, Delay::InterfaceQueue), 0, "{told}");
}

#[test]
fn a_hot_spot_is_blamed_on_the_far_receive_memory() {
    let told = explain(&builtin("hot-spot").with(["machine.clusters=8"]).unwrap(), Subject::Slowest);
    let longest = told.parts().iter().max_by_key(|part| part.cycles.end - part.cycles.start).unwrap();
    assert_eq!(
        (longest.block.as_str(), longest.what.as_str()),
        ("cluster_0.data_interface", "queued in the receive memory")
    );
    assert!(longest.blockers.len() > 40, "{told}");
}

#[test]
fn faults_are_named() {
    assert!(spent(&explain(&builtin("timeout"), Subject::Slowest), Delay::Lost) > 100);
    for (op, cause) in [(0, "a fault stalls level 0"), (1, "which timed out, is still on the link")] {
        assert!(
            explain(&builtin("dead-link"), Subject::Op(MasterId::node(0), op)).to_string().contains(cause)
        );
    }
    for name in ["parity-error", "late-reply", "dead-memory", "dma", "message-passing"] {
        assert!(!explain(&builtin(name), Subject::Slowest).parts().is_empty());
    }
}

#[test]
fn a_subject_that_is_not_there_is_an_error() {
    for (name, subject, cause) in [
        ("remote-read", Subject::Message(0), "name a master"),
        ("remote-read", Subject::Op(MasterId::node(0), 9), "op 9 of master 0 is not among the 1"),
        ("dma", Subject::SlowestOf(MasterId::node(99)), "no master 99"),
        ("header-shift", Subject::Op(MasterId::node(0), 0), "not masters"),
        ("header-shift", Subject::Message(1), "message 1 is not among the 1"),
    ] {
        let error = Explanation::of(&builtin(name), subject, |_| true).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn other_buffers_show_who_waits_at_the_head_of_a_line() {
    let messages = [(0, 0, 0, 68), (5, 1, 0, 4), (5, 1, 1, 4)];
    let builder = messages
        .into_iter()
        .fold(Scenario::fabric(2), |all, (at, from, to, packets)| all.message(at, from, to, packets));
    for buffers in ["input", "safc", "damq"] {
        let scenario = builder.clone().set("fabric.buffers", buffers).build().unwrap();
        let [first, rival, bystander] = [0, 1, 2].map(|row| explain(&scenario, Subject::Message(row)));
        assert_eq!(Vec::from_iter(first.totals()), [(Delay::Switching, 2), (Delay::Serialisation, 67)]);
        assert!(
            rival.to_string().contains("held by the other input, behind the message from 0 to 0"),
            "{rival}"
        );
        let is_held_up = bystander
            .to_string()
            .contains("whose head wants the other output, behind the message from 1 to 0");
        assert_eq!(
            (is_held_up, spent(&bystander, Delay::Blocked) > 0),
            (buffers == "input", buffers == "input"),
            "{bystander}"
        );

        let setting = [format!("fabric.buffers={buffers}"), "fabric.fifo_depth=4".into()];
        let busy = fabric(8, "load = 0.6; packets = [4, 12, 36]; cycles = 300").with(&setting).unwrap();
        for told in (0..60).step_by(3).map(|row| explain(&busy, Subject::Message(row))) {
            assert!((6..=9).contains(&spent(&told, Delay::Switching)), "{told}");
        }
        let slowest = explain(&machine(4, "accesses = 4").with(&setting).unwrap(), Subject::Slowest);
        assert!(spent(&slowest, Delay::Switching) >= 8 && spent(&slowest, Delay::Lost) == 0, "{slowest}");
    }
}

fn aggregate(scenario: &Scenario, sample: u64) -> Aggregate {
    let mut bench = Testbench::with_options(scenario, AggregateWatch::options(Options::default()));
    let mut watch = AggregateWatch::new(&bench, sample.try_into().unwrap()).unwrap();
    let report = bench.watch(&mut [&mut watch]);
    watch.finish(&bench, &report)
}

#[test]
fn an_aggregate_is_the_sum_of_every_single_explanation() {
    let small = "machine = { clusters = 2, nodes_per_cluster = 2, io_per_cluster = 0 }";
    let busy = fabric(4, "load = 0.7; packets = [4, 36]; cycles = 200");
    for scenario in [
        scenario(&format!("{small}; traffic = {{ load = 0.004, cycles = 1200, dma_size = 40 }}")),
        scenario(&format!("{small}; fabric.clock_ratio = 2; interface.dma_blocks = 2; traffic.accesses = 4")),
        builtin("timeout"),
        builtin("rendezvous"),
        busy.with(["fabric.buffers=damq"]).unwrap(),
        busy,
    ] {
        let (log, mut places) = (run(&scenario), BTreeMap::new());
        let ops = log.ops.iter().map(|op| Subject::Op(op.master, op.number));
        let subjects = Vec::from_iter(ops.chain((0..log.messages.len()).map(Subject::Message)));
        for part in subjects.iter().flat_map(|&subject| explain(&scenario, subject).parts().to_vec()) {
            *places.entry((part.delay, part.block)).or_insert(0) += part.cycles.end - part.cycles.start;
        }
        let told = aggregate(&scenario, 1);
        assert_eq!((told.all.count, told.all.latency), (subjects.len() as u64, places.values().sum()));
        assert_eq!(told.all.by_kind.values().sum::<u64>(), told.all.latency);
        assert_eq!(
            BTreeMap::from_iter(
                told.places.into_iter().map(|(delay, block, cycles)| ((delay, block), cycles))
            ),
            places
        );
        let measured = &log.measured().latency;
        assert_eq!(told.measured.latency as f64 / told.measured.count as f64, measured.mean());
    }
}

#[test]
fn a_sample_is_its_share_of_the_run_and_like_it() {
    let scenario = fabric(16, "load = 0.3; cycles = 8000");
    let [whole, sample] = [1, 4].map(|sample| aggregate(&scenario, sample));
    assert_eq!(sample.ended, whole.all.count);
    crate::support::assert_near(sample.all.count as f64, whole.all.count as f64 / 4.0, 0.1);
    let [whole, sample] = [whole.all, sample.all].map(|all| all.latency as f64 / all.count as f64);
    crate::support::assert_near(sample, whole, 0.05);
}

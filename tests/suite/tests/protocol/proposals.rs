//! The paper's proposals: each shows its effect, with every monitor on.

use std::cell::Cell;

use multiplus::proptest::prelude::*;
use multiplus::strategies::machines;
use multiplus::{Cycle, Op, OpKind, Outcome, Scenario, ScenarioBuilder, Testbench};

use crate::support::{for_all, pass, watch_links};

const ALL: [(&str, &str); 4] = [
    ("bus.synchronous", "true"),
    ("fabric.clock_ratio", "4"),
    ("interface.dma_blocks", "5"),
    ("interface.reply_buffers", "4"),
];

fn builtin(name: &str) -> Scenario {
    Scenario::builtin(name).unwrap()
}

/// The bus cycle and the values of some signals, in each network cycle.
fn samples<const N: usize>(scenario: &Scenario, names: [&str; N]) -> Vec<(Cycle, [String; N])> {
    let (bench, mut samples) = (Testbench::new(scenario), Vec::new());
    let signals = names.map(|name| bench.signal(name).unwrap());
    let report = watch_links(scenario, |bench| {
        samples.push((bench.cycle(), signals.map(|signal| bench.read(signal).to_string())));
    });
    assert!(report.passed(), "{report}");
    samples
}

fn cycles(scenario: ScenarioBuilder) -> Cycle {
    pass(&scenario.build().unwrap()).report.cycles()
}

#[test]
fn synchronous_bus_moves_a_beat_in_every_cycle() {
    let port = ["commit", "commit_beat"].map(|name| format!("cluster_0.node_2.memory.data_port.{name}"));
    let samples = samples(&builtin("synchronous-bus"), [&port[0], &port[1]]);
    let commits: Vec<Cycle> =
        samples.iter().filter(|(_, port)| port[0] == "0x1").map(|(cycle, _)| *cycle).collect();
    assert_eq!(commits, [6, 7, 8, 9, 14, 15, 16, 17]);
}

#[test]
fn a_synchronous_access_takes_the_cycles_that_the_manual_gives() {
    let latency = |op| {
        let scenario = Scenario::machine(128).set("bus.synchronous", true).node(0, [op]);
        pass(&scenario.build().unwrap()).report.latency().max()
    };
    let ops = [Op::read(1, 0, 8), Op::read(1, 0, 128), Op::write(1023, 0, &[1; 8]), Op::read(1023, 0, 8)];
    assert_eq!(ops.map(latency), [8, 23, 72, 82]);
}

#[test]
fn fast_network_moves_four_packets_in_a_bus_cycle() {
    for (ratio, bus_cycles) in [(1, 44), (2, 22), (4, 11)] {
        let scenario = builtin("fast-network").with([format!("fabric.clock_ratio={ratio}")]).unwrap();
        let mut link =
            samples(&scenario, ["cluster_7.data_interface.rx_valid", "cluster_7.data_interface.rx_ready"]);
        link.retain(|(_, wires)| wires == &["0x1"; 2]);
        assert_eq!(
            (link.len(), link[43].0 - link[0].0 + 1 - u64::from(link[ratio - 1].0 != link[0].0)),
            (44, bus_cycles)
        );
    }
}

#[test]
fn a_faster_network_has_that_much_more_bandwidth() {
    // On a synchronous bus, the link into the one cluster that all write to is the bottleneck.
    let [one, two, four] = [1, 2, 4].map(|ratio| {
        let scenario = Scenario::machine(4).set("bus.synchronous", true).set("fabric.clock_ratio", ratio);
        cycles(
            (8..32).fold(scenario, |scenario, node| scenario.node(node, vec![Op::write(0, 0, &[1; 128]); 4])),
        ) as f64
    });
    assert!(one / two > 1.95 && one / four > 3.85, "{one} {two} {four}");
}

#[test]
fn parallel_dma_has_a_block_in_flight_on_each_spare_module_id() {
    let slots =
        [10, 11, 12, 13, 14].map(|module| format!("cluster_0.instruction_interface.slot_{module}.state"));
    let samples = samples(&builtin("parallel-dma"), slots.each_ref().map(String::as_str));
    let sent = |states: &[String; 5]| states.iter().filter(|state| *state == "SENT").count();
    assert!(samples.iter().any(|(_, states)| sent(states) > 1));
    assert!((0..5).all(|slot| samples.iter().any(|(_, states)| states[slot] == "SENT")));
}

#[test]
fn more_dma_blocks_speed_one_long_copy_and_many_short_ones() {
    let machine =
        |blocks| Scenario::machine(8).set("bus.synchronous", true).set("interface.dma_blocks", blocks);
    let long = |blocks| cycles(machine(blocks).node(0, [Op::dma(0, 0, 63, 0, 8192)]));
    let short =
        |blocks| {
            cycles((0..8).fold(machine(blocks), |all, node| {
                all.node(node, vec![Op::dma(node, 0, 8 * node, 256, 8); 8])
            }))
        };
    assert!(
        long(1) * 10 > long(2) * 15 && short(1) > 2 * short(5),
        "{:?}",
        [long(1), long(2), short(1), short(5)]
    );
}

#[test]
fn overlapped_replies_serve_while_they_send() {
    for (buffers, overlaps) in [(1, false), (2, true)] {
        let scenario =
            builtin("overlapped-replies").with([format!("interface.reply_buffers={buffers}")]).unwrap();
        let parts = ["deserialiser", "server", "serialiser"]
            .map(|part| format!("cluster_1.data_interface.{part}.state"));
        let samples = samples(&scenario, parts.each_ref().map(String::as_str));
        assert_eq!(samples.iter().any(|(_, states)| states[1..] == ["ACCESS", "REPLY"]), overlaps);
        assert!(samples.iter().any(|(_, states)| states[..2] == ["TRANSACTION", "ACCESS"]));
    }
}

#[test]
fn a_failed_dma_has_written_every_block_before_the_failure_and_at_most_the_others_in_flight() {
    for (blocks, (key, value)) in
        [1, 2, 5].into_iter().flat_map(|blocks| [ALL[0], ALL[1]].map(|set| (blocks, set)))
    {
        // In the third block, a flip in the data gives a parity error, and one in the tag a time-out.
        for (packet, outcome) in [(20, Outcome::ParityError), (3, Outcome::Timeout)] {
            let fill = (0..12).map(|block| Op::write(0, 128 * block, &[1; 128]));
            let look = (0..12).map(|block| Op::read(8, 128 * block, 1));
            let ops = fill.chain([Op::dma(0, 0, 8, 0, 12 * 128).status(outcome)]).chain(look);
            let flip = format!(
                "kind = 'flip'\nnetwork = 'instruction'\nlevel = 0\nline = 0\npacket = {}\nbit = 0",
                280 + packet
            );
            let scenario =
                Scenario::machine(2).set("interface.dma_blocks", blocks).set("interface.timeout", 4000);
            let run = pass(&scenario.set(key, value).node(0, ops).fault(flip).build().unwrap());
            let written: Vec<u8> =
                run.ops.iter().filter(|op| op.op == OpKind::Read).map(|op| op.data()[0]).collect();
            let due: Vec<u8> = (0..12).map(|block| u8::from(block != 2 && block < 2 + blocks)).collect();
            assert_eq!(written, due, "{blocks} blocks, {outcome}");
        }
    }
}

/// Every master copies to node 0, or reads and writes it, through one-packet FIFOs.
fn hot_spot(clusters: usize, mix: &str, options: &[(&str, &str)]) {
    let scenario = Scenario::machine(clusters)
        .set("fabric.fifo_depth", 1)
        .set("traffic.pattern", "hotspot")
        .set("traffic.sizes", "[128]")
        .set("traffic.window", 2048)
        .set("traffic.mix", format!("{{ {mix} }}"))
        .set("traffic.accesses", 1);
    let scenario = if mix.contains("dma") { scenario.set("traffic.dma_size", 512) } else { scenario };
    let scenario = options.iter().fold(scenario, |scenario, (key, value)| scenario.set(key, value));
    let report = Testbench::new(&scenario.build().unwrap()).run();
    assert!(report.passed() && report.all_accesses().errors() == 0, "{options:?}\n{report}");
    assert_eq!(report.messages().unwrap().overflowed, 0);
}

fn hot_spots(clusters: usize) {
    for options in ALL.chunks(1).chain([&ALL[..]]) {
        ["read = 1, write = 1", "fetch = 1, dma = 1"]
            .into_iter()
            .for_each(|mix| hot_spot(clusters, mix, options));
    }
}

#[test]
fn under_each_proposal_a_hot_spot_has_no_time_out_and_no_drop() {
    hot_spots(3);
}

#[test]
#[ignore = "slow: part of `just soak`"]
fn under_each_proposal_a_hot_spot_of_the_full_machine_has_no_time_out_and_no_drop() {
    hot_spots(128);
}

#[test]
fn all_the_proposals_work_under_each_switching_strategy() {
    for switching in ["store-and-forward", "cut-through", "rendezvous", "circuit"] {
        let scenario = Scenario::machine(5).set("fabric.switching", switching).set("fabric.fifo_depth", 140);
        let scenario =
            ALL.iter().fold(scenario.set("traffic.accesses", 4), |all, (key, value)| all.set(key, value));
        assert_eq!(pass(&scenario.build().unwrap()).report.all_accesses().ended(Outcome::Ok), 200);
    }
}

#[test]
fn random_machines_have_each_proposal_and_none() {
    let seen = Cell::new([false; 5]);
    for_all(machines(2), 40, "proposals", |scenario| {
        let config = *Testbench::new(scenario).machine().unwrap().config();
        let has = [
            config.timing.is_synchronous(),
            config.clock_ratio > 1,
            config.dma_blocks > 1,
            config.reply_buffers > 1,
        ];
        seen.update(|seen| {
            std::array::from_fn(|kind| seen[kind] | *has.get(kind).unwrap_or(&(has == [false; 4])))
        });
        Ok::<_, TestCaseError>(())
    });
    assert_eq!(seen.get(), [true; 5]);
}

#[test]
fn a_key_of_the_proposals_that_cannot_apply_is_an_error() {
    let synchronous = || Scenario::machine(2).set("bus.synchronous", true);
    for (scenario, cause) in [
        (synchronous().set("bus.sync_stages", 2), "`sync_stages` cannot apply: a synchronous bus"),
        (synchronous().set("bus.jitter", true), "`jitter` cannot apply: a synchronous bus"),
        (Scenario::machine(2).set("fabric.clock_ratio", 3), "1, 2 or 4"),
        (Scenario::machine(2).set("fabric.clock_ratio", 260), "1, 2 or 4"),
        (Scenario::fabric(2).message(0, 0, 1, 4).set("fabric.clock_ratio", 2), "`clock_ratio` cannot apply"),
        (Scenario::machine(2).set("interface.dma_blocks", 6), "from 1 to 5"),
        (Scenario::machine(2).set("interface.reply_buffers", 0), "from 1 to 16"),
    ] {
        let error = scenario.build().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(synchronous().set("bus.jitter", false).build().is_ok());
}

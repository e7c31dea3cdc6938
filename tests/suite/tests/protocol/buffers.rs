//! Networks with other buffers, under every monitor.

use multiplus::hardware::{Packet, Replace};
use multiplus::{Log, Options, Rule, Scenario, Testbench, Vectors};
use multiplus_check::Names;
use multiplus_check::network::{Closeness, NetworkWatch};
use multiplus_fabric::Fabric;
use multiplus_route::Cube;
use multiplus_switch::{LaneSwitch, OneSwitch};
use multiplus_variants::{Buffer, InputBuffered, OneQueue, SharedQueues, SplitQueues};

use crate::support::{is_settled, pass};

const VARIANTS: [&str; 3] = ["input", "safc", "damq"];

fn with(buffers: &str, keys: &str) -> Scenario {
    Scenario::from_toml(&format!("fabric.buffers = '{buffers}'\n{}", keys.replace(';', "\n"))).unwrap()
}

fn log(scenario: &Scenario, options: Options, blocks: &[Replace]) -> String {
    let (mut bench, mut text) = (Testbench::with_blocks(scenario, options, blocks).unwrap(), Vec::new());
    let mut log = Log::new(&mut text, &bench).unwrap();
    let report = bench.watch(&mut [&mut log]);
    assert!(report.passed(), "{report}");
    log.finish(&bench).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn each_variant_keeps_the_rules_of_any_switch_at_every_width_and_depth() {
    for buffers in VARIANTS {
        for (ports, depth, messages) in [(2, 2, 60), (8, 3, 40), (16, 41, 30), (512, 4, 1), (2048, 16, 1)] {
            let packets = if ports < 512 { "[4, 5, 12, 44, 140]" } else { "[4, 6]" };
            let keys = format!(
                "fabric.ports = {ports}; fabric.fifo_depth = {depth}; [traffic]; messages = {messages}; packets = {packets}"
            );
            assert_eq!(pass(&with(buffers, &keys)).report.latency().count(), ports * messages);
        }
    }
}

fn in_sockets<B: Buffer<bool, 9> + Send + 'static>(glob: &str) -> Replace {
    Replace::switch(glob, |site| OneSwitch(InputBuffered::<B, bool, 9>::new(site.config.fifo_depth, 8)))
}

#[test]
fn lanes_equal_single_switches_whether_or_not_they_sleep_and_with_any_vectors() {
    let sockets = [
        in_sockets::<OneQueue<bool, 9>>,
        in_sockets::<SplitQueues<bool, 9>>,
        in_sockets::<SharedQueues<bool, 9>>,
    ];
    for (buffers, in_sockets) in VARIANTS.into_iter().zip(sockets) {
        for keys in [
            "fabric.ports = 16; fabric.fifo_depth = 37; traffic = { load = 0.5, packets = [4, 12, 68], cycles = 1000 }",
            "machine.clusters = 3; fabric.fifo_depth = 3; fabric.clock_ratio = 2; traffic.accesses = 3",
        ] {
            let (scenario, plain) = (with(buffers, keys), Options::default());
            let (expected, papers) = (log(&scenario, plain, &[]), with("output", keys));
            assert!(keys.starts_with("machine") || expected != log(&papers, plain, &[]), "{buffers}");
            assert_eq!(expected, log(&papers, plain, &[in_sockets("*")]), "{buffers}");
            assert_eq!(expected, log(&scenario, Options::full(), &[in_sockets("*.switch_1")]), "{buffers}");
            for (all_awake, vectors) in [(true, Vectors::Bits256), (false, Vectors::Portable)] {
                let mut options = plain;
                (options.all_awake, options.vectors) = (all_awake, vectors);
                assert_eq!(expected, log(&scenario, options, &[]), "{buffers}");
            }
        }
    }
}

#[test]
fn faults_and_deadlocks_end_as_they_do_with_the_papers_buffers() {
    for buffers in VARIANTS {
        for name in [
            "parity-error",
            "size-vote",
            "timeout",
            "late-reply",
            "dead-link",
            "noisy-links",
            "protocol-deadlock",
        ] {
            let scenario =
                Scenario::builtin(name).unwrap().with([format!("fabric.buffers={buffers}")]).unwrap();
            let report = pass(&scenario).report;
            assert!(report.faults().iter().all(|account| account.hits > 0), "{report}");
            assert!(name != "noisy-links" || report.faults().iter().all(is_settled), "{report}");
        }
    }
}

/// A shared buffer that waits on a ring of full ones may still get room from its other output.
#[test]
fn a_deadlock_is_reported_only_if_nothing_in_its_ring_moves_again() {
    let mut deadlocks = 0;
    for (buffers, seed) in VARIANTS.into_iter().flat_map(|buffers| (1..=6).map(move |seed| (buffers, seed))) {
        let keys = format!(
            "seed = {seed}; machine.clusters = 4; interface = {{ receive_slots = 3, when_full = 'stall' }}; \
             traffic = {{ mix = {{ read = 1, write = 1 }}, sizes = [8, 128], accesses = 6 }}"
        );
        let mut bench = Testbench::new(&with(buffers, &keys));
        let report = bench.run();
        let Some(violation) = report.violation() else {
            assert!(report.passed(), "{report}");
            continue;
        };
        assert_eq!(violation.rule, Rule::NoDeadlock, "{report}");
        let stuck = bench.signal(&format!("{}.rx_ready", violation.block)).unwrap();
        for _ in 0..1500 {
            bench.machine_mut().unwrap().tick();
            assert!(bench.read(stuck) == 0, "{report}");
        }
        deadlocks += 1;
    }
    assert!(deadlocks >= 3, "{deadlocks}");
}

#[test]
fn the_monitor_of_a_variant_names_the_switch_that_changes_a_packet() {
    let cube = Cube::new(4).unwrap();
    let mut fabrics = [0, 1].map(|_| Fabric::of_variant(cube, 4, multiplus_variants::damq()));
    let mut watch =
        NetworkWatch::<()>::new(&fabrics[0], Names { cube, machine: None }, Closeness::Links, Vec::new());
    // It sees a route packet enter one fabric, and another leave its twin.
    let violation = (0..4).find_map(|now| {
        for (fabric, route) in fabrics.iter_mut().zip([0_u8, 2]) {
            fabric.offer(2, (now == 0).then(|| Packet::new(route)));
            fabric.settle();
        }
        let checked = watch.observe(&fabrics[usize::from(now > 0)], now);
        fabrics.iter_mut().for_each(Fabric::tick);
        checked.err()
    });
    let violation = violation.unwrap();
    assert_eq!((violation.rule, violation.block.as_str()), (Rule::RouteShift, "fabric.stage_0.switch_1"));
}

#[test]
fn buffers_that_cannot_be_built_are_refused() {
    for (keys, cause) in [
        ("buffers = 'safc', fifo_depth = 1", "at least 2"),
        ("buffers = 'damq', switching = 'circuit'", "only a wormhole switch"),
        ("buffers = 'input', topology = 'crossbar'", "a crossbar has no buffers"),
        ("buffers = 'damp'", "did you mean `damq`"),
    ] {
        let error = Scenario::from_toml(&format!("fabric = {{ ports = 8, {keys} }}\ntraffic.load = 0.1"))
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let displaced = Scenario::builtin("circuit").unwrap().with(["fabric.buffers=DAMQ"]).unwrap();
    assert!(pass(&displaced).report.to_string().contains("damq buffers"));
}

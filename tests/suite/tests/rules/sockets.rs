//! Replaced blocks: legal ones pass, and each planted bug is laid to its block, under a fitting rule.

use multiplus::hardware::{Alone, Replace, Terms};
use multiplus::observe::Delivery;
use multiplus::scenario::Builtin;
use multiplus::{Completion, Op, Options, Report, Scenario, ScenarioBuilder, Testbench, strategies};
use multiplus_bus::{Arbiter, ArbiterInputs, ArbiterOutputs, Status};
use multiplus_interface::{Inputs, Interface, Outputs};
use multiplus_machine::{Memory, MemoryInputs, MemoryOutputs, Storage};
use multiplus_message::{Header, Packet};
use multiplus_rtl::{Block, Cycle, Edge, Probe};
use multiplus_switch::{Switch, SwitchInputs, SwitchOutputs};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::own::{Bent, Hesitant, Prompt, Wired};
use super::{Checked, Rule, fires};

const SWITCH: &str = "fabric.stage_1.switch_1";
const ARBITER: &str = "cluster_0.data_bus.arbiter";
const INTERFACE: &str = "cluster_0.data_interface";
const MEMORY: &str = "cluster_0.node_1.memory";

/// Everything that ended, and the report.
fn history(
    scenario: &Scenario,
    options: Options,
    blocks: &[Replace],
) -> (Vec<Completion>, Vec<Delivery>, Report) {
    let mut bench = Testbench::with_blocks(scenario, options, blocks).unwrap();
    let (mut ops, mut messages) = (Vec::new(), Vec::new());
    while bench.advance(Cycle::MAX) {
        ops.extend_from_slice(bench.completions());
        messages.extend_from_slice(bench.deliveries());
    }
    (ops, messages, bench.report())
}

fn run(scenario: ScenarioBuilder, block: Replace) -> Checked {
    let [default, full] = [Options::default(), Options::full()]
        .map(|options| history(&scenario.build().unwrap(), options, std::slice::from_ref(&block)).2);
    assert_eq!(default.violation(), full.violation());
    assert_eq!(default.passed(), default.violation().is_none(), "{default}");
    default.violation().map_or(Ok(()), |violation| Err(Box::new(violation.clone())))
}

fn fabric() -> ScenarioBuilder {
    Scenario::fabric(8).set("traffic.messages", 30)
}

fn machine() -> ScenarioBuilder {
    Scenario::machine(2).set("traffic.accesses", 8).set("max_cycles", 200_000)
}

fn stock_switches(glob: &str) -> Replace {
    Replace::switch(glob, |site| Switch::<bool, 9>::new(site.config.fifo_depth, 8))
}

/// The paper's blocks, each in a socket.
fn stock(scenario: &Scenario) -> Vec<Replace> {
    let bench = Testbench::new(scenario);
    let network = bench.fabric().or(bench.machine().map(|machine| machine.network(Default::default())));
    let is_wormhole = network
        .is_some_and(|network| network.switching() == Default::default() && network.cube().ports() <= 256);
    let in_clusters = [
        Replace::arbiter("*", |_| Arbiter::default()),
        Replace::memory("*", |site| Memory::new(Storage::default(), site.config.timing)),
        Replace::interface("*", |site| Interface::new(site.config.interface())),
    ];
    in_clusters
        .into_iter()
        .filter(|_| bench.machine().is_some())
        .chain(is_wormhole.then(|| stock_switches("*")))
        .collect()
}

fn assert_same_in_sockets(scenario: &Scenario, options: Options, blocks: &[Replace]) {
    let ((ops, messages, report), replaced) =
        (history(scenario, options, &[]), history(scenario, options, blocks));
    let rule = |report: &Report| report.violation().map(|violation| violation.rule);
    assert_eq!(rule(&replaced.2), rule(&report), "{}\n{}", replaced.2, scenario.text());
    assert!((ops, messages) == (replaced.0, replaced.1), "{}", scenario.text());
    assert_eq!(replaced.2.replaced().is_empty(), blocks.is_empty());
    if report.violation().is_none() {
        assert_eq!(
            (replaced.2.cycles(), replaced.2.faults()),
            (report.cycles(), report.faults()),
            "{}",
            scenario.text()
        );
    }
}

#[test]
fn the_papers_blocks_give_the_same_results_in_sockets() {
    let mut tried = 0;
    for builtin in Builtin::all() {
        let scenario = Scenario::builtin(builtin.name()).unwrap();
        let bench = Testbench::new(&scenario);
        let is_small = bench
            .machine()
            .map_or(scenario.name() != "tree-saturation", |machine| machine.config().clusters <= 16);
        // Only the paper's interface tells the search for a deadlock what it waits on.
        if is_small && builtin.name() != "protocol-deadlock" && !stock(&scenario).is_empty() {
            assert_same_in_sockets(&scenario, Options::default(), &stock(&scenario));
            tried += 1;
        }
    }
    assert!(tried >= 15, "{tried}");
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn so_do_any_of_them_in_any_machine_under_faults(scenario in strategies::faulty_machines(4), chosen in 1..16_usize, is_full: bool) {
        let scenario = scenario.build().unwrap();
        let blocks: Vec<_> = (0..).zip(stock(&scenario)).filter(|(kind, _)| chosen >> kind & 1 == 1).map(|(_, block)| block).collect();
        assert_same_in_sockets(&scenario, if is_full { Options::full() } else { Options::default() }, &blocks);
    }

    #[test]
    fn blocks_of_another_build_pass_under_faults(scenario in strategies::faulty_machines(4), glob in proptest::sample::select(vec!["*", "*.stage_0", "data_network"])) {
        let scenario = scenario.set("fabric.switching", "wormhole").build().unwrap();
        let blocks = [Replace::switch(glob, |site| Wired::new(site.packet_width)), Replace::arbiter("*", |_| Prompt::default())];
        let report = history(&scenario, Options::full(), &blocks).2;
        prop_assert!(report.passed(), "{}\n{}", report, scenario.text());
    }
}

#[test]
fn an_interface_may_drop_what_it_has_no_room_for() {
    let hot = (8..32).fold(Scenario::machine(4), |machine, node| {
        machine.node(
            node,
            [
                Op::write(0, 0, &[node as u8]).any_status(),
                Op::read(0, 0, 1).any_status(),
                Op::read(0, 0, 1).any_status(),
            ],
        )
    });
    let scenario = hot.set("interface.receive_slots", 2).set("interface.timeout", 3000).build().unwrap();
    assert!(history(&scenario, Options::default(), &[]).2.messages().unwrap().overflowed > 10);
    assert_same_in_sockets(&scenario, Options::default(), &stock(&scenario));
}

#[test]
fn ready_ripples_through_every_stage_of_a_wide_fabric() {
    let scenario = Scenario::fabric(512).message(0, 3, 300, 12).build().unwrap();
    let (_, messages, report) = history(
        &scenario,
        Options::full(),
        &[Replace::switch("fabric", |site| Wired::new(site.packet_width))],
    );
    assert!(report.passed(), "{report}");
    assert_eq!(
        (messages[0].injected, messages[0].delivered),
        (9, 9 + 11),
        "each stage takes a cycle to grant, and none to pass"
    );
}

fn bent_switch(bend: fn(Cycle, &SwitchInputs, &mut SwitchOutputs)) -> Checked {
    run(fabric(), Replace::switch(SWITCH, move |_| Bent::outputs(Switch::<bool, 9>::new(4, 8), bend)))
}

#[test]
fn a_switchs_bugs_are_its_own() {
    assert_eq!(bent_switch(|_, _, _| {}), Ok(()));
    fires(
        bent_switch(|now, pins, out| out.out_valid[0] &= pins.out_ready[0] || now % 2 == 0),
        Rule::LinkHold,
        SWITCH,
        "output 0 drops or changes",
    );
    fires(
        bent_switch(|_, _, out| {
            (out.out_valid, out.out_data) =
                ([out.out_valid[1], out.out_valid[0]], [out.out_data[1], out.out_data[0]])
        }),
        Rule::SwitchRoute,
        SWITCH,
        "route bit names",
    );
    fires(
        bent_switch(|_, _, out| {
            out.out_data = out.out_data.map(|packet| packet.flipped(Packet::from_raw(0x8000)))
        }),
        Rule::RouteShift,
        SWITCH,
        "as packet 0",
    );
    fires(
        bent_switch(|_, _, out| out.out_valid[1] = true),
        Rule::PacketConserved,
        SWITCH,
        "which no input has given it",
    );
    fires(bent_switch(|_, _, out| out.in_ready = [true; 2]), Rule::RouteShift, SWITCH, "as packet 0");
    let resized = bent_switch(|_, _, out| {
        out.out_data =
            out.out_data.map(|packet| if packet.byte() == 0x44 { Packet::new(0x45_u8) } else { packet })
    });
    fires(resized, Rule::PacketConserved, SWITCH, "as packet 1");
    fires(
        bent_switch(|_, _, out| *out = SwitchOutputs::default()),
        Rule::SwitchProgress,
        SWITCH,
        "for 64 cycles",
    );
    fires(
        bent_switch(|_, pins, out| out.out_valid[0] &= pins.out_ready[0]),
        Rule::SwitchProgress,
        SWITCH,
        "nothing holds it up",
    );
}

#[test]
fn a_switch_may_be_let_off_its_unfairness() {
    let rivals =
        || (0..8).fold(Scenario::fabric(2).message(1, 1, 0, 4), |fabric, _| fabric.message(0, 0, 0, 4));
    let unfair = || Replace::switch("*", |_| Wired::new(8).unfair());
    fires(
        run(rivals(), unfair()),
        Rule::SwitchFairness,
        "fabric.stage_0.switch_0",
        "since cycle 1 is overtaken 5 times",
    );
    assert!(run(rivals(), unfair().overtakes(6)).is_err() && run(rivals(), unfair().overtakes(7)).is_ok());
    let report =
        history(&rivals().build().unwrap(), Options::full(), &[unfair().waive(Rule::SwitchFairness)]).2;
    assert!(
        report.passed()
            && report.to_string().contains("waived: switch-fairness in 1 block, and broken 1 time\n"),
        "{report}"
    );
    assert!(report.to_json().contains("\"breaches\": 1"));
}

#[test]
fn outputs_that_chase_each_other_break_no_loop() {
    let chasing = |_: &_| {
        Bent::outputs(Switch::<bool, 9>::new(4, 8), |_, pins: &SwitchInputs, out: &mut SwitchOutputs| {
            (out.in_ready, out.out_valid) = (pins.in_valid, pins.out_ready.map(|ready| !ready))
        })
    };
    fires(
        run(fabric(), Replace::switch("*", chasing)),
        Rule::NoLoop,
        "fabric.stage_0.switch_0",
        "never come to rest",
    );
}

fn bent_arbiter(bend: fn(Cycle, &ArbiterInputs, &mut ArbiterOutputs)) -> Checked {
    run(machine(), Replace::arbiter(ARBITER, move |_| Bent::outputs(Arbiter::default(), bend)))
}

#[test]
fn an_arbiters_bugs_are_its_own() {
    fires(
        bent_arbiter(|_, pins, out| out.grant = pins.request),
        Rule::ArbiterGrant,
        ARBITER,
        "for several modules",
    );
    fires(
        bent_arbiter(|_, _, out| out.grant = out.grant.max(1)),
        Rule::ArbiterGrant,
        ARBITER,
        "module 0, which does not ask",
    );
    fires(
        bent_arbiter(|now, _, out| out.grant *= u16::from(now < 15)),
        Rule::ArbiterGrant,
        ARBITER,
        "which still asks",
    );
    fires(bent_arbiter(|_, _, out| out.grant &= !2), Rule::ArbiterProgress, ARBITER, "for 64 cycles");
    let deaf_to_rivals = |_: &_| {
        Bent::inputs(Arbiter::default(), |_, pins: &mut ArbiterInputs| {
            pins.request &= !(1 << 9) | u16::from(pins.request == 1 << 9) << 9
        })
    };
    assert!(run(machine(), Replace::arbiter(ARBITER, deaf_to_rivals)).is_err());
}

#[test]
fn a_slow_arbiter_passes_within_its_patience_though_the_machine_sleeps() {
    let one = || Scenario::machine(1).node(0, [Op::read(1, 0, 8), Op::read(1, 0, 8)]);
    let slow = |delay| Replace::arbiter(ARBITER, move |_| Hesitant::new(delay));
    assert_eq!((run(one(), slow(63)), run(one(), slow(500).patience(501))), (Ok(()), Ok(())));
    fires(run(one(), slow(64)), Rule::ArbiterProgress, ARBITER, "`request` is 0x0001");
    assert_eq!(run(one(), slow(500)).unwrap_err().cycle, 4 + 64);
}

fn bent_interface(bend: fn(Cycle, &Inputs, &mut Outputs)) -> Checked {
    run(
        machine(),
        Replace::interface(INTERFACE, move |site| {
            Bent::outputs(Interface::new(site.config.interface()), bend)
        }),
    )
}

#[test]
fn an_interfaces_bugs_are_its_own() {
    assert_eq!(bent_interface(|_, _, _| {}), Ok(()));
    fires(
        bent_interface(|_, _, out| out.slave.ad = !out.slave.ad),
        Rule::AccessOutcome,
        INTERFACE,
        "but its reply has",
    );
    fires(
        bent_interface(|_, _, out| {
            out.slave.status =
                if out.slave.status == Status::ViaNetwork { Status::Ok } else { out.slave.status }
        }),
        Rule::AccessOutcome,
        INTERFACE,
        "before any reply",
    );
    fires(
        bent_interface(|_, _, out| {
            out.slave.status =
                if out.slave.status == Status::Retry { Status::Timeout } else { out.slave.status }
        }),
        Rule::AccessOutcome,
        INTERFACE,
        "with Timeout, after",
    );
    fires(
        bent_interface(|_, pins, out| {
            out.tx =
                out.tx.map(|packet| if pins.tx_ready { packet } else { packet.flipped(Packet::from_raw(2)) })
        }),
        Rule::LinkHold,
        INTERFACE,
        "drops or changes",
    );
    fires(
        bent_interface(|_, _, out| {
            out.tx = out.tx.map(|packet| if packet.byte() == 1 { Packet::from_raw(0x8001) } else { packet })
        }),
        Rule::MessageIntact,
        INTERFACE,
        "packet 0 of its",
    );
    fires(
        bent_interface(|_, _, out| out.master.ad ^= u64::from(out.master.address_strobe) << 12),
        Rule::CommitOnce,
        INTERFACE,
        "no sound transaction asks for",
    );
}

#[test]
fn an_interface_alone_must_answer_a_strobe() {
    let config = multiplus_interface::Config::new(2);
    let deaf = Bent::inputs(Interface::new(config), |_, pins: &mut Inputs| pins.slave.address_strobe = false);
    let (mut alone, mut pins) =
        (Alone::interface(deaf, config, Terms::default()).unwrap(), Inputs::default());
    pins.slave.address_strobe = true;
    let checked = (0..100).try_for_each(|_| alone.drive(pins).map(drop));
    let checked = checked.map_err(|mut violation| {
        assert_eq!(violation.cycle, 64);
        violation.block = INTERFACE.into();
        violation
    });
    fires(checked, Rule::InterfaceProgress, INTERFACE, "does not follow a strobe in 64 cycles");
}

/// An arbiter that takes back each of its objections, and halts at the edge of cycle 40.
struct Fussy(Arbiter, multiplus::hardware::Voice);

impl Block for Fussy {
    type In = ArbiterInputs;
    type Out = ArbiterOutputs;

    fn outputs(&self, inputs: &ArbiterInputs) -> ArbiterOutputs {
        self.1.object(Rule::DesignHalts, "not yet");
        self.1.relent();
        self.0.outputs(inputs)
    }

    fn tick(&mut self, inputs: &ArbiterInputs, edge: Edge) -> bool {
        if edge.now == 40 {
            self.1.halt(Rule::DesignHalts, "enough");
        }
        self.0.tick(inputs, edge) | true
    }
}

#[test]
fn a_block_can_end_the_run_itself() {
    let checked =
        run(machine(), Replace::arbiter(ARBITER, |site| Fussy(Arbiter::default(), site.voice.clone())));
    assert_eq!(checked.as_ref().unwrap_err().cycle, 40);
    fires(checked, Rule::DesignHalts, ARBITER, "enough");
}

#[test]
fn a_memorys_bugs_are_its_own() {
    let bent = |bend: fn(Cycle, &MemoryInputs, &mut MemoryOutputs)| {
        let ops = Scenario::machine(1).node(0, [Op::write(1, 0, &[7; 8]), Op::read(1, 0, 8)]);
        run(
            ops,
            Replace::memory(MEMORY, move |site| {
                Bent::outputs(Memory::new(Storage::default(), site.config.timing), bend)
            }),
        )
    };
    assert_eq!(bent(|_, _, _| {}), Ok(()));
    fires(
        bent(|_, _, out| {
            out.commit.iter_mut().flatten().filter(|one| one.word.is_read()).for_each(|one| one.data = 0)
        }),
        Rule::ReadValue,
        MEMORY,
        "the memory gives 0000",
    );
    fires(
        bent(|_, _, out| out.commit.iter_mut().flatten().for_each(|one| one.beat = 9)),
        Rule::CommitOnce,
        MEMORY,
        "beat 9",
    );
    fires(bent(|_, _, out| out.data_bus.ad = 0), Rule::ReadValue, "cluster_0.node_0", "but it gets 0000");
}

/// An arbiter with a register of this name.
struct Named(&'static str);

impl Block for Named {
    type In = ArbiterInputs;
    type Out = ArbiterOutputs;

    fn outputs(&self, _: &ArbiterInputs) -> ArbiterOutputs {
        ArbiterOutputs::default()
    }

    fn tick(&mut self, _: &ArbiterInputs, _: Edge) -> bool {
        false
    }

    fn probe_registers(&self, probe: &mut Probe) {
        probe.count(self.0, 4, 9_u8);
    }
}

#[test]
fn a_blocks_pins_and_registers_are_signals_under_its_scope() {
    let blocks =
        [Replace::arbiter("Multiplus.cluster_1", |_| Named("inner.count")), stock_switches("data_network")];
    let bench = Testbench::with_blocks(&machine().build().unwrap(), Options::default(), &blocks).unwrap();
    let read = |name: &str| bench.read(bench.signal(name).unwrap());
    assert_eq!(read("cluster_1.instruction_bus.arbiter.inner.count"), 9);
    assert_eq!(read("cluster_1.data_bus.arbiter.grant"), 0);
    assert_eq!(read("data_network.stage_0.switch_0.output_1.state"), "IDLE");
    assert!(
        bench.signal("cluster_1.data_bus.arbiter.first").is_err()
            && bench.signal("cluster_0.data_bus.arbiter.first").is_ok()
    );
}

#[test]
fn what_cannot_be_replaced_is_refused_with_its_cause() {
    let arbiter = |glob| Replace::arbiter(glob, |_| Arbiter::default());
    for (scenario, blocks, cause) in [
        (
            machine(),
            vec![arbiter("cluster_7")],
            "Replace::arbiter(\"cluster_7\"): it matches none of cluster_0.data_bus.arbiter to",
        ),
        (machine(), vec![arbiter("[")], "unclosed character class"),
        (
            machine(),
            vec![arbiter("*"), arbiter(ARBITER)],
            "cluster_0.data_bus.arbiter has been replaced already",
        ),
        (
            machine(),
            vec![arbiter("*").waive(Rule::ArbiterGrant)],
            "those that can are: arbiter-fairness, arbiter-progress",
        ),
        (machine(), vec![Replace::arbiter("*", |_| Named("grant"))], "are called `grant`"),
        (machine(), vec![Replace::arbiter("*", |_| Named("a $end"))], "must be named with letters"),
        (fabric(), vec![arbiter("*")], "a bare fabric has only switches"),
        (
            fabric().set("fabric.switching", "circuit"),
            vec![stock_switches("*")],
            "circuit switching reserves paths",
        ),
        (fabric().set("fabric.topology", "crossbar"), vec![stock_switches("*")], "has no such block"),
    ] {
        let error =
            Testbench::with_blocks(&scenario.build().unwrap(), Options::default(), &blocks).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_block_alone_is_traced_and_its_testbench_is_held_to_the_links_rule() {
    let folder = tempfile::tempdir().unwrap();
    let mut bench = Alone::switch(Switch::<bool, 9>::new(4, 8), Terms::default()).unwrap();
    bench.trace(folder.path().join("alone.vcd")).unwrap();
    let (mut packets, mut left) =
        (Header { peer: 1, ..Header::default() }.packets().into_iter().peekable(), Vec::new());
    let offering = |packet: Option<Packet>| SwitchInputs {
        in_valid: [false, packet.is_some()],
        in_data: [packet.unwrap_or_default(); 2],
        out_ready: [true; 2],
    };
    while bench.cycle() < 8 {
        let out = bench.drive(offering(packets.peek().copied())).unwrap();
        packets.next_if(|_| out.in_ready[1]);
        left.extend(out.out_valid[1].then_some(out.out_data[1].byte()));
    }
    assert_eq!(left, [0x80, 0, 0, 0]);
    bench.drive(offering(Some(Packet::new(1_u8)))).unwrap();
    let violation = bench.drive(offering(None)).unwrap_err();
    assert_eq!((violation.rule, &*violation.block, violation.cycle), (Rule::LinkHold, "testbench", 9));
    drop(bench);
    let dump = std::fs::read_to_string(folder.path().join("alone.vcd")).unwrap();
    assert!(
        ["in_1_valid", "out_1_data", "fifo_count", "\nsSIZE_2 ", "\n#400\n"]
            .iter()
            .all(|part| dump.contains(part)),
        "{dump}"
    );
}

//! Rules that fire in a running testbench, which also shows that each monitor is connected.
//!
//! To break the hardware, a test swaps it for that of another scenario in the middle of the run.

use multiplus_machine::{BusId, Side};
use multiplus_rtl::Cycle;

use super::{Checked, Rule, fires};
use multiplus::{Op, Outcome, Scenario, ScenarioBuilder, Testbench};

fn finish(mut bench: Testbench) -> Checked {
    let report = bench.run();
    let Some(violation) = report.violation() else { return Ok(()) };
    assert_eq!(violation.cycle, bench.cycle());
    let heading = format!("{} at cycle {} in {}: ", violation.rule, violation.cycle, violation.block);
    assert!(report.to_string().contains(&heading), "{report}");
    assert_eq!(bench.read(bench.signal("testbench.violation").unwrap()), 1);
    Err(Box::new(violation.clone()))
}

fn run(scenario: ScenarioBuilder) -> Checked {
    finish(Testbench::new(&scenario.build().unwrap()))
}

/// Runs `scenario`, from `cycle` on with the hardware that has run `other` until then.
fn swapped(scenario: ScenarioBuilder, other: ScenarioBuilder, cycle: Cycle) -> Checked {
    let [mut bench, mut donor] = [scenario, other].map(|scenario| {
        let mut bench = Testbench::new(&scenario.build().unwrap());
        (0..cycle).for_each(|_| assert!(bench.tick()));
        bench
    });
    std::mem::swap(bench.machine_mut().unwrap(), donor.machine_mut().unwrap());
    finish(bench)
}

fn node_0(ops: impl IntoIterator<Item = Op>) -> ScenarioBuilder {
    Scenario::machine(2).node(0, ops)
}

fn flip(packet: usize, bit: u32) -> String {
    format!("kind = 'flip'\nlevel = 0\nline = 0\npacket = {packet}\nbit = {bit}")
}

#[test]
fn a_memory_that_forgets_breaks_read_value() {
    let writing = |byte| node_0([Op::write(0, 4, &[byte]), Op::wait(20), Op::read(0, 4, 1)]);
    assert_eq!(swapped(writing(0x5a), writing(0x5a), 15), Ok(()));
    let wrong = "by master 0 from cycle 25: expected 5a at 0x4, but the memory gives 00";
    fires(swapped(writing(0x5a), writing(0), 15), Rule::ReadValue, "cluster_0.node_0.memory", wrong);
}

#[test]
fn a_bus_that_skips_steps_breaks_four_phase() {
    let reading = |wait| node_0([Op::wait(wait), Op::read(1, 0, 1)]);
    fires(swapped(reading(12), reading(0), 13), Rule::FourPhase, "cluster_0.data_bus", "out of turn");
}

#[test]
fn a_controller_that_writes_elsewhere_breaks_dma_copy() {
    let copying = |offset| node_0([Op::dma(0, 0, 8, offset, 8)]);
    fires(swapped(copying(0), copying(8), 70), Rule::DmaCopy, "cluster_0.dma", "not the next block");
}

#[test]
fn a_timer_that_does_not_fire_breaks_bounded_latency() {
    let waiting = |timeout: Cycle| {
        let scenario = node_0([Op::write(8, 0, &[1]).any_status()]).set("interface.timeout", timeout);
        scenario.fault("kind = 'stall'\nlevel = 0\nline = 0")
    };
    assert_eq!(swapped(waiting(100), waiting(100), 1), Ok(()));
    let stuck = swapped(waiting(100), waiting(1_000_000), 1);
    fires(stuck, Rule::BoundedLatency, "cluster_0.node_0", "has not ended within 19636 cycles");
}

#[test]
fn two_flips_that_defeat_the_vote_break_framing() {
    let outvoted = run(node_0([Op::read(8, 0, 1)]).fault(flip(1, 2)).fault(flip(2, 2)));
    fires(
        outvoted,
        Rule::Framing,
        "data_network.stage_0.switch_0",
        "vote for 4 packets, but the message has 12",
    );
}

#[test]
fn two_flips_that_defeat_parity_break_message_intact() {
    for (packet, receiver) in [(0, 0), (3, 1), (12, 1)] {
        let unseen = run(node_0([Op::write(8, 0, &[0])]).fault(flip(packet, 0)).fault(flip(packet, 2)));
        let block = format!("cluster_{receiver}.data_interface");
        fires(unseen, Rule::MessageIntact, &block, "parity does not show it");
    }
}

#[test]
fn a_stuck_handshake_breaks_packet_conserved() {
    for (wire, value, what) in [("valid", 0, "lost"), ("valid", 1, "made up"), ("ready", 0, "made up")] {
        let stuck = format!("kind = 'stuck'\nlevel = 1\nline = 1\nwire = '{wire}'\nvalue = {value}");
        fires(
            run(node_0([Op::read(8, 0, 1)]).fault(stuck)),
            Rule::PacketConserved,
            "cluster_1.data_interface",
            what,
        );
    }
}

#[test]
fn what_breaks_no_deadlock_never_moves_again() {
    let scenario = Scenario::builtin("protocol-deadlock").unwrap();
    fires(finish(Testbench::new(&scenario)), Rule::NoDeadlock, "cluster_0.data_interface", "FIFO full");
    for seed in 1..=6 {
        let settings =
            [format!("seed={seed}"), format!("fabric.fifo_depth={seed}"), "interface.timeout=4000".into()];
        let mut bench = Testbench::new(&scenario.with(settings).unwrap());
        let violation = bench.run().violation().cloned().unwrap();
        assert_eq!(violation.rule, Rule::NoDeadlock);
        let mut interfaces = (0..4).map(|cluster| BusId { cluster, side: Side::Data });
        let id = interfaces.find(|id| id.interface_path() == violation.block).unwrap();
        let machine = bench.machine_mut().unwrap();
        let progress = machine.interface(id).progress();
        // Beyond every timer, as a time-out frees no buffer.
        (0..5000).for_each(|_| machine.tick());
        assert_eq!(machine.interface(id).progress(), progress, "seed {seed}");
    }
}

#[test]
fn a_wrong_expectation_names_the_master_and_both_values() {
    let block = "cluster_0.node_0.processor";
    let status = run(node_0([Op::read(0, 8, 1).status(Outcome::Timeout)]));
    fires(
        status,
        Rule::ExpectedStatus,
        block,
        "master 0, op 0, read of 0x8: expected timeout, but it ends with ok",
    );
    let data = run(node_0([Op::write(8, 0, &[0x12]), Op::read(8, 0, 1).expect(&[0x34])]));
    fires(data, Rule::ExpectedData, block, "master 0, op 1, read of 0x20000000: expected 34, but it gets 12");
}

#[test]
fn a_listed_outcome_breaks_forbidden_outcome() {
    let text = "machine.clusters = 1\nexpect.forbid = [{ r = '00' }]\n\
                master = [{ node = 0, ops = [{ op = 'read', node = 0, size = 1, label = 'r' }] }]";
    let bench = Testbench::new(&Scenario::from_toml(text).unwrap());
    fires(finish(bench), Rule::ForbiddenOutcome, "cluster_0.node_0.processor", "r = 00");
}

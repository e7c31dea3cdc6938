//! Every rule holds in random machines and fabrics. `PROPTEST_CASES` makes the search longer.

use std::cell::Cell;

use multiplus::proptest::prelude::*;
use multiplus::results::Ending;
use multiplus::strategies::{Faults, check, fabrics, faulty_machines, machines, programs, shapes};
use multiplus::{Op, Outcome, Rule, Scenario, ScenarioBuilder};

use crate::support::{failure_file, for_all, is_settled, run};

/// Counts cases of some kinds, to show that a property was not true for want of them.
#[derive(Debug)]
struct Tally<const KINDS: usize>(Cell<[u64; KINDS]>);

impl<const KINDS: usize> Tally<KINDS> {
    fn new() -> Self {
        Self(Cell::new([0; KINDS]))
    }

    fn add(&self, counts: [u64; KINDS]) {
        self.0.update(|sums| std::array::from_fn(|kind| sums[kind] + counts[kind]));
    }

    #[track_caller]
    fn assert_all_seen(&self) {
        assert!(!self.0.get().contains(&0), "some kind of case never came up: {:?}", self.0.get());
    }
}

fn any_status(ops: Vec<Op>) -> Vec<Op> {
    ops.into_iter().map(Op::any_status).collect()
}

#[test]
fn without_faults_every_access_succeeds() {
    check(machines(128), 150, failure_file("machines"), |bench| {
        let report = bench.run();
        let messages = report.messages().unwrap();
        let troubles = [messages.outvoted, messages.damaged, messages.unmatched, messages.overflowed];
        prop_assert_eq!((report.all_accesses().errors(), troubles), (0, [0; 4]), "{}", report);
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_bare_fabric_delivers_each_pair_in_order_and_never_early() {
    check(fabrics(9, 60), 150, failure_file("fabrics"), |bench| {
        let (stages, mut deliveries) = (bench.fabric().unwrap().cube().stages(), Vec::new());
        while bench.advance(u64::MAX) {
            deliveries.extend_from_slice(bench.deliveries());
        }
        prop_assert_eq!(deliveries.len() as u64, bench.progress().1);
        for (place, one) in deliveries.iter().enumerate() {
            prop_assert!(one.delivered >= one.at + (2 * stages + one.packets - 1) as u64, "{one:?}");
            let mut pair =
                deliveries[place + 1..].iter().filter(|later| (later.from, later.to) == (one.from, one.to));
            prop_assert!(pair.all(|later| (later.at, later.number) > (one.at, one.number)), "{one:?}");
        }
        Ok(())
    })
    .unwrap();
}

#[test]
fn under_single_faults_each_hit_is_corrected_or_reported() {
    let tally = Tally::new();
    check(faulty_machines(16), 250, failure_file("faulty_machines"), |bench| {
        let report = bench.run();
        let (all, messages) = (report.all_accesses(), report.messages().unwrap());
        let hits: u64 = report.faults().iter().filter(|one| one.fault != "jitter").map(|one| one.hits).sum();
        prop_assert!(report.faults().iter().all(is_settled) && (hits > 0 || all.errors() == 0), "{report}");
        let ended = |outcome| all.ended(outcome);
        let [bus, parity, timeout] = [Outcome::BusError, Outcome::ParityError, Outcome::Timeout].map(ended);
        tally.add([bus, parity, timeout, messages.outvoted, messages.damaged, messages.unmatched]);
        Ok(())
    })
    .unwrap();
    tally.assert_all_seen();
}

/// Stuck wires, and bit errors that are free to hit one message many times.
fn grave_faults() -> impl Strategy<Value = ScenarioBuilder> {
    let wire = prop_oneof![
        (0..9).prop_map(|bit| format!("bit = {bit}")),
        Just("wire = 'valid'".into()),
        Just("wire = 'ready'".into())
    ];
    let stuck = (wire, 0..2, 0..2, 0..2, 0..300, prop_oneof![1..4, 1..2000]);
    let stuck = stuck.prop_map(|(wire, value, level, line, from, length)| {
        let until = from + length;
        format!("kind = 'stuck'\n{wire}\nvalue = {value}\nlevel = {level}\nline = {line}\nfrom = {from}\nuntil = {until}")
    });
    let noise = (1..30).prop_map(|rate| format!("kind = 'bit-errors'\nrate = {rate}e-3"));
    (shapes(4), programs(8, 4), prop_oneof![2 => stuck, 1 => noise]).prop_map(|(shape, programs, fault)| {
        let builder = programs.fit(&shape, any_status).set("interface.timeout", Faults::timeout(&shape));
        builder.set("max_cycles", 10_000_000).fault(fault)
    })
}

#[test]
fn grave_faults_end_the_run_and_are_never_silent() {
    let tally = Tally::new();
    for_all(grave_faults(), 400, "grave_faults", |scenario| {
        let report = run(scenario).report;
        let account = &report.faults()[0];
        match report.ending() {
            // With the memory rules unbroken, so no master had wrong data.
            Ending::Complete => prop_assert!(account.undetected == 0, "{report}"),
            Ending::Violation(violation) => {
                let is_caught_in_the_network = matches!(violation.rule.group(), "link" | "network");
                prop_assert!(is_caught_in_the_network && account.undetected > 0, "{report}");
            }
            _ => prop_assert!(false, "{report}"),
        }
        let broke = |rule| u64::from(report.violation().is_some_and(|violation| violation.rule == rule));
        let survived = u64::from(report.passed()) * account.reported;
        tally.add([survived, broke(Rule::Framing), broke(Rule::MessageIntact), broke(Rule::PacketConserved)]);
        Ok(())
    });
    tally.assert_all_seen();
}

/// Many programs on a few clusters, with room for one to three transactions in each interface.
fn crowded(when_full: &str, edit: fn(Vec<Op>) -> Vec<Op>) -> impl Strategy<Value = ScenarioBuilder> {
    (shapes(4), programs(40, 4), 1..=3).prop_map(move |(shape, programs, slots)| {
        programs.fit(&shape, edit).set("interface.receive_slots", slots).set("interface.when_full", when_full)
    })
}

#[test]
fn each_transaction_that_a_full_memory_drops_is_one_time_out() {
    let tally = Tally::new();
    // Masters that wait for their timers repeat their reads, and do so less often here.
    let scenarios = crowded("drop", any_status).prop_map(|builder| builder.set("bus.retry_wait", 5000));
    check(scenarios, 80, failure_file("drop"), |bench| {
        let report = bench.run();
        let (all, dropped) = (report.all_accesses(), report.messages().unwrap().overflowed);
        // One DMA can lose each of its blocks in flight.
        let (timeouts, blocks) = (all.ended(Outcome::Timeout), bench.machine().unwrap().config().dma_blocks);
        prop_assert_eq!(all.errors(), timeouts, "{}", report);
        prop_assert!((timeouts..=timeouts * u64::from(blocks)).contains(&dropped), "{report}");
        tally.add([dropped]);
        Ok(())
    })
    .unwrap();
    tally.assert_all_seen();
}

#[test]
fn a_full_memory_that_stalls_loses_nothing_unless_it_deadlocks() {
    let tally = Tally::new();
    for_all(crowded("stall", |ops| ops), 100, "stall", |scenario| {
        let report = run(scenario).report;
        let deadlocked = report.violation().is_some_and(|violation| violation.rule == Rule::NoDeadlock);
        prop_assert!(report.passed() || deadlocked, "{report}");
        prop_assert_eq!(report.messages().unwrap().overflowed, 0);
        tally.add([report.passed().into(), deadlocked.into()]);
        Ok(())
    });
    tally.assert_all_seen();
}

#[test]
fn however_short_the_time_out_only_a_reply_that_outlives_two_is_mistaken() {
    let timeouts = prop_oneof![1..30_u64, 1..800_u64];
    let scenarios =
        (shapes(4), programs(10, 8), timeouts, 1..60).prop_map(|(shape, programs, timeout, wait)| {
            programs.fit(&shape, any_status).set("interface.timeout", timeout).set("bus.retry_wait", wait)
        });
    let tally = Tally::new();
    for_all(scenarios, 400, "short_time_outs", |scenario| {
        let run = run(scenario);
        tally.add([
            run.report.all_accesses().ended(Outcome::Timeout),
            run.report.messages().unwrap().unmatched,
        ]);
        let Some(violation) = run.report.violation() else { return Ok(()) };
        prop_assert_eq!(violation.rule, Rule::NoLateReply, "{}", violation);
        // The detail gives the start of the access that is ended, and of the one that the reply is for.
        let start = |text: &str| text.split(' ').next().unwrap().parse::<u64>().unwrap();
        let starts: Vec<u64> = violation.detail.split("from cycle ").skip(1).map(start).collect();
        let timeout = multiplus::Testbench::new(scenario).machine().unwrap().config().interface().timeout;
        prop_assert!(starts.len() == 2 && starts[0] > starts[1] + 2 * timeout, "{violation}");
        Ok(())
    });
    tally.assert_all_seen();
}

#[test]
fn a_failure_shrinks_to_a_scenario_file_that_replays() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("failures/retry.toml");
    let failure = check(machines(16), 50, &file, |bench| {
        prop_assert!(bench.run().all_accesses().retries == 0, "a master was told to retry");
        Ok(())
    })
    .unwrap_err();
    assert!(failure.reason.contains("a master was told to retry"), "{failure}");
    // No file holds the closure, so `multiplus run` would pass.
    let test = std::thread::current().name().unwrap().to_owned();
    let command = format!("cargo test --package multiplus-tests -- --exact {test}\n");
    assert!(failure.reason.ends_with(".vcd") && failure.reason.contains(&command), "{failure}");
    assert!(std::fs::read_to_string(file.with_extension("vcd")).unwrap().contains("sRELINQUISH_RETRY"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), failure.scenario);
    let replay = run(&Scenario::open(&file, &[]).unwrap());
    assert!(replay.ops.len() == 1 && replay.ops[0].retries > 0 && replay.ops[0].size == 1, "{failure}");
}

#[test]
fn a_violation_fails_a_property_that_looks_at_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("timer.toml");
    let hasty = machines(4).prop_map(|builder| builder.set("interface.timeout", 1));
    let reason = check(hasty, 50, &file, |_| Ok(())).unwrap_err().reason;
    assert!(reason.contains("expected-status") && reason.contains("replay: multiplus run"), "{reason}");
    let replay = run(&Scenario::open(&file, &[]).unwrap()).report;
    assert_eq!(replay.violation().unwrap().rule, Rule::ExpectedStatus);
}

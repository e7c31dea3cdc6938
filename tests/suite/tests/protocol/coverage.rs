//! Coverage counts what a run did, and nothing else. `just coverage` shows that it can all be reached.

use multiplus::observe::{Coverage, CoverageWatch};
use multiplus::proptest::prelude::*;
use multiplus::strategies::faulty_machines;
use multiplus::{Op, Rule, Scenario, Testbench};

use crate::support::{for_all, watch, watch_links};

fn coverage_of(ops: impl IntoIterator<Item = Op>) -> Coverage {
    let scenario = Scenario::machine(2).node(0, ops.into_iter().chain([Op::wait(20)])).build().unwrap();
    let mut coverage = CoverageWatch::new(&Testbench::new(&scenario));
    assert!(watch(&scenario, |bench| coverage.sample(bench)).report.passed());
    coverage.finish()
}

fn points(coverage: &Coverage, group: &str) -> Vec<String> {
    let text = coverage.to_text();
    text.lines()
        .filter_map(|line| line.split_once(' ')?.1.strip_prefix(group)?.strip_prefix(": "))
        .map(String::from)
        .collect()
}

#[test]
fn a_run_covers_exactly_what_it_does() {
    assert_eq!(coverage_of([Op::wait(9)]), Coverage::default());
    let write = coverage_of([Op::write(8, 0, &[0; 4])]);
    assert_eq!(points(&write, "message"), ["WRITE of 16 packets", "WRITE_REPLY of 4 packets"]);
    assert_eq!(points(&write, "bus status"), ["OK", "VIA_NETWORK"]);
    assert_eq!(points(&write, "outcome"), ["OK"]);
    assert_eq!(points(&write, "Fifo"), ["EMPTY -> PARTIAL", "PARTIAL -> EMPTY"]);
    assert_eq!(
        points(&write, "SlotState"),
        ["DONE -> FREE", "FREE -> QUEUED", "QUEUED -> SENT", "SENT -> DONE"]
    );
    // Two messages cross one switch, and two masters move one beat.
    let hits = [
        "OutputState: BODY -> IDLE",
        "message: WRITE of 16 packets",
        "MasterState: DATA -> DATA_END",
        "outcome: OK",
    ];
    assert_eq!(hits.map(|point| write.hits(point)), [2, 1, 2, 1]);
    assert!(write.unplanned().is_empty() && write.missed().contains(&"Fifo: PARTIAL -> FULL".into()));
}

#[test]
fn a_file_of_the_first_format_has_one_hit_for_each_point() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "multiplus coverage 1\nFifo: EMPTY -> PARTIAL\nmessage: READ of 12 packets\n")
        .unwrap();
    let text = Coverage::load(file.path()).unwrap().to_text();
    assert_eq!(text, "multiplus coverage 2\n1 Fifo: EMPTY -> PARTIAL\n1 message: READ of 12 packets\n");
    std::fs::write(&file, text + "Fifo: EMPTY -> FULL").unwrap();
    assert!(
        Coverage::load(file.path()).unwrap_err().to_string().contains(":4: expected a count and a point")
    );
}

#[test]
fn saved_runs_merge() {
    let (mut write, read) = (coverage_of([Op::write(8, 0, &[0])]), coverage_of([Op::read(8, 0, 1)]));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, read.to_text()).unwrap();
    write.merge(Coverage::load(file.path()).unwrap());
    assert_eq!(write, coverage_of([Op::write(8, 0, &[0]), Op::read(8, 0, 1)]));
}

#[test]
fn the_plan_enters_and_leaves_every_state_of_every_state_machine() {
    let (bench, plan) =
        (Testbench::new(&Scenario::machine(1).build().unwrap()), Coverage::default().missed());
    let mut probe = multiplus_rtl::Probe::describing();
    (0..bench.design().blocks()).for_each(|block| bench.design().probe(block, &mut probe));
    let machines = probe.signals().iter().filter_map(|signal| match signal.format {
        multiplus_rtl::Format::Named(names) if names.of.ends_with("State") => Some((&signal.name, names)),
        _ => None,
    });
    let mut states = 0;
    for (signal, names) in machines {
        assert!(signal.ends_with("state"), "coverage does not watch {signal}");
        let edges: Vec<_> = plan.iter().filter_map(|point| point.strip_prefix(names.of)).collect();
        for state in names.values {
            assert!(
                edges.iter().any(|edge| edge.starts_with(&format!(": {state} ->"))),
                "{} {state}",
                names.of
            );
            assert!(edges.iter().any(|edge| edge.ends_with(&format!("-> {state}"))), "{} {state}", names.of);
            states += 1;
        }
    }
    assert!(states > 50);
}

#[test]
fn random_machines_make_no_transition_outside_the_plan() {
    let parts = (faulty_machines(3), 1..2000, 1..4, prop_oneof![Just("drop"), Just("stall")]);
    let scenarios = parts.prop_map(|(builder, timeout, slots, when_full)| {
        let builder = builder.set("interface.timeout", timeout).set("interface.receive_slots", slots);
        builder.set("interface.when_full", when_full)
    });
    for_all(scenarios, 100, "unplanned", |scenario| {
        let mut coverage = CoverageWatch::new(&Testbench::new(scenario));
        let report = watch_links(scenario, |bench| coverage.sample(bench));
        // These two are limits of the hardware, which such settings reach.
        let is_limit = |rule| matches!(rule, Rule::NoLateReply | Rule::NoDeadlock);
        prop_assert!(report.violation().map_or(report.passed(), |one| is_limit(one.rule)), "{report}");
        prop_assert_eq!(coverage.finish().unplanned(), Vec::<String>::new());
        Ok(())
    });
}

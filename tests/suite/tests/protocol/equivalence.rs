//! No option changes a result: not sleeping, skipping idle cycles, wide vectors or fewer checks.

use multiplus::observe::Observer;
use multiplus::proptest::{self, prelude::*};
use multiplus::strategies::{fabrics, faults, programs, shapes};
use multiplus::{Log, Op, Options, Scenario, Testbench};
use multiplus_rtl::Probe;

use crate::support::for_all;

fn sample(bench: &Testbench, probe: &mut Probe) {
    probe.clear();
    (0..bench.design().blocks()).for_each(|block| bench.design().probe(block, probe));
}

fn signal_name(bench: &Testbench, mut index: usize) -> String {
    for block in 0..bench.design().blocks() {
        let mut probe = Probe::describing();
        bench.design().probe(block, &mut probe);
        match probe.signals().get(index) {
            Some(signal) => return format!("{}.{}", bench.design().path(block), signal.name),
            None => index -= probe.signals().len(),
        }
    }
    unreachable!("there is no such signal")
}

/// Holds a run with every short cut to one with none, on every signal in every cycle.
pub fn equals_the_reference(scenario: &Scenario) -> Result<(), TestCaseError> {
    let mut options = Options::full();
    (options.all_awake, options.vectors) = (true, multiplus::Vectors::Portable);
    let (mut reference, mut fast) = (Testbench::with_options(scenario, options), Testbench::new(scenario));
    let (mut due, mut got) = (Probe::default(), Probe::default());
    let (mut due_text, mut got_text) = (Vec::new(), Vec::new());
    let (mut due_log, mut got_log) = (Log::new(&mut due_text, &reference)?, Log::new(&mut got_text, &fast)?);
    let mut goes_on = true;
    while goes_on {
        sample(&fast, &mut got);
        got_log.observe(&fast);
        goes_on = fast.advance(u64::MAX);
        // The signals must hold through the cycles that are skipped.
        loop {
            sample(&reference, &mut due);
            due_log.observe(&reference);
            if due.values() != got.values() {
                let index = due.values().iter().zip(got.values()).position(|(due, got)| due != got).unwrap();
                prop_assert!(false, "{} differs in cycle {}", signal_name(&fast, index), reference.cycle());
            }
            if !reference.tick() || reference.cycle() >= fast.cycle() {
                break;
            }
        }
    }
    prop_assert_eq!(fast.report(), reference.report());
    due_log.finish(&reference)?;
    got_log.finish(&fast)?;
    prop_assert_eq!(String::from_utf8(got_text)?, String::from_utf8(due_text)?);

    let mut ticked = Testbench::new(scenario);
    while ticked.tick() {}
    prop_assert_eq!(ticked.report(), reference.report());
    Ok(())
}

#[test]
fn a_machine_is_the_same_with_and_without_short_cuts() {
    let parts = (shapes(3), programs(6, 4), proptest::option::of((faults(), 100..1500)));
    let scenarios = parts.prop_map(|(shape, programs, faults)| {
        let builder = programs.fit(&shape, |ops| ops.into_iter().map(Op::any_status).collect());
        // Short, because the reference spends as long on an idle cycle as on any other.
        let builder = builder.set("max_cycles", 4000);
        let Some((faults, timeout)) = faults else { return builder };
        faults.fit(&shape, builder).set("interface.timeout", timeout)
    });
    for_all(scenarios, 60, "machine_equivalence", equals_the_reference);
}

#[test]
fn a_fabric_is_the_same_with_and_without_short_cuts() {
    let fault = prop_oneof![
        Just("kind = 'bit-errors'\nrate = 2e-3".to_string()),
        (1..600).prop_map(|until| format!("kind = 'stall'\nlevel = 1\nline = 0\nuntil = {until}")),
        Just("kind = 'stall'\nlevel = 1\nline = 1".to_string()),
    ];
    let scenarios = (fabrics(4, 12), proptest::option::of(fault))
        .prop_map(|(builder, fault)| fault.into_iter().fold(builder, |builder, fault| builder.fault(fault)));
    for_all(scenarios, 40, "fabric_equivalence", equals_the_reference);
}

#[test]
fn the_builtins_that_end_in_odd_ways_are_the_same_with_and_without_short_cuts() {
    for name in ["dead-link", "dead-memory", "late-reply", "epoch-alias", "protocol-deadlock"] {
        equals_the_reference(&Scenario::builtin(name).unwrap())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

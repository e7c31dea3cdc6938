//! No forced value makes the model panic or hang. `PROPTEST_CASES` makes the search longer.

use std::cell::RefCell;
use std::collections::BTreeSet;

use multiplus::observe::{Observer, Waveform};
use multiplus::proptest::prelude::*;
use multiplus::proptest::sample::Index;
use multiplus::proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};
use multiplus::results::Ending;
use multiplus::strategies::{fabrics, faulty_machines, machines};
use multiplus::wave::Selection;
use multiplus::{Options, Scenario, Testbench};
use multiplus_rtl::{Format, Signal};

/// The signals that can be forced and that move in a run without forces, and one in ten of those that stay still.
fn forceable(scenario: &Scenario) -> Vec<Signal> {
    let (mut bench, mut trial) = (Testbench::new(scenario), Testbench::new(scenario));
    let globs =
        ["*_{valid,data,ready}", "*.{request,grant,*_strobe,ack,ad,status,selected,*drive,done,done_ack}"];
    let selection =
        Selection::matching(&bench, &globs.map(String::from)[..1 + usize::from(bench.machine().is_some())])
            .unwrap();
    let named =
        selection.signals().iter().filter_map(|signal| Some((signal, bench.signal(&signal.name).ok()?)));
    let mut all = Vec::from_iter(
        named
            .filter(|&(_, handle)| trial.force(handle, 0).is_ok())
            .map(|(signal, handle)| (signal, handle, false)),
    );
    let reset = Vec::from_iter(all.iter().map(|&(_, handle, _)| bench.read(handle)));
    while bench.cycle() < 150 && bench.tick() && bench.tick() {
        all.iter_mut()
            .zip(&reset)
            .for_each(|((_, handle, moves), &first)| *moves |= bench.read(*handle) != first);
    }
    all.into_iter()
        .enumerate()
        .filter(|(place, (.., moves))| *moves || place % 10 == 0)
        .map(|(_, (signal, ..))| signal.clone())
        .collect()
}

fn fitted(signal: &Signal, value: u64) -> u64 {
    match signal.format {
        Format::Named(names) => value % names.values.len() as u64,
        _ => value & u64::MAX >> (64 - signal.width),
    }
}

#[test]
fn any_force_ends_in_a_verdict_and_shows_while_it_lasts() {
    let value = prop_oneof![
        Just(0),
        Just(1),
        any::<u64>(),
        any::<u64>().prop_map(|bits| bits & 0xf400_0710_2400_00ff)
    ];
    let force =
        (any::<Index>(), value, prop_oneof![Just(0), 0..200_u64], prop::option::weighted(0.8, 1..60_u64));
    let scenarios = prop_oneof![3 => machines(2), 1 => faulty_machines(2), 1 => fabrics(3, 12)];
    let endings = RefCell::new(BTreeSet::new());
    let config =
        Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let cases = (scenarios, prop::collection::vec(force, 1..4), any::<bool>());
    let outcome =
        TestRunner::new(contextualize_config(config)).run(&cases, |(builder, forces, is_from_rust)| {
            let plain = builder.clone().build().unwrap();
            let signals = forceable(&plain);
            let forces = Vec::from_iter(forces.into_iter().map(|(index, value, from, length)| {
                let signal = index.get(&signals);
                (signal, fitted(signal, value), from + 1..length.map_or(u64::MAX, |length| from + 1 + length))
            }));
            let listed = forces.iter().filter(|_| !is_from_rust);
            let builder = listed.fold(builder, |builder, (signal, value, cycles)| {
                builder.force(&signal.name, *value, cycles.clone())
            });
            let builder =
                if plain.plan().load().is_none() { builder.set("max_cycles", 300_000) } else { builder };
            let mut bench =
                Testbench::with_blocks(&builder.build().unwrap(), Options::default(), &[]).unwrap();
            let handles =
                Vec::from_iter(forces.iter().map(|(signal, ..)| bench.signal(&signal.name).unwrap()));
            let mut waveform = Waveform::vcd("/dev/null", &bench, &["*_message"]).unwrap();
            while bench.cycle() < 270 && !bench.is_done() {
                for (&handle, (_, value, cycles)) in handles.iter().zip(&forces).filter(|_| is_from_rust) {
                    match bench.cycle() + 1 {
                        next if next == cycles.start => bench.force(handle, *value).unwrap(),
                        next if next == cycles.end => bench.release(handle),
                        _ => {}
                    }
                }
                waveform.observe(&bench);
                bench.tick();
                if let [(_, value, cycles)] = &forces[..] {
                    prop_assert!(!cycles.contains(&bench.cycle()) || bench.read(handles[0]) == *value);
                }
            }
            let report = bench.run();
            prop_assert_ne!(report.ending(), &Ending::Unfinished);
            endings
                .borrow_mut()
                .insert(report.violation().map_or("none", |violation| violation.rule.group()));
            Ok(())
        });
    outcome.unwrap();
    assert!(["none", "bus", "link"].iter().all(|group| endings.borrow().contains(group)), "{endings:?}");
}

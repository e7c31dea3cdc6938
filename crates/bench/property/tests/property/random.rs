//! The engine against the definitions, on random properties and traces.

use std::cell::Cell;

use multiplus_property::Kind;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};

use crate::definitions::{CONDITIONS, Property, Range, Sequence, Tail, Trace, Word, holds, members};
use crate::trace::{ABC, play};

fn conditions() -> impl Strategy<Value = usize> {
    0..CONDITIONS.len()
}

fn ranges() -> impl Strategy<Value = Range> {
    let bound = || prop_oneof![3 => 0..3_usize, 1 => 0..12_usize];
    (bound(), proptest::option::weighted(0.85, bound()))
        .prop_map(|(least, more)| Range(least, more.map(|more| least + more)))
}

fn sequences() -> impl Strategy<Value = Sequence> {
    let leaves = prop_oneof![
        6 => conditions().prop_map(Sequence::Is),
        2 => (conditions(), ranges()).prop_map(|(condition, range)| Sequence::Repeat(Sequence::Is(condition).into(), range)),
        1 => (conditions(), ranges()).prop_map(|(condition, range)| Sequence::Goto(condition, range)),
    ];
    leaves.prop_recursive(3, 8, 2, |inner| {
        let inner = || inner.clone().prop_map(Box::new);
        prop_oneof![
            6 => (proptest::option::weighted(0.7, inner()), ranges(), inner()).prop_map(|(a, range, b)| Sequence::Delay(a, range, b)),
            1 => (inner(), ranges()).prop_map(|(body, range)| Sequence::Repeat(body, range)),
            1 => (conditions(), inner()).prop_map(|(condition, inner)| Sequence::Throughout(condition, inner)),
            1 => (inner(), inner()).prop_map(|(a, b)| Sequence::And(a, b)),
            1 => (inner(), inner()).prop_map(|(a, b)| Sequence::Or(a, b)),
        ]
    })
}

fn properties() -> impl Strategy<Value = Property> {
    sequences().prop_map(Property::Sequence).prop_recursive(3, 6, 2, |inner| {
        let inner = || inner.clone().prop_map(Box::new);
        prop_oneof![
            5 => (sequences(), any::<bool>(), inner()).prop_map(|(a, is_delayed, b)| Property::Implies(a, is_delayed, b)),
            1 => inner().prop_map(Property::Not),
            1 => (inner(), inner()).prop_map(|(a, b)| Property::And(a, b)),
            1 => (inner(), inner()).prop_map(|(a, b)| Property::Or(a, b)),
            2 => (inner(), inner()).prop_map(|(a, b)| Property::Until(a, b)),
            1 => inner().prop_map(Property::Eventually),
        ]
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Holds,
    Fails,
    Disabled,
}

/// For the attempt that begins in each cycle, the cycle in which it is decided.
fn fates(property: &Property, disable: Option<usize>, trace: &Trace) -> Vec<Option<(usize, Fate)>> {
    let views = |end| [Tail::Top, Tail::Bottom].map(|tail| Word(&trace[..=end], tail).satisfying(property));
    let views = Vec::from_iter((0..trace.len()).map(views));
    let fate = |from: usize, cycle: usize| match views[cycle].map(|places| places >> from & 1 == 1) {
        _ if disable.is_some_and(|condition| holds(condition, trace, cycle)) => Some((cycle, Fate::Disabled)),
        [false, _] => Some((cycle, Fate::Fails)),
        [_, true] => Some((cycle, Fate::Holds)),
        _ => None,
    };
    (0..trace.len()).map(|from| (from..trace.len()).find_map(|cycle| fate(from, cycle))).collect()
}

/// For each attempt, how often its antecedent matches while it lasts, if the property's triggers are that plain.
fn triggers(property: &Property, trace: &Trace, fates: &[Option<(usize, Fate)>]) -> Option<Vec<usize>> {
    let Property::Implies(antecedent, ..) = property else { return None };
    let lasts_to = |fate: Option<(usize, Fate)>| {
        fate.map_or(trace.len(), |(cycle, fate)| cycle + usize::from(fate != Fate::Disabled))
    };
    let ends = Word(trace, Tail::None).ends(antecedent);
    let matches = |from: usize| members(ends[from]).filter(move |&end| end > from);
    Some(
        (0..trace.len())
            .map(|from| matches(from).filter(|&end| end <= lasts_to(fates[from])).count())
            .collect(),
    )
}

#[test]
fn the_engine_agrees_with_the_definitions() {
    // Long stretches make the engine sleep, and pass over cycles.
    let stretches = proptest::collection::vec((prop_oneof![4 => 1..3_u64, 1 => 1..30_u64], 0..8_u8), 1..16);
    let cases = (properties(), proptest::option::weighted(0.15, conditions()), stretches);
    let config = Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        max_global_rejects: u32::MAX,
        failure_persistence: None,
        ..Config::default()
    };
    let seen = [0; 4].map(Cell::new);
    let outcome =
        TestRunner::new(contextualize_config(config)).run(&cases, |(property, disable, stretches)| {
            let trace =
                Vec::from_iter(stretches.iter().flat_map(|&(cycles, wires)| (0..cycles).map(move |_| wires)));
            prop_assume!(trace.len() < 100);
            let stretches =
                Vec::from_iter(stretches.iter().map(|&(cycles, wires)| {
                    (cycles, [0, 1, 2].map(|wire| u64::from(wires >> wire & 1)).into())
                }));
            let text = disable
                .map_or(String::new(), |condition| format!("disable iff ({}) ", CONDITIONS[condition].0))
                + &property.to_string();
            let [assertion, cover] =
                match [Kind::Assert, Kind::Cover].map(|kind| play(kind, &text, &ABC, &stretches)) {
                    [Ok(assertion), Ok(cover)] => [assertion, cover],
                    [Err(error), _] | [_, Err(error)] => {
                        prop_assert!(
                            ["no cycles at all", "has an empty side"]
                                .iter()
                                .any(|why| error.cause().contains(why)),
                            "{error}"
                        );
                        return Err(TestCaseError::reject("it is not legal"));
                    }
                };
            if cover.failure.is_some() {
                seen[3].set(seen[3].get() + 1);
                return Err(TestCaseError::reject("it is beyond the limits"));
            }

            let (fates, at_the_end) =
                (fates(&property, disable, &trace), Word(&trace, Tail::None).satisfying(&property));
            let failed = fates
                .iter()
                .zip(0..)
                .filter_map(|(fate, from)| Some((fate.filter(|own| own.1 == Fate::Fails)?.0 as u64, from)))
                .min();
            let unmet = (0..trace.len()).find(|&from| fates[from].is_none() && at_the_end >> from & 1 == 0);
            let expected = failed.or(unmet.map(|from| (trace.len() as u64 - 1, from as u64)));
            prop_assert_eq!(
                assertion.failure.map(|(cycle, breach)| (cycle, breach.since.unwrap())),
                expected,
                "{}",
                text
            );
            prop_assert_eq!(
                cover.tally.pending as usize,
                fates.iter().filter(|fate| fate.is_none()).count(),
                "{}",
                text
            );
            let held =
                || (0..trace.len()).filter(|&from| fates[from].is_some_and(|(_, fate)| fate == Fate::Holds));
            if let Some(triggers) = triggers(&property, &trace, &fates) {
                prop_assert_eq!(cover.tally.triggered as usize, triggers.iter().sum::<usize>(), "{}", text);
                prop_assert_eq!(
                    cover.tally.hits as usize,
                    held().filter(|&from| triggers[from] > 0).count(),
                    "{}",
                    text
                );
            } else if !text.contains("|->") && !text.contains("|=>") {
                prop_assert_eq!(cover.tally.hits as usize, held().count(), "{}", text);
            }
            let kind = &seen[usize::from(expected.is_some()) + usize::from(failed.is_some())];
            kind.set(kind.get() + 1);
            Ok(())
        });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    let [passed, unmet, failed, too_large] = seen.map(Cell::into_inner);
    assert!(
        passed.min(unmet).min(failed) > 50 && too_large < passed / 100,
        "{passed} {unmet} {failed} {too_large}"
    );
}

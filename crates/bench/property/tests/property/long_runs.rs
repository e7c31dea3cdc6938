//! Bounds and runs that no reference could follow cycle by cycle.

use multiplus_property::Kind;

use crate::trace::{ABC, high, play};

const LONG: u64 = 1_000_000_000_000;

#[test]
fn a_long_wait_fails_in_its_exact_cycle_and_costs_nothing() {
    for (text, failure) in [
        ("$rose(a) |-> ##[1:4000000000] b", 4_000_000_005),
        ("a |-> ##[1:4000000000] b", 4_000_000_005),
        ("a |-> ##[3000:4000000000] b", 4_000_000_005),
        ("a[*1000000] |-> ##2000000 b", 3_000_004),
        ("a |-> not a[*70000]", 70_004),
        ("!$past(a, 65536)", 65_541),
        ("a |-> s_eventually b", LONG + 4),
    ] {
        let played = play(Kind::Assert, text, &ABC, &high(&[(5, ""), (LONG, "a")])).unwrap();
        assert!(
            played.failure.as_ref().is_some_and(|(cycle, _)| *cycle == failure) && played.samples < 40,
            "{text}: {played:?}"
        );
    }
}

#[test]
fn attempts_that_are_passed_over_are_counted() {
    for (text, counts) in [
        ("a |-> a", [LONG, 0, LONG]),
        ("a |=> a", [LONG, 1, LONG - 1]),
        ("a |-> ##5000 a", [LONG, 5000, LONG - 5000]),
        ("a[*7] |-> ##[10:20] a", [LONG - 6, 16, LONG - 16]),
        ("a |-> a[->3]", [LONG, 2, LONG - 2]),
        ("a |-> a until b", [LONG, LONG, 0]),
        ("a ##[1:$] b", [0, LONG, 0]),
        ("disable iff (a) a", [0, 0, 0]),
    ] {
        let played = play(Kind::Cover, text, &ABC, &high(&[(LONG, "a")])).unwrap();
        let tally = &played.tally;
        assert!(
            [tally.triggered, tally.pending, tally.hits] == counts && played.samples < 60,
            "{text}: {played:?}"
        );
    }
}

#[test]
fn a_verdict_outlasts_the_renewal_of_the_automaton() {
    // Each pattern of `b` in the last 20 cycles is a state, which is far more than the tables keep.
    let wires = |cycle| multiplus_rtl::mix(cycle) & 1;
    let mut trace =
        Vec::from_iter((0..20_000).map(|cycle| (1, vec![u64::from(cycle == 0), wires(cycle), 0])));
    trace.push((1, vec![0, 0, 1]));
    for delay in 18..22 {
        let played = play(Kind::Cover, &format!("a ##[1:$] b ##{delay} c"), &ABC, &trace).unwrap();
        assert_eq!(played.tally.hits, wires(20_000 - delay), "{delay}");
    }
}

#[test]
fn an_attempt_that_outgrows_the_limits_has_no_verdict() {
    let played = play(Kind::Assert, "$rose(a) |-> ##[1:$] a ##5000 b", &ABC, &high(&[(9000, "a")])).unwrap();
    let (cycle, breach) = played.failure.unwrap();
    assert_eq!((cycle, breach.since), (1026, None), "{}", breach.detail);
}

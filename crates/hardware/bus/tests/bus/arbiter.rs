//! Round robin.

use multiplus_bus::{Arbiter, ArbiterInputs};
use multiplus_rigs::{Signals, check, steps};
use multiplus_rtl::Block;
use proptest::prelude::*;

#[test]
fn the_grant_goes_to_the_first_requester_after_the_last_granted() {
    check(steps(any::<[u16; 3]>().prop_map(|[a, b, c]| a & b & c), 3000), |steps| {
        let (mut arbiter, mut granted, mut first) = (Arbiter::default(), None, 0);
        for requests in steps {
            let asks = |module: &usize| requests >> module & 1 == 1;
            if granted.filter(asks).is_none() {
                granted = (first..16).chain(0..first).find(asks);
                first = granted.map_or(first, |module| (module + 1) % 16);
            }
            arbiter = arbiter.next(requests);
            assert_eq!(arbiter.grant(), granted.map_or(0, |module| 1 << module));
        }
    });
}

#[test]
fn sixteen_eager_masters_are_each_granted_once_in_a_round() {
    let mut arbiter = Arbiter::default();
    for turn in 0..32 {
        arbiter = arbiter.next(!arbiter.grant());
        assert_eq!(arbiter.grant(), 1 << (turn % 16));
    }
}

#[test]
fn the_probe_shows_requests_grant_and_first() {
    let signals =
        Signals::of(|probe| Arbiter::default().next(0b1100).probe(&ArbiterInputs { request: 0b1100 }, probe));
    assert_eq!(signals.declared(), "request:16 grant:16 first:4");
    assert_eq!(signals.show("request grant first"), "1100 100 3");
}

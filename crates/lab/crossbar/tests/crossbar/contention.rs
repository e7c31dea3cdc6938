//! Many messages at once.

use multiplus_crossbar::{Config, Crossbar, Member};
use multiplus_rigs::{Watcher, check, check_many, steps};
use multiplus_rtl::Design;
use proptest::array::{uniform2, uniform3};
use proptest::prelude::*;
use proptest::sample::select;

use crate::rig::{Row, config, deliver, watch};

/// The most messages that cross in one cycle.
fn most_at_once(config: Config, rows: &[Row]) -> usize {
    let mut most = 0;
    watch(config, rows, |crossbar| most = most.max(crossbar.arrivals().len()));
    most
}

#[test]
fn a_member_has_three_paths_for_both_directions() {
    let long =
        |pairs: &[(usize, usize)]| pairs.iter().map(|&(from, to)| (0, from, to, 140)).collect::<Vec<_>>();
    assert_eq!(most_at_once(config(8, 8), &long(&[(0, 1), (0, 2), (0, 3), (0, 4)])), 3);
    assert_eq!(most_at_once(config(8, 8), &long(&[(1, 0), (2, 0), (3, 0), (4, 0)])), 3);
    assert_eq!(most_at_once(config(8, 8), &long(&[(0, 1), (0, 2), (3, 0), (4, 0)])), 3);
    assert_eq!(most_at_once(config(8, 4), &long(&[(0, 4), (1, 5), (6, 2), (7, 3)])), 3);
}

/// The paper's count of independent paths: 3n among 2n nodes.
#[test]
fn eight_nodes_can_have_twelve_circuits() {
    let rows: Vec<Row> = (0..12).map(|n| (0, n % 4, 4 + (n + n / 4) % 4, 140)).collect();
    assert_eq!(most_at_once(config(8, 8), &rows), 12);
}

#[test]
fn the_bus_takes_requests_in_turn_and_back_to_back() {
    let rows: Vec<Row> = (0..8).map(|n| (0, n % 4, 4 + n % 4, 4)).collect();
    let firsts: Vec<u64> = deliver(config(8, 8).with_request_cycles(5), &rows).iter().map(|t| t.0).collect();
    assert_eq!(firsts, [9, 14, 19, 24, 29, 34, 39, 44]);
}

#[test]
fn a_short_message_does_not_overtake_a_long_one_to_the_same_node() {
    let times = deliver(config(4, 4), &[(0, 0, 1, 140), (0, 0, 1, 4)]);
    assert!(times[1].0 > times[0].1, "{times:?}");
}

/// Nodes 0 and 1 each have more callers than paths, and their circuits end in different cycles. So
/// without its claim, the request from 0 to 1 would never find both ends free.
#[test]
fn a_request_between_two_busy_nodes_is_not_starved() {
    let callers = (0..40).flat_map(|_| (2..14).map(|from| (0, from, from % 2, 68)));
    let rows: Vec<Row> = callers.chain([(200, 0, 1, 4)]).collect();
    let times = deliver(config(16, 16), &rows);
    let (end, served) = (times.iter().map(|times| times.1).max().unwrap(), times[rows.len() - 1].1);
    assert!(end > 5000 && served < 200 + 3 * 72, "served in cycle {served} of {end}");
}

/// Half of the ends are among three favourite nodes.
fn crowds(nodes: usize, count: usize) -> impl Strategy<Value = Vec<Row>> {
    let row = (uniform2((proptest::option::of(0..3_usize), 0..nodes)), select(&[4, 5, 12, 36]));
    (steps(row, count), uniform3(0..nodes)).prop_map(|(rows, favourites)| {
        let node =
            |(favourite, any): (Option<usize>, usize)| favourite.map_or(any, |which| favourites[which]);
        (0..).zip(rows).map(|(at, ([from, to], packets))| (at / 4, node(from), node(to), packets)).collect()
    })
}

#[test]
fn crowded_systems_of_every_shape_deliver_everything() {
    for (nodes, radix) in [(2, 2), (4, 2), (8, 2), (8, 8), (16, 4), (32, 4), (64, 4), (128, 64)] {
        for (cycles, cases) in [(1, 2), (2, 1), (4, 1)] {
            let config = config(nodes, radix).with_request_cycles(cycles);
            check_many(cases, crowds(nodes, 150), |rows| deliver(config, &rows));
        }
    }
}

#[test]
fn sleeping_changes_no_signal_and_hides_no_change() {
    for (nodes, radix, cycles) in [(8, 2, 1), (16, 4, 4)] {
        check(crowds(nodes, 60), |rows| {
            let [asleep, awake] = [false, true].map(|all_awake| {
                let (mut watcher, mut trace) = (Watcher::default(), Vec::new());
                watch(config(nodes, radix).with_request_cycles(cycles), &rows, |crossbar| {
                    watcher.sample(crossbar);
                    trace.push(watcher.values.clone());
                    if all_awake {
                        crossbar.wake_all();
                    }
                });
                trace
            });
            assert!(asleep == awake);
        });
    }
}

#[test]
fn every_crossbar_whose_crosspoints_change_is_listed() {
    check(crowds(16, 30), |rows| {
        let mut last: [Vec<_>; 4] = Default::default();
        watch(config(16, 4), &rows, |crossbar| {
            for (index, last) in last.iter_mut().enumerate() {
                let (member, mut closed) = (Member { level: 1, index }, Vec::new());
                crossbar.visit_crosspoints(member, |input, output| closed.push((input, output)));
                assert!(closed == *last || crossbar.changed().any(|changed| changed == member));
                *last = closed;
            }
        });
    });
}

#[test]
fn an_idle_system_that_is_woken_has_every_node_bus_and_manager_awake_for_one_cycle() {
    let (mut crossbar, mut active) = (Crossbar::new(config(8, 4)), 0);
    crossbar.tick();
    assert!(crossbar.is_asleep());
    crossbar.wake_all();
    crossbar.visit_active(&mut |_| active += 1);
    assert_eq!((crossbar.is_asleep(), active), (false, 8 + 2 * 3));
    crossbar.tick();
    assert!(crossbar.is_asleep());
}

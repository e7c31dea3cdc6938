//! The crosspoints and channels of a circuit, and who is served first.

use std::panic::catch_unwind;

use multiplus_crossbar::{Channel, Crossbar, Member, Message};
use multiplus_rtl::Design;

use crate::rig::{Row, config, crosspoints, deliver, watch};
use multiplus_rigs::Signals;

#[test]
fn a_circuit_is_closed_from_the_top_down_on_the_lowest_free_paths_and_opened_at_once() {
    let mut steps: Vec<Vec<String>> = Vec::new();
    // The first message takes path 0 of nodes 6 and 7.
    watch(config(8, 4), &[(0, 7, 6, 140), (20, 1, 6, 4)], |crossbar| {
        steps.push(crosspoints(crossbar).iter().map(|(from, to)| format!("{from} > {to}")).collect());
    });
    steps.dedup();
    let first = "path 0 of node_7 > path 0 of node_6";
    let up = "path 0 of node_1 > path 0 of level_1.crossbar_0";
    let across = "path 0 of level_1.crossbar_0 > path 0 of level_1.crossbar_1";
    let down = "path 0 of level_1.crossbar_1 > path 1 of node_6";
    assert_eq!(steps, [&[][..], &[first], &[first, across], &[up, first, down, across], &[first], &[]]);
}

#[test]
fn a_message_to_its_own_node_takes_one_channel() {
    let mut closed = Vec::new();
    watch(config(4, 4), &[(0, 2, 2, 4)], |crossbar| closed.extend(crosspoints(crossbar)));
    let channel = Channel { member: Member::node(2), path: 0 };
    assert!(!closed.is_empty() && closed.iter().all(|&crosspoint| crosspoint == (channel, channel)));
}

#[test]
fn a_source_holds_its_first_packet_until_the_far_end_has_a_channel() {
    let rows = [(0, 5, 4, 36), (0, 6, 4, 36), (0, 7, 4, 36), (10, 1, 4, 4)];
    let mut offers = Vec::new();
    let times = watch(config(8, 4), &rows, |crossbar| {
        let offer = crossbar.offers().iter().find(|offer| offer.channel.member.index == 1);
        offers.push(offer.map(|offer| (offer.packet.data(), offer.ready)));
    });
    // It is told its path as if alone. Its last crosspoint is chosen in the cycle after a release.
    let (told, injected) = (10 + 1 + 2 * (4 + 3), times[0].1 as usize + 3);
    assert_eq!(times[3].0 as usize, injected);
    assert!(offers[..told].iter().all(Option::is_none));
    assert!(offers[told..injected].iter().all(|&offer| offer == Some((1, false))));
    assert_eq!(
        offers[injected..][..5],
        [Some((1, true)), Some((0, true)), Some((0, true)), Some((3, true)), None]
    );
}

#[test]
fn a_request_passes_an_older_one_that_is_blocked_but_leaves_it_a_channel() {
    // Node 0 is full, so the request from 1 waits, with a claim on one of its own three channels.
    let blockers = [(0, 5, 0, 140), (0, 6, 0, 140), (0, 7, 0, 140), (20, 1, 0, 4)];
    let callers = [(30, 2, 1, 36), (30, 3, 1, 36), (30, 4, 1, 36)];
    let times = deliver(config(8, 8), &[&blockers[..], &callers].concat());
    let firsts: Vec<u64> = times[3..].iter().map(|times| times.0).collect();
    assert_eq!(firsts, [times[0].1 + 4, 38, 42, times[4].1 + 4]);
}

#[test]
fn a_bus_of_64_members_goes_round_from_the_one_after_its_last_owner() {
    for (last, order) in [(40, [41, 63, 0, 39, 40]), (63, [0, 1, 40, 62, 63]), (0, [1, 2, 62, 63, 0])] {
        let rivals = order.map(|from| (20, from, from, 4));
        let rows: Vec<Row> = [(0, last, last, 4)].into_iter().chain(rivals).collect();
        let firsts: Vec<u64> = deliver(config(64, 64), &rows)[1..].iter().map(|times| times.0).collect();
        assert_eq!(firsts, [28, 32, 36, 40, 44], "after member {last}");
    }
}

#[test]
fn a_node_that_is_busy_or_absent_cannot_be_given_a_message() {
    let is_taken = |earlier: Option<usize>, to: u16| {
        let start = || {
            let mut crossbar = Crossbar::new(config(4, 4));
            if let Some(cycles) = earlier {
                crossbar.start(1, Message::default());
                (0..cycles).for_each(|_| crossbar.tick());
            }
            crossbar.start(1, Message { to, ..Message::default() });
        };
        catch_unwind(start).is_ok()
    };
    assert_eq!([3, 4].map(|to| is_taken(None, to)), [true, false]);
    assert_eq!([0, 1, 7, 8].map(|cycles| is_taken(Some(cycles), 3)), [false, false, false, true]);
}

#[test]
fn each_crossbar_has_a_bus_a_manager_and_channels_upwards_unless_it_is_the_top() {
    let crossbar = Crossbar::new(config(4, 2));
    let nodes = (0..4).map(|node| format!("node_{node}"));
    let parts = ["level_1.crossbar_0", "level_1.crossbar_1", "level_2.crossbar_0"]
        .map(|name| ["bus", "manager", "up"].map(|part| format!("{name}.{part}")));
    let paths: Vec<_> = (0..crossbar.blocks()).map(|block| crossbar.path(block)).collect();
    assert_eq!(paths, nodes.chain(parts.into_iter().flatten()).collect::<Vec<_>>());

    let declared = |path| Signals::at(&crossbar, path).declared();
    let channels =
        [0, 1, 2].map(|path| format!("path_{path}.valid:1 path_{path}.data:9 path_{path}.release:1"));
    assert_eq!(
        [declared("level_1.crossbar_1.up"), declared("level_2.crossbar_0.up")],
        [&channels.join(" "), ""]
    );
    assert!(declared("level_1.crossbar_1.manager").contains(" up.busy:3 "));
    assert!(!declared("level_2.crossbar_0.manager").contains(" up."));
}

#[test]
fn packets_widen_to_name_every_node() {
    assert_eq!([2, 256, 512, 32_768].map(|nodes| config(nodes, 64).packet_width()), [8, 8, 9, 15]);
}

#[test]
fn the_signals_follow_a_request_up_and_its_packets_across() {
    let mut columns: [Vec<String>; 6] = Default::default();
    watch(config(8, 4), &[(0, 6, 1, 4)], |crossbar| {
        let cells = [
            ("node_6", "to packets path_0.to path_0.index"),
            ("level_1.crossbar_1.bus", "owner first request request_from request_to"),
            (
                "level_1.crossbar_1.manager",
                "passing ask_from ask_to oldest_from command_in_member command_out_member",
            ),
            ("level_2.crossbar_0.bus", "asking owner request_from request_to"),
            ("level_1.crossbar_1.up", "path_0.valid path_0.data path_0.release"),
            ("level_1.crossbar_0.manager", "up.busy up.path_0.closed up.path_0.to_member"),
        ];
        for (column, (block, names)) in columns.iter_mut().zip(cells) {
            column.push(Signals::at(crossbar, block).show(names));
        }
    });
    let changes = columns.map(|mut column| {
        column.dedup();
        column.join(", ")
    });
    let due = [
        "0 4 0 0, 1 4 0 0, 1 4 1 0, 1 4 1 1, 1 4 1 2, 1 4 1 3, 1 4 0 0",
        "0 0 0 0 0, 2 3 1 6 1, 2 3 0 0 0",
        "0 0 0 0 0 0, 1 6 1 0 0 0, 0 0 0 0 0 0, 0 0 0 6 0 0, 0 0 0 0 2 64, 0 0 0 0 0 0",
        "0 0 0 0, 10 0 0 0, 10 1 6 1, 0 1 0 0",
        "0 0x0 0, 1 0x106 0, 1 0x100 0, 0 0x0 1, 0 0x0 0",
        "0 0 0, 1 1 1, 0 0 0",
    ];
    assert_eq!(changes, due);
}

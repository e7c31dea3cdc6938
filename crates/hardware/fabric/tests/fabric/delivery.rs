//! When messages arrive.

use std::panic::catch_unwind;

use multiplus_rigs::{check, steps};
use multiplus_route::Partition;

use crate::fabric;
use crate::traffic::{Message, deliver, rounds};

/// Messages that never meet, one after another from ports all over the fabric.
pub fn check_alone(ports: usize, depth: usize, lengths: &[usize]) {
    check(steps((0..ports, 0..ports), lengths.len()), |ends| {
        let (stages, mut at) = (u64::from(ports.ilog2()), 0);
        let message = |((from, to), &packets)| {
            let start = at;
            at += packets as u64 + 2 * stages;
            Message { at: start, from, to, packets }
        };
        let messages: Vec<_> = ends.into_iter().zip(lengths).map(message).collect();
        let expected =
            messages.iter().map(|sent| (sent.at + 1, sent.at + 2 * stages + sent.packets as u64 - 1));
        assert_eq!(
            deliver(&mut fabric(ports, depth), &messages),
            expected.collect::<Vec<_>>(),
            "{ports} ports"
        );
    });
}

#[test]
fn a_message_alone_takes_two_cycles_a_stage_and_one_a_packet() {
    for ports in [2, 8, 128, 256, 512, 2048] {
        check_alone(ports, 2, &[4, 13]);
    }
}

#[test]
fn at_depth_1_a_link_carries_a_packet_in_every_other_cycle() {
    let message = Message { at: 0, from: 1, to: 0, packets: 12 };
    assert_eq!(deliver(&mut fabric(2, 1), &[message]), [(1, 2 + 2 * 11)]);
}

#[test]
fn rivals_for_one_output_take_turns() {
    let messages =
        [(0, 12), (1, 4), (0, 4), (1, 5)].map(|(from, packets)| Message { at: 0, from, to: 1, packets });
    assert_eq!(deliver(&mut fabric(2, 16), &messages), [(1, 13), (14, 18), (19, 23), (24, 29)]);
}

/// Whether one partition's messages keep their times when the others send too: within their
/// own partitions, or anywhere.
pub fn keeps_its_timing(ports: usize, fixed: usize, others_stay_home: bool) -> bool {
    let others = rounds(ports, if others_stay_home { fixed } else { 0 }, 2);
    check((0..ports, rounds(ports, fixed, 2), others), |(member, mut own, mut others)| {
        let partition = Partition::around(member, fixed);
        own.retain(|message| partition.contains(message.from));
        others.retain(|message| !partition.contains(message.from));
        let together = deliver(&mut fabric(ports, 2), &[&own[..], &others].concat());
        let is_kept = deliver(&mut fabric(ports, 2), &own) == together[..own.len()];
        assert!(is_kept || !others_stay_home, "fixed bits {fixed:#b}");
        is_kept
    })
}

#[test]
fn only_traffic_that_leaves_its_partition_disturbs_another() {
    assert!(keeps_its_timing(16, 0b0100, true));
    assert!(!keeps_its_timing(16, 0b0100, false));
}

#[test]
fn depths_beyond_the_caps_are_refused() {
    for (ports, depth, allowed) in
        [(2, 0, false), (2, 4096, true), (2, 4097, false), (2048, 2048, true), (2048, 2049, false)]
    {
        assert_eq!(catch_unwind(|| fabric(ports, depth)).is_ok(), allowed, "{ports} ports, depth {depth}");
    }
}

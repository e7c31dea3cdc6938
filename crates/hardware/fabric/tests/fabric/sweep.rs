//! The same checks at every size, and on every kind of partition.

use multiplus_fabric::Vectors;
use multiplus_message::LENGTHS;
use multiplus_rigs::check;

use crate::delivery::{check_alone, keeps_its_timing};
use crate::equivalence::{check_against_plain, check_against_twin};
use crate::fabric;
use crate::traffic::{deliver, rounds};

#[test]
fn the_fabric_equals_a_plain_network_from_2_to_2048_ports() {
    for (stages, depth) in (1..=11).zip([1, 2, 3, 16, 5].into_iter().cycle()) {
        let (ports, cycles) = (1 << stages, if stages < 8 { 400 } else { 128 >> (stages / 11) });
        check_against_plain(ports, depth, ports, cycles);
        check_against_plain(ports, depth, 2, cycles);
    }
}

#[test]
fn sleeping_equals_everything_awake_and_every_change_is_visited() {
    for (ports, busy_ports, cycles) in
        [(8, 8, 1000), (128, 2, 200), (256, 2, 256), (512, 4, 128), (1024, 2, 70)]
    {
        check_against_twin(ports, busy_ports, cycles, Vectors::Widest);
    }
}

#[test]
fn narrower_vectors_equal_the_widest() {
    for (ports, cycles) in [(128, 100), (512, 40), (2048, 32)] {
        for vectors in [Vectors::Bits256, Vectors::Portable] {
            check_against_twin(ports, ports / 8, cycles, vectors);
        }
    }
}

#[test]
fn the_latency_of_a_message_alone_holds_at_every_length_and_up_to_32768_ports() {
    check_alone(128, 16, &LENGTHS.map(usize::from));
    (1..=15).for_each(|stages| check_alone(1 << stages, 2, &[4, 12, 5, 20]));
}

#[test]
fn under_full_load_each_message_arrives_once_unchanged_and_in_order() {
    for (ports, depth, each) in [(4, 1, 20), (128, 3, 10), (1024, 16, 4), (32768, 4, 1)] {
        check(rounds(ports, 0, each), |messages| {
            let times = deliver(&mut fabric(ports, depth), &messages);
            assert!(messages.iter().zip(times).all(|(message, (injected, _))| injected > message.at));
        });
    }
}

#[test]
fn each_kind_of_partition_has_the_same_timing_with_and_without_its_neighbours() {
    for fixed in 1..128 {
        assert!(keeps_its_timing(128, fixed, true), "fixed bits {fixed:#b}");
    }
}

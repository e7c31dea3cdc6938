//! The same checks over many configurations.

use std::collections::BTreeSet;

use multiplus_bus::Status;
use multiplus_interface::WhenFull;
use multiplus_machine::{MasterId, Side};
use multiplus_rigs::{check, check_many, choices};
use multiplus_route::Link;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::accesses::check_remote_latencies;
use crate::faults::check_flip;
use crate::rig::*;
use crate::sleeping::{check_against_awake, small};

#[test]
fn sleeping_and_skipping_equal_everything_awake_on_every_signal() {
    let shape = (select(&[1, 3, 16]), select(&[1, 2, 8]), select(&[1, 2, 3]), select(&[1, 32]));
    let queue = (select(&[None, Some(1)]), select(&[WhenFull::Drop, WhenFull::Stall]));
    let cases = vec((choices(), shape, any::<Option<u64>>(), queue), 4);
    let runs = check_many(2, cases, |cases| {
        let run = |(clusters, (choices, shape, jitter, queue))| {
            let mut config = small(clusters);
            (
                config.fifo_depth,
                config.nodes_per_cluster,
                config.timing.sync_stages,
                config.timing.retry_wait,
            ) = shape;
            (config.jitter, (config.receive_slots, config.when_full)) = (jitter, queue);
            check_against_awake(&config, choices, 3000)
        };
        [1, 2, 3, 5].into_iter().zip(cases).map(run).collect::<Vec<_>>()
    });
    let (statuses, skipped): (Vec<_>, Vec<_>) = runs.into_iter().flatten().unzip();
    let (statuses, skipped) =
        (BTreeSet::from_iter(statuses.into_iter().flatten()), skipped.iter().sum::<u64>());
    assert_eq!(statuses, [Status::Ok, Status::BusError, Status::ParityError, Status::Timeout].into());
    assert!(skipped > 2000, "only {skipped} cycles were skipped");
}

#[test]
fn sleeping_equals_everything_awake_under_each_proposal() {
    let mut statuses = BTreeSet::new();
    for options in [(0, 1, 1, 1), (2, 2, 1, 1), (1, 4, 1, 3), (2, 1, 3, 1), (0, 4, 5, 2)] {
        let mut config = small(3);
        (config.timing.sync_stages, config.clock_ratio, config.dma_blocks, config.reply_buffers) = options;
        statuses.extend(check(choices(), |choices| check_against_awake(&config, choices, 2000)).0);
    }
    assert_eq!(statuses, [Status::Ok, Status::BusError, Status::ParityError, Status::Timeout].into());
}

#[test]
fn remote_latencies_hold_up_to_128_clusters() {
    for (clusters, stages) in [(3, 2), (8, 3), (9, 4), (31, 5), (64, 6), (65, 7), (128, 7)] {
        check_remote_latencies(clusters, stages);
    }
}

#[test]
fn every_cluster_of_the_full_machine_reaches_every_other() {
    let mut machine = machine(128, |_| {});
    for distance in 1..128 {
        // Each cluster writes its number afar, and the next reads it back over the other network.
        for (side, shift) in [(Side::Data, 0), (Side::Instruction, 1)] {
            let master = |writer: usize| MasterId::new((writer + shift) % 128, distance % 10);
            for writer in 0..128 {
                let word = [write, read][shift](8 * ((writer + distance) % 128), distance as u32, 1);
                machine.start(master(writer), side, word, &[[writer as u8, 0xff][shift]]);
            }
            let mut succeeded = 0;
            for _ in 0..250 {
                succeeded += machine.finished().filter(|(_, response)| response.status == Status::Ok).count();
                machine.tick();
            }
            assert_eq!(succeeded, 128);
            assert!((0..128).all(|writer| machine.burst(master(writer))[0] == writer as u8));
        }
    }
}

#[test]
fn with_every_master_on_one_address_no_default_timer_fires_and_each_write_commits_once() {
    let mut machine = machine(12, |config| (config.fifo_depth, config.jitter) = (1, Some(1)));
    for master in machine.config().masters().collect::<Vec<_>>() {
        machine.start(master, Side::Data, write(0, 0, 128), &[master.index() as u8; 128]);
    }
    let (mut statuses, mut writers) = (Vec::new(), Vec::new());
    while statuses.len() < 120 && machine.now() < 100_000 {
        machine.tick();
        statuses.extend(machine.finished().map(|(_, response)| response.status));
        writers.extend(
            machine.commits().filter(|(.., commit)| commit.beat == 15).map(|(.., commit)| commit.data as u8),
        );
    }
    writers.sort();
    assert_eq!((statuses, writers), (vec![Status::Ok; 120], (0..120).collect()));
}

#[test]
fn one_flipped_bit_on_any_link_of_the_path_is_never_silent() {
    // The lines from cluster 1 to cluster 2, and back.
    for (is_read, lines, packets) in [(false, [1, 0, 2], 14), (true, [2, 3, 1], 6)] {
        for (level, line) in lines.into_iter().enumerate() {
            (0..9 * packets)
                .for_each(|flip| check_flip(is_read, Link { level, line }, flip / 9, flip as u32 % 9));
        }
    }
}

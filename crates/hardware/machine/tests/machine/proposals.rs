//! The paper's proposals, and the other strategies, in whole machines.

use std::panic::catch_unwind;

use multiplus_bus::Status;
use multiplus_fabric::Switching;
use multiplus_machine::{BusId, Config, MasterId, Side};
use multiplus_message::Address;
use multiplus_rigs::{check, choices};
use multiplus_rtl::{Design, NEVER};

use crate::rig::*;
use crate::sleeping::{check_against_awake, small};

#[test]
fn on_a_synchronous_bus_own_cluster_takes_8_cycles_and_1_for_each_further_beat() {
    for (word, latency) in
        [(read(3, 0, 1), 8), (write(3, 0, 8), 8), (read(3, 0, 16), 9), (write(3, 0, 128), 23)]
    {
        let mut machine = machine(1, |config| config.timing.sync_stages = 0);
        let outcome = access(&mut machine, MasterId::io(0, 1), Side::Instruction, word);
        assert_eq!((outcome.status, outcome.latency), (Status::Ok, latency));
    }
}

#[test]
fn on_a_synchronous_bus_a_remote_write_of_the_full_machine_takes_72_cycles_and_a_read_82() {
    let mut machine = machine(128, |config| config.timing.sync_stages = 0);
    let written = access(&mut machine, MasterId::node(0), Side::Data, write(1023, 0, 8));
    let fetched = access(&mut machine, MasterId::node(1), Side::Instruction, read(1023, 0, 8));
    assert_eq!((written.latency, fetched.latency, fetched.bytes), (72, 82, data(8)));
}

#[test]
fn a_bus_cycle_has_as_many_network_cycles_as_the_ratio() {
    for ratio in [1, 2, 4] {
        let mut machine = machine(2, |config| config.clock_ratio = ratio);
        for now in 0..2 {
            for phase in 0..ratio {
                assert_eq!((machine.now(), machine.clock_phase()), (now, (phase, ratio)));
                assert_eq!(machine.tick_networks(), phase + 1 < ratio);
            }
            machine.tick();
        }
        machine.tick_networks();
        let phase = machine.clock_phase();
        for limit in [2, NEVER] {
            machine.skip_idle(limit);
            assert_eq!((machine.now(), machine.clock_phase()), (2, phase), "there is nothing to skip to");
        }
        machine.skip_idle(9);
        assert_eq!((machine.now(), machine.clock_phase()), (9, (0, ratio)));
    }
}

#[test]
fn a_faster_network_shortens_only_the_part_of_an_access_that_is_on_the_links() {
    for (ratio, bytes) in [2, 4].into_iter().flat_map(|ratio| [1, 2, 4, 128].map(|bytes| (ratio, bytes))) {
        let [slow, fast] = [1, ratio].map(|ratio| {
            let mut machine = machine(2, |config| config.clock_ratio = ratio);
            let written = access(&mut machine, MasterId::node(0), Side::Data, write(8, 0, bytes));
            let fetched = access(&mut machine, MasterId::node(0), Side::Data, read(8, 0, bytes));
            assert_eq!((written.status, fetched.bytes), (Status::Ok, data(bytes)));
            written.latency
        });
        // A message takes one network cycle to begin, two for the stage and one for each packet. The
        // far end acts on it at the end of the bus cycle that holds the next.
        let on_links = |ratio: u64| (3 + 12 + bytes as u64) / ratio + (3 + 4) / ratio;
        assert_eq!(slow - fast, on_links(1) - on_links(ratio.into()), "{bytes} bytes at ratio {ratio}");
    }
}

#[test]
fn dma_with_more_blocks_in_flight_moves_the_same_bytes_sooner() {
    let ends = [1, 2, 5].map(|blocks| {
        let (mut machine, master) = (machine(2, |config| config.dma_blocks = blocks), MasterId::node(8));
        access(&mut machine, master, Side::Data, write(8, 0, 32));
        assert_eq!(dma(&mut machine, master, Address::new(8, 1), Address::new(3, 1), 31), Status::Ok);
        let (end, slots) =
            (machine.now(), machine.interface(BusId { cluster: 1, side: Side::Instruction }).slots());
        let used = slots.iter().filter(|slot| **slot != Default::default()).count();
        assert_eq!((machine.dma(1).channels().len(), used), (blocks.into(), blocks.into()));
        assert_eq!(
            access(&mut machine, master, Side::Data, read(3, 0, 32)).bytes,
            [&[0], &data(32)[1..]].concat()
        );
        end
    });
    assert!(ends[0] > ends[1] && ends[1] > ends[2], "{ends:?}");
}

#[test]
fn a_machine_with_the_proposals_that_sleeps_equals_one_that_is_awake() {
    for options in [(0, 4, 5, 2), (1, 2, 2, 1)] {
        let mut config = small(2);
        (config.timing.sync_stages, config.clock_ratio, config.dma_blocks, config.reply_buffers) = options;
        let (statuses, skipped) = check(choices(), |choices| check_against_awake(&config, choices, 1000));
        assert!(statuses.len() > 1 && skipped > 0, "{statuses:?}, {skipped} skipped");
    }
}

#[test]
fn both_networks_use_the_strategy_and_the_time_out_allows_for_each_link_in_turn() {
    let mut machine =
        machine(5, |config| (config.switching, config.fifo_depth) = (Switching::StoreAndForward, 140));
    assert_eq!(machine.config().interface().timeout, 4 * Config::new(5).interface().timeout);
    assert_eq!(Config::new(5).interface().timeout, multiplus_interface::Config::new(5).timeout);
    // Each of three stages holds a message for its length less one cycle longer than wormhole does.
    for side in Side::BOTH {
        let outcome = access(&mut machine, MasterId::node(0), side, write(39, 0, 8));
        assert_eq!((outcome.status, outcome.latency), (Status::Ok, 94 + 4 * 3 + 3 * (19 + 3)));
    }
}

#[test]
fn proposals_out_of_range_are_refused() {
    let changes: [fn(&mut Config); 6] = [
        |config| config.clock_ratio = 3,
        |config| config.dma_blocks = 0,
        |config| config.dma_blocks = 6,
        |config| config.reply_buffers = 0,
        |config| config.reply_buffers = 17,
        |config| (config.timing.sync_stages, config.jitter) = (0, Some(1)),
    ];
    assert_eq!(changes.map(|change| catch_unwind(|| machine(1, change)).is_err()), [true; 6]);
}

#[test]
fn the_watchdog_must_outlast_the_slowest_handshake() {
    for (stages, least) in [(0, 3), (1, 5), (4, 11)] {
        let is_allowed = |watchdog| {
            let change = |config: &mut Config| {
                (config.timing.sync_stages, config.timing.watchdog) = (stages, watchdog)
            };
            catch_unwind(|| machine(1, change)).is_ok()
        };
        assert_eq!([least - 1, least].map(is_allowed), [false, true], "{stages} stages");
    }
}

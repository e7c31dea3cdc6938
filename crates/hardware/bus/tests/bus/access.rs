//! Whole accesses, through the synchronisers.

use multiplus_bus::*;
use multiplus_message::{Address, Word};
use multiplus_rigs::{Signals, check};
use multiplus_rtl::Jitter;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::rig::{Rig, read, timing, write};

const ALL_LATE: Option<u128> = Some(u128::MAX);

fn done(status: Status, retries: u32) -> Response {
    Response { done: true, status, retries }
}

#[test]
fn a_read_has_the_waveform_that_the_manual_draws() {
    let drawn = [
        ("request", "_##############################____"),
        ("grant", "____##############################_"),
        ("address_strobe", "_______######______________________"),
        ("data_strobe", "___________________######__________"),
        ("ack", "__________######______######_______"),
        ("selected", "__________##################_______"),
        ("master_drive", "_______######______________________"),
        ("slave_drive", "______________________######_______"),
    ];
    let mut rig = Rig::new(1, Timing::default());
    rig.clients[0].access = Some(read(1, 8));
    for cycle in 0..35 {
        let signals = Signals::of(|probe| rig.bus.probe(probe));
        for (line, levels) in drawn {
            assert_eq!(signals.get(line) != 0, levels.as_bytes()[cycle] == b'#', "{line} in cycle {cycle}");
        }
        let ad =
            [(7..13, read(1, 8).0), (22..28, 42)].into_iter().find(|(cycles, _)| cycles.contains(&cycle));
        assert_eq!(signals.get("ad"), ad.map_or(0, |(_, ad)| ad));
        rig.tick(None, |_| Answer::data(42));
    }
}

#[test]
fn each_step_of_a_handshake_takes_the_stages_plus_one_and_one_more_if_late() {
    for stages in 1..=8 {
        for (late, step) in [(None, stages as u64 + 1), (ALL_LATE, stages as u64 + 2)] {
            for (word, beats) in [(read(0, 1), 1), (write(1, 8), 1), (write(0, 16), 2), (read(1, 128), 16)] {
                let mut rig = Rig::new(1, timing(stages, 32, 256));
                assert_eq!(rig.run(word, late, |_| Answer::data(0)), done(Status::Ok, 0));
                assert_eq!(rig.now, 1 + (2 + 4 + 4 * beats) * step);
            }
        }
    }
}

#[test]
fn data_of_every_size_cross_in_both_directions_under_jitter() {
    let delayed = check([0, 1, 2, 3, 4, 5, 6, 7].map(|log| vec(any::<u8>(), 1 << log)), |bursts| {
        let mut rig = Rig::new(1, Timing::default());
        rig.bus.set_jitter(Jitter::new(1, 0));
        for data in bursts {
            let (bytes, address) = (data.len(), Address::new(1, 0x80 - data.len() as u32));
            let word = Word::write(address, bytes);
            let mut transfers = Vec::new();
            rig.clients[0].burst[..bytes].copy_from_slice(&data);
            rig.run(word, None, |transfer| (transfers.push(transfer), Answer::data(u64::MAX)).1);
            let beats = (0..word.beats()).map(|beat| Transfer { word, beat, data: word.load(&data, beat) });
            assert_eq!(transfers, beats.collect::<Vec<_>>());
            assert_eq!(rig.clients[0].burst[..bytes], data, "a write stores nothing");
            rig.tick(None, |_| unreachable!());

            rig.clients[0].burst = [0; 128];
            rig.run(Word::read(address, bytes), None, |read| {
                Answer::data(transfers[usize::from(read.beat)].data)
            });
            assert_eq!(rig.clients[0].burst[..bytes], data);
            rig.tick(None, |_| unreachable!());
        }
        rig.bus.delayed_edges()
    });
    assert!(delayed > 100);
}

#[test]
fn an_error_ends_a_burst_at_that_beat_and_stores_no_more() {
    for status in [Status::BusError, Status::ParityError, Status::Timeout] {
        let mut rig = Rig::new(1, Timing::default());
        rig.clients[0].burst = [7; 128];
        let answers = [Answer::data(0), Answer::status(status)];
        assert_eq!(
            rig.run(read(0, 32), None, |transfer| answers[usize::from(transfer.beat)]),
            done(status, 0)
        );
        assert_eq!((rig.now, rig.slaves[0].state()), (43, SlaveState::Idle));
        assert_eq!(rig.clients[0].burst[..16], [[0; 8], [7; 8]].concat());
    }
}

#[test]
fn relinquish_and_retry_repeats_the_access_after_the_wait_or_once_the_grant_is_gone() {
    for (retry_wait, pause) in [(32, 32), (7, 7), (6, 6), (5, 6), (0, 6)] {
        let mut rig = Rig::new(1, timing(2, retry_wait, 256));
        let mut answers = [Status::Retry, Status::Retry, Status::Ok].into_iter().map(Answer::status);
        assert_eq!(rig.run(read(0, 8), None, |_| answers.next().unwrap()), done(Status::Ok, 2));
        assert_eq!(rig.now, 31 + 2 * (pause + 30));
        rig.tick(None, |_| unreachable!());
        assert_eq!(rig.run(read(0, 8), None, |_| Answer::data(0)), done(Status::Ok, 0));
    }
}

#[test]
fn another_master_has_the_bus_while_one_backs_off_or_awaits_its_reply() {
    for (status, state) in
        [(Status::Retry, MasterState::Backoff), (Status::ViaNetwork, MasterState::AwaitReply)]
    {
        let mut rig = Rig::new(2, timing(2, 100, 256));
        (rig.clients[0].access, rig.clients[1].access) = (Some(write(0, 8)), Some(write(1, 8).by(1)));
        for _ in 0..61 {
            rig.tick(None, |transfer| Answer::status([status, Status::Ok][transfer.word.module()]));
        }
        assert_eq!([0, 1].map(|module| rig.clients[module].master.state()), [state, MasterState::Done]);
    }
}

#[test]
fn the_watchdog_ends_an_access_to_an_absent_or_silent_slave() {
    for (node, strobe) in [(2, 7), (0, 19)] {
        let mut rig = Rig::new(1, Timing::default());
        rig.wait = WaitStates::Endless;
        assert_eq!(rig.run(write(node, 8), None, |_| unreachable!()), done(Status::BusError, 0));
        assert_eq!(rig.now, strobe + 256 + 1);
        rig.wait = WaitStates::None;
        rig.tick(None, |_| unreachable!());
        assert_eq!(rig.run(write(0, 8), None, |_| Answer::data(0)), done(Status::Ok, 0));
    }
}

#[test]
fn wait_states_delay_each_beat_by_their_number() {
    for cycles in [1, 2, 100] {
        let mut rig = Rig::new(1, Timing::default());
        rig.wait = WaitStates::Cycles(cycles);
        assert_eq!(rig.run(read(0, 16), None, |_| Answer::data(0)), done(Status::Ok, 0));
        assert_eq!(rig.now, 43 + 2 * cycles);
    }
}

#[test]
fn patience_is_the_most_wait_states_that_beat_the_watchdog_under_the_worst_jitter() {
    assert_eq!(
        [Timing::default().patience(), timing(8, 32, 19).patience(), timing(8, 32, 5).patience()],
        [249, 0, 0]
    );
    for timing in (1..=8).map(|stages| timing(stages, 32, 40)) {
        for (excess, status) in [(0, Status::Ok), (1, Status::BusError)] {
            let mut rig = Rig::new(1, timing);
            rig.wait = WaitStates::Cycles(timing.patience() + excess);
            assert_eq!(rig.run(read(0, 8), ALL_LATE, |_| Answer::data(0)).status, status);
        }
    }
}

#[test]
fn no_access_outlasts_the_longest_tenure() {
    // 71 edges of 4 cycles, the wait states of 16 beats, and the watchdog.
    assert_eq!([0, 10, 9999].map(|wait| Timing::default().longest_tenure(wait)), [540, 700, 540 + 16 * 249]);
    assert_eq!(timing(3, 32, 20).longest_tenure(0), 375);
    for timing in [Timing::default(), timing(1, 32, 8), timing(8, 32, 21)] {
        let mut rig = Rig::new(1, timing);
        rig.wait = WaitStates::Cycles(timing.patience());
        assert_eq!(rig.run(write(0, 128), ALL_LATE, |_| Answer::data(0)), done(Status::Ok, 0));
        assert!(rig.now <= timing.longest_tenure(timing.patience()));
    }
}

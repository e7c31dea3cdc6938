//! Whole accesses on a bus with one clock.

use multiplus_bus::*;
use multiplus_message::{Address, Word};
use multiplus_rigs::{Signals, check};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::rig::{Rig, read, timing, write};

fn rig() -> Rig {
    Rig::new(1, timing(0, 32, 40))
}

#[test]
fn a_synchronous_read_has_the_waveform_that_the_manual_draws() {
    let drawn = [
        ("request", "_######___"),
        ("grant", "__######__"),
        ("address_strobe", "___#______"),
        ("data_strobe", "____##____"),
        ("ack", "____###___"),
    ];
    let (mut rig, word) = (rig(), read(1, 16));
    rig.clients[0].access = Some(word);
    for (cycle, ad) in [0, 0, 0, word.0, 0, 40, 41, 0, 0, 0].into_iter().enumerate() {
        let signals = Signals::of(|probe| rig.bus.probe(probe));
        for (line, levels) in drawn {
            assert_eq!(signals.get(line) != 0, levels.as_bytes()[cycle] == b'#', "{line} in cycle {cycle}");
        }
        assert_eq!(signals.get("ad"), ad, "cycle {cycle}");
        rig.tick(None, |transfer| Answer::data(40 + u64::from(transfer.beat)));
    }
}

#[test]
fn a_synchronous_beat_takes_one_cycle_and_its_wait_states_and_keeps_its_data() {
    for (wait, cycles) in [(WaitStates::None, 0), (WaitStates::Cycles(1), 1), (WaitStates::Cycles(37), 37)] {
        for bytes in (0..8).map(|log| 1 << log) {
            check(vec(any::<u8>(), bytes), |data| {
                let (address, mut memory) = (Address::new(1, 0x80 - bytes as u32), [0; 128]);
                for word in [Word::write(address, bytes), Word::read(address, bytes)] {
                    let mut rig = rig();
                    rig.wait = wait;
                    if !word.is_read() {
                        rig.clients[0].burst[..bytes].copy_from_slice(&data);
                    }
                    let response = rig.run(word, None, |Transfer { word, beat, data }| {
                        if !word.is_read() {
                            word.store(&mut memory, beat, data);
                        }
                        Answer::data(word.load(&memory, beat))
                    });
                    assert_eq!(
                        (response.status, rig.now),
                        (Status::Ok, 5 + u64::from(word.beats()) * (1 + cycles))
                    );
                    assert_eq!([&memory[..bytes], &rig.clients[0].burst[..bytes]], [&data; 2]);
                }
            });
        }
    }
}

#[test]
fn the_beat_that_is_strobed_beside_an_error_is_not_made() {
    let (mut rig, mut beats) = (rig(), Vec::new());
    let response = rig.run(write(0, 64), None, |transfer| {
        beats.push(transfer.beat);
        Answer::status(if transfer.beat == 2 { Status::BusError } else { Status::Ok })
    });
    assert_eq!(
        (response.status, beats, rig.slaves[0].state()),
        (Status::BusError, vec![0, 1, 2], SlaveState::Idle)
    );
}

#[test]
fn the_watchdog_ends_a_synchronous_access_and_leaves_the_bus_sound() {
    for (word, waits_from) in [(write(2, 8), 4), (write(0, 8), 5), (read(0, 32), 5)] {
        let mut rig = rig();
        rig.wait = WaitStates::Endless;
        assert_eq!(rig.run(word, None, |_| unreachable!()).status, Status::BusError);
        assert_eq!(rig.now, waits_from + 40 + 1);
        rig.wait = WaitStates::None;
        rig.tick(None, |_| unreachable!());
        assert_eq!(rig.run(write(0, 8), None, |_| Answer::data(0)).status, Status::Ok);
    }
}

#[test]
fn a_synchronous_access_is_repeated_from_its_first_beat_after_the_pause() {
    for refused in [0, 1] {
        let (mut rig, mut beats) = (rig(), Vec::new());
        let response = rig.run(read(0, 16), None, |transfer| {
            beats.push(transfer.beat);
            if beats.len() == refused + 1 { Answer::status(Status::Retry) } else { Answer::data(7) }
        });
        assert_eq!((response.status, response.retries), (Status::Ok, 1));
        assert_eq!(beats, [&[0, 1][..=refused], &[0, 1]].concat());
        // The first tenure, the pause, and a whole access but for its cycle in `IDLE`.
        assert_eq!(rig.now, (6 + refused as u64) + 32 + 6);
    }
}

#[test]
fn after_access_via_network_one_cycle_of_done_ends_the_access_and_stands_for_its_own_answer() {
    for status in [Status::Ok, Status::Timeout] {
        let mut rig = rig();
        rig.clients[0].access = Some(write(0, 8));
        (0..100).for_each(|_| rig.tick(None, |_| Answer::status(Status::ViaNetwork)));
        assert_eq!((rig.clients[0].master.state(), rig.bus.wires().request), (MasterState::AwaitReply, 0));
        rig.completions.set(0, Some(status));
        rig.tick(None, |_| unreachable!());
        assert_eq!((rig.bus.seen_done_acks(), rig.bus.wires().done_ack), (1, 0));
        rig.completions.set(0, None);
        rig.tick(None, |_| unreachable!());
        assert_eq!(rig.clients[0].master.response(), Response { done: true, status, retries: 0 });
        assert_eq!((rig.bus.seen_done_acks(), rig.bus.wires().done_ack), (0, 0));
    }
}

#[test]
fn a_synchronous_master_has_an_alarm_while_it_waits_for_its_last_answer() {
    let mut rig = rig();
    (rig.wait, rig.clients[0].access) = (WaitStates::Endless, Some(write(0, 8)));
    (0..10).for_each(|_| rig.tick(None, |_| unreachable!()));
    let master = rig.clients[0].master;
    assert_eq!((master.state(), master.alarm()), (MasterState::DataEnd, 5 + 40));
}

#[test]
fn a_synchronous_bus_shows_its_lines_at_once_and_done_in_place_of_done_ack() {
    let mut bus = Backplane::new(Decoder::new(0, 2, false), 0);
    let mut completions = Completions::default();
    for is_high in [true, false] {
        bus.drive_master(3, &MasterOutputs { request: is_high, ..MasterOutputs::default() });
        completions.set(5, is_high.then_some(Status::Ok));
        bus.drive_completions(completions);
        bus.publish_lines();
        let seen = (bus.seen_requests(), bus.master_inputs(5).done, bus.seen_done_acks());
        assert_eq!(seen, (u16::from(is_high) << 3, is_high, u16::from(is_high) << 5));
    }
}

#[test]
fn a_synchronous_master_that_has_left_the_bus_shows_the_status_that_sent_it_off() {
    for (status, shown) in
        [(Status::Retry, "BACKOFF RELINQUISH_RETRY"), (Status::ViaNetwork, "AWAIT_REPLY VIA_NETWORK")]
    {
        let mut rig = rig();
        rig.clients[0].access = Some(write(0, 8));
        (0..10).for_each(|_| rig.tick(None, |_| Answer::status(status)));
        let signals = Signals::of(|probe| rig.clients[0].master.probe(&MasterInputs::default(), probe));
        assert_eq!(signals.show("state status"), shown);
    }
}

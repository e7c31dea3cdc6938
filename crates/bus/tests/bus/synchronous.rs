//! Whole accesses on a bus with one clock.

use multiplus_bus::*;
use multiplus_message::{Address, Word};

use crate::rig::{Rig, read, timing, write};
use crate::rigs::{Dice, Signals};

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
    let mut dice = Dice(3);
    for (wait, cycles) in [(WaitStates::None, 0), (WaitStates::Cycles(1), 1), (WaitStates::Cycles(37), 37)] {
        for bytes in (0..8).map(|log| 1 << log) {
            let (address, data, mut memory) =
                (Address::new(1, 0x80 - bytes as u32), dice.bytes(bytes), [0; 128]);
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

//! The signals of a word of switches at once, against those of each switch.

use multiplus_fabric::{Fabric, Switching, Vectors};
use multiplus_message::Packet;
use multiplus_rigs::{check, steps, values};
use multiplus_rtl::{Design, Lanes, Wide};
use proptest::array::uniform6;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::strategies::fabric;
use crate::wires::run;

fn signals_of_word(fabric: &Fabric, word: usize) -> Vec<Vec<Wide>> {
    let mut signals = Vec::new();
    fabric.probe_word(word, Default::default(), &mut |wires| (signals.push(wires.to_vec()), true).1);
    signals
}

#[test]
fn each_lane_of_a_word_has_the_signals_of_its_switch_and_a_word_that_changes_is_active() {
    for (switching, ports, vectors) in [
        (Switching::Wormhole, 8, Vectors::Portable),
        (Switching::Wormhole, 512, Vectors::Widest),
        (Switching::CutThrough, 8, Vectors::Bits256),
        (Switching::Circuit, 256, Vectors::Widest),
    ] {
        let looks = steps(uniform6(0..fabric(switching, ports, 8).blocks()), 30);
        check((looks, vec((0..ports as u16, any::<bool>()), ports)), |(looks, ends)| {
            let mut fabric = fabric(switching, ports, 8);
            fabric.use_vectors(vectors);
            let words = fabric.lane_of(fabric.blocks() - 1).unwrap().0 + 1;
            let mut last: Vec<_> = (0..words).map(|word| signals_of_word(&fabric, word)).collect();
            for (port, (to, is_ready)) in ends.into_iter().enumerate() {
                fabric.offer(port, Some(Packet::new(to)));
                fabric.accept(port, is_ready);
            }
            for blocks in looks {
                fabric.settle();
                for (word, last) in last.iter_mut().enumerate() {
                    let signals = signals_of_word(&fabric, word);
                    assert!(fabric.is_word_active(word) || signals == *last);
                    *last = signals;
                }
                for block in blocks {
                    let (word, lane) = fabric.lane_of(block).unwrap();
                    let value = |wires: &Vec<Wide>| {
                        (0..).zip(wires).map(|(bit, wire)| u64::from(wire.lane(lane)) << bit).sum::<u64>()
                    };
                    let in_lane: Vec<u64> = last[word].iter().map(value).collect();
                    assert_eq!(in_lane, values(|probe| fabric.probe(block, probe)), "{}", fabric.path(block));
                }
                fabric.tick();
            }
        });
    }
}

#[test]
fn a_word_is_active_only_while_its_own_switches_have_work() {
    for switching in [Switching::Wormhole, Switching::Circuit] {
        let mut fabric = fabric(switching, 512, 2);
        run(&mut fabric, 2);
        fabric.offer(0, Some(Packet::new(0_u8)));
        fabric.settle();
        assert_eq!([0, 1, 4].map(|word| fabric.is_word_active(word)), [true, false, false]);
    }
}

#[test]
fn a_word_gives_no_signal_after_one_that_is_declined() {
    for switching in [Switching::Wormhole, Switching::Circuit] {
        let fabric = fabric(switching, 2, 1);
        for wanted in 1..=signals_of_word(&fabric, 0).len() {
            let mut given = 0;
            fabric.probe_word(0, Default::default(), &mut |_| (given += 1, given < wanted).1);
            assert_eq!(given, wanted);
        }
    }
}

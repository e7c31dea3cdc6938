//! Every single-bit flip of every form of message, every alignment of a DMA, and counts that wrap.

use multiplus_bus::Status;
use multiplus_message::Kind;

use crate::pins::{SlavePort, initial};
use crate::rig::*;
use crate::serving::{local_read, local_write, transaction};

fn counters_after_flip(packet: usize) -> [u32; 4] {
    [matches!(packet, 1 | 2).into(), matches!(packet, 0 | 3).into(), 0, 0]
}

pub fn check_flipped_transaction(kind: Kind, bytes: usize, packet: usize, wire: u32) {
    let word = if kind == Kind::Read { local_read(6, bytes) } else { local_write(6, bytes) };
    let read = initial(word.address().bits(), if kind == Kind::Read { bytes } else { 0 });
    let sound = message(PEER, kind.reply(), 1, 6, &read);
    let expected = match packet {
        1 | 2 => (sound.clone(), vec![word.by(15)]),
        0 | 3 => (vec![], vec![]),
        _ => (message(PEER, Kind::Damaged, 1, 6, &[]), vec![]),
    };
    let mut rig = Rig::new();
    let reply = rig.receive(flipped(transaction(kind, word), packet, wire));
    assert_eq!(
        (reply, rig.target.accesses.clone()),
        expected,
        "{kind:?} of {bytes}, packet {packet}, wire {wire}"
    );
    assert_eq!((rig.receive(transaction(kind, word)), rig.counters()), (sound, counters_after_flip(packet)));
}

pub fn check_flipped_reply(kind: Kind, bytes: usize, packet: usize, wire: u32) {
    let (word, sound) = match kind {
        Kind::WriteReply => (remote_write(6, bytes), Status::Ok),
        Kind::DmaReply => (remote_write(10, bytes), Status::Ok),
        Kind::Refused => (remote_read(6, bytes), Status::BusError),
        Kind::Damaged => (remote_write(6, bytes), Status::ParityError),
        _ => (remote_read(6, bytes), Status::Ok),
    };
    let data = data(if kind == Kind::ReadReply { bytes } else { 0 });
    let expected = match packet {
        1 | 2 => (sound, data.clone()),
        0 | 3 => (Status::Timeout, vec![]),
        _ => (Status::ParityError, vec![]),
    };
    let mut rig = Rig::with(|config| config.timeout = 200);
    rig.send(word);
    rig.receive(flipped(from(PEER, kind, 0, word.module(), &data), packet, wire));
    rig.run(200);
    let outcome =
        rig.complete(word.module()).map_or_else(|| rig.attempt(word, &[]), |status| (status, vec![]));
    assert_eq!(outcome, expected, "{kind:?} of {bytes}, packet {packet}, wire {wire}");
    assert_eq!(rig.counters(), counters_after_flip(packet));
}

#[test]
fn every_single_flip_of_every_message_has_the_outcome_in_the_manual() {
    let mut flips = 0;
    for (kind, bytes) in Kind::ALL.into_iter().flat_map(|kind| (0..8).map(move |log| (kind, 1 << log))) {
        let check = if kind.is_transaction() { check_flipped_transaction } else { check_flipped_reply };
        for flip in 0..9 * kind.packets(bytes) {
            check(kind, bytes, flip / 9, flip as u32 % 9);
            flips += 1;
        }
    }
    assert_eq!(flips, 10_917);
}

#[test]
fn serving_goes_on_when_the_counts_of_transactions_wrap() {
    let mut rig = Rig::with(|config| config.receive_slots = 3);
    let three = transaction(Kind::Write, local_write(1, 1)).repeat(3);
    let replies = message(PEER, Kind::WriteReply, 1, 1, &[]).repeat(3);
    for _ in 0..21_846 {
        assert_eq!(rig.receive(three.clone()), replies);
    }
    assert_eq!(rig.interface.core.progress(), [2; 3]);
}

#[test]
fn dma_moves_exactly_its_bytes_at_every_pair_of_alignments() {
    for (source, destination) in (0..128 * 128).map(|pair| (pair / 128, pair % 128)) {
        // Long enough for a block of 128, with a tail that varies.
        crate::dma::check_transfer(source, destination, 256 + (source + 3 * destination) % 128);
    }
    (1..=256).for_each(|length| crate::dma::check_transfer(5, 126, length));
}

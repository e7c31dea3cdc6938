//! A slot's state table, for every state and input.

use multiplus_bus::Status;
use multiplus_interface::SlotState::*;
use multiplus_interface::{Arrival, Command, Slot, SlotInputs, SlotState};
use multiplus_message::{Header, Kind, Tag, Word};
use multiplus_rtl::NEVER;

use crate::rig::{PEER, remote_read, remote_write};
use multiplus_rigs::Signals;

fn reply(kind: Kind, bytes: usize) -> Header {
    Header { peer: PEER, size: kind.size(bytes), tag: Tag { kind, epoch: false, module: 0 } }
}

/// A slot in each state, with its timer set for cycle 50.
fn slots(word: Word) -> [Slot; 5] {
    let step = |slot: Slot, inputs| slot.next(10, &SlotInputs { word, ..inputs }, 40);
    let (free, idle) = (Slot::default(), SlotInputs::default());
    let open = step(free, SlotInputs { command: Command::Open, ..idle });
    let queued = step(free, SlotInputs { command: Command::Accept, ..idle });
    let sent = step(queued, SlotInputs { sending: true, ..idle });
    let arrival = Some(Arrival { header: reply(Kind::Refused, 0), status: Status::BusError });
    [free, open, queued, sent, step(sent, SlotInputs { arrival, ..idle })]
}

#[test]
fn a_slot_follows_its_table() {
    for word in [remote_read(0, 8), remote_write(0, 8)] {
        for (slot, state) in slots(word).into_iter().zip(SlotState::ALL) {
            let is_timed = matches!(state, Open | Queued | Sent);
            assert_eq!((slot.state(), slot.alarm()), (state, if is_timed { 50 } else { NEVER }));
            for case in 0..64 {
                let [sending, done_ack, arrived, is_due] = [4, 8, 16, 32].map(|bit| case & bit != 0);
                let command = Command::ALL[case % 4];
                let arrival = arrived
                    .then_some(Arrival { header: reply(Kind::Damaged, 0), status: Status::ParityError });
                let expected = match (state, command) {
                    (Sent, _) if arrived => (Done, Some(Status::ParityError)),
                    _ if is_timed && is_due => (Done, Some(Status::Timeout)),
                    (Free, Command::Open) => (Open, None),
                    (Free | Open, Command::Accept) => (Queued, None),
                    (Queued, _) if sending => (Sent, None),
                    (Done, _) if command == Command::Collect || !word.is_read() && done_ack => (Free, None),
                    _ => (state, slot.outcome()),
                };
                let inputs = SlotInputs { command, word, sending, arrival, done_ack };
                let next = slot.next(49 + u64::from(is_due), &inputs, 40);
                assert_eq!((next.state(), next.outcome()), expected, "{state:?} with {inputs:?}");
                assert_eq!(next.header(0).tag.epoch, expected.1 == Some(Status::Timeout));
                assert!(!is_timed || next.state() == Done || next.alarm() == 50, "the timer runs on");
            }
        }
    }
}

#[test]
fn a_slot_awaits_only_its_own_reply_or_an_error_reply() {
    let cases = [
        (remote_read(0, 4), Kind::ReadReply),
        (remote_write(9, 4), Kind::WriteReply),
        (remote_write(10, 4), Kind::DmaReply),
    ];
    for (word, own) in cases {
        for slot in slots(word) {
            for (kind, bytes) in Kind::ALL.into_iter().flat_map(|kind| [(kind, 4), (kind, 8)]) {
                let fits = [own, Kind::Refused, Kind::Damaged].contains(&kind)
                    && (kind, bytes) != (Kind::ReadReply, 8);
                assert_eq!(slot.awaits(reply(kind, bytes)), fits && slot.state() == Sent);
            }
        }
    }
}

#[test]
fn the_probe_shows_what_a_slot_has_recorded() {
    let signals = Signals::of(|probe| slots(remote_write(10, 128))[4].probe(probe));
    assert_eq!(
        signals.show("state epoch posted status kind peer bytes deadline"),
        "DONE 0 1 BUS_ERROR DMA 5 128 50"
    );
}

#[test]
fn a_slot_that_is_freed_forgets_that_its_master_was_posted() {
    let done_ack = SlotInputs { done_ack: true, ..SlotInputs::default() };
    let freed = slots(remote_write(0, 8))[4].next(20, &done_ack, 40);
    assert_eq!(Signals::of(|probe| freed.probe(probe)).show("state posted"), "FREE 0");
}

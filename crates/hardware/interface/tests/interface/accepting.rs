//! Remote accesses, from the bus to the link and back.

use multiplus_bus::Status;
use multiplus_interface::{SenderState, SlotState};
use multiplus_message::{Address, Kind, Word};

use crate::pins::SlavePort;
use crate::rig::*;

#[test]
fn a_remote_read_is_retried_until_its_data_are_there_and_a_repeat_sends_nothing() {
    let mut rig = Rig::new();
    for (module, bytes) in (0..8).map(|log| (log, 1 << log)) {
        let word = remote_read(module, bytes);
        assert_eq!(rig.send(word), message(PEER, Kind::Read, 0, module, &body(word)));
        assert_eq!((rig.attempt(word, &[]), rig.settle()), (RETRY, vec![]));
        rig.receive(from(PEER, Kind::ReadReply, 0, module, &data(bytes)));
        assert_eq!((rig.state(module), rig.complete(module)), (SlotState::Done, None));
        assert_eq!(rig.attempt(word, &[]), (Status::Ok, data(bytes)));
        assert_eq!((rig.state(module), rig.settle(), rig.counters()), (SlotState::Free, vec![], [0; 4]));
    }
}

#[test]
fn a_remote_write_goes_via_the_network_and_ends_on_the_done_line() {
    let mut rig = Rig::new();
    for (module, kind, reply) in [(9, Kind::Write, Kind::WriteReply), (10, Kind::Dma, Kind::DmaReply)] {
        for word in (0..8).map(|log| remote_write(module, 1 << log)) {
            assert_eq!(rig.send(word), message(PEER, kind, 0, module, &body(word)));
            assert_eq!(rig.complete(module), None);
            rig.receive(from(PEER, reply, 0, module, &[]));
            assert_eq!((rig.complete(module), rig.state(module)), (Some(Status::Ok), SlotState::Free));
        }
    }
}

#[test]
fn error_replies_become_statuses() {
    let mut rig = Rig::new();
    for (kind, status) in [(Kind::Refused, Status::BusError), (Kind::Damaged, Status::ParityError)] {
        rig.send(remote_read(1, 64));
        rig.send(remote_write(2, 64));
        rig.receive([1, 2].map(|module| from(PEER, kind, 0, module, &[])).concat());
        assert_eq!((rig.attempt(remote_read(1, 64), &[]).0, rig.complete(2)), (status, Some(status)));
    }
}

#[test]
fn absent_clusters_and_modules_above_10_are_refused_at_once() {
    let mut rig = Rig::new();
    for word in [Word::read(Address::new(6 * 8, 0), 8), remote_write(11, 16), remote_read(15, 1)] {
        assert_eq!((rig.attempt(word, &data(16)).0, rig.settle()), (Status::BusError, vec![]));
    }
    assert!(rig.interface.core.slots().iter().all(|slot| slot.state() == SlotState::Free));
}

#[test]
fn the_preamble_carries_unknown_bits_untouched() {
    let word = Word(remote_read(3, 8).0 | 0x0bff_f8e0_0000_0007);
    assert_eq!(Rig::new().send(word), message(PEER, Kind::Read, 0, 3, &word.0.to_be_bytes()));
}

#[test]
fn a_read_reaches_the_link_two_cycles_after_its_command() {
    let mut rig = Rig::new();
    rig.attempt(remote_read(3, 8), &[]);
    let names = "slot_3.state serialiser.state tx_valid tx_data serialiser.index serialiser.queued";
    let trace = [(); 4].map(|()| (rig.show(names), rig.run(1)).0);
    let expected = [
        "QUEUED IDLE 0 0x0 0 0",
        "QUEUED TRANSACTION 1 0x105 0 1000",
        "SENT TRANSACTION 1 0x144 1 1000",
        "SENT TRANSACTION 1 0x144 2 0",
    ];
    assert_eq!(trace, expected);
    assert_eq!(rig.interface.core.sending(), (SenderState::Transaction, 3));
    assert_eq!(rig.show("acceptor.word acceptor.command"), format!("{:#x} NONE", remote_read(3, 8).0));
}

#[test]
fn transactions_are_sent_in_the_order_accepted() {
    let (mut rig, order) = (Rig::new(), [4, 9, 0, 7, 10, 1, 3, 8, 2, 6, 5]);
    rig.tx_ready = false;
    for module in order {
        assert_eq!(rig.send(remote_read(module, 8)), []);
    }
    assert_eq!((rig.attempt(remote_read(9, 8), &[]), rig.state(9)), (RETRY, SlotState::Queued));
    assert_eq!(rig.show("serialiser.order"), "0x562831a709");
    rig.tx_ready = true;
    let expected = order.map(|module| message(PEER, Kind::Read, 0, module, &body(remote_read(module, 8))));
    assert_eq!(rig.settle(), expected.concat());
}

#[test]
fn each_module_keeps_its_own_outcome_until_it_collects_it() {
    let mut rig = Rig::with(|config| config.timeout = 500);
    for module in 0..10 {
        rig.send(remote_read(module, 16));
    }
    rig.receive(
        (0..10)
            .rev()
            .flat_map(|module| from(PEER, Kind::ReadReply, 0, module, &[module as u8; 16]))
            .collect(),
    );
    rig.done_ack = 0x7ff;
    rig.run(1000);
    for module in 0..10 {
        assert_eq!(rig.attempt(remote_read(module, 16), &[]), (Status::Ok, vec![module as u8; 16]));
    }
}

#[test]
fn a_module_with_an_access_pending_cannot_store_another() {
    let (mut rig, pending) = (Rig::new(), remote_read(1, 8));
    rig.send(pending);
    assert_eq!((rig.attempt(remote_write(1, 16), &data(16)), rig.settle()), (RETRY, vec![]));
    rig.receive(from(PEER, Kind::ReadReply, 0, 1, &data(8)));
    assert_eq!(rig.attempt(pending, &[]), (Status::Ok, data(8)));
}

#[test]
fn each_dma_channel_has_a_slot_and_its_writes_are_dma_messages() {
    let mut rig = Rig::with(|config| config.dma_blocks = 5);
    for word in (10..15).map(|module| remote_write(module, 8)) {
        assert_eq!(rig.send(word), message(PEER, Kind::Dma, 0, word.module(), &body(word)));
    }
    for module in (10..15).rev() {
        rig.receive(from(PEER, Kind::DmaReply, 0, module, &[]));
        assert_eq!(rig.show(&format!("slot_{module}.state done")), format!("DONE {:b}", 1 << module));
        assert_eq!(rig.complete(module), Some(Status::Ok));
    }
    let mut rig = Rig::with(|config| config.dma_blocks = 2);
    let statuses = [11, 12].map(|module| rig.attempt(remote_write(module, 8), &data(8)).0);
    assert_eq!(statuses, [Status::ViaNetwork, Status::BusError]);
}

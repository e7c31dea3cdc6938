//! What the deserialiser keeps, drops and counts.

use multiplus_bus::Status;
use multiplus_interface::{SlotState, WhenFull};
use multiplus_message::Kind;

use crate::pins::SlavePort;
use crate::rig::*;
use crate::serving::{local_write, transaction};

#[test]
fn the_deserialiser_steps_through_its_states_only_as_packets_come() {
    let mut rig = Rig::new();
    rig.send(remote_read(7, 2));
    let names =
        "state peer size kind module index arrived".split(' ').map(|name| format!("deserialiser.{name} "));
    let (names, mut trace): (String, Vec<_>) = (names.collect(), Vec::new());
    for packet in from(PEER, Kind::ReadReply, 0, 7, &data(2)) {
        rig.run(2);
        rig.incoming.push_back(packet);
        rig.run(1);
        trace.push(rig.show(&names));
    }
    let expected = [
        "SIZE_1 5 0 DAMAGED 0 0 0",
        "SIZE_2 5 0 DAMAGED 0 0 0",
        "TAG 5 2 DAMAGED 0 0 0",
        "REPLY 5 2 READ_REPLY 7 0 0",
        "REPLY 5 2 READ_REPLY 7 1 0",
        "ROUTE 5 2 READ_REPLY 7 2 1",
    ];
    assert_eq!(trace, expected);
}

#[test]
fn a_reply_with_another_source_module_epoch_type_or_size_is_dropped_and_counted() {
    let mut rig = Rig::new();
    rig.send(remote_read(3, 8));
    let strays = [
        from(4, Kind::ReadReply, 0, 3, &[0; 8]),
        from(PEER, Kind::ReadReply, 0, 2, &[0; 8]),
        from(PEER, Kind::ReadReply, 0, 15, &[0; 8]),
        from(PEER, Kind::ReadReply, 1, 3, &[0; 8]),
        from(PEER, Kind::WriteReply, 0, 3, &[]),
        from(PEER, Kind::ReadReply, 0, 3, &[0; 136]),
        from(PEER, Kind::Refused, 0, 3, &[0; 8]),
    ];
    for (count, stray) in (1..).zip(strays) {
        assert_eq!(
            (rig.receive(stray), rig.state(3), rig.counters()),
            (vec![], SlotState::Sent, [0, 0, count, 0])
        );
    }
    rig.receive(
        [data(8), vec![0; 8]].iter().flat_map(|data| from(PEER, Kind::ReadReply, 0, 3, data)).collect(),
    );
    assert_eq!((rig.attempt(remote_read(3, 8), &[]), rig.counters()), ((Status::Ok, data(8)), [0, 0, 8, 0]));
}

#[test]
fn a_flipped_bit_in_each_packet_of_a_short_access_is_not_silent() {
    for packet in 0..14 {
        crate::sweep::check_flipped_transaction(Kind::Write, 2, packet, packet as u32 % 9);
    }
    for packet in 0..6 {
        crate::sweep::check_flipped_reply(Kind::ReadReply, 2, packet, 8 - packet as u32);
    }
}

#[test]
fn two_flipped_bits_in_different_packets_do_not_cancel() {
    let mut rig = Rig::new();
    rig.send(remote_read(0, 2));
    let reply = from(PEER, Kind::ReadReply, 0, 0, &data(2));
    rig.receive(flipped(flipped(reply.clone(), 0, 0), 3, 8));
    rig.receive(flipped(flipped(reply, 4, 0), 5, 0));
    assert_eq!((rig.attempt(remote_read(0, 2), &[]).0, rig.counters()), (Status::ParityError, [0, 1, 0, 0]));
}

/// Three writes, and a reply behind them, for two slots that the server cannot empty.
fn overfilled(when_full: WhenFull) -> Rig {
    let mut rig = Rig::with(|config| (config.receive_slots, config.when_full) = (2, when_full));
    rig.send(remote_write(0, 8));
    rig.target.withholds_grant = true;
    rig.incoming.extend((1..=3).flat_map(|module| transaction(Kind::Write, local_write(module, 8))));
    rig.receive(from(PEER, Kind::WriteReply, 0, 0, &[]));
    rig
}

fn confirmations(modules: &[usize]) -> Vec<multiplus_message::Packet> {
    modules.iter().flat_map(|&module| message(PEER, Kind::WriteReply, 1, module, &[])).collect()
}

#[test]
fn a_full_receive_memory_drops_transactions_and_lets_replies_through() {
    let mut rig = overfilled(WhenFull::Drop);
    assert_eq!(
        (rig.complete(0), rig.counters(), rig.interface.core.progress()),
        (Some(Status::Ok), [0, 0, 0, 1], [2, 0, 0])
    );
    rig.target.withholds_grant = false;
    assert_eq!(rig.settle(), confirmations(&[1, 2]));
    assert_eq!(rig.receive(transaction(Kind::Write, local_write(4, 8))), confirmations(&[4]));
}

#[test]
fn a_full_receive_memory_that_stalls_holds_up_the_link_and_loses_nothing() {
    let mut rig = overfilled(WhenFull::Stall);
    assert_eq!((rig.complete(0), rig.incoming.len()), (None, 16 + 4));
    assert_eq!(rig.show("deserialiser.state rx_valid rx_ready"), "STALLED 1 0");
    rig.target.withholds_grant = false;
    assert_eq!(rig.settle(), confirmations(&[1, 2, 3]));
    assert_eq!((rig.complete(0), rig.counters()), (Some(Status::Ok), [0; 4]));
}

#[test]
fn an_interface_waits_on_its_link_only_when_stalled_behind_a_reply_that_cannot_leave() {
    assert!(!overfilled(WhenFull::Stall).interface.core.waits_on_its_link(), "this one waits on its bus");
    let mut rig = Rig::with(|config| (config.receive_slots, config.when_full) = (1, WhenFull::Stall));
    rig.tx_ready = false;
    for (module, waits) in [(1, false), (2, false), (3, true)] {
        rig.receive(transaction(Kind::Write, local_write(module, 8)));
        assert_eq!(rig.interface.core.waits_on_its_link(), waits);
    }
    rig.tx_ready = true;
    assert_eq!((rig.settle(), rig.interface.core.waits_on_its_link()), (confirmations(&[1, 2, 3]), false));
}

//! Transactions, from the link to the bus and back.

use multiplus_bus::{Status, WaitStates};
use multiplus_message::{Address, Kind, Packet, Word};

use crate::pins::initial;
use crate::rig::*;

pub fn local_write(module: usize, bytes: usize) -> Word {
    Word::write(Address::new(3, 0x200 - bytes as u32), bytes).by(module)
}

pub fn local_read(module: usize, bytes: usize) -> Word {
    Word::read(local_write(module, bytes).address(), bytes).by(module)
}

/// From the peer, in epoch 1.
pub fn transaction(kind: Kind, word: Word) -> Vec<Packet> {
    from(PEER, kind, 1, word.module(), &body(word))
}

#[test]
fn a_read_is_performed_as_module_15_and_answered_with_its_data() {
    let mut rig = Rig::new();
    for word in (0..8).map(|log| local_read(log, 1 << log)) {
        let data = initial(word.address().bits(), word.bytes());
        assert_eq!(
            rig.receive(transaction(Kind::Read, word)),
            message(PEER, Kind::ReadReply, 1, word.module(), &data)
        );
        assert_eq!(std::mem::take(&mut rig.target.accesses), [word.by(15)]);
    }
    assert_eq!((rig.interface.core.progress(), &*rig.show("server.state server.served")), ([8; 3], "IDLE 8"));
}

#[test]
fn a_write_or_dma_block_is_performed_once_and_confirmed() {
    for (kind, reply) in [(Kind::Write, Kind::WriteReply), (Kind::Dma, Kind::DmaReply)] {
        for word in (0..8).map(|log| local_write(10, 1 << log)) {
            let mut rig = Rig::new();
            assert_eq!(rig.receive(transaction(kind, word)), message(PEER, reply, 1, 10, &[]));
            assert_eq!(rig.target.accesses, [word.by(15)]);
            assert!(rig.target.written.into_iter().eq((word.address().bits()..).zip(data(word.bytes()))));
        }
    }
}

#[test]
fn an_access_that_the_bus_refuses_or_ignores_is_answered_refused() {
    let (mut rig, refused) = (Rig::new(), message(PEER, Kind::Refused, 1, 2, &[]));
    rig.target.failing = Some((0, Status::BusError));
    assert_eq!(rig.receive(transaction(Kind::Read, local_read(2, 16))), refused);
    rig.target.wait = WaitStates::Endless;
    assert_eq!(rig.receive(transaction(Kind::Write, local_write(2, 16))), []);
    rig.run(256);
    assert_eq!(rig.settle(), refused);
}

#[test]
fn a_transaction_whose_header_and_preamble_disagree_is_answered_damaged() {
    let mut rig = Rig::new();
    let unsound = [
        (Kind::Read, local_write(0, 8).0.to_be_bytes().to_vec()),
        (Kind::Write, [body(local_read(0, 8)), data(8)].concat()),
        (Kind::Write, [body(local_write(0, 8)), data(8)].concat()),
        (Kind::Read, [body(local_read(0, 8)), data(8)].concat()),
        (Kind::Dma, Vec::new()),
    ];
    for (kind, body) in unsound {
        assert_eq!(rig.receive(from(2, kind, 0, 6, &body)), message(2, Kind::Damaged, 0, 6, &[]));
    }
    assert_eq!(rig.target.accesses, []);
}

#[test]
fn the_server_waits_for_the_whole_transaction() {
    let (mut rig, message) = (Rig::new(), transaction(Kind::Write, local_write(0, 8)));
    assert_eq!((rig.receive(message[..19].to_vec()), rig.interface.core.progress()), (vec![], [0; 3]));
    rig.incoming.push_back(message[19]);
    let trace = [(); 3]
        .map(|()| (rig.run(1), rig.show("deserialiser.received server.state server.master.request")).1);
    assert_eq!(trace, ["1 IDLE 0", "1 ACCESS 0", "1 ACCESS 1"]);
}

#[test]
fn transactions_are_served_in_order_when_there_is_room_and_the_link_takes_turns() {
    let mut rig = Rig::new();
    rig.tx_ready = false;
    rig.receive(
        [7, 2, 5]
            .into_iter()
            .flat_map(|module| transaction(Kind::Read, local_read(module, 1 << module)))
            .collect(),
    );
    assert_eq!((rig.interface.core.progress(), rig.target.accesses.len()), ([3, 1, 0], 1));
    // These are long enough for the next reply to be waiting as each ends.
    let writes = [0, 1, 2, 3].map(|module| remote_write(module, 128));
    writes.iter().for_each(|&word| _ = rig.send(word));
    rig.tx_ready = true;
    let [a, b, c] = [7, 2, 5].map(|module| {
        let word = local_read(module, 1 << module);
        message(PEER, Kind::ReadReply, 1, module, &initial(word.address().bits(), word.bytes()))
    });
    let [w, x, y, z] = writes.map(|word| message(PEER, Kind::Write, 0, word.module(), &body(word)));
    assert_eq!(rig.settle(), [a, w, b, x, c, y, z].concat());
}

#[test]
fn with_more_reply_buffers_the_server_runs_that_far_ahead_of_the_link() {
    for buffers in [2, 3, 16] {
        let mut rig = Rig::with(|config| config.reply_buffers = buffers);
        rig.tx_ready = false;
        let words = (0..20).map(|place| local_read(place % 11, 1 << (place % 6)));
        rig.receive(words.clone().flat_map(|word| transaction(Kind::Read, word)).collect());
        assert_eq!(rig.interface.core.progress(), [20, buffers.into(), 0]);
        rig.tx_ready = true;
        let replies = words.flat_map(|word| {
            message(PEER, Kind::ReadReply, 1, word.module(), &initial(word.address().bits(), word.bytes()))
        });
        assert_eq!(rig.settle(), replies.collect::<Vec<_>>());
    }
}

#[test]
fn a_reply_and_a_transaction_that_are_ready_in_one_cycle_go_in_turn() {
    let (mut rig, unsound) = (Rig::new(), from(PEER, Kind::Read, 0, 9, &[]));
    let reply = message(PEER, Kind::Damaged, 0, 9, &[]);
    let read = |module| message(PEER, Kind::Read, 0, module, &body(remote_read(module, 8)));
    // That reply takes five cycles to make, and a read four to be queued.
    let tie = |rig: &mut Rig, module| {
        rig.incoming.extend(&unsound);
        rig.run(1);
        rig.send(remote_read(module, 8))
    };
    assert_eq!(tie(&mut rig, 0), [reply.clone(), read(0)].concat());
    assert_eq!(tie(&mut rig, 1), [reply.clone(), read(1)].concat());
    assert_eq!(rig.receive(unsound.clone()), reply);
    assert_eq!(tie(&mut rig, 2), [read(2), reply].concat());
}

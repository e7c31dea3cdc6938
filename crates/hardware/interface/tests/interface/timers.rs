//! Time-outs, and what is left after them.

use multiplus_bus::Status;
use multiplus_interface::SlotState;
use multiplus_message::Kind;
use multiplus_rtl::Block;
use multiplus_rtl::NEVER;

use crate::pins::SlavePort;
use crate::rig::*;

fn impatient() -> Rig {
    Rig::with(|config| config.timeout = 100)
}

#[test]
fn each_timer_runs_from_the_command_of_its_first_attempt() {
    let mut rig = impatient();
    assert_eq!(rig.interface.alarm(), NEVER);
    rig.attempt(remote_write(1, 32), &data(32)); // Its first command is in cycle 3.
    rig.attempt(remote_read(2, 8), &[]); // And this one's in cycle 13.
    for (module, deadline) in [(1, 103), (2, 113)] {
        rig.run(deadline - rig.now);
        assert_eq!((rig.state(module), rig.interface.alarm()), (SlotState::Sent, deadline));
        rig.run(1);
        assert_eq!(rig.interface.core.slots()[module].outcome(), Some(Status::Timeout));
    }
    assert_eq!(
        (rig.complete(1), rig.attempt(remote_read(2, 8), &[]).0),
        (Some(Status::Timeout), Status::Timeout)
    );
}

#[test]
fn a_time_out_cancels_a_message_not_yet_begun_and_lets_one_that_has_begun_go_on_unchanged() {
    let (mut rig, first) = (impatient(), remote_write(1, 16));
    rig.tx_ready = false;
    rig.send(first);
    rig.send(remote_write(2, 8));
    rig.run(100);
    assert_eq!([rig.complete(1), rig.complete(2)], [Some(Status::Timeout); 2]);

    assert_eq!((rig.attempt(remote_write(1, 8), &[0; 8]), rig.state(1)), (RETRY, SlotState::Open));
    rig.tx_ready = true;
    assert_eq!(rig.settle(), message(PEER, Kind::Write, 0, 1, &body(first)));
    assert_eq!(rig.send(remote_write(1, 8)), message(PEER, Kind::Write, 1, 1, &body(remote_write(1, 8))));
}

#[test]
fn a_master_behind_a_dead_link_times_out_again_and_again() {
    let (mut rig, word) = (impatient(), remote_read(4, 8));
    rig.tx_ready = false;
    for epoch in ["1", "0", "1"] {
        rig.send(word);
        rig.run(100);
        assert_eq!((rig.attempt(word, &[]).0, &*rig.show("slot_4.epoch")), (Status::Timeout, epoch));
    }
}

#[test]
fn a_time_out_anywhere_in_a_write_burst_reaches_the_master() {
    // The commands come in cycles 3, 5, 7 and 9.
    for timeout in 1..10 {
        let mut rig = Rig::with(|config| config.timeout = timeout);
        let status = rig.attempt(remote_write(0, 32), &data(32)).0;
        rig.settle();
        let expected =
            if timeout < 5 { (Status::Timeout, None) } else { (Status::ViaNetwork, Some(Status::Timeout)) };
        assert_eq!(
            ((status, rig.complete(0)), rig.state(0)),
            (expected, SlotState::Free),
            "time-out {timeout}"
        );
    }
}

#[test]
fn a_late_reply_is_dropped_until_the_next_time_out_and_can_pass_for_a_new_one_after_it() {
    let (mut rig, word) = (impatient(), remote_read(4, 8));
    let late = from(PEER, Kind::ReadReply, 0, 4, &data(8));
    rig.send(word);
    for outcome in [RETRY, (Status::Ok, data(8))] {
        rig.run(100);
        assert_eq!(rig.attempt(word, &[]).0, Status::Timeout);
        rig.send(word);
        rig.receive(late.clone());
        assert_eq!((rig.attempt(word, &[]), rig.counters()), (outcome, [0, 0, 1, 0]));
    }
}

#[test]
fn a_reply_that_ends_in_the_timers_own_cycle_wins_and_a_later_one_is_counted() {
    // `arrived` is high 12 cycles after the route packet, and the timer fires in cycle 103.
    for (start, status, unmatched) in
        [(91, Status::Ok, 0), (92, Status::Timeout, 1), (101, Status::Timeout, 1)]
    {
        let mut rig = impatient();
        rig.send(remote_read(0, 8));
        rig.run(start - rig.now);
        rig.incoming.extend(from(PEER, Kind::ReadReply, 0, 0, &data(8)));
        rig.run(12);
        assert_eq!(
            rig.interface.core.accepted_reply().map(|reply| reply.status),
            (unmatched == 0).then_some(status)
        );
        rig.settle();
        assert_eq!((rig.attempt(remote_read(0, 8), &[]).0, rig.counters()), (status, [0, 0, unmatched, 0]));
    }
}

#[test]
fn a_late_reply_that_ends_as_the_next_message_begins_does_not_delay_its_slot() {
    for delay in 0..16 {
        let (mut rig, word) = (impatient(), remote_read(4, 1));
        let late = from(PEER, Kind::ReadReply, 0, 4, &data(1));
        rig.send(word);
        rig.receive(late[..4].to_vec());
        rig.run(100);
        assert_eq!(rig.attempt(word, &[]).0, Status::Timeout);
        // Another module's 12 packets and a gap come first.
        rig.tx_ready = false;
        rig.send(remote_read(0, 1));
        rig.send(word);
        rig.tx_ready = true;
        for cycle in 0..16 {
            rig.incoming.extend((cycle == delay).then_some(late[4]));
            let due = if cycle < 14 { SlotState::Queued } else { SlotState::Sent };
            assert_eq!(rig.state(4), due, "cycle {cycle}, delay {delay}");
            rig.run(1);
        }
    }
}

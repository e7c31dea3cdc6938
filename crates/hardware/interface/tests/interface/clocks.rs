//! Links that are faster than the bus, and a bus with one clock.

use multiplus_bus::{SlaveInputs, Status};
use multiplus_interface::SlotState;
use multiplus_message::Kind;

use crate::pins::SlavePort;
use crate::rig::*;

#[test]
fn a_reply_that_ends_between_two_edges_of_the_bus_is_held_for_the_next() {
    let names = "held_reply.valid held_reply.module held_reply.status";
    for lead in 0..4 {
        let mut rig = Rig::with(|config| config.clock_ratio = 4);
        rig.send(remote_write(6, 8));
        // The reply's four packets begin `lead` link cycles into a bus cycle.
        let mut holds = Vec::new();
        for cycle in 0..8 {
            if cycle == lead {
                rig.incoming.extend(from(PEER, Kind::Refused, 0, 6, &[]));
            }
            assert_eq!(rig.state(6), SlotState::Sent);
            if cycle == 7 {
                assert_eq!(rig.show(names), if lead < 3 { "1 6 BUS_ERROR" } else { "0 0 OK" });
            }
            match cycle % 4 {
                3 => rig.run(1),
                _ => holds.extend(rig.link_edge().then_some(cycle)),
            }
        }
        assert_eq!(holds, Vec::from_iter((lead < 3).then_some(lead + 4)));
        assert_eq!(rig.show(names), "0 0 OK");
        assert_eq!((rig.complete(6), rig.counters()), (Some(Status::BusError), [0; 4]));
    }
}

#[test]
fn only_an_interface_with_faster_links_shows_a_held_reply() {
    for (ratio, is_shown) in [(1, false), (2, true), (4, true)] {
        let rig = Rig::with(|config| config.clock_ratio = ratio);
        assert_eq!(rig.signals().declared().contains("held_reply"), is_shown);
    }
}

#[test]
fn on_a_synchronous_bus_it_takes_a_beat_in_every_cycle() {
    let (mut rig, word) = (Rig::with(|config| config.timing.sync_stages = 0), remote_write(2, 32));
    assert!(rig.cycle(SlaveInputs { address_strobe: true, data_strobe: false, ad: word.0 }).ack);
    let answers = [0, 1, 2, 3].map(|beat| {
        let answer = rig.cycle(SlaveInputs {
            address_strobe: false,
            data_strobe: true,
            ad: word.load(&data(32), beat),
        });
        answer.ack.then_some(answer.status)
    });
    assert_eq!(answers, [Status::Ok, Status::Ok, Status::Ok, Status::ViaNetwork].map(Some));
    assert_eq!(rig.settle(), message(PEER, Kind::Write, 0, 2, &body(word)));
}

//! The rules of the other strategies: a real switch's wires are recorded, and then tampered with.

use std::collections::{BTreeMap, VecDeque};

use multiplus_fabric::{Fabric, LinkState, RequestState, Switching};
use multiplus_machine::{BusId, Side};
use multiplus_message::{Header, Packet};
use multiplus_route::{Cube, Link};

use super::drawing::{self, IN, Links, SWITCH};
use super::{Checked, Rule, fires};
use multiplus::{Scenario, Testbench};

const OUT: Link = drawing::OUT[1];

#[derive(Clone, Default)]
struct Recorded {
    links: BTreeMap<Link, LinkState>,
    reservations: BTreeMap<Link, RequestState>,
}

fn fabric(switching: Switching) -> Fabric {
    Fabric::with_switching(Cube::new(2).unwrap(), 4, switching, 4)
}

/// Each source sends `counts` messages of 4 packets to port 1, whose sink is ready from `opens`.
fn record(switching: Switching, counts: [usize; 2], opens: usize) -> Vec<Recorded> {
    let (mut fabric, message) = (fabric(switching), Header { peer: 1, ..Header::default() }.packets());
    let mut sources = counts.map(|count| VecDeque::from(message.repeat(count)));
    let cycle = |now: usize| {
        (0..2).for_each(|port| fabric.offer(port, sources[port].front().copied()));
        fabric.accept(1, now >= opens);
        fabric.settle();
        let mut wires = Recorded::default();
        fabric.visit_valid_links(|link| wires.links.extend([(link, fabric.sent(link))]));
        fabric.visit_reservations(|link, state| wires.reservations.extend([(link, state)]));
        fabric.visit_entering(|port, _| drop(sources[port].drain(..1)));
        fabric.tick();
        wires
    };
    (0..60).map(cycle).collect()
}

fn check(cycles: &[Recorded], switching: Switching) -> Checked {
    let wires = |(&link, state): (&Link, &RequestState)| {
        (
            link,
            LinkState {
                valid: state.request.is_some(),
                packet: state.request.unwrap_or_default(),
                ready: state.ack,
            },
        )
    };
    let requests: Vec<Links> =
        cycles.iter().map(|cycle| cycle.reservations.iter().map(wires).collect()).collect();
    drawing::check(
        cycles.iter().zip(&requests).map(|(cycle, requests)| [&cycle.links, requests]),
        4,
        switching,
    )
}

/// A circuit is requested on level 1 in cycles 1 and 2, and acknowledged there in 2 and on level 0 in 3.
fn tampered(counts: [usize; 2], cycle: usize, link: Link, tamper: impl Fn(&mut RequestState)) -> Checked {
    let mut cycles = record(Switching::Circuit, counts, 0);
    tamper(cycles[cycle].reservations.entry(link).or_default());
    check(&cycles, Switching::Circuit)
}

#[test]
fn each_strategy_keeps_its_own_rules() {
    for &switching in Switching::all() {
        assert_eq!(check(&record(switching, [2, 2], 9), switching), Ok(()), "{switching}");
    }
}

#[test]
fn a_message_that_leaves_early_breaks_whole_message() {
    let early = check(&record(Switching::CutThrough, [1, 0], 0), Switching::StoreAndForward);
    fires(early, Rule::WholeMessage, SWITCH, "of which only 1 packets are there");
}

#[test]
fn a_message_that_follows_into_too_little_room_breaks_room_first() {
    let eager = check(&record(Switching::Wormhole, [1, 1], 5), Switching::CutThrough);
    fires(eager, Rule::RoomFirst, SWITCH, "has room for only 1 packets of 4");
}

#[test]
fn an_unreserved_packet_or_a_second_reservation_breaks_path_reserved() {
    let unreserved = check(&record(Switching::Wormhole, [1, 0], 0), Switching::Circuit);
    fires(unreserved, Rule::PathReserved, SWITCH, "crosses level 0 line 0 before its path is reserved");
    let again = tampered([1, 1], 5, OUT, |state| state.request = Some(Packet::new(0x80_u8)));
    fires(again, Rule::PathReserved, SWITCH, "reserved again before its message has left");
}

#[test]
fn a_wrong_request_or_an_early_acknowledgement_breaks_request_ack() {
    let unshifted = tampered([1, 0], 1, OUT, |state| state.request = Some(Packet::new(1_u8)));
    fires(unshifted, Rule::RequestAck, SWITCH, "which no input asked for");
    let dropped = tampered([1, 0], 2, OUT, |state| *state = RequestState::default());
    fires(dropped, Rule::RequestAck, SWITCH, "dropped or changed its request");
    for (cycle, link) in [(2, IN[0]), (3, IN[1]), (4, IN[0]), (3, OUT)] {
        fires(
            tampered([1, 0], cycle, link, |state| state.ack = true),
            Rule::RequestAck,
            SWITCH,
            "is acknowledged",
        );
    }
}

#[test]
fn a_second_reservation_while_the_rival_waits_breaks_switch_fairness() {
    let mut cycles = record(Switching::Circuit, [2, 0], 0);
    let waiting = RequestState { request: Some(Packet::new(1_u8)), ack: false };
    cycles.iter_mut().for_each(|wires| wires.reservations.extend([(IN[1], waiting)]));
    fires(check(&cycles, Switching::Circuit), Rule::SwitchFairness, SWITCH, "twice while its rival waits");
}

#[test]
fn under_every_strategy_what_breaks_no_deadlock_never_moves_again() {
    for &switching in &Switching::all()[1..] {
        for seed in 1..=3 {
            let settings = [
                format!("seed={seed}"),
                format!("fabric.switching={switching}"),
                format!("fabric.fifo_depth={}", switching.depth_needed(140) + seed - 1),
                "interface.timeout=20000".into(),
            ];
            let mut bench =
                Testbench::new(&Scenario::builtin("protocol-deadlock").unwrap().with(settings).unwrap());
            let report = bench.run();
            let violation = report.violation().filter(|violation| violation.rule == Rule::NoDeadlock);
            let block = &violation.unwrap_or_else(|| panic!("{report}")).block;
            let mut interfaces = (0..4).map(|cluster| BusId { cluster, side: Side::Data });
            let id = interfaces.find(|id| id.interface_path() == *block).unwrap();
            let machine = bench.machine_mut().unwrap();
            let progress = machine.interface(id).progress();
            (0..5000).for_each(|_| machine.tick());
            assert_eq!(machine.interface(id).progress(), progress, "{switching}, seed {seed}");
        }
    }
}

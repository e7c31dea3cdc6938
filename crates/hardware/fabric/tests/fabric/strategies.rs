//! The strategies other than wormhole: their times, their reservations, and what a blocked link waits for.

use multiplus_fabric::Switching::{self, Circuit, CutThrough, Rendezvous, StoreAndForward, Wormhole};
use multiplus_fabric::{Disturbance, Fabric, RequestState, Vectors};
use multiplus_message::Packet;
use multiplus_route::{Cube, Link};

use crate::equivalence::{check_fabric_against_plain, check_fabrics_against_each_other};
use crate::traffic::{Message, deliver};
use crate::wires::run;

const GATED: [Switching; 4] = [StoreAndForward, CutThrough, Rendezvous, Circuit];

/// For messages of up to 8 packets.
pub fn fabric(switching: Switching, ports: usize, depth: usize) -> Fabric {
    Fabric::with_switching(Cube::new(ports).unwrap(), depth, switching, 8)
}

#[test]
fn a_fabric_keeps_its_parameters_whichever_vectors_it_uses() {
    for (switching, depth, longest) in [(Wormhole, 3, 140), (CutThrough, 9, 8), (Circuit, 2, 8)] {
        let mut fabric = fabric(switching, 4, depth);
        for vectors in [Vectors::Widest, Vectors::Portable, Vectors::Bits256] {
            fabric.use_vectors(vectors);
            assert_eq!(
                (fabric.switching(), fabric.depth(), fabric.longest(), fabric.vectors()),
                (switching, depth, longest, vectors)
            );
        }
    }
}

#[test]
fn a_message_alone_takes_the_time_that_the_manual_gives_for_its_strategy() {
    let shapes = [2, 8, 256].into_iter().flat_map(|ports| GATED.map(|switching| (switching, ports)));
    for (switching, ports) in shapes.chain([(Circuit, 512), (Circuit, 2048)]) {
        let (stages, packets) = (u64::from(usize::ilog2(ports)), 5);
        let cycles = match switching {
            StoreAndForward => stages + (stages + 1) * packets,
            Rendezvous => (stages + 1) * (packets + 2),
            Circuit => 3 * stages + 2 + packets,
            _ => 2 * stages + packets,
        };
        // The second finds the path of the first free again.
        let messages = [0, cycles + 3].map(|at| Message {
            at,
            from: ports / 3,
            to: ports - 1,
            packets: packets as usize,
        });
        let times = deliver(&mut fabric(switching, ports, 8), &messages);
        assert_eq!(
            [times[0].1 + 1, times[1].1 + 1 - messages[1].at],
            [cycles; 2],
            "{switching}, {ports} ports"
        );
    }
}

#[test]
fn a_small_fabric_of_each_strategy_equals_a_plain_network() {
    for switching in GATED {
        check_fabric_against_plain(&|| fabric(switching, 4, 9), 4, 150);
    }
}

#[test]
fn two_words_that_reserve_paths_equal_a_plain_network() {
    check_fabric_against_plain(&|| fabric(Circuit, 256, 2), 16, 40);
}

#[test]
fn a_fabric_that_reserves_paths_equals_its_twin_that_is_awake_with_any_vectors() {
    for (switching, vectors) in [(Rendezvous, Vectors::Portable), (Circuit, Vectors::Bits256)] {
        check_fabrics_against_each_other(&|| [(); 2].map(|()| fabric(switching, 4, 8)), 2, 130, vectors);
    }
}

#[test]
fn a_request_runs_to_the_sink_and_is_acknowledged_back_whether_or_not_the_sink_is_ready() {
    let (mut fabric, mut trace) = (fabric(Circuit, 4, 2), Vec::new());
    fabric.offer(1, Some(Packet::new(2_u8)));
    fabric.accept(2, false);
    fabric.settle();
    for _ in 0..7 {
        let mut links = Vec::new();
        fabric.visit_reservations(|Link { level, line }, RequestState { request, ack }| {
            let route = request.map_or(String::new(), |route| format!("{:#x}", route.data()));
            links.push(format!("{level}.{line}:{route}{}", if ack { "!" } else { "" }));
        });
        trace.push((links.join(" "), fabric.source_ready(1)));
        run(&mut fabric, 1);
    }
    let due = [
        ("0.1:0x2", false),
        ("0.1:0x2 1.0:0x81", false),
        ("0.1:0x2 1.0:0x81 2.2:0x40", false),
        ("0.1:0x2 1.0:0x81 2.2:0x40!", false),
        ("0.1:0x2 1.0:0x81!", false),
        ("0.1:0x2!", false),
        ("", true),
    ];
    assert_eq!(trace, due.map(|(links, ready)| (links.to_owned(), ready)));
}

/// Each link that waits for another, as `level.line>level.line`.
fn waits(fabric: &Fabric) -> String {
    let cube = fabric.cube();
    let links = (0..=cube.stages()).flat_map(|level| (0..cube.ports()).map(move |line| Link { level, line }));
    let show = |link: Link| {
        fabric.awaited(link).map(|on| format!("{}.{}>{}.{}", link.level, link.line, on.level, on.line))
    };
    links.filter_map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_packet_waits_for_the_full_output_that_its_input_owns_or_asks_for() {
    for to in [0, 1] {
        let (mut fabric, route) = (fabric(Wormhole, 2, 2), Packet::new(to as u8));
        fabric.accept(to, false);
        fabric.offer(0, Some(route));
        run(&mut fabric, 2);
        assert_eq!(waits(&fabric), "", "the FIFO has room");
        // Bit 0 of a later packet is no route.
        fabric.offer(0, Some(Packet::new(1 - to as u8)));
        run(&mut fabric, 1);
        assert_eq!(waits(&fabric), format!("0.0>1.{to}"));
        fabric.offer(0, None);
        fabric.offer(1, Some(route));
        fabric.settle();
        assert_eq!(waits(&fabric), format!("0.1>1.{to}"));
        let flips = Packet::from_wires(1, 8);
        fabric.disturb(Link { level: 0, line: 1 }, Disturbance { flips, ..Disturbance::default() });
        assert_eq!(waits(&fabric), "", "the switch sees a route to its other output");
    }
}

#[test]
fn a_request_waits_for_its_own_acknowledgement_or_for_its_rivals_message_to_leave() {
    for to in [0, 1] {
        let (mut fabric, mut trace) = (fabric(Circuit, 2, 16), Vec::new());
        fabric.accept(to, false);
        (0..2).for_each(|port| fabric.offer(port, Some(Packet::new(to as u8))));
        fabric.settle();
        for _ in 0..6 {
            trace.push(waits(&fabric));
            run(&mut fabric, 1);
        }
        let (both, rival) = (format!("0.0>1.{to} 0.1>1.{to}"), format!("0.1>1.{to}"));
        assert_eq!(trace, ["", &both, &both, "", "", &rival]);
    }
}

#[test]
fn a_valid_that_is_stuck_high_is_a_request_only_at_level_0() {
    for level in 0..8 {
        let (mut fabric, mut requests) = (fabric(Circuit, 256, 1), 0);
        fabric.disturb(Link { level, line: 0 }, Disturbance { valid: Some(true), ..Disturbance::default() });
        run(&mut fabric, 2);
        fabric.visit_reservations(|_, _| requests += 1);
        assert_eq!(requests, if level == 0 { 3 } else { 0 }, "level {level}");
    }
}

#[test]
fn a_link_into_a_sink_waits_for_no_other() {
    let mut fabric = fabric(Wormhole, 256, 1);
    fabric.offer(0, Some(Packet::new(0_u8)));
    fabric.accept(0, false);
    run(&mut fabric, 20);
    let exit = fabric.cube().exit(0);
    assert_eq!((fabric.awaited(Link { level: 7, line: 0 }), fabric.awaited(exit)), (Some(exit), None));
}

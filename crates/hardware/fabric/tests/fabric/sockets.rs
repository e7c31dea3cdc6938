//! Switches that have been replaced.

use multiplus_fabric::{Disturbance, Fabric, Switching, Vectors};
use multiplus_message::Packet;
use multiplus_route::Link;
use multiplus_rtl::{Block, Cycle, Edge, NEVER, latch};
use multiplus_switch::{Switch, SwitchInputs, SwitchOutputs};

use crate::equivalence::check_fabrics_against_each_other;
use crate::fabric;

/// Puts the stock switch in the sockets of every `every`th place, from `first`.
fn check_stock<const N: usize>(ports: usize, (first, every): (usize, usize), busy_ports: usize, cycles: u64) {
    let fabrics = || {
        let [mut fitted, stock] = [(); 2].map(|()| fabric(ports, 2));
        for place in (first..stock.cube().switches()).step_by(every) {
            fitted.replace(stock.cube().switch(place), Box::new(Switch::<bool, N>::new(2, N - 1)));
        }
        [fitted, stock]
    };
    check_fabrics_against_each_other(&fabrics, busy_ports, cycles, Vectors::Widest);
}

#[test]
fn the_stock_switch_in_sockets_gives_the_same_signals_under_stalls_and_disturbances() {
    check_stock::<9>(2, (0, 1), 2, 500);
    for places in [(0, 1), (0, 2), (1, 3), (0, 12), (5, 12), (11, 12)] {
        check_stock::<9>(8, places, 8, 500);
        check_stock::<9>(8, places, 2, 500);
    }
}

#[test]
fn the_same_holds_across_words_that_sleep_and_for_wider_packets() {
    check_stock::<9>(256, (0, 3), 4, 200);
    check_stock::<10>(512, (1, 2), 4, 100);
}

/// No registers.
struct Gates(fn(&SwitchInputs) -> SwitchOutputs);

impl Block for Gates {
    type In = SwitchInputs;
    type Out = SwitchOutputs;

    fn outputs(&self, inputs: &SwitchInputs) -> SwitchOutputs {
        self.0(inputs)
    }

    fn tick(&mut self, _: &SwitchInputs, _: Edge) -> bool {
        false
    }
}

fn replace(fabric: &mut Fabric, place: usize, gates: fn(&SwitchInputs) -> SwitchOutputs) {
    fabric.replace(fabric.cube().switch(place), Box::new(Gates(gates)));
}

#[test]
fn through_switches_that_are_plain_wires_a_packet_and_its_ready_cross_within_the_cycle() {
    let (mut fabric, packet) = (fabric(64, 2), Packet::new(0x5a_u8));
    for place in 0..fabric.cube().switches() {
        replace(&mut fabric, place, |pins| SwitchOutputs {
            in_ready: pins.out_ready,
            out_valid: pins.in_valid,
            out_data: pins.in_data,
        });
    }
    let sink =
        (0..6).fold(Link { level: 0, line: 11 }, |link, _| link.receiver().0.output(link.receiver().1));
    let stall = Disturbance { valid: Some(false), ready: Some(false), ..Disturbance::default() };
    for (offer, is_ready, is_stalled) in [
        (Some(packet), true, false),
        (Some(packet), false, false),
        (None, true, false),
        (Some(packet), true, true),
        (Some(packet), true, false),
    ] {
        fabric.offer(11, offer);
        fabric.accept(sink.line, is_ready);
        fabric.settle();
        fabric.disturb(Link { level: 0, line: 11 }, if is_stalled { stall } else { Disturbance::default() });
        let seen = (fabric.arriving(sink.line), fabric.source_ready(11), fabric.unsettled());
        assert_eq!(seen, (offer.filter(|_| !is_stalled), is_ready && !is_stalled, None));
        for _ in 0..3 {
            fabric.tick();
            fabric.settle();
        }
        assert!(fabric.is_asleep());
    }
}

#[test]
fn a_loop_is_reported_for_as_long_as_it_lasts() {
    let mut fabric = fabric(4, 2);
    let first = Link { level: 0, line: 0 }.receiver().0;
    let second = first.output(0).receiver().0;
    let places = [first, second].map(|switch| fabric.cube().switch_number(switch));
    // The first offers only while the second is not ready, which it is whenever it has an offer.
    replace(&mut fabric, places[0], |pins| SwitchOutputs {
        out_valid: [pins.in_valid[0] && !pins.out_ready[0], false],
        ..Default::default()
    });
    replace(&mut fabric, places[1], |pins| SwitchOutputs { in_ready: pins.in_valid, ..Default::default() });
    for is_offered in [false, true, true, true, false] {
        fabric.offer(0, is_offered.then(Packet::default));
        fabric.settle();
        assert_eq!(fabric.unsettled().is_some_and(|switch| [first, second].contains(&switch)), is_offered);
        fabric.tick();
    }
}

/// Offers a packet from the cycle after its alarm on.
struct Timer(Cycle);

impl Block for Timer {
    type In = SwitchInputs;
    type Out = SwitchOutputs;

    fn outputs(&self, _: &SwitchInputs) -> SwitchOutputs {
        SwitchOutputs { out_valid: [self.0 == NEVER, false], ..Default::default() }
    }

    fn tick(&mut self, _: &SwitchInputs, edge: Edge) -> bool {
        edge.now >= self.0 && latch(&mut self.0, NEVER)
    }

    fn alarm(&self) -> Cycle {
        self.0
    }
}

#[test]
fn an_alarm_rings_though_nothing_else_moves() {
    let mut fabric = fabric(2, 2);
    fabric.replace(fabric.cube().switch(0), Box::new(Timer(1020)));
    fabric.skip_to(1000);
    for now in 1000..1030 {
        fabric.settle();
        assert_eq!(fabric.arriving(0).is_some(), now > 1020, "cycle {now}");
        fabric.tick();
    }
    assert!(fabric.is_asleep());
}

#[test]
#[should_panic(expected = "no wires for reservations")]
fn a_fabric_that_reserves_has_no_sockets() {
    replace(&mut crate::strategies::fabric(Switching::Circuit, 2, 2), 0, |_| SwitchOutputs::default());
}

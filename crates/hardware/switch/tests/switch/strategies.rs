//! The gates of each strategy, cycle by cycle, and their signals.

use std::collections::VecDeque;
use std::panic::catch_unwind;

use multiplus_rtl::OneLane;
use multiplus_switch::Switching::{self, Circuit, CutThrough, Rendezvous, StoreAndForward, Wormhole};
use multiplus_switch::{GatedSwitch, Inputs};

use crate::{One, inputs};
use multiplus_rigs::Signals;

/// A message of four packets for output 1, as an input sends it.
const MESSAGE: [u64; 4] = [0x003, 0x100, 0x100, 0x0ff];

/// Sends `messages` into `input`. The next stage acknowledges a request in its second cycle, and takes
/// packets from cycle `ready_from`. Gives a line of a waveform for each name, a value for each cycle.
fn waves(
    mut switch: GatedSwitch<bool, 9>,
    (input, messages): (usize, usize),
    ready_from: usize,
    cycles: usize,
    names: &str,
) -> Vec<String> {
    let (mut source, mut ack) = (VecDeque::from(MESSAGE.repeat(messages)), false);
    let mut waves = vec![Vec::new(); names.split(' ').count()];
    for cycle in 0..cycles {
        let offers = [0, 1].map(|port| source.front().copied().filter(|_| port == input));
        let asks = offers.map(|offer| offer.filter(|_| !switch.acknowledged()[input]));
        let (packets, requests) = (inputs(offers, [false, cycle >= ready_from]), inputs(asks, [false, ack]));
        let signals = Signals::of(|probe| {
            switch.probe_ports(&packets, &mut OneLane(0, probe));
            switch.probe_lanes(&requests, &mut OneLane(0, probe));
        });
        waves.iter_mut().zip(names.split(' ')).for_each(|(wave, name)| wave.push(signals.show(name)));
        source.drain(..usize::from(switch.ready()[input]));
        ack = switch.request(1) && !ack;
        let before = switch.clone();
        assert_eq!(switch.clock(&packets, &requests), switch != before, "cycle {cycle}");
    }
    let join =
        |wave: Vec<String>| wave.join(if wave.iter().all(|value| value.len() == 1) { "" } else { " " });
    waves.into_iter().map(join).collect()
}

fn switch(switching: Switching, depth: usize) -> GatedSwitch<bool, 9> {
    GatedSwitch::new(switching, MESSAGE.len(), depth, 8)
}

#[test]
fn each_strategy_has_its_name_its_gates_and_its_least_depth() {
    let row = |&switching: &Switching| {
        let gates = [switching.stores(), switching.waits_for_room(), switching.reserves()];
        (switching.to_string(), gates.map(u8::from), switching.depth_needed(140))
    };
    let due = [
        ("wormhole", [0, 0, 0], 1),
        ("store-and-forward", [1, 1, 0], 140),
        ("cut-through", [0, 1, 0], 140),
        ("rendezvous", [1, 0, 1], 140),
        ("circuit", [0, 0, 1], 1),
    ];
    assert!(Switching::all().iter().map(row).eq(due.map(|(name, gates, depth)| (name.into(), gates, depth))));
    assert!(catch_unwind(|| switch(CutThrough, 3)).is_err());
}

#[test]
fn a_stored_message_is_offered_once_its_last_packet_is_in() {
    let names = "in_0_ready output_1.whole out_1_valid output_1.last out_1_data";
    assert_eq!(
        waves(switch(StoreAndForward, 4), (0, 1), 0, 10, names),
        [
            "0111100000",
            "0000011110",
            "0000011110",
            "0000000010",
            "0x0 0x0 0x0 0x0 0x0 0x101 0x100 0x100 0xff 0x0"
        ]
    );
}

#[test]
fn a_route_packet_waits_until_the_longest_message_would_fit() {
    // The first message lies in the FIFO until cycle 8, and then leaves a packet in each cycle.
    for (depth, ready, room) in [
        (4, "01111000000011110", "11000000000010000"),
        (6, "01111000001111000", "11110000001111111"),
        (8, "01111011110000000", "11111110000011111"),
    ] {
        assert_eq!(
            waves(switch(CutThrough, depth), (1, 2), 8, 17, "in_1_ready output_1.room"),
            [ready, room]
        );
    }
}

#[test]
fn a_reservation_is_passed_on_acknowledged_and_held_until_the_last_packet_leaves() {
    for (input, route) in [(0, "0x101"), (1, "0x81")] {
        let names =
            format!("in_{input}_request out_1_request out_1_ack in_{input}_ack in_{input}_ready out_1_valid");
        assert_eq!(
            waves(switch(Circuit, 2), (input, 1), 0, 10, &names),
            ["1111000000", "0110000000", "0010000000", "0001000000", "0000111100", "0000011110"]
        );
        assert_eq!(
            waves(switch(Circuit, 2), (input, 1), 0, 10, "output_1.reservation_state out_1_route"),
            [
                "FREE REQUEST REQUEST ACK HELD HELD HELD HELD HELD FREE",
                &format!("0x0 {route} {route} 0x0 0x0 0x0 0x0 0x0 0x0 0x0")
            ]
        );
    }
}

#[test]
fn a_strategy_shows_the_signals_of_its_own_gates() {
    let ports = |[valid, data, ready]: [&str; 3]| {
        ["in_0", "in_1", "out_0", "out_1"]
            .map(|port| format!("{port}_{valid}:1 {port}_{data}:9 {port}_{ready}:1"))
            .join(" ")
    };
    let wormhole = Signals::of(|probe| One::new(4, 8).probe_ports(&Inputs::LOW, &mut OneLane(0, probe)));
    assert_eq!(wormhole.declared(), ports(["valid", "data", "ready"]));
    for (switching, has_room, reserves) in [
        (Wormhole, false, false),
        (CutThrough, true, false),
        (StoreAndForward, true, false),
        (Rendezvous, false, true),
    ] {
        let switch = switch(switching, 4);
        let packets = Signals::of(|probe| switch.probe_ports(&Inputs::LOW, &mut OneLane(0, probe)));
        assert_eq!(packets.declared(), wormhole.declared());
        let rest = Signals::of(|probe| switch.probe_lanes(&Inputs::LOW, &mut OneLane(0, probe))).declared();
        let shown =
            [" output_0.room:1", " output_0.reservation_state:2", &ports(["request", "route", "ack"])];
        assert_eq!(
            shown.map(|signals| rest.contains(signals)),
            [has_room, reserves, reserves],
            "{switching}"
        );
    }
}

#[test]
fn a_longer_message_is_whole_only_with_the_packet_that_its_size_makes_the_last() {
    let mut switch = GatedSwitch::<bool, 9>::new(StoreAndForward, 6, 6, 8);
    // The route packet is offered twice, as the first cycle grants the output.
    for packet in [0x001, 0x001, 0x122, 0x122, 0x003, 0x004, 0x005] {
        assert!(!switch.valid(1));
        switch.clock(&inputs([Some(packet), None], [true; 2]), &Inputs::LOW);
    }
    assert!(switch.valid(1));
}

//! Header shifting and partitions.

use multiplus_message::Packet;
use multiplus_route::{Cube, Link, Partition, shift_route};
use multiplus_rtl::Bits;

use crate::cube;

/// Steers a route packet by its own bit 0, and checks each hop against `path`.
fn check_route(cube: Cube, from: usize, to: usize) {
    let (mut link, mut route) = (Link { level: 0, line: from }, Packet::new(to as u16));
    for hop in cube.path(from, to) {
        assert_eq!(((hop.switch, hop.input), hop.output), (link.receiver(), usize::from(route.data() & 1)));
        (link, route) = (hop.switch.output(hop.output), cube.shifted(route, hop.input));
    }
    let source_on_top = Packet::new((from << (cube.stages().max(8) - cube.stages())) as u16);
    assert_eq!((link, route, cube.source_of(route)), (cube.exit(to), source_on_top, from));
}

#[test]
fn all_128_by_128_routes_arrive_holding_their_source() {
    (0..128 * 128).for_each(|pair| check_route(cube(128), pair / 128, pair % 128));
}

#[test]
fn routes_arrive_at_every_size() {
    for ports in (1..=15).map(|stages| 1 << stages) {
        let samples = [0, 1, 0x2aaa, 0x5555, 0x1234, 0x7fff].map(|port| port % ports);
        samples.iter().for_each(|&from| samples.iter().for_each(|&to| check_route(cube(ports), from, to)));
    }
}

#[test]
fn a_shift_keeps_good_parity_good_and_bad_parity_bad() {
    for (wires, input) in (0..512).flat_map(|wires| [(wires, 0), (wires, 1)]) {
        let route = Packet::from_wires(wires, 8);
        let shifted = cube(128).shifted(route, input.into());
        assert_eq!(
            (shifted.byte(), shifted.is_intact()),
            (route.byte() / 2 + 128 * input, route.is_intact())
        );
    }
}

#[test]
fn spare_wires_between_data_and_parity_stay_low() {
    assert_eq!(shift_route(&Bits::<bool, 12>::splat(0xfff), true, 9).lane(0), 0x9ff);
}

#[test]
fn a_partition_is_the_ports_that_agree_in_its_fixed_bits() {
    let partition = Partition::around(0b0110, 0b1100);
    assert_eq!((0..16).filter(|&port| partition.contains(port)).collect::<Vec<_>>(), [4, 5, 6, 7]);
    assert_eq!([0b1001, 0b0010, 0b1111].map(|port| partition.nearest(port)), [5, 6, 7]);
}

#[test]
fn routes_inside_any_partition_stay_on_its_lines() {
    for (fixed, from) in (0..32 * 32).map(|pair| (pair / 32, pair % 32)) {
        let partition = Partition::around(from, fixed);
        for to in (0..32).filter(|to| (to ^ from) & fixed == 0) {
            assert!(cube(32).path(from, to).all(|hop| partition.contains(hop.switch.line(hop.output))));
        }
    }
}

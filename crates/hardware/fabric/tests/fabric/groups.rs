//! Ports in groups of 128, against ports one at a time.

use multiplus_fabric::{PortBits, PortValues};
use multiplus_message::Packet;
use multiplus_rigs::check;
use multiplus_route::Link;
use proptest::collection::vec;

use crate::fabric;

#[test]
fn a_lane_is_the_same_port_in_bits_and_values() {
    let cases = (0..128).map(|lane| vec![lane]).chain([vec![], vec![0, 16, 32, 48, 64], (0..128).collect()]);
    for lanes in cases {
        let mut bits = PortBits::default();
        lanes.iter().for_each(|&lane| bits.set(lane, true));
        assert!(bits.lanes().take(129).eq(lanes.iter().copied()) && bits.any() != lanes.is_empty());
        let mut values = bits.spread();
        assert!((0..128).all(|lane| (values.get(lane) != 0) == lanes.contains(&lane)));
        assert_eq!(values.gather(), bits);
        for &lane in &lanes {
            values.set(lane, 0);
            bits.set(lane, false);
            assert_eq!(values.gather(), bits);
        }
    }
}

#[test]
fn a_group_offers_each_packet_at_the_port_of_its_lane() {
    check(vec(0..512_u16, 512), |data| {
        let (mut fabric, mut offers) = (fabric(512, 2), [None; 512]);
        assert_eq!(fabric.groups(), 4);
        for group in 0..4 {
            let (mut packets, mut valid) = <(PortValues, PortBits)>::default();
            for lane in (0..128).filter(|lane| lane % 3 != 0) {
                let (port, packet) = (fabric.source_at(group, lane), Packet::new(data[128 * group + lane]));
                assert_eq!(fabric.source_lane(port), (group, lane));
                packets.set(lane, packet.raw());
                valid.set(lane, true);
                offers[port] = Some(packet);
            }
            fabric.offer_group(group, &packets, valid);
        }
        fabric.settle();
        let sent = (0..512).map(|line| fabric.sent(Link { level: 0, line }));
        assert!(sent.map(|link| link.valid.then_some(link.packet)).eq(offers));
    });
}

#[test]
fn the_wires_of_two_groups_combine_lane_by_lane() {
    let multiples = |of: usize| {
        let mut bits = PortBits::default();
        (0..128).step_by(of).for_each(|lane| bits.set(lane, true));
        bits
    };
    let (twos, threes) = (multiples(2), multiples(3));
    assert!((twos | threes).lanes().eq((0..128).filter(|lane| lane % 2 == 0 || lane % 3 == 0)));
    assert!(twos.without(threes).lanes().eq((0..128).filter(|lane| lane % 2 == 0 && lane % 3 != 0)));
}

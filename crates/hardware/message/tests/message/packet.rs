//! Packets and their parity.

use multiplus_message::Packet;

#[test]
fn parity_is_odd_and_on_wire_8() {
    assert_eq!(
        [0x00_u8, 0x01, 0x03, 0xff].map(|byte| Packet::new(byte).wires(8)),
        [0x100, 0x001, 0x103, 0x1ff]
    );
    for byte in 0..=255_u8 {
        let packet = Packet::new(byte);
        assert_eq!((packet.byte(), packet.data(), packet.wires(8).count_ones() % 2), (byte, byte.into(), 1));
    }
}

#[test]
fn one_flipped_wire_shows_and_two_do_not() {
    let wire = |wire: u32| Packet::from_wires(1 << wire, 8);
    for packet in (0..=255_u8).map(Packet::new) {
        assert!(packet.is_intact());
        for first in 0..9 {
            let damaged = packet.flipped(wire(first));
            assert_eq!((damaged.wires(8), damaged.is_intact()), (packet.wires(8) ^ 1 << first, false));
            assert!((0..9).all(|second| damaged.flipped(wire(second)).is_intact()));
        }
    }
}

#[test]
fn a_wide_packet_has_its_parity_above_its_data() {
    for width in 8..=15 {
        let data = 1_u16 << (width - 1) | 1;
        let packet = Packet::new(data);
        assert_eq!(
            (packet.wires(width), packet.raw(), packet.data()),
            (1 << width | data, 0x8000 | data, data)
        );
        assert_eq!(
            [Packet::from_wires(1 << width | data, width), Packet::from_raw(0x8000 | data)],
            [packet; 2]
        );
    }
    assert_eq!(Packet::new(0x8001_u16).raw(), 1, "bit 15 is not data");
}

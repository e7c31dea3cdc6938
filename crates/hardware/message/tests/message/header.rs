//! Types, sizes, the vote and the tag.

use std::collections::BTreeSet;

use multiplus_message::Kind::*;
use multiplus_message::{Header, Kind, SizeCode, Tag, vote};
use multiplus_rtl::Bits;
use multiplus_rtl::Named;

use multiplus_rigs::Signals;
use multiplus_rtl::Wires;

const LENGTHS: [usize; 16] = [4, 5, 6, 8, 12, 13, 14, 16, 20, 28, 36, 44, 68, 76, 132, 140];

#[test]
fn each_type_has_its_code_and_its_parts() {
    let table = [
        (Damaged, "DAMAGED", false, false),
        (Read, "READ", true, false),
        (Write, "WRITE", true, true),
        (Dma, "DMA", true, true),
        (Refused, "REFUSED", false, false),
        (ReadReply, "READ_REPLY", false, true),
        (WriteReply, "WRITE_REPLY", false, false),
        (DmaReply, "DMA_REPLY", false, false),
    ];
    for (code, (kind, name, preamble, data)) in (0..).zip(table) {
        assert_eq!((kind.code(), kind.name(), kind.is_transaction()), (code, name, preamble));
        for bytes in (0..8).map(|log| 1 << log) {
            let packets = 4 + 8 * usize::from(preamble) + bytes * usize::from(data);
            assert_eq!((kind.packets(bytes), kind.size(bytes).packets()), (packets, packets));
        }
    }
    assert_eq!([Read, Write, Dma].map(Kind::reply), [ReadReply, WriteReply, DmaReply]);
}

#[test]
fn the_forms_of_message_have_exactly_the_16_lengths() {
    let lengths = Kind::ALL.into_iter().flat_map(|kind| (0..8).map(move |log| kind.packets(1 << log)));
    assert_eq!(lengths.collect::<BTreeSet<_>>(), BTreeSet::from(LENGTHS));
}

#[test]
fn a_size_code_is_an_index_into_the_lengths() {
    for packets in 0..400 {
        let code = LENGTHS.iter().position(|&length| length == packets).map(|code| code as u8);
        let fields = SizeCode::of(packets).map(|size| (size.code(), size.byte(), size.packets()));
        assert_eq!(fields, code.map(|code| (code, code << 4 | code, packets)));
    }
}

#[test]
fn a_voted_bit_is_1_where_at_least_three_copies_are() {
    for copies in 0..=u16::MAX {
        let [first, second] = copies.to_be_bytes();
        let expected: u8 =
            (0..4).map(|bit| u8::from((copies >> bit & 0x1111).count_ones() >= 3) << bit).sum();
        assert_eq!(SizeCode::vote(first, second).code(), expected, "{copies:#06x}");
        let [first, second] = [first, second].map(|packet| Bits::<bool, 8>::splat(packet.into()));
        assert_eq!(vote(&first, &second).lane(0), expected.into(), "{copies:#06x}, as wires");
    }
}

#[test]
fn a_tag_is_type_epoch_and_module() {
    for (code, kind) in (0..).zip(Kind::ALL) {
        for (epoch, module) in (0..16).flat_map(|module| [(false, module), (true, module)]) {
            let (tag, byte) = (Tag { kind, epoch, module }, 32 * code + 16 * u8::from(epoch) + module);
            assert_eq!((tag.byte(), Tag::from_byte(byte)), (byte, tag));
        }
    }
}

#[test]
fn a_header_is_route_size_size_and_tag() {
    let header = Header { peer: 127, size: Write.size(16), tag: Tag { kind: Write, epoch: true, module: 9 } };
    assert_eq!(header.packets().map(|packet| packet.wires(8)), [0x07f, 0x199, 0x199, 0x159]);
    let signals = Signals::of(|probe| header.probe(probe));
    assert_eq!(signals.declared(), "peer:8 size:4 kind:3 epoch:1 module:4");
    assert_eq!(signals.show("peer size kind epoch module"), "127 9 WRITE 1 9");
}

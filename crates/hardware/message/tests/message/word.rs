//! Addresses, address words and byte lanes.

use std::panic::catch_unwind;

use multiplus_message::{Address, Word};

#[test]
fn an_address_is_cluster_position_and_offset() {
    for (bits, node, cluster, position, offset) in
        [(0, 0, 0, 0, 0), (0xf_ffff_ffff, 1023, 127, 7, 0x3ff_ffff), (0x0_b512_3456, 45, 5, 5, 0x112_3456)]
    {
        let address = Address::new(node, offset);
        assert_eq!((address.bits(), Address::from_bits(0xabc << 36 | bits)), (bits, address));
        assert_eq!(
            (address.node(), address.cluster(), address.position(), address.offset()),
            (node, cluster, position, offset)
        );
    }
    assert_eq!(Address::new(1, 0x2a).to_string(), "0x400002a");
}

#[test]
fn addresses_add_across_nodes_and_align_downwards() {
    assert_eq!(Address::new(1, 0x3ff_fffe).plus(5), Address::new(2, 3));
    assert_eq!(Address::new(1023, 0x3ff_ffff).plus(1), Address::new(0, 0));
    assert_eq!([1, 8, 128].map(|bytes| Address::new(0, 0x1ff).aligned(bytes).bits()), [0x1ff, 0x1f8, 0x180]);
}

#[test]
fn impossible_addresses_and_sizes_are_refused() {
    assert!(catch_unwind(|| Address::new(1024, 0)).is_err());
    assert!(catch_unwind(|| Address::new(0, 64 << 20)).is_err());
    for bytes in [0, 3, 256] {
        assert!(catch_unwind(|| Word::read(Address::default(), bytes)).is_err());
    }
}

#[test]
fn a_word_is_laid_out_as_mbus_has_it() {
    let address = Address::from_bits(0x9_8765_4380);
    assert_eq!(Word::write(address, 1).0, 0x0000_0009_8765_4380);
    assert_eq!(Word::read(address, 128).by(10).0, 0xa000_0719_8765_4380);
    assert_eq!(Word::write(address, 32).in_control_space().in_control_space().0, 0x0400_0509_8765_4380);
    assert_eq!(Word(u64::MAX).by(2).0, 0x2fff_ffff_ffff_ffff, "other bits are carried untouched");
}

#[test]
fn each_bit_of_a_word_belongs_to_at_most_one_field() {
    for bit in 0..64 {
        let word = Word(1 << bit);
        let field =
            |low: u32, width: u32| if (low..low + width).contains(&bit) { 1 << (bit - low) } else { 0 };
        assert_eq!((word.is_read(), word.is_control()), (bit == 36, bit == 58));
        assert_eq!([word.address().bits() as usize, word.module()], [field(0, 36), field(60, 4)]);
        assert_eq!(word.bytes(), 1 << field(40, 3));
    }
}

#[test]
fn address_bits_below_the_size_are_ignored() {
    let word = Word::read(Address::new(0, 0x17), 4);
    assert_eq!((word.address().bits(), word.lanes()), (0x14, 0xffff_ffff));
}

#[test]
fn a_byte_travels_on_the_lines_that_its_address_names() {
    let data: Vec<u8> = (1..=128).collect();
    for (bytes, beats) in [(1, 1), (2, 1), (4, 1), (8, 1), (16, 2), (32, 4), (64, 8), (128, 16)] {
        for offset in (0..256).step_by(bytes) {
            let word = Word::write(Address::new(9, offset as u32), bytes);
            assert_eq!(word.beats(), beats);
            let mut stored = [0; 128];
            for beat in 0..beats {
                let (mut lines, mut lanes) = (0, 0);
                let carried = (0..bytes).filter(|index| index / 8 == usize::from(beat));
                assert!(word.span(beat).eq(carried.clone()));
                for index in carried {
                    let lowest = 56 - 8 * ((offset + index) % 8);
                    lines |= u64::from(data[index]) << lowest;
                    lanes |= 0xff << lowest;
                }
                assert_eq!((word.load(&data, beat), word.lanes()), (lines, lanes));
                assert_eq!(word.is_last(beat), beat == beats - 1);
                word.store(&mut stored, beat, lines | !lanes);
            }
            assert_eq!(stored[..bytes], data[..bytes]);
            assert!(stored[bytes..].iter().all(|&byte| byte == 0), "unused lanes are not stored");
        }
    }
}

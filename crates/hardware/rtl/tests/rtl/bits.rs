//! Vectors of wires.

use multiplus_rigs::{check, wide};
use multiplus_rtl::{Bits, Lanes, Wide};
use proptest::array::uniform4;

type Byte = Bits<bool, 8>;

#[test]
fn a_u16_is_sixteen_lanes() {
    use multiplus_rtl::Lanes;
    assert!((0..16).all(|lane| 0x8004_u16.lane(lane) == (lane == 2 || lane == 15)));
    assert_eq!((0_u16.any(), 2_u16.any(), 0x00ff_u16.mux(0x1234, 0xabcd)), (false, true, 0xab34));
}

#[test]
fn wire_0_is_least_significant_and_excess_bits_are_cut() {
    assert_eq!(Bits::<bool, 4>::splat(0b1_0011).0, [true, true, false, false]);
    assert_eq!(Bits([false, true, true, false, true]).lane(0), 0b10110);
    assert_eq!(Bits::<Wide, 9>::splat(0x1a5).lane(511), 0x1a5);
    assert_eq!(Byte::splat(0b1011_0100).slice::<3>(2).lane(0), 0b101);
}

#[test]
fn a_byte_equals_only_its_own_value() {
    for value in 0..256 {
        let equal: Vec<_> = (0..256).filter(|&other| Byte::splat(value).equals(other)).collect();
        assert_eq!(equal, [value]);
    }
}

#[test]
fn decrement_subtracts_its_enable_and_wraps() {
    for value in 0..256 {
        assert_eq!(Byte::splat(value).decrement(false).lane(0), value);
        assert_eq!(Byte::splat(value).decrement(true).lane(0), (value + 255) % 256);
    }
}

#[test]
fn each_lane_computes_with_its_own_number() {
    check((uniform4(wide()), uniform4(wide()), wide()), |(a, b, select)| {
        let (a, b) = (Bits(a), Bits(b));
        let table = std::array::from_fn(|address| (address * 37 + 90) as u8);
        let (chosen, less, five, stored) =
            (Bits::mux(select, &a, &b), a.decrement(select), a.equals(5), a.look_up(&table));
        let mut loaded = b;
        loaded.load(select, &a);
        assert_eq!(loaded, chosen);
        for lane in 0..512 {
            let (a, b, select) = (a.lane(lane), b.lane(lane), select.lane(lane));
            assert_eq!(chosen.lane(lane), if select { a } else { b });
            assert_eq!(less.lane(lane), (a + 16 - u64::from(select)) % 16);
            assert_eq!(five.lane(lane), a == 5);
            assert_eq!(stored.lane(lane), table[a as usize].into());
        }
    });
}

//! Lanes and masks.

use multiplus_rigs::{check, wide};
use multiplus_rtl::{Lanes, Wide, bit, ones, set_bit};

#[test]
fn one_lane_is_a_bool() {
    for level in [false, true] {
        assert_eq!([bool::splat(level), level.lane(0), level.any()], [level; 3]);
        for (high, low) in [(false, false), (false, true), (true, false), (true, true)] {
            assert_eq!(level.mux(high, low), if level { high } else { low });
        }
    }
}

#[test]
fn each_of_512_lanes_is_one_bit_of_one_row() {
    assert_eq!(Wide::LANES, 512);
    assert!(!Wide::LOW.any() && Wide::HIGH.any());
    for high in 0..512 {
        let mut word = Wide::LOW;
        word.0[high / 64] = 1 << (high % 64);
        assert!(word.any());
        assert_eq!((0..512).filter(|&lane| word.lane(lane)).collect::<Vec<_>>(), [high]);
    }
}

#[test]
fn wide_operators_act_on_each_lane_alone() {
    check((wide(), wide(), wide()), |(a, b, c)| {
        let words = [a & b, a | b, a ^ b, !a, a.mux(b, c), Wide::splat(true), Wide::splat(false)];
        for lane in 0..512 {
            let [a, b, c] = [a, b, c].map(|word| word.lane(lane));
            let expected = [a & b, a | b, a ^ b, !a, if a { b } else { c }, true, false];
            assert_eq!(words.map(|word| word.lane(lane)), expected, "lane {lane}");
        }
    });
}

#[test]
fn driving_one_wire_of_a_mask_leaves_the_others() {
    let mut mask = 0b1010;
    assert_eq!([0, 1, 2, 3, 15].map(|index| bit(mask, index)), [false, true, false, true, false]);
    for (index, high, expected) in [(1, true, 0xa), (2, false, 0xa), (15, true, 0x800a), (3, false, 0x8002)] {
        set_bit(&mut mask, index, high);
        assert_eq!(mask, expected);
    }
}

#[test]
fn ones_are_listed_lowest_first() {
    let listed = |mask: u64| ones(mask).take(65).collect::<Vec<_>>();
    assert_eq!(listed(0), []);
    assert_eq!(listed(1 << 63 | 0b10_1101), [0, 2, 3, 5, 63]);
}

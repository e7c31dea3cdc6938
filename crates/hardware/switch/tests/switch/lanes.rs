//! One lane equals many.

use multiplus_rigs::{check, steps, values, wide};
use multiplus_rtl::{Bits, Lanes, Wide};
use multiplus_switch::{Inputs, Switch};
use proptest::array::uniform2;
use proptest::collection::vec;

/// Random wires: messages of any length, with bad parity and sizes that disagree.
pub fn compare<const N: usize>(depth: usize, width: usize, every: usize, cycles: usize) {
    let port = (uniform2(wide()), vec(wide(), N), uniform2(wide()));
    check(steps(uniform2(port), cycles), |steps| {
        let mut many = Switch::<Wide, N>::new(depth, width);
        let mut ones: Vec<_> =
            (0..512).step_by(every).map(|lane| (lane, Switch::new(depth, width))).collect();
        for (cycle, ports) in steps.iter().enumerate() {
            let valid = ports.each_ref().map(|&([a, b], ..)| a | b);
            let data = ports.each_ref().map(|(_, data, _)| Bits::from_fn(|wire| data[wire]));
            let ready = ports.each_ref().map(|&(.., [a, b])| if cycle % 64 < 32 { a & b } else { a | b });
            let written = many.clock(&Inputs { valid, data, ready });
            for (lane, one) in &mut ones {
                let level = |wire: Wide| wire.lane(*lane);
                let data = data.map(|data| Bits(data.0.map(level)));
                assert_eq!(
                    one.clock(&Inputs { valid: valid.map(level), data, ready: ready.map(level) }),
                    level(written)
                );
                assert_eq!(one.ready(), many.ready().map(level));
                assert_eq!(
                    values(|probe| one.probe(0, probe)),
                    values(|probe| many.probe(*lane, probe)),
                    "lane {lane}, cycle {cycle}"
                );
            }
        }
    });
}

#[test]
fn wide_packets_in_one_lane_equal_those_in_many() {
    compare::<16>(2, 12, 73, 100);
}

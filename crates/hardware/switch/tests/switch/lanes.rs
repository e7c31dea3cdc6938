//! One lane equals many.

use multiplus_rtl::{Bits, Lanes, Wide};
use multiplus_switch::{Inputs, Switch};

use multiplus_rigs::{Dice, values};

/// Random wires: messages of any length, with bad parity and sizes that disagree.
pub fn compare<const N: usize>(depth: usize, width: usize, every: usize, cycles: usize) {
    let mut dice = Dice(5);
    let mut random = || Wide([(); Wide::ROWS].map(|()| dice.word()));
    let mut many = Switch::<Wide, N>::new(depth, width);
    let mut ones: Vec<_> = (0..512).step_by(every).map(|lane| (lane, Switch::new(depth, width))).collect();
    for cycle in 0..cycles {
        let Inputs { valid, data, ready } = Inputs::<Wide, N> {
            valid: [(); 2].map(|()| random() | random()),
            data: [(); 2].map(|()| Bits::from_fn(|_| random())),
            ready: [(); 2].map(|()| if cycle % 64 < 32 { random() & random() } else { random() | random() }),
        };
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
}

#[test]
fn wide_packets_in_one_lane_equal_those_in_many() {
    compare::<16>(2, 12, 73, 100);
}

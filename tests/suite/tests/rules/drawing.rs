//! The link rules, on the drawn wires of one switch.

use std::collections::BTreeMap;

use multiplus_check::links::{Breaches, Shape, SwitchRules};
use multiplus_check::{Checked, Names};
use multiplus_fabric::{LinkState, LinkWires, Pins, Switching};
use multiplus_route::{Cube, Link};
use multiplus_rtl::Bits;

pub const SWITCH: &str = "fabric.stage_0.switch_0";
pub const IN: [Link; 2] = [Link { level: 0, line: 0 }, Link { level: 0, line: 1 }];
pub const OUT: [Link; 2] = [Link { level: 1, line: 0 }, Link { level: 1, line: 1 }];

/// The links that are not low in one cycle.
pub type Links = BTreeMap<Link, LinkState>;

pub fn names() -> Names {
    Names { cube: Cube::new(2).unwrap(), machine: None }
}

fn pins(links: &Links) -> Pins<bool, 9> {
    let wires = |link| {
        let LinkState { valid, packet, ready } = links.get(&link).copied().unwrap_or_default();
        LinkWires { valid, data: Bits::splat(packet.wires(8).into()), ready }
    };
    Pins { inputs: IN.map(wires), outputs: OUT.map(wires) }
}

/// Each cycle has the packets' links, and the reservations'. No message is longer than 4 packets where that matters.
pub fn check<'a>(
    cycles: impl IntoIterator<Item = [&'a Links; 2]>,
    depth: usize,
    switching: Switching,
) -> Checked {
    let mut rules =
        SwitchRules::new(Shape { depth, width: 8, switching, longest: 4, is_sound: true }, [false, true]);
    let mut breaches = Breaches::new(names(), 1, &|_, _| names().cube.switch(0));
    cycles.into_iter().try_for_each(|[links, requests]| {
        rules.observe(&pins(links), &pins(requests), &mut breaches);
        breaches.first.take().map_or(Ok(()), |(violation, _)| Err(violation))
    })
}

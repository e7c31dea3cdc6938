//! Which switch joins which lines.

use multiplus_route::{Cube, Link, SwitchId};

use crate::cube;

fn links(cube: Cube) -> impl Iterator<Item = Link> {
    (0..=cube.stages()).flat_map(move |level| (0..cube.ports()).map(move |line| Link { level, line }))
}

#[test]
fn a_cube_has_a_power_of_two_of_ports_from_2_to_32768() {
    let sizes: Vec<_> = (0..=1 << 16).filter_map(Cube::new).map(Cube::ports).collect();
    assert_eq!(sizes, (1..=15).map(|stages| 1 << stages).collect::<Vec<_>>());
}

#[test]
fn the_full_machines_network_is_7_stages_of_64_switches() {
    let shape = |cube: Cube| (cube.stages(), cube.switches(), cube.links(), cube.packet_width());
    assert_eq!(shape(cube(128)), (7, 448, 1024, 8));
    assert_eq!([2, 256, 512, 32768].map(|ports| cube(ports).packet_width()), [8, 8, 9, 15]);
}

#[test]
fn eight_ports_are_wired_as_the_manual_draws_them() {
    let drawn = [
        [[0, 1], [2, 3], [4, 5], [6, 7]],
        [[0, 2], [1, 3], [4, 6], [5, 7]],
        [[0, 4], [1, 5], [2, 6], [3, 7]],
    ];
    for (stage, switches) in drawn.into_iter().enumerate() {
        for (index, lines) in switches.into_iter().enumerate() {
            assert_eq!([0, 1].map(|port| SwitchId { stage, index }.line(port)), lines);
        }
    }
}

#[test]
fn a_link_and_the_switches_at_its_ends_agree() {
    let cube = cube(128);
    for (number, link) in links(cube).enumerate() {
        assert_eq!(cube.link_number(link), number);
        let sent = link.sender().map(|(switch, port)| switch.output(port));
        assert_eq!(sent, (link.level > 0).then_some(link));
        if link.level < 7 {
            let (switch, port) = link.receiver();
            assert_eq!((switch.input(port), port), (link, link.line >> link.level & 1));
            assert_eq!(switch.line(0) ^ switch.line(1), 1 << link.level);
        } else {
            assert_eq!(cube.exit(link.line), link);
        }
    }
}

#[test]
fn growing_the_network_keeps_the_links_between_existing_switches() {
    // Taken from the routes, which are all that depends on the network's size.
    let joined = |ports: usize| {
        let mut joined = std::collections::BTreeSet::new();
        for (from, to) in (0..ports * ports).map(|pair| (pair / ports, pair % ports)) {
            let path: Vec<_> = cube(ports).path(from, to).collect();
            joined.extend(
                path.windows(2).map(|hop| (hop[0].switch, hop[0].output, hop[1].switch, hop[1].input)),
            );
        }
        joined
    };
    let mut small = joined(4);
    for ports in [4, 8, 16, 32, 64] {
        let (large, stages) = (joined(2 * ports), cube(ports).stages());
        let exists = |switch: SwitchId| switch.stage < stages && switch.index < ports / 2;
        assert_eq!(small.len(), (stages - 1) * ports);
        assert!(large.iter().filter(|link| exists(link.0) && exists(link.2)).eq(&small), "{ports} ports");
        small = large;
    }
}

#[test]
fn links_and_switches_have_names() {
    assert_eq!(Link { level: 2, line: 5 }.to_string(), "level 2 line 5");
    assert_eq!(SwitchId { stage: 6, index: 63 }.to_string(), "stage_6.switch_63");
}

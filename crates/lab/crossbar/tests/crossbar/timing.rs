//! Shapes, and a message alone.

use multiplus_crossbar::Config;

use crate::rig::{config, deliver, watch};
use multiplus_rigs::Signals;

#[test]
fn nodes_fill_as_few_levels_as_they_can() {
    let shape = |nodes, radix| {
        let config = Config::new(nodes, radix)?;
        Some(((1..=config.levels()).map(|level| config.radix(level)).collect::<Vec<_>>(), config.crossbars()))
    };
    assert_eq!(shape(8, 64), Some((vec![8], 1)));
    assert_eq!(shape(64, 64), Some((vec![64], 1)));
    assert_eq!(shape(1024, 64), Some((vec![64, 16], 17)));
    assert_eq!(shape(32_768, 64), Some((vec![64, 64, 8], 521)));
    for (nodes, radix) in [(16, 2), (1, 2), (12, 4), (8, 3), (8, 1), (256, 128), (65_536, 64)] {
        assert_eq!(shape(nodes, radix), None, "{nodes} on {radix}");
    }
}

#[test]
fn a_message_alone_waits_for_each_level_and_then_goes_straight_through() {
    for (to, level) in [(5, 1), (6, 1), (0, 2), (15, 2), (16, 3), (31, 3)] {
        for (cycles, packets) in [(1, 4), (4, 12), (9, 140)] {
            let config = config(32, 4).with_request_cycles(cycles);
            let first = 7 + 1 + level * (u64::from(cycles) + 3);
            assert_eq!(config.level_between(5, to) as u64, level);
            assert_eq!(deliver(config, &[(7, 5, to, packets)]), [(first, first + packets as u64 - 1)]);
        }
    }
}

#[test]
fn the_signals_tell_the_steps_of_a_circuit() {
    let mut rows = Vec::new();
    watch(config(4, 4).with_request_cycles(2), &[(0, 1, 2, 4)], |crossbar| {
        let show = |block: &str, names: &str| Signals::at(crossbar, block).show(names);
        let cells = [
            show("node_1", "state path_0.state"),
            show("level_1.crossbar_0.bus", "asking state strobe"),
            show("level_1.crossbar_0.manager", "waiting command member_1.path_0.to_member member_2.busy"),
            show("node_2", "path_0.data path_0.release"),
        ];
        rows.push(cells.join(" | "));
    });
    let due = [
        "IDLE IDLE | 0 IDLE 0 | 0 0 0 0 | 0x0 0",
        "ASK IDLE | 10 IDLE 0 | 0 0 0 0 | 0x0 0",
        "ASK IDLE | 10 TRANSFER 0 | 0 0 0 0 | 0x0 0",
        "ASK IDLE | 10 TRANSFER 1 | 0 0 0 0 | 0x0 0",
        "WAIT IDLE | 0 IDLE 0 | 1 0 0 0 | 0x0 0",
        "WAIT IDLE | 0 IDLE 0 | 0 1 2 1 | 0x0 0",
        "IDLE SEND | 0 IDLE 0 | 0 0 2 1 | 0x1 0",
        "IDLE SEND | 0 IDLE 0 | 0 0 2 1 | 0x100 0",
        "IDLE SEND | 0 IDLE 0 | 0 0 2 1 | 0x100 0",
        "IDLE SEND | 0 IDLE 0 | 0 0 2 1 | 0x100 0",
        "IDLE RELEASE | 0 IDLE 0 | 0 0 2 1 | 0x0 1",
        "IDLE IDLE | 0 IDLE 0 | 0 0 0 0 | 0x0 0",
    ];
    assert_eq!(rows, due);
}

//! Disturbances, sleep and probes, case by case.

use std::collections::BTreeSet;

use multiplus_fabric::{Disturbance, Fabric, LinkState};
use multiplus_message::Packet;
use multiplus_route::Link;
use multiplus_rtl::Design;

use crate::fabric;
use crate::traffic::{Message, deliver};
use multiplus_rigs::Signals;

pub fn run(fabric: &mut Fabric, cycles: usize) {
    for _ in 0..cycles {
        fabric.settle();
        fabric.tick();
    }
    fabric.settle();
}

fn active(fabric: &Fabric) -> BTreeSet<usize> {
    let mut blocks = BTreeSet::new();
    fabric.visit_active(&mut |block| _ = blocks.insert(block));
    blocks
}

#[test]
fn a_fabric_sleeps_when_empty_until_it_is_woken() {
    for ports in [4, 512] {
        let mut fabric = fabric(ports, 2);
        deliver(&mut fabric, &[Message { at: 0, from: 1, to: 2, packets: 4 }]);
        run(&mut fabric, 1);
        fabric.offer(1, None);
        fabric.accept(2, true);
        fabric.settle();
        assert_eq!((fabric.is_asleep(), active(&fabric).len()), (true, 0));
        fabric.wake_all();
        assert_eq!((fabric.is_asleep(), active(&fabric)), (false, (0..fabric.cube().switches()).collect()));
        let mut stirred = 0;
        fabric.visit_stirred_ports(|_| stirred += 1);
        assert_eq!(stirred, 0);
    }
}

#[test]
fn a_blocked_fabric_sleeps_until_the_block_is_lifted_at_any_level() {
    // 256 ports take two words, so a link's ends can sleep apart.
    let cube = fabric(256, 1).cube();
    let exit = cube.exit(200);
    for link in cube.path(77, 200).step_by(4).map(|hop| hop.switch.input(hop.input)).chain([exit]) {
        let mut fabric = fabric(256, 1);
        fabric.offer(77, Some(Packet::new(200_u8)));
        fabric
            .disturb(link, Disturbance { valid: Some(false), ready: Some(false), ..Disturbance::default() });
        run(&mut fabric, 4 * link.level + 2);
        assert!(fabric.is_asleep() && fabric.sent(link).valid && fabric.arriving(200).is_none(), "{link}");
        fabric.disturb(link, Disturbance::default());
        fabric.accept(200, false);
        run(&mut fabric, 36);
        assert!(fabric.is_asleep() && fabric.received(exit).valid, "{link}");
        fabric.accept(200, true);
        fabric.settle();
        assert!(active(&fabric).contains(&(7 * 128 + 200 % 128)), "the last switch sees its sink");
    }
}

#[test]
fn each_end_of_a_disturbed_link_sees_its_own_wires_and_the_others_disturbed() {
    let (mut fabric, link, packet) = (fabric(4, 2), Link { level: 0, line: 3 }, Packet::from_wires(0x0f0, 8));
    fabric.offer(3, Some(packet));
    fabric.disturb(
        link,
        Disturbance { flips: Packet::from_wires(0x110, 8), valid: Some(false), ready: Some(true) },
    );
    run(&mut fabric, 2);
    assert_eq!(fabric.sent(link), LinkState { valid: true, packet, ready: true });
    assert_eq!(
        fabric.received(link),
        LinkState { valid: false, packet: Packet::from_wires(0x1e0, 8), ready: false }
    );
    fabric.disturb(link, Disturbance::default());
    assert_eq!(
        [fabric.sent(link), fabric.received(link)],
        [LinkState { valid: true, packet, ready: false }; 2]
    );
}

#[test]
fn a_switch_is_probed_by_stage_and_index_with_its_ports() {
    let mut fabric = fabric(512, 1);
    assert_eq!((fabric.blocks(), fabric.path(2303)), (2304, "stage_8.switch_255".to_owned()));
    fabric.offer(301, Some(Packet::new(0x101_u16)));
    run(&mut fabric, 2);
    let signals = Signals::at(&fabric, "stage_0.switch_150");
    assert!(signals.declared().starts_with("in_0_valid:1 in_0_data:10 in_0_ready:1 in_1_valid:1"));
    assert_eq!(signals.show("in_0_valid in_1_valid in_1_data in_1_ready"), "0 1 0x301 0");
    assert_eq!(
        signals.show("out_0_valid out_1_valid out_1_data out_1_ready output_1.state"),
        "0 1 0x380 0 SIZE_1"
    );
}

#[test]
fn a_sink_wakes_the_switch_before_it() {
    let mut fabric = fabric(512, 1);
    run(&mut fabric, 2);
    fabric.accept(300, false);
    fabric.settle();
    assert!(active(&fabric).contains(&(8 * 256 + 300 % 256)));
}

#[test]
fn a_packet_crosses_when_valid_and_ready_are_both_high() {
    let levels = [(false, false), (false, true), (true, false), (true, true)];
    let crosses = levels.map(|(valid, ready)| LinkState { valid, ready, ..LinkState::default() }.crosses());
    assert_eq!(crosses, [false, false, false, true]);
}

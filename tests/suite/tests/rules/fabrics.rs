//! The link rules on whole fabrics: each finds the same link in the same cycle, whatever the width of a word.

use multiplus::scenario::Switching;
use multiplus::{Options, Scenario, Testbench, Vectors};
use multiplus_check::Names;
use multiplus_check::links::{LinkWatch, Shape};
use multiplus_fabric::Fabric;
use multiplus_message::Packet;
use multiplus_route::Cube;

use super::{Checked, Rule, fires};

/// Holds a sound fabric to the rules of another, which `claim` makes of its own shape.
fn misjudged(scenario: &Scenario, claim: fn(&mut Shape)) -> Checked {
    let [first, others @ ..] = [Vectors::Portable, Vectors::Bits256, Vectors::Widest].map(|vectors| {
        let mut options = Options::default();
        options.vectors = vectors;
        let mut bench = Testbench::with_options(scenario, options);
        let fabric = bench.fabric().unwrap();
        let mut shape = Shape::of(fabric, true);
        claim(&mut shape);
        let mut watch = LinkWatch::new(fabric, shape, Names { cube: fabric.cube(), machine: None });
        loop {
            match watch.observe(bench.fabric().unwrap()) {
                Some((violation, _)) => return Err(Box::new(violation.at(bench.cycle()))),
                None if bench.tick() => {}
                None => return Ok(()),
            }
        }
    });
    assert!(others.iter().all(|other| *other == first), "{first:?} and {others:?}");
    first
}

#[test]
fn every_strategy_passes_its_own_rules_at_every_packet_width() {
    for (&switching, ports) in
        Switching::all().iter().flat_map(|one| [2, 128, 512, 2048].map(|ports| (one, ports)))
    {
        let fabric = Scenario::fabric(ports).set("fabric.switching", switching).set("traffic.messages", 2);
        let scenario = fabric.set("traffic.packets", "[4, 12, 16]").build().unwrap();
        assert_eq!(misjudged(&scenario, |_| {}), Ok(()), "{switching}, {ports} ports");
    }
}

#[test]
fn a_fifo_that_is_deeper_than_claimed_is_found() {
    // The two meet in the last stage, so the one from port 512 fills its FIFO in stage 8.
    let rivals = Scenario::fabric(1024).message(0, 0, 5, 20).message(0, 512, 5, 20).build().unwrap();
    let violation = misjudged(&rivals, |shape| shape.depth = 15).unwrap_err();
    let waiting = Cube::new(1024).unwrap().path(512, 5).nth(8).unwrap().switch;
    assert_eq!((violation.rule, &*violation.block), (Rule::FifoBounds, &*format!("fabric.{waiting}")));
    assert_eq!(violation.cycle, 2 * 8 + 1 + 15, "two cycles for each stage, one to route, and 15 packets");
}

#[test]
fn of_many_breaches_in_one_cycle_the_first_link_is_reported() {
    let busy = Scenario::fabric(1024).set("traffic.messages", 3).build().unwrap();
    let early = misjudged(&busy, |shape| (shape.switching, shape.longest) = (Switching::StoreAndForward, 12));
    fires(early, Rule::WholeMessage, "fabric.stage_0.switch_0", "only 1 packets");
    fires(
        misjudged(&busy, |shape| shape.width = 9),
        Rule::RouteShift,
        "fabric.stage_0.switch_0",
        "route packet",
    );
}

#[test]
fn a_source_that_withdraws_or_changes_its_packet_breaks_link_hold() {
    for next in [None, Some(Packet::new(1_u8))] {
        let mut fabric = Fabric::new(Cube::new(256).unwrap(), 2);
        let mut watch =
            LinkWatch::new(&fabric, Shape::of(&fabric, true), Names { cube: fabric.cube(), machine: None });
        let checked = [Some(Packet::new(0_u8)), next].into_iter().try_for_each(|packet| {
            fabric.offer(131, packet);
            fabric.settle();
            let breach = watch.observe(&fabric);
            fabric.tick();
            breach.map_or(Ok(()), |(violation, _)| Err(violation))
        });
        let violation = checked.unwrap_err();
        assert_eq!((violation.rule, &*violation.block), (Rule::LinkHold, "fabric.stage_0.switch_65"));
        assert_eq!(violation.detail, "level 0 line 131 dropped or changed 0x100 before it was taken");
    }
}

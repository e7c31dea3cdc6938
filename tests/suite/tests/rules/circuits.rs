//! The rules of a programmed crossbar: a real one's wires are recorded, and then tampered with.

use multiplus_crossbar::{Channel, Config, Crossbar, Member};
use multiplus_message::Packet;

use super::{Checked, Rule, fires};
use multiplus_crossbar::monitor::{CircuitWatch, Sample};
use multiplus_scenario::traffic::Message;

const MANAGER: &str = "fabric.level_1.crossbar_0.manager";
const CROSSBAR: Member = Member { level: 1, index: 0 };
/// The cycle in which the first of the message's four packets crosses.
const FIRST: usize = 8;

fn config() -> Config {
    Config::new(2, 2).unwrap()
}

fn channel(node: usize, path: usize) -> Channel {
    Channel { member: Member::node(node), path }
}

/// A watch that expects a message from node 0 to node 1.
fn watch() -> CircuitWatch {
    let mut watch = CircuitWatch::new(config());
    watch.announce(Message::new(0, 0, 0, 1, Default::default()), 0);
    watch
}

fn record() -> Vec<Sample> {
    let mut crossbar = Crossbar::new(config());
    crossbar.start(0, multiplus_crossbar::Message { to: 1, ..Default::default() });
    let cycle = |_| {
        let mut sample = Sample::default();
        sample.take(&crossbar);
        crossbar.tick();
        sample
    };
    (0..20).map(cycle).collect()
}

fn tampered(tamper: impl FnOnce(&mut [Sample])) -> Checked {
    let (mut cycles, mut watch) = (record(), watch());
    tamper(&mut cycles);
    (0..).zip(&cycles).try_for_each(|(now, sample)| watch.observe(sample, now))?;
    assert_eq!(watch.outstanding, 0);
    Ok(())
}

fn with_crosspoint(ends: [Channel; 2]) -> Checked {
    tampered(|cycles| cycles[FIRST - 1].crosspoints.push((CROSSBAR, ends)))
}

#[test]
fn circuits_on_channels_of_their_own_pass() {
    assert_eq!(with_crosspoint([channel(1, 1), channel(0, 1)]), Ok(()));
    assert_eq!(with_crosspoint([channel(1, 1), channel(1, 1)]), Ok(()));
}

#[test]
fn a_channel_in_a_second_crosspoint_breaks_one_circuit() {
    for shared in [channel(0, 0), channel(1, 0)] {
        for ends in [[shared, channel(1, 2)], [channel(1, 2), shared], [shared, shared]] {
            fires(with_crosspoint(ends), Rule::OneCircuit, MANAGER, &format!("{shared} in a second circuit"));
        }
    }
}

#[test]
fn a_circuit_that_loses_copies_or_misleads_a_packet_breaks_delivered_once() {
    let lost = tampered(|cycles| cycles[FIRST + 1].arrivals.clear());
    fires(lost, Rule::DeliveredOnce, "fabric.node_0", "arrives nowhere");
    let copied = tampered(|cycles| cycles[FIRST + 1].arrivals.extend_from_within(..));
    fires(copied, Rule::DeliveredOnce, "fabric.node_1", "that no node sends it");
    let misled = tampered(|cycles| cycles[FIRST].arrivals[0].0 = channel(0, 1));
    fires(misled, Rule::DeliveredOnce, "fabric.node_0", "that no node sends it");
    let again = tampered(|cycles| cycles[FIRST + 4] = cycles[FIRST].clone());
    fires(again, Rule::DeliveredOnce, "fabric.node_0", "that it was not given");
}

#[test]
fn a_circuit_that_changes_a_packet_breaks_message_intact() {
    let changed = tampered(|cycles| cycles[FIRST + 3].arrivals[0].1 = Packet::new(9_u8));
    fires(changed, Rule::MessageIntact, "fabric.node_1", "packet 3 of the message from node 0");
}

#[test]
fn a_second_circuit_between_the_same_nodes_breaks_pair_order() {
    let (mut sample, mut watch) = (record().swap_remove(FIRST), watch());
    watch.observe(&Sample::default(), 0).unwrap();
    watch.announce(Message::new(0, 0, 0, 1, Default::default()), 1);
    watch.observe(&sample, 1).unwrap();
    sample.offers[0].channel.path = 1;
    fires(watch.observe(&sample, 2), Rule::PairOrder, "fabric.node_0", "could overtake");
}

#[test]
fn a_request_that_is_never_served_breaks_no_deadlock_or_no_starvation() {
    let stuck = tampered(|cycles| cycles[3].is_still = true);
    fires(stuck, Rule::NoDeadlock, "fabric.node_0", "1 messages wait");
    let (busy, mut watch) = (Sample::default(), watch());
    assert_eq!((0..=900).try_for_each(|now| watch.observe(&busy, now)), Ok(()));
    fires(watch.observe(&busy, 901), Rule::NoStarvation, "fabric.node_0", "for more than 900 cycles");
}

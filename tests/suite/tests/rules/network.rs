//! Link and network rules, on the four links of one switch.

use std::ops::Range;

use multiplus_check::network::{Closeness, NetworkWatch};
use multiplus_fabric::{Fabric, LinkState, PortBits, PortValues, Switching};
use multiplus_message::{Packet, SizeCode};
use multiplus_route::Link;

use super::drawing::{IN, Links, OUT, SWITCH, check, names};
use super::{Checked, Rule, fires};

/// A timing diagram.
#[derive(Clone)]
struct Drawing(Vec<Links>);

/// Five packets. `route` is the destination before the switch, and after it has the source in bit 7.
fn message(route: u8, body: u8) -> [Packet; 5] {
    let size = SizeCode::of(5).unwrap().byte();
    [route, size, size, 0, body].map(Packet::new)
}

impl Drawing {
    fn new() -> Self {
        Self(vec![Links::new(); 24])
    }

    fn cross(mut self, link: Link, from: usize, packets: &[Packet]) -> Self {
        for (wires, &packet) in self.0[from..].iter_mut().zip(packets) {
            wires.insert(link, LinkState { valid: true, packet, ready: true });
        }
        self
    }

    fn hold(mut self, link: Link, cycles: Range<usize>, packet: Packet) -> Self {
        for wires in &mut self.0[cycles] {
            wires.insert(link, LinkState { valid: true, packet, ready: false });
        }
        self
    }

    /// A message that goes straight through from `input` to output 1.
    fn pass(self, input: u8, from: usize, body: u8) -> Self {
        self.cross(IN[usize::from(input)], from, &message(1, body)).cross(
            OUT[1],
            from + 1,
            &message(input << 7, body),
        )
    }

    fn check_links(self, depth: usize) -> Checked {
        let none = Links::new();
        check(self.0.iter().map(|links| [links, &none]), depth, Switching::Wormhole)
    }

    fn every_link(self) -> Checked {
        self.check_links(2)
    }

    /// Checks the ends alone. Port 0 sends port 1 a message with each body, in six cycles each.
    fn after_sending(self, bodies: &[u8]) -> Checked {
        let mut fabric = Fabric::new(names().cube, 2);
        let mut watch = NetworkWatch::new(&fabric, names(), Closeness::Ends, Vec::new());
        let mut packets = bodies.iter().flat_map(|&body| message(1, body)).peekable();
        bodies.iter().for_each(|_| watch.announce(0, ()));
        for (now, links) in (0..).zip(&self.0) {
            fabric.offer(0, packets.peek().copied());
            fabric.settle();
            let (mut taken, mut leaving) = (PortBits::default(), PortValues::default());
            for (link, state) in links {
                taken.set(64 * link.line, state.crosses());
                leaving.set(64 * link.line, state.packet.raw());
            }
            watch.observe_with(&fabric, now, |_| (taken, &leaving))?;
            packets.next_if(|_| fabric.source_ready(0));
            fabric.tick();
        }
        watch.require_drained()
    }
}

fn one() -> Drawing {
    Drawing::new().pass(0, 0, 0xaa)
}

#[test]
fn rivals_that_take_turns_pass() {
    let turns = Drawing::new().hold(IN[1], 0..6, message(1, 0)[0]).pass(0, 0, 1).pass(1, 6, 2).pass(0, 12, 3);
    assert_eq!((turns.every_link(), one().every_link()), (Ok(()), Ok(())));
}

#[test]
fn a_packet_that_is_withdrawn_or_changed_breaks_link_hold() {
    let offered =
        || Drawing::new().cross(IN[0], 0, &message(1, 0)[..1]).hold(OUT[1], 1..2, Packet::new(0_u8));
    fires(offered().every_link(), Rule::LinkHold, SWITCH, "level 1 line 1 dropped or changed 0x100");
    fires(
        offered().hold(OUT[1], 2..3, Packet::new(3_u8)).every_link(),
        Rule::LinkHold,
        SWITCH,
        "changed 0x100",
    );
}

#[test]
fn size_packets_that_disagree_break_framing() {
    let [route, size, ..] = message(1, 0);
    let doubtful = Drawing::new().cross(IN[0], 0, &[route, size, Packet::new(0_u8)]).hold(
        OUT[1],
        1..3,
        Packet::new(0_u8),
    );
    fires(doubtful.check_links(4), Rule::Framing, SWITCH, "vote for 4 packets, but the message has 5");
}

#[test]
fn an_overflow_or_underflow_breaks_fifo_bounds() {
    // A pop in the same cycle makes no room.
    fires(one().check_links(1), Rule::FifoBounds, SWITCH, "to the full FIFO of level 1 line 1");
    fires(
        one().cross(OUT[1], 6, &message(0, 0)).every_link(),
        Rule::FifoBounds,
        SWITCH,
        "from an empty FIFO",
    );
}

#[test]
fn a_message_that_begins_within_another_breaks_no_interleave() {
    let mixed = one().cross(IN[1], 2, &message(1, 0));
    fires(mixed.check_links(4), Rule::NoInterleave, SWITCH, "level 0 line 1 begins a message");
}

#[test]
fn a_switch_that_changes_or_keeps_a_packet_breaks_packet_conserved() {
    let changed = one().cross(OUT[1], 1, &message(0, 0xab));
    fires(changed.every_link(), Rule::PacketConserved, SWITCH, "offers 0x0ab, but 0x1aa went in");
    let kept = Drawing::new().cross(IN[0], 0, &message(1, 0));
    fires(kept.every_link(), Rule::PacketConserved, SWITCH, "does not offer a packet that went in");
}

#[test]
fn an_unshifted_route_or_stale_parity_breaks_route_shift() {
    let unshifted = one().cross(OUT[1], 1, &message(1, 0xaa));
    fires(unshifted.every_link(), Rule::RouteShift, SWITCH, "route packet 0x001, not 0x100");
    let stale = one().cross(OUT[1], 1, &[Packet::from_wires(0, 8)]);
    fires(stale.every_link(), Rule::RouteShift, SWITCH, "route packet 0x000, not 0x100");
}

#[test]
fn a_second_grant_while_the_rival_waits_breaks_switch_fairness() {
    let greedy = one().pass(0, 6, 0).hold(IN[1], 0..24, message(1, 0)[0]);
    fires(greedy.every_link(), Rule::SwitchFairness, SWITCH, "twice while its rival waits");
}

/// Messages from port 0 that leave by `output`, once two could have entered.
fn leaving(output: usize, bodies: &[u8]) -> Drawing {
    let messages = bodies.iter().flat_map(|&body| message(0, body));
    Drawing::new().cross(OUT[output], 12, &messages.collect::<Vec<_>>())
}

#[test]
fn messages_that_leave_as_they_entered_pass() {
    assert_eq!(leaving(1, &[1, 2]).after_sending(&[1, 2]), Ok(()));
}

#[test]
fn a_copy_a_wrong_turn_or_a_loss_breaks_delivered_once() {
    let copied = leaving(1, &[1, 1]).after_sending(&[1]);
    fires(copied, Rule::DeliveredOnce, SWITCH, "port 1 gets a message that port 0 has not sent");
    fires(leaving(0, &[1]).after_sending(&[1]), Rule::DeliveredOnce, SWITCH, "port 0 gets a message");
    fires(leaving(1, &[1]).after_sending(&[1, 2]), Rule::DeliveredOnce, "fabric", "will never arrive");
}

#[test]
fn a_change_in_any_packet_after_the_size_breaks_message_intact() {
    for cycle in [15, 16] {
        let changed = leaving(1, &[1]).cross(OUT[1], cycle, &[Packet::new(0x33_u8)]).after_sending(&[1]);
        fires(changed, Rule::MessageIntact, SWITCH, "from port 0 to port 1 that entered in cycle 1");
    }
}

#[test]
fn overtaking_breaks_pair_order() {
    let swapped = leaving(1, &[2, 1]).after_sending(&[1, 2]);
    fires(swapped, Rule::PairOrder, SWITCH, "overtakes an earlier one");
}

//! What the paper's switch, in any strategy, must do with the packets on its links.

use multiplus_fabric::{LinkWires, Pins, Switching};
use multiplus_message::SizeCode;
use multiplus_rtl::{Bits, Lanes};

use super::breaches::{Breaches, Pin, Spot};
use super::framer::{Framer, differs, routed};
use super::queue::{Entry, Queue};
use super::requests::RequestRules;
use crate::Rule;

/// What switches are held to.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The packets that a FIFO holds.
    pub depth: usize,
    /// The data bits of a packet.
    pub width: usize,
    /// The strategy.
    pub switching: Switching,
    /// The packets of the longest message that it is built for.
    pub longest: usize,
    /// Whether no fault can flip a bit, so that a message's size packets must agree.
    pub is_sound: bool,
}

#[derive(Debug)]
struct Output<L, const N: usize> {
    queue: Queue<L, N>,
    /// A message has begun to leave.
    is_within_message: L,
    /// What it offered in the last cycle was not taken.
    was_stalled: L,
    /// By input: its message ended in the last cycle; and it must come next, having asked just then.
    released: [L; 2],
    has_next_turn: [L; 2],
}

/// What one input gives the switch in a cycle.
#[derive(Clone, Copy)]
struct Given<L, const N: usize> {
    /// The packet as it must leave, where one crosses.
    packet: Entry<L, N>,
    at_route: L,
    /// By output: where its message goes, and where it asks for that.
    goes_to: [L; 2],
    asks: [L; 2],
}

/// The monitor of a switch in each lane.
#[derive(Debug)]
pub struct SwitchRules<L, const N: usize> {
    shape: Shape,
    framers: [Framer<L>; 2],
    /// The output of the message on each input.
    targets: [L; 2],
    outputs: [Output<L, N>; 2],
    requests: Option<Box<RequestRules<L, N>>>,
}

impl<L: Lanes, const N: usize> SwitchRules<L, N> {
    /// For switches at reset, of which these are in the first and the last stage.
    pub fn new(shape: Shape, [first_stage, last_stage]: [L; 2]) -> Self {
        let output = |_| Output {
            queue: Queue::new(shape.depth),
            is_within_message: L::LOW,
            was_stalled: L::LOW,
            released: [L::LOW; 2],
            has_next_turn: [L::LOW; 2],
        };
        let requests = shape
            .switching
            .reserves()
            .then(|| Box::new(RequestRules::new(shape.width, first_stage, last_stage)));
        Self {
            shape,
            framers: [Framer::new(), Framer::new()],
            targets: [L::LOW; 2],
            outputs: [0, 1].map(output),
            requests,
        }
    }

    /// Checks one cycle of the packets' links, and of those for any reservations.
    #[inline(always)]
    pub fn observe(&mut self, pins: &Pins<L, N>, requests: &Pins<L, N>, breaches: &mut Breaches<'_>) {
        let given = [self.take(0, &pins.inputs[0], breaches), self.take(1, &pins.inputs[1], breaches)];
        let mut has_left = [L::LOW; 2];
        for (port, output) in self.outputs.iter_mut().enumerate() {
            let coming = output.admit(port, &given, self.shape, breaches);
            has_left[port] = output.send(port, &coming, &pins.outputs[port], self.shape, breaches);
        }
        if let Some(rules) = &mut self.requests {
            let has_entered = [given[0].packet.is_last, given[1].packet.is_last];
            rules.observe(pins, requests, [has_entered, has_left], breaches);
        }
    }

    #[inline(always)]
    fn take(&mut self, port: usize, link: &LinkWires<L, N>, breaches: &mut Breaches<'_>) -> Given<L, N> {
        let (framer, crosses, route_bit) = (&mut self.framers[port], link.valid & link.ready, link.data.0[0]);
        let (at_route, is_last) = (framer.at_route(), crosses & framer.at_last());
        let overturns = framer.clock(crosses, &link.data.slice(0)) & L::splat(self.shape.is_sound);
        breaches.note(overturns, Rule::Framing, Pin::Input(port), |Spot { lane, link: name, .. }| {
            let (first, second) = (framer.first_size.lane(lane) as u8, link.data.lane(lane) as u8);
            let [voted, stated] = [second, first].map(|other| SizeCode::vote(first, other).packets());
            format!("the size packets on {name} vote for {voted} packets, but the message has {stated}")
        });
        let target = match &self.requests {
            Some(requests) => requests.target(port),
            None => at_route.mux(route_bit, self.targets[port]),
        };
        self.targets[port] = target;
        let data = Bits::mux(at_route, &routed(&link.data, port, self.shape.width), &link.data);
        let asks = [link.valid & at_route & !route_bit, link.valid & at_route & route_bit];
        Given {
            packet: Entry { is_there: crosses, is_last, data },
            at_route,
            goes_to: [!target, target],
            asks,
        }
    }
}

impl<L: Lanes, const N: usize> Output<L, N> {
    /// Checks what the inputs give this output's FIFO, and returns that.
    #[inline(always)]
    fn admit(
        &mut self,
        port: usize,
        given: &[Given<L, N>; 2],
        shape: Shape,
        breaches: &mut Breaches<'_>,
    ) -> Entry<L, N> {
        let Shape { depth, switching, longest, .. } = shape;
        let pushes = [
            given[0].packet.is_there & given[0].goes_to[port],
            given[1].packet.is_there & given[1].goes_to[port],
        ];
        // An output is granted in the cycle after it is released: a rival that asks then must win.
        let (released, is_granting) = (self.released, self.released[0] | self.released[1]);
        for input in 0..2 {
            let waits = released[1 - input] & given[input].asks[port];
            self.has_next_turn[input] = is_granting.mux(waits, self.has_next_turn[input]);
            // Where paths are reserved, it is requests that take turns.
            self.released[input] =
                pushes[input] & given[input].packet.is_last & L::splat(!switching.reserves());
        }
        for input in 0..2 {
            let (pin, rival, begins) =
                (Pin::Input(input), &given[1 - input], pushes[input] & given[input].at_route);
            // A pop in the same cycle makes no room.
            breaches.note(pushes[input] & self.queue.holds(depth), Rule::FifoBounds, pin, |at| {
                format!("{} gives a packet to the full FIFO of {}", at.link, at.switch.output(port))
            });
            let is_taken = rival.goes_to[port] & !rival.at_route | pushes[1 - input];
            breaches.note(begins & is_taken, Rule::NoInterleave, pin, |at| {
                format!("{} begins a message to {} within another", at.link, at.switch.output(port))
            });
            breaches.note(begins & self.has_next_turn[1 - input], Rule::SwitchFairness, pin, |at| {
                format!("{} is granted {} twice while its rival waits", at.link, at.switch.output(port))
            });
            if switching.waits_for_room() {
                breaches.note(begins & self.queue.holds(depth + 1 - longest), Rule::RoomFirst, pin, |at| {
                    let (link, output, room) = (at.link, at.switch.output(port), depth - self.queue.count(at.lane));
                    format!("{link} begins a message while the FIFO of {output} has room for only {room} packets of {longest}")
                });
            }
        }
        Entry {
            is_there: pushes[0] | pushes[1],
            is_last: pushes[1].mux(given[1].packet.is_last, given[0].packet.is_last),
            data: Bits::mux(pushes[1], &given[1].packet.data, &given[0].packet.data),
        }
    }

    /// Checks what the output offers, and clocks its FIFO. Returns the lanes in which a message has left.
    #[inline(always)]
    fn send(
        &mut self,
        port: usize,
        coming: &Entry<L, N>,
        link: &LinkWires<L, N>,
        shape: Shape,
        breaches: &mut Breaches<'_>,
    ) -> L {
        let (pin, is_filled, leaves) = (Pin::Output(port), self.queue.holds(1), link.valid & link.ready);
        let is_due = if shape.switching.stores() { self.queue.holds_an_end() } else { is_filled };
        breaches.note(link.valid & is_filled & !is_due, Rule::WholeMessage, pin, |at| {
            format!(
                "{} offers a message of which only {} packets are there",
                at.link,
                self.queue.count(at.lane)
            )
        });
        let Entry { is_last, data: due, .. } = self.queue.clock(coming, leaves);
        let is_changed = link.valid & is_filled & differs(&link.data, &due);
        if (is_changed | link.valid ^ is_due).any() {
            self.blame(pin, link, &due, [is_filled, is_due, is_changed], breaches);
        }
        self.was_stalled = link.valid & !link.ready;
        self.is_within_message = leaves.mux(!is_last, self.is_within_message);
        leaves & is_last
    }

    /// Says which rule is broken where an output does not offer the packet that is `due`.
    #[cold]
    fn blame(
        &self,
        pin: Pin,
        link: &LinkWires<L, N>,
        due: &Bits<L, N>,
        [is_filled, is_due, is_changed]: [L; 3],
        breaches: &mut Breaches<'_>,
    ) {
        let is_withheld = is_due & !link.valid;
        breaches.note(self.was_stalled & (is_withheld | is_changed), Rule::LinkHold, pin, |at| {
            format!("{} dropped or changed {} before it was taken", at.link, at.packet(due))
        });
        breaches.note(link.valid & !is_filled, Rule::FifoBounds, pin, |at| {
            format!("{} offers a packet from an empty FIFO", at.link)
        });
        breaches.note(is_changed & !self.is_within_message, Rule::RouteShift, pin, |at| {
            format!("{} offers the route packet {}, not {}", at.link, at.packet(&link.data), at.packet(due))
        });
        breaches.note(is_changed & self.is_within_message, Rule::PacketConserved, pin, |at| {
            format!("{} offers {}, but {} went in", at.link, at.packet(&link.data), at.packet(due))
        });
        breaches.note(is_withheld, Rule::PacketConserved, pin, |at| {
            format!("{} does not offer a packet that went in", at.link)
        });
    }
}

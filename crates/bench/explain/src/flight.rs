//! Following a message through a network.

use std::fmt::Arguments;

use multiplus_check::MessageId;
use multiplus_check::links::Tracker;
use multiplus_check::network::NetworkWatch;
use multiplus_fabric::Fabric;
use multiplus_machine::Side;
use multiplus_message::SizeCode;
use multiplus_route::{Link, SwitchId};
use multiplus_scenario::plan::{Carrier, Hindrance};
use multiplus_scenario::traffic::Message;
use multiplus_testbench::{Delivery, Fate, Testbench};

use crate::Delay;
use crate::sight::{Follower, Sight, Spot, Wording};

/// A network, with the monitor that has followed its packets up to the end of this cycle.
pub(crate) struct Scene<'a, T> {
    pub fabric: &'a Fabric,
    pub watch: &'a NetworkWatch<T>,
    /// Says what a message is for.
    pub describe: fn(&T) -> String,
    pub wording: Wording,
}

impl<T: Copy + Default> Scene<'_, T> {
    fn side(&self) -> Side {
        self.watch.names.side()
    }

    fn links(&self) -> &Tracker {
        self.watch.tracker.as_ref().expect("packets are followed while explaining")
    }

    /// All that can be said of a cycle in a switch, if that has been replaced.
    fn within_replaced(&self, switch: SwitchId) -> Option<Sight> {
        self.fabric.sockets().get(self.fabric.cube().switch_number(switch))?;
        Some(self.wording.sight(
            Delay::Switching,
            Spot::Switch(self.side(), switch),
            "at a replaced switch, routed or blocked",
        ))
    }

    fn name(&self, id: Option<MessageId>) -> Option<String> {
        self.watch.origin_of(id?).map(self.describe)
    }

    /// The message that has a link: the one at the front of its FIFO, or else on its way there.
    fn occupant(&self, link: Link) -> Option<MessageId> {
        self.links().offered(link).map(|(id, _)| id).or_else(|| {
            let (switch, output) = link.sender()?;
            let input = (0..2).find(|&input| self.fabric.owned_output(switch, input) == Some(output))?;
            self.occupant(switch.input(input))
        })
    }

    /// What a source is sending, if anything.
    pub fn sending(&self, port: usize) -> Option<String> {
        let is_sending =
            self.fabric.sent(Link { level: 0, line: port }).valid || self.fabric.switching().reserves();
        is_sending.then(|| (self.describe)(self.watch.entering(port).1))
    }

    /// Why a message that comes to a switch by `link` cannot have `output`, if another has it.
    fn rival(&self, link: Link, output: usize) -> Option<Sight> {
        let (switch, input) = link.receiver();
        let rival = switch.input(1 - input);
        (self.fabric.owned_output(switch, 1 - input) == Some(output)).then(|| {
            let holder = match self.fabric.sent(rival).crosses() {
                true => self.links().queued(switch.output(output)).last().map(|(id, _)| id),
                false => self.occupant(rival),
            };
            let what = format_args!("output {output} is held by the other input");
            self.wording
                .sight(Delay::Blocked, Spot::Switch(self.side(), switch), what)
                .behind(|| self.name(holder))
        })
    }
}

/// A message, from the cycle in which its source first offers it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flight {
    id: MessageId,
    destination: usize,
    /// The link that its first packet must cross next; once it has crossed the last, that one.
    head: Link,
    is_through: bool,
    /// The port that has taken its last packet, and the state that it came in.
    pub arrived: Option<(usize, Fate)>,
}

impl Flight {
    pub fn new(id: MessageId, destination: usize) -> Self {
        let head = Link { level: 0, line: id.source.into() };
        Self { id, destination, head, is_through: false, arrived: None }
    }

    pub fn look<T: Copy + Default>(&mut self, scene: &Scene<'_, T>) -> Sight {
        let (link, names, id) = (self.head, scene.watch.names, self.id);
        let holds_head = |link: Link| match link.level {
            0 => scene.links().offered(link) == Some((id, 0)),
            _ => scene.links().queued(link).any(|packet| packet == (id, 0)),
        };
        if !self.is_through && holds_head(link) {
            return self.wait(scene);
        }
        if link.level < names.cube.stages() {
            // A flipped route bit can have sent it the wrong way.
            let switch = link.receiver().0;
            let (replaced, held) =
                (scene.within_replaced(switch), (0..2).find(|&output| holds_head(switch.output(output))));
            let output = held.unwrap_or(self.destination >> link.level & 1);
            self.head = switch.output(output);
            return match replaced {
                // It has passed through within the cycle.
                Some(_) if held.is_none() => self.look(scene),
                Some(part) => part,
                None => self.passing(scene, link, output),
            };
        }
        self.is_through = true;
        let arrival = scene.watch.arrivals.iter().find(|arrival| arrival.id == id);
        self.arrived = arrival.map(|arrival| (arrival.port, arrival.fate));
        let misrouted = if link.line == self.destination { "" } else { "misrouted: " };
        let what = format_args!("{misrouted}its packets arrive at port {}", link.line);
        self.stall_behind(scene).unwrap_or(scene.wording.sight(
            Delay::Serialisation,
            Spot::Receiver(scene.side(), link),
            what,
        ))
    }

    /// A fault that holds up the packets behind the first, once those before it have arrived.
    fn stall_behind<T: Copy + Default>(&self, scene: &Scene<'_, T>) -> Option<Sight> {
        let (names, fabric) = (scene.watch.names, scene.fabric);
        let inputs =
            names.cube.path(self.id.source.into(), self.head.line).map(|hop| hop.switch.input(hop.input));
        let is_stalled = |&link: &Link| {
            scene.occupant(link) == Some(self.id) && fabric.sent(link).valid && !fabric.received(link).valid
        };
        let link =
            inputs.chain([self.head]).find(is_stalled).filter(|_| !fabric.sent(self.head).crosses())?;
        Some(scene.wording.sight(
            Delay::Blocked,
            Spot::Receiver(scene.side(), link),
            format_args!("a fault stalls {link}"),
        ))
    }

    fn passing<T: Copy + Default>(&self, scene: &Scene<'_, T>, link: Link, output: usize) -> Sight {
        let astray = if output == self.destination >> link.level & 1 { "" } else { ", the wrong way" };
        let input = link.receiver().1;
        let what = format_args!("routed from input {input} to output {output}{astray}");
        scene.wording.sight(Delay::Switching, Spot::Receiver(scene.side(), link), what)
    }

    /// Why a switch with buffers on its inputs does not offer the first packet at its `output`.
    fn wait_in_buffer<T: Copy + Default>(
        &self,
        scene: &Scene<'_, T>,
        switch: SwitchId,
        output: usize,
    ) -> Sight {
        let (fabric, links, link) = (scene.fabric, scene.links(), switch.output(output));
        let input = usize::from(links.queued_from(link, 1).any(|packet| packet == (self.id, 0)));
        let [own, rival] =
            [input, 1 - input].map(|input| fabric.standing(switch, input, output).unwrap_or_default());
        // What leaves in this cycle is on offer, and no longer queued.
        let first = |input, output| {
            let offered = links
                .offered(switch.output(output))
                .filter(|_| fabric.standing(switch, input, output).is_some_and(|own| own.owns));
            offered.or_else(|| links.queued_from(switch.output(output), input).next()).map(|(id, _)| id)
        };
        let coming = |input| links.offered(switch.input(input)).map(|(id, _)| id);
        let blocked = |what: Arguments<'_>, ahead| {
            scene
                .wording
                .sight(Delay::Blocked, Spot::Switch(scene.side(), switch), what)
                .behind(|| scene.name(ahead))
        };
        match () {
            () if first(input, output) != Some(self.id) => {
                blocked(format_args!("queued at input {input}"), first(input, output))
            }
            () if !own.asks => blocked(
                format_args!("queued at input {input}, whose head wants the other output"),
                first(input, 1 - output),
            ),
            () if own.owns => blocked(
                format_args!("the buffer of input {input} sends to the other output"),
                first(input, 1 - output),
            ),
            () if rival.owns => blocked(
                format_args!("output {output} is held by the other input"),
                first(1 - input, output).or(coming(1 - input)),
            ),
            () => self.passing(scene, switch.input(input), output),
        }
    }

    /// Why the first packet does not move in this cycle.
    fn wait<T: Copy + Default>(&self, scene: &Scene<'_, T>) -> Sight {
        let (link, names, fabric) = (self.head, scene.watch.names, scene.fabric);
        let (sent, received, front) = (fabric.sent(link), fabric.received(link), scene.occupant(link));
        let is_offered = sent.valid && front == Some(self.id);
        let holder = if is_offered {
            (link.level < names.cube.stages()).then(|| link.receiver())
        } else {
            link.sender()
        };
        if let Some(part) = holder.and_then(|(switch, _)| scene.within_replaced(switch)) {
            return part;
        }
        let is_shown = is_offered && scene.links().offered(link) == Some((self.id, 0));
        if let Some((switch, output)) = link.sender().filter(|_| fabric.variant().is_some() && !is_shown) {
            return self.wait_in_buffer(scene, switch, output);
        }
        if front != Some(self.id) || sent.crosses() {
            let ahead = front.filter(|&front| front != self.id);
            return scene
                .wording
                .sight(Delay::Blocked, Spot::Sender(scene.side(), link), "queued in the output's FIFO")
                .behind(|| scene.name(ahead));
        }
        if (sent.valid, sent.ready) != (received.valid, received.ready) {
            return scene.wording.sight(
                Delay::Blocked,
                Spot::Receiver(scene.side(), link),
                format_args!("a fault stalls {link}"),
            );
        }
        if link.level == 0 && fabric.switching().reserves() {
            let mut path = names.cube.path(link.line, self.destination);
            let next = path.find(|hop| fabric.owned_output(hop.switch, hop.input) != Some(hop.output));
            let rival = next.and_then(|hop| scene.rival(hop.switch.input(hop.input), hop.output));
            return rival.unwrap_or_else(|| {
                scene.wording.sight(
                    Delay::Switching,
                    Spot::Network(scene.side()),
                    "its path is being reserved",
                )
            });
        }
        if !sent.valid {
            return scene.wording.sight(
                Delay::Serialisation,
                Spot::Sender(scene.side(), link),
                "stored until all of it is there",
            );
        }
        if link.level == names.cube.stages() {
            return scene.wording.sight(
                Delay::InterfaceQueue,
                Spot::Receiver(scene.side(), link),
                "the receive memory is full",
            );
        }
        let (switch, input) = link.receiver();
        if fabric.variant().is_some() {
            let held = |output| scene.links().queued_from(switch.output(output), input).next();
            let awaits =
                |&output: &usize| fabric.standing(switch, input, output).is_some_and(|own| own.awaits);
            let ahead = (0..2).filter(awaits).chain(0..2).find_map(held).map(|(id, _)| id);
            let what = format_args!("the buffer of input {input} has no room");
            return scene
                .wording
                .sight(Delay::Blocked, Spot::Switch(scene.side(), switch), what)
                .behind(|| scene.name(ahead));
        }
        let output = fabric.owned_output(switch, input).unwrap_or(usize::from(received.packet.byte() & 1));
        let stored = scene.links().queued(switch.output(output)).count();
        // A wormhole switch grants an output whether or not its FIFO is full.
        let lacks_room = fabric.owned_output(switch, input).is_some() && fabric.is_full(switch, output)
            || fabric.switching().waits_for_room() && stored + fabric.longest() > fabric.depth();
        scene.rival(link, output).unwrap_or_else(|| match lacks_room {
            true => scene
                .wording
                .sight(
                    Delay::Blocked,
                    Spot::Switch(scene.side(), switch),
                    format_args!("the FIFO of output {output} has no room"),
                )
                .behind(|| scene.name(scene.occupant(switch.output(output)))),
            false => self.passing(scene, link, output),
        })
    }
}

/// Follows a bare fabric's message from its `at`.
pub(crate) struct MessageFollower {
    message: Delivery,
    flight: Option<Flight>,
}

impl MessageFollower {
    pub fn new(message: Delivery) -> Self {
        Self { message, flight: None }
    }

    fn look_at_carrier(&self, carrier: &dyn Carrier, now: u64, wording: Wording) -> Sight {
        let Delivery { number, at, from, to, packets, injected, .. } = self.message;
        if now >= injected {
            return wording.sight(Delay::Serialisation, Spot::Topology, "its packets go straight through");
        }
        match carrier.hindrance(Message::new(
            number as u32,
            at,
            from,
            to,
            SizeCode::of(packets).unwrap_or_default(),
        )) {
            Hindrance::Network(what) => wording.sight(Delay::Arbitration, Spot::Topology, what),
            Hindrance::Source(what, other) => wording
                .sight(Delay::SourceQueue, Spot::Port(from), what)
                .behind(|| other.as_ref().map(describe)),
        }
    }
}

pub(crate) fn describe(message: &Message) -> String {
    format!("the message from {} to {} of cycle {}", message.from, message.to, message.at())
}

impl Follower for MessageFollower {
    fn look(&mut self, bench: &Testbench, wording: Wording) -> Sight {
        let Delivery { number, at, from, to, .. } = self.message;
        let Some((fabric, watch)) = bench.fabric().zip(bench.fabric_monitor()) else {
            return self.look_at_carrier(
                bench.carrier().expect("only a bare fabric has messages"),
                bench.cycle(),
                wording,
            );
        };
        let (scene, (id, offered)) = (Scene { fabric, watch, describe, wording }, watch.entering(from));
        if self.flight.is_none() && (offered.number as usize, offered.at()) == (number, at) {
            self.flight = Some(Flight::new(id, to));
        }
        match &mut self.flight {
            Some(flight) => flight.look(&scene),
            None => wording
                .sight(Delay::SourceQueue, Spot::Port(from), "its source is sending others")
                .behind(|| scene.sending(from)),
        }
    }
}

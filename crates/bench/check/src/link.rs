//! Every link of a network, with each packet followed from its source to its sink.

use std::collections::VecDeque;

use multiplus_fabric::{Fabric, LinkState, Switching};
use multiplus_message::{Packet, SizeCode};
use multiplus_route::{Cube, Link};

use crate::reservation::ReservationWatch;
use crate::{Checked, MessageId, Names, Network, require, violation};

/// A packet that a link's sender owes, and its place in its message.
#[derive(Clone, Copy, Debug)]
struct Owed {
    packet: Packet,
    message: MessageId,
    index: u8,
    /// The message's length, from its first size packet on.
    length: u8,
}

impl Owed {
    fn is_last(self) -> bool {
        self.index > 1 && self.index + 1 == self.length
    }
}

/// An output of a replaced switch. That has a monitor of its own, so its packets are only followed.
#[derive(Clone, Debug, Default)]
struct Passage {
    /// What each input has given it.
    waiting: [VecDeque<Owed>; 2],
    /// The input whose message has begun to leave, or is on offer.
    input: usize,
    is_within_message: bool,
    offered: Option<Owed>,
}

#[derive(Clone, Debug, Default)]
struct Shadow {
    passage: Option<Box<Passage>>,
    /// Its sender has been replaced, and has a monitor of its own for the link's rule.
    is_excused: bool,
    /// What the FIFO that drives the link must hold.
    fifo: VecDeque<Owed>,
    /// How many last packets of messages that FIFO holds.
    ends: u16,
    /// The input whose message that FIFO is taking.
    holder: Option<u8>,
    /// The input that must come next, as it waited through its rival's message.
    passed_over: Option<u8>,
    /// The output that the message on this link goes to.
    output: u8,
    /// The first size packet, as the receiver saw it.
    size_copy: u8,
}

impl Shadow {
    fn front(&self) -> Option<Owed> {
        self.passage.as_ref().map_or(self.fifo.front().copied(), |passage| passage.offered)
    }

    fn must_offer(&self, switching: Switching) -> bool {
        if switching.stores() { self.ends > 0 } else { !self.fifo.is_empty() }
    }
}

/// The next packet of a source.
#[derive(Clone, Copy, Debug, Default)]
struct Source {
    serial: u32,
    index: u8,
    length: u8,
}

/// Follows each packet of a network, with a model of every FIFO of the paper's switches.
#[derive(Debug)]
pub struct LinkWatch {
    cube: Cube,
    depth: usize,
    names: Names,
    /// The fabric's strategy, and the longest message that it is built for.
    switching: Switching,
    longest: usize,
    reservations: Option<ReservationWatch>,
    shadows: Vec<Shadow>,
    sources: Vec<Source>,
    /// The message that last crossed into each sink.
    delivered: Vec<MessageId>,
    /// How many of the shadow FIFOs must offer a packet.
    occupied: usize,
    /// What was offered and not taken in the last cycle.
    held: Vec<(Link, Packet)>,
    /// The outputs whose message ended in the last cycle, with the input that it came by.
    released: Vec<(Link, usize)>,
    /// The message last looked at, which a violation is about.
    pub suspect: Option<MessageId>,
    valid: Vec<Link>,
    crossing: Vec<(Link, Owed)>,
}

impl LinkWatch {
    /// A monitor of an empty network, with FIFOs of `depth` packets.
    pub fn new(cube: Cube, depth: usize, names: Names) -> Self {
        Self {
            cube,
            depth,
            names,
            switching: Switching::Wormhole,
            longest: 0,
            reservations: None,
            shadows: vec![Shadow::default(); cube.links()],
            sources: vec![Source::default(); cube.ports()],
            delivered: vec![MessageId::default(); cube.ports()],
            occupied: 0,
            held: Vec::new(),
            released: Vec::new(),
            suspect: None,
            valid: Vec::new(),
            crossing: Vec::new(),
        }
    }

    fn shadow(&mut self, link: Link) -> &mut Shadow {
        &mut self.shadows[self.cube.link_number(link)]
    }

    /// Leaves the sender of a link to a monitor of its own.
    pub fn excuse(&mut self, link: Link) {
        let shadow = self.shadow(link);
        (shadow.is_excused, shadow.passage) = (true, (link.level > 0).then(Box::default));
    }

    /// Works out which packets the replaced switches offer in this cycle.
    pub fn follow_sockets(&mut self, fabric: &Fabric) {
        for socket in fabric.sockets().iter() {
            let switch = self.cube.switch(socket.place());
            let coming = [0, 1].map(|port| self.next_on(switch.input(port), fabric.sent(switch.input(port))));
            for port in [0, 1] {
                let (sent, top) = (fabric.sent(switch.output(port)), self.cube.packet_width() - 1);
                let Some(passage) = &mut self.shadow(switch.output(port)).passage else { continue };
                // A switch without registers passes on what it is only offered.
                let next = |input: usize| passage.waiting[input].front().copied().or(coming[input]);
                // A route packet has its input in its top bit.
                let claimed = usize::from(sent.packet.data() >> top & 1);
                let input = match passage.is_within_message {
                    true => passage.input,
                    false => claimed ^ usize::from(next(claimed).is_none()),
                };
                let offered =
                    next(input).filter(|_| sent.valid).map(|owed| Owed { packet: sent.packet, ..owed });
                (passage.input, passage.offered) = (input, offered);
            }
        }
    }

    /// The packet that is due on a link whose wires are `state`, if it is `valid` and one is.
    fn next_on(&self, link: Link, state: LinkState) -> Option<Owed> {
        if link.level > 0 {
            return self.shadows[self.cube.link_number(link)].front().filter(|_| state.valid);
        }
        let Source { serial, index, length } = self.sources[link.line];
        let voted = || SizeCode::vote(state.packet.byte(), state.packet.byte()).packets() as u8;
        let (message, length) =
            (MessageId { source: link.line as u16, serial }, if index == 1 { voted() } else { length });
        state.valid.then_some(Owed { packet: state.packet, message, index, length })
    }

    /// The message whose packet a link's sender offers, and the packet's place in it.
    pub fn offered(&self, link: Link) -> Option<(MessageId, u8)> {
        if link.level == 0 {
            let Source { serial, index, .. } = self.sources[link.line];
            return Some((MessageId { source: link.line as u16, serial }, index));
        }
        self.shadows[self.cube.link_number(link)].front().map(|owed| (owed.message, owed.index))
    }

    /// The packets in the FIFO that drives a link, oldest first: their messages, and their places in them.
    pub fn queued(&self, link: Link) -> impl Iterator<Item = (MessageId, u8)> {
        self.shadows[self.cube.link_number(link)].fifo.iter().map(|owed| (owed.message, owed.index))
    }

    /// The message that last crossed into the sink of `port`.
    pub fn delivered(&mut self, port: usize) -> MessageId {
        *self.suspect.insert(self.delivered[port])
    }

    /// Checks one cycle of every link.
    pub fn observe(&mut self, network: &impl Network) -> Checked {
        self.follow_sockets(network.fabric());
        (self.switching, self.longest) = (network.fabric().switching(), network.fabric().longest());
        if self.switching.reserves() {
            self.reservations.get_or_insert_with(|| ReservationWatch::new(self.names));
        }
        for (link, packet) in self.held.drain(..) {
            let sent = network.sent(link);
            require!(
                sent.valid && sent.packet == packet,
                LinkHold,
                self.names.sender(link),
                "{link} dropped or changed {} before it was taken",
                self.names.packet(packet)
            );
        }
        self.note_rivals(network);
        self.valid.clear();
        network.visit_valid_links(&mut |link| self.valid.push(link));
        self.crossing.clear();
        let mut offering = 0;
        for index in 0..self.valid.len() {
            let link = self.valid[index];
            offering += usize::from(self.watch(link, network)?);
        }
        if offering != self.occupied {
            return self.find_withheld(network);
        }
        // A pop in the same cycle makes no room, so every push comes first.
        for index in 0..self.crossing.len() {
            self.receive(self.crossing[index].0, self.crossing[index].1)?;
        }
        if let Some(reservations) = &mut self.reservations {
            reservations.observe(network)?;
        }
        for index in 0..self.crossing.len() {
            self.retire(self.crossing[index].0, self.crossing[index].1);
        }
        Ok(())
    }

    /// An output is granted in the cycle after it is released: a rival that asks then must win.
    fn note_rivals(&mut self, network: &impl Network) {
        while let Some((output, input)) = self.released.pop() {
            let Some((switch, port)) = output.sender() else { continue };
            let rival = switch.input(1 - input);
            let seen = network.received(rival);
            let asks = seen.valid
                && self.offered(rival).is_some_and(|(_, index)| index == 0)
                && usize::from(seen.packet.data() & 1) == port;
            self.shadow(output).passed_over = asks.then_some(1 - input as u8);
        }
    }

    /// Checks one link, and notes what crosses it. Returns whether a FIFO of the paper's switch offers a packet.
    fn watch(&mut self, link: Link, network: &impl Network) -> Checked<bool> {
        let (sent, received, names) = (network.sent(link), network.received(link), self.names);
        self.suspect = self.offered(link).map(|(message, _)| message).or(self.suspect);
        require!(
            sent.crosses() == received.crosses(),
            PacketConserved,
            names.receiver(link),
            "{link} {} a packet",
            if sent.crosses() { "lost" } else { "made up" }
        );
        if !sent.valid {
            return Ok(false);
        }
        let Some(owed) = self.next_on(link, sent) else {
            return Err(violation!(
                FifoBounds,
                names.sender(link),
                "{link} offers a packet from an empty FIFO"
            ));
        };
        let (switching, shadow) = (self.switching, self.shadow(link));
        let (is_fifo, is_excused) = (link.level > 0 && shadow.passage.is_none(), shadow.is_excused);
        require!(
            !is_fifo || shadow.must_offer(switching),
            WholeMessage,
            names.sender(link),
            "{link} offers a message of which only {} packets are there",
            shadow.fifo.len()
        );
        let (offered, due) = (names.packet(sent.packet), names.packet(owed.packet));
        require!(
            sent.packet == owed.packet || owed.index > 0,
            RouteShift,
            names.sender(link),
            "{link} offers the route packet {offered}, not {due}"
        );
        require!(
            sent.packet == owed.packet,
            PacketConserved,
            names.sender(link),
            "{link} offers {offered}, but {due} went in"
        );
        if sent.ready {
            self.crossing.push((link, Owed { packet: received.packet, ..owed }));
        } else if !is_excused {
            self.held.push((link, sent.packet));
        }
        Ok(is_fifo)
    }

    #[cold]
    fn find_withheld(&self, network: &impl Network) -> Checked {
        for (number, shadow) in self.shadows.iter().enumerate() {
            let link = Link { level: number / self.cube.ports(), line: number % self.cube.ports() };
            require!(
                !shadow.must_offer(self.switching) || network.sent(link).valid,
                PacketConserved,
                self.names.sender(link),
                "{link} does not offer a packet that went in"
            );
        }
        Ok(())
    }

    /// Follows a packet that crosses `link` into the FIFO or sink beyond it.
    fn receive(&mut self, link: Link, mut owed: Owed) -> Checked {
        let (cube, depth, names) = (self.cube, self.depth, self.names);
        let (switching, longest) = (self.switching, self.longest);
        self.suspect = Some(owed.message);
        let reserved = self.reservations.as_mut().map(|reservations| reservations.cross(link)).transpose()?;
        let shadow = self.shadow(link);
        match owed.index {
            0 => shadow.output = reserved.flatten().unwrap_or(owed.packet.byte() & 1),
            1 => shadow.size_copy = owed.packet.byte(),
            2 => {
                let voted = SizeCode::vote(shadow.size_copy, owed.packet.byte()).packets();
                require!(
                    voted == usize::from(owed.length),
                    Framing,
                    names.receiver(link),
                    "the size packets on {link} vote for {voted} packets, but the message has {}",
                    owed.length
                );
            }
            _ => {}
        }
        if link.level == cube.stages() {
            self.delivered[link.line] = owed.message;
            return Ok(());
        }
        let (switch, input) = link.receiver();
        let output = switch.output(shadow.output.into());
        let shadow = self.shadow(output);
        if let Some(passage) = &mut shadow.passage {
            passage.waiting[input].push_back(owed);
            return Ok(());
        }
        require!(
            shadow.fifo.len() < depth,
            FifoBounds,
            names.receiver(link),
            "{link} gives a packet to the full FIFO of {output}"
        );
        if owed.index == 0 {
            require!(
                shadow.holder.is_none(),
                NoInterleave,
                names.receiver(link),
                "{link} begins a message to {output} within another"
            );
            require!(
                shadow.passed_over.is_none_or(|rival| usize::from(rival) == input),
                SwitchFairness,
                names.receiver(link),
                "{link} is granted {output} twice while its rival waits"
            );
            require!(
                !switching.waits_for_room() || shadow.fifo.len() + longest <= depth,
                RoomFirst,
                names.receiver(link),
                "{link} begins a message while the FIFO of {output} has room for only {} packets of {longest}",
                depth - shadow.fifo.len()
            );
            shadow.holder = Some(input as u8);
            owed.packet = cube.shifted(owed.packet, input);
        }
        let offered = shadow.must_offer(switching);
        shadow.fifo.push_back(owed);
        shadow.ends += u16::from(owed.is_last());
        self.occupied += usize::from(!offered && shadow.must_offer(switching));
        Ok(())
    }

    /// Takes a packet that has crossed `link` from its sender's account.
    fn retire(&mut self, link: Link, owed: Owed) {
        let (is_last, switching) = (owed.is_last(), self.switching);
        if let Some(reservations) = self.reservations.as_mut().filter(|_| is_last) {
            reservations.release(link);
        }
        if is_last && link.level < self.cube.stages() {
            let (switch, input) = link.receiver();
            let output = switch.output(self.shadow(link).output.into());
            self.shadow(output).holder = None;
            // Where paths are reserved, it is requests that take turns.
            self.released.extend((!switching.reserves()).then_some((output, input)));
        }
        if link.level == 0 {
            self.sources[link.line] = match is_last {
                true => Source { serial: owed.message.serial.wrapping_add(1), index: 0, length: 0 },
                false => Source { serial: owed.message.serial, index: owed.index + 1, length: owed.length },
            };
        } else if let Some(passage) = &mut self.shadow(link).passage {
            passage.waiting[passage.input].pop_front();
            passage.is_within_message = !is_last;
        } else {
            let shadow = self.shadow(link);
            shadow.fifo.pop_front();
            shadow.ends -= u16::from(is_last);
            self.occupied -= usize::from(!shadow.must_offer(switching));
        }
    }
}

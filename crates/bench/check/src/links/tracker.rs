//! Which message each packet belongs to, from its source to its sink.
//!
//! Faults and `explain` need that, and it takes a look at each link in turn.

use std::collections::VecDeque;

use multiplus_fabric::{Fabric, LinkState};
use multiplus_message::SizeCode;
use multiplus_route::{Cube, Link};

use crate::{Checked, MessageId, Names, require};

/// A packet that a link's sender owes, and its place in its message.
#[derive(Clone, Copy, Debug)]
struct Owed {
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

/// An output of a switch that is not the paper's. It may keep its packets anywhere.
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
    /// What the FIFO that drives the link must hold.
    fifo: VecDeque<Owed>,
    /// The output that the message on this link goes to.
    output: u8,
    /// The first size packet, as the receiver saw it.
    size_copy: u8,
}

impl Shadow {
    fn front(&self) -> Option<Owed> {
        self.passage.as_ref().map_or(self.fifo.front().copied(), |passage| passage.offered)
    }
}

/// The next packet of a source.
#[derive(Clone, Copy, Debug, Default)]
struct Source {
    serial: u32,
    index: u8,
    length: u8,
}

/// Follows each packet of a network whose switches keep their rules, and checks what faults can do to a link.
#[derive(Debug)]
pub struct Tracker {
    cube: Cube,
    names: Names,
    shadows: Vec<Shadow>,
    sources: Vec<Source>,
    /// The message that last crossed into each sink.
    delivered: Vec<MessageId>,
    /// The message last looked at, which a violation is about.
    pub suspect: Option<MessageId>,
    valid: Vec<Link>,
    /// Of a variant: the links that were valid when its switches were last followed.
    offering: Vec<Link>,
    /// The packets that cross in this cycle, each with its low byte as it is received.
    crossing: Vec<(Link, Owed, u8)>,
}

impl Tracker {
    /// For an empty fabric, whose switches have been replaced if any are to be.
    pub fn new(fabric: &Fabric, names: Names) -> Self {
        let (cube, mut shadows) = (fabric.cube(), vec![Shadow::default(); fabric.cube().links()]);
        let is_other = |&number: &usize| fabric.variant().is_some() || fabric.sockets().get(number).is_some();
        for switch in (0..cube.switches()).filter(is_other).map(|number| cube.switch(number)) {
            (0..2).for_each(|port| {
                shadows[cube.link_number(switch.output(port))].passage = Some(Box::default())
            });
        }
        let (sources, delivered) =
            (vec![Source::default(); cube.ports()], vec![MessageId::default(); cube.ports()]);
        Self {
            cube,
            names,
            shadows,
            sources,
            delivered,
            suspect: None,
            valid: Vec::new(),
            offering: Vec::new(),
            crossing: Vec::new(),
        }
    }

    fn shadow(&mut self, link: Link) -> &mut Shadow {
        &mut self.shadows[self.cube.link_number(link)]
    }

    /// Works out which packets the switches that are not the paper's offer in this cycle.
    pub fn follow_sockets(&mut self, fabric: &Fabric) {
        if fabric.variant().is_some() {
            // Those that were valid may have ceased to offer.
            let mut links = std::mem::take(&mut self.offering);
            links.drain(..).for_each(|link| self.follow_passage(link, LinkState::default(), [None; 2]));
            fabric.visit_valid_links(|link| links.push(link));
            links.iter().for_each(|&link| self.follow_passage(link, fabric.sent(link), [None; 2]));
            self.offering = links;
        }
        for socket in fabric.sockets().iter() {
            let switch = self.cube.switch(socket.place());
            let coming = [0, 1].map(|port| self.next_on(switch.input(port), fabric.sent(switch.input(port))));
            for port in [0, 1] {
                self.follow_passage(switch.output(port), fabric.sent(switch.output(port)), coming);
            }
        }
    }

    fn follow_passage(&mut self, link: Link, sent: LinkState, coming: [Option<Owed>; 2]) {
        let top = self.cube.packet_width() - 1;
        let Some(passage) = &mut self.shadow(link).passage else { return };
        // A switch without registers passes on what it is only offered.
        let next = |input: usize| passage.waiting[input].front().copied().or(coming[input]);
        // A route packet has its input in its top bit.
        let claimed = usize::from(sent.packet.data() >> top & 1);
        let input = match passage.is_within_message {
            true => passage.input,
            false => claimed ^ usize::from(next(claimed).is_none()),
        };
        (passage.input, passage.offered) = (input, next(input).filter(|_| sent.valid));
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
        state.valid.then_some(Owed { message, index, length })
    }

    /// The message whose packet a link's sender offers, and the packet's place in it.
    pub fn offered(&self, link: Link) -> Option<(MessageId, u8)> {
        if link.level == 0 {
            let Source { serial, index, .. } = self.sources[link.line];
            return Some((MessageId { source: link.line as u16, serial }, index));
        }
        self.shadows[self.cube.link_number(link)].front().map(|owed| (owed.message, owed.index))
    }

    /// The same once the cycle has been checked, when those that cross have been moved on.
    pub fn shown(&self, link: Link) -> Option<(MessageId, u8)> {
        let crossing = self.crossing.iter().find(|(own, ..)| *own == link);
        crossing.map(|(_, owed, _)| (owed.message, owed.index)).or_else(|| self.offered(link))
    }

    /// The packets in the FIFO that drives a link, oldest first: their messages, and their places in them.
    pub fn queued(&self, link: Link) -> impl Iterator<Item = (MessageId, u8)> {
        let shadow = &self.shadows[self.cube.link_number(link)];
        let within_replaced = shadow.passage.iter().flat_map(|passage| passage.waiting.iter().flatten());
        shadow.fifo.iter().chain(within_replaced).map(|owed| (owed.message, owed.index))
    }

    /// Those of them that one `input` has given, in a switch that is not the paper's.
    pub fn queued_from(&self, link: Link, input: usize) -> impl Iterator<Item = (MessageId, u8)> {
        let passage = self.shadows[self.cube.link_number(link)].passage.iter();
        passage.flat_map(move |passage| &passage.waiting[input]).map(|owed| (owed.message, owed.index))
    }

    /// The message that last crossed into the sink of `port`.
    pub fn delivered(&mut self, port: usize) -> MessageId {
        *self.suspect.insert(self.delivered[port])
    }

    /// Finds the packets that cross in this cycle, and checks that both ends of each link agree.
    pub fn look(&mut self, fabric: &Fabric) -> Checked {
        self.follow_sockets(fabric);
        self.valid.clear();
        fabric.visit_valid_links(|link| self.valid.push(link));
        self.crossing.clear();
        for &link in &self.valid {
            let (sent, received) = (fabric.sent(link), fabric.received(link));
            self.suspect = self.offered(link).map(|(message, _)| message).or(self.suspect);
            let how = if sent.crosses() { "lost" } else { "made up" };
            require!(
                sent.crosses() == received.crosses(),
                PacketConserved,
                self.names.receiver(link),
                "{link} {how} a packet"
            );
            let owed = self.next_on(link, sent).filter(|_| sent.ready);
            self.crossing.extend(owed.map(|owed| (link, owed, received.packet.byte())));
        }
        Ok(())
    }

    /// Moves those packets on, and checks each vote against its message's true length.
    pub fn advance(&mut self, fabric: &Fabric) -> Checked {
        // A replaced switch may pass on a packet in the cycle in which it takes it.
        (0..self.crossing.len()).try_for_each(|index| self.receive(fabric, self.crossing[index]))?;
        (0..self.crossing.len()).for_each(|index| self.retire(self.crossing[index]));
        Ok(())
    }

    /// Follows a packet that crosses `link` into the FIFO or sink beyond it.
    fn receive(&mut self, fabric: &Fabric, (link, owed, byte): (Link, Owed, u8)) -> Checked {
        let (names, (switch, input), is_inner) =
            (self.names, link.receiver(), link.level < self.cube.stages());
        self.suspect = Some(owed.message);
        let shadow = self.shadow(link);
        match owed.index {
            0 if is_inner && fabric.switching().reserves() => {
                shadow.output = fabric.owned_output(switch, input).unwrap_or(0) as u8
            }
            0 => shadow.output = byte & 1,
            1 => shadow.size_copy = byte,
            2 => {
                let (voted, length) =
                    (SizeCode::vote(shadow.size_copy, byte).packets(), usize::from(owed.length));
                require!(
                    voted == length,
                    Framing,
                    names.receiver(link),
                    "the size packets on {link} vote for {voted} packets, but the message has {length}"
                );
            }
            _ => {}
        }
        if !is_inner {
            self.delivered[link.line] = owed.message;
            return Ok(());
        }
        let output = switch.output(shadow.output.into());
        match self.shadow(output) {
            Shadow { passage: Some(passage), .. } => passage.waiting[input].push_back(owed),
            Shadow { fifo, .. } => fifo.push_back(owed),
        }
        Ok(())
    }

    /// Takes a packet that has crossed `link` from its sender's account.
    fn retire(&mut self, (link, owed, _): (Link, Owed, u8)) {
        if link.level == 0 {
            self.sources[link.line] = match owed.is_last() {
                true => Source { serial: owed.message.serial.wrapping_add(1), index: 0, length: 0 },
                false => Source { serial: owed.message.serial, index: owed.index + 1, length: owed.length },
            };
        } else if let Some(passage) = &mut self.shadow(link).passage {
            passage.waiting[passage.input].pop_front();
            passage.is_within_message = !owed.is_last();
        } else {
            self.shadow(link).fifo.pop_front();
        }
    }
}

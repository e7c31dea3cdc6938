//! The netlist: what each node, bus and manager reads, and what it drives.

use multiplus_message::Packet;
use multiplus_rtl::{Edge, Wiring, latch};

use crate::bus::{Bus, BusInputs, BusOutputs, Request};
use crate::manager::{
    Command, Crosspoints, Manager, ManagerInputs, ManagerOutputs, Order, Port, Releases, UP,
};
use crate::node::{Lines, Node, NodeInputs, NodeOutputs};
use crate::{Channel, Config, Member, Message, PATHS};

/// A packet that a node offers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offer {
    /// The node's channel that it is on.
    pub channel: Channel,
    /// The packet.
    pub packet: Packet,
    /// Whether its circuit is closed, so that it crosses at the end of this cycle.
    pub ready: bool,
}

/// A block, by its place among its kind.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reader {
    Node(usize),
    Bus(usize),
    Manager(usize),
}

/// Every wire that one block drives and another reads. No block counts cycles, so none is told the time.
#[derive(Debug)]
pub(crate) struct Nets {
    pub config: Config,
    pub crossbars: Vec<Member>,
    /// By node.
    pub starts: Vec<Option<Message>>,
    sent: Vec<[Lines; PATHS]>,
    ready: Vec<[bool; PATHS]>,
    /// By [`Config::number`].
    requests: Vec<Option<Request>>,
    pub channels: Vec<[Lines; PATHS]>,
    /// By crossbar.
    asking: Vec<u64>,
    grants: Vec<BusOutputs>,
    commands: Vec<Option<Command>>,
    pub crosspoints: Vec<Crosspoints>,
    releases: Vec<Releases>,
    /// The crossbars that have any of those.
    released: Vec<usize>,
    /// The channels that nodes drive.
    senders: Vec<Channel>,
    /// Every channel that carries anything in this cycle, and those that did in the last.
    pub driven: [Vec<Channel>; 2],
    pub offers: Vec<Offer>,
    pub arrivals: Vec<(Channel, Packet)>,
    /// The nodes that have begun to drive a channel.
    pub freed: Vec<usize>,
    /// The blocks that have an input to act on, for the clock to wake.
    pub stirred: Vec<Reader>,
}

impl Nets {
    pub fn new(config: Config) -> Self {
        let (nodes, crossbars) = (config.nodes(), config.crossbars());
        let (members, channels) = (nodes + crossbars, PATHS * (nodes + crossbars));
        Self {
            config,
            crossbars: (nodes..members).map(|number| config.member(number)).collect(),
            starts: vec![None; nodes],
            sent: vec![Default::default(); nodes],
            ready: vec![[false; PATHS]; nodes],
            requests: vec![None; members],
            channels: vec![Default::default(); members],
            asking: vec![0; crossbars],
            grants: vec![BusOutputs::default(); crossbars],
            commands: vec![None; crossbars],
            crosspoints: vec![Crosspoints::default(); crossbars],
            releases: vec![Releases::default(); crossbars],
            released: Vec::with_capacity(channels),
            senders: Vec::with_capacity(channels),
            driven: [(); 2].map(|()| Vec::with_capacity(channels)),
            offers: Vec::with_capacity(channels),
            arrivals: Vec::with_capacity(channels),
            freed: Vec::with_capacity(nodes),
            stirred: Vec::with_capacity(3 * channels),
        }
    }

    /// A crossbar's place among the crossbars.
    #[inline]
    pub fn index(&self, crossbar: Member) -> usize {
        self.config.number(crossbar) - self.config.nodes()
    }

    /// The channel at a port of a crossbar.
    #[inline]
    pub fn channel(&self, crossbar: Member, Port { place, path }: Port) -> Channel {
        let member = if place == UP { crossbar } else { self.config.child(crossbar, place.into()) };
        Channel { member, path: path.into() }
    }

    /// Whether a member's request is taken from its bus, and the order for it. A node needs none to receive.
    #[inline]
    fn answers(&self, member: Member) -> (bool, Option<Order>) {
        if member.level == self.config.levels() {
            return (false, None);
        }
        let (crossbar, place) = self.config.parent(member);
        let (index, place) = (self.index(crossbar), place as u8);
        let order = self.commands[index].and_then(|Command { request, ends }| {
            let mut ends = ends.into_iter().take(if member.level == 0 { 1 } else { 2 });
            ends.find(|end| end.place == place).map(|end| Order { request, path: end.path })
        });
        (self.grants[index] == BusOutputs { owner: Some(place), strobe: true }, order)
    }

    /// What the owner of a bus drives on it.
    #[inline]
    fn request_on(&self, index: usize) -> Option<Request> {
        let owner = self.config.child(self.crossbars[index], self.grants[index].owner?.into());
        *self.requests.get(self.config.number(owner))?
    }

    /// Drives a member's lines to its bus.
    #[inline]
    fn ask(&mut self, member: Member, request: Option<Request>) {
        if latch(&mut self.requests[self.config.number(member)], request) {
            let (crossbar, place) = self.config.parent(member);
            let index = self.index(crossbar);
            self.asking[index] = self.asking[index] & !(1 << place) | u64::from(request.is_some()) << place;
            self.stirred.push(Reader::Bus(index));
        }
    }

    #[inline]
    fn stir_member(&mut self, index: usize, place: u8) {
        self.stirred.push(match self.config.child(self.crossbars[index], place.into()) {
            Member { level: 0, index } => Reader::Node(index),
            crossbar => Reader::Manager(self.index(crossbar)),
        });
    }

    /// A crosspoint is a switch with no register, so what a node drives reaches the end of its circuit
    /// in the same cycle.
    pub fn settle_channels(&mut self) {
        self.driven.swap(0, 1);
        self.driven[0].clear();
        for &Channel { member, path } in &self.driven[1] {
            self.channels[self.config.number(member)][path] = Lines::default();
        }
        self.released.drain(..).for_each(|index| self.releases[index] = Releases::default());
        self.offers.clear();
        self.arrivals.clear();
        let mut senders = std::mem::take(&mut self.senders);
        senders.retain(|&channel @ Channel { member: Member { index: node, .. }, path }| {
            let lines = self.sent[node][path];
            let is_driven = lines != Lines::default();
            let end = if is_driven { self.follow(channel, lines) } else { None };
            if latch(&mut self.ready[node][path], end.is_some()) {
                self.stirred.push(Reader::Node(node));
            }
            self.offers.extend(lines.packet.map(|packet| Offer { channel, packet, ready: end.is_some() }));
            self.arrivals.extend(end.zip(lines.packet));
            is_driven
        });
        self.senders = senders;
    }

    /// Puts `lines` on a node's channel, and on those that crosspoints join to it. Returns the last,
    /// if that reaches a node.
    #[inline]
    fn follow(&mut self, mut channel: Channel, lines: Lines) -> Option<Channel> {
        let mut rises = true;
        loop {
            self.channels[self.config.number(channel.member)][channel.path] = lines;
            self.driven[0].push(channel);
            let (crossbar, place) = match rises {
                true => self.config.parent(channel.member),
                false if channel.member.level == 0 => return Some(channel),
                false => (channel.member, UP.into()),
            };
            let (index, input) =
                (self.index(crossbar), Port { place: place as u8, path: channel.path as u8 });
            if lines.release {
                self.releases[index].raise(input);
                self.released.push(index);
                self.stirred.push(Reader::Manager(index));
            }
            let output = self.crosspoints[index][input]?;
            (channel, rises) = (self.channel(crossbar, output), output.place == UP);
        }
    }
}

impl Wiring<Node> for Nets {
    #[inline]
    fn inputs(&self, node: usize) -> NodeInputs {
        let (taken, order) = self.answers(Member::node(node));
        let command = order.map(|order| order.path);
        NodeInputs {
            start: self.starts[node],
            taken,
            command,
            ready: self.ready[node],
            channel: self.channels[node],
        }
    }

    #[inline]
    fn edge(&mut self, _: usize) -> Edge<'_> {
        Edge::at(0)
    }

    #[inline]
    fn drive(&mut self, node: usize, outputs: &NodeOutputs) {
        let last = std::mem::replace(&mut self.sent[node], outputs.sent);
        let begins = |&path: &usize| last[path].packet.is_none() && outputs.sent[path].packet.is_some();
        if let Some(path) = (0..PATHS).find(begins) {
            self.senders.push(Channel { member: Member::node(node), path });
            self.freed.push(node);
        }
        self.ask(Member::node(node), outputs.request);
    }
}

impl Wiring<Bus> for Nets {
    #[inline]
    fn inputs(&self, index: usize) -> BusInputs {
        BusInputs { asking: self.asking[index], request: self.request_on(index) }
    }

    #[inline]
    fn edge(&mut self, _: usize) -> Edge<'_> {
        Edge::at(0)
    }

    #[inline]
    fn drive(&mut self, index: usize, outputs: &BusOutputs) {
        self.grants[index] = *outputs;
        if let BusOutputs { owner: Some(place), strobe: true } = *outputs {
            self.stirred.push(Reader::Manager(index));
            self.stir_member(index, place);
        }
    }
}

impl Wiring<Manager> for Nets {
    #[inline]
    fn inputs(&self, index: usize) -> ManagerInputs {
        let (taken, order) = self.answers(self.crossbars[index]);
        let request = self.request_on(index).filter(|_| self.grants[index].strobe);
        ManagerInputs { request, taken, order, releases: self.releases[index] }
    }

    #[inline]
    fn edge(&mut self, _: usize) -> Edge<'_> {
        Edge::at(0)
    }

    #[inline]
    fn drive(&mut self, index: usize, outputs: &ManagerOutputs) {
        self.ask(self.crossbars[index], outputs.ask);
        (self.commands[index], self.crosspoints[index]) = (outputs.command, outputs.crosspoints);
        for end in outputs.command.iter().flat_map(|command| command.ends).filter(|end| end.place != UP) {
            self.stir_member(index, end.place);
        }
    }
}

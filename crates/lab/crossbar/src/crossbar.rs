//! Nodes, buses and managers, wired together and clocked.

use multiplus_message::Packet;
use multiplus_rtl::{Schedule, latch};

use crate::bus::{Bus, Request};
use crate::manager::{Command, Manager, ManagerInputs, Port, UP};
use crate::node::{CallerState, Lines, Node, NodeInputs};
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

/// Every wire that one block drives and another reads.
#[derive(Debug)]
pub(crate) struct Wires {
    config: Config,
    /// By node.
    starts: Vec<Option<Message>>,
    ready: Vec<[bool; PATHS]>,
    /// By [`Config::number`].
    pub requests: Vec<Option<Request>>,
    pub channels: Vec<[Lines; PATHS]>,
    /// By crossbar.
    pub asking: Vec<u64>,
    strobes: Vec<Option<usize>>,
    commands: Vec<Option<Command>>,
    releases: Vec<Vec<Port>>,
}

impl Wires {
    /// A crossbar's place among the crossbars.
    #[inline]
    pub fn index(&self, crossbar: Member) -> usize {
        self.config.number(crossbar) - self.config.nodes()
    }

    /// Whether a member's request is taken from its bus; and the command for it, with the path that it
    /// is given. A node needs none to receive.
    #[inline]
    fn answers(&self, member: Member) -> (bool, Option<(Request, usize)>) {
        if member.level == self.config.levels() {
            return (false, None);
        }
        let (crossbar, place) = self.config.parent(member);
        let order = self.commands[self.index(crossbar)].and_then(|Command { request, ends }| {
            let mut ends = ends.into_iter().take(if member.level == 0 { 1 } else { 2 });
            ends.find(|end| usize::from(end.place) == place).map(|end| (request, end.path.into()))
        });
        (self.strobes[self.index(crossbar)] == Some(place), order)
    }

    #[inline]
    pub fn node_inputs(&self, node: usize) -> NodeInputs {
        let (taken, order) = self.answers(Member::node(node));
        NodeInputs {
            start: self.starts[node],
            taken,
            command: order.map(|(_, path)| path),
            ready: self.ready[node],
        }
    }

    /// What the member at `place` drives on a crossbar's bus.
    #[inline]
    pub fn request_of(&self, crossbar: Member, place: Option<usize>) -> Option<Request> {
        self.requests[self.config.number(self.config.child(crossbar, place?))]
    }

    #[inline]
    fn manager_inputs(&self, crossbar: Member) -> ManagerInputs<'_> {
        let (index, (taken, order)) = (self.index(crossbar), self.answers(crossbar));
        let request = self.request_of(crossbar, self.strobes[index]);
        ManagerInputs { request, taken, order, releases: &self.releases[index] }
    }
}

/// Like blocks, and which of them are awake.
#[derive(Debug)]
pub(crate) struct Bank<B> {
    pub blocks: Vec<B>,
    pub schedule: Schedule,
}

impl<B> Bank<B> {
    fn new(count: usize, block: impl FnMut(usize) -> B) -> Self {
        Self { blocks: (0..count).map(block).collect(), schedule: Schedule::new(count) }
    }
}

/// A system of crossbars. In each cycle, [`start`](Self::start) any messages, read any wires, and
/// [`tick`](Self::tick).
#[derive(Debug)]
pub struct Crossbar {
    pub(crate) config: Config,
    pub(crate) nodes: Bank<Node>,
    pub(crate) buses: Bank<Bus>,
    pub(crate) managers: Bank<Manager>,
    pub(crate) wires: Wires,
    /// The channels that nodes drive.
    senders: Vec<Channel>,
    /// Every channel that carries anything in this cycle, and those that did in the last.
    pub(crate) driven: [Vec<Channel>; 2],
    offers: Vec<Offer>,
    arrivals: Vec<(Channel, Packet)>,
    freed: Vec<usize>,
}

impl Crossbar {
    /// A system at reset.
    pub fn new(config: Config) -> Self {
        let (nodes, crossbars) = (config.nodes(), config.crossbars());
        let channels = PATHS * (nodes + crossbars);
        Self {
            config,
            nodes: Bank::new(nodes, |_| Node::default()),
            buses: Bank::new(crossbars, |_| Bus::default()),
            managers: Bank::new(crossbars, |index| Manager::new(config, config.member(nodes + index))),
            wires: Wires {
                config,
                starts: vec![None; nodes],
                ready: vec![[false; PATHS]; nodes],
                requests: vec![None; nodes + crossbars],
                channels: vec![Default::default(); nodes + crossbars],
                asking: vec![0; crossbars],
                strobes: vec![None; crossbars],
                commands: vec![None; crossbars],
                releases: (0..crossbars).map(|_| Vec::with_capacity(PATHS * (config.radix(1) + 1))).collect(),
            },
            senders: Vec::with_capacity(channels),
            driven: [(); 2].map(|()| Vec::with_capacity(channels)),
            offers: Vec::with_capacity(channels),
            arrivals: Vec::with_capacity(channels),
            freed: Vec::with_capacity(nodes),
        }
    }

    /// Its parameters.
    #[inline]
    pub fn config(&self) -> Config {
        self.config
    }

    /// Gives a node its next message in this cycle.
    ///
    /// # Panics
    /// If either node does not exist, or the source's last message has not been [`freed`](Self::freed).
    pub fn start(&mut self, node: usize, message: Message) {
        assert!(usize::from(message.to) < self.config.nodes(), "there is no node {}", message.to);
        let is_idle = self.nodes.blocks[node].state == CallerState::Idle;
        assert!(is_idle && self.wires.starts[node].replace(message).is_none(), "node {node} is busy");
        self.nodes.schedule.wake(node);
    }

    /// The nodes whose message has gone to a sender at the last clock edge, so that they can start another.
    #[inline]
    pub fn freed(&self) -> &[usize] {
        &self.freed
    }

    /// The packets that nodes offer in this cycle, in no set order.
    #[inline]
    pub fn offers(&self) -> &[Offer] {
        &self.offers
    }

    /// The packets that nodes receive in this cycle, in no set order. A node takes whatever comes.
    #[inline]
    pub fn arrivals(&self) -> &[(Channel, Packet)] {
        &self.arrivals
    }

    /// The crossbars whose crosspoints may differ from the last cycle's.
    pub fn changed(&self) -> impl Iterator<Item = Member> {
        self.managers.schedule.changed().iter().map(|&index| self.managers.blocks[index as usize].crossbar)
    }

    /// Visits the closed crosspoints of a crossbar: a channel, and the one that it drives.
    pub fn visit_crosspoints(&self, crossbar: Member, mut visit: impl FnMut(Channel, Channel)) {
        let manager = &self.managers.blocks[self.wires.index(crossbar)];
        for place in manager.places() {
            for input in (0..PATHS as u8).map(|path| Port { place, path }) {
                if let Some(output) = manager.crosspoint(input) {
                    visit(self.channel(crossbar, input), self.channel(crossbar, output));
                }
            }
        }
    }

    #[inline]
    fn channel(&self, crossbar: Member, Port { place, path }: Port) -> Channel {
        let member = if place == UP { crossbar } else { self.config.child(crossbar, place.into()) };
        Channel { member, path: path.into() }
    }

    /// Whether a tick would change nothing.
    #[inline]
    pub fn is_asleep(&self) -> bool {
        let schedules = [&self.nodes.schedule, &self.buses.schedule, &self.managers.schedule];
        schedules.iter().all(|schedule| schedule.awake().is_empty())
    }

    /// Has every block evaluated at the next tick, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.nodes.schedule.wake_all();
        self.buses.schedule.wake_all();
        self.managers.schedule.wake_all();
    }

    /// The clock edge that ends this cycle.
    pub fn tick(&mut self) {
        self.evaluate();
        self.publish_nodes();
        self.publish_buses();
        self.publish_managers();
        self.drive_channels();
    }

    /// The first phase. No block's wires change here, so the order of the banks is of no account.
    fn evaluate(&mut self) {
        let Self { config, nodes, buses, managers, wires, .. } = self;
        nodes.schedule.evaluate(|node| {
            let next = nodes.blocks[node].next(&wires.node_inputs(node));
            wires.starts[node] = None;
            latch(&mut nodes.blocks[node], next)
        });
        buses.schedule.evaluate(|index| {
            let next = buses.blocks[index].next(wires.asking[index], config.request_cycles());
            latch(&mut buses.blocks[index], next)
        });
        managers.schedule.evaluate(|index| {
            let manager = &mut managers.blocks[index];
            let changed = manager.clock(&wires.manager_inputs(manager.crossbar));
            wires.releases[index].clear();
            changed
        });
    }

    fn publish_nodes(&mut self) {
        self.freed.clear();
        for position in 0..self.nodes.schedule.changed().len() {
            let node = self.nodes.schedule.changed()[position] as usize;
            let Node { state, message, .. } = self.nodes.blocks[node];
            // The commands of the cycle that has ended are still on their wires.
            if let Some(path) = self.wires.node_inputs(node).command {
                self.senders.push(Channel { member: Member::node(node), path });
                self.freed.push(node);
            }
            let request =
                (state == CallerState::Ask).then_some(Request { from: node as u16, to: message.to });
            self.ask(Member::node(node), request);
        }
    }

    /// Drives a member's lines to its bus.
    #[inline]
    fn ask(&mut self, member: Member, request: Option<Request>) {
        if latch(&mut self.wires.requests[self.config.number(member)], request) {
            let (crossbar, place) = self.config.parent(member);
            let index = self.wires.index(crossbar);
            let lines = &mut self.wires.asking[index];
            *lines = *lines & !(1 << place) | u64::from(request.is_some()) << place;
            self.buses.schedule.wake(index);
        }
    }

    fn publish_buses(&mut self) {
        for position in 0..self.buses.schedule.changed().len() {
            let index = self.buses.schedule.changed()[position] as usize;
            self.wires.strobes[index] = self.buses.blocks[index].strobe();
            if let Some(place) = self.wires.strobes[index] {
                self.managers.schedule.wake(index);
                self.wake(self.config.child(self.managers.blocks[index].crossbar, place));
            }
        }
    }

    fn publish_managers(&mut self) {
        for position in 0..self.managers.schedule.changed().len() {
            let index = self.managers.schedule.changed()[position] as usize;
            let manager @ &Manager { crossbar, command, .. } = &self.managers.blocks[index];
            self.ask(crossbar, manager.passed_on());
            self.wires.commands[index] = command;
            for end in command.iter().flat_map(|command| command.ends).filter(|end| end.place != UP) {
                self.wake(self.config.child(crossbar, end.place.into()));
            }
        }
    }

    #[inline]
    fn wake(&mut self, member: Member) {
        match member.level {
            0 => self.nodes.schedule.wake(member.index),
            _ => self.managers.schedule.wake(self.wires.index(member)),
        }
    }

    /// A crosspoint is a switch with no register, so what a node drives reaches the end of its circuit
    /// in the same cycle.
    fn drive_channels(&mut self) {
        self.driven.swap(0, 1);
        self.driven[0].clear();
        for &Channel { member, path } in &self.driven[1] {
            self.wires.channels[self.config.number(member)][path] = Lines::default();
        }
        self.offers.clear();
        self.arrivals.clear();
        let mut senders = std::mem::take(&mut self.senders);
        senders.retain(|&channel @ Channel { member: Member { index: node, .. }, path }| {
            let lines = self.nodes.blocks[node].lines(node, path);
            let is_driven = lines != Lines::default();
            let end = if is_driven { self.follow(channel, lines) } else { None };
            self.nodes.schedule.wake_if(node, latch(&mut self.wires.ready[node][path], end.is_some()));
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
            self.wires.channels[self.config.number(channel.member)][channel.path] = lines;
            self.driven[0].push(channel);
            let (crossbar, place) = match rises {
                true => self.config.parent(channel.member),
                false if channel.member.level == 0 => return Some(channel),
                false => (channel.member, UP.into()),
            };
            let (index, input) =
                (self.wires.index(crossbar), Port { place: place as u8, path: channel.path as u8 });
            if lines.release {
                self.wires.releases[index].push(input);
                self.managers.schedule.wake(index);
            }
            let output = self.managers.blocks[index].crosspoint(input)?;
            (channel, rises) = (self.channel(crossbar, output), output.place == UP);
        }
    }
}

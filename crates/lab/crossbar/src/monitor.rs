//! The monitor of a programmed crossbar: its crosspoints, and each message from its request to its last packet.

use multiplus_check::{Checked, Violation, require, violation};
use multiplus_fabric::LONGEST_MESSAGE;
use multiplus_machine::Side;
use multiplus_message::Packet;
use multiplus_rtl::Cycle;
use multiplus_scenario::traffic::Message;

use crate::{Channel, Config, Crossbar, Member, Offer, PATHS};

/// The wires of one cycle. The monitor's own tests tamper with them here.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// What the nodes send.
    pub offers: Vec<Offer>,
    /// What they receive.
    pub arrivals: Vec<(Channel, Packet)>,
    /// The crossbars whose crosspoints may have changed.
    pub changed: Vec<Member>,
    /// All that those have closed.
    pub crosspoints: Vec<(Member, [Channel; 2])>,
    /// Whether every block sleeps.
    pub is_still: bool,
}

impl Sample {
    /// With room for all that one cycle can show.
    pub fn new(config: Config) -> Self {
        let channels = PATHS * (config.nodes() + config.crossbars());
        Self {
            offers: Vec::with_capacity(channels),
            arrivals: Vec::with_capacity(channels),
            changed: Vec::with_capacity(config.crossbars()),
            crosspoints: Vec::with_capacity(channels),
            is_still: false,
        }
    }

    /// Reads the wires of this cycle.
    pub fn take(&mut self, crossbar: &Crossbar) {
        crossbar.offers().clone_into(&mut self.offers);
        crossbar.arrivals().clone_into(&mut self.arrivals);
        self.changed.clear();
        self.changed.extend(crossbar.changed());
        self.crosspoints.clear();
        for &member in &self.changed {
            crossbar
                .visit_crosspoints(member, |input, output| self.crosspoints.push((member, [input, output])));
        }
        self.is_still = crossbar.is_asleep();
    }
}

/// A message that has been given to its source.
#[derive(Clone, Copy, Debug)]
struct Flight {
    message: Message,
    /// The cycle in which it was given, and that in which its first packet crossed.
    started: Cycle,
    injected: Cycle,
    /// How many of its packets have arrived.
    arrived: usize,
    /// The packet that leaves its source in this cycle, until it has arrived.
    crossing: Option<Packet>,
}

#[derive(Clone, Copy, Debug, Default)]
struct NodeShadow {
    /// The message that has no path yet.
    calling: Option<Flight>,
    sending: [Option<Flight>; PATHS],
    /// For each path, the source's channel of the message that is arriving.
    receiving: [Option<Channel>; PATHS],
}

/// Holds a crossbar to the rules of a network, and to `one-circuit` and `no-starvation`.
#[derive(Debug)]
pub struct CircuitWatch {
    config: Config,
    nodes: Vec<NodeShadow>,
    /// The messages given in this cycle, in which their sources may first offer the ones before them.
    announced: Vec<Flight>,
    /// By member and path: the crossbar that reads the channel, and the one that drives it.
    uses: Vec<[[Option<Member>; 2]; PATHS]>,
    /// By crossbar.
    closed: Vec<Vec<[Channel; 2]>>,
    longest_wait: Cycle,
    /// No message can have waited too long before this cycle.
    review: Cycle,
    /// Messages that have been announced and have not arrived.
    pub outstanding: usize,
    /// The messages whose last packet arrives in this cycle, each with the cycle of its first.
    pub delivered: Vec<(Message, Cycle)>,
}

/// The longest that a message can wait for its circuit: every other node's request is served
/// first, each after a circuit that has itself waited at every level below.
fn longest_wait(config: Config) -> Cycle {
    let queue = |level: usize| (config.span(level) + PATHS + 1) as Cycle;
    let held =
        (1..config.levels()).fold(LONGEST_MESSAGE as Cycle + 4, |held, level| held * (queue(level) + 1));
    let buses = config.levels() as Cycle * (Cycle::from(config.request_cycles()) + 2);
    queue(config.levels()) * (held + buses)
}

fn block(member: Member) -> String {
    if member.level == 0 { format!("fabric.{member}") } else { format!("fabric.{member}.manager") }
}

impl CircuitWatch {
    /// A monitor of a crossbar at reset.
    pub fn new(config: Config) -> Self {
        Self {
            config,
            nodes: vec![NodeShadow::default(); config.nodes()],
            announced: Vec::with_capacity(config.nodes()),
            uses: vec![Default::default(); config.nodes() + config.crossbars()],
            closed: (0..config.crossbars())
                .map(|_| Vec::with_capacity(PATHS * (config.radix(1) + 1)))
                .collect(),
            longest_wait: longest_wait(config),
            review: 0,
            outstanding: 0,
            delivered: Vec::with_capacity(config.nodes()),
        }
    }

    /// Notes the message that a source is given in this cycle.
    pub fn announce(&mut self, message: Message, now: Cycle) {
        let flight = Flight { message, started: now, injected: now, arrived: 0, crossing: None };
        self.announced.push(flight);
        self.outstanding += 1;
    }

    fn flights(&self) -> impl Iterator<Item = &Flight> {
        self.nodes.iter().flat_map(|node| node.sending.iter().chain([&node.calling])).flatten()
    }

    /// The messages that have been announced and have not arrived.
    pub fn in_flight(&self) -> impl Iterator<Item = &Message> {
        self.flights().map(|flight| &flight.message)
    }

    /// The message for which a node has no path yet.
    pub fn calling(&self, node: usize) -> Option<&Message> {
        self.nodes[node].calling.as_ref().map(|flight| &flight.message)
    }

    /// The messages on a node's paths.
    pub fn sent_by(&self, node: usize) -> impl Iterator<Item = &Message> {
        self.nodes[node].sending.iter().flatten().map(|flight| &flight.message)
    }

    /// Checks one cycle.
    pub fn observe(&mut self, sample: &Sample, now: Cycle) -> Checked {
        self.delivered.clear();
        self.check_crosspoints(sample)?;
        sample.offers.iter().try_for_each(|offer| self.send(offer))?;
        for flight in self.announced.drain(..) {
            self.nodes[usize::from(flight.message.from)].calling = Some(flight);
        }
        sample.arrivals.iter().try_for_each(|&(channel, packet)| self.receive(channel, packet, now))?;
        for &Offer { channel, .. } in &sample.offers {
            let is_lost = self.sending(channel).is_some_and(|flight| flight.crossing.is_some());
            require!(
                !is_lost,
                DeliveredOnce,
                block(channel.member),
                "a packet leaves on {channel}, and arrives nowhere"
            );
        }
        self.delivered.sort_unstable_by_key(|(message, _)| (message.to, message.from));
        self.check_progress(sample.is_still, now)
    }

    fn check_crosspoints(&mut self, sample: &Sample) -> Checked {
        let config = self.config;
        for &crossbar in &sample.changed {
            for ends in self.closed[config.number(crossbar) - config.nodes()].drain(..) {
                for (side, Channel { member, path }) in ends.into_iter().enumerate() {
                    self.uses[config.number(member)][path][side] = None;
                }
            }
        }
        for &(crossbar, ends) in &sample.crosspoints {
            for (side, channel) in ends.into_iter().enumerate() {
                let uses = &mut self.uses[config.number(channel.member)][channel.path];
                // A circuit comes out of one crossbar and goes into another, unless a node sends to itself.
                let is_shared =
                    uses[side].is_some() || uses[1 - side] == Some(crossbar) && ends[0] != ends[1];
                require!(!is_shared, OneCircuit, block(crossbar), "it puts {channel} in a second circuit");
                uses[side] = Some(crossbar);
            }
            self.closed[config.number(crossbar) - config.nodes()].push(ends);
        }
        Ok(())
    }

    fn sending(&mut self, channel: Channel) -> &mut Option<Flight> {
        &mut self.nodes[channel.member.index].sending[channel.path]
    }

    fn send(&mut self, &Offer { channel, packet, ready, .. }: &Offer) -> Checked {
        let node = &mut self.nodes[channel.member.index];
        if node.sending[channel.path].is_none() {
            let flight = node.calling.take().ok_or_else(|| {
                violation!(
                    DeliveredOnce,
                    block(channel.member),
                    "{channel} offers a message that it was not given"
                )
            })?;
            let to = flight.message.to;
            require!(
                node.sending.iter().flatten().all(|earlier| earlier.message.to != to),
                PairOrder,
                block(channel.member),
                "{channel} begins a message to node {to} that could overtake an earlier one"
            );
            node.sending[channel.path] = Some(flight);
        }
        node.sending[channel.path].iter_mut().for_each(|flight| flight.crossing = ready.then_some(packet));
        Ok(())
    }

    fn receive(&mut self, channel: Channel, packet: Packet, now: Cycle) -> Checked {
        let (node, block) = (channel.member.index, || block(channel.member));
        // A message's first packet names its source, which has one circuit to this node at most.
        let source = self.nodes[node].receiving[channel.path].or_else(|| {
            let is_due = |flight: &Option<Flight>| {
                flight.is_some_and(|flight| usize::from(flight.message.to) == node && flight.arrived == 0)
            };
            let path = self.nodes.get(usize::from(packet.data()))?.sending.iter().position(is_due)?;
            Some(Channel { member: Member::node(packet.data().into()), path })
        });
        let unsent = || violation!(DeliveredOnce, block(), "{channel} gets a packet that no node sends it");
        let source = source.ok_or_else(unsent)?;
        let flight = self.sending(source).as_mut().ok_or_else(unsent)?;
        let size = flight.message.size();
        let is_sized = !matches!(flight.arrived, 1 | 2) || packet == Packet::new(size.byte());
        require!(
            flight.crossing.take().ok_or_else(unsent)? == packet && is_sized,
            MessageIntact,
            block(),
            "packet {} of the message from node {} arrives changed",
            flight.arrived,
            source.member.index
        );
        flight.injected = if flight.arrived == 0 { now } else { flight.injected };
        flight.arrived += 1;
        let is_last = flight.arrived == size.packets();
        self.nodes[node].receiving[channel.path] = (!is_last).then_some(source);
        if let Some(Flight { message, injected, .. }) = self.sending(source).take_if(|_| is_last) {
            self.delivered.push((message, injected));
            self.outstanding -= 1;
        }
        Ok(())
    }

    fn check_progress(&mut self, is_still: bool, now: Cycle) -> Checked {
        let is_stuck = is_still && self.outstanding > 0;
        if !is_stuck && now < self.review {
            return Ok(());
        }
        let oldest = self.flights().min_by_key(|flight| flight.started).copied();
        self.review = oldest.map_or(now, |flight| flight.started) + self.longest_wait + 1;
        let Some(Flight { message: Message { from, to, .. }, started, .. }) = oldest else { return Ok(()) };
        let concerned =
            |violation: Box<Violation>| violation.on_way(Side::Data, [from.into(), to.into()], started);
        self.check_oldest(is_stuck, now, [from, to], started).map_err(concerned)
    }

    fn check_oldest(&self, is_stuck: bool, now: Cycle, [from, to]: [u16; 2], started: Cycle) -> Checked {
        let block = || block(Member::node(from.into()));
        require!(
            !is_stuck,
            NoDeadlock,
            block(),
            "nothing will move again, and {} messages wait; the oldest is from node {from} to node {to}",
            self.outstanding
        );
        require!(
            now < self.review,
            NoStarvation,
            block(),
            "its message to node {to} has waited since cycle {started}, for more than {} cycles",
            self.longest_wait
        );
        Ok(())
    }
}

//! A system of crossbars, and its clock.

use multiplus_message::Packet;
use multiplus_rtl::Bank;

use crate::bus::Bus;
use crate::manager::{Manager, Port};
use crate::netlist::{Nets, Reader};
use crate::node::{CallerState, Node};
use crate::{Channel, Config, Member, Message, Offer, PATHS};

/// A system of crossbars. In each cycle, [`start`](Self::start) any messages, read any wires, and
/// [`tick`](Self::tick).
#[derive(Debug)]
pub struct Crossbar {
    pub(crate) nodes: Bank<Node>,
    pub(crate) buses: Bank<Bus>,
    pub(crate) managers: Bank<Manager>,
    pub(crate) nets: Nets,
    /// The nodes that have been given a message in this cycle.
    started: Vec<usize>,
}

impl Crossbar {
    /// A system at reset.
    pub fn new(config: Config) -> Self {
        let nets = Nets::new(config);
        let bus = |index: usize| Bus::new(config.radix(nets.crossbars[index].level), config.request_cycles());
        Self {
            nodes: Bank::new(config.nodes(), |node| Node::new(node, config.packet_width())),
            buses: Bank::new(config.crossbars(), bus),
            managers: Bank::new(config.crossbars(), |index| Manager::new(config, nets.crossbars[index])),
            nets,
            started: Vec::with_capacity(config.nodes()),
        }
    }

    /// Its parameters.
    #[inline]
    pub fn config(&self) -> Config {
        self.nets.config
    }

    /// Gives a node its next message in this cycle.
    ///
    /// # Panics
    /// If either node does not exist, or the source's last message has not been [`freed`](Self::freed).
    pub fn start(&mut self, node: usize, message: Message) {
        assert!(usize::from(message.to) < self.nets.config.nodes(), "there is no node {}", message.to);
        let is_idle = self.nodes[node].state == CallerState::Idle;
        assert!(is_idle && self.nets.starts[node].replace(message).is_none(), "node {node} is busy");
        self.started.push(node);
        self.nodes.schedule.wake(node);
    }

    /// The nodes whose message has gone to a sender at the last clock edge, so that they can start another.
    #[inline]
    pub fn freed(&self) -> &[usize] {
        &self.nets.freed
    }

    /// The packets that nodes offer in this cycle, in no set order.
    #[inline]
    pub fn offers(&self) -> &[Offer] {
        &self.nets.offers
    }

    /// The packets that nodes receive in this cycle, in no set order. A node takes whatever comes.
    #[inline]
    pub fn arrivals(&self) -> &[(Channel, Packet)] {
        &self.nets.arrivals
    }

    /// The crossbars whose crosspoints may differ from the last cycle's.
    pub fn changed(&self) -> impl Iterator<Item = Member> {
        self.managers.changed().map(|(index, _)| self.nets.crossbars[index])
    }

    /// Visits the closed crosspoints of a crossbar: a channel, and the one that it drives.
    pub fn visit_crosspoints(&self, crossbar: Member, mut visit: impl FnMut(Channel, Channel)) {
        let index = self.nets.index(crossbar);
        for place in self.managers[index].places() {
            for input in (0..PATHS as u8).map(|path| Port { place, path }) {
                if let Some(output) = self.nets.crosspoints[index][input] {
                    visit(self.nets.channel(crossbar, input), self.nets.channel(crossbar, output));
                }
            }
        }
    }

    /// Whether a tick would change nothing.
    #[inline]
    pub fn is_asleep(&self) -> bool {
        let schedules = [&self.nodes.schedule, &self.buses.schedule, &self.managers.schedule];
        schedules.iter().all(|schedule| schedule.is_asleep())
    }

    /// Has every block evaluated at the next tick, whether it needs it or not.
    pub fn wake_all(&mut self) {
        self.nodes.schedule.wake_all();
        self.buses.schedule.wake_all();
        self.managers.schedule.wake_all();
    }

    /// The clock edge that ends this cycle.
    pub fn tick(&mut self) {
        let Self { nodes, buses, managers, nets, started } = self;
        nodes.tick(nets);
        buses.tick(nets);
        managers.tick(nets);
        started.drain(..).for_each(|node| nets.starts[node] = None);
        nets.freed.clear();

        nodes.publish(0, nets);
        buses.publish(0, nets);
        managers.publish(0, nets);
        nets.settle_channels();
        for reader in nets.stirred.drain(..) {
            match reader {
                Reader::Node(node) => nodes.schedule.wake(node),
                Reader::Bus(index) => buses.schedule.wake(index),
                Reader::Manager(index) => managers.schedule.wake(index),
            }
        }
    }
}

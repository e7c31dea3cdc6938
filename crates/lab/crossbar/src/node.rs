//! A node: it asks for one circuit at a time, and has a sender on each of its three paths.

use std::fmt::Display;

use multiplus_message::{HEADER_PACKETS, Packet, SizeCode};
use multiplus_rtl::{Block, Edge, Probe, Wire, latch, named, wires};

use crate::PATHS;
use crate::bus::Request;

/// What a node sends. Its packets are the node's own number, the size twice, the tag, and then
/// bytes that count up from the tag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Message {
    /// The destination.
    pub to: u16,
    /// The length.
    pub size: SizeCode,
    /// The data of the fourth packet.
    pub tag: u8,
}

impl Wire for Message {
    fn probe_as(&self, name: impl Display, probe: &mut Probe) {
        probe.prefixed(name, |probe| {
            probe.count("to", 15, self.to);
            probe.count("packets", 8, self.size.packets() as u64);
            probe.hex("tag", 8, self.tag);
        });
    }
}

named! {
    /// How far a node has come in getting a circuit for its next message.
    pub(crate) enum CallerState {
        Idle = "IDLE",
        /// An earlier message to the same destination is under way, and must not be overtaken.
        Hold = "HOLD",
        /// It wants the bus, or has it.
        Ask = "ASK",
        /// The managers have its request.
        Wait = "WAIT",
    }
}

named! {
    /// What a node drives on one of its paths.
    pub(crate) enum PathState {
        Idle = "IDLE",
        Send = "SEND",
        /// The line that has each manager on the way open its crosspoint.
        Release = "RELEASE",
    }
}

wires! {
    /// The wires of a channel.
    pub(crate) struct Lines {
        pub packet: Option<Packet>,
        pub release: bool,
    }
}

impl Lines {
    pub fn probe_narrowed(self, width: u32, probe: &mut Probe) {
        probe.bit("valid", self.packet.is_some());
        probe.hex("data", width + 1, self.packet.unwrap_or_default().wires(width));
        probe.bit("release", self.release);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Sender {
    state: PathState,
    message: Message,
    /// The place in the message of the packet on offer.
    index: u8,
}

impl Sender {
    #[inline]
    fn next(self, ready: bool, begins: Option<Message>) -> Self {
        match self.state {
            PathState::Idle => {
                begins.map_or(self, |message| Self { state: PathState::Send, message, index: 0 })
            }
            PathState::Send if !ready => self,
            PathState::Send if usize::from(self.index) + 1 < self.message.size.packets() => {
                Self { index: self.index + 1, ..self }
            }
            PathState::Send => Self { state: PathState::Release, ..self },
            PathState::Release => Self::default(),
        }
    }
}

wires! {
    pub(crate) struct NodeInputs {
        pub start: Option<Message>,
        /// The manager takes its request from the bus.
        pub taken: bool,
        /// The path that the manager has given it.
        pub command: Option<u8>,
        /// For each path, whether its circuit is closed all the way to the destination.
        pub ready: [bool; PATHS],
        /// What its channels carry, either way. It takes whatever comes.
        pub channel: [Lines; PATHS],
    }
}

wires! {
    pub(crate) struct NodeOutputs {
        pub request: Option<Request>,
        /// What it drives on its channels.
        pub sent: [Lines; PATHS],
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Node {
    number: u16,
    /// Data bits in a packet.
    width: u8,
    pub state: CallerState,
    message: Message,
    senders: [Sender; PATHS],
}

impl Node {
    pub fn new(number: usize, width: u32) -> Self {
        Self { number: number as u16, width: width as u8, ..Self::default() }
    }

    #[inline]
    fn lines(&self, path: usize) -> Lines {
        let Sender { state, message: Message { size, tag, .. }, index } = self.senders[path];
        let packet = || match index {
            0 => Packet::new(self.number),
            1 | 2 => Packet::new(size.byte()),
            _ => Packet::new(tag.wrapping_add(index - (HEADER_PACKETS as u8 - 1))),
        };
        Lines { packet: (state == PathState::Send).then(packet), release: state == PathState::Release }
    }

    #[inline]
    fn next(&self, inputs: &NodeInputs) -> Self {
        let message = inputs.start.unwrap_or(self.message);
        let is_ahead = |sender: &Sender| sender.state == PathState::Send && sender.message.to == message.to;
        let state = match self.state {
            CallerState::Idle if inputs.start.is_none() => CallerState::Idle,
            CallerState::Idle | CallerState::Hold if self.senders.iter().any(is_ahead) => CallerState::Hold,
            CallerState::Idle | CallerState::Hold => CallerState::Ask,
            CallerState::Ask if inputs.taken => CallerState::Wait,
            CallerState::Wait if inputs.command.is_some() => CallerState::Idle,
            state => state,
        };
        let sender = |path: usize| {
            self.senders[path]
                .next(inputs.ready[path], (inputs.command == Some(path as u8)).then_some(self.message))
        };
        Self { state, message, senders: std::array::from_fn(sender), ..*self }
    }
}

impl Block for Node {
    type In = NodeInputs;
    type Out = NodeOutputs;

    #[inline]
    fn outputs(&self, _: &NodeInputs) -> NodeOutputs {
        let request = Request { from: self.number, to: self.message.to };
        NodeOutputs {
            request: (self.state == CallerState::Ask).then_some(request),
            sent: std::array::from_fn(|path| self.lines(path)),
        }
    }

    #[inline]
    fn tick(&mut self, inputs: &NodeInputs, _: Edge) -> bool {
        let next = self.next(inputs);
        latch(self, next)
    }

    /// Each path has a scope, with its wires and its sender.
    fn probe(&self, inputs: &NodeInputs, probe: &mut Probe) {
        let Self { number: _, width, state, message, senders } = *self;
        probe.bit("start", inputs.start.is_some());
        probe.named("state", state);
        message.probe_as("", probe);
        for (path, Sender { state, message, index }) in senders.into_iter().enumerate() {
            probe.scope(format_args!("path_{path}"), |probe| {
                inputs.channel[path].probe_narrowed(width.into(), probe);
                probe.bit("ready", inputs.ready[path]);
                probe.named("state", state);
                message.probe_as("", probe);
                probe.count("index", 8, index);
            });
        }
    }
}

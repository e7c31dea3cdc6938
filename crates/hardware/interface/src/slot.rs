//! One module's pending remote access, with its timer and epoch bit.

use multiplus_bus::{DMA_MODULE, INTERFACE_MODULE, Status};
use multiplus_message::{Header, Kind, Tag, Word};
use multiplus_rtl::{Cycle, NEVER, Probe, named, wires};

/// The most slots of an interface, by module id. Those beyond
/// [`Config::slots`](crate::Config::slots) stay free.
pub const SLOTS: usize = INTERFACE_MODULE;

named! {
    /// How far a module's remote access has come.
    pub enum SlotState {
        /// There is none.
        Free = "FREE",
        /// The master has tried, and the timer runs, but the transaction is not yet stored.
        Open = "OPEN",
        /// The transaction waits for the link.
        Queued = "QUEUED",
        /// Its message has begun, and the reply is awaited.
        Sent = "SENT",
        /// The outcome waits for the master.
        Done = "DONE",
    }
}

named! {
    /// What the acceptor tells a slot, for one cycle.
    pub enum Command {
        /// Nothing.
        None = "NONE",
        /// The master has made an attempt.
        Open = "OPEN",
        /// The whole transaction is in the transmit memory.
        Accept = "ACCEPT",
        /// The master has the outcome.
        Collect = "COLLECT",
    }
}

wires! {
    /// What the deserialiser tells a slot for one cycle, after a reply's last packet.
    pub struct Arrival {
        /// The reply's header.
        pub header: Header as "",
        /// The outcome that it brings.
        pub status: Status,
    }
}

/// The wires into a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlotInputs {
    /// From the acceptor.
    pub command: Command,
    /// The address word that goes with [`Command::Accept`].
    pub word: Word,
    /// The serialiser is sending this module's transaction.
    pub sending: bool,
    /// A reply for this module has ended.
    pub arrival: Option<Arrival>,
    /// The master's synchronised answer to `done`.
    pub done_ack: bool,
}

/// The registers of one module's slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slot {
    state: SlotState,
    epoch: bool,
    /// The master waits off the bus, for its `done` line.
    posted: bool,
    status: Status,
    kind: Kind,
    peer: u8,
    bytes: u8,
    deadline: Cycle,
}

impl Slot {
    /// Its state.
    #[inline]
    pub fn state(&self) -> SlotState {
        self.state
    }

    /// The outcome, once there is one.
    #[inline]
    pub fn outcome(&self) -> Option<Status> {
        (self.state == SlotState::Done).then_some(self.status)
    }

    /// The outcome on the master's `done` lines.
    #[inline]
    pub fn completion(&self) -> Option<Status> {
        self.outcome().filter(|_| self.posted)
    }

    /// The header of the transaction that a queued slot of `module` holds.
    #[inline]
    pub fn header(&self, module: usize) -> Header {
        let tag = Tag { kind: self.kind, epoch: self.epoch, module: module as u8 };
        Header { peer: self.peer, size: self.kind.size(self.bytes.into()), tag }
    }

    /// Whether a reply with this source, epoch, type and size is the one awaited.
    #[inline]
    pub fn awaits(&self, reply: Header) -> bool {
        let kind = reply.tag.kind;
        self.state == SlotState::Sent
            && (reply.peer, reply.tag.epoch) == (self.peer, self.epoch)
            && (kind == self.kind.reply() || matches!(kind, Kind::Damaged | Kind::Refused))
            && reply.size.packets() == kind.packets(self.bytes.into())
    }

    /// The cycle in which its timer fires.
    #[inline]
    pub fn alarm(&self) -> Cycle {
        use SlotState::*;
        if matches!(self.state, Open | Queued | Sent) { self.deadline } else { NEVER }
    }

    /// The registers after the clock edge that ends cycle `now`.
    #[inline]
    pub fn next(&self, now: Cycle, inputs: &SlotInputs, timeout: Cycle) -> Self {
        use SlotState::*;
        let accept = inputs.command == Command::Accept;
        // Also after a time-out, since the master may have been sent off the bus in its cycle.
        let stored = if accept { self.storing(inputs.word) } else { *self };
        let reply = inputs.arrival.filter(|arrival| self.awaits(arrival.header));
        match (self.state, reply) {
            (Sent, Some(reply)) => Self { state: Done, status: reply.status, ..stored },
            _ if now >= self.alarm() => {
                Self { state: Done, status: Status::Timeout, epoch: !self.epoch, ..stored }
            }
            (Free, _) if accept => Self { state: Queued, deadline: now.saturating_add(timeout), ..stored },
            (Free, _) if inputs.command == Command::Open => {
                Self { state: Open, deadline: now.saturating_add(timeout), ..stored }
            }
            (Open, _) if accept => Self { state: Queued, ..stored },
            (Queued, _) if inputs.sending => Self { state: Sent, ..stored },
            (Done, _) if inputs.command == Command::Collect || self.posted && inputs.done_ack => {
                Self { state: Free, posted: false, ..stored }
            }
            _ => stored,
        }
    }

    fn storing(&self, word: Word) -> Self {
        let kind = match word.is_read() {
            true => Kind::Read,
            false if word.module() >= DMA_MODULE => Kind::Dma,
            false => Kind::Write,
        };
        let (peer, bytes) = (word.address().cluster() as u8, word.bytes() as u8);
        Self { posted: !word.is_read(), kind, peer, bytes, ..*self }
    }

    /// Gives a waveform the registers.
    #[inline(always)]
    pub fn probe(&self, probe: &mut Probe) {
        let Self { state, epoch, posted, status, kind, peer, bytes, deadline } = *self;
        probe.named("state", state);
        probe.details(|probe| {
            probe.bit("epoch", epoch);
            probe.bit("posted", posted);
            probe.named("status", status);
            probe.named("kind", kind);
            probe.count("peer", 7, peer);
            probe.count("bytes", 8, bytes);
            probe.count("deadline", 64, deadline);
        });
    }
}

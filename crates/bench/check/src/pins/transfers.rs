//! Reading accesses from the lines that one master or slave sees, and messages from a link.

use multiplus_bus::{Status, Transfer};
use multiplus_interface::{Inputs, Outputs};
use multiplus_message::{HEADER_PACKETS, Header, Packet, Tag, Word};

use super::handshake::Framer;

/// A bus, at the pins of one master or slave.
#[derive(Clone, Copy, Debug, Default)]
struct Lines {
    address_strobe: bool,
    ack: bool,
    status: Status,
    ad: u64,
}

pub(super) enum Step {
    Addressed(Word),
    Answered(Transfer, Status),
}

#[derive(Debug, Default)]
pub(super) struct BusTap {
    last: Lines,
    word: Word,
    /// The `ack`s of the access so far. The first is for the address.
    acks: u8,
    /// What the master drove at the last of them.
    taken: u64,
    /// Whether a slave has seen a data strobe, and has not answered it.
    is_waiting: bool,
}

impl BusTap {
    /// The address word of the access in progress, or of the last.
    pub fn word(&self) -> Word {
        self.word
    }

    /// Follows an interface's pins as a slave.
    pub fn of_slave(&mut self, (inputs, outputs): (&Inputs, &Outputs), is_synchronous: bool) -> Option<Step> {
        let (address_strobe, slave) = (inputs.slave.address_strobe, outputs.slave);
        let is_own = !address_strobe && self.word.is_read();
        // A write's data need only stand until `ack`, so they are taken while its strobe waits for that.
        let was_waiting = std::mem::replace(&mut self.is_waiting, inputs.slave.data_strobe && !slave.ack);
        let ad = match is_own {
            true => slave.ad,
            false if was_waiting && !is_synchronous => self.last.ad,
            false => inputs.slave.ad,
        };
        self.step(Lines { address_strobe, ack: slave.ack, status: slave.status, ad }, is_synchronous)
    }

    /// Follows an interface's pins as a master.
    pub fn of_master(
        &mut self,
        (inputs, outputs): (&Inputs, &Outputs),
        is_synchronous: bool,
    ) -> Option<Step> {
        let (address_strobe, seen) = (outputs.master.address_strobe, inputs.master);
        let ad = if address_strobe || !self.word.is_read() { outputs.master.ad } else { seen.ad };
        self.step(Lines { address_strobe, ack: seen.ack, status: seen.status, ad }, is_synchronous)
    }

    fn step(&mut self, lines: Lines, is_synchronous: bool) -> Option<Step> {
        let last = std::mem::replace(&mut self.last, lines);
        if lines.address_strobe && !last.address_strobe {
            (self.word, self.acks) = (Word(lines.ad), u8::from(lines.ack));
            return Some(Step::Addressed(self.word));
        }
        if !lines.ack || last.ack && !is_synchronous {
            return None;
        }
        // On a synchronous bus, an `ack` answers the beat that the one before it took.
        let taken = std::mem::replace(&mut self.taken, lines.ad);
        let data = if is_synchronous && !self.word.is_read() { taken } else { lines.ad };
        self.acks = self.acks.saturating_add(1);
        let beat = self.acks.checked_sub(2).filter(|&beat| beat < self.word.beats())?;
        Some(Step::Answered(Transfer { word: self.word, beat, data }, lines.status))
    }
}

/// Gathers the packets that cross a link.
#[derive(Debug, Default)]
pub(super) struct LinkTap {
    framer: Framer,
    packets: Vec<Packet>,
}

impl LinkTap {
    pub fn is_between_messages(&self) -> bool {
        self.framer.index() == 0
    }

    /// The place in its message of the next packet.
    pub fn index(&self) -> usize {
        self.framer.index()
    }

    /// Takes a packet, and gives the message that it ends.
    pub fn pass(&mut self, packet: Packet) -> Option<Message> {
        self.packets.push(packet);
        self.framer.pass(packet);
        self.is_between_messages().then(|| Message(std::mem::take(&mut self.packets)))
    }
}

/// A whole message, so at least a header.
#[derive(Debug)]
pub(super) struct Message(pub Vec<Packet>);

impl Message {
    pub fn route(&self) -> Packet {
        self.0[0]
    }

    pub fn tag(&self) -> Tag {
        Tag::from_byte(self.0[HEADER_PACKETS - 1].byte())
    }

    pub fn body(&self) -> Vec<u8> {
        self.0[HEADER_PACKETS..].iter().map(|packet| packet.byte()).collect()
    }

    pub fn has_sound_header(&self) -> bool {
        self.route().is_intact() && self.0[HEADER_PACKETS - 1].is_intact()
    }

    pub fn has_sound_body(&self) -> bool {
        self.0[HEADER_PACKETS..].iter().all(|packet| packet.is_intact())
    }
}

/// The packets of a message to `peer`, for an access of so many `bytes`.
pub(super) fn packets(peer: usize, tag: Tag, bytes: usize, body: &[u8]) -> Vec<Packet> {
    let header = Header { peer: peer as u8, size: tag.kind.size(bytes), tag };
    header.packets().into_iter().chain(body.iter().copied().map(Packet::new)).collect()
}

//! Which message a link carries, and which of its fields.

use std::fmt::{self, Display, Write};

use multiplus_message::{HEADER_PACKETS, Kind, PREAMBLE_PACKETS, Packet, SizeCode, Tag};
use multiplus_rtl::{Caption, Format, Named, Probe, named};

named! {
    /// The part of a message that a packet is.
    pub enum Field {
        /// No packet is offered.
        Idle = "IDLE",
        /// The first packet.
        Route = "ROUTE",
        /// The next two.
        Size = "SIZE",
        /// The last of the header.
        Tag = "TAG",
        /// A transaction's address word.
        Preamble = "PREAMBLE",
        /// All the rest.
        Data = "DATA",
    }
}

impl Field {
    /// That of the packet with this `index` in its message.
    pub fn at(index: usize, has_preamble: bool) -> Self {
        match index {
            0 => Self::Route,
            1 | 2 => Self::Size,
            3 => Self::Tag,
            _ if has_preamble && index < HEADER_PACKETS + PREAMBLE_PACKETS => Self::Preamble,
            _ => Self::Data,
        }
    }
}

/// What is known of a message. It displays as `m3_READ_0to127`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// Its number, which wraps round at 2²⁵.
    pub number: Option<u32>,
    /// Its type. Only a machine's messages have one.
    pub kind: Option<Kind>,
    /// The ports that it goes from and to.
    pub ends: Option<[usize; 2]>,
}

/// A row's value has these flags. Its fields lie above them.
const IS_PRESENT: u64 = 1;
const IS_DAMAGED: u64 = 2;
/// The lowest bit and the width of each field, whose own top bit says whether it is known.
const KIND: (u32, u32) = (2, 4);
const ENDS: (u32, u32) = (6, 31);
const NUMBER: (u32, u32) = (37, 26);

static MESSAGE: Caption = Caption {
    letters: 44,
    write: |bits, text| match (bits & IS_PRESENT, bits & IS_DAMAGED) {
        (0, _) => text.push_str("IDLE"),
        (_, 0) => _ = write!(text, "{}", Label::from_bits(bits)),
        _ => _ = write!(text, "BAD_PARITY:{}", Label::from_bits(bits)),
    },
};

impl Label {
    fn bits(self) -> u64 {
        let field = |(low, width): (u32, u32), value: Option<u64>| {
            value.map_or(0, |value| (value % (1 << (width - 1)) + (1 << (width - 1))) << low)
        };
        field(KIND, self.kind.map(|kind| kind.code().into()))
            | field(ENDS, self.ends.map(|[from, to]| (from << 15 | to) as u64))
            | field(NUMBER, self.number.map(u64::from))
    }

    fn from_bits(bits: u64) -> Self {
        let field = |(low, width): (u32, u32)| ((bits >> low) % (1 << width)).checked_sub(1 << (width - 1));
        Self {
            number: field(NUMBER).map(|number| number as u32),
            kind: field(KIND).map(|code| Kind::ALL[code as usize]),
            ends: field(ENDS).map(|ends| [ends as usize >> 15, ends as usize & 0x7fff]),
        }
    }
}

impl Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            Some(number) => write!(out, "m{number}")?,
            None => out.write_str("m?")?,
        }
        self.kind.iter().try_for_each(|kind| write!(out, "_{}", kind.name()))?;
        self.ends.iter().try_for_each(|[from, to]| write!(out, "_{from}to{to}"))
    }
}

/// Frames the packets at one end of a link, as a receiver would.
#[derive(Clone, Copy, Debug, Default)]
pub struct LinkRow {
    /// Whether tags hold a type, as in a machine.
    is_typed: bool,
    label: Option<Label>,
    field: Field,
    /// The place of the next packet to cross, and the message's length once that has been voted on.
    index: usize,
    length: Option<usize>,
    size_copy: u8,
    /// Bad parity marks the rest of its message; in a size packet, which is outvoted, only that packet.
    is_damaged: bool,
    has_bad_packet: bool,
}

impl LinkRow {
    /// For an idle link, whose messages may or may not have a type in their tags.
    pub fn new(is_typed: bool) -> Self {
        Self { is_typed, ..Self::default() }
    }

    /// Whether it shows that nothing is under way.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.label.is_none()
    }

    /// Takes a cycle's pins. `identify` is given the route packet of each message.
    #[inline]
    pub fn observe(&mut self, offered: Option<Packet>, ready: bool, identify: impl FnOnce(Packet) -> Label) {
        if Some(self.index) == self.length {
            *self = Self::new(self.is_typed);
        }
        let Some(packet) = offered else {
            (self.field, self.has_bad_packet) = (Field::Idle, false);
            return;
        };
        let label = self.label.get_or_insert_with(|| identify(packet));
        self.field = Field::at(self.index, label.kind.is_some_and(Kind::is_transaction));
        if self.is_typed && self.field == Field::Tag {
            label.kind.get_or_insert(Tag::from_byte(packet.byte()).kind);
        }
        self.has_bad_packet = !packet.is_intact();
        self.is_damaged |= self.has_bad_packet && self.field != Field::Size;
        match self.index {
            1 => self.size_copy = packet.byte(),
            2 => self.length = Some(SizeCode::vote(self.size_copy, packet.byte()).packets()),
            _ => {}
        }
        self.index += usize::from(ready);
    }

    /// The values of its two signals.
    #[inline]
    pub fn values(&self) -> (u64, Field) {
        let flags = IS_PRESENT | if self.is_damaged || self.has_bad_packet { IS_DAMAGED } else { 0 };
        (self.label.map_or(0, |label| label.bits() | flags), self.field)
    }

    /// Gives a waveform `PORT_message` and `PORT_field`.
    #[inline]
    pub fn probe(&self, port: &str, probe: &mut Probe) {
        let (message, field) = self.values();
        probe.signal(format_args!("{port}_message"), 64, Format::Text(&MESSAGE), message);
        probe.named(format_args!("{port}_field"), field);
    }
}

//! The messages that a scenario lists for a bare fabric.

use multiplus_input::{Column, Error, Rows};
use multiplus_message::{LENGTHS, SizeCode};
use multiplus_rtl::Cycle;
use prefetch_index::prefetch_index;

use crate::description::{self, MAX_CYCLE};
use crate::reading::place::{Checked, Place};

/// A message for a source to offer, in 16 bytes: about what its row of text takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Message {
    /// The length is the low byte.
    at_and_packets: u64,
    /// Its row in the list, from 0; for random traffic, its place among its source's.
    pub number: u32,
    /// Its source's port.
    pub from: u16,
    /// Its destination's port.
    pub to: u16,
}

const _: () = assert!(MAX_CYCLE < 1 << 56);

impl Message {
    /// The message with this `number`.
    #[inline]
    pub fn new(number: u32, at: Cycle, from: usize, to: usize, size: SizeCode) -> Self {
        Self { at_and_packets: at << 8 | size.packets() as u64, number, from: from as u16, to: to as u16 }
    }

    /// The cycle from which its source can offer it.
    #[inline]
    pub fn at(self) -> Cycle {
        self.at_and_packets >> 8
    }

    /// Its length.
    #[inline]
    pub fn packets(self) -> usize {
        usize::from(self.at_and_packets as u8)
    }

    /// Its length, as its header has it.
    #[inline]
    pub fn size(self) -> SizeCode {
        SizeCode::of(self.packets()).unwrap_or_default()
    }

    /// It comes from the number, so that waveforms tell messages apart.
    #[inline]
    pub fn tag(self) -> u8 {
        (self.number as u8).wrapping_mul(0x11)
    }
}

/// The row after a source's last.
const NO_ROW: u32 = u32::MAX;

/// How far a source has come through a list.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor(u32);

/// A list of messages, from which each source takes its own in order of time.
#[derive(Debug)]
pub struct Messages {
    /// As listed, but the `number` of each is the row of its source's next. A list in order of
    /// time is then written and read nearly from end to end, which suits the caches.
    rows: Vec<Message>,
    /// The rows of each source's first and last.
    ends: Vec<(u32, u32)>,
    /// The packets of the longest, or zero if there is none.
    pub(crate) longest: usize,
    /// Whether each source's are listed in order of time, and so need no sorting.
    is_ordered: bool,
}

impl Messages {
    pub(crate) fn from_list(list: &[description::Message], at: Place<'_>, ports: usize) -> Checked<Self> {
        let mut messages = Self::new(ports);
        for (given, at) in list.iter().zip(at.items()) {
            let port = |key, port| at.key(key).within(port as u64, 0..=ports as u64 - 1);
            messages.push(
                [given.at.0, port("from", given.from)?, port("to", given.to)?],
                length(at.key("packets"), given.packets)?,
            );
        }
        Ok(messages.sorted())
    }

    /// Errors call the `text` by the name of its `file`.
    pub(crate) fn from_csv(file: &str, text: &str, ports: usize) -> Result<Self, Error> {
        let mut rows = Rows::new(file, text, ["at", "from", "to", "packets"].map(Column::numbers))?;
        let (mut messages, last_port) = (Self::new(ports), ports as u64 - 1);
        while rows.advance()? {
            let cells = [
                rows.number(0, 0..=MAX_CYCLE)?,
                rows.number(1, 0..=last_port)?,
                rows.number(2, 0..=last_port)?,
            ];
            let packets = rows.number(3, 0..=u32::MAX.into())?;
            let refuse = || rows.error(format_args!("`packets` must be {}, not {packets}", lengths()));
            messages.push(cells, SizeCode::of(packets as usize).ok_or_else(refuse)?);
        }
        Ok(messages.sorted())
    }

    fn new(ports: usize) -> Self {
        Self { rows: Vec::new(), ends: vec![(NO_ROW, NO_ROW); ports], longest: 0, is_ordered: true }
    }

    fn sorted(mut self) -> Self {
        if !self.is_ordered {
            (0..self.ends.len()).for_each(|port| self.sort(port));
        }
        self
    }

    #[inline(always)]
    fn push(&mut self, [at, from, to]: [u64; 3], size: SizeCode) {
        let (row, (first, last)) = (self.rows.len() as u32, &mut self.ends[from as usize]);
        match self.rows.get_mut(std::mem::replace(last, row) as usize) {
            Some(earlier) => {
                (earlier.number, self.is_ordered) = (row, self.is_ordered & (earlier.at() <= at))
            }
            None => *first = row,
        }
        self.rows.push(Message::new(NO_ROW, at, from as usize, to as usize, size));
        self.longest = self.longest.max(size.packets());
    }

    /// Links a source's rows in order of time.
    fn sort(&mut self, port: usize) {
        let mut cursor = self.first_of(port);
        let own = std::iter::from_fn(|| self.take(&mut cursor));
        let mut order: Vec<u32> = own.map(|message| message.number).collect();
        order.sort_unstable_by_key(|&row| (self.rows[row as usize].at(), row));
        let link = |next, &row: &u32| {
            self.rows[row as usize].number = next;
            row
        };
        self.ends[port].0 = order.iter().rfold(NO_ROW, link);
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// The place of the first message of the source of `port`.
    pub fn first_of(&self, port: usize) -> Cursor {
        Cursor(self.ends[port].0)
    }

    /// The message at a `cursor`, which moves on to its source's next.
    #[inline(always)]
    pub fn take(&self, Cursor(row): &mut Cursor) -> Option<Message> {
        let stored = *self.rows.get(*row as usize)?;
        prefetch_index(&self.rows, stored.number as usize);
        Some(Message { number: std::mem::replace(row, stored.number), ..stored })
    }

    /// Those from a row of the list on, in its order.
    pub fn starting_at(&self, first: usize) -> impl Iterator<Item = Message> {
        self.rows
            .iter()
            .enumerate()
            .skip(first)
            .map(|(row, &stored)| Message { number: row as u32, ..stored })
    }
}

fn lengths() -> String {
    format!("a length that a message can have: {}", LENGTHS.map(|length| length.to_string()).join(", "))
}

pub(super) fn length(at: Place<'_>, packets: usize) -> Checked<SizeCode> {
    SizeCode::of(packets).ok_or_else(|| at.must_be(lengths()))
}

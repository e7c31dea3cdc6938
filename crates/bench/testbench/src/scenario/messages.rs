//! The messages that a scenario lists for a bare fabric.

use std::path::Path;

use multiplus_input::{Column, Files, Rows};
use multiplus_message::SizeCode;
use multiplus_route::Cube;
use multiplus_rtl::Cycle;
use prefetch_index::prefetch_index;

use super::MAX_CYCLE;
use super::fabric::{lengths, read_length};
use crate::Error;
use crate::input::fields::Field;

const FILE_LIMIT_MIB: u64 = 1024;
const COLUMNS: [&str; 4] = ["at", "from", "to", "packets"];

/// A message for a source to offer, in 16 bytes: about what its row of text takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Message {
    /// The length is the low byte.
    at_and_packets: u64,
    /// Its row in the list, from 0; for random traffic, its place among its source's.
    pub number: u32,
    pub from: u16,
    pub to: u16,
}

const _: () = assert!(MAX_CYCLE < 1 << 56);

impl Message {
    #[inline]
    pub fn new(number: u32, at: Cycle, from: usize, to: usize, size: SizeCode) -> Self {
        Self { at_and_packets: at << 8 | size.packets() as u64, number, from: from as u16, to: to as u16 }
    }

    /// The cycle from which its source can offer it.
    #[inline]
    pub fn at(self) -> Cycle {
        self.at_and_packets >> 8
    }

    #[inline]
    pub fn packets(self) -> usize {
        usize::from(self.at_and_packets as u8)
    }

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
pub(crate) struct Cursor(u32);

#[derive(Debug)]
pub(crate) struct Messages {
    /// As listed, but the `number` of each is the row of its source's next. A list in order of
    /// time is then written and read nearly from end to end, which suits the caches.
    rows: Vec<Message>,
    /// The rows of each source's first and last.
    ends: Vec<(u32, u32)>,
    /// The packets of the longest, or zero if there is none.
    pub longest: usize,
    /// Whether each source's are listed in order of time, and so need no sorting.
    is_ordered: bool,
}

impl Messages {
    pub fn from_list(list: Field<'_>, cube: Cube) -> Result<Self, Error> {
        Self::gather(cube, |messages| {
            list.items().try_for_each(|item| {
                let table = item.table()?.only("a message", &COLUMNS)?;
                let port = |key: &str| table.need(key)?.integer(0..=cube.ports() as u64 - 1);
                let at = table.need("at")?.integer(0..=MAX_CYCLE)?;
                messages.push([at, port("from")?, port("to")?], read_length(table.need("packets")?)?);
                Ok(())
            })
        })
    }

    /// `unreadable` words an error that is about the file as a whole.
    pub fn from_file(
        files: &Files,
        path: &Path,
        cube: Cube,
        unreadable: impl Fn(Error) -> Error,
    ) -> Result<Self, Error> {
        Self::gather(cube, |messages| {
            let (file, columns) = (path.display().to_string(), COLUMNS.map(Column::numbers));
            let read = |text: &str| messages.push_rows(&mut Rows::new(&file, text, columns)?);
            files.with_text(path, FILE_LIMIT_MIB, read).map_err(unreadable)?
        })
    }

    fn gather(cube: Cube, fill: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<Self, Error> {
        let ends = vec![(NO_ROW, NO_ROW); cube.ports()];
        let mut messages = Self { rows: Vec::new(), ends, longest: 0, is_ordered: true };
        fill(&mut messages)?;
        if !messages.is_ordered {
            (0..cube.ports()).for_each(|port| messages.sort(port));
        }
        Ok(messages)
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

    fn push_rows(&mut self, rows: &mut Rows<'_, 4>) -> Result<(), Error> {
        let last_port = self.ends.len() as u64 - 1;
        while rows.advance()? {
            let cells = [
                rows.number(0, 0..=MAX_CYCLE)?,
                rows.number(1, 0..=last_port)?,
                rows.number(2, 0..=last_port)?,
            ];
            let packets = rows.number(3, 0..=u32::MAX.into())?;
            let size = SizeCode::of(packets as usize)
                .ok_or_else(|| rows.error(format_args!("`packets` must be {}, not {packets}", lengths())))?;
            self.push(cells, size);
        }
        Ok(())
    }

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

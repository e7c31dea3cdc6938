//! The messages that a scenario lists for a bare fabric.

use std::ops::Range;
use std::path::Path;

use multiplus_message::SizeCode;
use multiplus_route::Cube;
use multiplus_rtl::Cycle;
use prefetch_index::prefetch_index;

use super::MAX_CYCLE;
use super::fabric::{lengths, read_length};
use crate::Error;
use crate::input::fields::Field;
use crate::input::rows::{self, Rows};

const FILE_LIMIT_MIB: u64 = 1024;
/// The sources' lists are too many for the processor to fetch ahead by itself. This is a cache line.
const AHEAD: usize = 4;
/// About the shortest that the rows of a large file are, in bytes.
const SHORT_ROW: u64 = 12;
const ROOM_LIMIT: u64 = 32 << 20;
const COLUMNS: [&str; 4] = ["at", "from", "to", "packets"];

/// A message for a source to offer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Message {
    pub at: Cycle,
    pub from: u16,
    pub to: u16,
    pub size: SizeCode,
    /// Its row in the list, from 0; for random traffic, its place among its source's.
    pub number: u32,
}

impl Message {
    /// It comes from the number, so that waveforms tell messages apart.
    #[inline]
    pub fn tag(self) -> u8 {
        (self.number as u8).wrapping_mul(0x11)
    }
}

/// A message of a source that is known, in 16 bytes: about what its row of text takes.
#[derive(Clone, Copy, Debug)]
struct Stored {
    at: Cycle,
    number: u32,
    to: u16,
    size: SizeCode,
}

#[derive(Debug)]
pub(crate) struct Messages {
    /// Each source's, in the order that it offers them.
    by_source: Vec<Vec<Stored>>,
    count: u32,
    /// The packets of the longest, or zero if there is none.
    pub longest: usize,
    /// The last `at`, as long as the list is in that order, and so needs no sorting.
    ordered_up_to: Option<Cycle>,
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
    pub fn from_file(path: &Path, cube: Cube, unreadable: impl Fn(Error) -> Error) -> Result<Self, Error> {
        Self::gather(cube, |messages| {
            // Room that is never used costs nothing, and growing would copy each list several times.
            let bytes = path.metadata().map_or(0, |file| file.len()).min(ROOM_LIMIT);
            let share = (bytes / SHORT_ROW) as usize / cube.ports();
            messages.by_source.iter_mut().for_each(|own| own.reserve(share));
            rows::read(path, FILE_LIMIT_MIB, COLUMNS, unreadable, |rows| messages.push_rows(rows))
        })
    }

    fn gather(cube: Cube, fill: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<Self, Error> {
        let mut messages =
            Self { by_source: vec![Vec::new(); cube.ports()], count: 0, longest: 0, ordered_up_to: Some(0) };
        fill(&mut messages)?;
        if messages.ordered_up_to.is_none() {
            messages
                .by_source
                .iter_mut()
                .for_each(|own| own.sort_unstable_by_key(|stored| (stored.at, stored.number)));
        }
        Ok(messages)
    }

    #[inline]
    fn push(&mut self, [at, from, to]: [u64; 3], size: SizeCode) {
        let own = &mut self.by_source[from as usize];
        prefetch_index(&own, own.len() + AHEAD);
        own.push(Stored { at, number: self.count, to: to as u16, size });
        self.count += 1;
        self.longest = self.longest.max(size.packets());
        self.ordered_up_to = self.ordered_up_to.filter(|&last| last <= at).and(Some(at));
    }

    fn push_rows(&mut self, rows: &mut Rows<'_, 4>) -> Result<(), Error> {
        let last_port = self.by_source.len() as u64 - 1;
        rows.take_plain(|[at, from, to, packets]| {
            let size =
                SizeCode::of(packets as usize).filter(|_| at <= MAX_CYCLE && from.max(to) <= last_port);
            size.map(|size| self.push([at, from, to], size)).is_some()
        })?;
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
        self.count as usize
    }

    /// The message that the source of `port` offers after `earlier` others.
    #[inline]
    pub fn of_source(&self, port: usize, earlier: usize) -> Option<Message> {
        prefetch_index(&self.by_source[port], earlier + AHEAD);
        let &Stored { at, number, to, size } = self.by_source[port].get(earlier)?;
        Some(Message { at, from: port as u16, to, size, number })
    }

    /// Those in some rows of the list, in its order.
    pub fn in_rows(&self, rows: Range<usize>) -> Vec<Message> {
        let all = (0..self.by_source.len())
            .flat_map(|port| (0..).map_while(move |earlier| self.of_source(port, earlier)));
        let mut found: Vec<Message> =
            all.filter(|message| rows.contains(&(message.number as usize))).collect();
        found.sort_unstable_by_key(|message| message.number);
        found
    }
}

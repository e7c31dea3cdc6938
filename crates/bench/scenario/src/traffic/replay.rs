//! A machine's accesses, from a CSV file.

use std::path::PathBuf;

use multiplus_bus::MEMBERS;
use multiplus_input::{Column, Error, Rows, quoted, whole_number};
use multiplus_machine::{Config, MasterId};
use multiplus_message::{Address, MAX_BURST, MAX_CLUSTERS, NODE_BYTES, NODES_PER_CLUSTER};
use multiplus_rtl::{Cycle, NEVER};

use super::room::Room;
use crate::action::{Action, OpKind, Outcome, SIZES, is_size, parse_master};
use crate::description::{MAX_CYCLE, Traffic};
use crate::reading::place::{Checked, Place, choose};

const COLUMNS: [Column; 11] = [
    Column::new("master", |cell| cell.ends_with(|last: char| last.is_ascii_digit())),
    Column::new("op", |cell| choose(cell, &OpKind::ALL, OpKind::name).is_ok()),
    Column::new("address", is_hex),
    Column::numbers("size"),
    Column::numbers("start").optional(),
    Column::new("data", is_hex).optional(),
    Column::new("status", |cell| choose(cell, &Outcome::ALL, Outcome::name).is_ok()).optional(),
    // A DMA is refused without `to`, and only a failed poll reads `end`. So no column is taken for these, misspelt.
    Column::new("to", |_| false).optional(),
    Column::numbers("offered").optional(),
    Column::new("end", |_| false).optional(),
    Column::numbers("gap").optional(),
];
const MASTER: usize = 0;
const OP: usize = 1;
const ADDRESS: usize = 2;
const SIZE: usize = 3;
const START: usize = 4;
const DATA: usize = 5;
const STATUS: usize = 6;
const TO: usize = 7;
const OFFERED: usize = 8;
const END: usize = 9;
const GAP: usize = 10;

type Row<'a> = Rows<'a, { COLUMNS.len() }>;

#[derive(Clone, Copy, Debug)]
struct Stored {
    start: Cycle,
    offered: Cycle,
    /// How long its master pauses before it.
    gap: Cycle,
    address: Address,
    target: Address,
    size: u32,
    data: Data,
    kind: OpKind,
    status: Option<Outcome>,
}

#[derive(Clone, Copy, Debug)]
enum Data {
    None,
    /// Where the bytes of a write or a poll are in the pool.
    Pooled(usize),
    /// A poll that failed has no data to wait for, so it reads until the cycle in which it did.
    FailedAt(Cycle),
}

#[derive(Debug)]
pub(super) struct Replay {
    pub file: PathBuf,
    /// Whether an access waits for its cycle.
    pub is_timed: bool,
    /// Whether that is its `offered`, rather than its `start`.
    pub has_offers: bool,
    /// Whether a master pauses for each `gap`.
    keeps_gaps: bool,
    /// By [`MasterId::index`], in the order made.
    by_master: Vec<Vec<Stored>>,
    pool: Vec<u8>,
}

impl Replay {
    pub fn new(given: &Traffic, name: &str, at: Place<'_>, room: &Room<'_>) -> Checked<Self> {
        let skipped = given.replay_skip.as_deref().unwrap_or_default();
        let (file, replay) = at.key("replay").read_file(name, "the file to replay", |file, text| {
            let mut row = Rows::new(file, text, COLUMNS)?;
            let (has_offers, by_master) =
                (row.has_column(OFFERED), vec![Vec::new(); room.config.clusters * MEMBERS]);
            let is_timed = has_offers || row.has_column(START);
            let (keeps_gaps, mut gaps) = (row.has_column(GAP), vec![0; by_master.len()]);
            let mut replay =
                Self { file: PathBuf::new(), is_timed, has_offers, keeps_gaps, by_master, pool: Vec::new() };
            while row.advance()? {
                let kind = choice(&row, OP, &OpKind::ALL, OpKind::name)?;
                if skipped.contains(&kind) && !keeps_gaps {
                    continue;
                }
                // The pause before a row that is skipped goes to its master's next.
                let master = read_master(&row, room.config)?;
                let gap = &mut gaps[master.index()];
                if keeps_gaps {
                    *gap = MAX_CYCLE.min(*gap + row.number(GAP, 0..=MAX_CYCLE)?);
                }
                if !skipped.contains(&kind) {
                    replay.push(&row, (master, kind), std::mem::take(gap), room)?;
                }
            }
            replay.by_master.iter_mut().for_each(|own| own.sort_by_key(|stored| stored.start));
            Ok(replay)
        })?;
        if given.replay_timed == Some(true) && !replay.is_timed && !replay.keeps_gaps {
            at.without(&["replay_timed"], &["replay"], "the file has no `start` column, and no `gap`")?;
        }
        let waits = given.replay_timed != Some(false);
        Ok(Self {
            file,
            is_timed: waits && replay.is_timed,
            keeps_gaps: waits && replay.keeps_gaps,
            ..replay
        })
    }

    fn push(
        &mut self,
        row: &Row<'_>,
        (master, kind): (MasterId, OpKind),
        gap: Cycle,
        room: &Room<'_>,
    ) -> Result<(), Error> {
        if (room.has_program)(master) {
            return Err(row.error(format_args!("master {master} has a program in the scenario")));
        }
        let (address, size) = (read_address(row, ADDRESS)?, row.number(SIZE, 0..=u32::MAX.into())? as usize);
        let was_ok =
            row.cell(STATUS).is_empty() || choice(row, STATUS, &Outcome::ALL, Outcome::name)? == Outcome::Ok;
        let cycle = |column| row.has_column(column).then(|| row.number(column, 0..=MAX_CYCLE)).transpose();
        let (start, offered) = (cycle(START)?, cycle(OFFERED)?);
        let mut stored = Stored {
            start: start.or(offered).unwrap_or(0),
            offered: offered.or(start).unwrap_or(0),
            gap,
            address,
            target: address,
            size: size as u32,
            data: if matches!(kind, OpKind::Write | OpKind::Poll) {
                Data::Pooled(self.pool.len())
            } else {
                Data::None
            },
            kind,
            status: (was_ok && !room.may_fail).then_some(Outcome::Ok),
        };
        match stored.kind {
            OpKind::Dma if row.cell(TO).is_empty() => {
                return Err(row.error(
                    "a DMA needs its destination in a column `to`. Write the log again, without \
                     --log-destinations=false, or leave these rows out with traffic.replay_skip = \"dma\"",
                ));
            }
            OpKind::Dma => stored.target = read_address(row, TO)?,
            _ if !is_size(size) => {
                return Err(row.error(format_args!("`size` must be {SIZES}, not {size}")));
            }
            _ if address.aligned(size) != address => {
                return Err(row.error(format_args!("misaligned access: {address} is no multiple of {size}")));
            }
            OpKind::Poll if !was_ok => stored.data = Data::FailedAt(cycle(END)?.unwrap_or(0)),
            OpKind::Write if !row.has_column(DATA) => self.pool.resize(self.pool.len() + size, 0),
            OpKind::Write | OpKind::Poll => read_data(row, size, &mut self.pool)?,
            OpKind::Read | OpKind::Fetch => {}
        }
        self.by_master[master.index()].push(stored);
        Ok(())
    }

    pub fn count(&self) -> u64 {
        self.by_master.iter().map(|own| own.len() as u64).sum()
    }

    pub fn polls(&self) -> bool {
        self.by_master.iter().flatten().any(|stored| stored.kind == OpKind::Poll)
    }

    /// When the access after `earlier` others is due, or [`NEVER`] if there is none.
    pub fn due(&self, master: MasterId, earlier: u64) -> Cycle {
        let stored = self.by_master[master.index()].get(earlier as usize);
        stored.map_or(NEVER, |stored| if self.is_timed { stored.offered } else { 0 })
    }

    /// How long its master pauses before that access, unless the access is due whenever the last one ends.
    pub fn pause(&self, master: MasterId, earlier: u64) -> Option<Cycle> {
        match self.keeps_gaps {
            true => self.by_master[master.index()].get(earlier as usize).map(|stored| stored.gap),
            false => (!self.is_timed).then_some(0),
        }
    }

    /// If that access is a poll with no data to wait for, the cycle from which any will do.
    pub fn patience(&self, master: MasterId, earlier: u64) -> Cycle {
        match self.by_master[master.index()][earlier as usize].data {
            Data::FailedAt(cycle) if self.is_timed => cycle,
            _ => 0,
        }
    }

    pub fn action(&self, master: MasterId, earlier: u64) -> Action {
        let Stored { address, target, size, data, kind, status, .. } =
            self.by_master[master.index()][earlier as usize];
        let mut action = Action { target, status, ..Action::new(kind, address, size as usize) };
        if let Data::Pooled(data) = data {
            action.data.insert([0; MAX_BURST])[..action.size]
                .copy_from_slice(&self.pool[data..][..action.size]);
        }
        action
    }
}

fn text(row: &Row<'_>, column: usize) -> String {
    row.cell(column).to_lowercase()
}

fn is_hex(cell: &str) -> bool {
    let digits = cell.strip_prefix("0x").or(cell.strip_prefix("0X")).unwrap_or(cell);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn choice<T: Copy>(row: &Row<'_>, column: usize, all: &[T], name: fn(T) -> &'static str) -> Result<T, Error> {
    choose(row.cell(column), all, name)
        .map_err(|cause| row.error(format_args!("`{}` {cause}", row.name(column))))
}

fn read_master(row: &Row<'_>, config: &Config) -> Result<MasterId, Error> {
    let name = text(row, MASTER);
    let numbered = whole_number(&name)
        .and_then(|node| u32::try_from(node).ok())
        .map(|node| MasterId::node(node as usize));
    let master = numbered.or_else(|| parse_master(&name));
    master.filter(|&master| config.has(master)).ok_or_else(|| {
        row.error(format_args!("the machine has no master {}; one is named like 17 or io3.1", quoted(&name)))
    })
}

/// Only hex is taken, and only with its `0x`: `100` could mean either number.
fn read_address(row: &Row<'_>, column: usize) -> Result<Address, Error> {
    const BEYOND: u64 = (MAX_CLUSTERS * NODES_PER_CLUSTER) as u64 * NODE_BYTES as u64;
    let (cell, name) = (text(row, column), row.name(column));
    let digits = cell.strip_prefix("0x").filter(|digits| !digits.starts_with('+'));
    match digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()).filter(|&bits| bits < BEYOND) {
        Some(bits) => Ok(Address::new((bits / u64::from(NODE_BYTES)) as usize, bits as u32 % NODE_BYTES)),
        None => {
            Err(row
                .error(format_args!("`{name}` must be 0x and up to 36 bits of hex, not {}", quoted(&cell))))
        }
    }
}

fn read_data(row: &Row<'_>, size: usize, pool: &mut Vec<u8>) -> Result<(), Error> {
    let cell = text(row, DATA);
    let digits = cell.strip_prefix("0x").unwrap_or(&cell).chars().map(|letter| letter.to_digit(16));
    let digits = digits.collect::<Option<Vec<u32>>>().filter(|digits| digits.len() == 2 * size);
    let digits = digits.ok_or_else(|| {
        row.error(format_args!(
            "`data` must be {} hex digits, not {}. A spreadsheet keeps them only in a column of text",
            2 * size,
            quoted(&cell)
        ))
    })?;
    pool.extend(digits.as_chunks().0.iter().map(|[high, low]| (high << 4 | low) as u8));
    Ok(())
}

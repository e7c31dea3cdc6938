//! A machine's accesses, from a CSV file.

use std::path::{Path, PathBuf};

use multiplus_bus::MEMBERS;
use multiplus_machine::{Config, MasterId};
use multiplus_message::{Address, MAX_BURST, MAX_CLUSTERS, NODE_BYTES, NODES_PER_CLUSTER};
use multiplus_rtl::{Cycle, NEVER};

use crate::error::{quoted, suggest};
use crate::input::fields::Table;
use crate::input::rows::{self, Rows};
use crate::scenario::MAX_CYCLE;
use crate::scenario::machine::{MachinePlan, parse_master};
use crate::scenario::op::{Action, SIZES};
use crate::{Error, OpKind, Outcome};

pub(super) const KEYS: [&str; 3] = ["replay", "replay_timed", "replay_skip"];

const FILE_LIMIT_MIB: u64 = 1024;
const COLUMNS: [&str; 10] =
    ["master", "op", "address", "size", "start?", "data?", "status?", "to?", "offered?", "end?"];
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

type Row<'a> = Rows<'a, { COLUMNS.len() }>;

#[derive(Clone, Copy, Debug)]
struct Stored {
    start: Cycle,
    offered: Cycle,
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
pub(crate) struct Replay {
    pub file: PathBuf,
    /// Whether an access waits for its cycle.
    pub is_timed: bool,
    /// Whether that is its `offered`, rather than its `start`.
    pub has_offers: bool,
    /// By [`MasterId::index`], in the order made.
    by_master: Vec<Vec<Stored>>,
    pool: Vec<u8>,
}

impl Replay {
    pub fn read(table: Table<'_>, plan: &MachinePlan, may_fail: bool, folder: &Path) -> Result<Self, Error> {
        let random = [&super::pattern::KEYS[..], &super::injection::KEYS, &super::accesses::KEYS].concat();
        table.without(&random, "`replay` gives every access")?.only("[traffic]", &KEYS)?;
        let name = table.need("replay")?;
        let kinds = OpKind::ALL.map(|kind| (kind.name(), kind));
        let skipped = table.read("replay_skip", |field| field.list(|kind| kind.choice(&kinds)))?;
        let mut replay = Self {
            file: name.path(folder)?,
            is_timed: false,
            has_offers: false,
            by_master: vec![Vec::new(); plan.config.clusters * MEMBERS],
            pool: Vec::new(),
        };
        let unreadable = |error| name.error(format_args!("the file to replay {error}"));
        rows::read_from(
            &table.source().files,
            &replay.file.clone(),
            FILE_LIMIT_MIB,
            COLUMNS,
            unreadable,
            |row| {
                replay.has_offers = row.has_column(OFFERED);
                replay.is_timed = replay.has_offers || row.has_column(START);
                while row.advance()? {
                    let kind = choice(row, OP, &kinds)?;
                    if !skipped.as_ref().is_some_and(|skipped| skipped.contains(&kind)) {
                        replay.push(row, kind, plan, may_fail)?;
                    }
                }
                Ok(())
            },
        )?;
        replay.by_master.iter_mut().for_each(|own| own.sort_by_key(|stored| stored.start));
        if let Some(field) = table.get("replay_timed") {
            let is_timed = field.boolean()?;
            if is_timed && !replay.is_timed {
                return Err(field.error("`replay_timed` cannot apply: the file has no `start` column"));
            }
            replay.is_timed = is_timed;
        }
        Ok(replay)
    }

    fn push(&mut self, row: &Row<'_>, kind: OpKind, plan: &MachinePlan, may_fail: bool) -> Result<(), Error> {
        let master = read_master(row, &plan.config)?;
        if plan.has_program(master) {
            return Err(row.error(format_args!("master {master} has a program in the scenario")));
        }
        let (address, size) = (read_address(row, ADDRESS)?, row.number(SIZE, 0..=u32::MAX.into())? as usize);
        let outcomes = Outcome::ALL.map(|outcome| (outcome.name(), outcome));
        let was_ok = row.cell(STATUS).is_empty() || choice(row, STATUS, &outcomes)? == Outcome::Ok;
        let cycle = |column| row.has_column(column).then(|| row.number(column, 0..=MAX_CYCLE)).transpose();
        let (start, offered) = (cycle(START)?, cycle(OFFERED)?);
        let mut stored = Stored {
            start: start.or(offered).unwrap_or(0),
            offered: offered.or(start).unwrap_or(0),
            address,
            target: address,
            size: size as u32,
            data: if matches!(kind, OpKind::Write | OpKind::Poll) {
                Data::Pooled(self.pool.len())
            } else {
                Data::None
            },
            kind,
            status: (was_ok && !may_fail).then_some(Outcome::Ok),
        };
        match stored.kind {
            OpKind::Dma if row.cell(TO).is_empty() => {
                return Err(row.error(
                    "a DMA needs its destination in a column `to`. Write the log again, without \
                     --log-destinations=false, or leave these rows out with traffic.replay_skip = \"dma\"",
                ));
            }
            OpKind::Dma => stored.target = read_address(row, TO)?,
            _ if !size.is_power_of_two() || size > MAX_BURST => {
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
    String::from_utf8_lossy(row.cell(column)).to_lowercase()
}

fn choice<T: Copy>(row: &Row<'_>, column: usize, choices: &[(&str, T)]) -> Result<T, Error> {
    let word = text(row, column).replace('_', "-");
    choices.iter().find(|(name, _)| *name == word).map(|&(_, choice)| choice).ok_or_else(|| {
        let hint = suggest(&word, choices.iter().map(|(name, _)| *name));
        row.error(format_args!("`{}` cannot be {}; {hint}", row.name(column), quoted(&word)))
    })
}

fn read_master(row: &Row<'_>, config: &Config) -> Result<MasterId, Error> {
    let name = text(row, MASTER);
    let numbered = row.number(MASTER, 0..=u32::MAX.into()).map(|node| MasterId::node(node as usize));
    let master = numbered.ok().or_else(|| parse_master(&name));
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

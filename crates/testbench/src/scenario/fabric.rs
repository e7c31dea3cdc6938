//! The keys of a bare-fabric scenario, and its message file.

use std::path::{Path, PathBuf};

use multiplus_fabric::{MAX_DEPTH, MAX_PORTS_TIMES_DEPTH};
use multiplus_message::{LENGTHS, SizeCode};
use multiplus_route::{Cube, MAX_PORTS};
use multiplus_rtl::Cycle;

use super::MAX_CYCLE;
use crate::Error;
use crate::input::fields::{Field, Table};
use crate::input::rows::Rows;
use crate::input::text;
use crate::traffic::messages::MessageTraffic;

const FILE_LIMIT_MIB: u64 = 1024;
const COLUMNS: [&str; 4] = ["at", "from", "to", "packets"];

/// A message for a source to offer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Message {
    pub at: Cycle,
    pub from: u16,
    pub to: u16,
    pub size: SizeCode,
}

#[derive(Debug)]
pub(crate) enum Load {
    /// In the file's order.
    Listed(Vec<Message>),
    Random(MessageTraffic),
}

#[derive(Debug)]
pub(crate) struct FabricPlan {
    pub cube: Cube,
    pub depth: usize,
    pub load: Load,
    /// The message file.
    pub file: Option<PathBuf>,
}

impl FabricPlan {
    pub fn read(root: Table<'_>, folder: &Path) -> Result<Self, Error> {
        let because = "a scenario with no [machine] table is a bare fabric";
        root.without(&["bus", "interface", "master"], because)?
            .table("expect")?
            .without(&["forbid"], because)?;
        let fabric = root.table("fabric")?.only("[fabric]", &["ports", "fifo_depth", "messages"])?;
        let ports = fabric.get("ports").ok_or_else(|| {
            fabric.error("a scenario needs [machine] with `clusters`, or [fabric] with `ports`")
        })?;
        let cube = ports
            .whole()
            .and_then(Cube::new)
            .ok_or_else(|| ports.must_be(format_args!("a power of two from 2 to {MAX_PORTS}")))?;
        let depth = read_depth(fabric, cube)?;
        let mut file = None;
        let load = match (fabric.get("messages"), root.get("traffic")) {
            (Some(messages), None) if messages.is_list() => Load::Listed(
                messages.items().map(|item| read_message(item.table()?, cube)).collect::<Result<_, _>>()?,
            ),
            (Some(name), None) => {
                let path = file.insert(if name.is_setting() {
                    name.text()?.into()
                } else {
                    folder.join(name.text()?)
                });
                let text = text::read(path, FILE_LIMIT_MIB)
                    .map_err(|error| name.error(format_args!("the message file {error}")))?;
                Load::Listed(read_file(&path.display().to_string(), &text, cube)?)
            }
            (None, Some(traffic)) => Load::Random(MessageTraffic::read(traffic.table()?, cube)?),
            (Some(messages), Some(_)) => {
                return Err(messages.error("a bare fabric takes `messages` or a [traffic] table, not both"));
            }
            (None, None) => return Err(fabric.error("a bare fabric needs `messages`, or a [traffic] table")),
        };
        Ok(Self { cube, depth, load, file })
    }
}

pub(super) fn read_depth(fabric: Table<'_>, cube: Cube) -> Result<usize, Error> {
    let Some(field) = fabric.get("fifo_depth") else {
        return Ok(multiplus_machine::Config::new(1).fifo_depth);
    };
    let (depth, ports) = (field.integer(1..=MAX_DEPTH)?, cube.ports());
    if ports * depth > MAX_PORTS_TIMES_DEPTH {
        let deepest = MAX_PORTS_TIMES_DEPTH / ports;
        return Err(field.must_be(format_args!(
            "at most {deepest} at {ports} ports, as ports × depth is capped at {MAX_PORTS_TIMES_DEPTH}"
        )));
    }
    Ok(depth)
}

fn lengths() -> String {
    format!("a length that a message can have: {}", LENGTHS.map(|length| length.to_string()).join(", "))
}

pub(crate) fn read_length(field: Field<'_>) -> Result<SizeCode, Error> {
    field.whole().and_then(SizeCode::of).ok_or_else(|| field.must_be(lengths()))
}

fn read_message(table: Table<'_>, cube: Cube) -> Result<Message, Error> {
    table.only("a message", &COLUMNS)?;
    let port = |key: &str| table.need(key)?.integer(0..=(cube.ports() - 1) as u16);
    let at = table.need("at")?.integer(0..=MAX_CYCLE)?;
    Ok(Message { at, from: port("from")?, to: port("to")?, size: read_length(table.need("packets")?)? })
}

fn read_file(name: &str, text: &str, cube: Cube) -> Result<Vec<Message>, Error> {
    let mut rows = Rows::new(name, text, COLUMNS)?;
    let mut messages = Vec::new();
    let last_port = cube.ports() as u64 - 1;
    rows.take_plain(|[at, from, to, packets]| {
        let size = SizeCode::of(packets as usize).filter(|_| at <= MAX_CYCLE && from.max(to) <= last_port);
        messages.extend(size.map(|size| Message { at, from: from as u16, to: to as u16, size }));
        size.is_some()
    })?;
    while rows.advance()? {
        let (at, from, to) =
            (rows.number(0, 0..=MAX_CYCLE)?, rows.number(1, 0..=last_port)?, rows.number(2, 0..=last_port)?);
        let packets = rows.number(3, 0..=u32::MAX.into())?;
        let size = SizeCode::of(packets as usize)
            .ok_or_else(|| rows.error(format_args!("`packets` must be {}, not {packets}", lengths())))?;
        messages.push(Message { at, from: from as u16, to: to as u16, size });
    }
    Ok(messages)
}

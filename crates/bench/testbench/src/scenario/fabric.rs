//! The keys of a bare-fabric scenario.

use std::path::{Path, PathBuf};

use multiplus_fabric::{MAX_DEPTH, MAX_PORTS_TIMES_DEPTH, Switching};
use multiplus_message::{LENGTHS, SizeCode};
use multiplus_route::{Cube, MAX_PORTS};

use super::messages::Messages;
use crate::Error;
use crate::input::fields::{Field, Table};
use crate::traffic::messages::MessageTraffic;

#[derive(Debug)]
pub(crate) enum Load {
    Listed(Messages),
    Random(MessageTraffic),
}

#[derive(Debug)]
pub(crate) struct FabricPlan {
    pub cube: Cube,
    pub depth: usize,
    pub switching: Switching,
    /// The packets of the longest message that can occur.
    pub longest: usize,
    /// The crossbars that stand in place of the n-cube.
    pub crossbar: Option<multiplus_crossbar::Config>,
    pub load: Load,
    /// The message file.
    pub file: Option<PathBuf>,
}

impl FabricPlan {
    pub fn read(root: Table<'_>, seed: u64, folder: &Path) -> Result<Self, Error> {
        let because = "a scenario with no [machine] table is a bare fabric";
        root.without(&["bus", "interface", "master"], because)?
            .table("expect")?
            .without(&["forbid"], because)?;
        root.table("fabric")?.without(&["clock_ratio"], because)?;
        let keys = ["ports", "fifo_depth", "switching", "messages", "topology", "radix", "request_cycles"];
        let fabric = root.table("fabric")?.only("[fabric]", &keys)?;
        let ports = fabric.get("ports").ok_or_else(|| {
            fabric.error("a scenario needs [machine] with `clusters`, or [fabric] with `ports`")
        })?;
        let cube = ports
            .whole()
            .and_then(Cube::new)
            .ok_or_else(|| ports.must_be(format_args!("a power of two from 2 to {MAX_PORTS}")))?;
        let crossbar = super::crossbar::read(root, cube.ports())?;
        let depth = read_depth(fabric, cube)?;
        let mut file = None;
        let load = match (fabric.get("messages"), root.get("traffic")) {
            (Some(messages), None) if messages.is_list() => {
                Load::Listed(Messages::from_list(messages, cube)?)
            }
            (Some(name), None) => {
                let path = file.insert(name.path(folder)?);
                let unreadable = |error| name.error(format_args!("the message file {error}"));
                Load::Listed(Messages::from_file(&root.source().files, path, cube, unreadable)?)
            }
            (None, Some(traffic)) => {
                Load::Random(MessageTraffic::read(traffic.table()?, cube.ports(), seed)?)
            }
            (Some(messages), Some(_)) => {
                return Err(messages.error("a bare fabric takes `messages` or a [traffic] table, not both"));
            }
            (None, None) => return Err(fabric.error("a bare fabric needs `messages`, or a [traffic] table")),
        };
        let longest = match &load {
            Load::Listed(messages) => messages.longest,
            Load::Random(traffic) => traffic.sizes.iter().map(|size| size.packets()).max().unwrap_or(0),
        };
        let switching = read_switching(fabric, cube, depth, longest)?;
        Ok(Self { cube, depth, switching, longest, crossbar, load, file })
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

/// The strategy, if FIFOs of `depth` are enough for it with messages of up to `longest` packets.
pub(super) fn read_switching(
    fabric: Table<'_>,
    cube: Cube,
    depth: usize,
    longest: usize,
) -> Result<Switching, Error> {
    let Some(field) = fabric.get("switching") else { return Ok(Switching::default()) };
    let choices: Vec<_> = Switching::all().iter().map(|&switching| (switching.name(), switching)).collect();
    let switching = field.choice(&choices)?;
    let needed = switching.depth_needed(longest);
    if depth >= needed {
        return Ok(switching);
    }
    let (ports, deepest) = (cube.ports(), MAX_PORTS_TIMES_DEPTH / cube.ports());
    let remedy = match needed <= deepest {
        true => format!("set `fabric.fifo_depth` to {needed} or more"),
        false => format!("at {ports} ports it is at most {deepest}, so use fewer ports or shorter messages"),
    };
    Err(fabric.get("fifo_depth").unwrap_or(field).error(format_args!(
        "{switching} keeps a whole message in one FIFO, and the longest that can occur needs a depth of \
         {needed} packets, but `fifo_depth` is {depth}; {remedy}"
    )))
}

pub(super) fn lengths() -> String {
    format!("a length that a message can have: {}", LENGTHS.map(|length| length.to_string()).join(", "))
}

pub(crate) fn read_length(field: Field<'_>) -> Result<SizeCode, Error> {
    field.whole().and_then(SizeCode::of).ok_or_else(|| field.must_be(lengths()))
}

//! A bare fabric.

use std::path::PathBuf;
use std::sync::Arc;

use multiplus_fabric::{MAX_PORTS_TIMES_DEPTH, Switching, Variant};
use multiplus_route::{Cube, MAX_PORTS};

use super::catalogue::Catalogue;
use super::topology::Topology;
use crate::description::{self, Buffers, Description, Fabric};
use crate::reading::place::{Checked, Place};
use crate::traffic::{MessageTraffic, Messages, Period};

/// What a bare fabric's sources send.
#[derive(Debug)]
pub enum Load {
    /// The messages of a list or a file.
    Listed(Messages),
    /// Messages drawn from the seed.
    Random(MessageTraffic),
}

impl Load {
    /// Its phases, if it is steady or bursty.
    pub fn period(&self) -> Option<Period> {
        if let Self::Random(traffic) = self { traffic.injection.period() } else { None }
    }
}

/// A bare fabric, and its load.
#[derive(Debug)]
pub struct FabricPlan {
    /// Its ports and stages.
    pub cube: Cube,
    /// The packets that a FIFO holds.
    pub depth: usize,
    /// When a switch passes a message on.
    pub switching: Switching,
    /// The design of its switches, unless that is the paper's.
    pub variant: Option<Variant>,
    /// The packets of the longest message that can occur.
    pub longest: usize,
    /// The network that stands in place of the n-cube.
    pub topology: Option<Arc<dyn Topology>>,
    /// What its sources send.
    pub load: Load,
    pub(super) file: Option<PathBuf>,
}

impl FabricPlan {
    pub(super) fn new(
        given: &Description,
        root: Place<'_>,
        seed: u64,
        catalogue: &dyn Catalogue,
    ) -> Checked<Self> {
        root.without(&["application"], &[], "an application needs a [machine] table")?;
        let of_a_machine = ["bus", "interface", "master", "expect.forbid", "fabric.clock_ratio"];
        root.without(&of_a_machine, &[], "a scenario with no [machine] table is a bare fabric")?;
        let at = root.key("fabric");
        let Some(fabric @ &Fabric { ports: Some(ports), .. }) = given.fabric.as_ref() else {
            return Err(at.error("a scenario needs [machine] with `clusters`, or [fabric] with `ports`"));
        };
        let cube = Cube::new(ports)
            .ok_or_else(|| at.key("ports").must_be(format_args!("a power of two from 2 to {MAX_PORTS}")))?;
        let topology =
            (!is_cube(fabric, at)?).then(|| catalogue.topology(fabric, root, ports)).transpose()?;
        let depth = depth(fabric, at, cube)?;
        if given.traffic.is_some() {
            let because = "a bare fabric takes `messages` or a [traffic] table, not both";
            root.not_both(&["fabric.messages"], &["traffic"], because)?;
        }
        let (file, load) = match (&fabric.messages, &given.traffic) {
            (Some(description::Messages::List(list)), _) => {
                (None, Load::Listed(Messages::from_list(list, at.key("messages"), ports)?))
            }
            (Some(description::Messages::File(name)), _) => {
                let read = |file: &str, text: &str| Messages::from_csv(file, text, ports).map(Load::Listed);
                at.key("messages")
                    .read_file(name, "the message file", read)
                    .map(|(path, load)| (Some(path), load))?
            }
            (None, Some(traffic)) => {
                (None, Load::Random(MessageTraffic::new(traffic, root.key("traffic"), ports, seed)?))
            }
            (None, None) => return Err(at.error("a bare fabric needs `messages`, or a [traffic] table")),
        };
        let longest = match &load {
            Load::Listed(messages) => messages.longest,
            Load::Random(traffic) => traffic.sizes.iter().map(|size| size.packets()).max().unwrap_or(0),
        };
        let variant = variant(fabric, at, depth, catalogue)?;
        let switching = switching(fabric, at, cube, depth, longest)?;
        Ok(Self { cube, depth, switching, variant, longest, topology, load, file })
    }
}

/// Whether the network is an n-cube. If so, no key of another may be given.
pub(super) fn is_cube(given: &Fabric, at: Place<'_>) -> Checked<bool> {
    if given.topology.is_some_and(|name| name != description::Topology::NCube) {
        return Ok(false);
    }
    let because = "it is for `topology = \"crossbar\"`, and this network is an n-cube";
    at.without(&["radix", "request_cycles"], &["topology"], because).map(|()| true)
}

pub(super) fn depth(given: &Fabric, at: Place<'_>, cube: Cube) -> Checked<usize> {
    let depth =
        given.fifo_depth.map_or(multiplus_machine::Config::new(1).fifo_depth, |depth| depth.0 as usize);
    let (ports, deepest) = (cube.ports(), MAX_PORTS_TIMES_DEPTH / cube.ports());
    if depth > deepest {
        return Err(at.key("fifo_depth").must_be(format_args!(
            "at most {deepest} at {ports} ports, as ports × depth is capped at {MAX_PORTS_TIMES_DEPTH}"
        )));
    }
    Ok(depth)
}

/// The design of switch that `buffers` names, unless that is the paper's.
pub(super) fn variant(
    given: &Fabric,
    at: Place<'_>,
    depth: usize,
    catalogue: &dyn Catalogue,
) -> Checked<Option<Variant>> {
    let Some(buffers) = given.buffers.filter(|&buffers| buffers != Buffers::Output) else { return Ok(None) };
    if let Some(name) = &given.switching
        && at.key("switching").choice(name, Switching::all(), Switching::name)? != Switching::Wormhole
    {
        at.not_both(
            &["buffers"],
            &["switching"],
            "only a wormhole switch has other buffers than the paper's",
        )?;
    }
    catalogue.variant(buffers, at, depth).map(Some)
}

/// The strategy, if FIFOs of this `depth` are enough for it with messages of up to `longest` packets.
pub(super) fn switching(
    given: &Fabric,
    at: Place<'_>,
    cube: Cube,
    depth: usize,
    longest: usize,
) -> Checked<Switching> {
    let (ports, deepest) = (cube.ports(), MAX_PORTS_TIMES_DEPTH / cube.ports());
    let Some(name) = &given.switching else { return Ok(Switching::default()) };
    let switching = at.key("switching").choice(name, Switching::all(), Switching::name)?;
    let remedy = match switching.depth_needed(longest) {
        needed if needed <= depth => return Ok(switching),
        needed if needed <= deepest => format!("set `fabric.fifo_depth` to {needed} or more"),
        _ => format!("at {ports} ports it is at most {deepest}, so use fewer ports or shorter messages"),
    };
    Err(at.key(if given.fifo_depth.is_some() { "fifo_depth" } else { "switching" }).error(format_args!(
        "{switching} keeps a whole message in one FIFO, and the longest that can occur needs a depth of \
         {} packets, but `fifo_depth` is {depth}; {remedy}",
        switching.depth_needed(longest)
    )))
}

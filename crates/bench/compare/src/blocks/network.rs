//! The switch and the fabric: links in, and as many out.

use multiplus_fabric::{Fabric, MAX_PORTS_TIMES_DEPTH};
use multiplus_input::Error;
use multiplus_message::Packet;
use multiplus_route::{Cube, MAX_PORTS, SwitchId};
use multiplus_rtl::{Bits, Block, Design, Probe};
use multiplus_switch::{Inputs, Switch};

use super::kind::BlockKind;
use super::model::{Expected, Link, Model, Pin, Traffic};
use crate::binding::{Binder, Family};
use crate::dump::Source;
use crate::logic::Logic;
use crate::wording::counted;

const DEFAULT_DEPTH: usize = 16;
/// The most switches whose state a waveform shows: those of a 128-port fabric.
const PROBED: usize = 448;
/// The pins of one port, in order: side, wire, and whether it is an output.
const PINS: [(&str, &str, bool); 6] = [
    ("in", "valid", false),
    ("in", "data", false),
    ("in", "ready", true),
    ("out", "valid", true),
    ("out", "data", true),
    ("out", "ready", false),
];

enum Core {
    Switch(Box<Switch<bool, 16>>),
    Fabric(Box<Fabric>),
}

struct Network {
    core: Core,
    /// A fabric's shape.
    cube: Option<Cube>,
    depth: usize,
    /// A packet's data bits.
    width: u32,
    /// The packets in its FIFOs.
    held: u64,
    /// Whether each output of a switch has been asked for, which settles whom it prefers.
    was_asked: [bool; 2],
    /// Whether both inputs have just asked for an output that had not been.
    is_first_tie: bool,
    /// The design's own depth. It is only a hint: a design with the wrong depth must not pass.
    declared_depth: Option<(Source, Logic)>,
}

pub(super) fn bind(binder: &mut Binder<'_>, is_fabric: bool) -> Result<(Vec<Pin>, Box<dyn Model>), Error> {
    let family = |side, wire| Family { side, wire, prefers_vector: is_fabric };
    let depth = binder.setup.number("fifo_depth").map_or(DEFAULT_DEPTH, |depth| depth as usize);
    let cube = is_fabric.then(|| shape(binder, family("in", "valid"), depth)).transpose()?;
    let ports = cube.map_or(2, |cube| cube.ports());
    let width = match cube {
        Some(cube) => cube.stages().max(8) as u32,
        None => {
            binder.family(family("in", "valid"), ports, 1)?;
            binder.member_width(family("in", "data"), ports)?.unwrap_or(0).clamp(9, 16) as u32 - 1
        }
    };
    let wires = |wire| if wire == "data" { width + 1 } else { 1 };
    let mut families = Vec::new();
    for (side, wire, _) in PINS {
        families.push(binder.family(family(side, wire), ports, wires(wire))?.into_iter());
    }
    let mut pins = Vec::new();
    for port in 0..ports {
        for ((side, wire, is_output), sources) in PINS.into_iter().zip(&mut families) {
            let (name, group) = (family(side, wire).member(port), format!("{side}_{port}"));
            let pin = Pin::new(name, wires(wire), is_output, group, sources.next().unwrap_or_default());
            pins.push(Pin { neighbourhood: port / 2, ..pin });
        }
    }
    let declared_depth = binder.parameter(&["FIFO_DEPTH", "DEPTH"]).map(|source| (source, Logic::X));
    Ok((pins, Box::new(Network { declared_depth, ..Network::new(cube, depth, width) })))
}

pub(super) fn switch_model(depth: usize, width: u32) -> Box<dyn Model> {
    Box::new(Network::new(None, depth, width))
}

impl Network {
    fn new(cube: Option<Cube>, depth: usize, width: u32) -> Self {
        let (held, was_asked, is_first_tie, declared_depth) = Default::default();
        Self {
            core: Core::new(cube, depth, width),
            cube,
            depth,
            width,
            held,
            was_asked,
            is_first_tie,
            declared_depth,
        }
    }
}

fn shape(binder: &mut Binder<'_>, valid: Family, depth: usize) -> Result<Cube, Error> {
    let found = binder.count(valid)?;
    let ports = binder.setup.number("ports").map_or(found, |ports| ports as usize);
    let error =
        |cause: String| binder.setup.get("ports").map_or(binder.error(&cause), |given| given.error(&cause));
    let Some(cube) = Cube::new(ports) else {
        let ports = counted(ports, "port");
        return Err(error(format!(
            "a fabric cannot have {ports}, only a power of two from 2 to {MAX_PORTS}"
        )));
    };
    if found > ports {
        return Err(error(format!("the dump's fabric has {found} ports, not {ports}")));
    }
    if ports * depth > MAX_PORTS_TIMES_DEPTH {
        return Err(error(format!(
            "{ports} ports × depth {depth} is over the limit of {MAX_PORTS_TIMES_DEPTH}"
        )));
    }
    Ok(cube)
}

impl Core {
    fn new(cube: Option<Cube>, depth: usize, width: u32) -> Self {
        match cube {
            Some(cube) => Self::Fabric(Box::new(Fabric::new(cube, depth))),
            None => Self::Switch(Box::new(Switch::new(depth, width as usize))),
        }
    }

    /// A port's `in_ready`, and the packet on its way out.
    #[inline]
    fn outputs(&self, port: usize) -> (bool, Option<Packet>) {
        match self {
            Self::Switch(switch) => {
                let packet = || Packet::from_raw(switch.data(port).lane(0) as u16);
                (switch.ready()[port], switch.valid(port).then(packet))
            }
            Self::Fabric(fabric) => (fabric.source_ready(port), fabric.arriving(port)),
        }
    }
}

impl Model for Network {
    fn start(&mut self, values: &[Logic]) -> Result<(), String> {
        (self.core, self.held) = (Core::new(self.cube, self.depth, self.width), 0);
        self.declared_depth.iter_mut().for_each(|(source, depth)| *depth = source.read(values));
        Ok(())
    }

    fn expect(&self, seen: &[Logic], expected: &mut [Expected]) {
        let ports = seen.as_chunks::<6>().0.iter().zip(expected.as_chunks_mut::<6>().0);
        for (port, ([in_valid, ..], expected)) in ports.enumerate() {
            let (ready, leaving) = self.core.outputs(port);
            *expected = [
                Expected::ALWAYS,
                Expected::ALWAYS.when(in_valid.is_high()),
                Expected::level(ready),
                Expected::level(leaving.is_some()),
                Expected::level(leaving.unwrap_or_default().wires(self.width)).when(leaving.is_some()),
                Expected::ALWAYS.when(leaving.is_some()),
            ];
        }
    }

    fn clock(&mut self, seen: &[Logic], traffic: &mut Traffic) {
        let ports = seen.as_chunks::<6>().0;
        let inputs = |port: usize| {
            let [in_valid, in_data, .., out_ready] = ports[port];
            let packet = || Packet::from_wires(in_data.value() as u16, self.width);
            (in_valid.is_high().then(packet), out_ready.is_high())
        };
        for port in 0..ports.len() {
            let ((offered, accepts), (ready, leaving)) = (inputs(port), self.core.outputs(port));
            let (enters, leaves) =
                (u64::from(offered.is_some() && ready), u64::from(leaving.is_some() && accepts));
            traffic.entered += enters;
            traffic.left += leaves;
            self.held = self.held + enters - leaves;
        }
        match &mut self.core {
            Core::Switch(switch) => {
                let both = [inputs(0), inputs(1)];
                let asks = [0, 1].map(|port| {
                    let is_free = !switch.owns(port, 0) && !switch.owns(port, 1);
                    both[port].0.filter(|_| is_free).map(|route| usize::from(route.raw() & 1))
                });
                self.is_first_tie =
                    asks[0] == asks[1] && asks[0].is_some_and(|output| !self.was_asked[output]);
                asks.into_iter().flatten().for_each(|output| self.was_asked[output] = true);
                switch.clock(&Inputs {
                    valid: both.map(|(offered, _)| offered.is_some()),
                    data: both.map(|(offered, _)| Bits::splat(offered.unwrap_or_default().raw().into())),
                    ready: both.map(|(_, accepts)| accepts),
                });
            }
            Core::Fabric(fabric) => {
                for (port, (offered, accepts)) in (0..ports.len()).map(inputs).enumerate() {
                    fabric.offer(port, offered);
                    fabric.accept(port, accepts);
                }
                fabric.settle();
                fabric.tick();
                fabric.settle();
            }
        }
    }

    fn is_busy(&self) -> bool {
        self.held > 0
            || match &self.core {
                Core::Switch(switch) => (0..4).any(|pair| switch.owns(pair / 2, pair % 2)),
                Core::Fabric(fabric) => (0..fabric.cube().ports()).any(|line| {
                    let (switch, input) = SwitchId::on_line(0, line);
                    fabric.owned_output(switch, input).is_some()
                }),
            }
    }

    fn links(&self) -> Vec<Link> {
        let firsts = (0..self.cube.map_or(2, |cube| cube.ports())).map(|port| port * PINS.len());
        firsts.map(|first| Link { valid: first, data: first + 1, ready: first + 2 }).collect()
    }

    fn is_stimulated(&self, seen: &[Logic]) -> bool {
        seen.iter().step_by(PINS.len()).any(|in_valid| in_valid.is_high())
    }

    /// A switch whose outputs are all low holds nothing but whom each output prefers.
    fn may_recall(&self) -> bool {
        self.cube.is_some() || self.is_first_tie
    }

    fn kind(&self) -> Option<BlockKind> {
        self.cube.is_none().then_some(BlockKind::Switch { width: self.width, depth: self.depth })
    }

    fn probe(&self, _: &[Logic], probe: &mut Probe) {
        match &self.core {
            Core::Switch(switch) => switch.probe_registers(probe),
            Core::Fabric(fabric) => (0..fabric.blocks().min(PROBED)).for_each(|block| {
                probe.scope(fabric.cube().switch(block), |probe| fabric.probe(block, probe))
            }),
        }
    }

    fn describe(&self) -> String {
        match self.cube {
            Some(cube) => format!("fabric, {} ports, FIFO depth {}", cube.ports(), self.depth),
            None => format!("switch, {} data bits, FIFO depth {}", self.width, self.depth),
        }
    }

    fn other_parameter(&self) -> Option<String> {
        let (Source { name, .. }, Logic { ones: declared, unknown }) = self.declared_depth.as_ref()?;
        (*unknown == 0 && *declared > 0 && *declared != self.depth as u64).then(|| {
            format!(
                "the design has {name} = {declared}, and the model depth {}; --fifo-depth sets it",
                self.depth
            )
        })
    }
}

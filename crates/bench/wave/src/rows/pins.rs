//! The rows of one block that stands alone, found by the names of its pins.

use std::collections::{HashMap, VecDeque};

use multiplus_bus::Status;
use multiplus_message::Packet;
use multiplus_route::Cube;
use multiplus_rtl::Probe;

use super::{BusPins, BusRow, Label, LinkRow};

/// The pins that an interface has on its bus.
const BUS_PINS: [&str; 9] = [
    "selected",
    "request",
    "seen_grant",
    "address_strobe",
    "seen_address_strobe",
    "ack",
    "seen_ack",
    "bus_status",
    "bus_ad",
];

#[derive(Clone, Debug)]
struct Port {
    name: String,
    /// The places of `valid`, `data` and `ready`.
    pins: [usize; 3],
    /// The data bits of a packet.
    width: u32,
    /// Whether it is an output, and its number, if it is one of a switch or a fabric.
    end: Option<(bool, usize)>,
    row: LinkRow,
}

/// The rows of a switch, a fabric or an interface. Messages are numbered as they are first offered.
#[derive(Clone, Debug, Default)]
pub struct PinRows {
    /// Inputs first, since a block may pass a packet on within its cycle.
    ports: Vec<Port>,
    cube: Option<Cube>,
    bus: Option<([usize; BUS_PINS.len()], BusRow)>,
    messages: u32,
    /// The numbers of the messages that have yet to leave, by their ends.
    inside: HashMap<[usize; 2], VecDeque<u32>>,
}

impl PinRows {
    /// For a block with `pins` of these names and widths.
    pub fn new<'a>(pins: impl IntoIterator<Item = (&'a str, u32)>) -> Self {
        let pins = Vec::from_iter(pins);
        let places: HashMap<&str, usize> =
            pins.iter().enumerate().map(|(place, pin)| (pin.0, place)).collect();
        let port = |(data, &(name, wires)): (usize, &(&str, u32))| {
            let is_link = |name: &&str| ["in_", "out_", "tx", "rx"].iter().any(|port| name.starts_with(port));
            let name = name.strip_suffix("_data").filter(is_link).filter(|_| (9..=16).contains(&wires))?;
            let [valid, ready] = ["valid", "ready"].map(|wire| places.get(&*format!("{name}_{wire}")));
            let end = name.split_once('_').and_then(|(side, port)| Some((side == "out", port.parse().ok()?)));
            let (pins, row) = ([*valid?, data, *ready?], LinkRow::new(end.is_none()));
            Some(Port { name: name.into(), pins, width: wires - 1, end, row })
        };
        let mut ports = Vec::from_iter(pins.iter().enumerate().filter_map(port));
        ports.sort_by_key(|port| port.end);
        let cube = Cube::new(ports.iter().filter(|port| port.end.is_some()).count() / 2);
        let bus: Option<Vec<usize>> = BUS_PINS.iter().map(|name| places.get(name).copied()).collect();
        let bus = bus.and_then(|pins| Some((pins.try_into().ok()?, BusRow::default())));
        Self { ports, cube, bus, ..Self::default() }
    }

    /// A cycle of reset, in which all that was under way is dropped.
    pub fn reset(&mut self) {
        self.ports.iter_mut().for_each(|port| port.row = LinkRow::new(port.end.is_none()));
        self.bus.iter_mut().for_each(|(_, row)| *row = BusRow::default());
        self.inside.clear();
    }

    /// Any other cycle. `level` gives that of each pin.
    pub fn observe(&mut self, level: impl Fn(usize) -> u64) {
        for Port { pins: [valid, data, ready], width, end, row, .. } in &mut self.ports {
            let offered = (level(*valid) == 1).then(|| Packet::from_wires(level(*data) as u16, *width));
            row.observe(offered, level(*ready) == 1, |route| {
                let ends = self.cube.zip(*end).map(|(cube, (is_output, line))| match is_output {
                    true => [usize::from(route.data()) >> (*width as usize - cube.stages()), line],
                    false => [line, usize::from(route.data()) % cube.ports()],
                });
                let queue = ends.map(|ends| self.inside.entry(ends).or_default());
                if let Some((true, _)) = end {
                    return Label { number: queue.and_then(VecDeque::pop_front), kind: None, ends };
                }
                let number = self.messages;
                self.messages = number.wrapping_add(1);
                queue.into_iter().for_each(|queue| queue.push_back(number));
                Label { number: Some(number), kind: None, ends }
            });
        }
        if let Some((pins, row)) = &mut self.bus {
            let [selected, request, grant, own_strobe, seen_strobe, own_ack, seen_ack, status, ad] =
                pins.map(&level);
            row.observe(BusPins {
                is_held: selected | seen_strobe | request & grant == 1,
                address_strobe: own_strobe | seen_strobe == 1,
                ack: own_ack | seen_ack == 1,
                status: Status::ALL.get(status as usize).copied().unwrap_or_default(),
                ad,
            });
        }
    }

    /// Gives a waveform the rows.
    pub fn probe(&self, probe: &mut Probe) {
        self.bus.iter().for_each(|(_, row)| row.probe(probe));
        self.ports.iter().for_each(|port| port.row.probe(&port.name, probe));
    }
}

//! Which wire of a link or a bus a signal's name stands for.

use multiplus_bus::{DMA_MODULE, DMA_SLAVE, Force, INTERFACE_MODULE, INTERFACE_SLAVE, Line, Status};
use multiplus_machine::{BusId, Part, Side};
use multiplus_message::Packet;
use multiplus_route::{Cube, Link};

/// A wire, with what it is held at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wire {
    Bus(BusId, Force),
    Valid(Side, Link, bool),
    Ready(Side, Link, bool),
    Data(Side, Link, Packet),
}

impl Wire {
    /// That of the signal `name` in a `part`, if it can be held. Registers cannot.
    pub fn named(part: Part, cube: Cube, name: &str, value: u64) -> Option<Self> {
        let on_link = |side, link, wire| match wire {
            "valid" => Some(Self::Valid(side, link, value == 1)),
            "ready" => Some(Self::Ready(side, link, value == 1)),
            "data" => Some(Self::Data(side, link, Packet::from_wires(value as u16, cube.packet_width()))),
            _ => None,
        };
        let after = |scopes: &[&str]| scopes.iter().find_map(|scope| name.strip_prefix(scope));
        let on_bus = |cluster, side, force: Option<Force>| Some(Self::Bus(BusId { cluster, side }, force?));
        match part {
            Part::Switch(side, number) => {
                let (switch, mut words) = (cube.switch(number), name.splitn(3, '_'));
                let link = match (words.next()?, words.next()?.parse().ok()?) {
                    ("in", port @ ..2) => switch.input(port),
                    ("out", port @ ..2) => switch.output(port),
                    _ => return None,
                };
                on_link(side, link, words.next()?)
            }
            Part::Interface(BusId { cluster, side }) => {
                let tx = || on_link(side, Link { level: 0, line: cluster }, after(&["tx_"])?);
                let rx = || on_link(side, cube.exit(cluster), after(&["rx_"])?);
                let slave =
                    after(&["acceptor.", "slave_"]).and_then(|name| of_slave(INTERFACE_SLAVE, name, value));
                let master = after(&["server.master.", "master_"])
                    .and_then(|name| of_master(INTERFACE_MODULE, name, value));
                let done = of_bus(name, value).filter(|_| name == "done");
                tx().or_else(rx).or(on_bus(cluster, side, slave.or(master).or(done)))
            }
            Part::Bus(BusId { cluster, side }) => on_bus(cluster, side, of_bus(name, value)),
            Part::Arbiter(BusId { cluster, side }) => {
                on_bus(cluster, side, of_bus(name, value).filter(|_| name == "grant"))
            }
            Part::Master(id, side) => on_bus(id.cluster(), side, of_master(id.module(), name, value)),
            Part::Memory(id) => Side::BOTH.into_iter().find_map(|side| {
                let name = after(&[&format!("{}_port.", side.name()), &format!("{}_bus_", side.name())])?;
                on_bus(id.cluster(), side, of_slave(id.module(), name, value))
            }),
            Part::Dma(cluster) => match name.split_once("master.") {
                Some((scope, name)) => {
                    let channel =
                        scope.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(0);
                    on_bus(cluster, Side::Instruction, of_master(DMA_MODULE + channel, name, value))
                }
                None => on_bus(cluster, Side::Data, of_slave(DMA_SLAVE, after(&["slave."])?, value)),
            },
            Part::Processor(_) => None,
        }
    }

    /// Its link, if it is on one.
    pub fn link(self) -> Option<(Side, Link)> {
        match self {
            Self::Bus(..) => None,
            Self::Valid(side, link, _) | Self::Ready(side, link, _) | Self::Data(side, link, _) => {
                Some((side, link))
            }
        }
    }
}

fn of_bus(name: &str, value: u64) -> Option<Force> {
    let all = |line| Force::Wires(line, u16::MAX, value as u16);
    Some(match name {
        "request" => all(Line::Request),
        "grant" => all(Line::Grant),
        "selected" => all(Line::Selected),
        "master_drive" => all(Line::MasterDrive),
        "slave_drive" => all(Line::SlaveDrive),
        "done" => all(Line::Done),
        "done_ack" => all(Line::DoneAck),
        "address_strobe" => Force::Shared(Line::AddressStrobe, value == 1),
        "data_strobe" => Force::Shared(Line::DataStrobe, value == 1),
        "ack" => Force::Shared(Line::Ack, value == 1),
        "ad" => Force::Ad(value),
        "status" => Force::Status(*Status::ALL.get(value as usize)?),
        _ => return None,
    })
}

fn one_wire(line: Line, module: usize, value: u64) -> Force {
    Force::Wires(line, 1 << module, (value as u16) << module)
}

fn of_master(module: usize, name: &str, value: u64) -> Option<Force> {
    Some(match name {
        "request" => one_wire(Line::Request, module, value),
        "address_strobe" => one_wire(Line::AddressStrobe, module, value),
        "data_strobe" => one_wire(Line::DataStrobe, module, value),
        "done_ack" => one_wire(Line::DoneAck, module, value),
        "drive" => one_wire(Line::MasterDrive, module, value),
        "ad" => Force::MasterAd(module, value),
        _ => return None,
    })
}

fn of_slave(slave: usize, name: &str, value: u64) -> Option<Force> {
    Some(match name {
        "selected" => one_wire(Line::Selected, slave, value),
        "ack" => one_wire(Line::Ack, slave, value),
        "drive" => one_wire(Line::SlaveDrive, slave, value),
        "ad" => Force::SlaveAd(slave, value),
        "status" => Force::SlaveStatus(slave, *Status::ALL.get(value as usize)?),
        _ => return None,
    })
}

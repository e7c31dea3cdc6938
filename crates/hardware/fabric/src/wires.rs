//! The wires of every link, stored as planes of lanes.

use multiplus_message::Packet;
use multiplus_rtl::{Bits, Wide};

use crate::PortBits;
use crate::layout::{Layout, Place, Wiring};
use multiplus_rtl::Vector;

/// The wires of one link in one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LinkState {
    /// The sender offers `packet`.
    pub valid: bool,
    /// The data and parity wires.
    pub packet: Packet,
    /// The receiver takes what is offered.
    pub ready: bool,
}

impl LinkState {
    /// Whether the packet crosses at the end of this cycle.
    #[inline]
    pub fn crosses(self) -> bool {
        self.valid && self.ready
    }
}

/// The plane of the `valid` wires.
pub(crate) const VALID: usize = 0;
/// The plane of the `ready` wires.
pub(crate) const READY: usize = 1;
/// The plane of data bit 0. The other data bits follow, and then parity.
pub(crate) const DATA: usize = 2;

#[derive(Clone, Debug)]
pub(crate) struct Wires {
    /// By port, then plane, then row.
    rows: Vec<u64>,
    /// The first of `rows` that begins a cache line, so that a word does not straddle two.
    first: usize,
    /// Rows for each port of each plane.
    stride: usize,
    /// Data and parity planes.
    pub packet_wires: usize,
}

/// The bit of [`Packet::raw`] that one of so many data and parity `wires` carries.
#[inline(always)]
pub(crate) fn raw_bit(wire: usize, wires: usize) -> usize {
    if wire + 1 == wires { 15 } else { wire }
}

impl Wires {
    pub fn new(layout: Layout) -> Self {
        let (rows_per_stage, packet_wires) = (layout.rows_per_stage, layout.packet_wires());
        // An odd number of cache lines keeps the planes in different cache sets.
        let lines = layout.switch_rows().div_ceil(Wide::ROWS) + rows_per_stage.div_ceil(Wide::ROWS);
        let stride = (lines | 1) * Wide::ROWS;
        let rows = vec![0_u64; (DATA + packet_wires) * 2 * stride + Wide::ROWS];
        let first = rows.as_ptr().align_offset(align_of::<Wide>()) % Wide::ROWS;
        Self { rows, first, stride, packet_wires }
    }

    #[inline(always)]
    fn index(&self, plane: usize, port: usize, row: usize) -> usize {
        (port * (DATA + self.packet_wires) + plane) * self.stride + self.first + row
    }

    #[inline(always)]
    pub fn row(&self, plane: usize, port: usize, row: usize) -> u64 {
        self.rows[self.index(plane, port, row)]
    }

    #[inline(always)]
    pub fn set_row(&mut self, plane: usize, port: usize, row: usize, lanes: u64) {
        let index = self.index(plane, port, row);
        self.rows[index] = lanes;
    }

    /// Both ports of a row.
    #[inline(always)]
    pub fn ports(&self, plane: usize, row: usize) -> PortBits {
        PortBits([self.row(plane, 0, row), self.row(plane, 1, row)])
    }

    #[inline(always)]
    pub fn set_ports(&mut self, plane: usize, row: usize, PortBits([low, high]): PortBits) {
        self.set_row(plane, 0, row, low);
        self.set_row(plane, 1, row, high);
    }

    #[inline(always)]
    pub fn word<V: Vector>(&self, plane: usize, port: usize, first_row: usize) -> V {
        V::load(&self.rows[self.index(plane, port, first_row)..])
    }

    #[inline(always)]
    pub fn set_word(&mut self, plane: usize, port: usize, first_row: usize, word: impl Vector) {
        let index = self.index(plane, port, first_row);
        word.store(&mut self.rows[index..]);
    }

    /// The place of the first packet wire's `row`, and the distance to the next one's. That is known to
    /// be small, so that one check of bounds does for all the wires.
    #[inline(always)]
    fn packet_places(&self, port: usize, row: usize) -> (usize, usize) {
        (self.index(DATA, port, row), self.stride as u32 as usize)
    }

    /// The packet wires of one port of a row.
    #[inline(always)]
    pub fn packet_rows<const N: usize>(&self, port: usize, row: usize) -> [u64; N] {
        let (first, stride) = self.packet_places(port, row);
        let rows = &self.rows[first..][..=(N - 1) * stride];
        std::array::from_fn(|wire| rows[wire * stride])
    }

    #[inline(always)]
    pub fn set_packet_rows<const N: usize>(&mut self, port: usize, row: usize, lanes: impl Fn(usize) -> u64) {
        let (first, stride) = self.packet_places(port, row);
        let rows = &mut self.rows[first..][..=(N - 1) * stride];
        for wire in 0..N {
            rows[wire * stride] = lanes(wire);
        }
    }

    /// The packet wires into one port of a word.
    #[inline(always)]
    pub fn load_packets<V: Vector, const N: usize>(
        &self,
        port: usize,
        first_row: usize,
        packets: &mut Bits<V, N>,
    ) {
        let (first, stride) = self.packet_places(port, first_row);
        let rows = &self.rows[first..][..(N - 1) * stride + V::ROWS];
        for wire in 0..N {
            packets.0[wire] = V::load(&rows[wire * stride..wire * stride + V::ROWS]);
        }
    }

    /// Drives the packet wires of the links after a word.
    #[inline(always)]
    pub fn send_packets<V: Vector, const N: usize>(&mut self, wiring: &Wiring, packets: [&Bits<V, N>; 2]) {
        let Some(runs) = wiring.runs else {
            for wire in 0..N {
                self.send(DATA + wire, wiring, [packets[0].0[wire], packets[1].0[wire]]);
            }
            return;
        };
        let mut places = [self.index(DATA, runs[0].1, runs[0].0), self.index(DATA, runs[1].1, runs[1].0)];
        let (rows, stride, exchange) = (&mut self.rows[..], self.stride, wiring.exchange());
        for wire in 0..N {
            let outputs = exchange.of([packets[0].0[wire], packets[1].0[wire]]);
            for port in [0, 1] {
                outputs[port].store(&mut rows[places[port]..]);
                places[port] += stride;
            }
        }
    }

    /// Drives one wire of the links after a word.
    #[inline(always)]
    pub fn send<V: Vector>(&mut self, plane: usize, wiring: &Wiring, outputs: [V; 2]) {
        let outputs = wiring.exchange().of(outputs);
        match wiring.runs {
            Some([(row, to), (other_row, other)]) => {
                self.set_word(plane, to, row, outputs[0]);
                self.set_word(plane, other, other_row, outputs[1]);
            }
            None => self.scatter(plane, wiring, [outputs[0].rows(), outputs[1].rows()]),
        }
    }

    #[inline(never)]
    fn scatter(&mut self, plane: usize, wiring: &Wiring, outputs: [&[u64]; 2]) {
        for (targets, output) in wiring.targets.iter().zip(outputs) {
            targets.iter().zip(output).for_each(|(&(row, to), &lanes)| self.set_row(plane, to, row, lanes));
        }
    }

    #[inline(never)]
    fn gather(&self, plane: usize, targets: &[(usize, usize)]) -> [u64; Wide::ROWS] {
        let mut rows = [0; Wide::ROWS];
        rows.iter_mut().zip(targets).for_each(|(lanes, &(row, to))| *lanes = self.row(plane, to, row));
        rows
    }

    /// One wire of the links after a word, in that word's order.
    #[inline(always)]
    pub fn after<V: Vector>(&self, plane: usize, wiring: &Wiring) -> [V; 2] {
        let mut wires = [V::LOW; 2];
        for port in [0, 1] {
            wires[port] = match wiring.runs {
                Some(runs) => self.word(plane, runs[port].1, runs[port].0),
                None => V::load(&self.gather(plane, &wiring.targets[port])),
            };
        }
        wiring.exchange().of(wires)
    }

    #[inline]
    pub fn level(&self, plane: usize, place: Place) -> bool {
        self.row(plane, place.port, place.row) >> place.lane & 1 == 1
    }

    #[inline]
    pub fn set_level(&mut self, plane: usize, place: Place, high: bool) {
        let others = self.row(plane, place.port, place.row) & !(1 << place.lane);
        self.set_row(plane, place.port, place.row, others | u64::from(high) << place.lane);
    }

    #[inline]
    pub fn link(&self, place: Place) -> LinkState {
        let wire =
            |wire: usize| u16::from(self.level(DATA + wire, place)) << raw_bit(wire, self.packet_wires);
        let packet = Packet::from_raw((0..self.packet_wires).map(wire).sum());
        LinkState { valid: self.level(VALID, place), packet, ready: self.level(READY, place) }
    }

    pub fn set_link(&mut self, place: Place, state: LinkState) {
        self.set_level(VALID, place, state.valid);
        self.set_level(READY, place, state.ready);
        for wire in 0..self.packet_wires {
            self.set_level(
                DATA + wire,
                place,
                state.packet.raw() >> raw_bit(wire, self.packet_wires) & 1 == 1,
            );
        }
    }
}

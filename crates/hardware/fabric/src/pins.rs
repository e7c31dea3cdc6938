//! The wires around a word of switches, for monitors that are written over lanes too.

use multiplus_route::{Link, SwitchId};
use multiplus_rtl::{Bits, Lanes, Wide};

use crate::Fabric;
use crate::layout::{OverLanes, Place, WithWires};
use crate::wires::{DATA, READY, VALID, Wires, raw_bit};
use multiplus_rtl::Vector;

/// One link of each switch in a word. Of its `N` packet wires, the last is parity.
#[derive(Clone, Copy, Debug)]
pub struct LinkWires<L, const N: usize> {
    /// The sender offers `data`.
    pub valid: L,
    /// The packet.
    pub data: Bits<L, N>,
    /// The receiver takes it.
    pub ready: L,
}

/// The four links of each switch in a word.
#[derive(Clone, Copy, Debug)]
pub struct Pins<L, const N: usize> {
    /// At their receiving ends.
    pub inputs: [LinkWires<L, N>; 2],
    /// At their sending ends.
    pub outputs: [LinkWires<L, N>; 2],
}

impl<L: Lanes, const N: usize> Pins<L, N> {
    /// Every wire low.
    pub const LOW: Self = {
        let link = LinkWires { valid: L::LOW, data: Bits::ZERO, ready: L::LOW };
        Self { inputs: [link; 2], outputs: [link; 2] }
    };
}

fn set_lane<V: Vector>(wire: &mut V, lane: usize, high: bool) {
    let mut own = Wide::LOW;
    own.0[lane / 64] = 1 << (lane % 64);
    *wire = V::load(&own.0).mux(V::splat(high), *wire);
}

impl Fabric {
    /// Builds something with the types that [`read_pins`](Self::read_pins) must be given.
    pub fn over_lanes<B: OverLanes>(&self, builder: B) -> B::Built {
        self.vectors().choose(WithWires(self.layout, builder))
    }

    /// How many words its switches are in.
    pub fn words(&self) -> usize {
        self.layout.words()
    }

    /// At least the words in which a packet crosses a pin, or a pin differs from the last cycle's.
    #[inline]
    pub fn awake_words(&self) -> &[u32] {
        self.schedule.awake()
    }

    /// The switch in a lane of a word. A spare lane has one that the fabric lacks.
    pub fn switch_in(&self, word: usize, lane: usize) -> SwitchId {
        self.layout.switch(self.layout.rows_of(word).start + lane / 64, lane % 64)
    }

    /// Reads the links of a word. `valid` and `ready` are low where a switch has been replaced.
    #[inline(always)]
    pub fn read_pins<V: Vector, const N: usize>(&self, word: usize, pins: &mut Pins<V, N>) {
        self.read(&self.wires, word, pins);
        if !self.disturbed.is_empty() {
            self.read_drivers(word, pins);
        }
    }

    /// The same for any reservations: `valid` is the request, `data` its route, and `ready` the
    /// acknowledgement. Sources make no request but their route packet.
    #[inline(always)]
    pub fn read_requests<V: Vector, const N: usize>(&self, word: usize, pins: &mut Pins<V, N>) {
        if let Some(wires) = self.words.reservations() {
            self.read(wires, word, pins);
        }
    }

    #[inline(always)]
    fn read<V: Vector, const N: usize>(
        &self,
        wires: &Wires,
        word: usize,
        Pins { inputs, outputs }: &mut Pins<V, N>,
    ) {
        let (wiring, first_row) = (self.words.wiring(word), word * V::ROWS);
        let present = V::load(&wiring.present.0);
        let (valid, ready): ([V; 2], [V; 2]) = (wires.after(VALID, wiring), wires.after(READY, wiring));
        for port in [0, 1] {
            inputs[port].valid = present & wires.word(VALID, port, first_row);
            inputs[port].ready = present & wires.word(READY, port, first_row);
            wires.load_packets(port, first_row, &mut inputs[port].data);
            (outputs[port].valid, outputs[port].ready) = (present & valid[port], present & ready[port]);
        }
        for wire in 0..N {
            [outputs[0].data.0[wire], outputs[1].data.0[wire]] = wires.after(DATA + wire, wiring);
        }
    }

    /// A disturbed wire holds what its reader sees, which is not what its driver gives.
    #[cold]
    fn read_drivers<V: Vector, const N: usize>(&self, word: usize, pins: &mut Pins<V, N>) {
        let own = |(switch, port): (SwitchId, usize)| {
            let ((its, lane), number) = (self.layout.lane_of(switch), self.cube().switch_number(switch));
            (its == word && switch.stage < self.cube().stages() && self.sockets.get(number).is_none())
                .then_some((lane, port))
        };
        for disturbed in &self.disturbed {
            if let Some((lane, port)) = own(disturbed.link.receiver()) {
                set_lane(&mut pins.inputs[port].ready, lane, disturbed.driven.ready);
            }
            if let Some((lane, port)) = disturbed.link.sender().and_then(own) {
                let (LinkWires { valid, data, .. }, packet) =
                    (&mut pins.outputs[port], disturbed.driven.packet.raw());
                set_lane(valid, lane, disturbed.driven.valid);
                (0..N)
                    .for_each(|wire| set_lane(&mut data.0[wire], lane, packet >> raw_bit(wire, N) & 1 == 1));
            }
        }
    }

    /// Every link, 64 to a row: its `valid` as the receiver sees it, and its `ready` as the sender does.
    #[inline]
    pub fn handshakes(&self) -> impl Iterator<Item = [u64; 2]> {
        let rows = 0..2 * (self.layout.switch_rows() + self.layout.rows_per_stage);
        rows.map(|row| [VALID, READY].map(|plane| self.wires.row(plane, row % 2, row / 2)))
    }

    /// A link's row among those, and its bit.
    pub fn handshake_of(&self, link: Link) -> (usize, usize) {
        let Place { row, port, lane } = self.layout.place(link);
        (2 * row + port, lane)
    }
}

//! Clocking words of switches that store whole messages or reserve paths.

use multiplus_rtl::{Bits, OneLane, Probe, Schedule, Wide};
use multiplus_switch::{GatedSwitch, Inputs, Switching};

use crate::PortBits;
use crate::joined::Joined;
use crate::layout::{Layout, OverLanes, Wiring};
use crate::wires::{READY, VALID, Wires};
use crate::words::{Words, drive, read};
use multiplus_rtl::Vector;

#[derive(Debug)]
struct Word<V: Vector, const N: usize> {
    switches: GatedSwitch<V, N>,
    wiring: Wiring,
    /// The lanes of stage 0.
    first_stage: Wide,
}

#[derive(Debug)]
struct GatedWords<V: Vector, const N: usize> {
    words: Vec<Word<V, N>>,
    /// A second set of links: `valid` is the request, `data` its route, and `ready` the acknowledgement.
    reservations: Option<Wires>,
    /// The register of each sink, which acknowledges a request in the next cycle.
    sink_acks: Vec<PortBits>,
    reset: GatedReset,
}

/// The switches of a fabric at reset.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GatedReset {
    pub layout: Layout,
    pub depth: usize,
    pub switching: Switching,
    pub longest: usize,
}

impl OverLanes for GatedReset {
    type Built = Box<dyn Words>;

    fn build<V: Vector, const N: usize>(self) -> Box<dyn Words> {
        let Self { layout, depth, switching, longest } = self;
        let is_first = |row: usize| if row < layout.rows_per_stage { u64::MAX } else { 0 };
        let word = |word: usize| Word::<V, N> {
            switches: GatedSwitch::new(switching, longest, depth, layout.cube.packet_width() as usize),
            wiring: layout.wiring(word),
            first_stage: Wide(std::array::from_fn(|row| is_first(word * V::ROWS + row))),
        };
        Box::new(GatedWords {
            words: (0..layout.words()).map(word).collect(),
            reservations: switching.reserves().then(|| Wires::new(layout)),
            sink_acks: vec![PortBits::default(); layout.rows_per_stage],
            reset: self,
        })
    }
}

impl<V: Vector, const N: usize> Words for GatedWords<V, N> {
    fn clock(&mut self, schedule: &mut Schedule, wires: &mut Wires) {
        let Self { words, reservations, sink_acks, reset: GatedReset { layout, .. } } = self;
        if let Some(reservations) = reservations {
            for (row, acks) in (layout.switch_rows()..).zip(sink_acks.iter_mut()) {
                acks.0 = [0, 1].map(|port| reservations.row(VALID, port, row) & !acks.0[port]);
            }
        }
        V::enabled(
            #[inline(always)]
            || {
                schedule.evaluate(
                    #[inline(always)]
                    |index| {
                        let [mut inputs, mut requests] = [Inputs::LOW; 2];
                        words[index].read(index, wires, reservations.as_ref(), &mut inputs, &mut requests);
                        words[index].switches.clock(&inputs, &requests).any()
                    },
                );
                for &index in schedule.changed() {
                    words[index as usize].publish(index as usize, wires, reservations.as_mut());
                }
            },
        );
        let Some(reservations) = reservations else { return };
        for (row, &acks) in (layout.switch_rows()..).zip(sink_acks.iter()) {
            schedule
                .wake_if(layout.word_of(row - layout.rows_per_stage), reservations.ports(READY, row) != acks);
            reservations.set_ports(READY, row, acks);
        }
    }

    fn wiring(&self, word: usize) -> &Wiring {
        &self.words[word].wiring
    }

    fn wiring_mut(&mut self, word: usize) -> &mut Wiring {
        &mut self.words[word].wiring
    }

    fn is_full(&self, word: usize, lane: usize, output: usize) -> bool {
        self.words[word].switches.full(output).lane(lane)
    }

    fn owns(&self, word: usize, lane: usize, input: usize, output: usize) -> bool {
        self.words[word].switches.owns(input, output).lane(lane)
    }

    fn probe(&self, word: usize, lane: usize, wires: &Wires, probe: &mut Probe) {
        let [_, requests] = self.inputs(word, wires);
        self.words[word].switches.probe_lanes(&requests, &mut OneLane(lane, probe));
    }

    fn probe_ports(&self, word: usize, wires: &Wires, probe: &mut Joined) {
        self.words[word].switches.probe_ports(&self.inputs(word, wires)[0], probe);
    }

    fn probe_registers(&self, word: usize, wires: &Wires, probe: &mut Joined) {
        self.words[word].switches.probe_lanes(&self.inputs(word, wires)[1], probe);
    }

    fn switching(&self) -> (Switching, usize) {
        (self.reset.switching, self.reset.longest)
    }

    fn reservations(&self) -> Option<&Wires> {
        self.reservations.as_ref()
    }

    fn is_acknowledged(&self, word: usize, lane: usize, input: usize) -> bool {
        self.words[word].switches.acknowledged()[input].lane(lane)
    }
}

impl<V: Vector, const N: usize> GatedWords<V, N> {
    /// The packets and the reservations that a word sees.
    fn inputs(&self, word: usize, wires: &Wires) -> [Inputs<V, N>; 2] {
        let [mut inputs, mut requests] = [Inputs::LOW; 2];
        V::enabled(
            #[inline(always)]
            || self.words[word].read(word, wires, self.reservations.as_ref(), &mut inputs, &mut requests),
        );
        [inputs, requests]
    }
}

impl<V: Vector, const N: usize> Word<V, N> {
    #[inline(always)]
    fn read(
        &self,
        index: usize,
        wires: &Wires,
        reservations: Option<&Wires>,
        inputs: &mut Inputs<V, N>,
        requests: &mut Inputs<V, N>,
    ) {
        read(&self.wiring, index * V::ROWS, wires, inputs);
        let Some(reservations) = reservations else { return };
        read(&self.wiring, index * V::ROWS, reservations, requests);
        // A source knows nothing of reservations: the route packet that it offers is its request.
        let acknowledged = self.switches.acknowledged();
        for port in [0, 1] {
            let asks = V::load(&self.first_stage.0) & inputs.valid[port] & !acknowledged[port];
            requests.valid[port] = requests.valid[port] | asks;
            requests.data[port] = Bits::mux(asks, &inputs.data[port], &requests.data[port]);
        }
    }

    #[inline(always)]
    fn publish(&self, index: usize, wires: &mut Wires, reservations: Option<&mut Wires>) {
        let (Self { switches, wiring, .. }, first_row) = (self, index * V::ROWS);
        let (valid, data) = ([switches.valid(0), switches.valid(1)], [&switches.data(0), &switches.data(1)]);
        drive(wiring, first_row, wires, valid, data, switches.ready());
        if let Some(reservations) = reservations {
            let request = [switches.request(0), switches.request(1)];
            let route = [switches.route(0), switches.route(1)];
            drive(wiring, first_row, reservations, request, route, switches.ack());
        }
    }
}

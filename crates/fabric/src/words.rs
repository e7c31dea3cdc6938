//! Clocking words of switches.

use multiplus_rtl::{Bits, Probe, Schedule, Wide};
use multiplus_switch::{Inputs, Switch};

use crate::layout::{Layout, Wiring};
use crate::vector::{Build, Vector};
use crate::wires::{DATA, READY, VALID, Wires};

#[derive(Clone, Debug)]
struct Word<V: Vector, const N: usize> {
    switches: Switch<V, N>,
    wiring: Wiring,
}

/// All the switches of a fabric, whatever their packet width and instruction set.
pub(crate) trait Words: std::fmt::Debug + Send {
    /// Clocks the awake words, and drives the wires of those that changed.
    fn clock(&mut self, schedule: &mut Schedule, wires: &mut Wires);
    fn full(&self, word: usize, output: usize) -> Wide;
    fn owns(&self, word: usize, input: usize, output: usize) -> Wide;
    fn probe(&self, word: usize, lane: usize, probe: &mut Probe);
}

/// The switches of a fabric at reset.
pub(crate) struct Reset {
    pub layout: Layout,
    pub depth: usize,
}

impl Reset {
    fn with_wires<V: Vector, const N: usize>(self) -> Box<dyn Words> {
        let word = |word: usize| Word::<V, N> {
            switches: Switch::new(self.depth, self.layout.cube.packet_width() as usize),
            wiring: self.layout.wiring(word),
        };
        Box::new((0..self.layout.words()).map(word).collect::<Vec<_>>())
    }
}

impl Build for Reset {
    type Built = Box<dyn Words>;

    fn build<V: Vector>(self) -> Box<dyn Words> {
        match self.layout.packet_wires() {
            9 => self.with_wires::<V, 9>(),
            11 => self.with_wires::<V, 11>(),
            _ => self.with_wires::<V, 16>(),
        }
    }
}

impl<V: Vector, const N: usize> Words for Vec<Word<V, N>> {
    fn clock(&mut self, schedule: &mut Schedule, wires: &mut Wires) {
        V::enabled(
            #[inline(always)]
            || {
                schedule.evaluate(
                    #[inline(always)]
                    |index| self[index].clock(index * Wide::ROWS, wires),
                );
                for &index in schedule.changed() {
                    self[index as usize].publish(index as usize * Wide::ROWS, wires);
                }
            },
        );
    }

    fn full(&self, word: usize, output: usize) -> Wide {
        self[word].switches.full(output).store()
    }

    fn owns(&self, word: usize, input: usize, output: usize) -> Wide {
        self[word].switches.owns(input, output).store()
    }

    fn probe(&self, word: usize, lane: usize, probe: &mut Probe) {
        self[word].switches.probe(lane, probe);
    }
}

impl<V: Vector, const N: usize> Word<V, N> {
    #[inline(always)]
    fn clock(&mut self, first_row: usize, wires: &Wires) -> bool {
        let ready = wires.ready_after(&self.wiring);
        let mut inputs = Inputs { valid: [V::LOW; 2], data: [Bits::ZERO; 2], ready };
        for port in 0..2 {
            // A word's spare rows may hold the last level, which belongs to the sinks.
            inputs.valid[port] = wires.word::<V>(VALID, port, first_row) & V::load(self.wiring.present);
            for wire in 0..N {
                inputs.data[port].0[wire] = wires.word(DATA + wire, port, first_row);
            }
        }
        self.switches.clock(&inputs).any()
    }

    #[inline(always)]
    fn publish(&self, first_row: usize, wires: &mut Wires) {
        let Self { switches, wiring } = self;
        wires.send(VALID, wiring, [switches.valid(0), switches.valid(1)]);
        let data = [switches.data(0), switches.data(1)];
        for wire in 0..N {
            wires.send(DATA + wire, wiring, [data[0].0[wire], data[1].0[wire]]);
        }
        let ready = switches.ready();
        for port in [0, 1] {
            let sinks = wires.word(READY, port, first_row);
            wires.set_word(READY, port, first_row, V::load(wiring.present).mux(ready[port], sinks));
        }
    }
}

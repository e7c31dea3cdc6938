//! Clocking words of switches, with the widest vectors that the processor has.

use multiplus_rtl::{Bits, Lanes, Probe, Schedule, Wide};
use multiplus_switch::{Inputs, Switch};
use multiversion::multiversion;

use crate::layout::{Layout, Wiring};
use crate::wires::{DATA, READY, VALID, Wires};

/// Which instructions clock the switches. Results are the same with either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Vectors {
    /// The widest that this processor has, chosen at run time.
    #[default]
    Widest,
    /// Only those that every processor of the target has.
    Portable,
}

#[derive(Clone, Debug)]
struct Word<const N: usize> {
    switches: Switch<Wide, N>,
    wiring: Wiring,
}

/// All the switches of a fabric, whatever their packet width.
pub(crate) trait Words: std::fmt::Debug + Send {
    /// Clocks the awake words, and drives the wires of those that changed.
    fn clock(&mut self, schedule: &mut Schedule, wires: &mut Wires, vectors: Vectors);
    fn full(&self, word: usize, output: usize) -> Wide;
    fn owns(&self, word: usize, input: usize, output: usize) -> Wide;
    fn probe(&self, word: usize, lane: usize, probe: &mut Probe);
}

/// The switches at reset, and the data and parity wires that each of their links has.
pub(crate) fn build(layout: Layout, depth: usize) -> (Box<dyn Words>, usize) {
    fn with_wires<const N: usize>(layout: Layout, depth: usize) -> (Box<dyn Words>, usize) {
        let word = |word: usize| Word::<N> {
            switches: Switch::new(depth, layout.cube.packet_width() as usize),
            wiring: layout.wiring(word),
        };
        (Box::new((0..layout.words()).map(word).collect::<Vec<_>>()), N)
    }
    // Three widths serve all eight, with spare wires held low, to keep the binary small.
    match layout.cube.packet_width() {
        8 => with_wires::<9>(layout, depth),
        9 | 10 => with_wires::<11>(layout, depth),
        _ => with_wires::<16>(layout, depth),
    }
}

impl<const N: usize> Words for Vec<Word<N>> {
    fn clock(&mut self, schedule: &mut Schedule, wires: &mut Wires, vectors: Vectors) {
        match vectors {
            Vectors::Widest => clock_widest(self, schedule, wires),
            Vectors::Portable => clock_words(self, schedule, wires),
        }
    }

    fn full(&self, word: usize, output: usize) -> Wide {
        self[word].switches.full(output)
    }

    fn owns(&self, word: usize, input: usize, output: usize) -> Wide {
        self[word].switches.owns(input, output)
    }

    fn probe(&self, word: usize, lane: usize, probe: &mut Probe) {
        self[word].switches.probe(lane, probe);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw+avx512dq", "x86_64+avx2"))]
fn clock_widest<const N: usize>(words: &mut [Word<N>], schedule: &mut Schedule, wires: &mut Wires) {
    clock_words(words, schedule, wires);
}

#[inline(always)]
fn clock_words<const N: usize>(words: &mut [Word<N>], schedule: &mut Schedule, wires: &mut Wires) {
    schedule.evaluate(
        #[inline(always)]
        |index| {
            let word = &mut words[index];
            word.switches.clock(&inputs(wires, index * Wide::ROWS, &word.wiring)).any()
        },
    );
    for &index in schedule.changed() {
        publish(&words[index as usize], index as usize * Wide::ROWS, wires);
    }
}

#[inline(always)]
fn inputs<const N: usize>(wires: &Wires, first_row: usize, wiring: &Wiring) -> Inputs<Wide, N> {
    let mut inputs =
        Inputs { valid: [Wide::LOW; 2], data: [Bits::ZERO; 2], ready: wires.ready_after(first_row, wiring) };
    for port in 0..2 {
        // A word's spare rows may hold the last level, which belongs to the sinks.
        inputs.valid[port] = wires.word(VALID, port, first_row) & wiring.present;
        for wire in 0..N {
            inputs.data[port].0[wire] = wires.word(DATA + wire, port, first_row);
        }
    }
    inputs
}

#[inline(always)]
fn publish<const N: usize>(word: &Word<N>, first_row: usize, wires: &mut Wires) {
    let Word { switches, wiring } = word;
    wires.send(VALID, first_row, wiring, [switches.valid(0), switches.valid(1)]);
    let data = [switches.data(0), switches.data(1)];
    for wire in 0..N {
        wires.send(DATA + wire, first_row, wiring, [data[0].0[wire], data[1].0[wire]]);
    }
    for (port, ready) in switches.ready().into_iter().enumerate() {
        let sinks = wires.word(READY, port, first_row);
        wires.set_word(READY, port, first_row, wiring.present.mux(ready, sinks));
    }
}

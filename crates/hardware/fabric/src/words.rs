//! Clocking words of switches.

use multiplus_message::LONGEST_MESSAGE;
use multiplus_rtl::{Bits, Probe, Schedule};
use multiplus_switch::{Inputs, Standing, Switch, Switching};

use crate::joined::Joined;
use crate::layout::{Layout, OverLanes, Wiring};
use crate::wires::{READY, VALID, Wires};
use multiplus_rtl::Vector;

#[derive(Clone, Debug)]
struct Word<V: Vector, const N: usize> {
    switches: Switch<V, N>,
    wiring: Wiring,
}

#[derive(Debug)]
struct WormholeWords<V: Vector, const N: usize> {
    words: Vec<Word<V, N>>,
    /// Room for the inputs of the word that is being clocked, which would otherwise be cleared each time.
    inputs: Inputs<V, N>,
}

/// All the switches of a fabric, whatever their packet width and instruction set.
pub(crate) trait Words: std::fmt::Debug + Send {
    /// Clocks the awake words, and drives the wires of those that changed.
    fn clock(&mut self, schedule: &mut Schedule, wires: &mut Wires);
    fn wiring(&self, word: usize) -> &Wiring;
    fn wiring_mut(&mut self, word: usize) -> &mut Wiring;
    fn is_full(&self, word: usize, lane: usize, output: usize) -> bool;
    fn owns(&self, word: usize, lane: usize, input: usize, output: usize) -> bool;
    fn probe(&self, word: usize, lane: usize, wires: &Wires, probe: &mut Probe);
    fn probe_ports(&self, word: usize, wires: &Wires, probe: &mut Joined);
    fn probe_registers(&self, word: usize, wires: &Wires, probe: &mut Joined);

    /// The strategy, and the longest message that it is built for.
    fn switching(&self) -> (Switching, usize) {
        (Switching::Wormhole, LONGEST_MESSAGE)
    }

    /// How an input stands with an output, if the switches are another design than the paper's.
    fn standing(&self, _word: usize, _lane: usize, _input: usize, _output: usize) -> Option<Standing<bool>> {
        None
    }

    /// The wires of reservations beyond level 0, if it makes any.
    fn reservations(&self) -> Option<&Wires> {
        None
    }

    /// Whether a switch's `input` has had the acknowledgement for its message.
    fn is_acknowledged(&self, _word: usize, _lane: usize, _input: usize) -> bool {
        false
    }
}

/// The switches of a fabric at reset.
pub(crate) struct Reset {
    pub layout: Layout,
    pub depth: usize,
}

impl OverLanes for Reset {
    type Built = Box<dyn Words>;

    fn build<V: Vector, const N: usize>(self) -> Box<dyn Words> {
        let word = |word: usize| Word::<V, N> {
            switches: Switch::new(self.depth, self.layout.cube.packet_width() as usize),
            wiring: self.layout.wiring(word),
        };
        Box::new(WormholeWords { words: (0..self.layout.words()).map(word).collect(), inputs: Inputs::LOW })
    }
}

impl<V: Vector, const N: usize> Words for WormholeWords<V, N> {
    fn clock(&mut self, schedule: &mut Schedule, wires: &mut Wires) {
        V::enabled(
            #[inline(always)]
            || {
                schedule.evaluate(
                    #[inline(always)]
                    |index| self.words[index].clock(index * V::ROWS, wires, &mut self.inputs),
                );
                for &index in schedule.changed() {
                    self.words[index as usize].publish(index as usize * V::ROWS, wires);
                }
            },
        );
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

    fn probe(&self, word: usize, lane: usize, _: &Wires, probe: &mut Probe) {
        self.words[word].switches.probe(lane, probe);
    }

    fn probe_ports(&self, word: usize, wires: &Wires, probe: &mut Joined) {
        let mut inputs = Inputs::LOW;
        read(&self.words[word].wiring, word * V::ROWS, wires, &mut inputs);
        self.words[word].switches.probe_ports(&inputs, probe);
    }

    fn probe_registers(&self, word: usize, _: &Wires, probe: &mut Joined) {
        V::enabled(
            #[inline(always)]
            || self.words[word].switches.probe_lanes(probe),
        );
    }
}

impl<V: Vector, const N: usize> Word<V, N> {
    #[inline(always)]
    fn clock(&mut self, first_row: usize, wires: &Wires, inputs: &mut Inputs<V, N>) -> bool {
        read(&self.wiring, first_row, wires, inputs);
        self.switches.clock(inputs).any()
    }

    #[inline(always)]
    fn publish(&self, first_row: usize, wires: &mut Wires) {
        let Self { switches, wiring } = self;
        let (valid, data) = ([switches.valid(0), switches.valid(1)], [switches.data(0), switches.data(1)]);
        drive(wiring, first_row, wires, valid, data, switches.ready());
    }
}

/// Fills a word's `inputs` in place, because a copy of them costs as much as the switches do.
#[inline(always)]
pub(crate) fn read<V: Vector, const N: usize>(
    wiring: &Wiring,
    first_row: usize,
    wires: &Wires,
    inputs: &mut Inputs<V, N>,
) {
    for port in [0, 1] {
        // A word's spare rows may hold the last level, which belongs to the sinks.
        inputs.valid[port] = wires.word::<V>(VALID, port, first_row) & V::load(&wiring.present.0);
        wires.load_packets(port, first_row, &mut inputs.data[port]);
    }
    inputs.ready = wires.after(READY, wiring);
}

/// Drives `valid` and `data` of the links after a word, and `ready` of those before it.
#[inline(always)]
pub(crate) fn drive<V: Vector, const N: usize>(
    wiring: &Wiring,
    first_row: usize,
    wires: &mut Wires,
    valid: [V; 2],
    data: [&Bits<V, N>; 2],
    ready: [V; 2],
) {
    wires.send(VALID, wiring, valid);
    wires.send_packets(wiring, data);
    for port in [0, 1] {
        let sinks = wires.word(READY, port, first_row);
        wires.set_word(READY, port, first_row, V::load(&wiring.present.0).mux(ready[port], sinks));
    }
}

//! Words of another design of switch.

use std::fmt;
use std::marker::PhantomData;

use multiplus_rtl::{OneLane, Probe, Schedule, Vector, Vectors};
use multiplus_switch::{Inputs, LaneSwitch, Standing, probe_links};

use crate::joined::Joined;
use crate::layout::{Layout, OverLanes, Wiring, WithWires};
use crate::wires::Wires;
use crate::words::{Words, drive, read};

/// A design of switch, for each kind of word and each count of data and parity wires.
pub trait SwitchDesign {
    /// A word of them.
    type Switch<V: Vector, const N: usize>: LaneSwitch<V, N> + Send + 'static;
}

/// A [`SwitchDesign`] for every switch of a network, as a value. Those of one name are equal.
#[derive(Clone, Copy)]
pub struct Variant {
    name: &'static str,
    pub(crate) reset: fn(Layout, usize, Vectors, &mut Wires) -> Box<dyn Words>,
}

impl Variant {
    /// The design `D`, which reports call `name`.
    pub fn of<D: SwitchDesign>(name: &'static str) -> Self {
        Self {
            name,
            reset: |layout, depth, vectors, wires| {
                vectors.choose(WithWires(
                    layout,
                    VariantReset::<D> { layout, depth, wires, design: PhantomData },
                ))
            },
        }
    }

    /// Its name in scenarios and reports.
    pub fn name(self) -> &'static str {
        self.name
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Variant {}

impl fmt::Debug for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

struct VariantReset<'a, D> {
    layout: Layout,
    depth: usize,
    wires: &'a mut Wires,
    design: PhantomData<D>,
}

impl<D: SwitchDesign> OverLanes for VariantReset<'_, D> {
    type Built = Box<dyn Words>;

    fn build<V: Vector, const N: usize>(self) -> Box<dyn Words> {
        let width = self.layout.cube.packet_width() as usize;
        let word = |word| (D::Switch::<V, N>::new(self.depth, width), self.layout.wiring(word));
        let words =
            VariantWords { words: (0..self.layout.words()).map(word).collect(), inputs: Inputs::LOW, width };
        // Unlike the paper's switch, it may be ready at reset.
        (0..self.layout.words()).for_each(|word| words.publish(word, self.wires));
        Box::new(words)
    }
}

#[derive(Debug)]
struct VariantWords<S, V, const N: usize> {
    words: Vec<(S, Wiring)>,
    /// Room for the inputs of the word that is being clocked.
    inputs: Inputs<V, N>,
    width: usize,
}

impl<S: LaneSwitch<V, N>, V: Vector, const N: usize> VariantWords<S, V, N> {
    #[inline(always)]
    fn publish(&self, word: usize, wires: &mut Wires) {
        let (switches, wiring) = &self.words[word];
        let Inputs { valid, data, ready } = switches.outputs();
        drive(wiring, word * V::ROWS, wires, *valid, [&data[0], &data[1]], *ready);
    }
}

impl<S: LaneSwitch<V, N> + Send, V: Vector, const N: usize> Words for VariantWords<S, V, N> {
    fn clock(&mut self, schedule: &mut Schedule, wires: &mut Wires) {
        V::enabled(
            #[inline(always)]
            || {
                schedule.evaluate(
                    #[inline(always)]
                    |word| {
                        let (switches, wiring) = &mut self.words[word];
                        read(wiring, word * V::ROWS, wires, &mut self.inputs);
                        switches.clock(&self.inputs).any()
                    },
                );
                for &word in schedule.changed() {
                    self.publish(word as usize, wires);
                }
            },
        );
    }

    fn wiring(&self, word: usize) -> &Wiring {
        &self.words[word].1
    }

    fn wiring_mut(&mut self, word: usize) -> &mut Wiring {
        &mut self.words[word].1
    }

    fn is_full(&self, _: usize, _: usize, _: usize) -> bool {
        false
    }

    fn owns(&self, word: usize, lane: usize, input: usize, output: usize) -> bool {
        self.standing(word, lane, input, output).is_some_and(|standing| standing.owns)
    }

    fn standing(&self, word: usize, lane: usize, input: usize, output: usize) -> Option<Standing<bool>> {
        let Standing { asks, owns, awaits } = V::enabled(
            #[inline(always)]
            || self.words[word].0.standing(input, output),
        );
        Some(Standing { asks: asks.lane(lane), owns: owns.lane(lane), awaits: awaits.lane(lane) })
    }

    fn probe(&self, word: usize, lane: usize, _: &Wires, probe: &mut Probe) {
        self.words[word].0.probe_registers(&mut OneLane(lane, probe));
    }

    fn probe_ports(&self, word: usize, wires: &Wires, probe: &mut Joined) {
        let ((switches, wiring), mut inputs) = (&self.words[word], Inputs::LOW);
        read(wiring, word * V::ROWS, wires, &mut inputs);
        probe_links(["valid", "data", "ready"], [&inputs, switches.outputs()], self.width, probe);
    }

    fn probe_registers(&self, word: usize, _: &Wires, probe: &mut Joined) {
        V::enabled(
            #[inline(always)]
            || self.words[word].0.probe_registers(probe),
        );
    }
}

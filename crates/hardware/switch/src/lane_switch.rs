//! The socket for a whole word of switches.

use std::fmt::Debug;

use multiplus_rtl::{LaneProbe, Packed};

use crate::Inputs;

/// The wires out of a switch, which are those into its neighbours: `valid` and `data` of its outputs, and `ready`
/// of its inputs.
pub type Outputs<L, const N: usize> = Inputs<L, N>;

/// How one input of a switch stands with one output. `explain` and the search for a deadlock ask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing<L> {
    /// It has a packet for the output, with nothing in its way but the output itself.
    pub asks: L,
    /// The output is its own until a message has passed.
    pub owns: L,
    /// It can take no packet until one leaves by this output, or by the other if that is awaited too.
    pub awaits: L,
}

/// Another design of switch, written over lanes, so that a network of them is nearly as fast as the paper's.
///
/// It drives from its registers alone, and holds at most 2 × `depth` packets. Mark its methods `#[inline(always)]`, for
/// the reason that [`Bits::from_fn`](multiplus_rtl::Bits::from_fn) gives.
pub trait LaneSwitch<L: Packed, const N: usize>: Debug {
    /// One at reset, for packets of `width` data bits.
    fn new(depth: usize, width: usize) -> Self;

    /// What it drives in this cycle. `data` is zero where `valid` is low.
    fn outputs(&self) -> &Outputs<L, N>;

    /// A clock edge. Returns the lanes in which anything changed.
    fn clock(&mut self, inputs: &Inputs<L, N>) -> L;

    /// How an input stands with an output in this cycle.
    fn standing(&self, input: usize, output: usize) -> Standing<L>;

    /// Gives a waveform its registers. Usage and coverage read the `fifo_count` and `fifo_full` of `input_N` or
    /// `output_N` in a brief probe.
    fn probe_registers(&self, probe: &mut impl LaneProbe<L>);
}

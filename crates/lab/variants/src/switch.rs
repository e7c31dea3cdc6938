//! A switch with a buffer on each input, and the paper's control on each output.

use multiplus_route::shift_route;
use multiplus_rtl::{Bits, LaneProbe, Packed};
use multiplus_switch::{Control, Inputs, LaneSwitch, Outputs, Standing};

use crate::Buffer;

/// A packet stays in its buffer `B` until it has crossed the output's link.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InputBuffered<B, L, const N: usize> {
    buffers: [B; 2],
    controls: [Control<L>; 2],
    /// By input: the output that a shared read port served last.
    last_read: [L; 2],
    outputs: Outputs<L, N>,
    width: usize,
}

impl<B: Buffer<L, N>, L: Packed, const N: usize> InputBuffered<B, L, N> {
    #[inline(always)]
    fn owns(&self, input: usize) -> [L; 2] {
        [self.controls[0].owned_by(input), self.controls[1].owned_by(input)]
    }

    #[inline(always)]
    fn asks(&self, output: usize) -> [L; 2] {
        [self.buffers[0].has(output, self.owns(0)), self.buffers[1].has(output, self.owns(1))]
    }

    /// Which outputs offer a packet in the next cycle. Those that are `held` go on offering theirs.
    #[inline(always)]
    fn read(&mut self, held: [L; 2]) -> [L; 2] {
        let mut valid = held;
        for input in 0..2 {
            let (buffer, owns, last) = (&self.buffers[input], self.owns(input), self.last_read[input]);
            let mut reads =
                [owns[0] & buffer.has(0, owns) & !held[0], owns[1] & buffer.has(1, owns) & !held[1]];
            if B::SHARES_ITS_PORT {
                // It stays with one message for as long as that moves, so that an output is soon free again.
                reads = [reads[0] & !(reads[1] & last), reads[1] & (!reads[0] | last)];
                self.last_read[input] = reads[1] | last & !reads[0];
            }
            valid = [valid[0] | reads[0], valid[1] | reads[1]];
        }
        valid
    }
}

impl<B: Buffer<L, N>, L: Packed, const N: usize> LaneSwitch<L, N> for InputBuffered<B, L, N> {
    fn new(depth: usize, width: usize) -> Self {
        Self {
            buffers: [0, 1].map(|input| B::new(depth, input)),
            controls: [Control::RESET; 2],
            last_read: [L::LOW; 2],
            outputs: Outputs { ready: [L::HIGH; 2], ..Outputs::LOW },
            width,
        }
    }

    #[inline(always)]
    fn outputs(&self) -> &Outputs<L, N> {
        &self.outputs
    }

    #[inline(always)]
    fn clock(&mut self, inputs: &Inputs<L, N>) -> L {
        let (offered, asks) = (self.outputs.valid, [self.asks(0), self.asks(1)]);
        let leaves = [offered[0] & inputs.ready[0], offered[1] & inputs.ready[1]];
        let mut changed = leaves[0] | leaves[1];
        for input in 0..2 {
            let owns = self.owns(input);
            let takes = [leaves[0] & owns[0], leaves[1] & owns[1]];
            changed = changed | self.buffers[input].clock(inputs.valid[input], &inputs.data[input], takes);
            self.outputs.ready[input] = self.buffers[input].ready();
        }
        for (output, control) in self.controls.iter_mut().enumerate() {
            changed = changed | control.grants(asks[output]);
            control.clock(asks[output], leaves[output], &self.outputs.data[output].slice(0));
        }

        self.outputs.valid = self.read([offered[0] & !leaves[0], offered[1] & !leaves[1]]);
        for (output, control) in self.controls.iter().enumerate() {
            let (valid, owner) = (self.outputs.valid[output], control.owner());
            let packet = Bits::mux(owner, self.buffers[1].head(output), self.buffers[0].head(output));
            // The clamp tells the compiler that nine wires have only one width.
            let shifted = shift_route(&packet, owner, self.width.clamp(8, N - 1));
            self.outputs.data[output] =
                Bits::mux(valid, &Bits::mux(control.at_route(), &shifted, &packet), &Bits::ZERO);
            changed = changed | valid ^ offered[output];
        }
        changed
    }

    #[inline(always)]
    fn standing(&self, input: usize, output: usize) -> Standing<L> {
        let (buffer, owns) = (&self.buffers[input], self.owns(input));
        Standing { asks: buffer.has(output, owns), owns: owns[output], awaits: buffer.awaits(output, owns) }
    }

    #[inline(always)]
    fn probe_registers(&self, probe: &mut impl LaneProbe<L>) {
        for (input, buffer) in self.buffers.iter().enumerate() {
            probe.scope(
                format_args!("input_{input}"),
                #[inline(always)]
                |probe| {
                    buffer.probe(self.width, probe);
                    if B::SHARES_ITS_PORT {
                        probe.details(|probe| probe.bit("last_read", self.last_read[input]));
                    }
                },
            );
        }
        for (output, control) in self.controls.iter().enumerate() {
            probe.scope(format_args!("output_{output}"), |probe| control.probe(probe));
        }
    }
}

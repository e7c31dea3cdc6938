//! The paper's switch, in each lane.

use multiplus_route::shift_route;
use multiplus_rtl::{Bits, Lanes, LongFifo, Packed};

use crate::control::Control;

/// The wires into a switch. Of a packet's `N` wires, the last is parity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inputs<L, const N: usize> {
    /// `in_0_valid` and `in_1_valid`.
    pub valid: [L; 2],
    /// `in_0_data` and `in_1_data`.
    pub data: [Bits<L, N>; 2],
    /// `out_0_ready` and `out_1_ready`.
    pub ready: [L; 2],
}

impl<L: Lanes, const N: usize> Inputs<L, N> {
    /// Every wire low.
    pub const LOW: Self = Self { valid: [L::LOW; 2], data: [Bits::ZERO; 2], ready: [L::LOW; 2] };
}

/// The registers and FIFOs of one switch in each lane.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Switch<L: Packed, const N: usize> {
    pub(crate) controls: [Control<L>; 2],
    pub(crate) fifos: [LongFifo<L, N>; 2],
    pub(crate) width: usize,
}

impl<L: Packed, const N: usize> Switch<L, N> {
    /// A switch at reset, with FIFOs of `depth` packets of `width` data bits.
    ///
    /// # Panics
    /// If `depth` is zero, or `width` is not from 8 to `N - 1`.
    pub fn new(depth: usize, width: usize) -> Self {
        assert!((8..N).contains(&width), "{N} wires cannot carry {width} bits and parity");
        Self { controls: [Control::RESET; 2], fifos: [depth; 2].map(LongFifo::new), width }
    }

    /// `out_N_valid`: the output's FIFO is not empty.
    #[inline(always)]
    pub fn valid(&self, output: usize) -> L {
        self.fifos[output].valid()
    }

    /// `out_N_data`: the output's oldest packet, or zero.
    #[inline(always)]
    pub fn data(&self, output: usize) -> &Bits<L, N> {
        self.fifos[output].head()
    }

    /// Whether the output's FIFO is full.
    #[inline(always)]
    pub fn full(&self, output: usize) -> L {
        self.fifos[output].full()
    }

    /// Whether `input` owns `output`.
    #[inline(always)]
    pub fn owns(&self, input: usize, output: usize) -> L {
        self.controls[output].owned_by(input)
    }

    /// `in_0_ready` and `in_1_ready`: the input owns an output whose FIFO is not full.
    #[inline(always)]
    pub fn ready(&self) -> [L; 2] {
        let room = [!self.full(0), !self.full(1)];
        [
            self.owns(0, 0) & room[0] | self.owns(0, 1) & room[1],
            self.owns(1, 0) & room[0] | self.owns(1, 1) & room[1],
        ]
    }

    /// A clock edge. Returns the lanes in which a register or FIFO was written.
    #[inline(always)]
    pub fn clock(&mut self, inputs: &Inputs<L, N>) -> L {
        let asking = [
            inputs.valid[0] & !(self.owns(0, 0) | self.owns(0, 1)),
            inputs.valid[1] & !(self.owns(1, 0) | self.owns(1, 1)),
        ];
        // The clamp tells the compiler that nine wires have only one width.
        let (mut written, width) = (L::LOW, self.width.clamp(8, N - 1));
        for output in 0..2 {
            let (control, fifo) = (&mut self.controls[output], &mut self.fifos[output]);
            let elsewhere = L::splat(output == 0);
            let asks = [
                asking[0] & (inputs.data[0].0[0] ^ elsewhere),
                asking[1] & (inputs.data[1].0[0] ^ elsewhere),
            ];
            let owner = control.owner();
            let push = control.owned() & owner.mux(inputs.valid[1], inputs.valid[0]) & !fifo.full();
            let pop = fifo.valid() & inputs.ready[output];
            let packet = Bits::mux(owner, &inputs.data[1], &inputs.data[0]);
            let at_route = control.at_route();

            written = written | control.grants(asks) | push | pop;
            control.clock(asks, push, &packet.slice(0));
            let stored = Bits::mux(at_route, &shift_route(&packet, owner, width), &packet);
            fifo.clock(push, stored, pop);
        }
        written
    }
}

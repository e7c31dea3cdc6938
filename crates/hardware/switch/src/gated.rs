//! The switch of every strategy but wormhole: the same controls and FIFOs, with a gate at each
//! end of a FIFO.

use multiplus_route::shift_route;
use multiplus_rtl::{Bits, Fifo, LaneProbe, Lanes, Packed};

use crate::probe::{probe_fifo, probe_links};
use crate::reservation::Reservation;
use crate::{Inputs, Switch, Switching};

/// What an output has besides its control and its FIFO.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Gates<L: Lanes, const N: usize> {
    /// One more wire of the FIFO, which marks the last packet of each message.
    ends: Fifo<L, 1>,
    /// All of the oldest message is in the FIFO, or has been.
    whole: L,
    /// The FIFO has room for the longest message.
    room: L,
    reservation: Reservation<L, N>,
}

/// A switch that stores whole messages or reserves paths, in each lane.
///
/// Reservations have links of their own, shaped as those of packets: `valid` is the request,
/// `data` its route packet, and `ready` the acknowledgement.
///
/// ```
/// use multiplus_message::Header;
/// use multiplus_rtl::Bits;
/// use multiplus_switch::{GatedSwitch, Inputs, Switching};
///
/// let mut switch = GatedSwitch::<bool, 9>::new(Switching::StoreAndForward, 4, 4, 8);
/// let [route, rest @ ..] = Header::default().packets(); // a message of 4 packets, to output 0
/// for packet in [route, route].into_iter().chain(rest) {
///     assert!(!switch.valid(0), "it is not all there yet");
///     let data = [Bits::splat(packet.wires(8).into()), Bits::ZERO];
///     switch.clock(&Inputs { valid: [true, false], data, ready: [true; 2] }, &Inputs::LOW);
/// }
/// assert!(switch.valid(0));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GatedSwitch<L: Packed, const N: usize> {
    core: Switch<L, N>,
    gates: [Gates<L, N>; 2],
    switching: Switching,
    /// The most packets that a FIFO can hold and still have room for the longest message.
    spare: usize,
}

impl<L: Packed, const N: usize> GatedSwitch<L, N> {
    /// A switch at reset, for messages of up to `longest` packets. The rest is as in [`Switch::new`].
    ///
    /// # Panics
    /// As that does, or if `depth` is less than [`Switching::depth_needed`].
    pub fn new(switching: Switching, longest: usize, depth: usize, width: usize) -> Self {
        let needed = switching.depth_needed(longest);
        assert!(depth >= needed, "{switching} needs FIFOs of {needed} packets, not {depth}");
        let gates = |_| Gates {
            ends: Fifo::new(depth),
            whole: L::LOW,
            room: L::HIGH,
            reservation: Reservation::RESET,
        };
        Self { core: Switch::new(depth, width), gates: [0, 1].map(gates), switching, spare: depth - needed }
    }

    /// `out_N_valid`: the FIFO is not empty; and if messages are stored, its oldest is whole.
    #[inline(always)]
    pub fn valid(&self, output: usize) -> L {
        if self.switching.stores() { self.gates[output].whole } else { self.core.valid(output) }
    }

    /// `out_N_data`: the packet on offer, or zero.
    #[inline(always)]
    pub fn data(&self, output: usize) -> Bits<L, N> {
        Bits::mux(self.valid(output), self.core.data(output), &Bits::ZERO)
    }

    /// Whether the output's FIFO lacks room for the next packet, or for the message that it begins.
    #[inline(always)]
    pub fn full(&self, output: usize) -> L {
        let lacks_room = self.core.controls[output].at_route() & !self.gates[output].room;
        self.core.full(output) | lacks_room & L::splat(self.switching.waits_for_room())
    }

    /// Whether `input` owns `output`.
    #[inline(always)]
    pub fn owns(&self, input: usize, output: usize) -> L {
        self.core.owns(input, output)
    }

    /// For each input, whether it owns one of the outputs for which `these` is high.
    #[inline(always)]
    fn of_owners(&self, these: [L; 2]) -> [L; 2] {
        [
            self.owns(0, 0) & these[0] | self.owns(0, 1) & these[1],
            self.owns(1, 0) & these[0] | self.owns(1, 1) & these[1],
        ]
    }

    /// Whether an output takes its owner's packet.
    #[inline(always)]
    fn takes(&self, output: usize) -> L {
        !self.full(output) & (self.gates[output].reservation.held | L::splat(!self.switching.reserves()))
    }

    /// `in_0_ready` and `in_1_ready`.
    #[inline(always)]
    pub fn ready(&self) -> [L; 2] {
        self.of_owners([self.takes(0), self.takes(1)])
    }

    /// `out_N_request`.
    #[inline(always)]
    pub fn request(&self, output: usize) -> L {
        self.gates[output].reservation.request
    }

    /// `out_N_route`: the route packet of that request, or zero.
    #[inline(always)]
    pub fn route(&self, output: usize) -> &Bits<L, N> {
        &self.gates[output].reservation.route
    }

    /// `in_0_ack` and `in_1_ack`, which are high for one cycle.
    #[inline(always)]
    pub fn ack(&self) -> [L; 2] {
        self.of_owners([self.gates[0].reservation.ack, self.gates[1].reservation.ack])
    }

    /// For each input, whether its message has had its acknowledgement.
    #[inline(always)]
    pub fn acknowledged(&self) -> [L; 2] {
        self.of_owners([self.gates[0].reservation.held, self.gates[1].reservation.held])
    }

    /// A clock edge. Returns the lanes in which a register or FIFO was written.
    #[inline(always)]
    pub fn clock(&mut self, inputs: &Inputs<L, N>, requests: &Inputs<L, N>) -> L {
        let (reserves, width) = (self.switching.reserves(), self.core.width);
        let askers = if reserves { requests } else { inputs };
        let owning = self.of_owners([L::HIGH; 2]);
        let asking = [askers.valid[0] & !owning[0], askers.valid[1] & !owning[1]];
        let mut written = L::LOW;
        for output in 0..2 {
            let (takes, pop) = (self.takes(output), self.valid(output) & inputs.ready[output]);
            let (control, fifo) = (&mut self.core.controls[output], &mut self.core.fifos[output]);
            let Gates { ends, whole, room, reservation } = &mut self.gates[output];
            let elsewhere = L::splat(output == 0);
            let asks = [
                asking[0] & (askers.data[0].0[0] ^ elsewhere) & reservation.is_free(),
                asking[1] & (askers.data[1].0[0] ^ elsewhere) & reservation.is_free(),
            ];
            let (owner, grant) = (control.owner(), control.grants(asks));
            let push = control.owned() & owner.mux(inputs.valid[1], inputs.valid[0]) & takes;
            let packet = Bits::mux(owner, &inputs.data[1], &inputs.data[0]);
            let stored = Bits::mux(control.at_route(), &shift_route(&packet, owner, width), &packet);
            let (is_last, release) = (control.at_last(), pop & ends.head().0[0]);

            written = written | grant | push | pop;
            control.clock(asks, push, &packet.slice(0));
            fifo.clock(push, stored, pop);
            ends.clock(push, &Bits([is_last]), pop);
            *whole = L::LOW;
            for (_, end) in ends.slots() {
                *whole = *whole | end.0[0];
            }
            *room = !fifo.holds_over(self.spare);
            if reserves {
                let (winner, ack) = (control.owner(), requests.ready[output]);
                let route =
                    shift_route(&Bits::mux(winner, &requests.data[1], &requests.data[0]), winner, width);
                written = written | reservation.request & ack | reservation.ack;
                *reservation = reservation.next(grant, &route, ack, release);
            }
        }
        written
    }

    /// Gives a waveform the ports of every lane that carry packets.
    pub fn probe_ports(&self, inputs: &Inputs<L, N>, probe: &mut impl LaneProbe<L>) {
        let (valid, data) = ([self.valid(0), self.valid(1)], [self.data(0), self.data(1)]);
        let outputs = Inputs { valid, data, ready: self.ready() };
        probe_links(["valid", "data", "ready"], [inputs, &outputs], self.core.width, probe);
    }

    /// Gives a waveform the rest of every lane: the ports of reservations, registers and FIFOs.
    pub fn probe_lanes(&self, requests: &Inputs<L, N>, probe: &mut impl LaneProbe<L>) {
        let Self { core, gates, switching, spare: _ } = self;
        if switching.reserves() {
            let (valid, data) = ([self.request(0), self.request(1)], [*self.route(0), *self.route(1)]);
            let outputs = Inputs { valid, data, ready: self.ack() };
            probe.details(|probe| {
                probe_links(["request", "route", "ack"], [requests, &outputs], core.width, probe)
            });
        }
        for (output, Gates { ends, whole, room, reservation }) in gates.iter().enumerate() {
            probe.scope(format_args!("output_{output}"), |probe| {
                core.controls[output].probe(probe);
                probe_fifo(&core.fifos[output], core.width, probe);
                probe.details(|probe| {
                    probe.bit("last", ends.head().0[0]);
                    probe.bit("whole", *whole);
                    if switching.waits_for_room() {
                        probe.bit("room", *room);
                    }
                });
                if switching.reserves() {
                    reservation.probe(probe);
                }
            });
        }
    }
}

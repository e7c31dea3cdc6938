//! The requests and acknowledgements of switches that reserve paths.

use multiplus_fabric::{LinkWires, Pins};
use multiplus_rtl::{Bits, Lanes};

use super::breaches::{Breaches, Pin};
use super::framer::{differs, routed};
use crate::Rule;

/// How far a link's reservation had come in the last cycle.
#[derive(Clone, Copy, Debug)]
struct Stage<L, const N: usize> {
    is_requested: L,
    route: Bits<L, N>,
    is_held: L,
}

impl<L: Lanes, const N: usize> Stage<L, N> {
    #[inline(always)]
    fn clock(&mut self, request: &LinkWires<L, N>, has_ended: L) {
        self.is_requested = request.valid & !request.ready & !self.is_held;
        self.route = request.data;
        self.is_held = (self.is_held | request.ready) & !has_ended;
    }
}

#[derive(Debug)]
pub(super) struct RequestRules<L, const N: usize> {
    width: usize,
    first_stage: L,
    last_stage: L,
    inputs: [Stage<L, N>; 2],
    outputs: [Stage<L, N>; 2],
    /// By output, then input: the input has been granted it; and it waited while its rival last was.
    granted: [[L; 2]; 2],
    passed_over: [[L; 2]; 2],
}

impl<L: Lanes, const N: usize> RequestRules<L, N> {
    pub fn new(width: usize, first_stage: L, last_stage: L) -> Self {
        let (free, none) =
            ([Stage { is_requested: L::LOW, route: Bits::ZERO, is_held: L::LOW }; 2], [[L::LOW; 2]; 2]);
        Self { width, first_stage, last_stage, inputs: free, outputs: free, granted: none, passed_over: none }
    }

    /// The output that is reserved for an input's message.
    #[inline(always)]
    pub fn target(&self, input: usize) -> L {
        self.granted[1][input]
    }

    /// Checks a cycle, in which a message's last packet `has_entered` by some inputs and `has_left` by some outputs.
    #[inline(always)]
    pub fn observe(
        &mut self,
        pins: &Pins<L, N>,
        requests: &Pins<L, N>,
        [has_entered, has_left]: [[L; 2]; 2],
        breaches: &mut Breaches<'_>,
    ) {
        // Every wire answers those of the last cycle, so all are checked before any is noted.
        for port in 0..2 {
            let (input, output) = (&self.inputs[port], &self.outputs[port]);
            let has_come_back = self.granted[0][port] & self.outputs[0].is_held
                | self.granted[1][port] & self.outputs[1].is_held;
            let ends = [
                (
                    Pin::Input(port),
                    L::HIGH,
                    &pins.inputs[port],
                    input,
                    requests.inputs[port].ready,
                    has_come_back & !input.is_held,
                ),
                (
                    Pin::Sink(port),
                    self.last_stage,
                    &pins.outputs[port],
                    output,
                    requests.outputs[port].ready,
                    output.is_requested,
                ),
            ];
            for (pin, lanes, link, stage, ack, may_ack) in ends {
                breaches.note(
                    lanes & link.valid & link.ready & !stage.is_held,
                    Rule::PathReserved,
                    pin,
                    |at| format!("a packet crosses {} before its path is reserved", at.link),
                );
                breaches.note(lanes & ack & !may_ack, Rule::RequestAck, pin, |at| {
                    format!(
                        "{} is acknowledged, but no request of its own has come back from the destination",
                        at.link
                    )
                });
            }
        }
        for port in 0..2 {
            self.grant(port, &requests.outputs[port], breaches);
        }
        for port in 0..2 {
            // A source's request is its route packet, which `link-hold` covers and a fault can hide.
            let (link, request) = (&pins.inputs[port], &requests.inputs[port]);
            let (valid, data) = (
                self.first_stage.mux(link.valid, request.valid),
                Bits::mux(self.first_stage, &link.data, &request.data),
            );
            self.inputs[port].clock(&LinkWires { valid, data, ready: request.ready }, has_entered[port]);
            self.outputs[port].clock(&requests.outputs[port], has_left[port]);
            for granted in &mut self.granted {
                granted[port] = granted[port] & !has_entered[port];
            }
        }
    }

    /// Checks the request on an output, and notes whose it is if it is new.
    #[inline(always)]
    fn grant(&mut self, port: usize, request: &LinkWires<L, N>, breaches: &mut Breaches<'_>) {
        let (pin, stage) = (Pin::Output(port), &self.outputs[port]);
        let is_kept = request.valid & !differs(&request.data, &stage.route);
        breaches.note(stage.is_requested & !is_kept, Rule::RequestAck, pin, |at| {
            format!("{} dropped or changed its request before the acknowledgement", at.link)
        });
        let is_new = request.valid & !stage.is_requested;
        breaches.note(is_new & stage.is_held, Rule::PathReserved, pin, |at| {
            format!("{} is reserved again before its message has left", at.link)
        });
        let (mut asked, mut wins) = ([L::LOW; 2], [L::LOW; 2]);
        for input in 0..2 {
            let Stage { is_requested, ref route, .. } = self.inputs[input];
            asked[input] = is_requested
                & !(self.granted[0][input] | self.granted[1][input])
                & (route.0[0] ^ L::splat(port == 0));
            wins[input] = is_new & asked[input] & !differs(&routed(route, input, self.width), &request.data);
        }
        breaches.note(is_new & !(wins[0] | wins[1]), Rule::RequestAck, pin, |at| {
            format!("{} makes the request {}, which no input asked for", at.link, at.packet(&request.data))
        });
        for input in 0..2 {
            let (waits, passed_over) =
                (wins[input] & asked[1 - input], &mut self.passed_over[port][1 - input]);
            breaches.note(waits & *passed_over, Rule::SwitchFairness, pin, |at| {
                format!("{} is granted {} twice while its rival waits", at.switch.input(input), at.link)
            });
            *passed_over = is_new.mux(waits, *passed_over);
            self.granted[port][input] = self.granted[port][input] | wins[input];
        }
    }
}

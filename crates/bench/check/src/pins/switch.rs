//! Any switch, wherever it keeps its buffers and however many cycles it takes.

use std::collections::VecDeque;

use multiplus_message::Packet;
use multiplus_rtl::Cycle;
use multiplus_switch::{SwitchInputs, SwitchOutputs};

use super::handshake::{Framer, Hold, Wired, unheld};
use super::judge::{Judge, Patience, Watch};
use crate::{Checked, Rule, Violation};

/// A packet as it must leave.
#[derive(Clone, Copy, Debug)]
struct Owed {
    packet: Packet,
    index: usize,
    is_last: bool,
}

/// A message that has been offered, and has not wholly left.
#[derive(Clone, Copy, Debug)]
struct Message {
    output: usize,
    offered: Cycle,
    overtaken: u32,
}

#[derive(Debug, Default)]
struct Input {
    hold: Hold,
    framer: Framer,
    /// Oldest first. The last may be one whose route packet is only on offer.
    messages: VecDeque<Message>,
    /// The packet on offer in this cycle, and its output.
    coming: Option<(usize, Owed)>,
    is_asking: bool,
    /// What it has taken, by output.
    taken: [VecDeque<Owed>; 2],
}

impl Input {
    /// Its next packet for an output. A switch without registers passes on what it is only offered.
    fn next_for(&self, output: usize) -> Option<Owed> {
        self.taken[output]
            .front()
            .copied()
            .or(self.coming.filter(|&(to, _)| to == output).map(|(_, owed)| owed))
    }
}

#[derive(Debug, Default)]
struct Output {
    hold: Hold,
    /// The input whose message has begun to leave.
    owner: Option<usize>,
    /// The input whose offer it showed in the last cycle, with no packet stored.
    echoed: Option<usize>,
}

/// Holds a switch to the link's rule, to what it does with packets, and to progress and fairness.
#[derive(Debug)]
pub struct SwitchWatch {
    judge: Judge,
    width: u32,
    inputs: [Input; 2],
    outputs: [Output; 2],
    patience: Patience,
}

impl SwitchWatch {
    /// A monitor of a switch at reset, whose packets have `width` data bits.
    pub fn new(judge: Judge, width: u32) -> Self {
        let (inputs, outputs, patience) = Default::default();
        Self { judge, width, inputs, outputs, patience }
    }

    /// Notes what an input is offered. It shares no code with the switch's own shift.
    fn offer(&mut self, now: Cycle, port: usize, offered: Option<Packet>) {
        let Input { framer, messages, coming, is_asking, .. } = &mut self.inputs[port];
        let route = offered.filter(|_| framer.index() == 0);
        // A fault can withdraw or change a route packet that has not been taken.
        let earlier = if std::mem::replace(is_asking, route.is_some()) { messages.pop_back() } else { None };
        if let Some(output) = route.map(|route| usize::from(route.data() & 1)) {
            let new = Message { output, offered: now, overtaken: 0 };
            messages.push_back(earlier.filter(|earlier| earlier.output == output).unwrap_or(new));
        }
        let shifted = route.map(|route| {
            let (wires, input) = (route.wires(self.width), port as u16);
            let parity = (wires >> self.width ^ wires ^ input) & 1;
            Packet::from_wires(
                parity << self.width | input << (self.width - 1) | route.data() >> 1,
                self.width,
            )
        });
        let owed = |packet| Owed { packet, index: framer.index(), is_last: framer.is_last() };
        *coming = messages.back().map(|message| message.output).zip(shifted.or(offered).map(owed));
    }

    /// The input that the packet on an output has come from.
    fn source_of(&mut self, port: usize, packet: Packet) -> Checked<usize> {
        let (inputs, width, owner) = (&self.inputs, self.width, self.outputs[port].owner);
        let offers = |input: usize, output: usize| {
            inputs[input].next_for(output).is_some_and(|owed| owed.packet == packet)
        };
        let mut due = (0..2).filter(|&input| owner.is_none_or(|owner| owner == input));
        if let Some(input) = due.clone().find(|&input| offers(input, port)) {
            return Ok(input);
        }
        let (judge, shown) = (&mut self.judge, packet.wires(width));
        // A route packet has its input in its top bit.
        let claimed = usize::from(packet.data() >> (width - 1) & 1);
        let is_later =
            inputs[claimed].taken[port].iter().any(|owed| owed.index == 0 && owed.packet == packet);
        let expected = |input: usize| Some((input, inputs[input].next_for(port)?));
        let next = expected(owner.unwrap_or(claimed)).or(due.find_map(expected));
        let on_pin = |violation: Box<Violation>| match next {
            Some((_, owed)) => violation.on_pin(
                format_args!("out_{port}_data"),
                Wired(owed.packet.wires(width)),
                Wired(shown),
            ),
            None => violation.on_pin(format_args!("out_{port}_valid"), 0, 1),
        };
        let blame = |rule, what: &str| {
            Err(on_pin(judge.blame(rule, format_args!("output {port} offers {shown:#05x}, {what}"))))
        };
        match (owner, next) {
            (Some(owner), _) if offers(1 - owner, port) => blame(
                Rule::NoInterleave,
                &format!("from input {}, within a message from input {owner}", 1 - owner),
            ),
            (None, _) if offers(claimed, 1 - port) && self.outputs[1 - port].owner != Some(claimed) => {
                blame(Rule::SwitchRoute, &format!("but that message's route bit names output {}", 1 - port))
            }
            (None, _) if is_later => {
                blame(Rule::PairOrder, &format!("ahead of an earlier message from input {claimed}"))
            }
            (_, None) => blame(Rule::PacketConserved, "which no input has given it"),
            (_, Some((input, Owed { packet, index, .. }))) => {
                let (rule, due) =
                    (if index == 0 { Rule::RouteShift } else { Rule::PacketConserved }, packet.wires(width));
                let detail = format_args!(
                    "output {port} offers {shown:#05x} as packet {index} of the message from input {input}; expected {due:#05x}"
                );
                judge.require(false, rule, detail).map(|()| input).map_err(on_pin)
            }
        }
    }

    /// Whether no message is on offer or on its way through.
    pub fn is_clear(&self) -> bool {
        self.inputs.iter().all(|input| input.messages.is_empty())
    }

    /// The packets that the switch has taken, and has yet to give.
    pub fn held(&self) -> usize {
        self.inputs.iter().flat_map(|input| &input.taken).map(VecDeque::len).sum()
    }

    /// A pin that must rise for a packet to move.
    fn awaited_pin(&self) -> String {
        let holds = |&output: &usize| self.inputs.iter().any(|input| !input.taken[output].is_empty());
        match (0..2).find(holds) {
            Some(output) => format!("out_{output}_valid"),
            None => format!("in_{}_ready", usize::from(self.inputs[0].coming.is_none())),
        }
    }

    /// A packet leaves.
    fn leave(&mut self, port: usize, input: usize) -> Checked {
        let Some(owed) = self.inputs[input].taken[port].pop_front() else {
            let detail = format_args!("output {port} gives a packet that input {input} has not taken");
            let violation = self.judge.blame(Rule::PacketConserved, detail);
            return Err(violation.on_pin(format_args!("in_{input}_ready"), 1, 0));
        };
        self.outputs[port].owner = (!owed.is_last).then_some(input);
        let messages = &mut self.inputs[input].messages;
        let Some(place) = messages.iter().position(|message| message.output == port) else { return Ok(()) };
        let offered = messages[place].offered;
        if owed.is_last {
            messages.remove(place);
        }
        match self.inputs[1 - input].messages.front_mut() {
            Some(rival) if owed.index == 0 && rival.output == port && rival.offered < offered => {
                rival.overtaken += 1;
                let Message { offered, overtaken, .. } = *rival;
                self.judge.require(
                    overtaken - 1 != self.judge.terms().overtakes,
                    Rule::SwitchFairness,
                    format_args!("the message that input {} has offered since cycle {offered} is overtaken {overtaken} times", 1 - input),
                ).map_err(|violation| {
                    let from = |input| format!("a message from input {input}");
                    violation.on_pin(format_args!("out_{port}_data"), from(1 - input), from(input))
                })
            }
            _ => Ok(()),
        }
    }
}

impl Watch<SwitchInputs, SwitchOutputs> for SwitchWatch {
    const WAIVABLE: &'static [Rule] =
        &[Rule::LinkHold, Rule::RouteShift, Rule::SwitchFairness, Rule::SwitchProgress];

    fn misuse(&mut self, inputs: &SwitchInputs, outputs: &SwitchOutputs) -> Option<(Rule, String)> {
        (0..2).find_map(|port| {
            let offered = inputs.in_valid[port].then_some(inputs.in_data[port]);
            let held = self.inputs[port].hold.broken(offered, outputs.in_ready[port])?.wires(self.width);
            Some((Rule::LinkHold, format!("it drops or changes {held:#05x} before input {port} takes it")))
        })
    }

    fn observe(&mut self, now: Cycle, inputs: &SwitchInputs, outputs: &SwitchOutputs) -> Checked {
        (0..2).for_each(|port| self.offer(now, port, inputs.in_valid[port].then_some(inputs.in_data[port])));
        let mut sources = [None; 2];
        for (port, source) in sources.iter_mut().enumerate() {
            let offered = outputs.out_valid[port].then_some(outputs.out_data[port]);
            let Output { hold, echoed, .. } = &mut self.outputs[port];
            // An echo may end with the offer that it is of.
            let is_excused = echoed.is_some_and(|input| !inputs.in_valid[input]);
            if let Some(held) = hold.broken(offered, inputs.out_ready[port]).filter(|_| !is_excused) {
                let held = held.wires(self.width);
                let detail = format_args!("output {port} drops or changes {held:#05x} before it is taken");
                let offered = offered.map(|packet| packet.wires(self.width));
                let checked = self.judge.require(false, Rule::LinkHold, detail);
                checked.map_err(|violation| unheld(violation, format_args!("out_{port}"), held, offered))?;
            }
            *source = offered.map(|packet| self.source_of(port, packet)).transpose()?;
            self.outputs[port].echoed = source.filter(|&input| self.inputs[input].taken[port].is_empty());
        }

        let (mut has_moved, mut is_held_up) = (false, false);
        for (port, input) in self.inputs.iter_mut().enumerate() {
            is_held_up |= input.framer.index() > 0 && !inputs.in_valid[port];
            if let Some((output, owed)) = input.coming.filter(|_| outputs.in_ready[port]) {
                input.taken[output].push_back(owed);
                input.framer.pass(inputs.in_data[port]);
                (input.is_asking, has_moved) = (false, true);
            }
        }
        for (port, source) in sources.into_iter().enumerate() {
            match (source, inputs.out_ready[port]) {
                (Some(input), true) => {
                    self.leave(port, input)?;
                    has_moved = true;
                }
                (source, _) => is_held_up |= source.is_some(),
            }
        }

        let has_work = !self.is_clear();
        let lasts = self.patience.lasts(now, has_work && !has_moved && !is_held_up, self.judge.terms());
        let cycles = self.judge.terms().patience;
        let detail = format_args!(
            "no packet has crossed a pin for {cycles} cycles, though it has one to move and nothing holds it up"
        );
        let checked = self.judge.require(lasts, Rule::SwitchProgress, detail);
        checked.map_err(|violation| violation.on_pin(self.awaited_pin(), 1, 0))
    }

    fn deadline(&self) -> Cycle {
        self.patience.deadline(self.judge.terms())
    }

    fn judge(&self) -> &Judge {
        &self.judge
    }
}

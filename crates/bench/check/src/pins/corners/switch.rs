//! The corners of a switch.

use multiplus_message::{LENGTHS, SizeCode};
use multiplus_switch::{SwitchInputs, SwitchOutputs};

use super::tally::{Corners, Group, LONG, Survey, streak};
use crate::pins::handshake::Framer;

const LENGTH: usize = 0;
const COPIES: usize = 1;
const PARITY: usize = 2;
const GAP: usize = 3;
const STALL: usize = 4;
const CONTENTION: usize = 5;

const FIELDS: [&str; 6] = ["the route", "size 1", "size 2", "the tag", "the body", "the last packet"];
/// The cycles for which an input is refused behind a stalled output, once the buffers between are full.
const FULL: u32 = 64;
/// The messages in a row of sustained contention: enough to show that one input starves.
const SUSTAINED: u32 = 16;

#[derive(Clone, Copy, Debug, Default)]
struct Input {
    framer: Framer,
    /// The output of the message that is on offer or coming in.
    output: Option<usize>,
    size_copy: u8,
    has_just_ended: bool,
    gap: u32,
    refused: u32,
}

/// Finds the corners of a switch.
#[derive(Debug, Default)]
pub struct SwitchCorners {
    inputs: [Input; 2],
    stalled: [u32; 2],
    /// For each output, the messages in a row that ended while the other input wanted it too.
    contended: [u32; 2],
}

impl Survey<SwitchInputs, SwitchOutputs> for SwitchCorners {
    fn corners() -> Corners {
        let (inputs, outputs) = (["on input 0", "on input 1"], ["at output 0", "at output 1"]);
        let paths = ["from 0 to 0", "from 0 to 1", "from 1 to 0", "from 1 to 1"];
        let copies = (0..64).map(|point| format!("{:04b} for bit {}", point % 16, point / 16));
        let gaps = FIELDS[1..].iter().map(|field| format!("before {field}"));
        let groups = vec![
            Group::crossed("lengths", LENGTHS.map(|packets| format!("{packets} packets")), &paths),
            Group::new("size copies", copies),
            Group::crossed("bad parity", FIELDS.map(|field| format!("in {field}")), &inputs),
            Group::crossed(
                "gaps",
                ["none between messages".into()].into_iter().chain(gaps).chain([format!("{LONG} cycles")]),
                &inputs,
            ),
            Group::crossed(
                "stalls",
                ["one cycle".into(), format!("{LONG} cycles"), "full buffers".into()],
                &outputs,
            ),
            Group::crossed("contention", ["a tie", "sustained", "input 0 beside input 1"], &outputs),
        ];
        Corners::new(groups, "messages")
    }

    fn sample(&mut self, pins: &SwitchInputs, outputs: &SwitchOutputs, corners: &mut Corners) {
        for output in 0..2 {
            let cycles =
                streak(&mut self.stalled[output], outputs.out_valid[output] && !pins.out_ready[output]);
            corners.reach_if(cycles == 1, STALL, output);
            corners.reach_if(cycles == LONG, STALL, 2 + output);
        }
        let were_idle = self.inputs.iter().all(|input| input.output.is_none());
        for (port, input) in self.inputs.iter_mut().enumerate() {
            if pins.in_valid[port] && input.framer.index() == 0 {
                input.output = Some(usize::from(pins.in_data[port].data() & 1));
            }
        }
        let wanted = self.inputs.map(|input| input.output);
        if let [Some(first), Some(second)] = wanted {
            corners.reach_if(first == second && were_idle, CONTENTION, first);
            corners.reach_if(first != second, CONTENTION, 4 + first);
        }
        for (port, input) in self.inputs.iter_mut().enumerate() {
            let (is_valid, packet, index) = (pins.in_valid[port], pins.in_data[port], input.framer.index());
            corners.reach_if(std::mem::take(&mut input.has_just_ended) && is_valid, GAP, port);
            let Some(output) = input.output else { continue };
            let field = if index > 3 && input.framer.is_last() { 5 } else { index.min(4) };
            let gap = streak(&mut input.gap, !is_valid);
            corners.reach_if(gap == 1 && index > 0, GAP, 2 * field + port);
            corners.reach_if(gap == LONG, GAP, 2 * FIELDS.len() + port);
            let is_refused = is_valid && !outputs.in_ready[port];
            let is_full = streak(&mut input.refused, is_refused && self.stalled[output] > 0) == FULL;
            corners.reach_if(is_full, STALL, 4 + output);
            if !is_valid || is_refused {
                continue;
            }

            corners.reach_if(!packet.is_intact(), PARITY, 2 * field + port);
            if index == 1 {
                input.size_copy = packet.byte();
            } else if index == 2 {
                let code = SizeCode::vote(input.size_copy, packet.byte()).code();
                corners.reach(LENGTH, 4 * usize::from(code) + 2 * port + output);
                let copies = u16::from_be_bytes([input.size_copy, packet.byte()]);
                for bit in 0..4 {
                    let pattern =
                        (0..4).fold(0, |pattern, copy| pattern | (copies >> (4 * copy + bit) & 1) << copy);
                    corners.reach(COPIES, 16 * bit + usize::from(pattern));
                }
            } else if input.framer.is_last() {
                let messages = streak(&mut self.contended[output], wanted[0] == wanted[1]);
                corners.reach_if(messages == SUSTAINED, CONTENTION, 2 + output);
                corners.complete();
                (input.output, input.has_just_ended) = (None, true);
            }
            input.framer.pass(packet);
        }
    }
}

//! The switch against the five rules of the manual, written out with queues and integers.

use std::collections::VecDeque;

use multiplus_message::SizeCode;
use multiplus_rigs::{check, one_in, steps};
use multiplus_rtl::Bits;
use multiplus_switch::Inputs;
use proptest::array::uniform2;

use crate::One;

#[derive(Default)]
struct Output {
    owner: Option<usize>,
    prefer: usize,
    /// What has crossed of the owner's message.
    message: Vec<u8>,
    fifo: VecDeque<u64>,
}

impl Output {
    fn take(&mut self, input: usize, packet: u64) {
        let parity = (packet >> 8 ^ packet ^ input as u64) & 1;
        let shifted = parity << 8 | (input as u64) << 7 | (packet & 0xff) >> 1;
        self.fifo.push_back(if self.message.is_empty() { shifted } else { packet });
        self.message.push(packet as u8);
        if let [_, first, second, ..] = self.message[..]
            && self.message.len() == SizeCode::vote(first, second).packets()
        {
            (self.owner, self.message) = (None, Vec::new());
        }
    }
}

/// Returns how many messages began.
fn clock(outputs: &mut [Output; 2], depth: usize, inputs: &Inputs<bool, 9>) -> usize {
    let (owners, mut grants) = ([outputs[0].owner, outputs[1].owner], 0);
    for (number, output) in outputs.iter_mut().enumerate() {
        let full = output.fifo.len() == depth;
        if inputs.ready[number] {
            output.fifo.pop_front();
        }
        let asks = |&input: &usize| {
            inputs.valid[input] && !owners.contains(&Some(input)) && inputs.data[input].0[0] == (number == 1)
        };
        match output.owner {
            Some(input) if inputs.valid[input] && !full => output.take(input, inputs.data[input].lane(0)),
            Some(_) => {}
            None => {
                if let Some(winner) = [output.prefer, 1 - output.prefer].into_iter().find(asks) {
                    (output.owner, output.prefer, grants) = (Some(winner), 1 - winner, grants + 1);
                }
            }
        }
    }
    grants
}

#[test]
fn the_switch_follows_the_five_rules_under_any_inputs() {
    for depth in [1, 2, 3, 16] {
        let messages = check(steps(uniform2((one_in(4), 0..512_u64, one_in(3))), 2000), |steps| {
            let mut messages = 0;
            let (mut switch, mut outputs) = (One::new(depth, 8), <[Output; 2]>::default());
            for (cycle, ports) in steps.into_iter().enumerate() {
                let inputs = Inputs {
                    valid: ports.map(|(pauses, ..)| !pauses),
                    data: ports.map(|(_, data, _)| Bits::splat(data)),
                    ready: ports.map(|(.., seldom)| seldom == (cycle % 200 < 100)),
                };
                let before = switch.clone();
                let written = switch.clock(&inputs);
                assert!(written || switch == before, "a switch that changed must stay awake");
                messages += clock(&mut outputs, depth, &inputs);

                let has_room =
                    |input| outputs.iter().any(|out| out.owner == Some(input) && out.fifo.len() < depth);
                assert_eq!(switch.ready(), [0, 1].map(has_room), "depth {depth}, cycle {cycle}");
                for (number, Output { owner, fifo, .. }) in outputs.iter().enumerate() {
                    assert_eq!(
                        [0, 1].map(|input| switch.owns(input, number)),
                        [0, 1].map(|i| *owner == Some(i))
                    );
                    assert_eq!(
                        (switch.valid(number), switch.full(number)),
                        (!fifo.is_empty(), fifo.len() == depth)
                    );
                    assert_eq!(switch.data(number).lane(0), *fifo.front().unwrap_or(&0));
                }
            }
            messages
        });
        assert!(messages > 30, "only {messages} messages");
    }
}

//! The senders and receivers around a switch.

use multiplus_compare::Levels;
use multiplus_message::Packet;
use multiplus_rtl::{Cycle, mix};
use multiplus_switch::{SwitchInputs, SwitchOutputs};

use super::driver::Driver;
use super::link::{Outgoing, Receiver, Sender, filler};
use crate::verify::step::{Message, Step};

#[derive(Debug)]
pub(super) struct Links {
    width: u32,
    senders: [Sender; 2],
    receivers: [Receiver; 2],
}

impl Links {
    pub fn new(width: u32) -> Self {
        Self { width, senders: Default::default(), receivers: Default::default() }
    }
}

impl Driver for Links {
    fn take(&mut self, step: &Step) {
        match *step {
            Step::Send(Message { input, route, size, fill, ref transit }) => {
                let data = |place| match place {
                    0 => route,
                    1 | 2 => size[place - 1].into(),
                    _ => filler(fill, place) as u16,
                };
                self.senders[usize::from(input)].push(Outgoing::new(self.width, transit, data));
            }
            Step::Receive { output, pace } => self.receivers[usize::from(output)].set_pace(pace, output),
            Step::Stall { output, cycles } => self.receivers[usize::from(output)].stall(cycles),
            _ => {}
        }
    }

    fn drive(&mut self, now: Cycle, levels: &mut [u64]) {
        let offers = self.senders.each_mut().map(Sender::offer);
        // `data` means nothing without `valid`, so it is noise.
        let noise = |port: usize| {
            Packet::from_wires((mix(now) >> (16 * port)) as u16 >> (15 - self.width), self.width)
        };
        let inputs = SwitchInputs {
            in_valid: offers.map(|offer| offer.is_some()),
            in_data: [0, 1].map(|port| offers[port].unwrap_or_else(|| noise(port))),
            out_ready: self.receivers.each_ref().map(Receiver::is_ready),
        };
        inputs.write(levels, self.width);
    }

    fn clock(&mut self, _: Cycle, levels: &[u64]) -> bool {
        let SwitchOutputs { in_ready, out_valid, .. } = SwitchOutputs::read(levels, self.width);
        (0..2).fold(false, |moved, port| {
            moved | self.senders[port].clock(in_ready[port]) | self.receivers[port].clock(out_valid[port])
        })
    }

    fn is_idle(&self) -> bool {
        self.senders.iter().all(Sender::is_idle)
    }
}

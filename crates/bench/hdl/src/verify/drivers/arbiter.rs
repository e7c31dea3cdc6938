//! The modules that ask an arbiter for the bus, each by a four-phase handshake.

use std::collections::VecDeque;

use multiplus_bus::{ArbiterInputs, ArbiterOutputs, MODULES};
use multiplus_compare::Levels;
use multiplus_rtl::{Cycle, bit, ones, set_bit};

use super::driver::Driver;
use crate::verify::step::{Step, Tenure};

#[derive(Debug, Default)]
pub(super) struct Modules {
    /// The first of each counts its pause and its hold down.
    queues: [VecDeque<Tenure>; MODULES],
    queued: u16,
    request: u16,
    grant: u16,
}

impl Driver for Modules {
    fn take(&mut self, step: &Step) {
        if let Step::Ask(tenure) = step {
            self.queues[usize::from(tenure.module)].push_back(*tenure);
            self.queued |= 1 << tenure.module;
        }
    }

    fn drive(&mut self, _: Cycle, levels: &mut [u64]) {
        for module in ones(self.queued & !self.request & !self.grant) {
            match &mut self.queues[module][0].pause {
                0 => self.request |= 1 << module,
                pause => *pause -= 1,
            }
        }
        let over = ones(self.request & self.grant).filter(|&module| self.queues[module][0].hold == 0);
        for module in over.collect::<Vec<_>>() {
            self.queues[module].pop_front();
            self.request &= !(1 << module);
            set_bit(&mut self.queued, module, !self.queues[module].is_empty());
        }
        ones(self.request & self.grant).for_each(|module| self.queues[module][0].hold -= 1);
        ArbiterInputs { request: self.request }.write(levels, 0);
    }

    fn clock(&mut self, _: Cycle, levels: &[u64]) -> bool {
        let (last, grant) = (self.grant, ArbiterOutputs::read(levels, 0).grant);
        self.grant = grant;
        ones(grant).any(|module| !bit(last, module))
    }

    fn is_idle(&self) -> bool {
        self.queued | self.grant == 0
    }
}

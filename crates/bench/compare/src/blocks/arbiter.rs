//! A bus's arbiter, behind its synchronisers.

use multiplus_bus::{Arbiter, MODULES};
use multiplus_input::Error;
use multiplus_rtl::{Block, Probe};

use super::kind::BlockKind;
use super::model::{Expected, Link, Model, Pin, Traffic};
use crate::binding::Binder;
use crate::logic::Logic;

#[derive(Default)]
struct RoundRobin {
    arbiter: Arbiter,
    /// The levels of the last cycle.
    last: [u64; 2],
}

pub(super) fn model() -> Box<dyn Model> {
    Box::new(RoundRobin::default())
}

pub(super) fn bind(binder: &mut Binder<'_>) -> Result<(Vec<Pin>, Box<dyn Model>), Error> {
    let mut pin = |name: &str, is_output| {
        let source = binder.port_by_module(name, MODULES, 1)?;
        Ok::<_, Error>(Pin::new(name.into(), MODULES as u32, is_output, "arbiter".into(), source))
    };
    Ok((vec![pin("request", false)?, pin("grant", true)?], model()))
}

impl Model for RoundRobin {
    fn start(&mut self, _: &[Logic]) -> Result<(), String> {
        *self = Self::default();
        Ok(())
    }

    fn expect(&self, _: &[Logic], expected: &mut [Expected]) {
        expected.copy_from_slice(&[Expected::ALWAYS, Expected::level(self.arbiter.grant())]);
    }

    fn clock(&mut self, seen: &[Logic], traffic: &mut Traffic) {
        let levels = [seen[0].value(), seen[1].value()];
        traffic.count_requests(std::mem::replace(&mut self.last, levels), levels);
        self.arbiter = self.arbiter.next(levels[0] as u16);
    }

    /// It holds nothing that it could lose.
    fn is_busy(&self) -> bool {
        false
    }

    fn links(&self) -> Vec<Link> {
        Vec::new()
    }

    fn is_stimulated(&self, seen: &[Logic]) -> bool {
        seen[0].value() != 0
    }

    fn describe(&self) -> String {
        "arbiter, round robin".into()
    }

    fn kind(&self) -> Option<BlockKind> {
        Some(BlockKind::Arbiter)
    }

    fn probe(&self, _: &[Logic], probe: &mut Probe) {
        self.arbiter.probe_registers(probe);
    }
}

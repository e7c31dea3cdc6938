//! A programmed crossbar, whose nodes send a bare fabric's messages.

use std::sync::Arc;

use multiplus_crossbar::{Config, Crossbar};
use multiplus_rtl::Cycle;

use super::Bench;
use super::supply::Supplies;
use crate::Fate;
use crate::faults::Injector;
use crate::monitor::Checked;
use crate::monitor::circuits::{CircuitWatch, Sample};
use crate::report::{Ending, FabricResults};
use crate::scenario::Plan;
use crate::scenario::fabric::FabricPlan;
use crate::scenario::messages::Message;

#[derive(Debug)]
pub(crate) struct CrossbarBench {
    plan: Arc<FabricPlan>,
    pub crossbar: Crossbar,
    now: Cycle,
    pub supplies: Supplies,
    due: Vec<usize>,
    sample: Sample,
    pub watch: CircuitWatch,
}

impl CrossbarBench {
    pub(super) fn new(plan: &Arc<FabricPlan>, config: Config, run: &Plan) -> Self {
        let mut bench = Self {
            plan: Arc::clone(plan),
            crossbar: Crossbar::new(config),
            now: 0,
            supplies: Supplies::new(&plan.load, config.nodes(), run),
            due: (0..config.nodes()).collect(),
            sample: Sample::new(config),
            watch: CircuitWatch::new(config),
        };
        bench.load_due();
        bench
    }

    /// Gives the nodes that are due their next messages, to begin in this cycle or wait with.
    fn load_due(&mut self) {
        while let Some(node) = self.due.pop() {
            if let Some(message) = self.supplies.load(&self.plan.load, node, self.now) {
                self.begin(message);
            }
        }
    }

    fn begin(&mut self, message: Message) {
        let (Message { from, to, .. }, size) = (message, message.size());
        self.supplies.meter.begin(from.into(), self.now);
        self.crossbar.start(from.into(), multiplus_crossbar::Message { to, size, tag: message.tag() });
        self.watch.announce(message, self.now);
    }

    /// Out of line, so that it adds nothing to the n-cube's loop.
    #[inline(never)]
    pub(super) fn step(
        &mut self,
        injector: &mut Injector,
        limit: Option<Cycle>,
        last: Cycle,
        all_awake: bool,
    ) -> Option<Ending> {
        super::step(self, injector, limit, last, all_awake)
    }

    pub(super) fn results(&self) -> FabricResults {
        FabricResults::new(&self.plan, &self.supplies.meter)
    }

    /// No message that is still to be delivered has an earlier `at`.
    pub fn earliest_undelivered(&self) -> Cycle {
        self.watch.in_flight().map(|message| message.at()).fold(self.supplies.earliest_unsent(), Cycle::min)
    }
}

impl Bench for CrossbarBench {
    fn now(&self) -> Cycle {
        self.now
    }

    fn observe(&mut self, _: &mut Injector) -> Checked {
        self.supplies.deliveries.clear();
        self.sample.take(&self.crossbar);
        self.watch.observe(&self.sample, self.now)?;
        for &(message, injected) in &self.watch.delivered {
            self.supplies.deliver(message, injected, self.now, Fate::Ok, message.to.into());
        }
        if self.supplies.is_look_due(self.now) {
            self.supplies.look(self.earliest_undelivered());
        }
        Ok(())
    }

    fn is_complete(&mut self, _: &mut Injector) -> Checked<bool> {
        Ok(self.watch.outstanding == 0 && self.supplies.is_exhausted(self.now))
    }

    fn advance(&mut self, limit: Cycle, all_awake: bool) {
        let was_asleep = self.crossbar.is_asleep();
        if all_awake {
            self.crossbar.wake_all();
        }
        self.crossbar.tick();
        self.now += 1;
        self.due.extend(self.crossbar.freed());
        self.load_due();
        if was_asleep && limit > self.now {
            self.now = self.supplies.next_event(self.now, limit);
        }
        self.supplies.alarms.ring(self.now, |node| self.due.push(node));
        while let Some(message) = self.due.pop().and_then(|node| self.supplies.message(node)) {
            self.begin(message);
        }
    }

    fn progress(&self) -> (u64, u64) {
        self.supplies.progress(&self.plan.load, self.now)
    }
}

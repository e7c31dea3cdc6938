//! A bare fabric whose network is not the n-cube.

use std::sync::Arc;

use multiplus_check::{Checked, Fate};
use multiplus_measure::Meter;
use multiplus_rtl::{Cycle, Design, NEVER};
use multiplus_scenario::plan::{Carrier, FabricPlan, Plan};
use multiplus_scenario::traffic::Message;

use super::rig::Rig;
use super::supply::Supplies;
use crate::Delivery;
use crate::faults::Injector;
use crate::report::{FabricResults, Results};

#[derive(Debug)]
pub(crate) struct CarriedRig {
    plan: Arc<FabricPlan>,
    pub carrier: Box<dyn Carrier>,
    now: Cycle,
    supplies: Supplies,
    due: Vec<usize>,
}

impl CarriedRig {
    pub fn new(plan: &Arc<FabricPlan>, carrier: Box<dyn Carrier>, run: &Plan) -> Self {
        let (supplies, due) =
            (Supplies::new(&plan.load, plan.cube.ports(), run), (0..plan.cube.ports()).collect());
        let mut rig = Self { plan: Arc::clone(plan), carrier, now: 0, supplies, due };
        rig.load_due();
        rig
    }

    /// Gives the sources that are due their next messages, to begin in this cycle or wait with.
    fn load_due(&mut self) {
        while let Some(port) = self.due.pop() {
            if let Some(message) = self.supplies.load(&self.plan.load, port, self.now) {
                self.begin(message);
            }
        }
    }

    fn begin(&mut self, message: Message) {
        self.supplies.meter.begin(message.from.into(), self.now);
        self.carrier.start(message, self.now);
    }
}

impl Rig for CarriedRig {
    fn now(&self) -> Cycle {
        self.now
    }

    fn advance(&mut self, limit: Cycle, all_awake: bool) {
        let was_asleep = self.carrier.is_asleep();
        self.carrier.tick(all_awake, &mut self.due);
        self.now += 1;
        self.load_due();
        if was_asleep && limit > self.now {
            self.now = self.supplies.next_event(self.now, limit);
        }
        self.supplies.alarms.ring(self.now, |port| self.due.push(port));
        while let Some(message) = self.due.pop().and_then(|port| self.supplies.message(port)) {
            self.begin(message);
        }
    }

    fn observe(&mut self, _: &mut Injector) -> Checked {
        self.supplies.deliveries.clear();
        for &(message, injected) in self.carrier.observe(self.now)? {
            self.supplies.deliver(message, injected, self.now, Fate::Ok, message.to.into());
        }
        if self.supplies.is_look_due(self.now) {
            self.supplies.look(self.earliest_undelivered());
        }
        Ok(())
    }

    fn is_complete(&mut self, _: &mut Injector) -> Checked<bool> {
        Ok(self.carrier.is_drained() && self.supplies.is_exhausted(self.now))
    }

    fn hardware(&self) -> &dyn Design {
        self.carrier.hardware()
    }

    fn progress(&self) -> (u64, u64) {
        self.supplies.progress(&self.plan.load, self.now)
    }

    fn meter(&self) -> &Meter {
        &self.supplies.meter
    }

    fn results(&self) -> Results {
        Results::Fabric(FabricResults::new(&self.plan, &self.supplies.meter))
    }

    fn deliveries(&self) -> &[Delivery] {
        &self.supplies.deliveries
    }

    fn earliest_undelivered(&self) -> Cycle {
        self.carrier.earliest().unwrap_or(NEVER).min(self.supplies.earliest_unsent())
    }
}

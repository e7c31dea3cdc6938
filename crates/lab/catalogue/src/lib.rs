//! The lab's hardware and software, under the keys by which a scenario names them.

mod application;
mod crossbar;

use std::sync::Arc;

use multiplus_fabric::Variant;
use multiplus_machine::Config;
use multiplus_scenario::description::{Application, Buffers, Fabric};
use multiplus_scenario::plan::{Software, Topology};
use multiplus_scenario::{Catalogue, Checked, Place};

/// Liu's programmed crossbar, Tamir and Frazier's buffers, the PM-PVM applications and DECK's ping-pong.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lab;

/// A checked description of a machine or a bare fabric, and of what runs on it.
pub type Scenario = multiplus_scenario::Scenario<Lab>;

/// A [`Scenario`] in the making.
pub type ScenarioBuilder = multiplus_scenario::ScenarioBuilder<Lab>;

impl Catalogue for Lab {
    fn topology(&self, given: &Fabric, root: Place<'_>, ports: usize) -> Checked<Arc<dyn Topology>> {
        Ok(Arc::new(crossbar::config(given, root, ports)?))
    }

    fn variant(&self, buffers: Buffers, fabric: Place<'_>, depth: usize) -> Checked<Variant> {
        match buffers {
            Buffers::Safc if depth < 2 => Err(fabric
                .key("fifo_depth")
                .must_be("at least 2 with `safc`, which splits it between two queues")),
            Buffers::Safc => Ok(multiplus_variants::safc()),
            Buffers::Damq => Ok(multiplus_variants::damq()),
            Buffers::Input => Ok(multiplus_variants::input()),
            Buffers::Output => Err(fabric.key("buffers").error("these are the paper's, and no variant")),
        }
    }

    fn application(
        &self,
        given: &Application,
        at: Place<'_>,
        machine: &Config,
        free: Vec<usize>,
    ) -> Checked<Software> {
        application::software(given, at, machine, free)
    }
}

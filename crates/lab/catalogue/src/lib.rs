//! The lab's hardware and software, under the keys by which a scenario names them.

mod application;
mod crossbar;

use std::sync::Arc;

use multiplus_machine::Config;
use multiplus_scenario::description::{Application, Fabric};
use multiplus_scenario::plan::{Software, Topology};
use multiplus_scenario::{Catalogue, Checked, Place};

/// Liu's programmed crossbar, the PM-PVM applications and DECK's ping-pong.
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

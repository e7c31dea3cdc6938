//! Scenarios as they are read and built, with no testbench.

mod builder;
mod schema;
mod settings;
mod syntax;

use multiplus_catalogue::{Scenario, ScenarioBuilder};

/// All that a scenario decides, as text to compare.
fn plan(scenario: &Scenario) -> String {
    format!("{:?}", scenario.plan())
}

//! Waiting for a property to match.

use multiplus_property::{Checker, Kind, Statement};
use multiplus_rtl::Cycle;
use multiplus_scenario::Scenario;
use multiplus_testbench::{Error, Next, Observer, Replace, Testbench};

/// Finds the first cycle in which a property matches, as a cover does. It leaves the run's report alone.
#[derive(Debug)]
pub struct Trigger {
    checker: Checker,
    outcome: Result<Option<Cycle>, Error>,
}

impl Trigger {
    /// For a run of the `scenario` with these `blocks`. Errors call the `property` by its `name`.
    pub fn new<C>(
        scenario: &Scenario<C>,
        blocks: &[Replace],
        name: &str,
        property: &str,
    ) -> Result<Self, Error> {
        let cover = Statement::of(Kind::Cover, name, None, property)?;
        Ok(Self { checker: Testbench::checker_for(scenario, blocks, &[cover])?, outcome: Ok(None) })
    }

    /// The cycle in which it has matched, if it has. It is an error if it has outgrown the limits of a property.
    pub fn fired(&self) -> Result<Option<Cycle>, Error> {
        self.outcome.clone()
    }

    /// The full names of the signals that it reads.
    pub fn signals(&self) -> Vec<String> {
        self.checker
            .first_signals()
            .into_iter()
            .flat_map(|(_, signals)| signals.into_iter().skip(1))
            .collect()
    }
}

impl Observer for Trigger {
    fn observe(&mut self, bench: &Testbench) -> Next {
        if !matches!(self.outcome, Ok(None)) {
            return Next::Change;
        }
        self.outcome = match self.checker.sample(bench, bench.machine(), bench.cycle()) {
            Some(breach) => Err(Error::new(breach.name, breach.detail)),
            None => Ok(self.checker.has_new_match().then_some(bench.cycle())),
        };
        Next::By(self.checker.alarm())
    }
}

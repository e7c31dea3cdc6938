//! A scenario's assertions and covers, which are judged with its monitors.

use multiplus_check::{Concern, Rule, Violation};
use multiplus_property::{Breach, Checker};
use multiplus_rtl::{Cycle, Design, NEVER};

use crate::Ending;

/// Shows the wires of cycle `now` to the `checker`. Returns how the run ends, if that changes its `ending`.
pub(crate) fn judge(
    checker: &mut Checker,
    design: &dyn Design,
    machine: Option<&multiplus_machine::Machine>,
    now: Cycle,
    ending: Option<&Ending>,
) -> Option<Ending> {
    let breach = checker.sample(design, machine, now);
    let breach = match ending {
        // The wires of such a cycle mean nothing.
        Some(Ending::Violation(found)) if matches!(found.rule, Rule::NoLoop | Rule::DesignHalts) => None,
        Some(Ending::Complete) => breach.or_else(|| checker.finish()),
        _ => breach,
    };
    let Breach { name, scope, since, detail, signals, .. } = breach?;
    let mut violation = match since {
        Some(_) => Violation::boxed(Rule::Assertion, &scope, format_args!("{detail}")).named(name),
        None => {
            Violation::boxed(Rule::PropertyUsable, &scope, format_args!("`{name}` has no verdict: {detail}"))
        }
    };
    violation.since = since.unwrap_or(NEVER);
    violation.concerns = signals.into_iter().map(Concern::Signal).collect();
    Some(Ending::Violation(violation.at(now)))
}

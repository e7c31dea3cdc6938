//! A user's assertions and covers on a block that stands alone.

use multiplus_check::{Checked, Rule, Violation};
use multiplus_input::{Error, quoted};
use multiplus_property::{Breach, Checker, PropertyTally, Statement};

use super::snapshot::{SCOPE, Sample, Snapshot};
use super::stimulus::Stimulus;
use crate::device::{Outline, Specimen, Start};
use crate::module::Module;

impl Module {
    /// Has [`Verification`](crate::Verification) hold it to these too. Their names are its pins and inner signals.
    /// One whose `each` is for other scopes is left out, with a note, if the design lacks its signals.
    pub fn add_properties(&mut self, statements: &[Statement]) -> Result<(), Error> {
        let (outline, mut refusals, mut fitting) = (self.outline(), Vec::new(), Vec::new());
        let start = Start { kind: Stimulus::default().kind(outline), power_up: 0, echoes: false };
        // One that halts at once gets that as its verdict.
        let Ok(device) = self.start(start) else { return Ok(()) };
        let sample =
            Sample { now: 0, levels: &vec![0; outline.pinout.pins.len()], is_reset: true, device: &*device };
        for statement in statements {
            let own = [statement.within(SCOPE)];
            match Checker::new(&own, &Snapshot { outline, sample, rows: None }, None) {
                Ok(_) => fitting.extend(own),
                Err(error) if statement.is_meant_for(SCOPE) => return Err(error),
                Err(error) => refusals.push((quoted(&statement.wording().name), error)),
            }
        }
        drop(device);
        if let ([], [(_, first), ..]) = (&fitting[..], &refusals[..]) {
            return Err(first.within("none of the properties fits this design"));
        }
        let left_out = Vec::from_iter(refusals.into_iter().map(|(name, _)| name)).join(", ");
        self.outline.notes.extend(
            (!left_out.is_empty()).then(|| format!("not checked, for want of their signals: {left_out}")),
        );
        self.outline.properties = fitting;
        Ok(())
    }
}

/// Follows an outline's properties through a run. A reset drops every open attempt.
#[derive(Default)]
pub(super) struct Assertions {
    checker: Option<Checker>,
    /// Of the checkers that have been dropped.
    pub tallies: Vec<PropertyTally>,
}

/// Adds `more` to `tallies` of the same properties, or to none.
pub(super) fn add_tallies(tallies: &mut Vec<PropertyTally>, more: Vec<PropertyTally>) {
    if tallies.is_empty() {
        return *tallies = more;
    }
    for (sum, more) in tallies.iter_mut().zip(more) {
        (sum.triggered, sum.pending, sum.hits) =
            (sum.triggered + more.triggered, more.pending, sum.hits + more.hits);
    }
}

fn violation(outline: &Outline, Breach { name, since, detail, .. }: Breach) -> Box<Violation> {
    let rule = if since.is_some() { Rule::Assertion } else { Rule::PropertyUsable };
    Violation::boxed(rule, &outline.name, format_args!("{detail}")).named(name)
}

impl Assertions {
    pub fn observe(&mut self, outline: &Outline, sample: Sample<'_>) -> Checked {
        if sample.is_reset || outline.properties.is_empty() {
            self.close();
            return Ok(());
        }
        // Before the first cycle, every pin has been low.
        let new = || {
            let sample = Sample { levels: &vec![0; sample.levels.len()], ..sample };
            Checker::new(&outline.properties, &Snapshot { outline, sample, rows: None }, None)
                .expect("they have been fitted")
        };
        let breach = self.checker.get_or_insert_with(new).sample(
            &Snapshot { outline, sample, rows: None },
            None,
            sample.now,
        );
        breach.map_or(Ok(()), |breach| Err(violation(outline, breach)))
    }

    /// The run has come to its end, where a strong obligation must have been met.
    pub fn finish(&mut self, outline: &Outline) -> Checked {
        self.checker
            .as_mut()
            .and_then(Checker::finish)
            .map_or(Ok(()), |breach| Err(violation(outline, breach)))
    }

    /// Takes the counts so far.
    pub fn close(&mut self) {
        self.checker.take().into_iter().for_each(|checker| add_tallies(&mut self.tallies, checker.tallies()));
    }
}

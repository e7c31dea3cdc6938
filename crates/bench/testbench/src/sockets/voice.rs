//! What a replaced block tells the run, beside its pins.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use multiplus_check::{Rule, Violation};
use multiplus_rtl::Cycle;

use crate::report::Ending;

/// The most pins of a loop that a report lists.
const LISTED: usize = 16;

#[derive(Debug, Default)]
struct Said {
    /// The first block to give up at a clock edge.
    at_edge: Option<Box<Violation>>,
    /// Those that object to the wires as they stand.
    objections: Vec<Violation>,
    restless: BTreeSet<String>,
}

#[derive(Debug, Default)]
struct Board {
    has_news: AtomicBool,
    said: Mutex<Said>,
}

/// Listens to all the replaced blocks of one run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hearing(Arc<Board>);

impl Hearing {
    pub(super) fn voice(&self, scope: &str) -> Voice {
        Voice { scope: scope.into(), hearing: self.clone() }
    }

    fn said(&self) -> MutexGuard<'_, Said> {
        self.0.has_news.store(true, Ordering::Relaxed);
        self.0.said.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes how the run ends by what was said in the step from cycle `before` to `now`. A block's own
    /// word comes first, since what monitors find after it follows from it.
    #[inline]
    pub(crate) fn amend(&self, ending: &mut Option<Ending>, [before, now]: [Cycle; 2]) {
        if !self.0.has_news.load(Ordering::Relaxed) {
            return;
        }
        let Said { at_edge, objections, restless } = std::mem::take(&mut *self.said());
        self.0.has_news.store(false, Ordering::Relaxed);
        let objection = objections.into_iter().next().map(|violation| violation.at(now));
        match (at_edge.map(|violation| violation.at(before)).or(objection), ending) {
            (Some(violation), ending) => *ending = Some(Ending::Violation(violation)),
            (None, Some(Ending::Violation(found))) if found.rule == Rule::NoLoop && !restless.is_empty() => {
                let listed: Vec<&str> = restless.iter().take(LISTED).map(String::as_str).collect();
                let _ = write!(found.detail, "; these keep changing: {}", listed.join(", "));
                if restless.len() > LISTED {
                    let _ = write!(found.detail, " and {} more", restless.len() - LISTED);
                }
            }
            _ => {}
        }
    }
}

/// Lets a replaced block fail the run, as `$fatal` does.
#[derive(Clone, Debug, Default)]
pub struct Voice {
    scope: String,
    hearing: Hearing,
}

impl Voice {
    fn violation(&self, rule: Rule, detail: impl Display) -> Box<Violation> {
        Violation::boxed(rule, &self.scope, format_args!("{detail}"))
    }

    /// From `tick`: fails the run, in the cycle that the edge ends.
    pub fn halt(&self, rule: Rule, detail: impl Display) {
        self.hearing.said().at_edge.get_or_insert_with(|| self.violation(rule, detail));
    }

    /// From `outputs`: fails the run in this cycle, unless it [relents](Self::relent) before the wires come to rest.
    pub fn object(&self, rule: Rule, detail: impl Display) {
        self.hearing.said().objections.push(*self.violation(rule, detail));
    }

    /// Takes back what it has [objected](Self::object).
    pub fn relent(&self) {
        self.hearing.said().objections.retain(|violation| violation.block != self.scope);
    }

    /// From `outputs`: names a pin that has changed again and again in this cycle, in case that is a loop.
    pub fn restless(&self, pin: &str) {
        self.hearing.said().restless.insert(format!("{}.{pin}", self.scope));
    }
}

//! Finding the access or message that is to be explained.

use std::collections::BTreeSet;
use std::ops::Range;

use multiplus_machine::MasterId;
use multiplus_rtl::{Cycle, NEVER};

use crate::error::quoted;
use crate::scenario::machine::parse_master;
use crate::{Completion, Delivery, Error, Scenario, Testbench};

/// Which access or message to explain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// The one with the greatest latency; of equals, the first to end.
    Slowest,
    /// The same, among one master's ops.
    SlowestOf(MasterId),
    /// A master's op, by its [`number`](Completion::number).
    Op(MasterId, u64),
    /// A bare fabric's message, by its row in the log, from 0.
    Message(usize),
}

#[derive(Clone, Debug)]
pub(super) enum Found {
    Op(Box<Completion>),
    Message(Delivery),
}

impl Found {
    pub fn cycles(&self) -> Range<Cycle> {
        match self {
            Self::Op(op) => op.offered..op.end,
            Self::Message(message) => message.at..message.delivered,
        }
    }
}

impl Subject {
    /// An op of the master that logs call `name`, such as `17` or `io3.1`; or else its slowest.
    pub fn of_master(name: &str, op: Option<u64>) -> Result<Self, Error> {
        let master = parse_master(&name.trim().to_lowercase()).ok_or_else(|| {
            Error::new(quoted(name), "a master is a node from 0 to 1023, or an I/O processor such as io3.1")
        })?;
        Ok(op.map_or(Self::SlowestOf(master), |op| Self::Op(master, op)))
    }

    fn check(self, bench: &Testbench) -> Result<(), String> {
        match (self, bench.machine()) {
            (Self::Message(_), Some(_)) => Err("a machine has ops, not messages: name a master".into()),
            (Self::Op(..) | Self::SlowestOf(_), None) => {
                Err("a bare fabric has messages, not masters".into())
            }
            (Self::Op(master, _) | Self::SlowestOf(master), Some(machine))
                if !machine.config().has(master) =>
            {
                Err(format!("the machine has no master {master}"))
            }
            _ => Ok(()),
        }
    }

    /// Gives none if `proceed` says to stop.
    pub(super) fn find(
        self,
        scenario: &Scenario,
        proceed: &mut dyn FnMut(&Testbench) -> bool,
    ) -> Result<Option<Found>, Error> {
        let (mut bench, error) =
            (Testbench::new(scenario), |cause: String| Error::new(scenario.name(), cause));
        self.check(&bench).map_err(error)?;
        let is_listed = scenario.plan.lists_messages();
        // `first_rows` are those of a log of random messages, up to the one that is wanted.
        let (mut slowest, mut first_rows, mut seen) = (None::<Found>, BTreeSet::new(), 0_u64);
        let mut consider = |latency: Cycle, found: &dyn Fn() -> Found| {
            if slowest.as_ref().map(Found::cycles).is_none_or(|most| latency > most.end - most.start) {
                slowest = Some(found());
            }
        };
        loop {
            for op in bench.completions() {
                let found = || Found::Op(Box::new(op.clone()));
                match self {
                    Self::Op(master, _) | Self::SlowestOf(master) if master != op.master => continue,
                    Self::Op(_, number) if number == op.number => return Ok(Some(found())),
                    Self::Op(..) => {}
                    _ => consider(op.end - op.offered, &found),
                }
                seen += 1;
            }
            let undelivered =
                if bench.is_done() && self != Self::Slowest { bench.undelivered() } else { Vec::new() };
            for &message in bench.deliveries().iter().chain(&undelivered) {
                match self {
                    Self::Message(row) if is_listed && row == message.number => {
                        return Ok(Some(Found::Message(message)));
                    }
                    Self::Message(_) if is_listed => {}
                    Self::Message(row) => {
                        first_rows.insert(message);
                        (first_rows.len() - 1 > row).then(|| first_rows.pop_last());
                    }
                    _ => consider(message.delivered - message.at, &|| Found::Message(message)),
                }
                seen += 1;
            }
            if !proceed(&bench) {
                return Ok(None);
            }
            if !bench.advance(NEVER) {
                break;
            }
        }
        let row = if let Self::Message(row) = self { first_rows.into_iter().nth(row) } else { None };
        let found = slowest.or(row.map(Found::Message));
        found
            .map(Some)
            .ok_or_else(|| error(self.absence(seen)).within(bench.report().verdict().replace('\n', "\n  ")))
    }

    fn absence(self, seen: u64) -> String {
        match self {
            Self::Slowest => "no op or message ends in this run".into(),
            Self::SlowestOf(master) => format!("no op of master {master} ends in this run"),
            Self::Op(master, number) => format!(
                "op {number} of master {master} is not among the {seen} of its accesses that end; ops count from 0, \
                 and a wait takes a number but cannot be explained"
            ),
            Self::Message(row) => {
                format!("message {row} is not among the {seen} that are sent; they count from 0")
            }
        }
    }
}

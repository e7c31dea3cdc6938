//! Finding the access or message that is to be explained.

use std::collections::BTreeSet;
use std::ops::Range;

use multiplus_input::quoted;
use multiplus_machine::MasterId;
use multiplus_rtl::Cycle;
use multiplus_scenario::parse_master;
use multiplus_scenario::plan::Load;
use multiplus_testbench::{Completion, Delivery, Error, Next, Observer, Testbench};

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
pub(crate) enum Found {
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
    pub(crate) fn find(
        self,
        mut bench: Testbench,
        proceed: &mut Proceed<'_>,
    ) -> Result<Option<Found>, Error> {
        self.check(&bench).map_err(|cause| Error::new(&bench.plan().name, cause))?;
        let mut search = Search { subject: self, found: None, first_rows: BTreeSet::new(), seen: 0 };
        let report = bench.watch(&mut [&mut search, proceed]);
        let row = if let Self::Message(row) = self { search.first_rows.into_iter().nth(row) } else { None };
        let absent = || {
            Error::new(&bench.plan().name, self.absence(search.seen))
                .within(report.verdict().replace('\n', "\n  "))
        };
        (!proceed.has_stopped)
            .then(|| search.found.or(row.map(Found::Message)).ok_or_else(absent))
            .transpose()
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

/// Watches a run for its subject.
struct Search {
    subject: Subject,
    /// The subject, or the slowest so far.
    found: Option<Found>,
    /// Those of a log of random messages, up to the one that is wanted.
    first_rows: BTreeSet<Delivery>,
    /// How many might have been the subject.
    seen: u64,
}

impl Search {
    fn consider(&mut self, latency: Cycle, found: impl FnOnce() -> Found) {
        if self.found.as_ref().map(Found::cycles).is_none_or(|most| latency > most.end - most.start) {
            self.found = Some(found());
        }
    }

    fn settle(&mut self, found: Found) -> Next {
        self.found = Some(found);
        Next::Stop
    }
}

impl Observer for Search {
    fn observe(&mut self, bench: &Testbench) -> Next {
        for op in bench.completions() {
            let found = || Found::Op(Box::new(op.clone()));
            match self.subject {
                Subject::Op(master, _) | Subject::SlowestOf(master) if master != op.master => continue,
                Subject::Op(_, number) if number == op.number => return self.settle(found()),
                Subject::Op(..) => {}
                _ => self.consider(op.end - op.offered, found),
            }
            self.seen += 1;
        }
        let is_listed = matches!(bench.plan().load(), Some(Load::Listed(_)));
        let undelivered = if bench.is_done() && self.subject != Subject::Slowest {
            bench.undelivered()
        } else {
            Vec::new()
        };
        for &message in bench.deliveries().iter().chain(&undelivered) {
            match self.subject {
                Subject::Message(row) if is_listed && row == message.number => {
                    return self.settle(Found::Message(message));
                }
                Subject::Message(_) if is_listed => {}
                Subject::Message(row) => {
                    self.first_rows.insert(message);
                    (self.first_rows.len() - 1 > row).then(|| self.first_rows.pop_last());
                }
                _ => self.consider(message.delivered - message.at, || Found::Message(message)),
            }
            self.seen += 1;
        }
        Next::Change
    }
}

/// Asks the caller whether to go on, and remembers a no.
pub(crate) struct Proceed<'a> {
    ask: &'a mut dyn FnMut(&Testbench) -> bool,
    pub has_stopped: bool,
}

impl<'a> Proceed<'a> {
    pub fn new(ask: &'a mut dyn FnMut(&Testbench) -> bool) -> Self {
        Self { ask, has_stopped: false }
    }
}

impl Observer for Proceed<'_> {
    fn observe(&mut self, bench: &Testbench) -> Next {
        self.has_stopped |= !(self.ask)(bench);
        if self.has_stopped { Next::Stop } else { Next::Change }
    }
}

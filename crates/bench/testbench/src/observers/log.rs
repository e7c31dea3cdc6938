//! A run's ops or messages, as CSV.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io::{self, BufWriter, Write};

use multiplus_rtl::{Cycle, NEVER};

use multiplus_scenario::hex;
use multiplus_scenario::plan::Load;

use super::{Next, Observer};
use crate::{Completion, Delivery, Fate, OpKind, Testbench};

/// Random messages are held back, to be sorted, until there are at least this many.
const SORTING_BATCH: usize = 1 << 14;

/// Writes a row for each op of a machine, by `end` and then by master; or for each message of a
/// bare fabric, in the file's order, or by `at` and `from` if they are random.
pub struct Log<W: Write> {
    out: BufWriter<W>,
    /// How many rows of a message file have been written, and those that follow, once delivered.
    written: usize,
    waiting: VecDeque<Option<Delivery>>,
    unsorted: BinaryHeap<Reverse<Delivery>>,
    sort_at: usize,
    /// Which of the last columns there are.
    has_destinations: bool,
    has_offers: bool,
    has_fates: bool,
    /// What has stopped it, and the run.
    failure: io::Result<()>,
}

impl<W: Write> Log<W> {
    /// Writes the header.
    pub fn new(out: W, bench: &Testbench) -> io::Result<Self> {
        Self::begin(out, bench, true)
    }

    /// The same, but a machine's log lacks the column `to`, without which a DMA cannot be replayed.
    pub fn without_destinations(out: W, bench: &Testbench) -> io::Result<Self> {
        Self::begin(out, bench, false)
    }

    fn begin(out: W, bench: &Testbench, has_destinations: bool) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        let has_offers = bench.plan().workload().is_some_and(|traffic| traffic.has_offers());
        let has_fates = bench.has_link_faults();
        let (first, last): (_, &[_]) = match bench.machine() {
            None => ("at,from,to,packets,injected,delivered", &[(has_fates, ",fate,reached")]),
            Some(_) => (
                "master,op,address,size,start,end,status,retries,data",
                &[(has_destinations, ",to"), (has_offers, ",offered"), (has_fates, ",fate")],
            ),
        };
        let last: String = last.iter().filter_map(|&(has, names)| has.then_some(names)).collect();
        writeln!(out, "{first}{last}")?;
        Ok(Self {
            out,
            written: 0,
            waiting: VecDeque::new(),
            unsorted: BinaryHeap::new(),
            sort_at: SORTING_BATCH,
            has_destinations,
            has_offers,
            has_fates,
            failure: Ok(()),
        })
    }

    fn record(&mut self, bench: &Testbench) -> io::Result<()> {
        bench.completions().iter().try_for_each(|op| self.write_op(op))?;
        if bench.deliveries().is_empty() { Ok(()) } else { self.take(bench, bench.deliveries()) }
    }

    fn write_op(&mut self, op: &Completion) -> io::Result<()> {
        let Completion { master, address, size, start, end, outcome, retries, .. } = op;
        let (kind, data) = (op.op.name(), hex(op.data()));
        write!(self.out, "{master},{kind},{address},{size},{start},{end},{outcome},{retries},{data}")?;
        match (self.has_destinations, op.op) {
            (true, OpKind::Dma) => write!(self.out, ",{}", op.target)?,
            (true, _) => write!(self.out, ",")?,
            (false, _) => {}
        }
        if self.has_offers {
            write!(self.out, ",{}", op.offered)?;
        }
        if self.has_fates {
            write!(self.out, ",{}", op.fate)?;
        }
        writeln!(self.out)
    }

    /// Writes those of a bare fabric's messages whose turn has come, and holds back the others.
    fn take(&mut self, bench: &Testbench, messages: &[Delivery]) -> io::Result<()> {
        if let Some(Load::Random(_)) = bench.plan().load() {
            self.unsorted.extend(messages.iter().copied().map(Reverse));
            let is_due = self.unsorted.len() >= self.sort_at && !bench.is_done();
            return if is_due { self.write_sorted(bench.rig.earliest_undelivered()) } else { Ok(()) };
        }
        for &message in messages {
            let place = message.number - self.written;
            self.waiting.resize(self.waiting.len().max(place + 1), None);
            self.waiting[place] = Some(message);
        }
        while let Some(&Some(message)) = self.waiting.front() {
            self.waiting.pop_front();
            self.written += 1;
            self.write_message(message)?;
        }
        Ok(())
    }

    fn write_sorted(&mut self, before: Cycle) -> io::Result<()> {
        while let Some(&Reverse(message)) = self.unsorted.peek().filter(|Reverse(next)| next.at < before) {
            self.unsorted.pop();
            self.write_message(message)?;
        }
        self.sort_at = self.unsorted.len() + SORTING_BATCH;
        Ok(())
    }

    fn write_message(&mut self, message: Delivery) -> io::Result<()> {
        let Delivery { at, from, to, packets, injected, delivered, fate, reached, .. } = message;
        let (mut digits, out) = (itoa::Buffer::new(), &mut self.out);
        let mut cell = |number: Option<u64>, end: u8| {
            number.into_iter().try_for_each(|number| out.write_all(digits.format(number).as_bytes()))?;
            out.write_all(&[end])
        };
        [at, from as u64, to as u64, packets as u64]
            .into_iter()
            .try_for_each(|number| cell(Some(number), b','))?;
        cell(reached.and(Some(injected)), b',')?;
        cell(reached.and(Some(delivered)), if self.has_fates { b',' } else { b'\n' })?;
        match (self.has_fates, reached) {
            (true, Some(port)) => writeln!(out, "{fate},{port}"),
            (true, None) => writeln!(out, "{fate},"),
            (false, _) => Ok(()),
        }
    }

    /// Writes the rows that were held back, and those of messages that never arrived, and flushes.
    pub fn finish(mut self, bench: &Testbench) -> io::Result<()> {
        std::mem::replace(&mut self.failure, Ok(()))?;
        self.take(bench, &bench.undelivered())?;
        if let Some(Load::Listed(messages)) = bench.plan().load() {
            for message in messages.starting_at(self.written) {
                let known = self.waiting.pop_front().flatten();
                self.write_message(known.unwrap_or(Delivery::undelivered(message, Fate::Unsent, NEVER)))?;
            }
        }
        self.write_sorted(NEVER)?;
        self.out.flush()
    }
}

impl<W: Write> Observer for Log<W> {
    fn observe(&mut self, bench: &Testbench) -> Next {
        if self.failure.is_ok() {
            self.failure = self.record(bench);
        }
        if self.failure.is_ok() { Next::Change } else { Next::Stop }
    }
}

//! A run's ops or messages, as CSV.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io::{self, BufWriter, Write};

use multiplus_rtl::{Cycle, NEVER};

use crate::scenario::fabric::Load;
use crate::scenario::messages::Message;
use crate::scenario::op::hex;
use crate::{Completion, Delivery, OpKind, Testbench};

/// Random messages are held back, to be sorted, until there are at least this many.
const SORTING_BATCH: usize = 1 << 14;

/// A message's `at`, `from`, `to`, `packets`, `injected` and `delivered`.
type Row = [u64; 6];

fn row(&Delivery { at, from, to, packets, injected, delivered, .. }: &Delivery) -> Row {
    [at, from as u64, to as u64, packets as u64, injected, delivered]
}

/// The row with `injected` and `to` exchanged, so that a source's messages sort in the order sent.
/// It is its own inverse.
fn sorting_key([at, from, to, packets, injected, delivered]: Row) -> Row {
    [at, from, injected, packets, to, delivered]
}

/// Writes a row for each op of a machine, by `end` and then by master; or for each message of a
/// bare fabric, in the file's order, or by `at` and `from` if they are random.
pub struct Log<W: Write> {
    out: BufWriter<W>,
    /// How many rows of a message file have been written, and those that follow, once delivered.
    written: usize,
    waiting: VecDeque<Option<Row>>,
    unsorted: BinaryHeap<Reverse<Row>>,
    sort_at: usize,
    has_destinations: bool,
    has_offers: bool,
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
        let has_offers = bench.machine_bench().is_some_and(|rig| rig.has_offers());
        let (to, offered) =
            (if has_destinations { ",to" } else { "" }, if has_offers { ",offered" } else { "" });
        match bench.machine() {
            None => writeln!(out, "at,from,to,packets,injected,delivered")?,
            Some(_) => writeln!(out, "master,op,address,size,start,end,status,retries,data{to}{offered}")?,
        }
        Ok(Self {
            out,
            written: 0,
            waiting: VecDeque::new(),
            unsorted: BinaryHeap::new(),
            sort_at: SORTING_BATCH,
            has_destinations,
            has_offers,
        })
    }

    /// Takes what ends in the present cycle. Call it once in each that the testbench stops in.
    #[inline]
    pub fn record(&mut self, bench: &Testbench) -> io::Result<()> {
        for completion @ Completion { master, op, address, size, start, end, outcome, retries, .. } in
            bench.completions()
        {
            write!(
                self.out,
                "{master},{},{address},{size},{start},{end},{outcome},{retries},{}",
                op.name(),
                hex(completion.data())
            )?;
            match (self.has_destinations, op) {
                (true, OpKind::Dma) => write!(self.out, ",{}", completion.target)?,
                (true, _) => write!(self.out, ",")?,
                (false, _) => {}
            }
            if self.has_offers {
                write!(self.out, ",{}", completion.offered)?;
            }
            writeln!(self.out)?;
        }
        let Some(load) = bench.load().filter(|_| !bench.deliveries().is_empty()) else {
            return Ok(());
        };
        if let Load::Random(_) = load {
            self.unsorted
                .extend(bench.deliveries().iter().map(|delivery| Reverse(sorting_key(row(delivery)))));
            let is_due = self.unsorted.len() >= self.sort_at;
            return if is_due { self.write_sorted(bench.earliest_undelivered()) } else { Ok(()) };
        }
        for delivery in bench.deliveries() {
            let place = delivery.number - self.written;
            self.waiting.resize(self.waiting.len().max(place + 1), None);
            self.waiting[place] = Some(row(delivery));
        }
        while let Some(&Some(row)) = self.waiting.front() {
            self.waiting.pop_front();
            self.written += 1;
            self.write_row(row)?;
        }
        Ok(())
    }

    fn write_sorted(&mut self, before: Cycle) -> io::Result<()> {
        while let Some(&Reverse(row)) = self.unsorted.peek().filter(|Reverse(row)| row[0] < before) {
            self.unsorted.pop();
            self.write_row(sorting_key(row))?;
        }
        self.sort_at = self.unsorted.len() + SORTING_BATCH;
        Ok(())
    }

    fn write_row(&mut self, row: Row) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        row.into_iter().zip(*b",,,,,\n").try_for_each(|(number, end)| {
            self.out.write_all(digits.format(number).as_bytes())?;
            self.out.write_all(&[end])
        })
    }

    /// Writes the rows that were held back, and flushes.
    pub fn finish(mut self, bench: &Testbench) -> io::Result<()> {
        if let Some(Load::Listed(messages)) = bench.load() {
            for message @ Message { from, to, .. } in messages.starting_at(self.written) {
                match self.waiting.pop_front().flatten() {
                    Some(row) => self.write_row(row)?,
                    // It was never delivered, so it has no times.
                    None => writeln!(self.out, "{},{from},{to},{},,", message.at(), message.packets())?,
                }
            }
        }
        self.write_sorted(NEVER)?;
        self.out.flush()
    }
}

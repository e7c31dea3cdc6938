//! A run's ops or messages, as CSV.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io::{self, BufWriter, Write};

use multiplus_rtl::{Cycle, NEVER};

use crate::scenario::fabric::Load;
use crate::scenario::messages::Message;
use crate::scenario::op::hex;
use crate::{Completion, Delivery, Testbench};

/// Random messages are held back, to be sorted, until there are at least this many.
const SORTING_BATCH: usize = 1 << 14;

/// A message's `at`, `from`, `to`, `packets`, `injected` and `delivered`.
type Row = [u64; 6];

fn row(&Delivery { at, from, to, packets, injected, delivered, .. }: &Delivery) -> Row {
    [at, from as u64, to as u64, packets as u64, injected, delivered]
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
}

impl<W: Write> Log<W> {
    /// Writes the header.
    pub fn new(out: W, bench: &Testbench) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        match bench.fabric() {
            Some(_) => writeln!(out, "at,from,to,packets,injected,delivered")?,
            None => writeln!(out, "master,op,address,size,start,end,status,retries,data")?,
        }
        Ok(Self {
            out,
            written: 0,
            waiting: VecDeque::new(),
            unsorted: BinaryHeap::new(),
            sort_at: SORTING_BATCH,
        })
    }

    /// Takes what ends in the present cycle. Call it once in each that the testbench stops in.
    #[inline]
    pub fn record(&mut self, bench: &Testbench) -> io::Result<()> {
        for completion @ Completion { master, op, address, size, start, end, outcome, retries, .. } in
            bench.completions()
        {
            writeln!(
                self.out,
                "{master},{},{address},{size},{start},{end},{outcome},{retries},{}",
                op.name(),
                hex(completion.data())
            )?;
        }
        let Some(fabric) = bench.fabric_bench().filter(|fabric| !fabric.deliveries.is_empty()) else {
            return Ok(());
        };
        if let Load::Random(_) = &fabric.plan.load {
            self.unsorted.extend(fabric.deliveries.iter().map(|delivery| Reverse(row(delivery))));
            let is_due = self.unsorted.len() >= self.sort_at;
            return if is_due { self.write_sorted(fabric.earliest_undelivered()) } else { Ok(()) };
        }
        for delivery in &fabric.deliveries {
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
            self.write_row(row)?;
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
        if let Some(Load::Listed(messages)) = bench.fabric_bench().map(|fabric| &fabric.plan.load) {
            for Message { at, from, to, size, .. } in messages.in_rows(self.written..usize::MAX) {
                match self.waiting.pop_front().flatten() {
                    Some(row) => self.write_row(row)?,
                    // It was never delivered, so it has no times.
                    None => writeln!(self.out, "{at},{from},{to},{},,", size.packets())?,
                }
            }
        }
        self.write_sorted(NEVER)?;
        self.out.flush()
    }
}

//! A run's ops or messages, as CSV.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io::{self, BufWriter, Write};

use multiplus_rtl::{Cycle, NEVER};

use crate::scenario::fabric::{Load, Message};
use crate::scenario::op::hex;
use crate::{Completion, Delivery, Testbench};

/// Random messages are held back, to be sorted, until there are at least this many.
const SORTING_BATCH: usize = 1 << 14;

/// A message's `at`, `from`, `to`, `packets`, `injected` and `delivered`.
type Row = [u64; 6];

/// Writes a row for each op of a machine, by `end` and then by master; or for each message of a
/// bare fabric, in the file's order, or by `at` and `from` if they are random.
pub struct Log<W: Write> {
    out: BufWriter<W>,
    /// How many rows of a message file have been written, and the times of those that follow.
    written: usize,
    times: VecDeque<Option<(Cycle, Cycle)>>,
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
            times: VecDeque::new(),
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
        let Load::Listed(messages) = &fabric.plan.load else {
            let row = |one: &Delivery| {
                Reverse([
                    one.at,
                    one.from as u64,
                    one.to as u64,
                    one.packets as u64,
                    one.injected,
                    one.delivered,
                ])
            };
            self.unsorted.extend(fabric.deliveries.iter().map(row));
            return if self.unsorted.len() < self.sort_at {
                Ok(())
            } else {
                self.write_sorted(fabric.earliest_undelivered())
            };
        };
        for delivery in &fabric.deliveries {
            let place = delivery.number - self.written;
            self.times.resize(self.times.len().max(place + 1), None);
            self.times[place] = Some((delivery.injected, delivery.delivered));
        }
        while self.times.front().is_some_and(Option::is_some) {
            self.write_listed(messages)?;
        }
        Ok(())
    }

    /// Writes the next row of the message file. One that was never delivered has no times.
    fn write_listed(&mut self, messages: &[Message]) -> io::Result<()> {
        let Message { at, from, to, size } = messages[self.written];
        self.written += 1;
        match self.times.pop_front().flatten() {
            Some((injected, delivered)) => {
                self.write_row([at, from.into(), to.into(), size.packets() as u64, injected, delivered])
            }
            None => writeln!(self.out, "{at},{from},{to},{},,", size.packets()),
        }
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
            (self.written..messages.len()).try_for_each(|_| self.write_listed(messages))?;
        }
        self.write_sorted(NEVER)?;
        self.out.flush()
    }
}

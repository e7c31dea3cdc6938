//! The last writes to the bytes that an access has found wrong.

use std::collections::VecDeque;

use multiplus_bus::{INTERFACE_MODULE, Transfer};
use multiplus_check::Attempt;
use multiplus_machine::{BusId, MasterId, MemoryPort};
use multiplus_rtl::{Cycle, Design};
use multiplus_scenario::hex;
use multiplus_testbench::{Next, Observer, Testbench};
use serde::Serialize;

const MOST_WRITES: usize = 8;

/// The beats of one write that have reached those bytes.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Write {
    /// That in which the memory shows the commit of the first.
    pub cycle: Cycle,
    pub master: String,
    pub address: u64,
    pub data: String,
    /// Whether it came too late for the access to see it.
    pub is_after_the_read: bool,
}

pub(super) struct WriteWatch {
    attempt: Attempt,
    was_read: bool,
    pub last: VecDeque<Write>,
}

impl WriteWatch {
    pub fn new(attempt: Attempt) -> Self {
        Self { attempt, was_read: false, last: VecDeque::new() }
    }

    fn note(&mut self, now: Cycle, master: Option<MasterId>, Transfer { word, beat, data }: Transfer) {
        if word.is_read() {
            // A poll reads again and again, and the last counts.
            if master == Some(self.attempt.master) && now > self.attempt.start {
                self.was_read = true;
                self.last.iter_mut().for_each(|write| write.is_after_the_read = false);
            }
            return;
        }
        let (span, mut bytes) = (word.span(beat), [0; 8]);
        word.store(&mut bytes, 0, data);
        let (address, data) = (word.address().plus(span.start).bits(), hex(&bytes[..span.len()]).to_string());
        let master = master.map_or("remote".into(), |master| master.to_string());
        match self.last.back_mut() {
            Some(last)
                if beat > 0
                    && last.master == master
                    && last.address + last.data.len() as u64 / 2 == address =>
            {
                last.data += &data
            }
            _ => self.last.push_back(Write {
                cycle: now,
                master,
                address,
                data,
                is_after_the_read: self.was_read,
            }),
        }
        self.last.drain(..self.last.len().saturating_sub(MOST_WRITES));
    }
}

impl Observer for WriteWatch {
    fn observe(&mut self, bench: &Testbench) -> Next {
        let Some((machine, monitors)) = bench.machine().zip(bench.monitors()) else { return Next::Change };
        let (first, is_new) = (self.attempt.address.bits(), machine.clock_phase().0 == 0);
        for (node, port, transfer) in machine.commits().filter(|_| is_new) {
            let (span, cluster) = (transfer.word.span(transfer.beat), MasterId::node(node).cluster());
            let start = transfer.word.address().plus(span.start).bits();
            if start < first + self.attempt.size as u64 && first < start + span.len() as u64 {
                let master = match (port, transfer.word.module()) {
                    (MemoryPort::Bus(side), INTERFACE_MODULE) => monitors
                        .interface(BusId { cluster, side })
                        .queues()
                        .0
                        .front()
                        .map(|access| access.master),
                    (_, module) => Some(MasterId::new(cluster, module)),
                };
                self.note(bench.cycle(), master, transfer);
            }
        }
        Next::Change
    }
}

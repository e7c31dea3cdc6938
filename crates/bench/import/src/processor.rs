//! One node's processor and caches: the accesses that a reference causes, and when.

use crate::cache::Cache;
use crate::reference::{BusAccess, BusOp, Reference, Use};
use crate::{Counts, Settings, WritePolicy};

#[derive(Debug)]
struct Caches {
    instructions: Cache,
    data: Cache,
    line: u64,
    writes_back: bool,
}

#[derive(Debug)]
pub(crate) struct Processor {
    caches: Option<Caches>,
    cycles_per_instruction: u64,
    /// The cycles for which it has computed. Waiting for memory adds none.
    pub clock: u64,
    pub counts: Counts,
}

impl Caches {
    /// Returns whether any of the reference's lines is missing.
    fn access(
        &mut self,
        op: BusOp,
        Reference { first, last, .. }: Reference,
        accesses: &mut Vec<BusAccess>,
    ) -> bool {
        let cache = if op == BusOp::Fetch { &mut self.instructions } else { &mut self.data };
        let (is_store, size, mut misses) = (op == BusOp::Write, self.line as u8, false);
        let (dirties, fill) = (is_store && self.writes_back, if is_store { BusOp::Read } else { op });
        for line in (first & !(self.line - 1)..=last).step_by(size.into()) {
            let hits = cache.hits(line, dirties);
            misses |= !hits;
            if !hits && (dirties || !is_store) {
                accesses.extend(cache.fill(line, dirties).map(|address| BusAccess {
                    op: BusOp::Write,
                    address,
                    size,
                }));
                accesses.push(BusAccess { op: fill, address: line, size });
            }
        }
        if is_store && !dirties {
            accesses.extend(BusAccess::covering(op, first, last));
        }
        misses
    }

    fn clean(&mut self, Reference { kind, first, last }: Reference, accesses: &mut Vec<BusAccess>) {
        let (forgets, size) = (kind != Use::CopyBack, self.line as u8);
        self.instructions.clean(first, last, forgets);
        let dirty = self.data.clean(first, last, forgets).into_iter().filter(|_| kind != Use::Invalidate);
        accesses.extend(dirty.map(|address| BusAccess { op: BusOp::Write, address, size }));
    }
}

impl Processor {
    pub fn new(settings: &Settings) -> Self {
        let caches = settings.cache.map(|shape| Caches {
            instructions: Cache::new(shape),
            data: Cache::new(shape),
            line: shape.line.0,
            writes_back: shape.write_policy == WritePolicy::Back,
        });
        Self {
            caches,
            cycles_per_instruction: settings.cycles_per_instruction,
            clock: 0,
            counts: Counts::default(),
        }
    }

    /// Returns 1 for a miss, which every reference is if there is no cache.
    fn access(&mut self, op: BusOp, reference: Reference, accesses: &mut Vec<BusAccess>) -> u64 {
        match &mut self.caches {
            Some(caches) => caches.access(op, reference, accesses).into(),
            None => {
                accesses.extend(BusAccess::covering(op, reference.first, reference.last));
                1
            }
        }
    }

    /// Adds the `accesses` that a reference causes, which are due at the [`clock`](Self::clock) before it.
    pub fn perform(&mut self, reference: Reference, accesses: &mut Vec<BusAccess>) {
        match reference.kind {
            Use::Fetch => {
                self.counts.instructions += 1;
                self.counts.instruction_misses += self.access(BusOp::Fetch, reference, accesses);
            }
            Use::Load | Use::Modify => {
                self.counts.loads += 1;
                self.counts.load_misses += self.access(BusOp::Read, reference, accesses);
                if reference.kind == Use::Modify {
                    self.access(BusOp::Write, reference, accesses);
                }
            }
            Use::Store => {
                self.counts.stores += 1;
                self.counts.store_misses += self.access(BusOp::Write, reference, accesses);
            }
            _ => return self.caches.iter_mut().for_each(|caches| caches.clean(reference, accesses)),
        }
        // A trace of data alone has no other measure of time than its references.
        if reference.kind == Use::Fetch || self.counts.instructions == 0 {
            self.clock += self.cycles_per_instruction;
        }
    }
}

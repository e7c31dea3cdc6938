//! What the user sees of a run while it goes on.

use multiplus::observe::{Next, Observer};
use multiplus::{Cycle, Testbench};
use multiplus_rtl::NEVER;

use crate::console::{Progress, is_interrupted, note};

/// Shows progress, heeds Ctrl-C, and says once if the run only waits for a time-out of millions of cycles.
pub struct Escort {
    progress: Progress,
    next_look: Cycle,
}

impl Escort {
    pub fn new() -> Self {
        Self { progress: Progress::new(), next_look: 0 }
    }
}

impl Observer for Escort {
    fn observe(&mut self, bench: &Testbench) -> Next {
        const LOOK_EVERY: Cycle = 10_000;
        if bench.cycle() >= self.next_look {
            let wait = bench.long_wait().inspect(|wait| note(format_args!("note: {wait}")));
            self.next_look = if wait.is_some() { NEVER } else { bench.cycle() + LOOK_EVERY };
        }
        self.progress.update(|| (bench.progress(), format!("cycle {}", bench.cycle())));
        if is_interrupted() { Next::Stop } else { Next::Change }
    }
}

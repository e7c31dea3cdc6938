//! The loop that shows a run to its observers.

use multiplus_check::CoverageWatch;
use multiplus_rtl::{Cycle, NEVER};

use crate::{Report, Testbench};

/// When an [`Observer`] must be called again. Of several, the earliest has its way, so it may come sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Next {
    /// Never: the run stops at the end of this cycle.
    Stop,
    /// In the next cycle, though nothing may happen in it.
    Cycle,
    /// When anything happens, and in this cycle at the latest.
    By(Cycle),
    /// When anything happens. Idle cycles then cost nothing.
    Change,
}

/// What watches a run: a waveform, a log, coverage, or anything of your own. A closure that takes a
/// `&Testbench` is one, and sees every cycle.
///
/// It is called once for each state of the wires, as a waveform has them. So under a faster network
/// clock it is called several times in a cycle, and is shown each op that ends only in the first.
///
/// ```
/// # use multiplus_testbench::{Op, Scenario, Testbench};
/// let scenario = Scenario::machine(2).set("fabric.clock_ratio", 4).node(0, [Op::write(8, 0, &[7])]);
/// let mut bench = Testbench::new(&scenario.build()?);
/// let valid = bench.signal("cluster_0.data_interface.tx_valid")?;
/// let ready = bench.signal("cluster_0.data_interface.tx_ready")?;
/// let (mut packets, mut ops) = (0, 0);
/// bench.watch(&mut [&mut |bench: &Testbench| {
///     packets += usize::from(bench.read(valid) == 1 && bench.read(ready) == 1);
///     ops += bench.completions().len();
/// }]);
/// assert_eq!((packets, ops), (13, 1));
/// # Ok::<(), multiplus_testbench::Error>(())
/// ```
pub trait Observer {
    /// Looks at the wires.
    fn observe(&mut self, bench: &Testbench) -> Next;
}

impl<F: FnMut(&Testbench)> Observer for F {
    fn observe(&mut self, bench: &Testbench) -> Next {
        self(bench);
        Next::Cycle
    }
}

/// Stops a run at the end of this cycle.
#[derive(Clone, Copy, Debug)]
pub struct Until(pub Cycle);

impl Observer for Until {
    fn observe(&mut self, bench: &Testbench) -> Next {
        if bench.cycle() < self.0 { Next::By(self.0) } else { Next::Stop }
    }
}

impl Observer for CoverageWatch {
    fn observe(&mut self, bench: &Testbench) -> Next {
        self.sample(bench);
        Next::Change
    }
}

impl Testbench {
    /// Runs to the end, or until an observer says [`Next::Stop`]. The present cycle is the first that they see.
    pub fn watch(&mut self, observers: &mut [&mut dyn Observer]) -> Report {
        let mut show = |bench: &Self| {
            observers.iter_mut().fold(Next::Change, |next, observer| next.min(observer.observe(bench)))
        };
        loop {
            let mut next = show(self);
            while self.tick_networks() {
                self.forget_completions();
                next = next.min(show(self));
            }
            let limit = match next {
                Next::Stop => break,
                Next::Cycle => 0,
                Next::By(cycle) => cycle,
                Next::Change => NEVER,
            };
            if !self.advance(limit) {
                break;
            }
        }
        self.report()
    }
}

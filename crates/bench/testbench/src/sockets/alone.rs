//! One block, driven by hand, under the monitor of its pins.

use std::fs::File;
use std::path::{Path, PathBuf};

use multiplus_bus::{ArbiterInputs, ArbiterOutputs};
use multiplus_check::Violation;
use multiplus_check::pins::{ArbiterWatch, InterfaceWatch, Judge, MemoryWatch, SwitchWatch, Terms, Watch};
use multiplus_interface::{Config, Inputs, Outputs};
use multiplus_machine::{MemoryInputs, MemoryOutputs};
use multiplus_message::{Burst, MAX_BURST};
use multiplus_rtl::{Block, Cycle, Design, Edge, Probe, Replacement, Socket, Wires};
use multiplus_switch::{SwitchInputs, SwitchOutputs};
use multiplus_wave::rows::PinRows;
use multiplus_wave::{Output, Recorder, Selection};

use super::replace::check_signals;
use crate::Error;

/// The block's scope, in waveforms and violations.
const SCOPE: &str = "block";

/// A block outside any machine, whose inputs you give cycle by cycle.
///
/// ```
/// use multiplus_bus::{Arbiter, ArbiterInputs};
/// use multiplus_testbench::{Alone, Terms};
///
/// let mut bench = Alone::arbiter(Arbiter::default(), Terms::default())?;
/// assert_eq!(bench.drive(ArbiterInputs { request: 0b110 })?.grant, 0);
/// assert_eq!(bench.drive(ArbiterInputs { request: 0b110 })?.grant, 0b010);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Alone<In, Out, W, Ram = ()> {
    socket: Socket<In, Out, Ram>,
    watch: W,
    /// The RAM that the block is lent: for a memory, the bytes of its node's access.
    pub ram: Ram,
    now: Cycle,
    waveform: Option<(Recorder, PinRows, PathBuf)>,
}

impl Alone<SwitchInputs, SwitchOutputs, SwitchWatch> {
    /// A switch of the machine's 8-bit packets.
    pub fn switch(
        block: impl Block<In = SwitchInputs, Out = SwitchOutputs> + Send + 'static,
        terms: Terms,
    ) -> Result<Self, Error> {
        Self::new(Box::new(block), SwitchWatch::new(Judge::new(SCOPE, terms), 8), ())
    }
}

impl Alone<ArbiterInputs, ArbiterOutputs, ArbiterWatch> {
    /// An arbiter.
    pub fn arbiter(
        block: impl Block<In = ArbiterInputs, Out = ArbiterOutputs> + Send + 'static,
        terms: Terms,
    ) -> Result<Self, Error> {
        Self::new(Box::new(block), ArbiterWatch::new(Judge::new(SCOPE, terms)), ())
    }
}

impl Alone<Inputs, Outputs, InterfaceWatch> {
    /// A network interface with these parameters, and one clock.
    pub fn interface(
        block: impl Block<In = Inputs, Out = Outputs> + Send + 'static,
        config: Config,
        terms: Terms,
    ) -> Result<Self, Error> {
        Self::new(Box::new(block), InterfaceWatch::new(Judge::new(SCOPE, terms), config), ())
    }
}

impl Alone<MemoryInputs, MemoryOutputs, MemoryWatch, Burst> {
    /// A memory.
    pub fn memory(
        block: impl Block<Burst, In = MemoryInputs, Out = MemoryOutputs> + Send + 'static,
        terms: Terms,
    ) -> Result<Self, Error> {
        Self::new(Box::new(block), MemoryWatch::new(Judge::new(SCOPE, terms)), [0; MAX_BURST])
    }
}

impl<In: Wires, Out: Wires, W: Watch<In, Out>, Ram> Alone<In, Out, W, Ram> {
    /// Any block, under any monitor.
    pub fn new(block: Replacement<In, Out, Ram>, watch: W, ram: Ram) -> Result<Self, Error> {
        let checked = watch.judge().terms().check(W::WAIVABLE).and_then(|()| check_signals(&*block));
        checked.map_err(|cause| Error::new("the block", cause))?;
        Ok(Self { socket: Socket::new(0, block), watch, ram, now: 0, waveform: None })
    }

    /// Writes its pins, its registers and the rows of its links to a VCD, from the next cycle until it is finished or dropped.
    pub fn trace(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.finish()?;
        let mut pins = Probe::describing();
        self.socket.probe(&mut pins);
        let rows = PinRows::new(pins.signals().iter().map(|pin| (&*pin.name, pin.width)));
        let (path, signals) =
            (path.as_ref(), Selection::choose(&Scope(&self.socket, &rows), |_| true, |_| true));
        let signals = signals.map_err(|error| Error::new(path.display(), error))?;
        let file = File::create(path).map_err(|error| Error::unwritable(path.display(), &error))?;
        self.waveform =
            Some((Recorder::start(signals, vec![Output::Vcd(Box::new(file))]), rows, path.into()));
        Ok(())
    }

    /// One cycle, with these inputs. Returns the outputs in it, before the clock edge that ends it.
    /// A violation by the inputs is laid to the block `testbench`.
    pub fn drive(&mut self, inputs: In) -> Result<Out, Box<Violation>> {
        self.socket.settle(inputs);
        let (now, outputs) = (self.now, *self.socket.pins().1);
        if let Some((recorder, rows, _)) = &mut self.waveform {
            let mut pins = Probe::default();
            self.socket.probe(&mut pins);
            rows.observe(|pin| pins.values()[pin]);
            recorder.sample(&Scope(&self.socket, rows), now);
        }
        let checked = match self.watch.misuse(&inputs, &outputs) {
            Some((rule, detail)) => Err(Violation::boxed(rule, &"testbench", format_args!("{detail}"))),
            None => self.watch.observe(now, &inputs, &outputs),
        };
        self.socket.tick(Edge::lending(now, &mut self.ram));
        self.now += 1;
        checked.map(|()| outputs).map_err(|violation| Box::new(violation.at(now)))
    }

    /// The cycle that [`drive`](Self::drive) gives next.
    pub fn cycle(&self) -> Cycle {
        self.now
    }

    /// Its judge, which knows how often each waived rule was broken.
    pub fn judge(&self) -> &Judge {
        self.watch.judge()
    }
}

impl<In, Out, W, Ram> Alone<In, Out, W, Ram> {
    /// Ends any waveform, and says whether it could be written.
    pub fn finish(&mut self) -> Result<(), Error> {
        let Some((recorder, _, path)) = self.waveform.take() else { return Ok(()) };
        recorder
            .finish(self.now.saturating_sub(1))
            .map_err(|failure| Error::unwritable(path.display(), &failure.error))
    }
}

/// A test that fails, and so returns early, is the one that needs its waveform.
impl<In, Out, W, Ram> Drop for Alone<In, Out, W, Ram> {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

struct Scope<'a, In, Out, Ram>(&'a Socket<In, Out, Ram>, &'a PinRows);

impl<In: Wires, Out: Wires, Ram> Design for Scope<'_, In, Out, Ram> {
    fn blocks(&self) -> usize {
        1
    }

    fn path(&self, _: usize) -> String {
        SCOPE.into()
    }

    fn probe(&self, _: usize, probe: &mut Probe) {
        self.1.probe(probe);
        self.0.probe(probe);
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        visit(0);
    }
}

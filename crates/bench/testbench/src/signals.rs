//! A testbench's signals, by name.

use std::fmt;

use multiplus_property::Checker;
use multiplus_rtl::{Design, Detail, Format, Names, Probe, Wide};

use crate::rigs::{MachineRig, Programs};
use crate::{Error, Testbench};

/// A signal that has been looked up once, to be read in every cycle.
#[derive(Clone, Copy, Debug)]
pub struct SignalHandle {
    pub(crate) block: usize,
    pub(crate) index: usize,
    format: Format,
}

/// The value of a signal. It compares with a number, or with a state's name.
///
/// # Panics
/// On a comparison with a name that the signal does not have, which could never be equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    bits: u64,
    names: Option<&'static Names>,
}

impl Value {
    /// The wires, or a state's code.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The name, if the signal is a state or a code.
    pub fn name(self) -> Option<&'static str> {
        self.names.map(|names| names.values[self.bits as usize])
    }
}

impl PartialEq<u64> for Value {
    fn eq(&self, bits: &u64) -> bool {
        self.bits == *bits
    }
}

impl PartialEq<&str> for Value {
    #[track_caller]
    fn eq(&self, name: &&str) -> bool {
        let Some(Names { values, .. }) = self.names else {
            panic!("{name:?} is compared with a signal that has no named values; compare it with a number");
        };
        assert!(
            values.contains(name),
            "{name:?} is no value of this signal; its names are {}",
            values.join(", ")
        );
        self.name() == Some(name)
    }

    #[track_caller]
    #[expect(clippy::partialeq_ne_impl, reason = "so that a panic names the caller's line")]
    fn ne(&self, name: &&str) -> bool {
        !self.eq(name)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => formatter.pad(name),
            None => write!(formatter, "{:#x}", self.bits),
        }
    }
}

impl Testbench {
    /// Looks up a signal, by a name that `multiplus signals` lists.
    pub fn signal(&self, name: &str) -> Result<SignalHandle, Error> {
        let (block, index, signal) =
            multiplus_wave::find_signal(self, name).map_err(|error| Error::new(&self.plan().name, error))?;
        Ok(SignalHandle { block, index, format: signal.format })
    }

    /// A signal's value in this cycle.
    ///
    /// # Panics
    /// It may, if the handle came from a testbench with other hardware.
    pub fn read(&self, signal: SignalHandle) -> Value {
        let mut probe = Probe::default();
        self.probe(signal.block, &mut probe);
        let names = if let Format::Named(names) = signal.format { Some(names) } else { None };
        Value { bits: probe.values()[signal.index], names }
    }

    /// The hardware's blocks, then one for the testbench itself, one for each async program, and one for each
    /// instance of a property.
    pub fn design(&self) -> &dyn Design {
        self
    }

    #[inline]
    fn programs(&self) -> Option<&Programs> {
        self.rig::<MachineRig>()?.sequencers.programs.as_deref()
    }

    fn first_property(&self) -> usize {
        self.rig.hardware().blocks() + 1 + self.programs().map_or(0, Programs::len)
    }

    /// The properties, and the block's number among them, if it is one.
    fn as_property(&self, block: usize) -> Option<(&Checker, usize)> {
        self.checker().zip(block.checked_sub(self.first_property()))
    }

    /// The programs, and the block's number among them, if it is one.
    fn as_program(&self, block: usize) -> Option<(&Programs, usize)> {
        self.programs().zip(block.checked_sub(self.rig.hardware().blocks() + 1))
    }
}

impl Design for Testbench {
    fn blocks(&self) -> usize {
        self.first_property() + self.checker().map_or(0, Checker::blocks)
    }

    fn path(&self, block: usize) -> String {
        if let Some((checker, block)) = self.as_property(block) {
            return checker.path(block);
        }
        if let Some((programs, block)) = self.as_program(block) {
            return programs.path(block);
        }
        match self.machine() {
            _ if block == self.rig.hardware().blocks() => "testbench".into(),
            Some(machine) => machine.path(block),
            None => format!("fabric.{}", self.rig.hardware().path(block)),
        }
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        if block < self.rig.hardware().blocks() {
            let before = probe.values().len();
            self.rig.hardware().probe(block, probe);
            return self.injector.forces.show(block, before, probe);
        }
        if let Some((checker, block)) = self.as_property(block) {
            return checker.probe(block, probe);
        }
        if let Some((programs, block)) = self.as_program(block) {
            return programs.probe(block, probe);
        }
        probe.bit("violation", matches!(self.ending, Some(crate::Ending::Violation(_))));
        self.injector.probe(self.cycle(), probe);
    }

    fn lane_of(&self, block: usize) -> Option<(usize, usize)> {
        (block < self.rig.hardware().blocks()).then(|| self.rig.hardware().lane_of(block))?
    }

    fn is_word_active(&self, word: usize) -> bool {
        self.injector.forces.touch_links() || self.rig.hardware().is_word_active(word)
    }

    fn probe_word(&self, word: usize, detail: Detail, visit: &mut dyn FnMut(&[Wide]) -> bool) {
        let (forces, mut places) = (&self.injector.forces, 0..);
        if detail == Detail::Brief || !forces.touch_links() {
            return self.rig.hardware().probe_word(word, detail, visit);
        }
        self.rig.hardware().probe_word(word, detail, &mut |wires| {
            visit(
                places
                    .next()
                    .and_then(|place| forces.show_lanes(word, place, wires))
                    .as_deref()
                    .unwrap_or(wires),
            )
        });
    }

    fn clock_phase(&self) -> (u8, u8) {
        self.rig.hardware().clock_phase()
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        self.rig.hardware().visit_active(visit);
        self.visit_own(visit);
    }

    fn visit_active_outside_lanes(&self, detail: Detail, visit: &mut dyn FnMut(usize)) {
        self.rig.hardware().visit_active_outside_lanes(detail, visit);
        self.visit_own(visit);
    }
}

impl Testbench {
    fn visit_own(&self, visit: &mut dyn FnMut(usize)) {
        let own = self.rig.hardware().blocks();
        visit(own);
        self.injector.forces.blocks().filter(|&block| self.lane_of(block).is_none()).for_each(&mut *visit);
        self.programs().into_iter().flat_map(Programs::active).for_each(|block| visit(own + 1 + block));
        if let Some(checker) = self.checker() {
            checker.visit_active(&mut |block| visit(self.first_property() + block));
        }
    }
}

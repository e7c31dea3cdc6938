//! Reaching into a run: holding wires, and reading memory.

use std::ops::Range;

use multiplus_input::{quoted, suggest};
use multiplus_machine::{MasterId, Part, Side};
use multiplus_message::{Address, NODE_BYTES};
use multiplus_rtl::{Cycle, Design, Format, NEVER, Probe, Signal};
use multiplus_scenario::description::Level;

use crate::forces::{Hold, Wire};
use crate::{Error, SignalHandle, Testbench};

/// The wires that a `level` stands for on a `signal`.
fn bits(level: &Level, signal: &Signal) -> Result<u64, String> {
    let most = match signal.format {
        Format::Named(names) => names.values.len() as u64 - 1,
        _ => u64::MAX >> (64 - signal.width),
    };
    match (level, signal.format) {
        (&Level::Number(number), _) if number <= most => Ok(number),
        (Level::Name(name), Format::Named(names)) => {
            let code = names.values.iter().position(|own| own.eq_ignore_ascii_case(name.trim()));
            let hint = || suggest(name, names.values.iter().copied());
            code.map(|code| code as u64)
                .ok_or_else(|| format!("`{}` is never {}; {}", signal.name, quoted(name), hint()))
        }
        _ => Err(format!("`{}` takes a number from 0 to {}", signal.name, Level::Number(most))),
    }
}

impl Testbench {
    /// Holds a wire of a link or a bus at a number, or at a state's name, from the next cycle until it is
    /// [released](Self::release). The monitors judge what follows.
    ///
    /// ```
    /// # use multiplus_testbench::{Op, Scenario, Testbench};
    /// let mut bench = Testbench::new(&Scenario::machine(1).node(0, [Op::write(1, 0, &[7])]).build()?);
    /// let grant = bench.signal("cluster_0.data_bus.grant")?;
    /// bench.force(grant, 0)?;
    /// while bench.cycle() < 100 {
    ///     bench.tick();
    /// }
    /// assert_eq!(bench.memory(1, 0, 1)?, [0]);
    /// bench.release(grant);
    /// assert!(bench.run().passed());
    /// assert_eq!(bench.memory(1, 0, 1)?, [7]);
    /// # Ok::<(), multiplus_testbench::Error>(())
    /// ```
    pub fn force(&mut self, signal: SignalHandle, value: impl Into<Level>) -> Result<(), Error> {
        // It may yet be released, so no monitor may take it to last for good.
        let hold = self.hold(signal, &value.into(), self.cycle() + 1..NEVER - 1);
        let hold = hold.map_err(|(_, cause)| Error::new(self.path(signal.block), cause))?;
        self.release(signal);
        self.injector.add_force(hold);
        Ok(())
    }

    /// Gives a signal back to its driver, from the next cycle on.
    pub fn release(&mut self, signal: SignalHandle) {
        self.injector.release((signal.block, signal.index), self.cycle() + 1);
    }

    pub(crate) fn apply_scenario_forces(&mut self) -> Result<(), Error> {
        for force in self.plan().forces.clone() {
            let signal = self.signal(&force.signal).map_err(|error| force.error("signal", error.cause()))?;
            let hold = self.hold(signal, &force.value, force.cycles.clone());
            self.injector.add_force(hold.map_err(|(key, cause)| force.error(key, &cause))?);
        }
        Ok(())
    }

    /// An error says whether it is about the `signal` or the `value`.
    fn hold(
        &self,
        handle: SignalHandle,
        level: &Level,
        cycles: Range<Cycle>,
    ) -> Result<Hold, (&'static str, String)> {
        let (SignalHandle { block, index, .. }, mut probe) = (handle, Probe::describing());
        self.probe(block, &mut probe);
        let (signals, part) = (probe.signals(), self.part(block));
        let wire = |signal: &Signal, value| Wire::named(part?, self.plan().cube(), &signal.name, value);
        let refusal = || {
            let others =
                Vec::from_iter(signals.iter().filter(|own| wire(own, 0).is_some()).map(|own| &*own.name));
            let others = if others.is_empty() { "none".into() } else { others.join(", ") };
            let name = &signals[index].name;
            (
                "signal",
                format!(
                    "`{name}` drives no link or bus, so it cannot be forced; in its block these can: {others}"
                ),
            )
        };
        wire(&signals[index], 0).ok_or_else(refusal)?;
        let value = bits(level, &signals[index]).map_err(|cause| ("value", cause))?;
        let wire = wire(&signals[index], value).ok_or_else(refusal)?;
        Ok(Hold { signal: (block, index), lane: self.lane_of(block), value, wire, cycles })
    }

    /// What a block of its [design](Self::design) is, if it is of a machine or an n-cube.
    pub fn part(&self, block: usize) -> Option<Part> {
        match self.machine() {
            _ if block >= self.rig.hardware().blocks() => None,
            Some(machine) => Some(machine.part(block)),
            None => self.fabric().map(|_| Part::Switch(Side::Data, block)),
        }
    }

    /// The bytes that a node's memory holds in this cycle. Of one that has been replaced, they are what it has committed.
    pub fn memory(&self, node: usize, offset: usize, length: usize) -> Result<Vec<u8>, Error> {
        let error = |cause: &str| Error::new(format_args!("the memory of node {node}"), cause);
        let fitted = self.machine().filter(|machine| machine.config().has(MasterId::node(node)));
        let (machine, monitors) =
            fitted.zip(self.monitors()).ok_or_else(|| error("there is no such node"))?;
        let end = offset.checked_add(length).filter(|&end| end <= NODE_BYTES as usize);
        let end = end.ok_or_else(|| error("these bytes reach beyond its 64 MiB"))?;
        let word = |word: usize| match machine.storage(node) {
            Some(storage) => storage.word(8 * word as u32).to_be_bytes(),
            None => monitors.scoreboard.shadow.read(Address::new(node, 8 * word as u32), 8).as_chunks().0[0],
        };
        Ok((offset / 8..end.div_ceil(8)).flat_map(word).skip(offset % 8).take(length).collect())
    }
}

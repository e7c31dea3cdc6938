//! Records a run's inputs, as the testbench in hdl-traces/tb/cosim replays them.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use multiplus_fabric::Fabric;
use multiplus_interface::WhenFull;
use multiplus_machine::{Machine, MasterId, Side};
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Design, Probe};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::subject::{Hardware, Subject};

/// Numbered as in cosim.v.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Input {
    Finish,
    Flip,
    Offer,
    Sink,
    Setting,
    Slowdown,
}

#[derive(Default)]
struct Recorder {
    cycle: Cycle,
    text: String,
    /// The inputs that are not zero.
    levels: FxHashMap<(Input, usize), u64>,
    cores: FxHashMap<MasterId, String>,
}

/// Runs `subject` to its end, and writes the stimulus into `folder`.
pub fn record(subject: &mut dyn Subject, folder: &Path) -> Result<()> {
    let mut recorder = Recorder::default();
    let mut memories = Vec::new();
    if let Hardware::Machine(machine) = subject.hardware() {
        recorder.settings(machine)?;
        recorder.cores = machine.config().masters().map(|master| (master, String::new())).collect();
        let blocks: FxHashMap<_, _> =
            (0..machine.blocks()).map(|block| (machine.path(block), block)).collect();
        let block = |node| blocks[&format!("{}.memory", MasterId::node(node).path())];
        memories = machine.config().nodes().map(|node| (node, block(node))).collect();
    }
    loop {
        match subject.hardware() {
            Hardware::Fabric(fabric) => {
                recorder.edge(fabric);
                recorder.flips(fabric, 0);
            }
            Hardware::Machine(machine) => {
                recorder.starts(machine);
                for side in Side::BOTH {
                    recorder.flips(machine.network(side), side as usize);
                }
                let mut probe = Probe::default();
                for &(node, block) in &memories {
                    let asked =
                        subject.slowdown(node).unwrap_or_else(|| slowdown(machine, block, &mut probe));
                    recorder.set(Input::Slowdown, node, asked.min(u32::MAX.into()));
                }
            }
        }
        if !subject.step() {
            return recorder.finish(folder);
        }
        recorder.cycle += 1;
    }
}

/// A memory's first two signals are `wait_states` and `dead`.
fn slowdown(machine: &Machine, block: usize, probe: &mut Probe) -> Cycle {
    probe.clear();
    machine.probe(block, probe);
    if probe.values()[1] == 0 { probe.values()[0] } else { Cycle::MAX }
}

impl Recorder {
    fn write(&mut self, input: Input, index: usize, value: u64) {
        writeln!(self.text, "{:x} {:x} {index:x} {value:x}", self.cycle, input as u8)
            .expect("a string grows");
    }

    fn set(&mut self, input: Input, index: usize, value: u64) {
        let key = (input, index);
        let before = if value == 0 { self.levels.remove(&key) } else { self.levels.insert(key, value) };
        if before.unwrap_or(0) != value {
            self.write(input, index, value);
        }
    }

    fn settings(&mut self, machine: &Machine) -> Result<()> {
        let config = machine.config().interface();
        let (slots, stall) = (config.receive_slots as u64, config.when_full == WhenFull::Stall);
        let settings =
            [config.timing.retry_wait, config.timing.watchdog, config.timeout, slots, stall.into()];
        for (index, value) in settings.into_iter().enumerate() {
            u32::try_from(value).map_err(|_| format!("{value} is beyond the twin's 32-bit timers"))?;
            self.set(Input::Setting, index, value);
        }
        Ok(())
    }

    /// What the sources offer, and whether the sinks are ready.
    fn edge(&mut self, fabric: &Fabric) {
        let (cube, width) = (fabric.cube(), fabric.cube().packet_width());
        for port in 0..cube.ports() {
            let offer = fabric.sent(Link { level: 0, line: port });
            let wires = u64::from(offer.valid) << (width + 1) | u64::from(offer.packet.wires(width));
            self.set(Input::Offer, port, wires);
            self.set(Input::Sink, port, fabric.received(cube.exit(port)).ready.into());
        }
    }

    /// A fault of any kind is, in each cycle, a set of wires whose two ends differ.
    fn flips(&mut self, fabric: &Fabric, network: usize) {
        let (cube, width) = (fabric.cube(), fabric.cube().packet_width());
        for number in 0..cube.links() {
            let link = Link { level: number / cube.ports(), line: number % cube.ports() };
            let [sent, received] = [fabric.sent(link), fabric.received(link)].map(|end| {
                (u64::from(end.ready) << 1 | u64::from(end.valid)) << (width + 1)
                    | u64::from(end.packet.wires(width))
            });
            self.set(Input::Flip, network * cube.links() + number, sent ^ received);
        }
    }

    fn starts(&mut self, machine: &Machine) {
        for (master, side, word) in machine.starting() {
            let beats = if word.is_read() { 0 } else { word.beats() };
            // Ones on the unused lanes, which the twin must not let through.
            let data = (0..beats).map(|beat| word.load(machine.burst(master), beat) | !word.lanes());
            let numbers = [self.cycle, side as u64, word.0, beats.into()].into_iter().chain(data);
            self.cores.entry(master).or_default().extend(numbers.map(|number| format!("{number:x} ")));
        }
    }

    fn finish(mut self, folder: &Path) -> Result<()> {
        self.write(Input::Finish, 0, 0);
        fs::create_dir_all(folder)?;
        for (master, accesses) in self.cores {
            let name = format!("core_{}", 16 * master.cluster() + master.module());
            fs::write(folder.join(name), format!("{accesses}{:x}\n", Cycle::MAX))?;
        }
        Ok(fs::write(folder.join("inputs"), self.text)?)
    }
}

//! All the model's signals in one cycle, as a flat list.

use multiplus_machine::{Machine, MasterId};
use multiplus_message::Word;
use multiplus_rtl::{Named, Probe, Signal};
use rustc_hash::FxHashMap;

use crate::subject::Hardware;

pub struct Sampler {
    /// With their full names.
    pub signals: Vec<Signal>,
    probe: Probe,
    words: FxHashMap<MasterId, Word>,
}

impl Sampler {
    pub fn new(hardware: Hardware) -> Self {
        let mut sampler =
            Self { signals: Vec::new(), probe: Probe::describing(), words: FxHashMap::default() };
        let design = hardware.design();
        for block in 0..design.blocks() {
            sampler.probe.scope(design.path(block), |probe| design.probe(block, probe));
        }
        if let Hardware::Machine(machine) = hardware {
            sampler.cores(machine, true);
        }
        sampler.signals = std::mem::take(&mut sampler.probe).signals().to_vec();
        sampler
    }

    /// The values of [`signals`](Self::signals). Call it in every cycle.
    pub fn sample(&mut self, hardware: Hardware) -> &[u64] {
        self.probe.clear();
        let design = hardware.design();
        (0..design.blocks()).for_each(|block| design.probe(block, &mut self.probe));
        if let Hardware::Machine(machine) = hardware {
            self.cores(machine, false);
        }
        self.probe.values()
    }

    /// Burst RAMs have no probe, so each is summed after a read, as in tb/cosim/multiplus_core.v.
    fn cores(&mut self, machine: &Machine, named: bool) {
        self.words.extend(machine.starting().map(|(master, _, word)| (master, word)));
        let sums: FxHashMap<_, _> = (machine.finished())
            .map(|(master, response)| (master, response, self.words[&master]))
            .filter(|(_, response, word)| word.is_read() && response.status.name() == "OK")
            .map(|(master, _, word)| {
                let term =
                    |beat| word.load(machine.burst(master), beat).wrapping_mul(2 * u64::from(beat) + 1);
                (master, (0..word.beats()).map(term).fold(0, u64::wrapping_add))
            })
            .collect();
        for master in machine.config().masters() {
            let (path, sum) = (if named { master.path() } else { String::new() }, sums.get(&master));
            self.probe.bit(format_args!("{path}.core.has_read"), sum.is_some());
            self.probe.hex(format_args!("{path}.core.burst_sum"), 64, sum.copied().unwrap_or(0));
        }
    }
}

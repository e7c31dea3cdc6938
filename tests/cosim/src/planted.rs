//! Bugs planted in a copy of the twin, to show that the comparison can fail, and fails at once.

use std::fs;
use std::path::Path;

use multiplus_rtl::{Cycle, Format};

use crate::compare::Verdict;
use crate::coverage::Coverage;
use crate::sampler::Sampler;
use crate::simulator::{RTL, Simulator, WORK, files};
use crate::subject::Case;
use crate::{Result, cases, cosimulate, names};

pub struct Bug {
    pub name: &'static str,
    module: &'static str,
    right: &'static str,
    wrong: &'static str,
    simulator: Simulator,
    case: fn() -> Case,
    /// The bug must show in the first cycle in which such a signal of the model has this value.
    /// That is found without the twin.
    shows: (&'static str, &'static str),
}

fn machine() -> Case {
    cases::machine(cases::odd_machine(), 1, 5000)
}

pub const BUGS: &[Bug] = &[
    Bug {
        name: "a FIFO is full one packet early",
        module: "fifo",
        right: "CAPACITY = DEPTH;",
        wrong: "CAPACITY = DEPTH - 1;",
        simulator: Simulator::Verilator,
        case: || cases::fabric(8, 16, 0, 5000),
        shows: ("fifo_count", "15"),
    },
    Bug {
        name: "a timer fires one cycle late",
        module: "slots",
        right: "<= now + timeout;",
        wrong: "<= now + timeout + 1;",
        simulator: Simulator::Icarus,
        case: machine,
        shows: ("slot_#.status", "TIMEOUT"),
    },
    Bug {
        name: "reset misses the arbiter's pointer",
        module: "arbiter",
        right: "first <= 0;",
        wrong: "",
        simulator: Simulator::Icarus,
        case: machine,
        shows: ("arbiter.first", "0"),
    },
    Bug {
        name: "a misaligned DMA reads only one burst",
        module: "dma",
        right: "!= 0 ? READ_2 : WRITE",
        wrong: "!= 0 ? WRITE : WRITE",
        simulator: Simulator::Icarus,
        case: machine,
        shows: ("dma.state", "READ_2"),
    },
    Bug {
        name: "a parity error passes for success",
        module: "deserialiser",
        right: "tag[7:5] == KIND_DAMAGED || damaged ?",
        wrong: "1'b0 ?",
        simulator: Simulator::Icarus,
        case: machine,
        shows: ("slot_#.status", "PARITY_ERROR"),
    },
];

impl Bug {
    pub fn catch(&self) -> Result<String> {
        let rtl = Path::new(WORK).join("planted");
        fs::create_dir_all(&rtl)?;
        for file in files(RTL)? {
            fs::copy(&file, rtl.join(file.file_name().expect("it is a file")))?;
        }
        let file = rtl.join(format!("multiplus_{}.v", self.module));
        let source = fs::read_to_string(&file)?;
        if source.matches(self.right).count() != 1 {
            return Err(format!("{} does not have `{}` just once", file.display(), self.right).into());
        }
        fs::write(file, source.replace(self.right, self.wrong))?;

        let due = self.due()?;
        match cosimulate(&(self.case)(), self.simulator, &rtl, &mut Coverage::default())? {
            Verdict::Differ(mismatch) if mismatch.cycle == due => {
                Ok(format!("caught in cycle {due}, at {}", mismatch.signals[0].0.name))
            }
            Verdict::Differ(mismatch) => Err(format!("due in cycle {due}, but {mismatch}").into()),
            Verdict::Agree { .. } => Err("not caught".into()),
        }
    }

    fn due(&self) -> Result<Cycle> {
        let (pattern, shown) = self.shows;
        let mut subject = ((self.case)().start)();
        let mut sampler = Sampler::new(subject.hardware());
        let mut watched = Vec::new();
        for (index, signal) in sampler.signals.iter().enumerate() {
            if names::ends_with(&signal.name, pattern) {
                let value = match signal.format {
                    Format::Named(names) => names.values.iter().position(|&name| name == shown),
                    _ => shown.parse().ok(),
                };
                watched.push((index, value.ok_or("the signal has no such value")? as u64));
            }
        }
        for cycle in 0.. {
            let values = sampler.sample(subject.hardware());
            if watched.iter().any(|&(index, value)| values[index] == value) {
                return Ok(cycle);
            }
            if !subject.step() {
                break;
            }
        }
        Err("the run never comes to where the bug would show".into())
    }
}

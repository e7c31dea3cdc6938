//! Builds the twin for a simulator, and runs it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use multiplus_fabric::Fabric;
use multiplus_rtl::{Design, Probe};

use crate::subject::Hardware;
use crate::{Result, names};

/// Where the twin's sources are, from the root of the repository.
pub const RTL: &str = "hdl-traces/rtl";
const TB: &str = "hdl-traces/tb";
/// Where builds and stimulus go.
pub const WORK: &str = "target/twin/cosim";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Simulator {
    Verilator,
    /// Four-state, so a register that reset misses shows.
    Icarus,
}

/// A build of the twin.
pub struct Twin {
    simulator: Simulator,
    program: PathBuf,
}

/// A switch probes each slot of its FIFOs.
fn depth(fabric: &Fabric) -> usize {
    let mut probe = Probe::describing();
    fabric.probe(0, &mut probe);
    probe.signals().iter().filter(|signal| names::ends_with(&signal.name, "output_0.fifo_#")).count()
}

/// The macros that give the testbench its shape. All else is an input, so that runs share builds.
fn shape(hardware: Hardware) -> Vec<String> {
    let macros = match hardware {
        Hardware::Fabric(fabric) => vec![("STAGES", fabric.cube().stages()), ("DEPTH", depth(fabric))],
        Hardware::Machine(machine) => {
            let config = machine.config();
            vec![
                ("STAGES", config.cube().stages()),
                ("DEPTH", config.fifo_depth),
                ("CLUSTERS", config.clusters),
                ("NODES", config.nodes_per_cluster),
                ("IOS", config.io_per_cluster),
                ("SYNC_STAGES", config.timing.sync_stages),
                ("RECEIVE_SLOTS", config.interface().receive_slots.max(11 * config.clusters)),
            ]
        }
    };
    let macros = macros.into_iter().map(|(name, value)| format!("-D{name}={value}"));
    macros.chain(["-DMULTIPLUS_FAULTS".into()]).collect()
}

/// The program that an environment variable names, or else the usual one.
fn tool(name: &str) -> Command {
    Command::new(std::env::var_os(name.to_uppercase()).unwrap_or(name.into()))
}

/// Runs a command to its end, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.output().map_err(|error| format!("cannot run {program}: {error}; see docs/twin.md"))?;
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() { Ok(out) } else { Err(format!("{command:?} failed:\n{out}{err}").into()) }
}

/// The files of a folder, in order.
pub fn files(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

impl Twin {
    /// Builds the sources in `rtl` to the shape of `hardware`.
    pub fn build(simulator: Simulator, hardware: Hardware, rtl: &Path) -> Result<Self> {
        let program = match simulator {
            Simulator::Verilator => verilate(&shape(hardware), rtl)?,
            Simulator::Icarus => {
                fs::create_dir_all(WORK)?;
                let program = Path::new(WORK).join("twin.vvp");
                let mut iverilog = tool("iverilog");
                iverilog.arg("-g2012").args(shape(hardware)).arg("-I").arg(rtl).arg("-y").arg(rtl);
                output(iverilog.arg("-o").arg(&program).args(["cosim", "multiplus_core"].map(testbench)))?;
                program
            }
        };
        Ok(Self { simulator, program })
    }

    /// Starts it, with the dump on its standard output.
    pub fn spawn(&self, stimulus: &Path) -> Result<Child> {
        let mut command = match self.simulator {
            Simulator::Verilator => Command::new(&self.program),
            Simulator::Icarus => tool("vvp"),
        };
        if self.simulator == Simulator::Icarus {
            // Unbuffered, so that its greeting comes before the dump.
            command.arg("-i").arg(&self.program);
        }
        Ok(command.arg(format!("+stimulus={}", stimulus.display())).stdout(Stdio::piped()).spawn()?)
    }
}

fn testbench(module: &str) -> String {
    format!("{TB}/cosim/{module}.v")
}

/// Keeps each build under a hash of all that went into it, since a fresh checkout has new time stamps.
fn verilate(shape: &[String], rtl: &Path) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (shape, output(tool("verilator").arg("--version"))?).hash(&mut hasher);
    for folder in [rtl.to_owned(), format!("{TB}/cosim").into(), format!("{TB}/shared").into()] {
        for file in files(folder)? {
            fs::read(file)?.hash(&mut hasher);
        }
    }
    let program = PathBuf::from(format!("{WORK}/twin-{:016x}", hasher.finish()));
    if !program.exists() {
        eprintln!("building {}", shape.join(" "));
        output(Command::new(format!("{TB}/cosim/verilate.sh")).arg(&program).arg(rtl).args(shape))?;
    }
    Ok(program)
}

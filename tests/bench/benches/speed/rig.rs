//! The programs under measurement, and their inputs.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::Result;
use crate::process::{Cost, measure};

/// Reads, writes and fetches of every size, back to back on all 1,280 masters. Over 99% are remote.
pub fn busy_machine(accesses: usize) -> String {
    format!(
        "[machine]\nclusters = 128\n[traffic]\naccesses = {accesses}\nmix = {{ read = 4, write = 4, fetch = 1 }}\n"
    )
}

/// Uniform 12-packet messages.
pub fn random_fabric(ports: usize, load: f64, cycles: usize) -> String {
    format!(
        "[fabric]\nports = {ports}\n[traffic]\nload = {load:?}\npackets = [12]\ncycles = {cycles}\ndrain = {}\n",
        10 * cycles
    )
}

pub struct Rig {
    model: PathBuf,
    peers: PathBuf,
    folder: TempDir,
}

/// A run of the model.
pub struct Run {
    pub cost: Cost,
    pub cycles: u64,
}

impl Run {
    pub fn cycles_per_second(&self) -> f64 {
        self.cycles as f64 / self.cost.cpu
    }
}

impl Rig {
    pub fn new(model: PathBuf, peers: PathBuf) -> Result<Self> {
        Ok(Self { model, peers, folder: TempDir::new()? })
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    /// Runs the model, with its default checks, on a scenario's text.
    pub fn model(&self, scenario: &str, flags: &[&str]) -> Result<Run> {
        fs::write(self.path("scenario.toml"), scenario)?;
        let mut command = Command::new(&self.model);
        let cost =
            measure(command.current_dir(&self.folder).args(["run", "scenario.toml", "--json"]).args(flags))?;
        let report: serde_json::Value = serde_json::from_str(&cost.output)?;
        Ok(Run { cycles: report["cycles"].as_u64().ok_or("the report has no cycles")?, cost })
    }

    pub fn command(&self, arguments: &[&str]) -> Result<Cost> {
        measure(Command::new(&self.model).current_dir(&self.folder).args(arguments))
    }

    pub fn peer(&self, name: &str, files: &[&str]) -> Result<Cost> {
        measure(Command::new(self.peers.join(name)).current_dir(&self.folder).args(files))
    }

    /// Writes random traffic for 128 ports as the message file `name`. Returns its scenario.
    pub fn message_file(&self, name: &str, load: f64, cycles: usize) -> Result<String> {
        self.model(&random_fabric(128, load, cycles), &["--log", "log.csv"])?;
        let mut file = BufWriter::new(File::create(self.path(name))?);
        // Line by line, because a child's peak memory starts from that of this process.
        for line in BufReader::new(File::open(self.path("log.csv"))?).lines() {
            writeln!(file, "{}", line?.rsplitn(3, ',').last().unwrap_or_default())?;
        }
        file.flush()?;
        Ok(format!("[fabric]\nports = 128\nmessages = '{name}'\n"))
    }
}

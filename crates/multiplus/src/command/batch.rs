//! What the commands that make many runs share.

use std::num::NonZero;
use std::path::Path;

use clap::Args;
use multiplus::Checks;
use multiplus_study::{Document, Stop, Workers};

use crate::args::CheckLevel;
use crate::companions;
use crate::console::{self, Failure, Tally, Verdict};
use crate::outputs::Outputs;

#[derive(Debug, Args)]
pub struct BatchArgs {
    /// How many runs go at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Which monitors run
    #[arg(long, value_name = "LEVEL", default_value = "default")]
    check: CheckLevel,
}

/// Why such a command ended early.
pub enum Halt {
    Stop(Stop),
    Failure(Failure),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

impl BatchArgs {
    /// Does `work` with workers that show their progress and heed Ctrl-C.
    pub fn with_workers(
        &self,
        work: impl FnOnce(Workers<'_>) -> Result<Verdict, Halt>,
    ) -> Result<Verdict, Failure> {
        with_workers(self.jobs, self.check.into(), work)
    }
}

/// The same, for so many `jobs` and these `checks`.
pub fn with_workers(
    jobs: Option<u16>,
    checks: Checks,
    work: impl FnOnce(Workers<'_>) -> Result<Verdict, Halt>,
) -> Result<Verdict, Failure> {
    console::catch_interrupts();
    let tally = Tally::new();
    let (mut workers, progress) = (Workers::default(), |done, all| tally.show(done, all));
    workers.jobs = jobs.and_then(|jobs| NonZero::new(jobs.into())).unwrap_or(workers.jobs);
    workers.options.checks = checks;
    (workers.progress, workers.is_interrupted) = (&progress, &console::is_interrupted);
    match work(workers) {
        Ok(verdict) => Ok(verdict),
        Err(Halt::Failure(failure)) => Err(failure),
        Err(Halt::Stop(Stop::Input(error))) => Err(error.into()),
        Err(Halt::Stop(Stop::Interrupted)) => Ok(Verdict::Interrupted),
        Err(Halt::Stop(failed)) => console::print(failed).map(|()| Verdict::Failed),
    }
}

/// Makes a folder, and finds out before any long work whether it can be written.
pub fn prepare(folder: &Path) -> Result<(), Failure> {
    let tried = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    tried.map(drop).map_err(|error| Failure::writing(folder.display(), &error))
}

/// Writes all the documents into a folder, or else none. The page holds a copy of each plot, so a
/// plot that is not in the old page is the user's, and stays.
pub fn publish(folder: &Path, documents: &[Document]) -> Result<(), Failure> {
    let mut outputs = Outputs::new([]);
    let page = std::fs::read_to_string(folder.join("report.html")).unwrap_or_default();
    for (name, text) in documents {
        if name.ends_with(".svg") {
            companions::write(&mut outputs, &folder.join(name), text, |old| page.contains(old))?;
        } else {
            outputs.write(&folder.join(name), text)?;
        }
    }
    outputs.commit()
}

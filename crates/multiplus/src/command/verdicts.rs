//! What a suite leaves behind: its verdict, JUnit XML and coverage.

use std::path::{Path, PathBuf};

use clap::Args;
use multiplus::Error;
use multiplus_regress::{Exclusions, Ledger, junit};

use crate::console::{Failure, Verdict, print};
use crate::formats::Format;
use crate::outputs::{Outputs, TextOutput};

#[derive(Debug, Args)]
#[command(next_help_heading = "Results of a suite")]
pub struct VerdictArgs {
    /// Write JUnit XML, with a testcase for each scenario and seed
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Print the coverage of all runs, and save it for `multiplus coverage`
    #[arg(long, value_name = "FILE")]
    pub coverage: Option<PathBuf>,
    /// A file of `[[exclude]]` tables: coverage points that do not count as missed, each with a reason
    #[arg(long, value_name = "FILE.toml", requires = "coverage")]
    pub exclude: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
}

impl VerdictArgs {
    pub fn is_given(&self) -> bool {
        self.junit.is_some() || self.coverage.is_some() || self.json
    }

    fn open<'a>(&'a self, inputs: &'a [PathBuf]) -> Result<(Outputs, [Option<TextOutput>; 2]), Failure> {
        let mut outputs = Outputs::new(inputs.iter().chain(&self.exclude).map(PathBuf::as_path));
        let mut open = |path: &Option<PathBuf>, format| {
            path.clone().map(|path| TextOutput::open(path, format, &mut outputs)).transpose()
        };
        let files = [open(&self.junit, Format::Xml)?, open(&self.coverage, Format::Coverage)?];
        Ok((outputs, files))
    }

    /// Finds out before any long work whether the files can be written, and reads the exclusions. Their
    /// folder may be `out`, which is made for them.
    pub fn prepare(&self, inputs: &[PathBuf], out: &Path) -> Result<Option<Exclusions>, Failure> {
        let exclusions = self.exclude.as_deref().map(Exclusions::open).transpose()?;
        if self.junit.iter().chain(&self.coverage).any(|file| file.parent() == Some(out)) {
            crate::batch::prepare(out)?;
        }
        // A pipe would take the end of this trial for the end of its file.
        if !self.junit.iter().chain(&self.coverage).any(|file| crate::outputs::is_stream(file)) {
            self.open(inputs)?;
        }
        Ok(exclusions)
    }

    /// Writes the files, and prints the results.
    pub fn conclude(
        &self,
        mut ledger: Ledger,
        exclusions: Option<Exclusions>,
        inputs: &[PathBuf],
    ) -> Result<Verdict, Failure> {
        let excluded =
            exclusions.zip(ledger.coverage.as_mut()).map(|(exclusions, coverage)| exclusions.apply(coverage));
        let (outputs, [xml, counts]) = self.open(inputs)?;
        xml.into_iter().try_for_each(|file| file.write(&junit(&ledger)))?;
        if let Some(file) = counts {
            let lacking = || Error::new("--coverage", "the shards have none; give it to each of them too");
            file.write(&ledger.coverage.as_ref().ok_or_else(lacking)?.to_text())?;
        }
        outputs.commit()?;
        print(if self.json { ledger.to_json() } else { ledger.to_string() })?;
        excluded.transpose()?;
        let Some(failure) =
            ledger.cases.iter().flat_map(|case| &case.failure).find(|failure| failure.is_error)
        else {
            return Ok(Verdict::of(ledger.score().1 == 0));
        };
        let first = Vec::from_iter(failure.detail.lines()).join("\n  ");
        Err(Error::new(
            "test",
            format_args!("{} of its cases had no verdict; the first:\n  {first}", ledger.errors()),
        )
        .into())
    }
}

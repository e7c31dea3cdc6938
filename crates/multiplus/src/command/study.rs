//! `multiplus study`.

use std::path::PathBuf;

use clap::Args;
use multiplus::Error;
use multiplus_study::Study;

use crate::batch::{BatchArgs, publish};
use crate::console::{Failure, Verdict, note, print};

#[derive(Debug, Args)]
pub struct StudyArgs {
    /// The study to run; without one, they are listed
    #[arg(requires = "out")]
    name: Option<String>,
    /// The folder for results.csv, report.html and the plots
    #[arg(long, value_name = "DIR", requires = "name")]
    out: Option<PathBuf>,
    /// Run a small form, which takes seconds
    #[arg(long, requires = "name")]
    quick: bool,
    #[command(flatten)]
    batch: BatchArgs,
}

pub fn study(args: &StudyArgs) -> Result<Verdict, Failure> {
    let (Some(name), Some(folder)) = (&args.name, &args.out) else {
        Study::all()
            .iter()
            .try_for_each(|study| print(format_args!("{:<16} {}", study.name(), study.about())))?;
        return Ok(Verdict::Passed);
    };
    let study = Study::named(name)?;
    let report = folder.join("report.html");
    let is_own = std::fs::read_to_string(&report).is_ok_and(|html| study.has_written(&html));
    if !is_own
        && ["report.html", "results.csv", "choices.csv", "sweep.json"]
            .iter()
            .any(|name| folder.join(name).exists())
    {
        return Err(Error::new(
            folder.display(),
            "holds other results, which would be lost; name a new folder",
        )
        .into());
    }
    crate::batch::prepare(folder)?;
    args.batch.with_workers(|workers| {
        let findings = study.run(workers, args.quick)?;
        publish(folder, &findings.documents)?;
        print(findings.summary.trim_end())?;
        note(format_args!("\nreport: {}", report.display()));
        Ok(Verdict::Passed)
    })
}

//! A run's `--usage` and `--report`, which both watch every link and bus.

use std::fs;
use std::path::{Path, PathBuf};

use multiplus::observe::UsageWatch;
use multiplus::results::Usage;
use multiplus::{Error, Scenario, Testbench};

use crate::args::RunArgs;
use crate::companions::{self, Seal};
use crate::console::Failure;
use crate::formats::{Format, sibling};
use crate::outputs::{Outputs, TextOutput, is_stream};

pub struct Pictures {
    pub watch: Option<UsageWatch>,
    is_usage_printed: bool,
    table: Option<TextOutput>,
    page: Option<TextOutput>,
    plots: Option<PathBuf>,
}

impl Pictures {
    pub fn start(args: &RunArgs, bench: &Testbench, outputs: &mut Outputs) -> Result<Self, Failure> {
        let watch = (args.usage.is_some() || args.report.is_some()).then(|| UsageWatch::new(bench)).flatten();
        if args.usage.is_some() && watch.is_none() {
            return Err(Error::new("--usage", "it measures an n-cube's links, and this is a crossbar").into());
        }
        let mut open = |path: Option<PathBuf>, format| {
            path.map(|path| TextOutput::open(path, format, outputs)).transpose()
        };
        let table = open(args.usage.clone().flatten(), Format::Csv)?;
        let page = open(args.report.clone(), Format::Html)?;
        let plots = args.report.as_ref().filter(|page| !is_stream(page)).map(|page| sibling(page, "plots"));
        plots.as_deref().map(companions::check_folder).transpose()?;
        Ok(Self { watch, is_usage_printed: args.usage.is_some(), table, page, plots })
    }

    /// Writes the files. Returns the usage, if it is to be printed.
    pub fn finish(
        self,
        scenario: &Scenario,
        bench: &Testbench,
        outputs: &mut Outputs,
    ) -> Result<Option<Usage>, Failure> {
        let usage = self.watch.map(UsageWatch::finish);
        self.table.into_iter().zip(&usage).try_for_each(|(file, usage)| file.write(&usage.to_csv()))?;
        if let Some(page) = self.page {
            let mut documents = multiplus_study::run_report(scenario, bench, usage.as_ref()).into_iter();
            let (_, mut html) = documents.next().unwrap_or_default();
            if let Some(folder) = &self.plots {
                for (name, svg) in documents {
                    outputs.create_folder(folder)?;
                    let path =
                        companions::write_sealed(outputs, &folder.join(name), Seal::SVG, |_| svg.clone())?;
                    // The page's copy stays the same as the file.
                    html = html.replacen(&svg, &Seal::SVG.on(&path, &svg), 1);
                }
                retire_plots(folder, outputs);
            }
            page.write(&html)?;
        }
        Ok(usage.filter(|_| self.is_usage_printed))
    }
}

/// An earlier run's plot that this run does not have would pass for one of this run's.
fn retire_plots(folder: &Path, outputs: &Outputs) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if Seal::SVG.is_intact(&path) && !outputs.uses(&path) {
            let _ = fs::remove_file(path);
        }
    }
}

//! A run's `--usage` and `--latency-by`, and the `--report` that draws them.

use std::fs;
use std::path::{Path, PathBuf};

use multiplus::observe::{Next, Observer, SplitBy, SplitWatch, UsageWatch};
use multiplus::{Error, Scenario, Testbench};

use crate::args::{Grouping, RunArgs};
use crate::companions::{self, Seal};
use crate::console::Failure;
use crate::formats::{Format, sibling};
use crate::outputs::{Outputs, TextOutput, is_stream};

#[derive(Default)]
pub struct Gauges {
    usage: Option<UsageWatch>,
    split: Option<SplitWatch>,
}

impl Observer for Gauges {
    fn observe(&mut self, bench: &Testbench) -> Next {
        let next = self.usage.as_mut().map_or(Next::Change, |usage| usage.observe(bench));
        self.split.as_mut().map_or(next, |split| next.min(split.observe(bench)))
    }
}

pub struct Pictures {
    pub watch: Option<Gauges>,
    is_usage_printed: bool,
    table: Option<TextOutput>,
    latencies: Option<TextOutput>,
    page: Option<TextOutput>,
    plots: Option<PathBuf>,
}

impl Pictures {
    pub fn start(args: &RunArgs, bench: &Testbench, outputs: &mut Outputs) -> Result<Self, Failure> {
        let usage = (args.usage.is_some() || args.report.is_some()).then(|| UsageWatch::new(bench)).flatten();
        if args.usage.is_some() && usage.is_none() {
            return Err(Error::new("--usage", "it measures an n-cube's links, and this is a crossbar").into());
        }
        let mut open = |path: Option<PathBuf>, format| {
            path.map(|path| TextOutput::open(path, format, outputs)).transpose()
        };
        let table = open(args.usage.clone().flatten(), Format::Csv)?;
        let latencies = open(args.latency_table.clone(), Format::Csv)?;
        let page = open(args.report.clone(), Format::Html)?;
        let plots = args.report.as_ref().filter(|page| !is_stream(page)).map(|page| sibling(page, "plots"));
        plots.as_deref().map(companions::check_folder).transpose()?;
        let split = args.latency_by.map(|grouping| match grouping {
            Grouping::Source => SplitWatch::new(SplitBy::Source),
            Grouping::Destination => SplitWatch::new(SplitBy::Destination),
            Grouping::Kind => SplitWatch::new(SplitBy::Kind),
        });
        let watch = (usage.is_some() || split.is_some()).then_some(Gauges { usage, split });
        Ok(Self { watch, is_usage_printed: args.usage.is_some(), table, latencies, page, plots })
    }

    /// Writes the files. Returns what is to be printed.
    pub fn finish(
        self,
        scenario: &Scenario,
        bench: &Testbench,
        outputs: &mut Outputs,
    ) -> Result<Option<String>, Failure> {
        let Gauges { usage, split } = self.watch.unwrap_or_default();
        let (usage, split) =
            (usage.map(UsageWatch::finish), split.map(|split| split.finish(&bench.report())));
        self.latencies.into_iter().zip(&split).try_for_each(|(file, split)| file.write(&split.to_csv()))?;
        self.table.into_iter().zip(&usage).try_for_each(|(file, usage)| file.write(&usage.to_csv()))?;
        if let Some(page) = self.page {
            let mut documents =
                multiplus_study::run_report(scenario, bench, usage.as_ref(), split.as_ref()).into_iter();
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
        let usage = usage.filter(|_| self.is_usage_printed).map(|usage| usage.to_string());
        Ok(split
            .map(|split| split.to_string())
            .into_iter()
            .chain(usage)
            .reduce(|split, usage| format!("{split}\n\n{usage}")))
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

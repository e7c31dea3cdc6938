//! A run's `--usage` and `--report`, which both watch every link and bus.

use std::path::PathBuf;

use multiplus::{Error, Testbench, Usage, UsageWatch};

use crate::args::RunArgs;
use crate::console::Failure;
use crate::outputs::{Outputs, TextOutput, is_stream};

pub struct Pictures {
    watch: Option<UsageWatch>,
    is_usage_printed: bool,
    table: Option<TextOutput>,
    page: Option<TextOutput>,
}

impl Pictures {
    pub fn start(args: &RunArgs, bench: &Testbench, outputs: &mut Outputs) -> Result<Self, Failure> {
        let watch = (args.usage.is_some() || args.report.is_some()).then(|| UsageWatch::new(bench)).flatten();
        if args.usage.is_some() && watch.is_none() {
            return Err(Error::new("--usage", "it measures an n-cube's links, and this is a crossbar").into());
        }
        let mut create =
            |path: Option<PathBuf>| path.map(|path| TextOutput::create(path, outputs)).transpose();
        let (table, page) = (create(args.usage.clone().flatten())?, create(args.report.clone())?);
        Ok(Self { watch, is_usage_printed: args.usage.is_some(), table, page })
    }

    #[inline]
    pub fn sample(&mut self, bench: &Testbench) {
        if let Some(watch) = &mut self.watch {
            watch.sample(bench);
        }
    }

    /// Writes the files. Returns the usage, if it is to be printed.
    pub fn finish(self, bench: &Testbench, outputs: &mut Outputs) -> Result<Option<Usage>, Failure> {
        let usage = self.watch.map(UsageWatch::finish);
        self.table.into_iter().zip(&usage).try_for_each(|(file, usage)| file.write(&usage.to_csv()))?;
        if let Some(page) = self.page {
            let mut documents = multiplus_study::run_report(bench, usage.as_ref()).into_iter();
            let folder = (!is_stream(&page.path)).then(|| page.path.with_extension("plots"));
            page.write(&documents.next().unwrap_or_default().1)?;
            for (folder, (name, svg)) in folder.iter().cycle().zip(documents) {
                outputs.create_folder(folder)?;
                TextOutput::create(folder.join(name), outputs)?.write(&svg)?;
            }
        }
        Ok(usage.filter(|_| self.is_usage_printed))
    }
}

//! `multiplus import`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use multiplus::Error;
use multiplus_import::{
    Bytes, CacheShape, Import, Interrupted, MapRule, REPLAY_HEADER, Settings, TraceFormat, WritePolicy,
};

use crate::console::{self, Failure, Verdict, note, operand, print, shell_word};
use crate::formats::{Format, sibling};
use crate::outputs::{Outputs, TextOutput, is_stream};

#[derive(Clone, Copy, Debug, ValueEnum)]
enum FormatName {
    /// From valgrind --tool=lackey --trace-mem=yes
    Lackey,
    /// Dinero's din, plain or extended
    #[value(alias = "din")]
    Dinero,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum PolicyName {
    /// A store reads its line, which is written when it is displaced
    #[value(alias = "write-back")]
    Back,
    /// A store goes to memory at once, and reads no line
    #[value(alias = "write-through")]
    Through,
}

#[derive(Debug, Args)]
pub struct ImportArgs {
    /// One trace for each node, plain or in gzip
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// How the traces are written
    #[arg(long, ignore_case = true)]
    format: FormatName,
    /// The machine's clusters, each of 8 nodes
    #[arg(long, value_name = "N")]
    clusters: usize,
    /// The scenario to write; its accesses go beside it, in FILE.replay.csv
    #[arg(long, value_name = "FILE.toml")]
    out: PathBuf,
    /// The node of each trace [default: 0, 1 and so on]
    #[arg(long, value_name = "N,N…", value_delimiter = ',')]
    nodes: Vec<usize>,
    /// The cycles that an instruction takes, apart from its accesses [default: 1]
    #[arg(long, value_name = "N")]
    cpi: Option<u64>,
    /// Print the counts as one JSON object
    #[arg(long)]
    json: bool,
    /// The size of each node's instruction cache, and of its data cache [default: 64KiB]
    #[arg(long, value_name = "SIZE|none", help_heading = "Caches")]
    cache: Option<String>,
    /// The bytes of a line [default: 32]
    #[arg(long, value_name = "SIZE", help_heading = "Caches")]
    line: Option<Bytes>,
    /// The lines in a set [default: 4]
    #[arg(long, value_name = "N", help_heading = "Caches")]
    ways: Option<u64>,
    /// What a store does [default: back]
    #[arg(long, value_name = "POLICY", ignore_case = true, help_heading = "Caches")]
    write_policy: Option<PolicyName>,
    /// Which node a page lies in: first-touch, interleave, or node:N
    #[arg(long, value_name = "RULE", default_value = "first-touch", help_heading = "Pages")]
    map: MapRule,
    /// The size of a page [default: 4KiB]
    #[arg(long, value_name = "SIZE", help_heading = "Pages")]
    page: Option<Bytes>,
    /// Give each trace an address space of its own, as processes have; by default they share one, as threads do
    #[arg(long, help_heading = "Pages")]
    private: bool,
}

impl ImportArgs {
    fn cache(&self) -> Result<Option<CacheShape>, Error> {
        let usual = CacheShape::default();
        let size = match &self.cache {
            None => usual.size,
            Some(size) if !size.trim().eq_ignore_ascii_case("none") => {
                size.parse().map_err(|cause| Error::new("--cache", format_args!("{cause}; or `none`")))?
            }
            Some(_) if self.line.is_some() || self.ways.is_some() || self.write_policy.is_some() => {
                return Err(Error::new("--cache none", "--line, --ways and --write-policy need a cache"));
            }
            Some(_) => return Ok(None),
        };
        let write_policy = match self.write_policy {
            None => usual.write_policy,
            Some(PolicyName::Back) => WritePolicy::Back,
            Some(PolicyName::Through) => WritePolicy::Through,
        };
        Ok(Some(CacheShape {
            size,
            line: self.line.unwrap_or(usual.line),
            ways: self.ways.unwrap_or(usual.ways),
            write_policy,
        }))
    }

    fn settings(&self) -> Result<Settings, Error> {
        let format = match self.format {
            FormatName::Lackey => TraceFormat::Lackey,
            FormatName::Dinero => TraceFormat::Dinero,
        };
        let mut settings = Settings::new(format, self.clusters);
        (settings.nodes, settings.cache) = (self.nodes.clone(), self.cache()?);
        (settings.map, settings.is_private) = (self.map, self.private);
        settings.page = self.page.unwrap_or(settings.page);
        settings.cycles_per_instruction = self.cpi.unwrap_or(settings.cycles_per_instruction);
        Ok(settings)
    }
}

/// The user has not named the replay, so it takes the place only of an earlier one.
fn refuse_foreign(replay: &Path) -> Result<(), Error> {
    let mut start = [0; REPLAY_HEADER.len()];
    let is_own = |start: &mut [u8]| {
        File::open(replay).and_then(|mut file| file.read_exact(start)).is_ok()
            && start == REPLAY_HEADER.as_bytes()
    };
    match replay.exists() && !(replay.is_file() && is_own(&mut start)) {
        true => {
            Err(Error::new(replay.display(), "is not from an import, and would be lost; give another --out"))
        }
        false => Ok(()),
    }
}

pub fn import(args: &ImportArgs) -> Result<Verdict, Failure> {
    let (import, replay) = (Import::new(&args.traces, args.settings()?)?, sibling(&args.out, "replay.csv"));
    let Some(name) = replay.file_name().and_then(|name| name.to_str()).filter(|_| !is_stream(&args.out))
    else {
        return Err(Error::new(
            args.out.display(),
            "--out must be a file with a name in UTF-8, since its accesses go beside it",
        )
        .into());
    };
    console::catch_interrupts();
    let mut outputs = Outputs::new(args.traces.iter().map(PathBuf::as_path));
    let scenario = TextOutput::open(args.out.clone(), Format::Toml, &mut outputs)?;
    let rows = outputs.open(&replay, Format::Csv)?;
    refuse_foreign(&replay)?;
    // Beside the output, since the usual folder for such files may be in memory.
    let folder = replay.parent().filter(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    let scratch =
        tempfile::tempfile_in(folder).map_err(|error| Failure::writing(replay.display(), &error))?;
    let summary = match import.write_replay(rows, &replay, scratch, &|| !console::is_interrupted()) {
        Err(Interrupted::By(error)) if !console::is_interrupted() => return Err(error.into()),
        Ok(summary) => summary,
        Err(_) => return Ok(Verdict::Interrupted),
    };
    scenario.write(&import.scenario(name))?;
    outputs.commit()?;
    if args.json {
        print(summary.to_json())?
    } else {
        print(&summary)?
    }
    note(format_args!("run it with: multiplus run {}", shell_word(&operand(&args.out))));
    Ok(Verdict::Passed)
}

//! From traces to a replay, and the scenario that names it.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use multiplus_input::{Error, printable};
use multiplus_message::NODES_PER_CLUSTER;

use crate::format::Said;
use crate::lines::Lines;
use crate::pages::Touches;
use crate::processor::Processor;
use crate::spool::Spool;
use crate::{Counts, Settings, Summary, TraceFormat};

/// The first line of every replay that an import writes.
pub const REPLAY_HEADER: &str = "master,op,address,size,gap";
/// A scenario reads no more than 1 GiB, which has room for this many rows of all but freak lengths.
const MOST_ACCESSES: u64 = 32_000_000;
const LARGEST_REPLAY: usize = 1 << 30;
/// The caller is asked whether to go on after so many lines or rows.
const BETWEEN_ASKING: u64 = 1 << 16;

/// Why an import has ended early.
#[derive(Debug)]
pub enum Interrupted {
    /// Bad input, or a file that cannot be read or written.
    By(Error),
    /// The caller said so.
    OnRequest,
}

impl From<Error> for Interrupted {
    fn from(error: Error) -> Self {
        Self::By(error)
    }
}

/// Traces, one for each node, whose settings have been checked.
#[derive(Debug)]
pub struct Import {
    traces: Vec<(PathBuf, usize)>,
    settings: Settings,
}

/// What has been gathered from the traces so far.
struct Reading<'a> {
    settings: &'a Settings,
    touches: Touches,
    spool: Spool,
    summary: Summary,
    replay: &'a Path,
    proceed: &'a dyn Fn() -> bool,
}

fn too_long() -> String {
    format!(
        "a replay has at most {MOST_ACCESSES} accesses and 1 GiB; cut the traces short, or give a larger --cache"
    )
}

impl Reading<'_> {
    fn space(&self, node: usize) -> u16 {
        if self.settings.is_private { node as u16 } else { 0 }
    }

    fn read(&mut self, path: &Path, node: usize) -> Result<(), Interrupted> {
        let (mut lines, mut processor) = (Lines::open(path)?, Processor::new(self.settings));
        let (mut accesses, mut last, space, before) =
            (Vec::new(), 0, self.space(node), self.summary.accesses);
        while lines.advance()? {
            if lines.number % BETWEEN_ASKING == 0 && !(self.proceed)() {
                return Err(Interrupted::OnRequest);
            }
            let now = processor.clock;
            match self.settings.format.read(lines.line()).map_err(|cause| lines.error(cause))? {
                Said::Nothing => {}
                Said::Reference(reference) => processor.perform(reference, &mut accesses),
                Said::Remarked(reference) => {
                    self.summary.remarked_lines += 1;
                    processor.perform(reference, &mut accesses)
                }
            }
            for &access in &accesses {
                self.touches
                    .note(space, access.address, (now, node as u16))
                    .map_err(|cause| lines.error(cause))?;
                let gap = now - std::mem::replace(&mut last, now);
                self.spool
                    .push(access, gap)
                    .map_err(|error| Error::unwritable(self.replay.display(), &error))?;
                self.summary.accesses += 1;
            }
            accesses.clear();
            if self.summary.accesses > MOST_ACCESSES {
                return Err(lines.error(too_long()).into());
            }
        }
        let counts = processor.counts;
        if counts.instructions + counts.loads + counts.stores == 0 {
            let hint = if self.settings.format == TraceFormat::Lackey {
                "; valgrind needs --trace-mem=yes"
            } else {
                ""
            };
            return Err(Error::new(path.display(), format_args!("has no reference{hint}")).into());
        }
        let (trace, accesses) = (path.display().to_string(), self.summary.accesses - before);
        self.summary.traces.push(Counts { trace, node, accesses, cycles: processor.clock, ..counts });
        Ok(())
    }

    fn write(self, out: impl Write) -> Result<Summary, Interrupted> {
        let spaces: Vec<u16> = self.summary.traces.iter().map(|counts| self.space(counts.node)).collect();
        let Self { touches, spool, mut summary, replay, proceed, .. } = self;
        let unwritable = |error: io::Error| Error::unwritable(replay.display(), &error);
        let (table, mut next) = (touches.into_table(), spool.rewind().map_err(unwritable)?);
        let (mut out, mut row, mut written) =
            (BufWriter::with_capacity(1 << 16, out), Vec::new(), REPLAY_HEADER.len() + 1);
        writeln!(out, "{REPLAY_HEADER}").map_err(unwritable)?;
        for (Counts { node, accesses, to_cluster, to_remote, .. }, space) in
            summary.traces.iter_mut().zip(spaces)
        {
            for number in 0..*accesses {
                if number % BETWEEN_ASKING == 0 && !proceed() {
                    return Err(Interrupted::OnRequest);
                }
                let (access, gap) = next().map_err(unwritable)?;
                let address = table.place(space, access.address);
                let is_remote = address.cluster() != *node / NODES_PER_CLUSTER;
                *to_remote += u64::from(is_remote);
                *to_cluster += u64::from(!is_remote && address.node() != *node);
                row.clear();
                let _ = writeln!(row, "{node},{},{address},{},{gap}", access.op.name(), access.size);
                written += row.len();
                if written > LARGEST_REPLAY {
                    return Err(Error::new(replay.display(), too_long()).into());
                }
                out.write_all(&row).map_err(unwritable)?;
            }
        }
        out.flush().map_err(unwritable)?;
        Ok(Summary { pages: table.pages(), spilled_pages: table.spilled, ..summary })
    }
}

impl Import {
    /// Checks the settings. No file is opened yet.
    pub fn new(traces: &[PathBuf], settings: Settings) -> Result<Self, Error> {
        Ok(Self { traces: traces.iter().cloned().zip(settings.check(traces.len())?).collect(), settings })
    }

    /// Reads each trace once, and writes the replay to `out`, which errors call `replay`. `scratch` is an empty
    /// file. `proceed` is asked now and then whether to go on.
    pub fn write_replay(
        &self,
        out: impl Write,
        replay: &Path,
        scratch: File,
        proceed: &dyn Fn() -> bool,
    ) -> Result<Summary, Interrupted> {
        let settings = &self.settings;
        let model = settings.to_string();
        let mut reading = Reading {
            settings,
            touches: Touches::new(settings.map, settings.clusters * NODES_PER_CLUSTER, settings.page.0),
            spool: Spool::new(scratch),
            summary: Summary {
                model,
                traces: Vec::new(),
                accesses: 0,
                pages: 0,
                spilled_pages: 0,
                remarked_lines: 0,
            },
            replay,
            proceed,
        };
        self.traces.iter().try_for_each(|(path, node)| reading.read(path, *node))?;
        reading.write(out)
    }

    /// The scenario that replays the file of this `name`, which lies beside it.
    pub fn scenario(&self, name: &str) -> String {
        let trace = |(path, node): &(PathBuf, usize)| {
            format!("# node {node}: {}\n", printable(&path.to_string_lossy()))
        };
        let Self { traces, settings } = self;
        format!(
            "# Imported from {} traces: {settings}.\n{}\n[machine]\nclusters = {}\n\n[traffic]\nreplay = {}\n",
            settings.format.name(),
            traces.iter().map(trace).collect::<String>(),
            settings.clusters,
            toml::Value::from(name)
        )
    }
}

//! A sweep's folder: its plan, and a journal of finished runs for each shard.
//!
//! A run is one line, appended in one write. A kill can tear only the last, which is then run again.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use multiplus_testbench::Error;
use serde::{Deserialize, Serialize};

use crate::page::Document;
use crate::parts::Parts;
use crate::plan::{OTHER_RULES, Plan};
use crate::point::Sample;
use crate::portrait::{Crowding, Portrait};
use crate::shard::Shard;
use crate::table::FORMAT;

const PLAN_FILE: &str = "sweep.json";
/// More than a plan or a line of a journal ever takes.
const LONGEST: u64 = 64 << 20;

/// A finished run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub run: usize,
    /// The [stamp](Plan::stamp) of its sweep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sweep: Option<String>,
    pub seed: u64,
    /// What its load is in.
    pub unit: String,
    pub sample: Sample,
    /// Why it did not pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crowding: Option<Crowding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub portrait: Option<Portrait>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<Parts>,
}

impl Record {
    fn line(&self) -> String {
        serde_json::to_string(self).expect("a record is plain data") + "\n"
    }
}

fn trouble(path: &Path, doing: &str) -> impl Fn(io::Error) -> Error + use<> {
    let (place, doing) = (path.display().to_string(), doing.to_string());
    move |error| Error::new(&place, format_args!("cannot be {doing}: {error}"))
}

fn plan_text(plan: &Plan) -> String {
    serde_json::to_string_pretty(plan).expect("a plan is plain data") + "\n"
}

pub(crate) fn read_plan(folder: &Path) -> Result<Plan, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }
    let (path, mut text) = (folder.join(PLAN_FILE), String::new());
    if folder.is_dir() && !path.exists() {
        return Err(Error::new(folder.display(), format_args!("holds no sweep: it has no {PLAN_FILE}")));
    }
    File::open(&path)
        .and_then(|file| file.take(LONGEST).read_to_string(&mut text))
        .map_err(trouble(&path, "read"))?;
    let damaged =
        |cause: &dyn std::fmt::Display| Error::new(path.display(), format_args!("is damaged: {cause}"));
    let Versioned { format } = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
    if !(1..=FORMAT).contains(&format) {
        return Err(Error::new(
            path.display(),
            format_args!("has format {format}, and this release reads 1 to {FORMAT}"),
        ));
    }
    let plan: Plan = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
    if plan.is_current() != plan.check.is_some() {
        return Err(damaged(&format_args!("`check` came with format 2, and this has format {format}")));
    }
    plan.check_size().map_err(|cause| damaged(&cause))?;
    Ok(plan)
}

/// The plan in a folder, if it has one of an earlier format.
pub(crate) fn earlier_plan(folder: &Path) -> Option<Plan> {
    read_plan(folder).ok().filter(|plan| !plan.is_current())
}

pub(crate) fn require_same(folder: &Path, plan: &Plan) -> Result<(), Error> {
    match plan.difference(&read_plan(folder)?) {
        Some(what) => {
            Err(Error::new(folder.display(), format_args!("holds a different sweep, with another {what}")))
        }
        None => Ok(()),
    }
}

/// Makes a folder this sweep's, unless it holds other results. Shards may do so at the same moment.
pub(crate) fn claim(folder: &Path, plan: &Plan) -> Result<(), Error> {
    let (path, unwritable) = (folder.join(PLAN_FILE), trouble(folder, "written"));
    fs::create_dir_all(folder).map_err(&unwritable)?;
    let is_result = |name: &String| {
        ["results.csv", "report.html"].contains(&name.as_str())
            || name.ends_with(".svg")
            || Shard::of_file(name).is_some()
    };
    let result = names_in(folder)?.into_iter().find(is_result);
    if !path.exists() {
        if let Some(name) = result {
            let cause = format!("holds {name}, which is not of a sweep and might be lost; name a new folder");
            return Err(Error::new(folder.display(), cause));
        }
        let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        let mut file = tempfile::Builder::new()
            .prefix("sweep.json.")
            .suffix(".partial")
            .make_in(folder, create)
            .map_err(&unwritable)?;
        file.write_all(plan_text(plan).as_bytes())
            .and_then(|()| file.as_file().sync_all())
            .map_err(&unwritable)?;
        if let Err(lost) = file.persist_noclobber(&path)
            && !path.exists()
        {
            return Err(unwritable(lost.error));
        }
    }
    require_same(folder, plan)
}

fn names_in(folder: &Path) -> Result<Vec<String>, Error> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let mut names: Vec<String> = fs::read_dir(folder)
        .and_then(|entries| entries.map(name).collect())
        .map_err(trouble(folder, "read"))?;
    names.sort();
    Ok(names)
}

/// The runs in some journals.
#[derive(Debug, Default)]
pub(crate) struct Runs {
    pub records: BTreeMap<usize, Record>,
    pub shards: Vec<Shard>,
}

impl Runs {
    /// Adds those of every journal in a folder.
    pub fn read(&mut self, folder: &Path, plan: &Plan) -> Result<(), Error> {
        for name in names_in(folder)? {
            let Some(shard) = Shard::of_file(&name) else { continue };
            self.shards.push(shard);
            self.read_journal(&folder.join(name), plan)?;
        }
        Ok(())
    }

    /// Returns the length of the journal's whole lines.
    fn read_journal(&mut self, path: &Path, plan: &Plan) -> Result<u64, Error> {
        let mut file = BufReader::new(File::open(path).map_err(trouble(path, "read"))?);
        let (mut length, mut line, stamp) = (0, Vec::new(), plan.stamp());
        for number in 1.. {
            line.clear();
            file.by_ref().take(LONGEST).read_until(b'\n', &mut line).map_err(trouble(path, "read"))?;
            if line.last() != Some(&b'\n') && (line.len() as u64) < LONGEST {
                break;
            }
            length += line.len() as u64;
            let error = |cause: &str| Error::new(format_args!("{}:{number}", path.display()), cause);
            let is_sound =
                |record: &Record| record.run < plan.runs() && record.portrait.iter().all(Portrait::is_sound);
            let record = serde_json::from_slice(&line).ok().filter(is_sound);
            let record = record.ok_or_else(|| error("this line is damaged; delete it, and sweep again"))?;
            if record.sweep != stamp {
                return Err(error("this run is of another sweep than the one in this folder"));
            }
            match self.records.entry(record.run) {
                Entry::Vacant(entry) => drop(entry.insert(record)),
                Entry::Occupied(entry) if *entry.get() == record => {}
                Entry::Occupied(_) => return Err(error("another journal has other results for this run")),
            }
        }
        Ok(length)
    }

    /// The runs that a point needs, as far as those that are here show.
    pub fn of_point(&self, plan: &Plan, point: usize) -> Range<usize> {
        let all = point * plan.seeds..(point + 1) * plan.seeds;
        let first = || Vec::from_iter(all.clone().map_while(|run| Some(&self.records.get(&run)?.sample)));
        all.start..all.start + plan.goal.map_or(plan.seeds, |goal| goal.seeds(&first(), plan.seeds))
    }

    /// The same of a shard, in order.
    pub fn of_shard(&self, plan: &Plan, shard: Shard) -> Vec<usize> {
        match plan.goal {
            Some(_) => shard.runs_among(plan.points()).flat_map(|point| self.of_point(plan, point)).collect(),
            None => shard.runs_among(plan.runs()).collect(),
        }
    }

    /// What is missing, if anything is.
    pub fn gaps(&self, plan: &Plan) -> Option<String> {
        const MOST_NAMED: usize = 50;
        let split = self.shards.iter().copied().max().unwrap_or_default();
        let mut lacking = BTreeMap::new();
        let needed = self.of_shard(plan, Shard::default());
        for &run in needed.iter().filter(|run| !self.records.contains_key(run)) {
            *lacking.entry(split.sibling_with(plan.lot(run))).or_insert(0) += 1;
        }
        let describe = |(shard, runs): (&Shard, &usize)| match self.shards.contains(shard) {
            _ if shard.is_whole() => format!("{runs} of its {} runs are missing", needed.len()),
            true => format!("shard {shard} is unfinished: it lacks {runs} of its runs"),
            false => format!("shard {shard} is missing"),
        };
        let mut lines: Vec<String> = lacking.iter().take(MOST_NAMED).map(describe).collect();
        lines.extend(
            (lacking.len() > MOST_NAMED).then(|| format!("and so are {} more", lacking.len() - MOST_NAMED)),
        );
        let advice = match plan.is_current() {
            true => "sweep again to resume".into(),
            false => format!("{OTHER_RULES}; finish it with that release, or sweep into a new folder"),
        };
        (!lines.is_empty()).then(|| format!("the sweep is not complete:\n  {}\n{advice}", lines.join("\n  ")))
    }

    /// One journal of all the runs, in order, so that a folder's bytes do not depend on how it was filled.
    pub fn whole_journal(&self, plan: &Plan) -> Document {
        let whole = Shard::default();
        (whole.file_name(), self.of_shard(plan, whole).iter().map(|run| self.records[run].line()).collect())
    }
}

/// A shard's journal, which no other process is writing.
///
/// The lock is on a file beside it, because on Windows nobody else can read a locked file, and
/// shards read each other's journals.
#[derive(Debug)]
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    _lock: File,
}

impl Journal {
    pub fn open(folder: &Path, shard: Shard, plan: &Plan) -> Result<Self, Error> {
        let path = folder.join(shard.file_name());
        // On Windows, a handle that only appends can neither lock nor truncate.
        let writable = |path: &Path| {
            OpenOptions::new()
                .write(true)
                .create(true)
                .truncate(false)
                .open(path)
                .map_err(trouble(path, "written"))
        };
        let lock = writable(&path.with_extension("lock"))?;
        // Some cluster file systems have no locks, which is no reason not to run.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::new(
                path.display(),
                "is being written by another sweep, which is still running",
            ));
        }
        let (whole, unwritable) = (writable(&path)?, trouble(&path, "written"));
        whole.set_len(Runs::default().read_journal(&path, plan)?).map_err(&unwritable)?;
        let file = OpenOptions::new().append(true).open(&path).map_err(&unwritable)?;
        Ok(Self { path, file, _lock: lock })
    }

    pub fn append(&mut self, record: &Record) -> Result<(), Error> {
        self.file.write_all(record.line().as_bytes()).map_err(trouble(&self.path, "written"))
    }

    /// Ends a journal that has all its runs. Nobody has more to write there, so the lock can go.
    pub fn finish(self) {
        let _ = fs::remove_file(self.path.with_extension("lock"));
    }
}

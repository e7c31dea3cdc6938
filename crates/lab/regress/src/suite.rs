//! The scenarios of a suite, and their runs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use multiplus_catalogue::Scenario;
use multiplus_input::Error;
use multiplus_scenario::{Builtin, Properties};
use multiplus_sweep::{Lab, Shard, Stop, reseeded};
use multiplus_testbench::Replace;
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::Xxh3;

use crate::ledger::{Case, Ledger};

pub(crate) const MOST_RUNS: usize = 1_000_000;

#[derive(Debug)]
struct Entry {
    name: String,
    loaded: Result<(Scenario, Vec<Replace>), Error>,
}

/// Scenarios, each to be run under some seeds. Runs are numbered scenario by scenario.
#[derive(Debug)]
pub struct Suite {
    entries: Vec<Entry>,
    seeds: usize,
    identity_of_blocks: String,
}

/// The `.toml` files in a folder and below it, in order, but for hidden ones and those to `skip`.
fn files_in(folder: &Path, skip: &[&Path]) -> impl Iterator<Item = Result<PathBuf, (PathBuf, Error)>> {
    let is_wanted = |entry: &DirEntry| {
        let is_skipped =
            || skip.iter().any(|other| same_file::is_same_file(other, entry.path()).unwrap_or(false));
        let is_toml = entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || (is_toml || entry.file_type().is_dir()) && !is_hidden && !is_skipped()
    };
    let entries =
        WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted);
    entries.filter_map(move |entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir()).then(|| Ok(entry.into_path())),
        // What a link back up leads to is in the suite already.
        Err(error) if error.loop_ancestor().is_some() => None,
        Err(error) => {
            let path = error.path().unwrap_or(folder).to_owned();
            let error =
                Error::new(path.display(), format_args!("cannot be read: {}", std::io::Error::from(error)));
            Some(Err((path, error)))
        }
    })
}

impl Suite {
    /// The built-in scenarios, files and folders that `operands` name, each with the `settings` and `properties`.
    /// A folder's search passes over the files of those, and the files and folders to `skip`. What does not load
    /// becomes a case that fails.
    pub fn open(
        operands: &[PathBuf],
        settings: &[String],
        properties: &Properties,
        skip: &[&Path],
        seeds: usize,
    ) -> Result<Self, Error> {
        let skip =
            Vec::from_iter(skip.iter().copied().chain(properties.files().iter().map(PathBuf::as_path)));
        let (properties, mut seen, mut entries) = (properties.clone().optional(), HashSet::new(), Vec::new());
        for operand in operands {
            let found = match operand.is_dir() {
                true => files_in(operand, &skip).collect(),
                false => vec![Ok(operand.clone())],
            };
            for file in found {
                let (Ok(path) | Err((path, _))) = &file;
                let name = path.display().to_string();
                let is_file = Builtin::named(&name).is_err();
                if seen.insert(path.canonicalize().ok().filter(|_| is_file).unwrap_or(path.clone())) {
                    let scenario = file
                        .map_err(|(_, error)| error)
                        .and_then(|path| Scenario::snapshot_with(path, settings, &properties));
                    entries.push(Entry { name, loaded: scenario.map(|scenario| (scenario, Vec::new())) });
                }
            }
        }
        match entries.len().saturating_mul(seeds) {
            runs if seeds == 0 || runs > MOST_RUNS => Err(Error::new(
                "--seeds",
                format_args!("scenarios × seeds must be from 1 to {MOST_RUNS}, not {runs}"),
            )),
            _ => Ok(Self { entries, seeds, identity_of_blocks: String::new() }),
        }
    }

    /// Puts in the blocks that `make` gives for each scenario. One that it refuses becomes a case that fails.
    pub fn replace(&mut self, mut make: impl FnMut(&Scenario) -> Result<Vec<Replace>, Error>) {
        for Entry { loaded, .. } in &mut self.entries {
            *loaded =
                loaded.clone().and_then(|(scenario, _)| make(&scenario).map(|blocks| (scenario, blocks)));
        }
    }

    /// Makes the blocks part of what the suite is, so that only like shards are joined.
    pub fn name_blocks(&mut self, identity: String) {
        self.identity_of_blocks = identity;
    }

    /// The files that it was read from.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().flat_map(|entry| match &entry.loaded {
            Ok((scenario, _)) => scenario.inputs(),
            Err(_) => vec![Path::new(&entry.name)],
        })
    }

    /// The scenario of a run, with its seed, and its blocks.
    pub fn scenario(&self, run: usize) -> Result<(Scenario, &[Replace]), Error> {
        let (scenario, blocks) = self.entries[run / self.seeds].loaded.as_ref().map_err(Error::clone)?;
        Ok((reseeded(scenario, run % self.seeds)?, blocks))
    }

    /// Folders are no part of it, since they may differ from machine to machine.
    fn identity(&self, is_covered: bool) -> String {
        let mut hash = Xxh3::new();
        hash.update(format!("{} {} {is_covered}", self.seeds, self.identity_of_blocks).as_bytes());
        for Entry { loaded, .. } in &self.entries {
            let scenario = loaded.as_ref().ok().map(|(scenario, _)| scenario);
            let texts = scenario.map(|own| (own.text(), own.settings(), own.added_properties().statements()));
            hash.update(format!("{texts:?}").as_bytes());
            scenario.into_iter().flat_map(Scenario::kept_files).for_each(|(_, bytes)| hash.update(&bytes));
        }
        format!("{:032x}", hash.digest128())
    }

    /// Makes the runs of a shard. If they `are_covered`, each gathers coverage.
    pub fn run(&self, lab: &Lab<'_>, shard: Shard, are_covered: bool) -> Result<Ledger, Stop> {
        let mut ledger = Ledger::default();
        (ledger.suite, ledger.runs) = (self.identity(are_covered), self.entries.len() * self.seeds);
        ledger.coverage = are_covered.then(Default::default);
        let make = |&run: &usize| {
            let name = &self.entries[run / self.seeds].name;
            match self.scenario(run).and_then(|(scenario, blocks)| lab.bench(&scenario, blocks)) {
                Ok(bench) => Ledger::of_run(lab, (run, name), bench, are_covered),
                // One error is enough, unless a later seed has brought another.
                Err(error)
                    if !run.is_multiple_of(self.seeds)
                        && self.is_refused(lab, run - run % self.seeds, &error) =>
                {
                    Ok(Ledger::default())
                }
                Err(error) => Ok(Ledger::of_case(Case::refused(run, name, &error))),
            }
        };
        lab.each(&Vec::from_iter(shard.runs_among(ledger.runs)), make, |_, more| {
            ledger.merge(more);
            Ok(())
        })?;
        ledger.close(shard.is_whole());
        Ok(ledger)
    }

    fn is_refused(&self, lab: &Lab<'_>, run: usize, error: &Error) -> bool {
        self.scenario(run)
            .and_then(|(scenario, blocks)| lab.bench(&scenario, blocks))
            .is_err_and(|own| own == *error)
    }
}

//! The files in which the shards of a suite wait to be joined.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use multiplus_input::{Error, read_text};
use multiplus_sweep::Shard;
use serde::{Deserialize, Serialize};

use crate::ledger::Ledger;

const FORMAT: u64 = 1;
const FILE_LIMIT_MIB: u64 = 1024;

#[derive(Serialize, Deserialize)]
struct Stored<L> {
    format: u64,
    ledger: L,
}

/// The name and the text of a shard's file.
pub fn shard_file(shard: Shard, ledger: &Ledger) -> (String, String) {
    let name = format!("tests-{}.json", shard.to_string().replace('/', "-of-"));
    (name, serde_json::json!(Stored { format: FORMAT, ledger }).to_string())
}

fn shards_in(folder: &Path) -> Vec<(Shard, PathBuf)> {
    let shard =
        |name: &str| name.strip_prefix("tests-")?.strip_suffix(".json")?.replace("-of-", "/").parse().ok();
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((shard(entry.file_name().to_str()?)?, entry.path()))).collect()
}

/// Whether a folder has a shard of a suite.
pub fn has_shards(folder: &Path) -> bool {
    !shards_in(folder).is_empty()
}

/// The whole suite whose shards are in some folders.
pub fn join_shards(folders: &[PathBuf]) -> Result<Ledger, Error> {
    let mut files = Vec::new();
    for folder in folders {
        match shards_in(folder) {
            own if own.is_empty() => return Err(Error::new(folder.display(), "has no shard of a suite")),
            own => files.extend(own),
        }
    }
    files.sort();
    let (mut whole, mut seen) = (Ledger::default(), BTreeSet::new());
    for (shard, file) in &files {
        let refuse = |cause: &dyn std::fmt::Display| Error::new(file.display(), cause);
        let stored: Stored<serde_json::Value> =
            serde_json::from_str(&read_text(file, FILE_LIMIT_MIB)?).map_err(|error| refuse(&error))?;
        if stored.format != FORMAT {
            return Err(refuse(&format_args!(
                "has format {}, and this release reads {FORMAT}",
                stored.format
            )));
        }
        let ledger: Ledger = serde_json::from_value(stored.ledger).map_err(|error| refuse(&error))?;
        if seen.is_empty() {
            (whole.suite, whole.runs) = (ledger.suite.clone(), ledger.runs);
        } else if ledger.suite != whole.suite || shard.sibling_with(0) != files[0].0.sibling_with(0) {
            return Err(refuse(&format_args!(
                "is of another suite, or another division of it, than {}",
                files[0].1.display()
            )));
        }
        if seen.insert(*shard) {
            whole.merge(ledger);
        }
    }
    let (any, file) = files.first().ok_or_else(|| Error::new("merge", "there is no folder to merge"))?;
    let due =
        BTreeSet::from_iter((0..whole.runs.min(crate::suite::MOST_RUNS)).map(|run| any.sibling_with(run)));
    let missing = Vec::from_iter(due.difference(&seen).take(20).map(Shard::to_string));
    if !missing.is_empty() {
        return Err(Error::new(
            file.display(),
            format_args!("its suite lacks these shards: {}", missing.join(", ")),
        ));
    }
    whole.close(true);
    Ok(whole)
}

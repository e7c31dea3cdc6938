//! What memories hold when a run begins.

use std::path::PathBuf;

use multiplus_input::{quoted, readmemh};
use multiplus_machine::Config;
use multiplus_message::{Address, NODE_BYTES};

use crate::description::{Description, ImageFormat, Memory};
use crate::reading::place::{Checked, Place};
use crate::traffic::fitted_node;

const MOST_MIB: usize = 256;
const BINARY: [&str; 4] = ["bin", "img", "raw", "rom"];
const READMEMH: [&str; 5] = ["hex", "mem", "memh", "vmem", "txt"];

/// The bytes of a `[[memory]]` table.
#[derive(Clone, Debug)]
pub struct Preload {
    /// Each run of bytes, and where it begins.
    pub runs: Vec<(Address, Vec<u8>)>,
    /// The file that they come from.
    pub file: Option<PathBuf>,
}

impl Preload {
    pub(super) fn all(given: &Description, root: Place<'_>, config: &Config) -> Checked<Vec<Self>> {
        let mut total = 0;
        let all = given.memory.iter().flatten().zip(root.key("memory").items()).map(|(given, at)| {
            let preload = Self::new(given, at, config)?;
            // Memory is allocated by the page.
            total += preload.runs.iter().map(|(_, bytes)| bytes.len().max(512)).sum::<usize>();
            match total > MOST_MIB << 20 {
                true => Err(at.error(format_args!("a scenario preloads at most {MOST_MIB} MiB"))),
                false => Ok(preload),
            }
        });
        all.collect()
    }

    fn new(given: &Memory, at: Place<'_>, config: &Config) -> Checked<Self> {
        let node = fitted_node(at.key("node"), given.node, config)?;
        let offset = at.bounded("offset", given.offset, 0..=NODE_BYTES as usize - 1)?.unwrap_or(0);
        if given.data.is_some() {
            at.not_both(
                &["file", "format", "word_bytes"],
                &["data"],
                "the bytes come from `data` or from a `file`",
            )?;
        }
        let room = NODE_BYTES as usize - offset;
        let (file, runs) = match (&given.data, &given.file) {
            (Some(data), _) => (None, vec![(0, data.0.clone())]),
            (None, Some(name)) => read(given, at, name, room).map(|(file, runs)| (Some(file), runs))?,
            (None, None) => return Err(at.error("a memory needs `data` or a `file`")),
        };
        match runs.iter().map(|(first, bytes)| first + bytes.len()).max() {
            None | Some(0) => Err(at.error("there are no bytes to preload")),
            Some(end) if end > room => {
                Err(at
                    .error(format_args!("{end} bytes from offset {offset:#x} reach beyond a node's 64 MiB")))
            }
            _ => {
                let placed = |(first, bytes)| (Address::new(node, (offset + first) as u32), bytes);
                Ok(Self { runs: runs.into_iter().map(placed).collect(), file })
            }
        }
    }
}

fn read(given: &Memory, at: Place<'_>, name: &str, room: usize) -> Checked<(PathBuf, readmemh::Runs)> {
    let (place, lower) = (at.key("file"), name.to_lowercase());
    let ending = lower.trim_end_matches(".gz").rsplit_once('.').unwrap_or_default().1;
    let format = match given.format {
        Some(format) => format,
        None if BINARY.contains(&ending) => ImageFormat::Binary,
        None if READMEMH.contains(&ending) || given.word_bytes.is_some() => ImageFormat::Readmemh,
        None => {
            return Err(place.error(format_args!(
                "{} could be binary or text; end it in .bin or .hex, or set `format` to \"binary\" or \"readmemh\"",
                quoted(name)
            )));
        }
    };
    if format == ImageFormat::Readmemh {
        let word_bytes = given.word_bytes.map(|bytes| bytes.0 as usize);
        return place
            .read_file(name, "the memory file", |name, text| readmemh::read(name, text, word_bytes, room));
    }
    at.without(&["word_bytes"], &["file", "format"], "a binary file has no words")?;
    let path = place.path(name);
    let bytes = at.source.files.bytes(&path, (NODE_BYTES >> 20).into());
    let bytes = bytes.map_err(|error| place.error(format_args!("the memory file {error}")))?;
    Ok((path, vec![(0, std::sync::Arc::unwrap_or_clone(bytes))]))
}

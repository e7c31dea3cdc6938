//! What an output's name says that it holds. Viewers and spreadsheets go by the name.

use std::path::{Path, PathBuf};

use multiplus::Error;

/// Endings that promise a format, though none that an option writes.
const FOREIGN: &str = "gtkw sucl ghw lxt lxt2 lx2 vzt evcd fsdb vpd wlf saif tsv xls xlsx ods parquet json jsonl \
                       yaml yml md pdf svg svgz png jpg jpeg";
/// Endings that promise another packing than gzip.
const PACKED: &str = "7z br bz2 lz lz4 lzma rar tar tgz xz zip zst zstd";

/// What an output holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Vcd,
    Fst,
    Csv,
    Html,
    Coverage,
    Xml,
    Binary,
    Readmemh,
    Toml,
}

impl Format {
    const ALL: [Self; 7] =
        [Self::Vcd, Self::Fst, Self::Csv, Self::Html, Self::Coverage, Self::Xml, Self::Toml];

    /// That of a file of memory's bytes.
    pub fn of_memory(name: &Path) -> Self {
        if Self::Binary.endings().contains(&&*ending(&unpacked(name))) {
            Self::Binary
        } else {
            Self::Readmemh
        }
    }

    /// The usual one first.
    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Vcd => &["vcd"],
            Self::Fst => &["fst"],
            Self::Csv => &["csv"],
            Self::Html => &["html", "htm"],
            Self::Coverage => &["cov"],
            Self::Xml => &["xml"],
            Self::Binary => &["bin", "img", "raw", "rom"],
            Self::Readmemh => &["hex"],
            Self::Toml => &["toml"],
        }
    }

    /// Refuses a name that promises something else. One that promises nothing will do for any format.
    pub fn check(self, name: &Path) -> Result<(), Error> {
        let (ending, usual) = (ending(&unpacked(name)), self.endings()[0]);
        let is_in = |list: &str| list.split(' ').any(|other| other == ending);
        let promised = Self::ALL.into_iter().find(|format| format.endings().contains(&ending.as_str()));
        let cause = match (self, promised) {
            (Self::Fst, Some(Self::Vcd)) | (Self::Vcd, Some(Self::Fst)) => {
                format!("is named as the other format; end it in .{usual}, or use --{ending} if there is one")
            }
            (Self::Fst, _) if is_gzip(name) || is_in(PACKED) => {
                "is named as packed, but an FST packs itself, and viewers open no other; end it in .fst"
                    .into()
            }
            _ if is_in(PACKED) || ending == "gz" => {
                format!("is named as packed in a way that is not written; end it in .{usual}.gz, for gzip")
            }
            _ if is_in(FOREIGN) || promised.is_some_and(|promised| promised != self) => {
                format!("is named as a .{ending} file, which it would not be; end it in .{usual}")
            }
            _ => return Ok(()),
        };
        Err(Error::new(name.display(), cause))
    }
}

/// What follows the last dot of a file's name, in lower case.
fn ending(name: &Path) -> String {
    let name = name.file_name().unwrap_or_default().to_string_lossy();
    name.rsplit_once('.').map_or(String::new(), |(_, ending)| ending.to_ascii_lowercase())
}

pub fn is_gzip(name: &Path) -> bool {
    ending(name) == "gz"
}

fn unpacked(name: &Path) -> PathBuf {
    if is_gzip(name) { name.with_extension("") } else { name.into() }
}

/// The name of what goes with an output: `x.gtkw` for both `x.vcd` and `x.vcd.gz`.
pub fn sibling(name: &Path, extension: &str) -> PathBuf {
    unpacked(name).with_extension(extension)
}

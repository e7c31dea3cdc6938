//! Verilator's part: from Verilog to C++.
//!
//! It takes a fraction of a second, and runs every time. So whatever changes a design changes its C++, by which
//! the slow part is cached.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use multiplus_input::Error;
use tempfile::TempDir;
use xxhash_rust::xxh3::Xxh3;

use super::ranges::{self, PortRanges};
use super::tool::{VERILATOR, quoting};
use crate::design::Design;

const FLAGS: &str = "-Wno-fatal -Werror-MULTITOP --no-timing --timescale 1ns/1ps";
const CPP_FLAGS: &str = "--cc --prefix Vdesign --assert --x-initial unique --x-assign unique";
/// Keeps every signal for waveforms. Making them writable too would slow the model down.
const CONFIGURATION: &str = "`verilator_config\npublic_flat_rd -module \"*\" -var \"*\"\n";
const UNKNOWN_PARAMETERS: &str = "Parameters from the command line were not found in the design:";
/// The C++ of state on the heap, and of what changes by itself.
const UNSEEN_STATE: [&str; 9] = [
    "VL_TIME_",
    "VL_RANDOM",
    "VL_URANDOM",
    "VlQueue",
    "VlAssocArray",
    "VlClassRef",
    "VL_FGET",
    "VL_FSCANF",
    "VL_FREAD",
];

/// A design as C++, in a folder that lasts as long as this does.
pub(crate) struct Translation {
    pub(super) folder: TempDir,
    /// The text of each file, by name.
    pub(super) code: BTreeMap<String, String>,
    /// Tells one installation of Verilator from another.
    pub(super) verilator: String,
    pub(super) ranges: PortRanges,
    /// The user's files that it read.
    pub inputs: Vec<PathBuf>,
    /// A hash of their contents, of the parameters, and of the design's `.toml` file.
    pub identity: u128,
    /// The optional parameters that the design does not have.
    pub declined: Vec<String>,
    /// The signals that Verilator finds to depend on themselves.
    pub circular: Vec<String>,
}

/// A path that cannot pass for an option.
fn operand(path: &Path) -> OsString {
    if path.to_string_lossy().starts_with(['-', '+']) {
        Path::new(".").join(path).into()
    } else {
        path.into()
    }
}

fn arguments(design: &Design, declined: &[String], folder: &Path) -> Vec<OsString> {
    let mut words: Vec<OsString> = FLAGS.split(' ').map(OsString::from).collect();
    words.extend(["--Mdir".into(), folder.into()]);
    words.extend(design.top.iter().flat_map(|top| ["--top-module".into(), top.into()]));
    words.extend(design.folders.iter().flat_map(|folder| ["-y".into(), operand(folder)]));
    let parameters = design.parameters.iter().filter(|(name, _)| !declined.contains(name));
    words.extend(parameters.map(|(name, value)| format!("-G{name}={value}").into()));
    // Verilator looks for a relative path in those folders first, where another file may have it.
    let is_hidden = |source: &Path| {
        let mut found = design.folders.iter().filter_map(|folder| folder.join(source).canonicalize().ok());
        found.any(|other| source.canonicalize().is_ok_and(|own| own != other))
    };
    let whole = |source: &PathBuf| std::path::absolute(source).ok().filter(|_| is_hidden(source));
    words.extend(design.sources.iter().map(|source| operand(whole(source).as_ref().unwrap_or(source))));
    words
}

/// Verilator's errors, without its warnings.
fn refusal(design: &Design, remarks: &str) -> Error {
    let mut is_error = true;
    let lines = remarks.lines().filter(|line| {
        is_error = if line.starts_with('%') { !line.starts_with("%Warning") } else { is_error };
        is_error && !line.contains("Exiting due to") && !line.contains("verilator_doc.html")
    });
    let error = quoting(design.error("Verilator cannot build it"), lines);
    match () {
        () if remarks.contains("%Error-MULTITOP") => {
            error.within("Name one as `top`, in a .toml file for the design")
        }
        () if remarks.contains("Invalid option: --no-timing") => {
            error.within("Verilator 5 or later is needed")
        }
        () => error,
    }
}

impl Translation {
    pub fn of(design: &Design) -> Result<Self, Error> {
        if let Some(path) =
            design.sources.iter().chain(&design.folders).find(|path| path.to_string_lossy().contains('$'))
        {
            return Err(Error::new(
                path.display(),
                "Verilator takes a `$` in a path for an environment variable; rename it",
            ));
        }
        let scratch = |error| Error::unwritable("a temporary folder", &error);
        let folder = TempDir::with_prefix("multiplus-verilator-").map_err(scratch)?;
        let configuration = folder.path().join("multiplus.vlt");
        fs::write(&configuration, CONFIGURATION).map_err(scratch)?;
        let mut declined = Vec::new();
        let remarks = loop {
            let own = CPP_FLAGS.split(' ').map(OsString::from).chain([configuration.clone().into()]);
            let said =
                VERILATOR.run(&Vec::from_iter(own.chain(arguments(design, &declined, folder.path()))))?;
            let unknown = said.remarks.lines().find_map(|line| line.split_once(UNKNOWN_PARAMETERS));
            let unknown = unknown.map_or("", |(_, names)| names).split_whitespace().map(String::from);
            let more: Vec<_> =
                unknown.filter(|name| design.optional.contains(name) && !declined.contains(name)).collect();
            match (said.is_success, more.is_empty()) {
                (true, _) => break said.remarks,
                (false, true) => return Err(refusal(design, &said.remarks)),
                (false, false) => declined.extend(more),
            }
        };

        let unreadable =
            |error| design.error(format_args!("what Verilator made of it cannot be read: {error}"));
        let read = |path: &Path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let mut code = BTreeMap::new();
        for entry in fs::read_dir(folder.path()).map_err(unreadable)? {
            let name = entry.map_err(unreadable)?.file_name().to_string_lossy().into_owned();
            if name.ends_with(".cpp") || name.ends_with(".h") {
                code.insert(name.clone(), read(&folder.path().join(name)).map_err(unreadable)?);
            }
        }
        forget_genvars(&mut code);
        let listing = read(&folder.path().join("Vdesign__verFiles.dat")).map_err(unreadable)?;
        let (verilator, inputs) = files_read(&listing, &configuration);
        let mut texts: Vec<String> =
            inputs.iter().map(|path| read(path)).collect::<Result<_, _>>().map_err(unreadable)?;
        // Old versions say nothing else of a port whose range rises. The warning may be turned off in a source.
        let has_rising_range = texts.iter().chain([&remarks]).any(|text| text.contains("LITENDIAN"));
        let ranges = match has_rising_range && code.values().any(|text| text.contains("varInsert(__Vfinal")) {
            true => ranges::of_ports(arguments(design, &declined, folder.path()), folder.path())?,
            false => PortRanges::new(),
        };
        texts.sort();
        let mut identity = Xxh3::new();
        identity.update(format!("{:?}", (texts, &design.parameters, &design.text)).as_bytes());
        let circular = remarks.lines().filter(|line| line.starts_with("%Warning-UNOPTFLAT"));
        let circular = circular.filter_map(|line| Some(line.rsplit('\'').nth(1)?.to_owned())).collect();
        Ok(Self {
            folder,
            code,
            verilator,
            ranges,
            inputs,
            identity: identity.digest128(),
            declined,
            circular,
        })
    }

    /// Whether a cycle that changes none of the model's own bytes is sure to be followed by another like it.
    pub fn can_rest(&self) -> bool {
        // Printing the time changes nothing.
        let statements = self.code.values().flat_map(|text| text.split(";\n"));
        let mut statements =
            statements.map(|statement| statement.split("VL_WRITEF").next().unwrap_or_default());
        let has_dpi = self.code.get("Vdesign__Dpi.h").is_some_and(|header| header.contains("DPI IMPORTS"));
        !has_dpi && !statements.any(|statement| UNSEEN_STATE.iter().any(|mark| statement.contains(mark)))
    }
}

/// Version 5.006 also keeps genvars for waveforms, and then does not declare them. This takes out the two lines
/// that name each.
fn forget_genvars(code: &mut BTreeMap<String, String>) {
    fn member<'a>(line: &'a str, before: &str, after: char) -> Option<&'a str> {
        line.split_once(before)?.1.split(after).next()?.rsplit('.').next()
    }
    let headers = code.iter().filter(|(name, _)| name.ends_with(".h"));
    let words =
        headers.flat_map(|(_, text)| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    let declared: HashSet<String> = words.map(String::from).collect();
    let is_sound = |line: &&str| {
        let listed = member(line, "&(", ')').filter(|_| line.contains(".varInsert("));
        let cleared =
            member(line, "vlSelf->", ' ').filter(|name| !name.contains('[') && line.ends_with("(32);\n"));
        listed.or(cleared).is_none_or(|name| declared.contains(name))
    };
    for text in
        code.values_mut().filter(|text| text.contains(".varInsert(") || text.contains("_ctor_var_reset"))
    {
        *text = text.split_inclusive('\n').filter(is_sound).collect();
    }
}

/// From Verilator's list of what it read: the line about its own program, and the user's files.
fn files_read(listing: &str, configuration: &Path) -> (String, Vec<PathBuf>) {
    let (mut verilator, mut inputs) = (String::new(), Vec::new());
    for line in listing.lines().filter(|line| line.starts_with("S ")) {
        let path =
            line.strip_suffix('"').and_then(|line| line.rsplit_once(" \"")).map_or("", |(_, path)| path);
        let (path, size) = (Path::new(path), line.split_whitespace().nth(1));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("verilator_bin") {
            verilator = line.into();
        // Version 5.006 also lists the start of each path that has a space.
        } else if !name.starts_with("verilated_std")
            && path != configuration
            && size != Some("0")
            && path.is_file()
        {
            inputs.push(path.into());
        }
    }
    (verilator, inputs)
}

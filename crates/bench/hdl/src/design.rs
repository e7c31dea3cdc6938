//! What the user says about a design: its files, its parameters, and what it calls its ports.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use multiplus_compare::Setup;
use multiplus_input::{Error, quoted, read_text};
use serde::Deserialize;
use toml::{Spanned, Value};

const VERILOG: [&str; 2] = ["v", "sv"];
/// Verilator would take any other file for C++, or for a library.
const SOURCES: [&str; 5] = ["v", "sv", "vh", "svh", "vlt"];
const MOST_RESET_CYCLES: u32 = 10_000;

/// A value for a parameter of the top module, written `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub(crate) name: String,
    pub(crate) value: String,
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

impl Parameter {
    pub(crate) fn new(name: &str, value: &str) -> Result<Self, String> {
        let (name, value) = (name.trim(), value.trim());
        let is_text = value.len() > 1 && value.starts_with('"') && value.ends_with('"');
        let is_number =
            value.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit() || first == '\'')
                && value.chars().all(|letter| letter.is_ascii_alphanumeric() || "'_.+-".contains(letter));
        if !is_identifier(name) {
            Err(format!("{} is not the name of a parameter", quoted(name)))
        } else if !is_text && !is_number || value.contains(char::is_control) {
            Err(format!("{} is neither a Verilog number nor text in double quotes", quoted(value)))
        } else {
            Ok(Self { name: name.into(), value: value.into() })
        }
    }
}

impl FromStr for Parameter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("the form is NAME=VALUE")?;
        Self::new(name, value)
    }
}

impl std::fmt::Display for Parameter {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}={}", self.name, self.value)
    }
}

/// The keys of a design's file that say what to build. [`Setup`] reads the others.
#[derive(Deserialize)]
struct Keys {
    sources: Spanned<Vec<Spanned<PathBuf>>>,
    top: Option<Spanned<String>>,
    #[serde(default)]
    include: Vec<Spanned<PathBuf>>,
    #[serde(default)]
    parameters: BTreeMap<String, Spanned<Value>>,
    reset_cycles: Option<Spanned<u32>>,
}

/// Verilog that is yet to be built.
#[derive(Clone, Debug)]
pub struct Design {
    pub(crate) path: PathBuf,
    /// That of a `.toml` file.
    pub(crate) text: String,
    pub(crate) sources: Vec<PathBuf>,
    pub(crate) top: Option<String>,
    /// Where included files and missing modules are looked for.
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) parameters: BTreeMap<String, String>,
    /// Those of `parameters` that the design need not have.
    pub(crate) optional: Vec<String>,
    pub(crate) reset_cycles: u32,
    /// Which block it is, what it calls its pins, and the terms on which it is judged.
    pub setup: Setup,
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn folder_of(path: &Path) -> PathBuf {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")).into()
}

fn check_file(path: &Path) -> Result<(), String> {
    let opened = std::fs::metadata(path).and_then(|metadata| match metadata.is_file() {
        true => std::fs::File::open(path).map(drop),
        false => Err(std::io::Error::other("it is not a file")),
    });
    opened.map_err(|error| format!("cannot be read: {error}"))
}

impl Design {
    /// Opens a `.v` or `.sv` file with one top module, or a `.toml` file that names the sources.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let error = |cause: &str| Error::new(path.display(), cause);
        let (text, top, parameters, optional, setup) = Default::default();
        let (sources, folders) = (vec![path.to_owned()], Vec::new());
        let mut design = Self {
            path: path.into(),
            text,
            sources,
            top,
            folders,
            parameters,
            optional,
            reset_cycles: 4,
            setup,
        };
        match &*ending(path) {
            "toml" => design.read_keys(read_text(path, 1)?)?,
            verilog if VERILOG.contains(&verilog) => check_file(path).map_err(|cause| error(&cause))?,
            "vhd" | "vhdl" => {
                return Err(error("is VHDL, which Verilator does not read").within(
                    "Convert it first: ghdl --synth --std=08 --out=verilog FILE.vhd -e ENTITY >design.v",
                ));
            }
            _ => return Err(error("a design is a .v or .sv file, or a .toml file that lists its `sources`")),
        }
        for folder in design.sources.iter().map(|source| folder_of(source)) {
            design.folders.extend((!design.folders.contains(&folder)).then_some(folder));
        }
        Ok(design)
    }

    fn read_keys(&mut self, text: String) -> Result<(), Error> {
        let (name, home) = (self.path.to_string_lossy(), self.path.parent().unwrap_or(Path::new("")));
        self.setup.read_map(&name, text.as_bytes())?;
        let at = |offset: usize, cause: &dyn std::fmt::Display| Error::in_text(&name, &text, offset, cause);
        let keys: Keys = toml::from_str(&text)
            .map_err(|error| at(error.span().map_or(0, |span| span.start), &error.message()))?;
        if keys.sources.get_ref().is_empty() {
            return Err(at(keys.sources.span().start, &"there must be a source"));
        }
        self.sources.clear();
        for source in keys.sources.get_ref() {
            let path = home.join(source.get_ref());
            let checked = match SOURCES.contains(&&*ending(&path)) {
                true => check_file(&path),
                false => Err(format!("does not end in .{}", SOURCES.join(", ."))),
            };
            checked.map_err(|cause| at(source.span().start, &format_args!("{} {cause}", path.display())))?;
            self.sources.push(path);
        }
        for folder in &keys.include {
            let path = home.join(folder.get_ref());
            if !path.is_dir() {
                return Err(at(folder.span().start, &format_args!("{} is not a folder", path.display())));
            }
            self.folders.push(path);
        }
        if let Some(top) = keys.top.as_ref().filter(|top| !is_identifier(top.get_ref())) {
            return Err(at(top.span().start, &"this is not the name of a module"));
        }
        self.top = keys.top.map(Spanned::into_inner);
        for (key, value) in &keys.parameters {
            let written = match value.get_ref() {
                Value::String(text) => text.clone(),
                Value::Boolean(flag) => format!("1'b{}", u8::from(*flag)),
                other => other.to_string(),
            };
            let parameter = Parameter::new(key, &written).map_err(|cause| at(value.span().start, &cause))?;
            self.parameters.insert(parameter.name, parameter.value);
        }
        if let Some(cycles) = keys.reset_cycles {
            if !(1..=MOST_RESET_CYCLES).contains(cycles.get_ref()) {
                return Err(at(
                    cycles.span().start,
                    &format_args!("it must be from 1 to {MOST_RESET_CYCLES}"),
                ));
            }
            self.reset_cycles = cycles.into_inner();
        }
        self.text = text;
        Ok(())
    }

    /// Gives a parameter a value, in place of any that its file gives.
    pub fn set(&mut self, parameter: &Parameter) {
        self.parameters.insert(parameter.name.clone(), parameter.value.clone());
    }

    /// The same, unless the design has no such parameter.
    pub(crate) fn offer(&mut self, parameter: &Parameter) {
        self.optional
            .extend((!self.parameters.contains_key(&parameter.name)).then(|| parameter.name.clone()));
        self.set(parameter);
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(self.path.display(), cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(keys: &str) -> Result<Design, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a b.sv"), "").unwrap();
        std::fs::write(folder.path().join("d.toml"), keys).unwrap();
        Design::open(&folder.path().join("d.toml")).map_err(|error| error.to_string())
    }

    #[test]
    fn a_file_names_sources_beside_it_and_the_keys_of_a_map() {
        let keys = "sources = ['a b.sv']\ntop = 'x'\nwaive = ['switch-fairness']\npatience = 9\n\
                    [parameters]\nDEPTH = 4\nFAST = true\nMASK = \"8'hf0\"";
        let design = open(keys).unwrap();
        assert_eq!(design.sources[0].parent(), design.path.parent());
        assert_eq!(Vec::from_iter(design.parameters.values()), ["4", "1'b1", "8'hf0"]);
        assert_eq!((design.setup.terms().patience, design.setup.terms().waived.len()), (9, 1));
    }

    #[test]
    fn a_fault_in_a_file_is_named_with_its_line() {
        for (keys, phrase) in [
            (
                "source = ['a b.sv']",
                "d.toml:1: `source` is not a key. Ports go under [signals]; keys are `sources`",
            ),
            ("top = 'x'", "missing field `sources`"),
            ("sources = []", "d.toml:1:11: there must be a source"),
            ("sources = [\n'gone.v']", "d.toml:2:1"),
            ("sources = ['d.toml']", "does not end in .v"),
            ("sources = ['a b.sv']\ninclude = ['a b.sv']", "is not a folder"),
            ("sources = ['a b.sv']\ntop = '--exe'", "not the name of a module"),
            ("sources = ['a b.sv']\nwaive = ['fair']", "d.toml:2: `fair` is not a rule"),
            ("sources = ['a b.sv']\nreset_cycles = 0", "from 1 to"),
            ("sources = ['a b.sv']\nparameters.A = [1]", "neither a Verilog number"),
        ] {
            let error = open(keys).unwrap_err();
            assert!(error.contains(phrase), "{error}");
        }
    }

    #[test]
    fn a_parameter_is_a_name_and_a_number_or_text() {
        let is_taken = |text: &str| text.parse::<Parameter>().is_ok();
        assert!(["A=1", "a_1 = -8'sh7f", "MODE=\"two words\""].into_iter().all(is_taken));
        assert!(!["A", "A=", "=1", "A B=1", "A=x", "A=1 2", "A=\"\n\""].into_iter().any(is_taken));
    }
}

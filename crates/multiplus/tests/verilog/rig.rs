//! A folder of designs, and the command run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use serde_json::Value;
use tempfile::TempDir;

/// A copy of `hdl-traces/rtl` and `hdl-traces/designs`, under those names.
pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn traces() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../hdl-traces")
}

impl Folder {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        for name in ["rtl", "designs"] {
            fs::create_dir(folder.path().join(name)).unwrap();
            for entry in fs::read_dir(traces().join(name)).unwrap().map(Result::unwrap) {
                fs::copy(entry.path(), folder.path().join(name).join(entry.file_name())).unwrap();
            }
        }
        Self(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Changes the first `old` in a file.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old:?}");
        self.write(name, &text.replacen(old, new, 1));
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command =
            Command::new(if program == "multiplus" { env!("CARGO_BIN_EXE_multiplus") } else { program });
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("verilog-cache");
        command.current_dir(self.0.path()).env("MULTIPLUS_CACHE", cache);
        command
    }

    /// `line` is a program and its arguments, parted by spaces. A `~` stands for a space within one.
    pub fn run(&self, line: &str) -> Ran {
        let mut words = line.split_whitespace().map(|word| word.replace('~', " "));
        Ran::of(self.command(&words.next().unwrap()).args(words))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap_or(-1), out, err }
    }

    /// Demands an exit status, and `phrases` in what was printed.
    #[track_caller]
    pub fn gives(self, status: i32, phrases: &[&str]) -> Self {
        let said = format!("{}{}", self.out, self.err);
        assert!(self.status == status, "exit {}, not {status}:\n{said}", self.status);
        phrases.iter().for_each(|phrase| assert!(said.contains(phrase), "no {phrase:?} in:\n{said}"));
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Checks the `cases` on all cores, and fails with every complaint.
pub fn each<T: Sync>(cases: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    let (left, complaints) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    let next = || left.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                for complaint in std::iter::from_fn(next).filter_map(|case| check(case).err()) {
                    complaints.lock().unwrap().push(complaint);
                }
            });
        }
    });
    let complaints = complaints.into_inner().unwrap();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

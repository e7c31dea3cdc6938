//! A scratch folder to run the command in.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_multiplus");
/// A run that no test would see the end of.
pub const ENDLESS: &str = "run fabric-1024 --set fabric.ports=8 --set traffic.cycles=1000000000000";

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// What a gzip file holds, once its checksum has been found right.
    pub fn unpack(&self, name: &str) -> String {
        let file = fs::File::open(self.path(name)).unwrap();
        std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap()
    }

    /// The entries of a folder within, in order.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The rows of a log, below its header.
    pub fn rows(&self, name: &str) -> Vec<Vec<String>> {
        self.read(name).lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
    }

    /// Every entry, hidden or not, with what it holds if it is a file.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.0.path()).unwrap().map(Result::unwrap);
        entries
            .map(|entry| {
                (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default())
            })
            .collect()
    }

    /// A shell's command line, with `multiplus` on its PATH.
    pub fn command(&self, line: &str) -> Command {
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-c", line]).env("PATH", path).current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Starts an [`ENDLESS`] run under a `wrapper` such as `nohup`, and waits for the first rows of its
    /// log. It stalls once the pipe is full, until more are read.
    pub fn start_endless(&self, wrapper: &str, flags: &str) -> Child {
        let line = format!("exec {wrapper} multiplus {ENDLESS} --log /dev/stdout {flags}");
        let mut child = self.command(&line).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 100]).unwrap();
        child
    }

    pub fn shell(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{line}: {err}");
        Ran { status: output.status.code().unwrap(), out, err }
    }

    /// Runs `multiplus` with these arguments, which must end with `status`.
    #[track_caller]
    pub fn ends(&self, status: i32, arguments: &str) -> Ran {
        let ran = self.shell(&format!("multiplus {arguments}"));
        assert_eq!(ran.status, status, "multiplus {arguments}\n{}{}", ran.out, ran.err);
        ran
    }

    #[track_caller]
    pub fn passes(&self, arguments: &str) -> Ran {
        self.ends(0, arguments)
    }

    /// The command must exit with 2, say all of `words`, and leave no result and no trace.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let before = self.contents();
        let ran = self.ends(2, arguments);
        words.iter().for_each(|word| has(&ran.err, word));
        assert_eq!(ran.out, "", "{arguments}");
        assert!(before == self.contents(), "{arguments} left {:?}", self.contents().keys());
    }
}

impl Ran {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

//! Running Verilator and the C++ compiler.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::{Command, Stdio};

use multiplus_input::Error;

/// The most lines of a tool's complaint that an error repeats.
const SHOWN_LINES: usize = 40;

/// A program that an environment variable may name.
#[derive(Clone, Copy)]
pub(super) struct Tool {
    usual: &'static str,
    variable: &'static str,
    install: &'static str,
}

pub(super) const VERILATOR: Tool = Tool {
    usual: "verilator",
    variable: "VERILATOR",
    install: "Install Verilator 5 with `apt-get install verilator`, `brew install verilator` or \
              `micromamba install -c conda-forge verilator`",
};

pub(super) const COMPILER: Tool = Tool {
    usual: "c++",
    variable: "CXX",
    install: "Verilator needs a C++ compiler: install one with `apt-get install g++`",
};

/// What a tool printed, and whether it succeeded.
pub(super) struct Said {
    pub is_success: bool,
    pub results: String,
    pub remarks: String,
}

impl Tool {
    pub fn program(self) -> OsString {
        std::env::var_os(self.variable).filter(|name| !name.is_empty()).unwrap_or(self.usual.into())
    }

    pub fn run(self, arguments: &[OsString]) -> Result<Said, Error> {
        let program = self.program();
        let output =
            Command::new(&program).args(arguments).stdin(Stdio::null()).output().map_err(|error| {
                let cause =
                    if error.kind() == ErrorKind::NotFound { "not found".into() } else { error.to_string() };
                Error::new(program.display(), cause)
                    .within(format_args!("{}, or set {} to its path", self.install, self.variable))
            })?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut remarks = text(&output.stderr);
        if !output.status.success() && remarks.trim().is_empty() {
            remarks = format!("{} ended with {}", program.display(), output.status);
        }
        Ok(Said { is_success: output.status.success(), results: text(&output.stdout), remarks })
    }
}

/// An `error`, with a tool's own `lines` under it.
pub(super) fn quoting<'a>(error: Error, lines: impl Iterator<Item = &'a str>) -> Error {
    lines.take(SHOWN_LINES).fold(error, |error, line| error.within(line.replace('\t', " ")))
}

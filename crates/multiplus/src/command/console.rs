//! Standard output and error, progress, Ctrl-C, and how a command ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use multiplus::Error;

/// The exit status that shells give to Ctrl-C.
pub const INTERRUPTED: u8 = 130;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
    Interrupted,
}

impl Verdict {
    pub fn of(passed: bool) -> Self {
        match passed {
            true => Self::Passed,
            false if is_interrupted() => Self::Interrupted,
            false => Self::Failed,
        }
    }
}

#[derive(Debug)]
pub enum Failure {
    Error(Error),
    /// Whoever reads the output has seen enough.
    ClosedPipe,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl Failure {
    pub fn writing(place: impl Display, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Error::new(place, format_args!("cannot be written: {error}")).into(),
        }
    }
}

/// Prints results. A closed pipe does not change how the command ends.
pub fn print(text: impl Display) -> Result<(), Failure> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match writeln!(out, "{text}")
        .and_then(|()| out.flush())
        .map_err(|error| Failure::writing("standard output", &error))
    {
        Err(Failure::ClosedPipe) => Ok(()),
        other => other,
    }
}

/// Prints to standard error, where a failure has nowhere to be reported.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// A word as a POSIX shell reads it back unchanged.
pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-+=.,/:".contains(letter));
    if is_plain {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''").replace(char::is_control, " "))
    }
}

static INTERRUPT: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C asks for a tidy end, and the second does not wait for one.
pub fn catch_interrupts() {
    // Without the handler Ctrl-C still stops the run, only less tidily.
    let _ = ctrlc::set_handler(|| {
        if INTERRUPT.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
    });
}

#[inline]
pub fn is_interrupted() -> bool {
    INTERRUPT.load(Ordering::Relaxed)
}

/// A progress bar that appears on a terminal once the work has taken a while.
pub struct Progress {
    next_update: Instant,
    calls: u8,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new() -> Self {
        Self { next_update: Instant::now() + Duration::from_millis(500), calls: 0, bar: None }
    }

    /// `state` gives the work done, all there is, and a remark. It is seldom called.
    #[inline]
    pub fn update(&mut self, state: impl FnOnce() -> ((u64, u64), String)) {
        self.calls = self.calls.wrapping_add(1);
        if self.calls != 0 || Instant::now() < self.next_update {
            return;
        }
        self.next_update = Instant::now() + Duration::from_millis(100);
        let style = || {
            ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg}, {eta} left")
                .unwrap_or(ProgressStyle::default_bar())
        };
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new(0).with_style(style()));
        let ((done, all), remark) = state();
        bar.set_length(all);
        bar.set_message(remark);
        bar.set_position(done);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

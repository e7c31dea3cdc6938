//! Standard output and error, progress, Ctrl-C, and how a command ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use multiplus::Error;
pub use multiplus_input::shell_word;

/// The exit status that shells give to Ctrl-C.
pub const INTERRUPTED: u8 = 130;
/// The exit status that shells give to a program stopped by a closed pipe.
pub const CLOSED_PIPE: u8 = 141;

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
    /// Whoever reads an output has seen enough, so the run is given up without a verdict.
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
            _ => Error::unwritable(place, error).into(),
        }
    }
}

/// Prints results. A closed pipe does not change how the command ends.
pub fn print(text: impl Display) -> Result<(), Failure> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    printed(writeln!(out, "{text}").and_then(|()| out.flush()))
}

/// What comes of writing to standard output.
pub fn printed(written: io::Result<()>) -> Result<(), Failure> {
    match written.map_err(|error| Failure::writing("standard output", &error)) {
        Err(Failure::ClosedPipe) => Ok(()),
        other => other,
    }
}

/// Prints to standard error, where a failure has nowhere to be reported.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// A path as a word that no command could take for a flag.
pub fn operand(path: &Path) -> String {
    let name = path.to_string_lossy();
    if name.starts_with('-') { format!("./{name}") } else { name.into() }
}

static INTERRUPT: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C asks for a tidy end, and a later one does not wait for it.
pub fn catch_interrupts() {
    let mut first = None;
    let handled = ctrlc::set_handler(move || {
        INTERRUPT.store(true, Ordering::Relaxed);
        // `timeout` and the like signal both the process and its group, which is one request.
        if first.get_or_insert_with(Instant::now).elapsed() > Duration::from_secs(1) {
            crate::partial::discard_all();
            std::process::exit(INTERRUPTED.into());
        }
    });
    // Without the handler a signal still stops the run, only less tidily.
    if handled.is_ok() {
        #[cfg(unix)]
        [libc::SIGTERM, libc::SIGHUP].into_iter().for_each(treat_as_ctrl_c);
    }
}

/// A signal that the process was started to ignore, as `nohup` does with SIGHUP, stays ignored.
#[cfg(unix)]
#[expect(unsafe_code, reason = "only the C library tells whether a signal is ignored")]
fn treat_as_ctrl_c(signal: libc::c_int) {
    extern "C" fn forward(_: libc::c_int) {
        // SAFETY: POSIX allows `raise` in a signal handler.
        unsafe { libc::raise(libc::SIGINT) };
    }
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        if action.sa_sigaction != libc::SIG_IGN {
            libc::signal(signal, forward as *const () as libc::sighandler_t);
        }
    }
}

#[inline]
pub fn is_interrupted() -> bool {
    INTERRUPT.load(Ordering::Relaxed)
}

fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg}, {eta} left");
    ProgressBar::new(0).with_style(style.unwrap_or(ProgressStyle::default_bar()))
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
        let bar = self.bar.get_or_insert_with(bar);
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

/// The progress of many runs: a bar on a terminal, and elsewhere a line now and then.
pub struct Tally {
    bar: ProgressBar,
    last_line: Mutex<Instant>,
}

impl Tally {
    pub fn new() -> Self {
        Self { bar: bar().with_finish(ProgressFinish::AndClear), last_line: Mutex::new(Instant::now()) }
    }

    pub fn show(&self, done: u64, all: u64) {
        let remark = format!("{done} of {all} runs");
        if !self.bar.is_hidden() {
            self.bar.set_length(all);
            self.bar.set_position(done);
            self.bar.set_message(remark);
            if done == all {
                self.bar.finish_and_clear();
            } else if self.bar.is_finished() {
                self.bar.reset();
            }
        } else if let Ok(mut last) = self.last_line.lock()
            && (done == all || last.elapsed() > Duration::from_secs(5))
        {
            *last = Instant::now();
            note(remark);
        }
    }
}

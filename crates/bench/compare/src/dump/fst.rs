//! GTKWave's FST, through `fst-reader`.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, BufReader, ErrorKind, Read, Seek};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use fst_reader::{
    FstFilter, FstHierarchyEntry, FstReader, FstSignalHandle, FstSignalValue, FstVarType, ReadSignalsError,
};
use multiplus_input::{Error, printable};
use tempfile::SpooledTempFile;

use super::fst_blocks::{self, Blackout};
use super::header::{Declarations, Header};
use super::input::{scratch_file, unreadable};
use super::steps::Stepper;
use super::time::{Time, Timescale};
use super::values::are_digits;

pub(crate) struct Fst {
    name: String,
    reader: FstReader<BufReader<SpooledTempFile>>,
    blackouts: Vec<Blackout>,
}

thread_local! {
    /// Whether a panic now would be `fst-reader`'s way to say that the file is damaged.
    static IN_LIBRARY: Cell<bool> = const { Cell::new(false) };
}

fn damaged(name: &str, detail: impl Display) -> Error {
    Error::new(name, format_args!("is a damaged FST: {}", printable(&detail.to_string())))
}

/// Turns the library's panics, and no others, into an error.
fn guarded<T>(name: &str, call: impl FnOnce() -> T) -> Result<T, Error> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IN_LIBRARY.get() {
                usual(info);
            }
        }));
    });
    IN_LIBRARY.set(true);
    match (panic::catch_unwind(AssertUnwindSafe(call)), IN_LIBRARY.replace(false)) {
        (Ok(result), _) => Ok(result),
        (Err(_), true) => Err(damaged(name, "its parts do not agree")),
        (Err(ours), false) => panic::resume_unwind(ours),
    }
}

impl Fst {
    pub(super) fn open(name: &str, mut bytes: impl Read) -> Result<(Self, Header), Error> {
        // The names come last, and a pipe cannot be read twice.
        let mut file = scratch_file();
        io::copy(&mut bytes, &mut file).map_err(|error| unreadable(name, &error))?;
        let mut file = BufReader::new(file);
        let walked = fst_blocks::walk(&mut file).and_then(|blackouts| file.rewind().map(|()| blackouts));
        let blackouts = walked.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => {
                Error::new(name, "the file is truncated, or its simulator never closed it")
            }
            _ => damaged(name, error),
        })?;
        let mut reader = guarded(name, || FstReader::open(file))?.map_err(|error| damaged(name, error))?;

        let (mut declarations, mut codes, mut outcome) = (Declarations::default(), 0, Ok(()));
        let mut take = |entry| match entry {
            FstHierarchyEntry::Scope { name, .. } => declarations.open(&name),
            FstHierarchyEntry::UpScope => declarations.close(),
            FstHierarchyEntry::Var { tpe, name, length, handle, is_alias, .. } => {
                codes += usize::from(!is_alias);
                let code =
                    Some(handle.get_index()).filter(|&code| code < codes).ok_or("an alias has no signal")?;
                let is_logic =
                    !tpe.is_real() && !matches!(tpe, FstVarType::GenericString | FstVarType::Event);
                declarations.declare(&name, code, length, is_logic, None)
            }
            _ => Ok(()),
        };
        guarded(name, || reader.read_hierarchy(|entry| outcome = outcome.and_then(|()| take(entry))))?
            .map_err(|error| damaged(name, error))?;
        outcome.map_err(|cause| Error::new(name, cause))?;
        let timescale = Timescale::power_of_ten(reader.get_header().timescale_exponent);
        Ok((Self { name: name.into(), reader, blackouts }, declarations.finish(timescale, codes)))
    }

    pub(super) fn replay(&mut self, mut stepper: Stepper<'_>) -> Result<(), Error> {
        let Self { name, reader, blackouts } = self;
        let watched = stepper.values.watched_codes().map(FstSignalHandle::from_index).collect();
        let mut blackouts = blackouts.iter().peekable();
        // No error at all means that the stepper has had enough.
        let mut take = |ticks, code, value: FstSignalValue<'_>| -> Result<(), Option<Error>> {
            let advance = |stepper: &mut Stepper<'_>, ticks| match Time::of(ticks) {
                time if time < stepper.step.time => Err(Some(damaged(name, "time goes back"))),
                time => stepper.advance(time, None).then_some(()).ok_or(None),
            };
            while let Some(&(from, is_off)) = blackouts.next_if(|(from, _)| *from <= ticks) {
                advance(&mut stepper, from)?;
                stepper.step.is_off = is_off;
            }
            advance(&mut stepper, ticks)?;
            let digits = match value {
                FstSignalValue::String(digits) if are_digits(digits) => Some(digits),
                _ => None,
            };
            Ok(stepper.change(code, digits).map_err(|cause| damaged(name, cause))?)
        };
        let outcome = guarded(name, || {
            reader.read_signals(&FstFilter::new(0, u64::MAX, watched), |ticks, handle, value| {
                IN_LIBRARY.set(false);
                let outcome = take(ticks, handle.get_index(), value);
                IN_LIBRARY.set(true);
                outcome
            })
        })?;
        match outcome {
            Ok(()) => stepper.finish(),
            Err(ReadSignalsError::CallbackError(None)) => {}
            Err(ReadSignalsError::CallbackError(Some(error))) => return Err(error),
            Err(ReadSignalsError::ReadError(error)) => return Err(damaged(name, error)),
        }
        Ok(())
    }
}

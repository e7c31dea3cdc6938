//! The changes of a dump, one time step after another.

use super::header::Codes;
use super::values::are_digits;
use super::{Source, Values, Words};
use crate::Error;
use crate::error::{counted, quoted};
use crate::logic::Logic;

/// One time at which something was dumped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub time: u64,
    /// Where it begins.
    pub line: u64,
    /// How often the clock went from 0 to 1 within it.
    pub rises: u32,
    /// Whether `$dumpoff` is in force at its end.
    pub is_off: bool,
}

pub(crate) struct Steps<'a> {
    pub words: Words<'a>,
    pub values: Values,
    codes: Codes,
    clock: Source,
    clock_level: Logic,
    /// The step that is being read; none after the last.
    step: Option<Step>,
    has_time: bool,
    /// Whether a `$dumpvars` or the like awaits its `$end`.
    in_section: bool,
    digits: Vec<u8>,
}

impl<'a> Steps<'a> {
    pub fn new(words: Words<'a>, codes: Codes, values: Values, clock: Source) -> Self {
        let step = Some(Step { time: 0, line: words.line(), rises: 0, is_off: false });
        let (clock_level, digits) = (clock.read(&values.after), Vec::new());
        Self { words, values, codes, clock, clock_level, step, has_time: false, in_section: false, digits }
    }

    /// Reads a whole step into `values`, so the order of changes within it cannot matter.
    pub fn next(&mut self) -> Result<Option<Step>, Error> {
        let Some(mut step) = self.step.take() else { return Ok(None) };
        self.values.settle();
        if step.is_off {
            self.values.forget();
            self.clock_level = self.clock.read(&self.values.after);
        }
        while self.words.advance()? {
            match self.words.word() {
                [b'#', digits @ ..] => {
                    let time = self.time(digits, step.time)?;
                    let line = self.words.line();
                    if !std::mem::replace(&mut self.has_time, true) {
                        step = Step { time, line, ..step };
                    } else if time > step.time {
                        self.step = Some(Step { time, line, rises: 0, ..step });
                        return Ok(Some(step));
                    }
                }
                b"$dumpvars" | b"$dumpall" => self.in_section = true,
                b"$dumpon" => (self.in_section, step.is_off) = (true, false),
                b"$dumpoff" => (self.in_section, step.is_off) = (true, true),
                b"$end" if self.in_section => self.in_section = false,
                b"$comment" | b"$vcdclose" | b"$attrbegin" | b"$attrend" => self.words.skip_section()?,
                _ => self.change(&mut step)?,
            }
        }
        if self.in_section { Err(self.words.truncated("a section of values")) } else { Ok(Some(step)) }
    }

    fn time(&self, digits: &[u8], last: u64) -> Result<u64, Error> {
        let append = |time: u64, &digit: &u8| {
            time.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
        };
        match digits.iter().try_fold(0, append).filter(|_| !digits.is_empty()) {
            Some(time) if time >= last => Ok(time),
            Some(time) => Err(self.words.error(format_args!("time goes back, from #{last} to #{time}"))),
            None => Err(self.words.error(format_args!(
                "{} is not a time, which is a whole number below 2^64",
                quoted(self.words.word())
            ))),
        }
    }

    #[inline]
    fn change(&mut self, step: &mut Step) -> Result<(), Error> {
        let (word, line) = (self.words.word(), self.words.line());
        let (digits, code_at) = match word {
            [b'b' | b'B', digits @ ..] => (Some(digits), word.len()),
            [b'r' | b'R' | b's' | b'S', ..] => (None, word.len()),
            _ => (Some(&word[..1]), 1),
        };
        if !digits.is_none_or(are_digits) {
            return Err(self.words.error(format_args!("{} is not a value change", quoted(word))));
        }
        let is_logic = digits.is_some();
        self.digits.clear();
        self.digits.extend_from_slice(digits.unwrap_or_default());
        let code = if code_at < word.len() {
            &self.words.word()[code_at..]
        } else {
            self.words.expect("a value change")?;
            if self.words.line() != line {
                let place = format_args!("{}:{line}", self.words.name);
                return Err(Error::new(place, "this value lacks the code of its variable"));
            }
            self.words.word()
        };
        let Some(number) = self.codes.find(code) else {
            return Err(self.words.error(format_args!("no variable has the code {}", quoted(code))));
        };
        // The x that `$dumpoff` gives every variable is not the design's.
        if !self.values.is_watched(number) || step.is_off {
            return Ok(());
        }
        if !is_logic {
            return Err(self.words.error("a real or a string is given to a variable of wires"));
        }
        self.values.change(number, &self.digits).map_err(|width| {
            let given = counted(self.digits.len(), "bit");
            self.words.error(format_args!("a value of {given} is given to a variable of {width}"))
        })?;
        let level = self.clock.read(&self.values.after);
        step.rises = step.rises.saturating_add((self.clock_level == Logic::LOW && level.is_high()).into());
        self.clock_level = level;
        Ok(())
    }
}

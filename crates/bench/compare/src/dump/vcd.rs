//! Value change dumps, as simulators write them rather than as IEEE 1364 has them.
//!
//! The `vcd` crate's parser is not used: it refuses VHDL's U, W, L, H and -, allocates for each
//! vector, and does not tell a whole file from one that is cut inside a word.

use std::io::Read;

use multiplus_input::Error;
use rustc_hash::FxHashMap;

use super::header::{Declarations, Header};
use super::steps::Stepper;
use super::time::{Time, Timescale};
use super::values::are_digits;
use super::words::Words;
use crate::wording::quoted;

const MAX_SECTION_WORDS: usize = 16;

/// Identifier codes, numbered from 1 in order of declaration.
struct Codes {
    /// Those of one or two bytes, which most changes have, by their value. 0 is none.
    short: Vec<u32>,
    long: FxHashMap<Box<[u8]>, u32>,
    count: u32,
}

impl Codes {
    #[inline]
    fn short_index(code: &[u8]) -> Option<usize> {
        match *code {
            [only] => Some(only.into()),
            [first, second] => Some(usize::from(second) << 8 | usize::from(first)),
            _ => None,
        }
    }

    #[inline]
    fn find(&self, code: &[u8]) -> Option<usize> {
        let number =
            Self::short_index(code).map_or_else(|| self.long.get(code), |index| self.short.get(index));
        (*number? as usize).checked_sub(1)
    }

    fn declare(&mut self, code: &[u8]) -> usize {
        let number = match Self::short_index(code) {
            Some(index) => &mut self.short[index],
            None => self.long.entry(code.into()).or_default(),
        };
        if *number == 0 {
            self.count += 1;
            *number = self.count;
        }
        *number as usize - 1
    }

    fn has_longer(&self, start: &[u8]) -> bool {
        (b'!'..=b'~').any(|byte| self.find(&[start, &[byte]].concat()).is_some())
            || self.long.keys().any(|code| code.len() > start.len() && code.starts_with(start))
    }
}

pub(crate) struct Vcd<'a> {
    pub(super) words: Words<'a>,
    codes: Codes,
    digits: Vec<u8>,
}

impl<'a> Vcd<'a> {
    pub(super) fn open(name: &str, bytes: Box<dyn Read + 'a>) -> Result<(Self, Header), Error> {
        let mut words = Words::new(name, bytes);
        let mut codes = Codes { short: vec![0; 1 << 16], long: FxHashMap::default(), count: 0 };
        let (mut declarations, mut timescale) = (Declarations::default(), Timescale::default());
        loop {
            let outcome = match words.expect("the declarations")? {
                b"$enddefinitions" => break,
                // Migen has no `$enddefinitions`.
                b"$dumpvars" | b"$dumpall" | [b'#', b'0'..=b'9', ..] if codes.count > 0 => {
                    break words.retreat();
                }
                b"$timescale" => {
                    let text = text(&section(&mut words)?);
                    timescale = Timescale::parse(&text)
                        .ok_or_else(|| words.error(format_args!("{} is not a timescale", quoted(&text))))?;
                    Ok(())
                }
                b"$scope" => declarations.open(&text(section(&mut words)?.get(1..).unwrap_or_default())),
                b"$upscope" => section(&mut words).map(|_| declarations.close())?,
                b"$var" => declare(&section(&mut words)?, words.line(), &mut codes, &mut declarations),
                b"$end" => Err("this `$end` ends nothing"),
                [b'$', ..] => words.skip_section().map(Ok)?,
                other => {
                    let cause = format!("not a VCD: {} is not a declaration", quoted(other));
                    return Err(if codes.count > 0 { words.error(cause) } else { words.at_line(cause) });
                }
            };
            outcome.map_err(|cause| words.error(cause))?;
        }
        let header = declarations.finish(timescale, codes.count as usize);
        Ok((Self { words, codes, digits: Vec::new() }, header))
    }

    pub(super) fn replay(&mut self, mut stepper: Stepper<'_>) -> Result<(), Error> {
        // Old GTKWave never ends its `$dumpvars`, so the next time does.
        let mut in_section = false;
        while self.words.advance()? {
            match self.words.word() {
                [b'#', digits @ ..] => {
                    in_section = false;
                    if !stepper.advance(self.time(digits, stepper.step.time)?, Some(self.words.line())) {
                        return Ok(());
                    }
                }
                b"$dumpvars" | b"$dumpall" => in_section = true,
                b"$dumpon" => (in_section, stepper.step.is_off) = (true, false),
                b"$dumpoff" => (in_section, stepper.step.is_off) = (true, true),
                b"$end" => in_section = false,
                b"$comment" => {
                    if let Some(error) = self.notice_of_cut()? {
                        stepper.finish();
                        return Err(error);
                    }
                }
                b"$vcdclose" | b"$attrbegin" | b"$attrend" | b"$timezero" | b"$date" | b"$version" => {
                    self.words.skip_section()?;
                }
                _ => self.change(&mut stepper)?,
            }
        }
        if in_section {
            return Err(self.words.truncated("a section of values"));
        }
        stepper.finish();
        Ok(())
    }

    fn time(&self, digits: &[u8], last: Time) -> Result<Time, Error> {
        match Time::parse(digits) {
            Some(time) if time >= last => Ok(time),
            Some(time) => Err(self.words.error(format_args!("time goes back, from {last} to {time}"))),
            None => Err(self.words.error(format_args!(
                "{} is not a time, which is a number below 2^64",
                quoted(self.words.word())
            ))),
        }
    }

    /// Reads a comment. IEEE 1364 has a simulator write one at its `$dumplimit`, in words of its own.
    fn notice_of_cut(&mut self) -> Result<Option<Error>, Error> {
        let (mut comment, line) = (Vec::new(), self.words.line());
        while self.words.expect("a comment")? != b"$end" {
            if comment.len() < 1000 {
                comment.extend([b" ", self.words.word()].concat());
            }
        }
        let lower = String::from_utf8_lossy(&comment).to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let is_cut = has(&["dumplimit", "truncated"])
            || has(&["limit", "maximum"]) && has(&["dump", "file", "size", "vcd", "reached", "exceeded"]);
        Ok(is_cut.then(|| {
            let cause = format!("the dump says that it was cut: {}", quoted(comment.trim_ascii()));
            Error::new(format_args!("{}:{line}", self.words.name), cause)
        }))
    }

    #[inline]
    fn change(&mut self, stepper: &mut Stepper<'_>) -> Result<(), Error> {
        let (word, line) = (self.words.word(), self.words.line());
        let (digits, code_at) = match word {
            // PyMTL keeps Python's `0b`.
            [b'b', b'0', b'b', digits @ ..] | [b'b' | b'B', digits @ ..] => (Some(digits), word.len()),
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
        // The last line need not end, unless its code could be the start of another.
        let number =
            self.codes.find(code).filter(|_| !(self.words.is_unfinished() && self.codes.has_longer(code)));
        let Some(number) = number else {
            return Err(self.words.error(format_args!("no variable has the code {}", quoted(code))));
        };
        stepper.change(number, is_logic.then_some(&self.digits)).map_err(|cause| self.words.error(cause))
    }
}

/// The words of a declaration, up to its `$end`.
fn section(words: &mut Words<'_>) -> Result<Vec<Vec<u8>>, Error> {
    let is_variable = words.word() == b"$var";
    let mut fields = Vec::new();
    loop {
        let word = words.expect("the declarations")?;
        let is_code = is_variable && fields.len() == 2;
        match word {
            b"$end" if !is_code => return Ok(fields),
            b"$var" | b"$scope" | b"$upscope" | b"$enddefinitions" if !is_code => break,
            _ if fields.len() == MAX_SECTION_WORDS => break,
            _ => fields.push(word.to_vec()),
        }
    }
    Err(words.error("a declaration lacks its `$end`"))
}

fn text(fields: &[Vec<u8>]) -> String {
    String::from_utf8_lossy(&fields.concat()).into_owned()
}

fn declare(
    fields: &[Vec<u8>],
    line: u64,
    codes: &mut Codes,
    declarations: &mut Declarations,
) -> Result<(), &'static str> {
    const MALFORMED: &str = "a `$var` needs a type, a width, a code and a name";
    let [kind, width, code, _, ..] = fields else { return Err(MALFORMED) };
    let width = String::from_utf8_lossy(width).parse().map_err(|_| MALFORMED)?;
    let is_logic = !matches!(&kind[..], b"real" | b"realtime" | b"shortreal" | b"string" | b"event");
    // The allowance for a declaration covers any usual code.
    if code.len() > 16 {
        declarations.spend(code.len())?;
    }
    declarations.declare(&text(&fields[3..]), codes.declare(code), width, is_logic, Some(line))
}

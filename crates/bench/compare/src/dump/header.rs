//! The declarations of a dump.

use std::collections::HashMap;
use std::fmt::{self, Display};

use rustc_hash::FxHashMap;

use super::Words;
use crate::Error;
use crate::error::{printable, quoted};

/// The most memory that declarations may take, roughly.
const MAX_BYTES: usize = 1 << 30;
/// What a declaration takes besides its name.
const OVERHEAD: usize = 160;
const MAX_SECTION_WORDS: usize = 16;
const UNITS: [&str; 7] = ["as", "fs", "ps", "ns", "us", "ms", "s"];

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// Without its range, but with any index: `data[3]` for `data[3] [8:0]`.
    pub name: String,
    /// The number of its identifier code, which aliases share.
    pub code: usize,
    pub width: usize,
    /// The indices of its leftmost and rightmost bits.
    pub range: (i64, i64),
    /// Not a real, a string or an event.
    pub is_logic: bool,
    pub line: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Scope {
    /// With dots between the levels. That of the root is empty.
    pub path: String,
    /// In order of name, ignoring case.
    pub variables: Vec<Variable>,
}

/// A tick, as a number of one of [`UNITS`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timescale(Option<(u32, usize)>);

/// Identifier codes, numbered in order of declaration.
pub(crate) struct Codes {
    /// Those of one or two bytes, which most changes have, by their value. 0 is none.
    short: Vec<u32>,
    long: FxHashMap<Box<[u8]>, u32>,
    count: u32,
}

pub(crate) struct Header {
    /// In order of path, ignoring case.
    pub scopes: Vec<Scope>,
    pub timescale: Timescale,
    pub codes: Codes,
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
    pub fn find(&self, code: &[u8]) -> Option<usize> {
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

    pub fn count(&self) -> usize {
        self.count as usize
    }
}

impl Timescale {
    fn parse(text: &str) -> Option<Self> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
        let number = number.strip_suffix(".0").unwrap_or(number).parse().ok().filter(|&number| number > 0)?;
        Some(Self(Some((number, UNITS.iter().position(|known| known.eq_ignore_ascii_case(unit))?))))
    }

    /// A time, in the largest unit that keeps it whole.
    pub fn time(self, ticks: u64) -> String {
        let Some((number, mut unit)) = self.0 else { return format!("#{ticks}") };
        let mut amount = u128::from(ticks) * u128::from(number);
        while amount != 0 && amount % 1000 == 0 && unit + 1 < UNITS.len() {
            (amount, unit) = (amount / 1000, unit + 1);
        }
        format!("{amount} {}", UNITS[unit])
    }
}

/// As a header declares it.
impl Display for Timescale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .map_or(Ok(()), |(number, unit)| writeln!(formatter, "$timescale {number} {} $end", UNITS[unit]))
    }
}

/// A name without the marks in which simulators differ: `\a(0)` is `a[0]`.
pub(crate) fn normalised(name: &str) -> String {
    printable(name).replace('\\', "").replace('(', "[").replace(')', "]")
}

impl Header {
    pub fn read(words: &mut Words<'_>) -> Result<Self, Error> {
        let mut codes = Codes { short: vec![0; 1 << 16], long: FxHashMap::default(), count: 0 };
        let mut timescale = Timescale(None);
        // Icarus opens a scope again for each `$dumpvars`.
        let mut scopes: HashMap<String, Vec<Variable>> = HashMap::new();
        let (mut path, mut outer_lengths, mut bytes) = (String::new(), Vec::new(), 0);
        loop {
            match words.expect("the declarations")? {
                b"$enddefinitions" => break words.skip_section()?,
                b"$timescale" => {
                    let text = text(&section(words)?);
                    timescale = Timescale::parse(&text)
                        .ok_or_else(|| words.error(format_args!("{} is not a timescale", quoted(&text))))?;
                }
                b"$scope" => {
                    let name = normalised(&text(section(words)?.get(1..).unwrap_or_default()));
                    outer_lengths.push(path.len());
                    if !path.is_empty() && !name.is_empty() && !name.starts_with('[') {
                        path.push('.');
                    }
                    path += &name;
                    bytes += OVERHEAD + path.len();
                    scopes.entry(path.clone()).or_default();
                }
                b"$upscope" => {
                    section(words)?;
                    path.truncate(outer_lengths.pop().ok_or_else(|| words.error("no scope is open"))?);
                }
                b"$var" => {
                    let fields = section(words)?;
                    let mut variable = variable(&fields, &mut codes, words.line())
                        .ok_or_else(|| words.error("a `$var` needs a type, a width, a code and a name"))?;
                    let mut scope = path.as_str();
                    // Some simulators make an array a scope, with variables named `[0]` and so on.
                    if variable.name.starts_with('[') {
                        let array;
                        (scope, array) = path.rsplit_once('.').unwrap_or(("", &path));
                        variable.name.insert_str(0, array);
                    }
                    bytes += OVERHEAD + variable.name.len() + fields[2].len();
                    scopes.entry(scope.into()).or_default().push(variable);
                }
                b"$end" => return Err(words.error("this `$end` ends nothing")),
                [b'$', ..] => words.skip_section()?,
                other => {
                    let other = quoted(other);
                    return Err(words.error(format_args!("not a VCD: {other} is not a declaration")));
                }
            }
            if bytes > MAX_BYTES {
                return Err(words.error("the declarations take over 1 GiB; dump fewer signals"));
            }
        }
        let mut scopes: Vec<Scope> =
            scopes.into_iter().map(|(path, variables)| Scope { path, variables }).collect();
        scopes.sort_by_cached_key(|scope| (scope.path.to_ascii_lowercase(), scope.path.clone()));
        for scope in &mut scopes {
            scope.variables.sort_by_cached_key(|variable| variable.name.to_ascii_lowercase());
        }
        Ok(Self { scopes, timescale, codes })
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

fn variable(fields: &[Vec<u8>], codes: &mut Codes, line: u64) -> Option<Variable> {
    let [kind, width, code, _, ..] = fields else { return None };
    let width: u32 = str::from_utf8(width).ok()?.parse().ok()?;
    let reference = normalised(&text(&fields[3..]));
    let (mut name, mut range) = (reference.as_str(), (i64::from(width) - 1, 0));
    while let Some((rest, left, right)) = split_range(name) {
        name = rest;
        // One dimension of several does not number the bits.
        if left.abs_diff(right).checked_add(1) == Some(width) {
            range = (left.into(), right.into());
        }
    }
    let is_logic = !matches!(&kind[..], b"real" | b"realtime" | b"shortreal" | b"string" | b"event");
    Some(Variable {
        name: name.into(),
        code: codes.declare(code),
        width: width as usize,
        range,
        is_logic,
        line,
    })
}

fn split_range(name: &str) -> Option<(&str, i32, i32)> {
    let (rest, range) = name.strip_suffix(']')?.rsplit_once('[')?;
    let (left, right) = range.split_once(':')?;
    Some((rest, left.parse().ok()?, right.parse().ok()?))
}

//! Tables in CSV, as spreadsheets and people write them.

use std::fmt::Display;
use std::io::Cursor;
use std::ops::RangeInclusive;
use std::path::Path;

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::{plain, text};
use crate::Error;
use crate::error::quoted;

/// The header must be among a file's first lines.
const TITLE_LINES: usize = 100;
const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
const ABSENT: usize = usize::MAX;

/// The rows under a header that has `N` wanted columns, in any order and among any others.
/// A column whose name ends in `?` may be absent, and its cells are then empty.
pub(crate) struct Rows<'a, const N: usize> {
    file: &'a str,
    /// The text from the header on, and the lines before it.
    text: &'a str,
    title_lines: usize,
    reader: Reader<Cursor<&'a [u8]>>,
    record: ByteRecord,
    delimiter: u8,
    names: [&'static str; N],
    columns: [usize; N],
    width: usize,
}

/// Gives `take` all the rows of a file, some at a time. `unreadable` words an error that is about
/// the file as a whole.
pub(crate) fn read<const N: usize>(
    path: &Path,
    limit_mib: u64,
    names: [&'static str; N],
    unreadable: impl Fn(Error) -> Error,
    mut take: impl FnMut(&mut Rows<'_, N>) -> Result<(), Error>,
) -> Result<(), Error> {
    let (file, mut header, mut earlier_lines) = (path.display().to_string(), String::new(), 0);
    for piece in text::pieces(path, limit_mib).map_err(&unreadable)? {
        let text = header + &piece.map_err(&unreadable)?;
        let mut rows = Rows::new(&file, &text, names)?;
        rows.title_lines += earlier_lines;
        take(&mut rows)?;
        header = rows.text.split_inclusive('\n').next().unwrap_or_default().into();
        // The header that the next piece gets stands in for this one's last line.
        earlier_lines += memchr::memchr_iter(b'\n', text.as_bytes()).count().saturating_sub(1);
    }
    Ok(())
}

fn reader(text: &str, delimiter: u8) -> Reader<Cursor<&[u8]>> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(Cursor::new(text.as_bytes()))
}

/// A cell without the spaces around it, or the quotes that those spaces hid from the CSV reader.
#[inline]
fn bare(cell: &[u8]) -> &[u8] {
    match cell.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner.trim_ascii(),
        cell => cell,
    }
}

impl<'a, const N: usize> Rows<'a, N> {
    /// Finds the header: the first line that has every one of `names`.
    fn new(file: &'a str, text: &'a str, names: [&'static str; N]) -> Result<Self, Error> {
        let needed: Vec<_> = names.into_iter().filter(|name| !name.ends_with('?')).collect();
        let mut nearest = (0, needed.clone());
        let mut start = 0;
        for (title_lines, line) in text.split_inclusive('\n').take(TITLE_LINES).enumerate() {
            for delimiter in DELIMITERS {
                let (reader, record) = (reader(line, delimiter), ByteRecord::new());
                let text = &text[start..];
                let mut rows = Self {
                    file,
                    text,
                    title_lines,
                    reader,
                    record,
                    delimiter,
                    names,
                    columns: [0; N],
                    width: 0,
                };
                rows.read()?;
                let places = names.map(|name| rows.columns_called(name.trim_end_matches('?')));
                let missing: Vec<_> = names
                    .into_iter()
                    .zip(&places)
                    .filter(|(name, at)| at.is_empty() && !name.ends_with('?'))
                    .map(|(name, _)| name)
                    .collect();
                if missing.is_empty() {
                    if let Some(twice) = places.iter().position(|at| at.len() > 1) {
                        return Err(rows.error(format_args!("two columns are called `{}`", rows.name(twice))));
                    }
                    rows.columns = places.map(|at| at.first().copied().unwrap_or(ABSENT));
                    rows.width = rows.record.len();
                    rows.reader = self::reader(text, delimiter);
                    rows.read()?;
                    return Ok(rows);
                }
                if missing.len() < nearest.1.len() {
                    nearest = (title_lines, missing);
                }
            }
            start += line.len();
        }
        let cause = format!(
            "the header needs the columns {}; it lacks `{}`",
            needed.join(", "),
            nearest.1.join("`, `")
        );
        Err(Error::new(format_args!("{file}:{}", nearest.0 + 1), cause))
    }

    fn columns_called(&self, name: &str) -> Vec<usize> {
        let is_called =
            |cell: &[u8]| bare(cell.strip_prefix(b"#").unwrap_or(cell)).eq_ignore_ascii_case(name.as_bytes());
        self.record.iter().enumerate().filter(|(_, cell)| is_called(cell)).map(|(column, _)| column).collect()
    }

    #[inline]
    fn read(&mut self) -> Result<bool, Error> {
        let more =
            self.reader.read_byte_record(&mut self.record).map_err(|error| Error::new(self.file, error))?;
        if self.delimiter == b' ' {
            let position = self.record.position().cloned();
            self.record = self.record.iter().filter(|cell| !cell.is_empty()).collect();
            self.record.set_position(position);
        }
        Ok(more)
    }

    /// Before any [`advance`](Self::advance), passes over the leading rows that are [`plain`] and
    /// that `take` accepts. Programs write such rows, and this is several times as fast.
    #[inline(never)]
    pub fn take_plain(&mut self, mut take: impl FnMut([u64; N]) -> bool) -> Result<(), Error> {
        let (text, start) = (self.text.as_bytes(), self.reader.position().byte() as usize);
        // The usual file has the wanted columns and no others, and so its cells can stay in registers.
        let end = if self.width == N && self.columns.is_sorted() {
            plain::read_rows(text, start, self.delimiter, &mut [0; N], |cells| {
                take(std::array::from_fn(|at| cells[at]))
            })
        } else {
            let take = |cells: &[u64]| take(self.columns.map(|column| cells[column]));
            plain::read_rows(text, start, self.delimiter, &mut vec![0; self.width], take)
        };
        let position = self.reader.position().clone().set_byte(end as u64).clone();
        self.reader.seek(position).map_err(|error| Error::new(self.file, error))
    }

    /// Moves to the next row that is not blank or a `#` comment. Returns whether there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool, Error> {
        while self.read()? {
            if self.record.as_slice().contains(&b'\n') && self.swallows_rows() {
                return Err(self.error("a quote in this row is never closed"));
            }
            let first = self.record.iter().map(bare).enumerate().find(|(_, cell)| !cell.is_empty());
            if first.is_none_or(|(column, cell)| column == 0 && cell[0] == b'#' && self.is_comment()) {
                continue;
            }
            if self.record.iter().skip(self.width).any(|cell| !bare(cell).is_empty()) {
                return Err(
                    self.error(format_args!("this row has more cells than the header's {}", self.width))
                );
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Whether a row that begins with `#` is a comment. It is not if that cell is an ignored one of
    /// a whole row, or a spreadsheet's `#N/A` or `#DIV/0!` among numbers.
    #[cold]
    fn is_comment(&self) -> bool {
        let is_error = |cell: &[u8]| matches!(cell, [b'#', b'#' | b'A'..=b'Z' | 0x80.., ..]);
        let cells = || (0..N).map(|wanted| self.cell(wanted));
        let is_data = |cell: &[u8]| is_error(cell) || whole_number(cell).is_some();
        !cells().all(is_data)
            && (self.columns.contains(&0) || self.record.len() != self.width || !cells().any(is_data))
    }

    /// Whether a stray quote has made following rows part of this one. It is then never closed,
    /// or only by a quote in the middle of a cell.
    #[cold]
    fn swallows_rows(&self) -> bool {
        let start = self.record.position().map_or(0, |position| position.byte() as usize);
        let parts: Vec<&str> = self.text[start..self.reader.position().byte() as usize].split('"').collect();
        let ends_cell = |after: &&str| {
            after
                .trim_start_matches(' ')
                .bytes()
                .next()
                .is_none_or(|next| next == self.delimiter || next == b'\n')
        };
        parts.len().is_multiple_of(2)
            || self.delimiter != b' ' && !parts.iter().skip(2).step_by(2).all(ends_cell)
    }

    pub fn name(&self, wanted: usize) -> &'static str {
        self.names[wanted].trim_end_matches('?')
    }

    pub fn has_column(&self, wanted: usize) -> bool {
        self.columns[wanted] != ABSENT
    }

    /// The cell of this row in the wanted column number `wanted`.
    #[inline]
    pub fn cell(&self, wanted: usize) -> &[u8] {
        bare(self.record.get(self.columns[wanted]).unwrap_or_default())
    }

    /// That cell, as a whole number in `range`.
    #[inline]
    pub fn number(&self, wanted: usize, range: RangeInclusive<u64>) -> Result<u64, Error> {
        let cell = self.cell(wanted);
        whole_number(cell).filter(|number| range.contains(number)).ok_or_else(|| {
            let found =
                if cell.is_empty() { "an empty cell".into() } else { quoted(&String::from_utf8_lossy(cell)) };
            let (name, least, most) = (self.name(wanted), range.start(), range.end());
            self.error(format_args!(
                "`{name}` must be a whole number from {least} to {most}, in plain digits, not {found}"
            ))
        })
    }

    /// An error in this row.
    #[cold]
    pub fn error(&self, cause: impl Display) -> Error {
        // The reader's position lies before the blank lines that it passes over.
        let from = self.record.position().map_or(0, |position| position.byte() as usize);
        let blank = self.text[from..].len() - self.text[from..].trim_start_matches('\n').len();
        let line = self.title_lines + self.text[..from + blank].matches('\n').count() + 1;
        Error::new(format_args!("{}:{line}", self.file), cause)
    }
}

/// R's `1e+05` or NumPy's `1.200e+01`. From twelve digits on, a spreadsheet rounds numbers into
/// this form, so there every digit must be written.
#[cold]
fn with_exponent(cell: &[u8]) -> Option<u64> {
    let text = std::str::from_utf8(cell).ok()?.replace(',', ".");
    let written = text.split_once(['e', 'E'])?.0.bytes().filter(u8::is_ascii_digit).count();
    let number =
        text.parse().ok().filter(|number: &f64| number.fract() == 0.0 && (0.0..=1e15).contains(number))?;
    (number < 1e11 || written > (number as u64).ilog10() as usize).then_some(number as u64)
}

/// Digits, or a spreadsheet's `12.0` or `12,00`. `1.000` may mean a thousand, so it is refused.
#[inline]
fn whole_number(cell: &[u8]) -> Option<u64> {
    let cell = cell.strip_prefix(b"+").unwrap_or(cell);
    let (digits, rest) = cell.split_at(cell.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_whole = match rest {
        [] => true,
        [b'.' | b',', zeros @ ..] => zeros.len() != 3 && zeros.iter().all(|&byte| byte == b'0'),
        _ => false,
    };
    if !is_whole {
        return with_exponent(cell);
    }
    let mut digits = (!digits.is_empty()).then_some(digits.iter())?;
    digits.try_fold(0_u64, |number, digit| number.checked_mul(10)?.checked_add((digit - b'0').into()))
}

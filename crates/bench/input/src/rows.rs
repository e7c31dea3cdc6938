//! Tables in CSV, as spreadsheets and people write them. What could mean two things is refused.

use std::cell::OnceCell;
use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::error::{Error, quoted};
use crate::header::{Column, Header, Records, bare, lines};
use crate::number::whole_number;

/// The rows under a header that has `N` wanted columns, in any order and among any others.
pub struct Rows<'a, const N: usize> {
    file: &'a str,
    text: &'a str,
    header: Header<N>,
    lookalikes: Vec<(Column, usize)>,
    records: Records<'a>,
    /// The byte of the text from which the present row was read.
    start: usize,
    /// The first cell of the first row that has no `#` before it.
    plain_label: OnceCell<Option<String>>,
}

impl<'a, const N: usize> Rows<'a, N> {
    /// Finds the header of `text`. Errors call it `file`.
    pub fn new(file: &'a str, text: &'a str, columns: [Column; N]) -> Result<Self, Error> {
        let text = text.trim_end_matches('\x1a');
        let header = Header::find(text, columns).map_err(|(at, cause)| error_at(file, text, at, cause))?;
        let (records, lookalikes) =
            (Records::new(&text[header.end..], header.delimiter), header.lookalikes());
        Ok(Self { file, text, header, lookalikes, records, start: 0, plain_label: OnceCell::new() })
    }

    /// Moves to the next row that is neither blank nor a comment. Returns whether there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool, Error> {
        loop {
            self.start = self.header.end + self.records.end();
            if !self.records.advance() {
                return Ok(false);
            }
            let record = &self.records.record;
            let is_ordinary = record.len() <= self.header.names.len()
                && self.lookalikes.is_empty()
                && record
                    .get(0)
                    .is_some_and(|cell| cell.starts_with(|first: char| first.is_ascii_alphanumeric()))
                && !self.spans_lines();
            if is_ordinary || self.is_data()? {
                return Ok(true);
            }
        }
    }

    #[inline]
    fn spans_lines(&self) -> bool {
        self.records.record.as_slice().bytes().any(|byte| byte == b'\n' || byte == b'\r')
    }

    #[cold]
    fn is_data(&self) -> Result<bool, Error> {
        let (cells, width) = (|| self.records.record.iter().map(bare), self.header.names.len());
        if self.spans_lines() && self.swallows_rows() {
            return Err(self.error("a quote in this row is never closed"));
        }
        if cells().all(str::is_empty) || self.is_comment(cells().next().unwrap_or_default())? {
            return Ok(false);
        }
        if !cells().skip(width).all(str::is_empty) {
            return Err(self.error(format_args!("this row has more cells than the header's {width}")));
        }
        match self.lookalikes.iter().find(|(column, place)| cells().nth(*place).is_some_and(column.fits)) {
            Some(&(Column { name, .. }, place)) => Err(self.error(format_args!(
                "there is no column `{name}`, but {} looks like it. Correct that name, or if the column is \
                 your own, give it one that is less alike",
                quoted(&self.header.names[place])
            ))),
            None => Ok(true),
        }
    }

    /// Whether the row that begins with the cell `first` is a remark, or has been commented out.
    fn is_comment(&self, first: &str) -> Result<bool, Error> {
        let in_doubt = || {
            let advice = "for a comment, begin the line with `# `; for a row, put that cell in quotes";
            Err(self.error(format_args!("{} may begin a comment or a row; {advice}", quoted(first))))
        };
        let is_number = |text: &str| whole_number(text.trim()).is_some();
        let is_label = !self.header.places.contains(&Some(0));
        let is_quoted = || self.raw().starts_with('"');
        let Some(rest) = first.strip_prefix('#') else {
            let is_remark = |rest: &str| is_number(rest) || rest.starts_with([' ', '\t']);
            let is_foreign = first.starts_with("//")
                || ["--", "%", ";"].iter().any(|mark| first.strip_prefix(mark).is_some_and(is_remark));
            return if is_foreign && is_label && !is_quoted() { in_doubt() } else { Ok(false) };
        };
        let fitting = || self.header.fitting(&self.records.record);
        if !is_label {
            // A spreadsheet's `#N/A` or `#DIV/0!`, in any language, is a bad cell of a row.
            let is_error = rest.starts_with(|first: char| first.is_uppercase() || "#¡¿".contains(first))
                && !rest.contains(|letter: char| letter.is_lowercase() || letter == ' ')
                && (rest.ends_with(['!', '?']) || !rest.contains(|letter: char| letter.is_ascii_digit()));
            let is_row = self.records.record.iter().skip(1).any(|cell| cell.starts_with('#'))
                || fitting().any(|fits| fits);
            return Ok(!(is_error && is_row));
        }
        // The first column is the user's own, and its cells may begin with `#`.
        let is_shifted = self.records.record.len() > self.header.names.len() && self.header.delimiter == b' ';
        if is_shifted || !fitting().any(|fits| fits) {
            return Ok(true);
        }
        if is_quoted() || rest == "N/A" || rest.ends_with(['!', '?']) && rest == rest.to_uppercase() {
            return Ok(false);
        }
        match self.plain_label.get_or_init(|| self.find_plain_label()) {
            _ if rest.is_empty() || rest.starts_with([' ', '\t', '#']) => Ok(true),
            None => Ok(false),
            Some(label) if is_number(label) && is_number(rest) => Ok(true),
            Some(_) if !fitting().all(|fits| fits) => Ok(true),
            Some(_) => in_doubt(),
        }
    }

    fn find_plain_label(&self) -> Option<String> {
        let mut records = Records::new(&self.text[self.header.end..], self.header.delimiter);
        while records.advance() {
            let label = bare(records.record.get(0).unwrap_or_default());
            if !label.starts_with('#') && self.header.fitting(&records.record).all(|fits| fits) {
                return Some(label.into());
            }
        }
        None
    }

    /// The present row as the file has it.
    fn raw(&self) -> &str {
        self.text[self.start..self.header.end + self.records.end()].trim_start()
    }

    /// Whether a stray quote has made following rows part of this one. It is then never closed, or
    /// by a quote in the middle of a cell, or by another stray one.
    fn swallows_rows(&self) -> bool {
        let (parts, delimiter) =
            (self.raw().split('"').collect::<Vec<_>>(), char::from(self.header.delimiter));
        let ends_cell = |after: &&str| {
            let after = after.trim_start_matches(' ');
            after.is_empty() || after.starts_with([delimiter, '\n', '\r'])
        };
        parts.len().is_multiple_of(2)
            || delimiter != ' ' && !parts.iter().skip(2).step_by(2).all(ends_cell)
            || lines(self.raw()).filter(|(_, line)| self.header.fits_line(line)).count() > 1
    }

    /// The name of the wanted column number `wanted`.
    pub fn name(&self, wanted: usize) -> &'static str {
        self.header.columns[wanted].name
    }

    /// Whether the file has that column.
    pub fn has_column(&self, wanted: usize) -> bool {
        self.header.places[wanted].is_some()
    }

    /// This row's cell in it.
    #[inline]
    pub fn cell(&self, wanted: usize) -> &str {
        bare(self.header.cell(&self.records.record, wanted))
    }

    /// That cell, as a whole number in `range`.
    #[inline]
    pub fn number(&self, wanted: usize, range: RangeInclusive<u64>) -> Result<u64, Error> {
        let digits = self.header.cell(&self.records.record, wanted).parse().ok();
        digits.or_else(|| whole_number(self.cell(wanted))).filter(|number| range.contains(number)).ok_or_else(
            || {
                let found = if self.cell(wanted).is_empty() {
                    "an empty cell".into()
                } else {
                    quoted(self.cell(wanted))
                };
                let (name, least, most) = (self.name(wanted), range.start(), range.end());
                self.error(format_args!(
                    "`{name}` must be a whole number from {least} to {most}, in plain digits, not {found}"
                ))
            },
        )
    }

    /// An error in this row.
    #[cold]
    pub fn error(&self, cause: impl Display) -> Error {
        // A row is read with the blank lines before it.
        let at = self.text.len() - self.text[self.start..].trim_start_matches(['\n', '\r']).len();
        error_at(self.file, self.text, at, cause)
    }
}

fn error_at(file: &str, text: &str, at: usize, cause: impl Display) -> Error {
    Error::new(
        format_args!("{file}:{}", lines(&text[..at]).count() + usize::from(text[..at].ends_with('\r'))),
        cause,
    )
}

//! The header of a CSV file: where it is, how its cells are parted, and which columns it has.

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::number::whole_number;

/// The header must be among a file's first lines.
const TITLE_LINES: usize = 100;
const DELIMITERS: [u8; 5] = *b",;\t| ";
/// No header is longer, so a longer line is not searched.
const LONGEST_LINE: usize = 1 << 20;

/// A column that a reader wants.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub(crate) name: &'static str,
    pub(crate) is_needed: bool,
    pub(crate) fits: fn(&str) -> bool,
}

impl Column {
    /// One that a file must have. `fits` says whether a cell looks like one of its own, which tells
    /// rows from titles, and a misspelt column from a user's.
    pub const fn new(name: &'static str, fits: fn(&str) -> bool) -> Self {
        Self { name, is_needed: true, fits }
    }

    /// One of whole numbers.
    pub const fn numbers(name: &'static str) -> Self {
        Self::new(name, |cell| whole_number(cell).is_some())
    }

    /// The same, but it may be absent, and its cells are then empty.
    pub const fn optional(self) -> Self {
        Self { is_needed: false, ..self }
    }

    fn resembles(self, name: &str) -> bool {
        strsim::damerau_levenshtein(&name.chars().take(32).collect::<String>(), self.name)
            <= self.name.len() / 3
            || name.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == self.name)
    }
}

/// A source of records, in which runs of spaces count as one delimiter.
pub(crate) struct Records<'a> {
    reader: Reader<&'a [u8]>,
    is_spaced: bool,
    pub record: StringRecord,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
        Self { reader, is_spaced: delimiter == b' ', record: StringRecord::new() }
    }

    /// The first record of `line`.
    pub fn first(line: &str, delimiter: u8) -> StringRecord {
        let mut records = Records::new(line, delimiter);
        records.advance();
        records.record
    }

    #[inline]
    pub fn advance(&mut self) -> bool {
        // Text in memory, in rows of any length, gives no error.
        let is_read = self.reader.read_record(&mut self.record).unwrap_or(false);
        if self.is_spaced {
            self.record = self.record.iter().filter(|cell| !cell.is_empty()).collect();
        }
        is_read
    }

    /// The bytes that have been read.
    #[inline]
    pub fn end(&self) -> usize {
        self.reader.position().byte() as usize
    }
}

/// A cell without the spaces around it, or the quotes that those spaces hid from the CSV reader.
#[inline]
pub(crate) fn bare(cell: &str) -> &str {
    let is_space = |letter: char| letter.is_whitespace() || letter == '\u{feff}';
    let cell = cell.trim_matches(is_space);
    cell.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).map_or(cell, str::trim)
}

/// The lines of a text with any line ends, and the byte at which each starts.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    lines.map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line))
}

pub(crate) struct Header<const N: usize> {
    pub columns: [Column; N],
    pub delimiter: u8,
    /// The byte at which its line ends.
    pub end: usize,
    /// Its cells, in lower case.
    pub names: Vec<String>,
    /// Where each wanted column is among them.
    pub places: [Option<usize>; N],
}

impl<const N: usize> Header<N> {
    /// The first line that has every needed column; or else a byte of the line at fault, and the cause.
    pub fn find(text: &str, columns: [Column; N]) -> Result<Self, (usize, String)> {
        let needed = || columns.iter().filter(|column| column.is_needed).map(|column| column.name);
        let mut nearest = (0, needed().collect::<Vec<_>>());
        for (start, line) in lines(text).take(TITLE_LINES).filter(|(_, line)| line.len() <= LONGEST_LINE) {
            for delimiter in DELIMITERS {
                let name = |cell| bare(bare(cell).trim_start_matches('#')).to_lowercase();
                let names: Vec<String> = Records::first(line, delimiter).iter().map(name).collect();
                let missing: Vec<_> = needed().filter(|name| !names.iter().any(|own| own == name)).collect();
                if missing.is_empty() {
                    return Self::new(text, start, start + line.len(), delimiter, names, columns);
                }
                if missing.len() < nearest.1.len() {
                    nearest = (start, missing);
                }
            }
        }
        let (needed, missing) = (needed().collect::<Vec<_>>().join(", "), nearest.1.join("`, `"));
        Err((nearest.0, format!("the header needs the columns {needed}; it lacks `{missing}`")))
    }

    fn new(
        text: &str,
        start: usize,
        end: usize,
        delimiter: u8,
        mut names: Vec<String>,
        columns: [Column; N],
    ) -> Result<Self, (usize, String)> {
        // NumPy writes `# at from to`, where the `#` heads no column.
        let is_full = |(_, line): (usize, &str)| {
            !line.trim_start().starts_with('#') && line.split_whitespace().count() >= names.len()
        };
        if delimiter == b' ' && names[0].is_empty() && !lines(&text[end..]).any(is_full) {
            names.remove(0);
        }
        let is_twice = |column: &&Column| names.iter().filter(|name| *name == column.name).count() > 1;
        if let Some(twice) = columns.iter().find(is_twice) {
            return Err((start, format!("two columns are called `{}`", twice.name)));
        }
        let places = columns.map(|column| names.iter().position(|name| name == column.name));
        let header = Self { columns, delimiter, end, names, places };
        match lines(&text[..start]).find(|(_, line)| !line.starts_with('#') && header.fits_line(line)) {
            Some((at, _)) => {
                Err((at, "this row comes before the header; if it is a title, begin it with #".into()))
            }
            None => Ok(header),
        }
    }

    /// A record's cell in the wanted column number `wanted`.
    #[inline]
    pub fn cell<'r>(&self, record: &'r StringRecord, wanted: usize) -> &'r str {
        self.places[wanted].and_then(|place| record.get(place)).unwrap_or_default()
    }

    /// For each needed column, whether a record has a cell that looks like one of its own.
    pub fn fitting(&self, record: &StringRecord) -> impl Iterator<Item = bool> {
        let needed = self.columns.iter().enumerate().filter(|(_, column)| column.is_needed);
        needed.map(|(wanted, column)| (column.fits)(bare(self.cell(record, wanted))))
    }

    pub fn fits_line(&self, line: &str) -> bool {
        line.contains(char::from(self.delimiter))
            && self.fitting(&Records::first(line, self.delimiter)).all(|fits| fits)
    }

    /// Each column that is absent, with the place of each unwanted one that has nearly its name.
    pub fn lookalikes(&self) -> Vec<(Column, usize)> {
        let absent = self.columns.into_iter().zip(self.places).filter(|(_, place)| place.is_none());
        let unwanted = || (0..self.names.len()).filter(|&place| !self.places.contains(&Some(place)));
        absent
            .flat_map(|(column, _)| unwanted().map(move |place| (column, place)))
            .filter(|&(column, place)| column.resembles(&self.names[place]))
            .collect()
    }
}

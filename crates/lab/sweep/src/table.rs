//! Rows of results, for CSV and for pages.

use std::fmt;

use multiplus_testbench::Saturation;

/// The version of stored sweeps and of results.csv, which has it in its last column.
pub(crate) const FORMAT: u64 = 2;

/// One value of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Nothing was measured.
    Empty,
    /// A name or a verdict.
    Text(String),
    /// A count, shown in full.
    Whole(u64),
    /// A measure, shown rounded.
    Number(f64),
}

macro_rules! cell_from {
    ($($type:ty => |$value:ident| $cell:expr,)+) => {
        $(impl From<$type> for Cell {
            fn from($value: $type) -> Self {
                $cell
            }
        })+
    };
}

cell_from! {
    &str => |text| Self::Text(text.into()),
    String => |text| Self::Text(text),
    bool => |flag| Self::Text(flag.to_string()),
    Saturation => |verdict| Self::Text(verdict.to_string()),
    u64 => |whole| Self::Whole(whole),
    usize => |whole| Self::Whole(whole as u64),
    f64 => |number| if number.is_finite() { Self::Number(number) } else { Self::Empty },
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A number in plain decimals, with at least its whole part and at most so many significant `digits` beyond.
pub fn rounded(number: f64, digits: i32) -> String {
    let magnitude = if number == 0.0 { 0 } else { libm::floor(libm::log10(number.abs())) as i32 };
    let text = format!("{number:.0$}", (digits - 1 - magnitude).clamp(0, 15) as usize);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// With the precision as the number of significant digits.
impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => formatter.write_str(text),
            Self::Whole(whole) => write!(formatter, "{whole}"),
            Self::Number(number) => {
                formatter.write_str(&rounded(*number, formatter.precision().unwrap_or(6) as i32))
            }
        }
    }
}

/// Cells, each with the name of its column.
pub type Row = Vec<(String, Cell)>;

/// A [`Row`]: `row!["size" => 8_usize, "name" => "read"]`.
#[macro_export]
macro_rules! row {
    ($($column:expr => $value:expr),* $(,)?) => {
        vec![$((String::from($column), $crate::Cell::from($value))),*]
    };
}
pub(crate) use row;

/// Columns come in the order first used, and a row may leave any out.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    /// Adds a row.
    pub fn push(&mut self, cells: Row) {
        let mut row = Vec::new();
        for (name, cell) in cells {
            let column = self.columns.iter().position(|known| *known == name).unwrap_or(self.columns.len());
            self.columns.extend((column == self.columns.len()).then_some(name));
            row.resize(self.columns.len(), Cell::Empty);
            row[column] = cell;
        }
        self.rows.push(row);
    }

    /// Their names.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub(crate) fn rows(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = &Cell>> {
        let filled = std::iter::repeat(&Cell::Empty);
        self.rows.iter().map(move |row| row.iter().chain(filled.clone()).take(self.columns.len()))
    }

    /// The first `columns`, lined up.
    pub(crate) fn to_text(&self, columns: usize) -> String {
        const MOST_ROWS: usize = 100;
        let shown = |cell: &Cell| format!("{cell:.4}").replace(char::is_control, "\u{fffd}");
        let rows = self.rows().take(MOST_ROWS).map(|row| row.take(columns).map(shown).collect());
        let lines: Vec<Vec<String>> = std::iter::once(self.columns[..columns].to_vec()).chain(rows).collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..columns).map(|column| width(column).min(60)).collect();
        let line = |cells: &Vec<String>| {
            cells
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell:>width$}"))
                .collect::<Vec<_>>()
                .join("  ")
                + "\n"
        };
        let more =
            (self.rows.len() > MOST_ROWS).then(|| format!("and {} more rows", self.rows.len() - MOST_ROWS));
        lines.iter().map(line).chain(more).collect()
    }

    /// As CSV, with a last column `format`.
    pub fn to_csv(&self) -> String {
        self.to_csv_of(FORMAT)
    }

    /// The same, of results that were measured by the rules of some `format`.
    pub(crate) fn to_csv_of(&self, format: u64) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let header = self.columns.iter().cloned().map(inert).chain(["format".into()]).collect::<Vec<_>>();
        let rows = self
            .rows()
            .map(|row| row.map(|cell| inert(cell.to_string())).chain([format.to_string()]).collect());
        for record in std::iter::once(header).chain(rows) {
            writer.write_record(record).expect("rows of one length can be written to memory");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
    }
}

/// Text that a spreadsheet would take for a formula gets an apostrophe.
fn inert(text: String) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn csv_has_every_column_a_format_and_no_formula() {
        let mut table = Table::default();
        table.push(row!["name" => "=1+1", "value" => -0.000_123_456_78]);
        table.push(row!["late" => true, "name" => "a,b", "value" => 1_234_567.8]);
        table.push(row!["value" => None::<f64>, "late" => f64::NAN]);
        assert_eq!(
            table.to_csv(),
            "name,value,late,format\n'=1+1,-0.000123457,,2\n\"a,b\",1234568,true,2\n,,,2\n"
        );
    }
}

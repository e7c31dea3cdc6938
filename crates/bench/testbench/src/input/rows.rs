//! The columns of a file to replay.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use multiplus_input::{Column, Error, Files};

use crate::{OpKind, Outcome};

pub(crate) struct Rows<'a, const N: usize>(multiplus_input::Rows<'a, N>);

impl<const N: usize> Rows<'_, N> {
    pub fn cell(&self, wanted: usize) -> &[u8] {
        self.0.cell(wanted).as_bytes()
    }
}

impl<'a, const N: usize> Deref for Rows<'a, N> {
    type Target = multiplus_input::Rows<'a, N>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const N: usize> DerefMut for Rows<'_, N> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

fn is_hex(cell: &str) -> bool {
    let digits = cell.strip_prefix("0x").or(cell.strip_prefix("0X")).unwrap_or(cell);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A column whose name ends in `?` may be absent.
fn column(name: &'static str) -> Column {
    let column = match name.trim_end_matches('?') {
        name @ "master" => Column::new(name, |cell| cell.contains(|letter: char| letter.is_ascii_digit())),
        name @ "op" => {
            Column::new(name, |cell| OpKind::ALL.iter().any(|op| cell.eq_ignore_ascii_case(op.name())))
        }
        name @ "status" => Column::new(name, |cell| {
            Outcome::ALL.iter().any(|outcome| cell.replace('_', "-").eq_ignore_ascii_case(outcome.name()))
        }),
        name @ ("address" | "data") => Column::new(name, is_hex),
        name @ ("to" | "end") => Column::new(name, |_| false),
        name => Column::numbers(name),
    };
    if name.ends_with('?') { column.optional() } else { column }
}

/// Gives `take` the rows of a file. `unreadable` words an error that is about the file as a whole.
pub(crate) fn read_from<const N: usize>(
    files: &Files,
    path: &Path,
    limit_mib: u64,
    names: [&'static str; N],
    unreadable: impl Fn(Error) -> Error,
    take: impl FnOnce(&mut Rows<'_, N>) -> Result<(), Error>,
) -> Result<(), Error> {
    let file = path.display().to_string();
    let read = |text: &str| take(&mut Rows(multiplus_input::Rows::new(&file, text, names.map(column))?));
    files.with_text(path, limit_mib, read).map_err(unreadable)?
}

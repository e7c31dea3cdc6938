//! Typed, range-checked reading of a scenario's tables.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::document::{Entry, Node, Origin, Source, Value};
use crate::Error;
use crate::error::{quoted, suggest};

/// A value, and the key that it was given for.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    source: &'a Source,
    key: &'a str,
    node: &'a Node,
}

/// A table. One that is absent reads as empty.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    source: &'a Source,
    origin: Origin,
    entries: &'a [Entry],
}

impl<'a> Field<'a> {
    pub fn root(source: &'a Source, node: &'a Node) -> Self {
        Self { source, key: "scenario", node }
    }

    pub fn error(self, cause: impl Display) -> Error {
        self.source.error(self.node.origin, cause)
    }

    /// A file's name. In the scenario's text it is relative to `folder`, and in a setting to the current one.
    pub fn path(self, folder: &Path) -> Result<PathBuf, Error> {
        let is_setting = matches!(self.node.origin, Origin::Setting(_));
        Ok(if is_setting { self.text()?.into() } else { folder.join(self.text()?) })
    }

    pub fn is_list(self) -> bool {
        matches!(self.node.value, Value::Array(_))
    }

    pub fn must_be(self, expected: impl Display) -> Error {
        let found = match &self.node.value {
            Value::Integer(integer) => integer.to_string(),
            Value::Float(float) => format!("{float:?}"),
            Value::Boolean(boolean) => boolean.to_string(),
            Value::Text(text) => format!("the text {}", quoted(text)),
            Value::Array(items) if items.is_empty() => "an empty list".into(),
            Value::Array(_) => "a list".into(),
            Value::Table(_) => "a table".into(),
            Value::Other(other) => quoted(other),
        };
        self.error(format_args!("`{}` must be {expected}, not {found}", self.key))
    }

    /// The value, if it is a whole number that `T` can hold.
    pub fn whole<T: TryFrom<i128>>(self) -> Option<T> {
        match self.node.value {
            Value::Integer(integer) => integer.try_into().ok(),
            Value::Float(float) if float.fract() == 0.0 && float.abs() < 1e15 => {
                (float as i128).try_into().ok()
            }
            _ => None,
        }
    }

    pub fn integer<T: TryFrom<i128> + PartialOrd + Display>(
        self,
        range: RangeInclusive<T>,
    ) -> Result<T, Error> {
        let integer = self.whole().filter(|integer| range.contains(integer));
        integer.ok_or_else(|| {
            self.must_be(format_args!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn number(self, range: RangeInclusive<f64>) -> Result<f64, Error> {
        match self.node.value {
            Value::Integer(integer) if range.contains(&(integer as f64)) => Ok(integer as f64),
            Value::Float(float) if range.contains(&float) => Ok(float),
            _ => Err(self.must_be(format_args!("a number from {} to {}", range.start(), range.end()))),
        }
    }

    pub fn boolean(self) -> Result<bool, Error> {
        match self.node.value {
            Value::Boolean(boolean) => Ok(boolean),
            _ => Err(self.must_be("true or false")),
        }
    }

    pub fn text(self) -> Result<&'a str, Error> {
        match &self.node.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.must_be("text in quotes")),
        }
    }

    /// One of some names, in any letter case and with `_` for `-`.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, Error> {
        let given = self.text()?;
        let word = given.trim().to_lowercase().replace('_', "-");
        choices.iter().find(|(name, _)| *name == word).map(|&(_, choice)| choice).ok_or_else(|| {
            let hint = suggest(&word, choices.iter().map(|(name, _)| *name));
            self.error(format_args!("`{}` cannot be {}; {hint}", self.key, quoted(given)))
        })
    }

    /// Bytes, as pairs of hex digits. Spaces and `_` may come between them.
    pub fn hex(self) -> Result<Vec<u8>, Error> {
        let text = self.text().map_err(|_| self.must_be("hex bytes in quotes, such as \"00ff\""))?.trim();
        let text = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
        let mut bytes = Vec::new();
        for group in text.split([' ', '_', '\t', '\n']) {
            let digits: Result<Vec<u32>, char> =
                group.chars().map(|letter| letter.to_digit(16).ok_or(letter)).collect();
            let digits = digits.map_err(|letter| {
                self.error(format_args!("`{}` has {letter:?}, which is not a hex digit", self.key))
            })?;
            let (pairs, []) = digits.as_chunks::<2>() else {
                return Err(self.error(format_args!(
                    "`{}` has an odd number of hex digits; a byte takes two",
                    self.key
                )));
            };
            bytes.extend(pairs.iter().map(|[high, low]| (high << 4 | low) as u8));
        }
        Ok(bytes)
    }

    /// The items of a list. A single value stands for a list of one.
    pub fn items(self) -> impl ExactSizeIterator<Item = Field<'a>> {
        let items =
            if let Value::Array(items) = &self.node.value { items } else { std::slice::from_ref(self.node) };
        items.iter().map(move |node| Self { node, ..self })
    }

    /// A list of at least one item, each read by `read`.
    pub fn list<T>(self, read: impl FnMut(Field<'a>) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        match self.items().len() {
            0 => Err(self.must_be("a list of at least one")),
            _ => self.items().map(read).collect(),
        }
    }

    pub fn table(self) -> Result<Table<'a>, Error> {
        let Value::Table(entries) = &self.node.value else { return Err(self.must_be("a table")) };
        let mut keys = rustc_hash::FxHashSet::default();
        match entries.iter().find(|entry| !keys.insert(&entry.key)) {
            Some(twice) => {
                Err(self.source.error(twice.origin, format_args!("{} is given twice", quoted(&twice.key))))
            }
            None => Ok(Table { source: self.source, origin: self.node.origin, entries }),
        }
    }
}

impl<'a> Table<'a> {
    pub fn error(self, cause: impl Display) -> Error {
        self.source.error(self.origin, cause)
    }

    /// The scenario that it is a part of.
    pub fn source(self) -> &'a Source {
        self.source
    }

    /// Refuses any key but `known`. `what` names the table.
    pub fn only(self, what: impl Display, known: &[&str]) -> Result<Self, Error> {
        let Some(entry) = self.entries.iter().find(|entry| !known.contains(&entry.key.as_str())) else {
            return Ok(self);
        };
        let hint = suggest(&entry.key, known.iter().copied());
        Err(self
            .source
            .error(entry.origin, format_args!("unknown key {} in {what}; {hint}", quoted(&entry.key))))
    }

    /// Refuses keys that mean something elsewhere, but cannot apply here.
    pub fn without(self, keys: &[&str], because: &str) -> Result<Self, Error> {
        match self.entries.iter().find(|entry| keys.contains(&entry.key.as_str())) {
            Some(entry) => {
                Err(self.source.error(entry.origin, format_args!("`{}` cannot apply: {because}", entry.key)))
            }
            None => Ok(self),
        }
    }

    pub fn fields(self) -> impl Iterator<Item = (&'a str, Field<'a>)> {
        self.entries
            .iter()
            .map(move |Entry { key, node, .. }| (key.as_str(), Field { source: self.source, key, node }))
    }

    pub fn get(self, key: &str) -> Option<Field<'a>> {
        self.fields().find(|(name, _)| *name == key).map(|(_, field)| field)
    }

    pub fn need(self, key: &str) -> Result<Field<'a>, Error> {
        self.get(key).ok_or_else(|| self.error(format_args!("the key `{key}` is missing")))
    }

    /// A key's value as `read` gives it, if the key is there.
    pub fn read<T>(
        self,
        key: &str,
        read: impl FnOnce(Field<'a>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.get(key).map(read).transpose()
    }

    pub fn integer<T: TryFrom<i128> + PartialOrd + Display>(
        self,
        key: &str,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, Error> {
        self.read(key, |field| field.integer(range))
    }

    /// An inner table, which may be absent.
    pub fn table(self, key: &str) -> Result<Table<'a>, Error> {
        Ok(self.read(key, Field::table)?.unwrap_or(Self { entries: &[], ..self }))
    }

    /// Each table of a `[[list]]`, which may be absent.
    pub fn tables(self, key: &str) -> Result<Vec<Table<'a>>, Error> {
        self.get(key).into_iter().flat_map(Field::items).map(Field::table).collect()
    }
}

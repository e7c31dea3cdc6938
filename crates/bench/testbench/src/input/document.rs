//! A scenario's TOML as a tree in which every key and value knows where it came from.

use std::fmt::Display;

use multiplus_input::Files;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::clashes::{Displaced, displace};
use crate::Error;
use crate::error::quoted;
use crate::scenario::software::Software;

/// Where a key or value was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// At this byte of the text.
    Text(usize),
    /// By the setting with this number.
    Setting(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Integer(i128),
    Float(f64),
    Boolean(bool),
    Text(String),
    Array(Vec<Node>),
    Table(Vec<Entry>),
    /// A date, or a number beyond every range.
    Other(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub origin: Origin,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// In lower case, with `_` for `-`.
    pub key: String,
    pub origin: Origin,
    pub node: Node,
}

/// A scenario's text, and the `KEY=VALUE` settings laid over it.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// What errors call the text.
    pub name: String,
    pub text: String,
    pub settings: Vec<String>,
    /// The programs that were given in Rust, which no text can hold.
    pub software: Software,
    pub files: Files,
}

impl Source {
    pub fn error(&self, origin: Origin, cause: impl Display) -> Error {
        match origin {
            Origin::Text(offset) => Error::in_text(&self.name, &self.text, offset, cause),
            Origin::Setting(number) => Error::new(format_args!("--set {}", self.settings[number]), cause),
        }
    }

    pub fn parse(&self) -> Result<(Node, Vec<Displaced>), Error> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            self.error(Origin::Text(error.span().map_or(0, |span| span.start)), error.message())
        })?;
        let mut root = convert(Spanned::new(0..0, DeValue::Table(table.into_inner())), None);
        for (number, setting) in self.settings.iter().enumerate() {
            let origin = Origin::Setting(number);
            apply(&mut root, setting, origin).map_err(|cause| self.error(origin, cause))?;
        }
        let displaced = displace(&mut root);
        Ok((root, displaced))
    }
}

fn normal(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

fn convert(spanned: Spanned<DeValue<'_>>, setting: Option<Origin>) -> Node {
    let origin = setting.unwrap_or(Origin::Text(spanned.span().start));
    let value = match spanned.into_inner() {
        DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
            .map_or_else(|_| Value::Other(integer.to_string()), Value::Integer),
        DeValue::Float(float) => {
            float.as_str().parse().map_or_else(|_| Value::Other(float.to_string()), Value::Float)
        }
        DeValue::Boolean(boolean) => Value::Boolean(boolean),
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Datetime(date) => Value::Other(date.to_string()),
        DeValue::Array(items) => Value::Array(items.into_iter().map(|item| convert(item, setting)).collect()),
        DeValue::Table(table) => {
            let entry = |(key, value): (Spanned<std::borrow::Cow<'_, str>>, _)| Entry {
                key: normal(key.get_ref()),
                origin: setting.unwrap_or(Origin::Text(key.span().start)),
                node: convert(value, setting),
            };
            let mut entries: Vec<Entry> = table.into_iter().map(entry).collect();
            entries.sort_by_key(|entry| entry.origin);
            Value::Table(entries)
        }
    };
    Node { origin, value }
}

/// Lays a setting such as `fault.0.bit=3` over the tree. A value that is not TOML is text.
fn apply(root: &mut Node, setting: &str, origin: Origin) -> Result<(), String> {
    let (path, value) = setting.split_once('=').ok_or("a setting has the form KEY=VALUE")?;
    let keys: Vec<String> = path.replace('[', ".").replace(']', "").split('.').map(normal).collect();
    if keys.len() > 8 || keys.iter().any(String::is_empty) {
        return Err(format!("{} is not a key, such as `fabric.fifo_depth`", quoted(path)));
    }
    let mut node = root;
    for key in &keys {
        node = match &mut node.value {
            Value::Table(entries) => {
                let place = entries.iter().position(|entry| entry.key == *key).unwrap_or_else(|| {
                    entries.push(Entry {
                        key: key.clone(),
                        origin,
                        node: Node { origin, value: Value::Table(Vec::new()) },
                    });
                    entries.len() - 1
                });
                &mut entries[place].node
            }
            Value::Array(items) => {
                let count = items.len();
                let item = key.parse().ok().and_then(|index: usize| items.get_mut(index));
                item.ok_or(format!("{} must be a place in a list of {count}, counted from 0", quoted(key)))?
            }
            _ => return Err(format!("what comes before {} is a plain value, and has no keys", quoted(key))),
        };
    }
    let value = value.trim();
    // Hex data such as 0011 or 1e10 stay text, where they replace text or are given for such a key.
    let is_text = matches!(node.value, Value::Text(_))
        || keys.last().is_some_and(|key| key == "data" || key == "expect");
    *node = match DeValue::parse(value).map(|parsed| convert(parsed, Some(origin))) {
        Ok(Node { value: Value::Integer(_) | Value::Float(_), .. }) if is_text => {
            Node { origin, value: Value::Text(value.into()) }
        }
        Ok(parsed) => parsed,
        Err(_) => Node { origin, value: Value::Text(value.into()) },
    };
    Ok(())
}

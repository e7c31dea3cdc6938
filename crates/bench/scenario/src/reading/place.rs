//! A place in a scenario: for errors that point at it, and for keys that rule each other out.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use multiplus_input::{Error, quoted, suggest};
use multiplus_property::Locate;

use super::source::Source;
use super::tree::{BUILT, Id, Origin, ROOT, SETTING, Tree, Value};

/// A key of the scenario that was left out, because a setting rules it out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Displaced {
    /// The scenario's key, such as `traffic.accesses`.
    pub key: String,
    /// The setting's, such as `traffic.load`.
    pub by: String,
}

impl Display for Displaced {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` displaces the scenario's `{}`", self.by, self.key)
    }
}

/// Why the check of a scenario stopped.
#[derive(Debug)]
pub enum Problem {
    /// It is refused.
    Error(Error),
    /// It must begin again, without this node.
    Displaced(Id, Displaced),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// What comes of checking a part of a scenario.
pub type Checked<T> = Result<T, Problem>;

/// Where some text was given, for errors that only come to light once the hardware is built.
struct Spot {
    origin: Origin,
    key: String,
    /// Whether `origin` is that of the text's first byte, and no escape shifts the others.
    is_verbatim: bool,
}

impl Spot {
    /// An error at a `byte` of the text.
    pub fn error(&self, source: &Source, byte: usize, cause: &str) -> Error {
        source.error(self.origin + if self.is_verbatim { byte as Origin } else { 0 }, &self.key, cause)
    }
}

/// A value; or a key that is not given, whose errors point at its table.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub(crate) source: &'a Source,
    pub(super) tree: &'a Tree,
    pub(super) id: Id,
    pub(crate) is_given: bool,
}

impl<'a> Place<'a> {
    pub(crate) fn root(source: &'a Source, tree: &'a Tree) -> Self {
        Self { source, tree, id: ROOT, is_given: true }
    }

    /// The whole scenario.
    pub(crate) fn top(self) -> Self {
        Self::root(self.source, self.tree)
    }

    pub(super) fn value(self) -> Value {
        self.tree.node(self.id).value
    }

    pub(crate) fn name(self) -> &'a str {
        self.tree.name(self.id)
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        self.tree.children(self.id).filter(move |_| self.is_given).map(move |id| Self { id, ..self })
    }

    /// The place of a key below this table. It may be dotted.
    pub fn key(self, key: &str) -> Self {
        let step = |table: Self, key| {
            table.children().find(|child| child.name() == key).unwrap_or(Self { is_given: false, ..table })
        };
        key.split('.').fold(self, step)
    }

    /// The items of a list. A single value stands for a list of one.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let is_list = matches!(self.value(), Value::List(_));
        self.children().filter(move |_| is_list).chain((self.is_given && !is_list).then_some(self))
    }

    /// Checks each of the `items` that were read here, of which there must be one at least.
    pub fn each<T: Copy, U>(
        self,
        items: &[T],
        mut check: impl FnMut(Self, T) -> Checked<U>,
    ) -> Checked<Vec<U>> {
        match items {
            [] => Err(self.must_be("a list of at least one")),
            _ => self.items().zip(items).map(|(place, &item)| check(place, item)).collect(),
        }
    }

    /// An error that points here.
    pub fn error(self, cause: impl Display) -> Problem {
        self.source.error(self.tree.node(self.id).origin, &self.tree.dotted(self.id), cause).into()
    }

    /// Makes errors that point at one of the `keys` of this table, long after it has been read.
    pub(crate) fn locator(self, keys: &[&'static str], source: Arc<Source>) -> Locate {
        let spots = Vec::from_iter(keys.iter().map(|&key| (key, self.key(key).spot())));
        Arc::new(move |key, byte, cause| {
            spots.iter().find(|(own, _)| *own == key).unwrap_or(&spots[0]).1.error(&source, byte, cause)
        })
    }

    fn spot(self) -> Spot {
        let origin = self.tree.node(self.id).origin;
        let text = if let Value::Text(text) = self.value() { self.tree.text(text) } else { "" };
        let written = self.source.text.get(origin as usize..).unwrap_or_default();
        let quotes = ["\"\"\"\n", "'''\n", "\"\"\"", "'''", "\"", "'"]
            .into_iter()
            .find(|quotes| written.starts_with(quotes));
        let quotes = quotes.map(str::len).filter(|&quotes| written[quotes..].starts_with(text));
        // Only a builder's errors name the key, and finding it takes a search of the whole tree.
        let key = if origin == BUILT { self.tree.dotted(self.id) } else { String::new() };
        Spot { origin: origin + quotes.unwrap_or(0) as Origin, key, is_verbatim: quotes.is_some() }
    }

    fn error_in_key(self, cause: impl Display) -> Problem {
        self.source.error(self.tree.node(self.id).key_origin, &self.tree.dotted(self.id), cause).into()
    }

    /// An error that begins with the name of this key, or of the list that it is in.
    pub(crate) fn complaint(self, rest: impl Display) -> Problem {
        let path = self.tree.path(ROOT, self.id).unwrap_or_default();
        let name = path.iter().map(|&(id, _)| self.tree.name(id)).rfind(|name| !name.is_empty());
        self.error(format_args!("{} {rest}", quoted(name.unwrap_or("scenario"))))
    }

    /// An error that says what the value here must be, and what it is.
    pub fn must_be(self, expected: impl Display) -> Problem {
        let found = match self.value() {
            Value::Text(text) => format!("the text {}", quoted(self.tree.text(text))),
            Value::Other(other) if self.tree.text(other).len() > 40 => quoted(self.tree.text(other)),
            Value::List(items) if items.last == ROOT => "an empty list".into(),
            Value::List(_) => "a list".into(),
            Value::Table(_) => "a table".into(),
            _ => super::print::value(self.tree, self.id),
        };
        self.complaint(format_args!("must be {expected}, not {found}"))
    }

    /// The `value` that was read here, if it lies in a `range` that other keys have decided.
    pub(crate) fn within<T: PartialOrd + Display>(self, value: T, range: RangeInclusive<T>) -> Checked<T> {
        let refuse =
            || self.must_be(format_args!("a whole number from {} to {}", range.start(), range.end()));
        if range.contains(&value) { Ok(value) } else { Err(refuse()) }
    }

    /// The same for a key of this table, which may be absent.
    pub(crate) fn bounded<T: PartialOrd + Display>(
        self,
        key: &str,
        value: Option<T>,
        range: RangeInclusive<T>,
    ) -> Checked<Option<T>> {
        value.map(|value| self.key(key).within(value, range)).transpose()
    }

    pub(crate) fn need<T>(self, key: &str, value: Option<T>) -> Checked<T> {
        value.ok_or_else(|| self.error(format_args!("the key `{key}` is missing")))
    }

    /// The one of `choices` that the word `given` names.
    pub(crate) fn choice<T: Copy>(
        self,
        given: &str,
        choices: &[T],
        name: fn(T) -> &'static str,
    ) -> Checked<T> {
        choose(given, choices, name).map_err(|cause| self.complaint(cause))
    }

    /// The file whose `name` was given here. It is relative to the scenario's folder; in a setting, to the current one.
    pub(crate) fn path(self, name: &str) -> PathBuf {
        let folder = self.source.file.as_deref().and_then(Path::parent).filter(|_| self.setting().is_none());
        folder.unwrap_or(Path::new("")).join(name)
    }

    /// Gives `read` the text of such a file, which errors call `what`.
    pub(crate) fn read_file<T>(
        self,
        name: &str,
        what: &str,
        read: impl FnOnce(&str, &str) -> Result<T, Error>,
    ) -> Checked<(PathBuf, T)> {
        const LIMIT_MIB: u64 = 1024;
        let path = self.path(name);
        let read =
            self.source.files.with_text(&path, LIMIT_MIB, |text| read(&path.display().to_string(), text));
        Ok((path, read.map_err(|error| self.error(format_args!("{what} {error}")))??))
    }

    /// The number of a setting that gave the value here, or one below it.
    fn setting(self) -> Option<usize> {
        let own = self.tree.node(self.id).origin.checked_sub(SETTING).filter(|_| self.is_given);
        own.map(|number| number as usize).or_else(|| self.children().find_map(Self::setting))
    }

    /// Has one of `losers` left out, if the scenario gave it and a setting gave one of `winners`.
    fn displace(losers: &[Self], winners: &[Self]) -> Checked<()> {
        let loser = losers.iter().find(|loser| loser.setting().is_none());
        let (Some(loser), Some(winner)) = (loser, winners.iter().find_map(|winner| winner.setting())) else {
            return Ok(());
        };
        let (key, by) = (
            loser.tree.dotted(loser.id),
            loser.source.settings[winner].split('=').next().unwrap_or_default().trim().into(),
        );
        Err(Problem::Displaced(loser.id, Displaced { key, by }))
    }

    fn given(self, keys: &[&str]) -> Vec<Self> {
        keys.iter().map(|key| self.key(key)).filter(|place| place.is_given).collect()
    }

    /// Refuses `keys` that cannot apply because of the keys `by`, unless a setting of those displaces them.
    pub fn without(self, keys: &[&str], by: &[&str], because: &str) -> Checked<()> {
        let given = self.given(keys);
        let Some(first) = given.iter().min_by_key(|place| place.id) else { return Ok(()) };
        Self::displace(&given, &self.given(by))?;
        let subject = if first.name() == "fault" { "a fault".into() } else { quoted(first.name()) };
        Err(first.error_in_key(format_args!("{subject} cannot apply: {because}")))
    }

    /// The same, where `keys` and `others` are two ways to do one thing, so a setting of either displaces the other.
    pub fn not_both(self, keys: &[&str], others: &[&str], because: &str) -> Checked<()> {
        Self::displace(&self.given(others), &self.given(keys))?;
        self.without(keys, others, because)
    }

    /// Refuses any key but those `known` to `what` this table is, unless a setting of the keys `by` displaces it.
    pub(crate) fn only(self, what: impl Display, known: &[&str], by: &[&str]) -> Checked<()> {
        let Some(stray) = self.children().find(|child| !known.contains(&child.name())) else { return Ok(()) };
        Self::displace(&[stray], &self.given(by))?;
        let hint = suggest(stray.name(), known.iter().copied());
        Err(stray.error_in_key(format_args!("unknown key {} in {what}; {hint}", quoted(stray.name()))))
    }
}

/// The one of `choices` that is named, in any letter case and with `_` for `-`.
pub(crate) fn choose<T: Copy>(given: &str, choices: &[T], name: fn(T) -> &'static str) -> Result<T, String> {
    let word = given.trim().to_lowercase().replace('_', "-");
    let refuse =
        || format!("cannot be {}; {}", quoted(given), suggest(&word, choices.iter().copied().map(name)));
    choices.iter().copied().find(|&choice| name(choice) == word).ok_or_else(refuse)
}

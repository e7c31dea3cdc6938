//! An assertion or a cover, whose text has been checked.

use std::fmt;
use std::sync::Arc;

use globset::{Glob, GlobMatcher};
use multiplus_input::{Error, quoted};
use serde::{Deserialize, Serialize};

use crate::language::lowering::{Lowered, lower};
use crate::language::parser::parse;
use crate::language::syntax::{Clock, Flaw};
use crate::signals::hierarchy::without_top;

const LONGEST_NAME: usize = 100;
const LONGEST_GLOB: usize = 1000;

/// What a property is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It must hold from every cycle.
    Assert,
    /// Its matches are counted.
    Cover,
}

/// What a user writes of a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wording {
    /// What it is for.
    pub kind: Kind,
    /// What reports call it.
    pub name: String,
    /// A glob of the scopes that have an instance.
    pub each: Option<String>,
    /// A glob of scopes, without which hardware has no instance.
    pub only_with: Option<String>,
    /// Its text.
    pub property: String,
}

/// Makes the error for a cause, which lies at a byte of the value of a key of [`Wording`].
pub type Locate = Arc<dyn Fn(&str, usize, &str) -> Error + Send + Sync>;

/// A property that is well formed. Whether its signals exist depends on the hardware. It is cheap to clone.
#[derive(Clone)]
pub struct Statement {
    wording: Arc<Wording>,
    locate: Locate,
    pub(crate) lowered: Arc<Lowered>,
    pub(crate) clock: Option<Clock>,
    pub(crate) each: Option<GlobMatcher>,
    pub(crate) only_with: Option<GlobMatcher>,
    pub(crate) is_optional: bool,
}

impl Statement {
    /// Checks all that does not depend on hardware.
    pub fn new(wording: Wording, locate: Locate) -> Result<Self, Error> {
        let name = &wording.name;
        if !(1..=LONGEST_NAME).contains(&name.chars().count())
            || name.trim() != name
            || name.contains(char::is_control)
        {
            let cause =
                format!("a name is one line of 1 to {LONGEST_NAME} characters, with no space at its ends");
            return Err(locate("name", 0, &cause));
        }
        let glob = |key, text: &Option<String>| {
            let compile = |text: &String| match Glob::new(without_top(&text.trim().to_lowercase())) {
                _ if text.len() > LONGEST_GLOB || text.matches('{').count() > 16 => {
                    Err(locate(key, 0, &format!("a glob has at most {LONGEST_GLOB} bytes and 16 braces")))
                }
                Ok(glob) => Ok(glob.compile_matcher()),
                Err(error) => {
                    Err(locate(key, 0, &format!("the glob {} is malformed: {}", quoted(text), error.kind())))
                }
            };
            text.as_ref().map(compile).transpose()
        };
        let (each, only_with) = (glob("each", &wording.each)?, glob("only_with", &wording.only_with)?);
        let read = parse(&wording.property)
            .and_then(|parsed| Ok((lower(&parsed, &wording.property)?, parsed.clock)));
        let (lowered, clock) = read.map_err(|Flaw { at, cause }| locate("property", at, &cause))?;
        Ok(Self {
            wording: wording.into(),
            locate,
            lowered: lowered.into(),
            clock,
            each,
            only_with,
            is_optional: false,
        })
    }

    /// One whose errors are placed in its own text, as for a flag.
    pub fn of(kind: Kind, name: &str, each: Option<&str>, property: &str) -> Result<Self, Error> {
        let (place, text) = (name.to_owned(), property.to_owned());
        let locate = move |key: &str, at, cause: &str| match key {
            "property" => Error::in_text(&place, &text, at, cause),
            _ => Error::new(&place, cause),
        };
        let wording = Wording {
            kind,
            name: name.into(),
            each: each.map(String::from),
            only_with: None,
            property: property.into(),
        };
        Self::new(wording, Arc::new(locate))
    }

    /// The same, but hardware that lacks its scopes has no instance of it, and is not refused.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Whether it names no other scopes than this one.
    pub fn is_meant_for(&self, scope: &str) -> bool {
        [&self.each, &self.only_with].into_iter().flatten().all(|glob| glob.is_match(scope))
    }

    /// The same, with one instance: in a `scope` whose name is no glob.
    pub fn within(&self, scope: &str) -> Self {
        let each = Glob::new(scope).ok().map(|glob| glob.compile_matcher());
        Self { each, only_with: None, ..self.clone() }
    }

    /// What was written.
    pub fn wording(&self) -> &Wording {
        &self.wording
    }

    /// Its name as a waveform can hold it.
    pub fn signal_name(&self) -> String {
        self.wording.name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
    }

    /// An error at a byte of the value of a `key`.
    pub fn error(&self, key: &str, at: usize, cause: &str) -> Error {
        (self.locate)(key, at, cause)
    }
}

impl fmt::Debug for Statement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.wording.fmt(formatter)
    }
}

//! Files of properties, which can be added to any scenario.

use std::path::{Path, PathBuf};

use multiplus_input::{Error, read_text, tidy};
use multiplus_property::Statement;
use serde::Deserialize;

use crate::description::Property;
use crate::plan::property::add_statements;
use crate::reading::place::{Place, Problem};
use crate::reading::source::Source;

const FILE_LIMIT_MIB: u64 = 16;

#[derive(Deserialize)]
struct Tables {
    assert: Option<Vec<Property>>,
    cover: Option<Vec<Property>>,
}

/// The assertions and covers of some files that have only `[[assert]]` and `[[cover]]` tables.
#[derive(Clone, Debug, Default)]
pub struct Properties {
    statements: Vec<Statement>,
    files: Vec<PathBuf>,
}

impl Properties {
    /// The text of a file with the handshake rules of links and buses.
    pub const HANDSHAKES: &str = include_str!("../properties/handshakes.toml");

    /// Reads some files.
    pub fn open(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        files.into_iter().try_fold(Self::default(), |mut all, file| {
            let (file, text) = (file.as_ref(), read_text(file.as_ref(), FILE_LIMIT_MIB)?);
            all.files.push(file.into());
            all.and(Source { name: file.display().to_string(), text: text.into(), ..Source::default() })
        })
    }

    /// Those of a file's text.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        Self::default().and(Source {
            name: "properties".into(),
            text: tidy(text).into(),
            ..Source::default()
        })
    }

    fn and(mut self, source: Source) -> Result<Self, Error> {
        let (tree, before) = (source.tree()?, self.statements.len());
        let root = Place::root(&source, &tree);
        let tables =
            root.only("a file of properties", &["assert", "cover"], &[]).and_then(|()| root.decode());
        match tables.and_then(|Tables { assert, cover }| {
            add_statements(&mut self.statements, [&assert, &cover], root)
        }) {
            Err(Problem::Error(error)) => Err(error),
            _ if self.statements.len() > before => Ok(self),
            _ => Err(Error::new(&source.name, "has no [[assert]] and no [[cover]]")),
        }
    }

    /// The same, for scenarios of many sizes: each is left out of hardware that lacks its scopes.
    pub fn optional(self) -> Self {
        Self { statements: self.statements.into_iter().map(Statement::optional).collect(), ..self }
    }

    /// File by file, the assertions and then the covers.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    /// The files that they were read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

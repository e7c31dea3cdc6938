//! The coverage points that a user has ruled out, each with a reason.

use std::path::Path;

use multiplus_coverage::Coverage;
use multiplus_input::{Error, read_text};
use serde::Deserialize;
use toml::Spanned;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    exclude: Vec<Exclusion>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Exclusion {
    point: Spanned<String>,
    reason: Spanned<String>,
}

/// A file of `[[exclude]]` tables, each with a `point` or a group, and a `reason`.
#[derive(Debug)]
pub struct Exclusions {
    name: String,
    text: String,
    all: Vec<Exclusion>,
}

impl Exclusions {
    /// Reads one, and checks all but the names of covers, which only runs can tell.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (name, text) = (path.display().to_string(), read_text(path, 1)?);
        let File { exclude: all } = toml::from_str(&text).map_err(|error| {
            Error::in_text(&name, &text, error.span().map_or(0, |span| span.start), error.message())
        })?;
        if let Some(bare) = all.iter().find(|own| own.reason.get_ref().trim().is_empty()) {
            return Err(Error::in_text(
                &name,
                &text,
                bare.reason.span().start,
                "an exclusion needs a reason",
            ));
        }
        let exclusions = Self { name, text, all };
        exclusions.apply_some(&mut Coverage::default(), |point| !point.starts_with("cover"))?;
        Ok(exclusions)
    }

    /// Has these points not count as missed.
    pub fn apply(&self, coverage: &mut Coverage) -> Result<(), Error> {
        self.apply_some(coverage, |_| true)
    }

    fn apply_some(&self, coverage: &mut Coverage, is_wanted: impl Fn(&str) -> bool) -> Result<(), Error> {
        self.all.iter().filter(|own| is_wanted(own.point.get_ref().trim())).try_for_each(
            |Exclusion { point, reason }| {
                let excluded = coverage.exclude(point.get_ref().trim(), reason.get_ref());
                excluded.map_err(|cause| Error::in_text(&self.name, &self.text, point.span().start, cause))
            },
        )
    }
}

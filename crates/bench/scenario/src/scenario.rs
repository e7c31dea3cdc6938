//! A checked scenario, and what it was made from.

use std::marker::PhantomData;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use multiplus_check::Rule;
use multiplus_input::{Error, Files, read_text, tidy};

use crate::builtin::Builtin;
use crate::description;
use crate::plan::{Catalogue, Plan, Software};
use crate::properties::Properties;
use crate::reading::place::{Displaced, Place, Problem};
use crate::reading::print;
use crate::reading::source::Source;

const FILE_LIMIT_MIB: u64 = 16;

/// A checked description of a machine or a bare fabric, and of what runs on it.
///
/// It is written in TOML; `docs/scenarios.md` lists the keys. It is cheap to clone. `C` is the
/// [`Catalogue`] of what it may name.
#[derive(Clone, Debug)]
pub struct Scenario<C> {
    source: Arc<Source>,
    /// The programs that were given in Rust, which no text can hold.
    software: Arc<Software>,
    added: Properties,
    printed: OnceLock<Arc<str>>,
    displaced: Vec<Displaced>,
    plan: Arc<Plan>,
    catalogue: PhantomData<C>,
}

impl<C: Catalogue + Default> Scenario<C> {
    /// A scenario from TOML text. Files that it names are relative to the current directory.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        Self::check(
            Source { name: "scenario".into(), text: tidy(text).into(), ..Source::default() },
            Arc::default(),
            Properties::default(),
        )
    }

    /// A built-in scenario.
    pub fn builtin(name: &str) -> Result<Self, Error> {
        Self::open(Builtin::named(name)?.name(), &[])
    }

    /// The built-in scenario of this name, or else the file, with `KEY=VALUE` settings laid over it.
    pub fn open(name_or_file: impl AsRef<Path>, settings: &[String]) -> Result<Self, Error> {
        Self::open_with(name_or_file, settings, &Properties::default())
    }

    /// The same with more properties, which its `expect.violation` may name.
    pub fn open_with(
        name_or_file: impl AsRef<Path>,
        settings: &[String],
        properties: &Properties,
    ) -> Result<Self, Error> {
        Self::open_through(name_or_file.as_ref(), settings, properties, Files::default())
    }

    /// The same, but each file is read only once. All that [`with`](Self::with) makes from it
    /// gets the same bytes, even if the files are edited meanwhile.
    pub fn snapshot(name_or_file: impl AsRef<Path>, settings: &[String]) -> Result<Self, Error> {
        Self::snapshot_with(name_or_file, settings, &Properties::default())
    }

    /// The same with more properties.
    pub fn snapshot_with(
        name_or_file: impl AsRef<Path>,
        settings: &[String],
        properties: &Properties,
    ) -> Result<Self, Error> {
        Self::open_through(name_or_file.as_ref(), settings, properties, Files::keeping())
    }

    fn open_through(
        path: &Path,
        settings: &[String],
        added: &Properties,
        files: Files,
    ) -> Result<Self, Error> {
        let looks_like_a_name =
            path.extension().is_none() && path.components().count() <= 1 && !path.is_file();
        let with_suffix = path.with_extension("toml");
        let (name, file, text) = match Builtin::named(&path.to_string_lossy()) {
            Ok(builtin) => (builtin.name().into(), None, builtin.text().into()),
            Err(_) if looks_like_a_name && with_suffix.is_file() => {
                return Err(Error::new(
                    path.display(),
                    format_args!("no such scenario; did you mean `{}`?", with_suffix.display()),
                ));
            }
            Err(error) if looks_like_a_name => return Err(error),
            Err(_) => {
                (path.display().to_string(), Some(path.into()), read_text(path, FILE_LIMIT_MIB)?.into())
            }
        };
        Self::check(
            Source { name, file, text, built: None, settings: settings.into(), files },
            Arc::default(),
            added.clone(),
        )
    }

    /// The same scenario with more settings, such as `"fabric.fifo_depth=4"`.
    pub fn with(&self, settings: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let mut source = Source::clone(&self.source);
        source.settings.extend(settings.into_iter().map(Into::into));
        Self::check(source, self.software.clone(), self.added.clone())
    }

    /// The same scenario with these properties beside its own, in place of any that were added before.
    pub fn with_properties(&self, properties: &Properties) -> Result<Self, Error> {
        Self::check(Source::clone(&self.source), self.software.clone(), properties.clone())
    }

    pub(crate) fn check(source: Source, software: Arc<Software>, added: Properties) -> Result<Self, Error> {
        let (mut tree, mut displaced) = (source.tree()?, Vec::new());
        let plan = loop {
            match Plan::new(Place::root(&source, &tree), &software, added.statements(), &C::default()) {
                Ok(plan) => break plan,
                Err(Problem::Error(error)) => {
                    return Err(displaced.iter().fold(error, |error, one| error.within(one)));
                }
                Err(Problem::Displaced(node, one)) => {
                    tree.remove(node);
                    displaced.push(one);
                }
            }
        };
        Ok(Self {
            source: Arc::new(source),
            software,
            added,
            printed: OnceLock::new(),
            displaced,
            plan: Arc::new(plan),
            catalogue: PhantomData,
        })
    }
}

impl<C> Scenario<C> {
    /// The JSON schema of a scenario file, for editors.
    pub fn schema() -> String {
        description::schema(&Rule::all().iter().map(|rule| rule.name()).collect::<Vec<_>>())
    }

    /// Its name, or its file's.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The seed of all that is random in it.
    pub fn seed(&self) -> u64 {
        self.plan.seed
    }

    /// What a testbench is built from.
    #[inline]
    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    /// Its TOML text, without the [`settings`](Self::settings).
    pub fn text(&self) -> &str {
        match &self.source.built {
            Some(built) => {
                self.printed.get_or_init(|| print::built(built.clone(), !self.software.is_empty()).into())
            }
            None => &self.source.text,
        }
    }

    /// The `KEY=VALUE` settings laid over its text.
    pub fn settings(&self) -> &[String] {
        &self.source.settings
    }

    /// The keys of its text that its settings rule out, and that were left out.
    pub fn displaced(&self) -> &[Displaced] {
        &self.displaced
    }

    /// The files that it was read from.
    pub fn inputs(&self) -> Vec<&Path> {
        let added = self.added.files().iter().map(|file| file.as_path());
        self.source.file.as_deref().into_iter().chain(self.plan.files()).chain(added).collect()
    }

    /// The properties that were added to it, and are not in its [`text`](Self::text).
    pub fn added_properties(&self) -> &Properties {
        &self.added
    }

    /// The [files](Plan::files) of a [`snapshot`](Self::snapshot), and the bytes that each had.
    pub fn kept_files(&self) -> impl Iterator<Item = (&Path, Arc<Vec<u8>>)> {
        self.plan.files().into_iter().filter_map(|path| Some((path, self.source.files.kept(path)?)))
    }
}

//! The C++ compiler's part, and the cache that spares it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use multiplus_input::Error;
use xxhash_rust::xxh3::xxh3_128;

use super::tool::{COMPILER, VERILATOR, quoting};
use super::translate::Translation;
use crate::design::Design;

const HOOKS: &str = include_str!("hooks.h");
const SHIM: &str = include_str!("shim.cpp");
const RUNTIME: &str =
    "#include \"verilated.cpp\"\n#include \"verilated_threads.cpp\"\n#include \"verilated_dpi.cpp\"\n";
/// Each library keeps its own runtime to itself.
const FLAGS: &str = "-std=gnu++17 -w -O1 -fPIC -fvisibility=hidden -pthread";

/// `MULTIPLUS_CACHE`, or else `multiplus` in the user's cache.
fn cache() -> Result<PathBuf, Error> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = variable("MULTIPLUS_CACHE").or(usual.map(|folder| folder.join("multiplus")));
    let folder = folder
        .ok_or_else(|| Error::new("MULTIPLUS_CACHE", "must name a folder for builds, as there is no home"))?;
    let made = std::path::absolute(&folder).and_then(|whole| fs::create_dir_all(&whole).map(|()| whole));
    made.map_err(|error| unwritable(&folder, &error))
}

fn unwritable(folder: &Path, error: &std::io::Error) -> Error {
    Error::unwritable(folder.display(), error)
        .within("It is the cache of builds; MULTIPLUS_CACHE names another")
}

/// The file in the cache for this `content`. If it is not there, `make` writes it under another name.
fn cached(
    content: &str,
    ending: &str,
    make: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<PathBuf, Error> {
    let folder = cache()?;
    let path = folder.join(format!("{:032x}.{ending}", xxh3_128(content.as_bytes())));
    if path.is_file() {
        return Ok(path);
    }
    let trouble = |error| unwritable(&folder, &error);
    // The lock only saves work: a file gets its name once it is whole.
    let lock = File::create(path.with_extension("lock")).map_err(trouble)?;
    let _ = lock.lock();
    if !path.is_file() {
        let scratch = tempfile::Builder::new().suffix(".partial").tempdir_in(&folder).map_err(trouble)?;
        let partial = scratch.path().join("output");
        make(&partial)?;
        File::open(&partial)
            .and_then(|file| file.sync_all())
            .and_then(|()| fs::rename(&partial, &path))
            .map_err(trouble)?;
    }
    let _ = fs::remove_file(path.with_extension("lock"));
    Ok(path)
}

/// The shared library of a translated `design`.
pub(crate) fn compile(design: &Design, translation: &Translation) -> Result<PathBuf, Error> {
    let Translation { folder, code, verilator, .. } = translation;
    let tools =
        format!("{:?}", (verilator, COMPILER.program(), std::env::consts::ARCH, FLAGS, HOOKS, RUNTIME));
    cached(&format!("{tools}{SHIM}{code:?}"), std::env::consts::DLL_EXTENSION, |library| {
        let root = VERILATOR.run(&["--getenv".into(), "VERILATOR_ROOT".into()])?.results;
        let headers = Path::new(root.trim()).join("include");
        let run = |name: &str, text: &str, output: &Path, more: &[OsString]| {
            let source = folder.path().join(name);
            fs::write(&source, format!("{HOOKS}{text}"))
                .map_err(|error| Error::unwritable(source.display(), &error))?;
            let mut words: Vec<OsString> = FLAGS.split(' ').map(OsString::from).collect();
            words.extend(
                [headers.clone(), headers.join("vltstd")]
                    .into_iter()
                    .flat_map(|path| ["-I".into(), path.into()]),
            );
            words.extend([source.into(), "-o".into(), output.into()]);
            let said = COMPILER.run(&[&words, more].concat())?;
            match said.is_success {
                true => Ok(()),
                false => Err(quoting(design.error("its C++ cannot be built"), said.remarks.lines())),
            }
        };
        let runtime = cached(&tools, "o", |object| run("runtime.cpp", RUNTIME, object, &["-c".into()]))?;
        // One translation unit, since most of the time goes on Verilator's headers.
        let files = code.iter().filter(|(name, _)| name.ends_with(".cpp"));
        let whole: String = files.map(|(_, text)| text.as_str()).chain([SHIM]).collect();
        let mut linking = vec![runtime.into(), "-shared".into()];
        // A missing DPI function is then an error here, and not a crash when it is called.
        linking.extend(cfg!(target_os = "linux").then(|| "-Wl,-z,defs".into()));
        run("whole.cpp", &whole, library, &linking)
    })
}

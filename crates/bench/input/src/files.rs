//! A file's text.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flate2::bufread::MultiGzDecoder;

use crate::error::Error;

const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];

type Kept = BTreeMap<PathBuf, Arc<Vec<u8>>>;

/// Reads text files, which may be packed with gzip. By default it reads a file afresh each time, and keeps nothing.
#[derive(Clone, Default)]
pub struct Files(Option<Arc<Mutex<Kept>>>);

impl Files {
    /// One that reads each file only once. It and its clones give the same bytes ever after.
    pub fn keeping() -> Self {
        Self(Some(Arc::default()))
    }

    /// The bytes that it keeps for `path`.
    pub fn kept(&self, path: &Path) -> Option<Arc<Vec<u8>>> {
        self.lock()?.get(path).cloned()
    }

    /// Lends `take` the text of a file of at most `limit_mib`.
    pub fn with_text<T>(
        &self,
        path: &Path,
        limit_mib: u64,
        take: impl FnOnce(&str) -> T,
    ) -> Result<T, Error> {
        let bytes = self.fetch(path, || read_bytes(path, limit_mib, true))?;
        let copy = match decode(&bytes) {
            Cow::Borrowed(text) => return Ok(take(text)),
            Cow::Owned(copy) => copy,
        };
        drop(bytes);
        Ok(take(&copy))
    }

    /// The bytes of a binary file of at most `limit_mib`, just as they are unless its name ends in `.gz`.
    pub fn bytes(&self, path: &Path, limit_mib: u64) -> Result<Arc<Vec<u8>>, Error> {
        self.fetch(path, || read_bytes(path, limit_mib, false))
    }

    fn fetch(
        &self,
        path: &Path,
        read: impl FnOnce() -> Result<Vec<u8>, Error>,
    ) -> Result<Arc<Vec<u8>>, Error> {
        Ok(match self.lock() {
            Some(kept) if kept.contains_key(path) => kept[path].clone(),
            Some(mut kept) => kept.entry(path.into()).or_insert(read()?.into()).clone(),
            None => read()?.into(),
        })
    }

    fn lock(&self) -> Option<MutexGuard<'_, Kept>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.lock().iter().flat_map(|kept| kept.keys())).finish()
    }
}

/// The [tidy] text of a small file, of at most `limit_mib`.
pub fn read_text(path: &Path, limit_mib: u64) -> Result<String, Error> {
    Files::default().with_text(path, limit_mib, tidy)
}

/// The text with `\n` and plain spaces, and without a DOS end mark or the byte-order marks of
/// files that were joined.
pub fn tidy(text: &str) -> String {
    let text = text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n");
    text.replace('\u{feff}', "").replace('\u{a0}', " ")
}

/// UTF-8, unless a byte-order mark says UTF-16. Other bytes become U+FFFD, which is harmless in a
/// comment or an ignored column, and part of no name or number.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn read_bytes(path: &Path, limit_mib: u64, is_text: bool) -> Result<Vec<u8>, Error> {
    let error = |cause: String| Error::new(path.display(), cause);
    let unreadable = |cause: io::Error| error(format!("cannot be read: {cause}"));
    let too_large = || error(format!("is larger than the limit of {limit_mib} MiB"));
    let (file, limit) = (File::open(path).map_err(unreadable)?, limit_mib << 20);
    let size = file.metadata().map_err(unreadable)?.len();
    if size > limit {
        return Err(too_large());
    }
    let mut file = BufReader::new(file);
    // Bytes of any other name may begin like gzip by chance.
    let may_be_packed = is_text || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let is_packed = may_be_packed && file.fill_buf().map_err(unreadable)?.starts_with(&GZIP_MARK);
    let file: Box<dyn Read> = if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    // A pipe has no size, and the wrong file is refused before a gigabyte of it is read.
    let (mut file, mut bytes) = (file.take(limit + 1), Vec::with_capacity(size as usize));
    file.by_ref().take(1 << 12).read_to_end(&mut bytes).map_err(unreadable)?;
    if is_text && decode(&bytes).contains('\0') {
        return Err(error("is not a text file; save it as UTF-8".into()));
    }
    file.read_to_end(&mut bytes).map_err(unreadable)?;
    if file.limit() == 0 { Err(too_large()) } else { Ok(bytes) }
}

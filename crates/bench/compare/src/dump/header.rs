//! The declarations of a dump, whatever its format.

use std::collections::HashMap;

use multiplus_input::printable;

use super::time::Timescale;

/// The most memory that declarations may take, roughly.
pub(super) const MAX_BYTES: usize = 1 << 30;
/// What a declaration takes besides its name.
const OVERHEAD: usize = 160;

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// Without its range, but with any index: `data[3]` for `data[3] [8:0]`.
    pub name: String,
    /// The number of its identifier code, which aliases share.
    pub code: usize,
    pub width: usize,
    /// The indices of its leftmost and rightmost elements, if it states them. An element is a wire,
    /// unless there are several dimensions.
    pub range: Option<(i64, i64)>,
    /// Not a real, a string or an event.
    pub is_logic: bool,
    /// Rises with each declaration.
    pub rank: usize,
    pub line: Option<u64>,
}

#[derive(Debug, Default)]
pub(crate) struct Scope {
    /// With dots between the levels. That of the root is empty.
    pub path: String,
    /// In order of name, ignoring case.
    pub variables: Vec<Variable>,
}

pub(crate) struct Header {
    /// In order of path, ignoring case.
    pub scopes: Vec<Scope>,
    pub timescale: Timescale,
    /// How many identifier codes there are.
    pub codes: usize,
}

/// A header that is being read.
#[derive(Default)]
pub(crate) struct Declarations {
    /// By path, since Icarus opens a scope again for each `$dumpvars`.
    scopes: HashMap<String, Vec<Variable>>,
    path: String,
    outer_lengths: Vec<usize>,
    bytes: usize,
}

/// A name without the marks in which simulators differ: `\a (0)` is `a[0]`.
pub(crate) fn normalised(name: &str) -> String {
    printable(&name.replace(char::is_whitespace, "")).replace('\\', "").replace('(', "[").replace(')', "]")
}

impl Declarations {
    pub fn open(&mut self, name: &str) -> Result<(), &'static str> {
        let name = normalised(name);
        self.outer_lengths.push(self.path.len());
        if !self.path.is_empty() && !name.is_empty() && !name.starts_with('[') {
            self.path.push('.');
        }
        self.path += &name;
        self.scopes.entry(self.path.clone()).or_default();
        self.spend(self.path.len())
    }

    pub fn close(&mut self) -> Result<(), &'static str> {
        self.path.truncate(self.outer_lengths.pop().ok_or("no scope is open")?);
        Ok(())
    }

    /// `reference` is a name with any indices and ranges.
    pub fn declare(
        &mut self,
        reference: &str,
        code: usize,
        width: u32,
        is_logic: bool,
        line: Option<u64>,
    ) -> Result<(), &'static str> {
        let reference = normalised(reference);
        let (name, range) = split_ranges(&reference, width);
        // Some simulators make an array a scope, with variables named `[0]` and so on.
        let (scope, array) = if reference.starts_with('[') {
            self.path.rsplit_once('.').unwrap_or(("", &self.path))
        } else {
            (self.path.as_str(), "")
        };
        let (name, rank) = (format!("{array}{name}"), self.bytes);
        let bytes = name.len();
        let variable = Variable { name, code, width: width as usize, range, is_logic, rank, line };
        self.scopes.entry(scope.into()).or_default().push(variable);
        self.spend(bytes)
    }

    /// Counts the memory of one more thing that is kept.
    pub fn spend(&mut self, bytes: usize) -> Result<(), &'static str> {
        self.bytes += OVERHEAD + bytes;
        if self.bytes > MAX_BYTES {
            Err("the declarations take over 1 GiB; dump fewer signals")
        } else {
            Ok(())
        }
    }

    pub fn finish(self, timescale: Timescale, codes: usize) -> Header {
        let mut scopes: Vec<Scope> =
            self.scopes.into_iter().map(|(path, variables)| Scope { path, variables }).collect();
        scopes.sort_by_cached_key(|scope| (scope.path.to_ascii_lowercase(), scope.path.clone()));
        for scope in &mut scopes {
            scope.variables.sort_by_cached_key(|variable| variable.name.to_ascii_lowercase());
        }
        Header { scopes, timescale, codes }
    }
}

/// `data[0:1][8:0]` as `data`, and its outermost range if the ranges account for its `width`.
fn split_ranges(mut name: &str, width: u32) -> (&str, Option<(i64, i64)>) {
    let (mut outermost, mut wires) = (None, 1_u64);
    while let Some((rest, left, right)) = split_range(name) {
        (name, wires) = (rest, wires.saturating_mul(u64::from(left.abs_diff(right)) + 1));
        if wires == u64::from(width) {
            outermost = Some((left.into(), right.into()));
        }
    }
    (name, outermost)
}

fn split_range(name: &str) -> Option<(&str, i32, i32)> {
    let (rest, range) = name.strip_suffix(']')?.rsplit_once('[')?;
    let (left, right) = range.split_once(':')?;
    Some((rest, left.parse().ok()?, right.parse().ok()?))
}

//! Finding scopes and variables by name.

use std::cmp::Ordering;

use multiplus_input::Error;

use super::vector::Part;
use crate::dump::{Header, Scope, normalised};
use crate::setup::{Given, Setup};
use crate::wording::{candidates, quoted};

fn compare_ignoring_case(a: &[u8], b: &[u8]) -> Ordering {
    a.iter().map(u8::to_ascii_lowercase).cmp(b.iter().map(u8::to_ascii_lowercase))
}

/// The items called `name`, of a list in order of name ignoring case. Case decides only between
/// names that differ in nothing else.
fn named<'a, T>(sorted: &'a [T], name: &str, name_of: impl Fn(&T) -> &str) -> Vec<&'a T> {
    let order = |item: &T| compare_ignoring_case(name_of(item).as_bytes(), name.as_bytes());
    let first = sorted.partition_point(|item| order(item) == Ordering::Less);
    let alike = sorted[first..].iter().take_while(|item| order(item) == Ordering::Equal);
    let is_exact = |item: &&T| name_of(item) == name;
    if alike.clone().any(|item| is_exact(&item)) { alike.filter(is_exact).collect() } else { alike.collect() }
}

/// `[1][8]` as 1 and 8.
fn indices(text: &str) -> Option<Vec<i64>> {
    const MAX_DIMENSIONS: usize = 8;
    let indices = text.strip_prefix('[')?.strip_suffix(']')?.splitn(MAX_DIMENSIONS, "][");
    indices.map(|index| index.parse::<i32>().ok().map(i64::from)).collect()
}

/// The variables of `scope` that are called `name`, or that with indices, in order of these.
pub(super) fn declared<'a>(scope: &'a Scope, name: &str) -> Vec<Part<'a>> {
    let whole = named(&scope.variables, name, |variable| &variable.name);
    let prefix = format!("{name}[");
    let order = |name: &str| {
        compare_ignoring_case(&name.as_bytes()[..name.len().min(prefix.len())], prefix.as_bytes())
    };
    let first = scope.variables.partition_point(|variable| order(&variable.name).is_lt());
    let indexed = scope.variables[first..].iter().take_while(|variable| order(&variable.name).is_eq());
    let elements = indexed.filter_map(|variable| Some((indices(&variable.name[name.len()..])?, variable)));
    let mut parts: Vec<Part<'a>> =
        whole.into_iter().map(|variable| (Vec::new(), variable)).chain(elements).collect();
    if parts.iter().any(|(_, variable)| variable.name.starts_with(name)) {
        parts.retain(|(_, variable)| variable.name.starts_with(name));
    }
    parts.sort_by(|a, b| a.0.cmp(&b.0));
    parts
}

/// As [`declared`], but a name with dots may also start from any scope around.
pub(super) fn parts<'a>(header: &'a Header, scope: &'a Scope, name: &str) -> Vec<Part<'a>> {
    let own = declared(scope, name);
    let Some((inner, leaf)) = name.rsplit_once('.').filter(|_| own.is_empty()) else { return own };
    let from = |outer: &str| {
        let path = if outer.is_empty() { inner.into() } else { format!("{outer}.{inner}") };
        let scopes = named(&header.scopes, &path, |scope| &scope.path);
        let mut parts: Vec<_> = scopes.into_iter().flat_map(|scope| declared(scope, leaf)).collect();
        parts.sort_by(|a, b| a.0.cmp(&b.0));
        parts
    };
    let starts =
        [scope].into_iter().chain(around(header, scope)).map(|scope| scope.path.as_str()).chain([""]);
    starts.map(from).find(|found| !found.is_empty()).unwrap_or_default()
}

/// The scopes that hold `scope`, nearest first.
pub(super) fn around<'a>(header: &'a Header, scope: &'a Scope) -> impl Iterator<Item = &'a Scope> {
    let paths = scope.path.rmatch_indices('.').map(|(dot, _)| &scope.path[..dot]);
    paths.flat_map(|path| named(&header.scopes, path, |scope| &scope.path))
}

/// The scope that `setup` names, or else the only one with a landmark of the first group that any has.
pub(crate) fn block_scope<'a>(
    header: &'a Header,
    setup: &Setup,
    landmarks: &[&[&str]],
) -> Result<&'a Scope, Error> {
    if let Some(given) = setup.get("scope") {
        return scope(header, given);
    }
    let with = |names: &&[&str]| -> Vec<&Scope> {
        header
            .scopes
            .iter()
            .filter(|scope| names.iter().any(|name| !declared(scope, name).is_empty()))
            .collect()
    };
    let populated = || header.scopes.iter().filter(|scope| !scope.variables.is_empty()).collect();
    match landmarks.iter().map(with).find(|likely| !likely.is_empty()).unwrap_or_else(populated)[..] {
        [only] => Ok(only),
        ref several => {
            let all = paths("dut", several.iter().copied());
            Err(Error::new("--scope", format_args!("say which scope is the block: {all}")))
        }
    }
}

/// A scope as a message names it. Migen has only the root.
pub(super) fn title(scope: &Scope) -> String {
    if scope.path.is_empty() { "the top level".into() } else { quoted(&scope.path) }
}

/// The scope that the user means. It may lie within others, such as Verilator's `TOP`.
fn scope<'a>(header: &'a Header, given: &Given) -> Result<&'a Scope, Error> {
    let wanted = normalised(&given.text).replace('/', ".");
    let wanted = wanted.trim_matches('.');
    let exactly = |path: &str| named(&header.scopes, path, |scope| &scope.path);
    let mut found = exactly(wanted);
    if found.is_empty() {
        found = exactly(&format!("TOP.{wanted}"));
    }
    if found.is_empty() {
        let ending = format!(".{}", wanted.to_ascii_lowercase());
        found.extend(header.scopes.iter().filter(|scope| scope.path.to_ascii_lowercase().ends_with(&ending)));
    }
    if let (true, Some(inner)) = (found.is_empty(), wanted.strip_prefix("TOP.")) {
        found = exactly(inner);
    }
    let name = quoted(&given.text);
    match found[..] {
        [only] => Ok(only),
        [] => {
            let all = paths(wanted, &header.scopes);
            Err(given.error(format_args!("the dump has no scope {name}; it has {all}")))
        }
        _ => Err(given.error(format_args!("{name} could be any of {}", paths(wanted, found)))),
    }
}

pub(super) fn paths<'a>(like: &str, scopes: impl IntoIterator<Item = &'a Scope>) -> String {
    candidates(like, scopes.into_iter().map(|scope| scope.path.as_str()))
}

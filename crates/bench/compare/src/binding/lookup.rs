//! Finding scopes and variables by name.

use std::cmp::Ordering;

use crate::Error;
use crate::dump::{Header, Scope, Variable, normalised};
use crate::error::{candidates, quoted};
use crate::setup::Given;

/// The items called `name`, of a list in order of name ignoring case. Case decides only between
/// names that differ in nothing else.
fn named<'a, T>(sorted: &'a [T], name: &str, name_of: impl Fn(&T) -> &str) -> Vec<&'a T> {
    let order = |item: &T| {
        let lower = |byte: u8| byte.to_ascii_lowercase();
        name_of(item).bytes().map(lower).cmp(name.bytes().map(lower))
    };
    let first = sorted.partition_point(|item| order(item) == Ordering::Less);
    let alike = sorted[first..].iter().take_while(|item| order(item) == Ordering::Equal);
    let is_exact = |item: &&T| name_of(item) == name;
    if alike.clone().any(|item| is_exact(&item)) { alike.filter(is_exact).collect() } else { alike.collect() }
}

pub(super) fn declared<'a>(scope: &'a Scope, name: &str) -> Vec<&'a Variable> {
    named(&scope.variables, name, |variable| &variable.name)
}

/// The variables called `name` in `scope`. A name with dots may also start from any scope around it.
pub(super) fn variables<'a>(header: &'a Header, scope: &'a Scope, name: &str) -> Vec<&'a Variable> {
    let own = declared(scope, name);
    let Some((inner, leaf)) = name.rsplit_once('.').filter(|_| own.is_empty()) else { return own };
    let from = |outer: &str| {
        let path = if outer.is_empty() { inner.into() } else { format!("{outer}.{inner}") };
        let scopes = named(&header.scopes, &path, |scope| &scope.path);
        scopes.into_iter().flat_map(|scope| declared(scope, leaf)).collect::<Vec<_>>()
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

/// The scope that the user means. It may lie within others, such as Verilator's `TOP`.
pub(super) fn scope<'a>(header: &'a Header, given: &Given) -> Result<&'a Scope, Error> {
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

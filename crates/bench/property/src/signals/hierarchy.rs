//! The scopes of a design, and what a name means within one.

use std::cell::OnceCell;

use globset::GlobMatcher;
use multiplus_rtl::{Design, Probe, Signal};
use multiplus_wave::TOP;
use rustc_hash::{FxHashMap, FxHashSet};

/// A signal of a block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found<'a> {
    pub block: usize,
    /// Its place in the block's probe.
    pub place: usize,
    pub path: &'a str,
    pub signal: &'a Signal,
}

impl Found<'_> {
    pub fn name(&self) -> String {
        format!("{}.{}", self.path, self.signal.name)
    }
}

/// The largest design has millions of signals, so a block is described only when it is asked for.
pub(crate) struct Hierarchy<'a> {
    pub design: &'a dyn Design,
    paths: &'a [String],
    blocks: FxHashMap<&'a str, usize>,
    signals: Vec<OnceCell<Vec<Signal>>>,
    /// Each block, and each scope around one, with the first block in it.
    scopes: Vec<(&'a str, usize)>,
}

pub(crate) fn without_top(name: &str) -> &str {
    name.strip_prefix(TOP).and_then(|name| name.strip_prefix('.')).unwrap_or(name)
}

/// The scopes around a name, from the outermost in.
pub(crate) fn around(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.match_indices('.').map(|(dot, _)| &name[..dot])
}

pub(crate) fn is_within(name: &str, scope: &str) -> bool {
    name.strip_prefix(scope).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl<'a> Hierarchy<'a> {
    pub fn new(design: &'a dyn Design, paths: &'a [String]) -> Self {
        let (mut scopes, mut seen) = (Vec::new(), FxHashSet::default());
        for (block, path) in paths.iter().enumerate() {
            scopes.extend(
                around(path)
                    .chain([path.as_str()])
                    .filter(|&scope| seen.insert(scope))
                    .map(|scope| (scope, block)),
            );
        }
        let blocks = paths.iter().map(String::as_str).zip(0..).collect();
        Self { design, paths, blocks, signals: vec![OnceCell::new(); paths.len()], scopes }
    }

    fn signals(&self, block: usize) -> &[Signal] {
        self.signals[block].get_or_init(|| {
            let mut probe = Probe::describing();
            self.design.probe(block, &mut probe);
            probe.signals().into()
        })
    }

    fn find(&self, name: &str) -> Option<Found<'_>> {
        around(name).rev().find_map(|path| {
            let (block, local) = (*self.blocks.get(path)?, &name[path.len() + 1..]);
            let place = self.signals(block).iter().position(|signal| signal.name == local)?;
            Some(Found { block, place, path: &self.paths[block], signal: &self.signals(block)[place] })
        })
    }

    /// As in SystemVerilog, a name with a dot may also begin in any scope around `scope`.
    pub fn resolve(&self, scope: &str, name: &str) -> Option<Found<'_>> {
        let outer = around(scope).rev().filter(|_| name.contains('.'));
        let mut relative =
            [scope].into_iter().chain(outer).filter_map(|scope| self.find(&[scope, name].join(".")));
        relative.next().or_else(|| self.find(without_top(name)))
    }

    /// The names of the signals in a block's scope, or in one within it.
    pub fn members(&self, scope: &str) -> Vec<&str> {
        let Some((path, &block)) =
            around(scope).chain([scope]).rev().find_map(|path| self.blocks.get_key_value(path))
        else {
            return Vec::new();
        };
        let prefix = scope.get(path.len() + 1..).map_or(String::new(), |inner| format!("{inner}."));
        self.signals(block).iter().filter_map(|signal| signal.name.strip_prefix(&prefix)).collect()
    }

    /// Whether a scope has any signal. That of an absent node has none.
    fn is_fitted(&self, scope: &str, first: usize) -> bool {
        let mut blocks = (first..self.paths.len()).take_while(|&block| is_within(&self.paths[block], scope));
        blocks.any(|block| !self.signals(block).is_empty())
    }

    /// The scopes of blocks and around them that a glob matches, each before those within it.
    pub fn outer_scopes(&self, glob: &GlobMatcher) -> impl Iterator<Item = String> {
        let matched = self
            .scopes
            .iter()
            .filter(|&&(scope, first)| glob.is_match(scope) && self.is_fitted(scope, first));
        matched.map(|(scope, _)| scope.to_string())
    }

    /// The same of those within blocks.
    pub fn inner_scopes(&self, glob: &GlobMatcher) -> Vec<String> {
        let mut scopes = Vec::new();
        let stem = glob.glob().glob().split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        let may_match = |path: &str| path.starts_with(stem) || stem.starts_with(path);
        for (block, path) in self.paths.iter().enumerate().filter(|(_, path)| may_match(path)) {
            let mut seen = FxHashSet::default();
            let own = self
                .signals(block)
                .iter()
                .flat_map(|signal| around(&signal.name))
                .filter(|&inner| seen.insert(inner));
            scopes.extend(own.map(|inner| format!("{path}.{inner}")).filter(|scope| glob.is_match(scope)));
        }
        scopes
    }

    /// Whether a glob matches any scope.
    pub fn has(&self, glob: &GlobMatcher) -> bool {
        let text = glob.glob().glob();
        self.outer_scopes(glob).next().is_some()
            || !self.members(text).is_empty()
            || text.contains(['*', '?', '[', '{']) && !self.inner_scopes(glob).is_empty()
    }
}

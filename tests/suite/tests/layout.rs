//! The shape of the source, as `docs/architecture.md` gives it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each may depend only on itself and those before it.
const GROUPS: [&str; 4] = ["hardware", "bench", "lab", "multiplus"];
const MOST_LINES: usize = 6000;

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Each crate's folder, and the place of its group.
fn crates() -> Vec<(PathBuf, usize)> {
    let folder = |group| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates").join(group);
    let members = |group| if group == "multiplus" { vec![folder(group)] } else { entries(&folder(group)) };
    let all: Vec<_> = (0..GROUPS.len())
        .flat_map(|rank| members(GROUPS[rank]).into_iter().map(move |path| (path, rank)))
        .collect();
    assert!(all.len() > 15);
    all
}

fn sources(path: &Path) -> BTreeMap<PathBuf, String> {
    match path.is_dir() {
        true => entries(path).iter().flat_map(|path| sources(path)).collect(),
        false if path.extension().is_some_and(|suffix| suffix == "rs") => {
            [(path.into(), fs::read_to_string(path).unwrap())].into()
        }
        false => BTreeMap::new(),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The names of the items that a file offers to others, also from within a macro such as `wires!`.
fn offered(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| line.trim_start().starts_with("pub")).filter_map(|line| {
        let kinds = ["struct", "enum", "trait", "type", "fn", "const"];
        let kinds = &kinds[..if line.starts_with(' ') { 2 } else { 6 }];
        let mut rest = words(line).skip_while(|word| !kinds.contains(word));
        rest.find(|word| !kinds.contains(word))
    })
}

/// The names that a file takes from its own crate, but not only to pass them on.
fn imported<'a>(text: &'a str, modules: &BTreeSet<&str>) -> BTreeSet<&'a str> {
    let code = text.split("#[cfg(test)]").next().unwrap();
    let uses = code.split("\nuse ").skip(1).filter_map(|rest| rest.split(';').next());
    let own = uses.filter(|path| words(path).next().is_some_and(|root| modules.contains(root)));
    let lines = code.lines().filter(|line| !line.contains("use ") && !line.trim_start().starts_with("//"));
    let inline =
        lines.flat_map(|line| ["crate::", "super::"].into_iter().flat_map(|root| line.split(root).skip(1)));
    let inline = inline.filter_map(|path| words(path).find(|word| !modules.contains(word)));
    own.flat_map(words).filter(|word| !modules.contains(word)).chain(inline).collect()
}

/// The files that are in an import circle, or between two.
fn entangled(files: &BTreeMap<PathBuf, String>) -> Vec<&PathBuf> {
    let names = files.keys().flat_map(|path| [path.file_stem(), path.parent().unwrap().file_name()]);
    let modules =
        names.flatten().filter_map(|name| name.to_str()).chain(["crate", "super", "self"]).collect();
    let mut homes = BTreeMap::<&str, Vec<&PathBuf>>::new();
    for (path, text) in files {
        offered(text).for_each(|name| homes.entry(name).or_default().push(path));
    }
    // A name that two files offer says nothing about which is meant.
    let home = |name| homes.get(name).filter(|paths| paths.len() == 1).map(|paths| paths[0]);
    let imports = |(path, text)| {
        (path, imported(text, &modules).into_iter().filter_map(home).filter(|&other| other != path).collect())
    };
    let mut left: BTreeMap<&PathBuf, Vec<&PathBuf>> =
        files.iter().map(|(path, text)| imports((path, text.as_str()))).collect();
    while let Some(free) = left.keys().copied().find(|path| {
        !left[path].iter().any(|other| left.contains_key(other))
            || !left.values().flatten().any(|other| other == path)
    }) {
        left.remove(free);
    }
    left.into_keys().collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let pair =
        [("src/a.rs", "\nuse crate::Two;\npub struct One;"), ("src/b.rs", "pub fn Two(_: super::a::One) {}")];
    assert_eq!(entangled(&pair.map(|(path, text)| (path.into(), text.into())).into()).len(), 2);
    let all: Vec<_> = crates().iter().map(|(folder, _)| sources(&folder.join("src"))).collect();
    let entangled: Vec<_> = all.iter().flat_map(entangled).collect();
    assert!(entangled.is_empty(), "{entangled:#?}");
}

#[test]
fn a_group_depends_only_on_those_below_it() {
    let crates = crates();
    for (folder, rank) in &crates {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        for (other, _) in crates.iter().filter(|(_, other)| other > rank) {
            let name = format!("\nmultiplus-{}", other.file_name().unwrap().display());
            assert!(!manifest.contains(&name), "{} depends on {name}", folder.display());
        }
    }
}

#[test]
fn no_crate_is_too_long_or_hides_anything() {
    for (folder, _) in crates() {
        let lines: usize = sources(&folder.join("src")).values().map(|text| text.lines().count()).sum();
        assert!(lines <= MOST_LINES, "{} has {lines} lines", folder.display());
        for (path, text) in sources(&folder) {
            assert!(!["doc(hid", "[path ="].iter().any(|mark| text.contains(mark)), "{}", path.display());
        }
    }
}

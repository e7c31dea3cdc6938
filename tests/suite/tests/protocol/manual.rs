//! The manual names only rules and tests that exist, and shows only code that runs.

use std::fs;
use std::path::Path;

use multiplus::{Rule, Scenario};

use crate::support::{pass, repository};

fn page(name: &str) -> String {
    fs::read_to_string(repository("docs").join(name)).unwrap()
}

fn quoted(text: &str) -> Vec<&str> {
    text.split('`').skip(1).step_by(2).collect()
}

/// The cells of each row of the tables whose last column has this title.
fn rows<'a>(page: &'a str, title: &str) -> Vec<Vec<&'a str>> {
    let is_wanted =
        |table: &&str| table.lines().next().is_some_and(|head| head.ends_with(&format!("| {title} |")));
    let rows = page.split("\n\n").filter(is_wanted).flat_map(|table| table.lines().skip(2));
    rows.map(|row| row.trim_matches('|').split('|').map(str::trim).collect()).collect()
}

fn find_tests(folder: &Path, names: &mut Vec<String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("target") {
            find_tests(&path, names);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = |test: &str| Some(test.split_once("fn ")?.1.split_once('(')?.0.to_string());
            names.extend(fs::read_to_string(path).unwrap().split("#[test]\n").skip(1).filter_map(name));
        }
    }
}

#[test]
fn the_map_of_claims_names_only_rules_and_tests_that_exist() {
    let (map, mut tests) = (page("verification.md"), Vec::new());
    ["crates", "tests"].into_iter().for_each(|folder| find_tests(&repository(folder), &mut tests));
    let rows = rows(&map, "Tests");
    assert!(rows.len() >= 30, "the tables have only {} rows", rows.len());
    for row in rows {
        let named = quoted(row[row.len() - 1]);
        assert!(!named.is_empty(), "no test for: {}", row[0]);
        for test in named {
            assert!(tests.iter().any(|known| known == test), "there is no test `{test}`");
        }
        for rule in row[1..row.len() - 1].iter().flat_map(|cell| quoted(cell)) {
            assert!(Rule::all().iter().any(|known| known.name() == rule), "there is no rule `{rule}`");
        }
    }
}

#[test]
fn the_page_of_invariants_lists_each_rule_as_the_program_does() {
    let row = |rule: &Rule| {
        let full = if rule.needs_full_checks() { " †" } else { "" };
        format!("| {} | `{rule}`{full} | {} |\n", rule.group(), rule.statement())
    };
    let table: String = Rule::all().iter().map(row).collect();
    assert!(page("invariants.md").contains(&format!("---|\n{table}\n")), "the table should be:\n{table}");
}

#[test]
fn the_property_in_the_manual_is_the_one_that_runs() {
    assert!(page("invariants.md").contains(&format!("```rust\n{}```", include_str!("own_property.rs"))));
}

#[test]
fn the_readmes_rust_is_part_of_a_doctest() {
    let [readme, library] = ["README.md", "crates/multiplus/src/lib.rs"]
        .map(|file| fs::read_to_string(repository(file)).unwrap());
    let code = readme.split("```rust\n").nth(1).unwrap().split("```").next().unwrap();
    let mut documented = library.lines().map(|line| line.trim_start_matches("//!").trim());
    code.lines().for_each(|line| assert!(documented.any(|known| known == line.trim()), "{line}"));
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let folders =
        ["docs", "docs/hardware", "docs/studies"].map(|folder| repository(folder).read_dir().unwrap());
    let pages =
        folders.into_iter().flatten().map(|entry| entry.unwrap().path()).chain([repository("README.md")]);
    for page in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.display());
            let anchor = |line: &str| {
                let title = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                title.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
            };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{}: {link}", page.display());
        }
    }
}

#[test]
fn the_example_of_faults_gives_the_accounts_shown() {
    let page = page("faults.md");
    let block =
        |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let report = pass(&Scenario::from_toml(block("toml")).unwrap()).report.to_string();
    assert!(report.contains(block("text")), "{report}");
}

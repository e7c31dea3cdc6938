//! Mechanical changes to the twin, which nobody chose. Each is caught, or is known to be harmless.
//!
//! `MULTIPLUS_MUTANTS=N` takes about one in N of them.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::rig::{Folder, each, traces};

const USUAL_SHARE: u64 = 24;
const FILES: [(&str, &str); 3] = [
    ("switch", "switch switch_output fifo"),
    ("arbiter", "arbiter"),
    ("interface", "acceptor slots serialiser deserialiser server master slave"),
];
const SWAPS: [(&str, &str); 12] = [
    (" && ", " || "),
    (" || ", " && "),
    (" == ", " != "),
    (" != ", " == "),
    (" & ", " | "),
    (" | ", " & "),
    (" ^ ", " | "),
    (" + ", " - "),
    (" - ", " + "),
    (" < ", " <= "),
    (" !", " "),
    (" ~", " "),
];
/// The mutants that are legal: a line for each, under a comment that says why.
const HARMLESS: &str = include_str!("harmless.txt");

struct Mutant {
    block: &'static str,
    file: String,
    line: usize,
    text: String,
    /// Its file and its changed line, which outlast changes to other lines.
    name: String,
}

/// The line with one operator changed, in each way; or, for an assignment, left out.
fn changes(line: &str) -> Vec<(String, String)> {
    let code = line.split("//").next().unwrap().trim();
    let is_shape = ["parameter", "localparam", "reg ", "for ", "input", "output"]
        .iter()
        .any(|word| code.starts_with(word));
    let swapped = SWAPS.iter().filter(|_| !is_shape).flat_map(|(old, new)| {
        code.match_indices(old)
            .filter(|(at, _)| *old != " !" || !code[*at..].starts_with(" !="))
            .map(move |(at, _)| format!("{}{new}{}", &code[..at], &code[at + old.len()..]))
    });
    let is_assignment =
        code.ends_with(';') && code.split_once(" <= ").is_some_and(|(target, _)| !target.contains(' '));
    swapped
        .map(|text| (text.clone(), text))
        .chain(is_assignment.then(|| (";".into(), format!("without {code}"))))
        .collect()
}

fn mutants() -> Vec<Mutant> {
    let mut all = Vec::new();
    for (block, stem) in
        FILES.iter().flat_map(|&(block, stems)| stems.split(' ').map(move |stem| (block, stem)))
    {
        let file = format!("rtl/multiplus_{stem}.v");
        for (line, old) in std::fs::read_to_string(traces().join(&file)).unwrap().lines().enumerate() {
            let mutant = |(text, shown)| Mutant {
                block,
                file: file.clone(),
                line,
                text,
                name: format!("{stem}: {shown}"),
            };
            all.extend(changes(old).into_iter().map(mutant));
        }
    }
    all
}

#[test]
fn mutants_of_the_twin_are_caught_or_harmless() {
    let share = std::env::var("MULTIPLUS_MUTANTS").map_or(USUAL_SHARE, |share| share.parse().unwrap());
    let (mut mutants, caught) = (mutants(), AtomicUsize::new(0));
    let all = mutants.len();
    mutants.retain(|mutant| xxhash_rust::xxh3::xxh3_64(mutant.name.as_bytes()).is_multiple_of(share));
    each(&mutants, |Mutant { block, file, line, text, name }| {
        let folder = Folder::new();
        let original = folder.read(file);
        let lines: Vec<&str> = original
            .lines()
            .enumerate()
            .map(|(place, old)| if place == *line { text } else { old })
            .collect();
        folder.write(file, &lines.join("\n"));
        let ran = folder.run(&format!("multiplus verify rtl/multiplus_{block}.v --block {block} --json"));
        match ran.status {
            1 => {
                caught.fetch_add(1, Ordering::Relaxed);
                println!("caught by {}: {name}", ran.json()["violation"]["rule"]);
            }
            0 if HARMLESS.lines().any(|known| known == name) => println!("harmless: {name}"),
            0 => {
                return Err(format!("passes, with cycle_exact {}: {name}", ran.json()["cycle_exact"]))
                    .inspect_err(|why| println!("{why}"));
            }
            2 if ran.err.contains("Verilator cannot build it") => println!("is no Verilog: {name}"),
            _ => return Err(format!("{name}: {ran:?}")),
        }
        Ok(())
    });
    let caught = caught.into_inner();
    println!("{caught} caught, of {} taken from {all}", mutants.len());
    assert!(caught >= 10);
}

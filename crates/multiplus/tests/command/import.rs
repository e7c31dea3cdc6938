//! `multiplus import`.

use std::collections::{BTreeMap, BTreeSet};

use crate::rig::{Folder, has};

const LACKEY: &str = "==7== Lackey, an example Valgrind tool\nI  0401ab70,3\n S 1fff000d58,8\nI  0401ab73,5\n M 1fff000d5e,4\n L 04033e06,10\n==7== \n";

/// The rows of the replay, with spaces between their cells.
fn import(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.passes(&format!("import {arguments} --clusters 2 --out x.toml"));
    folder.rows("x.replay.csv").iter().map(|row| row.join(" ")).collect()
}

fn address(row: &str) -> u64 {
    u64::from_str_radix(&row.split(' ').nth(2).unwrap()[2..], 16).unwrap()
}

#[test]
fn references_are_split_as_the_bus_needs_and_keep_their_time() {
    let folder = Folder::new();
    let rows = import(folder.write("t", LACKEY), "t --format lackey --cache none --cpi 3 --map node:9");
    let expected = "fetch 0b70 2 0,fetch 0b72 1 0,write 1d58 8 3,fetch 0b73 1 0,fetch 0b74 4 0,read 1d5e 2 3,read 1d60 2 0,\
                    write 1d5e 2 0,write 1d60 2 0,read 2e06 2 0,read 2e08 8 0";
    assert_eq!(
        rows,
        Vec::from_iter(expected.split(',').map(|row| format!("0 {}", row.replacen(' ', " 0x2400", 1))))
    );
    folder.passes("run x.toml --log ops.csv");
    let times = Vec::from_iter(
        folder.rows("ops.csv").iter().map(|row| [4, 5].map(|at| row[at].parse::<u64>().unwrap())),
    );
    assert_eq!(
        Vec::from_iter(times.windows(2).map(|pair| pair[1][0] - pair[0][1] - 1)),
        [0, 3, 0, 0, 3, 0, 0, 0, 0, 0]
    );
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let clean = import(folder.write("t", LACKEY), "t --format lackey");
    let saved = [
        format!("\u{feff}{}\x1a", LACKEY.replace('\n', "\r\n\r\n")),
        LACKEY.replace('\n', "\r").to_lowercase(),
        format!("# mine\n,,\n{}", LACKEY.replace(',', ";").replace("I  ", "I\t0x").trim_end()),
    ];
    saved
        .iter()
        .for_each(|text| assert_eq!(import(folder.write("u", text), "u --format lackey"), clean, "{text}"));
    assert_eq!(import(&folder, "<(head -n 3 t | gzip; tail -n +4 t | gzip) --format LACKEY"), clean);
    let extended =
        "i 401ab70 3\nw 1fff000d58 8\ni 401ab73 5\nr 1fff000d5e 4\nw 1fff000d5e 4\nr 0x4033e06 a\n";
    assert_eq!(import(folder.write("d", extended), "d --format dinero"), clean);
}

#[test]
fn a_cache_displaces_its_least_recent_line_and_writes_by_its_policy() {
    let folder = Folder::new();
    folder.write("d", "1 0\n0 40\n0 3\n0 80\n0 c2 note\n0 0\n1 c6\n4 0\n0 c0\n");
    let cache = "d --format dinero --cache 128 --line 32 --ways 2";
    let told = |rows: Vec<String>| rows.join(",").replace("0 read 0x", "r").replace("0 write 0x", "w");
    assert_eq!(
        told(import(&folder, cache)),
        "r0 32 0,r40 32 1,r80 32 2,w0 32 1,rc0 32 0,r0 32 1,wc0 32 2,rc0 32 0"
    );
    assert_eq!(
        told(import(&folder, &format!("{cache} --write-policy through"))),
        "w0 4 0,r40 32 1,r0 32 1,r80 32 1,rc0 32 1,r0 32 1,wc6 2 1,rc0 32 1"
    );
    let counts = folder.passes(&format!("import {cache} --clusters 1 --out x.toml --json")).json();
    let figures = ["loads", "load_misses", "stores", "store_misses"]
        .map(|name| counts["traces"][0][name].as_u64().unwrap());
    assert_eq!(
        (figures, &counts["remarked_lines"], &counts["passed"]),
        ([6, 5, 2, 1], &1.into(), &true.into())
    );
}

#[test]
fn no_two_addresses_are_made_one_by_any_rule() {
    let folder = Folder::new();
    // They differ only beyond the machine's 36 bits, or only in their page.
    let addresses =
        Vec::from_iter((0..28_u64).flat_map(|bit| [1 << (36 + bit), bit << 12 | 1]).chain([u64::MAX]));
    let trace =
        |order: Vec<&u64>| order.iter().map(|address| format!("r {address:x} 1\n")).collect::<String>();
    folder.write("a", trace(addresses.iter().collect())).write("b", trace(addresses.iter().rev().collect()));
    let both = "a b --format dinero --cache none --nodes 3,12";
    for rule in ["first-touch", "interleave", "node:5"] {
        let placed =
            Vec::from_iter(import(&folder, &format!("{both} --map {rule}")).iter().map(|row| address(row)));
        let (forwards, backwards) = placed.split_at(addresses.len());
        assert!(
            forwards.iter().eq(backwards.iter().rev())
                && BTreeSet::from_iter(forwards).len() == addresses.len()
        );
        for (place, (own, placed)) in addresses.iter().zip(forwards).enumerate() {
            let homes = BTreeMap::from([
                ("first-touch", if place <= 28 { 3 } else { 12 }),
                ("interleave", (own >> 12) % 16),
                ("node:5", 5),
            ]);
            assert_eq!((placed >> 26, placed % 4096), (homes[rule], own % 4096), "{rule}");
        }
        assert_eq!(folder.passes("run x.toml --json").json()["accesses"]["count"], placed.len());
    }
    let private = import(&folder, &format!("{both} --private"));
    assert_eq!(BTreeSet::from_iter(private.iter().map(|row| address(row))).len(), 2 * addresses.len());

    folder.write("wide", "0 0\n0 4000000\n0 8000000\n");
    let spilled = import(&folder, "wide --format dinero --page 64M --nodes 15");
    assert_eq!(Vec::from_iter(spilled.iter().map(|row| address(row) >> 26)), [15, 0, 1]);
    folder.refuses(
        "import wide --format dinero --clusters 1 --page 64M --map 0 --out y.toml",
        &["wide:2:", "do not fit in 64 MiB"],
    );
}

#[test]
fn a_bad_line_is_refused_with_its_number() {
    let folder = Folder::new();
    for (format, line, cause) in [
        ("lackey", "I  0401", "its size must be"),
        ("lackey", " L 10,0", "its size must be"),
        ("lackey", " L 10,4,4", "something follows"),
        ("lackey", " S 1ffffffffffffffff,1", "64 bits of hex"),
        ("lackey", " S ffffffffffffffff,2", "beyond 64 bits"),
        ("lackey", "Hello, \x1b[31mworld", "--log-file"),
        ("lackey", "2 400", "would do for --format dinero"),
        ("dinero", "6 400", "its label must be"),
        ("dinero", "r 400", "its size must be"),
        ("dinero", "0 40g", "64 bits of hex"),
    ] {
        folder.write("t", format!("# good\r\n\r\n{line}\r\n"));
        folder.refuses(&format!("import t --format {format} --clusters 1 --out x.toml"), &["t:3: ", cause]);
    }
    folder
        .write("t", LACKEY)
        .write("empty", "==1== x\n")
        .write("wide", b"\xff\xfeI\0")
        .write("mine.replay.csv", "kept");
    folder.shell("gzip -c t | head -c 60 > cut; cp t t.toml");
    for (arguments, cause) in [
        ("empty", "--trace-mem=yes"),
        ("wide", "UTF-16"),
        ("cut", "cannot be read"),
        ("/dev/zero", "longer than 1 MiB"),
        ("t t t t t t t t t", "9 traces need as many nodes"),
        ("t t --nodes 1,1", "twice"),
        ("t --map node:8", "there is no node 8"),
        ("t --cache 48K", "power of two"),
        ("t --line 256", "--line"),
        ("t --cache none --ways 2", "need a cache"),
    ] {
        folder.refuses(&format!("import {arguments} --format lackey --clusters 1 --out x.toml"), &[cause]);
    }
    for (out, cause) in [
        ("t.toml", "is an input"),
        ("mine.toml", "would be lost"),
        ("x.csv", "end it in .toml"),
        ("/dev/null", "must be a file"),
    ] {
        folder.refuses(&format!("import t.toml --format lackey --clusters 1 --out {out}"), &[cause]);
    }
}

#[test]
fn names_stay_text_in_the_scenario() {
    let folder = Folder::new();
    folder.write("a\nseed = 5", LACKEY).write("sub/keep", "");
    folder.passes(r#"import a$'\n'* --format lackey --clusters 1 --out 'sub/q"\.toml'"#);
    has(&folder.passes("run sub/q*.toml").out, "seed 1:");
}

//! `sweep` and `merge`.

use crate::rig::{Folder, has};

const SCENARIO: &str = "[fabric]\nports = 8\n[traffic]\ncycles = 1500\n";
const SWEEP: &str = "sweep s.toml --vary traffic.load=0.1:0.9:0.4 --vary fabric.fifo_depth=2,16 --seeds 3";

fn swept() -> Folder {
    let folder = Folder::new();
    folder.write("s.toml", SCENARIO).passes(&format!("{SWEEP} --out whole --jobs 2"));
    folder
}

#[track_caller]
fn assert_like_whole(folder: &Folder, name: &str) {
    let ran = folder.shell(&format!("diff -rq whole {name}"));
    assert_eq!(ran.status, 0, "{}", ran.out);
}

#[test]
fn a_row_is_the_mean_of_single_runs() {
    let folder = swept();
    let header = "traffic.load,fabric.fifo_depth,accepted,latency_mean,latency_ci95,latency_p99,saturated,";
    assert!(folder.read("whole/results.csv").starts_with(header));
    let rows = folder.rows("whole/results.csv");
    let told: Vec<_> =
        rows.iter().map(|row| [0, 1, 6, row.len() - 1].map(|column| &row[column][..]).join(" ")).collect();
    assert_eq!(told[..2], ["0.1 2 false 1", "0.1 16 false 1"]);
    assert_eq!(told[4..], ["0.9 2 true 1", "0.9 16 true 1"]);

    let latencies = [1, 2, 3].map(|seed| {
        let run = folder.passes(&format!(
            "run s.toml --json --set traffic.load=0.1 --set fabric.fifo_depth=2 --seed {seed}"
        ));
        run.json()["measurement"]["latency"]["mean"].as_f64().unwrap()
    });
    let mean = latencies.iter().sum::<f64>() / 3.0;
    let interval = 4.3027 * (latencies.iter().map(|one| (one - mean).powi(2)).sum::<f64>() / 6.0).sqrt();
    for (column, expected) in [(3, mean), (4, interval)] {
        assert!((rows[0][column].parse::<f64>().unwrap() / expected - 1.0).abs() < 1e-5, "{:?}", rows[0]);
    }
}

#[test]
fn threads_and_shards_give_the_same_bytes() {
    let folder = swept();
    folder.passes(&format!("{SWEEP} --out single --jobs 1 --check full"));
    assert_like_whole(&folder, "single");
    for shard in [3, 1] {
        folder.passes(&format!("{SWEEP} --out part{shard} --shard {shard}/4"));
    }
    folder.refuses("merge part1 part3 --out merged", &["shard 2/4 is missing", "shard 4/4 is missing"]);
    folder.refuses("merge part1 part3", &["need --out"]);
    let at_once = format!(
        "multiplus {SWEEP} --out rest --shard 2/4 & multiplus {SWEEP} --out rest --shard 4/4 && wait $!"
    );
    assert_eq!(folder.shell(&at_once).status, 0);
    folder.passes("merge rest part3 part1 part1 --out merged");
    assert_like_whole(&folder, "merged");

    folder.shell("cp part[13]/runs* rest/ && sed -i 1d rest/runs-2-of-4.jsonl");
    folder.refuses("merge rest", &["shard 2/4 is unfinished: it lacks 1"]);
    has(&folder.passes(&format!("{SWEEP} --out rest --shard 2/4")).err, "and 1 were made");
    folder.passes("merge rest");
    assert_eq!(folder.read("rest/results.csv"), folder.read("whole/results.csv"));
}

#[test]
fn a_journal_cut_anywhere_resumes_with_nothing_lost_or_repeated() {
    let folder = swept();
    let journal = folder.read("whole/runs.jsonl");
    let line_end = journal.find('\n').unwrap();
    for length in [0, 9, line_end, line_end + 1, journal.len() / 2, journal.len() - 1, journal.len()] {
        let (name, kept) = (format!("cut{length}"), journal[..length].matches('\n').count());
        folder.write(&format!("{name}/sweep.json"), folder.read("whole/sweep.json"));
        let ran = folder
            .write(&format!("{name}/runs.jsonl"), &journal[..length])
            .passes(&format!("{SWEEP} --out {name}"));
        let told = format!("{kept} runs were there already, and {} were made", 18 - kept);
        assert_eq!(ran.err.contains(&told), kept > 0, "{}", ran.err);
        assert_like_whole(&folder, &name);
    }
}

#[test]
fn a_killed_sweep_keeps_its_runs_and_a_second_one_is_kept_out() {
    let folder = Folder::new();
    // Runs are made from the last point to the first, and the first never ends.
    let sweep = "sweep s.toml --vary traffic.cycles=1000000000000,100,200,300 --out out --jobs 2";
    let script = format!(
        "multiplus {sweep} & until [ \"$(cat out/runs.jsonl | wc -l)\" = 3 ]; do sleep 0.02; done 2>/dev/null
         multiplus {sweep}; kill -9 $!; wait $!; cp out/runs.jsonl before
         timeout --preserve-status -s INT 1 multiplus {sweep}; echo $?; cmp before out/runs.jsonl"
    );
    let ran = folder.write("s.toml", SCENARIO).shell(&script);
    has(&ran.err, "is being written by another sweep");
    has(&ran.err, "the same command resumes");
    assert_eq!((ran.status, ran.out.as_str()), (0, "130\n"));
}

#[test]
fn a_folder_that_holds_other_results_is_refused() {
    let folder = swept();
    folder.shell("cp -r whole copy");
    for (changed, cause) in [
        (SWEEP.replace("seeds 3", "seeds 4"), "another --seeds"),
        (SWEEP.replace("2,16", "2,8"), "another --vary"),
        (format!("{SWEEP} --seed 2"), "another --set"),
        (format!("{SWEEP} --usage"), "another --usage"),
        ("study patterns --quick".into(), "holds other results"),
    ] {
        folder.refuses(&format!("{changed} --out copy"), &[cause]);
    }
    folder
        .write("s.toml", SCENARIO.replace("1500", "1501"))
        .refuses(&format!("{SWEEP} --out copy"), &["another scenario"]);
    assert_like_whole(&folder, "copy");
    folder
        .write("mine/results.csv", "precious")
        .refuses(&format!("{SWEEP} --out mine"), &["results.csv", "new folder"]);
    folder.refuses("merge whole --out mine", &["new folder"]);
    folder.refuses("merge mine", &["holds no sweep"]);

    let listed = "sweep m.toml --vary fabric.fifo_depth=1,2 --out listed";
    folder
        .write("m.toml", "fabric = { ports = 2, messages = 'm.csv' }")
        .write("m.csv", "at,from,to,packets\n0,0,1,4\n");
    folder.passes(listed);
    folder
        .write("m.csv", "at,from,to,packets\n0,0,1,5\n")
        .refuses(listed, &["another message or replay file"]);
    folder.refuses("merge whole listed --out both", &["listed: holds a different sweep"]);
}

#[test]
fn a_bad_sweep_is_refused_before_any_run() {
    let folder = Folder::new();
    folder.write("s.toml", SCENARIO);
    for (flags, cause) in [
        ("--vary traffic.lod=0.1,0.2", "did you mean `load`?"),
        ("--vary traffic.load=0.5:1.5:0.5", "at the point traffic.load=1.5"),
        ("--vary traffic.load", "KEY=A,B,C"),
        ("--vary traffic.load=0.1 --vary Traffic.Load=0.2", "given twice"),
        ("--vary seed=1,2 --seed 3", "given twice"),
        ("--vary bus.jitter=true,false", "cannot apply"),
        ("--vary seed=1:1000 --vary fabric.fifo_depth=1:1000", "at most 100000 points"),
        ("--vary fabric.topology=crossbar --usage", "this is a crossbar"),
        ("--seeds 0", "from 1 to 1000000"),
        ("--shard 0/2", "K from 1 to N"),
        ("--jobs 0", "1..=1024"),
    ] {
        folder.refuses(&format!("sweep s.toml --out out {flags}"), &[cause]);
    }
    folder.refuses("sweep s.toml --out s.toml", &["cannot be written"]);
}

#[test]
fn damaged_and_newer_folders_are_refused_by_place() {
    let folder = swept();
    folder.shell("cp -r whole bad; sed -i '2s/sample/simple/' bad/runs.jsonl");
    folder.refuses("merge bad", &["runs.jsonl:2", "damaged"]);
    folder.shell("sed -i 's/\"format\": 1/\"format\": 2/' bad/sweep.json");
    folder.refuses("merge bad", &["has format 2"]);
}

#[test]
fn any_key_varies_and_a_failed_run_is_a_row_and_a_replay() {
    let folder = Folder::new();
    let ran = folder.ends(
        1,
        "sweep remote-read --vary max_cycles=50,500 --vary 'master.0.ops.0.status=ok,any' --usage --out out",
    );
    has(
        &ran.out,
        "replay: multiplus run remote-read --set max_cycles=50 --set master.0.ops.0.status=ok --set seed=1",
    );
    let passed =
        folder.read("out/results.csv").lines().next().unwrap().split(',').position(|name| name == "passed");
    let rows = folder.rows("out/results.csv");
    let told: Vec<_> = rows.iter().map(|row| (&row[3][..], &row[passed.unwrap()][..])).collect();
    assert_eq!(told, [("", "false"), ("", "false"), ("80.5", "true"), ("80.5", "true")]);
    has(&folder.read("out/results.csv"), "bus_use_max");
}

#[test]
fn what_programs_record_gets_columns() {
    let folder = Folder::new();
    folder.passes("sweep ping-pong --vary bus.sync_stages=1,3 --out out");
    let csv = folder.read("out/results.csv");
    let column =
        csv.lines().next().unwrap().split(',').position(|name| name.starts_with("recorded.")).unwrap();
    let rows = folder.rows("out/results.csv");
    assert_ne!(rows[0][column].parse::<f64>().unwrap(), rows[1][column].parse::<f64>().unwrap());
}

/// The folder was written by the first release, and is never renewed.
#[test]
fn a_stored_sweep_of_format_1_opens_whole() {
    let (folder, stored) =
        (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/stored/sweep-1"));
    folder.passes(&format!("merge '{stored}' --out out"));
    let cells = |csv: String| -> Vec<(usize, String, String)> {
        let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
        let named = |row: usize| {
            rows[0].iter().zip(&rows[row]).map(move |(name, cell)| (row, name.to_string(), cell.to_string()))
        };
        (1..rows.len()).flat_map(named).filter(|(_, name, _)| name != "format").collect()
    };
    let (then, now) = (
        cells(std::fs::read_to_string(format!("{stored}/results.csv")).unwrap()),
        cells(folder.read("out/results.csv")),
    );
    assert!(then.len() > 50 && then.iter().all(|cell| now.contains(cell)));
    has(&folder.read("out/report.html"), "Link stalls: data network");
}

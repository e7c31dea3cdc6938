//! `sweep` and `merge`.

use crate::rig::{Folder, has};

const SCENARIO: &str = "[fabric]\nports = 8\n[traffic]\ncycles = 9000\n";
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

/// A column of the results.csv in `out`.
fn column(folder: &Folder, out: &str, name: &str) -> Vec<String> {
    let file = format!("{out}/results.csv");
    let place = folder.read(&file).lines().next().unwrap().split(',').position(|known| known == name);
    folder.rows(&file).into_iter().map(|mut row| row.swap_remove(place.unwrap())).collect()
}

#[test]
fn a_row_pools_its_single_runs() {
    let folder = swept();
    let header = "traffic.load,fabric.fifo_depth,accepted,latency_mean,latency_ci95,latency_p99,saturated,";
    assert!(folder.read("whole/results.csv").starts_with(header));
    let rows = folder.rows("whole/results.csv");
    let told: Vec<_> =
        rows.iter().map(|row| [0, 1, 6, row.len() - 1].map(|column| &row[column][..]).join(" ")).collect();
    assert_eq!(told[..2], ["0.1 2 false 2", "0.1 16 false 2"]);
    assert_eq!(told[4..], ["0.9 2 true 2", "0.9 16 true 2"]);

    let runs = [1, 2, 3].map(|seed| {
        let point = "--set traffic.load=0.1 --set fabric.fifo_depth=2";
        let run = folder.passes(&format!("run s.toml --json {point} --seed {seed} --log log.csv")).json();
        let from = run["measurement"]["from"].as_f64().unwrap();
        let times =
            folder.rows("log.csv").into_iter().map(|row| [0, 5].map(|at| row[at].parse::<f64>().unwrap()));
        times.filter(|[at, _]| *at >= from).map(|[at, delivered]| delivered - at).collect::<Vec<_>>()
    });
    let mut all = runs.concat();
    all.sort_by(f64::total_cmp);
    let (count, p99) = (all.len() as f64, all[(all.len() * 99).div_ceil(100) - 1]);
    let mean = all.iter().sum::<f64>() / count;
    let residual = |run: &Vec<f64>| run.iter().map(|one| one - mean).sum::<f64>() / (count / 3.0);
    let interval = 4.3027 * (runs.iter().map(|run| residual(run).powi(2)).sum::<f64>() / 6.0).sqrt();
    for (column, expected) in [(3, mean), (4, interval), (5, p99)] {
        assert!((rows[0][column].parse::<f64>().unwrap() / expected - 1.0).abs() < 1e-5, "{:?}", rows[0]);
    }
}

#[test]
fn seeds_together_decide_what_one_leaves_inconclusive() {
    let folder = Folder::new();
    let sweep = "sweep s.toml --set traffic.cycles=3000 --vary traffic.load=0.6";
    has(
        &folder.write("s.toml", SCENARIO).passes(&format!("{sweep} --out one")).out,
        "inconclusive at 1 of 1",
    );
    folder.passes(&format!("{sweep} --seeds 50 --out many"));
    assert_eq!(["one", "many"].map(|out| column(&folder, out, "saturated")), [["inconclusive"], ["true"]]);
    has(&folder.read("one/report.html"), "seed=1 (inconclusive)");
}

#[test]
fn every_failure_is_counted_and_replays_at_the_sweeps_check_level() {
    let folder = Folder::new();
    let swept = folder.ends(1, "sweep remote-read --vary max_cycles=50,500 --seeds 7 --check full --out out");
    for text in [&swept.out, &folder.ends(1, "merge out").out, &folder.read("out/report.html")] {
        has(text, "7 of 14 runs failed");
        has(text, "--set max_cycles=50 --set seed=5 --check full");
    }
    assert_eq!(["failed", "check"].map(|name| column(&folder, "out", name)), [["7", "0"], ["full", "full"]]);
    let replay = swept.out.lines().find_map(|line| line.strip_prefix("replay: multiplus "));
    folder.ends(1, replay.unwrap());
}

#[test]
fn runs_of_another_check_level_are_not_taken_even_from_a_copied_journal() {
    let folder = Folder::new();
    folder.passes("sweep remote-read --seeds 2 --shard 1/2 --out light");
    folder.passes("sweep remote-read --seeds 2 --shard 2/2 --check full --out full");
    folder.refuses("merge full light --out both", &["light: ", "another --check"]);
    folder.shell("cp light/runs* full/");
    folder.refuses("merge full", &["runs-1-of-2.jsonl:1", "of another sweep"]);
}

#[test]
fn every_run_has_the_files_that_were_hashed() {
    let folder = Folder::new();
    let messages = |count: usize| format!("at,from,to,packets\n{}", "0,0,1,4\n".repeat(count));
    folder.write("s.toml", "fabric = { ports = 2, messages = 'm.csv' }").write("m.csv", messages(3));
    let vary = ["fabric.fifo_depth=1,2".into()];
    let sweep = multiplus_study::Sweep::open(folder.path("s.toml"), &[], &vary, 2, false).unwrap();
    folder.write("m.csv", messages(5));
    sweep.run(&folder.path("out"), Default::default(), Default::default()).unwrap();
    let again = "sweep s.toml --vary fabric.fifo_depth=1,2 --seeds 2 --out out";
    folder.refuses(again, &["another message or replay file"]);
    has(&folder.write("m.csv", messages(3)).passes(again).err, "and 0 were made");
    assert_eq!(column(&folder, "out", "count"), ["6", "6"]);
}

#[test]
fn a_sweep_says_which_of_a_built_ins_keys_it_displaces() {
    let folder = Folder::new();
    let sweep =
        "sweep tree-saturation --set traffic.cycles=500 --vary traffic.pattern=uniform,hotspot --out a";
    for text in [folder.passes(sweep).err, folder.read("a/report.html")] {
        has(&text, "`traffic.hotspot_share`, at 1 of the 2 points");
    }
    folder.passes("sweep tree-saturation --set traffic.cycles=500 --vary traffic.pattern=hotspot --out b");
    assert_eq!(folder.rows("a/results.csv")[1], folder.rows("b/results.csv")[0]);
    let sweep = "sweep full-machine --set machine.clusters=2 --vary traffic.load=0.0001,0.0002 --out c";
    has(&folder.passes(sweep).err, "`traffic.load` displaces the scenario's `traffic.accesses`\n");
}

#[test]
fn threads_and_shards_give_the_same_bytes() {
    let folder = swept();
    folder.passes(&format!("{SWEEP} --out single --jobs 1"));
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
        (format!("{SWEEP} --check full"), "another --check"),
        ("study patterns --quick".into(), "holds other results"),
    ] {
        folder.refuses(&format!("{changed} --out copy"), &[cause]);
    }
    folder
        .write("s.toml", SCENARIO.replace("9000", "9001"))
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
    folder.shell("sed -i 's/\"format\": 2/\"format\": 3/' bad/sweep.json");
    folder.refuses("merge bad", &["has format 3"]);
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
    assert_eq!(column(&folder, "out", "latency_mean"), ["", "", "80.5", "80.5"]);
    assert_eq!(column(&folder, "out", "passed"), ["false", "false", "true", "true"]);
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

/// A copy of the folders that the first release wrote, which are never renewed, and of their inputs.
fn stored() -> Folder {
    let folder = Folder::new();
    folder.shell(&format!("cp -r '{}'/tests/command/stored/* .", env!("CARGO_MANIFEST_DIR")));
    folder.write("load.toml", "fabric.ports = 4\ntraffic.cycles = 600\n");
    folder.write("listed.toml", "fabric.ports = 4\nfabric.messages = \"m.csv\"\n");
    folder.write("m.csv", "at,from,to,packets\n0,0,1,4\n0,2,1,12\n");
    folder
}

#[test]
fn a_stored_sweep_of_format_1_opens_whole() {
    let folder = stored();
    for name in ["sweep-1", "sweep-1-sharded"] {
        has(
            &folder.passes(&format!("merge {name} --out {name}-out")).out,
            "an earlier release made its runs",
        );
        for file in ["results.csv", "sweep.json"] {
            assert_eq!(folder.read(&format!("{name}-out/{file}")), folder.read(&format!("{name}/{file}")));
        }
    }
    assert_eq!(folder.read("sweep-1-out/runs.jsonl"), folder.read("sweep-1/runs.jsonl"));
    has(&folder.read("sweep-1-out/report.html"), "Link stalls: data network");
}

#[test]
fn a_stored_sweep_of_format_1_is_never_topped_up() {
    let (folder, sweep) = (stored(), "sweep load.toml --vary traffic.load=0.1,0.9 --seeds 3");
    has(&folder.passes(&format!("{sweep} --out sweep-1-sharded")).err, "and 0 were made");
    folder.refuses(&format!("{sweep} --check full --out sweep-1-sharded"), &["did not record its --check"]);

    folder.shell("rm sweep-1-sharded/runs{,-2-of-2}.jsonl; mkdir before; cp -r sweep-1-* before");
    folder.refuses(&format!("{sweep} --shard 2/2 --out sweep-1-sharded"), &["format 1 that lacks 3"]);
    folder.passes(&format!("{sweep} --shard 2/2 --out new"));
    folder.refuses("merge sweep-1-sharded new --out mixed", &["other rules"]);
    let listed = "sweep listed.toml --vary fabric.fifo_depth=1,2,4 --out sweep-1-unfinished";
    folder.refuses(listed, &["format 1 that lacks 1", "new folder"]);
    folder.refuses("merge sweep-1-unfinished", &["1 of its 3 runs are missing", "with that release"]);
    assert_eq!(folder.shell("for old in sweep-1-*; do diff -r $old before/$old || exit; done").status, 0);
}

#[test]
fn the_parts_of_a_point_add_up_to_its_latency() {
    let (folder, sweep) = (
        Folder::new(),
        "sweep s.toml --set traffic.cycles=1500 --vary traffic.load=0.1,0.3 --seeds 2 --out out",
    );
    folder.write("s.toml", SCENARIO).passes(&format!("{sweep} --aggregate"));
    let numbers = |name: &str| {
        Vec::from_iter(column(&folder, "out", name).iter().map(|cell| cell.parse::<f64>().unwrap()))
    };
    let parts = ["source_queue", "switching", "blocked", "serialisation"]
        .map(|kind| numbers(&format!("part.{kind}")));
    for (point, latency) in numbers("latency_mean").into_iter().enumerate() {
        assert!((parts.iter().map(|part| part[point]).sum::<f64>() - latency).abs() < 1e-3);
    }
    assert!(parts[2][1] > 2.0 * parts[2][0] && parts[3] == [11.0; 2]);
    has(&folder.read("out/parts.svg"), "blocked");
    has(&folder.ends(2, sweep).err, "another --aggregate");
}

#[test]
fn precision_gives_each_point_the_fewest_seeds_that_will_do_however_it_is_run() {
    let folder = Folder::new();
    let points = "sweep s.toml --set traffic.cycles=1500 --vary traffic.load=0,0.01,0.05,0.5";
    let sweep = format!("{points} --precision 1.5% --max-seeds 20");
    has(
        &folder.write("s.toml", SCENARIO).passes(&format!("{sweep} --out whole --jobs 3")).out,
        "cap of 20. 1 of 4 points fell short",
    );
    assert_eq!(column(&folder, "whole", "precise"), ["", "true", "true", "false"]);
    let seeds =
        Vec::from_iter(column(&folder, "whole", "seeds").iter().map(|cell| cell.parse::<usize>().unwrap()));
    assert!(seeds[0] == 5 && (6..20).contains(&seeds[2]) && seeds[3] == 20, "{seeds:?}");
    assert_eq!(folder.read("whole/runs.jsonl").lines().count(), seeds.iter().sum::<usize>());
    for (count, is_enough) in [(seeds[2] - 1, false), (seeds[2], true)] {
        let out = format!("plain-{count}");
        folder.passes(&format!("{points} --seeds {count} --out {out}"));
        let [mean, half] = ["latency_mean", "latency_ci95"]
            .map(|name| column(&folder, &out, name)[2].parse::<f64>().unwrap());
        assert_eq!(half <= 0.015 * mean, is_enough);
        assert_eq!(column(&folder, "whole", "latency_mean")[2] == mean.to_string(), is_enough);
    }

    folder.passes(&format!("{sweep} --out shards --shard 1/3"));
    folder.passes(&format!("{sweep} --out shards --shard 2/3"));
    has(&folder.ends(2, "merge shards --out merged").err, "shard 3/3 is missing");
    folder.passes(&format!("{sweep} --out shards --shard 3/3 --jobs 1"));
    folder.passes("merge shards --out merged");
    assert_like_whole(&folder, "merged");
    folder.shell(
        "mkdir cut && cp whole/sweep.json cut && awk 'NR % 4' whole/runs.jsonl | head -n 22 > cut/runs.jsonl",
    );
    has(
        &folder.passes(&format!("{points} --precision 0.015 --max-seeds 20 --out cut")).err,
        "22 runs were there already",
    );
    assert_like_whole(&folder, "cut");
    has(
        &folder.ends(2, &format!("{points} --precision 3% --max-seeds 20 --out whole")).err,
        "another --precision",
    );
    folder.refuses(&format!("{points} --precision 2 --out x"), &["written as 2% or 0.02"]);
    folder.refuses(
        &format!("{points} --precision 2% --seeds 9 --max-seeds 8 --out x"),
        &["--max-seeds must be from 9"],
    );
}

/// The numbers that a plot shows.
fn ticks(folder: &Folder, plot: &str) -> Vec<f64> {
    folder.read(plot).lines().filter_map(|line| line.parse().ok()).collect()
}

#[test]
fn plots_fit_what_is_sustained_unless_their_axes_are_chosen() {
    let folder = swept();
    let latencies = Vec::from_iter(
        column(&folder, "whole", "latency_mean").iter().map(|cell| cell.parse::<f64>().unwrap()),
    );
    let top = ticks(&folder, "whole/latency.svg").into_iter().fold(0.0, f64::max);
    assert!(latencies[1] < top && 5.0 * top < latencies[5], "{top} for {latencies:?}");
    has(&folder.read("whole/latency.svg"), "s.toml; 3 seeds a point");
    has(&folder.read("whole/point-0-fabric-use.svg"), "traffic.load=0.1, fabric.fifo_depth=2; seed 1");
    // The quiet point's map has the busy one's scale.
    has(&folder.read("whole/point-0-fabric-stalls.svg"), "100% of cycles");

    folder
        .passes("merge whole --x accepted --y queueing_mean --y-range 2:2000 --y-scale log --x-range 0:0.5");
    let shown = ticks(&folder, "whole/chosen-1.svg");
    assert!(shown.contains(&1000.0) && shown.contains(&0.5) && !shown.contains(&1.0), "{shown:?}");
    has(&folder.read("whole/latency.svg"), "accepted, packets per port per cycle");
    has(&folder.passes(&format!("{SWEEP} --out whole --x fabric.fifo_depth")).err, "and 0 were made");
    has(&folder.read("whole/latency.svg"), "load = 0.5");
    folder.refuses(&format!("{SWEEP} --out x --y latency_men"), &["did you mean `latency_mean`"]);
    folder.refuses("merge whole --y-range 0:9 --y-scale log", &["above 0"]);
    folder.refuses("merge whole --x-range 3:1", &["LOW:HIGH"]);
}

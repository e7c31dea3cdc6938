//! Verdicts, summaries, JSON, logs, settings and replays.

use std::collections::BTreeSet;

use multiplus::scenario::Builtin;
use serde_json::json;

use crate::rig::{Folder, has};

const SMALL: &str = "run full-machine --set machine.clusters=4";
const WRONG_DATA: &str = "[machine]\nclusters = 2\n[[master]]\nnode = 3\n\
                          ops = [{ op = 'wait', cycles = 500 }, { op = 'read', node = 9, size = 1, expect = '5a' }]";

fn number(cell: &str) -> u64 {
    cell.strip_prefix("0x").map_or_else(|| cell.parse(), |hex| u64::from_str_radix(hex, 16)).unwrap()
}

#[test]
fn the_machine_example_logs_its_programs_and_traffic_keeps_off_them() {
    let folder = Folder::new();
    folder.write("a.toml", include_str!("examples/machine.toml"));
    let json = folder.passes("run a.toml --json --log a.csv").json();
    assert_eq!((&json["passed"], &json["nodes"]), (&json!(true), &json!(1024)));
    assert!(folder.read("a.csv").starts_with("master,op,address,size,start,end,status,retries,data,to\n"));
    let rows = folder.rows("a.csv");
    assert_eq!(rows.len(), 6 + 1278 * 20);
    let of = |master: &str| -> Vec<String> {
        let own = rows.iter().filter(|row| row[0] == master);
        own.map(|row| [1, 2, 3, 6, 8].map(|column| row[column].as_str()).join(" ")).collect()
    };
    let fetch = format!("fetch 0xffc000100 32 ok 0011223344556677{}", "00".repeat(24));
    let program = [
        "write 0xffc000100 8 ok 0011223344556677",
        "read 0xffc000100 8 ok 0011223344556677",
        &fetch,
        "dma 0x3 1000 ok ",
        "write 0x24000000 1 ok 01",
    ];
    assert_eq!(of("0"), program);
    assert_eq!(of("io3.1"), ["poll 0x24000000 1 ok 01"]);
    assert_eq!(rows.iter().find(|row| row[0] == "io3.1").unwrap()[4], "100");
    assert_eq!(json["cycles"], number(&rows.last().unwrap()[5]) + 1);
}

#[test]
fn random_traffic_keeps_off_every_address_of_a_program() {
    let folder = Folder::new();
    let ops = "{ op = 'write', node = 1, offset = 0x180, data = 'a5' }, \
               { op = 'dma', node = 0, offset = 3, to_node = 1, to_offset = 0x2f0, size = 40 }, \
               { op = 'wait', cycles = 60000 }, { op = 'read', node = 1, offset = 0x180, size = 1, expect = 'a5' }, \
               { op = 'read', node = 1, offset = 0x300, size = 8, expect = '0000000000000000' }";
    let machine = "[machine]\nclusters = 1\nnodes_per_cluster = 2\n[traffic]\naccesses = 100";
    folder
        .write("a.toml", format!("{machine}\n[[master]]\nnode = 0\nops = [{ops}]"))
        .passes("run a.toml --log a.csv");
    let random: Vec<_> = folder.rows("a.csv").into_iter().filter(|row| row[0] != "0").collect();
    assert_eq!(random.len(), 300);
    for row in random {
        let (start, size) = (number(&row[2]), number(&row[3]));
        for used in [3..43, 0x400_0180..0x400_0181, 0x400_02f0..0x400_0318] {
            assert!(start + size <= used.start || start >= used.end, "{row:?}");
        }
    }
}

#[test]
fn the_fault_example_gives_a_parity_error_and_no_data() {
    let folder = Folder::new();
    let ran = folder.write("a.toml", include_str!("examples/fault.toml")).passes("run a.toml --log a.csv");
    assert_eq!(
        folder.rows("a.csv"),
        [["16", "read", "0xa4000000", "8", "0", "95", "parity-error", "1", "", "", "damaged"]]
    );
    has(&ran.out, "errors: 0 bus-error, 1 parity-error, 0 timeout");
}

#[test]
fn the_fabric_examples_run_and_a_log_is_its_own_input() {
    let folder = Folder::new();
    folder.write("sub/a.toml", include_str!("examples/messages.toml"));
    folder.write("sub/messages.csv", "packets,to,from,at\n12,127,0,50\n4,3,9,0\n");
    assert_eq!(folder.passes("run sub/a.toml --json --log a.csv").json()["ports"], 128);
    assert_eq!(
        folder.read("a.csv"),
        "at,from,to,packets,injected,delivered\n50,0,127,12,51,75\n0,9,3,4,1,17\n"
    );

    folder.write("b.toml", include_str!("examples/traffic.toml"));
    let json = folder.passes("run b.toml --set fabric.ports=128 --json --log b.csv").json();
    assert!((json["throughput"].as_f64().unwrap() - 0.3).abs() < 0.01, "{json}");
    let order: Vec<_> = folder.rows("b.csv").iter().map(|row| (number(&row[0]), number(&row[1]))).collect();
    assert!(order.is_sorted() && json["messages"] == order.len());
    folder.passes("run sub/a.toml --set fabric.messages=b.csv --log c.csv");
    assert!(folder.read("b.csv") == folder.read("c.csv"));
}

#[test]
fn a_log_is_by_end_and_then_by_master_and_agrees_with_the_json() {
    let folder = Folder::new();
    let json = folder
        .passes(&format!("{SMALL} --set machine.clusters=20 --set traffic.accesses=4 --json --log a.csv"))
        .json();
    let rows = folder.rows("a.csv");
    let place = |master: &str| match master.strip_prefix("io").and_then(|io| io.split_once('.')) {
        Some((cluster, io)) => (1, 2 * number(cluster) + number(io)),
        None => (0, number(master)),
    };
    let order: Vec<_> = rows.iter().map(|row| (number(&row[5]), place(&row[0]))).collect();
    assert!(order.is_sorted() && order.windows(2).any(|pair| pair[0].0 == pair[1].0));
    let sum = |column: usize| rows.iter().map(|row| number(&row[column])).sum::<u64>();
    let all = &json["accesses"];
    assert_eq!(
        [&all["count"], &all["bytes"], &all["retries"]],
        [&json!(800), &json!(sum(3)), &json!(sum(7))]
    );
    assert!((all["latency"]["mean"].as_f64().unwrap() - (sum(5) - sum(4)) as f64 / 800.0).abs() < 1e-6);
    let ops: BTreeSet<_> = rows.iter().map(|row| row[1].as_str()).collect();
    assert_eq!(ops, ["dma", "fetch", "read", "write"].into());
}

#[test]
fn a_summary_gives_cycles_and_time_and_wall_time_stays_out_of_it() {
    let ran = Folder::new().passes("run remote-read");
    has(&ran.out, "1024 nodes and 256 I/O processors; 256 buses, 896 switches");
    has(
        &ran.out,
        "read  remote            1      157      157.0     157     157      157     6.28 µs         2       0",
    );
    assert!(ran.out.ends_with("PASSED after 158 cycles (6.32 µs)\n") && !ran.out.contains("wall"));
    has(&ran.err, "of wall time");
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_another_does_not() {
    let run = |more: &str| {
        let folder = Folder::new();
        let files = "--set traffic.accesses=3 --log a.csv --vcd a.vcd --fst a.fst --relative-view";
        (folder.passes(&format!("{SMALL} {files} {more}")).out, folder.contents())
    };
    let seven = run("--seed 7");
    assert!(seven == run("--set seed=7") && seven == run("--seed 7 --set seed=8 --check full"));
    assert!(seven.1["a.csv"] != run("--seed 18446744073709551615").1["a.csv"]);
}

#[test]
fn a_shown_scenario_runs_as_its_builtin_does() {
    let folder = Folder::new();
    let list = folder.passes("list").out;
    assert_eq!(list.lines().count(), Builtin::all().len());
    for builtin in Builtin::all() {
        let name = builtin.name();
        assert!(list.lines().any(|line| line.starts_with(name) && line.ends_with(builtin.about())));
        folder.passes(&format!("show {name} > {name}.toml"));
        let [built_in, saved] = ["", ".toml"].map(|suffix| {
            let mut json =
                folder.shell(&format!("multiplus run {name}{suffix} --json --set max_cycles=600")).json();
            json["scenario"].take();
            json
        });
        assert_eq!(built_in, saved);
    }
}

#[test]
fn a_file_that_a_builtin_hides_is_pointed_out() {
    let folder = Folder::new();
    folder.write("dma", WRONG_DATA).write("mine.toml", WRONG_DATA);
    has(&folder.passes("run dma").err, "the file is `./dma`");
    assert!(!folder.ends(1, "run ./dma").err.contains("warning"));
    folder.refuses("run mine", &["did you mean `mine.toml`?"]);
}

#[test]
fn settings_reach_tables_lists_and_hex_data_and_the_last_one_wins() {
    let folder = Folder::new();
    let settings = "--set master.0.ops.0.data=0011 --set 'master[0].ops[0].node = 8' --set Machine.Clusters=64 \
                    --set machine.clusters=2 --set master.1.node=8 --set 'master.1.ops=[]' --set interface.when-full=STALL";
    assert_eq!(folder.passes(&format!("run remote-write {settings} --json --log a.csv")).json()["nodes"], 16);
    let rows = folder.rows("a.csv");
    assert_eq!((rows.len(), &*rows[0][2], &*rows[0][8]), (1, "0x20000100", "0011"));
}

#[test]
fn each_way_to_fail_exits_with_1_and_an_expected_one_with_0() {
    let folder = Folder::new();
    folder.write("a.toml", WRONG_DATA);
    for (status, arguments, ending) in [
        (1, "a.toml", "violation"),
        (0, "a.toml --set expect.violation=expected-data", "violation"),
        (1, "a.toml --set expect.violation=expected-status", "violation"),
        (1, "parity-error --set master.0.ops.0.status=ok", "violation"),
        (1, "header-shift --set expect.deadlock=true", "complete"),
        (1, "header-shift --set max_cycles=13", "cycle-limit"),
        (0, "header-shift --set max_cycles=14", "complete"),
        (0, "protocol-deadlock", "deadlock"),
        (1, "protocol-deadlock --set expect.deadlock=false", "deadlock"),
    ] {
        let json = folder.ends(status, &format!("run {arguments} --json")).json();
        assert_eq!((&json["passed"], &json["ending"]), (&json!(status == 0), &json!(ending)), "{arguments}");
    }
    let out = folder.ends(1, "run a.toml").out;
    ["FAILED", "at cycle 595", "master 3", "expected 5a", "gets 00"].iter().for_each(|part| has(&out, part));
}

#[test]
fn a_run_cut_short_logs_what_it_did_not_deliver_without_times() {
    let folder = Folder::new();
    assert_eq!(
        folder.ends(1, "run switch-contention --set max_cycles=15 --log a.csv --json").json()["cycles"],
        15
    );
    let rows = folder.rows("a.csv");
    assert_eq!(rows.len(), 4);
    assert_eq!([rows[0].join(","), rows[3].join(",")], ["0,0,1,12,1,13", "0,1,1,5,,"]);
}

#[test]
fn the_replay_command_replays_the_violation_with_a_marker_on_it() {
    let folder = Folder::new();
    folder.write("-it's a\tb.toml", WRONG_DATA);
    let stuck = r#"'fault=[{kind="stuck",level=1,line=3,wire="ready",value=0}]'"#;
    for arguments in [
        "--seed 9 --set 'master.0.ops.0.up_to = 900' -- $'-it\\'s a\\tb.toml'",
        "epoch-alias --check full",
        "protocol-deadlock",
        &format!("header-shift --set {stuck}"),
    ] {
        let first = folder.shell(&format!("multiplus run --json {arguments}"));
        let violation = &first.json()["violation"];
        let replay = first.err.lines().find_map(|line| line.strip_prefix("replay: ")).expect(arguments);
        let again = folder.shell(&format!("{replay} --json"));
        assert_eq!((again.status, &again.json()["violation"]), (first.status, violation), "{replay}");
        let time = violation["cycle"].as_u64().unwrap() * 40;
        has(&folder.read("replay.vcd"), &format!("\n#{time}\n"));
        has(&folder.read("replay.gtkw"), &format!(" {time} -1 "));
    }
}

#[test]
fn a_replay_line_traces_the_switches_that_its_message_crossed() {
    let folder = Folder::new();
    let flip = |bit| format!("[[fault]]\nkind = 'flip'\nlevel = 0\nline = 0\npacket = 12\nbit = {bit}\n");
    let write =
        "machine.clusters = 4\nmaster = { node = 0, ops = [{ op = 'write', node = 24, data = '2a' }] }\n";
    let ran = folder.write("a.toml", format!("{write}{}{}", flip(1), flip(2))).ends(1, "run a.toml");
    folder.shell(ran.out.lines().find_map(|line| line.strip_prefix("replay: ")).unwrap());
    for scope in ["cluster_0", "cluster_3", "stage_0", "stage_1", "switch_0", "switch_1"] {
        has(&folder.read("replay.vcd"), &format!("$scope module {scope} "));
    }
}

#[test]
fn a_run_says_when_it_only_waits_for_a_long_time_out() {
    let scenario = "machine.clusters = 2\ninterface.timeout = 5000000\nmax_cycles = 40000\n\
                    master = { node = 0, ops = [{ op = 'read', node = 8, size = 1 }] }\n\
                    fault = { kind = 'stall', level = 0, line = 0 }";
    let ran = Folder::new().write("a.toml", scenario).ends(1, "run a.toml");
    assert_eq!(ran.err.matches("`interface.timeout`").count(), 1, "{}", ran.err);
}

#[test]
fn coverage_files_merge() {
    let folder = Folder::new();
    let points = |out: &str| number(out.rsplit("coverage: ").next().unwrap().split(' ').next().unwrap());
    let bus = points(&folder.passes("run bus-handshake --coverage a.cov").out);
    let fabric = points(&folder.passes("run backpressure --coverage b.cov").out);
    assert!(bus > 0 && fabric > 0);
    assert_eq!(points(&folder.passes("coverage a.cov b.cov a.cov").out), bus + fabric);
    folder.ends(1, "coverage a.cov b.cov --require-all");
}

//! Designs in the sockets of a fabric or a machine.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::rig::Folder;

const TWIN: &str = "--replace *=rtl/multiplus_switch.v --replace *=rtl/multiplus_arbiter.v";

#[track_caller]
fn gives_the_stock_log(folder: &Folder, scenario: &str, flags: &str) {
    let stock = folder.run(&format!("multiplus run {scenario} --log stock.csv")).gives(0, &[]);
    let twin = folder.run(&format!("multiplus run {scenario} --log twin.csv {flags}")).gives(0, &[]);
    assert!(folder.read("stock.csv").lines().count() > 1);
    assert!(folder.read("stock.csv") == folder.read("twin.csv"), "{scenario}:\n{}\n{}", stock.out, twin.out);
}

#[test]
fn the_twins_switches_and_arbiters_give_the_full_machine_its_stock_log() {
    gives_the_stock_log(&Folder::new(), "full-machine --set traffic.accesses=2", TWIN);
}

#[test]
fn the_twins_blocks_give_the_stock_log_also_under_faults() {
    let (folder, all) = (Folder::new(), format!("{TWIN} --replace *=rtl/multiplus_interface.v"));
    folder.write("busy.toml", "[machine]\nclusters = 8\n[bus]\njitter = true\n[traffic]\naccesses = 40");
    gives_the_stock_log(&folder, "busy.toml", &all);
    for scenario in
        ["dma", "parity-error", "size-vote", "timeout", "noisy-links", "late-reply", "dead-memory"]
    {
        gives_the_stock_log(&folder, scenario, &all);
    }
    gives_the_stock_log(&folder, "busy.toml --set fabric.clock_ratio=2", TWIN);
    folder
        .run(&format!("multiplus run busy.toml --set fabric.clock_ratio=2 {all}"))
        .gives(2, &["has no pins for `fabric.clock_ratio`"]);
}

/// `ripple_tb.sv` is one Verilator build of a whole network, in which `ready` ripples through every stage.
#[test]
fn combinational_paths_settle_as_in_one_build_of_the_whole_network() {
    let (folder, mut scenario, mut listed) = (Folder::new(), "fabric.ports = 16\n".to_owned(), String::new());
    for number in 0..240_u64 {
        let bits = xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes());
        let (at, from, to, code) =
            (number * 2, bits % 16, (bits >> 8) % if number % 2 == 0 { 16 } else { 3 }, (bits >> 16) % 10);
        let packets = [4, 5, 6, 8, 12, 13, 14, 16, 20, 28][code as usize];
        writeln!(scenario, "[[fabric.messages]]\nat = {at}\nfrom = {from}\nto = {to}\npackets = {packets}")
            .unwrap();
        writeln!(listed, "{at:04x}{from:x}{to:x}{code:x}").unwrap();
    }
    folder.write("ripple.toml", &scenario);
    folder.write("messages.hex", &listed);
    let build = "--binary -Wno-fatal -Wno-lint -MAKEFLAGS OPT_FAST=-O0 -MAKEFLAGS OPT_GLOBAL=-O0 -y rtl -y designs designs/ripple_tb.sv";
    folder.run(&format!("verilator {build}")).gives(0, &[]);
    let whole = folder.run(folder.path("obj_dir/Vripple_tb").to_str().unwrap()).gives(0, &[]).out;
    for (depth, design) in [(0, "wire_switch.sv"), (2, "input_switch.sv --param DEPTH=2")] {
        folder
            .run(&format!(
                "multiplus run ripple.toml --check full --log log.csv --replace fabric=designs/{design}"
            ))
            .gives(0, &[]);
        let log = folder.read("log.csv");
        assert!(log.starts_with("at,from,to,packets,injected,delivered"));
        let rows: BTreeSet<&str> = log.lines().skip(1).collect();
        let due: BTreeSet<&str> =
            whole.lines().filter_map(|line| line.strip_prefix(&format!("{depth}: "))).collect();
        assert_eq!((rows.len(), &rows), (240, &due));
    }
}

#[test]
fn a_bug_is_laid_to_its_instance_whose_inner_signals_are_traced() {
    let (folder, scope) = (Folder::new(), "data_network.stage_3.switch_0");
    folder.edit("rtl/multiplus_switch_output.v", "{packet[WIDTH] ^ packet[0] ^ owner,", "{packet[WIDTH],");
    let line = format!(
        "multiplus run full-machine --set traffic.accesses=2 --replace {scope}=rtl/multiplus_switch.v"
    );
    let ran = folder.run(&format!("{line} --json")).gives(1, &[]);
    assert!(ran.json()["violation"]["block"] == scope && ran.json()["violation"]["rule"] == "route-shift");
    let replay = ran.err.lines().find_map(|line| line.strip_prefix("replay: ")).unwrap().replace('\'', "");
    assert_eq!(folder.run(&format!("{replay} --json")).json()["violation"], ran.json()["violation"]);
    let waves = wellen::simple::read(folder.path("replay.vcd")).unwrap();
    let path = ["multiplus", "data_network", "stage_3", "switch_0", "output_1", "fifo"];
    assert!(waves.hierarchy().lookup_var(&path, "count").is_some());
}

#[test]
fn a_loop_through_two_switches_is_named_by_its_pins() {
    let folder = Folder::new();
    folder.edit(
        "designs/wire_switch.sv",
        "holds[o] != 0 && in_valid[source]",
        "holds[o] != 0 && in_valid[source] && !out_ready[o]",
    );
    folder.edit(
        "designs/wire_switch.sv",
        "holds[0][o] && out_ready[0] || holds[1][o] && out_ready[1]",
        "in_valid[o]",
    );
    folder.write("one.toml", "fabric.ports = 4\n[[fabric.messages]]\nat = 3\nfrom = 0\nto = 0\npackets = 4");
    let pins = "keep changing: fabric.stage_0.switch_0.out_0_valid, fabric.stage_1.switch_0.in_0_ready";
    folder
        .run("multiplus run one.toml --replace fabric=designs/wire_switch.sv")
        .gives(1, &["no-loop at cycle 3", pins]);
}

#[test]
fn a_replacement_that_does_not_fit_is_refused() {
    let (folder, switch) = (Folder::new(), "designs/wire_switch.sv");
    for (flags, phrase) in [
        (
            format!("hot-spot --set machine.clusters=4 --replace nowhere={switch}"),
            "it matches none of data_network.stage_0.switch_0 to",
        ),
        (
            format!("fabric-1024 --replace fabric={switch}"),
            "its packets have 8 data bits, and this network's have 10",
        ),
        (
            format!("hot-spot --set machine.clusters=4 --replace *={switch} --param DEPHT=2"),
            "--param DEPHT=2: no design of --replace has this",
        ),
        (
            format!("hot-spot --set machine.clusters=4 --replace *={switch} --replace data_network={switch}"),
            "has been replaced already",
        ),
        (
            format!("hot-spot --set machine.clusters=4 --replace *={switch} --log designs/framer.v"),
            "is an input of this command",
        ),
        ("header-shift --replace *=designs/token_arbiter.v".into(), "a bare fabric has only switches"),
    ] {
        folder.run(&format!("multiplus run {flags}")).gives(2, &[phrase]);
    }
}

#[test]
fn an_explanation_adds_up_through_replaced_switches() {
    for design in ["wire_switch.sv", "input_switch.sv"] {
        // The second message waits for the 12 packets of the first.
        let second = Folder::new().run(&format!(
            "multiplus explain switch-contention --message 1 --json --replace *=designs/{design}"
        ));
        let totals = &second.gives(0, &["at a replaced switch"]).json()["totals"];
        assert!(totals["switching"].as_u64() >= Some(12) && totals["serialisation"] == 3, "{totals}");
        let (folder, flags) =
            (Folder::new(), format!("hot-spot --set machine.clusters=4 --replace *=designs/{design}"));
        let explanation =
            folder.run(&format!("multiplus explain {flags} --slowest --json")).gives(0, &[]).json();
        let run = folder.run(&format!("multiplus run {flags} --json")).json();
        assert_eq!(explanation["latency"], run["measurement"]["latency"]["max"], "{run}");
    }
}

#[test]
fn a_sweep_is_of_the_designs_content() {
    let folder = Folder::new();
    folder.write("load.toml", "fabric.ports = 8\ntraffic.load = 0.1\ntraffic.cycles = 2000");
    let sweep = |out: &str, flags: &str| {
        folder.run(&format!("multiplus sweep load.toml --vary traffic.load=0.1,0.2 --out {out} {flags}"))
    };
    let both = "--replace fabric=designs/input_switch.sv --beside-stock";
    sweep("stock", "").gives(0, &[]);
    sweep("both", both).gives(0, &["Blocks are replaced: --replace fabric=designs/input_switch.sv"]);
    let (stock, table) = (folder.read("stock/results.csv"), folder.read("both/results.csv"));
    let rows = |label: &str| Vec::from_iter(table.lines().filter_map(|row| row.strip_prefix(label)));
    assert_eq!(rows("stock,"), Vec::from_iter(stock.lines().skip(1)));
    assert!(rows("replaced,").len() == 2 && rows("replaced,") != rows("stock,"));
    sweep("both", both).gives(0, &["4 runs were there already"]);
    sweep("stock", "--replace fabric=designs/input_switch.sv").gives(2, &["holds a different sweep"]);
    folder.edit("designs/lengths.vh", "// The packets", "// All the packets");
    sweep("both", both).gives(2, &["with another --replace, --param or content of a design"]);
}

#[test]
fn a_property_of_a_replaced_block_is_tested_on_random_machines() {
    let (folder, flags) = (Folder::new(), "--properties p.toml --replace *=rtl/multiplus_arbiter.v --out o");
    let file = |text: &str| format!("[[assert]]\nname = 'own'\neach = '*.arbiter'\nproperty = '{text}'");
    folder.write("p.toml", &file("$onehot0(grant)"));
    folder.run(&format!("multiplus test --random 5 {flags}")).gives(0, &["5 passed, 0 failed"]);
    folder.write("p.toml", &file("$onehot0(request)"));
    let ran =
        folder.run(&format!("multiplus test --random 20 {flags}")).gives(1, &["own: 1 failed", "--replace"]);
    let again = folder.run("multiplus run o/counterexample.toml --replace *=rtl/multiplus_arbiter.v");
    assert!(
        ran.out.contains(again.gives(1, &[]).out.lines().find(|line| line.starts_with("own at")).unwrap())
    );
}

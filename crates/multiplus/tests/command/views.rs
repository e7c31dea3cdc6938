//! Choosing signals, and the views that go with a waveform.

use std::os::unix::fs::PermissionsExt;

use multiplus::observe::Rows;
use multiplus::scenario::Builtin;
use multiplus::{Scenario, Story, Testbench};

use crate::rig::{BINARY, Folder, has};

/// The signals of a save file, top to bottom.
fn shown(view: &str) -> Vec<&str> {
    let names = view.lines().filter_map(|line| line.split_once("} multiplus."));
    names.map(|(_, name)| name.split('[').next().unwrap()).collect()
}

#[test]
fn the_view_of_a_remote_read_tells_its_story_on_one_screen() {
    let folder = Folder::new();
    has(&folder.passes("run remote-read --vcd a.vcd").err, "on the way from master 0 to node 1023");
    let view = folder.read("a.gtkw");
    has(&view, "@c00200\n-Raw wires\n");
    has(&view, &format!("[dumpfile] \"{}\"", folder.path("a.vcd").display()));
    let unfolded = view.split("@c00200").next().unwrap();
    assert!(unfolded.lines().filter(|line| line.starts_with(['+', '-', 'm'])).count() <= 38);
    assert!(shown(unfolded).iter().all(|name| !name.ends_with("_data") && !name.ends_with(".ad")));
    let mut blocks: Vec<String> =
        shown(unfolded).iter().map(|name| name.split('.').take(2).collect::<Vec<_>>().join(".")).collect();
    blocks.dedup();
    let stages = (0..7).map(|stage| format!("data_network.stage_{stage} ")).collect::<String>();
    let story = format!(
        "cluster_0.node_0 cluster_0.data_bus cluster_0.data_interface {stages}cluster_127.data_interface \
         cluster_127.data_bus cluster_127.node_1023 cluster_127.data_interface {stages}cluster_0.data_interface"
    );
    assert_eq!(blocks.join(" "), story);
    let surfer = folder.read("a.sucl");
    assert!(
        surfer
            .lines()
            .filter_map(|line| line.strip_prefix("variable_add multiplus."))
            .skip(2)
            .eq(shown(&view))
    );
}

#[test]
fn every_story_names_real_signals_and_what_it_follows_happens() {
    for builtin in Builtin::all() {
        let scenario = Scenario::builtin(builtin.name()).unwrap();
        let (story, mut bench) = (Story::of(&scenario), Testbench::new(&scenario));
        let selection = story.selection(&Rows::default().beside(&bench)).unwrap();
        for name in story.groups().iter().flat_map(|group| &group.signals) {
            let is_it = |signal: &multiplus_rtl::Signal| signal.name.strip_prefix("multiplus.") == Some(name);
            assert!(selection.signals().iter().any(is_it), "{}: {name}", builtin.name());
        }
        if !["hot-spot", "protocol-deadlock"].contains(&builtin.name()) {
            while story.lead_cycles(&bench).is_none() {
                assert!(bench.advance(u64::MAX), "{}", builtin.name());
            }
        }
    }
}

#[test]
fn a_view_opens_where_its_story_takes_place() {
    let folder = Folder::new();
    let ops = "{ op = 'wait', cycles = 5000 }, { op = 'fetch', node = 2, size = 8 }, { op = 'wait', cycles = 5000 }";
    folder
        .write("a.toml", format!("machine.clusters = 3\nmaster = {{ cluster = 2, io = 1, ops = [{ops}] }}"));
    folder.passes("run a.toml --vcd a.vcd");
    let view = folder.read("a.gtkw");
    has(&view, &format!("[timestart] {}\n", 4996 * 40));
    has(&folder.read("a.sucl"), &format!("zoom_to {} {}\n", 4996 * 40, 5161 * 40));
    assert!(shown(&view).contains(&"cluster_0.instruction_bus.ad"));
}

#[test]
fn both_viewers_open_on_a_violation() {
    let folder = Folder::new();
    for (flags, zoom) in
        [("--vcd a.vcd", "zoom_to 29480 34280\n"), ("--fst a.fst --from 556", "zoom_to 22240 34280\n")]
    {
        has(&folder.passes(&format!("run epoch-alias {flags}")).out, "at cycle 856");
        let gtkw = folder.read("a.gtkw");
        assert_eq!(gtkw.lines().find(|line| line.starts_with('*')).unwrap().split(' ').nth(1), Some("34240"));
        has(&folder.read("a.sucl"), &format!("zoom_fit\n{zoom}cursor_set 34240\n"));
    }
}

#[test]
fn after_a_long_run_surfer_zooms_on_the_violation_and_gtkwave_which_would_lose_it_shows_all() {
    let folder = Folder::new();
    let run = "run epoch-alias --set interface.timeout=3000 --set fault.0.until=8500 --from 1000 --vcd a.vcd";
    has(&folder.passes(run).out, "at cycle 8506");
    has(&folder.read("a.sucl"), "zoom_to 335480 340280\ncursor_set 340240\n");
    has(&folder.read("a.gtkw"), "[timestart] 40000\n[size] 1800 1000\n*-16.03 340240 ");
}

#[test]
fn an_fst_has_no_time_offset_and_no_state_of_one_bit() {
    let folder = Folder::new();
    folder.passes("run remote-read --fst a.fst --from 60 --to 80");
    let header = &folder.contents()["a.fst"];
    let [start, end, offset] =
        [9, 17, 322].map(|at| u64::from_be_bytes(header[at..][..8].try_into().unwrap()));
    assert_eq!([start, end, offset], [2400, 3240, 0]);
    // GTKWave would show such a state as a bare 0 or 1.
    has(&folder.read("a.gtkw"), "data_interface.server.state[1:0]\n");
}

#[test]
fn an_fst_view_names_states_through_filter_files() {
    let folder = Folder::new();
    folder.passes("run header-shift --vcd ./a.vcd --fst a.fst --relative-view");
    has(&folder.read("a.gtkw"), "[dumpfile] \"a.vcd\"");
    has(&folder.read("a.fst.gtkw"), "@2024\n^2 a.filters/OutputState.txt\n");
    assert_eq!(folder.read("a.filters/OutputState.txt"), "0 IDLE\n1 ROUTE\n2 SIZE_1\n3 SIZE_2\n4 BODY\n");
}

#[test]
fn traced_signals_outside_the_story_are_shown_in_the_order_of_their_globs() {
    let folder = Folder::new();
    folder.passes("run dma --to 1 --vcd a.vcd --trace cluster_1.dma.busy --trace cluster_0.node_3 --trace cluster_0.node_2");
    let view = folder.read("a.gtkw");
    assert_eq!(shown(&view)[0], "cluster_1.dma.busy");
    assert!(shown(&view).contains(&"cluster_0.node_2.memory.dead"));
}

#[test]
fn globs_take_scopes_any_case_and_names_as_a_viewer_shows_them() {
    let folder = Folder::new();
    for (glob, count) in [
        ("fabric.stage_0.switch_0.in_0_data", 1),
        ("multiplus.fabric.stage_0.switch_0.in_0_data[8:0]", 1),
        ("FABRIC.Stage_0.switch_0.IN_0_*", 5),
        ("*.in_?_valid", 24),
        ("multi*stage_[01].switch_{0,3}.out_1_ready", 4),
        ("fabric.stage_1.switch_2.output_0", 23),
        ("testbench", 1),
        ("clk", 0),
    ] {
        assert_eq!(
            folder.passes(&format!("signals header-shift '{glob}'")).out.lines().count(),
            2 + count,
            "{glob}"
        );
    }
}

#[test]
fn a_glob_that_matches_nothing_gets_suggestions_that_do() {
    let folder = Folder::new();
    for (glob, wanted) in [
        ("*.in_0_vaild", "*.in_0_valid"),
        ("in_0_valid", "*.in_0_valid"),
        ("node_9", "*.node_9"),
        ("*fifo_cnt*", "*.fifo_count"),
        ("cluster0/databus/ack", "cluster_0.data_bus.ack"),
        ("cluster_1.ni.*", "cluster_1.data_interface"),
        ("zzz", "instruction_network"),
        ("", "cluster_0"),
    ] {
        let err = folder.ends(2, &format!("run dma --vcd a.vcd --trace clk --trace '{glob}'")).err;
        let near: Vec<&str> = err.lines().skip(1).map(str::trim).collect();
        assert!(near.contains(&wanted), "{err}");
        folder.passes(&format!("signals dma '{}'", near.join("' '")));
    }
}

#[test]
fn view_hands_gtkwave_a_waveform_and_its_view() {
    let folder = Folder::new();
    let view = |more: &str| folder.shell(&format!("PATH=bin TMPDIR=. {BINARY} view header-shift {more}"));
    has(&view("").err, "gtkwave: not found on PATH");
    folder.write("bin/gtkwave", "#!/bin/sh\nread first < \"$2\"; test -s \"$1\" && echo \"seen $first\"");
    std::fs::set_permissions(folder.path("bin/gtkwave"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let ran = view("");
    assert_eq!((ran.status, folder.contents().len()), (0, 1), "{ran:?}");
    has(&ran.err, "seen [dumpfile]");
    assert_eq!(view("--set max_cycles=3 --fst a.fst").status, 1);
    assert!(folder.path("a.gtkw").exists());
    folder.write("bin/gtkwave", "#!/bin/sh\necho 'Could not initialize GTK!  Is DISPLAY env var/xhost set?'");
    let ran = view("");
    assert_eq!(ran.status, 2);
    has(&ran.err, "cannot open a display");
}

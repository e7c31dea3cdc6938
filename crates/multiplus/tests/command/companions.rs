//! Views, filters and plots are renewed while they are ours, and kept once they are the user's.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use crate::rig::{BINARY, Folder, has};

const FIRST: &str = "run header-shift --vcd x.vcd";
const SECOND: &str = "run bus-handshake --vcd x.vcd";

#[test]
fn an_untouched_view_is_renewed() {
    let folder = Folder::new();
    folder.passes(FIRST);
    has(&folder.passes(SECOND).err, "gtkwave x.gtkw");
    assert_eq!(folder.names("."), ["x.gtkw", "x.sucl", "x.vcd"]);
    ["x.gtkw", "x.sucl"].iter().for_each(|view| has(&folder.read(view), "data_bus"));
}

#[test]
fn a_view_that_the_user_has_touched_in_any_way_is_kept() {
    for edit in [
        "echo -mine >> $view",
        "sed -i 1d $view",
        "sed -i s/in_1/in_0/ $view",
        "sed -i '$d' $view",
        "sed -i 's/$/\\r/' $view",
        ": > $view",
        "printf '\\xe9' >> $view",
        "chmod a-w $view",
        "multiplus run backpressure --vcd y.vcd && mv y.${view#x.} $view",
        "rm $view && ln -s nowhere $view",
        "rm $view && mkdir $view",
    ] {
        let folder = Folder::new();
        folder.passes(&format!("{FIRST} && for view in x.gtkw x.sucl; do {edit}; done"));
        let before = folder.contents();
        let err = folder.passes(SECOND).err;
        has(&err, "x.gtkw may hold your changes, so it is kept");
        has(&err, "open it with: gtkwave x.new.gtkw");
        for (theirs, ours) in [("x.gtkw", "x.new.gtkw"), ("x.sucl", "x.new.sucl")] {
            assert!(folder.contents()[theirs] == before[theirs], "{edit}");
            has(&folder.read(ours), "data_bus");
        }
        has(&folder.read("x.new.gtkw"), &format!("[savefile] \"{}\"", folder.path("x.new.gtkw").display()));
    }
}

#[test]
fn later_runs_renew_the_view_beside_until_that_is_edited_too() {
    let folder = Folder::new();
    folder.write("x.gtkw", "first").passes(FIRST);
    folder.passes(SECOND);
    has(&folder.read("x.new.gtkw"), "data_bus");
    has(&folder.write("x.new.gtkw", "second").passes(FIRST).err, "gtkwave x.new-2.gtkw");
    folder.passes("explain dma --slowest --vcd x.vcd");
    assert_eq!(folder.names("."), ["x.gtkw", "x.new-2.gtkw", "x.new.gtkw", "x.sucl", "x.vcd"]);
    assert_eq!([folder.read("x.gtkw"), folder.read("x.new.gtkw")], ["first", "second"]);
}

#[test]
fn a_view_without_a_seal_is_replaced_only_by_its_like() {
    let folder = Folder::new();
    folder.passes(FIRST);
    let sealed = folder.contents();
    folder.shell("sed -i '$d' x.gtkw x.sucl");
    folder.passes(FIRST);
    assert!(folder.contents() == sealed);
}

#[test]
fn a_view_that_is_saved_while_the_run_goes_on_is_kept() {
    let folder = Folder::new();
    folder.passes(FIRST);
    let mut run = folder.start_endless("", "--vcd x.vcd");
    folder.write("x.gtkw", "mine").shell(&format!("kill -INT {}", run.id()));
    run.stdout.take().unwrap().read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_eq!(folder.read("x.gtkw"), "mine");
    has(&folder.read("x.new.gtkw"), "[dumpfile]");
}

#[test]
fn a_view_goes_over_no_input_and_no_other_output() {
    let folder = Folder::new();
    folder.passes("show header-shift > a.sucl && multiplus run a.sucl --vcd a.vcd");
    has(&folder.read("a.sucl"), "[fabric]");
    folder.write("x.gtkw", "mine").passes(&format!("{FIRST} --fst x.new.fst --relative-view"));
    has(&folder.read("x.new.gtkw"), "[dumpfile] \"x.vcd\"");
    has(&folder.read("x.new.new.gtkw"), "[dumpfile] \"x.new.fst\"");
}

#[test]
fn an_edited_filter_is_kept_and_the_view_uses_ours() {
    let folder = Folder::new();
    for _ in 0..2 {
        folder.write("a.filters/OutputState.txt", "0 ?red?IDLE\n");
        folder.passes("run header-shift --fst a.fst --relative-view");
    }
    assert_eq!(folder.names("a.filters"), ["Field.txt", "OutputState.new.txt", "OutputState.txt"]);
    assert_eq!(folder.read("a.filters/OutputState.txt"), "0 ?red?IDLE\n");
    has(&folder.read("a.gtkw"), "^2 a.filters/OutputState.new.txt\n");
}

#[test]
fn a_plots_folder_has_this_runs_plots_and_all_that_is_the_users() {
    let folder = Folder::new();
    folder.passes("run dma --report r.html");
    folder.shell("cd r.plots && cp buses.svg copy.svg && echo >> histogram.svg && echo mine > notes.txt");
    let edited = folder.read("r.plots/histogram.svg");
    folder.passes("run backpressure --report r.html");
    let names = folder.names("r.plots").join(" ");
    assert_eq!(
        names,
        "copy.svg fabric-stalls.svg fabric-use.svg histogram.new.svg histogram.svg notes.txt tail.svg"
    );
    assert_eq!(folder.read("r.plots/histogram.svg"), edited);
    has(&folder.read("r.html"), &folder.read("r.plots/histogram.new.svg"));
}

#[test]
fn a_folder_of_results_keeps_a_plot_that_is_not_from_its_page() {
    let folder = Folder::new();
    folder.passes("sweep fabric-1024 --set fabric.ports=4 --set traffic.cycles=500 --vary traffic.load=0.1,0.2 --out out");
    let names = folder.names("out");
    let plot = format!("out/{}", names.iter().find(|name| name.ends_with(".svg")).unwrap());
    let ours = folder.read(&plot);
    // As another version of the command might have drawn it.
    folder.write(&plot, "<svg>old</svg>").write("out/report.html", "<p><svg>old</svg>").passes("merge out");
    assert_eq!((folder.names("out"), folder.read(&plot)), (names, ours.clone()));
    folder.write(&plot, "<svg>mine</svg>").passes("merge out");
    assert_eq!(folder.read(&plot), "<svg>mine</svg>");
    assert_eq!(folder.read(&plot.replace(".svg", ".new.svg")), ours);
}

#[test]
fn view_opens_the_new_view_and_keeps_what_is_saved_in_its_temporary_folder() {
    let folder = Folder::new();
    folder
        .write("bin/gtkwave", "#!/bin/sh\necho \"opened $2\"; echo -mine >> \"$2\"")
        .write("x.gtkw", "mine");
    std::fs::set_permissions(folder.path("bin/gtkwave"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let view = |more: &str| folder.shell(&format!("PATH=bin TMPDIR=. {BINARY} view header-shift {more}")).err;
    has(&view("--vcd x.vcd"), &format!("opened {}", folder.path("x.new.gtkw").display()));
    let err = view("");
    let kept = err.split("with its waveform, in ").nth(1).unwrap().lines().next().unwrap();
    assert_eq!(folder.names(kept), ["header-shift.gtkw", "header-shift.sucl", "header-shift.vcd"]);
    has(&folder.read(&format!("{kept}/header-shift.gtkw")), "-mine");
}

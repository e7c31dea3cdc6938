//! The sessions of `docs/verilog.md` print what the page shows.

use std::path::Path;

use crate::rig::{Folder, Ran, traces};

#[test]
fn the_manuals_walk_through_is_what_happens() {
    let (page, folder) =
        (std::fs::read_to_string(traces().join("../docs/verilog.md")).unwrap(), Folder::new());
    let shown: String =
        page.split("```console\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let binaries = Path::new(env!("CARGO_BIN_EXE_multiplus")).parent().unwrap().display();
    let mut happened = String::new();
    for line in shown.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let mut shell = folder.command("bash");
        shell
            .current_dir(folder.path("designs"))
            .env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
        let Ran { status, out, err } = Ran::of(shell.args(["-o", "pipefail", "-c", line]));
        happened += &format!("$ {line}\n{out}");
        if status != 0 {
            happened += &format!("{err}[exit {status}]\n");
        }
    }
    assert!(shown.contains("\nFAIL") && shown.contains("\nPASS") && shown == happened, "{happened}");
    assert!(folder.read("designs/curve/report.html").contains("replaced"));
}

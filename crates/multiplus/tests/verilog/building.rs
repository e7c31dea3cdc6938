//! What goes wrong with a build, what a design can do to a run, and the cache.

use std::fs;

use crate::rig::{Folder, Ran};

const ARBITER: &str = "designs/token_arbiter.v";

fn verify_with(old: &str, new: &str) -> Ran {
    let folder = Folder::new();
    folder.edit(ARBITER, old, new);
    folder.run(&format!("multiplus verify {ARBITER} --block arbiter"))
}

#[test]
fn a_design_that_cannot_be_used_is_refused_with_the_cause() {
    verify_with("reg [3:0] token;", "reg [3:0] token")
        .gives(2, &["%Error: designs/token_arbiter.v:9:", "syntax error"]);
    verify_with("endmodule", "endmodule\nmodule other;\nendmodule").gives(2, &["MULTITOP", "as `top`"]);
    verify_with("[15:0] request", "[7:0] request").gives(2, &["`request` has 8 bits, and request needs 16"]);
    verify_with("output [15:0] grant\n);", "output [15:0] grnt\n);\nwire [15:0] grant;")
        .gives(2, &["no signal `grant`. It has: `grnt`"]);
    verify_with("reset,\n", "reset_me_not,\n").gives(2, &["Verilator cannot build it", "reset"]);
    let folder = Folder::new();
    folder
        .run(&format!("multiplus verify {ARBITER} --param DEPTH=1"))
        .gives(2, &["not found in the design: DEPTH"]);
    folder
        .run(&format!("multiplus verify {ARBITER} --block switch"))
        .gives(2, &["has no signal `in_0_valid`"]);
    folder.write("$HOME.v", "");
    folder.run("multiplus verify $HOME.v").gives(2, &["Verilator takes a `$` in a path for"]);
    folder.write("old/own.v", "not Verilog");
    folder.write("own.v", &folder.read(ARBITER));
    folder.write("own.toml", "sources = ['own.v']\ninclude = ['old']");
    folder.run("multiplus verify own.toml").gives(0, &[]);
    folder.write("clear.v", &folder.read(ARBITER).replace("reset", "clear"));
    folder.run("multiplus verify clear.v").gives(2, &["no reset was found, but it may be one of `clear`"]);
    folder.write("clear.toml", "sources = ['clear.v']\nreset = 'clear'");
    folder.run("multiplus verify clear.toml").gives(0, &["reset clear (active high)"]);
}

#[test]
fn a_design_that_halts_fails_in_that_cycle_and_its_files_are_whole() {
    let folder = Folder::new();
    let halts = "parameter HOW = 0;\n integer cycle;\n always @(posedge clock) begin\n cycle <= reset ? 0 : cycle + 1;\n\
                 if (cycle == 20) $display(\"soon\");\n if (HOW == 0 && cycle == 30) $fatal(1, \"token %0d\", token);\n\
                 if (HOW == 1 && cycle == 30) $finish;\n if (HOW == 2) assert (cycle != 30);\n end\n\
                 initial if (HOW == 3) $fatal(1, \"no such build\");\nendmodule";
    folder.edit(ARBITER, "endmodule", halts);
    for (how, phrase, cycle) in
        [(0, "token ", 30), (1, "$finish", 30), (2, "Assertion failed", 30), (3, "no such build", 0)]
    {
        let alone = format!("multiplus verify {ARBITER} --param HOW={how} --json --out out");
        let within = format!(
            "multiplus run hot-spot --set machine.clusters=4 --replace cluster_1.data_bus={ARBITER} --param HOW={how} --json --vcd run.vcd"
        );
        for (line, block) in [(alone, "token_arbiter"), (within, "cluster_1.data_bus.arbiter")] {
            let violation =
                &folder.run(&line).gives(1, &[phrase, if how < 3 { "soon" } else { "" }]).json()["violation"];
            assert!(
                violation["rule"] == "design-halts"
                    && violation["cycle"] == cycle
                    && violation["block"] == block,
                "{violation}"
            );
        }
        wellen::simple::read(folder.path("run.vcd")).unwrap();
    }
    let waves = wellen::simple::read(folder.path("out/failure.vcd")).unwrap();
    assert!(waves.hierarchy().lookup_var(&["multiplus", "design"], "token").is_some());
    assert!(folder.read("out/failure.gtkw").contains("multiplus.design.token[3:0]"));
}

#[test]
fn a_loop_within_a_design_is_named() {
    let looped =
        "wire chase = request[2] && !chase;\n assign grant = {16{chase}} & 0 | request & 16'd1 << token;";
    verify_with("assign grant = request & 16'd1 << token;", looped)
        .gives(1, &["FAIL: no-loop", "token_arbiter.chase"]);
}

#[test]
fn a_register_that_the_reset_misses_is_told_as_such() {
    let missed = "reg off;\n always @(posedge clock) off <= off;\n assign grant = {16{!off}} & request &";
    verify_with("assign grant = request &", missed)
        .gives(1, &["FAIL: arbiter-progress", "so the reset misses one"]);
}

#[test]
fn builds_follow_included_files_and_are_safe_in_parallel_and_with_spaces() {
    let folder = Folder::new();
    let text = folder.read(ARBITER).replace("token + 4'd1", "token + `STEP");
    folder.write("my work/an 'arbiter'; `x`.v", &format!("`include \"the step.vh\"\n{text}"));
    folder.write("my work/the step.vh", "`define STEP 4'd3\n");
    let verify = || {
        let mut command = folder.command("multiplus");
        command.args(["verify", "my work/an 'arbiter'; `x`.v", "--out", "my results"]);
        Ran::of(command.env("MULTIPLUS_CACHE", folder.path("my cache")))
    };
    let builds = || {
        let entries = fs::read_dir(folder.path("my cache")).unwrap().map(Result::unwrap);
        let mut files: Vec<_> =
            entries.map(|entry| (entry.file_name(), entry.metadata().unwrap().modified().unwrap())).collect();
        files.retain(|(name, _)| !name.to_string_lossy().ends_with(".lock"));
        files.sort();
        files
    };
    let reports = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| verify().gives(0, &["PASS"]).out)).map(|run| run.join().unwrap())
    });
    assert!(reports.iter().all(|report| *report == reports[0]));
    let first = builds();
    assert_eq!(first.len(), 2, "the runtime and the design");
    verify().gives(0, &[]);
    assert_eq!(builds(), first);

    folder.write("my work/the step.vh", "`define STEP 4'd2\n");
    let failure = verify().gives(1, &["FAIL: arbiter-progress"]).out;
    assert_eq!(builds().len(), 3);
    let replay = failure.lines().find_map(|line| line.strip_prefix("replay: multiplus")).unwrap();
    let mut shell = folder.command("bash");
    shell.env("MULTIPLUS_CACHE", folder.path("my cache")).args([
        "-c",
        &format!("\"$0\"{replay}"),
        env!("CARGO_BIN_EXE_multiplus"),
    ]);
    Ran::of(&mut shell).gives(1, &[failure.lines().find(|line| line.starts_with("FAIL")).unwrap()]);
}

#[test]
fn a_loop_that_never_ends_is_named_and_ends_the_command() {
    let endless = "reg [15:0] left;\n always @(posedge clock) begin\n left = request;\n\
                   while (left != 0) left = left | $urandom;\n end\nendmodule";
    verify_with("endmodule", endless)
        .gives(2, &["error: token_arbiter: it has been at ", "loop that never ends"]);
}

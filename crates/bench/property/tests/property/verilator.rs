//! The engine against Verilator's own assertions, on the twin's switch. `just assertions` runs it.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use multiplus_property::Kind;

use crate::language::{TRUTHS, VALUES, WIDE};
use crate::trace::play;

const SIGNALS: [(&str, u32); 8] = [
    ("in_0_valid", 1),
    ("in_0_ready", 1),
    ("in_0_data", 9),
    ("in_1_ready", 1),
    ("out_0_valid", 1),
    ("out_0_ready", 1),
    ("out_0_data", 9),
    ("out_1_valid", 1),
];

const PROPERTIES: [&str; 21] = [
    "out_0_valid && !out_0_ready |=> out_0_valid && $stable(out_0_data)",
    "in_0_valid && !in_0_ready |=> in_0_valid && !$changed(in_0_data)",
    "$fell(out_0_valid) |-> $past(out_0_ready)",
    "$fell(out_0_valid) |-> $past(out_0_ready, 3)",
    "$rose(out_0_valid) |-> $past(in_0_ready || in_1_ready)",
    "$rose(out_0_valid) |-> $past(in_0_ready)",
    "out_0_valid |-> $countones(out_0_data) < 8",
    "out_0_valid |-> !$onehot0(out_0_data[8:3]) || $onehot(out_0_data[2:0])",
    "in_0_valid && in_0_ready |-> ##1 out_0_valid || out_1_valid",
    "in_0_valid && in_0_ready |-> ##3 out_0_valid || out_1_valid",
    "$rose(in_0_valid) |-> ##[1:4] in_0_ready",
    "in_0_valid |-> ##[0:40] in_0_ready",
    "out_0_valid |-> ##[2:5] out_0_ready",
    "$rose(out_0_valid) |-> ##[1:$] out_0_ready",
    "out_0_valid ##1 !out_0_valid ##2 out_0_valid |=> out_0_valid",
    "(out_0_valid && !out_0_ready)[*4] |=> out_0_ready",
    "$rose(out_0_valid) |-> out_0_valid[*2]",
    "$rose(out_0_valid) |-> out_0_valid throughout (out_0_valid ##2 1)",
    "not (out_0_valid && out_1_valid && !in_0_valid)",
    "out_0_valid |-> out_0_valid until out_0_ready",
    "disable iff (!in_0_valid) in_0_ready |=> in_0_ready",
];

/// Verilator 5.052's verdicts on these differ from its own on the same written out, so it is given that form.
const SPELT_OUT: [[&str; 2]; 3] = [
    [
        "$rose(out_0_valid) |-> out_0_valid[*1:3] ##1 out_0_ready",
        "!out_0_ready |-> !(!out_0_valid && ($past(rose) || $past(rose, 2) && $past(waits)) \
         || $past(rose, 3) && $past(waits, 2) && $past(waits))",
    ],
    [
        "$rose(out_0_valid) |-> out_0_valid throughout out_0_ready[->1]",
        "rose |-> out_0_valid until out_0_valid && out_0_ready",
    ],
    [
        "$rose(out_0_valid) |-> (out_0_valid ##1 out_0_valid) or (out_0_ready ##2 out_0_valid)",
        "!out_0_valid |-> !($past(rose && !out_0_ready) || $past(rose && out_0_ready, 2) && !$past(out_0_valid))",
    ],
];

/// Each as the engine has it, and as Verilator does.
fn properties() -> impl Iterator<Item = [&'static str; 2]> {
    PROPERTIES.into_iter().map(|text| [text; 2]).chain(SPELT_OUT)
}

/// Random senders that keep to the link's rule. Each cycle prints its wires, and each assertion its failures.
fn testbench() -> String {
    let mut text = String::from(
        "module tb;
  logic clk = 0, rst = 1, in_0_valid = 0, in_1_valid = 0, out_0_ready = 0, out_1_ready = 0;
  logic [8:0] in_0_data = 0, in_1_data = 0, out_0_data, out_1_data;
  logic in_0_ready, in_1_ready, out_0_valid, out_1_valid;
  logic [63:0] dice;
  logic was_valid = 0;
  wire rose = out_0_valid && !was_valid, waits = out_0_valid && !out_0_ready;
  multiplus_switch #(.DEPTH(2)) switch (.*);
  initial begin
    if (!$value$plusargs(\"seed=%d\", dice)) $fatal;
    repeat (800) #5 clk = !clk;
    $finish;
  end
  always @(posedge clk) begin
    {rst, was_valid} <= {1'b0, out_0_valid};
    dice <= dice * 64'd6364136223846793005 + 64'd1442695040888963407;
    if (!rst && (!in_0_valid || in_0_ready)) {in_0_valid, in_0_data} <= {|dice[63:62], dice[61:53]};
    if (!rst && (!in_1_valid || in_1_ready)) {in_1_valid, in_1_data} <= {dice[52], dice[51:43]};
    {out_0_ready, out_1_ready} <= dice[42:41] | dice[40:39] & dice[38:37];
  end
",
    );
    let names = SIGNALS.map(|(name, _)| name).join(", ");
    writeln!(text, "  always @(posedge clk) $display(\"wires{}\", {names});", " %0d".repeat(SIGNALS.len()))
        .unwrap();
    for (place, [_, property]) in properties().enumerate() {
        writeln!(
            text,
            "  assert property (@(posedge clk) {property}) else $display(\"fails {place} %0d\", $time / 10);"
        )
        .unwrap();
    }
    for ((name, width), value) in WIDE.iter().zip(VALUES) {
        writeln!(text, "  logic [{}:0] {name} = 64'd{value};", width - 1).unwrap();
    }
    for truth in TRUTHS {
        writeln!(text, "  initial if ({truth}) $display(\"true\"); else $display(\"untrue: {truth}\");")
            .unwrap();
    }
    text + "endmodule\n"
}

fn output(command: &mut Command) -> String {
    let ended = command.output().expect("it needs Verilator; run `just assertions`");
    assert!(ended.status.success(), "{command:?}: {}", String::from_utf8_lossy(&ended.stderr));
    String::from_utf8(ended.stdout).unwrap()
}

#[test]
#[ignore = "it needs a Verilator that has sequences, so `just assertions` runs it"]
fn each_assertion_first_fails_in_the_cycle_in_which_verilator_says() {
    let (folder, rtl) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../hdl-traces/rtl"));
    std::fs::write(folder.path().join("tb.sv"), testbench()).unwrap();
    let mut verilator = Command::new(std::env::var_os("VERILATOR").unwrap_or("verilator".into()));
    verilator.args([
        "--binary",
        "--assert",
        "-Wno-fatal",
        "-MAKEFLAGS",
        "OPT_FAST= OPT_GLOBAL=",
        "tb.sv",
        "-y",
    ]);
    output(verilator.arg(rtl).current_dir(folder.path()));
    let (mut differences, mut verdicts) = (Vec::new(), [0; 2]);
    for seed in 1..=40 {
        let printed = output(Command::new(folder.path().join("obj_dir/Vtb")).arg(format!("+seed={seed}")));
        assert_eq!(printed.lines().filter(|line| *line == "true").count(), TRUTHS.len(), "{printed}");
        let numbers = |kind: &'static str| {
            printed
                .lines()
                .filter_map(move |line| line.strip_prefix(kind))
                .map(|rest| Vec::from_iter(rest.split(' ').map(|word| word.parse::<u64>().unwrap())))
        };
        let trace = Vec::from_iter(numbers("wires ").map(|wires| (1, wires)));
        for (place, [property, _]) in (0..).zip(properties()) {
            let theirs = numbers("fails ").find(|failure| failure[0] == place).map(|failure| failure[1]);
            let ours =
                play(Kind::Assert, property, &SIGNALS, &trace).unwrap().failure.map(|(cycle, _)| cycle);
            verdicts[usize::from(ours.is_some())] += 1;
            differences.extend(
                (ours != theirs)
                    .then(|| format!("{property}, seed {seed}: {ours:?}, and Verilator {theirs:?}")),
            );
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
}

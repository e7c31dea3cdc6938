//! Bad input is refused with its file, line and cause.

use crate::rig::{Folder, has};

/// Each of `cases` is a line that follows `start`, and a part of the cause.
fn refuses_lines(start: &str, end: &str, cases: &[(&str, &str)]) {
    let (folder, line) = (Folder::new(), start.matches('\n').count() + 1);
    for (text, cause) in cases {
        folder.write("bad.toml", format!("{start}{text}\n{end}"));
        folder.refuses("run bad.toml --log a.csv", &[&format!("error: bad.toml:{line}:"), cause]);
    }
}

#[test]
fn bad_keys_and_values_of_a_machine() {
    refuses_lines(
        "# A comment\n\nmachine.clusters = 2\n",
        "",
        &[
            ("sead = 1", "unknown key `sead` in the scenario; did you mean `seed`?"),
            ("fabric.fifo_dept = 4", "did you mean `fifo_depth`?"),
            ("[trafic]", "did you mean `traffic`?"),
            ("Machine.clusters = 2", "`machine` is given twice"),
            ("machine.clusters = 2", "duplicate key"),
            ("seed = ", "string values must be quoted"),
            ("seed = -1", "from 0 to 18446744073709551615, not -1"),
            ("seed = 1.5", "not 1.5"),
            ("seed = '1'", "not the text `1`"),
            ("seed = 1000000000000000000000000000000000000000000", "a whole number"),
            ("max_cycles = 0", "from 1 to"),
            ("fabric.fifo_depth = 4097", "from 1 to 4096, not 4097"),
            ("fabric.ports = 8", "it is for a bare fabric"),
            ("bus.sync_stages = 0", "from 1 to 8"),
            ("bus.jitter = 1", "true or false"),
            ("bus = 1", "must be a table"),
            ("interface.when_full = 'stal'", "did you mean `stall`?"),
            ("interface.receive_slots = 0", "from 1 to 4096"),
            ("traffic.packets = 12", "it is for a bare fabric"),
            ("traffic.sizes = [3]", "1, 2, 4, 8"),
            ("traffic.mix = { read = nan }", "a number from 0"),
            ("master = { node = 16, ops = [] }", "from 0 to 15"),
            ("master = { cluster = 1, io = 2, ops = [] }", "from 0 to 1"),
            ("master = { node = 1 }", "`ops` is missing"),
            ("master = [{ node = 1, ops = [] }, { node = 1, ops = [] }]", "has a program already"),
            ("fault = { kind = 'flip', level = 2, line = 0, packet = 0, bit = 0 }", "from 0 to 1, not 2"),
            ("fault = { kind = 'flip', level = 1, line = 0, packet = 0, bit = 9 }", "from 0 to 8, not 9"),
            ("expect.violation = 'expected-dta'", "did you mean `expected-data`?"),
            ("expect.forbid = [{ r0 = '00' }]", "no read has the label `r0`"),
        ],
    );
}

#[test]
fn bad_ops() {
    refuses_lines(
        "[machine]\nclusters = 2\n[[master]]\nnode = 0\nops = [\n  { op = 'wait', cycles = 1 },\n",
        "]",
        &[
            ("{ op = 'raed', node = 1, size = 1 }", "did you mean `read`?"),
            (
                "{ op = 'read', node = 1, offset = 4, size = 8 }",
                "offset 0x4 is not a multiple of the size, 8",
            ),
            ("{ op = 'read', node = 1, size = 3 }", "1, 2, 4, 8, 16, 32, 64 or 128, not 3"),
            ("{ op = 'read', node = 1024, size = 1 }", "from 0 to 1023"),
            ("{ op = 'read', node = 1, offset = 0x4000000, size = 1 }", "from 0 to 67108863"),
            ("{ op = 'read', node = 1 }", "`size` is missing"),
            ("{ op = 'read', node = 1, size = 2, expect = '00' }", "but `size` is 2"),
            ("{ op = 'read', node = 1, expect = '00', status = 'timeout' }", "a read that fails has no data"),
            ("{ op = 'read', node = 1, size = 1, data = '00' }", "unknown key `data` in a read"),
            ("{ op = 'write', node = 1, data = '0g' }", "'g', which is not a hex digit"),
            ("{ op = 'write', node = 1, data = '001' }", "odd number of hex digits"),
            ("{ op = 'write', node = 1, data = '001122' }", "have 3 bytes"),
            ("{ op = 'write', node = 1, data = '' }", "have 0 bytes"),
            ("{ op = 'write', node = 1, data = 0x11 }", "hex bytes in quotes"),
            ("{ op = 'dma', node = 1, size = 1 }", "`to_node` is missing"),
            ("{ op = 'wait', cycles = 5, up_to = 4 }", "from 5 to"),
            ("'read'", "must be a table"),
        ],
    );
}

#[test]
fn bad_keys_and_values_of_a_bare_fabric() {
    refuses_lines(
        "fabric.ports = 32768\n",
        "",
        &[
            ("fabric.fifo_depth = 129", "at most 128 at 32768 ports"),
            ("fabric.messages = 'none.csv'", "none.csv: cannot be read: No such file"),
            ("fabric.messages = '.'", "cannot be read"),
            ("fabric.messages = '/dev/zero'", "is not a text file"),
            ("fabric.messages = [{ at = 0, from = 0, to = 32768, packets = 4 }]", "from 0 to 32767"),
            ("traffic.packets = [12, 7]", "a length that a message can have: 4, 5, 6, 8, 12"),
            ("traffic.packets = []", "at least one"),
            ("traffic.load = 1.5", "from 0 to 1, not 1.5"),
            ("traffic.accesses = 1", "it is for a machine"),
            ("bus.jitter = true", "no [machine] table"),
        ],
    );
    refuses_lines(
        "\n[fabric]\n",
        "",
        &[("ports = 12", "a power of two"), ("ports = 65536", "from 2 to 32768")],
    );
}

#[test]
fn bad_rows_of_a_message_file() {
    let folder = Folder::new();
    folder.write("a.toml", "[fabric]\nports = 8\nmessages = 'm.csv'");
    for (row, cause) in [
        ("0,8,1,4", "`from` must be a whole number from 0 to 7"),
        ("0,0,-1,4", "not `-1`"),
        ("0,0,1,7", "a length that a message can have"),
        ("0,0,1", "an empty cell"),
        ("0.5,0,1,4", "not `0.5`"),
        ("1.000,0,1,4", "not `1.000`"),
        ("1.25e1,0,1,4", "not `1.25e1`"),
        ("1.23457E+11,0,1,4", "not `1.23457E+11`"),
        ("99999999999999999999999,0,1,4", "a whole number"),
        ("1,000,0,1,4,x", "more cells"),
        ("#DIV/0!,0,1,4", "not `#DIV/0!`"),
        ("#N/A,#N/A,#N/A,#N/A", "not `#N/A`"),
        ("0,0,1,4,\"open", "never closed"),
        ("0,0,1,4,\"open\n0,0,1,4,\"again", "never closed"),
    ] {
        folder.write(
            "m.csv",
            format!("Title\r\nat,from,to,packets,note\r\n0,0,1,4\r\n\r\n{row}\r\n0,0,1,4\r\n"),
        );
        folder.refuses("run a.toml", &["error: m.csv:5: ", cause]);
    }
    folder
        .write("m.csv", "at,from,to,packets\n0,0,1,4\n0,0,8,4\n")
        .refuses("run a.toml", &["m.csv:3: ", "`to`"]);
    folder.write("m.csv", "Title\nat,from,packets\n").refuses("run a.toml", &["m.csv:2: ", "it lacks `to`"]);
    folder.write("m.csv", "at,from,to,packets,TO\n").refuses("run a.toml", &["m.csv:1: ", "two columns"]);
    folder.write("m.csv", "").refuses("run a.toml", &["m.csv:1: ", "the header needs"]);
}

#[test]
fn bad_columns_and_rows_of_a_file_to_replay() {
    let folder = Folder::new();
    folder.write("a.toml", "machine.clusters = 2\ntraffic.replay = 'r.csv'");
    for (name, cell, due) in
        [("datta", "0012", "data"), ("Strat", "7", "start"), ("stat", "timeout", "status")]
    {
        folder.write("r.csv", format!("master,op,address,size,{name}\n0,write,0x10,2,{cell}\n"));
        folder.refuses("run a.toml", &["r.csv:2: ", &format!("there is no column `{due}`")]);
    }
    folder.write("r.csv", "master,op,address,size\n#N/A,read,0x10,2\n").refuses("run a.toml", &["no master"]);
    folder.write("r.csv", "master,op,address,size,date,state,no,send\n0,write,0x10,2,2024-01-31,done,1,2\n");
    folder.passes("run a.toml --log a.csv.gz");
    folder.passes("run a.toml --set traffic.replay=a.csv.gz --log b.csv");
    assert_eq!(folder.read("b.csv"), folder.unpack("a.csv.gz"));
}

#[test]
fn bad_arguments() {
    let folder = Folder::new();
    folder.write("empty.toml", "").write("binary.toml", [0x7f, 0, 1]).write("a.cov", "something else");
    folder.write("deep.toml", format!("seed = {}", "[".repeat(100_000)));
    for (arguments, cause) in [
        ("run remote-raed", "did you mean `remote-read`?"),
        ("show remote-raed", "did you mean `remote-read`?"),
        ("run none.toml", "none.toml: cannot be read"),
        ("run empty.toml", "needs [machine] with `clusters`, or [fabric] with `ports`"),
        ("run binary.toml", "is not a text file"),
        ("run deep.toml", "deep.toml:1:"),
        ("run dma --set seed", "--set seed: a setting has the form KEY=VALUE"),
        ("run dma --set =1", "is not a key"),
        ("run dma --set fabric.depth=1", "--set fabric.depth=1: unknown key `depth` in [fabric]"),
        ("run dma --set master.1.node=1", "a list of 1"),
        ("run dma --set machine.clusters.x=1", "has no keys"),
        ("run dma --set machine.clusters=129", "from 1 to 128"),
        ("run dma --seed x", "--seed"),
        ("run dma --trace clk", "add --vcd FILE or --fst FILE"),
        ("run dma --vcd a.vcd --from 9 --to 8", "comes after --to"),
        ("run dma --vcd a.vcd --trace 'a[b'", "is malformed"),
        ("run dma --vcd a.fst", "use --fst"),
        ("run dma --fst /dev/stdout", "needs a regular file"),
        ("run dma --log -", "/dev/stdout"),
        ("coverage a.cov", "a.cov:1: expected"),
    ] {
        folder.refuses(arguments, &[cause]);
    }
}

#[test]
fn a_file_beyond_its_limit_is_refused_unread() {
    let folder = Folder::new();
    // Both are holes, which would be refused as binary if they were read.
    std::fs::File::create(folder.path("a.toml")).unwrap().set_len((16 << 20) + 1).unwrap();
    std::fs::File::create(folder.path("m.csv")).unwrap().set_len((1 << 30) + 1).unwrap();
    has(&folder.ends(2, "run a.toml").err, "the limit of 16 MiB");
    has(&folder.ends(2, "run header-shift --set fabric.messages=m.csv").err, "the limit of 1024 MiB");
}

#[test]
fn hostile_text_stays_text() {
    let folder = Folder::new();
    let name = "a\u{1b}[2J\n[dumpfile] \"$(touch x)\"\nPASSED";
    let word = r#"$'a\e[2J\n[dumpfile] "$(touch x)"\nPASSED'"#;
    folder.write(
        name,
        "machine.clusters = 1\nmaster = { node = 0, ops = { op = 'read', node = 0, expect = '01' } }",
    );
    folder.write("key.toml", "\"\\u001b]0;\\nerror: x\" = 1 # \u{9b}");
    let runs = [
        folder.ends(1, &format!("run {word} --vcd {word}.vcd")),
        folder.ends(2, &format!("run {word}.none")),
        folder.ends(2, &format!("run dma --set {word}=1")),
        folder.ends(2, &format!("signals dma {word}")),
        folder.ends(2, "run key.toml"),
    ];
    let view = folder.read(&format!("{name}.gtkw"));
    for text in runs.iter().flat_map(|ran| [&ran.out, &ran.err]).chain([&view]) {
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
        assert!(
            !text.contains("\nPASSED") && !text.contains("\n[dumpfile]") && !text.contains("\nerror"),
            "{text}"
        );
    }
    assert_eq!(folder.ends(1, &format!("run {word} --json")).json()["scenario"], name);
    let replay = runs[0].out.lines().find_map(|line| line.strip_prefix("replay: ")).unwrap();
    assert_eq!(folder.shell(replay).status, 1);
    assert!(!folder.path("x").exists());
}

#[test]
fn verilog_is_refused_with_its_cause_before_any_build() {
    let folder = Folder::new();
    folder.write("a.v", "").write("a.txt", "").write("steps.toml", "power_up = 0\nsteps = ['dance']");
    folder.refuses("verify gone.v", &["gone.v: cannot be read"]);
    folder.refuses("verify a.txt", &["a design is a .v or .sv file"]);
    folder.refuses("verify a.v --waive fairness", &["`fairness` is not a rule", "`switch-fairness`"]);
    folder.refuses("verify a.v --stimulus steps.toml", &["steps.toml:2:", "dance"]);
    folder.refuses("verify a.v --out a.txt", &["a.txt: cannot be written"]);
    folder.refuses("run dma --replace a.v", &["--replace a.v: the form is GLOB=DESIGN"]);
    for line in ["verify a.v", "run dma --replace *=a.v"] {
        let ran = folder.shell(&format!("env -u VERILATOR PATH=none \"$(type -p multiplus)\" {line}"));
        assert_eq!(ran.status, 2);
        has(&ran.err, "verilator: not found\n  Install Verilator 5 with `apt-get install");
    }
}

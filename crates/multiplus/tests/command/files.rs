//! Files as people save them give the same result as clean ones.

use crate::rig::Folder;

const MESSAGES: &str = "at,from,to,packets\n0,0,7,12\n100000,5,2,4\n";
const LOG: &str = "at,from,to,packets,injected,delivered\n0,0,7,12,1,17\n100000,5,2,4,100001,100009\n";

/// The text in each encoding and with each kind of line end.
fn encodings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        [b"# Latin-1: \xe9\n", text.as_bytes(), b"\x1a"].concat(),
    ]
}

#[test]
fn message_files() {
    let folder = Folder::new();
    folder.write("a.toml", "[fabric]\nports = 8\nmessages = 'm.csv'");
    let spelled = [
        &*MESSAGES.replace(',', ";"),
        &MESSAGES.replace(',', "\t"),
        &MESSAGES.replace(',', "   "),
        &MESSAGES.replace(',', " , ").to_uppercase(),
        &MESSAGES.replace('\n', ",,\n\n,,,\n"),
        &format!("Run 3, from the lab\n\nsep=,\n{MESSAGES}"),
        &format!("# {MESSAGES}# the end\n#7,0,1,4\n"),
        "\"To\",\"note\",\"Packets\",\"At\",\"From\"\n7,\"a, \"\"b\"\"\nc\",12,0,0\n\"2\",5\" disk,4,100000,5\n",
        "id,at,from,to,packets\n#1,0,0,7,12\n# a remark\n#2,100000,5,2,4\n",
        "at;from;to;packets\n0,0;0;7,00;12\n+100000;5.0;2;04\n",
        "at,from,to,packets\n0,0,7,1.200000000000000000e+01\n1e+05,5,2,4E0\n",
    ];
    for bytes in encodings(MESSAGES).into_iter().chain(spelled.map(Vec::from)) {
        folder.write("m.csv", &bytes).passes("run a.toml --log a.csv");
        assert_eq!(folder.read("a.csv"), LOG, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn scenarios() {
    let folder = Folder::new();
    let clean = "[machine]\nclusters = 2\n[[master]]\nnode = 1\n\
                 ops = [{ op = \"write\", node = 9, offset = 16, data = \"c0ffee00\" }]\n";
    let spelled = [
        clean.to_uppercase(),
        clean.replace(' ', "\u{a0}"),
        clean.replace(' ', "\t ").replace('\n', " \n\n"),
        clean.replace("c0ffee00", "0xC0FF_EE 00").replace("16", "16.0"),
        clean.replace("[[master]]", "[master]").replace("[{", "{").replace("}]", "}"),
    ];
    for bytes in encodings(clean).into_iter().chain(spelled.map(Vec::from)) {
        folder.write("a.toml", &bytes).passes("run a.toml --log a.csv");
        let row = folder.rows("a.csv").concat().join(",");
        assert_eq!(row, "1,write,0x24000010,4,0,94,ok,0,c0ffee00,", "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_scenario_can_come_through_a_pipe() {
    let ran = Folder::new().passes("show header-shift | multiplus run /dev/stdin --json");
    assert_eq!(ran.json()["cycles"], 14);
}

#[test]
fn a_file_that_is_read_in_pieces_loses_no_row_and_keeps_its_line_numbers() {
    let folder = Folder::new();
    folder.write("a.toml", "[fabric]\nports = 2\nmessages = 'm.csv'");
    let padding = "x".repeat(200);
    let rows: String = (0..5000).map(|row| format!("{},0,1,4,{padding}\n", 10 * row)).collect();
    let text = format!("A title\nat,from,to,packets,note\n{rows}");
    let quoted = text.replacen("40000,0,1,4,x", "40000,0,1,4,\"a\nb\"", 1).replacen("\"x", "\"\n#", 1);
    for bytes in encodings(&text).into_iter().chain([quoted.into()]) {
        folder.write("m.csv", bytes).passes("run a.toml --log a.csv");
        let delivered = folder.rows("a.csv").into_iter().map(|row| row[5].parse::<u64>().unwrap());
        assert!(delivered.eq((0..5000).map(|row| 10 * row + 5)));
    }
    folder.write("m.csv", text + "7,0,2,4\n").refuses("run a.toml", &["m.csv:5003: `to`"]);
}

//! A row or column is never silently taken for something else.

use multiplus_input::{Column, Error, Rows};

fn is_hex(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The `at` of each row.
fn read(text: &str) -> Result<Vec<u64>, Error> {
    let columns = [Column::numbers("at"), Column::numbers("to"), Column::new("data", is_hex).optional()];
    let (mut rows, mut all) = (Rows::new("a.csv", text, columns)?, Vec::new());
    while rows.advance()? {
        rows.number(1, 0..=9)?;
        all.push(rows.number(0, 0..=9)?);
    }
    Ok(all)
}

fn each_line_end(text: &str) -> [String; 3] {
    ["\n", "\r\n", "\r"].map(|end| text.replace('\n', end))
}

fn gives(text: &str, due: &[u64]) {
    for text in each_line_end(text) {
        assert_eq!(read(&text).as_deref(), Ok(due), "{text:?}");
    }
}

fn refuses(text: &str, line: usize, cause: &str) {
    for text in each_line_end(text) {
        let error = read(&text).expect_err(&text).to_string();
        assert!(error.starts_with(&format!("a.csv:{line}: ")) && error.contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn a_row_that_is_commented_out_is_left_out() {
    for row in ["# 2,2,0", "#2,2,0", "  # 2,2,0", "## 2,2,0", "#\t2,2,0", "# a, b, c", "#remark", "#a,2,b"] {
        gives(&format!("id,at,to\n1,1,0\n{row}\n3,3,0\n"), &[1, 3]);
        gives(&format!("id,at,to\n{row}\n3,3,0\n"), &[3]);
    }
    gives("at,to\n1,0\n#2,0\n# 2,0\n##2,0\n#Note,this\n3,0", &[1, 3]);
    gives("id,at,to\n#1,1,0\n# #2,2,0\n##2,2,0\n#3,3,0\n", &[1, 3]);
    gives("id at to\n1 1 0\n# 2 2 0\n#2 2 0\n", &[1]);
    gives("note,at,to\n,1,0\n#,2,0\n", &[1]);
}

#[test]
fn a_row_that_only_looks_like_a_comment_is_kept() {
    gives("id,at,to\n#1,1,0\n#2,2,0\n", &[1, 2]);
    gives("id,at,to,note\n#1,1,0\n#2,2,0,b\n", &[1, 2]);
    gives("id,at,to\n1,1,0\n\"#2\",2,0\n#N/A,3,0\n#REF!,4,0\n", &[1, 2, 3, 4]);
    gives("at,note,to\n1,# a,0\n", &[1]);
    refuses("at,to\n1,0\n\n#N/A,0\n", 4, "not `#N/A`");
    refuses("at,to\n#ЗНАЧ!,#ЗНАЧ!\n", 2, "not `#ЗНАЧ!`");
    refuses("id,at,to\n#1,1,0\n#2,x,0\n", 3, "not `x`");
}

#[test]
fn a_row_that_may_be_either_is_refused() {
    refuses("name,at,to\nfirst,1,0\n#second,2,0\n", 3, "`#second` may begin a comment or a row");
    for label in ["// 2", "//second", "-- second", "% second", ";2"] {
        refuses(&format!("id,at,to\n1,1,0\n{label},2,0\n"), 3, "may begin a comment or a row");
    }
    gives("id,at,to\n--,1,0\n--fast,2,0\n\"// 3\",3,0\n", &[1, 2, 3]);
}

#[test]
fn no_row_is_lost_in_a_title_or_a_quoted_cell() {
    refuses("Title\n1,0\nat,to\n2,0\n", 2, "comes before the header");
    refuses("at,to,note\n1,0,\"\n2,0,\"\n", 2, "never closed");
    gives("Run 3,of 12\n# 1,0\nat,to,note\n1,0,\"two\nlines, 3\"\n2,0,5\" disk\n3,0,8\" disk", &[1, 2, 3]);
}

#[test]
fn a_hash_before_a_header_of_spaces_shifts_no_column() {
    gives("# at to weight\n1 0 7\n", &[1]);
    gives("# at to\n7 1 0\n", &[1]);
}

#[test]
fn a_misspelt_column_is_refused_and_a_users_own_is_not() {
    for name in ["datta", "DTAA", "dat", "wdata", "data (hex)", "write_data"] {
        refuses(&format!("at,to,{name}\n1,0,\n2,0,00ff\n"), 3, "there is no column `data`");
    }
    gives("at,to,date,data_source,delta\n1,0,2024-01-31,cache,12\n", &[1]);
    gives("at,to,data,data2\n1,0,00,11\n", &[1]);
}

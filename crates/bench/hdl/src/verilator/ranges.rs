//! The declared ranges of ports, for versions of Verilator whose models have them all as falling.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use multiplus_input::Error;

use super::tool::{VERILATOR, quoting};

/// The left and right of each port's outermost packed range.
pub(super) type PortRanges = HashMap<String, (i64, i64)>;

pub(super) fn of_ports(mut arguments: Vec<OsString>, folder: &Path) -> Result<PortRanges, Error> {
    let path = folder.join("design.xml");
    arguments.extend(["--xml-only".into(), "--xml-output".into(), path.clone().into()]);
    let said = VERILATOR.run(&arguments)?;
    let xml = std::fs::read(&path).map_err(|_| {
        quoting(Error::new("verilator", "it does not describe the design's ports"), said.remarks.lines())
    })?;
    Ok(parse(&String::from_utf8_lossy(&xml)))
}

fn attribute<'a>(element: &'a str, name: &str) -> Option<&'a str> {
    element.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

/// Verilator writes an element on each line, and the top module first.
fn parse(xml: &str) -> PortRanges {
    let lines: Vec<&str> = xml.lines().map(str::trim).collect();
    let bound = |line: usize| {
        let digits = attribute(lines.get(line)?, "name")?.rsplit('h').next()?;
        u32::from_str_radix(digits, 16).ok().map(|bits| i64::from(bits as i32))
    };
    let range = |port: &str| {
        let mut id = attribute(port, "dtype_id")?;
        // Through names of types and unpacked arrays, which cannot go deeper than there are lines.
        for _ in &lines {
            let place =
                lines.iter().position(|line| line.contains("dtype ") && attribute(line, "id") == Some(id))?;
            let side = |name| attribute(lines[place], name)?.parse().ok();
            match lines[place].split(' ').next()? {
                "<basicdtype" => return side("left").zip(side("right")),
                "<packarraydtype" => return bound(place + 2).zip(bound(place + 3)),
                _ => id = attribute(lines[place], "sub_dtype_id")?,
            }
        }
        None
    };
    let top =
        lines.iter().skip_while(|line| !line.contains("topModule=")).take_while(|line| **line != "</module>");
    let ports = top.filter(|line| line.starts_with("<var ") && line.contains(" pinIndex="));
    ports.filter_map(|port| Some((attribute(port, "name")?.into(), range(port)?))).collect()
}

//! Reads a value change dump from a running simulator.

use std::io::BufRead;

use rustc_hash::FxHashMap;

use crate::Result;

/// A variable of the dump. Several names may share a `code`.
#[derive(Clone, Copy)]
pub struct Variable {
    pub code: usize,
    pub width: usize,
}

pub struct Dump<R> {
    input: R,
    line: Vec<u8>,
    /// The time of the changes that come next, or none after the last.
    time: Option<u64>,
    /// By their dotted names below the scope `dut`.
    pub variables: FxHashMap<String, Variable>,
}

/// Simulators count identifiers up in base 94, so these numbers are dense enough to index with.
fn code(identifier: &[u8]) -> usize {
    identifier.iter().rev().fold(0, |code, &digit| code * 94 + usize::from(digit - b' '))
}

impl<R: BufRead> Dump<R> {
    /// Reads the header.
    pub fn new(mut input: R) -> Result<Self> {
        let (mut variables, mut scopes, mut line) = (FxHashMap::default(), Vec::new(), String::new());
        loop {
            line.clear();
            if input.read_line(&mut line)? == 0 {
                return Err("the simulator ended within the dump's header".into());
            }
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                // Some versions of Verilator write `stage(0)`.
                ["$scope", _, name, ..] => scopes.push(name.replace('(', "[").replace(')', "]")),
                ["$upscope", ..] => drop(scopes.pop()),
                ["$var", _, width, identifier, name, ..] => {
                    if let Some((_, path)) = format!("{}.{name}", scopes.join(".")).split_once("dut.") {
                        let variable = Variable { code: code(identifier.as_bytes()), width: width.parse()? };
                        variables.insert(path.to_owned(), variable);
                    }
                }
                ["$enddefinitions", ..] => {
                    return Ok(Self { input, line: Vec::new(), time: Some(0), variables });
                }
                _ => {}
            }
        }
    }

    /// Visits the changes up to and including `time`, each as its variable's code and its digits.
    ///
    /// # Errors
    /// If the dump ended before that time.
    pub fn advance(&mut self, time: u64, mut visit: impl FnMut(usize, &[u8])) -> Result<()> {
        while let Some(now) = self.time.filter(|&now| now <= time) {
            self.line.clear();
            if self.input.read_until(b'\n', &mut self.line)? == 0 {
                self.time = None;
                if now == time {
                    return Ok(());
                }
            }
            match self.line.trim_ascii() {
                [b'#', digits @ ..] => self.time = Some(str::from_utf8(digits)?.parse()?),
                [b'b', change @ ..] => {
                    let space =
                        change.iter().rposition(|&byte| byte == b' ').ok_or("the dump is cut short")?;
                    visit(code(&change[space + 1..]), &change[..space]);
                }
                [digit @ (b'0' | b'1' | b'x' | b'z'), identifier @ ..] => visit(code(identifier), &[*digit]),
                [] | [b'$', ..] => {}
                other => return Err(format!("the simulator said: {}", other.escape_ascii()).into()),
            }
        }
        self.time.map(drop).ok_or_else(|| "the simulator ended early".into())
    }
}

/// `width` bits of a vector from bit `offset` up, or none if any of them is x or z.
pub fn field(digits: &[u8], offset: usize, width: usize) -> Option<u64> {
    let end = digits.len().saturating_sub(offset);
    // A shortened vector goes on with zeros, or with its first digit if that is unknown.
    if end == 0 && !matches!(digits[0], b'0' | b'1') {
        return None;
    }
    digits[end.saturating_sub(width)..end]
        .iter()
        .try_fold(0, |value, &digit| matches!(digit, b'0' | b'1').then(|| value << 1 | u64::from(digit & 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_of_shortened_vectors() {
        assert_eq!(field(b"101101", 2, 3), Some(0b011));
        assert_eq!(field(b"11", 1, 8), Some(1));
        assert_eq!(field(b"11", 4, 2), Some(0));
        assert_eq!(field(b"x01", 0, 2), Some(1));
        assert_eq!(field(b"x01", 1, 2), None);
        assert_eq!(field(b"z", 4, 2), None);
    }

    #[test]
    fn a_dump_that_ends_early_is_an_error() {
        let text = "$scope module dut $end\n$var wire 1 ! a $end\n$enddefinitions $end\n#3\n1!\n#5\n0!\n";
        let mut dump = Dump::new(text.as_bytes()).unwrap();
        let mut seen = Vec::new();
        for time in [3, 5] {
            dump.advance(time, |_, digits| seen.push((time, digits[0]))).unwrap();
        }
        assert_eq!(seen, [(3, b'1'), (5, b'0')]);
        assert!(dump.advance(7, |_, _| {}).is_err());
    }
}

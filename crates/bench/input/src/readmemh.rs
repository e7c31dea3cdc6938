//! The files of Verilog's `$readmemh`: words in hex, `@` addresses, and comments.

use std::io::{self, Write};

use crate::error::{Error, quoted};

/// Bytes that follow each other, each run with the place of its first.
pub type Runs = Vec<(usize, Vec<u8>)>;

/// Each token, with its place in the text. A comment that never ends is given as its `/*`.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_blank = |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\x1a');
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(is_blank);
            rest = match rest.get(..2) {
                Some("//") => rest.trim_start_matches(|letter| !matches!(letter, '\n' | '\r')),
                Some("/*") if rest[2..].contains("*/") => rest[2..].split_once("*/")?.1,
                _ => break,
            };
        }
        let first = rest.chars().next()?.len_utf8();
        let length = rest[first..]
            .find(|letter| is_blank(letter) || letter == '/')
            .map_or(rest.len(), |more| first + more);
        let (place, token) = (text.len() - rest.len(), &rest[..length]);
        rest = &rest[length..];
        Some((place, token))
    })
}

fn digits(token: &str) -> Result<Vec<u8>, String> {
    let bare = token.strip_prefix("0x").or(token.strip_prefix("0X")).unwrap_or(token);
    let digit = |letter: char| letter.to_digit(16).map(|digit| digit as u8).ok_or(letter);
    match bare.chars().filter(|&letter| letter != '_').map(digit).collect::<Result<Vec<u8>, char>>() {
        Ok(digits) if !digits.is_empty() => Ok(digits),
        _ if token.starts_with("/*") => Err("this comment never ends".into()),
        _ if token.starts_with(':') => {
            Err("this is Intel HEX; convert it to a binary or a `$readmemh` file".into())
        }
        Err('x' | 'X' | 'z' | 'Z') => {
            Err(format!("{} has an x or a z, which memory cannot hold", quoted(token)))
        }
        _ => Err(format!("{} is not a number in hex", quoted(token))),
    }
}

/// The bytes of the file `name`, which must lie within the first `room`. Words are big-endian, and an address
/// counts words. Without `word_bytes`, all must be written with as many bytes.
pub fn read(name: &str, text: &str, word_bytes: Option<usize>, room: usize) -> Result<Runs, Error> {
    let (mut runs, mut width, mut next) = (Runs::new(), word_bytes, 0_usize);
    for (place, token) in tokens(text) {
        let error = |cause: String| Error::in_text(name, text, place, cause);
        if let Some(address) = token.strip_prefix('@') {
            let more = |address: usize, digit: u8| address.saturating_mul(16).saturating_add(digit.into());
            next = digits(address).map_err(error)?.into_iter().fold(0, more);
            continue;
        }
        let digits = digits(token).map_err(error)?;
        let (written, width) = (digits.len().div_ceil(2), *width.get_or_insert(digits.len().div_ceil(2)));
        let significant = &digits[digits.iter().take_while(|&&digit| digit == 0).count()..];
        if word_bytes.is_none() && written != width {
            return Err(error(format!(
                "this word has {written} bytes and the first has {width}, so their width is in doubt; set `word_bytes`"
            )));
        } else if significant.len() > 2 * width {
            return Err(error(format!("{} does not fit in a word of {width} bytes", quoted(token))));
        } else if next.saturating_add(1).saturating_mul(width) > room {
            return Err(error("this word lies beyond the end of the memory".into()));
        }
        let value =
            significant.rchunks(2).rev().map(|pair| pair.iter().fold(0, |byte, digit| byte << 4 | digit));
        let word = std::iter::repeat_n(0, width - value.len()).chain(value);
        match runs.last_mut().filter(|(first, bytes)| first + bytes.len() == next * width) {
            Some((_, bytes)) => bytes.extend(word),
            None => runs.push((next * width, word.collect())),
        }
        next += 1;
    }
    Ok(runs)
}

/// Writes words of one byte, 16 to a line. With `is_sparse`, lines of zeros are left out.
pub fn write(out: &mut impl Write, bytes: &[u8], is_sparse: bool) -> io::Result<()> {
    let lines = (0..).step_by(16).zip(bytes.chunks(16));
    for (address, line) in
        lines.filter(|&(address, line)| !is_sparse || address == 0 || line.iter().any(|&byte| byte != 0))
    {
        write!(out, "@{address:07x}")?;
        line.iter().try_for_each(|byte| write!(out, " {byte:02x}"))?;
        writeln!(out)?;
    }
    Ok(())
}

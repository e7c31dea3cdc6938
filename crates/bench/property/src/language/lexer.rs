//! A property's words, numbers and operators. What SystemVerilog has beyond the subset is refused here.

use std::ops::Range;

use multiplus_input::quoted;

use super::syntax::{Flaw, Literal, flaw};

const MOST_BYTES: usize = 16_384;
const MOST_TOKENS: usize = 1000;

const SYMBOLS: &str = "|-> |=> [-> [+] ## [* && || == != <= >= ~& ~| ~^ ^~ ( ) [ ] : , $ @ ! ~ & | ^ + - < >";
const OTHER_SYMBOLS: &str =
    "=== !== ==? !=? <-> #-# #=# <<< >>> &&& [= -> << >> ** ++ -- +: -: :: += -= * / % ? { } = # ; ` \"";
const OTHER_WORDS: &str = "accept_on always assert assume case cover dist else endproperty endsequence eventually \
    first_match if implies inside intersect let negedge nexttime property reject_on s_always s_nexttime s_until \
    s_until_with sequence strong sync_accept_on sync_reject_on until_with weak within";

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    /// Empty at the end.
    pub text: &'a str,
    pub span: Range<usize>,
    pub literal: Option<Literal>,
}

pub(super) fn outside_the_subset<T>(at: usize, word: &str) -> Result<T, Flaw> {
    let hint = match word {
        "===" | "!==" => "; no signal is ever x or z, so write `==` or `!=`",
        "=" => "; `==` compares",
        "->" | "implies" => "; write `|->`",
        "eventually" => "; write `s_eventually`, or `##[m:n]`",
        "always" => "; an attempt begins in every cycle anyway",
        "assert" | "assume" | "cover" | "property" | ";" => {
            "; give only what stands within `assert property (…);`"
        }
        "\"" => "; a state's name has no quotes",
        _ => "",
    };
    flaw(at, format_args!("{} is outside the supported subset of SystemVerilog{hint}", quoted(word)))
}

pub(super) fn tokens(text: &str) -> Result<Vec<Token<'_>>, Flaw> {
    if text.len() > MOST_BYTES {
        return flaw(0, format_args!("a property has at most {MOST_BYTES} bytes"));
    }
    let (mut tokens, mut at) = (Vec::new(), 0);
    loop {
        at = after_blanks(text, at)?;
        let (length, literal) = token(&text[at..], at)?;
        tokens.push(Token { text: &text[at..at + length], span: at..at + length, literal });
        match length {
            0 => return Ok(tokens),
            _ if tokens.len() > MOST_TOKENS => {
                return flaw(at, format_args!("a property has at most {MOST_TOKENS} words and operators"));
            }
            _ => at += length,
        }
    }
}

fn after_blanks(text: &str, start: usize) -> Result<usize, Flaw> {
    let mut rest = text[start..].trim_start();
    loop {
        let at = text.len() - rest.len();
        rest = match (rest.strip_prefix("//"), rest.strip_prefix("/*").map(|rest| rest.split_once("*/"))) {
            (Some(comment), _) => comment.split_once('\n').unwrap_or_default().1,
            (_, Some(Some((_, after)))) => after,
            (_, Some(None)) => return flaw(at, "this comment never ends"),
            _ => return Ok(at),
        }
        .trim_start();
    }
}

fn run_of(text: &str, also: &str) -> usize {
    text.find(|letter: char| !letter.is_ascii_alphanumeric() && !also.contains(letter)).unwrap_or(text.len())
}

/// The length of the token that `rest` begins with.
fn token(rest: &str, at: usize) -> Result<(usize, Option<Literal>), Flaw> {
    let Some(first) = rest.chars().next() else { return Ok((0, None)) };
    if first.is_ascii_digit() || first == '\'' {
        let word = &rest[..run_of(rest, "_'.?")];
        let refuse = |cause| Flaw { at, cause: format!("{} {cause}", quoted(word)) };
        return Ok((word.len(), Some(literal(word).map_err(refuse)?)));
    }
    if first.is_ascii_alphabetic() || first == '_' || first == '$' {
        let word = &rest[..1 + run_of(&rest[1..], "_.")];
        let is_other = OTHER_WORDS.split_whitespace().any(|other| other == word);
        return if is_other { outside_the_subset(at, word) } else { Ok((word.len(), None)) };
    }
    let longest = |list: &'static str| list.split(' ').find(|symbol| rest.starts_with(symbol)).unwrap_or("");
    match (longest(SYMBOLS), longest(OTHER_SYMBOLS)) {
        ("", "") => flaw(at, format_args!("{} cannot be part of a property", quoted(&first.to_string()))),
        (own, other) if other.len() > own.len() => outside_the_subset(at, other),
        (own, _) => Ok((own.len(), None)),
    }
}

fn literal(word: &str) -> Result<Literal, &'static str> {
    const FORMS: &str = "is not a number of at most 64 bits, such as 12, 4'b1010 or 'hff";
    let word = word.replace('_', "").to_ascii_lowercase();
    let fitting = |value: u64| if value >> 32 == 0 { 32 } else { 64 };
    let Some((size, based)) = word.split_once('\'') else {
        let value: u64 = word.parse().map_err(|_| FORMS)?;
        return Ok(if value >> 31 == 0 {
            Literal::Integer(value)
        } else {
            Literal::Sized { value, width: 64 }
        });
    };
    let (radix, digits) = match based.split_at_checked(1).ok_or(FORMS)? {
        ("0", "") if size.is_empty() => return Ok(Literal::Sized { value: 0, width: 1 }),
        ("1", "") if size.is_empty() => return Ok(Literal::Ones),
        _ if based.contains(['x', 'z', '?']) => return Err("has x or z, which no signal ever is"),
        ("s", _) => return Err("is signed, which is outside the supported subset of SystemVerilog"),
        ("b", digits) => (2, digits),
        ("o", digits) => (8, digits),
        ("d", digits) => (10, digits),
        ("h", digits) => (16, digits),
        _ => return Err(FORMS),
    };
    let value = u64::from_str_radix(digits, radix).map_err(|_| FORMS)?;
    match if size.is_empty() { Ok(fitting(value)) } else { size.parse() } {
        Ok(width @ 1..=64) if value.unbounded_shr(width) == 0 => Ok(Literal::Sized { value, width }),
        Ok(1..=64) => Err("does not fit in its own width"),
        _ => Err("must have 1 to 64 bits"),
    }
}

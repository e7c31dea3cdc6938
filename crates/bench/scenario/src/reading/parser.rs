//! TOML into a tree, from the events of `toml_parser`.

use std::borrow::Cow;

use multiplus_input::quoted;
use rustc_hash::FxHashMap;
use toml_parser::decoder::ScalarKind;
use toml_parser::lexer::{Token, TokenKind};
use toml_parser::parser::{self, Event, EventKind, EventReceiver, RecursionGuard};
use toml_parser::{ErrorSink, Expected, ParseError, Source, Span};

use super::tree::{Children, Id, Key, Made, Origin, ROOT, Tree, Value};

const DEEPEST: usize = 32;

/// The origin of a fault in the syntax, and its cause.
pub(super) type Malformed = (Origin, String);
type Grammar = fn(&[Token], &mut dyn EventReceiver, &mut dyn ErrorSink);

pub(super) struct Parser<'a> {
    tree: &'a mut Tree,
    source: Source<'a>,
    /// That of every node, if the text is not the scenario's own.
    origin: Option<Origin>,
    /// The table of the last header, and the tables and lists that are open within it.
    section: Id,
    open: Vec<Id>,
    /// The parts of the key that is being read.
    keys: Vec<(Key, Origin)>,
    /// Lists whose first items have been parsed ahead, by the byte of their `[`.
    begun: FxHashMap<usize, Id>,
}

impl<'a> Parser<'a> {
    pub fn new(tree: &'a mut Tree, text: &'a str, origin: Option<Origin>) -> Self {
        let (source, begun) = (Source::new(text), FxHashMap::default());
        Self { tree, source, origin, section: ROOT, open: Vec::new(), keys: Vec::new(), begun }
    }

    /// The text as one value, which has no parent yet.
    pub fn value(mut self) -> Option<Id> {
        let holder = self.tree.add(Value::List(Children::default()), 0);
        self.parse(&self.source.lex().into_vec(), parser::parse_value, Some(holder)).ok()?;
        self.tree.children(holder).next()
    }

    /// Adds the text's keys to the tree. Tokens take fifteen times the room of their text, so each
    /// line, and each item of a list, is parsed and let go of as soon as it ends.
    pub fn document(mut self) -> Result<(), Malformed> {
        use TokenKind::*;
        let is_blank = |token: &Token| matches!(token.kind(), Whitespace | Newline | Comment);
        let (mut line, mut brackets) = (Vec::<Token>::new(), Vec::new());
        for token in self.source.lex() {
            // A line that begins with a bracket is a header.
            let list = brackets
                .last()
                .copied()
                .filter(|&at: &usize| line[at].kind() == LeftSquareBracket && brackets[0] > 0);
            if is_blank(&token) && line.len() == list.map_or(0, |at| at + 1) {
                continue;
            }
            line.push(token);
            match (token.kind(), list) {
                (LeftSquareBracket | LeftCurlyBracket, _) if brackets.len() > DEEPEST => break,
                (LeftSquareBracket | LeftCurlyBracket, _) => brackets.push(line.len() - 1),
                (RightSquareBracket | RightCurlyBracket, _) => _ = brackets.pop(),
                (Comma, Some(at)) => {
                    let end = line[..line.len() - 1].iter().rposition(|token| !is_blank(token)).unwrap_or(at);
                    let id = self.list(line[at].span());
                    // The grammar of the whole line words an error better, but also finds the list unclosed.
                    if let Err(error) = self.parse(&line[at + 1..=end], parser::parse_value, Some(id)) {
                        let whole = self.parse(&line, parser::parse_document, None).err();
                        return Err(whole
                            .filter(|(at, _)| *at as usize <= token.span().start())
                            .unwrap_or(error));
                    }
                    line.truncate(at + 1);
                }
                (Newline, _) if brackets.is_empty() => {
                    self.parse(&line, parser::parse_document, None)?;
                    line.clear();
                }
                _ => {}
            }
        }
        self.parse(&line, parser::parse_document, None)
    }

    fn parse(&mut self, tokens: &[Token], grammar: Grammar, within: Option<Id>) -> Result<(), Malformed> {
        let (mut events, mut error) = (Vec::<Event>::new(), None::<ParseError>);
        grammar(tokens, &mut RecursionGuard::new(&mut events, DEEPEST as u32), &mut error);
        error.map_or(Ok(()), |error| Err(self.malformed(&error)))?;
        (self.open, self.keys) = (within.into_iter().collect(), Vec::new());
        events.iter().try_for_each(|event| self.take(event))
    }

    fn malformed(&self, error: &ParseError) -> Malformed {
        let word = |expected: &Expected| match expected {
            Expected::Literal("\n") => Some("newline".into()),
            Expected::Literal(literal) => Some(format!("`{literal}`")),
            Expected::Description(words) => Some(words.to_string()),
            _ => None,
        };
        let expected: Vec<String> = error.expected().into_iter().flatten().filter_map(word).collect();
        let cause =
            format!("{}{}", error.description(), if expected.is_empty() { "" } else { ", expected " });
        (
            self.origin(error.unexpected().or(error.context()).unwrap_or_default()),
            cause + &expected.join(", "),
        )
    }

    fn origin(&self, span: Span) -> Origin {
        self.origin.unwrap_or(span.start() as Origin)
    }

    fn list(&mut self, bracket: Span) -> Id {
        let (origin, list) = (self.origin(bracket), Value::List(Children::none(Made::Inline)));
        *self.begun.entry(bracket.start()).or_insert_with(|| self.tree.add(list, origin))
    }

    fn take(&mut self, event: &Event) -> Result<(), Malformed> {
        let origin = self.origin(event.span());
        match event.kind() {
            EventKind::SimpleKey if self.keys.len() == DEEPEST => {
                return Err((origin, "this key has too many parts".into()));
            }
            EventKind::SimpleKey => {
                let key = self.tree.key(&self.decode(event)?.0).map_err(|cause| (origin, cause))?;
                self.keys.push((key, origin));
            }
            EventKind::Scalar => {
                let value = self.scalar(event)?;
                let id = self.tree.add(value, origin);
                self.attach(id)?;
            }
            EventKind::InlineTableOpen | EventKind::ArrayOpen => {
                let id = match event.kind() {
                    EventKind::ArrayOpen => self.list(event.span()),
                    _ => self.tree.add(Value::Table(Children::none(Made::Inline)), origin),
                };
                self.begun.remove(&event.span().start());
                self.attach(id)?;
                self.open.push(id);
            }
            EventKind::InlineTableClose | EventKind::ArrayClose => _ = self.open.pop(),
            EventKind::StdTableClose => self.header(false)?,
            EventKind::ArrayTableClose => self.header(true)?,
            _ => {}
        }
        Ok(())
    }

    fn decode(&self, event: &Event) -> Result<(Cow<'a, str>, ScalarKind), Malformed> {
        let (mut text, mut kind, mut error) = (Cow::Borrowed(""), ScalarKind::String, None::<ParseError>);
        match self.source.get(event) {
            Some(raw) if event.kind() == EventKind::Scalar => kind = raw.decode_scalar(&mut text, &mut error),
            raw => raw.iter().for_each(|raw| raw.decode_key(&mut text, &mut error)),
        }
        error.map_or(Ok((text, kind)), |error| Err(self.malformed(&error)))
    }

    fn scalar(&mut self, event: &Event) -> Result<Value, Malformed> {
        let (text, kind) = self.decode(event)?;
        let value = match kind {
            ScalarKind::String => Some(Value::Text(self.tree.pool(&text))),
            ScalarKind::Boolean(boolean) => Some(Value::Boolean(boolean)),
            ScalarKind::Float => text.parse().ok().map(Value::Float),
            ScalarKind::Integer(radix) => i128::from_str_radix(&text, radix.value())
                .ok()
                .and_then(|whole| whole.try_into().ok())
                .map(Value::Whole),
            ScalarKind::DateTime => None,
        };
        Ok(value.unwrap_or_else(|| Value::Other(self.tree.pool(&text))))
    }

    /// Puts a value in the open list, or under the key that has been read.
    fn attach(&mut self, id: Id) -> Result<(), Malformed> {
        let mut parent = self.open.last().copied().unwrap_or(self.section);
        let last = self.keys.pop();
        let (key, origin) = last.unwrap_or((Key::default(), self.tree.node(id).origin));
        for part in std::mem::take(&mut self.keys) {
            let table = Value::Table(Children::none(Made::ByDottedKey));
            parent = self.enter(parent, part, table, |value| {
                matches!(value, Value::Table(Children { made: Made::ByDottedKey | Made::InPassing, .. }))
            })?;
        }
        if let Some(first) = last.and_then(|_| self.tree.child(parent, key)) {
            return Err(self.twice(first, origin));
        }
        self.tree.adopt(parent, id, key, origin);
        Ok(())
    }

    /// Opens the table of a `[header]`, or a new one in the list of a `[[header]]`.
    fn header(&mut self, is_listed: bool) -> Result<(), Malformed> {
        let is_list = |value| matches!(value, Value::List(Children { made: Made::ByHeader, .. }));
        let (last, mut parent) = (self.keys.pop().unwrap_or_default(), ROOT);
        for part in std::mem::take(&mut self.keys) {
            let is_open =
                |value| is_list(value) || matches!(value, Value::Table(own) if own.made != Made::Inline);
            parent = self.enter(parent, part, Value::Table(Children::default()), is_open)?;
            if let Value::List(tables) = self.tree.node(parent).value {
                parent = tables.last;
            }
        }
        let new = Children::none(Made::ByHeader);
        if is_listed {
            let (list, table) = (
                self.enter(parent, last, Value::List(new), is_list)?,
                self.tree.add(Value::Table(new), last.1),
            );
            self.section = self.tree.adopt(list, table, Key::default(), last.1);
        } else {
            let is_implied = |value| matches!(value, Value::Table(Children { made: Made::InPassing, .. }));
            self.section = self.enter(parent, last, Value::Table(new), is_implied)?;
            if let Value::Table(own) = &mut self.tree.nodes[self.section as usize].value {
                own.made = Made::ByHeader;
            }
        }
        Ok(())
    }

    /// A table's child: a `new` one, or one that is there already and `may_grow`.
    fn enter(
        &mut self,
        table: Id,
        (key, origin): (Key, Origin),
        new: Value,
        may_grow: impl Fn(Value) -> bool,
    ) -> Result<Id, Malformed> {
        let Some(child) = self.tree.child(table, key) else {
            let child = self.tree.add(new, origin);
            return Ok(self.tree.adopt(table, child, key, origin));
        };
        let node = self.tree.node(child);
        if node.key == key && may_grow(node.value) { Ok(child) } else { Err(self.twice(child, origin)) }
    }

    fn twice(&self, first: Id, origin: Origin) -> Malformed {
        (origin, format!("duplicate key: {} is given twice", quoted(self.tree.name(first))))
    }
}

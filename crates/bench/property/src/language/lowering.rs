//! Splitting a property into its Boolean conditions, and the [`Goal`] that it sets over them.

use std::sync::Arc;

use super::syntax::{Bounds, Flaw, Form, Parsed, Syntax, Temporal, flaw};
use crate::automaton::goal::Goal;
use crate::automaton::sequence::{Sequence, Test};

const MOST_CONDITIONS: usize = 64;
/// Each count of these is a state of its own, whereas a condition's repeats only need a timer.
const MOST_REPEATS: u64 = 4096;
const MOST_PARTS: usize = 4096;

/// A property, ready for any hardware.
#[derive(Debug)]
pub(crate) struct Lowered {
    /// Each is a bit of a letter.
    pub conditions: Vec<Syntax>,
    pub disable: Option<Test>,
    pub goal: Goal,
    pub has_antecedent: bool,
}

pub(crate) fn lower(parsed: &Parsed, text: &str) -> Result<Lowered, Flaw> {
    let mut lowering = Lowering { text, conditions: Vec::new(), has_antecedent: false };
    let disable = parsed.disable.as_ref().map(|condition| lowering.test(condition)).transpose()?;
    let goal = lowering.goal(&parsed.body, true)?;
    Ok(Lowered { conditions: lowering.conditions, disable, goal, has_antecedent: lowering.has_antecedent })
}

struct Lowering<'a> {
    text: &'a str,
    conditions: Vec<Syntax>,
    has_antecedent: bool,
}

fn require_expression(syntax: &Syntax) -> Result<(), Flaw> {
    match syntax.operands() {
        Some(operands) => operands.iter().try_for_each(require_expression),
        None => flaw(
            syntax.span.start,
            "a value is needed here, not a sequence or property; those join by `and` and `or`",
        ),
    }
}

fn is_sequence(syntax: &Syntax) -> bool {
    match &syntax.form {
        Form::Temporal(Temporal::And | Temporal::Or, both) => both.iter().all(is_sequence),
        Form::Temporal(operator, _) => *operator == Temporal::Throughout,
        form => !matches!(form, Form::Not(_) | Form::Eventually(_)),
    }
}

impl Lowering<'_> {
    fn test(&mut self, syntax: &Syntax) -> Result<Test, Flaw> {
        require_expression(syntax)?;
        let is_same = |known: &Syntax| self.text[known.span.clone()] == self.text[syntax.span.clone()];
        let place = self.conditions.iter().position(is_same).unwrap_or(self.conditions.len());
        if place == MOST_CONDITIONS {
            return flaw(
                syntax.span.start,
                format_args!("a property has at most {MOST_CONDITIONS} conditions"),
            );
        }
        self.conditions.extend((place == self.conditions.len()).then(|| syntax.clone()));
        Ok(Test::of(place))
    }

    fn sequence(&mut self, syntax: &Syntax) -> Result<Sequence, Flaw> {
        let at = syntax.span.start;
        let counted = |body, bounds: Bounds| match bounds.most.unwrap_or(bounds.least) {
            ..=MOST_REPEATS => Ok(Sequence::repeat(body, bounds)),
            _ => flaw(at, format_args!("a sequence or `[->` repeats at most {MOST_REPEATS} times")),
        };
        let sequence = match &syntax.form {
            _ if !is_sequence(syntax) => return flaw(at, "a sequence is needed here, not a property"),
            Form::Delay(None, bounds, after) => {
                Sequence::run(Test::ALWAYS, *bounds).then(self.sequence(after)?)
            }
            Form::Delay(Some(before), bounds, after) => {
                match Sequence::delay(self.sequence(before)?, *bounds, self.sequence(after)?) {
                    Some(sequence) => sequence,
                    None => return flaw(at, "this can never match, since `##0` has an empty side"),
                }
            }
            Form::Repeat(body, bounds) if body.operands().is_some() => {
                Sequence::run(self.test(body)?, *bounds)
            }
            Form::Repeat(body, bounds) => counted(self.sequence(body)?, *bounds)?,
            Form::Goto(condition, bounds) => {
                let test = self.test(condition)?;
                counted(Sequence::run(!test, Bounds::ANY).then(Sequence::run(test, Bounds::ONCE)), *bounds)?
            }
            Form::Temporal(Temporal::Throughout, both) => {
                self.sequence(&both[1])?.throughout(self.test(&both[0])?)
            }
            Form::Temporal(Temporal::And, both) => self.sequence(&both[0])?.and(self.sequence(&both[1])?),
            Form::Temporal(_, both) => self.sequence(&both[0])?.or(self.sequence(&both[1])?),
            _ => Sequence::run(self.test(syntax)?, Bounds::ONCE),
        };
        if sequence.parts() > MOST_PARTS {
            return flaw(at, format_args!("this sequence unfolds into more than {MOST_PARTS} parts"));
        }
        Ok(sequence)
    }

    /// The antecedents of an `is_outermost` goal are the property's triggers.
    fn goal(&mut self, syntax: &Syntax, is_outermost: bool) -> Result<Goal, Flaw> {
        let at = syntax.span.start;
        Ok(match &syntax.form {
            _ if is_sequence(syntax) => match self.sequence(syntax)? {
                sequence if sequence.may_end() => {
                    return flaw(at, "this sequence can match no cycles at all, which a property may not");
                }
                sequence => Goal::Matches(vec![sequence]),
            },
            Form::Not(inner) => !self.goal(inner, is_outermost)?,
            Form::Eventually(inner) => Goal::Eventually(self.goal(inner, false)?.into()),
            Form::Temporal(Temporal::Until, both) => {
                Goal::Until(Arc::new([self.goal(&both[0], false)?, self.goal(&both[1], false)?]))
            }
            Form::Temporal(operator @ (Temporal::And | Temporal::Or), both) => {
                let both = vec![self.goal(&both[0], is_outermost)?, self.goal(&both[1], is_outermost)?];
                if *operator == Temporal::And { Goal::all(both) } else { Goal::any(both) }
            }
            Form::Temporal(operator, both) => {
                let (antecedent, then) = (self.sequence(&both[0])?, Arc::new(self.goal(&both[1], false)?));
                if antecedent == Sequence::Empty {
                    return flaw(at, "this antecedent matches no cycles at all");
                }
                self.has_antecedent |= is_outermost;
                let is_delayed = *operator == Temporal::ImpliesNext;
                // An empty match ends in the cycle before the first.
                let at_once = (is_delayed && antecedent.may_end()).then(|| Goal::clone(&then));
                let implies =
                    Goal::Implies { ways: vec![antecedent], then, is_delayed, is_trigger: is_outermost };
                Goal::all(at_once.into_iter().chain([implies]).collect())
            }
            _ => unreachable!("all else is a sequence"),
        })
    }
}

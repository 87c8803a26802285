//! `#if` within an item. Its arms may each open a brace that is closed only once, so one arm is
//! followed. The choice need not be the preprocessor's, as long as it is the same each time.

use std::ops::Range;

use super::{range, rest_of_line};
use crate::lexer::Token;

/// The directive that `tokens` start with.
pub fn directive(tokens: &[Token]) -> &[Token] {
    &tokens[..1 + rest_of_line(&tokens[1..]).len()]
}

/// Each directive in these tokens, with where it starts.
fn directives(tokens: &[Token]) -> impl Iterator<Item = (usize, &[Token])> {
    let starts = (0..tokens.len()).filter(|&at| tokens[at].is("#") && tokens[at].starts_line);
    starts.map(|at| (at, directive(&tokens[at..])))
}

fn keyword(directive: &[Token]) -> &str {
    directive.get(1).map_or("", |word| &word.text)
}

fn opens(directive: &[Token]) -> bool {
    matches!(keyword(directive), "if" | "ifdef" | "ifndef")
}

pub fn ends_arm(directive: &[Token]) -> bool {
    matches!(keyword(directive), "else" | "elif" | "endif")
}

pub fn conditional_lines(tokens: &[Token]) -> Vec<Range<usize>> {
    let lines = directives(tokens).filter(|(_, line)| opens(line) || ends_arm(line));
    lines.map(|(_, line)| range(&line[0]).start..range(&line[line.len() - 1]).end).collect()
}

/// If `tokens` start with `#if 0`, how many there are before its `#else` or `#endif`.
pub fn switched_off_length(tokens: &[Token]) -> Option<usize> {
    if !matches!(directive(tokens), [_, word, value] if word.is("if") && value.is("0")) {
        return None;
    }
    let mut depth = 0;
    for (at, line) in directives(tokens).filter(|(at, _)| *at > 0) {
        if depth == 0 && ends_arm(line) {
            return Some(at);
        }
        depth += i32::from(opens(line)) - i32::from(keyword(line) == "endif");
    }
    None
}

/// Where the reader is in one open `#if`.
#[derive(Clone, Copy, PartialEq)]
enum ConditionalArm {
    Followed,
    NoneFollowedYet,
    AfterTheFollowed,
}

/// The `#if`s that are open within an item.
pub struct Conditionals<'m> {
    macros: &'m [String],
    open: Vec<ConditionalArm>,
}

impl<'m> Conditionals<'m> {
    pub fn new(macros: &'m [String]) -> Self {
        Self { macros, open: Vec::new() }
    }

    pub fn is_active(&self) -> bool {
        self.open.iter().all(|arm| *arm == ConditionalArm::Followed)
    }

    pub fn are_closed(&self) -> bool {
        self.open.is_empty()
    }

    pub fn follow(&mut self, directive: &[Token]) {
        let [_, word, condition @ ..] = directive else { return };
        let arm_if =
            |holds| if holds { ConditionalArm::Followed } else { ConditionalArm::NoneFollowedYet };
        let arm = match &*word.text {
            "if" => arm_if(self.holds(condition)),
            "ifdef" => arm_if(self.names_macro(condition)),
            "ifndef" => arm_if(!self.names_macro(condition)),
            // With none open, the item began in an earlier arm.
            "else" | "elif" => match self.open.pop() {
                Some(ConditionalArm::NoneFollowedYet) => arm_if(self.holds(condition)),
                _ => ConditionalArm::AfterTheFollowed,
            },
            "endif" => {
                self.open.pop();
                return;
            }
            _ => return,
        };
        self.open.push(arm);
    }

    fn holds(&self, condition: &[Token]) -> bool {
        let negations = condition.iter().take_while(|token| token.is("!")).count();
        let holds = match &condition[negations..] {
            [word, rest @ ..] if word.is("defined") => self.names_macro(rest),
            [value] => !value.is("0"),
            _ => true,
        };
        holds == negations.is_multiple_of(2)
    }

    fn names_macro(&self, tokens: &[Token]) -> bool {
        tokens.iter().any(|token| self.macros.iter().any(|name| token.is(name)))
    }
}

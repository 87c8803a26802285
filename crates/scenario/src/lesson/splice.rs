//! Puts a learner's parts into the instructor's program.

use std::ops::Range;

use warpscope_lang::ir::{Expr, ExprKind, Function, Side, Stmt};
use warpscope_lang::outline::{Item, ItemRole, defined_macros, mentions, outline};
use warpscope_lang::source::{FileId, Span, plain};
use warpscope_sim::code::{Code, Processor};
use warpscope_sim::finding::{Finding, Severity};

use super::Result;
use super::constants::with_chosen_values;
use super::rules::{OpenParts, is_device};

/// The starter with an answer in it.
pub struct SplicedProgram {
    pub text: String,
    /// The learner's part of the text.
    answer: Range<usize>,
}

/// Puts an answer into the starter. Fails if it gives a constant a value that is no number.
pub fn splice(starter: &str, answer: &str, open: &OpenParts) -> Result<SplicedProgram> {
    let answer = plain(answer);
    let starter = with_chosen_values(starter, &answer, &open.constants)?;
    let starter = Starter::new(&starter, open);
    let (head, tail) = starter.around_answer();

    let mut learners = String::new();
    for item in outline(&answer) {
        if starter.takes(&item, &answer) {
            learners += &answer[item.range];
        } else {
            learners += &remains_of(&item, &answer);
        }
    }

    let line_end = if learners.ends_with('\n') { "" } else { "\n" };
    // The learner's macros must not reach into `main`.
    let undone: String =
        defined_macros(&learners).iter().map(|name| format!("#undef {name}\n")).collect();
    let text = format!("{head}{learners}{line_end}{undone}{tail}");
    Ok(SplicedProgram { text, answer: head.len()..head.len() + learners.len() })
}

/// The instructor's program, cut into its outermost items.
pub struct Starter<'s> {
    text: &'s str,
    items: Vec<Item>,
    open: &'s OpenParts,
}

impl<'s> Starter<'s> {
    pub fn new(text: &'s str, open: &'s OpenParts) -> Self {
        Self { text, items: outline(text), open }
    }

    /// The fixed code that goes before the answer, and the fixed code that goes after it.
    fn around_answer(&self) -> (String, String) {
        let last_open = self.items.iter().rposition(|item| self.open.contains(item)).unwrap_or(0);
        let mut declared_later: Vec<&str> = self.open.names().map(String::as_str).collect();
        let mut head = String::new();
        let mut tail = String::new();
        for (index, item) in self.items.iter().enumerate() {
            let text = &self.text[item.range.clone()];
            let is_code = !matches!(item.role, ItemRole::Macro | ItemRole::Directive);
            let is_out_of_reach = item.role == ItemRole::HostFunction && !self.open.has_host_code();
            let needs_answer = is_code && mentions(text, &declared_later);
            if self.open.contains(item) {
                head += &remains_of(item, self.text);
            } else if index >= last_open || is_out_of_reach {
                tail += text;
            } else if needs_answer {
                declared_later.push(&item.name);
                tail += text;
            } else {
                head += text;
            }
        }
        (head, tail)
    }

    /// Whether an item of an answer gets into the program that is graded.
    pub fn takes(&self, item: &Item, answer: &str) -> bool {
        if self.open.contains(item) {
            return true;
        }
        let is_allowed = item.role != ItemRole::HostFunction || self.open.has_host_code();
        is_allowed && self.fixed_namesakes(item, answer).next().is_none()
    }

    /// The texts of the starter's fixed items that an item of an answer would stand for.
    pub fn fixed_namesakes(&self, item: &Item, answer: &str) -> impl Iterator<Item = &'s str> {
        let line = last_line(item, answer);
        let is_namesake = move |theirs: &&Item| match item.role {
            _ if self.open.contains(theirs) => false,
            ItemRole::Directive => line.contains("include") && line == last_line(theirs, self.text),
            _ if is_device(item) && !is_device(theirs) => false,
            _ => theirs.name == item.name,
        };
        self.items.iter().filter(is_namesake).map(|theirs| &self.text[theirs.range.clone()])
    }
}

fn last_line<'t>(item: &Item, text: &'t str) -> &'t str {
    text[item.range.clone()].trim().lines().last().unwrap_or_default().trim()
}

/// What must stay of an item that is left out, for each `#if` to keep its `#endif`.
fn remains_of(item: &Item, text: &str) -> String {
    item.conditionals.iter().map(|line| format!("\n{}\n", &text[line.clone()])).collect()
}

impl SplicedProgram {
    pub fn answer(&self) -> Range<usize> {
        self.answer.clone()
    }

    fn is_in_answer(&self, span: Span) -> bool {
        span.file == FileId::MAIN && self.answer.contains(&(span.start as usize))
    }

    /// Whether a finding is a warning about the exercise's own code, which no answer can mend.
    pub fn is_fixed_codes_warning(&self, finding: &Finding) -> bool {
        let touches_answer = finding.places.iter().any(|&span| self.is_in_answer(span));
        finding.kind.severity() == Severity::Warning && !touches_answer
    }

    /// Whether the exercise's host code would run code of the learner's that it does not ask for,
    /// say as an overload or a constructor.
    pub fn intrudes_on_host(&self, code: &Code, open: &OpenParts) -> bool {
        let functions = &code.program.functions;
        let is_intruder = |function: &Function| {
            let is_asked_for = open.names().any(|name| **name == *function.name);
            function.side != Side::Kernel && self.is_in_answer(function.span) && !is_asked_for
        };
        let names_intruder = |expression: &Expr| match expression.kind {
            ExprKind::Function(id) => is_intruder(&functions[id]),
            _ => false,
        };
        let calls_intruder = |statement: &Stmt| {
            statement.parts().0.iter().any(|expression| expression.any(&names_intruder))
        };

        for (id, function) in functions.iter_enumerated() {
            let is_on_host =
                function.side == Side::Host || code.function(id, Processor::Host).is_some();
            // The learner's host code may call its own helpers, also through the library.
            let may_call_answer = open.has_host_code()
                && id != code.program.entry
                && (self.is_in_answer(function.span) || function.span.is_builtin());
            let intrudes = function.body.as_ref().is_some_and(|body| body.any(&calls_intruder));
            if is_on_host && intrudes && !may_call_answer {
                return true;
            }
        }
        false
    }
}

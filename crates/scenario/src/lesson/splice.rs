//! Puts a learner's device code into the instructor's program.

use std::ops::Range;

use warpscope_lang::ir::{Expr, ExprKind, Function, Side, Stmt};
use warpscope_lang::outline::{Item, Role, defined_macros, outline};
use warpscope_lang::source::{FileId, Span, plain};
use warpscope_sim::code::{Code, Processor};
use warpscope_sim::finding::{Finding, Severity};

pub struct Spliced {
    pub text: String,
    /// The learner's part of it.
    answer: Range<usize>,
}

pub fn splice(starter: &str, answer: &str) -> Spliced {
    let answer = plain(answer);
    let own = outline(starter);
    let last_device = own.iter().rposition(is_device).unwrap_or(0);
    let mut head = String::new();
    let mut tail = String::new();
    for (index, item) in own.iter().enumerate() {
        match item.role {
            _ if is_device(item) => head += &remains_of(item, starter),
            Role::HostFunction => tail += &starter[item.range.clone()],
            _ if index < last_device => head += &starter[item.range.clone()],
            _ => tail += &starter[item.range.clone()],
        }
    }

    let is_instructors = |item: &Item| {
        own.iter().filter(|theirs| !is_device(theirs)).any(|theirs| match item.role {
            Role::Directive => {
                let line = last_line(item, &answer);
                line.contains("include") && line == last_line(theirs, starter)
            }
            _ => theirs.name == item.name,
        })
    };
    let mut device = String::new();
    for item in outline(&answer) {
        if is_device(&item) || item.role != Role::HostFunction && !is_instructors(&item) {
            device += &answer[item.range];
        } else {
            device += &remains_of(&item, &answer);
        }
    }

    let line_end = if device.ends_with('\n') { "" } else { "\n" };
    // The learner's macros must not reach into `main`.
    let undone: String =
        defined_macros(&device).iter().map(|name| format!("#undef {name}\n")).collect();
    let text = format!("{head}{device}{line_end}{undone}{tail}");
    Spliced { text, answer: head.len()..head.len() + device.len() }
}

fn is_device(item: &Item) -> bool {
    matches!(item.role, Role::Kernel | Role::Device)
}

fn last_line<'t>(item: &Item, text: &'t str) -> &'t str {
    text[item.range.clone()].trim().lines().last().unwrap_or_default().trim()
}

/// What must stay of an item that is left out, for each `#if` to keep its `#endif`.
fn remains_of(item: &Item, text: &str) -> String {
    item.conditionals.iter().map(|line| format!("\n{}\n", &text[line.clone()])).collect()
}

impl Spliced {
    /// Whether a finding is a warning about the exercise's own code alone, which no answer can mend.
    pub fn is_fixed_codes_warning(&self, finding: &Finding) -> bool {
        let is_in_answer =
            |span: &Span| span.file == FileId::MAIN && self.answer.contains(&(span.start as usize));
        finding.kind.severity() == Severity::Warning && !finding.places.iter().any(is_in_answer)
    }

    /// Whether the learner's code would run on the host, say as an overload or a constructor.
    pub fn runs_answer_on_host(&self, code: &Code) -> bool {
        let functions = &code.program.functions;
        let is_answer = |it: &Function| {
            it.side != Side::Kernel
                && it.span.file == FileId::MAIN
                && self.answer.contains(&(it.span.start as usize))
        };
        let names_answer =
            |it: &Expr| matches!(it.kind, ExprKind::Function(id) if is_answer(&functions[id]));
        let calls_answer = |stmt: &Stmt| stmt.parts().0.iter().any(|expr| expr.any(&names_answer));
        let on_host = functions.iter().enumerate().filter(|(id, it)| {
            it.side == Side::Host || code.function(*id, Processor::Host).is_some()
        });
        on_host.filter_map(|(_, it)| it.body.as_ref()).any(|body| body.any(&calls_answer))
    }
}

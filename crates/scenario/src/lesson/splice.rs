//! Puts a learner's device code into the instructor's program.

use std::ops::Range;

use warpscope_lang::ir::{Expr, ExprKind, Function, Side, Stmt};
use warpscope_lang::outline::{Item, Role, defined_macros, outline};
use warpscope_lang::source::{FileId, plain};
use warpscope_sim::code::{Code, Processor};

pub struct Spliced {
    pub text: String,
    /// The learner's part of it.
    answer: Range<usize>,
}

pub fn splice(starter: &str, answer: &str) -> Spliced {
    let answer = plain(answer);
    let (own, given) = (outline(starter), outline(&answer));
    let is_device = |item: &Item| matches!(item.role, Role::Kernel | Role::Device);
    let last_device = own.iter().rposition(is_device).unwrap_or(0);
    let kept = own.iter().enumerate().filter(|(_, item)| !is_device(item));
    let (before, after): (Vec<_>, Vec<_>) =
        kept.partition(|(index, item)| *index < last_device && item.role != Role::HostFunction);
    let words = |item: &Item, text: &str| {
        text[item.range.clone()].trim().lines().last().map(|it| it.trim().to_string())
    };
    let is_instructors = |item: &Item| {
        before.iter().chain(&after).any(|(_, it)| match item.role {
            Role::Directive => {
                words(it, starter) == words(item, &answer)
                    && answer[item.range.clone()].contains("include")
            }
            _ => it.name == item.name,
        })
    };
    let taken = given
        .iter()
        .filter(|item| is_device(item) || item.role != Role::HostFunction && !is_instructors(item));
    let device: String = taken.map(|item| &answer[item.range.clone()]).collect();
    let join = |items: &[(usize, &Item)]| {
        items.iter().map(|(_, item)| &starter[item.range.clone()]).collect::<String>()
    };
    let (head, line_end) = (join(&before), if device.ends_with('\n') { "" } else { "\n" });
    // The learner's macros must not reach into `main`.
    let undone: String =
        defined_macros(&device).iter().map(|name| format!("#undef {name}\n")).collect();
    let text = format!("{head}{device}{line_end}{undone}{}", join(&after));
    Spliced { text, answer: head.len()..head.len() + device.len() }
}

impl Spliced {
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

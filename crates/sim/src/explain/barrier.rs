//! The words for barriers that not every thread reaches.

use super::count;
use crate::code::{Code, Pc, SiteKind};
use crate::finding::Explanation;

/// The test that decides whether a thread gets to a barrier. `calls` lead there, outermost first.
/// A loop is blamed only if there is no branch.
pub fn deciding_branch(code: &Code, barrier: Pc, calls: &[Pc]) -> Option<Pc> {
    let inside_out = [barrier].into_iter().chain(calls.iter().rev().copied());
    let tests: Vec<_> = inside_out.flat_map(|pc| tests_around(code, pc)).collect();
    let is_branch = |&&pc: &&Pc| {
        let kind = code.origin(pc).site.map(|site| code.site(site).kind);
        matches!(kind, Some(SiteKind::If | SiteKind::Switch))
    };
    tests.iter().find(is_branch).or(tests.first()).copied()
}

/// The user's tests whose lanes have not met again by an instruction, innermost first.
fn tests_around(code: &Code, inner: Pc) -> impl Iterator<Item = Pc> {
    let is_around = move |&pc: &Pc| {
        let origin = code.origin(pc);
        origin.decides.is_some() && !origin.span.is_builtin() && code.flow.join_after(pc) > inner
    };
    // Only the last block of a function leads nowhere.
    let in_function = |&pc: &Pc| !code.flow.block(code.flow.block_of(pc)).successors.is_empty();
    (code.first_device_pc..inner).rev().take_while(in_function).filter(is_around)
}

fn test_at(code: &Code, branch: Pc) -> String {
    let span = code.origin(branch).site.map_or(code.span(branch), |site| code.site(site).span);
    format!("`{}` at {}", code.sources.excerpt(span), code.place(branch))
}

/// Threads of one block wait at two different barriers.
/// `places` are this thread's barrier, the other thread's, and perhaps a branch.
pub fn different_barriers(code: &Code, places: &[Pc], who: &str, other: &str) -> Explanation {
    let cause = places.get(2).map_or(String::new(), |&branch| {
        format!("Which one a thread gets to depends on {}. ", test_at(code, branch))
    });
    let message = format!(
        "The block's threads wait at different barriers: {who} at {}, and thread {other} at {}. \
         {cause}CUDA requires the same call. Hardware may pair the two up silently, or hang.",
        code.place(places[0]),
        code.place(places[1]),
    );
    Explanation::new(
        message,
        "Move the barrier out of the branch, so that every thread reaches the same one.",
    )
    .labelled(["some threads wait here", "others wait here", "this decides between them"])
}

/// Threads exit while others wait at a barrier.
/// `places` are the barrier, where threads left, and perhaps the branch that the barrier is in.
pub fn barrier_after_exit(code: &Code, places: &[Pc], gone: u32) -> Explanation {
    let barrier = code.place(places[0]);
    let leave =
        format!("{} of the block exit{}", count(gone, "thread"), if gone == 1 { "s" } else { "" });
    let Some(&branch) = places.get(2) else {
        let message = format!(
            "{leave} while the others wait at the barrier at {barrier}. Threads that have exited \
             no longer count, so it opens, but CUDA does not promise that."
        );
        let labels = ["the others wait here", "threads exit here"];
        return Explanation::new(
            message,
            "Keep every thread until the last barrier, and guard only its work with the condition.",
        )
        .labelled(labels.into_iter().take(if places[0] == places[1] { 1 } else { 2 }));
    };
    let message = format!(
        "The barrier at {barrier} depends on {}, and {leave} without reaching it. They do not \
         wait for the others, and it opens only because threads that have exited no longer \
         count, which CUDA does not promise.",
        test_at(code, branch)
    );
    Explanation::new(
        message,
        "Move the barrier out of the branch, so that every thread of the block reaches it.",
    )
    .labelled([
        "some threads wait here",
        "the others run on to here",
        "this decides who waits",
    ])
}

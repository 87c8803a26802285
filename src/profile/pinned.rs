//! Runs that are kept, to compare later ones with.

use std::rc::Rc;

use warpscope_sim::check::LineCost;
use warpscope_sim::report::LaunchReport;
use yew::{Html, html};

use crate::action::{Dispatch, InspectAction};
use crate::model::Model;
use crate::widgets::button;

const MOST_PINNED: usize = 8;

/// The figures of a launch, kept from an earlier run.
pub struct PinnedRun {
    pub launch: LaunchReport,
    pub lines: Rc<Vec<LineCost>>,
}

impl Model {
    pub fn pin(&mut self) {
        let side = &self.run.sides[0];
        let Some(launch) = side.launch() else { return };
        let Some(lines) = &side.answers.profile else { return };

        let pinned = &mut self.program.pinned;
        pinned.push(PinnedRun { launch: launch.clone(), lines: lines.clone() });
        pinned.drain(..pinned.len().saturating_sub(MOST_PINNED));
    }
}

pub fn pin_buttons(model: &Model, dispatch: &Dispatch) -> Html {
    let pinned = &model.program.pinned;
    let is_pinned = pinned.last().is_some_and(|last| Some(&last.launch) == model.launch());
    html! {
        <span class="pins">
            if !is_pinned {
                <button
                    title="Keep these figures, to compare after an edit"
                    disabled={!model.run.sides[0].has_ended}
                    onclick={dispatch.on(InspectAction::Pin)}
                >
                    {"Pin this run"}
                </button>
            }
            if !pinned.is_empty() {
                {button("Unpin", dispatch.on(InspectAction::Unpin))}
            }
        </span>
    }
}

/// For each line, the pinned run's line that it stands for. Lines move with edits, and some
/// repeat, so they are paired as a diff would pair them.
pub fn counterparts<'a>(old: &'a [LineCost], new: &[LineCost]) -> Vec<Option<&'a LineCost>> {
    let is_same = |from: usize, to: usize| old[from].text == new[to].text;
    // `common[from][to]` is the most lines that `old[from..]` and `new[to..]` have in common.
    let mut common = vec![vec![0u32; new.len() + 1]; old.len() + 1];
    for from in (0..old.len()).rev() {
        for to in (0..new.len()).rev() {
            common[from][to] = if is_same(from, to) {
                common[from + 1][to + 1] + 1
            } else {
                common[from + 1][to].max(common[from][to + 1])
            };
        }
    }

    let mut pairs = vec![None; new.len()];
    let mut from = 0;
    let mut to = 0;
    while from < old.len() && to < new.len() {
        // Two lines that match nothing else are one line, edited.
        if is_same(from, to) || common[from][to] == common[from + 1][to + 1] {
            pairs[to] = Some(&old[from]);
            from += 1;
            to += 1;
        } else if common[from + 1][to] == common[from][to] {
            from += 1;
        } else {
            to += 1;
        }
    }
    pairs
}

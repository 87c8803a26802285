//! An embed that is given too little height shows its panes in turn.

use yew::{Html, html};

use crate::action::{Dispatch, LayoutAction};
use crate::browser::embed::{ONE_COLUMN_WIDTH, Pane};
use crate::model::Model;
use crate::widgets::tab;

/// The least heights for two panes above each other, in one column and in two.
const TWO_PANES_IN_ONE_COLUMN: u32 = 560;
const TWO_PANES_IN_TWO_COLUMNS: u32 = 460;
/// As in `layout.css`, an upright window has one column up to this width and from this height on.
const TABLET_WIDTH: u32 = 1000;
const TABLET_HEIGHT: u32 = 900;
/// A border may take this many pixels of the height that an embed has asked for.
const BORDER_ALLOWANCE: u32 = 8;

/// How an embed's panes share a height that is too little for all of them.
pub struct PaneFit {
    pub is_one_column: bool,
    /// The panes that take turns, and the one whose turn it is.
    turns: Vec<Pane>,
    front: Option<Pane>,
}

impl PaneFit {
    /// `None` if there is room for everything. A lesson is read by scrolling instead.
    pub fn of(model: &Model) -> Option<Self> {
        let options = model.embed.as_ref().filter(|_| model.lesson.is_none())?;
        let (width, height) = model.layout.window;
        let is_upright_tablet = width <= TABLET_WIDTH && height >= width.max(TABLET_HEIGHT);
        let is_one_column = width <= ONE_COLUMN_WIDTH || is_upright_tablet;
        let needed = if is_one_column {
            options.height(ONE_COLUMN_WIDTH)
        } else {
            options.height(width).min(TWO_PANES_IN_TWO_COLUMNS)
        };
        if height + BORDER_ALLOWANCE >= needed {
            return None;
        }

        // Compared runs have two pictures, which need all the room.
        let has_room_for_two = height >= TWO_PANES_IN_ONE_COLUMN && !model.is_comparing();
        let keeps_picture = !is_one_column || has_room_for_two;
        let mut turns = options.panes.clone();
        turns.retain(|pane| {
            let is_there = *pane != Pane::Block || super::page::has_pane_below(model);
            is_there && !(keeps_picture && *pane == Pane::View)
        });

        let chosen = model.layout.front_pane.filter(|pane| turns.contains(pane));
        let front = chosen.or(turns.first().copied());
        Some(Self { is_one_column, turns, front })
    }

    /// The panes for the style sheet to hide. They stay in the page, and so keep their state.
    pub fn hidden(&self) -> String {
        let hidden = self.turns.iter().filter(|pane| Some(**pane) != self.front);
        hidden.map(Pane::to_string).collect::<Vec<_>>().join(" ")
    }

    pub fn switch(&self, dispatch: &Dispatch) -> Html {
        let label = |pane| match pane {
            Pane::Code => "Code",
            Pane::View => "Picture",
            Pane::Block => "Block",
            Pane::Output => "Results",
        };
        let tabs = self.turns.iter().map(|&pane| {
            tab(
                label(pane).into(),
                self.front == Some(pane),
                dispatch.on(LayoutAction::Front(pane)),
            )
        });
        html! {
            if self.turns.len() > 1 {
                <nav class="tabs panes" aria-label="Panes">{for tabs}</nav>
            }
        }
    }
}

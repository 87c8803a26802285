//! Chains of who waits for whom, with the circle drawn when there is one.

use warpscope_sim::device::WaitChainEntry;
use warpscope_sim::explain::capitalized;
use yew::{Html, html};

use crate::action::{Dispatch, InspectAction, LayoutAction};
use crate::model::Model;
use crate::widgets::{WHY_WAITING, cross_button, prose};

pub fn chain(links: &[WaitChainEntry], dispatch: &Dispatch) -> Html {
    let back_to = links.last().and_then(|last| last.back_to);
    let item = |(index, link): (usize, &WaitChainEntry)| {
        let class = match back_to {
            Some(start) if index == start => Some("circle start"),
            Some(start) if index > start => Some("circle"),
            _ => None,
        };
        html! { <li {class}>{link_button(link, dispatch)}</li> }
    };
    let conclusion = back_to
        .map(|start| format!("That leads back to {}, so nobody can go on.", links[start].who));
    html! {
        <>
            <ol class="chain">{for links.iter().enumerate().map(item)}</ol>
            if let Some(conclusion) = conclusion {
                <p class="hint">{conclusion}</p>
            }
        </>
    }
}

/// Says who waits where and for what, and shows that line when it is pressed.
fn link_button(link: &WaitChainEntry, dispatch: &Dispatch) -> Html {
    let in_header = link.header.as_ref().map_or(String::new(), |name| format!(" of {name}"));
    let details = format!(", line {}{in_header}: {}", link.line, link.what);
    let onclick = dispatch.on(LayoutAction::Reveal(link.header.clone(), link.line));
    html! { <button {onclick}><b>{capitalized(&link.who)}</b>{prose(&details)}</button> }
}

pub fn popover(model: &Model, dispatch: &Dispatch) -> Html {
    html! {
        <div aria-live="polite">
            if let Some(links) = &model.run.why {
                <aside class="why" aria-label={WHY_WAITING}>
                    <h2>
                        {WHY_WAITING}
                        {cross_button("Close".into(), dispatch.on(InspectAction::CloseWhy))}
                    </h2>
                    if links.is_empty() {
                        <p>{"It has finished."}</p>
                    } else {
                        {chain(links, dispatch)}
                    }
                </aside>
            }
        </div>
    }
}

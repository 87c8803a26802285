//! Chains of who waits for whom, with the circle drawn when there is one.

use warpscope_sim::device::Waiting;
use warpscope_sim::explain::capitalized;
use yew::{Html, classes, html};

use crate::action::{Dispatch, Inspect, Layout};
use crate::model::Model;
use crate::widgets::prose;

pub fn chain(links: &[Waiting], dispatch: &Dispatch) -> Html {
    let back_to = links.last().and_then(|last| last.back_to);
    let item = |(index, link): (usize, &Waiting)| {
        let in_header = link.header.as_ref().map_or(String::new(), |name| format!(" of {name}"));
        let class =
            classes!(back_to.filter(|&start| index >= start).map(|start| if index == start {
                "circle start"
            } else {
                "circle"
            }));
        html! {
            <li {class}><button onclick={dispatch.on(Layout::Reveal(link.header.clone(), link.line))}>
                <b>{capitalized(&link.who)}</b>{prose(&format!(", line {}{in_header}: {}", link.line, link.what))}
            </button></li>
        }
    };
    html! {
        <>
            <ol class="chain">{for links.iter().enumerate().map(item)}</ol>
            if let Some(start) = back_to {
                <p class="hint">{format!("That leads back to {}, so nobody can go on.", links[start].who)}</p>
            }
        </>
    }
}

pub fn popover(model: &Model, dispatch: &Dispatch) -> Html {
    html! {
        <div aria-live="polite">
            if let Some(links) = &model.run.why {
                <aside class="why" aria-label="Why is this waiting?">
                    <h2>{"Why is this waiting?"}<button class="quiet" aria-label="Close" onclick={dispatch.on(Inspect::CloseWhy)}>{"×"}</button></h2>
                    {if links.is_empty() { html! { <p>{"It has finished."}</p> } } else { chain(links, dispatch) }}
                </aside>
            }
        </div>
    }
}

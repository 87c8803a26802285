//! A step's text as HTML. The worker has reduced it to elements that can hold no script.

use warpscope_scenario::lesson::{MarkdownNode, MarkdownTag};
use yew::virtual_dom::{AttributeOrProperty, VTag};
use yew::{Html, html};

use super::course_page::link;
use crate::action::Dispatch;

/// Without `dispatch`, a link to another lesson opens another tab.
pub fn text(node: &MarkdownNode, dispatch: Option<&Dispatch>) -> Html {
    let (tag, children) = match node {
        MarkdownNode::Text(text) => return html! { {text} },
        MarkdownNode::Element(tag, children) => (tag, children),
    };
    let inside: Html = children.iter().map(|child| text(child, dispatch)).collect();
    match tag {
        MarkdownTag::A(address) => html! {
            <a href={address.clone()} target="_blank" rel="noopener noreferrer">{inside}</a>
        },
        MarkdownTag::Lesson(folder) => link(folder, inside, dispatch),
        MarkdownTag::Img(address) => html! { <img src={address.clone()} alt={node.text()} /> },
        MarkdownTag::Formula(_) => inside,
        MarkdownTag::Math(name, attributes) => {
            let mut element = VTag::new(name.clone());
            for (name, value) in attributes {
                let value = AttributeOrProperty::Attribute(value.clone().into());
                element.attributes.get_mut_index_map().insert(name.clone().into(), value);
            }
            element.add_child(inside);
            element.into()
        }
        MarkdownTag::Pre => html! { <pre tabindex="0">{inside}</pre> },
        _ => html! { <@{<&'static str>::from(tag)}>{inside}</@> },
    }
}

//! Formulas, from LaTeX to MathML. Only elements and attributes that lay out text get through, so a
//! formula can hold no link, no script and no style.

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

use super::Result;
use super::markdown::{MarkdownNode, MarkdownTag};

const ELEMENTS: [&str; 22] = [
    "math",
    "mi",
    "mn",
    "mo",
    "mtext",
    "mspace",
    "mrow",
    "mfrac",
    "msqrt",
    "mroot",
    "msub",
    "msup",
    "msubsup",
    "munder",
    "mover",
    "munderover",
    "mtable",
    "mtr",
    "mtd",
    "mpadded",
    "mphantom",
    "mstyle",
];
const ATTRIBUTES: [&str; 18] = [
    "display",
    "displaystyle",
    "scriptlevel",
    "mathvariant",
    "form",
    "stretchy",
    "symmetric",
    "largeop",
    "movablelimits",
    "accent",
    "accentunder",
    "lspace",
    "rspace",
    "minsize",
    "maxsize",
    "linethickness",
    "width",
    "columnspan",
];
/// The longest formula. The converter recurses, so this also bounds its depth.
const LONGEST: usize = 1000;

/// The `<math>` element for LaTeX between dollar signs.
pub fn typeset(written: &str) -> Result<MarkdownNode> {
    let latex = written.trim_matches('$');
    if latex.len() > LONGEST {
        return Err(format!("it is longer than {LONGEST} characters"));
    }
    let display = if written.starts_with("$$") { MathDisplay::Block } else { MathDisplay::Inline };
    let converter =
        LatexToMathML::new(MathCoreConfig::default()).or(Err("it cannot be converted"))?;
    let converted =
        converter.convert_with_local_state(latex, display).map_err(|error| error.to_string())?;
    let xml = roxmltree::Document::parse(&converted.mathml).map_err(|error| error.to_string())?;
    Ok(node(xml.root_element()))
}

fn node(xml: roxmltree::Node) -> MarkdownNode {
    if !xml.is_element() {
        return MarkdownNode::Text(xml.text().unwrap_or_default().into());
    }
    let name = xml.tag_name().name();
    let name = if ELEMENTS.contains(&name) { name } else { "mrow" };
    let attributes = xml
        .attributes()
        .filter(|attribute| ATTRIBUTES.contains(&attribute.name()))
        .map(|attribute| (attribute.name().into(), attribute.value().into()))
        .collect();
    MarkdownNode::Element(
        MarkdownTag::Math(name.into(), attributes),
        xml.children().map(node).collect(),
    )
}

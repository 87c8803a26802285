//! Figures and formulas in a lesson's text.
#![cfg(test)]

use warpscope_scenario::lesson::{
    self, Lesson, MarkdownNode, MarkdownTag, bytes_of_file, file_of_bytes,
};
use warpscope_sim::config::File;

fn markdown(text: &str) -> File {
    File { name: "lesson.md".into(), text: format!("# Title\n\n## Step\n\n{text}\n") }
}

/// Every element of the first step, outermost first.
fn tags(lesson: &Lesson) -> Vec<MarkdownTag> {
    let mut tags = Vec::new();
    let mut waiting: Vec<_> = lesson.steps[0].text.iter().rev().collect();
    while let Some(node) = waiting.pop() {
        if let MarkdownNode::Element(tag, children) = node {
            tags.push(tag.clone());
            waiting.extend(children.iter().rev());
        }
    }
    tags
}

fn math_elements(text: &str) -> Vec<String> {
    let tags = tags(&Lesson::prepare(&[markdown(text)]).unwrap()).into_iter();
    tags.filter_map(|tag| if let MarkdownTag::Math(name, _) = tag { Some(name) } else { None })
        .collect()
}

#[test]
fn a_formula_becomes_mathml() {
    assert_eq!(math_elements("So $x^{{2}}$ it is."), ["math", "msup", "mi", "mn"]);
    assert_eq!(math_elements(r"$$\frac{a}{2}$$"), ["math", "mfrac", "mi", "mn"]);
}

#[test]
fn dollars_that_are_no_formula_stay_text() {
    for text in ["From $5 to $10.", "Either $5/$10.", r"A $\nonsense{x}$ here."] {
        let lesson = Lesson::prepare(&[markdown(text)]).unwrap();
        assert_eq!(
            (tags(&lesson), lesson.steps[0].text[0].text()),
            (vec![MarkdownTag::P], text.into())
        );
        assert_eq!(lesson.warnings.len(), usize::from(text.contains("nonsense")));
    }
}

#[test]
fn a_formula_holds_no_markup_and_no_style() {
    let text = concat!(
        r"$\text{<img src=x>} \color{red} y \href{javascript:1}{z}$ ",
        r"$\text{</math><b>} \color{red} y$"
    );
    for tag in tags(&Lesson::prepare(&[markdown(text)]).unwrap()) {
        match tag {
            MarkdownTag::Math(name, attributes) => {
                assert!(name.starts_with('m'));
                assert!(attributes.iter().all(|(name, _)| name != "style" && name != "href"));
            }
            other => assert!(matches!(other, MarkdownTag::P | MarkdownTag::Formula(_))),
        }
    }
    let deep = format!("${}x{}$", "{".repeat(450), "}".repeat(450));
    assert!(Lesson::prepare(&[markdown(&deep)]).is_ok());
}

#[test]
fn a_figure_travels_with_its_lesson() {
    let bitmap = file_of_bytes("pictures/a b.png", &[0x89, b'P', 0, 0xff]);
    let text =
        "![A](pictures/a%20b.png) ![B](b.svg) ![C](../c.svg) ![D](https://example.org/d.png)";
    let files = [markdown(text), bitmap, file_of_bytes("b.svg", b"<svg/>")];
    let published = lesson::publish(&files).unwrap();
    assert_eq!(bytes_of_file(&published[1]), [0x89, b'P', 0, 0xff]);

    let lesson = Lesson::prepare(&published).unwrap();
    let addresses = ["data:image/png;base64,iVAA/w==", "data:image/svg+xml;base64,PHN2Zy8+"];
    assert_eq!(tags(&lesson)[1..3], addresses.map(|address| MarkdownTag::Img(address.into())));
    assert_eq!(tags(&lesson)[3..], [MarkdownTag::Span]);
    assert_eq!(lesson.warnings, ["the figure `../c.svg` is missing"]);
    assert_eq!(lesson::named_files(&files[0]).len(), 2);
}

//! A lesson's Markdown, as steps of text and blocks. What comes out can hold no HTML and no script.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag as Markdown, TextMergeWithOffset,
};
use serde::{Deserialize, Serialize};
use warpscope_sim::config::File;

use super::Result;
use super::exercise::read_points;
use super::figure::is_figure;
use super::files::normal_name;
use crate::plain_prose;

/// Text that is nested deeper than this is kept, but flat.
const MAX_DEPTH: usize = 12;

/// A piece of a step's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MarkdownNode {
    Text(String),
    Element(MarkdownTag, Vec<MarkdownNode>),
}

/// The kinds of element that a step's text may have. Most are named as in HTML.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MarkdownTag {
    P,
    H4,
    Ul,
    Ol,
    Li,
    Em,
    Strong,
    Code,
    Pre,
    Blockquote,
    Table,
    Tr,
    Th,
    Td,
    Span,
    /// A link to an `http` or `https` address.
    A(String),
    /// A link to a lesson of the course, by its folder.
    Lesson(String),
    /// The path of a figure, which becomes its `data:` address. The children describe it.
    Img(String),
    /// LaTeX with its dollar signs. Once it is typeset, its child is MathML.
    Formula(String),
    /// An element of MathML, with its attributes.
    Math(String, Vec<(String, String)>),
}

impl MarkdownNode {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) | Self::Element(MarkdownTag::Formula(text), _) => text.clone(),
            Self::Element(tag, children) => {
                let separator = match tag {
                    MarkdownTag::Ul | MarkdownTag::Ol | MarkdownTag::Table => "\n",
                    MarkdownTag::Tr => " | ",
                    _ => "",
                };
                children.iter().map(Self::text).collect::<Vec<_>>().join(separator)
            }
        }
    }

    /// Calls `visit` with this node, and then with each that is in it by then.
    pub(super) fn visit(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        if let Self::Element(_, children) = self {
            for child in children {
                child.visit(visit);
            }
        }
    }

    /// Changes each text outside code blocks. `edit` is told whether the text is inline code.
    pub(super) fn edit_text(
        &mut self,
        is_code: bool,
        edit: &mut impl FnMut(&str, bool) -> Result<String>,
    ) -> Result<()> {
        match self {
            Self::Text(text) => *text = edit(text, is_code)?,
            // `{{` is common in C, and in LaTeX.
            Self::Element(MarkdownTag::Pre | MarkdownTag::Formula(_), _) => {}
            Self::Element(tag, children) => {
                for child in children {
                    child.edit_text(*tag == MarkdownTag::Code, edit)?;
                }
            }
        }
        Ok(())
    }
}

/// A lesson as it is written, before any of its runs.
#[derive(Default)]
pub struct LessonDocument {
    pub title: String,
    pub steps: Vec<Section>,
    /// What is given twice and may be given only once. The lesson opens all the same.
    pub repetitions: Vec<String>,
}

/// One step as it is written.
#[derive(Default)]
pub struct Section {
    pub title: String,
    pub text: Vec<MarkdownNode>,
    /// The numbers of the lines of each paragraph, list or table.
    pub paragraphs: Vec<Range<usize>>,
    pub blocks: Vec<FencedBlock>,
}

impl Section {
    pub fn blocks_of(&self, kind: &str) -> impl Iterator<Item = &FencedBlock> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }
}

/// A fenced block that drives the lesson: `show`, `predict`, `check` or `exercise`.
pub struct FencedBlock {
    pub kind: String,
    pub line: LessonLine,
    pub lines: Vec<LessonLine>,
}

/// A line of a lesson's file, which knows its place for the sake of messages.
#[derive(Clone)]
pub struct LessonLine {
    file: String,
    pub number: usize,
    pub text: String,
}

impl LessonLine {
    /// The lines of a text that are not blank, numbered from `first`.
    pub fn all(file: &str, first: usize, text: &str) -> Vec<Self> {
        let line = |(number, text): (usize, &str)| Self {
            file: file.into(),
            number,
            text: text.trim().into(),
        };
        (first..)
            .zip(plain_prose(text).lines())
            .map(line)
            .filter(|line| !line.text.is_empty())
            .collect()
    }

    pub fn blame(&self, why: impl std::fmt::Display) -> String {
        format!("{}, line {}: {why}", self.file, self.number)
    }

    pub fn field(&self) -> Result<(&str, &str)> {
        let (key, value) =
            self.text.split_once(':').ok_or_else(|| self.blame("expected `name: value`"))?;
        Ok((key.trim(), value.trim()))
    }

    /// A field whose name may be followed by points, as in `goal (2): …`.
    pub fn scored_field(&self) -> Result<(&str, Option<f64>, &str)> {
        let (key, value) = self.field()?;
        let Some((name, points)) = key.strip_suffix(')').and_then(|key| key.split_once('(')) else {
            return Ok((key, None, value));
        };
        let points = read_points(points.trim()).map_err(|why| self.blame(why))?;
        Ok((name.trim(), Some(points), value))
    }

    /// What stands on each side of the last lone `|` in a part of this line.
    pub fn halves<'t>(&self, part: &'t str) -> Result<(&'t str, &'t str)> {
        let halves = part.rsplit_once(" | ").or(part.strip_prefix("| ").map(|right| ("", right)));
        halves
            .map(|(left, right)| (left.trim(), right.trim()))
            .ok_or_else(|| self.blame("expected two parts, with ` | ` between them"))
    }
}

impl LessonDocument {
    /// The first of a lesson's files, unless it or another cannot be what it should.
    pub fn of_lesson(files: &[File]) -> Result<Self> {
        if let Some(File { name, .. }) = files.iter().find(|file| file.text.contains('\0')) {
            return Err(format!("{name} is binary, or UTF-16 text; save it as UTF-8"));
        }
        let document = files.first().map(Self::read).unwrap_or_default();
        if document.title.is_empty() || document.steps.is_empty() {
            return Err("a lesson needs a `#` title and at least one `##` step".into());
        }
        Ok(document)
    }

    pub fn blocks(&self) -> impl Iterator<Item = &FencedBlock> {
        self.steps.iter().flat_map(|step| &step.blocks)
    }

    pub fn read(file: &File) -> Self {
        let text = plain_prose(&file.text);
        let mut document = Self::default();
        let mut section = Section::default();
        let parser = Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_MATH);
        let mut events = TextMergeWithOffset::new(parser.into_offset_iter());
        let mut offset = 0;
        let mut number = 1;
        while let Some((event, range)) = events.next() {
            let node = node(event.clone(), &mut events.by_ref().map(|(event, _)| event), 0, false);
            number += text[offset..range.start].matches('\n').count();
            offset = range.start;
            let place = LessonLine { file: file.name.clone(), number, text: String::new() };

            match event {
                Event::Start(Markdown::Heading { level: HeadingLevel::H1, .. }) => {
                    if !document.title.is_empty() {
                        let why = "a lesson has one `#` title; start a step with `##`";
                        document.repetitions.push(place.blame(why));
                    }
                    document.title = node.text()
                }
                Event::Start(Markdown::Heading { level: HeadingLevel::H2, .. }) => {
                    // What comes before the first step belongs to it.
                    if !section.title.is_empty() {
                        document.steps.push(std::mem::take(&mut section));
                    }
                    section.title = node.text();
                    if document.steps.iter().any(|step| step.title == section.title) {
                        let why = format!("an earlier step is called \"{}\" too", section.title);
                        document.repetitions.push(place.blame(why));
                    }
                }
                Event::Start(Markdown::CodeBlock(CodeBlockKind::Fenced(kind)))
                    if matches!(&*kind, "show" | "predict" | "check" | "exercise") =>
                {
                    let is_repeated = section.blocks.iter().any(|block| *block.kind == *kind);
                    if is_repeated && matches!(&*kind, "predict" | "exercise") {
                        let why = format!("a step has at most one `{kind}`");
                        document.repetitions.push(place.blame(why));
                    }
                    let lines = LessonLine::all(&file.name, number + 1, &node.text());
                    section.blocks.push(FencedBlock { kind: kind.to_string(), line: place, lines });
                }
                Event::Start(Markdown::CodeBlock(_)) => section.text.push(node),
                _ => {
                    section.paragraphs.push(number..number + text[range].lines().count());
                    section.text.push(node);
                }
            }
        }

        if !section.title.is_empty() {
            document.steps.push(section);
        }
        document
    }
}

/// The node that starts with `event`.
fn node<'t>(
    event: Event<'t>,
    events: &mut dyn Iterator<Item = Event<'t>>,
    depth: usize,
    in_header: bool,
) -> MarkdownNode {
    let start = match event {
        Event::Start(start) if depth < MAX_DEPTH => start,
        Event::Code(code) => {
            return MarkdownNode::Element(
                MarkdownTag::Code,
                vec![MarkdownNode::Text(code.to_string())],
            );
        }
        Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
            return MarkdownNode::Text(text.to_string());
        }
        Event::InlineMath(latex) => {
            return MarkdownNode::Element(MarkdownTag::Formula(format!("${latex}$")), Vec::new());
        }
        Event::DisplayMath(latex) => {
            return MarkdownNode::Element(MarkdownTag::Formula(format!("$${latex}$$")), Vec::new());
        }
        _ => return MarkdownNode::Text(" ".into()),
    };
    let tag = tag_of(&start, in_header);
    let children = children_of(&start, events, depth);
    MarkdownNode::Element(tag, children)
}

fn tag_of(start: &Markdown, in_header: bool) -> MarkdownTag {
    match start {
        Markdown::Paragraph | Markdown::HtmlBlock => MarkdownTag::P,
        Markdown::Heading { .. } => MarkdownTag::H4,
        Markdown::List(None) => MarkdownTag::Ul,
        Markdown::List(Some(_)) => MarkdownTag::Ol,
        Markdown::Item => MarkdownTag::Li,
        Markdown::Emphasis => MarkdownTag::Em,
        Markdown::Strong => MarkdownTag::Strong,
        Markdown::CodeBlock(_) => MarkdownTag::Pre,
        Markdown::BlockQuote(_) => MarkdownTag::Blockquote,
        Markdown::Table(_) => MarkdownTag::Table,
        Markdown::TableHead | Markdown::TableRow => MarkdownTag::Tr,
        Markdown::TableCell if in_header => MarkdownTag::Th,
        Markdown::TableCell => MarkdownTag::Td,
        Markdown::Link { dest_url, .. }
            if dest_url.starts_with("https://") || dest_url.starts_with("http://") =>
        {
            MarkdownTag::A(dest_url.to_string())
        }
        Markdown::Link { dest_url, .. } => {
            course_folder(dest_url).map_or(MarkdownTag::Span, MarkdownTag::Lesson)
        }
        // A figure from another site would tell that site who reads the lesson.
        Markdown::Image { dest_url, .. } if is_figure(dest_url) && !dest_url.contains(':') => {
            MarkdownTag::Img(normal_name(&percent_decode_str(dest_url).decode_utf8_lossy()))
        }
        _ => MarkdownTag::Span,
    }
}

/// Reads the nodes up to the end of the element that began with `start`.
fn children_of<'t>(
    start: &Markdown,
    events: &mut dyn Iterator<Item = Event<'t>>,
    depth: usize,
) -> Vec<MarkdownNode> {
    let mut children = Vec::new();
    let mut flattened = 0;
    while let Some(event) = events.next() {
        match event {
            Event::End(_) if flattened == 0 => break,
            Event::End(_) => flattened -= 1,
            Event::Start(_) if depth + 1 == MAX_DEPTH => flattened += 1,
            _ => {
                let child = node(event, events, depth + 1, *start == Markdown::TableHead);
                append(&mut children, child);
            }
        }
    }
    children
}

fn append(children: &mut Vec<MarkdownNode>, child: MarkdownNode) {
    match (children.last_mut(), child) {
        // A value may be wrapped over two lines.
        (Some(MarkdownNode::Text(before)), MarkdownNode::Text(text)) => *before += &text,
        // Prices, as in "$5/$10", are no formula.
        (Some(MarkdownNode::Element(MarkdownTag::Formula(price), _)), MarkdownNode::Text(text))
            if text.starts_with(|first: char| first.is_ascii_digit()) =>
        {
            let whole = format!("{price}{text}");
            children.pop();
            append(children, MarkdownNode::Text(whole));
        }
        (_, child) => children.push(child),
    }
}

fn course_folder(address: &str) -> Option<String> {
    let folder = address.strip_prefix("?lesson=")?;
    let is_plain = folder.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    is_plain.then(|| folder.into())
}

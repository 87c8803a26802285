//! Source files and places in them.

/// Names one file of a [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u16);

impl FileId {
    /// The built-in headers, which every program sees.
    pub const BUILTIN: Self = Self(0);
    /// The file that the user asked to run.
    pub const MAIN: Self = Self(1);
}

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The empty span at the start of the main file.
    pub(crate) const START: Self = Self { file: FileId::MAIN, start: 0, end: 0 };

    /// The smallest span that covers both, or `self` if they are in different files.
    pub fn to(self, other: Self) -> Self {
        if self.file != other.file {
            return self;
        }
        Self { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.file == other.file && self.start < other.end && other.start < self.end
    }

    /// The span's last character, such as the closing brace of a block.
    pub fn last(self) -> Self {
        Self { start: self.end.saturating_sub(1).max(self.start), ..self }
    }

    pub fn is_builtin(self) -> bool {
        self.file == FileId::BUILTIN
    }
}

/// A text as an editor shows it: without a byte-order mark, and with one kind of line end.
pub fn plain(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}

/// The text of one file, with plain line ends.
#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    line_starts: Vec<u32>,
}

impl SourceFile {
    pub(crate) fn new(name: &str, text: &str) -> Self {
        let text = plain(text);
        let after_newlines = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        Self { name: name.into(), text, line_starts }
    }
}

/// Every file that one compilation has read.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    pub(crate) fn of_builtins() -> Self {
        let mut sources = Self::default();
        sources.add("<built-in>", "");
        sources
    }

    /// Adds a file, or finds the one that already has this name.
    pub fn add(&mut self, name: &str, text: &str) -> FileId {
        if let Some(known) = self.files.iter().skip(1).position(|file| file.name == name) {
            return FileId(known as u16 + 1);
        }
        self.files.push(SourceFile::new(name, text));
        FileId(self.files.len() as u16 - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// Whether any of the user's files contains this text.
    pub(crate) fn mention(&self, text: &str) -> bool {
        self.files.iter().skip(1).any(|file| file.text.contains(text))
    }

    /// The text that a span is in, and the span within it. The built-in file comes in parts.
    fn locate(&self, span: Span) -> (&SourceFile, Span) {
        if span.is_builtin()
            && let Some(part) = crate::headers::part_at(span.start)
        {
            let within =
                Span { start: span.start - part.start, end: span.end - part.start, ..span };
            return (part.file, within);
        }
        (self.file(span.file), span)
    }

    pub fn text(&self, span: Span) -> &str {
        let (file, span) = self.locate(span);
        file.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The text of a span on one line, cut to a length that fits in a sentence.
    pub fn excerpt(&self, span: Span) -> String {
        const LONGEST: usize = 56;
        let words = self.text(span).split_whitespace().take(LONGEST).collect::<Vec<_>>().join(" ");
        let words = words.trim_end_matches(';');
        match words.char_indices().nth(LONGEST) {
            Some((cut, _)) => format!("{}…", &words[..cut]),
            None => words.into(),
        }
    }

    /// The line on which a span starts, counted from 1.
    pub fn line(&self, span: Span) -> u32 {
        let (file, span) = self.locate(span);
        file.line_starts.partition_point(|&start| start <= span.start) as u32
    }

    /// The column at which a span starts, in characters, counted from 1.
    pub fn column(&self, span: Span) -> u32 {
        let line = self.line(span) as usize;
        let (file, span) = self.locate(span);
        let before = &file.text[file.line_starts[line - 1] as usize..span.start as usize];
        before.chars().count() as u32 + 1
    }

    /// The span in UTF-16 code units, which is how browsers count.
    pub fn utf16_range(&self, span: Span) -> (u32, u32) {
        let units = |span| self.text(span).encode_utf16().count() as u32;
        let from = units(Span { start: 0, end: span.start, ..span });
        (from, from + units(span))
    }
}

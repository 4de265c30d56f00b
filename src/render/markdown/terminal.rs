//! Markdown as styled lines of a given width.

use anstyle::{Effects, Style};
use comrak::{
    Arena, Node,
    nodes::{AlertType, ListType, NodeAlert, NodeList, NodeValue, TableAlignment},
};

use super::{Inserts, math, tree};
use crate::{
    content::prose::{self, tags},
    render::{
        figure::columns::{self, Align},
        highlight,
        text::{Line, Tone},
    },
};

/// Nesting stops indenting before the text is squeezed into fewer columns than this.
const LEAST_WIDTH: usize = 10;

/// Only a row that holds an address can be wider than `width`.
pub fn lines(markdown: &str, width: usize) -> Vec<Line> {
    lines_with(markdown, width, &Inserts::default())
}

pub fn lines_with(markdown: &str, width: usize, inserts: &Inserts<Vec<Line>>) -> Vec<Line> {
    let arena = Arena::new();
    let root = tree::parse(&arena, markdown, inserts.quote);
    Page { inserts, footnotes: 0 }.blocks(root, width.max(1), true)
}

struct Page<'a> {
    inserts: &'a Inserts<'a, Vec<Line>>,
    footnotes: usize,
}

impl Page<'_> {
    fn blocks(&mut self, parent: Node, width: usize, spaced: bool) -> Vec<Line> {
        stack(parent.children().map(|child| self.block(child, width)), spaced)
    }

    fn block(&mut self, node: Node, width: usize) -> Vec<Line> {
        let data = node.data();
        match &data.value {
            NodeValue::Heading(heading) => heading_lines(node, heading.level, width),
            NodeValue::ThematicBreak(_) => vec![Line::new("─".repeat(width), Tone::Faint)],
            NodeValue::List(list) => self.list(node, list, width),
            NodeValue::BlockQuote => {
                barred(Tone::Faint, width, |width| self.blocks(node, width, true))
            }
            NodeValue::Alert(alert) => self.alert(node, alert, width),
            NodeValue::CodeBlock(code) => (self.inserts.block)(data.sourcepos.start.line, width)
                .unwrap_or_else(|| code_lines(&code.literal, prose::language(&code.info), width)),
            NodeValue::Table(shape) => table_lines(node, &shape.alignments, width),
            NodeValue::FootnoteDefinition(_) => {
                self.footnotes += 1;
                let label = Line::new(format!("[{}] ", self.footnotes), Tone::Accent);
                hanging(label, width, |width| self.blocks(node, width, true))
            }
            _ => wrapped(inline(node, Style::new()), width),
        }
    }

    fn list(&mut self, node: Node, list: &NodeList, width: usize) -> Vec<Line> {
        let digits = (list.start + node.children().count()).saturating_sub(1).to_string().len();
        let items = node.children().zip(list.start..).map(|(item, number)| {
            let marker = match (&item.data().value, list.list_type) {
                (NodeValue::TaskItem(task), _) if task.symbol.is_some() => "[x] ".to_owned(),
                (NodeValue::TaskItem(_), _) => "[ ] ".to_owned(),
                (_, ListType::Bullet) => "• ".to_owned(),
                (_, ListType::Ordered) => format!("{number:>digits$}. "),
            };
            hanging(Line::new(marker, Tone::Accent), width, |width| {
                self.blocks(item, width, !list.tight)
            })
        });
        stack(items, !list.tight)
    }

    fn alert(&mut self, node: Node, alert: &NodeAlert, width: usize) -> Vec<Line> {
        let tone = match alert.alert_type {
            AlertType::Tip => Tone::Good,
            AlertType::Warning => Tone::Warn,
            AlertType::Caution => Tone::Bad,
            _ => Tone::Accent,
        };
        let title = alert.title.as_deref().unwrap_or(alert.alert_type.default_title());
        barred(tone, width, |width| {
            [Line::new(title, Style::from(tone).bold()).wrap(width), self.blocks(node, width, true)]
                .concat()
        })
    }
}

fn stack(blocks: impl Iterator<Item = Vec<Line>>, spaced: bool) -> Vec<Line> {
    let mut lines = Vec::new();
    for block in blocks.filter(|block| !block.is_empty()) {
        if spaced && !lines.is_empty() {
            lines.push(Line::default());
        }
        lines.extend(block);
    }
    lines
}

fn heading_lines(node: Node, level: u8, width: usize) -> Vec<Line> {
    let tone = if level <= 2 { Tone::Accent } else { Tone::Strong };
    let mut lines = wrapped(inline(node, tone.into()), width);
    let columns = lines.iter().map(Line::width).max().unwrap_or(0);
    if let Some(stroke) = ["━", "─", "┈"].get(usize::from(level) - 1) {
        lines.push(Line::new(stroke.repeat(columns), Tone::Faint));
    }
    lines
}

fn code_lines(code: &str, language: &str, width: usize) -> Vec<Line> {
    hanging(Line::plain("    "), width, |width| wrapped(highlight::lines(code, language), width))
}

fn table_lines(table: Node, alignments: &[TableAlignment], width: usize) -> Vec<Line> {
    let row = |(index, row): (usize, Node)| {
        let style = if index == 0 { Tone::Strong } else { Tone::Plain };
        let joined = |mut cell: Line, part: Line| {
            cell.push(" ", Tone::Plain);
            cell.append(part);
            cell
        };
        let cell = |cell| inline(cell, style.into()).into_iter().reduce(joined).unwrap_or_default();
        row.children().map(cell).collect()
    };
    let align = |alignment: &TableAlignment| match alignment {
        TableAlignment::Right => Align::Right,
        TableAlignment::Center => Align::Center,
        _ => Align::Left,
    };
    let aligns: Vec<_> = alignments.iter().map(align).collect();
    let mut rows = table.children().enumerate().map(row);
    columns::table(rows.next().unwrap_or_default(), rows.collect(), &aligns, width)
}

/// `body`, given the columns that are left, behind a vertical bar.
pub fn barred(tone: Tone, width: usize, body: impl FnOnce(usize) -> Vec<Line>) -> Vec<Line> {
    let bar = Line::new("│ ", tone);
    prefixed(bar.clone(), bar, width, body)
}

fn hanging(marker: Line, width: usize, body: impl FnOnce(usize) -> Vec<Line>) -> Vec<Line> {
    let indent = Line::plain(" ".repeat(marker.width()));
    prefixed(marker, indent, width, body)
}

fn prefixed(
    first: Line,
    rest: Line,
    width: usize,
    body: impl FnOnce(usize) -> Vec<Line>,
) -> Vec<Line> {
    if width < first.width() + LEAST_WIDTH {
        return body(width);
    }
    let mut lines = body(width - first.width());
    lines.resize_with(lines.len().max(1), Line::default);
    let is_blank = rest.text().trim().is_empty();
    for (index, line) in lines.iter_mut().enumerate() {
        if index == 0 || !is_blank || line.width() > 0 {
            let prefix = if index == 0 { &first } else { &rest };
            line.spans.splice(..0, prefix.spans.iter().cloned());
        }
    }
    lines
}

fn wrapped(lines: Vec<Line>, width: usize) -> Vec<Line> {
    lines.into_iter().flat_map(|line| line.wrap_prose(width)).collect()
}

/// The text of a node, broken only where its author broke it.
fn inline(node: Node, style: Style) -> Vec<Line> {
    let mut text = Text::default();
    text.node(node, style);
    text.end_line();
    text.lines
}

#[derive(Default)]
struct Text {
    lines: Vec<Line>,
    line: Line,
    /// What the open HTML tags ask for.
    effects: Effects,
}

impl Text {
    fn push(&mut self, text: &str, style: Style) {
        let text = if self.line.spans.is_empty() { text.trim_start_matches(' ') } else { text };
        if !text.is_empty() {
            self.line.push(text, style | self.effects);
        }
    }

    fn end_line(&mut self) {
        if !self.line.spans.is_empty() {
            self.lines.push(std::mem::take(&mut self.line));
        }
    }

    fn children(&mut self, node: Node, style: Style) {
        node.children().for_each(|child| self.node(child, style));
    }

    fn node(&mut self, node: Node, style: Style) {
        match &node.data().value {
            NodeValue::Text(text) => self.push(text, style),
            NodeValue::Code(code) => {
                self.push(&code.literal, Style::from(Tone::Code) | style.get_effects())
            }
            NodeValue::SoftBreak => self.push(" ", style),
            NodeValue::LineBreak => self.end_line(),
            NodeValue::Emph(_) => self.children(node, style.italic()),
            NodeValue::Strong(_) => self.children(node, style.bold()),
            NodeValue::Strikethrough(_) => self.children(node, style.strikethrough()),
            NodeValue::Link(link) => self.link(node, &link.url, style),
            NodeValue::Image(image) => self.image(&tree::text_of(node), &image.url),
            NodeValue::FootnoteReference(note) => {
                self.push(&format!("[{}]", note.ix), Tone::Accent.into())
            }
            NodeValue::Math(tex) if tex.display_math => {
                self.end_line();
                let rows = math::unicode(&tex.literal, true);
                self.lines.extend(rows.lines().map(|row| Line::new(format!("    {row}"), style)));
            }
            NodeValue::Math(tex) => self.push(&math::unicode(&tex.literal, false), style),
            NodeValue::HtmlInline(html) => self.html(html, style),
            NodeValue::HtmlBlock(html) => self.html(&html.literal, style),
            _ => self.children(node, style),
        }
    }

    fn link(&mut self, node: Node, url: &str, style: Style) {
        self.children(node, style.underline());
        let text = tree::text_of(node);
        if url.split_once("://").is_some_and(|(_, address)| text != url && text != address) {
            self.push(&format!(" ({url})"), Tone::Faint.into());
        }
    }

    fn image(&mut self, description: &str, url: &str) {
        let name = if description.is_empty() { url } else { description };
        self.push(&format!("[image: {name}]"), Tone::Faint.into());
    }

    fn html(&mut self, mut html: &str, style: Style) {
        while !html.is_empty() {
            let (text, markup) = html.split_at(html.find('<').unwrap_or(html.len()));
            if !text.trim().is_empty() {
                self.push(&html_escape::decode_html_entities(&text.replace('\n', " ")), style);
            }
            let closer = if markup.starts_with("<!--") { "-->" } else { ">" };
            let (tag, rest) =
                markup.split_at(markup.find(closer).map_or(markup.len(), |at| at + closer.len()));
            self.tag(tag);
            html = rest;
        }
    }

    fn tag(&mut self, tag: &str) {
        let name =
            tag.trim_start_matches(['<', '/']).split(|c: char| !c.is_ascii_alphanumeric()).next();
        let opens = !tag.starts_with("</");
        let value = |name: &str| {
            let attribute =
                tags::attributes(tag).into_iter().find(|attribute| attribute.name == name);
            html_escape::decode_html_entities(
                attribute.map_or("", |attribute| &tag[attribute.value]),
            )
        };
        match name.unwrap_or_default().to_ascii_lowercase().as_str() {
            "b" | "strong" | "mark" | "kbd" => {
                self.effects = self.effects.set(Effects::BOLD, opens)
            }
            "i" | "em" | "var" => self.effects = self.effects.set(Effects::ITALIC, opens),
            "u" | "ins" => self.effects = self.effects.set(Effects::UNDERLINE, opens),
            "sup" if opens => self.push("^", Style::new()),
            "sub" if opens => self.push("_", Style::new()),
            "td" | "th" if opens => self.push("  ", Style::new()),
            "img" => self.image(&value("alt"), &value("src")),
            "br" | "hr" | "p" | "div" | "li" | "tr" | "dt" | "dd" | "summary" | "figcaption" => {
                self.end_line()
            }
            _ => {}
        }
    }
}

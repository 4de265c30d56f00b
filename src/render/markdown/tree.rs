//! The one way in which Markdown becomes a tree.

use std::{borrow::Cow, sync::LazyLock};

use comrak::{
    Arena, Node, Options,
    arena_tree::NodeEdge,
    nodes::{NodeMath, NodeValue},
};

use super::sanitise;
use crate::content::prose;

/// What is nested deeper keeps its text and loses its structure, so a walk may recurse.
const MOST_DEPTH: usize = 48;

pub static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let mut options = Options::default();
    let extension = &mut options.extension;
    extension.strikethrough = true;
    extension.table = true;
    extension.autolink = true;
    extension.tasklist = true;
    extension.footnotes = true;
    extension.alerts = true;
    extension.math_dollars = true;
    extension.math_code = true;
    extension.math_dollars_block = true;
    extension.cjk_friendly_emphasis = true;
    options
});

pub fn parse<'a>(
    arena: &'a Arena<'a>,
    markdown: &str,
    quote: &dyn Fn(&str) -> Option<String>,
) -> Node<'a> {
    let masked = prose::mask(markdown);
    let root = comrak::parse_document(arena, &masked, &OPTIONS);
    let (mut depth, mut too_deep) = (0, Vec::new());
    for edge in root.traverse() {
        let NodeEdge::Start(node) = edge else {
            depth -= 1;
            continue;
        };
        depth += 1;
        if (MOST_DEPTH..=MOST_DEPTH + 2).contains(&depth) && can_be_text(node) {
            too_deep.push(node);
        }
        let value = &mut node.data_mut().value;
        if matches!(masked, Cow::Owned(_)) {
            unmask(value);
        }
        if let Some(simpler) = simplify(value, quote) {
            *value = simpler;
        }
    }
    too_deep.into_iter().for_each(flatten);
    root
}

fn unmask(value: &mut NodeValue) {
    let restore = |text: &mut String| {
        if let Cow::Owned(restored) = prose::unmask(text) {
            *text = restored;
        }
    };
    match value {
        NodeValue::Text(text) => restore(text.to_mut()),
        NodeValue::Code(code) => restore(&mut code.literal),
        NodeValue::CodeBlock(code) => {
            [&mut code.literal, &mut code.info].into_iter().for_each(restore)
        }
        NodeValue::Math(math) => restore(&mut math.literal),
        NodeValue::MathBlock(math) => restore(&mut math.literal),
        NodeValue::Alert(alert) => alert.title.iter_mut().for_each(restore),
        NodeValue::HtmlInline(html) => *html = prose::unmask_html(html),
        NodeValue::HtmlBlock(html) => html.literal = prose::unmask_html(&html.literal),
        NodeValue::Link(link) | NodeValue::Image(link) => {
            restore(&mut link.url);
            restore(&mut link.title);
        }
        _ => {}
    }
}

/// Quotes become their figures, and every way to write math becomes one.
fn simplify(value: &NodeValue, quote: &dyn Fn(&str) -> Option<String>) -> Option<NodeValue> {
    let display = |tex: &str| Some(NodeValue::Math(NodeMath::new(tex, true)));
    match value {
        NodeValue::Code(code) => quote(&code.literal).map(|figure| NodeValue::Text(figure.into())),
        NodeValue::MathBlock(math) => display(&math.literal),
        NodeValue::CodeBlock(code) if code.info == "math" => display(&code.literal),
        _ => None,
    }
}

/// Items, rows and cells mean nothing apart from their list or table.
fn can_be_text(node: Node) -> bool {
    !matches!(
        node.data().value,
        NodeValue::Item(_) | NodeValue::TaskItem(_) | NodeValue::TableRow(_) | NodeValue::TableCell
    )
}

fn flatten(node: Node) {
    let text = text_of(node);
    while let Some(child) = node.first_child() {
        child.detach();
    }
    node.data_mut().value = NodeValue::Text(text.into());
}

/// The words of `node` and of all below it.
pub fn text_of(node: Node) -> String {
    let mut text = String::new();
    for inner in node.descendants() {
        match &inner.data().value {
            NodeValue::Text(literal) => text += literal,
            NodeValue::Code(code) => text += &code.literal,
            NodeValue::Math(math) => text += &math.literal,
            NodeValue::CodeBlock(code) => text.extend([" ", &code.literal]),
            NodeValue::HtmlBlock(html) => text.extend([" ", &sanitise::words(&html.literal)]),
            NodeValue::SoftBreak | NodeValue::LineBreak => text.push(' '),
            NodeValue::Paragraph | NodeValue::TableCell if !text.is_empty() => text.push(' '),
            _ => {}
        }
    }
    text
}

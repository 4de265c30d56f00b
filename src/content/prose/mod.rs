//! Markdown never eats text.
//!
//! Before the scanner or the renderer reads prose, [`mask`] swaps each `$`, `<` and `|` that it would
//! wrongly take for markup for a Unicode noncharacter. [`unmask`] swaps them back in what comes out.

pub mod tags;

use std::{borrow::Cow, ops::Range};

use pulldown_cmark::{Event, Options, Parser, Tag};

const MASKS: [(char, char); 4] =
    [('$', '\u{fdd0}'), ('<', '\u{fdd1}'), ('|', '\u{fdd2}'), ('\0', '\u{fffd}')];

/// The text to parse. Every line keeps its number.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut literal = Survey::of(text).literal;
    literal.extend(text.match_indices('\0').map(|(at, _)| at));
    if literal.is_empty() {
        return Cow::Borrowed(text);
    }
    literal.sort_unstable();
    let mut masked = String::with_capacity(text.len() + 2 * literal.len());
    let mut done = 0;
    for at in literal {
        masked += &text[done..at];
        masked.extend(MASKS.iter().find(|(c, _)| text[at..].starts_with(*c)).map(|pair| pair.1));
        done = at + 1;
    }
    Cow::Owned(masked + &text[done..])
}

pub fn unmask(text: &str) -> Cow<'_, str> {
    let original = |c: char| MASKS[..3].iter().find(|pair| pair.1 == c).map_or(c, |pair| pair.0);
    // The first byte of every mask.
    if text.as_bytes().contains(&0xef) {
        Cow::Owned(text.chars().map(original).collect())
    } else {
        Cow::Borrowed(text)
    }
}

/// In raw HTML, a masked `<` has to stay text.
pub fn unmask_html(html: &str) -> String {
    unmask(&html.replace(MASKS[1].1, "&lt;")).into_owned()
}

/// Where the math is, dollars included.
pub fn math_spans(text: &str) -> Vec<Range<usize>> {
    Survey::of(text).math
}

#[derive(Default)]
struct Survey {
    /// Offsets of the characters to mask.
    literal: Vec<usize>,
    math: Vec<Range<usize>>,
    tags: tags::Pairing,
}

impl Survey {
    fn of(text: &str) -> Self {
        let mut survey = Self::default();
        if !text.bytes().any(|byte| matches!(byte, b'$' | b'<' | b'|')) {
            return survey;
        }
        let mut done = 0;
        for (event, range) in Parser::new_ext(text, Options::ENABLE_FOOTNOTES).into_offset_iter() {
            let is_span = matches!(event, Event::Code(_));
            if (is_span || matches!(event, Event::Start(Tag::CodeBlock(_)))) && range.start >= done
            {
                let dollars = usize::from(
                    is_span
                        && is_quoted_math(
                            &text[done..range.start],
                            &text[range.clone()],
                            &text[range.end..],
                        ),
                );
                let whole = range.start - dollars..range.end + dollars;
                survey.prose(text, done..whole.start);
                done = whole.end;
                survey.math.extend((dollars > 0).then_some(whole));
                if is_span {
                    // In a table, `\|` is how GitHub has a bar written in code.
                    survey.keep_bars(text, range, |at| !text[..at].ends_with('\\'));
                }
            }
        }
        survey.prose(text, done..text.len());
        let unpaired = std::mem::take(&mut survey.tags).unpaired();
        survey.literal.extend(unpaired);
        survey
    }

    fn prose(&mut self, whole: &str, Range { start: mut at, end }: Range<usize>) {
        let text = &whole[..end];
        while let Some(&byte) = text.as_bytes().get(at) {
            at += match byte {
                b'\\' => 2,
                b'$' => self.dollar(text, at),
                b'<' => self.tags.angle(whole, at).unwrap_or_else(|| self.keep(at)),
                _ => 1,
            };
        }
    }

    /// Each of these returns the number of bytes that it dealt with.
    fn keep(&mut self, at: usize) -> usize {
        self.literal.push(at);
        1
    }

    fn dollar(&mut self, text: &str, at: usize) -> usize {
        let rest = &text[at..];
        match math_length(rest) {
            Some(length) => {
                self.keep_bars(text, at..at + length, |_| true);
                self.math.push(at..at + length);
                length
            }
            None => self.keep(at),
        }
    }

    /// A bar inside math or code ends no table cell.
    fn keep_bars(&mut self, text: &str, span: Range<usize>, wanted: impl Fn(usize) -> bool) {
        let inner = &text[span.clone()];
        if !inner.contains('\n') {
            let bars = inner.match_indices('|').map(|(at, _)| span.start + at);
            self.literal.extend(bars.filter(|&at| wanted(at)));
        }
    }
}

/// Whether a code span is the middle of GitHub's other way to write math: ``$`x`$``.
fn is_quoted_math(before: &str, span: &str, after: &str) -> bool {
    let ends_other = |c: char| c.is_ascii_alphanumeric() || c == '\\' || c == '$';
    let opens = before.strip_suffix('$').is_some_and(|earlier| !earlier.ends_with(ends_other));
    opens && after.starts_with('$') && !span.starts_with("``")
}

/// The length of the math that `text` starts with, if its first `$` opens any.
fn math_length(text: &str) -> Option<usize> {
    let fence = if text.starts_with("$$") { "$$" } else { "$" };
    let body = &text[fence.len()..];
    let is_escaped =
        |at: usize| body[..at].bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 1;
    let (end, _) = body.match_indices(fence).find(|&(at, _)| !is_escaped(at))?;
    let (tex, after) = (&body[..end], &body[end + fence.len()..]);
    let mut inner_lines = tex.split('\n');
    inner_lines.next();
    inner_lines.next_back();
    let is_one_paragraph = inner_lines.all(|line| !line.trim().is_empty());
    let is_snug = tex.trim() == tex && !after.starts_with(|c: char| c.is_ascii_alphanumeric());
    (!tex.is_empty() && is_one_paragraph && (fence == "$$" || is_snug))
        .then_some(end + 2 * fence.len())
}

/// Whether a browser would go to the network for this address.
pub fn is_on_the_web(address: &str) -> bool {
    let start = address.trim_start().chars().take(6).collect::<String>().to_ascii_lowercase();
    ["http:", "https:", "ftp:", "//"].iter().any(|scheme| start.starts_with(scheme))
}

/// The language that a fence names: `rust` in `rust,ignore`.
pub fn language(info: &str) -> &str {
    info.split([' ', '\t', ',', '{']).next().unwrap_or_default()
}

pub fn is_experiment(info: &str) -> bool {
    language(info).eq_ignore_ascii_case("experiment")
}

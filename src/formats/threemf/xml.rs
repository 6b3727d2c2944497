//! Turns an XML part into a list of tags, with the vertices and triangles among them already parsed.
//!
//! The part is never held whole. It is inflated piece by piece, and each piece is parsed while the next is inflated.

use std::io::{BufRead, Read};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::DVec3;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rayon::prelude::*;

use crate::formats::limits;
use crate::formats::meshes::text::{self, Scanner};

const PIECE_BYTES: usize = 1 << 18;
/// An attribute that is not given.
pub(super) const UNSET: u32 = u32::MAX;

/// Something wrong in a part.
pub(super) struct Flaw {
    pub line: usize,
    pub message: String,
}

pub(super) struct Tag {
    start: BytesStart<'static>,
    pub line: usize,
}

/// A triangle's `pid`, then `p1` to `p3`.
pub(super) type Properties = [u32; 4];

/// Consecutive triangles.
#[derive(Default)]
pub(super) struct Triangles {
    pub indices: Vec<u32>,
    /// Stops early if the rest have none.
    pub properties: Vec<Properties>,
    /// Whether a slicer's brush has coloured any of them.
    pub is_painted: bool,
}

pub(super) enum Item {
    Open(Tag),
    /// Follows every `Open`, after its content.
    Close,
    Vertices(Vec<DVec3>),
    Triangles(Triangles),
    /// A vertex or triangle that cannot be read, which matters only within a mesh: extensions reuse the names.
    Malformed(Flaw),
}

impl Tag {
    /// Without any prefix.
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// The attribute of this name, under any prefix.
    pub fn get(&self, name: &str) -> Option<String> {
        self.attributes().find(|(key, _)| key.rsplit(':').next() == Some(name)).map(|(_, value)| value)
    }

    /// Full names and values.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, String)> {
        let mut attributes = self.start.attributes();
        attributes.with_checks(false);
        attributes.map_while(Result::ok).map(|attribute| {
            // Exporters forget to escape names, which then stand as they are.
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value.clone());
            (attribute.key.into_inner(), value.into_owned())
        })
    }

    pub fn flaw(&self, message: impl ToString) -> Flaw {
        Flaw { line: self.line, message: message.to_string() }
    }

    /// A whole-number attribute, which may be absent.
    pub fn optional_index(&self, name: &str) -> Result<Option<u32>, Flaw> {
        self.get(name).map(|value| index(&value).ok_or_else(|| self.flaw(bad_value(name, &value)))).transpose()
    }

    pub fn index(&self, name: &str) -> Result<u32, Flaw> {
        self.optional_index(name)?.ok_or_else(|| self.flaw(format!("`{}` lacks `{name}`", self.name())))
    }

    /// An attribute's finite numbers. An absent one has none.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>, Flaw> {
        let value = self.get(name).unwrap_or_default();
        let numbers = value.split_whitespace().map(|word| number(word).filter(|number| number.is_finite()));
        numbers.collect::<Option<_>>().ok_or_else(|| self.flaw(bad_value(name, &value)))
    }
}

#[inline]
fn number(value: &str) -> Option<f64> {
    let mut scanner = Scanner::new(value.as_bytes(), 0..value.len());
    scanner.try_number().filter(|_| !scanner.has_more())
}

#[inline]
fn index(value: &str) -> Option<u32> {
    value.parse().or_else(|_| value.trim().parse()).ok().filter(|&index| index != UNSET)
}

#[cold]
fn bad_value(name: &str, value: &str) -> String {
    format!("{} is not a valid `{name}`", text::quote(value.as_bytes()))
}

pub(super) fn parse(part: impl Read + Send) -> Result<impl Iterator<Item = Item>, Flaw> {
    let has_failed = AtomicBool::new(false);
    let pieces = Pieces { part, held: Vec::new(), line: 1 }.take_while(|_| !has_failed.load(Relaxed)).enumerate();
    let parse = |(order, piece): (usize, Result<(Vec<u8>, usize), Flaw>)| {
        let items = piece.and_then(|(bytes, line)| parse_piece(&bytes, line));
        (order, items.inspect_err(|_| has_failed.store(true, Relaxed)))
    };
    let mut parsed: Vec<_> = pieces.par_bridge().map(parse).collect();
    parsed.sort_unstable_by_key(|piece| piece.0);
    let items: Result<Vec<_>, _> = parsed.into_iter().map(|piece| piece.1).collect();
    Ok(items?.into_iter().flatten())
}

/// Cuts a stream just before a tag, and gives each piece with the line on which it begins.
struct Pieces<R> {
    part: R,
    /// What has been read beyond the last cut.
    held: Vec<u8>,
    line: usize,
}

impl<R: Read> Pieces<R> {
    fn read(&mut self) -> Result<Vec<u8>, String> {
        let mut piece = std::mem::take(&mut self.held);
        loop {
            let wanted = limits::XML_TOKEN_BYTES.check(piece.len())?.max(PIECE_BYTES);
            piece.reserve_exact(wanted);
            let got =
                self.part.by_ref().take(wanted as u64).read_to_end(&mut piece).map_err(|fault| fault.to_string())?;
            if got < wanted {
                return Ok(piece);
            }
            if let cut @ 1.. = last_cut(&piece) {
                self.held = piece.split_off(cut);
                return Ok(piece);
            }
        }
    }
}

impl<R: Read> Iterator for Pieces<R> {
    type Item = Result<(Vec<u8>, usize), Flaw>;

    fn next(&mut self) -> Option<Self::Item> {
        let line = self.line;
        let piece = self.read().map(|piece| (!piece.is_empty()).then_some(piece)).transpose()?;
        self.line += piece.as_deref().map_or(0, count_lines);
        Some(piece.map(|piece| (piece, line)).map_err(|message| Flaw { line, message }))
    }
}

/// The last `<` that starts a token. Only comments, character data and instructions can hold one that does not.
fn last_cut(bytes: &[u8]) -> usize {
    let (mut at, mut cut) = (0, 0);
    while let Some(mark) = memchr::memchr2(b'!', b'?', &bytes[at..]).map(|found| at + found) {
        let closing: &[u8] = match &bytes[mark.saturating_sub(1)..] {
            [b'<', b'?', ..] => b"?>",
            [b'<', b'!', b'-', ..] => b"-->",
            [b'<', b'!', b'[', ..] => b"]]>",
            _ => b"",
        };
        let Some(length) = memchr::memmem::find(&bytes[mark + 1..], closing) else { return mark - 1 };
        at = mark + 1 + length + closing.len();
        cut = if closing.is_empty() { cut } else { at };
    }
    memchr::memrchr(b'<', &bytes[cut..]).map_or(cut, |found| cut + found)
}

fn count_lines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

fn parse_piece(bytes: &[u8], first_line: usize) -> Result<Vec<Item>, Flaw> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut reader = Reader::from_str(&text);
    // A piece begins and ends at any depth.
    (reader.config_mut().check_end_names, reader.config_mut().allow_unmatched_ends) = (false, true);
    reader.config_mut().allow_dangling_amp = true;
    let (mut counted, mut line) = (0, first_line);
    let mut line_at = |offset: u64| {
        let offset = (offset as usize).clamp(counted, text.len());
        line += count_lines(&text.as_bytes()[std::mem::replace(&mut counted, offset)..offset]);
        line
    };
    let mut items = Vec::new();
    loop {
        let offset = reader.buffer_position();
        let event = reader.read_event();
        let event =
            event.map_err(|fault| Flaw { line: line_at(reader.error_position()), message: fault.to_string() })?;
        let (is_empty, is_tag) = (matches!(event, Event::Empty(_)), matches!(event, Event::Empty(_) | Event::Start(_)));
        match event {
            Event::Start(start) | Event::Empty(start) => {
                let added = match start.local_name().into_inner() {
                    "vertex" => add_vertex(&start, &mut items),
                    "triangle" => add_triangle(&start, &mut items),
                    _ => {
                        items.push(Item::Open(Tag { start: start.into_owned(), line: line_at(offset) }));
                        items.extend(is_empty.then_some(Item::Close));
                        Ok(())
                    }
                };
                if let Err(message) = added
                    && !matches!(items.last(), Some(Item::Malformed(_)))
                {
                    items.push(Item::Malformed(Flaw { line: line_at(offset), message }));
                }
            }
            Event::End(end) if !matches!(end.local_name().into_inner(), "vertex" | "triangle") => {
                items.push(Item::Close)
            }
            Event::Eof => return Ok(items),
            _ => {}
        }
        if is_tag {
            let length = extend_run(reader.get_ref(), &mut items);
            reader.stream().consume(length);
        }
    }
}

/// Goes on with a run of vertices or triangles while they are spelled in the usual way, which takes a quarter of the
/// XML reader's time. Returns the bytes that it took.
fn extend_run(bytes: &[u8], items: &mut [Item]) -> usize {
    let mut rest = bytes;
    match items.last_mut() {
        Some(Item::Vertices(run)) => {
            let number = |text: &[u8]| fast_float2::parse_partial(text).ok();
            while let Some(position) = usual_element(&mut rest, b"<vertex x=\"", [b"\" y=\"", b"\" z=\""], number) {
                run.push(DVec3::from_array(position));
            }
        }
        Some(Item::Triangles(run)) => {
            let index = |text: &[u8]| {
                let mut scanner = Scanner::new(text, 0..text.len());
                let index = scanner.digits().filter(|index| (0..UNSET.into()).contains(index))?;
                Some((index as u32, scanner.offset()))
            };
            while let Some(corners) = usual_element(&mut rest, b"<triangle v1=\"", [b"\" v2=\"", b"\" v3=\""], index) {
                run.indices.extend(corners);
            }
        }
        _ => {}
    }
    bytes.len() - rest.len()
}

/// Takes an empty element with three values from the front of `text`. `value` also gives a value's length.
#[inline(always)]
fn usual_element<T, const OPENING: usize, const BETWEEN: usize>(
    text: &mut &[u8],
    opening: &[u8; OPENING],
    between: [&[u8; BETWEEN]; 2],
    value: impl Fn(&[u8]) -> Option<(T, usize)>,
) -> Option<[T; 3]> {
    let mut rest = text.trim_ascii_start();
    let mut after = |prefix: &[u8]| {
        rest = rest.strip_prefix(prefix)?;
        let (value, length) = value(rest)?;
        rest = &rest[length..];
        Some(value)
    };
    let values = [after(opening)?, after(between[0])?, after(between[1])?];
    *text = rest.strip_prefix(b"\"/>").or_else(|| rest.strip_prefix(b"\" />"))?;
    Some(values)
}

fn add_vertex(start: &BytesStart, items: &mut Vec<Item>) -> Result<(), String> {
    let (mut position, mut given) = (DVec3::ZERO, 0);
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(|fault| fault.to_string())?;
        if let &[name @ b'x'..=b'z'] = attribute.key.0.as_bytes() {
            let axis = usize::from(name - b'x');
            position[axis] = number(&attribute.value).ok_or_else(|| bad_value(attribute.key.0, &attribute.value))?;
            given |= 1 << axis;
        }
    }
    match items.last_mut() {
        _ if given != 0b111 => return Err("a vertex lacks `x`, `y` or `z`".into()),
        Some(Item::Vertices(run)) => run.push(position),
        _ => items.push(Item::Vertices(vec![position])),
    }
    Ok(())
}

fn add_triangle(start: &BytesStart, items: &mut Vec<Item>) -> Result<(), String> {
    let (mut vertices, mut properties, mut is_painted) = ([UNSET; 3], [UNSET; 4], false);
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(|fault| fault.to_string())?;
        let slot = match attribute.key.0.as_bytes() {
            &[b'v', corner @ b'1'..=b'3'] => &mut vertices[usize::from(corner - b'1')],
            &[b'p', corner @ b'1'..=b'3'] => &mut properties[usize::from(corner - b'0')],
            b"pid" => &mut properties[0],
            name => {
                is_painted |= matches!(name, b"paint_color" | b"slic3rpe:mmu_segmentation");
                continue;
            }
        };
        *slot = index(&attribute.value).ok_or_else(|| bad_value(attribute.key.0, &attribute.value))?;
    }
    if vertices.contains(&UNSET) {
        return Err("a triangle lacks `v1`, `v2` or `v3`".into());
    }
    if !matches!(items.last(), Some(Item::Triangles(_))) {
        items.push(Item::Triangles(Triangles::default()));
    }
    if let Some(Item::Triangles(run)) = items.last_mut() {
        if properties != [UNSET; 4] {
            run.properties.resize(run.indices.len() / 3, [UNSET; 4]);
            run.properties.push(properties);
        }
        run.indices.extend(vertices);
        run.is_painted |= is_painted;
    }
    Ok(())
}

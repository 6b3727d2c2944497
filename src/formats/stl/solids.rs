//! Text STL: any number of solids, each of which becomes a part.

use std::io::Read;
use std::ops::Range;

use glam::DVec3;

use crate::formats::meshes::text::{self, Keyword, Scanner};
use crate::formats::meshes::{Draft, Fault, Triangulator, origin_for, parse_in_order, reserve_for_building};
use crate::formats::reading::Context;
use crate::formats::{LoadError, Place, limits};
use crate::parallel;
use crate::scene::Scene;
use crate::scene::weld::{distinct, weld_key};

/// A stretch of the file.
#[derive(Default)]
struct Solids {
    corners: Vec<DVec3>,
    /// Each solid's first corner and its name. Solids without facets are left out.
    starts: Vec<(usize, String)>,
    /// Whether the last thing read was `endsolid`; `None` if nothing was read.
    is_closed: Option<bool>,
}

impl Solids {
    fn start(&mut self, corner: usize, name: String) {
        self.starts.pop_if(|last| last.0 == corner);
        self.starts.push((corner, name));
    }

    fn append(&mut self, later: Self) {
        later.starts.into_iter().for_each(|(corner, name)| self.start(self.corners.len() + corner, name));
        self.corners.extend(later.corners);
        self.is_closed = later.is_closed.or(self.is_closed);
    }
}

/// Parses a window of the text while the next is read, since text takes many times the room of its mesh. A window ends
/// at a line that is just `endfacet`.
fn parse_stream(stream: &mut (dyn Read + Send), context: &Context) -> Result<(Solids, Place), LoadError> {
    const WINDOW_BYTES_FOR_A_THREAD: usize = 2 << 20;
    let mut all = Solids { starts: vec![(0, String::new())], ..Solids::default() };
    let (mut window, mut next, mut lines_before, mut has_ended) = (Vec::new(), Vec::new(), 0, false);
    let mut charged = 0;
    loop {
        let mut pieces = text::pieces(&window, |line| line.trim_ascii().eq_ignore_ascii_case(b"endfacet"));
        let (whole, rest) = window.split_at(pieces.pop_if(|_| !has_ended).map_or(window.len(), |last| last.start));
        // The window at least doubles around a piece that has no end yet.
        let wanted = rest.len().max(WINDOW_BYTES_FOR_A_THREAD * rayon::current_num_threads());
        let starts_before = all.starts.len();
        let (parsed, (filled, lines)) = parallel::join(
            || parse_in_order(&pieces, |piece| parse(whole, piece.clone()), |solids| all.append(solids)),
            || {
                rest.clone_into(&mut next);
                ((&mut *stream).take(wanted as u64).read_to_end(&mut next), text::line_ends(whole, whole.len()))
            },
        );
        let line_at = |offset: usize| Place::Line(1 + lines_before + text::line_ends(whole, offset));
        parsed.map_err(|fault| context.error_at(line_at(fault.offset), fault.message))?;
        let names: usize = all.starts[starts_before - 1..].iter().map(|(_, name)| name.len()).sum();
        let held = size_of_val(&all.corners[..]) + if pieces.is_empty() { rest.len() } else { 0 };
        context.reserve(held.saturating_sub(charged) + names).map_err(|spent| context.error(spent))?;
        charged = held.max(charged);
        if has_ended {
            return Ok((all, line_at(whole.len())));
        }
        has_ended = filled.map_err(|cause| context.read_error(cause))? < wanted;
        lines_before += lines;
        std::mem::swap(&mut window, &mut next);
    }
}

pub(super) fn read(stream: &mut (dyn Read + Send), scene: &mut Scene, context: &mut Context) -> Result<(), LoadError> {
    let (Solids { corners, starts, is_closed }, last_line) = parse_stream(stream, context)?;
    limits::ELEMENTS.check(corners.len() / 3).map_err(|message| context.error(message))?;
    limits::NODES.check(starts.len()).map_err(|message| context.error(message))?;
    reserve_for_building(corners.len() / 3, starts.len(), context)?;
    if is_closed == Some(false) && !corners.is_empty() {
        context.warn_at(last_line, "`endsolid` is missing, so the file may be cut short");
    }

    let origin = origin_for(corners.len(), |corner| corners[corner]);
    let build = |solid: usize| {
        let corners = &corners[starts[solid].0..starts.get(solid + 1).map_or(corners.len(), |next| next.0)];
        super::build(
            origin,
            distinct(corners.len(), |corner| weld_key((corners[corner] - origin).as_vec3().to_array())),
            Draft::default(),
        )
    };
    let built = parallel::map(0..starts.len(), build);
    for (built, (_, name)) in built.into_iter().zip(starts) {
        built.map_err(|message| context.error(message))?.into_part(name, scene, context)?;
    }
    Ok(())
}

/// Goes by words, since writers break lines where they please.
fn parse(text: &[u8], piece: Range<usize>) -> Result<Solids, Fault> {
    let mut scanner = Scanner::new(text, piece);
    let (mut solids, mut keyword, mut triangulator) = (Solids::default(), Keyword::default(), Triangulator::default());
    let (mut outline, mut open_facet) = (Vec::new(), None);
    loop {
        let before = scanner;
        match next_keyword(&mut scanner, &mut keyword) {
            b"" => break,
            b"vertex" => {
                open_facet.get_or_insert(scanner.offset());
                outline.push(scanner.point().map_err(|fault| cut_short(scanner, open_facet).unwrap_or(fault))?);
            }
            b"facet" if outline.is_empty() => open_facet = Some(scanner.offset()),
            // Normals are misspelled in many ways, or left out.
            b"normal" => skip_until(&mut scanner, |word| matches!(word, b"outer" | b"outerloop" | b"vertex")),
            b"outer" | b"loop" | b"outerloop" => {}
            b"endloop" | b"endfacet" => {
                if let count @ 1..3 = outline.len() {
                    return Err(scanner.fault(format!("a facet needs 3 vertices, but this one has {count}")));
                }
                let corners =
                    triangulator.cut(outline.len(), |corner| outline[corner]).map_err(|m| scanner.fault(m))?;
                solids.corners.extend(corners.iter().map(|&corner| outline[corner as usize]));
                outline.clear();
                (open_facet, solids.is_closed) = (None, Some(false));
            }
            b"solid" if open_facet.is_none() => {
                let name = solid_name(text, &mut scanner);
                solids.start(solids.corners.len(), text::name(name));
            }
            b"endsolid" if open_facet.is_none() => {
                solid_name(text, &mut scanner);
                solids.is_closed = Some(true);
            }
            b"color" | [b'#' | b';', ..] | [b'/', b'/', ..] => _ = scanner.rest_of_line(),
            // Writers and mail programs leave notes after the end.
            _ if solids.is_closed == Some(true) && open_facet.is_none() => _ = scanner.rest_of_line(),
            _ if open_facet.is_some() => {
                return Err(cut_short(before, open_facet).unwrap_or_else(|| before.expected("`vertex` or `endloop`")));
            }
            _ => return Err(before.expected("`solid`, `facet` or `endsolid`")),
        }
    }
    cut_short(scanner, open_facet).map_or(Ok(solids), Err)
}

/// The next word in lower case, with `end loop` and its like read as one.
#[inline(always)]
fn next_keyword<'a>(scanner: &mut Scanner, keyword: &'a mut Keyword) -> &'a [u8] {
    match scanner.word() {
        word if word.eq_ignore_ascii_case(b"end") => keyword.of(&[word, scanner.word()].concat()),
        word => keyword.of(word),
    }
}

/// The fault to report if the text ends in a facet, with at most a broken word left.
fn cut_short(mut scanner: Scanner, open_facet: Option<usize>) -> Option<Fault> {
    scanner.word();
    let offset = open_facet.filter(|_| scanner.word().is_empty())?;
    Some(Fault::new(offset, "the file is cut short within this facet"))
}

/// Steps over words until `stop` accepts the next one, in lower case, or three have gone.
fn skip_until(scanner: &mut Scanner, stop: impl Fn(&[u8]) -> bool) {
    let mut keyword = Keyword::default();
    for _ in 0..3 {
        let mut ahead = *scanner;
        let word = ahead.word();
        if word.first().is_some_and(u8::is_ascii_alphabetic) && stop(keyword.of(word)) {
            return;
        }
        *scanner = ahead;
    }
}

/// The rest of the line, or as much of it as comes before a `facet normal`.
fn solid_name<'a>(text: &'a [u8], scanner: &mut Scanner<'a>) -> &'a [u8] {
    let start = scanner.offset();
    loop {
        let mut ahead = *scanner;
        let word = ahead.word();
        let is_on_next_line = memchr::memchr2(b'\n', b'\r', &text[scanner.offset()..ahead.offset()]).is_some();
        let is_facet = word.eq_ignore_ascii_case(b"facet") && { ahead }.word().eq_ignore_ascii_case(b"normal");
        if word.is_empty() || is_on_next_line || is_facet {
            return Scanner::new(text, start..scanner.offset()).label();
        }
        *scanner = ahead;
    }
}

//! Lines, words and numbers in the bytes of a text file.

use std::borrow::Cow;
use std::ops::Range;

use glam::DVec3;

use super::Fault;
use crate::formats::Place;

/// The bytes that one task parses.
const PIECE_BYTES: usize = 1 << 18;

/// UTF-8 if a byte-order mark names the encoding, and otherwise the bytes as they are.
/// Names in an old code page thus stay distinct, and match between a model and its material library.
pub fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding.decode(bytes).0) {
        Some(Cow::Borrowed(text)) => text.as_bytes().into(),
        Some(Cow::Owned(text)) => text.into_bytes().into(),
        None => bytes.into(),
    }
}

/// A name, for people to read.
pub fn name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A word of the file, for a message.
pub fn quote(word: &[u8]) -> String {
    if word.is_empty() { "nothing".into() } else { format!("`{}`", name(&word[..word.len().min(60)])) }
}

/// The line that holds `offset`.
pub fn line_at(text: &[u8], offset: usize) -> Place {
    Place::Line(1 + line_ends(text, offset))
}

/// The lines that end before `offset`.
pub fn line_ends(text: &[u8], offset: usize) -> usize {
    let before = &text[..offset.min(text.len())];
    let lone_returns = memchr::memchr_iter(b'\r', before).filter(|&end| !text[end..].starts_with(b"\r\n"));
    memchr::memchr_iter(b'\n', before).count() + lone_returns.count()
}

/// Cuts `text` into pieces for parallel parsing. A piece ends with a line that `may_end` accepts.
pub fn pieces(text: &[u8], may_end: impl Fn(&[u8]) -> bool) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let mut lines = Lines::new(text, (start + PIECE_BYTES).min(text.len())..text.len());
        // The first line may lack its beginning.
        lines.next();
        _ = lines.any(|line| may_end(line.remaining()));
        pieces.push(start..lines.offset());
        start = lines.offset();
    }
    pieces
}

/// Lines that end in LF, CRLF or CR.
pub struct Lines<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8], range: Range<usize>) -> Self {
        Self { text: &text[..range.end], at: range.start }
    }

    /// Where the next line starts.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The next line, joined with those that a final backslash continues it on.
    #[inline]
    pub fn next_continued(&mut self) -> Option<Scanner<'a>> {
        let mut line = self.next()?;
        let start = line.at;
        while is_continued(line.remaining())
            && let Some(next) = self.next()
        {
            line = next;
        }
        Some(Scanner { at: start, ..line })
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Scanner<'a>;

    #[inline]
    fn next(&mut self) -> Option<Scanner<'a>> {
        let rest = self.text.get(self.at..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        let line = Scanner::new(self.text, self.at..self.at + length);
        self.at += rest.len().min(length + 1 + usize::from(rest[length..].starts_with(b"\r\n")));
        Some(line)
    }
}

/// A backslash that ends a comment or a folder's name continues nothing.
#[inline]
pub fn is_continued(line: &[u8]) -> bool {
    matches!(line.trim_ascii_end(), [.., b' ' | b'\t' | b'0'..=b'9', b'\\']) && !line.contains(&b'#')
}

/// Reads words and numbers from a range of a text, keeping offsets into the whole.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], range: Range<usize>) -> Self {
        Self { text: &text[..range.end], at: range.start }
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    #[inline(always)]
    pub fn remaining(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    #[cold]
    pub fn fault(&self, message: impl ToString) -> Fault {
        Fault::new(self.at, message)
    }

    /// A fault that quotes the next word.
    #[cold]
    pub fn expected(mut self, what: &str) -> Fault {
        let found = quote(self.word());
        self.fault(format!("expected {what}, but found {found}"))
    }

    /// Skips blanks, and says whether anything but a comment follows.
    #[inline(always)]
    pub fn has_more(&mut self) -> bool {
        self.skip_blanks();
        !matches!(self.remaining(), [] | [b'#', ..])
    }

    #[inline(always)]
    fn skip_blanks(&mut self) {
        while let length @ 1.. = blank_length(self.remaining()) {
            self.at += length;
        }
    }

    /// Whether a word ends here.
    #[inline(always)]
    pub fn at_boundary(&self) -> bool {
        matches!(self.remaining(), [] | [b'#', ..]) || blank_length(self.remaining()) > 0
    }

    /// Steps over `byte` if it is next.
    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> bool {
        let found = self.text.get(self.at) == Some(&byte);
        self.at += usize::from(found);
        found
    }

    /// The next word, which is empty at the end.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.skip_blanks();
        let start = self.at;
        while self.at < self.text.len() && blank_length(self.remaining()) == 0 {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// Steps to the end of the line, and returns what it passed, without blanks around it.
    pub fn rest_of_line(&mut self) -> &'a [u8] {
        let rest = self.remaining();
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        self.at += length;
        rest[..length].trim_ascii()
    }

    /// A name or path that may hold spaces: the rest, up to a `#` that stands as a word, and without quotes.
    pub fn label(mut self) -> &'a [u8] {
        self.skip_blanks();
        let (start, mut end) = (self.at, self.at);
        while !matches!(self.word(), b"" | b"#") {
            end = self.at;
        }
        match &self.text[start..end] {
            [b'"', inside @ .., b'"'] if !inside.contains(&b'"') => inside,
            label => label,
        }
    }

    /// Digits with an optional sign, starting exactly here. Huge values saturate.
    #[inline(always)]
    pub fn digits(&mut self) -> Option<i64> {
        let negative = self.take(b'-');
        _ = negative || self.take(b'+');
        let (start, mut value) = (self.at, 0_i64);
        if let Some((short, length)) = self.remaining().first_chunk().and_then(short_digits) {
            self.at += length;
            return Some(if negative { -short } else { short });
        }
        while let Some(digit @ b'0'..=b'9') = self.text.get(self.at) {
            value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            self.at += 1;
        }
        let value = if self.at - start > 18 { i64::MAX } else { value };
        (self.at > start).then_some(if negative { -value } else { value })
    }

    /// The next number, which is usually whole.
    #[inline(always)]
    pub fn whole_number(&mut self) -> Result<f64, Fault> {
        self.skip_blanks();
        let mut ahead = *self;
        match ahead.digits() {
            Some(value) if ahead.at_boundary() => {
                *self = ahead;
                Ok(value as f64)
            }
            _ => self.number(),
        }
    }

    #[inline(always)]
    pub fn number(&mut self) -> Result<f64, Fault> {
        self.try_number().ok_or_else(|| self.expected("a number"))
    }

    /// The next word as a number. If it is none, the word is not taken.
    #[inline(always)]
    pub fn try_number(&mut self) -> Option<f64> {
        self.skip_blanks();
        let rest = self.remaining();
        match fast_float2::parse_partial(rest) {
            Ok((value, length)) if rest.get(length).is_none_or(|&next| next <= b' ') => {
                self.at += length;
                Some(value)
            }
            _ => self.unusual_number(),
        }
    }

    /// Reads decimal commas, a comma or comment straight after the number, Fortran's `D` exponents, and the C
    /// libraries' spellings of values that are not finite.
    #[cold]
    fn unusual_number(&mut self) -> Option<f64> {
        let mut ahead = *self;
        let mut word = ahead.word();
        let has = |part: &[u8]| word.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part));
        let value = if [&b".#IN"[..], b".#QNAN", b".#SNAN", b"nan("].into_iter().any(has) {
            f64::NAN
        } else {
            word = word.split(|&byte| byte == b'#').next()?;
            ahead.at = self.at + word.len();
            let respell = |&byte: &u8| match byte {
                b',' => b'.',
                b'd' | b'D' => b'e',
                _ => byte,
            };
            fast_float2::parse(word.strip_suffix(b",").unwrap_or(word).iter().map(respell).collect::<Vec<_>>()).ok()?
        };
        *self = ahead;
        Some(value)
    }

    #[inline(always)]
    pub fn point(&mut self) -> Result<DVec3, Fault> {
        Ok(DVec3::new(self.number()?, self.number()?, self.number()?))
    }
}

/// The number of one to seven digits that some bytes start with, and its length. A loop would mispredict its end.
#[inline(always)]
fn short_digits(bytes: &[u8; 8]) -> Option<(i64, usize)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
    // A byte over 9 has its top bit set, or sets it in the sum. Carries spoil only the bytes after it.
    let length = ((digits.wrapping_add(EACH * (0x80 - 10)) | digits) & (EACH * 0x80)).trailing_zeros() / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    // Neighbours are joined into pairs, then fours, then all eight.
    let mut value = digits << (64 - 8 * length);
    value = (value * 10 + (value >> 8)) & 0x00ff_00ff_00ff_00ff;
    value = (value * 100 + (value >> 16)) & 0x0000_ffff_0000_ffff;
    Some((i64::from((value as u32) * 10_000 + (value >> 32) as u32), length as usize))
}

/// The length of the blank that `text` starts with, or 0.
#[inline(always)]
fn blank_length(text: &[u8]) -> usize {
    match text {
        [..=b' ', ..] => 1,
        [b'!'..=b'[' | b']'..=0x7f, ..] => 0,
        [b'\\', rest @ ..] => {
            usize::from(matches!(rest.iter().find(|&&byte| byte != b' ' && byte != b'\t'), Some(b'\n' | b'\r')))
        }
        // A no-break space, from text that passed through a web page.
        [0xc2, 0xa0, ..] => 2,
        // A byte-order mark, where files were joined.
        [0xef, 0xbb, 0xbf, ..] => 3,
        _ => 0,
    }
}

/// Room to put a keyword in lower case, so that it can be matched.
#[derive(Default)]
pub struct Keyword([u8; 16]);

impl Keyword {
    /// `word` in lower case. One too long to be a keyword is cut.
    #[inline(always)]
    pub fn of(&mut self, word: &[u8]) -> &[u8] {
        for (lower, byte) in self.0.iter_mut().zip(word) {
            *lower = byte.to_ascii_lowercase();
        }
        &self.0[..word.len().min(self.0.len())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_of_any_length_end_at_any_other_byte() {
        for (digits, after) in
            (0..13).flat_map(|length| (0..=u8::MAX).map(move |after| (&"9071865432109"[..length], after)))
        {
            let text = [digits.as_bytes(), &[after], b"11111111"].concat();
            let mut scanner = Scanner::new(&text, 0..text.len());
            if !b"0123456789+-".contains(&after) {
                assert_eq!((scanner.digits(), scanner.offset()), (digits.parse().ok(), digits.len()));
            }
        }
    }
}

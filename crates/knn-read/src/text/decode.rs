//! Bytes to text, a block of whole lines at a time.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, MACINTOSH, UTF_8};
use knn_core::memory::check_fits;

use super::split::{end_of_line, line_ends};
use crate::{Note, Precedent, Problem, ReadOptions, Result, limits};

/// The detector reads a few megabytes a second, and is sure well within this.
const DETECTED_BYTES: usize = 8 << 10;

/// With fewer non-ASCII bytes than this, the detector often takes one code page for another.
const SURE_BYTES: usize = 100;

/// Text for one task: about a millisecond's work, which stays in the core's cache.
pub(crate) const PIECE_BYTES: usize = 256 << 10;
/// Text read at a time. It is fixed, so that batches are the same on every machine.
pub(crate) const BLOCK_BYTES: usize = 16 * PIECE_BYTES;
/// The sample for the guesses has at least this many lines, so that rows of data outnumber a title.
const FEWEST_SAMPLE_LINES: u64 = 50;

pub(crate) struct Text<'a> {
    bytes: Box<dyn Read + 'a>,
    precedent: Option<Precedent>,
    block: Vec<u8>,
    /// `None` until the first non-ASCII byte, because ASCII says nothing about the encoding.
    decoder: Option<Decoder>,
    /// Decoded, and not yet consumed.
    pub(crate) pending: String,
    pub(crate) has_ended: bool,
    /// Notes that the reader has not yet taken.
    pub(crate) notes: Vec<Note>,
}

impl<'a> Text<'a> {
    /// Reads enough to guess from.
    pub(crate) fn open(bytes: impl Read + 'a, options: &ReadOptions) -> Result<Self> {
        let named = |label: &str| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                Problem::option("--encoding", label, "a name such as utf-8 or windows-1252")
            })
        };
        let decoder =
            options.encoding.as_deref().map(named).transpose()?.map(Encoding::new_decoder);
        let (bytes, precedent) = (Box::new(bytes), options.precedent.clone());
        let (block, pending, has_ended, notes) = Default::default();
        let mut text = Self { bytes, precedent, block, decoder, pending, has_ended, notes };
        text.read_sample(options.skip.unwrap_or(0))?;
        Ok(text)
    }

    /// Reads the sample, and blanks its first `skip` lines, which may hold anything.
    fn read_sample(&mut self, skip: u64) -> Result<()> {
        let mut size = PIECE_BYTES;
        while !self.has_ended
            && line_ends(&self.pending) < skip.saturating_add(FEWEST_SAMPLE_LINES)
            && self.pending.len() < limits::ROW_BYTES
        {
            self.read(size)?;
            size = self.pending.len();
            // Text has the odd NUL or escape; compressed bytes and unmarked UTF-16 have many.
            let controls =
                self.pending.bytes().take(4096).filter(|byte| matches!(byte, 0..=8 | 14..=26));
            if controls.count() * 25 > size.clamp(50, 4096) {
                return Err(Problem::UnknownFormat.into());
            }
        }
        let lines = self.whole_lines();
        if lines.is_empty() {
            return Err(Problem::RowTooLong.on_line(1));
        }
        let skip = skip.min(line_ends(lines));
        let skipped = (0..skip).fold(0, |at, _| end_of_line(lines, at));
        self.pending.replace_range(..skipped, &"\n".repeat(skip as usize));
        Ok(())
    }

    /// Reads the rest of the text, for a format whose columns are not known until its last line.
    pub(crate) fn read_all(&mut self) -> Result<()> {
        while !self.has_ended {
            let out_of_memory = || Problem::OutOfMemory { rows: line_ends(&self.pending) as usize };
            // The table will need about as much memory again as the text.
            check_fits(2 * self.pending.len() as u128).map_err(|_| out_of_memory())?;
            if self.pending.len() - self.whole_lines().len() > limits::ROW_BYTES {
                return Err(Problem::RowTooLong.on_line(line_ends(&self.pending) + 1));
            }
            self.read(BLOCK_BYTES)?;
        }
        Ok(())
    }

    /// Decodes up to `size` more bytes. The last line is given a line end.
    pub(crate) fn read(&mut self, size: usize) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        self.block.clear();
        self.has_ended = self.bytes.by_ref().take(size as u64).read_to_end(&mut self.block)? < size;
        if self.decoder.is_none() && !self.block.is_ascii() {
            let encoding =
                Encoding::for_bom(&self.block).map(|(marked, _)| marked).unwrap_or_else(|| {
                    let guess = detect(&self.block, self.has_ended, self.precedent.as_ref());
                    self.notes.extend(
                        (guess != UTF_8).then(|| Note::Encoding { name: guess.name().into() }),
                    );
                    guess
                });
            self.decoder = Some(encoding.new_decoder());
        }
        let mut ascii = UTF_8.new_decoder();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        let room = decoder.max_utf8_buffer_length(self.block.len()).unwrap_or(0);
        self.pending.try_reserve(room).map_err(io::Error::from)?;
        // With that much room, the decoder takes every byte.
        let (.., has_errors) =
            decoder.decode_to_string(&self.block, &mut self.pending, self.has_ended);
        self.notes.extend(has_errors.then_some(Note::Undecodable));
        if self.has_ended {
            self.pending.push('\n');
        }
        Ok(())
    }

    /// The pending text up to its last line end.
    pub(crate) fn whole_lines(&self) -> &str {
        // A final CR may be half of a line end.
        let text = self.pending.strip_suffix('\r').unwrap_or(&self.pending);
        &text[..memchr::memrchr2(b'\n', b'\r', text.as_bytes()).map_or(0, |end| end + 1)]
    }
}

fn detect(block: &[u8], is_last: bool, precedent: Option<&Precedent>) -> &'static Encoding {
    let telling_lines =
        block.split_inclusive(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_ascii());
    let sample: Vec<u8> = telling_lines.flatten().copied().take(DETECTED_BYTES).collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, is_last && sample.len() < DETECTED_BYTES);
    let guess = detector.guess(None, Utf8Detection::Allow);
    let Some(precedent) = precedent.filter(|_| guess != UTF_8) else { return guess };

    // For queries, pick the code page under which the most words from training appear. A tie goes
    // to the training file's code page if the sample is short, and otherwise to the detector's
    // guess.
    let is_short = sample.iter().filter(|byte| !byte.is_ascii()).count() < SURE_BYTES;
    let trained = precedent.encoding.as_ref().and_then(|name| Encoding::for_label(name.as_bytes()));
    let trained =
        trained.filter(|&encoding| is_short && encoding != UTF_8 && encoding.is_ascii_compatible());
    let windows =
        (1250..=1258).filter_map(|page| Encoding::for_label(format!("cp{page}").as_bytes()));
    let known_words = |encoding: &&'static Encoding| {
        let text = encoding.decode_without_bom_handling(&sample).0;
        precedent.words.iter().filter(|word| text.contains(word.as_str())).count()
    };
    windows.chain([MACINTOSH, guess]).chain(trained).max_by_key(known_words).unwrap_or(guess)
}

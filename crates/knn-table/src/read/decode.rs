//! Bytes to text, a block of whole lines at a time.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding};

use crate::{Problem, Result};

/// The detector reads a few megabytes a second, and is sure well within this.
const DETECTED_BYTES: usize = 8 << 10;

pub(super) struct Text<R> {
    bytes: R,
    block: Vec<u8>,
    /// Not chosen until a byte outside ASCII gives something to go by.
    decoder: Option<Decoder>,
    /// Decoded, and not yet consumed.
    pub(super) pending: String,
    pub(super) has_ended: bool,
}

impl<R: Read> Text<R> {
    pub(super) fn new(bytes: R, label: Option<&str>) -> Result<Self> {
        let named = |label: &str| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                Problem::option("--encoding", label, "a name such as utf-8 or windows-1252")
            })
        };
        let decoder = label.map(named).transpose()?.map(Encoding::new_decoder);
        Ok(Self { bytes, block: Vec::new(), decoder, pending: String::new(), has_ended: false })
    }

    /// Decodes up to `size` more bytes. The last line is given a line end.
    pub(super) fn read(&mut self, size: usize) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        self.block.clear();
        self.has_ended = self.bytes.by_ref().take(size as u64).read_to_end(&mut self.block)? < size;
        if self.decoder.is_none() && !self.block.is_ascii() {
            self.decoder = Some(detect(&self.block, self.has_ended).new_decoder());
        }
        let mut ascii = encoding_rs::UTF_8.new_decoder();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        self.pending.reserve(decoder.max_utf8_buffer_length(self.block.len()).unwrap_or(0));
        // With that much room, the decoder takes every byte.
        let _ = decoder.decode_to_string(&self.block, &mut self.pending, self.has_ended);
        if self.has_ended {
            self.pending.push('\n');
        }
        Ok(())
    }

    /// The pending text up to its last line end.
    pub(super) fn whole_lines(&self) -> &str {
        // A final CR may be half of a line end.
        let text = self.pending.strip_suffix('\r').unwrap_or(&self.pending);
        &text[..memchr::memrchr2(b'\n', b'\r', text.as_bytes()).map_or(0, |end| end + 1)]
    }
}

/// A decoder heeds a byte-order mark whatever its encoding, which takes care of UTF-16.
fn detect(block: &[u8], is_last: bool) -> &'static Encoding {
    let telling_lines =
        block.split_inclusive(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_ascii());
    let sample: Vec<u8> = telling_lines.flatten().copied().take(DETECTED_BYTES).collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, is_last && sample.len() < DETECTED_BYTES);
    detector.guess(None, Utf8Detection::Allow)
}

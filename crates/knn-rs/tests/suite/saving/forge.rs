//! Takes a file apart and puts it together again with valid checksums, by docs/file-format.md alone.

use std::collections::BTreeMap;

use serde::Serialize;

/// The algorithm, metric, float type, rows and columns.
type Summary = (String, String, String, u64, u64);
type Header = (String, Summary, String, BTreeMap<String, Vec<u8>>, Vec<(String, u64, u32)>);

#[derive(Clone)]
pub(super) struct Forged {
    pub(super) version: u32,
    pub(super) kind: String,
    pub(super) summary: Summary,
    pub(super) layout: String,
    pub(super) records: BTreeMap<String, Vec<u8>>,
    pub(super) arrays: BTreeMap<String, Vec<u8>>,
    /// The length that the header gives for an array, in place of its own.
    pub(super) claims: BTreeMap<String, u64>,
}

pub(super) fn encode(value: impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::legacy()).unwrap()
}

/// Zeros to follow `len` bytes.
fn padding(len: usize) -> Vec<u8> {
    vec![0; len.next_multiple_of(64) - len]
}

impl Forged {
    pub(super) fn from(bytes: &[u8]) -> Self {
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        let ((kind, summary, layout, records, entries), _): (Header, _) =
            bincode::serde::decode_from_slice(&bytes[32..], bincode::config::legacy()).unwrap();
        let (mut arrays, mut start) = (BTreeMap::new(), word(12) as usize);
        for (name, len, _) in entries {
            arrays.insert(name, bytes[start..][..len as usize].to_vec());
            start += (len as usize).next_multiple_of(64);
        }
        Self { version: word(8), kind, summary, layout, records, arrays, claims: BTreeMap::new() }
    }

    pub(super) fn array(&mut self, name: &str) -> &mut Vec<u8> {
        self.arrays.get_mut(name).unwrap()
    }

    /// Sets the `u32` at a place in an array.
    pub(super) fn set(&mut self, name: &str, place: usize, word: u32) {
        self.array(name)[4 * place..][..4].copy_from_slice(&word.to_le_bytes());
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let (mut entries, mut body) = (Vec::new(), Vec::new());
        for (name, array) in &self.arrays {
            let padded = [&array[..], &padding(array.len())].concat();
            let len = self.claims.get(name).copied().unwrap_or(array.len() as u64);
            entries.push((name, len, crc32fast::hash(&padded)));
            body.extend(padded);
        }
        let mut header = encode((&self.kind, &self.summary, &self.layout, &self.records, entries));
        header.extend(padding(32 + header.len()));
        let (end, checksum) = (32 + header.len(), crc32fast::hash(&header));
        let start = encode((
            *b"\x89KNN\r\n\x1a\n",
            self.version,
            end as u32,
            (end + body.len()) as u64,
            checksum,
        ));
        [&start[..], &crc32fast::hash(&start).to_le_bytes(), &header, &body].concat()
    }
}

//! The merged ranges of an OpenDocument sheet, which calamine does not give.

use std::io::{BufReader, Read};

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

/// The merged ranges of the sheet at position `place`, from 0, given the workbook's `content.xml`.
pub(super) fn read(content: impl Read, place: usize) -> quick_xml::Result<Vec<Dimensions>> {
    let (mut xml, mut buffer) =
        (quick_xml::Reader::from_reader(BufReader::new(content)), Vec::new());
    let (mut merges, mut tables) = (Vec::new(), 0);
    let (mut row, mut next_row, mut column) = (0_u32, 0_u32, 0_u32);
    loop {
        buffer.clear();
        let tag = match xml.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(merges),
            _ => continue,
        };
        match tag.local_name().as_ref() {
            "table" => tables += 1,
            _ if tables != place + 1 => {}
            "table-row" => {
                (row, column) = (next_row, 0);
                next_row = row.saturating_add(count(&tag, "table:number-rows-repeated"));
            }
            "table-cell" | "covered-table-cell" => {
                let end = (
                    row.saturating_add(count(&tag, "table:number-rows-spanned") - 1),
                    column.saturating_add(count(&tag, "table:number-columns-spanned") - 1),
                );
                merges.extend(
                    (end != (row, column)).then_some(Dimensions { start: (row, column), end }),
                );
                column = column.saturating_add(count(&tag, "table:number-columns-repeated"));
            }
            _ => {}
        }
    }
}

/// The count in the attribute `name`, which is at least 1.
fn count(tag: &BytesStart<'_>, name: &str) -> u32 {
    let attribute = tag.try_get_attribute(name).ok().flatten();
    attribute.and_then(|attribute| attribute.value.parse().ok()).unwrap_or(1).max(1)
}

//! NumPy arrays of one or two dimensions.

use std::io::{self, BufReader, Cursor, Read};

use npyz::half::f16;
use npyz::{Deserialize, NpyFile, Order};
use rayon::prelude::*;

use super::source::{BATCH_CELLS, Heading, Piece, Source, TASK_CELLS};
use crate::cells::Cells;
use crate::{Problem, Result, limits};

/// Reads so many rows of so many columns, and gives the columns.
type Mover<'a> = Box<dyn FnMut(usize, usize) -> io::Result<Vec<Cells>> + 'a>;

pub(super) struct Npy<'a> {
    move_next: Mover<'a>,
    order: Order,
    width: usize,
    rows: u64,
    rows_read: u64,
}

#[expect(clippy::result_large_err, reason = "the file is handed on a few times, as it opens")]
pub(super) fn open<'a>(mut bytes: impl Read + 'a) -> Result<(Heading, Npy<'a>)> {
    let start = Cursor::new(plain_start(&mut bytes)?);
    let file =
        NpyFile::new(BufReader::with_capacity(1 << 16, start.chain(bytes))).map_err(unreadable)?;
    let (rows, width) = match *file.shape() {
        [rows] => (rows, 1),
        [rows, width] if width <= limits::COLUMNS as u64 => (rows, width as usize),
        [_, _] => return Err(Problem::TooManyColumns.into()),
        ref shape => {
            return Err(
                unreadable(format_args!("its shape is {shape:?}, not rows by columns")).into()
            );
        }
    };
    let order = file.order();
    let move_next = (mover(file, Cells::push_number))
        .or_else(|file| mover(file, |cells, value: f32| cells.push_number(value.into())))
        .or_else(|file| mover(file, |cells, value: f16| cells.push_number(value.into())))
        .or_else(|file| mover(file, push_integer::<bool>))
        .or_else(|file| mover(file, push_integer::<i8>))
        .or_else(|file| mover(file, push_integer::<i16>))
        .or_else(|file| mover(file, push_integer::<i32>))
        .or_else(|file| mover(file, push_integer::<i64>))
        .or_else(|file| mover(file, push_integer::<u8>))
        .or_else(|file| mover(file, push_integer::<u16>))
        .or_else(|file| mover(file, push_integer::<u32>))
        .or_else(|file| mover(file, push_integer::<u64>))
        .map_err(|file| {
            unreadable(format_args!(
                "it holds {}, not real numbers of up to 64 bits",
                file.dtype().descr()
            ))
        })?;
    let heading = Heading::binary(vec![String::new(); width], false, None);
    Ok((heading, Npy { move_next, order, width, rows, rows_read: 0 }))
}

/// The bytes before the values, in a form that `npyz` parses, and parses quickly.
fn plain_start(bytes: &mut impl Read) -> Result<Vec<u8>, Problem> {
    /// NumPy's own limit.
    const LONGEST_HEADER: usize = 10_000;
    let mut start = vec![0; 12];
    bytes.read_exact(&mut start).map_err(unreadable)?;
    let text = if start[6] == 1 { 10 } else { 12 };
    let len = start[8..text].iter().rfold(0, |len, &byte| len << 8 | usize::from(byte));
    if len > LONGEST_HEADER {
        return Err(unreadable("its header is too long"));
    }
    start.resize((text + len).max(12), 0);
    bytes.read_exact(&mut start[12..]).map_err(unreadable)?;
    // The parser's time doubles with each level of brackets. A plain array has two in all.
    if start[text..].iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
        return Err(unreadable("it holds records, not real numbers"));
    }
    for at in text + 1..start.len() {
        start[at] = match (start[at - 1], start[at]) {
            // Python 2's long integers, and the writer's own byte order.
            (b'0'..=b'9', b'L') => b' ',
            (b'\'', b'=') => b'<',
            (_, byte) => byte,
        };
    }
    Ok(start)
}

/// Hands the file back if it does not hold `T`.
fn mover<'a, T: Deserialize + Copy + Sync + 'a, R: Read + 'a>(
    file: NpyFile<R>,
    push: impl Fn(&mut Cells, T) + Sync + 'a,
) -> Result<Mover<'a>, NpyFile<R>> {
    let (order, mut reader) = (file.order(), file.try_data::<T>()?);
    let mut values = Vec::new();
    Ok(Box::new(move |rows, width| {
        // Memory grows with the values that come, not with what the header claims.
        values.clear();
        for _ in 0..rows.saturating_mul(width) {
            values.push(reader.next().ok_or(io::ErrorKind::UnexpectedEof)??);
        }
        let (across, down) = if order == Order::C { (1, width) } else { (rows, 1) };
        let column = |column: usize| {
            let mut cells = Cells::with_capacity(rows);
            (0..rows).for_each(|row| push(&mut cells, values[column * across + row * down]));
            cells
        };
        Ok((0..width).into_par_iter().with_min_len(TASK_CELLS.div_ceil(rows)).map(column).collect())
    }))
}

fn push_integer<T: Into<i128>>(cells: &mut Cells, value: T) {
    cells.push_integer(value.into());
}

impl Source for Npy<'_> {
    fn next_pieces(&mut self) -> Result<Vec<Piece>> {
        let mut rows = self.rows - self.rows_read;
        if rows == 0 {
            return Ok(Vec::new());
        }
        // In Fortran order, no row is whole until the last column has been reached.
        if self.order == Order::C {
            rows = rows.min((BATCH_CELLS / self.width) as u64);
        }
        let columns = (self.move_next)(rows as usize, self.width).map_err(unreadable)?;
        let lines = (self.rows_read + 1..=self.rows_read + rows).collect();
        self.rows_read += rows;
        Ok(vec![Piece { columns, lines }])
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Problem::unreadable(".npy", cause.to_string().lines().next().unwrap_or_default())
}

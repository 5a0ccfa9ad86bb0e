//! NumPy arrays of one or two dimensions.

use std::io::{self, BufReader, Read};

use npyz::half::f16;
use npyz::{Deserialize, NpyFile, Order};

use super::source::{BATCH_CELLS, Heading, Piece, Source};
use crate::cells::Cells;
use crate::{Problem, Result, limits};

/// Moves the array's next value to the end of a column.
type Mover<'a> = Box<dyn FnMut(&mut Cells) -> io::Result<()> + 'a>;

pub(super) struct Npy<'a> {
    move_next: Mover<'a>,
    order: Order,
    width: usize,
    rows: u64,
    rows_read: u64,
}

#[expect(clippy::result_large_err, reason = "the file is handed on a few times, as it opens")]
pub(super) fn open<'a>(bytes: impl Read + 'a) -> Result<(Heading, Npy<'a>)> {
    let file = NpyFile::new(BufReader::with_capacity(1 << 16, bytes)).map_err(unreadable)?;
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

/// Hands the file back if it does not hold `T`.
fn mover<'a, T: Deserialize + 'a, R: Read + 'a>(
    file: NpyFile<R>,
    push: impl Fn(&mut Cells, T) + 'a,
) -> Result<Mover<'a>, NpyFile<R>> {
    let mut values = file.try_data::<T>()?;
    Ok(Box::new(move |cells| {
        values
            .next()
            .unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
            .map(|value| push(cells, value))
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
        let mut columns = vec![Cells::default(); self.width];
        match self.order {
            Order::C => {
                rows = rows.min((BATCH_CELLS / self.width) as u64);
                (0..rows).try_for_each(|_| columns.iter_mut().try_for_each(&mut self.move_next))
            }
            // No row is whole until the last column has been reached.
            Order::Fortran => columns
                .iter_mut()
                .try_for_each(|cells| (0..rows).try_for_each(|_| (self.move_next)(cells))),
        }
        .map_err(unreadable)?;
        let lines = (self.rows_read + 1..=self.rows_read + rows).collect();
        self.rows_read += rows;
        Ok(vec![Piece { columns, lines }])
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Problem::unreadable(".npy", cause)
}

//! NumPy arrays of one or two dimensions.

use std::io::{self, Read};

use knn_core::ScalarType;
use npyz::half::f16;
use npyz::{DType, Deserialize, NpyHeader, Order, TypeRead};
use rayon::prelude::*;

use crate::cells::Cells;
use crate::column::Declared;
use crate::source::{Heading, Opened, Piece, RowSource, TASK_CELLS, batch_rows};
use crate::{Column, Problem, Result, limits};

/// Decodes one column. It takes bytes that start at the first value, the number of values, and the
/// stride in bytes.
type Decoder = Box<dyn Fn(&[u8], usize, usize) -> io::Result<Cells> + Sync>;

struct Npy<R> {
    bytes: R,
    batch: Vec<u8>,
    decode: Decoder,
    value_bytes: usize,
    order: Order,
    width: usize,
    rows: u64,
    rows_read: u64,
}

pub(super) fn open<'a>(mut bytes: impl Read + 'a) -> Result<Opened<'a>> {
    let header = NpyHeader::from_reader(&plain_start(&mut bytes)?[..]).map_err(unreadable)?;
    let (rows, width) = match *header.shape() {
        [rows] => (rows, 1),
        [rows, width] if width <= limits::COLUMNS as u64 => (rows, width as usize),
        [_, _] => return Err(Problem::TooManyColumns.into()),
        ref shape => {
            return Err(
                unreadable(format_args!("its shape is {shape:?}, not rows by columns")).into()
            );
        }
    };
    let (order, dtype) = (header.order(), &header.dtype());
    let decode = (decoder(dtype, Cells::push_number))
        .or_else(|| decoder(dtype, |cells, value: f32| cells.push_number(value.into())))
        .or_else(|| decoder(dtype, |cells, value: f16| cells.push_number(value.into())))
        .or_else(|| decoder(dtype, push_integer::<bool>))
        .or_else(|| decoder(dtype, push_integer::<i8>))
        .or_else(|| decoder(dtype, push_integer::<i16>))
        .or_else(|| decoder(dtype, push_integer::<i32>))
        .or_else(|| decoder(dtype, push_integer::<i64>))
        .or_else(|| decoder(dtype, push_integer::<u8>))
        .or_else(|| decoder(dtype, push_integer::<u16>))
        .or_else(|| decoder(dtype, push_integer::<u32>))
        .or_else(|| decoder(dtype, push_integer::<u64>));
    let (decode, value_bytes) = decode.zip(dtype.num_bytes()).ok_or_else(|| {
        unreadable(format_args!("it holds {}, not real numbers of up to 64 bits", dtype.descr()))
    })?;
    let heading = Heading::typed(vec![(String::new(), declared(dtype)); width], false, None);
    Ok((
        heading,
        Box::new(Npy {
            bytes,
            batch: Vec::new(),
            decode,
            value_bytes,
            order,
            width,
            rows,
            rows_read: 0,
        }),
    ))
}

fn declared(dtype: &DType) -> Declared {
    match dtype.descr().trim_matches(['\'', '<', '>', '|']) {
        "f4" => Declared::Compact(ScalarType::F32),
        "f2" => Declared::Compact(ScalarType::F16),
        "i1" => Declared::Compact(ScalarType::I8),
        "u1" => Declared::Compact(ScalarType::U8),
        _ => Declared::Nothing,
    }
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

/// `None` unless `dtype` is that of `T`.
fn decoder<T: Deserialize<TypeReader: Sync + 'static>>(
    dtype: &DType,
    push: impl Fn(&mut Cells, T) + Sync + 'static,
) -> Option<Decoder> {
    let reader = T::reader(dtype).ok()?;
    Some(Box::new(move |bytes, values, stride| {
        let mut cells = Cells::with_capacity(values);
        for value in bytes.chunks(stride).take(values) {
            push(&mut cells, reader.read_one(value)?);
        }
        Ok(cells)
    }))
}

fn push_integer<T: Into<i128>>(cells: &mut Cells, value: T) {
    cells.push_integer(value.into());
}

impl<R: Read> Npy<R> {
    fn read_columns(&mut self, rows: usize) -> io::Result<Vec<Cells>> {
        let Self { width, value_bytes, ref decode, ref mut batch, .. } = *self;
        // Memory grows with the values that come, not with what the header claims.
        let len = rows.saturating_mul(width * value_bytes);
        batch.clear();
        if self.bytes.by_ref().take(len as u64).read_to_end(batch)? < len {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let (across, down) = if self.order == Order::C { (1, width) } else { (rows, 1) };
        let column =
            |column| decode(&batch[column * across * value_bytes..], rows, down * value_bytes);
        (0..width).into_par_iter().with_min_len(TASK_CELLS.div_ceil(rows)).map(column).collect()
    }
}

impl<R: Read> RowSource for Npy<R> {
    fn next_pieces(&mut self, _: &[Column]) -> Result<Vec<Piece>> {
        let mut rows = self.rows - self.rows_read;
        if rows == 0 {
            return Ok(Vec::new());
        }
        // In Fortran order, no row is whole until the last column has been reached.
        if self.order == Order::C {
            rows = rows.min(batch_rows(self.width) as u64);
        }
        let columns = self.read_columns(rows as usize).map_err(unreadable)?;
        let lines = (self.rows_read + 1..=self.rows_read + rows).collect();
        self.rows_read += rows;
        Ok(vec![Piece { columns, lines, flaws: Vec::new() }])
    }

    fn claimed_rows(&self) -> Option<usize> {
        self.rows.try_into().ok()
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Problem::unreadable(".npy", cause.to_string().lines().next().unwrap_or_default())
}

//! The same table as a workbook, as Parquet and as a NumPy array.

use knn_table::{Note, ReadOptions};
use npyz::{Order, WriterBuilder};
use rstest::rstest;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::support::*;

/// A cover, then the table at B3 with typed cells.
fn workbook() -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .set_name("Cover")
        .unwrap()
        .write_column(0, 0, ["Survey", "Draft"])
        .unwrap();
    let sheet = workbook.add_worksheet().set_name("Data").unwrap();
    let date_format = Format::new().set_num_format("d/m/yy");
    for (row, line) in (2..).zip(CLEAN.lines()) {
        for (column, cell) in (1..).zip(line.split(',')) {
            if let Ok(number) = cell.parse::<f64>() {
                sheet.write(row, column, number)
            } else if let Ok(date) = ExcelDateTime::parse_from_str(cell) {
                sheet.write_with_format(row, column, &date, &date_format)
            } else {
                sheet.write(row, column, cell)
            }
            .unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_teaches_the_same() {
    let table = read(workbook());
    assert_clean(&table);
    assert_eq!(table.notes(), [Note::Sheet { name: "Data".into() }]);
    assert_eq!(table.line(0), Some(4));
}

#[test]
fn a_sheet_is_picked_by_name_or_number() {
    let sheet = |sheet: &str| {
        read_with(workbook(), &ReadOptions { sheet: Some(sheet.into()), ..Default::default() })
    };
    assert_eq!(names(&sheet("cover").unwrap()), ["Survey"]);
    assert_clean(&sheet("2").unwrap());
    assert!(sheet("3").unwrap_err().to_string().ends_with(r#"one of "Cover", "Data""#));
}

#[test]
fn a_stored_number_is_not_taken_for_thousands_beside_decimal_commas() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_column(0, 0, ["x", "0,5", "2,5"]).unwrap();
    sheet.write(3, 0, 1.234).unwrap();
    assert_eq!(coordinates(&read(workbook.save_to_buffer().unwrap())).unwrap(), [0.5, 2.5, 1.234]);
}

/// The bytes 1 to 6, under a header written by hand.
fn with_shape(shape: &str) -> Vec<u8> {
    let header = format!("{{'descr': '=u1', 'fortran_order': False, 'shape': {shape}}}\n");
    [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &[1, 2, 3, 4, 5, 6]]
        .concat()
}

fn npy<T: npyz::Serialize>(
    dtype: &str,
    shape: &[u64],
    order: Order,
    values: impl IntoIterator<Item = T>,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().dtype(npyz::DType::Plain(dtype.parse().unwrap()));
    let mut writer = options.shape(shape).order(order).writer(&mut bytes).begin_nd().unwrap();
    writer.extend(values).unwrap();
    writer.finish().unwrap();
    bytes
}

fn by_rows<T: npyz::Serialize>(dtype: &str, from: fn(u8) -> T) -> Vec<u8> {
    npy(dtype, &[2, 3], Order::C, [1, 2, 3, 4, 5, 6].map(from))
}

#[rstest]
#[case(by_rows("<f8", f64::from))]
#[case(by_rows(">f4", f32::from))]
#[case(by_rows("<f2", npyz::half::f16::from))]
#[case(by_rows("|i1", u8::cast_signed))]
#[case(by_rows("<i2", i16::from))]
#[case(by_rows(">i4", i32::from))]
#[case(by_rows("<i8", i64::from))]
#[case(by_rows("|u1", u8::from))]
#[case(by_rows("<u2", u16::from))]
#[case(by_rows("<u4", u32::from))]
#[case(by_rows("<u8", u64::from))]
#[case::python_2(with_shape("(2L, 3L)"))]
#[case(npy("<f8", &[2, 3], Order::Fortran, [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]))]
fn an_array_of_any_type_and_order_is_read_like_text(#[case] bytes: Vec<u8>) {
    let (array, text) = (read(bytes), read("1,2,3\n4,5,6\n"));
    assert_eq!(names(&array), names(&text));
    assert_eq!(coordinates(&array).unwrap(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
}

#[test]
fn a_flat_array_is_a_column_in_which_nan_is_a_gap() {
    assert_eq!(cells(&read(npy("<f8", &[2], Order::C, [f64::NAN, 2.5])), "1"), ["", "2.5"]);
}

#[test]
fn a_long_array_keeps_its_rows_in_order() {
    let table = read(npy("<u4", &[300_000, 2], Order::C, 0..600_000_u32));
    assert_eq!(table.column("2").unwrap().text(299_999).unwrap(), "599999");
    assert_eq!(table.line(299_999), Some(300_000));
}

#[rstest]
#[case::cube(npy("|u1", &[1, 1, 1], Order::C, [0_u8]), "its shape is [1, 1, 1]")]
#[case::text(npy("<U1", &[1], Order::C, ["a"]), "not real numbers")]
#[case::cut_array(by_rows("<f8", f64::from)[..140].to_vec(), "not a readable .npy file")]
#[case::nested(with_shape(&"[".repeat(60)), "not real numbers")]
#[case::cut_workbook(workbook()[..2000].to_vec(), "not a readable .xlsx file")]
#[case::cut_parquet(b"PAR1\x15\x00".to_vec(), "Parquet")]
fn what_is_no_table_is_refused(#[case] bytes: Vec<u8>, #[case] expected: &str) {
    let message = read_with(bytes, &ReadOptions::default()).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[cfg(feature = "parquet")]
mod parquet_files {
    use std::sync::Arc;

    use knn_table::Table;
    use parquet::basic::Compression;
    use parquet::data_type::{ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
    use parquet::file::metadata::KeyValue;
    use parquet::file::properties::WriterProperties;
    use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
    use parquet::schema::parser::parse_message_type;

    use super::*;

    type Group<'a> = SerializedRowGroupWriter<'a, Vec<u8>>;

    fn parquet(
        fields: &str,
        compression: Compression,
        groups: usize,
        fill: impl Fn(&mut Group<'_>),
    ) -> Vec<u8> {
        let schema = parse_message_type(&format!("message table {{ {fields} }}")).unwrap();
        let pandas = KeyValue::new("pandas".into(), r#"{"index_columns": ["key"]}"#.to_owned());
        let properties = WriterProperties::builder().set_compression(compression);
        let properties = properties.set_key_value_metadata(Some(vec![pandas])).build();
        let mut file =
            SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties)).unwrap();
        for _ in 0..groups {
            let mut group = file.next_row_group().unwrap();
            fill(&mut group);
            group.close().unwrap();
        }
        file.into_inner().unwrap()
    }

    fn write<T: DataType>(group: &mut Group<'_>, values: &[T::T], presence: Option<&[i16]>) {
        let mut column = group.next_column().unwrap().unwrap();
        let repeats = presence.map(|presence| vec![0; presence.len()]);
        column.typed::<T>().write_batch(values, presence, repeats.as_deref()).unwrap();
        column.close().unwrap();
    }

    #[rstest]
    #[case::plain(Compression::UNCOMPRESSED)]
    #[case::snappy(Compression::SNAPPY)]
    #[case::gzip(Compression::GZIP(Default::default()))]
    #[case::zstd(Compression::ZSTD(Default::default()))]
    fn parquet_teaches_the_same(#[case] compression: Compression) {
        let fields = "required int32 length (DECIMAL(6,3)); optional double mass; \
            required binary town (STRING); required int32 day (DATE); required binary kind (STRING);";
        let words = |column| {
            Vec::from_iter(cells(&read(CLEAN), column).iter().map(|word| word.as_str().into()))
        };
        let bytes = parquet(fields, compression, 1, |group| {
            write::<Int32Type>(group, &[1500, 2125, -3000, 4750, 500], None);
            write::<DoubleType>(group, &[1200.25, 980.0, 15000.0, 1100.5], Some(&[1, 0, 1, 1, 1]));
            write::<ByteArrayType>(group, &words("town"), None);
            write::<Int32Type>(group, &[19753, 19782, 19692, 19797, 19784], None);
            write::<ByteArrayType>(group, &words("kind"), None);
        });
        assert_clean(&read(&bytes));

        let path = format!("{}/{}.parquet", env!("CARGO_TARGET_TMPDIR"), bytes.len());
        std::fs::write(&path, bytes).unwrap();
        assert_clean(&Table::read(&path, &ReadOptions::default()).unwrap());
    }

    #[test]
    fn embeddings_become_columns_and_a_pandas_index_comes_first() {
        let with_repeats = |repeats: [i16; 4]| {
            let fields = "repeated double v; required int64 key;";
            parquet(fields, Compression::UNCOMPRESSED, 1, |group| {
                let mut lists = group.next_column().unwrap().unwrap();
                let (writer, values) = (lists.typed::<DoubleType>(), [0.5, 1.5, 2.5, 3.5]);
                writer.write_batch(&values, Some(&[1; 4]), Some(&repeats)).unwrap();
                lists.close().unwrap();
                write::<Int64Type>(group, &[7, 8], None);
            })
        };
        let table = read(with_repeats([0, 1, 0, 1]));
        assert_eq!(names(&table), ["key", "v 1", "v 2"]);
        assert_eq!(cells(&table, "v 2"), ["1.5", "3.5"]);
        let error = read_with(with_repeats([0, 1, 1, 0]), &ReadOptions::default()).unwrap_err();
        assert!(error.to_string().contains("differ in length"));
    }

    #[test]
    fn every_group_is_read_and_lists_are_skipped() {
        let fields = "required int64 id (INTEGER(64,false)); repeated int32 tags; \
            required int64 time (TIMESTAMP(NANOS,false));";
        let table = read(parquet(fields, Compression::SNAPPY, 2, |group| {
            write::<Int64Type>(group, &[-1], None);
            write::<Int32Type>(group, &[7], Some(&[1]));
            write::<Int64Type>(group, &[90_000_000_000], None);
        }));
        assert_eq!(cells(&table, "id"), ["18446744073709551615"; 2]);
        assert_eq!(cells(&table, "time"), ["1970-01-01 00:01:30"; 2]);
        assert_eq!(table.notes(), [Note::Lists { column: "tags".into() }]);
    }
}

//! One table in every form gives the same output from every command.

use std::sync::Arc;

use npyz::WriterBuilder;
use parquet::data_type::{DataType, DoubleType, FloatType};

use crate::support::*;

const ROWS: usize = 30;
const NAMES: [&str; 3] = ["größe", "top speed", "kind"];

fn value(row: usize, column: usize) -> f64 {
    match column {
        2 => (row % 3) as f64,
        _ => ((noise(row, column) + (row % 3) as f64) * 64.0).round() / 16.0,
    }
}

fn workbook() -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, NAMES).unwrap();
    sheet
        .write_row_matrix(1, 0, (0..ROWS).map(|row| [0, 1, 2].map(|column| value(row, column))))
        .unwrap();
    workbook.save_to_buffer().unwrap()
}

/// `kind` is the name of `T` in a schema.
fn parquet<T: DataType>(kind: &str, convert: fn(f64) -> T::T) -> Vec<u8> {
    let schema = parquet::schema::parser::parse_message_type(&format!(
        "message t {{ required {kind} a; required {kind} b; required {kind} c; }}"
    ));
    let mut bytes = Vec::new();
    let mut file = parquet::file::writer::SerializedFileWriter::new(
        &mut bytes,
        Arc::new(schema.unwrap()),
        Arc::default(),
    )
    .unwrap();
    let mut group = file.next_row_group().unwrap();
    for column in 0..3 {
        let mut writer = group.next_column().unwrap().unwrap();
        let values: Vec<_> = (0..ROWS).map(|row| convert(value(row, column))).collect();
        writer.typed::<T>().write_batch(&values, None, None).unwrap();
        writer.close().unwrap();
    }
    group.close().unwrap();
    file.close().unwrap();
    bytes
}

fn fortran_array<T: npyz::AutoSerialize>(convert: fn(f64) -> T) -> Vec<u8> {
    let (mut bytes, options) = (Vec::new(), npyz::WriteOptions::new().default_dtype());
    let options = options.shape(&[ROWS as u64, 3]).order(npyz::Order::Fortran);
    let mut writer = options.writer(&mut bytes).begin_nd().unwrap();
    writer.extend((0..3 * ROWS).map(|at| convert(value(at % ROWS, at / ROWS)))).unwrap();
    writer.finish().unwrap();
    bytes
}

#[test]
fn every_form_gives_the_same_output() {
    let clean = generate(&NAMES.join(","), ROWS, |row| {
        [0, 1, 2].map(|column| value(row, column).to_string()).join(",")
    });
    let quoted = |separator: &str| {
        clean
            .lines()
            .map(|line| format!("\"{}\"\n", line.replace(',', &format!("\"{separator}\""))))
            .collect::<String>()
    };
    let in_lines = |header, line: fn([f64; 3]) -> String| {
        generate(header, ROWS, |row| line([0, 1, 2].map(|column| value(row, column))))
    };
    let arff = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {0,1,2}\n@data";
    let arff = in_lines(arff, |[a, b, c]| format!("{a},{b},{c}"));
    let json_lines = in_lines("", |[a, b, c]| format!(r#"{{"a": {a}, "b": {b}, "c": {c}}}"#));
    let libsvm = in_lines("", |[a, b, c]| format!("{c} 1:{a} 2:{b}"));
    let texts = [
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('\n', "\r"),
        quoted("   "),
        quoted(","),
        clean.split_once('\n').unwrap().1.to_owned(),
        format!("Results of 2024\n\n{},,,\r\n", clean.replace('\n', ",\r\n\r\n")),
        arff,
        json_lines,
        libsvm,
        clean.replace("top speed", " TOP  Speed "),
    ];
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = clean.chars().map(|letter| letter as u8).collect();
    let mut forms: Vec<Vec<u8>> = texts.into_iter().map(String::into_bytes).collect();
    forms.extend([utf16, windows, workbook(), fortran_array(|value| value as f32)]);
    forms.extend(cfg!(feature = "parquet").then(|| parquet::<DoubleType>("double", |value| value)));

    let outputs = |bytes: &[u8]| {
        let folder = Folder::with(&[("table", bytes)]);
        let commands = [
            "eval table",
            "fit table -o m",
            "predict m table --proba",
            "search table -k 2 --target 3",
            "cluster table --eps 2 --target 3",
        ];
        commands.map(|command| folder.run(command).out)
    };
    let expected = outputs(clean.as_bytes());
    for (number, form) in forms.iter().enumerate() {
        assert_eq!(outputs(form), expected, "form {number}");
    }
}

#[test]
fn unscaled_points_keep_the_small_type_of_their_file() {
    let mut files = vec![
        (fortran_array(|value| value), "f64"),
        (fortran_array(|value| value as i32), "f64"),
        (fortran_array(|value| value as f32), "f32"),
        (fortran_array(knn::f16::from_f64), "f16"),
        (fortran_array(|value| value as i8), "i8"),
        (fortran_array(|value| value as u8), "u8"),
    ];
    files.extend(
        cfg!(feature = "parquet")
            .then(|| (parquet::<FloatType>("float", |value| value as f32), "f32")),
    );
    for (bytes, scalar) in files {
        let folder = Folder::with(&[("table", bytes)]);
        let saved = |command: &str| {
            folder.run(&format!("{command} -o saved"));
            knn::SavedFile::open(folder.path("saved")).unwrap().contents().index.float.clone()
        };
        assert_eq!(saved("index table"), scalar);
        assert_eq!(saved("fit table --scale none"), scalar);
        assert_eq!(saved("fit table --scale standard"), "f64");
    }
}

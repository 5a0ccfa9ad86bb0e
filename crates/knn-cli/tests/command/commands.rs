//! What each command gives.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::*;

const LINE: &str = "name,x\nann,0\nbo,1\ncy,1\ndi,5\n";

#[test]
fn eval_reproduces_the_published_split_on_every_index() {
    for index in ["auto", "brute", "kd", "ball"] {
        let found = Folder::empty().json(&format!(
            "eval iris -k 5 --scale none --test-size 0.25 --seed 0 --index {index}"
        ));
        let expected = json!(["classify", 5, 38, 0.9736842105263158, [0, 15, 1]]);
        assert_eq!(
            json!([
                found["task"],
                found["k"],
                found["rows"],
                found["accuracy"],
                found["classes"][1]["predicted_as"]
            ]),
            expected
        );
    }
}

#[test]
fn eval_scores_every_row_once_however_they_are_held_out() {
    let train = generate("x,y", 40, |row| format!("{}.5,{}", row, 3 * row + 100));
    let folder = Folder::with(&[("t.csv", &train[..]), ("u.csv", "Y,X\n103,1.5\n,2\n190,30.5\n")]);
    for (how, rows) in
        [("", 40), ("--folds 4", 40), ("--loo -k 2 --scale none", 40), ("--test u.csv -k 1", 2)]
    {
        let found = folder.json(&format!("eval t.csv {how}"));
        assert!(
            found["task"] == "regress"
                && found["rows"] == rows
                && found["r2"].as_f64() > Some(0.99),
            "{found}"
        );
    }
    assert_eq!(folder.json("eval t.csv --loo -k 2 --scale none")["mae"], 9.0 / 40.0);
}

#[test]
fn eval_gives_noise_no_credit_however_much_is_chosen() {
    let row = |row| {
        format!("{},{},{},{}", noise(row, 0), noise(row, 1), noise(row, 2), noise(row, 3) < 0.5)
    };
    let folder = Folder::with(&[("t.csv", generate("a,b,c,coin", 120, row))]);
    let options = "t.csv --metric auto --weights auto";
    let (honest, chosen) =
        (folder.json(&format!("eval {options}")), folder.json(&format!("fit {options} -o m")));
    assert!(
        honest["accuracy"].as_f64() < Some(0.6)
            && chosen["accuracy"].as_f64() > honest["accuracy"].as_f64()
    );
}

#[test]
fn a_large_table_is_sampled_and_says_so() {
    let row = |row| {
        format!("{},{},{}", noise(row, 0), 1e6 * noise(row, 1), u8::from(noise(row, 0) > 0.5))
    };
    let Printed { out, notes } =
        Folder::with(&[("t.csv", generate("a,b,c", 6000, row))]).run("fit t.csv -k 5 -o m");
    assert!(
        notes.contains("on a sample of 5000 rows") && out.contains("on a sample of 1000 rows"),
        "{out}{notes}"
    );
    assert!(!out.contains("--scale none") && out.contains("accuracy  0.9"), "{out}");
}

#[test]
fn predict_gives_a_line_for_each_row_as_csv_or_json() {
    let folder = Folder::with(&[
        ("t.csv", "id,x,y\na,1.5,7\nb,2.5,7\nc,8.5,9\nd,9.5,9\n"),
        ("n.csv", "x,id\n0,007\n,1.10\n"),
    ]);
    folder.run("fit t.csv --id id -k 3 -o m");
    let expected = "id,prediction,proba_7,proba_9\n007,7,0.6666666666666666,0.3333333333333333\n";
    assert!(folder.run("predict m n.csv --proba").out.starts_with(expected));
    assert_eq!(
        folder.run("predict m n.csv --json").out.lines().next(),
        Some(r#"{"id":"007","prediction":7}"#)
    );
    folder
        .command("predict m -")
        .write_stdin("x\n9\n1\n")
        .assert()
        .success()
        .stdout("row,prediction\n0,9\n1,7\n");
    folder.command("predict m -").write_stdin("x\n").assert().success().stdout("row,prediction\n");
}

#[test]
fn predict_answers_before_its_input_ends_and_leaves_quietly_when_its_reader_does() {
    let folder = Folder::with(&[("t.csv", "x,y\n1.5,a\n2.5,a\n8.5,b\n9.5,b\n")]);
    folder.run("fit t.csv -k 1 -o m");
    let mut command = Command::new(env!("CARGO_BIN_EXE_knn"));
    command.current_dir(&folder.0).args(["predict", "m", "-"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let endless = std::thread::spawn(move || {
        let rows = "2.50000000000000\n".repeat(1000);
        input.write_all(b"x\n").unwrap();
        while input.write_all(rows.as_bytes()).is_ok() {}
    });
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.take(2).map(Result::unwrap).collect::<Vec<_>>(), ["row,prediction", "0,a"]);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    endless.join().unwrap();
}

#[test]
fn explain_names_the_neighbors_by_their_rows_in_the_file() {
    let train = "size,day,colour,kind\n9.5,2024-01-01,red,\n1.25,2024-01-03,red,a\n2.5,2024-01-01,blue,b\n8.5,2024-03-01,red,b\n";
    let folder = Folder::with(&[
        ("t.csv", train),
        ("n.csv", "size,day,colour\n5,2024-01-01,red\n1.5,2024-01-01,red\n"),
    ]);
    folder.run("fit t.csv -k 2 --scale minmax -o m");
    let out = folder.run("explain m n.csv --row 1").out;
    assert_eq!(
        ["query", "prediction", "neighbor", "weight", "target"]
            .map(|name| column(&out, name)[0].clone()),
        ["1", "a", "1", "0.5", "a"]
    );
    assert_eq!(
        column(&out, "differs_most")[0],
        "size is 1.25 not 1.5; day is 2024-01-03 not 2024-01-01"
    );
    assert_eq!(folder.run("explain m n.csv").out.lines().count(), 5);
    assert!(folder.refusal("explain m n.csv --row 2").contains("no row 2"));
}

#[test]
fn search_gives_the_same_from_a_table_and_from_its_saved_index() {
    let folder = Folder::with(&[("t.csv", LINE), ("q.csv", "x\n4\n")]);
    folder.run("index t.csv --id name -o i");
    for (wanted, expected) in [
        ("-k 1", "ann,1,bo,1.0\nbo,1,cy,0.0\ncy,1,bo,0.0\ndi,1,bo,4.0\n"),
        ("--radius 0.5", "bo,1,cy,0.0\ncy,1,bo,0.0\n"),
        ("q.csv --radius 3", "0,1,di,1.0\n0,2,bo,3.0\n0,3,cy,3.0\n"),
        ("q.csv --radius 3 -k 1", "0,1,di,1.0\n"),
        ("q.csv --radius 0", ""),
    ] {
        for source in ["i", "t.csv --id name", "t.csv --id 1 --index ball"] {
            assert_eq!(
                folder.run(&format!("search {source} {wanted}")).out,
                format!("query,rank,neighbor,distance\n{expected}")
            );
        }
    }
    folder.run("index t.csv --scale minmax -o scaled");
    assert_eq!(column(&folder.run("search scaled q.csv -k 4").out, "distance")[3], "0.8");
}

#[test]
fn haversine_gives_kilometres_whichever_column_comes_first() {
    for table in [
        "lat,lon\n51.5074,-0.1278\n48.8566,2.3522\n",
        "Longitude,Latitude\n-0.1278,51.5074\n2.3522,48.8566\n",
    ] {
        let out = Folder::with(&[("t.csv", table)]).run("search t.csv -k 1 --metric haversine").out;
        assert!(column(&out, "distance")[0].starts_with("343.55"), "{out}");
    }
}

#[test]
fn cluster_leaves_noise_empty() {
    let out =
        Folder::with(&[("t.csv", LINE)]).run("cluster t.csv --eps 1 --min-points 2 --id name").out;
    assert_eq!(out, "name,cluster\nann,0\nbo,0\ncy,0\ndi,\n");
}

#[test]
fn info_and_bench_describe_the_indexes() {
    let folder = Folder::empty();
    folder.run("fit iris -k 7 --index ball --metric minkowski:3 --scale robust -o m");
    let info = folder.json("info m");
    let facts =
        ["kind", "rows", "columns", "index", "k", "scale", "target"].map(|key| info[key].clone());
    assert_eq!(json!(facts), json!(["classifier", 150, 4, "ball", 7, "robust", "species"]));
    assert_eq!(info["metric"], "minkowski:3");
    assert!(info["depth"].as_u64() > Some(0) && info["overlap"].is_f64());
    let out = folder.run("bench iris").out;
    assert_eq!(column(&out, "index"), ["brute", "kd", "ball"]);
    assert_eq!(column(&out, "auto").iter().filter(|&cell| cell == "yes").count(), 1);
    assert_eq!(column(&folder.run("bench iris --metric minkowski:0.5").out, "index"), ["brute"]);
}

#[test]
fn plot_draws_each_picture() {
    let folder = Folder::empty();
    for (arguments, text) in [
        ("iris --x 4 --y 3 --query 1.6,5 -k 3", "species by the 3 nearest"),
        ("diabetes --x bmi --y s5 -k 1 --scatter", "progression"),
        ("iris --curve --weights auto", "gaussian weights"),
    ] {
        folder.run(&format!("plot {arguments} -o p.svg"));
        assert!(
            std::fs::read_to_string(folder.path("p.svg")).unwrap().contains(text),
            "{arguments}"
        );
    }
}

#[test]
fn every_command_has_an_example_and_completes() {
    let folder = Folder::empty();
    let completions = folder.run("completions bash").out;
    for command in
        "demo fit eval predict explain plot index search cluster info bench completions".split(' ')
    {
        assert!(folder.run(&format!("{command} --help")).out.contains(&format!("knn {command} ")));
        assert!(
            folder.run(&format!("{command} -h")).out.contains("Example")
                && completions.contains(command)
        );
    }
}

#[test]
fn a_search_with_millions_of_neighbors_keeps_them_in_order() {
    let folder = Folder::with(&[("t.csv", generate("x", 2100, |row| format!("{row}.5")))]);
    let out = folder.run("search t.csv --radius 1e9").out;
    assert_eq!(out.lines().count(), 1 + 2100 * 2099);
    assert!(out.contains("\n2050,1,2049,1.0\n") && out.ends_with("\n2099,2099,0,2099.0\n"));
}

#[test]
fn awkward_but_ordinary_tables_are_scored_and_drawn() {
    let place = |row| {
        format!("{},{},{}", 178.0 * noise(row, 0) - 89.0, 300.0 * noise(row, 1) - 150.0, row % 2)
    };
    let huge = |row| format!("{}e200,{}", noise(row, 0), noise(row, 0) > 0.5);
    let folder = Folder::with(&[
        ("world.csv", generate("lat,lon,kind", 40, place)),
        ("huge.csv", generate("x,big", 40, huge)),
        ("other.csv", "0.9e200,Big\n0.1e200,false\n".to_owned()),
    ]);
    folder.run("plot world.csv --x lon --y lat --metric haversine -k 1 -o p.svg");
    assert!(folder.json("eval huge.csv")["accuracy"].as_f64() > Some(0.9));
    let notes = folder.run("eval huge.csv --test other.csv").notes;
    assert!(notes.contains("no header") && notes.contains("never predicted: \"Big\""), "{notes}");
}

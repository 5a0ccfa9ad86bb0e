//! Tables that commonly give a wrong result in silence.

use crate::support::*;

#[test]
fn na_is_a_country_among_codes_and_a_gap_among_numbers() {
    let table = "country,size,kind\nNA,1.5,a\nFR,NA,b\nDE,?,b\nNA,,a\nFR,2.5,b\n";
    let notes = Folder::with(&[("t.csv", table)]).run("fit t.csv -o m").notes;
    assert!(notes.contains("\"country\": categories \"DE\", \"FR\", \"NA\"\n"), "{notes}");
    assert!(notes.contains("\"size\": numbers; 3 gaps filled with 2"), "{notes}");
}

#[test]
fn a_trailing_space_makes_no_new_class() {
    let folder =
        Folder::with(&[("t.csv", "x,plan\n1.5,Basic\n2.5,Basic \n8.5,Pro\n9.5,\"Pro \"\n")]);
    folder.run("fit t.csv -o m");
    assert_eq!(folder.json("info m")["classes"], serde_json::json!(["Basic", "Pro"]));
}

#[test]
fn row_numbers_in_a_file_sorted_by_class_give_no_false_accuracy() {
    let folder = Folder::with(&[(
        "t.csv",
        generate("n,x,kind", 200, |row| format!("{},{},k{}", row + 1, noise(row, 0), row / 100)),
    )]);
    assert!(
        folder.run("eval t.csv").notes.contains("\"n\": left out, as it only numbers the rows")
    );
    assert!(folder.json("eval t.csv")["accuracy"].as_f64() < Some(0.65));
    assert!(folder.json("eval t.csv --numbers n")["accuracy"].as_f64() > Some(0.95));
}

#[test]
fn income_in_dollars_does_not_drown_age_in_years() {
    let row = |row| {
        format!("{:.2},{:.1},{}", 1e5 * noise(row, 0), 80.0 * noise(row, 1), noise(row, 1) > 0.5)
    };
    let folder = Folder::with(&[("t.csv", generate("income,age,older", 200, row))]);
    assert!(folder.json("eval t.csv")["accuracy"].as_f64() > Some(0.9));
    assert!(folder.json("eval t.csv --scale none")["accuracy"].as_f64() < Some(0.65));
}

fn fruit() -> Folder {
    let table = "mass,colour,fruit\n0.12,red,apple\n0.13,green,apple\n0.008,red,cherry\n0.009,black,cherry\n";
    let folder = Folder::with(&[("t.csv", table)]);
    folder.run("fit t.csv -k 3 --scale standard -o m");
    folder
}

fn ask(folder: &Folder, command: &str, rows: &str) -> Printed {
    std::fs::write(folder.path("n.csv"), rows).unwrap();
    folder.run(&format!("{command} m n.csv"))
}

#[test]
fn columns_are_matched_by_name_and_a_missing_one_is_named() {
    let folder = fruit();
    assert_eq!(
        ask(&folder, "predict", "extra,Colour,MASS\n9,red,0.125\n").out,
        "row,prediction\n0,apple\n"
    );
    std::fs::write(folder.path("n.csv"), "colour,weight,fruit\nred,0.1,x\n").unwrap();
    assert!(folder.refusal("predict m n.csv").contains("n.csv: there is no column \"mass\""));
}

#[test]
fn a_new_category_is_equally_far_from_each_known_one_and_is_counted() {
    let folder = Folder::with(&[("t.csv", "colour,kind\nred,a\nred,a\nred,a\nblue,b\ngreen,b\n")]);
    folder.run("fit t.csv -k 4 --scale standard -o m");
    let Printed { out, notes } = ask(&folder, "explain", "colour\npink\n");
    assert_eq!(column(&out, "distance"), ["1.0"; 4]);
    assert!(
        notes.contains("1 row with a category not seen in training, such as \"pink\""),
        "{notes}"
    );
}

#[test]
fn grams_for_kilograms_are_predicted_with_a_note() {
    let Printed { out, notes } = ask(&fruit(), "predict", "mass,colour\n120,red\n");
    assert!(
        out.ends_with("0,apple\n")
            && notes.contains("\"mass\": 1 row far outside the training range"),
        "{notes}"
    );
}

#[test]
fn one_stray_word_among_numbers_is_an_error_with_its_place() {
    let row = |row| {
        if row == 17 {
            "tall,a".to_owned()
        } else {
            format!("{},{}", noise(row, 0), ["a", "b"][row % 2])
        }
    };
    let folder = Folder::with(&[("t.csv", generate("height,kind", 40, row))]);
    assert!(
        folder
            .refusal("eval t.csv")
            .starts_with("error: t.csv, line 19, column \"height\": \"tall\" is not a number")
    );
}

#[test]
fn labels_and_ids_stay_text_everywhere() {
    let labels = ["=1+1", "@x", "<b>&\u{1b}[2J", "-", "-2.5", "+"];
    let table = generate("=id,x,y,kind", 12, |row| {
        format!("+a{row},{}.5,{}.5,{}", row / 2 * 10, row % 2, labels[row / 2])
    });
    let folder = Folder::with(&[("t.csv", table)]);
    let fitted = folder.run("fit t.csv --id 1 -k 1 --scale none -o m");
    let out = folder.run("predict m t.csv").out;
    assert_eq!(column(&out, "'=id")[0], "'+a0");
    let predictions: Vec<_> = column(&out, "prediction").into_iter().step_by(2).collect();
    assert_eq!(predictions, ["'=1+1", "'@x", labels[2], "-", "-2.5", "+"]);

    let scored = folder.run("eval t.csv --id 1 --folds 2");
    folder.run("plot t.csv --x x --y y -k 1 -o p.svg");
    let svg = std::fs::read_to_string(folder.path("p.svg")).unwrap();
    assert!(svg.contains("&lt;b&gt;&amp;") && scored.out.contains(r"<b>&\u{1b}[2J"));
    for shown in [fitted.notes, scored.out, folder.run("info m").out, svg] {
        assert!(!shown.contains('\u{1b}'));
    }
}

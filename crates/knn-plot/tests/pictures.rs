//! Every picture, from ordinary, awkward and invalid input. They are left in `target/tmp` to look at.

use std::fs;
use std::path::Path;

use knn_datasets::{Dataset, diabetes, iris, ten_points};
use knn_plot::{ClassScatter, Curve, Error, Labels, Picture, Result, ValueScatter, score_curves};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use resvg::tiny_skia::Pixmap;
use resvg::usvg::roxmltree::Document;

const LABELS: Labels = Labels { title: "Title", x: "across", y: "up" };
const ORIGIN: &[[f64; 2]] = &[[0.0, 0.0]];

fn plane<T>(data: &Dataset<T>, x: usize, y: usize) -> Vec<[f64; 2]> {
    data.points.rows().map(|row| [row[x], row[y]]).collect()
}

fn uniform(count: usize) -> Vec<[f64; 2]> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    (0..count).map(|_| random.random()).collect()
}

fn nearest(points: &[[f64; 2]], [x, y]: [f64; 2], k: usize) -> Vec<usize> {
    let squares = points.iter().map(|p| (p[0] - x) * (p[0] - x) + (p[1] - y) * (p[1] - y));
    let mut rows: Vec<_> = squares.map(f64::to_bits).zip(0..).collect();
    rows.select_nth_unstable(k - 1);
    rows[..k].iter().map(|&(_, row)| row).collect()
}

/// A batch predictor from one for single points.
fn each<T>(predict: impl Fn([f64; 2]) -> T) -> impl FnOnce(&[[f64; 2]]) -> Result<Vec<T>> {
    move |grid| Ok(grid.iter().copied().map(predict).collect())
}

/// Checks that the picture is valid, small and has the `lines`, and saves it as `name`.
fn check(name: &str, picture: &Picture, most_kilobytes: usize, lines: &[&str]) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    picture.save(path.with_extension("svg")).unwrap();
    picture.save(path.with_extension("png")).unwrap();
    let svg = picture.svg();
    assert!(svg.len() < most_kilobytes * 1000, "{name} takes {} bytes", svg.len());
    assert!(!svg.contains("NaN") && !svg.contains("inf"), "{name}");
    let document = Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    let texts: Vec<_> = texts.filter_map(|node| node.text()).collect();
    for line in lines {
        assert!(texts.contains(line), "{name} lacks {line:?} among {texts:?}");
    }
}

/// The PNG's colours, by their position in the SVG.
fn colors(picture: &Picture) -> impl Fn(f32, f32) -> [u8; 3] + use<> {
    let document = Document::parse(picture.svg()).unwrap();
    let page = document.root_element().attribute("viewBox").unwrap();
    let page: Vec<f32> = page.split(' ').map(|number| number.parse().unwrap()).collect();
    let pixels = Pixmap::decode_png(&picture.png()).unwrap();
    move |x, y| {
        let pixel = pixels.pixel((2.0 * (x - page[0])) as u32, (2.0 * (y - page[1])) as u32);
        pixel.map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).unwrap()
    }
}

fn lone_point() -> ClassScatter<'static> {
    ClassScatter::new(ORIGIN, &[0], &["a", "b"]).unwrap()
}

fn lone_value() -> ValueScatter<'static> {
    ValueScatter::new(ORIGIN, &[1.0], "value").unwrap()
}

#[test]
fn iris_regions() -> Result<()> {
    let data = iris();
    let points = plane(&data, 2, 3);
    let vote = |point| {
        let rows = nearest(&points, point, 5);
        let votes = |&class: &usize| rows.iter().filter(|&&row| data.targets[row] == class).count();
        (0..3).max_by_key(votes).unwrap()
    };
    let labels = Labels { title: "Iris, k = 5", x: "petal length (cm)", y: "petal width (cm)" };
    let scatter = ClassScatter::new(&points, &data.targets, &data.class_names)?;
    let picture = scatter.draw_regions(labels, each(vote))?;
    check("iris", &picture, 50, &[labels.title, labels.x, labels.y, data.class_names[2], "2.5"]);
    Ok(())
}

#[test]
fn diabetes_surface_with_a_query() -> Result<()> {
    let data = diabetes();
    let points = plane(&data, 2, 3);
    let mean = |p| nearest(&points, p, 18).iter().map(|&row| data.targets[row] / 18.0).sum();
    let (query, labels) = ([37.0, 78.0], Labels { title: "Diabetes", x: "bmi", y: "bp" });
    let neighbors = nearest(&points, query, 5);
    let scatter = ValueScatter::new(&points, &data.targets, "progression")?;
    check("values", &scatter.draw(labels), 50, &["progression", "300"]);
    let picture = scatter.with_query(query, &neighbors)?.draw_surface(labels, each(mean))?;
    check("surface", &picture, 250, &["progression", "query", "5 neighbours"]);
    Ok(())
}

#[test]
fn a_query_among_ten_points() -> Result<()> {
    let (data, query) = ten_points();
    let points = plane(&data, 0, 1);
    let neighbors = nearest(&points, query, 6);
    let scatter = ClassScatter::new(&points, &data.targets, &data.class_names)?;
    let picture = scatter.with_query(query, &neighbors)?.draw(LABELS);
    check("query", &picture, 10, &["query", "6 neighbours"]);
    Ok(())
}

#[test]
fn curves_name_their_best_points() -> Result<()> {
    let hill = |k: usize, top: f64| (k, 0.9 - (k as f64 / top).ln().powi(2) / 40.0);
    let scores = |last, top| (1..=last).rev().map(|k| hill(k, top)).collect::<Vec<_>>();
    let (first, second, long) = (scores(30, 7.0), scores(30, 18.0), scores(200_000, 7.0));
    let curve = |name, scores, k| Curve { name, scores, best_k: Some(k) };
    let picture = score_curves(&[curve("one", &first, 7), curve("two", &second, 18)], LABELS)?;
    check("curves", &picture, 15, &["one", "best: 0.9 at k = 7", "two", "best: 0.9 at k = 18"]);
    check("long-curve", &score_curves(&[curve("long", &long, 7)], LABELS)?, 30, &["long"]);
    check("short-curve", &score_curves(&[curve("dot", &[(1, 0.0)], 1)], LABELS)?, 5, &["1"]);
    Ok(())
}

#[test]
fn regions_lie_where_they_are_predicted_without_seams() -> Result<()> {
    let top_right = each(|[x, y]| usize::from(x > 0.0 && y > 0.0));
    let color = colors(&lone_point().draw_regions(LABELS, top_right)?);
    let (first, second) = (color(100.0, 100.0), color(400.0, 100.0));
    assert_ne!(first, second);
    assert_eq!(color(400.0, 300.0), first);
    assert!((4..836).all(|half| color(100.0, half as f32 / 2.0) == first));
    Ok(())
}

#[test]
fn a_png_has_its_title() {
    let color = colors(&lone_point().draw(LABELS));
    assert!((260..300).any(|x| color(x as f32, -22.0) == [0x22; 3]));
}

#[test]
fn many_classes_stay_small() -> Result<()> {
    for (count, line) in [(30, "class 29"), (1000, "961 other classes")] {
        let (points, classes): (_, Vec<_>) = (uniform(count), (0..count).collect());
        let names: Vec<_> = classes.iter().map(|class| format!("class {class}")).collect();
        let scatter = ClassScatter::new(&points, &classes, &names)?;
        let picture = scatter.draw_regions(LABELS, each(|point| nearest(&points, point, 1)[0]))?;
        check(&format!("classes-{count}"), &picture, 350, &[line]);
    }
    Ok(())
}

#[test]
fn a_million_points_are_sampled_and_noise_is_coarsened() -> Result<()> {
    let points = uniform(1_000_000);
    let noise = |[x, y]: [f64; 2]| (x * y * 1e9) as usize % 2;
    let (classes, neighbors): (Vec<_>, _) =
        (points.iter().copied().map(noise).collect(), nearest(&points, [0.5; 2], 5000));
    let scatter = ClassScatter::new(&points, &classes, &["a", "b"])?;
    assert_eq!(scatter.draw(LABELS), scatter.draw(LABELS));
    let picture = scatter.with_query([0.5; 2], &neighbors)?.draw_regions(LABELS, each(noise))?;
    let lines = ["A random sample of 2,000 of 1,000,000 points", "100 of 5,000 neighbours"];
    check("million", &picture, 400, &lines);
    Ok(())
}

#[test]
fn any_text_stays_text() -> Result<()> {
    let (long, accents) = ("very long ".repeat(10_000) + "end", "\u{301}".repeat(10_000));
    let names =
        ["<b>&amp;]]>", "a\0\n\u{ffff}", "Ελληνικά ирис", "سوسن", "鸢尾花", "", &long, &accents];
    let (points, classes): (_, Vec<_>) = (uniform(8), (0..8).collect());
    let labels = Labels { title: "</title>\x1b", x: &long, y: &long };
    let picture = ClassScatter::new(&points, &classes, &names)?.draw(labels);
    let lines = [names[0], r"a\u{0}\n\u{ffff}", names[2], names[4], r"</title>\u{1b}"];
    check("text", &picture, 12, &lines);
    Ok(())
}

#[test]
fn any_finite_range_can_be_drawn() -> Result<()> {
    let ranges = [[f64::MIN, f64::MAX], [f64::MAX; 2], [0.0, 5e-324], [1e-200, 3e-200]];
    let narrow = [[7.0; 2], [1.0, 1.0 + f64::EPSILON], [1.7e12, 1.7e12 + 3.0]];
    for (case, ends) in ranges.into_iter().chain(narrow).enumerate() {
        let points = ends.map(|end| [end; 2]);
        let scatter = ValueScatter::new(&points, &ends, "value")?;
        let picture = scatter.draw_surface(LABELS, each(|[x, _]| x))?;
        check(&format!("range-{case}"), &picture, 200, &["value"]);
    }
    Ok(())
}

#[test]
fn invalid_input_is_named() {
    let curve = |scores, best_k| score_curves(&[Curve { name: "", scores, best_k }], LABELS).err();
    let no_classes = |_: &[_]| Ok::<_, Error>(Vec::new());
    for (error, expected) in [
        (ClassScatter::new(&[], &[], &["a"]).err(), "no points"),
        (ClassScatter::new(&[[0.0, f64::NAN]], &[0], &["a"]).err(), "row 0, column 1 is NaN"),
        (ClassScatter::new(ORIGIN, &[], &["a"]).err(), "expected 1 classes"),
        (ClassScatter::new(ORIGIN, &[1], &["a"]).err(), "a class is 1"),
        (ValueScatter::new(ORIGIN, &[], "").err(), "expected 1 values"),
        (ValueScatter::new(ORIGIN, &[f64::INFINITY], "").err(), "row 0 is inf"),
        (lone_point().with_query([f64::NAN, 0.0], &[]).err(), "query is NaN"),
        (lone_value().with_query([0.0; 2], &[1]).err(), "row is 1"),
        (lone_point().draw_regions(LABELS, each(|_| 2)).err(), "predicted class is 2"),
        (lone_point().draw_regions(LABELS, no_classes).err(), "predictions, but found 0"),
        (lone_value().draw_surface(LABELS, each(|_| f64::NAN)).err(), "prediction is NaN"),
        (score_curves(&[], LABELS).err(), "curves is 0"),
        (curve(&[], None), "scores in a curve is 0"),
        (curve(&[(3, f64::NAN)], None), "NaN at k = 3"),
        (curve(&[(3, 0.5)], Some(4)), "best k is 4"),
    ] {
        let message = error.expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_callers_error_comes_back() {
    let failed = lone_point().draw_regions(LABELS, |_| Err(Box::from(std::fmt::Error)));
    assert!(failed.is_err_and(|error: Box<dyn std::error::Error>| error.is::<std::fmt::Error>()));
}

#[test]
fn saving_follows_the_extension_and_leaves_nothing_else() -> Result<()> {
    let (folder, picture) = (tempfile::tempdir()?, lone_point().draw(LABELS));
    let path = |name| folder.path().join(name);
    fs::write(path("a.Svg"), "old")?;
    fs::create_dir(path("folder.svg"))?;
    picture.save(path("a.Svg"))?;
    picture.save(path("a.PNG"))?;
    assert_eq!(fs::read_to_string(path("a.Svg"))?, picture.svg());
    assert_eq!(fs::read(path("a.PNG"))?, picture.png());
    for name in ["a.jpg", "bare", "folder.svg", "missing/a.svg"] {
        assert!(picture.save(path(name)).unwrap_err().to_string().contains(name));
    }
    assert_eq!(fs::read_dir(&folder)?.count(), 3);
    assert!(
        Picture::check_extension("a.pdf").is_err() && Picture::check_extension("a.png").is_ok()
    );
    Ok(())
}

#[test]
#[cfg(unix)]
fn saving_follows_a_link_to_a_file_that_is_not_there_yet() {
    let folder = tempfile::tempdir().unwrap();
    let [real, link] = ["real.svg", "link.svg"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("real.svg", &link).unwrap();
    lone_point().draw(LABELS).save(&link).unwrap();
    assert!(link.is_symlink() && real.is_file());
}

//! A damaged file is refused with its cause, and one that is not verified still never crashes.

use allocation_counter::measure;
use knn::datasets::generate::Shape;
use knn::prelude::*;
use knn::{Error, FileFault, Loaded};
use rand::RngExt;

use super::forge::{Forged, encode};
use crate::support::*;

fn small_model() -> Vec<u8> {
    let params =
        Classifier::params().k(2).scaling(Scaling::Standard).algorithm(KdTreeParams::new());
    params
        .fit(&[[0.0_f32, 1.0], [2.0, 3.0], [4.0, 9.0]], &["a", "b", "a"])
        .unwrap()
        .to_bytes()
        .unwrap()
}

fn fault(bytes: &[u8]) -> FileFault {
    match Loaded::<f32>::from_bytes(bytes).unwrap_err() {
        Error::File { fault, .. } => fault,
        other => panic!("{other}"),
    }
}

#[test]
fn any_one_flipped_bit_is_refused() {
    let mut bytes = small_model();
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        match (bit / 8, fault(&bytes)) {
            (..8, FileFault::Foreign) | (8.., FileFault::Damaged { .. }) => {}
            (byte, fault) => panic!("byte {byte}: {fault}"),
        }
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn a_large_file_has_the_plain_checksums_and_each_part_is_verified_however_it_is_opened() {
    let index =
        Index::new(Shape::Uniform.generate::<f32>(300_000, 3, 0).unwrap(), Euclidean).unwrap();
    let (saved, file) = (index.to_bytes().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let open = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        [Index::<f32>::load(&file), Index::load_mapped(&file), Index::from_bytes(bytes)]
    };
    for loaded in [&saved, &Forged::from(&saved).to_bytes()].into_iter().flat_map(|b| open(b)) {
        assert_eq!(loaded.unwrap().points().unwrap(), index.points().unwrap());
    }
    let damaged = |at: usize| {
        let mut bytes = saved.clone();
        bytes[at] ^= 1;
        open(&bytes).map(refusal)
    };
    for at in (1000..saved.len()).step_by(100_003).chain([saved.len() - 1]) {
        assert!(damaged(at).iter().all(|cause| cause.ends_with("fails its checksum")), "{at}");
    }
    let cause = "the file is damaged: the array \"points\" fails its checksum";
    let named = format!("{}: {cause}", file.path().display());
    assert_eq!(damaged(3_000_000), [&named, &named, cause]);
}

#[test]
fn a_file_of_any_other_length_is_refused() {
    let (bytes, file) = (small_model(), tempfile::NamedTempFile::new().unwrap());
    for len in 0..bytes.len() {
        std::fs::write(&file, &bytes[..len]).unwrap();
        let cause = if len == 0 {
            "is empty".to_owned()
        } else {
            format!("is cut short: it has {len} bytes")
        };
        let openings = [
            SavedFile::from_bytes(&bytes[..len]),
            SavedFile::read_from(&bytes[..len]),
            SavedFile::open(&file),
            SavedFile::map_unverified(&file),
        ];
        openings.into_iter().for_each(|opened| assert!(refusal(opened).contains(&cause), "{len}"));
    }
    assert!(matches!(fault(&[&bytes[..], &[0]].concat()), FileFault::Damaged { .. }));
}

#[test]
fn another_kind_of_file_or_none_is_refused() {
    for bytes in [&b"x"[..], b"a,b\n1,2\n", &[0; 999], b"\x93NUMPY\x01\x00"] {
        assert!(matches!(fault(bytes), FileFault::Foreign));
    }
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().to_owned(), folder.path().join("absent")] {
        let error = Index::<f32>::load_mapped(&path).unwrap_err();
        assert!(
            matches!(error, Error::File { path: Some(named), fault: FileFault::Io(_) } if named == path)
        );
    }
}

#[test]
fn a_newer_version_is_refused_by_naming_both() {
    let newer = Forged { version: 9, ..Forged::from(&small_model()) };
    assert_eq!(
        fault(&newer.to_bytes()).to_string(),
        "the file has format version 9, but this release reads only up to 1"
    );
}

#[test]
fn what_could_change_an_answer_is_never_passed_over() {
    let mut file = Forged::from(&small_model());
    file.records.insert("tuning/new knob".into(), encode(1));
    file.arrays.insert("layout/new array".into(), vec![1; 5]);
    Loaded::<f32>::from_bytes(&file.to_bytes()).unwrap();
    file.records.insert("new option".into(), encode(1));
    assert!(
        fault(&file.to_bytes())
            .to_string()
            .starts_with("the file holds \"new option\", which needs a newer")
    );
}

#[test]
fn a_claim_of_a_huge_size_allocates_nothing_like_it() {
    let mut names = Forged::from(&small_model());
    names.records.insert("feature names".into(), encode(u64::MAX / 64));
    let mut stream = small_model();
    stream[16..24].copy_from_slice(&(1_u64 << 50).to_le_bytes());
    let checksum = crc32fast::hash(&stream[..28]);
    stream[28..32].copy_from_slice(&checksum.to_le_bytes());
    let allocated = measure(|| {
        assert!(matches!(fault(&names.to_bytes()), FileFault::Damaged { .. }));
        assert!(refusal(SavedFile::read_from(&stream[..])).contains("cut short"));
    });
    assert!(allocated.bytes_max < 2 << 20);
}

#[test]
fn inconsistent_contents_under_valid_checksums_are_refused() {
    /// A node is 36 words: 17 edges, 16 children, its parent, and its own small fields.
    const NODE: usize = 36;
    let points = Shape::Uniform.generate::<f32>(100, 2, 0).unwrap();
    let params = Classifier::params().algorithm(KdTreeParams::new().leaf_size(1));
    let mut sound = Forged::from(&params.fit(&points, &[7; 100]).unwrap().to_bytes().unwrap());
    let root = sound.array("layout/nodes").len() / (4 * NODE) - 1;
    let (child, last) = (root * NODE + 17, root as u32);
    type Forgery<'a> = &'a dyn Fn(&mut Forged);
    let cases: [(Forgery, &str); 16] = [
        (&|file| file.set("layout/nodes", child, 9999), "has a child out of range"),
        (&|file| file.set("layout/nodes", child, last), "is part of a cycle"),
        (&|file| file.set("layout/nodes", 17, last), "is part of a cycle"),
        (&|file| file.set("layout/nodes", child + 1, 0), "disagrees with a child"),
        (&|file| file.set("layout/nodes", 33, 0), "disagrees with a child"),
        (&|file| file.set("layout/nodes", 1, 5000), "has its points out of order"),
        (&|file| file.array("layout/nodes").clear(), "has no root"),
        (&|file| file.array("layout/boxes").truncate(64), "has 16 values"),
        (&|file| _ = file.claims.insert("points".into(), 1 << 40), "runs past the end"),
        (&|file| file.summary.3 = 1 << 31, "lacks points"),
        (&|file| file.set("rows", 0, 100), "repeated or out of range"),
        (&|file| file.array("rows").copy_within(..4, 4), "repeated or out of range"),
        (&|file| file.set("points", 3, f32::NAN.to_bits()), "not finite"),
        (&|file| file.set("class of row 0", 5, 1), "class is out of range"),
        (&|file| _ = file.records.insert("k".into(), encode(101_u64)), "k is 101"),
        (&|file| _ = file.records.remove("classes"), "lacks \"classes\""),
    ];
    for (spoil, cause) in cases {
        let mut file = sound.clone();
        spoil(&mut file);
        let message = fault(&file.to_bytes()).to_string();
        assert!(message.starts_with("the file is damaged") && message.contains(cause), "{message}");
    }
}

/// Asks everything of whatever loads. It may be wrong, or refuse, but must return.
fn exercise(file: SavedFile, queries: &Points<f32>) -> knn::Result<()> {
    let loaded = Loaded::<f32>::from_file(file)?;
    let (index, is_allowed) = (loaded.index(), vec![true; loaded.index().len()]);
    let allows = |row: u32| is_allowed[row as usize];
    for request in [
        Request::nearest(1),
        Request::nearest(20).filter(&allows),
        Request::within(0.5).mask(&is_allowed),
    ] {
        _ = index.find_batch(queries, request);
        _ = index.find(queries.get(0).unwrap(), request);
        _ = index.count_batch(queries, request);
    }
    _ = (index.points(), index.point(3), index.tree_stats(), index.to_bytes());
    if index.len() < 500 {
        _ = (Dbscan::new(0.2).cluster_index(index), index.find_others(Request::nearest(2)));
    }
    match &loaded {
        Loaded::Classifier(model) => model.predict_proba_batch(queries).map(drop),
        Loaded::RadiusRegressor(model) => model.explain(queries.get(0).unwrap()).map(drop),
        _ => Ok(()),
    }
}

#[test]
fn spoiled_arrays_and_records_never_cause_a_crash() {
    let path = tempfile::NamedTempFile::new().unwrap();
    let (mut answered, mut refused) = (0, 0);
    for (seed, algorithm) in (0..18)
        .chain(24..27)
        .chain(33..36)
        .zip(Algorithm::each_index().collect::<Vec<_>>().into_iter().cycle())
    {
        let random = &mut random(seed);
        let (len, columns) = [(1200, 6), (200, 3), (200, 40)][seed as usize / 3 % 3];
        let (points, queries) =
            hold_out(&Shape::Uniform.generate::<f32>(len + 4, columns, seed).unwrap(), 4);
        let name = pick(
            random,
            &[
                MetricName::Euclidean,
                MetricName::Manhattan,
                MetricName::Cosine,
                MetricName::Mahalanobis,
            ],
        );
        let (metric, values) =
            (name.fitted_to(&points), Vec::from_iter((0..len).map(|row| (row % 3) as f64)));
        let bytes = if seed >= 18 {
            let pixels = Vec::from_iter(points.values().iter().map(|value| (value * 255.0) as u8));
            let name = if seed < 27 { MetricName::Cosine } else { MetricName::Euclidean };
            let (pixels, metric) = (
                AnyPoints::new(&pixels, columns).unwrap(),
                name.fitted_to(&table(1, 1, |_, _| 0.0)),
            );
            Index::with_algorithm(pixels, metric, algorithm).unwrap().to_bytes()
        } else if seed < 9 {
            let labels: Vec<_> = (0..len).map(|row| row % 3).collect();
            Classifier::params()
                .metric(metric)
                .algorithm(algorithm)
                .sample_weights(&vec![2.0; len])
                .fit(&points, &labels)
                .unwrap()
                .to_bytes()
        } else {
            Regressor::params()
                .radius(0.7)
                .metric(metric)
                .algorithm(algorithm)
                .fit(&points, &values)
                .unwrap()
                .to_bytes()
        };
        let sound = Forged::from(&bytes.unwrap());
        for _ in 0..30 * rounds() {
            let mut file = sound.clone();
            let mut parts: Vec<_> =
                file.arrays.values_mut().chain(file.records.values_mut()).collect();
            let part = parts.swap_remove(random.random_range(0..parts.len()));
            let odd = [
                0,
                1,
                u32::MAX,
                u32::MAX - 1,
                0x7f80_0000,
                0xff80_0000,
                0x7f7f_ffff,
                random.random(),
            ];
            let (word, share) =
                (pick(random, &odd).to_le_bytes(), pick(random, &[0.005, 0.3, 1.0]));
            for chunk in part.chunks_mut(4).filter(|_| random.random_bool(share)) {
                chunk.copy_from_slice(&word[..chunk.len()]);
            }
            std::fs::write(&path, file.to_bytes()).unwrap();
            for opened in [SavedFile::open(&path), SavedFile::map_unverified(&path)] {
                *(if exercise(opened.unwrap(), &queries).is_ok() {
                    &mut answered
                } else {
                    &mut refused
                }) += 1;
            }
        }
    }
    assert!(answered > 100 && refused > 100, "{answered} answered and {refused} refused");
}

//! Radii, counts, filters and rows left out, against a plain loop. The property suite and the
//! strains on each bound run these on all their inputs.

use knn::Float;
use knn::prelude::*;

use crate::support::*;

/// What a request asks for, as a plain loop would apply it.
#[derive(Clone, Copy, Debug, Default)]
struct Wish<'a, F> {
    k: Option<usize>,
    radii: Option<&'a [F]>,
    /// Rows are allowed where a hash of them is under this share of 256.
    allowed: Option<u32>,
    left_out: Option<&'a [u32]>,
}

impl<F: Float> Wish<'_, F> {
    fn allows(&self, row: u32) -> bool {
        self.allowed.is_none_or(|share| row.wrapping_mul(0x9e37_79b9) >> 24 < share)
    }

    fn grant(&self, query: usize, all: &[Neighbor<F>]) -> Vec<Neighbor<F>> {
        let within = all.iter().take_while(|n| self.radii.is_none_or(|r| n.distance <= r[query]));
        let kept = within.filter(|n| self.left_out.is_none_or(|rows| rows[query] != n.row));
        kept.filter(|n| self.allows(n.row)).take(self.k.unwrap_or(usize::MAX)).copied().collect()
    }

    /// The request for some of the queries, without its filter.
    fn request(&self, queries: std::ops::Range<usize>) -> Request<'_, F> {
        let request = match (self.radii, self.k) {
            (Some(radii), None) => Request::within_each(&radii[queries.clone()]),
            (Some(radii), Some(k)) => Request::within_each(&radii[queries.clone()]).at_most(k),
            (None, k) => Request::nearest(k.unwrap()),
        };
        self.left_out.map_or(request, |rows| request.leaving_out(&rows[queries]))
    }
}

/// Checks each kind of request around the `k`th neighbour. `truths` has every point for each query.
pub(crate) fn assert_requests<F: Float>(
    index: &Index<F>,
    queries: &Points<F>,
    truths: &[Vec<Neighbor<F>>],
    k: usize,
    case: &str,
) {
    // A reported distance as the radius must find that neighbour, and the next float below must not.
    let exact: Vec<_> = truths.iter().map(|truth| truth[k - 1].distance).collect();
    let short: Vec<_> =
        exact.iter().map(|&r| if r > F::ZERO { r.next_down() } else { r }).collect();
    let left_out: Vec<_> = truths.iter().enumerate().map(|(i, truth)| truth[i % k].row).collect();
    let (radii, left_out) = (Some(&exact[..]), (k < index.len()).then_some(&left_out[..]));
    let wishes = [
        Wish { radii, ..Wish::default() },
        Wish { radii: Some(&short), ..Wish::default() },
        Wish { radii, k: Some(k.div_ceil(2)), ..Wish::default() },
        Wish { radii, allowed: Some(128), left_out, ..Wish::default() },
        Wish { k: Some(k), allowed: Some([200, 3][k % 2]), ..Wish::default() },
        Wish { k: Some(k), left_out, ..Wish::default() },
    ];
    for (number, wish) in wishes.iter().enumerate() {
        let allows = |row| wish.allows(row);
        let mask: Vec<_> = (0..index.len() as u32).map(allows).collect();
        let request = wish.request(0..queries.len());
        let request = if wish.allowed.is_some() { request.mask(&mask) } else { request };
        let batch = index.find_batch(queries, request).unwrap();
        let counts = index.count_batch(queries, request).unwrap();
        for (i, (query, truth)) in queries.rows().zip(truths).enumerate() {
            let expected = wish.grant(i, truth);
            let case = || format!("{case}, {index:?}, k {k}, wish {number}, query {i}");
            assert_eq!(
                (bits(&batch[i]), counts[i]),
                (bits(&expected), expected.len()),
                "{}",
                case()
            );
            if i % 4 == number % 4 {
                let request = wish.request(i..i + 1);
                let request =
                    if wish.allowed.is_some() { request.filter(&allows) } else { request };
                assert_eq!(
                    bits(&index.find(query, request).unwrap()),
                    bits(&expected),
                    "{}",
                    case()
                );
                assert_eq!(index.count(query, request).unwrap(), expected.len(), "{}", case());
            }
        }
    }
}

#[test]
fn graphs_of_the_stored_points_agree_with_a_plain_loop() {
    for (seed, name) in MetricName::ALL.into_iter().enumerate() {
        let points = name.awkward_rows::<f64>(&mut random(seed as u64), 300, [2, 6, 40][seed % 3]);
        let metric = name.fitted_to(&points);
        let truths: Vec<_> =
            points.rows().map(|point| plain_loop(&points, &metric, point)).collect();
        let (own_rows, radii) = (Vec::from_iter(0..300), vec![truths[0][20].distance; 300]);
        let others = Wish { left_out: Some(&own_rows), ..Wish::default() };
        for algorithm in algorithms().filter(|&algorithm| name.suits(algorithm)) {
            let index = Index::with_algorithm(&points, metric.clone(), algorithm).unwrap();
            assert_eq!(index.points().unwrap(), points);
            assert!((0..=300).all(|row| index.point(row).as_deref() == points.get(row)));
            for (request, wish) in [
                (Request::nearest(7), Wish { k: Some(7), ..others }),
                (Request::within(radii[0]), Wish { radii: Some(&radii), ..others }),
            ] {
                let graph = index.find_others(request).unwrap().to_graph().unwrap();
                assert_eq!((graph.offsets.len(), graph.offsets[300]), (301, graph.rows.len()));
                for (row, ends) in graph.offsets.windows(2).enumerate() {
                    let entry =
                        |at: usize| Neighbor { row: graph.rows[at], distance: graph.distances[at] };
                    let found: Vec<_> = (ends[0]..ends[1]).map(entry).collect();
                    assert_eq!(
                        found,
                        wish.grant(row, &truths[row]),
                        "{name:?}, {algorithm}, row {row}"
                    );
                }
            }
        }
    }
}

#[test]
fn long_uneven_batches_keep_their_order_on_every_thread() {
    let shape = datasets::generate::Shape::Clusters { count: 9 };
    let (points, queries) = hold_out(&shape.generate::<f32>(14_000, 5, 0).unwrap(), 6000);
    let radii: Vec<_> = (0..6000).map(|query| (query % 11) as f32 * 0.03).collect();
    for index in indexes(&points, Euclidean) {
        let found = index.find_batch(&queries, Request::within_each(&radii)).unwrap();
        for (i, query) in queries.rows().enumerate().step_by(7) {
            assert_eq!(found[i], index.within(query, radii[i]).unwrap());
        }
        let lengths: Vec<_> = found.iter().map(<[_]>::len).collect();
        assert_eq!(index.count_batch(&queries, Request::within_each(&radii)).unwrap(), lengths);
        let graph = found.to_graph().unwrap();
        assert!(
            graph.rows.len() > 500_000 && graph.rows.into_iter().eq(found.iter().flat_map(rows))
        );
    }
}

#[test]
fn a_filter_that_allows_too_few_gives_all_that_it_allows() {
    let points = table::<f64>(5000, 2, |_, _| 1.0);
    for index in indexes(&points, Euclidean) {
        let late = |row| row % 1000 == 999;
        let find = |k| rows(&index.find(&[0.0, 0.0], Request::nearest(k).filter(&late)).unwrap());
        assert_eq!((find(2), find(9)), (vec![999, 1999], vec![999, 1999, 2999, 3999, 4999]));
        let none =
            index.find_batch(&[[0.0, 0.0]], Request::nearest(3).mask(&[false; 5000])).unwrap();
        assert_eq!((none.len(), none[0].len()), (1, 0));
    }
}

#[test]
fn requests_that_do_not_fit_are_refused() {
    let index = Index::new(&[[0.0], [1.0], [2.0]], Euclidean).unwrap();
    for (request, message) in [
        (Request::within(1.0).at_most(0), "the cap is 0, but must be at least 1"),
        (Request::within_each(&[1.0, 2.0]), "expected 1 radii, one for each query, but found 2"),
        (
            Request::nearest(1).mask(&[true]),
            "expected 3 values in the mask, one for each point, but found 1",
        ),
        (
            Request::nearest(1).leaving_out(&[3]),
            "a row to leave out is 3, but must be one of the points",
        ),
        (Request::nearest(3).leaving_out(&[0]), "k is 3, but each point has only 2 others"),
    ] {
        assert_eq!(refusal(index.find(&[0.0], request)), message);
        assert_eq!(refusal(index.count_batch(&[[0.0]], request)), message);
    }
    assert_eq!(index.find(&[0.0], Request::within(9.0).at_most(usize::MAX)).unwrap().len(), 3);
}

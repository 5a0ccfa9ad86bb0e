//! Takes the user's queries to an engine: checks them, embeds them, and sets aside those that have
//! no place in the space.

use knn_core::convert::convert;
use knn_core::interrupt::poll_after;
use knn_core::memory::{extend, reserve, resize};
use knn_core::{AnyPoints, Error, Float, Result, Scalar, ScalarType, with_points};
use knn_metrics::space::{Reach, Space};

use super::answer::{Answers, impossible_answer};
use crate::Request;
use crate::collect::{Hits, Visit};
use crate::engine::{Engine, Goal, Receiver, Scratch};
use crate::request::plan::Plan;
use crate::store::{Store, embed_rows};

/// What one thread needs to answer one part.
#[derive(Default)]
pub(crate) struct Workspace {
    pub(crate) scratch: Scratch,
    part: Part,
}

/// A part's queries as the engine gets them. They are numbered from 0 within the part.
#[derive(Default)]
struct Part {
    /// The queries in `f64`, if they came in another type.
    widened: Vec<f64>,
    embedded: Vec<f64>,
    /// The queries that the engine does not get, and if there are any, those that it does.
    outside: Vec<u32>,
    inside: Vec<u32>,
    /// One for each query that the engine gets, if they have radii.
    reaches: Vec<Reach>,
}

impl Workspace {
    /// Leaves the `k` nearest to one `query` in the scratch, where the metric needs no embedding.
    #[inline]
    pub(crate) fn nearest_one<F: Float>(
        &mut self,
        engine: &dyn Engine,
        query: &[F],
        k: usize,
    ) -> Result<()> {
        let store = engine.store();
        Error::check_k(k, store.total_rows())?;
        store.space().check(query, 0)?;
        let query = match F::TYPE {
            ScalarType::F64 => bytemuck::cast_slice(query),
            _ => widen(query, &mut self.part.widened).map(|()| &self.part.widened[..])?,
        };
        engine.nearest_one(query, k, &mut self.scratch)?;
        if store.could_answer(&self.scratch.found, Some(k)) {
            Ok(())
        } else {
            Err(impossible_answer())
        }
    }

    /// Gives `receiver` the answers to the user's `queries`, which are those from number `first` on.
    pub(crate) fn answer(
        &mut self,
        engine: &dyn Engine,
        plan: &Plan,
        (queries, first): (&AnyPoints, usize),
        receiver: &mut dyn Receiver,
    ) -> Result<()> {
        let (store, part) = (engine.store(), &mut self.part);
        part.prepare(store, &plan.request, queries, first)?;
        let mut answers =
            Answers { store, plan, first, inside: &part.inside, receiver, outcome: Ok(()) };
        for &query in &part.outside {
            answers.receive_outside(query as usize, &mut self.scratch.found);
            poll_after(self.scratch.found.len())?;
        }
        let engine = plan.searched(engine);
        let goal = Goal {
            k: plan.engine_k.min(engine.store().len()),
            reaches: &part.reaches,
            allowed: plan.allowed.as_ref(),
            slices: plan.slices,
        };
        match part.points(store.space(), queries) {
            [] => {}
            points => engine.nearest(points, goal, &mut self.scratch, &mut answers)?,
        }
        answers.outcome
    }

    /// Tells `visit` of the points within the radius of each of the user's `queries`.
    pub(crate) fn cover(
        &mut self,
        engine: &dyn Engine,
        request: &Request<f64>,
        (queries, first): (&AnyPoints, usize),
        visit: Visit,
    ) -> Result<()> {
        let (store, part) = (engine.store(), &mut self.part);
        part.prepare(store, request, queries, first)?;
        let points = part.points(store.space(), queries);
        let count = points.len() / store.space().dimension();
        // Whatever is outside the space is at distance 1 from everything.
        let reaches_outside = |query: usize| request.radius(first + query) >= 1.0;
        for query in
            part.outside.iter().map(|&query| query as usize).filter(|&q| reaches_outside(q))
        {
            visit(query, Hits::Span(0..store.total_rows()));
        }
        if !store.outside_rows().is_empty() {
            for query in (0..count).map(|i| part.number(i)).filter(|&q| reaches_outside(q)) {
                visit(query, Hits::Span(store.len()..store.total_rows()));
            }
        }
        let renumber = |i, hits| visit(part.number(i), hits);
        match points {
            [] => Ok(()),
            _ if part.outside.is_empty() => {
                engine.cover(points, &part.reaches, &mut self.scratch, visit)
            }
            _ => engine.cover(points, &part.reaches, &mut self.scratch, &renumber),
        }
    }
}

impl Part {
    fn prepare(
        &mut self,
        store: &Store,
        request: &Request<f64>,
        queries: &AnyPoints,
        first: usize,
    ) -> Result<()> {
        let space = store.space();
        let count = queries.len();
        if queries.scalar_type() != ScalarType::F64 {
            with_points!(queries, queries => widen(queries.values(), &mut self.widened))?;
        }
        let queries = in_f64(queries, &self.widened);
        space.check(queries, first)?;
        self.outside.clear();
        self.inside.clear();
        self.reaches.clear();
        if space.transforms() {
            resize(&mut self.embedded, count * space.dimension(), 0.0)?;
            embed_rows(space, queries, first, &mut self.embedded, &mut self.outside)?;
            self.outside.iter_mut().for_each(|query| *query -= first as u32);
            if store.len() == 0 {
                self.outside.clear();
                extend(&mut self.outside, 0..count as u32)?;
            }
            self.embedded.truncate((count - self.outside.len()) * space.dimension());
        }
        if !self.outside.is_empty() {
            let all = 0..count as u32;
            extend(
                &mut self.inside,
                all.filter(|query| self.outside.binary_search(query).is_err()),
            )?;
        }
        if request.radii.is_some() {
            reserve(&mut self.reaches, count)?;
            for i in 0..count - self.outside.len() {
                let radius = request.radius(first + self.number(i));
                let same = self.reaches.last().copied().filter(|last| last.radius == radius);
                self.reaches.push(same.unwrap_or_else(|| Reach::new(space, radius)));
            }
        }
        Ok(())
    }

    fn points<'a>(&'a self, space: &Space, queries: &'a AnyPoints) -> &'a [f64] {
        if space.transforms() { &self.embedded } else { in_f64(queries, &self.widened) }
    }

    /// The query that is the engine's `i`th.
    fn number(&self, i: usize) -> usize {
        self.inside.get(i).map_or(i, |&query| query as usize)
    }
}

#[inline]
fn widen(values: &[impl Scalar], widened: &mut Vec<f64>) -> Result<()> {
    resize(widened, values.len(), 0.0).map(|()| convert(values, widened))
}

/// The values of `queries`, which have been `widened` unless they are `f64`.
fn in_f64<'a>(queries: &'a AnyPoints, widened: &'a [f64]) -> &'a [f64] {
    if let AnyPoints::F64(queries) = queries { queries.values() } else { widened }
}

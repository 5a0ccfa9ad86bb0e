//! A classifier in a file.

use std::any::type_name;
use std::collections::BTreeSet;

use knn_core::memory::Array;
use knn_core::{Error, FileFault, Float, Result};
use knn_file::{Kind, Reader, Save, Writer};
use knn_index::Search;

use super::{Label, loadable};
use crate::base::Base;
use crate::voters::Voters;
use crate::weights::check_factor;
use crate::{Classifier, Extent, TieBreak, Weights};

fn kind<E: Extent>() -> Kind {
    if E::IS_RADIUS { Kind::RadiusClassifier } else { Kind::Classifier }
}

impl<F: Float, L: Clone + Into<Label>, E: Extent> Save for Classifier<F, L, E> {
    fn describe<'a>(&'a self, file: &mut Writer<'a>) -> Result<()> {
        self.base.describe(self.extent, file)?;
        file.kind(kind::<E>());
        let labels = |classes: &Vec<L>| classes.iter().cloned().map(L::into).collect();
        let classes: Vec<Vec<Label>> = self.classes.iter().map(labels).collect();
        if !classes.iter().all(|labels| are_distinct(labels)) {
            return Err(Error::parameter("a saved label", "that of two classes", "each one's own"));
        }
        file.record("classes", classes);
        file.record("ties to lowest label", self.outputs[0].tie_break == TieBreak::LowestLabel);
        file.optional("fallback", self.fallback.clone().map(L::into));
        for (output, voters) in self.outputs.iter().enumerate() {
            file.array(&format!("class of row {output}"), &voters.class_of_row);
            file.array(&format!("class weights {output}"), &voters.class_weights);
        }
        Ok(())
    }
}

impl<F: Float, L: Ord + TryFrom<Label>, E: Extent> Classifier<F, L, E> {
    pub(crate) fn restore_with(file: &mut Reader, weights: Option<Weights>) -> Result<Self> {
        file.expect_kind(kind::<E>())?;
        let (base, extent) = Base::<F>::restore(file, weights)?;
        let tie_break = if file.record("ties to lowest label")? {
            TieBreak::LowestLabel
        } else {
            TieBreak::Nearest
        };
        let (mut classes, mut outputs) = (Vec::new(), Vec::new());
        for (output, labels) in file.record::<Vec<Vec<Label>>>("classes")?.into_iter().enumerate() {
            let labels: Vec<L> = labels.into_iter().map(convert).collect::<Result<_>>()?;
            Error::check_sound(are_distinct(&labels), "two classes have one label")?;
            let class_of_row =
                Array::new(file.table(&format!("class of row {output}"), base.index.len(), 1)?);
            let last = class_of_row.iter().copied().fold(0, u32::max);
            Error::check_sound((last as usize) < labels.len(), "a row's class is out of range")?;
            let class_weights =
                file.table(&format!("class weights {output}"), labels.len(), 1)?.to_vec();
            class_weights.iter().try_for_each(|&weight| check_factor("a class weight", weight))?;
            outputs.push(Voters { class_of_row, class_weights, tie_break });
            classes.push(labels);
        }
        Error::check_sound(!outputs.is_empty(), "it has no outputs")?;
        let fallback = file.optional("fallback")?.map(convert).transpose()?;
        Ok(Self { base, extent, outputs, classes, fallback })
    }
}

loadable!([F: Float, L: Ord + TryFrom<Label>, E: Extent] Classifier<F, L, E>);

#[cfg(feature = "serde")]
knn_file::serde_as_file!([F: Float, L, E] Classifier<F, L, E>);

fn are_distinct<L: Ord>(labels: &[L]) -> bool {
    labels.is_sorted_by(|a, b| a < b) || BTreeSet::from_iter(labels).len() == labels.len()
}

fn convert<L: TryFrom<Label>>(label: Label) -> Result<L> {
    L::try_from(label.clone()).map_err(|_| {
        let found = match label {
            Label::Integer(number) => format!("the integer label {number}"),
            Label::Text(text) => format!("the text label {text:?}"),
        };
        FileFault::WrongKind { found, expected: format!("one of type {}", type_name::<L>()) }.into()
    })
}

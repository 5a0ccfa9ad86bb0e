//! A tree's layout in a file: its nodes, and their bounds.

use knn_core::Result;
use knn_core::memory::Array;
use knn_file::{Reader, Writer};

use super::node::{self, Node};
use super::{Bounds, Limits, Tree};
use crate::save::Layout;
use crate::store::Store;

/// Bounds that can be saved. The constants are those of [`Layout`].
pub trait SavedBounds: Bounds {
    const ALGORITHM: &str;
    const LAYOUT: &str;

    fn write<'a>(&'a self, file: &mut Writer<'a>);

    fn read(store: &Store, nodes: usize, file: &mut Reader) -> Result<Self>;
}

impl<B: SavedBounds> Layout for Tree<B> {
    const ALGORITHM: &str = B::ALGORITHM;
    const NAME: &str = B::LAYOUT;

    fn write<'a>(&'a self, file: &mut Writer<'a>) {
        file.record("layout/depths", (self.depths.deepest, self.depths.mean));
        file.array("layout/nodes", &self.nodes);
        self.bounds.write(file);
    }

    fn read(store: Store, file: &mut Reader) -> Result<Self> {
        let nodes: Array<Node> = Array::new(file.array("layout/nodes")?);
        node::check(&nodes, store.len())?;
        let bounds = B::read(&store, nodes.len(), file)?;
        let (deepest, mean) = file.record("layout/depths")?;
        Ok(Self::new(store, nodes, bounds, node::Depths { deepest, mean }))
    }
}

impl Limits {
    pub fn write(self, file: &mut Writer) {
        file.record("tuning/leaf size", self.leaf_size);
        file.optional("tuning/max depth", Some(self.max_depth).filter(|&most| most != usize::MAX));
    }

    pub fn read(file: &mut Reader) -> Result<Self> {
        let usual = Self::default();
        Ok(Self {
            leaf_size: file.optional("tuning/leaf size")?.unwrap_or(usual.leaf_size),
            max_depth: file.optional("tuning/max depth")?.unwrap_or(usual.max_depth),
        })
    }
}

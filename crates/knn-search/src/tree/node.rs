//! Nodes of up to 16 children, and how a binary tree is gathered into them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use knn_core::Result;
use knn_core::memory::reserve;
use knn_core::simd::{LANES, Mask, first_lanes};

/// A leaf of the binary tree. Listed left to right, the leaves describe it fully.
pub(super) struct Leaf {
    /// The slot after its last point.
    pub(super) end: u32,
    pub(super) depth: u32,
    /// Whether all its points are the same. If so, they are in row order.
    pub(super) identical: bool,
}

/// The binary splits above the leaves, which the nodes no longer show.
#[derive(Clone, Copy)]
pub(super) struct Depths {
    pub(super) deepest: u32,
    pub(super) mean: f64,
}

impl Depths {
    pub(super) fn of(leaves: &[Leaf]) -> Self {
        let depths = leaves.iter().map(|leaf| leaf.depth);
        let mean = depths.clone().map(f64::from).sum::<f64>() / leaves.len() as f64;
        Self { deepest: depths.max().unwrap_or(0), mean }
    }
}

/// In place of a child's node number: the child is a leaf.
pub(super) const LEAF: u32 = u32::MAX - 1;
/// In place of a child's node number: the child is a leaf of identical points.
pub(super) const IDENTICAL: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// Child `i` holds the slots from `edges[i]` to `edges[i + 1]`.
    edges: [u32; LANES + 1],
    pub(super) children: [u32; LANES],
    /// The root is its own parent.
    pub(super) parent: u32,
    pub(super) lane_in_parent: u8,
    /// The number of its ancestors.
    pub(super) level: u8,
    lanes: u16,
    /// How many of its children are nodes.
    pub(super) inner_children: u32,
}

impl Node {
    /// The number of children.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.lanes.count_ones() as usize
    }

    /// The lanes that hold children.
    #[inline(always)]
    pub(super) fn lanes(&self) -> Mask {
        self.lanes.into()
    }

    /// The slots under one child.
    #[inline(always)]
    pub fn slots(&self, lane: usize) -> Range<usize> {
        self.edges[lane] as usize..self.edges[lane + 1] as usize
    }

    /// The number of a child's node, unless it is a leaf.
    #[inline(always)]
    pub fn inner_child(&self, lane: usize) -> Option<usize> {
        (self.children[lane] < LEAF).then_some(self.children[lane] as usize)
    }
}

/// A leaf or a node that has no parent yet.
struct Subtree {
    slots: Range<u32>,
    child: u32,
}

/// Gathers leaves into nodes from the bottom up, so that the many low nodes are the full ones.
pub(super) fn assemble(leaves: &[Leaf]) -> Result<Vec<Node>> {
    let mut nodes = Vec::new();
    reserve(&mut nodes, leaves.len() / (LANES - 1) + 1)?;
    let mut subtrees: Vec<Subtree> = Vec::new();
    // The depth of each finished binary subtree that awaits its sibling, and its first subtree.
    let mut waiting: Vec<(u32, usize)> = Vec::new();
    let mut start = 0;
    for leaf in leaves {
        let (mut depth, mut first) = (leaf.depth, subtrees.len());
        let child = if leaf.identical { IDENTICAL } else { LEAF };
        subtrees.push(Subtree { slots: start..leaf.end, child });
        start = leaf.end;
        while let Some((_, left)) = waiting.pop_if(|(waiting, _)| *waiting == depth) {
            if subtrees.len() - left > LANES {
                reserve(&mut nodes, 2)?;
                let sides = [&subtrees[left..first], &subtrees[first..]].map(|side| match side {
                    [only] => Subtree { slots: only.slots.clone(), child: only.child },
                    _ => join(&mut nodes, side),
                });
                subtrees.splice(left.., sides);
            }
            (depth, first) = (depth - 1, left);
        }
        waiting.push((depth, first));
    }
    reserve(&mut nodes, 1)?;
    join(&mut nodes, &subtrees);
    for number in (0..nodes.len() - 1).rev() {
        nodes[number].level = nodes[nodes[number].parent as usize].level + 1;
    }
    nodes.shrink_to_fit();
    Ok(nodes)
}

/// Makes a node of `children`.
fn join(nodes: &mut Vec<Node>, children: &[Subtree]) -> Subtree {
    let number = nodes.len() as u32;
    let slots = children[0].slots.start..children[children.len() - 1].slots.end;
    let mut node = Node {
        edges: [slots.end; LANES + 1],
        children: [LEAF; LANES],
        parent: number,
        lane_in_parent: 0,
        level: 0,
        lanes: first_lanes(children.len()) as u16,
        inner_children: 0,
    };
    for (lane, subtree) in children.iter().enumerate() {
        (node.edges[lane], node.children[lane]) = (subtree.slots.start, subtree.child);
        if let Some(child) = node.inner_child(lane) {
            (nodes[child].parent, nodes[child].lane_in_parent) = (number, lane as u8);
            node.inner_children += 1;
        }
    }
    nodes.push(node);
    Subtree { slots, child: number }
}

/// An error unless `nodes` are one tree, as [`assemble`] orders it, over `slots` points.
#[cfg(feature = "save")]
pub(super) fn check(nodes: &[Node], slots: usize) -> Result<()> {
    use knn_core::Error;
    let all_slots = |node: &Node| node.edges[0] as usize..node.edges[LANES] as usize;
    let is_root = |root: &Node| root.level == 0 && all_slots(root) == (0..slots);
    Error::check_sound(nodes.last().is_some_and(is_root), "its tree has no root")?;
    let mut linked = 0;
    for (number, node) in nodes.iter().enumerate() {
        let require =
            |sound, fault| Error::check_sound(sound, format_args!("tree node {number} {fault}"));
        let len = node.len();
        require(len > 0 && node.lanes() == first_lanes(len), "lacks a child")?;
        let in_order = node.edges.is_sorted() && node.edges[len] == node.edges[LANES];
        require(in_order, "has its points out of order")?;
        let mut inner_children = 0;
        for (lane, child) in (0..len).filter_map(|lane| Some((lane, node.inner_child(lane)?))) {
            require(child < nodes.len(), "has a child out of range")?;
            require(child < number, "is part of a cycle")?;
            let child = &nodes[child];
            let place = (child.parent as usize, child.lane_in_parent.into(), child.level.into());
            let agrees = place == (number, lane, usize::from(node.level) + 1);
            require(agrees && all_slots(child) == node.slots(lane), "disagrees with a child")?;
            inner_children += 1;
        }
        require(inner_children == node.inner_children, "miscounts its children")?;
        linked += inner_children as usize;
    }
    Error::check_sound(linked == nodes.len() - 1, "a tree node has no parent")
}

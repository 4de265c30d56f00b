//! A control-flow graph with its nodes numbered in reverse postorder.

use std::ops::Range;

use smallvec::SmallVec;

/// A node as the user gave it; successors are places in the same list.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub successors: Vec<usize>,
    pub switch: bool,
    pub catch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
}

/// `begin` is node 0 and `end` the last. An edge is backward when `from >= to`.
#[derive(Clone, Debug)]
pub struct FlowGraph {
    /// Each node's place in the list that was given.
    pub given: Vec<usize>,
    /// By source, then in the order of its successors.
    pub edges: Vec<Edge>,
    pub switch: Vec<bool>,
    /// A `catch` or `end`: an edge into it is an exception or return edge.
    pub landing: Vec<bool>,
    /// Reachable without an exception or return edge.
    pub working: Vec<bool>,
    /// The depth-first search: each node with its parent, in preorder.
    pub(super) search: Vec<Edge>,
    first_edge: Vec<usize>,
    incoming: Vec<SmallVec<[usize; 2]>>,
}

impl FlowGraph {
    /// `begin` must have no predecessors and `end` no successors. Fails with the first node, other
    /// than `end`, that cannot be reached.
    pub fn number(nodes: &[Node], begin: usize, end: usize) -> Result<Self, usize> {
        let (search, postorder) = depth_first(nodes, begin);
        let given: Vec<usize> =
            postorder.into_iter().rev().filter(|&node| node != end).chain([end]).collect();
        let mut numbers = vec![None; nodes.len()];
        for (number, &node) in given.iter().enumerate() {
            numbers[node] = Some(number);
        }
        let numbers = numbers.iter().enumerate().map(|(node, number)| number.ok_or(node));
        let numbers = numbers.collect::<Result<Vec<usize>, usize>>()?;

        let (mut edges, mut first_edge) = (Vec::new(), vec![0]);
        let mut incoming = vec![SmallVec::new(); nodes.len()];
        for (from, &node) in given.iter().enumerate() {
            for to in nodes[node].successors.iter().map(|&next| numbers[next]) {
                incoming[to].push(edges.len());
                edges.push(Edge { from, to });
            }
            first_edge.push(edges.len());
        }
        let renumbered = |edge: &Edge| Edge { from: numbers[edge.from], to: numbers[edge.to] };
        let mut graph = Self {
            switch: given.iter().map(|&node| nodes[node].switch).collect(),
            landing: given.iter().map(|&node| nodes[node].catch || node == end).collect(),
            working: vec![false; nodes.len()],
            search: search.iter().map(renumbered).collect(),
            given,
            edges,
            first_edge,
            incoming,
        };
        graph.mark_working();
        Ok(graph)
    }

    pub fn node_count(&self) -> usize {
        self.given.len()
    }

    /// As places in `edges`.
    pub fn edges_from(&self, node: usize) -> Range<usize> {
        self.first_edge[node]..self.first_edge[node + 1]
    }

    pub fn edges_into(&self, node: usize) -> impl Iterator<Item = usize> {
        self.incoming[node].iter().copied()
    }

    pub fn predecessors(&self, node: usize) -> impl Iterator<Item = usize> {
        self.edges_into(node).map(|edge| self.edges[edge].from)
    }

    /// For each edge, whether its target directly follows its source in `order`. Of parallel edges,
    /// only the first does.
    pub fn falls_through(&self, order: &[usize]) -> Vec<bool> {
        let mut falls = vec![false; self.edges.len()];
        for pair in order.windows(2) {
            if let Some(edge) = self.edges_from(pair[0]).find(|&e| self.edges[e].to == pair[1]) {
                falls[edge] = true;
            }
        }
        falls
    }

    fn mark_working(&mut self) {
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            if !self.landing[node] && !std::mem::replace(&mut self.working[node], true) {
                pending.extend(self.edges_from(node).map(|edge| self.edges[edge].to));
            }
        }
    }
}

/// The tree's edges in preorder, starting with `begin` as its own parent; and the postorder.
fn depth_first(nodes: &[Node], begin: usize) -> (Vec<Edge>, Vec<usize>) {
    let (mut search, mut postorder) = (vec![Edge { from: begin, to: begin }], Vec::new());
    let mut seen = vec![false; nodes.len()];
    seen[begin] = true;
    let mut path = vec![(begin, nodes[begin].successors.iter())];
    while let Some((node, untried)) = path.last_mut() {
        if let Some(&next) = untried.find(|&&next| !seen[next]) {
            seen[next] = true;
            search.push(Edge { from: *node, to: next });
            path.push((next, nodes[next].successors.iter()));
        } else {
            postorder.push(*node);
            path.pop();
        }
    }
    (search, postorder)
}
